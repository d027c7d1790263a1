/* The CPU's kernels for small matrices: some have a matrix in each lane, and the others take one
 * alone. Lanes that pivot, rescale and converge differently must not show in each other's bits. */
#include "support/support.h"

static const tn_dtype dtypes[] = {TN_FLOAT32, TN_FLOAT64, TN_COMPLEX64, TN_COMPLEX128};

typedef enum {
    RANDOM,
    WHOLE_NUMBERS, /* with ties among pivots */
    DIAGONAL,
    ONES,
    ZEROS,
    FALLING, /* graded, with the large elements first */
    RISING,
    SHIFT, /* ones above the diagonal and below it */
    NILPOTENT,
    CLUSTERED, /* the identity, and noise of a few roundings */
    SPARSE,
    TINY,
    HUGE_,
    NOT_FINITE,
    KINDS
} matrix_kind;

static bool is_single(tn_dtype dtype) { return test_epsilon(dtype) > 1e-10; }

static long double weight(matrix_kind kind, int64_t i, int64_t j, int64_t order, tn_dtype dtype) {
    const int reach = is_single(dtype) ? 120 : 1000;
    switch (kind) {
    case DIAGONAL: return i == j;
    case FALLING: return ldexpl(1, (int)(-(i + j) * reach / (2 * order)));
    case RISING: return ldexpl(1, (int)((i + j) * reach / (2 * order)));
    case NILPOTENT: return j == i + 1;
    case CLUSTERED: return test_epsilon(dtype);
    case SPARSE: return test_random_between(0, 3) == 0;
    case TINY: return ldexpl(1, -reach);
    case HUGE_: return ldexpl(1, reach - 4);
    case NOT_FINITE: return i == order - 1 || (i == 0 && j == 0) ? INFINITY : 1;
    case RANDOM:
    case WHOLE_NUMBERS: return 1;
    default: return 0;
    }
}

/* One matrix of each kind, and a few more, so that the last group is not full. */
enum { COUNT = KINDS + 5 };

static test_value *mixed_batch(int64_t m, int64_t n, tn_dtype dtype) {
    test_value *values = test_allocate(COUNT * m * n, sizeof *values), *x = values;
    for (int matrix = 0; matrix < COUNT; matrix++) {
        const matrix_kind kind = matrix % KINDS;
        for (int64_t i = 0; i < m; i++) {
            for (int64_t j = 0; j < n; j++, x++) {
                *x = test_random_value(dtype, kind == WHOLE_NUMBERS ? TEST_SMALL : TEST_FINITE);
                const long double factor = weight(kind, i, j, m > n ? m : n, dtype);
                x->re *= factor, x->im *= x->im == 0 ? 1 : factor;
                x->re += kind == ONES || (kind == CLUSTERED && i == j) ||
                         (kind == SHIFT && (i == j + 1 || j == i + 1));
                *x = test_round(*x, dtype);
            }
        }
    }
    return values;
}

typedef enum { QR, FULL_QR, SVD, FULL_SVD, SVDVALS, FIRST_SQUARE } any_shape_routine;
typedef enum {
    EIGH = FIRST_SQUARE,
    EIGVALSH,
    INVERSE,
    DET,
    SLOGDET,
    CHOLESKY,
    SOLVE,
    LOWER,
    UPPER_UNIT,
    ROUTINES
} square_routine;

typedef struct {
    tn_array *of[3];
} results;

static results run(int routine, const tn_array *a, const tn_array *b) {
    tn_array *r[3] = {0};
    switch (routine) {
    case QR: assert_ok(tn_linalg_qr(r, r + 1, a, TN_QR_REDUCED)); break;
    case FULL_QR: assert_ok(tn_linalg_qr(r, r + 1, a, TN_QR_COMPLETE)); break;
    case SVD: assert_ok(tn_linalg_svd(r, r + 1, r + 2, a, false, TN_LINALG_NAN)); break;
    case FULL_SVD: assert_ok(tn_linalg_svd(r, r + 1, r + 2, a, true, TN_LINALG_NAN)); break;
    case SVDVALS: r[0] = tn_linalg_svdvals(a, TN_LINALG_NAN); break;
    case EIGH: assert_ok(tn_linalg_eigh(r, r + 1, a, TN_LINALG_NAN)); break;
    case EIGVALSH: r[0] = tn_linalg_eigvalsh(a, TN_LINALG_NAN); break;
    case INVERSE: r[0] = tn_linalg_inv(a, TN_LINALG_NAN); break;
    case DET: r[0] = tn_linalg_det(a); break;
    case SLOGDET: assert_ok(tn_linalg_slogdet(r, r + 1, a)); break;
    case CHOLESKY: r[0] = tn_linalg_cholesky(a, false, TN_LINALG_NAN); break;
    case SOLVE: r[0] = tn_linalg_solve(a, b, TN_LINALG_NAN); break;
    case LOWER: r[0] = tn_linalg_solve_triangular(a, b, false, false, TN_LINALG_NAN); break;
    default: r[0] = tn_linalg_solve_triangular(a, b, true, true, TN_LINALG_NAN); break;
    }
    return (results){{keep(r[0]), r[1] ? keep(r[1]) : NULL, r[2] ? keep(r[2]) : NULL}};
}

