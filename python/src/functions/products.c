/* Matrix products. */
#include "calls.h"

PyObject *py_matmul(py_call *call, const tn_array *a, const tn_array *b, tn_array *out) {
    return PY_EITHER(call, out, tn_matmul, tn_matmul_into, a, b);
}

PyObject *py_gemm(py_call *call, const tn_array *a, const tn_array *b, const tn_array *c,
                  PyObject *alpha, PyObject *beta, int op_a, int op_b, tn_array *out) {
    double first[2] = {1, 0}, second[2] = {c != tn_none(), 0};
    if (alpha && !py_to_complex(call, "alpha", alpha, first)) return NULL;
    if (beta && !py_to_complex(call, "beta", beta, second)) return NULL;
    if (first[1] == 0 && second[1] == 0)
        return PY_EITHER(call, out, tn_gemm, tn_gemm_into, first[0], a, op_a, b, op_b, second[0],
                         c);
    return PY_EITHER(call, out, tn_gemm_complex, tn_gemm_complex_into, first, a, op_a, b, op_b,
                     second, c);
}

PyObject *py_vecdot(py_call *call, const tn_array *a, const tn_array *b, int axis, tn_array *out) {
    return PY_EITHER(call, out, tn_vecdot, tn_vecdot_into, a, b, axis);
}

PyObject *py_tensordot(py_call *call, const tn_array *a, const tn_array *b, PyObject *axes) {
    py_expect(call, (double)tn_size(a) * (double)tn_size(b) / PY_LONG_BOUND * PY_LONG_WORK);
    if (!axes || !(PyTuple_Check(axes) || PyList_Check(axes))) {
        int count = 2;
        if (axes && !py_to_axis(call, "axes", axes, &count)) return NULL;
        return PY_NEW(call, tn_tensordot(a, b, count, NULL, NULL));
    }
    PyObject *pair = py_hold_object(call, PySequence_Tuple(axes));
    if (!pair) return NULL;
    if (Py_SIZE(pair) != 2)
        return py_fail(call, PyExc_ValueError, "axes must be a count or two sequences of axes");
    py_axes of_a, of_b;
    if (!py_to_axes(call, "axes", PyTuple_GetItem(pair, 0), &of_a) ||
        !py_to_axes(call, "axes", PyTuple_GetItem(pair, 1), &of_b))
        return NULL;
    if (of_a.count != of_b.count)
        return py_fail(call, PyExc_ValueError, "axes names %d axes of a, but %d of b", of_a.count,
                       of_b.count);
    return PY_NEW(call, tn_tensordot(a, b, of_a.count, of_a.values, of_b.values));
}
