/* Element-wise operations on real numbers, against the C library's long double functions. */
#include "support/support.h"

#include <float.h>

typedef long double real;

static real negative(real x) { return -x; }
static real positive(real x) { return x; }
static real square(real x) { return x * x; }
static real reciprocal(real x) { return 1 / x; }
static real sign(real x) { return isnan(x) ? x : (real)((x > 0) - (x < 0)); }
static real zero(real x) { return 0 * (real)(x > 0); }
static real is_nan(real x) { return isnan(x) != 0; }
static real is_inf(real x) { return isinf(x) != 0; }
static real is_finite(real x) { return isfinite(x) != 0; }
static real sigmoid(real x) { return x < 0 ? expl(x) / (1 + expl(x)) : 1 / (1 + expl(-x)); }
static real logical_not(real x) { return x == 0; }

static real add(real a, real b) { return a + b; }
static real subtract(real a, real b) { return a - b; }
static real multiply(real a, real b) { return a * b; }
static real divide(real a, real b) { return a / b; }
static real equal(real a, real b) { return a == b; }
static real not_equal(real a, real b) { return a != b; }
static real less(real a, real b) { return a < b; }
static real less_equal(real a, real b) { return a <= b; }
static real greater(real a, real b) { return a > b; }
static real greater_equal(real a, real b) { return a >= b; }
static real maximum(real a, real b) { return isnan(a) || isnan(b) ? NAN : fmaxl(a, b); }
static real minimum(real a, real b) { return isnan(a) || isnan(b) ? NAN : fminl(a, b); }
static real logical_xor(real a, real b) { return (a != 0) != (b != 0); }

static real floored_remainder(real a, real b) {
    const real rest = fmodl(a, b);
    if (rest == 0) return copysignl(0, b);
    return (rest < 0) == (b < 0) ? rest : rest + b;
}

static real floor_divide(real a, real b) {
    if (!isfinite(a) || !isfinite(b) || a == 0 || b == 0) return a / b;
    return copysignl(roundl((a - floored_remainder(a, b)) / b), a / b);
}

static real logaddexp(real a, real b) {
    const real high = maximum(a, b);
    return isfinite(high) ? high + log1pl(expl(minimum(a, b) - high)) : high;
}

/* Errors are in ulps. A GPU's library may err by more: OpenCL allows up to 16. */
enum { EXACT = 0, ROUNDED = 1, LIBRARY = 3, GPU_LIBRARY = 16 };

typedef struct {
    const char *name;
    tn_array *(*unary)(const tn_array *);
    real (*unary_reference)(real);
    tn_array *(*binary)(const tn_array *, const tn_array *);
    real (*binary_reference)(real, real);
    int ulps;
} operation;

