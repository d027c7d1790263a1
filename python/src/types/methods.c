/* The methods and attributes that an Array has because NumPy's arrays do, with NumPy's parameters.
 * Each is little more than a function of functions/; tenon/_methods.py has the rest. */
#include "calls.h"
#include "import/nested.h"
#include "types/slots.h"

#include <stdlib.h>

/* ---- Reductions and scans */

/* The array, in the floating dtype that a statistic is asked to be computed in. */
static const tn_array *computed_in(py_call *call, PyObject *self, tn_dtype dtype) {
    const tn_array *x = py_operand(call, self);
    if (dtype == TN_DEFAULT_DTYPE || dtype == tn_dtype_of(x)) return x;
    if (tn_isdtype(dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING))
        return py_hold(call, PY_MAKE(call, tn_astype(x, dtype)));
    py_fail(call, PyExc_TypeError, "dtype must be a floating one, not %s", tn_dtype_name(dtype));
    return NULL;
}

PyObject *py_array_sum(py_call *call, PyObject *self, const py_axes *axis, tn_dtype dtype,
                       bool keepdims, tn_array *out) {
    return py_sum(call, py_operand(call, self), axis, dtype, keepdims, out);
}

PyObject *py_array_prod(py_call *call, PyObject *self, const py_axes *axis, tn_dtype dtype,
                        tn_array *out, bool keepdims) {
    return py_prod(call, py_operand(call, self), axis, dtype, keepdims, out);
}

PyObject *py_array_min(py_call *call, PyObject *self, const py_axes *axis, bool keepdims,
                       tn_array *out) {
    return py_min(call, py_operand(call, self), axis, keepdims, out);
}

PyObject *py_array_max(py_call *call, PyObject *self, const py_axes *axis, bool keepdims,
                       tn_array *out) {
    return py_max(call, py_operand(call, self), axis, keepdims, out);
}

PyObject *py_array_all(py_call *call, PyObject *self, const py_axes *axis, bool keepdims,
                       tn_array *out) {
    return py_all(call, py_operand(call, self), axis, keepdims, out);
}

PyObject *py_array_any(py_call *call, PyObject *self, const py_axes *axis, bool keepdims,
                       tn_array *out) {
    return py_any(call, py_operand(call, self), axis, keepdims, out);
}

PyObject *py_array_mean(py_call *call, PyObject *self, const py_axes *axis, bool keepdims,
                        tn_dtype dtype, tn_array *out) {
    const tn_array *x = computed_in(call, self, dtype);
    return x ? py_mean(call, x, axis, keepdims, out) : NULL;
}

PyObject *py_array_var(py_call *call, PyObject *self, const py_axes *axis, tn_dtype dtype,
                       tn_array *out, double ddof, bool keepdims) {
    const tn_array *x = computed_in(call, self, dtype);
    return x ? py_var(call, x, axis, ddof, keepdims, out) : NULL;
}

PyObject *py_array_std(py_call *call, PyObject *self, const py_axes *axis, tn_dtype dtype,
                       tn_array *out, double ddof, bool keepdims) {
    const tn_array *x = computed_in(call, self, dtype);
    return x ? py_std(call, x, axis, ddof, keepdims, out) : NULL;
}

PyObject *py_array_argmax(py_call *call, PyObject *self, int axis, tn_array *out, bool keepdims) {
    return py_argmax(call, py_operand(call, self), axis, keepdims, out);
}

PyObject *py_array_argmin(py_call *call, PyObject *self, int axis, tn_array *out, bool keepdims) {
    return py_argmin(call, py_operand(call, self), axis, keepdims, out);
}

/* The array, flattened for TN_FLAT, which then becomes 0. NumPy takes a 0-d one as 1-d here. */
static const tn_array *along(py_call *call, PyObject *self, int *axis) {
    const tn_array *x = py_operand(call, self);
    const bool flat = *axis == TN_FLAT;
    if (flat) *axis = 0;
    if (tn_ndim(x) == 1 || (!flat && tn_ndim(x) > 0)) return x;
    return py_hold(call, PY_MAKE(call, tn_reshape(x, TN_DIMS(-1))));
}

PyObject *py_array_cumsum(py_call *call, PyObject *self, int axis, tn_dtype dtype, tn_array *out) {
    const tn_array *x = along(call, self, &axis);
    return x ? py_cumulative_sum(call, x, axis, dtype, false, out) : NULL;
}

