/* Leases. Each is shared by a call and by the library, and the last of the two frees it. */
#include "base/lease.h"

#include <stdatomic.h>

struct py_lease {
    dl_versioned managed;
    PyObject *held; /* the tensor, or its storage once `secured` */
    bool secured;
    atomic_int sharers;
    py_lease *next;
};

static void free_lease(py_lease *lease) {
    Py_DECREF(lease->held);
    PyMem_Free(lease);
}

/* Once the interpreter is ending, the tensor is left. */
static void give_up(dl_versioned *managed) {
    py_lease *lease = managed->context;
    if (--lease->sharers > 0 || !Py_IsInitialized()) return;
    const PyGILState_STATE state = PyGILState_Ensure();
    free_lease(lease);
    PyGILState_Release(state);
}

dl_versioned *py_begin_lease(py_lease **list, PyObject *tensor) {
    py_lease *lease = PyMem_Malloc(sizeof *lease);
    if (!lease) return (dl_versioned *)PyErr_NoMemory();
    lease->managed = (dl_versioned){.major = DL_MAJOR, .context = lease, .deleter = give_up};
    Py_INCREF(tensor);
    lease->held = tensor;
    lease->secured = false;
    atomic_init(&lease->sharers, 2);
    lease->next = *list;
    *list = lease;
    return &lease->managed;
}

/* If the storage cannot be had, the tensor stays held. */
static void secure(py_lease *lease) {
    static PyObject *method;
    if (lease->secured) return;
    if (!method) method = PyUnicode_InternFromString("untyped_storage");
    PyObject *tensor = lease->held;
    PyObject *storage = method ? PyObject_CallMethodObjArgs(tensor, method, NULL) : NULL;
    lease->secured = true;
    if (!storage) {
        PyErr_Clear();
        return;
    }
    lease->held = storage;
    Py_DECREF(tensor);
}

void py_secure_leases(py_lease *list) {
    for (; list; list = list->next) secure(list);
}

void py_end_leases(py_lease *list, bool on_any_device) {
    for (py_lease *lease = list, *next; lease; lease = next) {
        next = lease->next;
        const bool used = lease->sharers > 1;
        if (used && (on_any_device || lease->managed.tensor.device_type == DL_CPU)) secure(lease);
        if (!used || --lease->sharers == 0) free_lease(lease);
    }
}
