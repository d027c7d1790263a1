/* Values that are known in closed form: the cases that other libraries have got wrong, and the
 * functions that are composed of others. */
#include "ops/linalg/matrices.h"

#include <stdio.h>

#define assert_near(x, relative, ...)                                                              \
    assert_close(x, test_read(test_vector(TN_FLOAT64, __VA_ARGS__)), relative, 0)

TEST(a_determinant_survives_cancellation_and_a_huge_scale) {
    const tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(3, 3), 8193, 8192, 8192, 8192, 8193, 8192,
                                     8192, 8192, 8193);
    assert_near(keep(tn_linalg_det(x)), 1e-3, 24577);
    x = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 0x1p64, 0x1p64, 0x1p64, 0x1p64 + 0x1p54);
    assert_values(keep(tn_linalg_det(x)), 0x1p118);
}

CPU_TEST(a_singular_matrix_has_a_determinant_of_zero) {
    for (int64_t n = 2; n < 300; n *= 12) {
        const tn_array *x = keep(tn_ones(TN_DIMS(n, n), TN_FLOAT64, test_device));
        tn_array *sign, *logarithm;
        assert_ok(tn_linalg_slogdet(&sign, &logarithm, x));
        assert_values(keep(sign), 0);
        assert_values(keep(logarithm), -INFINITY);
        assert_values(keep(tn_linalg_det(x)), 0);
    }
}

TEST(the_error_names_the_last_matrix_of_any_batch) {
    static const int64_t counts[] = {1, 2, 9, 1000};
    for (int i = 0; i < TEST_COUNT(counts); i++) {
        const int64_t count = counts[i];
        test_value *values = test_allocate(4 * count, sizeof *values),
                   *last = values + 4 * count - 4;
        for (int64_t j = 0; j < count; j++) values[4 * j].re = values[4 * j + 3].re = 1;
        last[0].re = 2, last[1].re = 4, last[2].re = 1, last[3].re = 2;
        const tn_array *x = test_array(values, TN_DIMS(count, 2, 2), TN_FLOAT32, TEST_ROW_MAJOR);
        char words[64];
        snprintf(words, sizeof words, "inv: x[%d] is singular", (int)count - 1);
        assert_fails(tn_linalg_inv(x, TN_LINALG_FAIL), TN_ERROR_LINALG, words);
    }
}

TEST(only_a_list_is_a_vector) {
    const tn_dtype dtype = test_exhaustive() ? TN_FLOAT64 : TN_FLOAT32;
    const tn_array *a = test_literal(dtype, TN_DIMS(2, 2, 2), 2, 0, 0, 4, 0, 1, 1, 0);
    const tn_array *b = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 2, 4, 8, 16);
    const tn_array *x = keep(tn_linalg_solve(a, b, TN_LINALG_FAIL));
    assert_shape(x, TN_DIMS(2, 2, 2));
    assert_dtype(x, dtype);
    assert_values(x, 1, 2, 2, 4, 8, 16, 2, 4);
    x = keep(tn_linalg_solve(a, test_vector(TN_INT8, 2, 4), TN_LINALG_FAIL));
    assert_shape(x, TN_DIMS(2, 2));
    assert_values(x, 1, 1, 4, 2);
}

TEST(cholesky_refuses_what_is_indefinite_or_only_semidefinite) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        if (!test_exhaustive() && dtype != TN_FLOAT32) continue;
        assert_fails(tn_linalg_cholesky(test_literal(dtype, TN_DIMS(2, 2), 1, 3, 3, 1), false, 0),
                     TN_ERROR_LINALG, "cholesky: x is not positive definite");
        assert_fails(tn_linalg_cholesky(test_literal(dtype, TN_DIMS(2, 2), 4, 2, 2, 1), true, 0),
                     TN_ERROR_LINALG, "cholesky: x is not positive definite");
    }
}

CPU_TEST(powers_of_a_matrix_count_like_fibonacci) {
    const tn_array *x = test_literal(TN_INT64, TN_DIMS(2, 2), 1, 1, 1, 0);
    int64_t f[3] = {1, 0, 1};
    for (int64_t n = 0; n < 90; n++) {
        const tn_array *power = keep(tn_linalg_matrix_power(x, n, TN_LINALG_FAIL));
        assert_dtype(power, TN_INT64);
        assert_values(power, f[2], f[1], f[1], f[0]);
        const int sign = n % 2 ? -1 : 1;
        if (n > 0 && n < 60)
            assert_values(keep(tn_linalg_matrix_power(x, -n, TN_LINALG_FAIL)), sign * f[0],
                          -sign * f[1], -sign * f[1], sign * f[2]);
        f[0] = f[1], f[1] = f[2], f[2] += f[0];
    }
    x = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 0, 1, 1, 0);
    assert_values(keep(tn_linalg_matrix_power(x, INT64_MAX, TN_LINALG_FAIL)), 0, 1, 1, 0);
    assert_values(keep(tn_linalg_matrix_power(x, INT64_MIN, TN_LINALG_FAIL)), 1, 0, 0, 1);
}

