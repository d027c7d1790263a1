/* Arrays from Python's own values. The call holds each array that these functions give. */
#ifndef TENON_PYTHON_IMPORT_NESTED_H
#define TENON_PYTHON_IMPORT_NESTED_H

#include "import/foreign.h"

/* Whether an object is a bool, int, float or complex, or of a subclass without a dtype of its own.
 */
bool py_is_number(PyObject *object);
/* What a compiled function's body gets for a float, which is a number too. NULL until there is such
 * a function. */
extern PyTypeObject *py_stand_in_type;
/* A new array from a number or nested sequences, whose leaves may be arrays too. */
tn_array *py_from_nested(py_call *call, PyObject *object, tn_dtype dtype, tn_device *device);

/* The same with the dtype inferred, except that Python's integers become `integers`, if that is
 * given, and must fit it. */
tn_array *py_from_list(py_call *call, PyObject *object, tn_dtype integers, tn_device *device);
/* Whether an object is nested lists or tuples with nothing in them, and so has no dtype. Only the
 * first item at each depth is looked at. */
bool py_is_blank(PyObject *object);

#endif
