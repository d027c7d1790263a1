/* Converting numbers, shapes and names. */
#include "arguments/convert.h"

#include "base/os.h"

bool py_to_bool(py_call *call, const char *name, PyObject *object, bool *value) {
    *value = object == Py_True;
    if (object == Py_True || object == Py_False) return true;
    if (!PyNumber_Check(object)) {
        py_fail_type(call, name, "a bool", object);
        return false;
    }
    int truth = PyObject_IsTrue(object);
    *value = truth > 0;
    return truth >= 0;
}

/* An integer that fits 64 bits, or else `overflow` is raised. */
static bool to_integer(py_call *call, const char *name, PyObject *object, int64_t *value,
                       PyObject *overflow) {
    if (!PyLong_CheckExact(object) && !PyIndex_Check(object)) {
        py_fail_type(call, name, "an integer", object);
        return false;
    }
    int beyond = 0;
    *value = PyLong_AsLongLongAndOverflow(object, &beyond);
    if (beyond) return py_fail(call, overflow, "%s does not fit 64 bits", name);
    return *value != -1 || !PyErr_Occurred();
}

bool py_to_integer(py_call *call, const char *name, PyObject *object, int64_t *value) {
    return to_integer(call, name, object, value, PyExc_OverflowError);
}

bool py_to_diagonal(py_call *call, const char *name, PyObject *object, int64_t *value) {
    if (!PyIndex_Check(object)) return py_to_integer(call, name, object, value);
    *value = PyNumber_AsSsize_t(object, NULL);
    return *value != -1 || !PyErr_Occurred();
}

bool py_to_padded_length(py_call *call, const char *name, PyObject *object, int64_t *length) {
    if (!py_to_integer(call, name, object, length)) return false;
    return *length >= 0 || py_fail(call, PyExc_ValueError, "%s is %lld, but must not be negative",
                                   name, (long long)*length);
}

bool py_to_seed(py_call *call, PyObject *object, uint64_t *seed) {
    if (!object) return py_os_entropy(seed, sizeof *seed) || PyErr_SetFromErrno(PyExc_OSError);
    if (!PyIndex_Check(object)) {
        py_fail_type(call, "seed", "an integer", object);
        return false;
    }
    PyObject *integer = py_hold_object(call, PyNumber_Index(object));
    if (!integer) return false;
    *seed = PyLong_AsUnsignedLongLong(integer);
    return !PyErr_Occurred() || py_fail(call, PyExc_ValueError, "seed must be in [0, 2**64)");
}

bool py_to_double(py_call *call, const char *name, PyObject *object, double *value) {
    *value = PyFloat_AsDouble(object);
    if (*value != -1 || !PyErr_Occurred()) return true;
    if (PyErr_ExceptionMatches(PyExc_TypeError)) py_fail_type(call, name, "a real number", object);
    return false;
}

bool py_to_complex(py_call *call, const char *name, PyObject *object, double value[2]) {
    value[1] = 0;
    if (PyFloat_CheckExact(object) || PyLong_CheckExact(object))
        return py_to_double(call, name, object, &value[0]);
    if (!PyNumber_Check(object)) {
        py_fail_type(call, name, "a number", object);
        return false;
    }
    PyObject *number = PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, object, NULL);
    if (!number) return false;
    value[0] = PyComplex_RealAsDouble(number);
    value[1] = PyComplex_ImagAsDouble(number);
    Py_DECREF(number);
    return true;
}

/* INT32_MIN is left out, being TN_FLAT. */
static bool narrow_axis(py_call *call, const char *name, int64_t value, int *axis) {
    if (value <= INT32_MIN || value > INT32_MAX)
        return py_fail(call, py_axis_error, "%s %lld is out of range", name, (long long)value);
    *axis = (int)value;
    return true;
}

bool py_to_axis(py_call *call, const char *name, PyObject *object, int *axis) {
    int64_t value = 0;
    return to_integer(call, name, object, &value, py_axis_error) &&
           narrow_axis(call, name, value, axis);
}

PyObject *py_items_of(py_call *call, const char *name, PyObject *sequence) {
    if (PyList_Check(sequence) || PyTuple_Check(sequence) || PyRange_Check(sequence) ||
        PyObject_CheckBuffer(sequence))
        return py_hold_object(call, PySequence_Tuple(sequence));
    /* A lazy sequence may compute its items on a GPU. */
    py_doubt_lenders(call);
    return py_hold_object(
        call, py_call_python("tenon._foreign", "items", "(ssO)", call->function, name, sequence));
}

