/* Comparing within a tolerance, and replacing what is not finite. */
#include "calls.h"

#include "import/nested.h"

PyObject *py_isclose(py_call *call, const tn_array *a, const tn_array *b, double rtol, double atol,
                     bool equal_nan) {
    return PY_NEW(call, tn_isclose(a, b, rtol, atol, equal_nan));
}

PyObject *py_allclose(py_call *call, const tn_array *a, const tn_array *b, double rtol, double atol,
                      bool equal_nan) {
    return PY_NEW(call, tn_allclose(a, b, rtol, atol, equal_nan));
}

/* The arguments come as objects, since copy decides whether x is an output. */
PyObject *py_nan_to_num(py_call *call, PyObject *x, bool copy, PyObject *nan, PyObject *posinf,
                        PyObject *neginf) {
    tn_array *out = NULL;
    const tn_array *given = NULL, *values[] = {tn_none(), tn_none(), tn_none()};
    const bool in_place = !copy && !py_is_number(x) && !PyList_Check(x) && !PyTuple_Check(x);
    if (in_place ? !py_to_output(call, "x", x, &out) : !py_to_operand(call, "x", x, &given))
        return NULL;
    if ((nan && !py_to_operand(call, "nan", nan, &values[0])) ||
        (posinf && !py_to_operand(call, "posinf", posinf, &values[1])) ||
        (neginf && !py_to_operand(call, "neginf", neginf, &values[2])))
        return NULL;
    const bool changes =
        out && tn_isdtype(tn_dtype_of(out), TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING);
    if (changes && py_is_known_read_only(out))
        return py_fail(call, PyExc_ValueError, "x is read-only, so copy must be True");
    tn_array *result =
        PY_MAKE(call, tn_nan_to_num(out ? out : given, values[0], values[1], values[2]));
    if (!out) return py_wrap(result);
    if (!py_hold(call, result)) return NULL;
    return PY_INTO(call, changes ? tn_assign(out, result) : TN_OK);
}
