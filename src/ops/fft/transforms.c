/* Fourier transforms along one axis or several. Each axis is one plan. The first reads x, and a
 * later one works in place whenever its shape and dtype stay. */
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/view/layout.h"
#include "plan/run.h"
#include "plan/simplify.h"

#include <math.h>

typedef struct {
    const char *function;
    plan_fft_kind kind; /* along the last of the axes; it is complex along the others */
    bool inverse;
    tn_fft_norm norm;
} transform;

/* The distinct axes of a transform, and its number of points along each. */
typedef struct {
    int count;
    int axes[TN_MAX_DIMS];
    int64_t n[TN_MAX_DIMS];
} axis_list;

static plan_fft_kind kind_at(const transform *job, const axis_list *list, int i) {
    return i == list->count - 1 ? job->kind : PLAN_FFT_COMPLEX;
}

static int64_t points_read(plan_fft_kind kind, int64_t n) {
    return kind == PLAN_FFT_TO_REAL ? n / 2 + 1 : n;
}

static int64_t points_written(plan_fft_kind kind, int64_t n) {
    return kind == PLAN_FFT_FROM_REAL ? n / 2 + 1 : n;
}

static tn_dtype complex_dtype_for(const tn_array *x) {
    return core_complex_dtype(core_is_floating(x->dtype)
                                  ? core_compute_dtype(x->dtype)
                                  : core_device_dtype(x->device, TN_FLOAT64));
}

static double scale_of(const transform *job, int64_t n) {
    if (job->norm == TN_FFT_ORTHO) return 1 / sqrt((double)n);
    return (job->norm == TN_FFT_BACKWARD) == job->inverse ? 1 / (double)n : 1;
}

static tn_status run(const transform *job, plan_fft_kind kind, tn_array *out, const tn_array *x,
                     int axis, int64_t n) {
    plan_fft plan;
    plan.kind = kind;
    plan.dtype = core_complex_dtype(x->dtype);
    plan.inverse = job->inverse;
    plan.n = n;
    plan.given = core_shape(x)[axis];
    plan.scale = scale_of(job, n);
    plan.x_step = plan.given > 1 ? core_strides(x)[axis] : 1;
    plan.out_step = core_shape(out)[axis] > 1 ? core_strides(out)[axis] : 1;
    plan.x.data = x->data;
    plan.x.dtype = x->dtype;
    plan.out.data = out->data;
    plan.out.dtype = out->dtype;
    plan.batch.ndim = x->ndim;
    for (int i = 0; i < x->ndim; i++) {
        plan.batch.shape[i] = i == axis ? 1 : core_shape(x)[i];
        plan.x.strides[i] = core_strides(x)[i];
        plan.out.strides[i] = core_strides(out)[i];
    }
    plan_simplify(&plan.batch, 2, (int64_t *[]){plan.x.strides, plan.out.strides}, NULL);
    core_note_operand(out), core_note_operand(x);
    return plan_run_fft(out->device, &plan);
}

/* The transform of x along the list's axis i. If x is `spare`, which is NULL or a dense temporary,
 * the result may be another reference to it. */
static tn_array *along(const transform *job, const axis_list *list, int i, const tn_array *x,
                       tn_array *spare) {
    const plan_fft_kind kind = kind_at(job, list, i);
    const int axis = list->axes[i];
    ops_shape shape;
    ops_shape_of(&shape, x);
    shape.extents[axis] = points_written(kind, list->n[i]);
    const tn_dtype dtype =
        kind == PLAN_FFT_TO_REAL ? core_real_dtype(x->dtype) : core_complex_dtype(x->dtype);
    tn_array *out = x == spare && kind == PLAN_FFT_COMPLEX && core_shape(x)[axis] == list->n[i]
                        ? tn_retain(spare)
                        : ops_new_shaped_like(job->function, x, shape.extents, dtype, x->device);
    if (!out) return NULL;
    return ops_finish(job->function, run(job, kind, out, x, axis, list->n[i]), out, NULL);
}

