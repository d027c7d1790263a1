/* roll, repeat, tile and diff. */
#include "support/support.h"
#include "support/system.h"

static tn_array *matrix(test_layout layout) {
    const test_value values[] = {{1, 0}, {2, 0}, {4, 0}, {8, 0}, {16, 0}, {32, 0}};
    return test_array(values, TN_DIMS(2, 3), TN_INT32, layout);
}

TEST(roll_moves_elements_cyclically) {
    FOR_EACH_LAYOUT (layout) {
        tn_array *x = matrix(layout);
        assert_values(keep(tn_roll(x, TN_DIMS(1), NULL)), 32, 1, 2, 4, 8, 16);
        assert_values(keep(tn_roll(x, TN_DIMS(-4), (int[]){-1})), 2, 4, 1, 16, 32, 8);
        assert_values(keep(tn_roll(x, TN_DIMS(1, 1, 1), (int[]){1, 0, 1})), 16, 32, 8, 2, 4, 1);
        assert_same_bits(keep(tn_roll(x, TN_DIMS(INT64_MIN), (int[]){0})), x);
        assert_shape(keep(tn_roll(keep(tn_slice(x, 0, 0, 0, 1)), TN_DIMS(1, 1), (int[]){0, 1})),
                     TN_DIMS(0, 3));
    }
}

TEST(repeat_copies_each_slice_and_tile_the_whole) {
    FOR_EACH_LAYOUT (layout) {
        tn_array *x = matrix(layout), *twice = keep(tn_scalar_int(2));
        assert_values(keep(tn_repeat(x, twice, 0)), 1, 2, 4, 1, 2, 4, 8, 16, 32, 8, 16, 32);
        assert_values(keep(tn_repeat(x, twice, TN_FLAT)), 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32);
        assert_values(keep(tn_repeat(x, test_vector(TN_INT64, 0, 2, 1), 1)), 2, 2, 4, 16, 16, 32);
        assert_shape(keep(tn_repeat(x, test_vector(TN_INT64, 0, 0), 0)), TN_DIMS(0, 3));
        assert_values(keep(tn_tile(x, TN_DIMS(2))), 1, 2, 4, 1, 2, 4, 8, 16, 32, 8, 16, 32);
        assert_values(keep(tn_tile(x, TN_DIMS(2, 1, 1))), 1, 2, 4, 8, 16, 32, 1, 2, 4, 8, 16, 32);
    }
    tn_array *x = matrix(TEST_ROW_MAJOR), *negative = test_vector(TN_INT64, 1, -1);
    assert_fails(tn_repeat(x, negative, 0), TN_ERROR_VALUE, "a count is -1");
    assert_fails(tn_repeat(x, negative, 1), TN_ERROR_SHAPE, "one count, or 3");
    assert_fails(tn_tile(x, TN_DIMS(-2)), TN_ERROR_VALUE, "a count is -2");
}

static void check_repeat(const tn_array *x, int axis, int64_t most) {
    int64_t shape[3] = {tn_shape(x)[0], tn_shape(x)[1], tn_shape(x)[2]}, inner = 1;
    const int64_t extent = shape[axis];
    for (int later = axis + 1; later < 3; later++) inner *= shape[later];
    test_value *counts = test_allocate(extent, sizeof *counts);
    shape[axis] = 0;
    for (int64_t i = 0; i < extent; i++) {
        counts[i].re = test_random_between(0, most);
        shape[axis] += (int64_t)counts[i].re;
    }
    const test_value *values = test_read(x);
    test_value *expected = test_allocate(shape[0] * shape[1] * shape[2], sizeof *expected),
               *next = expected;
    for (int64_t slice = 0; slice * inner < tn_size(x); slice++) {
        for (int64_t i = 0; i < (int64_t)counts[slice % extent].re * inner; i++)
            *next++ = values[slice * inner + i % inner];
    }
    const tn_dtype dtype = most < 100 && test_random_bits() & 1 ? TN_UINT8 : TN_INT64;
    const tn_array *result =
        keep(tn_repeat(x, test_array(counts, 1, &extent, dtype, test_random_layout()), axis));
    assert_shape(result, 3, shape);
    assert_equal_values(result, expected);
}

CPU_TEST(repeat_follows_each_count_along_any_axis) {
    const int64_t shapes[][3] = {{300, 1, 1}, {1, 7, 5}, {4, 3, 6}, {2, 0, 3}};
    const int64_t greatest[] = {0, 3, 3, 150};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int i = 0; i < 3 * TEST_COUNT(shapes); i++) {
            test_case("%s, shape %d, axis %d", tn_dtype_name(dtype), i / 3, i % 3);
            test_use_threads((int)test_random_between(1, 3));
            const test_layout layout =
                test_random_bits() & 1 ? TEST_ROW_MAJOR : test_random_layout();
            check_repeat(test_random(3, shapes[i / 3], dtype, layout, TEST_SPECIAL), i % 3,
                         greatest[test_random_between(0, 3)]);
            test_clear();
        }
    }
}

TEST(repeat_refuses_counts_that_overflow) {
    test_needs_long_double();
    const tn_array *x = matrix(TEST_ROW_MAJOR);
    assert_fails(tn_repeat(x, test_vector(TN_INT64, 0x1p63L - 1, 0x1p63L - 1, 3), 1),
                 TN_ERROR_SHAPE, "overflow");
    assert_fails(tn_repeat(x, test_vector(TN_UINT64, 1, 0x1p64L - 1), 0), TN_ERROR_SHAPE,
                 "overflow");
    assert_fails(tn_repeat(x, test_vector(TN_INT8, 9, -2, -5), 1), TN_ERROR_VALUE, "a count is -5");
}

TEST(diff_takes_differences_of_differences) {
    tn_array *x = matrix(TEST_COLUMN_MAJOR);
    const tn_array *none = tn_none();
    assert_values(keep(tn_diff(x, -1, 1, none, none)), 1, 2, 8, 16);
    assert_values(keep(tn_diff(x, 1, 2, none, none)), 1, 8);
    assert_values(keep(tn_diff(x, 0, 1, keep(tn_scalar_int(1)), x)), 0, 1, 3, 7, 14, 28, -7, -14,
                  -28, 7, 14, 28);
    assert_shape(keep(tn_diff(x, 1, INT64_MAX, none, none)), TN_DIMS(2, 0));
    assert_values(keep(tn_diff(test_vector(TN_BOOL, 1, 1, 0), 0, 1, none, none)), 0, 1);
    tn_array *same = keep(tn_diff(x, 0, 0, none, none));
    assert_ptr_not_equal(same, x);
    assert_same_bits(same, x);
}
