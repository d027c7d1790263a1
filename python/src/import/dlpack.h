/* DLPack's Python protocol: what its two directions share, and import. */
#ifndef TENON_PYTHON_IMPORT_DLPACK_H
#define TENON_PYTHON_IMPORT_DLPACK_H

#include "arguments/convert.h"
#include "import/foreign.h"
#include "shared/dlpack_abi.h"

#define PY_VERSIONED_CAPSULE "dltensor_versioned"
#define PY_LEGACY_CAPSULE "dltensor"

/* The protocol's numbers for CUDA's legacy default stream, and for no synchronisation. */
enum { PY_LEGACY_STREAM = 1, PY_NO_STREAM = -1 };

/* The protocol passes a CUstream as an integer. */
static inline void *py_stream_handle(int64_t number) { return (void *)(intptr_t)number; }

/* Imports by __dlpack__. With to_host, memory that Tenon cannot reach is asked for as a copy. */
bool py_import_by_method(py_call *call, PyObject *object, const py_traits *traits, bool to_host,
                         py_import *import);

/* Notes that a library lends the call memory on a GPU. If it has a table, which names its current
 * stream, the call's work runs after what that stream holds. */
bool py_follow_lender(py_call *call, const dl_exchange *table, tn_device *device);

#endif
