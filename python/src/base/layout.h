/* Shapes, and how an array lies in memory. */
#ifndef TENON_PYTHON_BASE_LAYOUT_H
#define TENON_PYTHON_BASE_LAYOUT_H

#include "base/errors.h"

typedef struct {
    int count;
    int64_t values[TN_MAX_DIMS];
} py_shape;

/* The product of a shape's extents. */
double py_elements(const py_shape *shape);
/* The extents from the outermost in memory to the innermost. */
void py_shape_in_memory(py_shape *stored, const py_shape *shape, tn_order order);

/* A view of x with its axes reversed. */
tn_array *py_reversed_axes(const tn_array *x);
bool py_is_dense(const tn_array *x, tn_order order);
bool py_is_read_only(const tn_array *x);
/* False on a GPU and in a recording, where asking for the memory would have effects. */
bool py_is_known_read_only(const tn_array *x);

/* Whether x's elements may be read, or with `exported` its memory handed to another library. While
 * a compiled function is recorded they may not, and a ValueError names the function. */
bool py_may_read(const char *function, const tn_array *x, bool exported);

#endif
