/* Reading and writing by integer arrays and masks. */
#include "support/support.h"

#include <string.h>

#define ALL ((tn_index){TN_INDEX_SLICE, TN_END, TN_END, 1, NULL})
#define AT(position) ((tn_index){TN_INDEX_INTEGER, position, 0, 0, NULL})
#define BY(x) ((tn_index){TN_INDEX_ARRAY, 0, 0, 0, x})
#define NEW_AXIS ((tn_index){.kind = TN_INDEX_NEW_AXIS})
#define ELLIPSIS ((tn_index){.kind = TN_INDEX_ELLIPSIS})
#define SUBSCRIPT(...) TN_LIST(tn_index, __VA_ARGS__)

/* Rows long enough to be copied whole, and short ones. */
static const int64_t shapes[][3] = {{4, 5, 3}, {13, 3, 17}, {1, 11, 1}};

static tn_array *random_indices(int ndim, const int64_t *shape, int64_t extent, tn_dtype dtype) {
    int64_t size = 1;
    for (int axis = 0; axis < ndim; axis++) size *= shape[axis];
    const int64_t least = tn_isdtype(dtype, TN_KIND_SIGNED_INTEGER) ? -extent : 0;
    test_value *values = test_allocate(size, sizeof *values);
    for (int64_t i = 0; i < size; i++) values[i].re = test_random_between(least, extent - 1);
    return test_array(values, ndim, shape, dtype, test_random_layout());
}

/* For each point of `shape`, the row-major position in the 3-d x that it stands for. The indices
 * are one for each point, or else a list along the axis. */
static int64_t *places_in(const tn_array *x, const int64_t *shape, int axis,
                          const tn_array *indices) {
    const int64_t size = shape[0] * shape[1] * shape[2], extent = tn_shape(x)[axis];
    const test_value *list = test_read(indices);
    int64_t *places = test_allocate(size, sizeof *places), index[3];
    for (int64_t i = 0; i < size; i++) {
        test_unravel(index, i, 3, shape);
        index[axis] = ((int64_t)list[tn_ndim(indices) == 3 ? i : index[axis]].re + extent) % extent;
        places[i] = test_ravel(index, 3, tn_shape(x));
    }
    return places;
}

static void check_gathered(const tn_array *result, const tn_array *x, const int64_t *places) {
    const size_t item = tn_dtype_size(tn_dtype_of(x));
    const char *got = test_read_bytes(result), *bytes = test_read_bytes(x);
    assert_dtype(result, tn_dtype_of(x));
    for (int64_t i = 0; i < tn_size(result); i++)
        assert_memory_equal(got + (size_t)i * item, bytes + (size_t)places[i] * item, item);
}

/* Calls check for each dtype, layout, shape and axis, with that axis's extent changed to 14. */
static void for_each_case(void (*check)(tn_array *x, const int64_t *shape, int axis)) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            for (int axis = 0; axis < 3; axis++) {
                if (!test_sample(25)) continue;
                const int64_t *extents = shapes[test_random_between(0, TEST_COUNT(shapes) - 1)];
                int64_t shape[] = {extents[0], extents[1], extents[2]};
                shape[axis] = 14;
                test_case("%s, %s, axis %d", tn_dtype_name(dtype), test_layout_name(layout), axis);
                test_use_threads((int)test_random_between(1, 3));
                check(test_random(3, extents, dtype, layout, TEST_SPECIAL), shape, axis);
                test_clear();
            }
        }
    }
}

static void check_take(tn_array *x, const int64_t *shape, int axis) {
    const tn_array *indices = random_indices(1, &shape[axis], tn_shape(x)[axis], TN_INT64);
    const tn_array *result = keep(tn_take(x, indices, axis - 3));
    assert_shape(result, 3, shape);
    check_gathered(result, x, places_in(x, shape, axis, indices));
}

TEST(take_picks_slices_along_any_axis) { for_each_case(check_take); }

static void check_take_along_axis(tn_array *x, const int64_t *shape, int axis) {
    const tn_array *indices = random_indices(3, shape, tn_shape(x)[axis], TN_INT64);
    const tn_array *result = keep(tn_take_along_axis(x, indices, axis));
    assert_shape(result, 3, shape);
    check_gathered(result, x, places_in(x, shape, axis, indices));
}

TEST(take_along_axis_picks_within_each_slice) { for_each_case(check_take_along_axis); }

static void check_assignment(tn_array *x, const int64_t *shape, int axis) {
    const tn_array *indices = random_indices(1, &shape[axis], tn_shape(x)[axis], TN_INT64);
    const tn_array *value =
        test_random(3, shape, tn_dtype_of(x), test_random_layout(), TEST_FINITE);
    const size_t item = tn_dtype_size(tn_dtype_of(x));
    const char *before = test_read_bytes(x), *written = test_read_bytes(value);
    tn_index subscript[] = {ALL, ALL, ALL};
    subscript[axis] = BY(indices);
    assert_ok(tn_setitem(x, 3, subscript, value));

    const char *after = test_read_bytes(x);
    const int64_t *places = places_in(x, shape, axis, indices);
    bool *named = test_allocate(tn_size(x), sizeof *named);
    bool *matched = test_allocate(tn_size(x), sizeof *matched);
    for (int64_t i = 0; i < tn_size(value); i++) {
        named[places[i]] = true;
        matched[places[i]] |=
            memcmp(after + (size_t)places[i] * item, written + (size_t)i * item, item) == 0;
    }
    for (size_t i = 0; i < (size_t)tn_size(x); i++)
        assert_true(named[i] ? matched[i] : memcmp(after + i * item, before + i * item, item) == 0);
}

