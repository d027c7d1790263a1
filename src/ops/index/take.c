/* take, take_along_axis and nonzero. */
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/index/selection.h"
#include "ops/view/layout.h"

/* The indices, as an array on x's device. */
static const tn_array *checked_indices(const char *function, const tn_array *x,
                                       const tn_array *indices, tn_scope *scope) {
    ops_operands operands = {0};
    if (ops_add_operand(function, &operands, "x", x) ||
        ops_add_operand(function, &operands, "indices", indices) ||
        ops_check_kind(function, "indices", indices->dtype, TN_KIND_INTEGRAL))
        return NULL;
    return indices->device == x->device && !ops_is_weak(indices)
               ? indices
               : tn_defer(scope, ops_copy(function, indices, indices->dtype, x->device));
}

static tn_status select_matching(ops_selection *selection, const char *function, const tn_array *x,
                                 const tn_array *indices, int axis, bool trusted) {
    bool fits = indices->ndim == x->ndim;
    ops_layout_begin(&selection->space, x);
    for (int i = 0; fits && i < x->ndim; i++) {
        const int64_t own = i == axis ? 1 : core_shape(x)[i], given = core_shape(indices)[i];
        fits = own == given || own == 1 || given == 1;
        ops_append_axis(&selection->space, own == 1 ? given : own,
                        own == 1 ? 0 : core_strides(x)[i]);
    }
    if (!fits)
        return core_fail(TN_ERROR_SHAPE,
                         "%s: indices has shape %s, but x has %s; they need as many axes, and all "
                         "but axis %d must broadcast",
                         function, OPS_SHAPE(indices), OPS_SHAPE(x), axis);
    selection->function = function;
    selection->x = x;
    selection->end = x->ndim;
    selection->count = 1;
    selection->terms[0] =
        (ops_term){indices, core_shape(x)[axis], core_strides(x)[axis], axis, trusted};
    return TN_OK;
}

static tn_array *take(const char *function, const tn_array *x, const tn_array *indices, int axis,
                      bool matching) {
    tn_scope scope;
    core_scope_begin(&scope);
    indices = checked_indices(function, x, indices, &scope);
    if (indices && axis == TN_FLAT) {
        x = tn_defer(&scope, ops_flatten(x));
        axis = 0;
    }
    ops_selection selection;
    const bool failed = !indices || !x || ops_check_axis(function, &axis, x->ndim) ||
                        (matching ? select_matching : ops_select_along)(&selection, function, x,
                                                                        indices, axis, false);
    tn_array *result = failed ? NULL : ops_gather(&selection);
    core_scope_end(&scope);
    return result;
}

tn_array *tn_take(const tn_array *x, const tn_array *indices, int axis) {
    return take("take", x, indices, axis, false);
}

tn_array *tn_take_along_axis(const tn_array *x, const tn_array *indices, int axis) {
    return take("take_along_axis", x, indices, axis, true);
}

typedef struct {
    const tn_array *x, *positions;
} unraveller;

static tn_array *make_coordinates(void *context, size_t index) {
    const unraveller *flat = context;
    const tn_array *x = flat->x, *source = flat->positions;
    if (x->ndim == 1) return tn_retain(source);
    tn_array *result = ops_new_like("nonzero", source, TN_INT64, source->device);
    if (!result) return NULL;
    int64_t inner = 1;
    for (size_t axis = index + 1; axis < x->ndim; axis++) inner *= core_shape(x)[axis];
    const bool innermost = index + 1 == x->ndim;
    const bool failed =
        (!innermost && ops_map("nonzero", SCALAR_OP_FLOOR_DIVIDE, TN_INT64, result,
                               OPS_INPUTS(ops_array(source), ops_integer(inner)))) ||
        (index > 0 && ops_map("nonzero", SCALAR_OP_REMAINDER, TN_INT64, result,
                              OPS_INPUTS(ops_array(innermost ? source : result),
                                         ops_integer(core_shape(x)[index]))));
    return ops_finish("nonzero", failed, result, NULL);
}

tn_status tn_nonzero(tn_array **results, const tn_array *x) {
    if (ops_check("nonzero", "x", x)) return core_failed();
    if (x->ndim == 0)
        return core_fail(TN_ERROR_SHAPE, "nonzero: x has shape (), but needs an axis");
    tn_array *positions = ops_positions("nonzero", x);
    const tn_status status = positions ? ops_make_all("nonzero", results, x->ndim, make_coordinates,
                                                      &(unraveller){x, positions})
                                       : core_failed();
    tn_release(positions);
    return status;
}
