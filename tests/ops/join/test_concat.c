/* Concat and stack against plain loops. */
#include "pieces.h"

TEST(concat_matches_the_loops_for_every_dtype_axis_and_layout) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int axis = 0; axis < 3; axis++) {
            for (test_layout layout = 0; layout <= MIXED_LAYOUTS; layout++) {
                if (!test_sample(24)) continue;
                test_case("%s, axis %d, layout %d", tn_dtype_name(dtype), axis, layout);
                const piece_list list =
                    make_inputs((list_shape){11, 3, axis, {3, 9, 5}, 0}, dtype, layout);
                tn_array *whole = keep(tn_concat(list.count, list.arrays, axis - 3));
                assert_shape(whole, 3, list.shape);
                assert_dtype(whole, dtype);
                assert_equal_values(whole, joined_values(&list, dtype));
                check_join(&list, dtype, test_random_layout());
                test_clear();
            }
        }
    }
}

TEST(runs_of_every_length_arrive_whole) {
    for (int64_t length = 1; length < 9000; length += length < 300 ? 1 : 509) {
        for (int64_t rows = 1; rows <= 3 && test_sample(20); rows += 2) {
            test_case("%d rows of %d bytes", (int)rows, (int)length);
            const piece_list list = make_inputs((list_shape){3, 2, 1, {rows, length}, length},
                                                TN_UINT8, TEST_ROW_MAJOR);
            check_join(&list, TN_UINT8, TEST_OFFSET);
            test_clear();
        }
    }
}

CPU_TEST(threads_share_a_concat_without_gaps) {
    for (int index = 0; index < SHARED_LIST_COUNT; index++) {
        for (int threads = 2; threads <= 5; threads += 3) {
            test_case("list %d, %d threads", index, threads);
            test_use_threads(threads);
            const piece_list plain = make_inputs(shared_list(index), TN_INT16, TEST_ROW_MAJOR);
            check_join(&plain, TN_INT16, TEST_ROW_MAJOR);
            check_join(&plain, TN_FLOAT64, TEST_ROW_MAJOR);
            check_join(&plain, TN_INT16, TEST_COLUMN_MAJOR);
            const piece_list mixed = make_inputs(shared_list(index), TN_INT16, MIXED_LAYOUTS);
            check_join(&mixed, TN_INT16, TEST_ROW_MAJOR);
            test_clear();
        }
    }
}

TEST(one_huge_input_among_tiny_ones_is_joined) {
    test_use_threads(4);
    piece_list list = make_inputs((list_shape){200, 1, 0, {2}, 2}, TN_INT32, TEST_ROW_MAJOR);
    list.arrays[77] = test_random(TN_DIMS(50002), TN_INT32, TEST_ROW_MAJOR, TEST_FINITE);
    list.shape[0] += 50000;
    check_join(&list, TN_INT32, TEST_ROW_MAJOR);
}

/* Larger than half of most last caches, and so written past them. */
CPU_TEST(a_result_larger_than_the_caches_is_exact) {
    enum { ROWS = 6007, LENGTH = 1201, COPIES = 5, BYTES = ROWS * LENGTH };
    tn_array *x = keep(tn_empty(TN_DIMS(ROWS, LENGTH), TN_UINT8, TN_ROW_MAJOR, test_device));
    unsigned char *bytes = tn_data(x);
    for (int i = 0; i < BYTES; i++) bytes[i] = (unsigned char)(i % 251);
    const unsigned char *whole = tn_data(keep(tn_concat(TN_ARRAYS(x, x, x, x, x), 1)));
    for (int i = 0; i < ROWS * COPIES; i++)
        assert_true(memcmp(whole + i * LENGTH, bytes + i / COPIES * LENGTH, LENGTH) == 0);
}

TEST(a_concat_keeps_every_bit) {
    const uint32_t bits[] = {0x7f800001, 0xffc12345, 0x80000000, 1, 0x7f800001, 0xffc12345};
    tn_array *a = keep(tn_from_host(bits, TN_DIMS(4), TN_FLOAT32, TN_ROW_MAJOR, test_device));
    tn_array *whole = keep(tn_concat(TN_ARRAYS(a, keep(tn_slice(a, 0, 0, 2, 1))), 0));
    assert_memory_equal(test_read_bytes(whole), bits, sizeof bits);
}

