/* Norms of vectors and of matrices, composed of reductions. */
#include "core/recorder.h"
#include "ops/linalg/spectrum.h"
#include "ops/reduce/fold.h"

#include <math.h>

#define HOLD(x) tn_defer(scope, x)

/* The elements that each norm is taken over. */
typedef struct {
    const char *function;
    const tn_array *x; /* float32, float64 or complex */
    ops_axis_set axes;
    tn_scope *scope;
} norm_job;

/* Every fold keeps its axes, so that its result broadcasts with x. */
static tn_array *fold(const norm_job *job, plan_reduction kind, const tn_array *x) {
    if (!x) return NULL;
    return tn_defer(job->scope, ops_reduce(&(ops_reduction){.function = job->function,
                                                            .kind = kind,
                                                            .x = x,
                                                            .y = kind == PLAN_DOT ? x : NULL,
                                                            .axes = job->axes,
                                                            .keepdims = true,
                                                            .dtype = x->dtype,
                                                            .result = x->dtype},
                                           NULL));
}

/* A sum of squares from `least` on has lost nothing that matters to underflow. Where one is below
 * that, or infinite, multiplying or dividing the elements by `factor` brings all that matter into
 * range, exactly: the exponents leave room for 2^32 elements and for flushed subnormal numbers. */
typedef struct {
    double least, factor;
} square_range;

static const square_range single_range = {0x1p-70, 0x1p90}, double_range = {0x1p-900, 0x1p600};

/* Whether it can be seen at no cost that no sum needs scaling. Either way gives the same bits. */
static bool plainly_in_range(const tn_array *sums, const square_range *range) {
    if (!(sums->flags & CORE_HOST) || core_recording()) return false;
    bool outside = false;
    for (int64_t i = 0; i < sums->size; i++) {
        const double sum = sums->dtype == TN_FLOAT32 ? ((const float *)sums->data)[i]
                                                     : ((const double *)sums->data)[i];
        outside |= sum < range->least || sum == INFINITY;
    }
    return !outside;
}

/* Of a real x. */
static tn_array *root_of_squares(const norm_job *job) {
    tn_scope *scope = job->scope;
    const tn_array *x = job->x, *sums = fold(job, PLAN_DOT, x);
    const square_range *range = x->dtype == TN_FLOAT32 ? &single_range : &double_range;
    tn_array *plain = HOLD(tn_sqrt(sums));
    if (!plain || plainly_in_range(sums, range)) return plain;
    const tn_array *low = HOLD(tn_less(sums, HOLD(tn_scalar(range->least))));
    const tn_array *outside = HOLD(tn_logical_or(low, HOLD(tn_isinf(sums))));
    const tn_array *up =
        HOLD(tn_full(0, NULL, HOLD(tn_scalar(range->factor)), x->dtype, x->device));
    const tn_array *factors = HOLD(tn_where(low, up, HOLD(tn_scalar(1 / range->factor))));
    const tn_array *scaled = HOLD(tn_sqrt(fold(job, PLAN_DOT, HOLD(tn_multiply(x, factors)))));
    return HOLD(tn_where(outside, HOLD(tn_divide(scaled, factors)), plain));
}

/* A complex x is seen as its parts, along a last axis, where there is room for one. */
static tn_array *euclidean(const norm_job *job) {
    tn_scope *scope = job->scope;
    const tn_array *x = job->x;
    if (!core_is_complex(x->dtype)) return root_of_squares(job);
    norm_job parts = *job;
    if (x->ndim == TN_MAX_DIMS) {
        parts.x = HOLD(tn_abs(x));
        return parts.x ? root_of_squares(&parts) : NULL;
    }
    core_layout layout;
    core_layout_of(&layout, x);
    layout.dtype = core_real_dtype(x->dtype);
    for (int axis = 0; axis < x->ndim; axis++)
        layout.strides[axis] = layout.shape[axis] > 1 ? 2 * layout.strides[axis] : 0;
    layout.shape[layout.ndim] = 2;
    layout.strides[layout.ndim++] = 1;
    parts.x = HOLD(core_view(x, &layout));
    parts.axes |= 1U << x->ndim;
    return parts.x ? HOLD(tn_squeeze(root_of_squares(&parts), TN_AXES(-1))) : NULL;
}

/* Powers are taken of magnitudes over the one that weighs most, unless that is 0 or infinite. Below
 * 1 a power cannot overflow, and a quotient that underflows could still matter. */
static tn_array *power_norm(const norm_job *job, const tn_array *magnitudes, double ord) {
    tn_scope *scope = job->scope;
    const tn_array *unit = HOLD(tn_scalar(1));
    if (fabs(ord) >= 1 && job->x->size > 0) {
        const tn_array *heaviest = fold(job, ord > 0 ? PLAN_MAX : PLAN_MIN, magnitudes);
        const tn_array *usable = HOLD(tn_logical_and(HOLD(tn_isfinite(heaviest)), heaviest));
        unit = HOLD(tn_where(usable, heaviest, unit));
        magnitudes = HOLD(tn_divide(magnitudes, unit));
    }
    const tn_array *sums = fold(job, PLAN_SUM, HOLD(tn_pow(magnitudes, HOLD(tn_scalar(ord)))));
    return HOLD(tn_multiply(HOLD(tn_pow(sums, HOLD(tn_scalar(1 / ord)))), unit));
}

