/* The operations that give a row for each segment. */
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/reduce/fold.h"
#include "ops/reduce/softmax.h"
#include "ops/segments/segments.h"

#include <math.h>

/* What an empty segment gives. */
static ops_input identity_of(plan_segments_routine routine, tn_dtype dtype) {
    const bool greatest = routine == PLAN_SEGMENTS_MAX;
    tn_integer_info range;
    switch (routine) {
    case PLAN_SEGMENTS_SUM: return ops_integer(0);
    case PLAN_SEGMENTS_PROD: return ops_integer(1);
    case PLAN_SEGMENTS_ARGMAX:
    case PLAN_SEGMENTS_ARGMIN: return ops_integer(INT64_MIN);
    case PLAN_SEGMENTS_LOGSUMEXP: return ops_real(-INFINITY);
    case PLAN_SEGMENTS_MAX:
    case PLAN_SEGMENTS_MIN:
        if (core_is_floating(dtype)) return ops_real(greatest ? -INFINITY : INFINITY);
        if (dtype == TN_BOOL || tn_iinfo(&range, dtype)) return ops_integer(!greatest);
        return greatest ? ops_integer(range.min)
                        : ops_constant(TN_UINT64, (scalar_value){.u64 = range.max});
    default: return ops_constant(TN_COMPLEX128, (scalar_value){.c128 = {NAN, NAN}});
    }
}

/* x has been checked. dtype is the one in which the fold computes, and may be a 16-bit float. */
static tn_array *fold(const char *function, plan_segments_routine routine,
                      const tn_segments *segments, const tn_array *x, tn_dtype dtype,
                      double correction) {
    const bool locates = routine == PLAN_SEGMENTS_ARGMAX || routine == PLAN_SEGMENTS_ARGMIN;
    tn_array *result = ops_new_rows(function, segments->count, x, 1, locates ? TN_INT64 : dtype);
    if (!result) return NULL;
    plan_segments plan = {
        .routine = routine, .dtype = core_compute_dtype(dtype), .correction = correction};
    return ops_finish(function,
                      x->size > 0 ? ops_run_segments(function, &plan, segments, result, x, 1)
                                  : ops_fill(function, result, identity_of(routine, dtype)),
                      result, NULL);
}

static tn_array *accumulate(const char *function, plan_segments_routine routine,
                            const tn_segments *segments, const tn_array *x, tn_dtype dtype) {
    if (ops_check_rows(function, segments, x)) return NULL;
    dtype = ops_accumulator(function, x, dtype, NULL);
    if (dtype == TN_BOOL)
        routine = routine == PLAN_SEGMENTS_SUM ? PLAN_SEGMENTS_MAX : PLAN_SEGMENTS_MIN;
    return dtype ? fold(function, routine, segments, x, dtype, 0) : NULL;
}

tn_array *tn_segments_sum(const tn_segments *segments, const tn_array *x, tn_dtype dtype) {
    return accumulate("segments.sum", PLAN_SEGMENTS_SUM, segments, x, dtype);
}

tn_array *tn_segments_prod(const tn_segments *segments, const tn_array *x, tn_dtype dtype) {
    return accumulate("segments.prod", PLAN_SEGMENTS_PROD, segments, x, dtype);
}

tn_array *tn_segments_mean(const tn_segments *segments, const tn_array *x) {
    const char *function = "segments.mean";
    if (ops_check_rows(function, segments, x)) return NULL;
    return fold(function, PLAN_SEGMENTS_MEAN, segments, x, ops_floating(x->dtype, x->device), 0);
}

/* The variances of the two parts add up. They are found together, as columns of real rows. */
static tn_array *complex_variance(const char *function, const tn_segments *segments,
                                  const tn_array *x, double correction) {
    const tn_dtype real = core_real_dtype(x->dtype);
    tn_array *result = ops_new_rows(function, segments->count, x, 1, real);
    if (!result || result->size == 0) return result;
    const int64_t width = result->size / segments->count;
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_array *rows = tn_defer(&scope, ops_contiguous(function, x, x->dtype, x->device));
    if (rows) {
        const core_layout pairs = {
            rows->data, real, 2, {segments->total, 2 * width}, {2 * width, 1}};
        rows = tn_defer(&scope, core_view(rows, &pairs));
    }
    const tn_array *both =
        rows ? tn_defer(&scope, fold(function, PLAN_SEGMENTS_VAR, segments, rows, real, correction))
             : NULL;
    core_layout part;
    core_layout_of(&part, result);
    for (int axis = 0; axis < part.ndim; axis++) part.strides[axis] *= 2;
    tn_array *parts[2] = {NULL};
    for (int i = 0; both && i < 2; i++) {
        part.data = both->data + i * core_item_size(real);
        parts[i] = tn_defer(&scope, core_view(both, &part));
    }
    const bool failed = !parts[0] || !parts[1] ||
                        ops_map(function, SCALAR_OP_ADD, real, result,
                                OPS_INPUTS(ops_array(parts[0]), ops_array(parts[1])));
    core_scope_end(&scope);
    return ops_finish(function, failed, result, NULL);
}

tn_array *tn_segments_var(const tn_segments *segments, const tn_array *x, double correction) {
    const char *function = "segments.var";
    if (ops_check_rows(function, segments, x)) return NULL;
    return core_is_complex(x->dtype) ? complex_variance(function, segments, x, correction)
                                     : fold(function, PLAN_SEGMENTS_VAR, segments, x,
                                            ops_floating(x->dtype, x->device), correction);
}

static tn_array *of_ordered(const char *function, plan_segments_routine routine,
                            const tn_segments *segments, const tn_array *x) {
    if (ops_check_rows(function, segments, x) ||
        ops_check_kind(function, "x", x->dtype, OPS_ORDERED))
        return NULL;
    return fold(function, routine, segments, x,
                routine == PLAN_SEGMENTS_LOGSUMEXP ? ops_softmax_dtype(x) : x->dtype, 0);
}

tn_array *tn_segments_max(const tn_segments *segments, const tn_array *x) {
    return of_ordered("segments.max", PLAN_SEGMENTS_MAX, segments, x);
}

tn_array *tn_segments_min(const tn_segments *segments, const tn_array *x) {
    return of_ordered("segments.min", PLAN_SEGMENTS_MIN, segments, x);
}

tn_array *tn_segments_argmax(const tn_segments *segments, const tn_array *x) {
    return of_ordered("segments.argmax", PLAN_SEGMENTS_ARGMAX, segments, x);
}

tn_array *tn_segments_argmin(const tn_segments *segments, const tn_array *x) {
    return of_ordered("segments.argmin", PLAN_SEGMENTS_ARGMIN, segments, x);
}

tn_array *tn_segments_logsumexp(const tn_segments *segments, const tn_array *x) {
    return of_ordered("segments.logsumexp", PLAN_SEGMENTS_LOGSUMEXP, segments, x);
}
