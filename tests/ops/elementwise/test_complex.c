/* Element-wise operations on complex numbers, against the C library's long double functions. */
#include "support/support.h"
#include "support/system.h"

#include <complex.h>
#include <float.h>

typedef long double real;
typedef long double complex number;

static number number_of(test_value value) {
    const union {
        test_value parts;
        number whole;
    } both = {value};
    return both.whole;
}

static number absolute(number z) { return cabsl(z); }
static number negative(number z) { return -z; }
static number real_part(number z) { return creall(z); }
static number imaginary_part(number z) { return cimagl(z); }
static number rounded(number z) {
    return number_of((test_value){rintl(creall(z)), rintl(cimagl(z))});
}
static number is_nan(number z) { return isnan(creall(z)) || isnan(cimagl(z)); }
static number is_inf(number z) { return isinf(creall(z)) || isinf(cimagl(z)); }
static number is_finite(number z) { return isfinite(creall(z)) && isfinite(cimagl(z)); }
static number binary_log(number z) { return clogl(z) / logl(2); }
static number decimal_log(number z) { return clogl(z) / logl(10); }
static number sign(number z) { return z == 0 ? 0 : z / cabsl(z); }

/* Near 0 by identities that do not cancel. */
static number exp_minus_one(number z) {
    return fabsl(creall(z)) < 1 ? 2 * csinhl(z / 2) * cexpl(z / 2) : cexpl(z) - 1;
}
static number log_one_plus(number z) {
    /* Clang's 1 + z would turn an imaginary part of -0 into 0, and so cross the branch cut. */
    const number shifted = number_of((test_value){1 + creall(z), cimagl(z)});
    return cabsl(z) < 0.5L ? 2 * catanhl(z / (2 + z)) : clogl(shifted);
}

typedef enum {
    ANNEX_G, /* each part is accurate, and special values and signs of zero are C's */
    IN_NORM, /* the error is small beside the modulus; finite arguments */
} promise;

