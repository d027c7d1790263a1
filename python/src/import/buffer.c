/* Arrays on the memory of objects that have the buffer protocol. A buffer is returned under the
 * GIL, from whichever thread releases its array. */
#include "import/foreign.h"

/* NumPy makes its int64 from "l" where that has 64 bits, and else its int32. */
const char *const py_formats[TN_COMPLEX128 + 1] = {[TN_BOOL] = "?",
                                                   [TN_INT8] = "b",
                                                   [TN_INT16] = "h",
                                                   [TN_INT32] = sizeof(long) == 4 ? "l" : "i",
                                                   [TN_UINT8] = "B",
                                                   [TN_INT64] = sizeof(long) == 8 ? "l" : "q",
                                                   [TN_UINT16] = "H",
                                                   [TN_UINT64] = sizeof(long) == 8 ? "L" : "Q",
                                                   [TN_UINT32] = sizeof(long) == 4 ? "L" : "I",
                                                   [TN_FLOAT16] = "e",
                                                   [TN_FLOAT32] = "f",
                                                   [TN_FLOAT64] = "d",
                                                   [TN_COMPLEX64] = "Zf",
                                                   [TN_COMPLEX128] = "Zd"};

/* The dtype of a format, or TN_DEFAULT_DTYPE. */
static tn_dtype dtype_of_format(const char *format, Py_ssize_t itemsize) {
    char letter = format[0];
    if (letter == '@' || letter == '=' || letter == '<' || letter == '>' || letter == '!')
        letter = *++format;
    tn_dtype dtype = TN_DEFAULT_DTYPE;
    bool single = letter && !format[1];
    if (single && (letter == 'i' || letter == 'l' || letter == 'q' || letter == 'n'))
        dtype = itemsize == 4 ? TN_INT32 : TN_INT64;
    if (single && (letter == 'I' || letter == 'L' || letter == 'Q' || letter == 'N'))
        dtype = itemsize == 4 ? TN_UINT32 : TN_UINT64;
    for (tn_dtype i = TN_COMPLEX128; !dtype && i >= TN_BOOL; i--)
        if (py_formats[i] && py_formats[i][0] == letter &&
            (single ? !py_formats[i][1] : strcmp(py_formats[i], format) == 0))
            dtype = i;
    return (Py_ssize_t)tn_dtype_size(dtype) == itemsize ? dtype : TN_DEFAULT_DTYPE;
}

/* The rest of this file sees only its first member. */
typedef struct {
    Py_buffer view;
    PyObject *anchor;
} loan;

static Py_buffer *borrow_buffer(PyObject *object, int flags) {
    loan *lent = PyMem_Malloc(sizeof *lent);
    if (!lent) return (Py_buffer *)PyErr_NoMemory();
    lent->anchor = NULL;
    if (PyObject_GetBuffer(object, &lent->view, flags) == 0) return &lent->view;
    PyMem_Free(lent);
    return NULL;
}

/* Runs on any thread, with or without the GIL. Once the interpreter is ending, the exporter may be
 * gone, and the buffer is left. */
static void return_buffer(void *view) {
    if (!Py_IsInitialized()) return;
    PyGILState_STATE state = PyGILState_Ensure();
    if (((loan *)view)->anchor) py_end_loan(((loan *)view)->anchor);
    PyBuffer_Release(view);
    PyMem_Free(view);
    PyGILState_Release(state);
}

/* An array on `bytes` of the buffer's memory, `before` of which precede the first element. It takes
 * over the view, on failure too. */
static tn_array *wrap_buffer(py_call *call, Py_buffer *view, size_t before, size_t bytes,
                             const py_shape *shape, const int64_t *strides, tn_dtype dtype) {
    tn_memory memory = {.struct_size = sizeof memory,
                        .device = py_cpu,
                        .handle = (char *)view->buf - before,
                        .bytes = bytes,
                        .byte_offset = before,
                        .flags = view->readonly ? TN_MEMORY_READ_ONLY : 0,
                        .release = return_buffer,
                        .context = view};
    tn_array *x = tn_wrap(&memory, shape->count, shape->values, strides, dtype);
    if (!x) return_buffer(view);
    return py_hold(call, x);
}

