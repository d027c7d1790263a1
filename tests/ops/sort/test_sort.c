/* sort, argsort and searchsorted against a reference sort and plain counting. */
#include "support/order.h"

/* Both results, the values bit for bit. */
static void check_sort(const tn_array *x, int axis, bool descending) {
    const tn_array *sorted = keep(tn_sort(x, axis, descending, true));
    const tn_array *indices = keep(tn_argsort(x, axis, descending, true));
    assert_shape(sorted, tn_ndim(x), tn_shape(x));
    assert_shape(indices, tn_ndim(x), tn_shape(x));
    assert_dtype(sorted, tn_dtype_of(x));
    assert_dtype(indices, TN_INT64);

    const int64_t size = tn_size(x), length = tn_shape(x)[axis];
    const int64_t item = (int64_t)tn_dtype_size(tn_dtype_of(x));
    const test_value *values = test_read(x);
    const char *bytes = test_read_bytes(x), *got_bytes = test_read_bytes(sorted);
    const int64_t *got = test_read_bytes(indices);
    int64_t step = 1;
    for (int later = axis + 1; later < tn_ndim(x); later++) step *= tn_shape(x)[later];
    for (int64_t row = 0; row * length < size; row++) {
        const int64_t first = row / step * step * length + row % step;
        const int64_t *expected = test_sorted_positions(values + first, length, step, descending);
        for (int64_t i = 0, at = first; i < length; i++, at += step) {
            assert_int_equal(got[at], expected[i]);
            assert_memory_equal(got_bytes + at * item, bytes + (first + expected[i] * step) * item,
                                (size_t)item);
        }
    }
}

TEST(every_dtype_sorts_stably_in_both_directions) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (test_spread spread = TEST_SMALL; spread <= TEST_SPECIAL; spread++) {
            for (int descending = 0; descending < 2; descending++) {
                if (!test_sample(12)) continue;
                test_case("%s, spread %d, descending %d", tn_dtype_name(dtype), spread, descending);
                check_sort(test_random(TN_DIMS(2, 700), dtype, TEST_ROW_MAJOR, spread), 1,
                           descending);
                test_clear();
            }
        }
    }
}

/* The largest network takes 256 keys, and a partition's blocks have up to 64. */
TEST(every_length_round_the_networks_and_blocks_sorts) {
    for (int64_t length = 1; length <= 330; length++) {
        if (!test_sample(20)) continue;
        test_case("length %lld", (long long)length);
        check_sort(test_random(1, &length, TN_FLOAT32, TEST_ROW_MAJOR, TEST_SPECIAL), 0, false);
        check_sort(test_random(1, &length, TN_INT64, TEST_ROW_MAJOR, TEST_SPECIAL), 0, true);
        test_clear();
    }
}

TEST(any_axis_of_any_layout_sorts) {
    FOR_EACH_LAYOUT (layout) {
        for (int axis = 0; axis < 3; axis++) {
            if (!test_sample(4)) continue;
            test_case("%s, axis %d", test_layout_name(layout), axis);
            check_sort(test_random(TN_DIMS(5, 19, 7), TN_FLOAT32, layout, TEST_SMALL), axis, false);
        }
    }
}

CPU_TEST(threads_share_rows_and_parts_of_rows) {
    const tn_dtype dtypes[] = {TN_BOOL,   TN_INT16,   TN_FLOAT16,   TN_FLOAT32,
                               TN_UINT64, TN_FLOAT64, TN_COMPLEX64, TN_COMPLEX128};
    const int64_t shapes[][2] = {{1, 3}, {1, 5003}, {2, 1500}, {41, 37}};
    for (int d = 0; d < TEST_COUNT(dtypes); d++) {
        for (int s = 0; s < TEST_COUNT(shapes); s++) {
            test_use_threads(3 + s % 2);
            test_case("%s, shape %d", tn_dtype_name(dtypes[d]), s);
            check_sort(test_random(2, shapes[s], dtypes[d], TEST_ROW_MAJOR, TEST_SPECIAL), 1,
                       d % 2);
            test_clear();
        }
    }
}

static int64_t pattern_value(int pattern, int64_t i, int64_t length) {
    switch (pattern) {
    case 0: return i;
    case 1: return -i;
    case 2: return 7;
    case 3: return i < length / 2 ? i : length - i;
    case 4: return i % 17;
    /* Clusters far apart, whose members differ only in bits that a first pass cannot hold. */
    default: return test_random_between(-3, 3) * (INT64_C(1) << 61) + test_random_between(0, 40);
    }
}

TEST(ordered_constant_periodic_and_clustered_input_sorts) {
    const int64_t length = 17000;
    for (int pattern = 0; pattern < 6; pattern++) {
        test_case("pattern %d", pattern);
        test_use_threads(1 + pattern % 2);
        test_value *values = test_allocate(length, sizeof *values);
        for (int64_t i = 0; i < length; i++) values[i].re = pattern_value(pattern, i, length);
        check_sort(test_array(values, 1, &length, TN_INT64, TEST_ROW_MAJOR), 0, false);
        test_clear();
    }
}

TEST(zeros_and_nans_keep_their_bits_and_their_order) {
    const uint32_t bits[] = {0xFFC00001, 0x80000000, 0x3F800000, 0, 0x7FC00002, 0x80000000};
    const tn_array *x = keep(tn_from_host(bits, TN_DIMS(6), TN_FLOAT32, TN_ROW_MAJOR, test_device));
    const uint32_t up[] = {0x80000000, 0, 0x80000000, 0x3F800000, 0xFFC00001, 0x7FC00002};
    const uint32_t down[] = {0x3F800000, 0x80000000, 0, 0x80000000, 0xFFC00001, 0x7FC00002};
    assert_memory_equal(test_read_bytes(keep(tn_sort(x, -1, false, true))), up, sizeof up);
    assert_memory_equal(test_read_bytes(keep(tn_sort(x, -1, true, false))), down, sizeof down);
}