PyObject *py_array_cumprod(py_call *call, PyObject *self, int axis, tn_dtype dtype, tn_array *out) {
    const tn_array *x = along(call, self, &axis);
    return x ? py_cumulative_prod(call, x, axis, dtype, false, out) : NULL;
}

/* ---- Sorting and searching. Every sort is stable, and so is right for each `kind`. */

static bool check_no_fields(py_call *call, PyObject *order) {
    return !order || py_fail(call, PyExc_ValueError, "order must be None: no dtype has fields");
}

PyObject *py_array_argsort(py_call *call, PyObject *self, int axis, int kind, PyObject *order,
                           PyObject *stable) {
    const tn_array *x = check_no_fields(call, order) ? along(call, self, &axis) : NULL;
    return x ? py_argsort(call, x, axis, false, true) : NULL;
}

PyObject *py_array_sort(py_call *call, PyObject *self, int axis, int kind, PyObject *order,
                        PyObject *stable) {
    tn_array *x = py_operand(call, self);
    if (!check_no_fields(call, order)) return NULL;
    if (py_is_known_read_only(x))
        return py_fail(call, PyExc_ValueError, "the array is read-only; tenon.sort gives a copy");
    const tn_array *sorted = py_hold(call, PY_MAKE(call, tn_sort(x, axis, false, true)));
    return sorted ? PY_DO(call, tn_assign(x, sorted)) : NULL;
}

PyObject *py_array_nonzero(py_call *call, PyObject *self) {
    return py_nonzero(call, py_operand(call, self));
}

/* These two convert their operands after the array has been counted, so that a list goes to its
 * device. */
PyObject *py_array_searchsorted(py_call *call, PyObject *self, PyObject *v, int side,
                                PyObject *sorter) {
    const tn_array *x = py_operand(call, self), *values = NULL, *order = tn_none();
    if (!py_to_operand(call, "v", v, &values) ||
        (call->huge_integers &&
         !py_admit_huge(call, TN_DEFAULT_DTYPE, NULL, TN_ARRAYS(x, values))) ||
        (sorter && !py_to_operand(call, "sorter", sorter, &order)))
        return NULL;
    return py_searchsorted(call, x, values, side, order);
}

PyObject *py_array_repeat(py_call *call, PyObject *self, PyObject *repeats, int axis) {
    const tn_array *x = py_operand(call, self), *counts = NULL;
    if (!py_to_operand(call, "repeats", repeats, &counts)) return NULL;
    if (call->huge_integers)
        return py_fail(call, PyExc_OverflowError, "repeats does not fit 64 bits");
    return py_repeat(call, x, counts, axis);
}

PyObject *py_array_take(py_call *call, PyObject *self, PyObject *indices, int axis, tn_array *out,
                        int mode) {
    static const char *const modes[] = {"raise", "wrap", "clip"};
    const tn_array *x = py_operand(call, self), *places = NULL;
    if (mode == 0 && !out && tn_ndim(x) > 0 && (py_is_array(indices) || PyList_Check(indices))) {
        if (!py_to_operand(call, "indices", indices, &places)) return NULL;
        if (tn_dtype_of(places) != TN_BOOL) return py_take(call, x, places, axis);
    }
    return py_call_python("tenon._methods", "take_in_general", "(OONOs)", self, indices,
                          axis == TN_FLAT ? py_share(Py_None) : PyLong_FromLong(axis),
                          out ? call->out : Py_None, modes[mode]);
}

/* ---- Orders and axes */

enum { ORDER_C, ORDER_F, ORDER_A, ORDER_K };

