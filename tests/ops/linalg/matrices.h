/* Matrices on the host, in double precision and without the library, for the tests of linear
 * algebra: hard ones to give it, and the residuals by which its answers are judged. */
#ifndef TESTS_OPS_LINALG_MATRICES_H
#define TESTS_OPS_LINALG_MATRICES_H

#include "support/support.h"

#include <complex.h>

typedef double complex number;

typedef struct {
    int64_t rows, columns;
    number *values; /* row-major */
} matrix;

#define AT(x, i, j) (x).values[(i) * (x).columns + (j)]
#define FOR_EACH_ELEMENT(i, j, x)                                                                  \
    for (int64_t i = 0; (i) < (x).rows; (i)++)                                                     \
        for (int64_t j = 0; (j) < (x).columns; (j)++)

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static inline bool is_complex(tn_dtype dtype) { return dtype >= TN_COMPLEX64; }
static inline tn_dtype real_dtype(tn_dtype dtype) {
    return dtype == TN_FLOAT32 || dtype == TN_COMPLEX64 ? TN_FLOAT32 : TN_FLOAT64;
}
static inline tn_dtype complex_dtype(tn_dtype dtype) {
    return real_dtype(dtype) == TN_FLOAT32 ? TN_COMPLEX64 : TN_COMPLEX128;
}

/* The four dtypes that are computed as they are. Where kernels are compiled, only the first. */
static inline tn_dtype next_matrix_dtype(tn_dtype dtype) {
    if (!dtype) return TN_FLOAT32;
    return test_exhaustive()
               ? test_next_dtype(dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING)
               : 0;
}
#define FOR_EACH_MATRIX_DTYPE(dtype)                                                               \
    for (tn_dtype dtype = next_matrix_dtype(0); dtype; (dtype) = next_matrix_dtype(dtype))

/* ---- Arithmetic */

static inline matrix zeros(int64_t rows, int64_t columns) {
    return (matrix){rows, columns, test_allocate(rows * columns, sizeof(number))};
}

static inline matrix identity(int64_t n) {
    const matrix x = zeros(n, n);
    for (int64_t i = 0; i < n; i++) AT(x, i, i) = 1;
    return x;
}

static inline matrix adjoint(matrix x) {
    const matrix y = zeros(x.columns, x.rows);
    FOR_EACH_ELEMENT (i, j, x) AT(y, j, i) = conj(AT(x, i, j));
    return y;
}

static inline matrix scaled(matrix x, number factor) {
    const matrix y = zeros(x.rows, x.columns);
    FOR_EACH_ELEMENT (i, j, x) AT(y, i, j) = AT(x, i, j) * factor;
    return y;
}

/* The first columns of x, each times its element of a list. */
static inline matrix weighted(matrix x, matrix list) {
    const matrix y = zeros(x.rows, list.rows);
    FOR_EACH_ELEMENT (i, j, y) AT(y, i, j) = AT(x, i, j) * list.values[j];
    return y;
}

/* With as many rows of b as a has columns. */
static inline matrix product(matrix a, matrix b) {
    const matrix c = zeros(a.rows, b.columns);
    FOR_EACH_ELEMENT (i, k, a) {
        const double re = creal(AT(a, i, k)), im = cimag(AT(a, i, k));
        const double *from = (const double *)&AT(b, k, 0);
        double *to = (double *)&AT(c, i, 0);
        for (int64_t j = 0; j < 2 * b.columns; j += 2) {
            to[j] += re * from[j] - im * from[j + 1];
            to[j + 1] += re * from[j + 1] + im * from[j];
        }
    }
    return c;
}

/* Frobenius's. */
static inline double norm(matrix x) {
    double sum = 0;
    FOR_EACH_ELEMENT (i, j, x) sum += creal(AT(x, i, j) * conj(AT(x, i, j)));
    return sqrt(sum);
}

