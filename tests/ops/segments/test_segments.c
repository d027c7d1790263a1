/* Making segments, what they tell, and what every operation on them refuses. */
#include "ragged.h"
#include "support/system.h"

#include "ops/reduce/folds.h"

static void assert_describes(tn_segments *segments, tn_device *device) {
    if (!segments) test_fail("%s", tn_error_message());
    assert_int_equal(tn_segments_count(segments), 4);
    assert_int_equal(tn_segments_total(segments), 6);
    assert_int_equal(tn_segments_longest(segments), 3);
    assert_ptr_equal(tn_segments_device(segments), device);
    tn_array *parts[] = {keep(tn_segments_lengths(segments)), keep(tn_segments_offsets(segments))};
    tn_segments_release(segments);
    assert_values(parts[0], 2, 0, 3, 1);
    assert_values(parts[1], 0, 2, 2, 5, 6);
    for (int i = 0; i < 2; i++) {
        assert_dtype(parts[i], TN_INT64);
        assert_ptr_equal(tn_device_of(parts[i]), device);
        assert_fails(tn_assign(parts[i], keep(tn_scalar_int(9))), TN_ERROR_VALUE, "read-only");
    }
}

TEST(segments_are_made_from_integers_of_any_dtype_layout_and_device) {
    const test_value lengths[] = {{2, 0}, {0, 0}, {3, 0}, {1, 0}};
    const test_value offsets[] = {{0, 0}, {2, 0}, {2, 0}, {5, 0}, {6, 0}};
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(20)) continue;
            tn_device *device = layout % 2 ? tn_cpu() : test_device;
            assert_describes(
                tn_segments_new(test_array(lengths, TN_DIMS(4), dtype, layout), device), device);
            assert_describes(
                tn_segments_from_offsets(test_array(offsets, TN_DIMS(5), dtype, layout), device),
                device);
        }
    }
}

TEST(segments_keep_a_copy_and_move_between_devices) {
    tn_array *offsets = test_vector(TN_INT64, 0, 2, 2, 5, 6);
    tn_segments *segments = tn_segments_from_offsets(offsets, test_device);
    assert_ok(tn_assign(offsets, keep(tn_scalar_int(-1))));
    tn_segments *on_host = tn_segments_to_device(segments, tn_cpu());
    assert_describes(tn_segments_to_device(segments, test_device), test_device);
    assert_describes(segments, test_device);
    assert_describes(tn_segments_to_device(on_host, test_device), test_device);
    assert_describes(on_host, tn_cpu());
}

TEST(there_may_be_no_segments) {
    tn_segments *none = tn_segments_from_offsets(test_vector(TN_UINT8, 0), test_device);
    assert_int_equal(tn_segments_count(none), 0);
    assert_int_equal(tn_segments_longest(none), 0);
    assert_shape(keep(tn_segments_lengths(none)), TN_DIMS(0));
    assert_ok(tn_segments_split(NULL, none, test_output(TN_DIMS(0), TN_INT8, TEST_ROW_MAJOR)));
    tn_segments_release(none);
    tn_segments_release(NULL);
}

#define NEW(...) tn_segments_new(test_vector(__VA_ARGS__), test_device)
#define FROM_OFFSETS(...) tn_segments_from_offsets(test_vector(__VA_ARGS__), test_device)

TEST(bad_lengths_and_offsets_are_refused) {
    test_needs_long_double();
    assert_fails(NEW(TN_INT8, 1, -2), TN_ERROR_VALUE, "Segments: lengths[1] is -2");
    assert_fails(NEW(TN_UINT64, 0x1p63L), TN_ERROR_VALUE,
                 "lengths[0] is 9223372036854775808, which does not fit int64");
    assert_fails(NEW(TN_INT64, 1, INT64_MAX), TN_ERROR_VALUE, "overflows 64 bits at lengths[1]");
    assert_fails(NEW(TN_FLOAT32, 1), TN_ERROR_DTYPE, "lengths is float32");
    assert_fails(NEW(TN_BOOL, 1), TN_ERROR_DTYPE, "lengths is bool");
    assert_fails(FROM_OFFSETS(TN_INT32, 1, 2), TN_ERROR_VALUE, "offsets[0] is 1, but must be 0");
    assert_fails(FROM_OFFSETS(TN_INT32, 0, 3, 2), TN_ERROR_VALUE, "offsets[2] is 2 after 3");
    assert_fails(FROM_OFFSETS(TN_INT64, 0, INT64_MAX), TN_ERROR_VALUE, "at most 2^56");
    assert_fails(FROM_OFFSETS(TN_UINT64, 0, UINT64_MAX), TN_ERROR_VALUE, "does not fit int64");
    const tn_array *empty = test_output(TN_DIMS(0), TN_INT64, TEST_ROW_MAJOR);
    assert_fails(tn_segments_from_offsets(empty, test_device), TN_ERROR_SHAPE, "offsets is empty");
    assert_fails(tn_segments_new(keep(tn_scalar_int(1)), test_device), TN_ERROR_SHAPE, "one axis");
    assert_fails(tn_segments_new(NULL, test_device), TN_ERROR_VALUE, "lengths is NULL");
    assert_fails(tn_segments_new(empty, NULL), TN_ERROR_VALUE, "device is NULL");
}