/* An empty x has an empty result, or is all padding. */
static tn_array *of_nothing(const transform *job, const axis_list *list, const tn_array *x) {
    ops_shape shape;
    ops_shape_of(&shape, x);
    for (int i = 0; i < list->count; i++)
        shape.extents[list->axes[i]] = points_written(kind_at(job, list, i), list->n[i]);
    const tn_dtype dtype = complex_dtype_for(x);
    tn_array *result = ops_new_shaped_like(
        job->function, x, shape.extents,
        job->kind == PLAN_FFT_TO_REAL ? core_real_dtype(dtype) : dtype, x->device);
    if (!result) return NULL;
    return ops_finish(job->function, ops_fill(job->function, result, ops_integer(0)), result, NULL);
}

/* Puts `next`, which may be NULL, in the place of the reference *held. */
static tn_array *replace(tn_array **held, tn_array *next) {
    tn_release(*held);
    return *held = next;
}

static tn_array *compute(const transform *job, const axis_list *list, const tn_array *x) {
    if (x->size == 0) return of_nothing(job, list, x);
    tn_array *held = NULL, *spare = NULL;
    for (int i = 0; x && i < list->count; i++) {
        const int64_t read = points_read(kind_at(job, list, i), list->n[i]);
        if (core_shape(x)[list->axes[i]] > read)
            x = replace(&held, ops_narrowed(x, list->axes[i], 0, read));
    }
    if (!x) return NULL;

    const tn_dtype complex_dtype = complex_dtype_for(x);
    const tn_dtype dtype =
        job->kind == PLAN_FFT_FROM_REAL ? core_real_dtype(complex_dtype) : complex_dtype;
    if (x->dtype != dtype || list->count == 0)
        x = spare = replace(&held, ops_copy(job->function, x, dtype, x->device));

    /* A real input is left behind first, and a real result is reached last. */
    for (int done = 0; x && done < list->count; done++) {
        const int i = job->kind == PLAN_FFT_TO_REAL ? done : list->count - 1 - done;
        x = spare = replace(&held, along(job, list, i, x, spare));
    }
    return held;
}

static tn_status check_input(const transform *job, const tn_array *x) {
    if (ops_check(job->function, "x", x) ||
        (job->kind == PLAN_FFT_FROM_REAL &&
         ops_check_kind(job->function, "x", x->dtype, OPS_ORDERED)))
        return core_failed();
    if (job->norm >= TN_FFT_BACKWARD && job->norm <= TN_FFT_FORWARD) return TN_OK;
    return core_fail(TN_ERROR_VALUE,
                     "%s: norm is %d, but must be TN_FFT_BACKWARD, TN_FFT_ORTHO or TN_FFT_FORWARD",
                     job->function, (int)job->norm);
}

/* Sets *n to the points along an axis that has no length given: x's own, or with `halved` those of
 * the even row of which x holds the first half. */
static tn_status default_points(const char *function, int64_t *n, const tn_array *x, int axis,
                                bool halved) {
    *n = core_shape(x)[axis];
    if (halved && __builtin_mul_overflow(*n - 1, 2, n))
        return core_fail(TN_ERROR_SHAPE, "%s: the result's extent overflows 64 bits", function);
    if (*n >= 1) return TN_OK;
    return core_fail(
        TN_ERROR_VALUE,
        "%s: x has shape %s, which gives no points along axis %d; at least 1 is needed", function,
        OPS_SHAPE(x), axis);
}

static tn_array *one_axis(transform job, const tn_array *x, int64_t n, int axis) {
    if (check_input(&job, x) || ops_check_axis(job.function, &axis, x->ndim) ||
        (n == TN_DEFAULT_LENGTH &&
         default_points(job.function, &n, x, axis, job.kind == PLAN_FFT_TO_REAL)))
        return NULL;
    if (n < 1)
        return ops_refuse(TN_ERROR_VALUE, "%s: n is %" PRId64 ", but must be at least 1",
                          job.function, n);
    axis_list list;
    list.count = 1;
    list.axes[0] = axis;
    list.n[0] = n;
    return compute(&job, &list, x);
}