static const struct {
    const char *name;
    tn_array *(*function)(const tn_array *);
    number (*reference)(number);
    promise promise;
} unaries[] = {
#define ROW(name, reference, promise)                                                              \
    { #name, tn_##name, reference, promise }
    ROW(abs, absolute, ANNEX_G),        ROW(conj, conjl, ANNEX_G),
    ROW(negative, negative, ANNEX_G),   ROW(real, real_part, ANNEX_G),
    ROW(imag, imaginary_part, ANNEX_G), ROW(round, rounded, ANNEX_G),
    ROW(isnan, is_nan, ANNEX_G),        ROW(isinf, is_inf, ANNEX_G),
    ROW(isfinite, is_finite, ANNEX_G),  ROW(sqrt, csqrtl, ANNEX_G),
    ROW(exp, cexpl, ANNEX_G),           ROW(log, clogl, ANNEX_G),
    ROW(log2, binary_log, ANNEX_G),     ROW(log10, decimal_log, ANNEX_G),
    ROW(cos, ccosl, ANNEX_G),           ROW(cosh, ccoshl, ANNEX_G),
    ROW(sin, csinl, ANNEX_G),           ROW(sinh, csinhl, ANNEX_G),
    ROW(tan, ctanl, ANNEX_G),           ROW(tanh, ctanhl, ANNEX_G),
    ROW(acos, cacosl, ANNEX_G),         ROW(acosh, cacoshl, ANNEX_G),
    ROW(asin, casinl, ANNEX_G),         ROW(asinh, casinhl, ANNEX_G),
    ROW(atan, catanl, ANNEX_G),         ROW(atanh, catanhl, ANNEX_G),
    ROW(expm1, exp_minus_one, IN_NORM), ROW(log1p, log_one_plus, IN_NORM),
    ROW(sign, sign, IN_NORM),
};

static const real landmarks[] = {0,          1e-30L,  1e-9L,   0.6L,    0.8L,     1,
                                 1.0000002L, 2,       25,      89,      710,      1e9L,
                                 1e20L,      FLT_MAX, DBL_MAX, FLT_MIN, INFINITY, NAN};

/* The error allowed, in multiples of the dtype's epsilon; several real functions add theirs. */
enum {
    LANDMARKS = 2 * TEST_COUNT(landmarks),
    COUNT = LANDMARKS * LANDMARKS + 400,
    EPSILONS = 6,
    GPU_EPSILONS = 24
};

static real landmark(int which) { return which % 2 ? -landmarks[which / 2] : landmarks[which / 2]; }

static real allowed_error(real size, tn_dtype dtype) {
    const real least = dtype == TN_COMPLEX64 ? FLT_MIN : DBL_MIN;
    return (test_device == tn_cpu() ? EPSILONS : GPU_EPSILONS) * test_epsilon(dtype) *
           fmaxl(size, least);
}

/* With an argument that is not finite, the standards leave some signs open. */
static bool is_right(real got, real exact, real size, bool signs, tn_dtype dtype) {
    const real nearest = test_round((test_value){exact, 0}, dtype).re;
    if (isnan(exact) || isnan(got)) return isnan(exact) && isnan(got);
    if (!signs && (exact == 0 || isinf(exact))) return fabsl(got) == fabsl(exact);
    if (got == nearest) return !signs || !signbit(got) == !signbit(nearest);
    return isfinite(exact) && fabsl(got - exact) <= allowed_error(size, dtype);
}

static void check_unary(int row, tn_dtype dtype) {
    test_value *values = test_allocate(COUNT, sizeof *values);
    for (int i = 0; i < COUNT; i++) {
        values[i] =
            i < LANDMARKS * LANDMARKS
                ? test_round((test_value){landmark(i / LANDMARKS), landmark(i % LANDMARKS)}, dtype)
                : test_random_value(dtype, TEST_FINITE);
    }
    const test_value *got = test_read(
        keep(unaries[row].function(test_array(values, TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR))));
    for (int i = 0; i < COUNT; i++) {
        const number z = number_of(values[i]), exact = unaries[row].reference(z);
        const bool finite = is_finite(z) != 0, in_norm = unaries[row].promise == IN_NORM;
        if (in_norm && !(finite && is_finite(exact))) continue;
        const real re = creall(exact), im = cimagl(exact), norm = in_norm ? cabsl(exact) : 0;
        /* acosh(0 + NaN j) and asinh(NaN + inf j) have either sign in the part that is no NaN. */
        const bool either = is_nan(z) && is_nan(exact);
        if (!is_right(either ? copysignl(got[i].re, re) : got[i].re, re, fmaxl(fabsl(re), norm),
                      finite && !in_norm, dtype) ||
            !is_right(either ? copysignl(got[i].im, im) : got[i].im, im, fmaxl(fabsl(im), norm),
                      finite && !in_norm, dtype))
            test_fail("%s of %s %.17Lg%+.17Lgj is %.17Lg%+.17Lgj, expected %.17Lg%+.17Lgj",
                      unaries[row].name, tn_dtype_name(dtype), values[i].re, values[i].im,
                      got[i].re, got[i].im, re, im);
    }
}

TEST(functions_match_the_long_double_library) {
    test_needs_long_double();
    for (int row = 0; row < TEST_COUNT(unaries); row++) {
        FOR_EACH_DTYPE (dtype, TN_KIND_COMPLEX_FLOATING) {
            if (test_sample(8)) check_unary(row, dtype);
            test_clear();
        }
    }
}

TEST(arithmetic_is_accurate_beside_the_modulus) {
    enum { LENGTH = 103, ADD = 0, SUBTRACT, MULTIPLY, DIVIDE, POW, SQUARE, RECIPROCAL, OPERATIONS };
    FOR_EACH_DTYPE (dtype, TN_KIND_COMPLEX_FLOATING) {
        tn_array *x = test_random(TN_DIMS(LENGTH), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        tn_array *y = test_random(TN_DIMS(LENGTH), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        const test_value *left = test_read(x), *right = test_read(y);
        tn_array *(*const binary[])(const tn_array *, const tn_array *) = {
            tn_add, tn_subtract, tn_multiply, tn_divide, tn_pow};
        for (int op = 0; op < OPERATIONS; op++) {
            if (!test_sample(4)) continue;
            test_case("operation %d", op);
            test_value expected[LENGTH];
            for (int i = 0; i < LENGTH; i++) {
                const number a = number_of(left[i]), b = number_of(right[i]);
                const number all[OPERATIONS] = {a + b,       a - b, a * b, a / b,
                                                cpowl(a, b), a * a, 1 / a};
                expected[i] = (test_value){creall(all[op]), cimagl(all[op])};
            }
            tn_array *result = op <= POW      ? binary[op](x, y)
                               : op == SQUARE ? tn_square(x)
                                              : tn_reciprocal(x);
            /* A power magnifies the rounding of its exponent, b log(a), which reaches 20. */
            assert_close(keep(result), expected, (op == POW ? 40 : 2) * test_epsilon(dtype), 0);
        }
    }
}

/* A fused product would leave the rounding error of re * im in the imaginary part. */
TEST(a_number_times_its_conjugate_is_exactly_real) {
    FOR_EACH_DTYPE (dtype, TN_KIND_COMPLEX_FLOATING) {
        tn_array *z = test_random(TN_DIMS(103), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        test_value *mirrored = test_read(z);
        for (int i = 0; i < 103; i++) mirrored[i].im = -mirrored[i].im;
        const test_value *products = test_read(
            keep(tn_multiply(z, test_array(mirrored, TN_DIMS(103), dtype, TEST_ROW_MAJOR))));
        for (int i = 0; i < 103; i++) assert_true(products[i].im == 0 && products[i].re > 0);
    }
}

TEST(division_survives_parts_whose_squares_do_not) {
    tn_array *a = test_vector(TN_COMPLEX64, 0x1p100, 0x1p100, 0x1p-100, 0, 1, -1, 0, 0);
    tn_array *b = test_vector(TN_COMPLEX64, 0x1p100, -0x1p100, 0, 0x1p-100, 0, 0, 0, 0);
    assert_values(keep(tn_divide(a, b)), 0, 1, 0, -1, INFINITY, -INFINITY, NAN, NAN);
}

TEST(small_whole_powers_are_exact) {
    tn_array *a = test_vector(TN_COMPLEX64, 0, 1, 1, 1, 0, 2, NAN, NAN, 0, 0);
    tn_array *b = test_vector(TN_COMPLEX64, 2, 0, 7, 0, -2, 0, 0, 0, 2.5, 0);
    assert_values(keep(tn_pow(a, b)), -1, 0, 8, -8, -0.25, 0, 1, 0, 0, 0);
}

CPU_TEST(special_values_that_c_lacks_follow_the_array_standard) {
    tn_array *z = test_vector(TN_COMPLEX128, -INFINITY, INFINITY, INFINITY, 0, INFINITY, NAN, NAN,
                              0, 1, INFINITY);
    assert_values(keep(tn_expm1(z)), -1, 0, INFINITY, 0, INFINITY, NAN, NAN, 0, NAN, NAN);
    assert_values(keep(tn_log1p(z)), INFINITY, 3 * M_PI_4, INFINITY, 0, INFINITY, NAN, NAN, NAN,
                  INFINITY, M_PI_2);
    assert_values(keep(tn_sign(z)), NAN, NAN, 1, 0, NAN, NAN, NAN, NAN, 0, 1);
    assert_values(keep(tn_equal(z, z)), 1, 1, 0, 0, 1);
    assert_values(keep(tn_not_equal(z, keep(tn_conj(z)))), 1, 0, 1, 1, 1);
}