/* The signs of zeros count, and those of NaNs do not. */
static bool is_same(long double a, long double b) {
    return (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
}

static void assert_batch_is_its_matrices(int routine, const test_value *values, int64_t m,
                                         int64_t n, tn_dtype dtype) {
    const int64_t k = test_random_between(0, 1) ? 1 : test_random_between(2, 11);
    const tn_array *b = test_random(TN_DIMS(n, k), dtype, test_random_layout(), TEST_FINITE);
    const results all =
        run(routine, test_array(values, TN_DIMS(COUNT, m, n), dtype, test_random_layout()), b);
    const test_value *found[3];
    for (int i = 0; i < 3 && all.of[i]; i++) found[i] = test_read(all.of[i]);
    for (int matrix = 0; matrix < COUNT; matrix++) {
        const results one =
            run(routine,
                test_array(values + matrix * m * n, TN_DIMS(m, n), dtype, test_random_layout()), b);
        for (int i = 0; i < 3 && all.of[i]; i++) {
            const int64_t size = tn_size(one.of[i]);
            const test_value *alone = test_read(one.of[i]), *among = found[i] + matrix * size;
            for (int64_t j = 0; j < size; j++)
                if (!is_same(alone[j].re, among[j].re) || !is_same(alone[j].im, among[j].im))
                    test_fail(
                        "element %d of result %d of matrix %d is %La%+Lai alone, but %La%+Lai",
                        (int)j, i, matrix, alone[j].re, alone[j].im, among[j].re, among[j].im);
        }
    }
}

static const int64_t shapes[][2] = {{1, 1}, {2, 2}, {3, 3},   {4, 4},   {5, 5},
                                    {8, 8}, {9, 9}, {19, 19}, {32, 32}, {1, 5},
                                    {6, 1}, {3, 7}, {9, 4},   {32, 5},  {6, 21}};

CPU_TEST(a_matrix_has_the_same_bits_in_a_batch_as_alone) {
    for (int type = 0; type < TEST_COUNT(dtypes); type++) {
        const tn_dtype dtype = dtypes[type];
        for (int shape = 0; shape < TEST_COUNT(shapes); shape++) {
            const int64_t m = shapes[shape][0], n = shapes[shape][1];
            test_use_threads(1 + shape % 3);
            test_value *values = mixed_batch(m, n, dtype);
            for (int routine = 0; routine < (m == n ? ROUTINES : FIRST_SQUARE); routine++) {
                test_case("%s, %d by %d, routine %d", tn_dtype_name(dtype), (int)m, (int)n,
                          routine);
                if (m * n > 400 && (routine == FULL_QR || routine == FULL_SVD)) continue;
                /* The first matrices become positive definite. */
                for (int64_t i = 0; routine == CHOLESKY && i < 5 * n; i++)
                    values[i * n + i % n].re += 8 * n;
                assert_batch_is_its_matrices(routine, values, m, n, dtype);
            }
            test_clear();
        }
    }
}

/* Dense, row-major matrices of these sizes have kernels of their own, which leave a group with a
 * failure to the others. Some matrices here are of every kind, and the rest positive definite. */
CPU_TEST(the_kernels_of_a_fixed_size_give_the_same_bits) {
    static const int routines[] = {SOLVE, INVERSE, DET, CHOLESKY};
    for (int turn = 0; turn < 120; turn++) {
        const tn_dtype dtype = dtypes[turn % 2];
        const int64_t n = 2 + turn % 3, count = test_random_between(1, turn % 5 ? 70 : 3);
        const int64_t size = n * n;
        test_use_threads(1 + turn / 6 % 3);
        const test_value *mixed = mixed_batch(n, n, dtype);
        for (int routine = 0; routine < TEST_COUNT(routines); routine++) {
            test_case("%s, %d of order %d, routine %d", tn_dtype_name(dtype), (int)count, (int)n,
                      routines[routine]);
            test_value *values = test_allocate(count * size, sizeof *values);
            for (int64_t matrix = 0; matrix < count; matrix++) {
                const int64_t kind = test_random_between(0, 10 * KINDS);
                for (int64_t at = 0; at < size; at++) {
                    test_value x = kind < KINDS ? mixed[kind * size + at]
                                                : test_random_value(dtype, TEST_FINITE);
                    if (kind >= KINDS && routines[routine] == CHOLESKY && at % (n + 1) == 0)
                        x.re += 8 * n;
                    values[matrix * size + at] = test_round(x, dtype);
                }
            }
            const tn_array *b = test_random(TN_DIMS(turn % 7 ? count : 1, n, 1), dtype,
                                            TEST_ROW_MAJOR, TEST_FINITE);
            const test_value *found[2];
            int64_t length = 0;
            for (int i = 0; i < 2; i++) {
                const tn_array *a = test_array(values, TN_DIMS(count, n, n), dtype,
                                               i ? TEST_COLUMN_MAJOR : TEST_ROW_MAJOR);
                const tn_array *result = run(routines[routine], a, b).of[0];
                found[i] = test_read(result), length = tn_size(result);
            }
            for (int64_t j = 0; j < length; j++)
                if (!is_same(found[0][j].re, found[1][j].re))
                    test_fail("element %d is %La, not %La", (int)j, found[0][j].re, found[1][j].re);
        }
        test_clear();
    }
}

/* Element (i, j) of x diag(d) y. Steps are in elements, and `sign` is -1 to conjugate y. */
static test_value product_at(const test_value *x, const test_value *d, const test_value *y,
                             int64_t y_step, int sign, int64_t depth) {
    test_value sum = {0, 0};
    for (int64_t k = 0; k < depth; k++, y += y_step) {
        const long double factor = d ? d[k].re : 1, im = sign * y->im;
        sum.re += factor * (x[k].re * y->re - x[k].im * im);
        sum.im += factor * (x[k].re * im + x[k].im * y->re);
    }
    return sum;
}

static void assert_near(test_value found, test_value expected, long double bound, int matrix) {
    const long double error = fabsl(found.re - expected.re) + fabsl(found.im - expected.im);
    if (!(error <= bound)) test_fail("matrix %d is off by %Lg, not %Lg", matrix, error, bound);
}

static void assert_unitary(const test_value *q, int64_t n, long double bound, int matrix) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++)
            assert_near(product_at(q + i * n, NULL, q + j * n, 1, -1, n), (test_value){i == j, 0},
                        bound, matrix);
}