/* A row-major copy in the native byte order. It takes over the view. */
static tn_array *copy_buffer(py_call *call, Py_buffer *view, const py_shape *shape, tn_dtype dtype,
                             bool swapped) {
    tn_array *x = py_hold(call, tn_empty(shape->count, shape->values, dtype, TN_ROW_MAJOR, py_cpu));
    char *data = x ? tn_data(x) : NULL;
    Py_ssize_t bytes = x ? (Py_ssize_t)(tn_size(x) * (int64_t)tn_dtype_size(dtype)) : 0;
    if (x && bytes && PyBuffer_ToContiguous(data, view, bytes, 'C') < 0) x = NULL;
    return_buffer(view);
    Py_ssize_t size = (Py_ssize_t)py_part_size(dtype);
    for (Py_ssize_t start = 0; x && swapped && start < bytes; start += size) {
        for (Py_ssize_t low = start, high = start + size - 1; low < high; low++, high--) {
            char byte = data[low];
            data[low] = data[high];
            data[high] = byte;
        }
    }
    return x;
}

/* NumPy refuses a dtype that has no format, such as a date, with a ValueError. CuPy refuses memory
 * on a GPU with a TypeError, which becomes the BufferError that sends the caller on to DLPack. */
static bool explain_refusal(py_call *call, const char *name, PyObject *object) {
    const bool no_format = PyErr_ExceptionMatches(PyExc_ValueError) && !PyMemoryView_Check(object);
    if (!no_format && !PyErr_ExceptionMatches(PyExc_TypeError)) return false;
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    if (no_format) {
        py_fail(call, PyExc_TypeError, "%s has no dtype of Tenon's: %S", name,
                value ? value : type);
    } else if (PyObject_HasAttrString(object, "__dlpack__")) {
        PyErr_SetString(PyExc_BufferError, "the array has no buffer");
    } else {
        PyErr_Restore(type, value, traceback);
        return false;
    }
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return false;
}

bool py_import_buffer(py_call *call, const char *name, PyObject *object, const py_traits *traits,
                      py_import *import) {
    Py_buffer *view = borrow_buffer(object, PyBUF_RECORDS_RO);
    if (!view) return explain_refusal(call, name, object);
    const char *format = view->format ? view->format : "B";
    bool swapped = PY_LITTLE_ENDIAN ? format[0] == '>' || format[0] == '!' : format[0] == '<';
    tn_dtype dtype = dtype_of_format(format, view->itemsize);
    if (!dtype || view->ndim > TN_MAX_DIMS) {
        if (dtype)
            py_fail(call, PyExc_ValueError, "%s has %d axes, but the most is %d", name, view->ndim,
                    TN_MAX_DIMS);
        else
            py_fail(call, PyExc_TypeError, "%s has elements of format '%.80s', which is no dtype",
                    name, format);
        return_buffer(view);
        return false;
    }

    py_shape shape;
    int64_t strides[TN_MAX_DIMS];
    int shift = __builtin_ctzll((unsigned long long)view->itemsize);
    size_t before = 0, after = (size_t)view->itemsize;
    bool aligned = ((uintptr_t)view->buf & (py_part_size(dtype) - 1)) == 0;
    shape.count = view->ndim;
    for (int i = 0; i < view->ndim; i++) {
        shape.values[i] = view->shape[i];
        if (!view->strides) continue;
        Py_ssize_t stride = view->strides[i];
        strides[i] = stride >> shift;
        if (view->shape[i] < 2) continue;
        aligned &= (stride & (view->itemsize - 1)) == 0;
        size_t span = (size_t)(view->shape[i] - 1) * (size_t)stride;
        if (stride < 0)
            before -= span;
        else
            after += span;
    }
    bool strided = view->strides && view->len;
    import->copied = view->len && (!aligned || (swapped && view->itemsize > 1));
    if (import->copied || !view->len) {
        import->array = copy_buffer(call, view, &shape, dtype, swapped);
        return import->array;
    }
    if (traits->has_attributes && view->obj == object &&
        !py_begin_loan(&((loan *)view)->anchor, object, (char *)view->buf - before)) {
        return_buffer(view);
        return false;
    }
    import->array = wrap_buffer(call, view, before, strided ? before + after : (size_t)view->len,
                                &shape, strided ? strides : NULL, dtype);
    return import->array;
}

tn_array *py_import_bytes(py_call *call, PyObject *object, const py_shape *shape, tn_dtype dtype) {
    Py_buffer *view = borrow_buffer(object, PyBUF_SIMPLE);
    if (!view) return NULL;
    if (py_elements(shape) * (double)tn_dtype_size(dtype) != (double)view->len) {
        py_fail(call, PyExc_ValueError, "%zd bytes do not match the shape and dtype", view->len);
        return_buffer(view);
        return NULL;
    }
    if (view->readonly || !view->len || (uintptr_t)view->buf % py_part_size(dtype))
        return copy_buffer(call, view, shape, dtype, false);
    return wrap_buffer(call, view, 0, (size_t)view->len, shape, NULL, dtype);
}
