/* Fourier transforms in long double, and the comparison of Tenon's with them. */
#ifndef TESTS_OPS_FFT_REFERENCE_H
#define TESTS_OPS_FFT_REFERENCE_H

#include "support/support.h"

#include <string.h>

typedef enum { FFT, IFFT, RFFT, IHFFT, HFFT, IRFFT, FUNCTION_COUNT } function;

static const char *const function_names[] = {"fft", "ifft", "rfft", "ihfft", "hfft", "irfft"};

static inline bool is_inverse(function f) { return f % 2; }
static inline bool takes_reals(function f) { return f == RFFT || f == IHFFT; }
static inline bool gives_reals(function f) { return f == HFFT || f == IRFFT; }
static inline int64_t points_read(function f, int64_t n) { return gives_reals(f) ? n / 2 + 1 : n; }

/* For a precision that is named by its real dtype. */
static inline tn_dtype complex_of(tn_dtype real) {
    return real == TN_FLOAT32 ? TN_COMPLEX64 : TN_COMPLEX128;
}
static inline tn_dtype input_dtype(function f, tn_dtype real) {
    return takes_reals(f) ? real : complex_of(real);
}

#define FOR_EACH_FUNCTION(f) for (function f = FFT; (f) < FUNCTION_COUNT; (f)++)
#define FOR_EACH_PRECISION(real)                                                                   \
    for (tn_dtype real = TN_FLOAT32; real; (real) = test_next_dtype(real, TN_KIND_REAL_FLOATING))

static inline tn_array *call(function f, const tn_array *x, int64_t n, int axis, tn_fft_norm norm) {
    static tn_array *(*const functions[])(const tn_array *, int64_t, int, tn_fft_norm) = {
        tn_fft_fft, tn_fft_ifft, tn_fft_rfft, tn_fft_ihfft, tn_fft_hfft, tn_fft_irfft};
    return functions[f](x, n, axis, norm);
}

