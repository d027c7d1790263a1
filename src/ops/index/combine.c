/* Scatters that combine: scatter_reduce_into and bincount. */
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/index/selection.h"
#include "ops/reduce/fold.h"
#include "plan/overlap.h"
#include "plan/run.h"
#include "plan/simplify.h"

/* Sets the plan's extents and strides, if the axes but the indexed one merge into two or fewer. */
static bool find_space(plan_combine *plan, const tn_array *out, const tn_array *values, int axis) {
    plan_space space;
    int64_t own[PLAN_MAX_DIMS], theirs[PLAN_MAX_DIMS];
    ops_broadcast_strides(theirs, out->ndim, values, values->ndim);
    space.ndim = out->ndim;
    for (int i = 0; i < out->ndim; i++) {
        space.shape[i] = i == axis ? 1 : core_shape(out)[i];
        own[i] = core_strides(out)[i];
        if (i == axis) plan->values_strides[1] = theirs[i];
    }
    plan->extent = core_shape(out)[axis];
    plan->outer = plan->inner = 1;
    plan->out_strides[0] = plan->values_strides[0] = 0;
    plan->out_strides[1] = core_strides(out)[axis];
    plan->out_strides[2] = plan->values_strides[2] = 1;
    plan_simplify(&space, 2, (int64_t *[]){own, theirs}, NULL);
    if (space.ndim > 2) return false;
    for (int i = 0; i < space.ndim; i++) {
        const bool inside =
            space.ndim == 2 ? i == 1 : core_abs(own[i]) < core_abs(plan->out_strides[1]);
        *(inside ? &plan->inner : &plan->outer) = space.shape[i];
        plan->out_strides[inside ? 2 : 0] = own[i];
        plan->values_strides[inside ? 2 : 0] = theirs[i];
    }
    return true;
}

/* x, which may be NULL, apart from the memory that is written. */
static const tn_array *detached(const char *function, const tn_array *x, const tn_array *out,
                                tn_scope *scope) {
    if (!x || !plan_overlap(x, out)) return x;
    return tn_defer(scope, ops_copy(function, x, x->dtype, x->device));
}

/* The arguments have been checked, the indices are in range, and values is not weak. */
static tn_status combine(const char *function, plan_reduction kind, tn_array *out,
                         const tn_array *indices, const tn_array *values, int axis,
                         tn_scope *scope) {
    if (out->size == 0 || indices->size == 0) return TN_OK;
    if (out->dtype == TN_BOOL && kind == PLAN_SUM) kind = PLAN_MAX;
    if (out->dtype == TN_BOOL && kind == PLAN_PROD) kind = PLAN_MIN;
    indices = tn_defer(scope, ops_contiguous(function, indices, TN_INT64, out->device));
    indices = detached(function, indices, out, scope);
    values = detached(function, values, out, scope);
    if (!indices || !values) return core_failed();
    plan_combine plan;
    tn_array *target = out;
    if (!find_space(&plan, out, values, axis)) {
        ops_shape shape;
        ops_shape_of(&shape, out);
        shape.extents[axis] = indices->size;
        tn_array *dense =
            core_array_new(function, shape.ndim, shape.extents, values->dtype, NULL, out->device);
        values = tn_defer(scope, ops_filled(function, dense, values));
        target = tn_defer(scope, ops_contiguous(function, out, out->dtype, out->device));
        if (!values || !target) return core_failed();
        find_space(&plan, target, values, axis);
    }
    plan.kind = kind;
    plan.dtype = core_compute_dtype(out->dtype);
    plan.values_dtype = values->dtype;
    plan.out_dtype = out->dtype;
    plan.count = indices->size;
    plan.index = indices->data;
    plan.values = values->data;
    plan.out = target->data;
    core_note_operand(indices), core_note_operand(values), core_note_operand(target);
    if (plan_run_combine(out->device, &plan)) return core_failed();
    return target == out ? TN_OK : ops_assign(function, out, target);
}

static const char scatterer[] = "scatter_reduce_into";

static tn_status check_operands(const tn_array *out, const tn_array *indices,
                                const tn_array *values, tn_combiner op) {
    ops_operands operands = {0};
    if (ops_add_operand(scatterer, &operands, "out", out) ||
        ops_add_operand(scatterer, &operands, "indices", indices) ||
        ops_add_operand(scatterer, &operands, "values", values) ||
        ops_check_writable(scatterer, "out", out) ||
        ops_check_kind(scatterer, "indices", indices->dtype, TN_KIND_INTEGRAL) ||
        ops_check_vector(scatterer, "indices", indices))
        return core_failed();
    if (op < TN_COMBINE_SUM || op > TN_COMBINE_MIN)
        return core_fail(TN_ERROR_VALUE, "%s: op is %d, which is no tn_combiner", scatterer, op);
    if (op >= TN_COMBINE_MAX && ops_check_kind(scatterer, "out", out->dtype, OPS_ORDERED))
        return core_failed();
    const tn_dtype given =
        ops_is_weak(values) ? core_promote_weak(out->dtype, values->dtype) : values->dtype;
    return ops_check_store(scatterer, "out", given, out->dtype);
}

