/* Binding arguments to parameters. */
#include "arguments/bind.h"

static int find_parameter(const py_signature *signature, PyObject *keyword) {
    for (int i = signature->unnamed; i < signature->count; i++)
        if (signature->keywords[signature->keys[i]].interned == keyword) return i;
    for (int i = signature->unnamed; i < signature->count; i++)
        if (PyUnicode_Compare(signature->keywords[signature->keys[i]].interned, keyword) == 0)
            return i;
    return -1;
}

static bool bind_positional(py_call *call, const py_signature *signature, PyObject *const *args,
                            Py_ssize_t count, PyObject **given) {
    if (signature->gathers) {
        PyObject *tuple = PyTuple_New(count);
        for (Py_ssize_t i = 0; tuple && i < count; i++)
            PyTuple_SetItem(tuple, i, py_share(args[i]));
        given[0] = py_hold_object(call, tuple);
        return given[0];
    }
    if (count > signature->positional)
        return py_fail(call, PyExc_TypeError, "takes at most %d positional arguments, not %zd",
                       signature->positional, count);
    for (Py_ssize_t i = 0; i < count; i++) given[i] = args[i];
    return true;
}

bool py_bind_fully(py_call *call, const py_signature *signature, PyObject *const *args,
                   Py_ssize_t count, PyObject *keywords, PyObject **given) {
    if (!bind_positional(call, signature, args, count, given)) return false;
    for (Py_ssize_t i = 0; keywords && i < Py_SIZE(keywords); i++) {
        PyObject *keyword = PyTuple_GetItem(keywords, i);
        int index = find_parameter(signature, keyword);
        if (index < 0) return py_fail(call, PyExc_TypeError, "has no keyword %R", keyword);
        if (given[index]) return py_fail(call, PyExc_TypeError, "%R is given twice", keyword);
        given[index] = args[count + i];
    }
    for (int i = 0; i < signature->required; i++)
        if (!given[i])
            return py_fail(call, PyExc_TypeError, "the argument %s is missing",
                           signature->keywords[signature->keys[i]].text);
    return true;
}

PyObject *py_construct(PyMethodDef *method, PyObject *type, PyObject *args, PyObject *kwargs) {
    PyObject *function = PyCFunction_New(method, type);
    PyObject *result = function ? PyObject_Call(function, args, kwargs) : NULL;
    Py_XDECREF(function);
    return result;
}
