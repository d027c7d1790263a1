/* Linear algebra. */
#include "calls.h"

#include <math.h>

static py_result log_determinant = {.name = "LogDeterminant"}, qr = {.name = "QR"},
                 eigensystem = {.name = "Eigensystem"}, svd = {.name = "SVD"},
                 least_squares = {.name = "LeastSquares"};

/* Counts a factorisation of x's matrices, which passes over each about once for each row. */
static void expect_factoring(py_call *call, const tn_array *x) {
    const int ndim = tn_ndim(x);
    if (ndim < 2) return;
    const int64_t *extents = tn_shape(x) + ndim - 2;
    py_expect(call, (double)tn_size(x) * (double)(extents[extents[1] > extents[0]]));
}

/* The same for eigenvalues or singular values. The first such call tells the library where Python's
 * packages have a LAPACK. Looking for that at import would slow every program. */
static bool expect_spectrum(py_call *call, const tn_array *x) {
    static bool suggested;
    expect_factoring(call, x);
    if (suggested) return true;
    PyObject *files = py_hold_object(call, py_call_python("tenon._lapack", "files", "()"));
    if (!files) return false;
    for (Py_ssize_t i = 0; i < PyTuple_Size(files); i++) {
        const char *file = PyBytes_AsString(PyTuple_GetItem(files, i));
        if (!file) return false;
        /* A program that embeds Python may have filled the list with its own choices. */
        if (tn_linalg_suggest_lapack(file) != TN_OK) tn_error_clear();
    }
    suggested = true;
    return true;
}

/* ---- By elimination */

PyObject *py_solve(py_call *call, const tn_array *a, const tn_array *b, int errors) {
    expect_factoring(call, a);
    return PY_NEW(call, tn_linalg_solve(a, b, errors));
}

PyObject *py_solve_triangular(py_call *call, const tn_array *a, const tn_array *b, bool upper,
                              bool unit_diagonal, int errors) {
    expect_factoring(call, a);
    return PY_NEW(call, tn_linalg_solve_triangular(a, b, upper, unit_diagonal, errors));
}

PyObject *py_inv(py_call *call, const tn_array *x, int errors) {
    expect_factoring(call, x);
    return PY_NEW(call, tn_linalg_inv(x, errors));
}

PyObject *py_det(py_call *call, const tn_array *x) {
    expect_factoring(call, x);
    return PY_NEW(call, tn_linalg_det(x));
}

PyObject *py_slogdet(py_call *call, const tn_array *x) {
    tn_array *results[2];
    expect_factoring(call, x);
    if (!PY_RUN(call, tn_linalg_slogdet(&results[0], &results[1], x))) return NULL;
    return py_wrap_named(&log_determinant, 2, results);
}

PyObject *py_matrix_power(py_call *call, const tn_array *x, int64_t n, int errors) {
    expect_factoring(call, x);
    return PY_NEW(call, tn_linalg_matrix_power(x, n, errors));
}

PyObject *py_cholesky(py_call *call, const tn_array *x, bool upper, int errors) {
    expect_factoring(call, x);
    return PY_NEW(call, tn_linalg_cholesky(x, upper, errors));
}

PyObject *py_qr(py_call *call, const tn_array *x, int mode) {
    tn_array *results[2];
    expect_factoring(call, x);
    if (!PY_RUN(call, tn_linalg_qr(&results[0], &results[1], x, mode))) return NULL;
    return py_wrap_named(&qr, 2, results);
}

PyObject *py_qr_triangle(py_call *call, const tn_array *x) {
    tn_array *r = NULL;
    expect_factoring(call, x);
    return PY_RUN(call, tn_linalg_qr(NULL, &r, x, TN_QR_REDUCED)) ? py_wrap(r) : NULL;
}

/* ---- By iteration */

PyObject *py_eigh(py_call *call, const tn_array *x, int errors) {
    tn_array *results[2];
    if (!expect_spectrum(call, x) ||
        !PY_RUN(call, tn_linalg_eigh(&results[0], &results[1], x, errors)))
        return NULL;
    return py_wrap_named(&eigensystem, 2, results);
}

PyObject *py_eigvalsh(py_call *call, const tn_array *x, int errors) {
    return expect_spectrum(call, x) ? PY_NEW(call, tn_linalg_eigvalsh(x, errors)) : NULL;
}

PyObject *py_eig(py_call *call, const tn_array *x, int errors) {
    tn_array *results[2];
    if (!expect_spectrum(call, x) ||
        !PY_RUN(call, tn_linalg_eig(&results[0], &results[1], x, errors)))
        return NULL;
    return py_wrap_named(&eigensystem, 2, results);
}

