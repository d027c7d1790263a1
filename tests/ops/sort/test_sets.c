/* unique_*, isin and nonzero against plain loops. */
#include "support/order.h"
#include "support/system.h"

static bool same(test_value a, test_value b) { return a.re == b.re && a.im == b.im; }

static void check_unique(const tn_array *x) {
    const int64_t size = tn_size(x);
    const test_value *elements = test_read(x);
    const int64_t *positions = test_sorted_positions(elements, size, 1, false);
    test_value *values = test_allocate(4 * size, sizeof *values), *first = values + size;
    test_value *inverse = first + size, *counts = inverse + size;
    int64_t distinct = 0;
    for (int64_t i = 0; i < size; i++) {
        if (i == 0 || !same(elements[positions[i]], values[distinct - 1])) {
            values[distinct] = elements[positions[i]];
            first[distinct++].re = positions[i];
        }
        inverse[positions[i]].re = distinct - 1;
        counts[distinct - 1].re++;
    }

    tn_array *got[9];
    assert_ok(tn_unique_all(&got[0], &got[4], &got[5], &got[7], x));
    assert_ok(tn_unique_inverse(&got[1], &got[6], x));
    assert_ok(tn_unique_counts(&got[2], &got[8], x));
    got[3] = tn_unique_values(x);
    const test_value *expected[] = {values,  values,  values, values, first,
                                    inverse, inverse, counts, counts};
    for (int i = 0; i < TEST_COUNT(got); i++) keep(got[i]);
    for (int i = 0; i < TEST_COUNT(got); i++) {
        const bool like_x = i == 5 || i == 6;
        assert_dtype(got[i], i < 4 ? tn_dtype_of(x) : TN_INT64);
        assert_shape(got[i], like_x ? tn_ndim(x) : 1, like_x ? tn_shape(x) : &distinct);
        assert_equal_values(got[i], expected[i]);
    }
}

TEST(unique_gives_values_first_places_inverse_and_counts) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_sample(8)) continue;
        for (test_spread spread = TEST_SMALL; spread <= TEST_SPECIAL; spread++) {
            test_case("%s, spread %d", tn_dtype_name(dtype), spread);
            test_use_threads(1 + (int)spread);
            check_unique(test_random(TN_DIMS(13, 31), dtype, test_random_layout(), spread));
            test_clear();
        }
    }
}

TEST(unique_takes_no_element_one_element_and_all_equal_ones) {
    check_unique(test_random(TN_DIMS(2, 0), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL));
    check_unique(test_random(0, NULL, TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL));
    check_unique(keep(tn_broadcast_to(test_vector(TN_FLOAT32, 5), TN_DIMS(4, 3))));
}

TEST(each_nan_is_distinct_and_the_two_zeros_are_one_value) {
    tn_array *values, *counts;
    assert_ok(tn_unique_counts(&values, &counts, test_vector(TN_FLOAT32, NAN, 0, 1, -0.0, NAN)));
    assert_values(keep(values), 0, 1, NAN, NAN);
    assert_values(keep(counts), 2, 1, 1, 1);
}

static void check_isin(const tn_array *a, const tn_array *b, bool invert) {
    const test_value *wanted = test_read(a), *set = test_read(b);
    test_value *expected = test_allocate(tn_size(a), sizeof *expected);
    for (int64_t i = 0; i < tn_size(a); i++) {
        bool found = false;
        for (int64_t j = 0; j < tn_size(b); j++) found |= same(wanted[i], set[j]);
        expected[i].re = found != invert;
    }
    const tn_array *result = keep(tn_isin(a, b, invert));
    assert_dtype(result, TN_BOOL);
    assert_shape(result, tn_ndim(a), tn_shape(a));
    assert_equal_values(result, expected);
}

TEST(isin_finds_what_is_equal_and_never_nan) {
    const int64_t lengths[] = {0, 1, 5, 90};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_sample(8)) continue;
        for (int i = 0; i < TEST_COUNT(lengths); i++) {
            test_case("%s, %lld in the set", tn_dtype_name(dtype), (long long)lengths[i]);
            check_isin(test_random(TN_DIMS(9, 14), dtype, test_random_layout(), TEST_SPECIAL),
                       test_random(TN_DIMS(lengths[i], 1), dtype, TEST_STEPPED, TEST_SPECIAL),
                       i % 2);
            test_clear();
        }
    }
}

/* Integers from `least` to `least + range`, both among them, wrapped into the dtype. */
static tn_array *integers_within(int64_t count, tn_dtype dtype, uint64_t least, int64_t range) {
    test_value *values = test_allocate(2 * count, sizeof *values);
    for (int64_t i = 0; i < 2 * count; i++)
        values[i] =
            test_wrap(least + (uint64_t)(i < 2 ? i * range : test_random_between(0, range)), dtype);
    return test_array(values, TN_DIMS(count, 2), dtype, test_random_layout());
}