static tn_status scatter_along(tn_array *out, const tn_array *indices, const tn_array *values,
                               tn_combiner op, int axis, tn_scope *scope) {
    static const plan_reduction kinds[] = {[TN_COMBINE_SUM] = PLAN_SUM,
                                           [TN_COMBINE_PROD] = PLAN_PROD,
                                           [TN_COMBINE_MAX] = PLAN_MAX,
                                           [TN_COMBINE_MIN] = PLAN_MIN};
    ops_selection selection;
    int64_t size;
    if (ops_check_axis(scatterer, &axis, out->ndim) ||
        ops_select_along(&selection, scatterer, out, indices, axis, false) ||
        core_check_shape(scatterer, out->ndim, selection.space.shape, out->dtype, &size) ||
        ops_check_broadcasts_to(scatterer, "values", values, out->ndim, selection.space.shape))
        return core_failed();
    if (ops_is_weak(values))
        values = tn_defer(scope, ops_convert(scatterer, values, out->dtype, out->device));
    if (!values || ops_check_indices(&selection, scope)) return core_failed();
    return combine(scatterer, kinds[op], out, indices, values, axis, scope);
}

/* Where the strides allow no flat view, a flat copy is written and then assigned. */
static tn_status scatter_flat(tn_array *out, const tn_array *indices, const tn_array *values,
                              tn_combiner op, tn_scope *scope) {
    tn_array *flat = tn_defer(scope, ops_flatten(out));
    const tn_array *shaped =
        flat ? tn_defer(scope, tn_reshape_view(flat, out->ndim, core_shape(out))) : NULL;
    if (!shaped || scatter_along(flat, indices, values, op, 0, scope)) return core_failed();
    return ops_assign(scatterer, out, shaped);
}

tn_status tn_scatter_reduce_into(tn_array *out, const tn_array *indices, const tn_array *values,
                                 tn_combiner op, int axis) {
    if (check_operands(out, indices, values, op)) return core_failed();
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_status status = axis == TN_FLAT
                                 ? scatter_flat(out, indices, values, op, &scope)
                                 : scatter_along(out, indices, values, op, axis, &scope);
    core_scope_end(&scope);
    return status;
}

static const char counter[] = "bincount";

/* Raises *bins to what x needs. */
static tn_status count_bins(int64_t *bins, const tn_array *x) {
    if (x->size == 0) return TN_OK;
    uint64_t most;
    if (ops_read_ceiling(counter, &most, x)) return core_failed();
    if (core_is(x->dtype, TN_KIND_SIGNED_INTEGER) && most >> (8 * core_item_size(x->dtype) - 1)) {
        int64_t least;
        if (ops_read_extreme(counter, &least, PLAN_MIN, x)) return core_failed();
        return core_fail(TN_ERROR_VALUE, "%s: x holds %" PRId64 ", but must not be negative",
                         counter, least);
    }
    if (most >= INT64_MAX)
        return core_fail(TN_ERROR_SHAPE, "%s: x holds %" PRIu64 ", which needs too many bins",
                         counter, most);
    *bins = core_max(*bins, (int64_t)most + 1);
    return TN_OK;
}

static tn_status check_weights(const tn_array *x, const tn_array *weights) {
    ops_operands operands = {.device = x->device, .first = "x"};
    if (ops_add_operand(counter, &operands, "weights", weights)) return core_failed();
    if (ops_has_shape(weights, 1, core_shape(x))) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: weights has shape %s, but x has %s", counter,
                     OPS_SHAPE(weights), OPS_SHAPE(x));
}

static tn_array *filled(int ndim, int64_t extent, tn_dtype dtype, tn_device *device,
                        int64_t value) {
    tn_array *x = core_array_new(counter, ndim, &extent, dtype, NULL, device);
    return x ? ops_finish(counter, ops_fill(counter, x, ops_integer(value)), x, NULL) : NULL;
}

tn_array *tn_bincount(const tn_array *x, const tn_array *weights, int64_t minlength) {
    if (ops_check(counter, "x", x) ||
        (x->dtype != TN_BOOL && ops_check_kind(counter, "x", x->dtype, TN_KIND_INTEGRAL)) ||
        ops_check_vector(counter, "x", x) || (!ops_is_none(weights) && check_weights(x, weights)))
        return NULL;
    if (minlength < 0)
        return ops_refuse(TN_ERROR_VALUE, "%s: minlength is %" PRId64 ", but must not be negative",
                          counter, minlength);
    if (core_check_read(counter, x)) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    if (ops_is_none(weights)) weights = tn_defer(&scope, filled(0, 0, TN_INT64, x->device, 1));
    int64_t bins = minlength;
    tn_array *result =
        !weights || count_bins(&bins, x)
            ? NULL
            : filled(1, bins, ops_accumulator(counter, weights, TN_DEFAULT_DTYPE, NULL), x->device,
                     0);
    const bool failed = !result || combine(counter, PLAN_SUM, result, x, weights, 0, &scope);
    core_scope_end(&scope);
    return ops_finish(counter, failed, result, NULL);
}
