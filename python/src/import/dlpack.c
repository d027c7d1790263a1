/* Arrays from other libraries by DLPack: through the C exchange table, or else through __dlpack__,
 * which PyTorch refuses for a parameter and for a tensor off its current device.
 *
 * The table does not synchronise. So once in each call Tenon's stream is made to wait for the
 * lender's current one, by an event, and when the call ends the lender's waits for Tenon's. */
#include "import/dlpack.h"

/* The minor version that producers are told. It adds only dtypes, which are refused by name. */
enum { READABLE_MINOR = 1 };

static const char *first_element(const dl_tensor *tensor) {
    return tensor->data ? (const char *)tensor->data + tensor->byte_offset : NULL;
}

/* `first` was read before the library took the tensor, which it deletes at once if it copies, as it
 * does misaligned host memory. */
static bool finish_import(py_call *call, tn_array *x, const char *first, py_import *import) {
    if (!x) return py_raise_as(PyExc_BufferError);
    import->copied = ((uintptr_t)first & (py_part_size(tn_dtype_of(x)) - 1)) != 0 &&
                     tn_device_of(x) == py_cpu && tn_size(x) > 0;
    import->array = py_hold(call, x);
    return import->array;
}

static bool take_capsule(py_call *call, PyObject *capsule, py_import *import) {
    tn_array *x = NULL;
    const char *first = NULL;
    if (PyCapsule_IsValid(capsule, PY_VERSIONED_CAPSULE)) {
        dl_versioned *tensor = PyCapsule_GetPointer(capsule, PY_VERSIONED_CAPSULE);
        if (tensor->major == DL_MAJOR) first = first_element(&tensor->tensor);
        x = tn_from_dlpack((struct DLManagedTensorVersioned *)tensor);
        if (x) PyCapsule_SetName(capsule, "used_dltensor_versioned");
    } else if (PyCapsule_IsValid(capsule, PY_LEGACY_CAPSULE)) {
        dl_legacy *tensor = PyCapsule_GetPointer(capsule, PY_LEGACY_CAPSULE);
        first = first_element(&tensor->tensor);
        x = tn_from_dlpack_legacy((struct DLManagedTensor *)tensor);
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

/* What __dlpack__ exports of a PyTorch tensor must be a view that nobody else can give other data
 * (base/lease.h). A tensor that has no views is left for __dlpack__ to refuse. */
static PyObject *private_view(py_call *call, PyObject *x, const py_traits *traits) {
    PyObject *view = traits->lazy ? py_hold_object(call, PyObject_GetItem(x, Py_Ellipsis)) : NULL;
    if (!view) PyErr_Clear();
    return view ? view : x;
}

bool py_import_by_method(py_call *call, PyObject *object, const py_traits *traits, bool to_host,
                         py_import *import) {
    object = private_view(call, object, traits);
    int32_t place[2] = {0};
    PyObject *pair = py_hold_object(call, PyObject_CallMethod(object, "__dlpack_device__", NULL));
    if (!pair || !py_to_pair(call, "the result of __dlpack_device__", pair, place)) return false;
    if (place[0] != DL_CPU) py_expect_wait(call);
    py_leave(call);
    tn_device *device = tn_device_from_dlpack(place[0], place[1]);
    void *stream = device && place[0] == DL_CUDA ? tn_device_queue(device) : NULL;
    py_return(call);
    if (!device && !to_host) return py_raise_as(PyExc_BufferError);
    tn_error_clear();
    PyObject *options = device ? Py_BuildValue("{s(ii)}", "max_version", DL_MAJOR, READABLE_MINOR)
                               : Py_BuildValue("{s(ii)s(ii)}", "max_version", DL_MAJOR,
                                               READABLE_MINOR, "dl_device", DL_CPU, 0);
    if (!request_capsule(call, object, stream, options, import)) return false;
    import->copied |= !device;
    return true;
}

/* Whether Tenon can order its work on the tensor without the producer's help. */
static bool is_orderable(const dl_tensor *tensor) {
    return tensor->device_type == DL_CPU || tensor->device_type == DL_CUDA;
}

/* The deleter may run Python code, which must not meet a pending exception. */
static void discard(dl_versioned *tensor) {
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    if (tensor->deleter) tensor->deleter(tensor);
    PyErr_Restore(type, value, traceback);
}

/* NULL with an exception if the object is refused. */
static dl_versioned *ask_table(py_call *call, PyObject *object, const py_traits *traits) {
    const dl_exchange *table = traits->table;
    dl_versioned *tensor = NULL;
    if (!traits->lazy || !table->tensor_from_object)
        return table->managed_from_object(object, &tensor) == 0 ? tensor : NULL;
    tensor = py_hold_lease(call, object);
    if (!tensor || table->tensor_from_object(object, &tensor->tensor) == 0) return tensor;
    discard(tensor);
    return NULL;
}

static py_outcome import_by_table(py_call *call, const char *name, PyObject *object,
                                  const py_traits *traits, py_import *import) {
    dl_versioned *tensor = ask_table(call, object, traits);
    if (!tensor) {
        /* __dlpack__ has the better account of a refusal. */
        PyErr_Clear();
        return PY_DECLINED;
    }
    bool usable = tensor->major == DL_MAJOR && is_orderable(&tensor->tensor);
    /* PyTorch's table gives a lazily conjugated tensor's memory as it is. */
    bool refused = usable && traits->lazy && tensor->tensor.code == DL_COMPLEX &&
                   !py_vet_conjugate(call, name, object);
    const char *first = usable ? first_element(&tensor->tensor) : NULL;
    tn_array *x =
        usable && !refused ? tn_from_dlpack((struct DLManagedTensorVersioned *)tensor) : NULL;
    if (!x) discard(tensor);
    if (refused) return PY_FAILED;
    if (!usable) return PY_DECLINED;
    return finish_import(call, x, first, import) ? PY_CONVERTED : PY_FAILED;
}

bool py_follow_lender(py_call *call, const dl_exchange *table, tn_device *device) {
    bool added = false;
    py_lender *lender = py_lender_of(call, device, &added);
    if (!lender) return false;
    if (lender->followed && lender->table == table) return true;
    int32_t type = 0, id = 0;
    void *stream = NULL;
    if (table && tn_device_to_dlpack(&type, &id, device) == TN_OK && type == DL_CUDA) {
        if (table->current_stream(type, id, &stream) != 0) return false;
        if (!stream) stream = py_stream_handle(PY_LEGACY_STREAM);
        py_expect_wait(call);
        if (!PY_RUN(call, tn_device_follow(device, stream))) return false;
    }
    lender->stream = added || lender->stream == stream ? stream : NULL;
    lender->table = table;
    lender->followed = true;
    return true;
}

py_outcome py_import_dlpack(py_call *call, const char *name, PyObject *object,
                            const py_traits *traits, py_import *import) {
    py_outcome outcome =
        traits->table ? import_by_table(call, name, object, traits, import) : PY_DECLINED;
    if (outcome == PY_FAILED) return outcome;
    if (outcome == PY_DECLINED) {
        if (PyType_Check(object) || !PyObject_HasAttrString(object, "__dlpack__"))
            return PY_DECLINED;
        if (!py_import_by_method(call, object, traits, false, import)) return PY_FAILED;
    }
    tn_device *device = tn_device_of(import->array);
    return device == py_cpu || py_follow_lender(call, traits->table, device) ? PY_CONVERTED
                                                                             : PY_FAILED;
}
