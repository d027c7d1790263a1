/* Giving an array another shape, by reshaping or by broadcasting. */
#include "ops/common/assign.h"

/* Copies the shape into the layout, with its -1 resolved. */
static tn_status resolve_shape(const char *function, core_layout *layout, const tn_array *x,
                               int ndim, const int64_t *shape) {
    int64_t known;
    if (ndim < 0 || ndim > TN_MAX_DIMS || (ndim > 0 && !shape))
        return core_failure(core_check_shape(function, ndim, shape, x->dtype, &known));
    int unknown = -1;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] == -1 && unknown >= 0)
            return core_fail(TN_ERROR_SHAPE, "%s: shape %s has more than one -1", function,
                             core_shape_text(ndim, shape).text);
        if (shape[axis] == -1) unknown = axis;
        layout->shape[axis] = shape[axis] == -1 ? 1 : shape[axis];
    }
    if (core_check_shape(function, ndim, layout->shape, x->dtype, &known)) return core_failed();
    if (unknown >= 0 ? known == 0 || x->size % known != 0 : known != x->size) {
        return core_fail(TN_ERROR_SHAPE,
                         "%s: x has shape %s, whose %" PRId64 " elements do not make shape %s",
                         function, OPS_SHAPE(x), x->size, core_shape_text(ndim, shape).text);
    }
    if (unknown >= 0) layout->shape[unknown] = x->size / known;
    layout->data = x->data;
    layout->dtype = x->dtype;
    layout->ndim = ndim;
    return TN_OK;
}

/* Walks both shapes from the end. `left` elements remain of a run of x's axes that is evenly
 * spaced by `stride`; a new axis must come out of one such run. */
static bool find_strides(core_layout *layout, const tn_array *x) {
    const bool dense = x->flags & CORE_ROW_MAJOR;
    int source = x->ndim - 1;
    int64_t left = 1, stride = 1;
    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        const int64_t extent = core_max(layout->shape[axis], 1);
        for (; !dense && left % extent != 0; source--) {
            if (core_shape(x)[source] == 1) continue;
            if (left == 1) stride = core_strides(x)[source];
            if (core_strides(x)[source] != left * stride) return false;
            left *= core_shape(x)[source];
        }
        layout->strides[axis] = stride;
        stride *= extent;
        if (!dense) left /= extent;
    }
    return true;
}

tn_array *tn_reshape_view(const tn_array *x, int ndim, const int64_t *shape) {
    core_layout layout;
    if (ops_check("reshape_view", "x", x) || resolve_shape("reshape_view", &layout, x, ndim, shape))
        return NULL;
    if (find_strides(&layout, x)) return core_view(x, &layout);
    return ops_refuse(TN_ERROR_VALUE,
                      "reshape_view: x has shape %s and strides %s, so shape %s needs a copy",
                      OPS_SHAPE(x), core_shape_text(x->ndim, core_strides(x)).text,
                      core_shape_text(ndim, layout.shape).text);
}

tn_array *tn_reshape(const tn_array *x, int ndim, const int64_t *shape) {
    core_layout layout;
    if (ops_check("reshape", "x", x) || resolve_shape("reshape", &layout, x, ndim, shape))
        return NULL;
    if (find_strides(&layout, x)) return core_view(x, &layout);
    tn_array *copy = ops_contiguous("reshape", x, x->dtype, x->device);
    tn_array *result = tn_reshape_view(copy, ndim, layout.shape);
    tn_release(copy);
    return result;
}

static tn_array *broadcast(const char *function, const tn_array *x, int ndim,
                           const int64_t *shape) {
    int64_t size;
    if (core_check_shape(function, ndim, shape, x->dtype, &size) ||
        ops_check_broadcasts_to(function, "x", x, ndim, shape))
        return NULL;
    core_layout layout = {.data = x->data, .dtype = x->dtype, .ndim = ndim};
    for (int axis = 0; axis < ndim; axis++) layout.shape[axis] = shape[axis];
    ops_broadcast_strides(layout.strides, ndim, x, x->ndim);
    tn_array *view = core_view(x, &layout);
    if (view) view->flags |= CORE_READ_ONLY;
    return view;
}

tn_array *tn_broadcast_to(const tn_array *x, int ndim, const int64_t *shape) {
    return ops_check("broadcast_to", "x", x) ? NULL : broadcast("broadcast_to", x, ndim, shape);
}

typedef struct {
    tn_array *const *arrays;
    ops_shape shape;
} broadcaster;

static tn_array *make_broadcast(void *context, size_t index) {
    const broadcaster *all = context;
    return broadcast("broadcast_arrays", all->arrays[index], all->shape.ndim, all->shape.extents);
}

tn_status tn_broadcast_arrays(tn_array **results, size_t count, tn_array *const *arrays) {
    if (ops_check_list("broadcast_arrays", "arrays", count, arrays)) return core_failed();
    broadcaster all = {.arrays = arrays};
    for (size_t i = 0; i < count; i++) {
        if (ops_broadcast("broadcast_arrays", &all.shape, "an array", arrays[i]->ndim,
                          core_shape(arrays[i])))
            return core_failed();
    }
    return ops_make_all("broadcast_arrays", results, count, make_broadcast, &all);
}

tn_status tn_broadcast_shapes(int *ndim, int64_t *shape, size_t count, const int *ndims,
                              const int64_t *const *shapes) {
    const char *function = "broadcast_shapes";
    if (ops_check_pointer(function, "ndim", ndim) || ops_check_pointer(function, "shape", shape))
        return core_failed();
    if (count > 0 && (ops_check_pointer(function, "ndims", ndims) ||
                      ops_check_pointer(function, "shapes", shapes)))
        return core_failed();
    ops_shape common = {0};
    int64_t size;
    for (size_t i = 0; i < count; i++) {
        if (core_check_shape(function, ndims[i], shapes[i], TN_BOOL, &size) ||
            ops_broadcast(function, &common, "an item", ndims[i], shapes[i]))
            return core_failed();
    }
    if (core_check_shape(function, common.ndim, common.extents, TN_BOOL, &size))
        return core_failed();
    *ndim = common.ndim;
    for (int axis = 0; axis < common.ndim; axis++) shape[axis] = common.extents[axis];
    return TN_OK;
}
