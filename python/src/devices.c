/* The Device type, the default device, and the process-wide settings. */
#include "calls.h"

typedef struct device_object {
    PyObject base;
    tn_device *device;
    PyObject *name;
    struct device_object *next;
} device_object;

tn_device *py_cpu;

static PyTypeObject *device_type;
static device_object *objects; /* they are never freed */

static tn_device *value_of(PyObject *self) { return ((device_object *)self)->device; }
static PyObject *name_of(PyObject *self) { return py_share(((device_object *)self)->name); }

PyObject *py_device_object(tn_device *device) {
    if (!device) return py_raise();
    for (device_object *object = objects; object; object = object->next)
        if (object->device == device) return py_share(&object->base);
    PyObject *name = PyUnicode_FromString(tn_device_name(device));
    device_object *object = name ? (device_object *)PyType_GenericAlloc(device_type, 0) : NULL;
    if (!object) {
        Py_XDECREF(name);
        return NULL;
    }
    object->device = device;
    object->name = name;
    object->next = objects;
    objects = object;
    return py_share(&object->base);
}

/* Any name but the CPU's may load a driver. */
static tn_device *find(const char *name) {
    if (strcmp(name, "cpu") == 0) return py_cpu;
    PyThreadState *thread = PyEval_SaveThread();
    tn_device *device = tn_device_find(name);
    PyEval_RestoreThread(thread);
    return device;
}

bool py_to_device(py_call *call, const char *name, PyObject *object, tn_device **device) {
    const char *text = NULL;
    if (Py_TYPE(object) == device_type) {
        *device = value_of(object);
    } else if (!PyUnicode_Check(object)) {
        py_fail_type(call, name, "a Device or a device's name", object);
        return false;
    } else if (PyArg_Parse(object, "s", &text)) {
        *device = find(text);
        if (!*device) return py_raise();
    } else {
        return false;
    }
    if (*device != py_cpu) py_expect_wait(call);
    return true;
}

/* The default is looked for on first use, so that a process may import tenon and then fork. */
bool py_to_placement(py_call *call, const char *name, PyObject *object, tn_device **device) {
    static tn_device *usual;
    if (object != Py_None) return py_to_device(call, name, object, device);
    if (!usual) {
        const char *chosen = getenv("TENON_DEVICE");
        usual = find(chosen && *chosen ? chosen : "cpu");
        if (!usual) return py_fail(call, PyExc_ValueError, "TENON_DEVICE: %s", tn_error_message());
    }
    *device = usual;
    if (usual != py_cpu) py_expect_wait(call);
    return true;
}

PyObject *py_default_device(py_call *call) {
    tn_device *device = NULL;
    return py_to_placement(call, "device", Py_None, &device) ? py_device_object(device) : NULL;
}

PyObject *py_devices(py_call *call) {
    PyThreadState *thread = PyEval_SaveThread();
    size_t count = tn_device_count();
    PyEval_RestoreThread(thread);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = py_device_object(tn_device_at(i));
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *named_values(int count, const char *const *names, const int64_t *values) {
    PyObject *dict = PyDict_New();
    for (int i = 0; dict && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyDict_SetItemString(dict, names[i], value) < 0) Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}

PyObject *py_configure(py_call *call, PyObject *threads, PyObject *element_threshold,
                       PyObject *slice_threshold, PyObject *cache_bytes) {
    enum { COUNT = TN_SETTING_CACHE_BYTES + 1 };
    static const char *const names[COUNT] = {"threads", "element_threshold", "slice_threshold",
                                             "cache_bytes"};
    PyObject *const given[COUNT] = {threads, element_threshold, slice_threshold, cache_bytes};
    int64_t before[COUNT], after[COUNT];
    for (tn_setting i = 0; i < COUNT; i++) {
        before[i] = after[i] = tn_configured(i);
        if (given[i] && !py_to_integer(call, names[i], given[i], &after[i])) return NULL;
    }
    for (tn_setting i = 0; i < COUNT; i++) {
        if (!given[i] || tn_configure(i, after[i]) == TN_OK) continue;
        py_raise();
        while (i-- > 0)
            if (tn_configure(i, before[i]) != TN_OK) tn_error_clear();
        return NULL;
    }
    return named_values(COUNT, names, after);
}

/* ---- The type */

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
    return named_values(COUNT, names, values);
}

PyObject *py_device_supports(py_call *call, PyObject *self, tn_dtype dtype) {
    return PyBool_FromLong(tn_device_supports(value_of(self), dtype));
}

PyObject *py_device_reduce(py_call *call, PyObject *self) {
    return Py_BuildValue("O(N)", (PyObject *)device_type, name_of(self));
}

static PyObject *represent(PyObject *self) {
    return PyUnicode_FromFormat("tenon.Device(%R)", ((device_object *)self)->name);
}

static Py_hash_t hash(PyObject *self) { return PyObject_Hash(((device_object *)self)->name); }

static PyObject *compare(PyObject *self, PyObject *other, int comparison) {
    if ((comparison != Py_EQ && comparison != Py_NE) || !PyUnicode_Check(other))
        return py_share(Py_NotImplemented);
    return PyObject_RichCompare(((device_object *)self)->name, other, comparison);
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
    PyType_Spec spec = {"tenon.Device", sizeof(device_object), 0, PY_TYPE_FLAGS, slots};
    device_type = py_add_type(module, &spec);
    return device_type;
}