/* A table takes 256 elements in all or more, and a range of less than 8 times their number. */
CPU_TEST(isin_of_integers_is_the_same_by_table_and_by_search) {
    const int64_t cases[][2] = {{107, 30}, {108, 0}, {108, 30}, {108, 2047}, {108, 2048}};
    const uint64_t starts[] = {
        0, 5, (uint64_t)-9, (uint64_t)INT64_MIN, INT64_MAX - 30, UINT64_MAX - 30};
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
        for (int i = 0; i < TEST_COUNT(cases); i++) {
            for (int j = 0; j < TEST_COUNT(starts); j++) {
                const tn_dtype other =
                    j % 2 ? dtype : (tn_dtype)test_random_between(TN_INT8, TN_UINT64);
                test_case("%s in %s, case %d, start %d", tn_dtype_name(other), tn_dtype_name(dtype),
                          i, j);
                check_isin(integers_within(cases[i][0], other, starts[j] - 3, cases[i][1] + 6),
                           integers_within(20, dtype, starts[j], cases[i][1]),
                           test_random_bits() & 1);
                test_clear();
            }
        }
    }
    check_isin(test_random(TN_DIMS(0), TN_INT8, TEST_ROW_MAJOR, TEST_SMALL),
               integers_within(200, TN_INT8, 0, 9), false);
}

CPU_TEST(isin_promotes_before_it_compares) {
    check_isin(test_vector(TN_UINT8, 200, 3), test_vector(TN_INT8, -56, 3), false);
    check_isin(test_vector(TN_INT32, 1, 2), test_vector(TN_FLOAT32, 1.5, 2), false);
    assert_values(keep(tn_isin(test_vector(TN_INT8, 1, 2), keep(tn_scalar_int(2)), false)), 0, 1);
}

CPU_TEST(isin_is_exact_between_signed_integers_and_uint64) {
    test_needs_long_double();
    const tn_array *with_sign = test_vector(TN_INT64, 0x1p53L + 1, -1, 7, -0x1p63L, 0x1p63L - 1);
    const tn_array *without = test_vector(TN_UINT64, 0x1p53L, 0x1p64L - 1, 7, 0x1p63L);
    assert_values(keep(tn_isin(with_sign, without, false)), 0, 0, 1, 0, 0);
    assert_values(keep(tn_isin(with_sign, without, true)), 1, 1, 0, 1, 1);
    assert_values(keep(tn_isin(without, with_sign, false)), 0, 0, 1, 0);
    assert_values(keep(tn_isin(without, test_vector(TN_INT8, -1, 7), true)), 1, 1, 0, 1);
}

static void check_nonzero(const tn_array *x) {
    const int ndim = tn_ndim(x);
    const int64_t size = tn_size(x);
    const test_value *elements = test_read(x);
    test_value *expected = test_allocate(ndim * size, sizeof *expected);
    int64_t count = 0, index[TN_MAX_DIMS];
    for (int64_t i = 0; i < size; i++) {
        if (same(elements[i], (test_value){0, 0})) continue;
        test_unravel(index, i, ndim, tn_shape(x));
        for (int axis = 0; axis < ndim; axis++) expected[axis * size + count].re = index[axis];
        count++;
    }
    tn_array *results[TN_MAX_DIMS];
    assert_ok(tn_nonzero(results, x));
    for (int axis = 0; axis < ndim; axis++) {
        assert_shape(keep(results[axis]), 1, &count);
        assert_equal_values(results[axis], expected + axis * size);
    }
}

TEST(nonzero_lists_indices_in_row_major_order) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(30)) continue;
            test_case("%s, %s", tn_dtype_name(dtype), test_layout_name(layout));
            check_nonzero(test_random(TN_DIMS(3, 5, 4), dtype, layout, TEST_SPECIAL));
        }
    }
}

TEST(nonzero_takes_masks_of_any_density_on_any_number_of_threads) {
    const int64_t lengths[] = {0, 1, 7, 8, 9, 63, 400, 5003}, one_in[] = {1, 2, 50, INT32_MAX};
    for (int l = 0; l < TEST_COUNT(lengths); l++) {
        for (int d = 0; d < TEST_COUNT(one_in); d++) {
            test_case("%lld long, one in %lld", (long long)lengths[l], (long long)one_in[d]);
            test_value *mask = test_allocate(lengths[l], sizeof *mask);
            for (int64_t i = 0; i < lengths[l]; i++)
                mask[i].re = test_random_between(1, one_in[d]) == 1;
            for (int threads = 1; threads <= 5; threads += 2) {
                test_use_threads(threads);
                check_nonzero(test_array(mask, 1, &lengths[l], TN_BOOL, TEST_ROW_MAJOR));
            }
            test_clear();
        }
    }
}
