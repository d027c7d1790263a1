/* NumPy's arrays, read from their fields, which costs a fraction of asking for a buffer. Nothing of
 * NumPy's is included or imported: its ABI version says how the fields lie. */
#ifndef TENON_PYTHON_IMPORT_NDARRAY_H
#define TENON_PYTHON_IMPORT_NDARRAY_H

#include "import/foreign.h"

/* What NumPy's ABIs 1 and 2 have at the start of a dtype, and of an array. */
typedef struct {
    PyObject base;
    PyTypeObject *scalar_type;
    char kind, letter, byte_order, old_flags;
    int number;
} py_numpy_dtype;

typedef struct {
    PyObject base;
    char *data;
    int ndim;
    const Py_ssize_t *shape, *strides; /* strides are in bytes */
    PyObject *owner;
    const py_numpy_dtype *dtype;
    unsigned flags;
} py_ndarray;

enum { PY_NUMPY_ROW_MAJOR = 0x1, PY_NUMPY_COLUMN_MAJOR = 0x2, PY_NUMPY_WRITABLE = 0x400 };
#define PY_NUMPY_WARNS_ON_WRITE 0x80000000U

/* numpy.ndarray, once a NumPy of a known ABI has been found. Until then NULL. */
extern PyTypeObject *py_ndarray_type;

/* Looks among the loaded modules. It raises nothing. */
void py_look_for_numpy(void);

/* A subclass may mean something else by its memory, and does not count. */
static inline bool py_is_ndarray(PyObject *object) { return Py_TYPE(object) == py_ndarray_type; }

/* TN_DEFAULT_DTYPE unless it is one of Tenon's, in the native byte order and without fields. */
tn_dtype py_dtype_from_numpy(const py_numpy_dtype *dtype);

/* The array that py_import_buffer would give, which the call holds and which holds the object. It
 * declines whatever that would copy or refuse. */
py_outcome py_import_ndarray(py_call *call, PyObject *object, tn_array **x);

#endif
