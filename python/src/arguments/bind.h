/* Binding a call's arguments to its parameters. Keywords are matched by the identity of interned
 * strings, and only then by their text. */
#ifndef TENON_PYTHON_ARGUMENTS_BIND_H
#define TENON_PYTHON_ARGUMENTS_BIND_H

#include "base/call.h"

enum { PY_MOST_PARAMETERS = 8 };

typedef struct {
    const char *text;
    PyObject *interned;
} py_keyword;

/* Of `count` parameters the first `positional` may be given by position, the first `unnamed` only
 * so, and the first `required` have no default. With `gathers`, the first is a tuple of all the
 * positional arguments. */
typedef struct {
    int count, positional, unnamed, required;
    bool gathers;
    const py_keyword *keywords;
    uint8_t keys[PY_MOST_PARAMETERS]; /* indices into keywords */
} py_signature;

bool py_bind_fully(py_call *call, const py_signature *signature, PyObject *const *args,
                   Py_ssize_t count, PyObject *keywords, PyObject **given);

/* Puts each argument into `given`, which starts as NULLs, at its parameter's position. */
static inline bool py_bind(py_call *call, const py_signature *signature, PyObject *const *args,
                           Py_ssize_t count, PyObject *keywords, PyObject **given) {
    if (keywords || count < signature->required || count > signature->positional)
        return py_bind_fully(call, signature, args, count, keywords, given);
    for (int i = 0; i < signature->positional; i++) given[i] = i < count ? args[i] : NULL;
    return true;
}

/* Serves a type's tp_new with an entry point. */
PyObject *py_construct(PyMethodDef *method, PyObject *type, PyObject *args, PyObject *kwargs);
/* Serves a method with the function of that name in tenon/_methods.py, which *function keeps. */
PyObject *py_forward(PyObject **function, const char *name, PyObject *self, PyObject *args,
                     PyObject *kwargs);

/* A function that a module of the package publishes, and that the extension has as _<name>. */
typedef struct {
    const char *module;
    PyMethodDef method;
} py_published;

#endif
