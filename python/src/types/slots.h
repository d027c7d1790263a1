/* The extension's types, and the slots of the Array type that are defined outside array.c. */
#ifndef TENON_PYTHON_SLOTS_H
#define TENON_PYTHON_SLOTS_H

#include "base/objects.h"

/* Each adds its type to the module. */
bool py_add_array_type(PyObject *module);
bool py_add_dtype_type(PyObject *module);
bool py_add_device_type(PyObject *module);
bool py_add_joint_type(PyObject *module);
bool py_add_segments_type(PyObject *module);
bool py_add_generator_type(PyObject *module);

/* absent.c: a new reference to Array's base class. */
PyObject *py_make_absent_type(void);

/* operators.c */
enum { PY_OPERATOR_SLOT_COUNT = 33 };
extern const PyType_Slot py_operator_slots[PY_OPERATOR_SLOT_COUNT];

/* indexing.c */
Py_ssize_t py_length(PyObject *self);
PyObject *py_iterate(PyObject *self);
PyObject *py_item_at(PyObject *self, Py_ssize_t index);
PyObject *py_getitem(PyObject *self, PyObject *key);
int py_setitem(PyObject *self, PyObject *key, PyObject *value);

/* values.c */
int py_truth(PyObject *self);
PyObject *py_int(PyObject *self);
PyObject *py_index(PyObject *self);
PyObject *py_float(PyObject *self);
PyObject *py_repr(PyObject *self);
PyObject *py_str(PyObject *self);

/* buffer.c */
int py_get_buffer(PyObject *self, Py_buffer *view, int flags);
void py_release_buffer(PyObject *self, Py_buffer *view);

#endif