/* Both iterations converge on every finite matrix, to a decomposition of it. */
CPU_TEST(iterations_converge_on_clusters_grades_and_zeros) {
    static const int64_t orders[] = {2, 3, 4, 7, 16, 35};
    for (int type = 0; type < TEST_COUNT(dtypes); type++) {
        const tn_dtype dtype = dtypes[type];
        for (int order = 0; order < TEST_COUNT(orders); order++) {
            const int64_t n = orders[order], size = n * n;
            const long double bound = 6 * n * test_epsilon(dtype);
            test_case("%s, order %d", tn_dtype_name(dtype), (int)n);
            const test_value *values = mixed_batch(n, n, dtype);
            tn_array *x = test_array(values, TN_DIMS(NOT_FINITE, n, n), dtype, TEST_ROW_MAJOR);
            const results svd = run(SVD, x, NULL), eigh = run(EIGH, x, NULL);
            const test_value *u = test_read(svd.of[0]), *s = test_read(svd.of[1]);
            const test_value *vh = test_read(svd.of[2]), *a = values;
            const test_value *w = test_read(eigh.of[0]), *q = test_read(eigh.of[1]);
            for (int matrix = 0; matrix < NOT_FINITE; matrix++) {
                const long double radius = fmaxl(-w[0].re, w[n - 1].re);
                for (int64_t at = 0; at < size; at++) {
                    const int64_t i = at / n, j = at % n;
                    assert_near(product_at(u + i * n, s, vh + j, n, 1, n), a[at], bound * s[0].re,
                                matrix);
                    if (j <= i)
                        assert_near(product_at(q + i * n, w, q + j * n, 1, -1, n),
                                    (test_value){a[at].re, i == j ? 0 : a[at].im}, bound * radius,
                                    matrix);
                }
                for (int64_t i = 1; i < n; i++)
                    assert_true(w[i - 1].re <= w[i].re && s[i - 1].re >= s[i].re && s[i].re >= 0);
                assert_unitary(u, n, bound, matrix);
                assert_unitary(vh, n, bound, matrix);
                assert_unitary(q, n, bound, matrix);
                a += size, u += size, vh += size, q += size, s += n, w += n;
            }
            test_clear();
        }
    }
}

CPU_TEST(a_determinant_survives_either_end_of_the_range) {
    assert_values(keep(tn_linalg_det(test_literal(TN_FLOAT32, TN_DIMS(3, 3), 0x1p127, 0x1p127, 0,
                                                  -0x1p127, 0x1p127, 0, 0, 0, 0x1p-130))),
                  0x1p125);
    assert_values(
        keep(tn_linalg_det(test_literal(TN_FLOAT32, TN_DIMS(2, 2), 0, 0x1p-70, 0x3p-79, 0))),
        -0x3p-149);
    assert_values(keep(tn_linalg_det(test_literal(TN_FLOAT64, TN_DIMS(2, 2), 49, 49, 49, 49))), 0);
}
