/* Binding a call's arguments to its parameters, and converting each to a C value. generate.py
 * chooses a py_to_ function by the parameter's annotation. `name` is the parameter's, for messages,
 * and a value lasts until the call ends. */
#ifndef TENON_PYTHON_CONVERT_H
#define TENON_PYTHON_CONVERT_H

#include "call.h"

enum {
    PY_MOST_PARAMETERS = 8,
    PY_SHORT_LIST = 512 /* arrays whose addresses fit on the stack, in one page */
};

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
    uint8_t keys[PY_MOST_PARAMETERS]; /* indices into py_keywords */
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

/* ---- Numbers, shapes and names */

typedef struct {
    int count;
    int64_t values[TN_MAX_DIMS];
} py_shape;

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
bool py_to_double(py_call *call, const char *name, PyObject *object, double *value);
bool py_to_complex(py_call *call, const char *name, PyObject *object, double value[2]);
bool py_to_axis(py_call *call, const char *name, PyObject *object, int *axis);
/* An integer or a sequence of them. */
bool py_to_shape(py_call *call, const char *name, PyObject *object, py_shape *shape);
bool py_to_axes(py_call *call, const char *name, PyObject *object, py_axes *axes);
bool py_to_copying(py_call *call, const char *name, PyObject *object, tn_copying *copy);
/* The position of a string among choices, which end with NULL. */
bool py_to_choice(py_call *call, const char *name, PyObject *object, int *index,
                  const char *const *choices);
bool py_to_path(py_call *call, const char *name, PyObject *object, const char **path);

static inline bool py_to_axes_or_all(py_call *call, const char *name, PyObject *object,
                                     py_axes *axes) {
    axes->count = -1;
    return object == Py_None || py_to_axes(call, name, object, axes);
}

/* The product of a shape's extents. */
double py_elements(const py_shape *shape);
/* The extents from the outermost in memory to the innermost. */
void py_shape_in_memory(py_shape *stored, const py_shape *shape, tn_order order);

/* ---- Dtypes and devices */

bool py_to_dtype(py_call *call, const char *name, PyObject *object, tn_dtype *dtype);
/* A dtype, or an array's. */
bool py_to_dtype_of(py_call *call, const char *name, PyObject *object, tn_dtype *dtype);
bool py_to_device(py_call *call, const char *name, PyObject *object, tn_device **device);
/* A device, with None for the default one. */
bool py_to_placement(py_call *call, const char *name, PyObject *object, tn_device **device);

/* ---- Arrays */

typedef struct {
    size_t count;
    tn_array **arrays;
    tn_array *few[PY_SHORT_LIST];
} py_list;

/* What a conversion that may decline came to. */
typedef enum { PY_FAILED, PY_CONVERTED, PY_DECLINED } py_outcome;

/* A Python number as a weak scalar, another library's array, or nested lists and tuples. */
py_outcome py_try_operand(py_call *call, const char *name, PyObject *object, const tn_array **x);
bool py_to_other_operand(py_call *call, const char *name, PyObject *object, const tn_array **x);
bool py_to_other_output(py_call *call, const char *name, PyObject *object, tn_array **x);

static inline bool py_to_operand(py_call *call, const char *name, PyObject *object,
                                 const tn_array **x) {
    if (PY_UNLIKELY(!py_is_array(object))) return py_to_other_operand(call, name, object, x);
    *x = py_operand(call, object);
    return true;
}

/* An array on the object's own memory, never on a copy. The object becomes the call's `out`. */
static inline bool py_to_output(py_call *call, const char *name, PyObject *object, tn_array **x) {
    call->out = object;
    if (PY_UNLIKELY(!py_is_array(object))) return py_to_other_output(call, name, object, x);
    *x = py_operand(call, object);
    return true;
}

/* A sequence of operands or of outputs. It may be borrowed: no Python code may run between this
 * and the last use of the list. */
bool py_to_operands(py_call *call, const char *name, PyObject *object, py_list *list);
bool py_to_outputs(py_call *call, const char *name, PyObject *object, py_list *list);

/* An integer past 64 bits is allowed only where the result is floating: by `dtype` if that is
 * given, else by another of the operands or the first of the list (which may be NULL). */
bool py_admit_huge(py_call *call, tn_dtype dtype, const py_list *list, size_t count,
                   tn_array *const *operands);

#endif
