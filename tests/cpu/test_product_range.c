/* Floating products whose partial results leave the range of their dtype. */
#include "support/support.h"

static tn_array *product(const tn_array *x) {
    return keep(tn_prod(x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false));
}

static void assert_real_bits(const tn_array *x, const test_value *expected, int64_t count) {
    const test_value *found = test_read(x);
    for (int64_t i = 0; i < count; i++) {
        if (found[i].re != expected[i].re || !signbit(found[i].re) != !signbit(expected[i].re))
            test_fail("product %d is %Lg instead of %Lg", (int)i, found[i].re, expected[i].re);
    }
}

CPU_TEST(a_range_from_zero_has_the_product_zero) {
    enum { COUNT = 9001 };
    test_value *values = test_allocate(COUNT, sizeof *values),
               *zeros = test_allocate(COUNT, sizeof *zeros);
    for (int i = 0; i < COUNT; i++) values[i].re = i;
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        FOR_EACH_LAYOUT (layout) {
            test_case("%s, %s", tn_dtype_name(dtype), test_layout_name(layout));
            assert_equal_values(product(test_array(values, TN_DIMS(2141), dtype, layout)), zeros);
            assert_equal_values(product(test_array(values, TN_DIMS(90, 100), dtype, layout)),
                                zeros);
            tn_array *x = test_array(values, TN_DIMS(COUNT), dtype, layout);
            assert_equal_values(keep(tn_cumulative_prod(x, 0, TN_DEFAULT_DTYPE, false)), zeros);
        }
    }
}

/* Powers of two multiply exactly. A slice's large factors come first and their inverses last, or
 * the other way round; then one factor may be spoilt. */
static test_value fill_slice(test_value *slice, int64_t length, int reach, tn_dtype dtype) {
    const int direction = test_random_between(0, 1) ? 1 : -1;
    slice[length / 2].re = 3;
    for (int64_t i = 0; i < length / 2; i++) {
        slice[i].re = ldexpl(1, direction * (int)test_random_between(reach / 2, reach));
        slice[length - 1 - i].re = 1 / slice[i].re;
    }
    const int64_t at = test_random_between(0, length / 2 - 1);
    const long double spoilers[] = {1, 1, 0, 0, INFINITY, 0x1p-10L};
    const long double spoiler = spoilers[test_random_between(0, TEST_COUNT(spoilers) - 1)];
    slice[test_random_between(0, 1) ? at : length - 1 - at].re *= spoiler;
    long double whole = (length % 2 ? 3 : 1) * spoiler;
    for (int64_t i = 0; i < length; i++)
        if (test_random_between(0, 1)) slice[i].re = -slice[i].re, whole = -whole;
    return test_round((test_value){whole, 0}, dtype);
}

CPU_TEST(a_product_is_right_whatever_its_partial_products_do) {
    static const int64_t shapes[][2] = {{1, 20001}, {3, 4100}, {40, 300},
                                        {300, 70},  {700, 5},  {2, 4}};
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        for (int shape = 0; shape < TEST_COUNT(shapes); shape++) {
            FOR_EACH_LAYOUT (layout) {
                const int64_t rows = shapes[shape][0], length = shapes[shape][1];
                test_case("%s, %d by %d, %s", tn_dtype_name(dtype), (int)rows, (int)length,
                          test_layout_name(layout));
                test_value *values = test_allocate(rows * length, sizeof *values);
                test_value *expected = test_allocate(rows, sizeof *expected);
                for (int64_t row = 0; row < rows; row++)
                    expected[row] = fill_slice(values + row * length, length,
                                               dtype == TN_FLOAT32 ? 110 : 1000, dtype);
                tn_array *x = test_array(values, 2, shapes[shape], dtype, layout);
                for (int threads = 1; threads <= 3; threads += 2) {
                    test_use_threads(threads);
                    assert_real_bits(keep(tn_prod(x, TN_AXES(1), TN_DEFAULT_DTYPE, false)),
                                     expected, rows);
                }
                test_clear();
            }
        }
    }
}

CPU_TEST(a_product_out_of_range_overflows_or_vanishes) {
    assert_values(product(test_vector(TN_FLOAT32, 0x1p100, -0x1p100)), -INFINITY);
    assert_values(product(test_vector(TN_FLOAT32, 0x1p-100, 0x1p-100, 0x1p55)), 0x1p-145);
    assert_values(product(test_vector(TN_FLOAT64, 0x1p-1074, 0x1p-9, 0x1p1000)), 0x1p-83);
    assert_values(product(test_vector(TN_FLOAT64, 0x1p-1000, 0x1p-1000)), 0);
    assert_values(product(test_vector(TN_COMPLEX64, 0, 0x1p100, 0, 0x1p100, 0, 0x1p-120)), 0,
                  -0x1p80);
}

CPU_TEST(a_zero_does_not_hide_a_factor_that_is_not_finite) {
    assert_values(product(test_vector(TN_FLOAT64, 0, 2, INFINITY)), NAN);
    assert_values(product(test_vector(TN_FLOAT32, 0, NAN, 2)), NAN);
    tn_array *x = test_vector(TN_FLOAT64, 0, 1e300);
    assert_values(keep(tn_prod(x, TN_ALL_AXES, TN_FLOAT32, false)), NAN);
}
