/* The operations that work within each segment, and keep the rows. */
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/reduce/fold.h"
#include "ops/reduce/softmax.h"
#include "ops/segments/segments.h"

static tn_array *within(const char *function, plan_segments plan, const tn_segments *segments,
                        const tn_array *x, tn_dtype result_dtype) {
    tn_array *result = ops_new_rows(function, segments->total, x, 1, result_dtype);
    if (!result || result->size == 0) return result;
    return ops_finish(function, ops_run_segments(function, &plan, segments, result, x, 1), result,
                      NULL);
}

tn_array *tn_segments_cumulative_sum(const tn_segments *segments, const tn_array *x,
                                     tn_dtype dtype) {
    const char *function = "segments.cumulative_sum";
    if (ops_check_rows(function, segments, x)) return NULL;
    dtype = ops_accumulator(function, x, dtype, NULL);
    if (!dtype) return NULL;
    plan_segments plan = {.routine = PLAN_SEGMENTS_CUMULATIVE_SUM,
                          .dtype = core_compute_dtype(dtype)};
    if (dtype != TN_BOOL) return within(function, plan, segments, x, dtype);

    /* Truth values are counted as integers, and cast back. */
    plan.dtype = TN_INT64;
    tn_array *truths = ops_convert(function, x, TN_BOOL, x->device);
    tn_array *result = truths ? within(function, plan, segments, truths, dtype) : NULL;
    tn_release(truths);
    return result;
}

tn_array *tn_segments_softmax(const tn_segments *segments, const tn_array *x) {
    const char *function = "segments.softmax";
    if (ops_check_rows(function, segments, x) ||
        ops_check_kind(function, "x", x->dtype, OPS_ORDERED))
        return NULL;
    const tn_dtype dtype = ops_softmax_dtype(x);
    const plan_segments plan = {.routine = PLAN_SEGMENTS_SOFTMAX,
                                .dtype = core_compute_dtype(dtype)};
    return within(function, plan, segments, x, dtype);
}

/* A plan sorts one column. So the columns are laid end to end, and each gets a copy of the offsets,
 * moved to its start. Between two copies lies an empty segment. */
static tn_status sort_columns(const char *function, plan_segments *plan,
                              const tn_segments *segments, tn_array *result, const tn_array *x,
                              tn_scope *scope) {
    const int64_t total = segments->total, width = x->size / total;
    tn_device *device = x->device;
    int axes[TN_MAX_DIMS];
    for (int i = 0; i < x->ndim; i++) axes[i] = (i + 1) % x->ndim;
    tn_array *offsets =
        tn_defer(scope, core_array_new(function, TN_DIMS(width, segments->count + 1), TN_INT64,
                                       NULL, device));
    tn_array *columns =
        tn_defer(scope, core_array_new(function, x->ndim, core_shape(x), x->dtype, axes, device));
    tn_array *sorted = tn_defer(
        scope, core_array_new(function, x->ndim, core_shape(x), result->dtype, axes, device));
    if (!offsets || !columns || !sorted || ops_assign(function, columns, x) ||
        ops_map(function, SCALAR_OP_ADD, TN_INT64, offsets,
                OPS_INPUTS(ops_array(segments->offsets), ops_index(0, (int64_t[]){total, 0}))))
        return core_failed();
    const tn_array *line = tn_defer(
        scope, core_view(columns, &(core_layout){columns->data, x->dtype, 1, {x->size}, {1}}));
    const tn_segments all = {offsets->size - 1, x->size, segments->longest, offsets, NULL};
    if (!line || ops_run_segments(function, plan, &all, sorted, line, 1)) return core_failed();
    return ops_assign(function, result, sorted);
}

static tn_array *sort(const char *function, plan_segments_routine routine,
                      const tn_segments *segments, const tn_array *x, bool descending) {
    if (ops_check_rows(function, segments, x)) return NULL;
    plan_segments plan = {.routine = routine, .dtype = x->dtype, .descending = descending};
    const tn_dtype dtype = routine == PLAN_SEGMENTS_SORT ? x->dtype : TN_INT64;
    if (x->size <= segments->total) return within(function, plan, segments, x, dtype);
    tn_array *result = ops_new_rows(function, segments->total, x, 1, dtype);
    tn_scope scope;
    core_scope_begin(&scope);
    const bool failed = !result || sort_columns(function, &plan, segments, result, x, &scope);
    core_scope_end(&scope);
    return ops_finish(function, failed, result, NULL);
}

tn_array *tn_segments_sort(const tn_segments *segments, const tn_array *x, bool descending) {
    return sort("segments.sort", PLAN_SEGMENTS_SORT, segments, x, descending);
}

tn_array *tn_segments_argsort(const tn_segments *segments, const tn_array *x, bool descending) {
    return sort("segments.argsort", PLAN_SEGMENTS_ARGSORT, segments, x, descending);
}
