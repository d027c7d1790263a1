/* Lists of NumPy's arrays or PyTorch's tensors that are small, alike and row-major on the host.
 * Making an array of each would cost several times its copy, so such a list is taken as addresses
 * and lengths. */
#ifndef TENON_PYTHON_IMPORT_DENSE_H
#define TENON_PYTHON_IMPORT_DENSE_H

#include "import/foreign.h"

/* In place of an axis: the pieces have one shape, and each has the length 1. */
enum { PY_NO_AXIS = TN_FLAT + 1 };

typedef struct {
    size_t count;
    void **data;
    int64_t *lengths; /* along the axis, or for TN_FLAT the sizes */
    int64_t total, longest;
    int axis;       /* no longer negative, if it is an axis */
    tn_dtype dtype; /* of every piece */
    py_shape shape; /* of the first */
} py_dense_list;

/* Describes a plain list or tuple whose pieces differ only along an axis, and are not all empty.
 * It declines any other, without saying why, and every list while a function is recorded.
 *
 * The call then holds the pieces if it is long, and otherwise `borrows` them: it keeps the GIL, and
 * no Python code may run before the last use of the addresses. */
py_outcome py_to_dense_list(py_call *call, PyObject *items, int axis, bool outputs,
                            py_dense_list *list);

#endif