#define UNARY(name, reference, ulps)                                                               \
    { #name, tn_##name, reference, NULL, NULL, ulps }
#define BINARY(name, reference, ulps)                                                              \
    { #name, NULL, NULL, tn_##name, reference, ulps }

// clang-format off
static const operation operations[] = {
    UNARY(abs, fabsl, EXACT),             UNARY(negative, negative, EXACT),
    UNARY(positive, positive, EXACT),     UNARY(sign, sign, EXACT),
    UNARY(real, positive, EXACT),         UNARY(imag, zero, EXACT),
    UNARY(conj, positive, EXACT),         UNARY(logical_not, logical_not, EXACT),
    UNARY(ceil, ceill, EXACT),            UNARY(floor, floorl, EXACT),
    UNARY(round, rintl, EXACT),           UNARY(trunc, truncl, EXACT),
    UNARY(isnan, is_nan, EXACT),          UNARY(isinf, is_inf, EXACT),
    UNARY(isfinite, is_finite, EXACT),    UNARY(square, square, ROUNDED),
    UNARY(reciprocal, reciprocal, ROUNDED), UNARY(sqrt, sqrtl, ROUNDED),
    UNARY(acos, acosl, LIBRARY),          UNARY(acosh, acoshl, LIBRARY),
    UNARY(asin, asinl, LIBRARY),          UNARY(asinh, asinhl, LIBRARY),
    UNARY(atan, atanl, LIBRARY),          UNARY(atanh, atanhl, LIBRARY),
    UNARY(cos, cosl, LIBRARY),            UNARY(cosh, coshl, LIBRARY),
    UNARY(sin, sinl, LIBRARY),            UNARY(sinh, sinhl, LIBRARY),
    UNARY(tan, tanl, LIBRARY),            UNARY(tanh, tanhl, LIBRARY),
    UNARY(exp, expl, LIBRARY),            UNARY(expm1, expm1l, LIBRARY),
    UNARY(erf, erfl, LIBRARY),            UNARY(sigmoid, sigmoid, LIBRARY),
    UNARY(log, logl, LIBRARY),            UNARY(log10, log10l, LIBRARY),
    UNARY(log1p, log1pl, LIBRARY),        UNARY(log2, log2l, LIBRARY),
    BINARY(add, add, ROUNDED),            BINARY(subtract, subtract, ROUNDED),
    BINARY(multiply, multiply, ROUNDED),  BINARY(divide, divide, ROUNDED),
    BINARY(equal, equal, EXACT),          BINARY(not_equal, not_equal, EXACT),
    BINARY(less, less, EXACT),            BINARY(less_equal, less_equal, EXACT),
    BINARY(greater, greater, EXACT),      BINARY(greater_equal, greater_equal, EXACT),
    BINARY(maximum, maximum, EXACT),      BINARY(minimum, minimum, EXACT),
    BINARY(copysign, copysignl, EXACT),   BINARY(logical_xor, logical_xor, EXACT),
    BINARY(remainder, floored_remainder, ROUNDED), BINARY(floor_divide, floor_divide, LIBRARY),
    BINARY(atan2, atan2l, LIBRARY),       BINARY(hypot, hypotl, LIBRARY),
    BINARY(pow, powl, LIBRARY),           BINARY(logaddexp, logaddexp, LIBRARY),
};

/* Where functions change their method, overflow or underflow, in float32 and in float64. */
static const real landmarks[] = {
    0, 1, 2, 3, 0.1L, 0.5L, 2.5L, INFINITY, NAN, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, DBL_MAX, DBL_TRUE_MIN,
    88.72L, 89.4L, 100, 709.78L, 710.4L, 740, 1e20L, 1e160L};
// clang-format on

enum { LANDMARKS = 2 * TEST_COUNT(landmarks), RANDOM_VALUES = 600 };

static test_value landmark(int64_t which, tn_dtype dtype) {
    return test_round((test_value){which % 2 ? -landmarks[which / 2] : landmarks[which / 2], 0},
                      dtype);
}

static real least_normal(tn_dtype dtype) {
    return dtype == TN_FLOAT16 ? 0x1p-14L : dtype == TN_FLOAT64 ? DBL_MIN : FLT_MIN;
}

static bool is_right(const operation *op, real got, real exact, real scale, tn_dtype dtype) {
    const real rounded = test_round((test_value){exact, 0}, dtype).re;
    /* Which of two zeros is the extreme is left open. */
    const bool any_zero = op->binary == tn_maximum || op->binary == tn_minimum;
    if (isnan(rounded) || isnan(got)) return isnan(rounded) && isnan(got);
    if (got == rounded) return any_zero || !signbit(got) == !signbit(rounded);
    const int ulps = op->ulps == LIBRARY && test_device != tn_cpu() ? GPU_LIBRARY : op->ulps;
    return isfinite(exact) && exact != 0 &&
           fabsl(got - exact) <=
               ulps * test_epsilon(dtype) / 2 * fmaxl(scale, least_normal(dtype) * 2);
}

static void check(const operation *op, tn_dtype dtype) {
    const int64_t fixed = op->unary ? LANDMARKS : LANDMARKS * LANDMARKS,
                  count = fixed + RANDOM_VALUES;
    test_value *a = test_allocate(count, sizeof *a), *b = test_allocate(count, sizeof *b);
    for (int64_t i = 0; i < count; i++) {
        a[i] = i < fixed ? landmark(i % LANDMARKS, dtype) : test_random_value(dtype, TEST_SPECIAL);
        b[i] = i < fixed ? landmark(i / LANDMARKS, dtype) : test_random_value(dtype, TEST_SPECIAL);
    }
    tn_array *x = test_array(a, 1, &count, dtype, TEST_ROW_MAJOR);
    tn_array *y = test_array(b, 1, &count, dtype, TEST_ROW_MAJOR);
    const test_value *got = test_read(keep(op->unary ? op->unary(x) : op->binary(x, y)));
    for (int64_t i = 0; i < count; i++) {
        /* Devices differ in the sign that they keep of a NaN. */
        if (op->binary == tn_copysign && isnan(b[i].re)) continue;
        const real exact =
            op->unary ? op->unary_reference(a[i].re) : op->binary_reference(a[i].re, b[i].re);
        /* The two terms of logaddexp may cancel. */
        const real scale =
            fabsl(exact) + (op->binary == tn_logaddexp ? fabsl(maximum(a[i].re, b[i].re)) : 0);
        if (!is_right(op, got[i].re, exact, scale, dtype))
            test_fail("%s of %s %.17Lg (and %.17Lg) is %.17Lg, expected %.17Lg", op->name,
                      tn_dtype_name(dtype), a[i].re, b[i].re, got[i].re, exact);
    }
}

TEST(real_operations_match_the_long_double_library) {
    for (int i = 0; i < TEST_COUNT(operations); i++) {
        FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
            if (test_sample(10)) check(&operations[i], dtype);
            test_clear();
        }
    }
}

CPU_TEST(exp_is_within_an_ulp_from_underflow_to_overflow) {
    enum { COUNT = 20000 };
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        const real reach = dtype == TN_FLOAT32 ? 110 : 760;
        test_value *values = test_allocate(COUNT, sizeof *values);
        for (int i = 0; i < COUNT; i++)
            values[i] = test_round((test_value){reach * (2.0L * i / COUNT - 1), 0}, dtype);
        const test_value *got =
            test_read(keep(tn_exp(test_array(values, TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR))));
        for (int i = 0; i < COUNT; i++) {
            const real exact = expl(values[i].re);
            if (got[i].re == test_round((test_value){exact, 0}, dtype).re) continue;
            if (!(fabsl(got[i].re - exact) <=
                  test_epsilon(dtype) * fmaxl(exact, least_normal(dtype))))
                test_fail("exp(%.17Lg) is %.17Lg, expected %.17Lg", values[i].re, got[i].re, exact);
        }
    }
}

