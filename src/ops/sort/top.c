/* top_k. */
#include "core/scope.h"
#include "ops/common/assign.h"
#include "plan/run.h"

static const char function[] = "top_k";

/* A new array like x with k elements along the axis, in the order of `axes`. */
static tn_array *new_part(const tn_array *x, int axis, int64_t k, tn_dtype dtype, const int *axes) {
    ops_shape shape;
    ops_shape_of(&shape, x);
    shape.extents[axis] = k;
    return core_array_new(function, shape.ndim, shape.extents, dtype, axes, x->device);
}

/* Sets the parts that are wanted, the values and then the indices, to arrays that the scope holds.
 */
static tn_status find(tn_array **parts, const bool *wanted, const tn_array *x, int64_t k, int axis,
                      bool largest, tn_scope *scope) {
    /* The plan's rows are contiguous, so the axis goes innermost and the others keep their order.
     */
    ops_order order;
    order.found = false;
    if (!(x->flags & CORE_ROW_MAJOR)) ops_order_like(&order, x->ndim, x);
    int axes[TN_MAX_DIMS];
    for (int i = 0, next = 0; i < x->ndim; i++) {
        const int own = order.found ? order.axes[i] : i;
        axes[own == axis ? x->ndim - 1 : next++] = own;
    }
    for (int i = 0; i < 2; i++) {
        if (!wanted[i]) continue;
        parts[i] = tn_defer(scope, new_part(x, axis, k, i ? TN_INT64 : x->dtype, axes));
        if (!parts[i]) return core_failed();
    }
    if (x->size == 0 || k == 0) return TN_OK;

    const int64_t length = core_shape(x)[axis];
    const bool innermost = length == 1 || core_strides(x)[axis] == 1;
    const tn_array *rows =
        x->flags & CORE_DENSE && innermost
            ? x
            : tn_defer(scope, ops_filled(function, new_part(x, axis, length, x->dtype, axes), x));
    if (!rows) return core_failed();
    const plan_top plan = {{x->dtype, largest, x->size / length, length, rows->data,
                            parts[0] ? parts[0]->data : NULL, parts[1] ? parts[1]->data : NULL},
                           k};
    core_note_operand(rows), core_note_operand(parts[0]), core_note_operand(parts[1]);
    if (plan_run_top(x->device, &plan)) return core_failed();

    /* As a sort's, the results have x's layout. */
    const int last = order.found ? order.axes[x->ndim - 1] : x->ndim - 1;
    for (int i = 0; last != axis && i < 2; i++) {
        const tn_array *part = parts[i];
        if (!part) continue;
        parts[i] = tn_defer(
            scope,
            ops_filled(function, new_part(x, axis, k, part->dtype, ops_order_axes(&order)), part));
        if (!parts[i]) return core_failed();
    }
    return TN_OK;
}

tn_status tn_top_k(tn_array **values, tn_array **indices, const tn_array *x, int64_t k, int axis,
                   bool largest) {
    if (ops_check(function, "x", x) || ops_check_axis(function, &axis, x->ndim))
        return core_failed();
    if (k < 0 || k > core_shape(x)[axis])
        return core_fail(TN_ERROR_VALUE,
                         "%s: k is %" PRId64 ", but must be from 0 to %" PRId64
                         ", the extent of axis %d",
                         function, k, core_shape(x)[axis], axis);
    if (!values && !indices) return TN_OK;
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *parts[2] = {NULL};
    const tn_status status =
        find(parts, (bool[]){values != NULL, indices != NULL}, x, k, axis, largest, &scope);
    if (!status && values) *values = tn_retain(parts[0]);
    if (!status && indices) *indices = tn_retain(parts[1]);
    core_scope_end(&scope);
    return status;
}