TEST(inputs_of_mixed_dtypes_promote) {
    const list_shape form = {9, 2, 1, {5, 4}, 4};
    piece_list list = make_inputs(form, TN_UINT8, TEST_ROW_MAJOR);
    list.arrays[2] = test_random(TN_DIMS(5, 4), TN_INT8, TEST_ROW_MAJOR, TEST_FINITE);
    list.arrays[7] = test_random(TN_DIMS(5, 4), TN_BOOL, TEST_STEPPED, TEST_FINITE);
    tn_array *whole = keep(tn_concat(list.count, list.arrays, 1));
    assert_dtype(whole, TN_INT16);
    assert_equal_values(whole, joined_values(&list, TN_INT16));
}

TEST(a_flat_concat_takes_each_input_in_row_major_order) {
    tn_array *a = keep(tn_matrix_transpose(test_literal(TN_INT32, TN_DIMS(2, 2), 1, 2, 3, 4)));
    tn_array *b = test_literal(TN_INT32, TN_DIMS(1, 1, 2), 5, 6);
    tn_array *whole = keep(tn_concat(TN_ARRAYS(a, b), TN_FLAT));
    assert_shape(whole, TN_DIMS(6));
    assert_values(whole, 1, 3, 2, 4, 5, 6);
}

TEST(stack_is_a_concat_along_a_new_axis) {
    for (int axis = 0; axis < 3; axis++) {
        for (test_layout layout = 0; layout <= MIXED_LAYOUTS; layout++) {
            test_case("axis %d, layout %d", axis, layout);
            list_shape form = {13, 3, axis, {4, 5, 6}, 1};
            form.shape[axis] = 1;
            const piece_list list = make_inputs(form, TN_FLOAT32, layout);
            tn_array *flat[13];
            for (size_t i = 0; i < list.count; i++)
                flat[i] = keep(tn_select(list.arrays[i], axis, 0));
            tn_array *whole = keep(tn_stack(list.count, flat, axis));
            assert_shape(whole, 3, list.shape);
            assert_equal_values(whole, joined_values(&list, TN_FLOAT32));
            tn_array *out = test_output(3, list.shape, TN_FLOAT32, test_random_layout());
            assert_ok(tn_stack_into(out, list.count, flat, axis - 3));
            assert_same_bits(out, whole);
            test_clear();
        }
    }
}

TEST(empty_inputs_add_nothing) {
    tn_array *empty = keep(tn_zeros(TN_DIMS(0), TN_INT32, test_device));
    assert_values(keep(tn_concat(TN_ARRAYS(empty, test_vector(TN_INT32, 1, 2), empty), 0)), 1, 2);
    tn_array *no_rows = keep(tn_zeros(TN_DIMS(0, 3), TN_INT32, test_device));
    assert_shape(keep(tn_concat(TN_ARRAYS(no_rows, no_rows), 1)), TN_DIMS(0, 6));
    assert_shape(keep(tn_stack(TN_ARRAYS(no_rows, no_rows), 0)), TN_DIMS(2, 0, 3));
}

TEST(no_count_or_extent_meets_a_launch_limit) {
    const piece_list many = make_inputs((list_shape){4000, 1, 0, {1}, 1}, TN_INT32, TEST_ROW_MAJOR);
    check_join(&many, TN_INT32, TEST_ROW_MAJOR);
    const piece_list wide =
        make_inputs((list_shape){2, 2, 0, {1, 70000}, 1}, TN_INT32, TEST_ROW_MAJOR);
    check_join(&wide, TN_INT32, TEST_ROW_MAJOR);
}

TEST(unaligned_and_broadcast_views_are_joined) {
    tn_array *x = test_vector(TN_INT8, 0, 1, 2, 3, 4);
    tn_array *middle = keep(tn_slice(x, 0, 1, 4, 1)), *end = keep(tn_slice(x, 0, 3, TN_END, 1));
    assert_values(keep(tn_concat(TN_ARRAYS(middle, end), 0)), 1, 2, 3, 3, 4);
    tn_array *rows = keep(tn_broadcast_to(end, TN_DIMS(2, 2)));
    assert_values(keep(tn_concat(TN_ARRAYS(rows, rows), 1)), 3, 4, 3, 4, 3, 4, 3, 4);
}

TEST(a_concat_into_its_own_input_reads_before_it_writes) {
    tn_array *x = test_vector(TN_INT32, 0, 1, 2, 3, 4);
    tn_array *head = keep(tn_slice(x, 0, 0, 3, 1)), *tail = keep(tn_slice(x, 0, 3, TN_END, 1));
    assert_ok(tn_concat_into(x, TN_ARRAYS(tail, head), 0));
    assert_values(x, 3, 4, 0, 1, 2);
}

