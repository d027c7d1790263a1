/* DLPack's Python protocol: capsules in both directions, and other libraries' C exchange tables. */
#include "calls.h"
#include "foreign.h"

/* ---- What the protocol needs of DLPack 1.3's declarations */

enum { DL_CPU = 1, DL_CUDA = 2, DL_COMPLEX = 5, DL_MAJOR = 1, DL_MINOR = 1, DL_IS_COPIED = 2 };

/* The protocol's numbers for CUDA's legacy default stream, and for no synchronisation. */
enum { LEGACY_STREAM = 1, NO_STREAM = -1 };

typedef struct {
    char *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_tensor;

typedef struct DLManagedTensor {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct DLManagedTensor *self);
} dl_legacy;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*allocate)(void);
    int (*managed_from_object)(void *object, dl_versioned **tensor);
    void (*managed_to_object)(void);
    void (*tensor_from_object)(void);
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} dl_exchange;

static const char versioned_name[] = "dltensor_versioned", legacy_name[] = "dltensor";

/* The protocol passes a CUstream as an integer. */
static void *stream_handle(int64_t number) { return (void *)(intptr_t)number; }

/* ---- Export */

/* A consumer that takes the tensor renames the capsule. */
static void destroy_capsule(PyObject *capsule) {
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    if (PyCapsule_IsValid(capsule, versioned_name)) {
        dl_versioned *tensor = PyCapsule_GetPointer(capsule, versioned_name);
        tensor->deleter(tensor);
    } else if (PyCapsule_IsValid(capsule, legacy_name)) {
        dl_legacy *tensor = PyCapsule_GetPointer(capsule, legacy_name);
        tensor->deleter(tensor);
    }
    PyErr_Restore(type, value, traceback);
}

static PyObject *make_capsule(const tn_array *x, bool versioned, bool copied) {
    if (versioned) {
        dl_versioned *tensor = tn_to_dlpack(x);
        if (!tensor) return py_raise_as(PyExc_BufferError);
        if (copied) tensor->flags |= DL_IS_COPIED;
        PyObject *capsule = PyCapsule_New(tensor, versioned_name, destroy_capsule);
        if (!capsule) tensor->deleter(tensor);
        return capsule;
    }
    dl_legacy *tensor = tn_to_dlpack_legacy(x);
    if (!tensor) return py_raise_as(PyExc_BufferError);
    PyObject *capsule = PyCapsule_New(tensor, legacy_name, destroy_capsule);
    if (!capsule) tensor->deleter(tensor);
    return capsule;
}

static bool to_pair(py_call *call, const char *name, PyObject *object, int32_t pair[2]) {
    if (!PyTuple_Check(object) || Py_SIZE(object) != 2) {
        py_fail_type(call, name, "a tuple of two integers", object);
        return false;
    }
    return PyArg_ParseTuple(object, "ii", &pair[0], &pair[1]);
}

/* Makes the consumer's stream, which is NULL for None, run after the work that the device holds. */
static bool precede_consumer(py_call *call, tn_device *device, PyObject *stream) {
    int32_t type = 0, id = 0;
    int64_t number = LEGACY_STREAM;
    if (stream && !py_to_integer(call, "stream", stream, &number)) return false;
    if (number == NO_STREAM) return true;
    if (tn_device_to_dlpack(&type, &id, device) != TN_OK) return py_raise_as(PyExc_BufferError);
    if (type == DL_CUDA && number > 0)
        return PY_RUN(call, tn_device_precede(device, stream_handle(number)));
    if (stream)
        return py_fail(call, PyExc_ValueError, "%lld is not a stream of %s", (long long)number,
                       tn_device_name(device));
    return PY_RUN(call, tn_synchronize(device));
}

