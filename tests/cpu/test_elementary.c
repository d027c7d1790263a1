/* The CPU's logarithms, expm1, arctangents and small powers against the C library's in long double,
 * and its shortcuts for halves, casts and constant exponents against the general ways. */
#include "support/support.h"

#include <float.h>

enum { COUNT = 60003 };

static long double least_of(tn_dtype dtype) {
    return dtype == TN_FLOAT32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
}

/* Evenly spread fractions; each `stream` is another sequence. */
static long double spread(int i, int stream) {
    const long double step = sqrtl(2 + stream * 3.25L), value = i * step;
    return value - floorl(value);
}

/* Either sign. A quarter has any exponent, a quarter is near 1, and the rest is moderate. */
static tn_array *sample(tn_dtype dtype, int stream) {
    const long double most = dtype == TN_FLOAT32 ? FLT_MAX : DBL_MAX, least = least_of(dtype);
    const long double special[] = {0, 1, 2, least, 3 * least, most, most / 1.5L, INFINITY, NAN};
    const int specials = 2 * TEST_COUNT(special);
    test_value *values = test_allocate(COUNT, sizeof *values);
    for (int i = 0; i < COUNT; i++) {
        const long double u = spread(i, stream), v = spread(i, stream + 2);
        long double value = exp2l(13 * u - 7);
        if (i < COUNT / 4) value = exp2l(log2l(least) * (1 - u) + log2l(most) * u);
        if (i > COUNT / 4 * 3) value = 1 + (u - 0.5L) * (i % 2 ? 1 : exp2l(-40 * v));
        values[i].re = spread(i, stream + 4) < 0.3L ? -value : value;
        if (i >= specials * specials) continue;
        const int which = stream ? i / specials : i % specials;
        values[i].re = which % 2 ? -special[which / 2] : special[which / 2];
    }
    return test_array(values, TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR);
}

static void assert_near(const char *name, long double a, long double b, long double got,
                        long double exact, tn_dtype dtype, double ulps) {
    const long double rounded = test_round((test_value){exact, 0}, dtype).re;
    if (isnan(got) && isnan(exact)) return;
    if (got == rounded && !signbit(got) == !signbit(rounded)) return;
    /* A long double may be no wider than a double. */
    if (dtype == TN_FLOAT64 && LDBL_MANT_DIG == DBL_MANT_DIG) ulps += 1;
    if (isfinite(exact) && exact != 0 && !signbit(got) == !signbit(exact) &&
        fabsl(got - exact) <=
            ulps * fmaxl(ldexpl(test_epsilon(dtype), ilogbl(exact)), least_of(dtype)))
        return;
    test_fail("%s of %La (and %La) gave %La instead of %La", name, a, b, got, exact);
}

static tn_array *strided_from(const tn_array *x) {
    return test_array(test_read(x), TN_DIMS(COUNT), tn_dtype_of(x), TEST_STEPPED);
}

static void check(const char *name, tn_array *(*function)(const tn_array *),
                  long double (*reference)(long double), double ulps) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        tn_array *x = sample(dtype, 0), *result = keep(function(x));
        const test_value *in = test_read(x), *out = test_read(result);
        for (int i = 0; i < COUNT; i++)
            assert_near(name, in[i].re, 0, out[i].re, reference(in[i].re), dtype, ulps);
        assert_same_bits(keep(function(strided_from(x))), result);
        test_clear();
    }
}

CPU_TEST(logarithms_and_expm1_err_by_under_one_and_a_half_ulp) {
    check("log", tn_log, logl, 1.5);
    check("log2", tn_log2, log2l, 1.5);
    check("log10", tn_log10, log10l, 1.5);
    check("log1p", tn_log1p, log1pl, 1.5);
    check("expm1", tn_expm1, expm1l, 1.5);
}

CPU_TEST(logarithms_of_whole_powers_of_their_base_are_exact) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        for (int n = 0; n <= (dtype == TN_FLOAT32 ? 10 : 22); n++)
            assert_values(keep(tn_log10(test_vector(dtype, roundl(powl(10, n))))), n);
        for (int n = -149; n < 128; n++)
            assert_values(keep(tn_log2(test_vector(dtype, ldexpl(1, n)))), n);
    }
}

