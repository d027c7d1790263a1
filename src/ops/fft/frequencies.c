/* The frequencies of a transform's points, and the shifts that put them in order and back. */
#include "ops/common/map.h"
#include "ops/common/result.h"
#include "ops/view/layout.h"

/* result[start + i] = (first + i) * spacing, for `length` values. */
static tn_status ramp(const char *function, tn_array *result, int64_t start, int64_t length,
                      int64_t first, double spacing) {
    static const int64_t unit[] = {1};
    tn_array *part = ops_narrowed(result, 0, start, length);
    if (!part) return core_failed();
    const tn_status status =
        ops_map(function, SCALAR_OP_MULTIPLY, core_device_dtype(result->device, TN_FLOAT64), part,
                OPS_INPUTS(ops_index(first, unit), ops_real(spacing)));
    tn_release(part);
    return status;
}

static tn_array *frequencies(const char *function, int64_t n, double d, tn_dtype dtype,
                             tn_device *device, bool half) {
    if (ops_check_device(function, device)) return NULL;
    if (!dtype) dtype = core_device_dtype(device, TN_FLOAT64);
    if (core_check_dtype(function, dtype) ||
        ops_check_kind(function, "dtype", dtype, TN_KIND_REAL_FLOATING))
        return NULL;
    if (n < 1)
        return ops_refuse(TN_ERROR_VALUE, "%s: n is %" PRId64 ", but must be at least 1", function,
                          n);
    if (d == 0) return ops_refuse(TN_ERROR_VALUE, "%s: d is 0", function);

    const int64_t negative = half ? 0 : n / 2, length = half ? n / 2 + 1 : n;
    tn_array *result = core_array_new(function, 1, &length, dtype, NULL, device);
    if (!result) return NULL;
    const double spacing = 1 / ((double)n * d);
    const bool failed = ramp(function, result, 0, length - negative, 0, spacing) ||
                        ramp(function, result, length - negative, negative, -negative, spacing);
    return ops_finish(function, failed, result, NULL);
}

tn_array *tn_fft_fftfreq(int64_t n, double d, tn_dtype dtype, tn_device *device) {
    return frequencies("fftfreq", n, d, dtype, device, false);
}

tn_array *tn_fft_rfftfreq(int64_t n, double d, tn_dtype dtype, tn_device *device) {
    return frequencies("rfftfreq", n, d, dtype, device, true);
}

static tn_array *shift(const char *function, const tn_array *x, int count, const int *axes,
                       int direction) {
    ops_axis_set set;
    if (ops_check(function, "x", x) || ops_check_axes(function, count, axes, x->ndim, &set, NULL))
        return NULL;
    int every_axis[TN_MAX_DIMS];
    int64_t shifts[TN_MAX_DIMS];
    for (int axis = 0; axis < x->ndim; axis++) {
        every_axis[axis] = axis;
        shifts[axis] = ops_has_axis(set, axis) ? direction * (core_shape(x)[axis] / 2) : 0;
    }
    return tn_roll(x, x->ndim, shifts, every_axis);
}

tn_array *tn_fft_fftshift(const tn_array *x, int count, const int *axes) {
    return shift("fftshift", x, count, axes, 1);
}

tn_array *tn_fft_ifftshift(const tn_array *x, int count, const int *axes) {
    return shift("ifftshift", x, count, axes, -1);
}