static bool to_integers(py_call *call, const char *name, PyObject *object, py_shape *list,
                        PyObject *overflow) {
    bool tuple = PyTuple_CheckExact(object);
    Py_ssize_t count = tuple ? Py_SIZE(object) : -1;
    if (!tuple && !PyLong_CheckExact(object) && PySequence_Check(object)) {
        count = PySequence_Size(object);
        /* A 0-d array is a sequence without a length. */
        if (count < 0 && !PyErr_ExceptionMatches(PyExc_TypeError)) return false;
        PyErr_Clear();
    }
    if (count > TN_MAX_DIMS)
        return py_fail(call, PyExc_ValueError,
                       "%s has %zd entries, but arrays have at most %d axes", name, count,
                       TN_MAX_DIMS);
    list->count = count < 0 ? 1 : (int)count;
    if (count < 0) return to_integer(call, name, object, &list->values[0], overflow);
    if (!tuple && !PyList_CheckExact(object)) object = py_items_of(call, name, object);
    if (!object) return false;
    for (int i = 0; i < count; i++) {
        PyObject *item =
            tuple ? py_share(PyTuple_GetItem(object, i)) : PySequence_GetItem(object, i);
        bool converted = item && to_integer(call, name, item, &list->values[i], overflow);
        Py_XDECREF(item);
        if (!converted) return false;
    }
    return true;
}

bool py_to_shape(py_call *call, const char *name, PyObject *object, py_shape *shape) {
    return to_integers(call, name, object, shape, PyExc_ValueError);
}

bool py_to_axes(py_call *call, const char *name, PyObject *object, py_axes *axes) {
    py_shape wide;
    if (!to_integers(call, name, object, &wide, py_axis_error)) return false;
    axes->count = wide.count;
    for (int i = 0; i < wide.count; i++)
        if (!narrow_axis(call, name, wide.values[i], &axes->values[i])) return false;
    return true;
}

bool py_to_copying(py_call *call, const char *name, PyObject *object, tn_copying *copy) {
    bool always = false;
    if (object != Py_None && !py_to_bool(call, name, object, &always)) return false;
    *copy = always ? TN_COPY_ALWAYS : TN_COPY_NEVER;
    if (object == Py_None) *copy = TN_COPY_IF_NEEDED;
    return true;
}

bool py_to_choice(py_call *call, const char *name, PyObject *object, int *index,
                  const char *const *choices) {
    if (!PyUnicode_Check(object)) {
        py_fail_type(call, name, "a string", object);
        return false;
    }
    for (*index = 0; choices[*index]; ++*index)
        if (PyUnicode_CompareWithASCIIString(object, choices[*index]) == 0) return true;

    PyObject *list = PyUnicode_FromFormat("'%s'", choices[0]);
    for (int i = 1; list && choices[i]; i++)
        PyUnicode_AppendAndDel(
            &list, PyUnicode_FromFormat("%s '%s'", choices[i + 1] ? "," : " or", choices[i]));
    if (list) py_fail(call, PyExc_ValueError, "%s must be %U, not %.80R", name, list, object);
    Py_XDECREF(list);
    return false;
}

bool py_check_pickle(py_call *call, int64_t version, int known, PyObject *state) {
    if (version != known)
        return py_fail(call, PyExc_ValueError,
                       "the pickle is of version %lld, but Tenon %s reads only version %d",
                       (long long)version, tn_version(), known);
    if (!PyTuple_Check(state)) py_fail_type(call, "state", "a tuple", state);
    return PyTuple_Check(state);
}

bool py_to_path(py_call *call, const char *name, PyObject *object, const char **path) {
    PyObject *bytes = NULL;
    if (!PyUnicode_FSConverter(object, (void *)&bytes)) {
        if (PyErr_ExceptionMatches(PyExc_TypeError))
            py_fail_type(call, name, "a str, bytes or os.PathLike", object);
        return false;
    }
    py_expect_wait(call);
    *path = PyBytes_AsString(bytes);
    return py_hold_object(call, bytes);
}

bool py_to_pair(py_call *call, const char *name, PyObject *object, int32_t pair[2]) {
    if (!PyTuple_Check(object) || Py_SIZE(object) != 2) {
        py_fail_type(call, name, "a tuple of two integers", object);
        return false;
    }
    return PyArg_ParseTuple(object, "ii", &pair[0], &pair[1]);
}