CPU_TEST(a_result_does_not_depend_on_its_position_or_its_neighbours) {
    enum { COUNT = 150 };
    for (int i = 0; i < TEST_COUNT(operations); i++) {
        const operation *op = &operations[i];
        for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
            tn_array *a = test_random(TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
            tn_array *b = test_random(TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
            const test_value *together =
                test_read(keep(op->unary ? op->unary(a) : op->binary(a, b)));
            for (int at = 0; at < COUNT; at++) {
                test_case("%s, %s, element %d", op->name, tn_dtype_name(dtype), at);
                tn_array *x = keep(tn_slice(a, 0, at, at + 1, 1)),
                         *y = keep(tn_slice(b, 0, at, at + 1, 1));
                assert_equal_values(keep(op->unary ? op->unary(x) : op->binary(x, y)),
                                    together + at);
            }
            test_clear();
        }
    }
}

CPU_TEST(a_constant_input_gives_what_an_array_of_it_gives) {
    enum { COUNT = 301 };
    for (int i = 0; i < TEST_COUNT(operations); i++) {
        const operation *op = &operations[i];
        for (tn_dtype dtype = TN_FLOAT32; op->binary && dtype <= TN_FLOAT64; dtype++) {
            tn_array *x = test_random(TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
            for (int which = 0; which < LANDMARKS / 2; which++) {
                tn_array *one = keep(tn_scalar((double)landmark(which, dtype).re));
                tn_array *many = keep(tn_full_like(x, one, dtype, test_device));
                test_case("%s, %s, landmark %d", op->name, tn_dtype_name(dtype), which);
                assert_equal_values(keep(op->binary(x, one)), test_read(keep(op->binary(x, many))));
                assert_equal_values(keep(op->binary(one, x)), test_read(keep(op->binary(many, x))));
            }
            test_clear();
        }
    }
}

TEST(floor_division_agrees_with_the_remainder) {
    tn_array *a = test_vector(TN_FLOAT32, 1, -7, 7, INFINITY, 1, -1, 1);
    tn_array *b = test_vector(TN_FLOAT32, 0.1, 2, -2, 2, -INFINITY, INFINITY, 0);
    assert_values(keep(tn_floor_divide(a, b)), 9, -4, -4, INFINITY, 0, 0, INFINITY);
    assert_values(keep(tn_remainder(a, b)), 1 - 9 * (real)0.1F, 1, -1, NAN, -INFINITY, INFINITY,
                  NAN);
}

TEST(nextafter_steps_by_one_value_of_the_dtype) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        const real gap = test_epsilon(dtype), tiny = least_normal(dtype) * gap;
        tn_array *from = test_vector(dtype, 1, 1, -1, -1, 0, -0.0, tiny, 2, NAN, 1);
        tn_array *to = test_vector(dtype, 2, -2, -INFINITY, 0, -1, 1, -1, 2, 1, NAN);
        assert_values(keep(tn_nextafter(from, to)), 1 + gap, 1 - gap / 2, -1 - gap, -1 + gap / 2,
                      -tiny, tiny, 0, 2, NAN, NAN);
    }
}

TEST(signbit_sees_the_sign_of_zero) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        if (test_sample(4))
            assert_values(keep(tn_signbit(test_vector(dtype, 0, -0.0, 1, -INFINITY))), 0, 1, 0, 1);
    }
}

TEST(clip_is_a_maximum_and_then_a_minimum) {
    enum { COUNT = 301 };
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING) {
        if (!test_sample(8)) continue;
        tn_array *x = test_random(TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
        tn_array *low = test_random(TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
        tn_array *high = test_random(TN_DIMS(1), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        test_value *values = test_read(x);
        const test_value *lows = test_read(low), bound = test_read(high)[0];
        for (int i = 0; i < COUNT; i++)
            values[i].re = minimum(maximum(values[i].re, lows[i].re), bound.re);
        assert_equal_values(keep(tn_clip(x, low, high)), values);
    }
}

TEST(clip_propagates_nan_from_any_operand) {
    tn_array *x = test_vector(TN_FLOAT32, -5, 0.5, 5, NAN, 0, 0);
    tn_array *low = test_vector(TN_FLOAT32, 0, 0, 0, 0, NAN, 0);
    tn_array *high = test_vector(TN_FLOAT32, 1, 1, 1, 1, 1, NAN);
    assert_values(keep(tn_clip(x, low, high)), 0, 0.5, 1, NAN, NAN, NAN);
}
