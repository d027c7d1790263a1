/* Converting an argument to an array or a list of arrays, under the rules of arguments/convert.h.
 */
#ifndef TENON_PYTHON_IMPORT_OPERANDS_H
#define TENON_PYTHON_IMPORT_OPERANDS_H

#include "import/foreign.h"

enum { PY_SHORT_LIST = 512 }; /* arrays whose addresses fit on the stack, in one page */

/* A dtype, or an array's. */
bool py_to_dtype_of(py_call *call, const char *name, PyObject *object, tn_dtype *dtype);

typedef struct {
    size_t count;
    tn_array **arrays;
    tn_array *few[PY_SHORT_LIST];
} py_list;

/* A Python number as a weak scalar, another library's array, or nested lists and tuples. */
py_outcome py_try_operand(py_call *call, const char *name, PyObject *object, const tn_array **x);
bool py_to_other_operand(py_call *call, const char *name, PyObject *object, const tn_array **x);
bool py_to_other_output(py_call *call, const char *name, PyObject *object, tn_array **x);

static inline bool py_to_operand(py_call *call, const char *name, PyObject *object,
                                 const tn_array **x) {
    if (PY_UNLIKELY(!py_is_array(object))) return py_to_other_operand(call, name, object, x);
    *x = py_operand(call, object);
    return true;
}

/* An array on the object's own memory, never on a copy. The object becomes the call's `out`. */
static inline bool py_to_output(py_call *call, const char *name, PyObject *object, tn_array **x) {
    call->out = object;
    if (PY_UNLIKELY(!py_is_array(object))) return py_to_other_output(call, name, object, x);
    *x = py_operand(call, object);
    return true;
}

/* A plain list or tuple itself, or else the items of any iterable but a set or a mapping, as a
 * tuple which the call holds. */
PyObject *py_listed(py_call *call, const char *name, PyObject *object);
/* The most that so many pieces may weigh for the call to keep the GIL, and not hold them. */
int64_t py_room_to_borrow(const py_call *call, size_t count);
/* Such an iterable of operands or of outputs. It may be borrowed: no Python code may run between
 * this and the last use of the list. */
bool py_to_operands(py_call *call, const char *name, PyObject *object, py_list *list);
bool py_to_outputs(py_call *call, const char *name, PyObject *object, py_list *list);
/* Operands whose first extents may differ, so that `[]` can stand for one without rows. */
bool py_to_ragged_operands(py_call *call, const char *name, PyObject *object, py_list *list);

/* An operand that may be any sequence, such as a range. Python's own values become an array on the
 * host, and *listed says whether they were such. */
bool py_to_numbers(py_call *call, const char *name, PyObject *object, const tn_array **x,
                   bool *listed);
/* x, or int64 in place of an empty x: an empty list has no dtype, so it serves as integers. */
const tn_array *py_as_integers(py_call *call, const tn_array *x);

/* An integer past 64 bits is allowed only where the result is floating: by `dtype` if that is
 * given, else by another of the operands or the first of the list (which may be NULL). */
bool py_admit_huge(py_call *call, tn_dtype dtype, const py_list *list, size_t count,
                   tn_array *const *operands);

#endif