CPU_TEST(arctangents_err_by_under_two_ulp) {
    check("atan", tn_atan, atanl, 2);
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        tn_array *y = sample(dtype, 0), *x = sample(dtype, 1);
        const test_value *a = test_read(y), *b = test_read(x);
        const test_value *out = test_read(keep(tn_atan2(y, x)));
        for (int i = 0; i < COUNT; i++)
            assert_near("atan2", a[i].re, b[i].re, out[i].re, atan2l(a[i].re, b[i].re), dtype, 2);
    }
}

CPU_TEST(pow_errs_by_under_one_and_a_half_ulp_from_underflow_to_overflow) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        tn_array *x = sample(dtype, 0);
        const test_value *a = test_read(x);
        /* Results all over the range; the negative bases of these have whole exponents. */
        test_value *reaching = test_allocate(COUNT, sizeof *reaching);
        for (int i = 0; i < COUNT; i++) {
            const long double y =
                (2 * spread(i, 7) - 1) * logl(least_of(dtype)) / logl(fabsl(a[i].re));
            reaching[i].re = a[i].re < 0 ? roundl(y) : y;
        }
        tn_array *exponents[] = {sample(dtype, 1),
                                 test_array(reaching, TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR)};
        for (int k = 0; k < TEST_COUNT(exponents); k++) {
            const test_value *b = test_read(exponents[k]);
            const test_value *out = test_read(keep(tn_pow(x, exponents[k])));
            for (int i = 0; i < COUNT; i++)
                assert_near("pow", a[i].re, b[i].re, out[i].re, powl(a[i].re, b[i].re), dtype, 1.5);
        }
        assert_values(keep(tn_pow(test_vector(dtype, 2, -2, 16, 81, 3, 0.5),
                                  test_vector(dtype, 100, 17, 0.25, 0.75, 15, -127))),
                      0x1p100, -131072, 2, 27, 14348907, 0x1p127);
    }
}

/* Every 29th element of the sample, after its special values. */
static tn_array *few_of(tn_dtype dtype, int64_t count) {
    const test_value *all = test_read(sample(dtype, 0));
    test_value *values = test_allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++) values[i] = all[i < 18 ? i : i * 29];
    return test_array(values, 1, &count, dtype, TEST_ROW_MAJOR);
}

CPU_TEST(small_powers_are_accurate_and_the_same_for_a_constant_exponent_as_for_many) {
    enum { FEW = 2001, HALVES = 34, EXPONENTS = 2 * HALVES + 2 };
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        tn_array *x = few_of(dtype, FEW);
        const test_value *in = test_read(x);
        test_value *mixed = test_allocate(FEW, sizeof *mixed);
        for (int k = 0; k < EXPONENTS; k++) {
            const double y = k == EXPONENTS - 1 ? 1.25 : (k - HALVES) / 2.0;
            for (int i = 0; i < FEW; i++) mixed[i].re = i % 7 == 6 ? (i % 100) / 4.0 - 12 : y;
            const test_value *out = test_read(keep(tn_pow(x, keep(tn_scalar(y)))));
            const test_value *among =
                test_read(keep(tn_pow(x, test_array(mixed, TN_DIMS(FEW), dtype, TEST_ROW_MAJOR))));
            for (int i = 0; i < FEW; i++) {
                const long double exact = powl(in[i].re, y);
                /* Near underflow, the rounding errors that are carried along round too. */
                const bool tiny = fabsl(exact) < least_of(dtype) * 8 / test_epsilon(dtype);
                assert_near("pow", in[i].re, y, out[i].re, exact, dtype,
                            y == floor(y) && !tiny ? 1 : 1.5);
                if (mixed[i].re == y)
                    assert_near("pow among others", in[i].re, y, among[i].re, out[i].re, dtype, -1);
            }
        }
    }
}

CPU_TEST(whole_powers_of_integers_and_complex_numbers_are_the_same_for_a_constant_exponent) {
    static const int exponents[] = {0, 1, 2, 3, 4, 5, 6, 11, 64, 99, 100, 127};
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL | TN_KIND_COMPLEX_FLOATING) {
        tn_array *x = test_random(TN_DIMS(2100), dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
        test_value *many = test_allocate(2100, sizeof *many);
        for (int k = 0; k < TEST_COUNT(exponents); k++) {
            for (int i = 0; i < 2100; i++) many[i] = (test_value){exponents[k], 0};
            tn_array *expected =
                keep(tn_pow(x, test_array(many, TN_DIMS(2100), dtype, TEST_ROW_MAJOR)));
            assert_close(keep(tn_pow(x, test_array(many, TN_DIMS(1), dtype, TEST_ROW_MAJOR))),
                         test_read(expected), 0, 0);
        }
        test_clear();
    }
}