static inline test_value product(test_value a, test_value b) {
    return (test_value){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
static inline test_value conjugate(test_value a) { return (test_value){a.re, -a.im}; }

static inline test_value root_of_unity(int64_t k, int64_t n) {
    const long double angle = -6.28318530717958647692528676655900577L * (k % n) / n;
    return (test_value){cosl(angle), sinl(angle)};
}

/* The definition serves up to this length. Longer rows are convolutions by radix-2 transforms. */
enum { LONGEST_BY_DEFINITION = 256 };

typedef struct {
    int64_t n, padded;
    test_value *roots, *chirp, *spectrum, *work, *other;
} reference;

/* The transform of x[0], x[step] and so on, for a power of two. */
static inline void halving(const reference *r, test_value *out, const test_value *x, int64_t step) {
    const int64_t half = r->padded / step / 2;
    if (half == 0) {
        *out = *x;
        return;
    }
    halving(r, out, x, 2 * step);
    halving(r, out + half, x + step, 2 * step);
    for (int64_t k = 0; k < half; k++) {
        const test_value a = out[k], b = product(out[half + k], r->roots[k * step]);
        out[k] = (test_value){a.re + b.re, a.im + b.im};
        out[half + k] = (test_value){a.re - b.re, a.im - b.im};
    }
}

static inline reference make_reference(int64_t n) {
    reference r = {.n = n, .padded = n};
    const bool convolves = n > LONGEST_BY_DEFINITION && n & (n - 1);
    if (convolves)
        for (r.padded = 1; r.padded < 2 * n;) r.padded *= 2;
    r.roots = test_allocate(r.padded, sizeof(test_value));
    r.work = test_allocate(r.padded, sizeof(test_value));
    for (int64_t k = 0; k < (n > LONGEST_BY_DEFINITION ? r.padded / 2 : n); k++)
        r.roots[k] = root_of_unity(k, r.padded);
    if (!convolves) return r;
    r.chirp = test_allocate(n, sizeof(test_value));
    r.spectrum = test_allocate(r.padded, sizeof(test_value));
    r.other = test_allocate(r.padded, sizeof(test_value));
    for (int64_t j = 0; j < n; j++) {
        r.chirp[j] = root_of_unity(j * j, 2 * n);
        r.work[j] = r.work[(r.padded - j) % r.padded] = conjugate(r.chirp[j]);
    }
    halving(&r, r.spectrum, r.work, 1);
    return r;
}

/* The forward transform, in place. */
static inline void transform_row(const reference *r, test_value *row) {
    const int64_t n = r->n;
    memcpy(r->work, row, (size_t)n * sizeof *row);
    if (n <= LONGEST_BY_DEFINITION) {
        for (int64_t k = 0; k < n; k++) {
            test_value sum = {0, 0};
            for (int64_t j = 0, turn = 0; j < n; j++, turn += turn + k < n ? k : k - n) {
                const test_value term = product(r->work[j], r->roots[turn]);
                sum.re += term.re, sum.im += term.im;
            }
            row[k] = sum;
        }
    } else if (!r->chirp) {
        halving(r, row, r->work, 1);
    } else {
        for (int64_t j = 0; j < r->padded; j++)
            r->work[j] = j < n ? product(row[j], r->chirp[j]) : (test_value){0, 0};
        halving(r, r->other, r->work, 1);
        for (int64_t k = 0; k < r->padded; k++) r->work[k] = product(r->other[k], r->spectrum[k]);
        halving(r, r->other, r->work, 1);
        for (int64_t k = 0; k < n; k++) {
            const test_value y = product(r->other[(r->padded - k) % r->padded], r->chirp[k]);
            row[k] = (test_value){y.re / r->padded, y.im / r->padded};
        }
    }
}

/* Values in row-major order. */
typedef struct {
    int ndim;
    int64_t shape[TN_MAX_DIMS];
    test_value *values;
} table;

static inline table table_of(const tn_array *x) {
    table t = {.ndim = tn_ndim(x), .values = test_read(x)};
    for (int axis = 0; axis < t.ndim; axis++) t.shape[axis] = tn_shape(x)[axis];
    return t;
}

static inline table transformed(const reference *r, function f, table x, int axis,
                                tn_fft_norm norm) {
    const int64_t n = r->n, given = x.shape[axis], made = takes_reals(f) ? n / 2 + 1 : n;
    int64_t outer = 1, inner = 1;
    for (int i = 0; i < x.ndim; i++)
        if (i != axis) *(i < axis ? &outer : &inner) *= x.shape[i];
    table out = x;
    out.shape[axis] = made;
    out.values = test_allocate(outer * made * inner, sizeof(test_value));
    const long double divisor = norm == TN_FFT_ORTHO                        ? sqrtl(n)
                                : (norm == TN_FFT_FORWARD) != is_inverse(f) ? n
                                                                            : 1;
    test_value *row = test_allocate(n, sizeof *row);
    for (int64_t i = 0; i < outer * inner; i++) {
        const test_value *from = x.values + i / inner * given * inner + i % inner;
        for (int64_t j = 0; j < n; j++) {
            if (j >= points_read(f, n)) {
                row[j] = conjugate(row[n - j]);
                continue;
            }
            row[j] = j < given ? from[j * inner] : (test_value){0, 0};
            if (gives_reals(f) && (j == 0 || 2 * j == n)) row[j].im = 0;
        }
        transform_row(r, row);
        for (int64_t k = 0; k < made; k++) {
            const test_value y = row[is_inverse(f) ? (n - k) % n : k];
            out.values[(i / inner * made + k) * inner + i % inner] =
                (test_value){y.re / divisor, gives_reals(f) ? 0 : y.im / divisor};
        }
    }
    return out;
}

/* The error's 2-norm is at most eps (1 + log2 n) times the result's, for transforms of n points. */
static inline void assert_accurate(const tn_array *result, table expected, int64_t n) {
    assert_shape(result, expected.ndim, expected.shape);
    const test_value *got = test_read(result);
    long double error = 0, size = 0;
    for (int64_t i = 0, count = tn_size(result); i < count; i++) {
        const test_value y = expected.values[i], off = {got[i].re - y.re, got[i].im - y.im};
        error += off.re * off.re + off.im * off.im;
        size += y.re * y.re + y.im * y.im;
    }
    const double eps = test_epsilon(tn_dtype_of(result)), bound = 1 + log2((double)n);
    if (!(sqrtl(error) <= bound * eps * sqrtl(size)))
        test_fail("the relative error is %Lg eps, above %g", sqrtl(error / size) / eps, bound);
}

/* Also that x is left as it was. */
static inline tn_array *check_transform(const reference *r, function f, const tn_array *x, int axis,
                                        tn_fft_norm norm) {
    const table before = table_of(x);
    tn_array *result = keep(call(f, x, r->n, axis, norm));
    assert_accurate(result, transformed(r, f, before, axis, norm), r->n);
    assert_equal_values(x, before.values);
    return result;
}

#endif
