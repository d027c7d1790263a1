/* The Python object that stands for an array. */
#ifndef TENON_PYTHON_OBJECTS_H
#define TENON_PYTHON_OBJECTS_H

#include "base/anchor.h"

#define PY_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The weight of whatever lies on a GPU, where any call may compile or wait. No array outweighs it.
 */
enum { PY_GPU_WEIGHT = INT32_MAX };

typedef struct {
    PyObject base;
    tn_array *array;
    /* What call.h judges a call's length by. They are worked out on the first use as an operand, so
     * that a result which is only dropped or read does not pay for them. */
    uint32_t weight;           /* 1 + the number of elements, or 0 if not yet known */
    uint32_t shape_hash;       /* equal for equal shapes */
    PyObject *weak_references; /* in a spare object, the next one */
    PyObject *anchor;          /* usually NULL; the collector tracks only an object that has one */
} py_array;

extern PyTypeObject *py_array_type;
extern tn_device *py_cpu;

/* The flags of all the types: their objects' layouts are trusted, so Python may not alter them. */
#define PY_TYPE_FLAGS (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE)

/* Makes a type and adds it to the module. */
PyTypeObject *py_add_type(PyObject *module, PyType_Spec *spec);

static inline bool py_is_array(PyObject *object) { return Py_TYPE(object) == py_array_type; }
static inline tn_array *py_array_of(PyObject *object) { return ((py_array *)object)->array; }

/* An object that takes over x's reference. A NULL x raises the library's last failure. */
PyObject *py_wrap(tn_array *x);
/* A tuple of such objects. All the references are taken over, on failure too. */
PyObject *py_wrap_all(size_t count, tn_array *const *arrays);

/* A named tuple of tenon/_results.py. Its class is looked up once. */
typedef struct {
    const char *name;
    PyObject *type;
} py_result;

/* Such a tuple of a plain one's items. It takes over the reference, which may be NULL. */
PyObject *py_name_items(py_result *result, PyObject *items);
/* As py_wrap_all, in such a tuple, which has `count` fields. */
PyObject *py_wrap_named(py_result *result, size_t count, tn_array *const *arrays);

/* tn_release for a thread that holds the GIL: another owner's deleter may run Python code, which
 * must not meet a pending exception. */
void py_release(tn_array *x);
/* The Array type's tp_dealloc and tp_traverse. */
void py_deallocate_array(PyObject *self);
int py_traverse_array(PyObject *self, visitproc visit, void *arg);
/* A tuple of integers, each multiplied by `scale`. */
PyObject *py_integer_tuple(int count, const int64_t *values, int64_t scale);
/* A dict of integers. */
PyObject *py_named_values(int count, const char *const *names, const int64_t *values);

#endif
