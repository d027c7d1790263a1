/* The Device type. */
#include "calls.h"
#include "types/slots.h"

static tn_device *value_of(PyObject *self) { return ((py_device *)self)->device; }
static PyObject *name_of(PyObject *self) { return py_share(((py_device *)self)->name); }

PyObject *py_device_new(py_call *call, PyObject *self, tn_device *device) {
    return py_device_object(device);
}

PyObject *py_device_get_name(PyObject *self, void *closure) { return name_of(self); }

PyObject *py_device_get_description(PyObject *self, void *closure) {
    return PyUnicode_FromFormat("%s", tn_device_description(value_of(self)));
}

PyObject *py_device_synchronize(py_call *call, PyObject *self) {
    tn_device *device = value_of(self);
    if (device != py_cpu) py_expect_wait(call);
    return PY_DO(call, tn_synchronize(device));
}

PyObject *py_device_trim(py_call *call, PyObject *self) {
    py_expect_wait(call);
    return PY_DO(call, tn_device_trim(value_of(self)));
}

PyObject *py_device_counters(py_call *call, PyObject *self) {
    enum { COUNT = TN_COUNTER_BYTES_CACHED + 1 };
    static const char *const names[COUNT] = {"launches",    "transfers",   "waits",
                                             "compiles",    "allocations", "bytes_in_use",
                                             "bytes_cached"};
    int64_t values[COUNT];
    for (tn_counter i = 0; i < COUNT; i++) {
        values[i] = tn_device_counter(value_of(self), i);
        if (values[i] < 0) return py_raise();
    }
    return py_named_values(COUNT, names, values);
}

PyObject *py_device_supports(py_call *call, PyObject *self, tn_dtype dtype) {
    return PyBool_FromLong(tn_device_supports(value_of(self), dtype));
}

PyObject *py_device_reduce(py_call *call, PyObject *self) {
    return Py_BuildValue("O(N)", (PyObject *)py_device_type, name_of(self));
}

static PyObject *represent(PyObject *self) {
    return PyUnicode_FromFormat("tenon.Device(%R)", ((py_device *)self)->name);
}

static Py_hash_t hash(PyObject *self) { return PyObject_Hash(((py_device *)self)->name); }

static PyObject *compare(PyObject *self, PyObject *other, int comparison) {
    if ((comparison != Py_EQ && comparison != Py_NE) || !PyUnicode_Check(other))
        return py_share(Py_NotImplemented);
    return PyObject_RichCompare(((py_device *)self)->name, other, comparison);
}

bool py_add_device_type(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_new, py_device_construct},
                           {Py_tp_doc, py_device_doc},
                           {Py_tp_methods, py_device_methods},
                           {Py_tp_getset, py_device_getters},
                           {Py_tp_richcompare, compare},
                           {Py_tp_hash, hash},
                           {Py_tp_str, name_of},
                           {Py_tp_repr, represent},
                           {0}};
    PyType_Spec spec = {"tenon.Device", sizeof(py_device), 0, PY_TYPE_FLAGS, slots};
    py_device_type = py_add_type(module, &spec);
    return py_device_type;
}
