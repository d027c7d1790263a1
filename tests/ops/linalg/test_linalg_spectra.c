/* Eigenvalues and singular values of hard matrices, on both sides of each size at which the method
 * changes. tests/lapack runs this file again without LAPACK. */
#include "ops/linalg/matrices.h"

static const extents squares[] = {{1, 1}, {2, 2}, {3, 3},   {4, 4},   {5, 5},   {6, 6},
                                  {8, 8}, {9, 9}, {17, 17}, {32, 32}, {33, 33}, {70, 70}};

/* LAPACK takes a matrix of more than 80 KiB. Each kind is given to a real and a complex driver. */
static void check_around_lapack(void (*check)(problem), bool in_double) {
    if (!test_exhaustive()) return;
    FOR_EACH_MATRIX_DTYPE (dtype) {
        const bool single = real_dtype(dtype) == TN_FLOAT32;
        const int bytes = (single && !in_double ? 4 : 8) * (is_complex(dtype) ? 2 : 1);
        const int64_t own = (int64_t)sqrt(80.0 * 1024 / bytes);
        check_problem(check, (extents){own, own}, dtype, RANDOM);
        for (matrix_kind kind = single; kind < KINDS; kind += 2)
            check_problem(check, (extents){own + 1, own + 1}, dtype, kind);
    }
}

static void check_eigh(problem p) {
    const int64_t n = p.n;
    matrix a = hard_matrix(p.kind, n, n, p.dtype);
    a = hermitian(p.kind == DEFICIENT || p.kind == ILL_CONDITIONED ? product(a, adjoint(a)) : a);
    const matrix given = triangle(a, false, NAN);
    for (int64_t i = 0; is_complex(p.dtype) && i < n; i++) AT(given, i, i) += I;
    const tn_array *x = array_of(given, p.scale, p.dtype);
    tn_array *values, *vectors;
    assert_ok(tn_linalg_eigh(&values, &vectors, x, TN_LINALG_FAIL));
    const matrix w = matrix_of(keep(values), p.scale, real_dtype(p.dtype), n, 1);
    const matrix v = matrix_of(keep(vectors), 1, p.dtype, n, n);
    for (int64_t i = 1; i < n; i++) assert_true(creal(w.values[i - 1]) <= creal(w.values[i]));
    assert_orthonormal(v, p.dtype);
    assert_small(distance(product(a, v), weighted(v, w)), norm(a), n, p.dtype);
    const tn_array *alone = keep(tn_linalg_eigvalsh(x, TN_LINALG_FAIL));
    assert_small(distance(matrix_of(alone, p.scale, real_dtype(p.dtype), n, 1), w), norm(a), n,
                 p.dtype);
}

TEST(eigh_reads_the_lower_triangle_and_gives_orthonormal_eigenvectors) {
    check_problems(check_eigh, squares, TEST_COUNT(squares), KINDS);
    check_around_lapack(check_eigh, false);
}

static void check_svd(problem p) {
    const int64_t m = p.m, n = p.n, least = smaller(m, n), most = larger(m, n);
    const matrix a = hard_matrix(p.kind, m, n, p.dtype);
    const tn_array *x = array_of(a, p.scale, p.dtype);
    const tn_array *alone = keep(tn_linalg_svdvals(x, TN_LINALG_FAIL));
    for (int full = 0; full <= (m != n); full++) {
        tn_array *left, *values, *right;
        assert_ok(tn_linalg_svd(&left, &values, &right, x, full, TN_LINALG_FAIL));
        const matrix u = matrix_of(keep(left), 1, p.dtype, m, full ? m : least);
        const matrix s = matrix_of(keep(values), p.scale, real_dtype(p.dtype), least, 1);
        const matrix vh = matrix_of(keep(right), 1, p.dtype, full ? n : least, n), v = adjoint(vh);
        for (int64_t i = 0; i < least; i++)
            assert_true(creal(s.values[i]) >= (i + 1 < least ? creal(s.values[i + 1]) : 0));
        assert_orthonormal(u, p.dtype);
        assert_orthonormal(v, p.dtype);
        assert_small(distance(product(weighted(u, s), vh), a), norm(a), most, p.dtype);
        assert_small(distance(matrix_of(alone, p.scale, real_dtype(p.dtype), least, 1), s), norm(a),
                     most, p.dtype);
    }
}

TEST(an_svd_has_orthonormal_factors_and_gives_the_matrix_back) {
    static const extents others[] = {{1, 5},  {5, 1},   {3, 7},   {7, 3},    {32, 33},  {90, 4},
                                     {4, 90}, {70, 33}, {33, 80}, {170, 32}, {170, 33}, {125, 170}};
    check_problems(check_svd, squares, TEST_COUNT(squares), KINDS);
    check_problems(check_svd, others, TEST_COUNT(others), KINDS);
    check_around_lapack(check_svd, false);
}

static void assert_real_or_paired(matrix w, matrix v) {
    for (int64_t j = 0; j < w.rows; j++) {
        const int64_t partner = j + (cimag(w.values[j]) != 0);
        assert_true(partner < w.rows && w.values[partner] == conj(w.values[j]));
        for (int64_t i = 0; i < v.rows; i++) assert_true(AT(v, i, partner) == conj(AT(v, i, j)));
        j = partner;
    }
}

