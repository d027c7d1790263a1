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

static const char *name_at(const py_signature *signature, int index) {
    return signature->keywords[signature->keys[index]].text;
}

static bool has_keyword(const py_signature *signature, const char *name) {
    for (int i = signature->unnamed; i < signature->count; i++)
        if (strcmp(name_at(signature, i), name) == 0) return true;
    return false;
}

/* Whether the first keyword-only parameter is what NumPy takes a further argument for. In its diff,
 * n comes before the axis. */
static bool is_meant(const py_signature *signature, PyObject *argument) {
    const char *name = name_at(signature, signature->positional);
    return (strcmp(name, "axis") == 0 || strcmp(name, "axes") == 0 || strcmp(name, "index") == 0) &&
           !has_keyword(signature, "n") &&
           (PyLong_Check(argument) || PyTuple_Check(argument) || argument == Py_None);
}

static void refuse_positional(py_call *call, const py_signature *signature, PyObject *const *args,
                              Py_ssize_t count) {
    const int most = signature->positional;
    PyObject *hint = NULL;
    if (most < signature->count && count == most + 1 && is_meant(signature, args[most])) {
        hint = PyUnicode_FromFormat("; write %s=%.40R", name_at(signature, most), args[most]);
    } else {
        hint = PyUnicode_FromString(most < signature->count ? "; give the rest by keyword: " : "");
        for (int i = most; hint && i < signature->count; i++)
            PyUnicode_AppendAndDel(
                &hint, PyUnicode_FromFormat("%s%s=", i > most ? ", " : "", name_at(signature, i)));
    }
    if (hint)
        py_fail(call, PyExc_TypeError, "takes at most %d positional arguments, not %zd%U", most,
                count, hint);
    Py_XDECREF(hint);
}

/* Other libraries' keywords, and Tenon's for the same. */
static const char *const synonyms[][2] = {
    {"dim", "axis"},        {"keepdim", "keepdims"}, {"ddof", "correction"},
    {"correction", "ddof"}, {"size", "shape"},       {"loc", "mean"},
    {"scale", "std"},       {"a_min", "min"},        {"a_max", "max"}};

static void refuse_keyword(py_call *call, const py_signature *signature, PyObject *keyword) {
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++) {
        if (PyUnicode_CompareWithASCIIString(keyword, synonyms[i][0]) != 0 ||
            !has_keyword(signature, synonyms[i][1]))
            continue;
        py_fail(call, PyExc_TypeError, "has no keyword %R; write %s=", keyword, synonyms[i][1]);
        return;
    }
    py_fail(call, PyExc_TypeError, "has no keyword %R", keyword);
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
    if (count > signature->positional) {
        refuse_positional(call, signature, args, count);
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) given[i] = args[i];
    return true;
}

bool py_bind_fully(py_call *call, const py_signature *signature, PyObject *const *args,
                   Py_ssize_t count, PyObject *keywords, PyObject **given) {
    if (!bind_positional(call, signature, args, count, given)) return false;
    for (Py_ssize_t i = 0; keywords && i < Py_SIZE(keywords); i++) {
        PyObject *keyword = PyTuple_GetItem(keywords, i);
        int index = find_parameter(signature, keyword);
        if (index < 0) {
            refuse_keyword(call, signature, keyword);
            return false;
        }
        if (given[index]) return py_fail(call, PyExc_TypeError, "%R is given twice", keyword);
        given[index] = args[count + i];
    }
    for (int i = 0; i < signature->required; i++)
        if (!given[i])
            return py_fail(call, PyExc_TypeError, "the argument %s is missing%s",
                           name_at(signature, i),
                           count == 1 && strcmp(call->function, "where") == 0
                               ? "; for the indices where a mask holds, write nonzero(mask)"
                               : "");
    return true;
}

PyObject *py_construct(PyMethodDef *method, PyObject *type, PyObject *args, PyObject *kwargs) {
    PyObject *function = PyCFunction_New(method, type);
    PyObject *result = function ? PyObject_Call(function, args, kwargs) : NULL;
    Py_XDECREF(function);
    return result;
}

PyObject *py_forward(PyObject **function, const char *name, PyObject *self, PyObject *args,
                     PyObject *kwargs) {
    if (!*function) {
        PyObject *module = PyImport_ImportModule("tenon._methods");
        if (module) *function = PyObject_GetAttrString(module, name);
        Py_XDECREF(module);
    }
    PyObject *all = *function ? PyTuple_New(Py_SIZE(args) + 1) : NULL;
    if (!all) return NULL;
    PyTuple_SetItem(all, 0, py_share(self));
    for (Py_ssize_t i = 0; i < Py_SIZE(args); i++)
        PyTuple_SetItem(all, i + 1, py_share(PyTuple_GetItem(args, i)));
    PyObject *result = PyObject_Call(*function, all, kwargs);
    Py_DECREF(all);
    return result;
}
