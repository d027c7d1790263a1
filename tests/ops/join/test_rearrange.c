/* roll, repeat, tile and diff. */
#include "support/support.h"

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
