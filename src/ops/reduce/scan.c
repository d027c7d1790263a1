/* Cumulative sums and products. */
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/common/shortcut.h"
#include "ops/reduce/fold.h"
#include "ops/view/layout.h"
#include "plan/overlap.h"
#include "plan/run.h"
#include "plan/simplify.h"

/* Writes the scan of x from index `skipped` of out's axis on. */
static tn_status run(plan_reduction kind, tn_dtype dtype, tn_array *out, const tn_array *x,
                     int axis, int64_t skipped) {
    plan_scan plan;
    plan.kind = kind;
    plan.dtype = core_compute_dtype(dtype);
    plan.length = core_shape(x)[axis];
    plan.x_step = plan.length > 1 ? core_strides(x)[axis] : 1;
    plan.out_step = plan.length > 1 ? core_strides(out)[axis] : 1;
    plan.x.data = x->data;
    plan.x.dtype = x->dtype;
    plan.out.data = out->data + skipped * core_strides(out)[axis] * core_item_size(out->dtype);
    plan.out.dtype = out->dtype;
    plan.kept.ndim = x->ndim;
    for (int i = 0; i < x->ndim; i++) {
        plan.kept.shape[i] = i == axis ? 1 : core_shape(x)[i];
        plan.x.strides[i] = core_strides(x)[i];
        plan.out.strides[i] = core_strides(out)[i];
    }
    plan_simplify(&plan.kept, 2, (int64_t *[]){plan.x.strides, plan.out.strides}, NULL);
    core_note_operand(out), core_note_operand(x);
    return plan_run_scan(out->device, &plan);
}

static tn_array *scan_along(const char *function, plan_reduction kind, tn_array *out,
                            const tn_array *x, int axis, tn_dtype dtype, bool include_initial,
                            tn_scope *scope) {
    ops_shape shape;
    ops_shape_of(&shape, x);
    if (__builtin_add_overflow(core_shape(x)[axis], (int64_t)include_initial, &shape.extents[axis]))
        return ops_refuse(TN_ERROR_SHAPE, "%s: the result's extent overflows 64 bits", function);
    ops_order order;
    order.found = false;
    ops_order_like(&order, x->ndim, x);
    tn_array *target =
        ops_target(function, out, &shape, dtype, &order, x->device, out && plan_hazard(out, x));
    if (!target) return NULL;

    /* Truth values are counted or multiplied as integers, and cast back. */
    if (dtype == TN_BOOL) x = tn_defer(scope, ops_convert(function, x, TN_BOOL, x->device));
    tn_array *initial = include_initial ? tn_defer(scope, ops_narrowed(target, axis, 0, 1)) : NULL;
    const bool failed = !x || (include_initial && !initial) ||
                        (x->size > 0 && run(kind, dtype == TN_BOOL ? TN_INT64 : dtype, target, x,
                                            axis, include_initial)) ||
                        (initial && ops_fill(function, initial, ops_integer(kind == PLAN_PROD)));
    return ops_finish(function, failed, target, out);
}

static CORE_NOINLINE tn_array *scan(plan_reduction kind, tn_array *out, const tn_array *x, int axis,
                                    tn_dtype dtype, bool include_initial) {
    const char *function = kind == PLAN_SUM ? "cumulative_sum" : "cumulative_prod";
    if (ops_check(function, "x", x) ||
        (axis != TN_FLAT && ops_check_axis(function, &axis, x->ndim)))
        return NULL;
    dtype = ops_accumulator(function, x, dtype, out);
    if (!dtype) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    if (axis == TN_FLAT) x = tn_defer(&scope, ops_flatten(x));
    tn_array *result = x ? scan_along(function, kind, out, x, axis == TN_FLAT ? 0 : axis, dtype,
                                      include_initial, &scope)
                         : NULL;
    core_scope_end(&scope);
    return result;
}

CORE_INLINE core_fold_loop *scan_loop(const tn_array *x, int axis, bool include_initial) {
    core_fold_loop *loop = core_loops.cumulative_sum[ops_small_dtype(x)];
    const bool only_axis = (axis == 0) | (axis == -1) | (axis == TN_FLAT);
    return CORE_LIKELY(loop) && CORE_LIKELY((x->ndim == 1) & only_axis & !include_initial) ? loop
                                                                                           : NULL;
}

tn_array *tn_cumulative_sum(const tn_array *x, int axis, tn_dtype dtype, bool include_initial) {
    core_fold_loop *loop = scan_loop(x, axis, include_initial);
    const bool own_dtype =
        loop &&
        (dtype == x->dtype || (!dtype && (core_is_floating(x->dtype) || x->dtype == TN_INT64)));
    tn_array *result = own_dtype ? core_array_try_like(x, x->dtype) : NULL;
    if (CORE_UNLIKELY(!result)) return scan(PLAN_SUM, NULL, x, axis, dtype, include_initial);
    loop(result->data, x->data, x->size);
    return result;
}

tn_status tn_cumulative_sum_into(tn_array *out, const tn_array *x, int axis, bool include_initial) {
    core_fold_loop *loop = scan_loop(x, axis, include_initial);
    if (CORE_UNLIKELY(!loop || !out || !ops_takes(out, x, 0))) {
        return OPS_INTO("cumulative_sum", out,
                        scan(PLAN_SUM, out, x, axis, TN_DEFAULT_DTYPE, include_initial));
    }
    loop(out->data, x->data, x->size);
    return TN_OK;
}

tn_array *tn_cumulative_prod(const tn_array *x, int axis, tn_dtype dtype, bool include_initial) {
    return scan(PLAN_PROD, NULL, x, axis, dtype, include_initial);
}

tn_status tn_cumulative_prod_into(tn_array *out, const tn_array *x, int axis,
                                  bool include_initial) {
    return OPS_INTO("cumulative_prod", out,
                    scan(PLAN_PROD, out, x, axis, TN_DEFAULT_DTYPE, include_initial));
}
