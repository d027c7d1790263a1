/* The object that stands for segments. */
#ifndef TENON_PYTHON_TYPES_SEGMENTS_H
#define TENON_PYTHON_TYPES_SEGMENTS_H

#include "base/call.h"

typedef struct {
    PyObject base;
    tn_segments *segments;
    tn_array *offsets;
    tn_array *argument; /* made when a compiled function first gets the object */
    int64_t weight;     /* for call.h: what a pass over the segments and their rows costs */
} py_segments;

extern PyTypeObject *py_segments_type;

static inline const tn_segments *py_segments_of(PyObject *self) {
    return ((py_segments *)self)->segments;
}

/* An object that takes them over. NULL raises the library's last failure. */
PyObject *py_wrap_segments(tn_segments *segments);
/* A Packed tuple that takes over both, on failure too. */
PyObject *py_wrap_packed(tn_array *values, tn_segments *segments);
/* The object's tn_segments_argument, which it holds, or NULL. */
tn_array *py_segments_argument(PyObject *self);

#endif
