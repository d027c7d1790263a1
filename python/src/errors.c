/* Turning the library's failures, and the extension's own, into exceptions. */
#include "call.h"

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

PyObject *py_raise(void) { return py_raise_as(class_of_failure()); }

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

void py_report(const py_call *call, PyObject *type, const char *format, ...) {
    PyErr_Clear();
    va_list arguments;
    va_start(arguments, format);
    PyObject *text = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    if (text) PyErr_Format(type, "%s: %U", call->function, text);
    Py_XDECREF(text);
}

void py_fail_type(const py_call *call, const char *name, const char *expected, PyObject *object) {
    PyErr_Clear();
    PyObject *type = PyType_GetName(Py_TYPE(object));
    if (type) py_fail(call, PyExc_TypeError, "%s must be %s, not %U", name, expected, type);
    Py_XDECREF(type);
}
