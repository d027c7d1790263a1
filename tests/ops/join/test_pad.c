/* pad against the index that each mode gives. */
#include "support/support.h"

/* Where index i, which may lie outside the extent, comes from; -1 for the fill. */
static int64_t source_of(int64_t i, int64_t extent, tn_pad_mode mode) {
    while (i < 0 || i >= extent) {
        if (mode == TN_PAD_CONSTANT) return -1;
        if (mode == TN_PAD_EDGE || extent == 1) return i < 0 ? 0 : extent - 1;
        if (mode == TN_PAD_WRAP) i += i < 0 ? extent : -extent;
        if (mode == TN_PAD_REFLECT) i = i < 0 ? -i : 2 * extent - 2 - i;
        if (mode == TN_PAD_SYMMETRIC) i = i < 0 ? -1 - i : 2 * extent - 1 - i;
    }
    return i;
}

static void check_random(tn_dtype dtype, tn_pad_mode mode) {
    const int ndim = (int)test_random_between(0, 3);
    const int count = test_random_bits() % 2 ? 2 * ndim : (int)test_random_between(1, 2);
    int64_t shape[3], padded[3], widths[6] = {0}, index[3];
    for (int i = 0; i < count; i++) widths[i] = test_random_between(0, ndim < 3 ? 20 : 3);
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = test_random_between(mode != TN_PAD_CONSTANT, 5);
        padded[axis] = shape[axis] + widths[2 * axis % count] + widths[(2 * axis + 1) % count];
    }
    const test_layout layout = test_random_layout();
    test_case("%s, mode %d, %d axes, %s", tn_dtype_name(dtype), mode, ndim,
              test_layout_name(layout));
    const tn_array *x = test_random(ndim, shape, dtype, layout, TEST_SPECIAL);
    const bool fills = mode == TN_PAD_CONSTANT && test_random_bits() % 2;
    const tn_array *result =
        keep(tn_pad(x, count, widths, mode, fills ? keep(tn_scalar_int(1)) : tn_none()));
    assert_shape(result, ndim, padded);
    assert_dtype(result, dtype);
    const test_value *given = test_read(x);
    test_value *expected = test_allocate(tn_size(result) + 1, sizeof *expected);
    for (int64_t at = 0; at < tn_size(result); at++) {
        test_unravel(index, at, ndim, padded);
        bool inside = true;
        for (int axis = 0; axis < ndim; axis++) {
            index[axis] = source_of(index[axis] - widths[2 * axis % count], shape[axis], mode);
            inside &= index[axis] >= 0;
        }
        expected[at] = inside ? given[test_ravel(index, ndim, shape)] : (test_value){fills, 0};
    }
    assert_equal_values(result, expected);
    test_clear();
}

TEST(each_mode_pads_any_layout_by_any_widths) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_exhaustive() && dtype != TN_FLOAT32) continue;
        for (int turn = 0; turn < (test_exhaustive() ? 100 : 10); turn++)
            check_random(dtype, turn % (TN_PAD_WRAP + 1));
    }
}

GPU_TEST(a_constant_is_one_launch) {
    const tn_array *x = test_random(TN_DIMS(4, 5, 6), TN_FLOAT32, TEST_PERMUTED, TEST_SMALL);
    test_mark_counters();
    keep(tn_pad(x, TN_DIMS(1, 2), TN_PAD_CONSTANT, keep(tn_scalar(-1))));
    assert_counted(TN_COUNTER_LAUNCHES, 1);
    assert_counted(TN_COUNTER_WAITS, 0);
}

CPU_TEST(bad_widths_modes_and_fills_are_refused) {
    const tn_array *x = test_vector(TN_UINT8, 1, 2), *none = tn_none();
    assert_fails(tn_pad(x, TN_DIMS(1, 2, 3), 0, none), TN_ERROR_VALUE, "there are 3 widths");
    assert_fails(tn_pad(x, TN_DIMS(1, -2), 0, none), TN_ERROR_VALUE, "a width is -2");
    assert_fails(tn_pad(x, 2, NULL, 0, none), TN_ERROR_VALUE, "widths is NULL");
    assert_fails(tn_pad(x, TN_DIMS(INT64_MAX), 0, none), TN_ERROR_SHAPE, "overflow");
    assert_fails(tn_pad(x, TN_DIMS(1), 5, none), TN_ERROR_VALUE, "no tn_pad_mode");
    assert_fails(tn_pad(x, TN_DIMS(1), TN_PAD_EDGE, x), TN_ERROR_VALUE, "not constant");
    assert_fails(tn_pad(x, TN_DIMS(1), 0, keep(tn_scalar(0.5))), TN_ERROR_VALUE, "fill is 0.5");
    assert_fails(tn_pad(keep(tn_slice(x, 0, 0, 0, 1)), TN_DIMS(1), TN_PAD_WRAP, none),
                 TN_ERROR_VALUE, "is empty");
}
