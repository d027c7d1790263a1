/* A hold on a PyTorch tensor's memory.
 *
 * PyTorch's own DLPack export holds the tensor and not its storage, which `t.data = ...` frees, as
 * does a module's `to` or `half`. A lease holds the tensor during a call, which costs less than
 * that export, and the storage from the call's end on if an array is still on it. */
#ifndef TENON_PYTHON_BASE_LEASE_H
#define TENON_PYTHON_BASE_LEASE_H

#include "base/errors.h"
#include "shared/dlpack_abi.h"

typedef struct py_lease py_lease;

/* Adds a lease to a call's list, and returns its DLPack tensor for the caller to describe. The
 * deleter must be called once, on any thread. */
dl_versioned *py_begin_lease(py_lease **list, PyObject *tensor);
/* Makes the leases hold their storages now. */
void py_secure_leases(py_lease *list);
/* Comes after the call has released its arrays. A GPU's memory is still in use then, by the queued
 * work if by nothing else, so its storages are held only `on_any_device`. */
void py_end_leases(py_lease *list, bool on_any_device);

#endif
