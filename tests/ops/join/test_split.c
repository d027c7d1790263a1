/* Splits into existing arrays, and into views, against plain loops. */
#include "pieces.h"

TEST(split_matches_the_loops_for_every_dtype_axis_and_layout) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int index = 0; index < 3 * (MIXED_LAYOUTS + 1); index++) {
            if (!test_sample(24)) continue;
            test_case("%s, axis %d, layout %d", tn_dtype_name(dtype), index % 3, index / 3);
            const piece_list list =
                make_outputs((list_shape){11, 3, index % 3, {3, 9, 5}, 0}, dtype, index / 3);
            check_split(&list, dtype, TEST_ROW_MAJOR);
            check_split(&list, dtype, test_random_layout());
            test_clear();
        }
    }
}

TEST(a_run_of_any_length_stays_inside_its_output) {
    for (int64_t length = 1; length < 9000; length += length < 300 ? 1 : 509) {
        if (!test_sample(20)) continue;
        test_case("%d bytes", (int)length);
        const list_shape form = {3, 2, 1, {1 + length % 2 * 2, length}, length};
        const piece_list list = make_outputs(form, TN_INT8, TEST_ROW_MAJOR);
        check_split(&list, TN_INT8, TEST_ROW_MAJOR);
        test_clear();
    }
}

CPU_TEST(threads_share_a_split_without_gaps) {
    const test_layout layouts[] = {TEST_ROW_MAJOR, TEST_COLUMN_MAJOR, MIXED_LAYOUTS};
    for (int index = 0; index < SHARED_LIST_COUNT * 3; index++) {
        test_case("list %d, layout %d", index / 3, layouts[index % 3]);
        test_use_threads(2 + index % 4);
        const piece_list list =
            make_outputs(shared_list(index / 3), TN_FLOAT32, layouts[index % 3]);
        check_split(&list, TN_FLOAT32, TEST_ROW_MAJOR);
        check_split(&list, TN_FLOAT32, TEST_COLUMN_MAJOR);
        check_split(&list, TN_INT16, TEST_ROW_MAJOR);
        test_clear();
    }
}

TEST(each_output_gets_its_own_dtype) {
    tn_array *a = test_output(TN_DIMS(1, 1), TN_INT8, TEST_ROW_MAJOR);
    tn_array *b = test_output(TN_DIMS(1, 2), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_split_into(TN_ARRAYS(a, b), test_literal(TN_INT32, TN_DIMS(1, 3), 257, 2, 3), -1));
    assert_values(a, 1);
    assert_values(b, 2, 3);
}

TEST(a_flat_split_fills_each_output_in_row_major_order) {
    tn_array *a = test_output(TN_DIMS(2, 2), TN_INT32, TEST_COLUMN_MAJOR);
    tn_array *b = test_output(0, NULL, TN_INT32, TEST_ROW_MAJOR);
    assert_ok(tn_split_into(TN_ARRAYS(a, b), test_vector(TN_INT32, 1, 2, 3, 4, 5), TN_FLAT));
    assert_values(a, 1, 2, 3, 4);
    assert_values(b, 5);
}

TEST(a_split_into_its_own_input_reads_before_it_writes) {
    tn_array *x = test_vector(TN_INT32, 0, 1, 2, 3, 4);
    tn_array *first = keep(tn_slice(x, 0, 3, 5, 1)), *second = keep(tn_slice(x, 0, 0, 3, 1));
    assert_ok(tn_split_into(TN_ARRAYS(first, second), x, 0));
    assert_values(x, 2, 3, 4, 0, 1);
}

