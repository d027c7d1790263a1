/* The DType type, and the functions that ask about dtypes. */
#include "calls.h"
#include "foreign.h"

typedef struct {
    PyObject base;
    tn_dtype dtype;
} dtype_object;

static PyTypeObject *dtype_type;
static PyObject *dtypes[TN_COMPLEX128 + 1];

static tn_dtype value_of(PyObject *self) { return ((dtype_object *)self)->dtype; }

PyObject *py_dtype_object(tn_dtype dtype) { return dtype ? py_share(dtypes[dtype]) : py_raise(); }

static tn_dtype dtype_of_name(PyObject *name) {
    for (tn_dtype dtype = TN_BOOL; PyUnicode_Check(name) && dtype <= TN_COMPLEX128; dtype++)
        if (PyUnicode_CompareWithASCIIString(name, tn_dtype_name(dtype)) == 0) return dtype;
    return TN_DEFAULT_DTYPE;
}

/* The dtype that anything but a DType stands for, or TN_DEFAULT_DTYPE. */
static bool find_dtype(PyObject *object, tn_dtype *dtype) {
    *dtype = dtype_of_name(object);
    if (*dtype) return true;
    PyObject *name = py_call_python("tenon._support", "dtype_name", "(O)", object);
    if (!name) return false;
    *dtype = dtype_of_name(name);
    Py_DECREF(name);
    return true;
}

bool py_to_dtype(py_call *call, const char *name, PyObject *object, tn_dtype *dtype) {
    if (Py_TYPE(object) == dtype_type) {
        *dtype = value_of(object);
        return true;
    }
    if (!find_dtype(object, dtype)) return false;
    return *dtype || py_fail(call, PyExc_TypeError, "%s must be one of Tenon's dtypes, not %.80R",
                             name, object);
}

bool py_to_dtype_of(py_call *call, const char *name, PyObject *object, tn_dtype *dtype) {
    py_import import = {0};
    if (py_is_array(object))
        import.array = py_array_of(object);
    else if (Py_TYPE(object) != dtype_type &&
             py_import_any(call, name, object, &import) == PY_FAILED)
        return false;
    if (!import.array) return py_to_dtype(call, name, object, dtype);
    *dtype = tn_dtype_of(import.array);
    return true;
}

/* ---- The type */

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
    return Py_BuildValue("O(s)", (PyObject *)dtype_type, tn_dtype_name(value_of(self)));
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
    if (Py_TYPE(other) == dtype_type)
        dtype = value_of(other);
    else if (other != Py_None && !find_dtype(other, &dtype))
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
    PyType_Spec spec = {"tenon.DType", sizeof(dtype_object), 0, PY_TYPE_FLAGS, slots};
    dtype_type = py_add_type(module, &spec);
    for (tn_dtype dtype = TN_BOOL; dtype_type && dtype <= TN_COMPLEX128; dtype++) {
        dtypes[dtype] = PyType_GenericAlloc(dtype_type, 0);
        if (!dtypes[dtype]) return false;
        ((dtype_object *)dtypes[dtype])->dtype = dtype;
    }
    return dtype_type;
}

/* ---- Functions */

PyObject *py_can_cast(py_call *call, tn_dtype from_, tn_dtype to) {
    return PyBool_FromLong(tn_can_cast(from_, to));
}

PyObject *py_finfo(py_call *call, tn_dtype type) {
    tn_float_info info;
    if (tn_finfo(&info, type) != TN_OK) return py_raise();
    return py_call_python("tenon._results", "FloatInfo", "(iddddO)", info.bits, info.eps, info.max,
                          info.min, info.smallest_normal, dtypes[info.dtype]);
}

PyObject *py_iinfo(py_call *call, tn_dtype type) {
    tn_integer_info info;
    if (tn_iinfo(&info, type) != TN_OK) return py_raise();
    return py_call_python("tenon._results", "IntegerInfo", "(iKLO)", info.bits,
                          (unsigned long long)info.max, (long long)info.min, dtypes[info.dtype]);
}

static bool match_kind(py_call *call, tn_dtype dtype, PyObject *kind, bool *matches) {
    static const char *const names[] = {"bool",
                                        "signed integer",
                                        "unsigned integer",
                                        "real floating",
                                        "complex floating",
                                        "integral",
                                        "numeric",
                                        NULL};
    static const tn_kind kinds[] = {
        TN_KIND_BOOL,          TN_KIND_SIGNED_INTEGER,   TN_KIND_UNSIGNED_INTEGER,
        TN_KIND_REAL_FLOATING, TN_KIND_COMPLEX_FLOATING, TN_KIND_INTEGRAL,
        TN_KIND_NUMERIC};
    int found = 0;
    bool named = PyUnicode_Check(kind);
    if (named ? !py_to_choice(call, "kind", kind, &found, names)
              : !py_to_dtype(call, "kind", kind, &found))
        return false;
    *matches |= named ? tn_isdtype(dtype, kinds[found]) : dtype == found;
    return true;
}

PyObject *py_isdtype(py_call *call, tn_dtype dtype, PyObject *kind) {
    bool tuple = PyTuple_Check(kind), matches = false;
    for (Py_ssize_t i = 0; i < (tuple ? Py_SIZE(kind) : 1); i++)
        if (!match_kind(call, dtype, tuple ? PyTuple_GetItem(kind, i) : kind, &matches))
            return NULL;
    return PyBool_FromLong(matches);
}

PyObject *py_result_type(py_call *call, PyObject *arrays_and_dtypes) {
    size_t count = (size_t)Py_SIZE(arrays_and_dtypes);
    const tn_array **arrays = (const tn_array **)py_scratch(call, count, sizeof(tn_array *));
    if (!arrays) return NULL;
    for (size_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(arrays_and_dtypes, (Py_ssize_t)i);
        tn_dtype dtype = TN_DEFAULT_DTYPE;
        arrays[i] = NULL;
        if (PyLong_Check(item) && !PyBool_Check(item)) /* its value does not matter */
            arrays[i] = py_hold(call, tn_scalar_int(0));
        else if (py_is_number(item))
            py_to_other_operand(call, "an argument", item, &arrays[i]);
        else if (py_to_dtype_of(call, "an argument", item, &dtype))
            arrays[i] = py_hold(call, tn_empty(0, NULL, dtype, TN_ROW_MAJOR, py_cpu));
        if (!arrays[i]) return NULL;
    }
    return py_dtype_object(tn_result_type(count, (tn_array *const *)arrays));
}
