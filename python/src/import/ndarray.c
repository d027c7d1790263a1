/* Finding NumPy, and making arrays from the fields of its own.
 *
 * A reference to an ndarray protects its memory as well as a buffer does: NumPy counts no exports,
 * and `resize` refuses by the count of references. The shape and strides are copied under the GIL.
 */
#include "import/ndarray.h"

/* The built-in dtypes of each ABI, as far as the names of the fields that one may have. */
typedef struct {
    py_numpy_dtype common;
    int size, alignment;
    void *subarray, *fields, *names;
} dtype_of_abi_1;

typedef struct {
    py_numpy_dtype common;
    uint64_t flags;
    Py_ssize_t size, alignment;
    void *metadata;
    Py_hash_t hash;
    void *reserved[2], *subarray, *fields, *names;
} dtype_of_abi_2;

enum { ABI_1 = 0x01000009, ABI_2 = 0x02000000 };
enum { SLOT_OF_ABI = 0, SLOT_OF_ARRAY_TYPE = 2 }; /* in the table of NumPy's C API */

/* By NumPy's number for each. The gaps are long doubles, objects, text, records and dates. */
static const uint8_t dtypes[] = {
    [0] = TN_BOOL,
    [1] = TN_INT8,
    [2] = TN_UINT8,
    [3] = TN_INT16,
    [4] = TN_UINT16,
    [5] = TN_INT32,
    [6] = TN_UINT32,
    [7] = sizeof(long) == 8 ? TN_INT64 : TN_INT32,
    [8] = sizeof(long) == 8 ? TN_UINT64 : TN_UINT32,
    [9] = TN_INT64,
    [10] = TN_UINT64,
    [11] = TN_FLOAT32,
    [12] = TN_FLOAT64,
    [14] = TN_COMPLEX64,
    [15] = TN_COMPLEX128,
    [23] = TN_FLOAT16,
};

PyTypeObject *py_ndarray_type;
static size_t offset_of_names;

static void *const *api_of(const char *module_name) {
    PyObject *name = PyUnicode_FromString(module_name);
    PyObject *module = name ? PyImport_GetModule(name) : NULL;
    PyObject *capsule = module ? PyObject_GetAttrString(module, "_ARRAY_API") : NULL;
    void *const *table = capsule ? (void *const *)PyCapsule_GetPointer(capsule, NULL) : NULL;
    PyErr_Clear();
    Py_XDECREF(capsule);
    Py_XDECREF(module);
    Py_XDECREF(name);
    return table;
}

void py_look_for_numpy(void) {
    if (py_ndarray_type) return;
    void *const *table = api_of("numpy._core._multiarray_umath");
    if (!table) table = api_of("numpy.core._multiarray_umath");
    if (!table) return;
    unsigned (*abi_version)(void);
    memcpy((void *)&abi_version, (const void *)&table[SLOT_OF_ABI], sizeof abi_version);
    const unsigned abi = abi_version();
    if (abi != ABI_1 && abi != ABI_2) return;
    offset_of_names =
        abi == ABI_1 ? offsetof(dtype_of_abi_1, names) : offsetof(dtype_of_abi_2, names);
    py_ndarray_type = (PyTypeObject *)py_share(table[SLOT_OF_ARRAY_TYPE]);
}

tn_dtype py_dtype_from_numpy(const py_numpy_dtype *dtype) {
    const bool plain = (unsigned)dtype->number < sizeof dtypes &&
                       dtype->byte_order != (PY_LITTLE_ENDIAN ? '>' : '<') &&
                       !*(void *const *)((const char *)dtype + offset_of_names);
    return plain ? dtypes[dtype->number] : TN_DEFAULT_DTYPE;
}

/* Gives the strides in elements of an array that has some and is not row-major, and the bytes that
 * it spans. Those are 0 if a stride is negative or no multiple of the size. */
static size_t find_strides(int64_t *strides, const py_ndarray *array, Py_ssize_t size) {
    const int shift = __builtin_ctzll((unsigned long long)size);
    size_t bytes = (size_t)size;
    Py_ssize_t dense = size;
    for (int i = 0; i < array->ndim; i++) {
        /* As in NumPy's buffers, a dense array's axes of extent 1 get the usual strides. */
        const Py_ssize_t stride = array->flags & PY_NUMPY_COLUMN_MAJOR ? dense : array->strides[i];
        if (stride < 0 || stride & (size - 1)) return 0;
        strides[i] = stride >> shift;
        bytes += (size_t)(array->shape[i] - 1) * (size_t)stride;
        dense *= array->shape[i];
    }
    return bytes;
}

/* Runs on any thread, with or without the GIL. Once the interpreter is ending, the object is left.
 */
static void let_go(void *object) {
    if (!Py_IsInitialized()) return;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF((PyObject *)object);
    PyGILState_Release(state);
}

py_outcome py_import_ndarray(py_call *call, PyObject *object, tn_array **x) {
    const py_ndarray *array = (const py_ndarray *)object;
    const int ndim = array->ndim;
    const tn_dtype dtype = py_dtype_from_numpy(array->dtype);
    if (!dtype || ndim > TN_MAX_DIMS || array->flags & PY_NUMPY_WARNS_ON_WRITE ||
        (uintptr_t)array->data & (py_part_size(dtype) - 1))
        return PY_DECLINED;

    /* NumPy sees to it that the product of the extents above 0 fits. */
    int64_t shape[TN_MAX_DIMS], strides[TN_MAX_DIMS], count = 1;
    for (int i = 0; i < ndim; i++) count *= shape[i] = array->shape[i];
    tn_array *made = NULL;
    if (PY_UNLIKELY(count == 0)) {
        made = tn_empty(ndim, shape, dtype, TN_ROW_MAJOR, py_cpu);
    } else {
        const Py_ssize_t size = (Py_ssize_t)tn_dtype_size(dtype);
        const bool strided = !(array->flags & PY_NUMPY_ROW_MAJOR);
        const tn_memory memory = {
            .struct_size = sizeof memory,
            .device = py_cpu,
            .handle = array->data,
            .bytes = strided ? find_strides(strides, array, size) : (size_t)(count * size),
            .flags = array->flags & PY_NUMPY_WRITABLE ? 0 : TN_MEMORY_READ_ONLY,
            .release = let_go,
            .context = object};
        if (memory.bytes == 0) return PY_DECLINED;
        made = tn_wrap(&memory, ndim, shape, strided ? strides : NULL, dtype);
        if (made) Py_INCREF(object);
    }
    *x = py_hold(call, made);
    return *x ? PY_CONVERTED : PY_FAILED;
}
