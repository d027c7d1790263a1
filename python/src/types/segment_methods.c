/* The methods of Segments that compute. Each entry point has counted the segments as an operand. */
#include "calls.h"
#include "types/segments.h"

PyObject *py_segments_split(py_call *call, PyObject *self, const tn_array *x) {
    const size_t count = (size_t)tn_segments_count(py_segments_of(self));
    tn_array **results = (tn_array **)py_scratch(call, count, sizeof(tn_array *));
    if (!results) return NULL;
    if (tn_segments_split(results, py_segments_of(self), x) != TN_OK) return py_raise();
    return py_wrap_all(count, results);
}

PyObject *py_segments_sum(py_call *call, PyObject *self, const tn_array *x, tn_dtype dtype) {
    return PY_NEW(call, tn_segments_sum(py_segments_of(self), x, dtype));
}

PyObject *py_segments_prod(py_call *call, PyObject *self, const tn_array *x, tn_dtype dtype) {
    return PY_NEW(call, tn_segments_prod(py_segments_of(self), x, dtype));
}

PyObject *py_segments_mean(py_call *call, PyObject *self, const tn_array *x) {
    return PY_NEW(call, tn_segments_mean(py_segments_of(self), x));
}

PyObject *py_segments_var(py_call *call, PyObject *self, const tn_array *x, double correction) {
    return PY_NEW(call, tn_segments_var(py_segments_of(self), x, correction));
}

PyObject *py_segments_max(py_call *call, PyObject *self, const tn_array *x) {
    return PY_NEW(call, tn_segments_max(py_segments_of(self), x));
}

PyObject *py_segments_min(py_call *call, PyObject *self, const tn_array *x) {
    return PY_NEW(call, tn_segments_min(py_segments_of(self), x));
}

PyObject *py_segments_argmax(py_call *call, PyObject *self, const tn_array *x) {
    return PY_NEW(call, tn_segments_argmax(py_segments_of(self), x));
}

PyObject *py_segments_argmin(py_call *call, PyObject *self, const tn_array *x) {
    return PY_NEW(call, tn_segments_argmin(py_segments_of(self), x));
}

PyObject *py_segments_logsumexp(py_call *call, PyObject *self, const tn_array *x) {
    return PY_NEW(call, tn_segments_logsumexp(py_segments_of(self), x));
}

PyObject *py_segments_cumulative_sum(py_call *call, PyObject *self, const tn_array *x,
                                     tn_dtype dtype) {
    return PY_NEW(call, tn_segments_cumulative_sum(py_segments_of(self), x, dtype));
}

PyObject *py_segments_softmax(py_call *call, PyObject *self, const tn_array *x) {
    return PY_NEW(call, tn_segments_softmax(py_segments_of(self), x));
}

PyObject *py_segments_sort(py_call *call, PyObject *self, const tn_array *x, bool descending,
                           bool stable) {
    return PY_NEW(call, tn_segments_sort(py_segments_of(self), x, descending));
}

PyObject *py_segments_argsort(py_call *call, PyObject *self, const tn_array *x, bool descending,
                              bool stable) {
    return PY_NEW(call, tn_segments_argsort(py_segments_of(self), x, descending));
}

/* The elements in one of x's rows. */
static double width_of(const tn_array *x) {
    return tn_size(x) > 0 && tn_ndim(x) > 0 ? (double)tn_size(x) / (double)tn_shape(x)[0] : 0;
}

PyObject *py_segments_expand(py_call *call, PyObject *self, const tn_array *y) {
    py_expect(call, (double)tn_segments_total(py_segments_of(self)) * width_of(y));
    return PY_NEW(call, tn_segments_expand(py_segments_of(self), y));
}

PyObject *py_segments_take(py_call *call, PyObject *self, const tn_array *x,
                           const tn_array *indices) {
    tn_array *values = NULL;
    tn_segments *taken = NULL;
    indices = py_as_integers(call, indices);
    if (!indices ||
        !PY_RUN(call, tn_segments_take(&values, &taken, py_segments_of(self), x, indices)))
        return NULL;
    return py_wrap_packed(values, taken);
}

/* At least the rows of a padded batch. */
static double padded_rows(const tn_segments *segments, int64_t multiple, int64_t length) {
    const double each = length == TN_DEFAULT_LENGTH
                            ? (double)tn_segments_longest(segments) + (double)multiple
                            : (double)length;
    return (double)tn_segments_count(segments) * each;
}

PyObject *py_segments_pad(py_call *call, PyObject *self, const tn_array *x, const tn_array *fill,
                          int side, int64_t multiple, int64_t length, int truncate) {
    const tn_segments *segments = py_segments_of(self);
    py_expect(call, padded_rows(segments, multiple, length) * width_of(x));
    return PY_NEW(
        call, tn_segments_pad(segments, x, fill, side, multiple, length, py_truncation(truncate)));
}

PyObject *py_segments_mask(py_call *call, PyObject *self, int side, int64_t multiple,
                           int64_t length, int truncate) {
    const tn_segments *segments = py_segments_of(self);
    py_expect(call, padded_rows(segments, multiple, length));
    return PY_NEW(call,
                  tn_segments_mask(segments, side, multiple, length, py_truncation(truncate)));
}

PyObject *py_segments_unpad(py_call *call, PyObject *self, const tn_array *batch, int side) {
    return PY_NEW(call, tn_segments_unpad(py_segments_of(self), batch, side));
}

PyObject *py_segments_matmul(py_call *call, PyObject *self, const tn_array *x,
                             const tn_array *weights) {
    return PY_NEW(call, tn_segments_matmul(py_segments_of(self), x, weights));
}
