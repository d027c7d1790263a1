/* Solves, inverses, determinants, Cholesky and QR: small residuals on hard matrices, on both sides
 * of each size at which the method changes. */
#include "ops/linalg/matrices.h"

static const extents squares[] = {{1, 1},   {2, 2},     {3, 3},     {4, 4},    {5, 5},   {6, 6},
                                  {7, 7},   {8, 8},     {9, 9},     {16, 16},  {17, 17}, {31, 31},
                                  {32, 32}, {33, 33},   {64, 64},   {65, 65},  {70, 70}, {96, 96},
                                  {97, 97}, {128, 128}, {129, 129}, {200, 200}};

static int64_t some_columns(problem p) {
    static const int64_t counts[] = {1, 2, 7, 64, 65};
    return test_exhaustive() ? counts[test_random_between(0, 4)] : p.n;
}

static void check_solve(problem p) {
    const int64_t n = p.n, k = some_columns(p);
    const matrix a = hard_matrix(p.kind, n, n, p.dtype), b = random_matrix(n, k, p.dtype);
    const tn_array *result = keep(tn_linalg_solve(array_of(a, p.scale, p.dtype),
                                                  array_of(b, p.scale, p.dtype), TN_LINALG_FAIL));
    const matrix x = matrix_of(result, 1, p.dtype, n, k);
    assert_small(distance(product(a, x), b), norm(a) * norm(x), n, p.dtype);
}

TEST(a_solution_has_a_small_residual) {
    check_problems(check_solve, squares, TEST_COUNT(squares), REGULAR_KINDS);
}

static void check_inverse(problem p) {
    const matrix a = hard_matrix(p.kind, p.n, p.n, p.dtype);
    const tn_array *result = keep(tn_linalg_inv(array_of(a, p.scale, p.dtype), TN_LINALG_FAIL));
    const matrix x = matrix_of(result, 1 / p.scale, p.dtype, p.n, p.n);
    assert_small(distance(product(a, x), identity(p.n)), norm(a) * norm(x), p.n, p.dtype);
}

TEST(an_inverse_has_a_small_residual) {
    check_problems(check_inverse, squares, TEST_COUNT(squares), REGULAR_KINDS);
}

static void check_triangular(problem p) {
    const int64_t n = p.n, k = some_columns(p);
    for (int form = 0; form < 4; form++) {
        const bool upper = form & 1, unit = form & 2;
        if (!test_exhaustive() && upper == unit) continue;
        /* A random triangle's inverse grows exponentially, unless its diagonal is strong. */
        const matrix a = triangle(hard_matrix(p.kind, n, n, p.dtype), upper, 0);
        for (int64_t i = 0; i < n; i++) {
            const double row = norm((matrix){1, n, &AT(a, i, 0)});
            for (int64_t j = 0; unit && j < n; j++) AT(a, i, j) /= row;
            AT(a, i, i) = unit ? 1 : AT(a, i, i) / cabs(AT(a, i, i)) * row;
        }
        const matrix given = triangle(a, upper, NAN), b = random_matrix(n, k, p.dtype);
        for (int64_t i = 0; unit && i < n; i++) AT(given, i, i) = NAN;
        const tn_array *result = keep(
            tn_linalg_solve_triangular(array_of(given, unit ? 1 : p.scale, p.dtype),
                                       array_of(b, p.scale, p.dtype), upper, unit, TN_LINALG_FAIL));
        const matrix x = matrix_of(result, unit ? p.scale : 1, p.dtype, n, k);
        assert_small(distance(product(a, x), b), norm(a) * norm(x), n, p.dtype);
    }
}

TEST(a_triangular_solve_reads_one_triangle_and_has_a_small_residual) {
    check_problems(check_triangular, squares, TEST_COUNT(squares), REGULAR_KINDS);
}

/* A reflection's determinant is -1, and `mixed` makes six. */
static void check_determinant(problem p) {
    const int64_t n = p.n;
    const matrix diagonal = zeros(n, n), directions = random_matrix(n, 1, p.dtype);
    number sign = 1;
    double logarithm = 0;
    for (int64_t i = 0; i < n; i++) {
        const number phase = directions.values[i] / cabs(directions.values[i]);
        const double size = i % 2 ? 0.75 : 1.375;
        AT(diagonal, i, i) = phase * size;
        sign *= phase, logarithm += log(size);
    }
    const tn_array *x = array_of(mixed(diagonal, p.dtype), p.scale, p.dtype);
    tn_array *found_sign, *found_logarithm;
    assert_ok(tn_linalg_slogdet(&found_sign, &found_logarithm, x));
    const double whole = logarithm + (double)n * log(p.scale);
    assert_small(cabs(*matrix_of(keep(found_sign), 1, p.dtype, 1, 1).values - sign), 2, n, p.dtype);
    assert_small(
        cabs(*matrix_of(keep(found_logarithm), 1, real_dtype(p.dtype), 1, 1).values - whole),
        2 + fabs(log(p.scale)), n, p.dtype);
    if (p.scale != 1) return;
    const matrix value = matrix_of(keep(tn_linalg_det(x)), exp(logarithm), p.dtype, 1, 1);
    assert_small(cabs(*value.values - sign), 2, n, p.dtype);
}

