/* Joints: a list that is laid out once, then read and written as one array. */
#include "pieces.h"

static tn_joint *join(const piece_list *list) {
    tn_joint *joint = tn_joint_new(list->count, list->arrays, list->axis);
    if (!joint) test_fail("%s", tn_error_message());
    return joint;
}

/* Writes a new whole of this dtype and layout, and reads it back into another. */
static void check_round_trip(tn_joint *joint, const piece_list *list, tn_dtype dtype,
                             test_layout layout) {
    tn_array *x = test_random(list->ndim, list->shape, dtype, layout, TEST_FINITE);
    assert_ok(tn_joint_write(joint, x));
    assert_equal_values(x, joined_values(list, dtype));
    tn_array *out = test_output(list->ndim, list->shape, dtype, layout);
    assert_ok(tn_joint_read_into(out, joint));
    assert_same_bits(out, x);
}

TEST(a_joint_reads_and_writes_pieces_of_any_layout) {
    test_use_threads(3);
    for (int axis = 0; axis < 3; axis++) {
        for (test_layout layout = 0; layout <= MIXED_LAYOUTS; layout++) {
            if (!test_sample(3)) continue;
            test_case("axis %d, layout %d", axis, layout);
            const piece_list list =
                make_outputs((list_shape){17, 3, axis, {4, 3, 6}, 0}, TN_FLOAT32, layout);
            tn_joint *joint = join(&list);
            FOR_EACH_LAYOUT (whole) check_round_trip(joint, &list, TN_FLOAT32, whole);
            tn_array *read = keep(tn_joint_read(joint));
            assert_shape(read, 3, list.shape);
            assert_equal_values(read, joined_values(&list, TN_FLOAT32));
            tn_joint_release(joint);
            test_clear();
        }
    }
}

TEST(the_whole_may_have_another_dtype) {
    const piece_list list =
        make_inputs((list_shape){50, 2, 1, {3, 20}, 1}, TN_FLOAT32, TEST_ROW_MAJOR);
    tn_joint *joint = join(&list);
    tn_array *bucket = test_output(2, list.shape, TN_BFLOAT16, TEST_ROW_MAJOR);
    assert_ok(tn_joint_read_into(bucket, joint));
    assert_equal_values(bucket, joined_values(&list, TN_BFLOAT16));
    check_round_trip(joint, &list, TN_BFLOAT16, TEST_ROW_MAJOR);
    tn_joint_release(joint);
}

TEST(a_flat_joint_keeps_its_arrays_and_sees_their_changes) {
    tn_array *vector = test_vector(TN_INT32, 1, 2);
    tn_array *matrix = tn_ones(TN_DIMS(2, 2), TN_INT32, test_device);
    tn_array *transposed = tn_matrix_transpose(matrix);
    tn_joint *joint = tn_joint_new(TN_ARRAYS(vector, transposed), TN_FLAT);
    assert_ok(tn_assign(matrix, test_literal(TN_INT32, TN_DIMS(2, 2), 3, 4, 5, 6)));
    tn_release(matrix);
    tn_release(transposed);
    assert_values(keep(tn_joint_read(joint)), 1, 2, 3, 5, 4, 6);
    assert_ok(tn_assign(vector, test_vector(TN_INT32, 8, 9)));
    assert_values(keep(tn_joint_read(joint)), 8, 9, 3, 5, 4, 6);
    tn_joint_release(joint);
}

TEST(a_whole_that_overlaps_the_pieces_is_read_first) {
    tn_array *x = test_vector(TN_INT32, 0, 1, 2, 3, 4);
    tn_joint *joint =
        tn_joint_new(TN_ARRAYS(keep(tn_slice(x, 0, 3, 5, 1)), keep(tn_slice(x, 0, 0, 3, 1))), 0);
    assert_ok(tn_joint_read_into(x, joint));
    assert_values(x, 3, 4, 0, 1, 2);
    assert_ok(tn_joint_write(joint, x));
    assert_values(x, 0, 1, 2, 3, 4);
    tn_joint_release(joint);
}

TEST(a_joint_refuses_what_does_not_fit_and_writes_nothing) {
    piece_list list = make_outputs((list_shape){9, 2, 0, {2, 3}, 2}, TN_INT32, TEST_ROW_MAJOR);
    tn_joint *joint = join(&list);
    tn_array *short_whole = test_output(TN_DIMS(17, 3), TN_INT32, TEST_ROW_MAJOR);
    tn_array *reals = test_output(TN_DIMS(18, 3), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_joint_read_into(short_whole, joint), TN_ERROR_SHAPE, "(17, 3)");
    assert_fails(tn_joint_write(joint, short_whole), TN_ERROR_SHAPE, "(17, 3)");
    assert_fails(tn_joint_write(joint, reals), TN_ERROR_DTYPE, "float32");
    tn_joint_release(joint);

    list.arrays[8] = keep(tn_broadcast_to(test_vector(TN_INT32, 7), TN_DIMS(2, 3)));
    joint = join(&list);
    assert_fails(tn_joint_write(joint, keep(tn_joint_read(joint))), TN_ERROR_VALUE, "[8]");
    tn_joint_release(joint);
    list.arrays[8] = test_output(TN_DIMS(2, 4), TN_INT32, TEST_ROW_MAJOR);
    assert_fails(tn_joint_new(list.count, list.arrays, 0), TN_ERROR_SHAPE, "arrays[8]");
    assert_untouched(short_whole);
    for (int i = 0; i < 8; i++) assert_untouched(list.arrays[i]);
}

GPU_TEST(a_read_or_write_is_one_launch_and_nothing_else) {
    tn_array *base;
    tn_joint *joint = tn_joint_new(4000, make_views(&base, 4000, 5), 0);
    tn_array *bucket = test_output(TN_DIMS(20000), TN_BFLOAT16, TEST_ROW_MAJOR);
    test_mark_counters();
    tn_array *whole = keep(tn_joint_read(joint));
    assert_queued(1, 0, 0);
    assert_equal_values(whole, test_read(base));
    test_mark_counters();
    assert_ok(tn_joint_read_into(bucket, joint));
    assert_queued(1, 0, 0);
    test_mark_counters();
    assert_ok(tn_joint_write(joint, bucket));
    assert_queued(1, 0, 0);
    assert_equal_values(base, test_read(bucket));
    tn_joint_release(joint);
}

GPU_TEST(the_whole_may_be_on_another_device) {
    const list_shape form = {200, 2, 1, {3, 9}, 0};
    const piece_list host = make_pieces(form, TN_FLOAT32, MIXED_LAYOUTS, true, tn_cpu());
    tn_joint *joint = join(&host);
    check_round_trip(joint, &host, TN_FLOAT32, TEST_ROW_MAJOR);
    check_round_trip(joint, &host, TN_BFLOAT16, TEST_STEPPED);
    tn_joint_release(joint);

    const piece_list own = make_inputs(form, TN_FLOAT32, TEST_ROW_MAJOR);
    joint = join(&own);
    tn_array *whole = keep(tn_empty(2, own.shape, TN_FLOAT32, TN_ROW_MAJOR, tn_cpu()));
    test_mark_counters();
    assert_ok(tn_joint_read_into(whole, joint));
    assert_queued(1, 1, 1);
    assert_equal_values(whole, joined_values(&own, TN_FLOAT32));
    whole = keep(tn_negative(whole));
    test_mark_counters();
    assert_ok(tn_joint_write(joint, whole));
    assert_queued(1, 1, 0);
    assert_equal_values(whole, joined_values(&own, TN_FLOAT32));
    tn_joint_release(joint);
}
