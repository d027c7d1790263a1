/* The Array type: its attributes, and the table of its slots. */
#include "calls.h"
#include "types/slots.h"

#include <structmember.h>

static int64_t element_size(const tn_array *x) { return (int64_t)tn_dtype_size(tn_dtype_of(x)); }

PyObject *py_array_get_dtype(PyObject *self, void *closure) {
    return py_dtype_object(tn_dtype_of(py_array_of(self)));
}

PyObject *py_array_get_device(PyObject *self, void *closure) {
    return py_device_object(tn_device_of(py_array_of(self)));
}

PyObject *py_array_get_ndim(PyObject *self, void *closure) {
    return PyLong_FromLong(tn_ndim(py_array_of(self)));
}

PyObject *py_array_get_shape(PyObject *self, void *closure) {
    const tn_array *x = py_array_of(self);
    return py_integer_tuple(tn_ndim(x), tn_shape(x), 1);
}

PyObject *py_array_get_strides(PyObject *self, void *closure) {
    const tn_array *x = py_array_of(self);
    return py_integer_tuple(tn_ndim(x), tn_strides(x), element_size(x));
}

PyObject *py_array_get_size(PyObject *self, void *closure) {
    return PyLong_FromLongLong(tn_size(py_array_of(self)));
}

PyObject *py_array_get_itemsize(PyObject *self, void *closure) {
    return PyLong_FromLongLong(element_size(py_array_of(self)));
}

PyObject *py_array_get_nbytes(PyObject *self, void *closure) {
    const tn_array *x = py_array_of(self);
    return PyLong_FromLongLong(tn_size(x) * element_size(x));
}

PyObject *py_array_get_t(PyObject *self, void *closure) {
    return py_wrap(py_reversed_axes(py_array_of(self)));
}

PyObject *py_array_get_mt(PyObject *self, void *closure) {
    return py_wrap(tn_matrix_transpose(py_array_of(self)));
}

PyObject *py_array_sizeof(py_call *call, PyObject *self) {
    const tn_array *x = py_array_of(self);
    return PyLong_FromSize_t(sizeof(py_array) + (size_t)(tn_size(x) * element_size(x)));
}

bool py_add_array_type(PyObject *module) {
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, offsetof(py_array, weak_references), READONLY, NULL},
        {0}};
    PyObject *base = py_make_absent_type();
    if (!base) return false;
    const PyType_Slot own[] = {{Py_tp_base, base},
                               {Py_tp_dealloc, py_deallocate_array},
                               {Py_tp_traverse, py_traverse_array},
                               {Py_tp_doc, py_array_doc},
                               {Py_tp_methods, py_array_methods},
                               {Py_tp_getset, py_array_getters},
                               {Py_tp_members, members},
                               {Py_tp_hash, PyObject_HashNotImplemented},
                               {Py_tp_repr, py_repr},
                               {Py_tp_str, py_str},
                               {Py_tp_iter, py_iterate},
                               {Py_sq_length, py_length},
                               {Py_sq_item, py_item_at},
                               {Py_mp_subscript, py_getitem},
                               {Py_mp_ass_subscript, py_setitem},
                               {Py_nb_bool, py_truth},
                               {Py_nb_int, py_int},
                               {Py_nb_index, py_index},
                               {Py_nb_float, py_float},
                               {Py_bf_getbuffer, py_get_buffer},
                               {Py_bf_releasebuffer, py_release_buffer},
                               {0}};
    PyType_Slot slots[PY_OPERATOR_SLOT_COUNT + sizeof own / sizeof *own];
    memcpy(slots, py_operator_slots, sizeof py_operator_slots);
    memcpy(slots + PY_OPERATOR_SLOT_COUNT, own, sizeof own);
    PyType_Spec spec = {"tenon.Array", sizeof(py_array), 0,
                        PY_TYPE_FLAGS | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        slots};
    py_array_type = py_add_type(module, &spec);
    Py_DECREF(base);
    return py_array_type;
}
