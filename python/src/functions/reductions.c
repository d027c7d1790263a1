/* Reductions and scans. */
#include "calls.h"

/* A sum, product or scan into `out` computes in out's dtype. */
static bool check_dtype(py_call *call, tn_dtype dtype, const tn_array *out) {
    if (!dtype || dtype == tn_dtype_of(out)) return true;
    return py_fail(call, PyExc_TypeError, "dtype is %s, but out has dtype %s", tn_dtype_name(dtype),
                   tn_dtype_name(tn_dtype_of(out)));
}

/* The standard lets a scan omit its axis only where there is no choice. */
static bool check_axis(py_call *call, const tn_array *x, int axis) {
    if (axis != TN_FLAT || tn_ndim(x) <= 1) return true;
    return py_fail(call, PyExc_ValueError, "axis is required, because x has %d axes", tn_ndim(x));
}

PyObject *py_sum(py_call *call, const tn_array *x, const py_axes *axis, tn_dtype dtype,
                 bool keepdims, tn_array *out) {
    if (!out) return PY_NEW(call, tn_sum(x, PY_AXES(axis), dtype, keepdims));
    if (!check_dtype(call, dtype, out)) return NULL;
    return PY_INTO(call, tn_sum_into(out, x, PY_AXES(axis), keepdims));
}

PyObject *py_prod(py_call *call, const tn_array *x, const py_axes *axis, tn_dtype dtype,
                  bool keepdims, tn_array *out) {
    if (!out) return PY_NEW(call, tn_prod(x, PY_AXES(axis), dtype, keepdims));
    if (!check_dtype(call, dtype, out)) return NULL;
    return PY_INTO(call, tn_prod_into(out, x, PY_AXES(axis), keepdims));
}

PyObject *py_max(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                 tn_array *out) {
    return PY_EITHER(call, out, tn_max, tn_max_into, x, PY_AXES(axis), keepdims);
}

PyObject *py_min(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                 tn_array *out) {
    return PY_EITHER(call, out, tn_min, tn_min_into, x, PY_AXES(axis), keepdims);
}

PyObject *py_mean(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                  tn_array *out) {
    return PY_EITHER(call, out, tn_mean, tn_mean_into, x, PY_AXES(axis), keepdims);
}

PyObject *py_all(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                 tn_array *out) {
    return PY_EITHER(call, out, tn_all, tn_all_into, x, PY_AXES(axis), keepdims);
}

PyObject *py_any(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                 tn_array *out) {
    return PY_EITHER(call, out, tn_any, tn_any_into, x, PY_AXES(axis), keepdims);
}

PyObject *py_count_nonzero(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                           tn_array *out) {
    return PY_EITHER(call, out, tn_count_nonzero, tn_count_nonzero_into, x, PY_AXES(axis),
                     keepdims);
}

PyObject *py_median(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims) {
    return PY_NEW(call, tn_median(x, PY_AXES(axis), keepdims));
}

PyObject *py_var(py_call *call, const tn_array *x, const py_axes *axis, double correction,
                 bool keepdims, tn_array *out) {
    return PY_EITHER(call, out, tn_var, tn_var_into, x, PY_AXES(axis), correction, keepdims);
}

PyObject *py_std(py_call *call, const tn_array *x, const py_axes *axis, double correction,
                 bool keepdims, tn_array *out) {
    return PY_EITHER(call, out, tn_std, tn_std_into, x, PY_AXES(axis), correction, keepdims);
}

PyObject *py_argmax(py_call *call, const tn_array *x, int axis, bool keepdims, tn_array *out) {
    return PY_EITHER(call, out, tn_argmax, tn_argmax_into, x, axis, keepdims);
}

PyObject *py_argmin(py_call *call, const tn_array *x, int axis, bool keepdims, tn_array *out) {
    return PY_EITHER(call, out, tn_argmin, tn_argmin_into, x, axis, keepdims);
}

PyObject *py_cumulative_sum(py_call *call, const tn_array *x, int axis, tn_dtype dtype,
                            bool include_initial, tn_array *out) {
    if (!check_axis(call, x, axis) || (out && !check_dtype(call, dtype, out))) return NULL;
    return out ? PY_INTO(call, tn_cumulative_sum_into(out, x, axis, include_initial))
               : PY_NEW(call, tn_cumulative_sum(x, axis, dtype, include_initial));
}

PyObject *py_cumulative_prod(py_call *call, const tn_array *x, int axis, tn_dtype dtype,
                             bool include_initial, tn_array *out) {
    if (!check_axis(call, x, axis) || (out && !check_dtype(call, dtype, out))) return NULL;
    return out ? PY_INTO(call, tn_cumulative_prod_into(out, x, axis, include_initial))
               : PY_NEW(call, tn_cumulative_prod(x, axis, dtype, include_initial));
}

PyObject *py_diff(py_call *call, const tn_array *x, int axis, int64_t n, const tn_array *prepend,
                  const tn_array *append) {
    py_expect(call, (double)tn_size(x) * (double)n);
    return PY_NEW(call, tn_diff(x, axis, n, prepend, append));
}

PyObject *py_softmax(py_call *call, const tn_array *x, int axis, tn_array *out) {
    return PY_EITHER(call, out, tn_softmax, tn_softmax_into, x, axis);
}

PyObject *py_log_softmax(py_call *call, const tn_array *x, int axis, tn_array *out) {
    return PY_EITHER(call, out, tn_log_softmax, tn_log_softmax_into, x, axis);
}

PyObject *py_logsumexp(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                       tn_array *out) {
    return PY_EITHER(call, out, tn_logsumexp, tn_logsumexp_into, x, PY_AXES(axis), keepdims);
}