TEST(a_determinant_is_the_product_of_the_eigenvalues) {
    check_problems(check_determinant, squares, TEST_COUNT(squares), REGULAR_KINDS);
}

TEST(no_partial_product_of_a_determinant_leaves_the_range) {
    for (int64_t n = test_exhaustive() ? 6 : 200; n <= 200; n += 97) {
        const matrix a = zeros(n, n);
        for (int64_t i = 0; i < n; i++) AT(a, i, n - 1 - i) = i < n / 2 ? 0x1p60 : 0x1p-60;
        if (n % 2) AT(a, n / 2, n / 2) = 1;
        assert_values(keep(tn_linalg_det(array_of(a, 1, TN_FLOAT32))), n / 2 % 2 ? -1 : 1);
        test_clear();
    }
}

static void check_cholesky(problem p) {
    const int64_t n = p.n;
    /* Scaled to a unit diagonal it has a condition of about 1 / (n eps), or better. */
    const matrix root = hard_matrix(p.kind, n, n, p.dtype);
    const matrix a = hermitian(product(root, adjoint(root)));
    for (int64_t i = 0; i < n; i++) AT(a, i, i) *= 1 + 8 * (double)n * test_epsilon(p.dtype);
    const double size = norm(a);
    const bool upper = test_random_between(0, 1);
    const matrix given = triangle(a, upper, NAN);
    for (int64_t i = 0; is_complex(p.dtype) && i < n; i++) AT(given, i, i) += size * I;
    const tn_array *result =
        keep(tn_linalg_cholesky(array_of(given, p.scale, p.dtype), upper, TN_LINALG_FAIL));
    const matrix factor = matrix_of(result, sqrt(p.scale), p.dtype, n, n);
    const matrix l = upper ? adjoint(factor) : factor;
    assert_true(distance(l, triangle(l, false, 0)) == 0);
    for (int64_t i = 0; i < n; i++) assert_true(creal(AT(l, i, i)) > 0 && cimag(AT(l, i, i)) == 0);
    assert_small(distance(product(l, adjoint(l)), a), size, n, p.dtype);
}

TEST(a_cholesky_factor_reads_one_triangle_and_gives_the_matrix_back) {
    check_problems(check_cholesky, squares, TEST_COUNT(squares), REGULAR_KINDS);
}

static void check_qr(problem p) {
    const matrix a = hard_matrix(p.kind, p.m, p.n, p.dtype);
    const tn_array *x = array_of(a, p.scale, p.dtype);
    for (tn_qr_mode mode = p.m > p.n ? TN_QR_COMPLETE : TN_QR_REDUCED; mode >= 0; mode--) {
        const int64_t k = mode == TN_QR_COMPLETE ? p.m : smaller(p.m, p.n);
        tn_array *basis, *upper, *alone;
        assert_ok(tn_linalg_qr(&basis, &upper, x, mode));
        const matrix q = matrix_of(keep(basis), 1, p.dtype, p.m, k);
        const matrix r = matrix_of(keep(upper), p.scale, p.dtype, k, p.n);
        assert_true(distance(r, triangle(r, true, 0)) == 0);
        assert_orthonormal(q, p.dtype);
        assert_small(distance(product(q, r), a), norm(a), p.m, p.dtype);
        if (!test_exhaustive()) continue;
        assert_ok(tn_linalg_qr(NULL, &alone, x, mode));
        assert_same_bits(keep(alone), upper);
    }
}

TEST(qr_has_an_orthonormal_q_and_gives_the_matrix_back) {
    static const extents others[] = {{1, 5},  {5, 1},   {3, 7},    {7, 3},    {32, 70},  {33, 70},
                                     {33, 2}, {70, 33}, {150, 32}, {40, 300}, {160, 129}};
    check_problems(check_qr, squares, TEST_COUNT(squares), KINDS);
    check_problems(check_qr, others, TEST_COUNT(others), KINDS);
}

/* Strips of reflectors have several panels only in a large matrix, where a product with a vector
 * checks as much as one with a matrix. */
CPU_TEST(a_large_qr_takes_a_vector_where_the_matrix_does) {
    static const problem problems[] = {{300, 290, .dtype = TN_COMPLEX64},
                                       {540, 530, .dtype = TN_FLOAT64}};
    for (const problem *p = problems; p < problems + TEST_COUNT(problems); p++) {
        const matrix a = random_matrix(p->m, p->n, p->dtype), v = random_matrix(p->n, 1, p->dtype);
        tn_array *basis, *upper;
        assert_ok(tn_linalg_qr(&basis, &upper, array_of(a, 1, p->dtype), TN_QR_REDUCED));
        const matrix q = matrix_of(keep(basis), 1, p->dtype, p->m, p->n);
        const matrix r = matrix_of(keep(upper), 1, p->dtype, p->n, p->n), av = product(a, v);
        assert_true(distance(r, triangle(r, true, 0)) == 0);
        assert_small(distance(product(adjoint(q), product(q, v)), v), norm(v), 8, p->dtype);
        assert_small(distance(product(q, product(r, v)), av), norm(av), 8, p->dtype);
        test_clear();
    }
}
