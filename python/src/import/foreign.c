/* Choosing the protocol by which another library's array comes, and what is done with one that has
 * come. */
#include "import/foreign.h"

#include "import/ndarray.h"

#include <math.h>

py_outcome py_import_any(py_call *call, const char *name, PyObject *object, py_import *import) {
    if (py_is_ndarray(object)) {
        const py_outcome outcome = py_import_ndarray(call, object, &import->array);
        if (outcome != PY_DECLINED) return outcome;
    }
    py_traits traits;
    if (!py_traits_of(object, &traits) || !py_vet(call, name, object, &traits)) return PY_FAILED;
    if (PyObject_CheckBuffer(object)) {
        if (py_import_buffer(call, name, object, &traits, import)) return PY_CONVERTED;
        /* A type may have a buffer for its host arrays, and DLPack for the others. */
        if (!PyErr_ExceptionMatches(PyExc_BufferError)) return PY_FAILED;
        PyErr_Clear();
    }
    return py_import_dlpack(call, name, object, &traits, import);
}

py_outcome py_import_values(py_call *call, const char *name, PyObject *object, py_import *import) {
    py_outcome outcome = py_import_any(call, name, object, import);
    if (outcome != PY_DECLINED || object == Py_None || PyRange_Check(object)) return outcome;
    PyObject *cast_to = import->cast_to ? py_dtype_object(import->cast_to) : py_share(Py_None);
    PyObject *values = py_hold_object(call, py_call_python("tenon._foreign", "values", "(ssON)",
                                                           call->function, name, object, cast_to));
    if (!values) return PY_FAILED;
    if (values == Py_None) return PY_DECLINED;
    import->indirect = true;
    return py_import_any(call, name, values, import);
}

/* A real 0-d array's value as a Python integer, truncated. */
static PyObject *integer_of(py_call *call, const char *name, const tn_array *x) {
    if (tn_device_of(x) == py_cpu && !py_may_read(call->function, x, false)) return NULL;
    if (tn_device_of(x) != py_cpu) py_expect_wait(call);
    tn_dtype dtype = tn_dtype_of(x);
    if (dtype == TN_INT64 || dtype == TN_UINT64) {
        uint64_t bits = 0;
        if (!PY_RUN(call, tn_to_host(&bits, sizeof bits, x, TN_ROW_MAJOR))) return NULL;
        return dtype == TN_INT64 ? PyLong_FromLongLong((int64_t)bits)
                                 : PyLong_FromUnsignedLongLong(bits);
    }
    double value = 0;
    if (!PY_RUN(call, tn_item(&value, x))) return NULL;
    if (isnan(value))
        return py_fail(call, PyExc_ValueError, "%s is NaN, which no integer dtype has", name);
    if (isinf(value))
        return py_fail(call, PyExc_OverflowError, "%s is infinite, and no integer dtype is", name);
    return PyLong_FromDouble(value);
}

bool py_check_fits(py_call *call, const char *name, const tn_array *x, tn_dtype dtype) {
    if (!tn_isdtype(dtype, TN_KIND_INTEGRAL) || tn_ndim(x) > 0 ||
        tn_can_cast(tn_dtype_of(x), dtype) || tn_isdtype(tn_dtype_of(x), TN_KIND_COMPLEX_FLOATING))
        return true;
    tn_integer_info range;
    if (tn_iinfo(&range, dtype) != TN_OK) return py_raise();
    PyObject *integer = integer_of(call, name, x);
    if (!integer) return false;
    int beyond = 0;
    long long value = PyLong_AsLongLongAndOverflow(integer, &beyond);
    bool fits = !beyond && value >= range.min && (value < 0 || (uint64_t)value <= range.max);
    if (beyond > 0 && dtype == TN_UINT64)
        fits = PyLong_AsUnsignedLongLong(integer) != UINT64_MAX || !PyErr_Occurred();
    if (!fits)
        py_fail(call, PyExc_OverflowError, "%s is %S, which does not fit %s", name, integer,
                tn_dtype_name(dtype));
    Py_DECREF(integer);
    return fits;
}

tn_array *py_bring(py_call *call, const tn_array *x, tn_device *device) {
    if (tn_device_of(x) != device) py_expect_wait(call);
    return py_hold(call, PY_MAKE(call, tn_asarray(x, TN_DEFAULT_DTYPE, device, TN_COPY_IF_NEEDED)));
}