/* The reflections leave its columns a few roundings from length 1, which at order 1 is more than
 * the library may err by. */
static matrix unitary(int64_t n, tn_dtype dtype) {
    const matrix rows = turned(identity(n), dtype);
    for (int64_t i = 0; i < n; i++) {
        const double length = norm((matrix){1, n, &AT(rows, i, 0)});
        for (int64_t j = 0; j < n; j++) AT(rows, i, j) /= length;
    }
    return adjoint(rows);
}

/* a = U S V^H has half the full rank, and its pseudo-inverse follows from the same reflections. */
static void check_least_squares(problem p) {
    const int64_t m = p.m, n = p.n, rank = (smaller(m, n) + 1) / 2, most = larger(m, n);
    const matrix u = unitary(m, p.dtype), v = unitary(n, p.dtype);
    const matrix s = zeros(rank, 1), reciprocals = zeros(rank, 1);
    for (int64_t i = 0; i < rank; i++)
        s.values[i] = 1 + (double)i / (double)rank, reciprocals.values[i] = 1 / s.values[i];
    const matrix inverse = product(weighted(v, reciprocals), adjoint(u));
    const matrix b = random_matrix(m, 2, p.dtype);
    const tn_array *a = array_of(product(weighted(u, s), adjoint(v)), p.scale, p.dtype);

    assert_values(keep(tn_linalg_matrix_rank(a, tn_none(), TN_LINALG_FAIL)), rank);
    const tn_array *found = keep(tn_linalg_pinv(a, tn_none(), TN_LINALG_FAIL));
    assert_small(distance(matrix_of(found, 1 / p.scale, p.dtype, n, m), inverse), 2 * norm(inverse),
                 most, p.dtype);
    tn_array *solution, *count;
    assert_ok(tn_linalg_lstsq(&solution, &count, a, array_of(b, p.scale, p.dtype), tn_none(),
                              TN_LINALG_FAIL));
    assert_values(keep(count), rank);
    assert_small(distance(matrix_of(keep(solution), 1, p.dtype, n, 2), product(inverse, b)),
                 2 * norm(b), most, p.dtype);
}

TEST(least_squares_give_the_solution_of_least_norm_and_the_rank) {
    static const extents shapes[] = {{1, 1}, {4, 4}, {9, 5}, {5, 9}, {70, 36}, {36, 60}};
    check_problems(check_least_squares, shapes, TEST_COUNT(shapes), REGULAR_KINDS);
}

CPU_TEST(a_tolerance_is_relative_and_broadcasts) {
    const tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(3, 3), 8, 0, 0, 0, 2, 0, 0, 0, 0);
    const tn_array *rtol = test_vector(TN_FLOAT64, -1, 0, 0.125, 0.25, 1);
    assert_values(keep(tn_linalg_matrix_rank(x, rtol, TN_LINALG_FAIL)), 2, 2, 2, 1, 0);
    assert_values(keep(tn_linalg_pinv(x, keep(tn_scalar(0.5)), TN_LINALG_FAIL)), 0.125, 0, 0, 0, 0,
                  0, 0, 0, 0);
    tn_array *solution;
    assert_ok(tn_linalg_lstsq(&solution, NULL, x, test_vector(TN_FLOAT32, 8, 4, 1),
                              test_vector(TN_FLOAT32, 0, 0.5), TN_LINALG_FAIL));
    assert_values(keep(solution), 1, 2, 0, 1, 0, 0);
    assert_fails(tn_linalg_pinv(x, test_vector(TN_COMPLEX64, 1, 0), 0), TN_ERROR_DTYPE, "rtol");
    assert_fails(tn_linalg_pinv(keep(tn_broadcast_to(x, TN_DIMS(2, 3, 3))), rtol, 0),
                 TN_ERROR_SHAPE, "rtol");
}

static tn_array *norm_of(const tn_array *x, double ord) {
    return keep(tn_linalg_vector_norm(x, TN_AXES(-1), false, ord));
}

TEST(a_norm_neither_overflows_nor_underflows) {
    const tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(5, 2), 3e25, 4e25, 3e-25, 4e-25, INFINITY,
                                     1, 0, 0, NAN, 1);
    const test_value expected[] = {{5e25, 0}, {5e-25, 0}, {INFINITY, 0}, {0, 0}, {NAN, 0}};
    assert_close(norm_of(x, 2), expected, 1e-6, 0);
    if (!test_exhaustive()) return;
    assert_near(norm_of(x, 3), 1e-6, cbrt(91) * 1e25, cbrt(91) * 1e-25, INFINITY, 0, NAN);
    assert_near(norm_of(x, -2), 1e-6, 2.4e25, 2.4e-25, 1, 0, NAN);
    x = test_literal(TN_COMPLEX128, TN_DIMS(2, 1), 3e300, 4e300, 3e-300, 4e-300);
    assert_near(norm_of(x, 2), 1e-15, 5e300, 5e-300);
}

