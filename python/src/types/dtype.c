/* The DType type. */
#include "calls.h"
#include "types/slots.h"

static tn_dtype value_of(PyObject *self) { return ((py_dtype *)self)->dtype; }

PyObject *py_dtype_new(py_call *call, PyObject *self, tn_dtype dtype) {
    return py_dtype_object(dtype);
}

PyObject *py_dtype_get_name(PyObject *self, void *closure) {
    return PyUnicode_FromString(tn_dtype_name(value_of(self)));
}

PyObject *py_dtype_get_itemsize(PyObject *self, void *closure) {
    return PyLong_FromSize_t(tn_dtype_size(value_of(self)));
}

PyObject *py_dtype_get_kind(PyObject *self, void *closure) {
    static const char letters[] = "biufc"; /* in the order of tn_kind's bits */
    int bit = 0;
    while (!tn_isdtype(value_of(self), 1 << bit)) bit++;
    return PyUnicode_FromStringAndSize(&letters[bit], 1);
}

PyObject *py_dtype_get_dtype(PyObject *self, void *closure) {
    if (value_of(self) == TN_BFLOAT16)
        return PyErr_Format(PyExc_AttributeError, "NumPy has no bfloat16");
    return py_call_python("numpy", "dtype", "(s)", tn_dtype_name(value_of(self)));
}

/* Dask hands a chunk's dtype to code that expects NumPy's, with `type`, `hasobject` and more. */
static PyObject *get_attribute(PyObject *self, PyObject *name) {
    PyObject *value = PyObject_GenericGetAttr(self, name);
    if (value || !PyErr_ExceptionMatches(PyExc_AttributeError)) return value;
    PyErr_Clear();
    return py_call_python("tenon._support", "numpy_attribute", "(OO)", self, name);
}

PyObject *py_dtype_reduce(py_call *call, PyObject *self) {
    return Py_BuildValue("O(s)", (PyObject *)py_dtype_type, tn_dtype_name(value_of(self)));
}

static PyObject *name_of(PyObject *self) { return py_dtype_get_name(self, NULL); }

static PyObject *represent(PyObject *self) {
    return PyUnicode_FromFormat("tenon.%s", tn_dtype_name(value_of(self)));
}

static Py_hash_t hash(PyObject *self) { return value_of(self); }

/* As in NumPy, a dtype equals whatever stands for it. */
static PyObject *compare(PyObject *self, PyObject *other, int comparison) {
    tn_dtype dtype = TN_DEFAULT_DTYPE;
    if (comparison != Py_EQ && comparison != Py_NE) return py_share(Py_NotImplemented);
    if (Py_TYPE(other) == py_dtype_type)
        dtype = value_of(other);
    else if (other != Py_None && !py_find_dtype(other, &dtype))
        return NULL;
    return PyBool_FromLong((dtype == value_of(self)) == (comparison == Py_EQ));
}

bool py_add_dtype_type(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_new, py_dtype_construct},
                           {Py_tp_doc, py_dtype_doc},
                           {Py_tp_methods, py_dtype_methods},
                           {Py_tp_getset, py_dtype_getters},
                           {Py_tp_getattro, get_attribute},
                           {Py_tp_repr, represent},
                           {Py_tp_str, name_of},
                           {Py_tp_hash, hash},
                           {Py_tp_richcompare, compare},
                           {0}};
    PyType_Spec spec = {"tenon.DType", sizeof(py_dtype), 0, PY_TYPE_FLAGS, slots};
    py_dtype_type = py_add_type(module, &spec);
    return py_dtype_type && py_make_dtypes();
}
