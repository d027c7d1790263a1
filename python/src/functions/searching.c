/* Sorting, searching and sets. */
#include "calls.h"

PyObject *py_sort(py_call *call, const tn_array *x, int axis, bool descending, bool stable) {
    return PY_NEW(call, tn_sort(x, axis, descending, stable));
}

PyObject *py_argsort(py_call *call, const tn_array *x, int axis, bool descending, bool stable) {
    return PY_NEW(call, tn_argsort(x, axis, descending, stable));
}

PyObject *py_top_k(py_call *call, const tn_array *x, int64_t k, int axis, bool largest) {
    static py_result top_k = {.name = "TopK"};
    tn_array *results[2];
    if (!PY_RUN(call, tn_top_k(&results[0], &results[1], x, k, axis, largest))) return NULL;
    return py_wrap_named(&top_k, 2, results);
}

PyObject *py_searchsorted(py_call *call, const tn_array *x, const tn_array *values, int side,
                          const tn_array *sorter) {
    return PY_NEW(call, tn_searchsorted(x, values, side, sorter));
}

PyObject *py_nonzero(py_call *call, const tn_array *x) {
    tn_array *results[TN_MAX_DIMS];
    return PY_RUN(call, tn_nonzero(results, x)) ? py_wrap_all((size_t)tn_ndim(x), results) : NULL;
}

PyObject *py_isin(py_call *call, const tn_array *a, const tn_array *b, bool invert) {
    return PY_NEW(call, tn_isin(a, b, invert));
}

PyObject *py_unique_values(py_call *call, const tn_array *x) {
    return PY_NEW(call, tn_unique_values(x));
}

static py_result unique_counts = {.name = "UniqueCounts"},
                 unique_inverse = {.name = "UniqueInverse"}, unique_all = {.name = "UniqueAll"};

PyObject *py_unique_counts(py_call *call, const tn_array *x) {
    tn_array *results[2];
    if (!PY_RUN(call, tn_unique_counts(&results[0], &results[1], x))) return NULL;
    return py_wrap_named(&unique_counts, 2, results);
}

PyObject *py_unique_inverse(py_call *call, const tn_array *x) {
    tn_array *results[2];
    if (!PY_RUN(call, tn_unique_inverse(&results[0], &results[1], x))) return NULL;
    return py_wrap_named(&unique_inverse, 2, results);
}

PyObject *py_unique_all(py_call *call, const tn_array *x) {
    tn_array *results[4];
    if (!PY_RUN(call, tn_unique_all(&results[0], &results[1], &results[2], &results[3], x)))
        return NULL;
    return py_wrap_named(&unique_all, 4, results);
}