CPU_TEST(vector_norms_follow_their_definitions) {
    const tn_array *x = test_literal(TN_INT8, TN_DIMS(2, 3), 1, -4, 4, 0, 9, -128);
    assert_values(norm_of(x, 0), 3, 2);
    assert_values(norm_of(x, 1), 9, 137);
    assert_values(norm_of(x, INFINITY), 4, 128);
    assert_values(norm_of(x, -INFINITY), 1, 0);
    assert_near(norm_of(x, 0.5), 1e-15, 25, pow(3 + sqrt(128), 2));
    assert_near(norm_of(x, -1), 1e-15, 1 / 1.5, 0);
    const tn_array *whole = keep(tn_linalg_vector_norm(x, TN_ALL_AXES, true, 2));
    assert_shape(whole, TN_DIMS(1, 1));
    assert_values(whole, sqrt(16498));
    const tn_array *none = keep(tn_zeros(TN_DIMS(2, 0), TN_COMPLEX64, test_device));
    assert_values(norm_of(none, 2), 0, 0);
    assert_values(norm_of(none, INFINITY), 0, 0);
    assert_fails(tn_linalg_vector_norm(none, TN_AXES(1), false, -INFINITY), TN_ERROR_SHAPE,
                 "no least value");
    assert_fails(tn_linalg_vector_norm(x, TN_AXES(1), false, NAN), TN_ERROR_VALUE, "ord is NaN");
}

CPU_TEST(matrix_norms_follow_their_definitions) {
    /* Its singular values are 5 and 3. */
    const tn_array *x = test_literal(TN_FLOAT64, TN_DIMS(1, 2, 3), 3, 2, 2, 2, 3, -2);
    const double expected[] = {sqrt(34), 8, 5, 4, 5, 3, 7, 7};
    for (tn_norm ord = 0; ord < TEST_COUNT(expected); ord++) {
        const tn_array *found = keep(tn_linalg_matrix_norm(x, true, ord, TN_LINALG_FAIL));
        assert_shape(found, TN_DIMS(1, 1, 1));
        assert_near(found, 1e-15, expected[ord]);
    }
    x = keep(tn_matrix_transpose(x));
    assert_values(keep(tn_linalg_matrix_norm(x, false, TN_NORM_MAX_ROW_SUM, 0)), 5);
    assert_values(keep(tn_linalg_matrix_norm(x, false, TN_NORM_MIN_ROW_SUM, 0)), 4);
    assert_fails(tn_linalg_matrix_norm(x, false, 8, 0), TN_ERROR_VALUE, "not a value of ord");
}

CPU_TEST(diagonals_and_traces_take_any_offset) {
    const tn_array *x = test_literal(TN_INT8, TN_DIMS(2, 3), 100, 2, 3, 4, 101, 6);
    assert_values(keep(tn_linalg_diagonal(x, 1)), 2, 6);
    assert_values(keep(tn_linalg_diagonal(keep(tn_flip(x, TN_ALL_AXES)), -1)), 3);
    assert_shape(keep(tn_linalg_diagonal(x, INT64_MIN)), TN_DIMS(0));
    assert_values(keep(tn_linalg_trace(x, 0, TN_DEFAULT_DTYPE)), 201);
    assert_values(keep(tn_linalg_trace(x, INT64_MAX, TN_FLOAT32)), 0);
    assert_fails(tn_assign(keep(tn_linalg_diagonal(x, 0)), keep(tn_scalar_int(0))), TN_ERROR_VALUE,
                 "read-only");
}

CPU_TEST(cross_and_outer_products_broadcast_and_promote) {
    const tn_array *a = test_literal(TN_INT16, TN_DIMS(2, 3), 1, 2, 3, 0, 0, 1);
    const tn_array *b = test_vector(TN_FLOAT32, 4, 5, 6), *pair = test_vector(TN_INT8, 1, -2);
    assert_values(keep(tn_linalg_cross(a, b, -1)), -3, 6, -3, -5, 4, 0);
    assert_values(keep(tn_linalg_cross(keep(tn_matrix_transpose(a)),
                                       keep(tn_expand_dims(b, TN_AXES(1))), -2)),
                  -3, -5, 6, 4, -3, 0);
    assert_values(keep(tn_linalg_outer(pair, b)), 4, 5, 6, -8, -10, -12);
    assert_fails(tn_linalg_cross(a, pair, -1), TN_ERROR_SHAPE, "must have extent 3");
    assert_fails(tn_linalg_outer(a, b), TN_ERROR_SHAPE, "a has shape (2, 3)");
}
