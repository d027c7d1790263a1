/* Fourier transforms. */
#include "calls.h"

/* A point of a transform costs about as much as this many additions of elements. */
enum { POINT_WEIGHT = 8 };

static PyObject *along_axis(py_call *call, const tn_array *x, PyObject *n, int axis, int norm,
                            __typeof__(tn_fft_fft) *transform) {
    int64_t length = TN_DEFAULT_LENGTH;
    double points = (double)call->work;
    if (n) {
        if (!py_to_integer(call, "n", n, &length)) return NULL;
        if (length == TN_DEFAULT_LENGTH)
            return py_fail(call, PyExc_ValueError, "n is -1, but must be at least 1");
        const int ndim = tn_ndim(x);
        if (axis >= -ndim && axis < ndim) {
            const int64_t extent = tn_shape(x)[axis < 0 ? axis + ndim : axis];
            points = extent ? points / (double)extent * (double)length : PY_LONG_WORK;
        }
    }
    py_expect(call, points * POINT_WEIGHT);
    return PY_NEW(call, transform(x, length, axis, norm));
}

static PyObject *along_axes(py_call *call, const tn_array *x, PyObject *s, const py_axes *axes,
                            int norm, __typeof__(tn_fft_fftn) *transform) {
    py_expect(call, (double)call->work * POINT_WEIGHT);
    if (!s) return PY_NEW(call, transform(x, NULL, PY_AXES(axes), norm));
    py_shape lengths;
    if (!py_to_shape(call, "s", s, &lengths)) return NULL;
    if (axes->count >= 0 && axes->count != lengths.count)
        return py_fail(call, PyExc_ValueError, "s has %d entries, but axes has %d", lengths.count,
                       axes->count);
    /* Padding may make a result of any size. */
    py_expect_wait(call);
    const int *listed = axes->count < 0 ? NULL : axes->values;
    return PY_NEW(call, transform(x, lengths.values, lengths.count, listed, norm));
}

PyObject *py_fft(py_call *call, const tn_array *x, PyObject *n, int axis, int norm) {
    return along_axis(call, x, n, axis, norm, tn_fft_fft);
}

PyObject *py_ifft(py_call *call, const tn_array *x, PyObject *n, int axis, int norm) {
    return along_axis(call, x, n, axis, norm, tn_fft_ifft);
}

PyObject *py_rfft(py_call *call, const tn_array *x, PyObject *n, int axis, int norm) {
    return along_axis(call, x, n, axis, norm, tn_fft_rfft);
}

PyObject *py_irfft(py_call *call, const tn_array *x, PyObject *n, int axis, int norm) {
    return along_axis(call, x, n, axis, norm, tn_fft_irfft);
}

PyObject *py_hfft(py_call *call, const tn_array *x, PyObject *n, int axis, int norm) {
    return along_axis(call, x, n, axis, norm, tn_fft_hfft);
}

PyObject *py_ihfft(py_call *call, const tn_array *x, PyObject *n, int axis, int norm) {
    return along_axis(call, x, n, axis, norm, tn_fft_ihfft);
}

PyObject *py_fftn(py_call *call, const tn_array *x, PyObject *s, const py_axes *axes, int norm) {
    return along_axes(call, x, s, axes, norm, tn_fft_fftn);
}

PyObject *py_ifftn(py_call *call, const tn_array *x, PyObject *s, const py_axes *axes, int norm) {
    return along_axes(call, x, s, axes, norm, tn_fft_ifftn);
}

PyObject *py_rfftn(py_call *call, const tn_array *x, PyObject *s, const py_axes *axes, int norm) {
    return along_axes(call, x, s, axes, norm, tn_fft_rfftn);
}

PyObject *py_irfftn(py_call *call, const tn_array *x, PyObject *s, const py_axes *axes, int norm) {
    return along_axes(call, x, s, axes, norm, tn_fft_irfftn);
}

PyObject *py_fftfreq(py_call *call, int64_t n, double d, tn_dtype dtype, tn_device *device) {
    py_expect(call, (double)n);
    return PY_NEW(call, tn_fft_fftfreq(n, d, dtype, device));
}

PyObject *py_rfftfreq(py_call *call, int64_t n, double d, tn_dtype dtype, tn_device *device) {
    py_expect(call, (double)n);
    return PY_NEW(call, tn_fft_rfftfreq(n, d, dtype, device));
}

PyObject *py_fftshift(py_call *call, const tn_array *x, const py_axes *axes) {
    return PY_NEW(call, tn_fft_fftshift(x, PY_AXES(axes)));
}

PyObject *py_ifftshift(py_call *call, const tn_array *x, const py_axes *axes) {
    return PY_NEW(call, tn_fft_ifftshift(x, PY_AXES(axes)));
}