PyObject *py_eigvals(py_call *call, const tn_array *x, int errors) {
    return expect_spectrum(call, x) ? PY_NEW(call, tn_linalg_eigvals(x, errors)) : NULL;
}

PyObject *py_svd(py_call *call, const tn_array *x, bool full_matrices, int errors) {
    tn_array *results[3];
    if (!expect_spectrum(call, x) ||
        !PY_RUN(call,
                tn_linalg_svd(&results[0], &results[1], &results[2], x, full_matrices, errors)))
        return NULL;
    return py_wrap_named(&svd, 3, results);
}

PyObject *py_svdvals(py_call *call, const tn_array *x, int errors) {
    return expect_spectrum(call, x) ? PY_NEW(call, tn_linalg_svdvals(x, errors)) : NULL;
}

PyObject *py_matrix_rank(py_call *call, const tn_array *x, const tn_array *rtol, int errors) {
    return expect_spectrum(call, x) ? PY_NEW(call, tn_linalg_matrix_rank(x, rtol, errors)) : NULL;
}

PyObject *py_pinv(py_call *call, const tn_array *x, const tn_array *rtol, int errors) {
    return expect_spectrum(call, x) ? PY_NEW(call, tn_linalg_pinv(x, rtol, errors)) : NULL;
}

PyObject *py_lstsq(py_call *call, const tn_array *a, const tn_array *b, const tn_array *rtol,
                   int errors) {
    tn_array *results[2];
    if (!expect_spectrum(call, a) ||
        !PY_RUN(call, tn_linalg_lstsq(&results[0], &results[1], a, b, rtol, errors)))
        return NULL;
    return py_wrap_named(&least_squares, 2, results);
}

/* ---- Norms and products */

PyObject *py_vector_norm(py_call *call, const tn_array *x, const py_axes *axis, bool keepdims,
                         double ord) {
    return PY_NEW(call, tn_linalg_vector_norm(x, PY_AXES(axis), keepdims, ord));
}

static bool to_norm(py_call *call, PyObject *ord, tn_norm *norm) {
    static const struct {
        double ord;
        tn_norm norm;
    } numbered[] = {{1, TN_NORM_MAX_COLUMN_SUM},     {-1, TN_NORM_MIN_COLUMN_SUM},
                    {2, TN_NORM_MAX_SINGULAR_VALUE}, {-2, TN_NORM_MIN_SINGULAR_VALUE},
                    {INFINITY, TN_NORM_MAX_ROW_SUM}, {-INFINITY, TN_NORM_MIN_ROW_SUM}};
    *norm = TN_NORM_FROBENIUS;
    if (!ord || ord == Py_None) return true;
    if (PyUnicode_Check(ord)) {
        if (PyUnicode_CompareWithASCIIString(ord, "fro") == 0) return true;
        *norm = TN_NORM_NUCLEAR;
        if (PyUnicode_CompareWithASCIIString(ord, "nuc") == 0) return true;
    } else {
        double number = 0;
        if (!py_to_double(call, "ord", ord, &number)) return false;
        for (size_t i = 0; i < sizeof numbered / sizeof *numbered; i++) {
            *norm = numbered[i].norm;
            if (number == numbered[i].ord) return true;
        }
    }
    return py_fail(call, PyExc_ValueError,
                   "ord must be 'fro', 'nuc', 1, -1, 2, -2, inf or -inf, not %.80R", ord);
}

PyObject *py_matrix_norm(py_call *call, const tn_array *x, bool keepdims, PyObject *ord,
                         int errors) {
    tn_norm norm = TN_NORM_FROBENIUS;
    if (!to_norm(call, ord, &norm)) return NULL;
    const bool spectral = norm == TN_NORM_NUCLEAR || norm == TN_NORM_MAX_SINGULAR_VALUE ||
                          norm == TN_NORM_MIN_SINGULAR_VALUE;
    if (spectral && !expect_spectrum(call, x)) return NULL;
    return PY_NEW(call, tn_linalg_matrix_norm(x, keepdims, norm, errors));
}

PyObject *py_diagonal(py_call *call, const tn_array *x, int64_t offset) {
    return py_wrap(tn_linalg_diagonal(x, offset));
}

PyObject *py_trace(py_call *call, const tn_array *x, int64_t offset, tn_dtype dtype) {
    return PY_NEW(call, tn_linalg_trace(x, offset, dtype));
}

PyObject *py_cross(py_call *call, const tn_array *a, const tn_array *b, int axis) {
    return PY_NEW(call, tn_linalg_cross(a, b, axis));
}

PyObject *py_outer(py_call *call, const tn_array *a, const tn_array *b) {
    py_expect(call, (double)tn_size(a) * (double)tn_size(b));
    return PY_NEW(call, tn_linalg_outer(a, b));
}
