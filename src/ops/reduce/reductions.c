/* The public reductions. */
#include "core/recorder.h"
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/shortcut.h"
#include "ops/reduce/fold.h"

/* Checks x and the axes, and starts a job that computes in x's dtype. */
static tn_status begin(ops_reduction *job, const char *function, plan_reduction kind,
                       const tn_array *x, int count, const int *axes, bool keepdims) {
    if (ops_check(function, "x", x)) return core_failed();
    *job = (ops_reduction){.function = function,
                           .kind = kind,
                           .x = x,
                           .keepdims = keepdims,
                           .dtype = x->dtype,
                           .result = x->dtype};
    return ops_check_axes(function, count, axes, x->ndim, &job->axes, NULL);
}

static tn_array *accumulate(plan_reduction kind, tn_array *out, const tn_array *x, int count,
                            const int *axes, tn_dtype dtype, bool keepdims) {
    const char *function = kind == PLAN_SUM ? "sum" : "prod";
    ops_reduction job;
    if (begin(&job, function, kind, x, count, axes, keepdims)) return NULL;
    job.dtype = job.result = ops_accumulator(function, x, dtype, out);
    if (job.dtype == TN_BOOL) job.kind = kind == PLAN_SUM ? PLAN_MAX : PLAN_MIN;
    return job.dtype ? ops_reduce(&job, out) : NULL;
}

/* The loop for the sum of all of a small x, if that has x's own dtype. */
CORE_INLINE core_fold_loop *sum_loop(const tn_array *x) {
    const tn_dtype dtype = ops_small_dtype(x);
    return core_is_floating(dtype) || dtype == TN_INT64 || dtype == TN_UINT64
               ? core_loops.sum[dtype]
               : NULL;
}

tn_array *tn_sum(const tn_array *x, int count, const int *axes, tn_dtype dtype, bool keepdims) {
    core_fold_loop *loop = count == -1 && !keepdims ? sum_loop(x) : NULL;
    tn_array *result = loop && (!dtype || dtype == x->dtype) ? ops_try_point(x->dtype) : NULL;
    if (!result) return accumulate(PLAN_SUM, NULL, x, count, axes, dtype, keepdims);
    loop(result->data, x->data, x->size);
    return result;
}

tn_status tn_sum_into(tn_array *out, const tn_array *x, int count, const int *axes, bool keepdims) {
    return OPS_INTO("sum", out,
                    accumulate(PLAN_SUM, out, x, count, axes, TN_DEFAULT_DTYPE, keepdims));
}

static CORE_NOINLINE tn_status sum_number(double *value, const tn_array *x) {
    if (ops_check("sum_number", "x", x) || ops_check_pointer("sum_number", "value", value) ||
        ops_check_kind("sum_number", "x", x->dtype, OPS_ORDERED) ||
        core_check_read("sum_number", x))
        return core_failed();
    /* The number is a double, so the sum of 16-bit floats is not rounded back to them. */
    tn_array *sum =
        tn_sum(x, TN_ALL_AXES, core_is_half(x->dtype) ? TN_FLOAT32 : TN_DEFAULT_DTYPE, false);
    const tn_status status = tn_item(value, sum);
    tn_release(sum);
    return status;
}

tn_status tn_sum_number(double *value, const tn_array *x) {
    const tn_dtype dtype = CORE_LIKELY(value) ? ops_small_dtype(x) : 0;
    if (CORE_LIKELY(dtype == TN_FLOAT32)) {
        float sum;
        core_loops.sum[dtype](&sum, x->data, x->size);
        *value = sum;
    } else if (dtype == TN_FLOAT64) {
        core_loops.sum[dtype](value, x->data, x->size);
    } else {
        return sum_number(value, x);
    }
    return TN_OK;
}

tn_array *tn_prod(const tn_array *x, int count, const int *axes, tn_dtype dtype, bool keepdims) {
    return accumulate(PLAN_PROD, NULL, x, count, axes, dtype, keepdims);
}

