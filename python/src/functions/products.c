/* Matrix products. */
#include "calls.h"

#include <math.h>
#include <string.h>

PyObject *py_matmul(py_call *call, const tn_array *a, const tn_array *b, tn_array *out) {
    return PY_EITHER(call, out, tn_matmul, tn_matmul_into, a, b);
}

/* The library takes a factor as a double. An integer product is exact, so it refuses one that the
 * double would round. */
static bool check_unrounded(py_call *call, const char *name, PyObject *factor, double value,
                            size_t count, tn_array *const *operands) {
    if (!(fabs(value) >= 0x1p53) || isinf(value) || PyComplex_Check(factor) ||
        !tn_isdtype(tn_result_type(count, operands), TN_KIND_INTEGRAL))
        return true;
    PyObject *given = py_hold_object(call, PyNumber_Long(factor));
    PyObject *rounded = given ? py_hold_object(call, PyLong_FromDouble(value)) : NULL;
    int same = rounded ? PyObject_RichCompareBool(given, rounded, Py_EQ) : -1;
    if (same != 0) return same > 0;
    return py_fail(
        call, PyExc_OverflowError,
        "%s is %S, which has more than 53 significant bits; multiply the product by it instead",
        name, given);
}

PyObject *py_gemm(py_call *call, const tn_array *a, const tn_array *b, const tn_array *c,
                  PyObject *alpha, PyObject *beta, int op_a, int op_b, tn_array *out) {
    double first[2] = {1, 0}, second[2] = {c != tn_none(), 0};
    if (alpha && !py_to_complex(call, "alpha", alpha, first)) return NULL;
    if (beta && !py_to_complex(call, "beta", beta, second)) return NULL;
    if (first[1] != 0 || second[1] != 0)
        return PY_EITHER(call, out, tn_gemm_complex, tn_gemm_complex_into, first, a, op_a, b, op_b,
                         second, c);
    tn_array *const *operands = (tn_array *const *)(const tn_array *[]){a, b, c};
    size_t count = second[0] != 0 && c != tn_none() ? 3 : 2;
    if ((alpha && !check_unrounded(call, "alpha", alpha, first[0], count, operands)) ||
        (beta && !check_unrounded(call, "beta", beta, second[0], count, operands)))
        return NULL;
    return PY_EITHER(call, out, tn_gemm, tn_gemm_into, first[0], a, op_a, b, op_b, second[0], c);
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

PyObject *py_einsum(py_call *call, PyObject *operands, PyObject *optimize) {
    PyObject *subscripts = Py_SIZE(operands) > 0 ? PyTuple_GetItem(operands, 0) : NULL;
    if (subscripts && PyUnicode_Check(subscripts)) {
        operands = py_hold_object(call, PyTuple_GetSlice(operands, 1, Py_SIZE(operands)));
        if (!operands) return NULL;
    } else {
        PyObject *spelt =
            py_hold_object(call, py_call_python("tenon._subscripts", "spell", "(O)", operands));
        if (!spelt || !PyArg_ParseTuple(spelt, "UO", &subscripts, &operands)) return NULL;
    }
    Py_ssize_t length = 0;
    const char *text = PyUnicode_AsUTF8AndSize(subscripts, &length);
    if (!text) return NULL;
    if (strlen(text) != (size_t)length)
        return py_fail(call, PyExc_ValueError, "the subscripts %.80R have a null character",
                       subscripts);
    py_list list;
    if (!py_to_operands(call, "arrays", operands, &list)) return NULL;
    double bound = 1;
    for (size_t i = 0; i < list.count; i++) bound *= (double)tn_size(list.arrays[i]);
    py_expect(call, bound / PY_LONG_BOUND * PY_LONG_WORK);
    return PY_NEW(call, tn_einsum(text, list.count, list.arrays));
}
