/* top_k against a reference sort. */
#include "support/order.h"

/* Checks several k from 1 to `most`, and that one. */
static void check(const tn_array *x, int axis, int64_t most, bool largest) {
    const int ndim = tn_ndim(x);
    const int64_t size = tn_size(x), length = tn_shape(x)[axis];
    const int64_t item = (int64_t)tn_dtype_size(tn_dtype_of(x));
    int64_t step = 1, shape[TN_MAX_DIMS];
    for (int i = axis + 1; i < ndim; i++) step *= tn_shape(x)[i];
    const test_value *given = test_read(x);
    const char *bytes = test_read_bytes(x);
    const int64_t **orders = test_allocate(size / length, sizeof *orders);
    for (int64_t row = 0; row < size / length; row++)
        orders[row] = test_sorted_positions(given + row / step * step * length + row % step, length,
                                            step, largest);
    for (int64_t k = most; k > 0; k /= 5) {
        test_case("%d of %d %s along axis %d, largest %d, first stride %d", (int)k, (int)length,
                  tn_dtype_name(tn_dtype_of(x)), axis, largest, (int)tn_strides(x)[0]);
        tn_array *values = NULL, *indices = NULL;
        const bool together = test_random_bits() % 4;
        assert_ok(tn_top_k(&values, together ? &indices : NULL, x, k, axis - ndim, largest));
        if (!together) assert_ok(tn_top_k(NULL, &indices, x, k, axis, largest));
        for (int i = 0; i < ndim; i++) shape[i] = i == axis ? k : tn_shape(x)[i];
        assert_shape(keep(values), ndim, shape);
        assert_shape(keep(indices), ndim, shape);
        assert_dtype(values, tn_dtype_of(x));
        assert_dtype(indices, TN_INT64);
        const int64_t *places = test_read_bytes(indices);
        const char *found = test_read_bytes(values);
        for (int64_t at = 0; at < size / length * k; at++) {
            const int64_t outer = at / step / k,
                          place = orders[outer * step + at % step][at / step % k];
            assert_int_equal(places[at], place);
            assert_memory_equal(found + at * item,
                                bytes + ((outer * length + place) * step + at % step) * item, item);
        }
    }
}

TEST(top_k_is_the_start_of_a_stable_sort_for_every_dtype_layout_and_axis) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            for (int axis = 0; axis < 3; axis++) {
                if (!test_sample(70)) continue;
                const test_spread spread = (test_spread)test_random_between(0, TEST_SPECIAL);
                const tn_array *x =
                    test_random(TN_DIMS(7, 1 + layout % 3, 37), dtype, layout, spread);
                check(x, axis, tn_shape(x)[axis], test_random_bits() & 1);
                test_clear();
            }
        }
    }
}

TEST(top_k_of_long_rows_keeps_ties_in_order_and_nan_last) {
    test_use_threads(3);
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (dtype != TN_FLOAT32 && !test_exhaustive()) continue;
        for (test_spread spread = TEST_SMALL; spread <= TEST_SPECIAL; spread++) {
            const bool large = dtype == TN_FLOAT32;
            const int64_t shape[] = {spread == TEST_FINITE ? 1 : 2, large ? 40001 : 1500};
            check(test_random(2, shape, dtype, TEST_ROW_MAJOR, spread), 1, large ? 1300 : 260,
                  test_random_bits() & 1);
            test_clear();
        }
    }
}

/* In a rising row every element beats all before it, and in one of NaN none does. */
TEST(top_k_is_right_for_sorted_rows_and_rows_of_nan) {
    enum { LENGTH = 5000 };
    test_value *values = test_allocate(3 * (int64_t)LENGTH, sizeof *values);
    for (int i = 0; i < LENGTH; i++) {
        values[i].re = i;
        values[LENGTH + i].re = i % 2000 == 1999 ? -INFINITY : NAN;
        values[2 * LENGTH + i].re = i % 2 ? 0.0 : -0.0;
    }
    const tn_array *x = test_array(values, TN_DIMS(3, LENGTH), TN_FLOAT32, TEST_ROW_MAJOR);
    check(x, 1, 50, true);
    check(x, 1, 50, false);
}

TEST(top_k_takes_none_and_refuses_more_than_there_are) {
    const tn_array *x = test_output(TN_DIMS(0, 3), TN_FLOAT32, TEST_ROW_MAJOR);
    tn_array *values = NULL, *indices = NULL;
    assert_fails(tn_top_k(&values, &indices, x, 4, 1, true), TN_ERROR_VALUE,
                 "top_k: k is 4, but must be from 0 to 3, the extent of axis 1");
    assert_fails(tn_top_k(&values, &indices, x, -1, 1, true), TN_ERROR_VALUE, "k is -1");
    assert_fails(tn_top_k(&values, &indices, x, 0, 2, true), TN_ERROR_INDEX, "axis 2");
    assert_true(!values && !indices);
    assert_ok(tn_top_k(&values, NULL, x, 2, 1, true));
    assert_shape(keep(values), TN_DIMS(0, 2));
    assert_ok(tn_top_k(NULL, &indices, test_vector(TN_INT8, 1, 2), 0, 0, true));
    assert_shape(keep(indices), TN_DIMS(0));
    assert_ok(tn_top_k(NULL, NULL, x, 1, 1, true));
}