/* x, or a view whose row-major order is that order of x's elements. */
static const tn_array *in_order(py_call *call, const tn_array *x, int order) {
    if (order == ORDER_C || (order != ORDER_F && py_is_dense(x, TN_ROW_MAJOR))) return x;
    if (order == ORDER_F || py_is_dense(x, TN_COLUMN_MAJOR))
        return py_hold(call, py_reversed_axes(x));
    if (order == ORDER_A) return x;
    const int64_t *strides = tn_strides(x);
    int axes[TN_MAX_DIMS] = {0};
    for (int axis = 0; axis < tn_ndim(x); axis++) {
        int place = axis;
        for (; place > 0 && llabs(strides[axes[place - 1]]) < llabs(strides[axis]); place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return py_hold(call, tn_permute_dims(x, tn_ndim(x), axes));
}

static PyObject *flattened(py_call *call, PyObject *self, int order, bool copy) {
    static const py_shape flat = {1, {-1}};
    const tn_array *x = in_order(call, py_operand(call, self), order);
    if (!x) return NULL;
    return py_reshape(call, x, &flat,
                      copy || !py_is_dense(x, TN_ROW_MAJOR) ? TN_COPY_ALWAYS : TN_COPY_NEVER);
}

PyObject *py_array_ravel(py_call *call, PyObject *self, int order) {
    return flattened(call, self, order, false);
}

PyObject *py_array_flatten(py_call *call, PyObject *self, int order) {
    return flattened(call, self, order, true);
}

PyObject *py_array_tobytes(py_call *call, PyObject *self, int order) {
    const tn_array *x = py_operand(call, self);
    if (!py_may_read(call->function, x, false)) return NULL;
    x = in_order(call, x, order);
    if (!x) return NULL;
    const size_t size = (size_t)tn_size(x) * tn_dtype_size(tn_dtype_of(x));
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    char *data = bytes ? PyBytes_AsString(bytes) : NULL;
    if (data && !PY_RUN(call, tn_to_host(data, size, x, TN_ROW_MAJOR))) Py_CLEAR(bytes);
    return bytes;
}

PyObject *py_array_swapaxes(py_call *call, PyObject *self, int axis1, int axis2) {
    const tn_array *x = py_array_of(self);
    const int ndim = tn_ndim(x);
    const bool first_fits = axis1 >= -ndim && axis1 < ndim;
    if (!first_fits || axis2 < -ndim || axis2 >= ndim)
        return py_fail(call, py_axis_error, "%s is %d, but the array has %d axes",
                       first_fits ? "axis2" : "axis1", first_fits ? axis2 : axis1, ndim);
    if (axis1 < 0) axis1 += ndim;
    if (axis2 < 0) axis2 += ndim;
    int axes[TN_MAX_DIMS];
    for (int i = 0; i < ndim; i++) axes[i] = i;
    axes[axis1] = axis2;
    axes[axis2] = axis1;
    return py_wrap(tn_permute_dims(x, ndim, axes));
}

/* ---- Elements and their parts */

PyObject *py_array_fill(py_call *call, PyObject *self, PyObject *value) {
    if (!py_is_number(value)) {
        const tn_array *x = NULL;
        if (!py_to_operand(call, "value", value, &x)) return NULL;
        if (tn_ndim(x) > 0)
            return py_fail(call, PyExc_ValueError,
                           "value must be one number, but has %d axes; write x[...] = value",
                           tn_ndim(x));
    }
    return py_setitem(self, Py_Ellipsis, value) == 0 ? py_share(Py_None) : NULL;
}

static bool is_complex(PyObject *self) {
    return tn_isdtype(tn_dtype_of(py_array_of(self)), TN_KIND_COMPLEX_FLOATING);
}

PyObject *py_array_conj(py_call *call, PyObject *self) {
    return is_complex(self) ? py_conj(call, py_operand(call, self), NULL) : py_share(self);
}

PyObject *py_array_conjugate(py_call *call, PyObject *self) { return py_array_conj(call, self); }

PyObject *py_array_get_real(PyObject *self, void *closure) {
    return is_complex(self) ? py_wrap(tn_real_view(py_array_of(self))) : py_share(self);
}

PyObject *py_array_get_imag(PyObject *self, void *closure) {
    return py_wrap(tn_imag_view(py_array_of(self)));
}

static int set_part(PyObject *self, const char *name, getter view_of, PyObject *value) {
    if (!value) {
        PyErr_Format(PyExc_AttributeError, "%s: an array's part cannot be deleted", name);
        return -1;
    }
    PyObject *part = view_of(self, NULL);
    const int status = part ? py_setitem(part, Py_Ellipsis, value) : -1;
    Py_XDECREF(part);
    return status;
}

int py_array_set_real(PyObject *self, PyObject *value, void *closure) {
    return set_part(self, "real", py_array_get_real, value);
}

int py_array_set_imag(PyObject *self, PyObject *value, void *closure) {
    if (!value || is_complex(self)) return set_part(self, "imag", py_array_get_imag, value);
    PyErr_Format(PyExc_TypeError, "imag: an array of %s has no imaginary part to set",
                 tn_dtype_name(tn_dtype_of(py_array_of(self))));
    return -1;
}
