/* Turning the library's failures into exceptions, and calling Python modules. */
#include "base/errors.h"

PyObject *py_axis_error;

static PyObject *class_of_failure(void) {
    if (tn_error_cause() == TN_CAUSE_AXIS) return py_axis_error;
    if (tn_error_cause() == TN_CAUSE_OVERFLOW) return PyExc_OverflowError;
    switch (tn_error_code()) {
    case TN_ERROR_DTYPE: return PyExc_TypeError;
    case TN_ERROR_INDEX: return PyExc_IndexError;
    case TN_ERROR_DEVICE: return PyExc_RuntimeError;
    case TN_ERROR_IO: return PyExc_OSError;
    default: return PyExc_ValueError;
    }
}

/* Python chooses this class, after the message is taken: any Python code may call the library. */
static PyObject *raise_linalg(void) {
    PyObject *text = PyUnicode_FromString(tn_error_message());
    tn_error_clear();
    PyObject *error = text ? py_call_python("tenon._errors", "linalg_error", "(N)", text) : NULL;
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

PyObject *py_raise(void) {
    return tn_error_code() == TN_ERROR_LINALG ? raise_linalg() : py_raise_as(class_of_failure());
}

PyObject *py_raise_as(PyObject *type) {
    if (tn_error_code() == TN_ERROR_MEMORY) type = PyExc_MemoryError;
    int code = type == PyExc_OSError ? tn_error_errno() : 0;
    const char *text = tn_error_message();
    PyObject *value = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
    tn_error_clear();
    /* Given an errno, OSError chooses a subclass such as FileNotFoundError. */
    if (value && code) value = PyObject_CallFunction(type, "iN", code, value);
    if (value) PyErr_SetObject(code ? (PyObject *)Py_TYPE(value) : type, value);
    Py_XDECREF(value);
    return NULL;
}

/* Looking among the loaded modules first saves more than half a microsecond. */
static PyObject *module_named(const char *text) {
    PyObject *name = PyUnicode_FromString(text);
    PyObject *module = name ? PyImport_GetModule(name) : NULL;
    if (!module && !PyErr_Occurred()) module = PyImport_Import(name);
    Py_XDECREF(name);
    return module;
}

PyObject *py_call_python(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *owner = arguments ? module_named(module) : NULL;
    PyObject *callable = owner ? PyObject_GetAttrString(owner, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(owner);
    Py_XDECREF(arguments);
    return result;
}
