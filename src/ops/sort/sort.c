/* sort, argsort and searchsorted. */
#include "ops/sort/sort.h"

#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "plan/run.h"

tn_status ops_sort(const char *function, tn_array **values, tn_array **indices, const tn_array *x,
                   bool descending, tn_scope *scope) {
    x = x ? tn_defer(scope, ops_contiguous(function, x, x->dtype, x->device)) : NULL;
    if (!x) return core_failed();
    if (values) *values = tn_defer(scope, ops_new_like(function, x, x->dtype, x->device));
    if (indices) *indices = tn_defer(scope, ops_new_like(function, x, TN_INT64, x->device));
    if ((values && !*values) || (indices && !*indices)) return core_failed();
    if (x->size == 0) return TN_OK;
    const int64_t length = core_shape(x)[x->ndim - 1];
    const plan_sort plan = {x->dtype,
                            descending,
                            x->size / length,
                            length,
                            x->data,
                            values ? (*values)->data : NULL,
                            indices ? (*indices)->data : NULL};
    core_note_operand(x);
    core_note_operand(values ? *values : NULL), core_note_operand(indices ? *indices : NULL);
    return plan_run_sort(x->device, &plan);
}

static tn_array *sort(const char *function, const tn_array *x, int axis, bool descending,
                      bool wants_indices) {
    if (ops_check(function, "x", x) || ops_check_axis(function, &axis, x->ndim)) return NULL;
    const int last = x->ndim - 1;
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_array *rows = axis == last ? x : tn_defer(&scope, tn_moveaxis(x, 1, &axis, &last));
    tn_array *sorted = NULL, *result = NULL;
    if (!ops_sort(function, wants_indices ? NULL : &sorted, wants_indices ? &sorted : NULL, rows,
                  descending, &scope)) {
        /* If the rows were x's own, the result already has x's layout. */
        result = axis == last ? tn_retain(sorted) : tn_moveaxis(sorted, 1, &last, &axis);
        if (!(rows->flags & CORE_ROW_MAJOR) && result) {
            const tn_array *moved = tn_defer(&scope, result);
            result = moved ? ops_filled(function,
                                        ops_new_like(function, x, moved->dtype, x->device), moved)
                           : NULL;
        }
    }
    core_scope_end(&scope);
    return result;
}

tn_array *tn_sort(const tn_array *x, int axis, bool descending, bool stable) {
    (void)stable;
    return sort("sort", x, axis, descending, false);
}

tn_array *tn_argsort(const tn_array *x, int axis, bool descending, bool stable) {
    (void)stable;
    return sort("argsort", x, axis, descending, true);
}

tn_array *ops_search(const char *function, const tn_array *sorted, const tn_array *values,
                     bool right, tn_dtype dtype, tn_device *device) {
    if (!sorted || !values) return NULL;
    tn_array *haystack = ops_contiguous(function, sorted, dtype, device);
    tn_array *needles = haystack ? ops_contiguous(function, values, dtype, device) : NULL;
    tn_array *result = needles ? ops_new_like(function, needles, TN_INT64, device) : NULL;
    if (result && result->size > 0) {
        core_note_operand(haystack), core_note_operand(needles), core_note_operand(result);
        const plan_search plan = {dtype,          right,         haystack->size, needles->size,
                                  haystack->data, needles->data, result->data};
        result = ops_finish(function,
                            haystack->size > 0 ? plan_run_search(device, &plan)
                                               : ops_fill(function, result, ops_integer(0)),
                            result, NULL);
    }
    tn_release(needles);
    tn_release(haystack);
    return result;
}

/* A signed integer and a uint64 promote to float64, which would make unequal values equal. The
 * search is made in 64 bits of `sorted`'s own sign instead. A value that has no such form reads as
 * a negative int64, and lies before all elements if it is signed and after them if it is not. */
static tn_array *search_across_signs(const tn_array *sorted, const tn_array *values, bool right) {
    const char *function = "searchsorted";
    const bool values_signed = sorted->dtype == TN_UINT64;
    tn_array *result = ops_search(function, sorted, values, right,
                                  values_signed ? TN_UINT64 : TN_INT64, sorted->device);
    if (!result) return NULL;
    tn_array *beyond = ops_new_like(function, result, TN_BOOL, result->device);
    const bool failed =
        !beyond ||
        ops_map(function, SCALAR_OP_LESS, TN_INT64, beyond,
                OPS_INPUTS(ops_array(values), ops_integer(0))) ||
        ops_map(function, SCALAR_OP_WHERE, TN_INT64, result,
                OPS_INPUTS(ops_array(beyond), ops_integer(values_signed ? 0 : sorted->size),
                           ops_array(result)));
    tn_release(beyond);
    return ops_finish(function, failed, result, NULL);
}

static tn_array *in_order(const tn_array *x, const tn_array *sorter) {
    if (ops_is_none(sorter)) return tn_retain(x);
    ops_operands operands = {.device = x->device, .first = "x"};
    if (ops_add_operand("searchsorted", &operands, "sorter", sorter) ||
        ops_check_kind("searchsorted", "sorter", sorter->dtype, TN_KIND_INTEGRAL))
        return NULL;
    if (ops_has_shape(sorter, 1, core_shape(x))) return tn_take(x, sorter, 0);
    return ops_refuse(TN_ERROR_SHAPE, "searchsorted: sorter has shape %s, but x has %s",
                      OPS_SHAPE(sorter), OPS_SHAPE(x));
}

tn_array *tn_searchsorted(const tn_array *x, const tn_array *values, tn_side side,
                          const tn_array *sorter) {
    ops_operands operands = {0};
    if (ops_add_operand("searchsorted", &operands, "x", x) ||
        ops_add_operand("searchsorted", &operands, "values", values))
        return NULL;
    if (ops_check_vector("searchsorted", "x", x)) return NULL;
    if (side != TN_SIDE_LEFT && side != TN_SIDE_RIGHT)
        return ops_refuse(TN_ERROR_VALUE, "searchsorted: %d is not a side", side);
    tn_array *sorted = in_order(x, sorter);
    if (!sorted) return NULL;
    const tn_dtype dtype = ops_promoted(&operands, x->device);
    const bool right = side == TN_SIDE_RIGHT;
    tn_array *result = ops_is_across_signs(dtype, x, values)
                           ? search_across_signs(sorted, values, right)
                           : ops_search("searchsorted", sorted, values, right, dtype, x->device);
    tn_release(sorted);
    return result;
}
