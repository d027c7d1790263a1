/* isclose, allclose and nan_to_num against their definitions. */
#include "support/support.h"

#include <float.h>

static bool has_nan(test_value x) { return isnan(x.re) || isnan(x.im); }

static bool is_close(test_value a, test_value b, double rtol, double atol, bool equal_nan) {
    if ((a.re == b.re && a.im == b.im) || (equal_nan && has_nan(a) && has_nan(b))) return true;
    return isfinite(b.re) && isfinite(b.im) &&
           hypotl(a.re - b.re, a.im - b.im) <= atol + rtol * hypotl(b.re, b.im);
}

static void check_close(const tn_array *column, const tn_array *row, double rtol, double atol,
                        bool equal_nan) {
    const test_value *a = test_read(column), *b = test_read(row);
    const int64_t width = tn_size(row), size = tn_size(column) * width;
    test_value *expected = test_allocate(size, sizeof *expected), all = {1, 0};
    for (int64_t i = 0; i < size; i++)
        all.re *= expected[i].re = is_close(a[i / width], b[i % width], rtol, atol, equal_nan);
    const tn_array *close = keep(tn_isclose(column, row, rtol, atol, equal_nan));
    assert_dtype(close, TN_BOOL);
    assert_equal_values(close, expected);
    assert_equal_values(keep(tn_allclose(column, row, rtol, atol, equal_nan)), &all);
}

TEST(closeness_follows_its_definition_for_every_pair_of_dtypes) {
    FOR_EACH_DTYPE (of_a, TEST_ALL_KINDS) {
        FOR_EACH_DTYPE (of_b, TEST_ALL_KINDS) {
            if (!test_exhaustive() && (of_a != of_b || (of_a != TN_FLOAT32 && of_a != TN_INT64)))
                continue;
            test_case("%s and %s", tn_dtype_name(of_a), tn_dtype_name(of_b));
            check_close(test_random(TN_DIMS(9, 1), of_a, test_random_layout(), TEST_SMALL),
                        test_random(TN_DIMS(20), of_b, test_random_layout(), TEST_SMALL), 0.31,
                        0.57, false);
            test_clear();
        }
    }
}

TEST(an_infinity_is_close_only_to_itself_and_nan_only_if_asked) {
    const tn_array *row = test_vector(TN_FLOAT32, INFINITY, -INFINITY, NAN, 0, 1, 1.000001, 1e30);
    const tn_array *column = keep(tn_expand_dims(row, TN_AXES(1)));
    check_close(column, row, 1e-5, 1e-8, false);
    check_close(column, row, 1e-5, 1e-8, true);
    check_close(column, row, -1, -1, true);
    assert_values(keep(tn_allclose(row, row, 0, 0, true)), 1);
    const tn_array *empty = keep(tn_slice(row, 0, 0, 0, 1));
    assert_values(keep(tn_allclose(empty, empty, 0, 0, false)), 1);
    assert_fails(tn_allclose(row, empty, 0, 0, false), TN_ERROR_SHAPE, "allclose: b");
}

CPU_TEST(integers_are_subtracted_without_wrapping_or_rounding) {
    const tn_array *rows[] = {
        test_vector(TN_INT64, INT64_MIN, INT64_MIN + 1, -2, -1, 0, INT64_MAX - 2, INT64_MAX),
        test_vector(TN_UINT64, 0, 1, INT64_MAX, 0x1p63L, UINT64_MAX - 1, UINT64_MAX),
        test_vector(TN_INT8, -128, 127), test_vector(TN_UINT8, 0, 255), keep(tn_scalar_int(-1))};
    const double tolerances[] = {0, 1.5, 0x1p63, 0x1.4p64, 0x1p65, NAN};
    for (int i = 0; i < TEST_COUNT(rows) * TEST_COUNT(rows); i++) {
        const tn_array *column = keep(tn_reshape(rows[i / TEST_COUNT(rows)], TN_DIMS(-1, 1)));
        for (int k = 0; k < TEST_COUNT(tolerances); k++) {
            test_case("pair %d within %g", i, tolerances[k]);
            check_close(column, rows[i % TEST_COUNT(rows)], 0, tolerances[k], false);
        }
    }
}

static long double replaced(long double x, const long double *values) {
    return isnan(x) ? values[0] : isinf(x) ? values[x > 0 ? 1 : 2] : x;
}

TEST(nan_to_num_replaces_each_part_that_is_not_finite) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_exhaustive() && dtype != TN_COMPLEX64) continue;
        tn_float_info limits = {0};
        if (test_epsilon(dtype) > 0) assert_ok(tn_finfo(&limits, dtype));
        for (int given = 0; given < 8; given += test_exhaustive() ? 1 : 5) {
            test_case("%s, replacements %d", tn_dtype_name(dtype), given);
            const tn_array *x =
                test_random(TN_DIMS(9, 30), dtype, test_random_layout(), TEST_SPECIAL);
            const tn_array *result =
                keep(tn_nan_to_num(x, given & 1 ? keep(tn_scalar(INFINITY)) : tn_none(),
                                   given & 2 ? keep(tn_scalar(NAN)) : tn_none(),
                                   given & 4 ? test_vector(TN_INT16, -3) : tn_none()));
            const long double values[] = {given & 1 ? INFINITY : 0, given & 2 ? NAN : limits.max,
                                          given & 4 ? -3 : limits.min};
            test_value *expected = test_read(x);
            for (int64_t i = 0; i < tn_size(x); i++)
                expected[i] = (test_value){replaced(expected[i].re, values),
                                           replaced(expected[i].im, values)};
            assert_dtype(result, dtype);
            assert_equal_values(result, expected);
        }
    }
}

CPU_TEST(a_replacement_must_be_real_and_broadcast) {
    const tn_array *x = test_vector(TN_FLOAT32, NAN, 1, NAN), *none = tn_none();
    assert_values(keep(tn_nan_to_num(x, test_vector(TN_FLOAT64, 7, 8, 9), none, none)), 7, 1, 9);
    assert_values(keep(tn_nan_to_num(keep(tn_scalar(INFINITY)), none, none, none)), DBL_MAX);
    assert_fails(tn_nan_to_num(x, none, keep(tn_scalar_complex(0, 1)), none), TN_ERROR_DTYPE,
                 "posinf");
    assert_fails(tn_nan_to_num(x, none, none, test_vector(TN_INT8, 1, 2)), TN_ERROR_SHAPE,
                 "neginf");
}
