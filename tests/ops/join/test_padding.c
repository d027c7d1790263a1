/* Ragged arrays to one padded batch and back, against plain loops. */
#include "pieces.h"

typedef struct {
    size_t count;
    int ndim;         /* of the batch */
    int64_t shape[4]; /* of the batch */
    tn_array **inputs, **outputs;
} ragged;

/* Extents are random up to the batch's, which the first array has. */
static ragged make_ragged(int ndim, const int64_t *shape, tn_dtype dtype, test_layout layout,
                          tn_device *device) {
    ragged set = {(size_t)shape[0],
                  ndim,
                  {0},
                  test_allocate(shape[0], sizeof(tn_array *)),
                  test_allocate(shape[0], sizeof(tn_array *))};
    memcpy(set.shape, shape, (size_t)ndim * sizeof *shape);
    tn_device *tested = test_device;
    test_device = device;
    for (size_t i = 0; i < set.count; i++) {
        int64_t own[3];
        for (int axis = 1; axis < ndim; axis++)
            own[axis - 1] = i == 0 ? shape[axis] : test_random_between(0, shape[axis]);
        const test_layout chosen = layout == MIXED_LAYOUTS ? test_random_layout() : layout;
        set.inputs[i] = test_random(ndim - 1, own, dtype, chosen, TEST_FINITE);
        set.outputs[i] = test_output(ndim - 1, own, dtype, chosen);
    }
    test_device = tested;
    return set;
}

static void check_placed(const tn_array *batch, const ragged *set, test_value fill, tn_side side,
                         tn_truncation truncate) {
    test_value *expected = test_allocate(tn_size(batch), sizeof *expected);
    for (int64_t at = 0; at < tn_size(batch); at++) expected[at] = fill;
    for (size_t i = 0; i < set->count; i++) {
        const tn_array *x = set->inputs[i];
        const test_value *values = test_read(x);
        for (int64_t at = 0; at < tn_size(x); at++) {
            int64_t index[4] = {(int64_t)i};
            test_unravel(index + 1, at, set->ndim - 1, tn_shape(x));
            const int64_t room = tn_shape(batch)[1] - tn_shape(x)[0];
            if (room < 0 ? truncate == TN_TRUNCATE_LEFT : side == TN_SIDE_LEFT) index[1] += room;
            if (index[1] < 0 || index[1] >= tn_shape(batch)[1]) continue;
            expected[test_ravel(index, set->ndim, tn_shape(batch))] = values[at];
        }
    }
    assert_equal_values(batch, expected);
}

static void check_batch(const tn_array *batch, const ragged *set, test_value fill) {
    check_placed(batch, set, fill, TN_SIDE_RIGHT, TN_TRUNCATE_NEVER);
}

static void check_way_back(const tn_array *batch, const ragged *set) {
    assert_ok(tn_unstack_padded_into(set->count, set->outputs, batch));
    for (size_t i = 0; i < set->count; i++) assert_same_bits(set->outputs[i], set->inputs[i]);
}

/* Pads into a batch that is larger on every axis but the first. */
static void check_larger_batch(const ragged *set, tn_dtype dtype, test_layout layout) {
    int64_t shape[4];
    for (int axis = 0; axis < set->ndim; axis++) shape[axis] = set->shape[axis] + axis;
    tn_array *out = test_output(set->ndim, shape, dtype, layout);
    const test_value fill = test_random_value(dtype, TEST_FINITE);
    tn_array *value = test_array(&fill, 0, NULL, dtype, TEST_ROW_MAJOR);
    assert_ok(tn_stack_padded_into(out, set->count, set->inputs, value));
    check_batch(out, set, fill);
    check_way_back(out, set);
}

TEST(padding_matches_the_loops_for_every_dtype_rank_and_layout) {
    const int64_t shapes[][4] = {{30, 150}, {9, 6, 11}, {6, 3, 4, 5}};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int index = 0; index < 6; index++) {
            if (!test_sample(9)) continue;
            const int ndim = 2 + index % 3;
            test_case("%s, %d axes, case %d", tn_dtype_name(dtype), ndim, index);
            test_use_threads(1 + index % 4);
            const ragged set = make_ragged(ndim, shapes[index % 3], dtype,
                                           index < 3 ? TEST_ROW_MAJOR : MIXED_LAYOUTS, test_device);
            tn_array *batch = keep(tn_stack_padded(set.count, set.inputs, tn_none()));
            assert_shape(batch, ndim, set.shape);
            check_batch(batch, &set, (test_value){0, 0});
            check_larger_batch(&set, dtype, TEST_ROW_MAJOR);
            check_larger_batch(&set, dtype, test_random_layout());
            test_clear();
        }
    }
}