CPU_TEST(operations_on_halves_are_those_of_float32_rounded_once) {
    tn_array *(*const binary[])(const tn_array *, const tn_array *) = {
        tn_add, tn_subtract, tn_multiply, tn_divide, tn_maximum, tn_minimum};
    tn_array *(*const unary[])(const tn_array *) = {tn_negative, tn_abs, tn_square};
    /* The longest is too long for the shortcut of small calls. */
    static const int64_t counts[] = {1, 25, 77, 40001};
    for (int which = 0; which < 2 * TEST_COUNT(counts); which++) {
        const tn_dtype dtype = which % 2 ? TN_FLOAT16 : TN_BFLOAT16;
        tn_array *a = test_random(1, &counts[which / 2], dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
        tn_array *others[] = {
            test_random(1, &counts[which / 2], dtype, TEST_ROW_MAJOR, TEST_SPECIAL),
            test_vector(dtype, 0.3), keep(tn_scalar(0.3))};
        tn_array *wide = keep(tn_astype(a, TN_FLOAT32));
        for (int k = 0; k < TEST_COUNT(unary); k++)
            assert_same_bits(keep(unary[k](a)), keep(tn_astype(keep(unary[k](wide)), dtype)));
        for (int k = 0; k < 3 * TEST_COUNT(binary); k++) {
            tn_array *b = others[k % 3], *wide_b = keep(tn_astype(others[k % 3 > 0], TN_FLOAT32));
            tn_array *forth = keep(tn_astype(keep(binary[k / 3](wide, wide_b)), dtype));
            tn_array *back = keep(tn_astype(keep(binary[k / 3](wide_b, wide)), dtype));
            assert_close(keep(binary[k / 3](a, b)), test_read(forth), 0, 0);
            assert_close(keep(binary[k / 3](b, a)), test_read(back), 0, 0);
        }
        test_clear();
    }
}

CPU_TEST(long_casts_to_integers_saturate_in_every_lane) {
    static const tn_dtype targets[] = {TN_UINT8, TN_UINT16, TN_INT16, TN_INT32};
    static const long double least[] = {0, 0, INT16_MIN, INT32_MIN};
    static const long double most[] = {UINT8_MAX, UINT16_MAX, INT16_MAX, INT32_MAX};
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        for (int k = 0; k < TEST_COUNT(targets); k++) {
            tn_array *x = keep(tn_multiply(sample(dtype, 0), keep(tn_scalar((double)most[k] + 1))));
            const test_value *in = test_read(x), *out = test_read(keep(tn_astype(x, targets[k])));
            for (int i = 0; i < COUNT; i++) {
                const long double exact = fminl(fmaxl(truncl(in[i].re), least[k]), most[k]);
                if (out[i].re != (isnan(in[i].re) ? 0 : exact))
                    test_fail("%La became %La", in[i].re, out[i].re);
            }
            test_clear();
        }
    }
}

CPU_TEST(int64_is_rounded_to_float32_once) {
    /* Just past, at and just short of a tie, which a rounding to float64 would not tell apart. */
    enum { RUN = 24, LENGTH = 39 * RUN };
    test_value *values = test_allocate(LENGTH, sizeof *values);
    for (int i = 0; i < LENGTH; i++) {
        const int64_t tie = ((INT64_C(1) << 24) + 1 + (i & 2)) << i / RUN;
        values[i].re = (long double)((i % 5 < 2 ? -tie : tie) + i % 3 - 1);
    }
    tn_array *x = test_array(values, TN_DIMS(LENGTH), TN_INT64, TEST_ROW_MAJOR);
    const test_value *in = test_read(x), *out = test_read(keep(tn_astype(x, TN_FLOAT32)));
    for (int i = 0; i < LENGTH; i++)
        if (out[i].re != (float)in[i].re) test_fail("%La became %La", in[i].re, out[i].re);
}
