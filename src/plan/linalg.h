/* The plan of linear algebra: one routine, on each matrix of a batch. It serves whole problems of
 * any size, which is fastest while a matrix fits a cache, and the panels of blocked algorithms.
 * The rules of plan.h hold. */
#ifndef TENON_PLAN_LINALG_H
#define TENON_PLAN_LINALG_H

#include "plan/plan.h"

/* a is m by n, and square unless the routine says "any shape". p is the smaller of m and n. A list
 * is a matrix of one column, and a number is a list of one. An operand has the plan's dtype, or its
 * real or complex counterpart where the routine says so. An output in [brackets] may be absent. */
typedef enum {
    /* out[0] = inverse(a) b, both n by k, with partial pivoting. Fails on a zero pivot. */
    PLAN_SOLVE,
    /* out[0] = inverse(a). Fails likewise. */
    PLAN_INVERSE,
    /* out[0] = the determinant, a number. No partial product overflows. With `factored`, a and b
     * are the two outputs of a PLAN_LU whose `first` was 0. */
    PLAN_DET,
    /* The same, as out[0] = its sign (0 or of modulus 1) and out[1] = the real log of its modulus.
     */
    PLAN_SLOGDET,
    /* out[0] = L, with zeros above the diagonal, where a = L L^H. Only a's lower triangle counts,
     * without the diagonal's imaginary parts. Fails on a pivot that is not positive. For the upper
     * factor, transpose both operands. */
    PLAN_CHOLESKY,
    /* out[0] = inverse(a) b, both n by k. Only a's lower triangle counts, or with `upper` that one;
     * with `unit` its diagonal is taken as ones. Fails on a zero on the diagonal. */
    PLAN_TRIANGULAR,
    /* Any shape. [out[0]] = Q, m by k, and out[1] = R, k by n, with LAPACK's signs. k is p or m. */
    PLAN_QR,
    /* out[0] = the n real eigenvalues, ascending; [out[1]] = the eigenvectors, as columns. Reads a
     * as PLAN_CHOLESKY does. This and the next two fail if what they read is not finite, or if they
     * do not converge. */
    PLAN_EIGH,
    /* Any shape. out[0] = the p real singular values, descending; [out[1] = U and out[2] = V^H],
     * m by p and p by n, or with `full` both square. */
    PLAN_SVD,
    /* On the CPU alone. out[0] = the n complex eigenvalues; [out[1]] = the complex eigenvectors, as
     * columns of length 1. Those of a real a are exactly real, or adjacent exact conjugates. */
    PLAN_EIG,

    /* The panels. */

    /* m >= n. out[0] = L below the diagonal (whose ones are left out) and U from it on, m by n.
     * out[1] = n int32 pivots: in turn, row i changed places with row out[1][i] - first. A zero
     * pivot is a failure, but the factors are completed all the same. */
    PLAN_LU,
    /* Any shape. out[0] is a itself. b is k int32 pivots, k <= m, whose exchanges it applies. */
    PLAN_EXCHANGE,
    /* m >= n. a = (I - V T V^H) R. out[0] = R, m by n, with zeros below the diagonal; out[1] = V,
     * m by n, with its ones and zeros; out[2] = T, n by n, with zeros below the diagonal. */
    PLAN_REFLECTORS
} plan_routine;

enum { PLAN_LINALG_OUTPUTS = 3 };

/* dtype is float32, float64, complex64 or complex128. m and n are positive and below 2^31, and so
 * is k where the routine has one. An operand that is absent, or that the routine lacks, has NULL
 * data, and nothing else of it is read. Only a and b may have `conjugate`, and not in an exchange.
 * out[0] may have the address, shape and strides of a, or of b where there is one.
 *
 * No matrix's results depend on the others, or on how many there are. */
typedef struct plan_linalg {
    plan_routine routine;
    tn_dtype dtype;
    int64_t m, n, k;
    int64_t first;
    bool upper, unit, full, factored;
    /* Without it, each `failed` is set or cleared, and all the results of a matrix that fails are
     * NaN, except in a PLAN_LU. With it the plan is one step of many: `failed` is set but never
     * cleared, and such results are unspecified. */
    bool partial;
    plan_space batch;
    plan_matrix a, b, out[PLAN_LINALG_OUTPUTS];
    plan_view failed; /* a bool for each matrix; may be absent, and is if the routine cannot fail */
} plan_linalg;

#endif