static inline double distance(matrix a, matrix b) {
    assert_true(a.rows == b.rows && a.columns == b.columns);
    const matrix difference = zeros(a.rows, a.columns);
    FOR_EACH_ELEMENT (i, j, a) AT(difference, i, j) = AT(a, i, j) - AT(b, i, j);
    return norm(difference);
}

/* ---- Hard matrices */

typedef enum {
    RANDOM,
    GRADED,          /* rows and columns that shrink, each to eps of the first, or that grow */
    ILL_CONDITIONED, /* singular values from 1 to the square root of eps */
    MINUTE,          /* random, and so small that squares vanish */
    ENORMOUS,        /* or so large that they overflow */
    REGULAR_KINDS,
    DEFICIENT = REGULAR_KINDS, /* of half the full rank */
    CONSTANT,
    NOTHING,
    KINDS
} matrix_kind;

static const char *const kind_names[] = {"random", "graded",         "ill-conditioned", "tiny",
                                         "huge",   "rank-deficient", "constant",        "zero"};

static inline matrix random_matrix(int64_t rows, int64_t columns, tn_dtype dtype) {
    const matrix x = zeros(rows, columns);
    FOR_EACH_ELEMENT (i, j, x) {
        const double re =
            (double)test_random_between(-(INT64_C(1) << 52), INT64_C(1) << 52) * 0x1p-52;
        const double im =
            (double)test_random_between(-(INT64_C(1) << 52), INT64_C(1) << 52) * 0x1p-52;
        AT(x, i, j) = is_complex(dtype) ? __builtin_complex(re, im) : re;
    }
    return x;
}

/* A unitary matrix times x: three random reflections. */
static inline matrix turned(matrix x, tn_dtype dtype) {
    x = scaled(x, 1);
    for (int turn = 0; turn < 3; turn++) {
        const matrix v = random_matrix(x.rows, 1, dtype), along = product(adjoint(v), x);
        const double factor = 2 / (norm(v) * norm(v));
        FOR_EACH_ELEMENT (i, j, x) AT(x, i, j) -= factor * v.values[i] * along.values[j];
    }
    return x;
}

/* With the singular values of x. */
static inline matrix mixed(matrix x, tn_dtype dtype) {
    return turned(adjoint(turned(adjoint(x), dtype)), dtype);
}

/* Of about size 1. The library is given it times scale_of. */
static inline matrix hard_matrix(matrix_kind kind, int64_t rows, int64_t columns, tn_dtype dtype) {
    const int64_t p = smaller(rows, columns);
    const double epsilon = test_epsilon(dtype);
    const matrix x = kind == NOTHING || kind == ILL_CONDITIONED
                         ? zeros(rows, columns)
                         : random_matrix(rows, columns, dtype);
    if (kind == GRADED) {
        const bool grows = test_random_between(0, 1);
        FOR_EACH_ELEMENT (i, j, x) {
            const double place = (double)i / (double)rows + (double)j / (double)columns;
            AT(x, i, j) *= pow(epsilon, grows ? 2 - place : place);
        }
    } else if (kind == ILL_CONDITIONED) {
        for (int64_t i = 0; i < p; i++) AT(x, i, i) = pow(epsilon, 0.5 * (double)i / (double)p);
        return mixed(x, dtype);
    } else if (kind == DEFICIENT) {
        return product(random_matrix(rows, p / 2, dtype), random_matrix(p / 2, columns, dtype));
    } else if (kind == CONSTANT) {
        FOR_EACH_ELEMENT (i, j, x) AT(x, i, j) = 1;
    }
    return x;
}

static inline double scale_of(matrix_kind kind, tn_dtype dtype) {
    const double great = real_dtype(dtype) == TN_FLOAT32 ? 0x1p90 : 0x1p900;
    return kind == ENORMOUS ? great : kind == MINUTE ? 1 / great : 1;
}

/* Takes x's lower triangle. */
static inline matrix hermitian(matrix x) {
    const matrix y = zeros(x.rows, x.rows);
    FOR_EACH_ELEMENT (i, j, y)
        AT(y, i, j) = i > j ? AT(x, i, j) : i < j ? conj(AT(x, j, i)) : creal(AT(x, i, i));
    return y;
}

