/* Dtypes from objects, and their own objects. */
#include "arguments/convert.h"

PyTypeObject *py_dtype_type;
static PyObject *dtypes[TN_COMPLEX128 + 1];

bool py_make_dtypes(void) {
    for (tn_dtype dtype = TN_BOOL; dtype <= TN_COMPLEX128; dtype++) {
        dtypes[dtype] = PyType_GenericAlloc(py_dtype_type, 0);
        if (!dtypes[dtype]) return false;
        ((py_dtype *)dtypes[dtype])->dtype = dtype;
    }
    return true;
}

PyObject *py_dtype_object(tn_dtype dtype) { return dtype ? py_share(dtypes[dtype]) : py_raise(); }

static tn_dtype dtype_of_name(PyObject *name) {
    for (tn_dtype dtype = TN_BOOL; PyUnicode_Check(name) && dtype <= TN_COMPLEX128; dtype++)
        if (PyUnicode_CompareWithASCIIString(name, tn_dtype_name(dtype)) == 0) return dtype;
    return TN_DEFAULT_DTYPE;
}

bool py_find_dtype(PyObject *object, tn_dtype *dtype) {
    *dtype = dtype_of_name(object);
    if (*dtype) return true;
    PyObject *name = py_call_python("tenon._support", "dtype_name", "(O)", object);
    if (!name) return false;
    *dtype = dtype_of_name(name);
    Py_DECREF(name);
    return true;
}

bool py_to_dtype(py_call *call, const char *name, PyObject *object, tn_dtype *dtype) {
    if (Py_TYPE(object) == py_dtype_type) {
        *dtype = ((py_dtype *)object)->dtype;
        return true;
    }
    if (!py_find_dtype(object, dtype)) return false;
    return *dtype || py_fail(call, PyExc_TypeError, "%s must be one of Tenon's dtypes, not %.80R",
                             name, object);
}
