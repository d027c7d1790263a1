/* Cumulative sums and products against plain loops, and their accuracy. */
#include "folds.h"
#include "support/system.h"

/* The scan of x along an axis in dtype, for inputs whose sums or products are exact. */
static test_value *scan_values(const tn_array *x, int axis, bool product, tn_dtype dtype) {
    int64_t step = 1;
    for (int inner = axis + 1; inner < tn_ndim(x); inner++) step *= tn_shape(x)[inner];
    const int64_t size = tn_size(x), line = step * tn_shape(x)[axis];
    test_value *values = test_read(x);
    for (int64_t at = 0; at < size; at++) {
        if (at % line < step) continue;
        values[at] = (product ? multiply_values : add_values)(values[at - step], values[at], dtype);
    }
    for (int64_t at = 0; at < size; at++) values[at] = test_round(values[at], dtype);
    return values;
}

static void check_scan(int ndim, const int64_t *shape, int axis, bool product, tn_dtype dtype,
                       test_layout layout) {
    test_case("%s of %s, (%d, ..., %d), axis %d, %s", product ? "product" : "sum",
              tn_dtype_name(dtype), (int)shape[0], (int)shape[ndim - 1], axis,
              test_layout_name(layout));
    const test_spread spread = dtype < TN_FLOAT16 ? TEST_FINITE : TEST_SMALL;
    tn_array *x = product ? random_factors(ndim, shape, dtype, layout)
                          : test_random(ndim, shape, dtype, layout, spread);
    tn_status (*into)(tn_array *, const tn_array *, int, bool) =
        product ? tn_cumulative_prod_into : tn_cumulative_sum_into;
    const test_layout other = test_random_bits() & 1 ? layout : test_random_layout();
    tn_array *out = test_output(ndim, shape, total_dtype(dtype), other);
    const test_value *expected = scan_values(x, axis, product, total_dtype(dtype));
    assert_ok(into(out, x, axis, false));
    assert_equal_values(out, expected);
    if (dtype != TN_BOOL) {
        if (dtype != total_dtype(dtype)) expected = scan_values(x, axis, product, dtype);
        assert_ok(into(x, x, axis - ndim, false));
        assert_equal_values(x, expected);
    }
    test_clear();
}

TEST(scans_match_the_loops_for_every_dtype_axis_and_layout) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            for (int index = 0; index < 6; index++)
                if (test_sample(50))
                    check_scan(TN_DIMS(3, 5, 11), index % 3, index > 2, dtype, layout);
        }
    }
}

CPU_TEST(every_length_round_a_vector_or_block_is_scanned_along_and_across) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TN_KIND_NUMERIC) {
        for (int64_t length = 1; length <= 35; length++) {
            check_scan(TN_DIMS(length), 0, false, dtype, TEST_ROW_MAJOR);
            check_scan(TN_DIMS(36 - length, length), 0, length % 4 == 0, dtype, TEST_ROW_MAJOR);
        }
        for (int64_t length = 64; length <= 1024; length *= 2) {
            check_scan(TN_DIMS(length), 0, false, dtype, TEST_ROW_MAJOR);
            check_scan(TN_DIMS(2, length + test_random_between(-1, 9)), 1, false, dtype,
                       TEST_OFFSET);
        }
    }
}

TEST(long_and_wide_scans_match_the_loops_at_any_thread_count) {
    test_needs_long_double();
    const tn_dtype dtypes[] = {TN_INT32, TN_FLOAT16, TN_COMPLEX64, TN_UINT8};
    const int64_t shapes[][3] = {{1, 20011, 1}, {2, 8200, 1}, {1, 131, 70}, {1, 3, 2100},
                                 {1, 4170, 3},  {3001, 3, 1}, {5, 37, 41}};
    for (int index = 0; index < TEST_COUNT(shapes); index++) {
        test_use_threads(4);
        check_scan(3, shapes[index], 1, false, TN_FLOAT32, TEST_ROW_MAJOR);
        for (int turn = 0; turn < 4 && test_exhaustive(); turn++) {
            test_use_threads(1 + (index + turn) % 3);
            check_scan(3, shapes[index], 1, false, dtypes[turn], TEST_ROW_MAJOR);
            check_scan(3, shapes[index], 1, turn % 2, turn < 2 ? TN_FLOAT64 : dtypes[turn],
                       test_random_layout());
        }
    }
}

static tn_array *scan_down(const tn_array *x) {
    return keep(tn_cumulative_sum(x, 0, TN_DEFAULT_DTYPE, false));
}

TEST(long_scans_do_not_stall_along_any_axis) {
    tn_array *ones = repeated(1, TN_FLOAT32, TN_DIMS(1 << 25));
    assert_values(keep(tn_select(scan_down(ones), 0, -1)), 1 << 25);
    test_clear();
    tn_array *halves = keep(tn_ones(TN_DIMS(4096, 2), TN_FLOAT16, test_device));
    assert_values(keep(tn_select(scan_down(halves), 0, -1)), 4096, 4096);

    /* Equal terms round the same way each time, which is the worst case for a running sum. */
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        for (int64_t width = 1; width <= 9 && tn_device_supports(test_device, dtype); width += 8) {
            const int64_t rows = (1 << 21) / width;
            tn_array *x = keep(tn_copy(repeated(0.1, dtype, TN_DIMS(rows, width)), TN_ROW_MAJOR));
            const test_value expected = {test_round((test_value){0.1, 0}, dtype).re * rows, 0};
            tn_array *last = keep(tn_select(keep(tn_select(scan_down(x), 0, -1)), 0, -1));
            assert_close(last, &expected, 16 * test_epsilon(dtype), 0);
        }
    }
}

