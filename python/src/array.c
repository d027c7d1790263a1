/* The Array type: the life of its objects, and their attributes. */
#include "calls.h"
#include "slots.h"

#include <structmember.h>

/* Dead objects kept for reuse: enough for an expression's temporaries and a short unstack. */
enum { MOST_SPARES = 256 };

PyTypeObject *py_array_type;

/* The GIL guards these. */
static py_array *spares;
static int spare_count;

PyObject *py_wrap(tn_array *x) {
    if (PY_UNLIKELY(!x)) return py_raise();
    py_array *object = spares;
    if (object) {
        spares = (py_array *)object->weak_references;
        spare_count--;
    } else if (object = PyObject_Malloc(sizeof *object), !object) {
        py_release(x);
        return PyErr_NoMemory();
    }
    object->array = x;
    object->weight = 0;
    object->weak_references = NULL;
    return PyObject_Init(&object->base, py_array_type);
}

PyObject *py_wrap_all(size_t count, tn_array *const *arrays) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; i < count; i++) {
        PyObject *item = tuple ? py_wrap(arrays[i]) : NULL;
        if (!tuple) py_release(arrays[i]);
        if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

void py_release(tn_array *x) {
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    if (PY_UNLIKELY(PyErr_Occurred())) PyErr_Fetch(&type, &value, &traceback);
    tn_release(x);
    if (PY_UNLIKELY(type)) PyErr_Restore(type, value, traceback);
}

static void deallocate(PyObject *self) {
    py_array *object = (py_array *)self;
    if (PY_UNLIKELY(object->weak_references)) PyObject_ClearWeakRefs(self);
    py_release(object->array);
    if (spare_count < MOST_SPARES) {
        object->weak_references = (PyObject *)spares;
        spares = object;
        spare_count++;
    } else {
        PyObject_Free(object);
    }
    Py_DECREF((PyObject *)py_array_type);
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

tn_array *py_reversed_axes(const tn_array *x) {
    int axes[TN_MAX_DIMS] = {0};
    int ndim = tn_ndim(x);
    for (int i = 0; i < ndim; i++) axes[i] = ndim - 1 - i;
    return tn_permute_dims(x, ndim, axes);
}

PyObject *py_integer_tuple(int count, const int64_t *values, int64_t scale) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        /* The stride of an axis of extent 1 may be anything, so the product may wrap. */
        uint64_t product = (uint64_t)values[i] * (uint64_t)scale;
        PyObject *item = PyLong_FromLongLong((int64_t)product);
        if (!item || PyTuple_SetItem(tuple, i, item) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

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
    const PyType_Slot own[] = {{Py_tp_dealloc, deallocate},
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
                        PY_TYPE_FLAGS | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    py_array_type = py_add_type(module, &spec);
    return py_array_type;
}