TEST(a_refused_split_names_the_cause_and_writes_nothing) {
    piece_list list = make_outputs((list_shape){40, 2, 0, {2, 4}, 2}, TN_FLOAT32, TEST_ROW_MAJOR);
    tn_array *x = test_random(2, list.shape, TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    assert_fails(tn_split_into(39, list.arrays, x, 0), TN_ERROR_SHAPE, "80");
    list.arrays[31] = test_output(TN_DIMS(2, 5), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_split_into(40, list.arrays, x, 0), TN_ERROR_SHAPE, "outs[31]");
    list.arrays[31] = test_output(TN_DIMS(2, 4), TN_INT32, TEST_ROW_MAJOR);
    assert_fails(tn_split_into(40, list.arrays, x, 0), TN_ERROR_DTYPE, "outs[31]");
    list.arrays[31] = keep(tn_broadcast_to(test_vector(TN_FLOAT32, 1), TN_DIMS(2, 4)));
    assert_fails(tn_split_into(40, list.arrays, x, 0), TN_ERROR_VALUE, "outs[31]");
    for (int i = 0; i < 31; i++) assert_untouched(list.arrays[i]);
}

TEST(views_of_the_pieces_share_the_whole) {
    tn_array *x = test_vector(TN_INT32, 0, 1, 2, 3, 4, 5, 6), *sized[2], *shaped[2];
    assert_ok(tn_split(sized, TN_DIMS(5, 2), x, 0));
    assert_values(keep(sized[0]), 0, 1, 2, 3, 4);
    assert_values(keep(sized[1]), 5, 6);
    tn_array *matrix = test_output(TN_DIMS(2, 3), TN_FLOAT32, TEST_COLUMN_MAJOR);
    assert_ok(tn_split_like(shaped, TN_ARRAYS(test_vector(TN_INT8, 0), matrix), x));
    assert_shape(keep(shaped[1]), TN_DIMS(2, 3));
    assert_ok(tn_assign(keep(shaped[0]), test_vector(TN_INT32, 9)));
    assert_values(shaped[1], 1, 2, 3, 4, 5, 6);
    assert_values(x, 9, 1, 2, 3, 4, 5, 6);
    assert_fails(tn_split(sized, TN_DIMS(5, 3), x, 0), TN_ERROR_SHAPE, "7");
}

GPU_TEST(a_split_of_any_count_is_one_launch_and_no_wait) {
    tn_array *base;
    tn_array **views = make_views(&base, 50000, 3);
    tn_array *x = test_random(TN_DIMS(150000), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    test_mark_counters();
    assert_ok(tn_split_into(36, views, keep(tn_slice(x, 0, 3, 111, 1)), 0));
    assert_queued(1, 0, 0);
    test_mark_counters();
    assert_ok(tn_split_into(50000, views, x, 0));
    assert_queued(1, 1, 0);
    assert_equal_values(base, test_read(x));
}

GPU_TEST(a_split_to_another_device_crosses_once) {
    for (int axis = 0; axis < 2; axis++) {
        test_case("axis %d", axis);
        const list_shape form = {300, 2, axis, {5, 7}, 0};
        const piece_list host = make_pieces(form, TN_FLOAT32, MIXED_LAYOUTS, true, tn_cpu());
        check_split(&host, TN_FLOAT16, TEST_STEPPED);
        tn_array *x = test_random(2, host.shape, TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        test_mark_counters();
        assert_ok(tn_split_into(host.count, host.arrays, x, axis));
        assert_counted(TN_COUNTER_TRANSFERS, 1);
        assert_counted(TN_COUNTER_WAITS, 1);
        assert_equal_values(x, joined_values(&host, TN_FLOAT32));

        const piece_list own = make_outputs(form, TN_FLOAT32, MIXED_LAYOUTS);
        x = test_random(2, own.shape, TN_FLOAT32, TEST_COLUMN_MAJOR, TEST_FINITE);
        x = keep(tn_to_device(x, tn_cpu()));
        test_mark_counters();
        assert_ok(tn_split_into(own.count, own.arrays, x, axis));
        assert_queued(1, 2, 0);
        assert_equal_values(x, joined_values(&own, TN_FLOAT32));
    }
}
