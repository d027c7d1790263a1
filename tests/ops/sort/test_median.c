/* median against a reference sort. */
#include "support/order.h"

#include <float.h>

static test_value median_of(const test_value *row, int64_t length, tn_dtype dtype, bool wide) {
    if (length == 0)
        return (test_value){NAN, tn_isdtype(dtype, TN_KIND_COMPLEX_FLOATING) ? NAN : 0};
    const int64_t *order = test_sorted_positions(row, length, 1, false);
    test_value last = row[order[length - 1]], low = row[order[(length - 1) / 2]],
               high = row[order[length / 2]];
    if (isnan(last.re) || isnan(last.im)) return last;
    if (wide) low = test_round(low, dtype), high = test_round(high, dtype);
    return test_round((test_value){(low.re + high.re) / 2, (low.im + high.im) / 2}, dtype);
}

static void check(const tn_array *x, int count, const int *axes, bool keepdims) {
    const int ndim = tn_ndim(x);
    const tn_array *result = keep(tn_median(x, count, axes, keepdims));
    const tn_array *mean = keep(tn_mean(x, count, axes, keepdims));
    assert_shape(result, tn_ndim(mean), tn_shape(mean));
    assert_dtype(result, tn_dtype_of(mean));
    int ends[3];
    for (int i = 0; i < count; i++) ends[i] = ndim - count + i;
    const test_value *rows = test_read(keep(tn_moveaxis(x, count, axes, ends)));
    const int64_t size = tn_size(result);
    test_value *expected = test_allocate(size + 1, sizeof *expected);
    for (int64_t i = 0; i < size; i++)
        expected[i] = median_of(rows + i * (tn_size(x) / size), tn_size(x) / size,
                                tn_dtype_of(result), tn_dtype_of(result) != tn_dtype_of(x));
    assert_close(result, expected, test_epsilon(tn_dtype_of(result)), 0);
}

TEST(the_median_is_the_middle_along_any_axes) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_exhaustive() && dtype != TN_FLOAT32 && dtype != TN_INT32) continue;
        for (int turn = 0; turn < (test_exhaustive() ? 100 : 3); turn++) {
            const int ndim = (int)test_random_between(0, 3);
            int64_t shape[3];
            int axes[3], count = 0;
            for (int axis = 0; axis < ndim; axis++) {
                shape[axis] = test_random_between(turn % 10 != 9, 7);
                if (test_random_bits() % 2) axes[count++] = axis - ndim;
            }
            test_case("%s, turn %d", tn_dtype_name(dtype), turn);
            const test_spread spread = test_exhaustive() ? turn % 3 : TEST_FINITE;
            check(test_random(ndim, shape, dtype, test_random_layout(), spread), count, axes,
                  turn % 2);
            test_clear();
        }
    }
}

CPU_TEST(long_rows_have_their_median_on_any_threads) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int turn = 0; turn < 12; turn++) {
            test_case("%s, turn %d", tn_dtype_name(dtype), turn);
            test_use_threads(1 + turn % 4);
            check(test_random(TN_DIMS(1 + turn / 8, test_random_between(200, 3000)), dtype,
                              TEST_ROW_MAJOR, turn % 3),
                  TN_AXES(1), false);
            test_clear();
        }
    }
}

CPU_TEST(one_nan_anywhere_in_a_long_row_is_its_median) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        tn_array *x = test_random(TN_DIMS(3, 5001), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        for (int row = 0; row < 2; row++) {
            tn_array *place = keep(tn_select(keep(tn_select(x, 0, row)), 0, 77 + 3000 * row));
            assert_ok(tn_assign(place, keep(tn_scalar(row ? -0.0 : NAN))));
        }
        check(x, TN_AXES(1), false);
    }
}

CPU_TEST(the_mean_of_the_two_neither_overflows_nor_underflows) {
    const tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(4, 2), FLT_MAX, FLT_MAX, FLT_TRUE_MIN,
                                     FLT_TRUE_MIN, -0x1p127, -0x1.8p127, 1, INFINITY);
    assert_values(keep(tn_median(x, TN_AXES(1), false)), FLT_MAX, FLT_TRUE_MIN, -0x1.4p127,
                  INFINITY);
    assert_values(keep(tn_median(test_vector(TN_FLOAT16, 65504, 65504), TN_ALL_AXES, false)),
                  65504);
    assert_values(keep(tn_median(test_vector(TN_INT8, 127, 126), TN_ALL_AXES, false)), 126.5);
    assert_fails(tn_median(x, TN_AXES(2), false), TN_ERROR_INDEX, "median");
}
