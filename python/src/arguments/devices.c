/* Devices from objects, their own objects, and the default device. */
#include "arguments/convert.h"
#include "base/os.h"

PyTypeObject *py_device_type;
static py_device *objects;

PyObject *py_device_object(tn_device *device) {
    if (!device) return py_raise();
    for (py_device *object = objects; object; object = object->next)
        if (object->device == device) return py_share(&object->base);
    PyObject *name = PyUnicode_FromString(tn_device_name(device));
    py_device *object = name ? (py_device *)PyType_GenericAlloc(py_device_type, 0) : NULL;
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
    if (Py_TYPE(object) == py_device_type) {
        *device = ((py_device *)object)->device;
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
        const char *chosen = py_os_setting("TENON_DEVICE");
        usual = find(chosen ? chosen : "cpu");
        if (!usual) return py_fail(call, PyExc_ValueError, "TENON_DEVICE: %s", tn_error_message());
    }
    *device = usual;
    if (usual != py_cpu) py_expect_wait(call);
    return true;
}