PyObject *py_array_dlpack(py_call *call, PyObject *self, PyObject *stream, PyObject *max_version,
                          PyObject *dl_device, tn_copying copy) {
    const tn_array *x = py_array_of(self);
    tn_device *device = tn_device_of(x);
    int32_t version[2] = {0}, place[2] = {0};
    if (max_version && !to_pair(call, "max_version", max_version, version)) return NULL;
    if (dl_device) {
        if (!to_pair(call, "dl_device", dl_device, place)) return NULL;
        device = tn_device_from_dlpack(place[0], place[1]);
        if (!device) return py_raise_as(PyExc_BufferError);
    }
    bool copied = copy == TN_COPY_ALWAYS || device != tn_device_of(x);
    if (copied && copy == TN_COPY_NEVER)
        return py_fail(call, PyExc_BufferError, "moving to %s needs a copy, but copy is False",
                       tn_device_name(device));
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

/* ---- Import */

static const char *first_element(const dl_tensor *tensor) {
    return tensor->data ? tensor->data + tensor->byte_offset : NULL;
}

/* `first` was read before the library took the tensor, which it deletes at once if it copies. */
static bool finish_import(py_call *call, tn_array *x, const char *first, py_import *import) {
    if (!x) return py_raise_as(PyExc_BufferError);
    import->copied = tn_device_of(x) == py_cpu && tn_size(x) > 0 && tn_data(x) != first;
    import->array = py_hold(call, x);
    return import->array;
}

static bool take_capsule(py_call *call, PyObject *capsule, py_import *import) {
    tn_array *x = NULL;
    const char *first = NULL;
    if (PyCapsule_IsValid(capsule, versioned_name)) {
        dl_versioned *tensor = PyCapsule_GetPointer(capsule, versioned_name);
        if (tensor->major == DL_MAJOR) first = first_element(&tensor->tensor);
        x = tn_from_dlpack(tensor);
        if (x) PyCapsule_SetName(capsule, "used_dltensor_versioned");
    } else if (PyCapsule_IsValid(capsule, legacy_name)) {
        dl_legacy *tensor = PyCapsule_GetPointer(capsule, legacy_name);
        first = first_element(&tensor->tensor);
        x = tn_from_dlpack_legacy(tensor);
        if (x) PyCapsule_SetName(capsule, "used_dltensor");
    } else {
        return py_fail(call, PyExc_BufferError,
                       "__dlpack__ did not return an unused DLPack capsule");
    }
    return finish_import(call, x, first, import);
}

/* Calls __dlpack__ with a stream (or NULL) and `options`, which producers from before DLPack 1.0 do
 * not know. */
static bool request_capsule(py_call *call, PyObject *object, void *stream, PyObject *options,
                            py_import *import) {
    if (!py_hold_object(call, options)) return false;
    PyObject *method = py_hold_object(call, PyObject_GetAttrString(object, "__dlpack__"));
    PyObject *none = method ? py_hold_object(call, PyTuple_New(0)) : NULL;
    if (!none) return false;
    PyObject *basic = py_hold_object(
        call, stream ? Py_BuildValue("{sN}", "stream", PyLong_FromVoidPtr(stream)) : PyDict_New());
    if (!basic || PyDict_Update(options, basic) < 0) return false;
    PyObject *capsule = PyObject_Call(method, none, options);
    if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        capsule = PyObject_Call(method, none, basic);
    }
    return py_hold_object(call, capsule) && take_capsule(call, capsule, import);
}

/* Imports by __dlpack__. With to_host, memory that Tenon cannot reach is asked for as a copy. */
static bool import_by_method(py_call *call, PyObject *object, bool to_host, py_import *import) {
    int32_t place[2] = {0};
    PyObject *pair = py_hold_object(call, PyObject_CallMethod(object, "__dlpack_device__", NULL));
    if (!pair || !to_pair(call, "the result of __dlpack_device__", pair, place)) return false;
    if (place[0] != DL_CPU) py_expect_wait(call);
    py_leave(call);
    tn_device *device = tn_device_from_dlpack(place[0], place[1]);
    void *stream = device && place[0] == DL_CUDA ? tn_device_queue(device) : NULL;
    py_return(call);
    if (!device && !to_host) return py_raise_as(PyExc_BufferError);
    tn_error_clear();
    PyObject *options = device ? Py_BuildValue("{s(ii)}", "max_version", DL_MAJOR, DL_MINOR)
                               : Py_BuildValue("{s(ii)s(ii)}", "max_version", DL_MAJOR, DL_MINOR,
                                               "dl_device", DL_CPU, 0);
    if (!request_capsule(call, object, stream, options, import)) return false;
    import->copied |= !device;
    return true;
}