TEST(either_side_is_padded_and_either_end_is_cut) {
    const int64_t shapes[][4] = {{30, 50}, {9, 6, 11}, {6, 3, 4, 5}};
    for (int index = 0; index < 24; index++) {
        const int ndim = 2 + index % 3;
        const tn_side side = index / 3 % 2;
        const tn_truncation end = TN_TRUNCATE_LEFT + index / 6 % 2;
        const test_layout layout = index < 12 ? TEST_ROW_MAJOR : MIXED_LAYOUTS;
        test_case("case %d", index);
        const ragged set = make_ragged(ndim, shapes[index % 3], TN_FLOAT32, layout,
                                       index % 4 ? test_device : tn_cpu());
        tn_array *fill = keep(tn_scalar(-7));
        tn_array *whole = keep(
            tn_stack_padded_side(set.count, set.inputs, fill, side, 8, TN_DEFAULT_LENGTH, end));
        assert_int_equal(tn_shape(whole)[1], (set.shape[1] + 7) / 8 * 8);
        check_placed(whole, &set, (test_value){-7, 0}, side, end);
        assert_ok(tn_unstack_padded_side_into(set.count, set.outputs,
                                              keep(tn_to_device(whole, test_device)), side));
        for (size_t i = 0; i < set.count; i++) assert_same_bits(set.outputs[i], set.inputs[i]);

        tn_array *cut = keep(
            tn_stack_padded_side(set.count, set.inputs, fill, side, 1, set.shape[1] * 2 / 3, end));
        assert_int_equal(tn_shape(cut)[1], set.shape[1] * 2 / 3);
        check_placed(cut, &set, (test_value){-7, 0}, side, end);
        tn_array *out = test_output(ndim, tn_shape(cut), TN_FLOAT32, test_random_layout());
        assert_ok(tn_stack_padded_side_into(out, set.count, set.inputs, fill, side, end));
        assert_same_bits(out, cut);
        test_clear();
    }
}

TEST(host_rows_take_a_side_and_a_cut) {
    int32_t a[] = {1, 2, 3, 4}, b[] = {5};
    const void *rows[] = {a, b, NULL};
    tn_array *out = test_output(TN_DIMS(3, 3), TN_INT32, TEST_ROW_MAJOR);
    const int64_t lengths[] = {4, 1, 0};
    assert_ok(tn_stack_padded_side_from_host(out, 3, rows, lengths, tn_none(), TN_SIDE_RIGHT,
                                             TN_TRUNCATE_LEFT));
    assert_values(out, 2, 3, 4, 5, 0, 0, 0, 0, 0);
    assert_ok(tn_stack_padded_side_from_host(out, 3, rows, lengths, tn_none(), TN_SIDE_LEFT,
                                             TN_TRUNCATE_RIGHT));
    assert_values(out, 1, 2, 3, 0, 0, 5, 0, 0, 0);
    assert_ok(tn_unstack_padded_side_to_host(3, (void *[]){b, a, NULL}, (int64_t[]){1, 2, 0}, out,
                                             TN_SIDE_LEFT));
    assert_true(b[0] == 3 && a[0] == 0 && a[1] == 5 && a[2] == 3);
}

static tn_status keep_last_two(void *context, tn_array **results, size_t count,
                               tn_array *const *x) {
    (void)context;
    results[0] =
        tn_stack_padded_side(count - 1, x, x[count - 1], TN_SIDE_LEFT, 1, 2, TN_TRUNCATE_LEFT);
    return results[0] ? TN_OK : tn_error_code();
}

TEST(a_cut_replays_with_other_arrays_and_another_fill) {
    tn_function *function = tn_compile(keep_last_two, NULL, 1);
    for (int i = 0; i < 3; i++) {
        tn_array *batch,
            *fill = test_array(&(test_value){-i, 0}, 0, NULL, TN_INT32, TEST_ROW_MAJOR);
        assert_ok(
            tn_call(function, &batch,
                    TN_ARRAYS(test_vector(TN_INT32, 9, 8, i), test_vector(TN_INT32, 7 + i), fill)));
        assert_values(keep(batch), 8, i, -i, 7 + i);
    }
    assert_int_equal(tn_function_recordings(function), 1);
    tn_function_release(function);
}