TEST(an_array_that_the_segments_do_not_cut_is_refused) {
    const ragged r = RAGGED(2, 1);
    const tn_segments *s = r.segments;
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3), *two = test_vector(TN_FLOAT32, 1, 2);
    const tn_array *complex = test_output(TN_DIMS(3), TN_COMPLEX64, TEST_ROW_MAJOR);
    assert_fails(tn_segments_sum(s, two, 0), TN_ERROR_SHAPE,
                 "segments.sum: x has shape (2,), but the segments' lengths add up to 3");
    assert_fails(tn_segments_sort(s, two, false), TN_ERROR_SHAPE, "add up to 3");
    assert_fails(tn_segments_split(NULL, s, two), TN_ERROR_SHAPE, "add up to 3");
    assert_fails(tn_segments_split(NULL, s, x), TN_ERROR_VALUE, "results is NULL");
    assert_fails(tn_segments_mean(s, keep(tn_scalar(1))), TN_ERROR_SHAPE, "needs an axis");
    assert_fails(tn_segments_max(s, complex), TN_ERROR_DTYPE, "segments.max: x is complex64");
    assert_fails(tn_segments_softmax(s, complex), TN_ERROR_DTYPE, "x is complex64");
    assert_fails(tn_segments_prod(s, complex, TN_FLOAT32), TN_ERROR_DTYPE, "imaginary");
    assert_fails(tn_segments_expand(s, x), TN_ERROR_SHAPE, "a row for each of 2 segments");
    assert_fails(tn_segments_matmul(s, x, x), TN_ERROR_SHAPE, "must have two axes");
    const tn_array *rows = test_output(TN_DIMS(3, 4), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_segments_matmul(s, rows, repeated(1, TN_FLOAT32, TN_DIMS(2, 5, 1))),
                 TN_ERROR_SHAPE, "weights has shape (2, 5, 1), but needs (2, 4, n)");
    assert_fails(tn_segments_matmul(s, rows, repeated(1, TN_FLOAT32, TN_DIMS(3, 4, 1))),
                 TN_ERROR_SHAPE, "needs (2, 4, n)");
    if (test_device != tn_cpu())
        assert_fails(tn_segments_min(s, keep(tn_to_device(x, tn_cpu()))), TN_ERROR_VALUE,
                     "x is on cpu, but the segments are on");
    ragged_end(r);
}

TEST(padding_that_would_lose_or_invent_data_is_refused) {
    const ragged r = RAGGED(2, 1);
    const tn_segments *s = r.segments;
    const tn_array *x = test_vector(TN_UINT8, 1, 2, 3), *none = tn_none();
    assert_fails(tn_segments_pad(s, x, none, TN_SIDE_LEFT, 1, 1, 0), TN_ERROR_SHAPE,
                 "segments.pad: the longest segment has length 2, but length is 1");
    assert_fails(tn_segments_mask(s, TN_SIDE_LEFT, 1, 1, 0), TN_ERROR_SHAPE, "set truncate");
    assert_fails(tn_segments_mask(s, TN_SIDE_LEFT, 2, 3, 0), TN_ERROR_VALUE, "no multiple of 2");
    assert_fails(tn_segments_mask(s, 0, 1, INT64_MAX, 0), TN_ERROR_SHAPE, "too large");
    assert_fails(tn_segments_pad(s, x, keep(tn_scalar(0.5)), 0, 1, 2, 0), TN_ERROR_VALUE,
                 "fill is 0.5");
    assert_fails(tn_segments_pad(s, x, x, 0, 1, 2, 0), TN_ERROR_SHAPE, "must be a scalar");
    assert_fails(tn_segments_pad(s, x, NULL, 0, 1, 2, 0), TN_ERROR_VALUE, "fill is NULL");
    int64_t shape[TN_MAX_DIMS] = {3};
    for (int axis = 1; axis < TN_MAX_DIMS; axis++) shape[axis] = 1;
    assert_fails(tn_segments_pad(s, keep(tn_reshape(x, TN_MAX_DIMS, shape)), none, 0, 1, 2, 0),
                 TN_ERROR_SHAPE, "more than 32 axes");
    assert_fails(tn_segments_unpad(s, repeated(1, TN_INT8, TN_DIMS(2, 1)), TN_SIDE_LEFT),
                 TN_ERROR_SHAPE, "batch has shape (2, 1), but needs (2, 2 or more, ...)");
    assert_fails(tn_segments_unpad(s, repeated(1, TN_INT8, TN_DIMS(2)), 0), TN_ERROR_SHAPE,
                 "batch");
    assert_fails(tn_segments_unpad(s, repeated(1, TN_INT8, TN_DIMS(2, 2)), 2), TN_ERROR_VALUE,
                 "side is 2");
    ragged_end(r);
}

