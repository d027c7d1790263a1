/* What a call holds until it ends, and its complaints. */
#include "base/call.h"

#include <math.h>

/* Precedes each block of scratch memory. */
typedef union {
    void *next;
    max_align_t alignment;
} scratch_header;

static void start_holding(py_call *call) {
    if (call->holds) return;
    call->holds = true;
    call->temporary_count = call->lender_count = 0;
    call->scope = NULL;
    call->objects = NULL;
    call->scratch = NULL;
    call->leases = NULL;
}

tn_array *py_hold(py_call *call, tn_array *x) {
    start_holding(call);
    if (x && call->temporary_count < PY_TEMPORARIES) {
        call->temporaries[call->temporary_count++] = x;
        return x;
    }
    if (x && !call->scope) call->scope = tn_scope_new();
    if (x && tn_defer(call->scope, x)) return x;
    py_raise();
    return NULL;
}

PyObject *py_hold_object(py_call *call, PyObject *object) {
    if (!object) return NULL;
    start_holding(call);
    /* A chain of tuples, which Python code cannot change even if the collector shows it one. */
    PyObject *chain = call->objects ? PyTuple_Pack(2, object, call->objects) : py_share(object);
    Py_DECREF(object);
    if (!chain) return NULL;
    Py_XDECREF(call->objects);
    call->objects = chain;
    return object;
}

dl_versioned *py_hold_lease(py_call *call, PyObject *tensor) {
    start_holding(call);
    return py_begin_lease(&call->leases, tensor);
}

void *py_scratch(py_call *call, size_t count, size_t size) {
    start_holding(call);
    scratch_header *block = NULL;
    if (count < PY_SSIZE_T_MAX / size) block = PyMem_Malloc(sizeof *block + count * size);
    if (!block) return py_fail(call, PyExc_MemoryError, "no memory for a list of %zu", count);
    block->next = call->scratch;
    call->scratch = block;
    return block + 1;
}

py_lender *py_lender_of(py_call *call, tn_device *device, bool *added) {
    start_holding(call);
    *added = false;
    for (int i = 0; i < call->lender_count; i++)
        if (call->lenders[i].device == device) return &call->lenders[i];
    if (call->lender_count == PY_LENDERS) {
        py_fail(call, PyExc_ValueError, "the arrays are on more than two devices");
        return NULL;
    }
    *added = true;
    call->lenders[call->lender_count] = (py_lender){.device = device};
    return &call->lenders[call->lender_count++];
}

void py_doubt_lenders(py_call *call) {
    for (int i = 0; call->holds && i < call->lender_count; i++) call->lenders[i].followed = false;
}

/* Keeps the lenders from touching their memory before the work that the call queued is done. */
static tn_status hand_back(const py_call *call) {
    tn_status status = TN_OK;
    for (int i = 0; i < call->lender_count && status == TN_OK; i++) {
        const py_lender *lender = &call->lenders[i];
        status = lender->stream ? tn_device_precede(lender->device, lender->stream)
                                : tn_synchronize(lender->device);
    }
    return status;
}

PyObject *py_release_holdings(py_call *call, PyObject *result) {
    if (call->lender_count && result && !PY_RUN(call, hand_back(call))) Py_CLEAR(result);

    /* As in py_release, a deleter must not meet the exception. */
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    if (!result) PyErr_Fetch(&type, &value, &traceback);
    for (int i = 0; i < call->temporary_count; i++) tn_release(call->temporaries[i]);
    if (call->scope) tn_scope_release(call->scope);
    /* For a long list on a GPU, that would double the cost of a join. */
    if (call->leases) py_end_leases(call->leases, !call->scope);
    Py_XDECREF(call->objects);
    while (call->scratch) {
        scratch_header *block = call->scratch;
        call->scratch = block->next;
        PyMem_Free(block);
    }
    if (!result) PyErr_Restore(type, value, traceback);
    return result;
}

void py_measure(py_array *object, const tn_array *x) {
    const int64_t *shape = tn_shape(x);
    int ndim = tn_ndim(x);
    uint32_t shape_hash = 1;
    uint64_t size = 1;
    for (int i = 0; i < ndim; i++) {
        shape_hash = (shape_hash + (uint32_t)shape[i]) * 2654435761U;
        /* An empty array's other extents may still give a large result. */
        size *= shape[i] ? (uint64_t)shape[i] : 1;
        if (size >= PY_GPU_WEIGHT) size = PY_GPU_WEIGHT - 1;
    }
    object->shape_hash = shape_hash;
    object->weight = tn_device_of(x) == py_cpu ? (uint32_t)size + 1 : PY_GPU_WEIGHT;
}

void py_count_array(py_call *call, const tn_array *x) {
    py_array measured = {.array = (tn_array *)x};
    py_measure(&measured, x);
    py_count(call, &measured);
}

double py_estimate(const py_call *call, const tn_array *x, double otherwise) {
    if (x == tn_none()) return otherwise;
    double value = NAN;
    if (!py_is_long(call) && tn_size(x) == 1 && !tn_is_recording() && tn_item(&value, x) != TN_OK)
        tn_error_clear();
    return value;
}

void py_report(const py_call *call, PyObject *type, const char *format, ...) {
    PyErr_Clear();
    va_list arguments;
    va_start(arguments, format);
    PyObject *text = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    if (text) PyErr_Format(type, "%s: %U", call->function, text);
    Py_XDECREF(text);
}

void py_fail_type(const py_call *call, const char *name, const char *expected, PyObject *object) {
    PyErr_Clear();
    PyObject *type = PyType_GetName(Py_TYPE(object));
    if (type) py_fail(call, PyExc_TypeError, "%s must be %s, not %U", name, expected, type);
    Py_XDECREF(type);
}