TEST(a_length_that_cannot_be_met_is_refused) {
    tn_array *a = test_vector(TN_INT8, 1), *b = test_vector(TN_INT8, 2, 3, 4);
    assert_fails(
        tn_stack_padded_side(TN_ARRAYS(a, b), tn_none(), TN_SIDE_LEFT, 1, 2, TN_TRUNCATE_NEVER),
        TN_ERROR_SHAPE, "arrays[1] has length 3");
    assert_fails(
        tn_stack_padded_side(TN_ARRAYS(a, b), tn_none(), TN_SIDE_LEFT, 4, 6, TN_TRUNCATE_NEVER),
        TN_ERROR_VALUE, "no multiple of 4");
    assert_fails(
        tn_stack_padded_side(TN_ARRAYS(a, b), tn_none(), TN_SIDE_LEFT, 0, 6, TN_TRUNCATE_NEVER),
        TN_ERROR_VALUE, "multiple is 0");
    assert_fails(
        tn_stack_padded_side(TN_ARRAYS(a, b), tn_none(), TN_SIDE_LEFT, 1, -2, TN_TRUNCATE_LEFT),
        TN_ERROR_VALUE, "length is -2");
    assert_fails(tn_stack_padded_side(TN_ARRAYS(a, b), tn_none(), 2, 1, 3, TN_TRUNCATE_LEFT),
                 TN_ERROR_VALUE, "side is 2");
    assert_fails(tn_stack_padded_side(TN_ARRAYS(keep(tn_scalar(1))), tn_none(), TN_SIDE_LEFT, 1, 3,
                                      TN_TRUNCATE_LEFT),
                 TN_ERROR_SHAPE, "0-d");
    assert_shape(keep(tn_stack_padded_side(TN_ARRAYS(a, b), tn_none(), TN_SIDE_LEFT, 1, 0,
                                           TN_TRUNCATE_LEFT)),
                 TN_DIMS(2, 0));
}

TEST(a_weak_fill_takes_the_dtype_of_the_arrays) {
    tn_array *a = test_vector(TN_INT8, 1), *b = test_vector(TN_INT8, 2, 3, 4);
    tn_array *batch = keep(tn_stack_padded(TN_ARRAYS(a, b), keep(tn_scalar_int(-1))));
    assert_dtype(batch, TN_INT8);
    assert_values(batch, 1, -1, -1, 2, 3, 4);
    assert_null(tn_stack_padded(TN_ARRAYS(a, b), keep(tn_scalar_int(300))));
    assert_int_equal(tn_error_cause(), TN_CAUSE_OVERFLOW);
}

TEST(empty_arrays_leave_only_the_fill) {
    tn_array *empty = keep(tn_zeros(TN_DIMS(0), TN_FLOAT32, test_device));
    assert_shape(keep(tn_stack_padded(TN_ARRAYS(empty, empty), tn_none())), TN_DIMS(2, 0));
    tn_array *out = test_output(TN_DIMS(2, 2), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_stack_padded_into(out, TN_ARRAYS(empty, empty), keep(tn_scalar(2.5))));
    assert_values(out, 2.5, 2.5, 2.5, 2.5);
}

TEST(padding_into_its_own_input_reads_before_it_writes) {
    tn_array *x = test_literal(TN_INT32, TN_DIMS(2, 3), 1, 2, 3, 4, 5, 6);
    tn_array *tail = keep(tn_slice(keep(tn_select(x, 0, 1)), 0, 1, 3, 1));
    assert_ok(tn_stack_padded_into(x, TN_ARRAYS(tail, keep(tn_select(x, 0, 0))), tn_none()));
    assert_values(x, 5, 6, 0, 1, 2, 3);
}