TEST(a_refused_take_or_pack_sets_no_result) {
    test_needs_long_double();
    const ragged r = RAGGED(2, 1), huge = RAGGED(INT64_C(1) << 56);
    tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3), *values = NULL;
    tn_segments *made = NULL;
#define TAKE(...) tn_segments_take(&values, &made, r.segments, x, test_vector(__VA_ARGS__))
    assert_fails(TAKE(TN_INT8, 0, 2), TN_ERROR_INDEX,
                 "segments.take: index 2 is out of range for 2 segments");
    assert_fails(TAKE(TN_INT64, INT64_MIN), TN_ERROR_INDEX, "index -9223372036854775808");
    assert_fails(TAKE(TN_UINT64, UINT64_MAX), TN_ERROR_INDEX, "index 18446744073709551615");
    assert_fails(TAKE(TN_FLOAT32, 0), TN_ERROR_DTYPE, "indices is float32");
    assert_fails(tn_segments_take(&values, &made, huge.segments,
                                  repeated(1, TN_INT8, TN_DIMS(huge.total)),
                                  keep(tn_zeros(TN_DIMS(128), TN_INT8, tn_cpu()))),
                 TN_ERROR_SHAPE, "overflows 64 bits");
    tn_array *matrix = test_output(TN_DIMS(1, 2), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_pack(&values, &made, TN_ARRAYS(x, matrix), test_device), TN_ERROR_SHAPE,
                 "pack: arrays[1] has shape (1, 2), but arrays[0] has (3,)");
    assert_fails(tn_pack(&values, &made, 0, NULL, test_device), TN_ERROR_VALUE, "at least one");
    assert_fails(tn_pack(&values, &made, TN_ARRAYS(keep(tn_scalar(1))), test_device),
                 TN_ERROR_INDEX, "0 dimensions");
    assert_fails(tn_pack(&values, NULL, 1, &x, test_device), TN_ERROR_VALUE, "segments is NULL");
    assert_true(!values && !made);
    tn_segments_release(huge.segments);
    ragged_end(r);
}

TEST(segments_that_could_not_be_made_fail_a_chain_with_their_own_error) {
    const tn_array *x = test_vector(TN_FLOAT32, 1);
    assert_fails(tn_segments_expand(NULL, tn_segments_sum(NEW(TN_INT8, -1), x, 0)), TN_ERROR_VALUE,
                 "lengths[0] is -1");
    assert_fails(tn_segments_lengths(NULL), TN_ERROR_VALUE, "segments.lengths: segments is NULL");
    assert_fails(tn_segments_device(NULL), TN_ERROR_VALUE, "segments is NULL");
    assert_int_equal(tn_segments_count(NULL), -1);
    assert_int_equal(tn_segments_total(NULL), -1);
    assert_int_equal(tn_segments_longest(NULL), -1);
}

TEST(only_a_whole_argument_stands_for_segments) {
    const ragged r = RAGGED(2, 0, 3, 1);
    const tn_array *argument = keep(tn_segments_argument(r.segments));
    assert_describes(tn_segments_from_argument(argument), test_device);
    const tn_array *others[] = {
        keep(tn_segments_offsets(r.segments)), keep(tn_slice(argument, 0, 1, TN_END, 1)),
        keep(tn_flip(argument, TN_AXES(0))), keep(tn_matrix_transpose(argument)),
        keep(tn_broadcast_to(
            keep(tn_reshape(keep(tn_segments_offsets(r.segments)), TN_DIMS(5, 1, 1, 1, 1))),
            tn_ndim(argument), tn_shape(argument)))};
    for (int i = 0; i < TEST_COUNT(others); i++)
        assert_fails(tn_segments_from_argument(others[i]), TN_ERROR_VALUE, "ordinary array");

    tn_segments *again = tn_segments_from_argument(argument);
    tn_array *views[4];
    assert_ok(tn_segments_split(views, again, test_vector(TN_INT8, 1, 2, 3, 4, 5, 6)));
    tn_segments_release(again);
    for (int i = 0; i < 4; i++) keep(views[i]);
    assert_values(views[2], 3, 4, 5);
    ragged_end(r);
}
