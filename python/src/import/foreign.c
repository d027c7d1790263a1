/* Choosing the protocol by which another library's array comes. */
#include "import/foreign.h"

py_outcome py_import_any(py_call *call, const char *name, PyObject *object, py_import *import) {
    if (!PyObject_CheckBuffer(object)) return py_import_dlpack(call, object, import);
    if (py_import_buffer(call, name, object, import)) return PY_CONVERTED;
    /* A type may have a buffer for its host arrays, and DLPack for the others. */
    if (!PyErr_ExceptionMatches(PyExc_BufferError)) return PY_FAILED;
    PyErr_Clear();
    return py_import_dlpack(call, object, import);
}

tn_array *py_bring(py_call *call, const tn_array *x, tn_device *device) {
    if (tn_device_of(x) != device) py_expect_wait(call);
    return py_hold(call, PY_MAKE(call, tn_asarray(x, TN_DEFAULT_DTYPE, device, TN_COPY_IF_NEEDED)));
}
