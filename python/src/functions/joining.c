/* Joining and splitting lists of arrays. */
#include "calls.h"

PyObject *py_concat(py_call *call, const py_list *arrays, int axis, tn_array *out) {
    return PY_EITHER(call, out, tn_concat, tn_concat_into, arrays->count, arrays->arrays, axis);
}

PyObject *py_stack(py_call *call, const py_list *arrays, int axis, tn_array *out) {
    return PY_EITHER(call, out, tn_stack, tn_stack_into, arrays->count, arrays->arrays, axis);
}

PyObject *py_split_into(py_call *call, const py_list *outs, const tn_array *x, int axis) {
    return PY_DO(call, tn_split_into(outs->count, outs->arrays, x, axis));
}

/* out's second axis is the padded one, so the options must describe it. */
static bool check_padded_axis(py_call *call, const tn_array *out, int64_t multiple,
                              int64_t length) {
    if (multiple == 1 && length == TN_DEFAULT_LENGTH) return true;
    if (multiple < 1)
        return py_fail(call, PyExc_ValueError, "multiple is %lld, but must be positive",
                       (long long)multiple);
    if (tn_ndim(out) < 2)
        return py_fail(call, PyExc_ValueError, "out has no second axis for multiple and length");
    const long long extent = tn_shape(out)[1];
    if (length != TN_DEFAULT_LENGTH && length != extent)
        return py_fail(call, PyExc_ValueError, "length is %lld, but out's rows have length %lld",
                       (long long)length, extent);
    return extent % multiple == 0 ||
           py_fail(call, PyExc_ValueError,
                   "out's rows have length %lld, which is no multiple of %lld", extent,
                   (long long)multiple);
}

PyObject *py_stack_padded(py_call *call, const py_list *arrays, const tn_array *fill, tn_array *out,
                          int side, int64_t multiple, int64_t length, int truncate) {
    const tn_truncation truncation = py_truncation(truncate);
    if (out) {
        if (!check_padded_axis(call, out, multiple, length)) return NULL;
        return PY_INTO(call, tn_stack_padded_side_into(out, arrays->count, arrays->arrays, fill,
                                                       side, truncation));
    }
    py_expect(call, (double)arrays->count * (double)(length > multiple ? length : multiple));
    return PY_NEW(call, tn_stack_padded_side(arrays->count, arrays->arrays, fill, side, multiple,
                                             length, truncation));
}

PyObject *py_unstack_padded_into(py_call *call, const py_list *outs, const tn_array *x, int side) {
    return PY_DO(call, tn_unstack_padded_side_into(outs->count, outs->arrays, x, side));
}
