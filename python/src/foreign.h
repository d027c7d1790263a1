/* Arrays from what is not a Tenon array: other libraries' arrays, and Python's own values. The call
 * holds each array that these functions give. */
#ifndef TENON_PYTHON_FOREIGN_H
#define TENON_PYTHON_FOREIGN_H

#include "convert.h"

typedef struct {
    tn_array *array;
    bool copied; /* because the elements were misaligned or in another byte order */
} py_import;

/* By the buffer protocol or by DLPack, whichever the object has. */
py_outcome py_import_any(py_call *call, const char *name, PyObject *object, py_import *import);
bool py_import_buffer(py_call *call, const char *name, PyObject *object, py_import *import);
/* Declines an object that has neither the exchange table nor __dlpack__. */
py_outcome py_import_dlpack(py_call *call, PyObject *object, py_import *import);

/* An array on the bytes of a dense buffer, or on a copy of them if they are read-only or
 * misaligned. */
tn_array *py_import_bytes(py_call *call, PyObject *object, const py_shape *shape, tn_dtype dtype);

/* Whether an object is a bool, int, float or complex, or of a subclass without a dtype of its own.
 */
bool py_is_number(PyObject *object);
/* A new array from a number or nested sequences, whose leaves may be arrays too. */
tn_array *py_from_nested(py_call *call, PyObject *object, tn_dtype dtype, tn_device *device);

/* x itself if it is on the device, else a copy there. */
tn_array *py_bring(py_call *call, const tn_array *x, tn_device *device);

#endif