TEST(an_assignment_writes_one_whole_value_to_each_named_element_and_no_other) {
    for_each_case(check_assignment);
}

TEST(indices_may_have_any_integer_dtype) {
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
        if (!test_sample(4)) continue;
        const tn_array *x = test_random(TN_DIMS(1, 100, 1), TN_FLOAT32, TEST_OFFSET, TEST_FINITE);
        const tn_array *indices = random_indices(TN_DIMS(40), 100, dtype);
        check_gathered(keep(tn_take(x, indices, TN_FLAT)), x,
                       places_in(x, (int64_t[]){1, 40, 1}, 1, indices));
    }
}

TEST(a_mask_reads_and_writes_in_row_major_order) {
    FOR_EACH_LAYOUT (layout) {
        if (!test_sample(3)) continue;
        test_case("%s", test_layout_name(layout));
        tn_array *x = test_random(TN_DIMS(6, 7, 5), TN_INT32, layout, TEST_FINITE);
        const tn_array *mask =
            test_random(TN_DIMS(6, 7), TN_BOOL, test_random_layout(), TEST_SMALL);
        const test_value *chosen = test_read(mask);
        test_value *expected = test_read(x);
        int64_t places[6 * 7 * 5] = {0}, count = 0;
        for (int64_t i = 0; i < TEST_COUNT(places); i++)
            if (chosen[i / 5].re != 0) places[count++] = i;

        const tn_array *result = keep(tn_getitem(x, SUBSCRIPT(BY(mask))));
        assert_shape(result, TN_DIMS(count / 5, 5));
        check_gathered(result, x, places);

        const tn_array *value = test_random(TN_DIMS(count / 5, 5), TN_INT32, layout, TEST_FINITE);
        const test_value *written = test_read(value);
        for (int64_t i = 0; i < count; i++) expected[places[i]] = written[i];
        assert_ok(tn_setitem(x, SUBSCRIPT(BY(mask)), value));
        assert_equal_values(x, expected);

        for (int64_t i = 0; i < count; i++) expected[places[i]].re = -9;
        assert_ok(tn_setitem(x, SUBSCRIPT(BY(mask)), keep(tn_scalar_int(-9))));
        assert_equal_values(x, expected);
    }
}

/* x[i, j, k] is 12 i + 4 j + k. */
static tn_array *counting(void) {
    test_value values[24];
    for (int i = 0; i < 24; i++) values[i] = (test_value){i, 0};
    return test_array(values, TN_DIMS(2, 3, 4), TN_INT32, TEST_COLUMN_MAJOR);
}

TEST(adjacent_index_arrays_broadcast_in_their_place) {
    const tn_array *rows = test_literal(TN_INT64, TN_DIMS(2, 1), 0, -1);
    const tn_array *columns = test_vector(TN_INT64, 3, 0, 1);
    const tn_array *result = keep(tn_getitem(counting(), SUBSCRIPT(ALL, BY(rows), BY(columns))));
    assert_shape(result, TN_DIMS(2, 2, 3));
    assert_values(result, 3, 0, 1, 11, 8, 9, 15, 12, 13, 23, 20, 21);
}

TEST(separated_index_arrays_and_integers_come_first) {
    const tn_array *x = counting(), *pair = test_vector(TN_INT64, 1, 0);
    const tn_array *result = keep(tn_getitem(x, SUBSCRIPT(BY(pair), ALL, BY(pair))));
    assert_shape(result, TN_DIMS(2, 3));
    assert_values(result, 13, 17, 21, 0, 4, 8);
    result = keep(tn_getitem(x, SUBSCRIPT(AT(1), ELLIPSIS, BY(pair), NEW_AXIS)));
    assert_shape(result, TN_DIMS(2, 3, 1));
    assert_values(result, 13, 17, 21, 12, 16, 20);
}

TEST(two_index_arrays_assign_long_rows) {
    for (int threads = 1; threads <= 3; threads++) {
        test_use_threads(threads);
        tn_array *x = test_random(TN_DIMS(2, 4, 64), TN_INT32, TEST_OFFSET, TEST_FINITE);
        test_value *expected = test_read(x);
        for (int i = 0; i < 64; i++) expected[i].re = expected[5 * 64 + i].re = 7;
        const tn_array *pair = test_vector(TN_INT64, 0, 1);
        assert_ok(tn_setitem(x, SUBSCRIPT(BY(pair), BY(pair), ALL), keep(tn_scalar_int(7))));
        assert_equal_values(x, expected);
    }
}