TEST(an_infinity_stays_an_infinity) {
    enum { ROWS = 9000, AT = 40 };
    test_use_threads(2);
    for (int64_t width = 1; width <= 3; width += 2) {
        test_value *values = test_allocate(ROWS * width, sizeof *values);
        for (int64_t at = 0; at < ROWS * width; at++) values[at].re = 1;
        values[AT * width].re = -INFINITY;
        values[(ROWS - 2) * width].re = INFINITY;
        tn_array *x = test_array(values, TN_DIMS(ROWS, width), TN_FLOAT32, TEST_ROW_MAJOR);
        assert_equal_values(scan_down(x), scan_values(x, 0, false, TN_FLOAT32));
    }
    tn_array *overflowing = scan_down(repeated(3e38, TN_FLOAT32, TN_DIMS(ROWS)));
    assert_values(keep(tn_select(overflowing, 0, -1)), INFINITY);
}

/* A cumulative distribution is searched by bisection, and must give a zero weight no width. */
CPU_TEST(sums_of_weights_never_decrease_and_a_zero_adds_nothing) {
    enum { SIZE = 30000 };
    test_value *weights = test_allocate(SIZE, sizeof *weights);
    for (int at = 0; at < SIZE; at++)
        if (test_random_bits() & 1)
            weights[at].re = ldexpl(test_random_between(1, 1 << 23), at / 900 - 30);
    for (int64_t width = 1; width <= 5; width += 4) {
        tn_array *x = test_array(weights, TN_DIMS(SIZE / width, width), TN_FLOAT32, TEST_ROW_MAJOR);
        const test_value *sums = test_read(scan_down(x));
        for (int64_t at = width; at < SIZE; at++) {
            const long double rise = sums[at].re - sums[at - width].re;
            assert_true(weights[at].re > 0 ? rise >= 0 : rise == 0);
        }
    }
}

CPU_TEST(sums_of_negative_zeros_keep_their_sign) {
    for (int64_t width = 1; width <= 3; width += 2) {
        tn_array *x = keep(tn_copy(repeated(-0.0, TN_FLOAT32, TN_DIMS(1500, width)), TN_ROW_MAJOR));
        assert_same_bits(scan_down(x), x);
    }
}

TEST(the_initial_value_comes_first) {
    tn_array *x = test_literal(TN_INT8, TN_DIMS(2, 2), 100, 100, 3, 4);
    tn_array *sums = keep(tn_cumulative_sum(x, 1, TN_DEFAULT_DTYPE, true));
    assert_dtype(sums, TN_INT64);
    assert_shape(sums, TN_DIMS(2, 3));
    assert_values(sums, 0, 100, 200, 0, 3, 7);
    assert_values(keep(tn_cumulative_prod(x, 0, TN_DEFAULT_DTYPE, true)), 1, 1, 100, 100, 300, 400);
    tn_array *empty = keep(tn_zeros(TN_DIMS(2, 0), TN_INT8, test_device));
    assert_values(keep(tn_cumulative_sum(empty, 1, TN_DEFAULT_DTYPE, true)), 0, 0);
}

TEST(a_flat_scan_runs_in_row_major_order) {
    tn_array *x = keep(tn_matrix_transpose(test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4)));
    assert_values(keep(tn_cumulative_sum(x, TN_FLAT, TN_DEFAULT_DTYPE, false)), 1, 4, 6, 10);
    assert_values(scan_down(test_vector(TN_FLOAT32, 7)), 7);
}

TEST(a_scan_into_a_shifted_input_reads_before_it_writes) {
    tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3, 4, 5);
    tn_array *head = keep(tn_slice(x, 0, 0, 4, 1));
    assert_ok(tn_cumulative_sum_into(keep(tn_slice(x, 0, 1, 5, 1)), head, 0, false));
    assert_values(x, 1, 1, 3, 6, 10);
    assert_ok(tn_cumulative_sum_into(x, head, 0, true));
    assert_values(x, 0, 1, 2, 5, 11);
}

TEST(a_refused_scan_names_the_cause_and_writes_nothing) {
    tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3);
    tn_array *integers = test_output(TN_DIMS(3), TN_INT32, TEST_ROW_MAJOR);
    tn_array *reals = test_output(TN_DIMS(3), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_cumulative_sum_into(integers, x, 0, false), TN_ERROR_DTYPE, "int32");
    assert_fails(tn_cumulative_sum_into(reals, x, 0, true), TN_ERROR_SHAPE, "(4,)");
    assert_fails(tn_cumulative_prod_into(reals, x, 1, false), TN_ERROR_INDEX, "axis");
    assert_untouched(integers);
    assert_untouched(reals);
}
