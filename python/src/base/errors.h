/* The library's failures as exceptions, and calls into the package's Python modules. A function of
 * the extension that fails has set an exception, unless it returns a tn_ type. */
#ifndef TENON_PYTHON_BASE_ERRORS_H
#define TENON_PYTHON_BASE_ERRORS_H

#include <Python.h>
#include <stdlib.h>
#include <string.h>

#include "tenon.h"

extern PyObject *py_axis_error;

/* Raises the library's last failure as the class that belongs to it. Returns NULL. */
PyObject *py_raise(void);
/* The same with a class of the caller's choice, unless memory ran out. */
PyObject *py_raise_as(PyObject *type);
/* Calls a function of one of the package's Python modules. The format builds a tuple. */
PyObject *py_call_python(const char *module, const char *function, const char *format, ...);

#endif