/* The exchange table of the object's type, or NULL. A list's items share one look-up. */
static const dl_exchange *exchange_table(PyObject *object) {
    static PyObject *known_type;
    static const dl_exchange *known_table;
    PyObject *type = (PyObject *)Py_TYPE(object);
    if (type == known_type) return known_table;
    PyObject *capsule = PyObject_GetAttrString(type, "__dlpack_c_exchange_api__");
    const dl_exchange *table =
        capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
    PyErr_Clear();
    Py_XDECREF(capsule);
    while (table && table->major != DL_MAJOR) table = table->older;
    PyObject *forgotten = known_type;
    known_type = py_share(type);
    known_table = table;
    Py_XDECREF(forgotten);
    return table;
}

/* Whether the call has already ordered its work after the producer's current stream, which the
 * table does not do. */
static bool is_ordered(const py_call *call, const dl_tensor *tensor) {
    for (int i = 0; call->holds && i < call->lender_count; i++) {
        int32_t type = 0, id = 0;
        if (call->lenders[i].stream &&
            tn_device_to_dlpack(&type, &id, call->lenders[i].device) == TN_OK &&
            type == tensor->device_type && id == tensor->device_id)
            return true;
    }
    return tensor->device_type == DL_CPU;
}

static py_outcome import_by_table(py_call *call, const dl_exchange *table, PyObject *object,
                                  py_import *import) {
    dl_versioned *tensor = NULL;
    if (table->managed_from_object(object, &tensor) != 0) {
        /* __dlpack__ has the better account of a refusal. */
        PyErr_Clear();
        return PY_DECLINED;
    }
    /* PyTorch's table gives a lazily conjugated tensor's memory as it is; __dlpack__ refuses. */
    bool usable = tensor->major == DL_MAJOR && tensor->tensor.code != DL_COMPLEX &&
                  is_ordered(call, &tensor->tensor);
    const char *first = usable ? first_element(&tensor->tensor) : NULL;
    tn_array *x = usable ? tn_from_dlpack(tensor) : NULL;
    if (!x && tensor->deleter) tensor->deleter(tensor);
    if (!usable) return PY_DECLINED;
    return finish_import(call, x, first, import) ? PY_CONVERTED : PY_FAILED;
}

/* Notes that the object's library lends the call memory on a GPU, and its stream if it tells. */
static bool note_lender(py_call *call, const dl_exchange *table, tn_device *device) {
    int32_t type = 0, id = 0;
    bool added = false;
    void *stream = NULL;
    py_lender *lender = py_lender_of(call, device, &added);
    if (!lender) return false;
    if (table && tn_device_to_dlpack(&type, &id, device) == TN_OK && type == DL_CUDA) {
        if (table->current_stream(type, id, &stream) != 0) return false;
        if (!stream) stream = stream_handle(LEGACY_STREAM);
    }
    lender->stream = added || lender->stream == stream ? stream : NULL;
    return true;
}

py_outcome py_import_dlpack(py_call *call, PyObject *object, py_import *import) {
    const dl_exchange *table = exchange_table(object);
    py_outcome outcome = table ? import_by_table(call, table, object, import) : PY_DECLINED;
    if (outcome != PY_DECLINED) return outcome;
    if (PyType_Check(object) || !PyObject_HasAttrString(object, "__dlpack__")) return PY_DECLINED;
    if (!import_by_method(call, object, false, import)) return PY_FAILED;
    tn_device *device = tn_device_of(import->array);
    return device == py_cpu || note_lender(call, table, device) ? PY_CONVERTED : PY_FAILED;
}

PyObject *py_from_dlpack(py_call *call, PyObject *x, tn_device *device, tn_copying copy) {
    py_import import = {0};
    if (py_is_array(x))
        import.array = py_array_of(x);
    else if (!import_by_method(call, x, device && copy != TN_COPY_NEVER, &import))
        return NULL;
    if (!device) device = tn_device_of(import.array);
    bool moves = device != tn_device_of(import.array);
    if (copy == TN_COPY_NEVER && (import.copied || moves))
        return py_fail(call, PyExc_BufferError, "%s needs a copy, but copy is False",
                       moves ? "another device" : "misaligned memory");
    if (!moves && (copy != TN_COPY_ALWAYS || import.copied))
        return py_wrap(tn_retain(import.array));
    py_count_array(call, import.array);
    return PY_NEW(call, tn_to_device(import.array, device));
}
