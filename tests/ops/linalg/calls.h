/* Each function of matrices behind one signature, for the tests of what they all promise. */
#ifndef TESTS_OPS_LINALG_CALLS_H
#define TESTS_OPS_LINALG_CALLS_H

#include "ops/linalg/matrices.h"

/* Those before DET can fail on a zero matrix, and those from EIGH on if it is not finite. */
typedef enum {
    SOLVE,
    TRIANGULAR,
    INVERSE,
    POWER,
    CHOLESKY,
    DET,
    SLOGDET,
    QR,
    FROBENIUS,
    EIGH,
    EIGVALSH,
    EIG,
    EIGVALS,
    SVD,
    SVDVALS,
    RANK,
    PINV,
    LSTSQ,
    NUCLEAR,
    FUNCTIONS
} matrix_function;

#define FOR_EACH_FUNCTION(f) for (matrix_function f = 0; (f) < FUNCTIONS; (f)++)

enum { MOST_RESULTS = 3 };

static const struct {
    const char *name;
    int results;
} functions[FUNCTIONS] = {{"solve", 1},       {"solve_triangular", 1},
                          {"inv", 1},         {"matrix_power", 1},
                          {"cholesky", 1},    {"det", 1},
                          {"slogdet", 2},     {"qr", 2},
                          {"matrix_norm", 1}, {"eigh", 2},
                          {"eigvalsh", 1},    {"eig", 2},
                          {"eigvals", 1},     {"svd", 3},
                          {"svdvals", 1},     {"matrix_rank", 1},
                          {"pinv", 1},        {"lstsq", 2},
                          {"matrix_norm", 1}};

static inline bool takes_b(matrix_function f) { return f <= TRIANGULAR || f == LSTSQ; }
static inline bool can_fail(matrix_function f) { return f < DET || f >= EIGH; }
/* Where kernels are compiled, these stand for the others. */
static inline bool is_affordable(matrix_function f) {
    return test_exhaustive() || f == INVERSE || f == CHOLESKY || f == EIGH || f == EIG || f == SVD;
}

static inline tn_status call_function(matrix_function f, tn_array **r, const tn_array *a,
                                      const tn_array *b, tn_linalg_errors errors) {
    switch (f) {
    case SOLVE: *r = tn_linalg_solve(a, b, errors); break;
    case TRIANGULAR: *r = tn_linalg_solve_triangular(a, b, true, false, errors); break;
    case INVERSE: *r = tn_linalg_inv(a, errors); break;
    case POWER: *r = tn_linalg_matrix_power(a, -3, errors); break;
    case CHOLESKY: *r = tn_linalg_cholesky(a, false, errors); break;
    case DET: *r = tn_linalg_det(a); break;
    case SLOGDET: return tn_linalg_slogdet(r, r + 1, a);
    case QR: return tn_linalg_qr(r, r + 1, a, TN_QR_REDUCED);
    case FROBENIUS: *r = tn_linalg_matrix_norm(a, false, TN_NORM_FROBENIUS, errors); break;
    case EIGH: return tn_linalg_eigh(r, r + 1, a, errors);
    case EIGVALSH: *r = tn_linalg_eigvalsh(a, errors); break;
    case EIG: return tn_linalg_eig(r, r + 1, a, errors);
    case EIGVALS: *r = tn_linalg_eigvals(a, errors); break;
    case SVD: return tn_linalg_svd(r, r + 1, r + 2, a, true, errors);
    case SVDVALS: *r = tn_linalg_svdvals(a, errors); break;
    case RANK: *r = tn_linalg_matrix_rank(a, tn_none(), errors); break;
    case PINV: *r = tn_linalg_pinv(a, tn_none(), errors); break;
    case LSTSQ: return tn_linalg_lstsq(r, r + 1, a, b, tn_none(), errors);
    default: *r = tn_linalg_matrix_norm(a, false, TN_NORM_NUCLEAR, errors);
    }
    return *r ? TN_OK : tn_error_code();
}

typedef struct {
    tn_array *of[MOST_RESULTS];
} outcome;

/* Of a call that must succeed. The test owns them. */
static inline outcome results_of(matrix_function f, const tn_array *a, const tn_array *b,
                                 tn_linalg_errors errors) {
    outcome results = {0};
    assert_ok(call_function(f, results.of, a, b, errors));
    for (int i = 0; i < functions[f].results; i++) keep(results.of[i]);
    return results;
}

static inline void assert_same_results(outcome a, outcome b) {
    for (int i = 0; i < MOST_RESULTS && a.of[i]; i++) assert_same_bits(a.of[i], b.of[i]);
}

/* Values for `count` matrices of order n on which no function fails. */
static inline test_value *benign_values(int64_t count, int64_t n, tn_dtype dtype) {
    test_value *values = test_allocate(count * n * n, sizeof *values);
    const matrix random = random_matrix(count * n, n, dtype);
    FOR_EACH_ELEMENT (i, j, random) {
        const number x = AT(random, i, j) / (double)(2 * n) + (i % n == j);
        values[i * n + j] = (test_value){creal(x), cimag(x)};
    }
    return values;
}

/* Makes one of them a matrix on which the function fails, if it can. */
static inline void spoil(test_value *values, int64_t index, int64_t n, matrix_function f) {
    test_value *own = values + index * n * n;
    for (int64_t i = 0; f < DET && i < n; i++) own[(n - 1) * n + i] = (test_value){0, 0};
    if (f >= DET) own[(n - 1) * n] = (test_value){index % 2 ? INFINITY : NAN, 0};
}

#endif
