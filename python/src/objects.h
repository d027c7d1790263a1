/* The Python objects that stand for arrays, dtypes and devices, and errors as exceptions. A
 * function of the extension that fails has set an exception, unless it returns a tn_ type. */
#ifndef TENON_PYTHON_OBJECTS_H
#define TENON_PYTHON_OBJECTS_H

#include <Python.h>
#include <stdlib.h>
#include <string.h>

#include "tenon.h"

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
    uint32_t form;             /* a hash of the shape */
    PyObject *weak_references; /* in a spare object, the next one */
} py_array;

extern PyTypeObject *py_array_type;
extern PyObject *py_axis_error;
extern tn_device *py_cpu;

/* The flags of all four types: their objects' layouts are trusted, so Python may not alter them. */
#define PY_TYPE_FLAGS (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE)

/* Each adds its type to the module. */
bool py_add_array_type(PyObject *module);
bool py_add_dtype_type(PyObject *module);
bool py_add_device_type(PyObject *module);
bool py_add_joint_type(PyObject *module);
PyTypeObject *py_add_type(PyObject *module, PyType_Spec *spec);

static inline bool py_is_array(PyObject *object) { return Py_TYPE(object) == py_array_type; }
static inline tn_array *py_array_of(PyObject *object) { return ((py_array *)object)->array; }

/* An object that takes over x's reference. A NULL x raises the library's last failure. */
PyObject *py_wrap(tn_array *x);
/* A tuple of such objects. All the references are taken over, on failure too. */
PyObject *py_wrap_all(size_t count, tn_array *const *arrays);
/* tn_release for a thread that holds the GIL: another owner's deleter may run Python code, which
 * must not meet a pending exception. */
void py_release(tn_array *x);
/* A tuple of integers, each multiplied by `scale`. */
PyObject *py_integer_tuple(int count, const int64_t *values, int64_t scale);
/* A view of x with its axes reversed. */
tn_array *py_reversed_axes(const tn_array *x);
bool py_is_dense(const tn_array *x, tn_order order);
bool py_is_read_only(const tn_array *x);

/* New references to the one object of a dtype or device. TN_DEFAULT_DTYPE and NULL raise the
 * library's last failure. */
PyObject *py_dtype_object(tn_dtype dtype);
PyObject *py_device_object(tn_device *device);

/* Raises the library's last failure as the class that belongs to it. Returns NULL. */
PyObject *py_raise(void);
/* The same with a class of the caller's choice, unless memory ran out. */
PyObject *py_raise_as(PyObject *type);
/* Calls a function of one of the package's Python modules. The format builds a tuple. */
PyObject *py_call_python(const char *module, const char *function, const char *format, ...);

#endif