/* Residuals alone would pass one eigenvalue given n times, so two power sums are checked too. */
static void assert_whole_spectrum(matrix w, matrix a, tn_dtype dtype) {
    number sum = 0, squares_sum = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        sum += w.values[i] - AT(a, i, i), squares_sum += w.values[i] * w.values[i];
        for (int64_t j = 0; j < a.rows; j++) squares_sum -= AT(a, i, j) * AT(a, j, i);
    }
    assert_small(cabs(sum), norm(a), a.rows, dtype);
    assert_small(cabs(squares_sum), 2 * norm(a) * norm(a), a.rows, dtype);
}

static matrix assert_eigenpairs(matrix a, double scale, tn_dtype dtype) {
    const int64_t n = a.rows;
    const tn_array *x = array_of(a, scale, dtype);
    tn_array *values, *vectors;
    assert_ok(tn_linalg_eig(&values, &vectors, x, TN_LINALG_FAIL));
    const matrix w = matrix_of(keep(values), scale, complex_dtype(dtype), n, 1);
    const matrix v = matrix_of(keep(vectors), 1, complex_dtype(dtype), n, n), rows = adjoint(v);
    for (int64_t j = 0; j < n; j++)
        assert_small(fabs(norm((matrix){1, n, &AT(rows, j, 0)}) - 1), 1, n, dtype);
    assert_small(distance(product(a, v), weighted(v, w)), norm(a), n, dtype);
    if (!is_complex(dtype)) assert_real_or_paired(w, v);
    assert_whole_spectrum(w, a, dtype);
    const tn_array *alone = keep(tn_linalg_eigvals(x, TN_LINALG_FAIL));
    assert_whole_spectrum(matrix_of(alone, scale, complex_dtype(dtype), n, 1), a, dtype);
    return w;
}

static void check_eig(problem p) {
    assert_eigenpairs(hard_matrix(p.kind, p.n, p.n, p.dtype), p.scale, p.dtype);
}

TEST(eig_gives_every_eigenvalue_with_a_vector_of_length_one) {
    static const extents orders[] = {{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}, {9, 9}, {32, 32}};
    check_problems(check_eig, orders, TEST_COUNT(orders), KINDS);
    check_around_lapack(check_eig, true);
}

/* The ordinary shifts make no progress on these. */
TEST(the_eigenvalues_of_a_cycle_are_the_roots_of_one) {
    FOR_EACH_MATRIX_DTYPE (dtype) {
        for (int64_t n = 2; n <= 12; n++) {
            test_case("%s, %d", tn_dtype_name(dtype), (int)n);
            const matrix a = zeros(n, n);
            for (int64_t i = 0; i < n; i++) AT(a, (i + 1) % n, i) = 1;
            const matrix w = assert_eigenpairs(a, 1, dtype);
            for (int64_t k = 0; k < n; k++) {
                const number root = cexp(2 * M_PI * I * (double)k / (double)n);
                double nearest = INFINITY;
                for (int64_t i = 0; i < n; i++) nearest = fmin(nearest, cabs(w.values[i] - root));
                assert_small(nearest, 1, n, dtype);
            }
        }
    }
}

/* Sparse matrices of small integers are often defective, reducible or slow to converge. */
CPU_TEST(eig_converges_on_matrices_of_zeros_and_ones) {
    for (int trial = 0; trial < 3000; trial++) {
        const tn_dtype dtype = trial % 3 ? TN_FLOAT64 : TN_COMPLEX128;
        const matrix a = zeros(2 + trial % 7, 2 + trial % 7);
        FOR_EACH_ELEMENT (i, j, a)
            AT(a, i, j) = test_random_between(0, 1) ? 0 : (double)test_random_between(-1, 1);
        test_case("trial %d", trial);
        assert_eigenpairs(a, 1, dtype);
        test_clear();
    }
}

CPU_TEST(a_jordan_block_keeps_its_eigenvalue_exactly) {
    for (int64_t n = 2; n < 60; n *= 5) {
        const matrix a = scaled(identity(n), 3);
        for (int64_t i = 1; i < n; i++) AT(a, i, i - 1) = 1;
        const matrix w = assert_eigenpairs(a, 1, TN_FLOAT64);
        for (int64_t i = 0; i < n; i++) assert_true(w.values[i] == 3);
    }
}

/* The second difference of order 3, whose eigenvalues are 2 and 2 +- sqrt(2), in other units. */
CPU_TEST(balancing_finds_eigenvalues_far_below_the_norm) {
    for (int exponent = 50; exponent <= 1000; exponent += 475) {
        const long double big = ldexpl(1, exponent), small = 1 / big;
        const tn_array *x =
            test_literal(TN_FLOAT64, TN_DIMS(3, 3), 2, -big, 0, -small, 2, -small, 0, -big, 2);
        const tn_array *w = keep(tn_real(keep(tn_linalg_eigvals(x, TN_LINALG_FAIL))));
        const test_value expected[] = {{2 - sqrtl(2), 0}, {2, 0}, {2 + sqrtl(2), 0}};
        assert_close(keep(tn_sort(w, 0, false, true)), expected, 0, 1e-14);
    }
}