TEST(an_empty_array_sorts_and_a_bad_axis_is_refused) {
    const tn_array *x = keep(tn_zeros(TN_DIMS(3, 0), TN_FLOAT32, test_device));
    assert_shape(keep(tn_sort(x, 0, false, true)), TN_DIMS(3, 0));
    assert_shape(keep(tn_argsort(x, 1, false, true)), TN_DIMS(3, 0));
    assert_fails(tn_sort(x, 2, false, true), TN_ERROR_INDEX, "axis");
}

static void check_search(const tn_array *x, const tn_array *values, const tn_array *sorter) {
    const test_value *elements = test_read(x), *wanted = test_read(values);
    const int64_t length = tn_size(x), count = tn_size(values);
    test_value *left = test_allocate(count, sizeof *left);
    test_value *right = test_allocate(count, sizeof *right);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j < length; j++) {
            const int order = test_compare(elements[j], wanted[i], false);
            left[i].re += order < 0;
            right[i].re += order <= 0;
        }
    }
    const tn_array *found = keep(tn_searchsorted(x, values, TN_SIDE_LEFT, sorter));
    assert_shape(found, tn_ndim(values), tn_shape(values));
    assert_equal_values(found, left);
    assert_equal_values(keep(tn_searchsorted(x, values, TN_SIDE_RIGHT, sorter)), right);
}

static tn_array *random_sorted(int64_t length, tn_dtype dtype, test_layout layout) {
    const test_value *values = test_read(test_random(1, &length, dtype, layout, TEST_SPECIAL));
    const int64_t *positions = test_sorted_positions(values, length, 1, false);
    test_value *sorted = test_allocate(length, sizeof *sorted);
    for (int64_t i = 0; i < length; i++) sorted[i] = values[positions[i]];
    return test_array(sorted, 1, &length, dtype, layout);
}

TEST(a_search_counts_the_elements_before_each_value) {
    const int64_t lengths[] = {0, 1, 2, 3, 64, 101};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_sample(4)) continue;
        for (int i = 0; i < TEST_COUNT(lengths); i++) {
            test_case("%s, length %lld", tn_dtype_name(dtype), (long long)lengths[i]);
            const tn_array *x = random_sorted(lengths[i], dtype, test_random_layout());
            check_search(x, test_random(TN_DIMS(7, 11), dtype, test_random_layout(), TEST_SPECIAL),
                         tn_none());
            check_search(x, random_sorted(200, dtype, TEST_ROW_MAJOR), tn_none());
            test_clear();
        }
    }
}

TEST(many_values_are_searched_by_several_threads) {
    test_use_threads(3);
    check_search(random_sorted(21, TN_FLOAT32, TEST_ROW_MAJOR),
                 test_random(TN_DIMS(9001), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SPECIAL), tn_none());
}

TEST(a_search_follows_its_sorter_and_promotes) {
    const tn_array *x = test_vector(TN_INT32, 30, 10, 20, 10);
    const tn_array *values = test_vector(TN_FLOAT32, 10, 10.5, 31, -1);
    check_search(x, values, test_vector(TN_INT64, 1, 3, 2, 0));
    assert_fails(tn_searchsorted(x, values, TN_SIDE_LEFT, test_vector(TN_INT64, 1, 3, 2, 4)),
                 TN_ERROR_INDEX, "4");
}

CPU_TEST(rows_of_bytes_sort_stably_on_both_sides_of_counting) {
    const int64_t lengths[] = {47, 48, 511, 512, 3000};
    const tn_dtype dtypes[] = {TN_BOOL, TN_INT8, TN_UINT8};
    for (int i = 0; i < TEST_COUNT(lengths); i++) {
        for (int j = 0; j < 2 * TEST_COUNT(dtypes); j++) {
            test_case("%s, length %lld", tn_dtype_name(dtypes[j / 2]), (long long)lengths[i]);
            test_use_threads((int)test_random_between(1, 4));
            check_sort(test_random(TN_DIMS(test_random_between(1, 5), lengths[i]), dtypes[j / 2],
                                   test_random_layout(), TEST_FINITE),
                       1, j % 2);
            test_clear();
        }
    }
}

CPU_TEST(a_search_is_the_same_with_and_without_keys_made_beforehand) {
    const int64_t sizes[][2] = {{5, 63}, {5, 64}, {130, 129}, {130, 130}};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int i = 0; i < TEST_COUNT(sizes); i++) {
            test_case("%s, case %d", tn_dtype_name(dtype), i);
            check_search(random_sorted(sizes[i][0], dtype, TEST_ROW_MAJOR),
                         test_random(1, &sizes[i][1], dtype, TEST_ROW_MAJOR, TEST_SPECIAL),
                         tn_none());
            test_clear();
        }
    }
    for (int64_t length = 1 << 15; length <= (1 << 15) + 1; length++) {
        test_value *places = test_allocate(length, sizeof *places);
        for (int64_t i = 0; i < length; i++) places[i].re = test_random_between(0, length - 1);
        const tn_array *x = keep(
            tn_arange(keep(tn_scalar_int(length)), tn_none(), tn_none(), TN_FLOAT32, test_device));
        const tn_array *values = test_array(places, 1, &length, TN_FLOAT32, TEST_ROW_MAJOR);
        assert_equal_values(keep(tn_searchsorted(x, values, TN_SIDE_LEFT, tn_none())), places);
    }
}