tn_status tn_prod_into(tn_array *out, const tn_array *x, int count, const int *axes,
                       bool keepdims) {
    return OPS_INTO("prod", out,
                    accumulate(PLAN_PROD, out, x, count, axes, TN_DEFAULT_DTYPE, keepdims));
}

static tn_status check_extreme(const ops_reduction *job) {
    if (ops_check_kind(job->function, "x", job->x->dtype, OPS_ORDERED)) return core_failed();
    for (int axis = 0; axis < job->x->ndim; axis++) {
        if (!ops_has_axis(job->axes, axis) || core_shape(job->x)[axis] > 0) continue;
        return core_fail(TN_ERROR_VALUE, "%s: x has shape %s, so there is no element along axis %d",
                         job->function, OPS_SHAPE(job->x), axis);
    }
    return TN_OK;
}

static tn_array *extreme(const char *function, plan_reduction kind, tn_array *out,
                         const tn_array *x, int count, const int *axes, bool keepdims) {
    ops_reduction job;
    return begin(&job, function, kind, x, count, axes, keepdims) || check_extreme(&job)
               ? NULL
               : ops_reduce(&job, out);
}

static tn_array *of_truths(const char *function, plan_reduction kind, tn_array *out,
                           const tn_array *x, int count, const int *axes, bool keepdims) {
    ops_reduction job;
    if (begin(&job, function, kind, x, count, axes, keepdims)) return NULL;
    job.dtype = TN_BOOL;
    job.result = kind == PLAN_COUNT ? TN_INT64 : TN_BOOL;
    return ops_reduce(&job, out);
}

static void average(ops_reduction *job) {
    job->averaged = true;
    if (!core_is_floating(job->dtype)) job->dtype = core_device_dtype(job->x->device, TN_FLOAT64);
    job->result = job->dtype;
}

static tn_array *mean(const char *function, plan_reduction kind, tn_array *out, const tn_array *x,
                      int count, const int *axes, bool keepdims) {
    ops_reduction job;
    if (begin(&job, function, kind, x, count, axes, keepdims)) return NULL;
    average(&job);
    return ops_reduce(&job, out);
}

