/* Joining and splitting lists of arrays. */
#include "calls.h"

PyObject *py_concat(py_call *call, const py_list *arrays, int axis, tn_array *out) {
    return PY_EITHER(call, out, tn_concat, tn_concat_into, arrays->count, arrays->arrays, axis);
}

PyObject *py_stack(py_call *call, const py_list *arrays, int axis, tn_array *out) {
    return PY_EITHER(call, out, tn_stack, tn_stack_into, arrays->count, arrays->arrays, axis);
}

PyObject *py_split_into(py_call *call, const py_list *outs, const tn_array *x, int axis) {
    return PY_DO(call, tn_split_into(outs->count, outs->arrays, x, axis));
}

PyObject *py_stack_padded(py_call *call, const py_list *arrays, const tn_array *fill,
                          tn_array *out) {
    return PY_EITHER(call, out, tn_stack_padded, tn_stack_padded_into, arrays->count,
                     arrays->arrays, fill);
}

PyObject *py_unstack_padded_into(py_call *call, const py_list *outs, const tn_array *x) {
    return PY_DO(call, tn_unstack_padded_into(outs->count, outs->arrays, x));
}
