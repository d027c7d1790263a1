/* Views that reorder, add, drop or reverse axes. */
#include "ops/common/check.h"
#include "ops/view/layout.h"

static tn_array *permuted(const tn_array *x, const int *axes) {
    core_layout layout;
    ops_layout_begin(&layout, x);
    for (int i = 0; i < x->ndim; i++)
        ops_append_axis(&layout, core_shape(x)[axes[i]], core_strides(x)[axes[i]]);
    return core_view(x, &layout);
}

tn_array *tn_permute_dims(const tn_array *x, int count, const int *axes) {
    if (ops_check("permute_dims", "x", x)) return NULL;
    if (count != x->ndim)
        return ops_refuse(TN_ERROR_VALUE, "permute_dims: %d axes are given, but x has shape %s",
                          count, OPS_SHAPE(x));
    ops_axis_set set;
    int order[TN_MAX_DIMS];
    return ops_check_axes("permute_dims", count, axes, x->ndim, &set, order) ? NULL
                                                                             : permuted(x, order);
}

tn_array *tn_matrix_transpose(const tn_array *x) {
    if (ops_check_matrices("matrix_transpose", "x", x)) return NULL;
    int order[TN_MAX_DIMS];
    for (int axis = 0; axis < x->ndim; axis++)
        order[axis] = axis < x->ndim - 2 ? axis : 2 * x->ndim - 3 - axis;
    return permuted(x, order);
}

tn_array *tn_moveaxis(const tn_array *x, int count, const int *source, const int *destination) {
    ops_axis_set moved, taken;
    int from[TN_MAX_DIMS], to[TN_MAX_DIMS], order[TN_MAX_DIMS] = {0};
    if (ops_check("moveaxis", "x", x) ||
        ops_check_axes("moveaxis", count, source, x->ndim, &moved, from) ||
        ops_check_axes("moveaxis", count, destination, x->ndim, &taken, to))
        return NULL;
    for (int i = 0; i < count; i++) order[to[i]] = from[i];
    for (int axis = 0, place = 0; axis < x->ndim; axis++) {
        if (ops_has_axis(moved, axis)) continue;
        while (ops_has_axis(taken, place)) place++;
        order[place++] = axis;
    }
    return permuted(x, order);
}

tn_array *tn_expand_dims(const tn_array *x, int count, const int *axes) {
    if (ops_check("expand_dims", "x", x)) return NULL;
    if (count > TN_MAX_DIMS - x->ndim)
        return ops_refuse(TN_ERROR_SHAPE,
                          "expand_dims: %d more axes for shape %s would make more than %d", count,
                          OPS_SHAPE(x), TN_MAX_DIMS);
    ops_axis_set added;
    int resolved[TN_MAX_DIMS];
    if (ops_check_axes("expand_dims", count, axes, x->ndim + count, &added, resolved)) return NULL;
    core_layout layout;
    ops_layout_begin(&layout, x);
    for (int axis = 0, source = 0; axis < x->ndim + count; axis++) {
        const bool is_new = ops_has_axis(added, axis);
        ops_append_axis(&layout, is_new ? 1 : core_shape(x)[source],
                        is_new ? 1 : core_strides(x)[source]);
        source += !is_new;
    }
    return core_view(x, &layout);
}

tn_array *tn_squeeze(const tn_array *x, int count, const int *axes) {
    ops_axis_set chosen;
    if (ops_check("squeeze", "x", x) ||
        ops_check_axes("squeeze", count, axes, x->ndim, &chosen, NULL))
        return NULL;
    core_layout layout;
    ops_layout_begin(&layout, x);
    for (int axis = 0; axis < x->ndim; axis++) {
        const bool asked = ops_has_axis(chosen, axis);
        if (asked && core_shape(x)[axis] == 1) continue;
        if (asked && count >= 0)
            return ops_refuse(TN_ERROR_SHAPE, "squeeze: axis %d of shape %s does not have extent 1",
                              axis, OPS_SHAPE(x));
        ops_append_axis(&layout, core_shape(x)[axis], core_strides(x)[axis]);
    }
    return core_view(x, &layout);
}

tn_array *tn_flip(const tn_array *x, int count, const int *axes) {
    ops_axis_set chosen;
    if (ops_check("flip", "x", x) || ops_check_axes("flip", count, axes, x->ndim, &chosen, NULL))
        return NULL;
    core_layout layout;
    core_layout_of(&layout, x);
    for (int axis = 0; axis < x->ndim; axis++) {
        if (ops_has_axis(chosen, axis) &&
            ops_apply_slice("flip", &layout, axis, TN_END, TN_END, -1))
            return NULL;
    }
    return core_view(x, &layout);
}
