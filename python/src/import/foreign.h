/* Arrays from other libraries' objects. They come by an ndarray's own fields, the buffer protocol,
 * DLPack's C exchange table, __dlpack__ or NumPy's protocols, in that order. The call holds each
 * array that these functions give. */
#ifndef TENON_PYTHON_FOREIGN_H
#define TENON_PYTHON_FOREIGN_H

#include "arguments/convert.h"
#include "import/traits.h"

/* What a conversion that may decline came to. */
typedef enum { PY_FAILED, PY_CONVERTED, PY_DECLINED } py_outcome;

typedef struct {
    tn_dtype cast_to; /* set by a caller that will cast the array, so that nothing is lost before */
    tn_array *array;
    bool copied;   /* because the elements were misaligned or in another byte order */
    bool indirect; /* by NumPy's protocols, so the memory may be the object's or not */
} py_import;

/* The object's own memory, by its fields, the buffer protocol or DLPack. */
py_outcome py_import_any(py_call *call, const char *name, PyObject *object, py_import *import);
/* The same, or else what the object holds according to NumPy's protocols. */
py_outcome py_import_values(py_call *call, const char *name, PyObject *object, py_import *import);

bool py_import_buffer(py_call *call, const char *name, PyObject *object, const py_traits *traits,
                      py_import *import);
/* Declines an object that has neither the exchange table nor __dlpack__. */
py_outcome py_import_dlpack(py_call *call, const char *name, PyObject *object,
                            const py_traits *traits, py_import *import);

/* Each dtype in the struct module's notation, or NULL. */
extern const char *const py_formats[TN_COMPLEX128 + 1];

/* The size of a real number or of one part of a complex one, which is also its alignment. */
static inline size_t py_part_size(tn_dtype dtype) {
    return tn_dtype_size(dtype) >> (dtype == TN_COMPLEX64 || dtype == TN_COMPLEX128);
}

/* An array on the bytes of a dense buffer, or on a copy of them if they are read-only or
 * misaligned. */
tn_array *py_import_bytes(py_call *call, PyObject *object, const py_shape *shape, tn_dtype dtype);

/* Refuses a 0-d x that is NaN or out of range if dtype is an integer one, as a Python number would
 * be. Any other x, and a dtype that is not given, pass. */
bool py_check_fits(py_call *call, const char *name, const tn_array *x, tn_dtype dtype);

/* x itself if it is on the device, else a copy there. */
tn_array *py_bring(py_call *call, const tn_array *x, tn_device *device);

#endif
