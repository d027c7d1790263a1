/* Converting an argument to a C value. generate.py chooses a py_to_ function by the parameter's
 * annotation. `name` is the parameter's, for messages, and a value lasts until the call ends. */
#ifndef TENON_PYTHON_CONVERT_H
#define TENON_PYTHON_CONVERT_H

#include "base/call.h"
#include "base/layout.h"

/* ---- Numbers, shapes and names */

typedef struct {
    int count; /* -1 for all axes */
    int values[TN_MAX_DIMS];
} py_axes;

/* A py_axes as the library's `count, axes`. */
#define PY_AXES(axes) (axes)->count, ((axes)->count < 0 ? NULL : (axes)->values)

bool py_to_bool(py_call *call, const char *name, PyObject *object, bool *value);
bool py_to_integer(py_call *call, const char *name, PyObject *object, int64_t *value);
/* Any integer. One past 64 bits becomes the nearest that fits, which misses every matrix too. */
bool py_to_diagonal(py_call *call, const char *name, PyObject *object, int64_t *value);
/* An integer that is not negative, and so cannot be taken for TN_DEFAULT_LENGTH. */
bool py_to_padded_length(py_call *call, const char *name, PyObject *object, int64_t *length);
/* An integer in [0, 2**64), or a new one from the system for a NULL object. */
bool py_to_seed(py_call *call, PyObject *object, uint64_t *seed);
bool py_to_double(py_call *call, const char *name, PyObject *object, double *value);
bool py_to_complex(py_call *call, const char *name, PyObject *object, double value[2]);
bool py_to_axis(py_call *call, const char *name, PyObject *object, int *axis);
/* A sequence's items as a tuple, which the call holds. Of a table, they are the rows. */
PyObject *py_items_of(py_call *call, const char *name, PyObject *sequence);
/* An integer or a sequence of them. */
bool py_to_shape(py_call *call, const char *name, PyObject *object, py_shape *shape);
bool py_to_axes(py_call *call, const char *name, PyObject *object, py_axes *axes);
/* A tuple of two integers. */
bool py_to_pair(py_call *call, const char *name, PyObject *object, int32_t pair[2]);
bool py_to_copying(py_call *call, const char *name, PyObject *object, tn_copying *copy);
/* The position of a string among choices, which end with NULL. */
bool py_to_choice(py_call *call, const char *name, PyObject *object, int *index,
                  const char *const *choices);
/* Refuses a pickle's state if it is no tuple, or not of the version that is known. */
bool py_check_pickle(py_call *call, int64_t version, int known, PyObject *state);
bool py_to_path(py_call *call, const char *name, PyObject *object, const char **path);

/* For the choice among None, "left" and "right". */
static inline tn_truncation py_truncation(int choice) { return TN_TRUNCATE_LEFT + choice; }

static inline bool py_to_axes_or_all(py_call *call, const char *name, PyObject *object,
                                     py_axes *axes) {
    axes->count = -1;
    return object == Py_None || py_to_axes(call, name, object, axes);
}

/* ---- Dtypes and devices */

bool py_to_dtype(py_call *call, const char *name, PyObject *object, tn_dtype *dtype);
bool py_to_device(py_call *call, const char *name, PyObject *object, tn_device **device);
/* A device, with None for the default one. */
bool py_to_placement(py_call *call, const char *name, PyObject *object, tn_device **device);

/* The object of a dtype, and of a device. There is one for each, and it is never freed. */
typedef struct {
    PyObject base;
    tn_dtype dtype;
} py_dtype;

typedef struct py_device {
    PyObject base;
    tn_device *device;
    PyObject *name;
    struct py_device *next;
} py_device;

extern PyTypeObject *py_dtype_type, *py_device_type;

/* Makes the dtypes' objects, once their type is there. */
bool py_make_dtypes(void);
/* The dtype that anything but a DType stands for, or TN_DEFAULT_DTYPE. */
bool py_find_dtype(PyObject *object, tn_dtype *dtype);

/* New references to the one object of a dtype or device. TN_DEFAULT_DTYPE and NULL raise the
 * library's last failure. */
PyObject *py_dtype_object(tn_dtype dtype);
PyObject *py_device_object(tn_device *device);

#endif
