/* Shapes, and how an array lies in memory. */
#include "base/layout.h"

double py_elements(const py_shape *shape) {
    double product = 1;
    for (int i = 0; i < shape->count; i++) product *= (double)shape->values[i];
    return product;
}

void py_shape_in_memory(py_shape *stored, const py_shape *shape, tn_order order) {
    stored->count = shape->count;
    for (int i = 0; i < shape->count; i++)
        stored->values[i] = shape->values[order == TN_COLUMN_MAJOR ? shape->count - 1 - i : i];
}

bool py_is_dense(const tn_array *x, tn_order order) {
    if (tn_size(x) == 0) return true;
    const int64_t *shape = tn_shape(x), *strides = tn_strides(x);
    int ndim = tn_ndim(x);
    int64_t expected = 1;
    for (int i = 0; i < ndim; i++) {
        int axis = order == TN_ROW_MAJOR ? ndim - 1 - i : i;
        if (shape[axis] != 1 && strides[axis] != expected) return false;
        expected *= shape[axis];
    }
    return true;
}

bool py_is_read_only(const tn_array *x) {
    tn_memory memory = {.struct_size = sizeof memory};
    return tn_memory_of(&memory, x) != TN_OK || (memory.flags & TN_MEMORY_READ_ONLY);
}

bool py_is_known_read_only(const tn_array *x) {
    return tn_device_of(x) == tn_cpu() && !tn_is_recording() && py_is_read_only(x);
}

tn_array *py_reversed_axes(const tn_array *x) {
    int axes[TN_MAX_DIMS] = {0};
    int ndim = tn_ndim(x);
    for (int i = 0; i < ndim; i++) axes[i] = ndim - 1 - i;
    return tn_permute_dims(x, ndim, axes);
}

bool py_may_read(const char *function, const tn_array *x, bool exported) {
    if (!tn_is_recording()) return true;
    /* The library lets the elements of a literal be read, and remembers what it refuses. */
    tn_memory memory = {.struct_size = sizeof memory};
    if (tn_memory_of(&memory, x) == TN_OK && !exported && memory.device == tn_cpu()) return true;
    tn_error_clear();
    PyErr_Format(PyExc_ValueError,
                 "%s: a compiled function cannot %s, since a replay would not see the values "
                 "change; do that outside the function",
                 function,
                 exported ? "hand an array's memory to another library" : "read an array's values");
    return false;
}