#define DEFINE_REDUCTION(name, how, kind)                                                          \
    tn_array *tn_##name(const tn_array *x, int count, const int *axes, bool keepdims) {            \
        return how(#name, kind, NULL, x, count, axes, keepdims);                                   \
    }                                                                                              \
    tn_status tn_##name##_into(tn_array *out, const tn_array *x, int count, const int *axes,       \
                               bool keepdims) {                                                    \
        return OPS_INTO(#name, out, how(#name, kind, out, x, count, axes, keepdims));              \
    }

/* tn_max, tn_min, tn_all, tn_any, tn_count_nonzero, tn_mean and their _into twins. */
DEFINE_REDUCTION(max, extreme, PLAN_MAX)
DEFINE_REDUCTION(min, extreme, PLAN_MIN)
DEFINE_REDUCTION(all, of_truths, PLAN_MIN)
DEFINE_REDUCTION(any, of_truths, PLAN_MAX)
DEFINE_REDUCTION(count_nonzero, of_truths, PLAN_COUNT)
DEFINE_REDUCTION(mean, mean, PLAN_SUM)

/* Two passes, so that the squares are taken about the mean. */
static tn_array *real_variance(ops_reduction job, tn_array *out) {
    ops_reduction first = job;
    first.kind = PLAN_SUM;
    first.keepdims = true;
    first.correction = 0;
    first.root = false;
    first.result = core_compute_dtype(job.dtype);
    tn_array *centre = ops_reduce(&first, NULL);
    job.y = centre;
    tn_array *result = centre ? ops_reduce(&job, out) : NULL;
    tn_release(centre);
    return result;
}

/* The variances of the two parts add up. */
static tn_array *complex_variance(ops_reduction job, tn_array *out) {
    const tn_array *x = job.x;
    const bool root = job.root;
    job.dtype = job.result = core_real_dtype(x->dtype);
    job.root = false;
    core_layout part;
    core_layout_of(&part, x);
    part.dtype = job.dtype;
    for (int axis = 0; axis < x->ndim; axis++) part.strides[axis] *= 2;
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *parts[2];
    for (int i = 0; i < 2; i++, part.data += core_item_size(job.dtype)) {
        job.x = tn_defer(&scope, core_view(x, &part));
        parts[i] = job.x ? tn_defer(&scope, real_variance(job, NULL)) : NULL;
    }
    tn_array *result = tn_add(parts[0], parts[1]);
    core_scope_end(&scope);
    if (!result) return NULL;
    ops_shape shape;
    ops_shape_of(&shape, result);
    const bool failed = (root && tn_sqrt_into(result, result)) ||
                        (out && ops_check_out(job.function, out, &shape, job.result, x->device));
    return ops_finish(job.function, failed, result, out);
}

static tn_array *variance(bool root, tn_array *out, const tn_array *x, int count, const int *axes,
                          double correction, bool keepdims) {
    ops_reduction job;
    if (begin(&job, root ? "std" : "var", PLAN_DISTANCE, x, count, axes, keepdims)) return NULL;
    average(&job);
    job.correction = correction;
    job.root = root;
    return core_is_complex(x->dtype) ? complex_variance(job, out) : real_variance(job, out);
}

tn_array *tn_var(const tn_array *x, int count, const int *axes, double correction, bool keepdims) {
    return variance(false, NULL, x, count, axes, correction, keepdims);
}

tn_status tn_var_into(tn_array *out, const tn_array *x, int count, const int *axes,
                      double correction, bool keepdims) {
    return OPS_INTO("var", out, variance(false, out, x, count, axes, correction, keepdims));
}

tn_array *tn_std(const tn_array *x, int count, const int *axes, double correction, bool keepdims) {
    return variance(true, NULL, x, count, axes, correction, keepdims);
}

tn_status tn_std_into(tn_array *out, const tn_array *x, int count, const int *axes,
                      double correction, bool keepdims) {
    return OPS_INTO("std", out, variance(true, out, x, count, axes, correction, keepdims));
}

/* The axes of a row-major array merge into the one that a plan can index. */
static tn_array *locate(const char *function, plan_reduction kind, tn_array *out, const tn_array *x,
                        int axis, bool keepdims) {
    ops_reduction job;
    if (begin(&job, function, kind, x, axis == TN_FLAT ? -1 : 1, &axis, keepdims) ||
        check_extreme(&job))
        return NULL;
    job.result = TN_INT64;
    if (axis != TN_FLAT || x->ndim < 2 || x->flags & CORE_ROW_MAJOR) return ops_reduce(&job, out);
    tn_array *ordered = ops_contiguous(function, x, x->dtype, x->device);
    job.x = ordered;
    tn_array *result = ordered ? ops_reduce(&job, out) : NULL;
    tn_release(ordered);
    return result;
}

tn_array *tn_argmax(const tn_array *x, int axis, bool keepdims) {
    return locate("argmax", PLAN_ARGMAX, NULL, x, axis, keepdims);
}

tn_status tn_argmax_into(tn_array *out, const tn_array *x, int axis, bool keepdims) {
    return OPS_INTO("argmax", out, locate("argmax", PLAN_ARGMAX, out, x, axis, keepdims));
}

tn_array *tn_argmin(const tn_array *x, int axis, bool keepdims) {
    return locate("argmin", PLAN_ARGMIN, NULL, x, axis, keepdims);
}

tn_status tn_argmin_into(tn_array *out, const tn_array *x, int axis, bool keepdims) {
    return OPS_INTO("argmin", out, locate("argmin", PLAN_ARGMIN, out, x, axis, keepdims));
}