/* A copy with this value outside one triangle. */
static inline matrix triangle(matrix x, bool upper, number outside) {
    const matrix y = zeros(x.rows, x.columns);
    FOR_EACH_ELEMENT (i, j, x) AT(y, i, j) = (upper ? i <= j : i >= j) ? AT(x, i, j) : outside;
    return y;
}

/* ---- To and from the library */

/* x times `scale`. Where cases are cheap, in any layout. */
static inline tn_array *array_of(matrix x, double scale, tn_dtype dtype) {
    test_value *values = test_allocate(x.rows * x.columns, sizeof *values);
    for (int64_t i = 0; i < x.rows * x.columns; i++)
        values[i] = (test_value){creal(x.values[i]) * scale, cimag(x.values[i]) * scale};
    return test_array(values, TN_DIMS(x.rows, x.columns), dtype,
                      test_exhaustive() ? test_random_layout() : TEST_ROW_MAJOR);
}

/* x over `scale`, with a list as a column. Its dtype and its extents are checked. */
static inline matrix matrix_of(const tn_array *x, double scale, tn_dtype dtype, int64_t rows,
                               int64_t columns) {
    assert_dtype(x, dtype);
    if (tn_ndim(x) == 2) assert_shape(x, TN_DIMS(rows, columns));
    assert_int_equal(tn_size(x), rows * columns);
    const test_value *values = test_read(x);
    const matrix y = zeros(rows, columns);
    for (int64_t i = 0; i < rows * columns; i++)
        y.values[i] = __builtin_complex((double)values[i].re / scale, (double)values[i].im / scale);
    return y;
}

/* ---- Judging */

/* An error may be this many times n eps, beside the size of what it is an error in. */
enum { SMALL_MULTIPLE = 5 };

#define assert_small(error, size, n, dtype)                                                        \
    assert_small_at(TEST_HERE, #error, error, size, n, dtype)

static inline void assert_small_at(test_place place, const char *what, double error, double size,
                                   int64_t n, tn_dtype dtype) {
    const double unit = (double)n * test_epsilon(dtype) * size;
    if (!(error <= SMALL_MULTIPLE * unit) || !isfinite(unit))
        test_fail_at(place, "%s is %g, which is %g times n eps", what, error, error / unit);
}

#define assert_orthonormal(q, dtype)                                                               \
    assert_small(distance(product(adjoint(q), q), identity((q).columns)), 1, (q).rows, dtype)

/* ---- Cases */

typedef struct {
    int64_t m, n;
} extents;

typedef struct {
    int64_t m, n;
    tn_dtype dtype;
    matrix_kind kind;
    double scale;
} problem;

static inline void check_problem(void (*check)(problem), extents shape, tn_dtype dtype,
                                 matrix_kind kind) {
    test_case("%s %s, %d by %d", kind_names[kind], tn_dtype_name(dtype), (int)shape.m,
              (int)shape.n);
    check((problem){shape.m, shape.n, dtype, kind, scale_of(kind, dtype)});
    test_clear();
}

/* Each shape with each dtype and each of the first kinds. The kinds take turns at a large shape,
 * whose references take long. Where kernels are compiled, only the squares of 3, 32 and 33, and
 * those of 70 rows. */
static inline void check_problems(void (*check)(problem), const extents *shapes, int count,
                                  int kinds) {
    int turn = 0;
    for (const extents *shape = shapes; shape < shapes + count; shape++) {
        const int64_t m = shape->m, n = shape->n;
        if (!test_exhaustive() && m != 70 && (m != n || (m != 3 && m != 32 && m != 33))) continue;
        const int each = m * n <= 40 * 40 ? kinds : m * n <= 100 * 100 ? 2 : 1;
        FOR_EACH_MATRIX_DTYPE (dtype) {
            for (int i = 0; i < each; i++)
                check_problem(check, *shape, dtype, (matrix_kind)(turn++ % kinds));
        }
        turn++;
    }
}

#endif
