/* An array as an exporter of the buffer protocol. */
#include "import/foreign.h"
#include "types/slots.h"

static bool asks(int flags, int request) { return (flags & request) == request; }

/* Why x cannot meet a request, or NULL if it can. */
static const char *refusal(const tn_array *x, int flags) {
    if (tn_device_of(x) != py_cpu) return "the array is on a GPU; move it with to_device(\"cpu\")";
    if (asks(flags, PyBUF_FORMAT) && !py_formats[tn_dtype_of(x)])
        return "no format stands for bfloat16";
    if (asks(flags, PyBUF_WRITABLE) && py_is_read_only(x)) return "the array is read-only";
    if (asks(flags, PyBUF_C_CONTIGUOUS) || !asks(flags, PyBUF_STRIDES))
        return py_is_dense(x, TN_ROW_MAJOR) ? NULL : "the array is not dense in row-major order";
    if (asks(flags, PyBUF_F_CONTIGUOUS) && !py_is_dense(x, TN_COLUMN_MAJOR))
        return "the array is not dense in column-major order";
    if (asks(flags, PyBUF_ANY_CONTIGUOUS) && !py_is_dense(x, TN_ROW_MAJOR) &&
        !py_is_dense(x, TN_COLUMN_MAJOR))
        return "the array is not dense";
    return NULL;
}

int py_get_buffer(PyObject *self, Py_buffer *view, int flags) {
    const tn_array *x = py_array_of(self);
    view->obj = NULL;
    if (!py_may_read("buffer", x, true)) return -1;
    const char *reason = refusal(x, flags);
    if (reason) {
        PyErr_Format(PyExc_BufferError, "no buffer: %s", reason);
        return -1;
    }
    int ndim = tn_ndim(x);
    Py_ssize_t itemsize = (Py_ssize_t)tn_dtype_size(tn_dtype_of(x));
    Py_ssize_t *dims = PyMem_Malloc(2 * (size_t)ndim * sizeof *dims);
    if (!dims) {
        PyErr_NoMemory();
        return -1;
    }
    for (int i = 0; i < ndim; i++) {
        dims[i] = tn_shape(x)[i];
        dims[ndim + i] = (Py_ssize_t)((size_t)tn_strides(x)[i] * (size_t)itemsize);
    }
    *view =
        (Py_buffer){.buf = tn_data(x),
                    .obj = py_share(self),
                    .len = tn_size(x) * itemsize,
                    .itemsize = itemsize,
                    .readonly = py_is_read_only(x),
                    .ndim = asks(flags, PyBUF_ND) ? ndim : 1,
                    .format = asks(flags, PyBUF_FORMAT) ? (char *)py_formats[tn_dtype_of(x)] : NULL,
                    .shape = asks(flags, PyBUF_ND) && ndim ? dims : NULL,
                    .strides = asks(flags, PyBUF_STRIDES) && ndim ? dims + ndim : NULL,
                    .internal = dims};
    return 0;
}

void py_release_buffer(PyObject *self, Py_buffer *view) { PyMem_Free(view->internal); }