TEST(a_refused_concat_names_the_cause_and_writes_nothing) {
    piece_list list = make_inputs((list_shape){500, 2, 0, {3, 4}, 3}, TN_FLOAT32, TEST_ROW_MAJOR);
    tn_array *out = test_output(2, list.shape, TN_FLOAT32, TEST_ROW_MAJOR);
    tn_array *integers = test_output(2, list.shape, TN_INT32, TEST_ROW_MAJOR);
    assert_fails(tn_concat_into(integers, list.count, list.arrays, 0), TN_ERROR_DTYPE, "int32");
    assert_fails(tn_concat_into(out, list.count - 1, list.arrays, 0), TN_ERROR_SHAPE, "(1500, 4)");
    assert_fails(tn_concat_into(out, list.count, list.arrays, 2), TN_ERROR_INDEX, "axis");
    assert_fails(tn_concat(0, list.arrays, 0), TN_ERROR_VALUE, "concat");
    list.arrays[412] = test_random(TN_DIMS(3, 5), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    assert_fails(tn_concat_into(out, list.count, list.arrays, 0), TN_ERROR_SHAPE, "arrays[412]");
    assert_fails(tn_stack(list.count, list.arrays, 0), TN_ERROR_SHAPE, "arrays[412]");
    assert_untouched(out);
    assert_untouched(integers);
}

GPU_TEST(a_join_of_any_count_is_one_launch_and_no_wait) {
    tn_array *base;
    tn_array **views = make_views(&base, 50000, 3);
    test_mark_counters();
    tn_array *joined = keep(tn_concat(50000, views, 0));
    assert_queued(1, 1, 0);
    test_mark_counters();
    tn_array *stacked = keep(tn_stack(50000, views, 0));
    assert_queued(1, 1, 0);
    test_mark_counters();
    keep(tn_concat(36, views, 0));
    assert_queued(1, 0, 0);
    assert_equal_values(joined, test_read(base));
    assert_same_bits(stacked, base);
}

GPU_TEST(pieces_on_another_device_cross_once) {
    for (int axis = 0; axis < 2; axis++) {
        test_case("axis %d", axis);
        const list_shape form = {300, 2, axis, {5, 7}, 0};
        const piece_list host = make_pieces(form, TN_FLOAT32, MIXED_LAYOUTS, false, tn_cpu());
        tn_array *out = test_output(2, host.shape, TN_FLOAT32, TEST_ROW_MAJOR);
        test_mark_counters();
        assert_ok(tn_concat_into(out, host.count, host.arrays, axis));
        assert_counted(TN_COUNTER_TRANSFERS, 1);
        assert_counted(TN_COUNTER_WAITS, 0);
        assert_equal_values(out, joined_values(&host, TN_FLOAT32));
        check_join(&host, TN_FLOAT16, TEST_STEPPED);

        const piece_list own = make_inputs(form, TN_FLOAT32, MIXED_LAYOUTS);
        out = keep(tn_empty(2, own.shape, TN_FLOAT32, TN_COLUMN_MAJOR, tn_cpu()));
        test_mark_counters();
        assert_ok(tn_concat_into(out, own.count, own.arrays, axis));
        assert_queued(1, 2, 1);
        assert_equal_values(out, joined_values(&own, TN_FLOAT32));
    }
}

GPU_TEST(pieces_must_share_a_device) {
    tn_array *here = test_vector(TN_FLOAT32, 1, 2), *host = keep(tn_to_device(here, tn_cpu()));
    assert_null(tn_concat(TN_ARRAYS(here, host), 0));
    assert_non_null(strstr(tn_error_message(), "arrays[1]"));
}

CPU_TEST(single_columns_are_woven_in_and_out_at_every_tile_boundary) {
    static const tn_dtype dtypes[] = {TN_INT8, TN_INT16, TN_INT32, TN_INT64};
    for (int which = 0; which < TEST_COUNT(dtypes); which++) {
        for (int64_t rows = 2; rows <= 35; rows++) {
            test_case("%d rows of %s", (int)rows, tn_dtype_name(dtypes[which]));
            const list_shape form = {75, 2, 1, {rows, 1}, 1};
            const piece_list list = make_inputs(form, dtypes[which], TEST_ROW_MAJOR);
            check_join(&list, dtypes[which], TEST_ROW_MAJOR);
            const piece_list outs =
                make_pieces(form, dtypes[which], TEST_ROW_MAJOR, true, test_device);
            assert_ok(tn_split_into(outs.count, outs.arrays,
                                    keep(tn_concat(list.count, list.arrays, 1)), 1));
            for (size_t i = 0; i < outs.count; i++)
                assert_same_bits(outs.arrays[i], list.arrays[i]);
            test_clear();
        }
    }
}