TEST(an_array_that_does_not_fit_is_named_and_nothing_is_written) {
    const ragged set = make_ragged(TN_DIMS(20, 5), TN_FLOAT32, TEST_ROW_MAJOR, test_device);
    tn_array *batch = test_output(TN_DIMS(20, 5), TN_FLOAT32, TEST_ROW_MAJOR);
    tn_array *full = keep(tn_ones(TN_DIMS(20, 5), TN_FLOAT32, test_device));
    set.inputs[13] = set.outputs[13] = test_output(TN_DIMS(6), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_stack_padded_into(batch, 20, set.inputs, tn_none()), TN_ERROR_SHAPE, "[13]");
    assert_fails(tn_unstack_padded_into(20, set.outputs, full), TN_ERROR_SHAPE, "[13]");
    set.inputs[13] = test_output(TN_DIMS(2, 2), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_stack_padded(20, set.inputs, tn_none()), TN_ERROR_SHAPE, "[13]");

    float row[6] = {0};
    void *rows[20];
    int64_t lengths[20];
    for (int i = 0; i < 20; i++) rows[i] = row, lengths[i] = i == 17 ? 6 : 5;
    assert_fails(
        tn_stack_padded_from_host(batch, 20, (const void *const *)rows, lengths, tn_none()),
        TN_ERROR_SHAPE, "[17]");
    assert_fails(tn_unstack_padded_to_host(20, rows, lengths, full), TN_ERROR_SHAPE, "[17]");
    assert_true(row[0] == 0);
    assert_untouched(batch);
    assert_untouched(set.outputs[0]);
}

TEST(plain_host_rows_cross_in_one_batch) {
    enum { COUNT = 4000, LONGEST = 7, WIDTH = 2, ROW = LONGEST * WIDTH };
    float *sent = test_allocate(COUNT * ROW, sizeof *sent);
    float *received = test_allocate(COUNT * ROW, sizeof *received);
    test_value *expected = test_allocate(COUNT * ROW, sizeof *expected);
    const void **sources = test_allocate(COUNT, sizeof *sources);
    void **targets = test_allocate(COUNT, sizeof *targets);
    int64_t *lengths = test_allocate(COUNT, sizeof *lengths);
    for (int i = 0; i < COUNT; i++) {
        lengths[i] = test_random_between(0, LONGEST);
        sources[i] = sent + i * ROW;
        targets[i] = received + i * ROW;
        for (int at = i * ROW; at < (i + 1) * ROW; at++) {
            const bool inside = at - i * ROW < lengths[i] * WIDTH;
            sent[at] = inside ? (float)at : 0;
            expected[at].re = inside ? at : -1;
        }
    }
    const int gpu = test_device != tn_cpu();
    FOR_EACH_LAYOUT (layout) {
        test_case("%s", test_layout_name(layout));
        tn_array *batch = test_output(TN_DIMS(COUNT, LONGEST, WIDTH), TN_FLOAT32, layout);
        test_mark_counters();
        assert_ok(tn_stack_padded_from_host(batch, COUNT, sources, lengths, keep(tn_scalar(-1))));
        assert_in_range(test_counted(TN_COUNTER_LAUNCHES), 0, 1);
        assert_in_range(test_counted(TN_COUNTER_TRANSFERS), gpu, 2);
        assert_counted(TN_COUNTER_WAITS, 0);
        assert_equal_values(batch, expected);

        memset(received, 0, COUNT * ROW * sizeof *received);
        test_mark_counters();
        assert_ok(tn_unstack_padded_to_host(COUNT, targets, lengths, batch));
        assert_in_range(test_counted(TN_COUNTER_LAUNCHES), 0, 1);
        assert_in_range(test_counted(TN_COUNTER_TRANSFERS), gpu, 2);
        assert_counted(TN_COUNTER_WAITS, gpu);
        assert_memory_equal(received, sent, COUNT * ROW * sizeof *sent);
    }
}

GPU_TEST(the_arrays_may_be_on_another_device_than_the_batch) {
    const ragged host = make_ragged(TN_DIMS(200, 6, 5), TN_FLOAT32, MIXED_LAYOUTS, tn_cpu());
    check_larger_batch(&host, TN_FLOAT32, TEST_ROW_MAJOR);
    check_larger_batch(&host, TN_FLOAT32, TEST_STEPPED);
    const ragged own = make_ragged(TN_DIMS(50, 6, 5), TN_FLOAT32, MIXED_LAYOUTS, test_device);
    tn_array *batch = keep(tn_empty(3, own.shape, TN_FLOAT32, TN_ROW_MAJOR, tn_cpu()));
    assert_ok(tn_stack_padded_into(batch, own.count, own.inputs, keep(tn_scalar(9))));
    check_batch(batch, &own, (test_value){9, 0});
    check_way_back(batch, &own);
}
