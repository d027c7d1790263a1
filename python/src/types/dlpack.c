/* An array as a producer in DLPack's Python protocol. */
#include "import/dlpack.h"
#include "calls.h"

/* A consumer that takes the tensor renames the capsule. */
static void destroy_capsule(PyObject *capsule) {
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    if (PyCapsule_IsValid(capsule, PY_VERSIONED_CAPSULE)) {
        dl_versioned *tensor = PyCapsule_GetPointer(capsule, PY_VERSIONED_CAPSULE);
        tensor->deleter(tensor);
    } else if (PyCapsule_IsValid(capsule, PY_LEGACY_CAPSULE)) {
        dl_legacy *tensor = PyCapsule_GetPointer(capsule, PY_LEGACY_CAPSULE);
        tensor->deleter(tensor);
    }
    PyErr_Restore(type, value, traceback);
}

static PyObject *make_capsule(const tn_array *x, bool versioned, bool copied) {
    if (!py_may_read("__dlpack__", x, true)) return NULL;
    py_pin(x);
    if (versioned) {
        dl_versioned *tensor = (dl_versioned *)tn_to_dlpack(x);
        if (!tensor) return py_raise_as(PyExc_BufferError);
        if (copied) tensor->flags |= DL_IS_COPIED;
        PyObject *capsule = PyCapsule_New(tensor, PY_VERSIONED_CAPSULE, destroy_capsule);
        if (!capsule) tensor->deleter(tensor);
        return capsule;
    }
    dl_legacy *tensor = (dl_legacy *)tn_to_dlpack_legacy(x);
    if (!tensor) return py_raise_as(PyExc_BufferError);
    PyObject *capsule = PyCapsule_New(tensor, PY_LEGACY_CAPSULE, destroy_capsule);
    if (!capsule) tensor->deleter(tensor);
    return capsule;
}

/* Makes the consumer's stream, which is NULL for None, run after the work that the device holds. */
static bool precede_consumer(py_call *call, tn_device *device, PyObject *stream) {
    int32_t type = 0, id = 0;
    int64_t number = PY_LEGACY_STREAM;
    if (stream && !py_to_integer(call, "stream", stream, &number)) return false;
    if (number == PY_NO_STREAM) return true;
    if (tn_device_to_dlpack(&type, &id, device) != TN_OK) return py_raise_as(PyExc_BufferError);
    if (type == DL_CUDA && number > 0)
        return PY_RUN(call, tn_device_precede(device, py_stream_handle(number)));
    if (stream)
        return py_fail(call, PyExc_ValueError, "%lld is not a stream of %s", (long long)number,
                       tn_device_name(device));
    return PY_RUN(call, tn_synchronize(device));
}

static bool runs_backwards(const tn_array *x) {
    for (int axis = 0; tn_size(x) > 0 && axis < tn_ndim(x); axis++)
        if (tn_strides(x)[axis] < 0 && tn_shape(x)[axis] > 1) return true;
    return false;
}

/* PyTorch ends the process when it is given a negative stride, which other consumers take in place.
 * The protocol does not say who asks, but the calling frame does. */
static bool is_called_by_torch(void) {
    PyObject *globals = PyEval_GetGlobals();
    PyObject *module = globals ? PyDict_GetItemString(globals, "__name__") : NULL;
    return module && PyUnicode_Check(module) &&
           PyUnicode_CompareWithASCIIString(module, "torch.utils.dlpack") == 0;
}

PyObject *py_array_dlpack(py_call *call, PyObject *self, PyObject *stream, PyObject *max_version,
                          PyObject *dl_device, tn_copying copy) {
    const tn_array *x = py_array_of(self);
    tn_device *device = tn_device_of(x);
    int32_t version[2] = {0}, place[2] = {0};
    if (max_version && !py_to_pair(call, "max_version", max_version, version)) return NULL;
    if (dl_device) {
        if (!py_to_pair(call, "dl_device", dl_device, place)) return NULL;
        device = tn_device_from_dlpack(place[0], place[1]);
        if (!device) return py_raise_as(PyExc_BufferError);
    }
    bool copied = copy == TN_COPY_ALWAYS || device != tn_device_of(x);
    if (copied && copy == TN_COPY_NEVER)
        return py_fail(call, PyExc_BufferError, "moving to %s needs a copy, but copy is False",
                       tn_device_name(device));
    if (!copied && runs_backwards(x) && is_called_by_torch()) {
        if (copy == TN_COPY_NEVER)
            return py_fail(call, PyExc_BufferError,
                           "PyTorch needs a copy of a reversed array, but copy is False");
        copied = true;
    }
    if (device != py_cpu) py_expect_wait(call);
    if (copied) {
        py_operand(call, self);
        x = py_hold(call, PY_MAKE(call, tn_to_device(x, device)));
    }
    if (!x || !precede_consumer(call, device, stream)) return NULL;
    return make_capsule(x, version[0] >= DL_MAJOR, copied);
}

PyObject *py_array_dlpack_device(py_call *call, PyObject *self) {
    int32_t type = 0, id = 0;
    if (tn_device_to_dlpack(&type, &id, tn_device_of(py_array_of(self))) != TN_OK)
        return py_raise_as(PyExc_BufferError);
    return Py_BuildValue("ii", type, id);
}