/* Of values that are not negative. The greatest of none is 0, as their sum is. */
static tn_array *extreme(const norm_job *job, bool greatest, const tn_array *x) {
    if (!x) return NULL;
    for (int axis = 0; axis < x->ndim; axis++) {
        if (!ops_has_axis(job->axes, axis) || core_shape(x)[axis] > 0) continue;
        if (greatest) return fold(job, PLAN_SUM, x);
        return ops_refuse(TN_ERROR_SHAPE, "%s: x has shape %s, so there is no least value",
                          job->function, OPS_SHAPE(job->x));
    }
    return fold(job, greatest ? PLAN_MAX : PLAN_MIN, x);
}

static tn_array *vector_norm(const norm_job *job, double ord) {
    tn_scope *scope = job->scope;
    const tn_array *x = job->x;
    if (ord == 2) return euclidean(job);
    if (ord == 0) {
        const tn_array *nonzero = HOLD(tn_astype(x, TN_BOOL));
        return fold(job, PLAN_SUM, HOLD(tn_astype(nonzero, core_real_dtype(x->dtype))));
    }
    const tn_array *magnitudes = HOLD(tn_abs(x));
    if (ord == 1) return fold(job, PLAN_SUM, magnitudes);
    return isinf(ord) ? extreme(job, ord > 0, magnitudes) : power_norm(job, magnitudes, ord);
}

/* A new reference to norms that have kept their axes, as the caller wants them. */
static tn_array *finish(const norm_job *job, const tn_array *norms, bool keepdims, tn_dtype given) {
    tn_scope *scope = job->scope;
    if (norms && core_is_half(given)) norms = HOLD(tn_astype(norms, given));
    if (!norms) return NULL;
    int axes[TN_MAX_DIMS], count = 0;
    for (int axis = 0; axis < norms->ndim && !keepdims; axis++) {
        if (ops_has_axis(job->axes, axis)) axes[count++] = axis;
    }
    return count > 0 ? tn_squeeze(norms, count, axes) : tn_retain(norms);
}

static bool begin(norm_job *job, tn_scope *scope, const tn_array *x) {
    core_scope_begin(scope);
    job->scope = scope;
    const tn_dtype dtype = core_compute_dtype(ops_floating(x->dtype, x->device));
    job->x = x->dtype == dtype && !ops_is_weak(x)
                 ? x
                 : HOLD(ops_copy(job->function, x, dtype, x->device));
    return job->x != NULL;
}

tn_array *tn_linalg_vector_norm(const tn_array *x, int count, const int *axes, bool keepdims,
                                double ord) {
    norm_job job = {.function = "vector_norm"};
    if (ops_check(job.function, "x", x) ||
        ops_check_axes(job.function, count, axes, x->ndim, &job.axes, NULL))
        return NULL;
    if (isnan(ord)) return ops_refuse(TN_ERROR_VALUE, "vector_norm: ord is NaN");
    tn_scope scope;
    tn_array *result =
        begin(&job, &scope, x) ? finish(&job, vector_norm(&job, ord), keepdims, x->dtype) : NULL;
    core_scope_end(&scope);
    return result;
}

/* As a column for each matrix. */
static tn_array *singular_values(const norm_job *job, tn_linalg_errors errors) {
    ops_linalg inner;
    tn_array *values = NULL;
    if (ops_linalg_begin(&inner, job->function, job->x, OPS_ANY_MATRIX, errors)) return NULL;
    const tn_array *s = ops_linalg_singular(&inner, "x", job->x, false).s;
    ops_linalg_give(&inner, &values, tn_expand_dims(s, TN_AXES(-1)));
    return ops_linalg_end(&inner) ? NULL : tn_defer(job->scope, values);
}

static tn_array *matrix_norm(const norm_job *job, tn_norm ord, tn_linalg_errors errors) {
    const int last = job->x->ndim - 1;
    norm_job lines = *job;
    switch (ord) {
    case TN_NORM_FROBENIUS: return euclidean(job);
    case TN_NORM_NUCLEAR: return fold(job, PLAN_SUM, singular_values(job, errors));
    case TN_NORM_MAX_SINGULAR_VALUE:
    case TN_NORM_MIN_SINGULAR_VALUE:
        return extreme(job, ord == TN_NORM_MAX_SINGULAR_VALUE, singular_values(job, errors));
    case TN_NORM_MAX_COLUMN_SUM:
    case TN_NORM_MIN_COLUMN_SUM:
        lines.axes = 1U << (last - 1);
        return extreme(job, ord == TN_NORM_MAX_COLUMN_SUM, vector_norm(&lines, 1));
    default:
        lines.axes = 1U << last;
        return extreme(job, ord == TN_NORM_MAX_ROW_SUM, vector_norm(&lines, 1));
    }
}

tn_array *tn_linalg_matrix_norm(const tn_array *x, bool keepdims, tn_norm ord,
                                tn_linalg_errors errors) {
    norm_job job = {.function = "matrix_norm"};
    if (ops_check_matrices(job.function, "x", x) || ops_check_errors(job.function, errors))
        return NULL;
    if (ord < TN_NORM_FROBENIUS || ord > TN_NORM_MIN_ROW_SUM)
        return ops_refuse(TN_ERROR_VALUE, "matrix_norm: %d is not a value of ord", ord);
    job.axes = 3U << (x->ndim - 2);
    tn_scope scope;
    tn_array *result = begin(&job, &scope, x)
                           ? finish(&job, matrix_norm(&job, ord, errors), keepdims, x->dtype)
                           : NULL;
    core_scope_end(&scope);
    return result;
}