TEST(a_mask_combines_with_an_index_array) {
    const tn_array *mask = test_vector(TN_BOOL, 1, 0, 1), *pair = test_vector(TN_INT64, 3, 1);
    assert_values(keep(tn_getitem(counting(), SUBSCRIPT(ALL, BY(mask), BY(pair)))), 3, 9, 15, 21);
}

TEST(no_indices_and_a_false_mask_give_empty_results) {
    const tn_array *x = counting(), *none = keep(tn_zeros(TN_DIMS(0), TN_INT64, test_device));
    assert_shape(keep(tn_take(x, none, 1)), TN_DIMS(2, 0, 4));
    assert_shape(keep(tn_getitem(x, SUBSCRIPT(BY(test_vector(TN_BOOL, 0, 0))))), TN_DIMS(0, 3, 4));
    assert_shape(
        keep(tn_getitem(x, SUBSCRIPT(BY(test_literal(TN_BOOL, TN_DIMS(2, 3), 0, 0, 0, 0, 0, 0))))),
        TN_DIMS(0, 4));
}

TEST(an_index_out_of_range_is_named_and_nothing_is_written) {
    tn_array *out = test_output(TN_DIMS(5), TN_INT32, TEST_ROW_MAJOR);
    const tn_array *one = keep(tn_scalar_int(1));
    assert_fails(tn_setitem(out, SUBSCRIPT(BY(test_vector(TN_INT64, 0, 1, 5))), one),
                 TN_ERROR_INDEX, "5");
    assert_fails(tn_take(out, test_vector(TN_INT64, 0, -6), 0), TN_ERROR_INDEX, "-6");
    /* As an int64 this one would be -1. */
    assert_fails(tn_take(out, test_vector(TN_UINT64, UINT64_MAX), 0), TN_ERROR_INDEX, "take");
    assert_untouched(out);
}

TEST(an_assignment_reads_its_value_and_its_indices_first) {
    tn_array *x = test_vector(TN_INT64, 1, 2, 3, 0);
    assert_ok(tn_setitem(x, SUBSCRIPT(BY(x)), keep(tn_flip(x, TN_ALL_AXES))));
    assert_values(x, 1, 0, 3, 2);
}

TEST(repeat_takes_one_count_or_one_for_each) {
    const tn_array *x = test_literal(TN_INT32, TN_DIMS(2, 3), 1, 2, 3, 4, 5, 6);
    assert_values(keep(tn_repeat(x, test_vector(TN_INT64, 2, 0, 1), 1)), 1, 1, 3, 4, 4, 6);
    assert_values(keep(tn_repeat(x, keep(tn_scalar_int(2)), 0)), 1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5,
                  6);
    assert_fails(tn_repeat(x, test_vector(TN_INT64, 2, -1, 1), 1), TN_ERROR_VALUE, "repeat");
}

TEST(integers_alone_name_one_element) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(16)) continue;
            test_case("%s, %s", tn_dtype_name(dtype), test_layout_name(layout));
            tn_array *x = test_random(TN_DIMS(3, 4), dtype, layout, TEST_SPECIAL);
            test_value *expected = test_read(x);
            const int64_t i = test_random_between(-3, 2), j = test_random_between(-4, 3);
            const int64_t at = (i + 3) % 3 * 4 + (j + 4) % 4;
            tn_index place[] = {{.kind = TN_INDEX_INTEGER, .start = i},
                                {.kind = TN_INDEX_INTEGER, .start = j}};
            const tn_array *element = keep(tn_getitem(x, 2, place));
            assert_shape(element, 0, NULL);
            assert_equal_values(element, expected + at);

            assert_ok(tn_setitem(x, 2, place, keep(tn_scalar(2.7))));
            expected[at] = test_cast((test_value){2.7, 0}, TN_FLOAT64, dtype);
            assert_equal_values(x, expected);
            const tn_array *value = test_random(0, NULL, dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
            assert_ok(tn_setitem(x, 2, place, value));
            assert_same_bits(element, value);
            assert_ok(tn_setitem(x, 2, place, element));
            expected[at] = *test_read(value);

            place[1].start = j < 0 ? -5 : 4;
            assert_fails(tn_getitem(x, 2, place), TN_ERROR_INDEX, "out of range");
            assert_fails(tn_setitem(x, 2, place, value), TN_ERROR_INDEX, "out of range");
            assert_equal_values(x, expected);
            test_clear();
        }
    }
}

CPU_TEST(a_mask_is_counted_alike_on_both_sides_of_128_elements) {
    for (int64_t length = 127; length <= 130; length++) {
        const tn_array *x = test_random(1, &length, TN_INT16, TEST_ROW_MAJOR, TEST_FINITE);
        const tn_array *mask = test_random(1, &length, TN_BOOL, test_random_layout(), TEST_SMALL);
        const test_value *picks = test_read(mask);
        test_value *expected = test_read(x);
        int64_t count = 0;
        for (int64_t i = 0; i < length; i++)
            if (picks[i].re != 0) expected[count++] = expected[i];
        const tn_array *result =
            keep(tn_getitem(x, 1, &(tn_index){.kind = TN_INDEX_ARRAY, .array = mask}));
        assert_shape(result, 1, &count);
        assert_equal_values(result, expected);
    }
}
