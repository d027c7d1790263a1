/* NumPy's methods for diagonals and products. */
#include "calls.h"

/* The diagonals of the matrices that two axes span. The caller releases them. */
static tn_array *diagonals(py_call *call, const tn_array *x, int64_t offset, int axis1, int axis2) {
    const int ndim = tn_ndim(x);
    if (ndim < 2) {
        py_fail(call, PyExc_ValueError, "the array needs at least 2 axes, but has %d", ndim);
        return NULL;
    }
    int axes[2] = {axis1, axis2};
    for (int i = 0; i < 2; i++) {
        if (axes[i] < -ndim || axes[i] >= ndim) {
            py_fail(call, py_axis_error, "axis%d is %d, but the array has %d axes", i + 1, axes[i],
                    ndim);
            return NULL;
        }
        if (axes[i] < 0) axes[i] += ndim;
    }
    if (axes[0] == axes[1]) {
        py_fail(call, PyExc_ValueError, "axis1 (%d) and axis2 (%d) are one axis", axis1, axis2);
        return NULL;
    }
    if (axes[0] != ndim - 2 || axes[1] != ndim - 1)
        x = py_hold(call, tn_moveaxis(x, 2, axes, (const int[]){-2, -1}));
    tn_array *view = x ? tn_linalg_diagonal(x, offset) : NULL;
    if (x && !view) py_raise();
    return view;
}

PyObject *py_array_diagonal(py_call *call, PyObject *self, int64_t offset, int axis1, int axis2) {
    tn_array *view = diagonals(call, py_array_of(self), offset, axis1, axis2);
    return view ? py_wrap(view) : NULL;
}

PyObject *py_array_trace(py_call *call, PyObject *self, int64_t offset, int axis1, int axis2,
                         tn_dtype dtype, tn_array *out) {
    static const py_axes last = {1, {-1}};
    tn_array *view = diagonals(call, py_operand(call, self), offset, axis1, axis2);
    return view && py_hold(call, view) ? py_sum(call, view, &last, dtype, false, out) : NULL;
}

PyObject *py_array_dot(py_call *call, PyObject *self, PyObject *other, tn_array *out) {
    const int ndim = py_is_array(other) ? tn_ndim(py_array_of(other)) : 0;
    if (ndim < 1 || ndim > 2 || tn_ndim(py_array_of(self)) == 0)
        return py_call_python("tenon._methods", "dot_in_general", "(OOO)", self, other,
                              out ? call->out : Py_None);
    const tn_array *a = py_operand(call, self);
    return py_matmul(call, a, py_operand(call, other), out);
}
