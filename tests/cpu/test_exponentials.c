/* The CPU's own exp, tanh, erf and sigmoid against the C library's in long double. */
#include "support/support.h"

#include <float.h>

enum { COUNT = 40003 };

static tn_array *vector_of(const test_value *values, tn_dtype dtype) {
    return test_array(values, TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR);
}

static void assert_within_ulps(const tn_array *x, const tn_array *result,
                               long double (*reference)(long double), double ulps) {
    const tn_dtype dtype = tn_dtype_of(x);
    const long double least = dtype == TN_FLOAT32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    const test_value *in = test_read(x), *out = test_read(result);
    /* A long double may be no wider than a double. */
    if (dtype == TN_FLOAT64 && LDBL_MANT_DIG == DBL_MANT_DIG) ulps += 1;
    for (int i = 0; i < COUNT; i++) {
        const long double exact = reference(in[i].re);
        if (out[i].re == test_round((test_value){exact, 0}, dtype).re) continue;
        const long double ulp = fmaxl(ldexpl(test_epsilon(dtype), ilogbl(exact)), least);
        if (!(fabsl(out[i].re - exact) <= ulps * ulp))
            test_fail("%La gave %La instead of %La", in[i].re, out[i].re, exact);
    }
}

CPU_TEST(tanh_is_odd_and_errs_by_under_one_and_a_half_ulp) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        test_value *values = test_allocate(COUNT, sizeof *values);
        for (int i = 0; i < COUNT; i++)
            values[i].re = exp2l(5 - (i % 8 ? 11.0L : 160.0L) * i / COUNT);
        tn_array *x = vector_of(values, dtype), *result = keep(tn_tanh(x));
        assert_within_ulps(x, result, tanhl, 1.5);
        assert_same_bits(keep(tn_tanh(keep(tn_negative(x)))), keep(tn_negative(result)));
    }
}

/* The kernels change their polynomial at multiples of 1/16 or of ln(2) / 2. */
CPU_TEST(float32_tanh_does_not_decrease_where_its_intervals_meet) {
    enum { RUN = 200 };
    test_value *values = test_allocate(COUNT, sizeof *values);
    for (int i = 0; i < COUNT; i++) {
        const int joint = i / RUN + 1;
        const float centre = joint <= 160 ? (float)joint / 16 : (float)(joint - 160) * logf(2) / 2;
        values[i].re = centre + ldexpl(2 * (i % RUN) - RUN, ilogbf(centre) - FLT_MANT_DIG - 1);
    }
    const test_value *out = test_read(keep(tn_tanh(vector_of(values, TN_FLOAT32))));
    for (int i = 1; i < COUNT; i++)
        if (i % RUN && out[i].re < out[i - 1].re) test_fail("a decrease at %La", values[i].re);
}

CPU_TEST(exp_errs_by_about_an_ulp_from_underflow_to_overflow) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        const long double reach = dtype == TN_FLOAT32 ? 140 : 1100;
        test_value *values = test_allocate(COUNT, sizeof *values);
        for (int i = 0; i < COUNT; i++) values[i].re = reach * (2.0L * i / COUNT - 1);
        tn_array *x = vector_of(values, dtype);
        assert_within_ulps(x, keep(tn_exp(x)), expl, 1.25);
    }
}

CPU_TEST(erf_is_odd_and_errs_by_under_two_and_a_half_ulp) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        test_value *values = test_allocate(COUNT, sizeof *values);
        for (int i = 0; i < COUNT; i++)
            values[i].re = exp2l(3 - (i % 8 ? 10.0L : 160.0L) * i / COUNT);
        tn_array *x = vector_of(values, dtype), *result = keep(tn_erf(x));
        assert_within_ulps(x, result, erfl, 2.5);
        assert_same_bits(keep(tn_erf(keep(tn_negative(x)))), keep(tn_negative(result)));
        assert_values(keep(tn_erf(test_vector(dtype, 6, 1e30, INFINITY, NAN))), 1, 1, 1, NAN);
    }
}

static long double sigmoid(long double x) {
    return x < 0 ? expl(x) / (1 + expl(x)) : 1 / (1 + expl(-x));
}

CPU_TEST(sigmoid_errs_by_under_three_ulp_down_to_underflow) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        const long double reach = dtype == TN_FLOAT32 ? 110 : 750;
        test_value *values = test_allocate(COUNT, sizeof *values);
        for (int i = 0; i < COUNT; i++)
            values[i].re = (i % 2 ? reach : 20) * (2.0L * i / COUNT - 1);
        tn_array *x = vector_of(values, dtype);
        assert_within_ulps(x, keep(tn_sigmoid(x)), sigmoid, 3);
        assert_values(keep(tn_sigmoid(test_vector(dtype, -INFINITY, 0, INFINITY, NAN))), 0, 0.5, 1,
                      NAN);
    }
}

CPU_TEST(exp_and_tanh_have_exact_special_values) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        const long double least = dtype == TN_FLOAT32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
        const long double most = dtype == TN_FLOAT32 ? FLT_MAX : DBL_MAX;
        tn_array *x =
            test_vector(dtype, 0.0, -0.0, least, -least, most, -most, INFINITY, -INFINITY);
        assert_same_bits(keep(tn_tanh(x)),
                         test_vector(dtype, 0.0, -0.0, least, -least, 1, -1, 1, -1));
        assert_same_bits(keep(tn_exp(x)), test_vector(dtype, 1, 1, 1, 1, INFINITY, 0, INFINITY, 0));
        assert_values(keep(tn_tanh(test_vector(dtype, NAN, -NAN))), NAN, NAN);
        assert_values(keep(tn_exp(test_vector(dtype, NAN, -NAN))), NAN, NAN);
    }
}
