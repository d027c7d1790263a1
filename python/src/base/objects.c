/* The life of Array objects. Dead ones go to a free list. */
#include "base/objects.h"

#include <string.h>

/* Dead objects kept for reuse: enough for an expression's temporaries and a short unstack. */
enum { MOST_SPARES = 256 };

PyTypeObject *py_array_type;
tn_device *py_cpu;

/* The GIL guards these. */
static py_array *spares;
static int spare_count;

static void attach(py_array *object) {
    object->anchor = Py_XNewRef(py_anchor_of(object->array));
    if (object->anchor) PyObject_GC_Track(object);
}

PyObject *py_wrap(tn_array *x) {
    if (PY_UNLIKELY(!x)) return py_raise();
    py_array *object = spares;
    if (object) {
        spares = (py_array *)object->weak_references;
        spare_count--;
        PyObject_Init(&object->base, py_array_type);
    } else if (object = PyObject_GC_New(py_array, py_array_type), !object) {
        py_release(x);
        return NULL;
    }
    object->array = x;
    object->weight = 0;
    object->weak_references = object->anchor = NULL;
    if (PY_UNLIKELY(py_anchor_count)) attach(object);
    return &object->base;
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

PyObject *py_name_items(py_result *result, PyObject *items) {
    if (items && PY_UNLIKELY(!result->type)) {
        PyObject *module = PyImport_ImportModule("tenon._results");
        if (module) result->type = PyObject_GetAttrString(module, result->name);
        Py_XDECREF(module);
    }
    /* tuple.__new__(type, items), since the class's own is written in Python and takes longer than
     * a small factorisation. */
    const void *slot = PyType_GetSlot(&PyTuple_Type, Py_tp_new);
    newfunc make;
    memcpy(&make, (const void *)&slot, sizeof make);
    PyObject *arguments = items && result->type ? PyTuple_Pack(1, items) : NULL;
    PyObject *tuple = arguments ? make((PyTypeObject *)result->type, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(items);
    return tuple;
}

PyObject *py_wrap_named(py_result *result, size_t count, tn_array *const *arrays) {
    return py_name_items(result, py_wrap_all(count, arrays));
}

void py_release(tn_array *x) {
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    if (PY_UNLIKELY(PyErr_Occurred())) PyErr_Fetch(&type, &value, &traceback);
    tn_release(x);
    if (PY_UNLIKELY(type)) PyErr_Restore(type, value, traceback);
}

void py_deallocate_array(PyObject *self) {
    py_array *object = (py_array *)self;
    if (PY_UNLIKELY(object->anchor)) PyObject_GC_UnTrack(self);
    if (PY_UNLIKELY(object->weak_references)) PyObject_ClearWeakRefs(self);
    py_release(object->array);
    if (PY_UNLIKELY(object->anchor)) Py_DECREF(object->anchor);
    if (spare_count < MOST_SPARES) {
        object->weak_references = (PyObject *)spares;
        spares = object;
        spare_count++;
    } else {
        PyObject_GC_Del(object);
    }
    Py_DECREF((PyObject *)py_array_type);
}

int py_traverse_array(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(py_array_type);
    Py_VISIT(((py_array *)self)->anchor);
    return 0;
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

PyTypeObject *py_add_type(PyObject *module, PyType_Spec *spec) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    if (type && PyModule_AddType(module, type) < 0) Py_CLEAR(type);
    return type;
}

PyObject *py_named_values(int count, const char *const *names, const int64_t *values) {
    PyObject *dict = PyDict_New();
    for (int i = 0; dict && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyDict_SetItemString(dict, names[i], value) < 0) Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}