static tn_status list_axes(const char *function, axis_list *list, const tn_array *x, int count,
                           const int *axes) {
    ops_axis_set set;
    list->count = count == -1 ? x->ndim : count;
    if (count < -1 || (count >= 0 && axes))
        return ops_check_axes(function, count, axes, x->ndim, &set, list->axes);
    if (count > x->ndim)
        return core_fail_because(TN_ERROR_INDEX, TN_CAUSE_AXIS,
                                 "%s: %d axes are to be transformed, but x has shape %s", function,
                                 count, OPS_SHAPE(x));
    for (int i = 0; i < list->count; i++) list->axes[i] = x->ndim - list->count + i;
    return TN_OK;
}

static tn_array *several_axes(transform job, const tn_array *x, const int64_t *s, int count,
                              const int *axes) {
    axis_list list;
    if (check_input(&job, x) || list_axes(job.function, &list, x, count, axes)) return NULL;
    if (list.count == 0 && job.kind != PLAN_FFT_COMPLEX)
        return ops_refuse(TN_ERROR_VALUE, "%s: at least one axis is needed", job.function);
    for (int i = 0; i < list.count; i++) {
        if (s && s[i] >= 1) {
            list.n[i] = s[i];
        } else if (s && s[i] != -1) {
            return ops_refuse(TN_ERROR_VALUE,
                              "%s: s[%d] is %" PRId64 ", but must be at least 1, or -1",
                              job.function, i, s[i]);
        } else if (default_points(job.function, &list.n[i], x, list.axes[i],
                                  !s && kind_at(&job, &list, i) == PLAN_FFT_TO_REAL)) {
            return NULL;
        }
    }
    return compute(&job, &list, x);
}

tn_array *tn_fft_fft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm) {
    return one_axis((transform){"fft", PLAN_FFT_COMPLEX, false, norm}, x, n, axis);
}

tn_array *tn_fft_ifft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm) {
    return one_axis((transform){"ifft", PLAN_FFT_COMPLEX, true, norm}, x, n, axis);
}

tn_array *tn_fft_rfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm) {
    return one_axis((transform){"rfft", PLAN_FFT_FROM_REAL, false, norm}, x, n, axis);
}

tn_array *tn_fft_irfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm) {
    return one_axis((transform){"irfft", PLAN_FFT_TO_REAL, true, norm}, x, n, axis);
}

tn_array *tn_fft_hfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm) {
    return one_axis((transform){"hfft", PLAN_FFT_TO_REAL, false, norm}, x, n, axis);
}

tn_array *tn_fft_ihfft(const tn_array *x, int64_t n, int axis, tn_fft_norm norm) {
    return one_axis((transform){"ihfft", PLAN_FFT_FROM_REAL, true, norm}, x, n, axis);
}

tn_array *tn_fft_fftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                      tn_fft_norm norm) {
    return several_axes((transform){"fftn", PLAN_FFT_COMPLEX, false, norm}, x, s, count, axes);
}

tn_array *tn_fft_ifftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                       tn_fft_norm norm) {
    return several_axes((transform){"ifftn", PLAN_FFT_COMPLEX, true, norm}, x, s, count, axes);
}

tn_array *tn_fft_rfftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                       tn_fft_norm norm) {
    return several_axes((transform){"rfftn", PLAN_FFT_FROM_REAL, false, norm}, x, s, count, axes);
}

tn_array *tn_fft_irfftn(const tn_array *x, const int64_t *s, int count, const int *axes,
                        tn_fft_norm norm) {
    return several_axes((transform){"irfftn", PLAN_FFT_TO_REAL, true, norm}, x, s, count, axes);
}
