/* Each way in which a formula's kernel runs, at the edges of packs, teams, rounds and parts. The
 * names that start with `small` are quick enough for a simulator. */
#include "builder.h"

static void assert_costs(counts warm, int64_t launches) {
    assert_int_equal(warm.launches, launches);
    assert_int_equal(warm.transfers + warm.waits + warm.allocations, 0);
}

/* In place and not, with operands of three sizes and every kind of source. */
static builder *mixed_chain(test_layout layout) {
    builder *b = new_builder(layout);
    const int x = load(b, TN_FLOAT32, EVERY_AXIS);
    const int half = cast(b, TN_FLOAT32, load(b, TN_FLOAT16, LAST_AXIS));
    const int scale =
        apply(b, SCALAR_OP_ADD, load(b, TN_FLOAT32, ALL_BUT_LAST), own(b, TN_FLOAT32));
    const int y = apply(b, SCALAR_OP_MULTIPLY, apply(b, SCALAR_OP_ADD, x, half), scale);
    store_over(b, x, y);
    store(b, apply(b, SCALAR_OP_GREATER, y, shared(b, TN_FLOAT32)));
    store(b, cast(b, TN_INT16, position(b)));
    store(b, scale);
    return b;
}

/* Two folds in one pass, a store beside them, and a step after them. */
static builder *statistics(tn_dtype stored, tn_dtype computed, test_layout layout) {
    builder *b = new_builder(layout);
    const int loaded = load(b, stored, EVERY_AXIS);
    const int x = stored == computed ? loaded : cast(b, computed, loaded);
    const int twice = apply(b, SCALAR_OP_ADD, x, x);
    store(b, twice);
    store(b, apply(b, SCALAR_OP_SUBTRACT, fold(b, PLAN_DOT, x, twice), fold(b, PLAN_SUM, x, 0)));
    return b;
}

GPU_TEST(small_chains_of_any_rank_are_one_launch_without_an_upload) {
    assert_costs(CHECK(mixed_chain(TEST_ROW_MAJOR), 4, 2, 3, 2, 12), 1);
    assert_costs(CHECK(mixed_chain(TEST_OFFSET), 4, 3, 1, 2, 37), 1);
}

GPU_TEST(small_lists_take_members_of_any_length) {
    assert_costs(CHECK(mixed_chain(TEST_ROW_MAJOR), 1, 5, 1, 1028, 2, 64), 1);
}

GPU_TEST(small_rows_are_revisited_in_one_launch) {
    assert_costs(CHECK(three_passes(TN_FLOAT32, TEST_ROW_MAJOR), 2, 3, 20, 2, 1, 1, 1100), 1);
}

GPU_TEST(small_chains_of_additions_keep_their_order) {
    builder *b = new_builder(TEST_ROW_MAJOR);
    const int x = load(b, TN_FLOAT32, EVERY_AXIS);
    store(b, apply(b, SCALAR_OP_ADD, chain(b, x), shared(b, TN_FLOAT32)));
    assert_costs(CHECK(b, 1, 2), 1);
    assert_costs(CHECK(b, 1, 1301), 1);
}

/* Other lanes, and for a long row other groups, still read the value that is replaced. */
static builder *counter(void) {
    builder *b = new_builder(TEST_ROW_MAJOR);
    const int count = load(b, TN_INT32, ALL_BUT_LAST);
    const int next = apply(b, SCALAR_OP_ADD, count, shared(b, TN_INT32));
    store_over(b, count, next);
    store(b, apply(b, SCALAR_OP_MULTIPLY, load(b, TN_INT32, EVERY_AXIS), next));
    return b;
}

GPU_TEST(small_rows_read_their_own_value_before_it_is_replaced) {
    assert_costs(CHECK(counter(), 2, 3, 100), 1);
}

GPU_TEST(long_rows_read_their_own_value_before_it_is_replaced) {
    assert_costs(CHECK(counter(), 2, 2, 40000), 2);
}

GPU_TEST(a_giant_among_small_members_is_shared_out_in_the_same_launch) {
    assert_costs(CHECK(mixed_chain(TEST_ROW_MAJOR), 1, 3, 100003, 4096, 7, 20480), 1);
}

GPU_TEST(operands_may_have_any_strides) {
    assert_costs(CHECK(mixed_chain(TEST_REVERSED), 2, 700, 3, 2, 5000), 1);
    assert_costs(CHECK(mixed_chain(TEST_COLUMN_MAJOR), 2, 9, 33, 20000, 2), 1);
}

GPU_TEST(revisited_rows_have_the_plain_bits_at_every_edge) {
    for (test_layout layout = 0; layout <= TEST_OFFSET; layout += TEST_OFFSET) {
        assert_costs(CHECK(three_passes(TN_FLOAT32, layout), 2, 300, 3, 5, 16, 130, 17, 9, 64, 9,
                           65, 20, 256, 11, 257, 9, 384, 3, 2049, 2, 4095, 2, 4096),
                     1);
    }
    if (tn_device_supports(test_device, TN_FLOAT64))
        assert_costs(CHECK(three_passes(TN_FLOAT64, TEST_ROW_MAJOR), 2, 9, 9, 3, 2049, 2, 4096), 1);
}

GPU_TEST(rows_are_one_launch_until_they_are_cut_into_parts) {
    builder *b = statistics(TN_FLOAT16, TN_FLOAT32, TEST_ROW_MAJOR);
    assert_costs(CHECK(b, 2, 3, 1, 2, 4097, 1, 32768), 1);
    assert_costs(CHECK(b, 2, 1, 5, 2, 32769, 4, 100, 1, 300002), 2);
}

GPU_TEST(complex_rows_have_the_plain_bits) {
    assert_costs(CHECK(statistics(TN_COMPLEX64, TN_COMPLEX64, TEST_OFFSET), 1, 40001), 2);
}

/* Either zero may win, so only the order decides the bits. */
GPU_TEST(extremes_of_zeros_have_the_plain_sign) {
    builder *b = new_builder(TEST_ROW_MAJOR);
    const int x = load(b, TN_FLOAT32, EVERY_AXIS);
    const int zeros = apply(b, SCALAR_OP_COPYSIGN, apply(b, SCALAR_OP_SUBTRACT, x, x), x);
    store(b, fold(b, PLAN_MAX, zeros, 0));
    store(b, fold(b, PLAN_MIN, zeros, 0));
    store(b, fold(b, PLAN_DISTANCE, x, load(b, TN_FLOAT32, ALL_BUT_LAST)));
    assert_costs(CHECK(b, 2, 40, 7, 30, 300, 8, 33000), 2);
}

GPU_TEST(bools_and_bytes_fold_together) {
    builder *b = new_builder(TEST_ROW_MAJOR);
    const int x = load(b, TN_INT8, EVERY_AXIS);
    const int above = apply(b, SCALAR_OP_GREATER, x, shared(b, TN_INT8));
    store(b, fold(b, PLAN_COUNT, above, 0));
    store(b, fold(b, PLAN_MIN, above, 0));
    store(b, fold(b, PLAN_PROD, x, 0));
    assert_costs(CHECK(b, 2, 30, 3, 1, 40000), 2);
}

/* They are more than OpenCL's arguments hold beside a list's buffers. */
GPU_TEST(small_lists_see_new_values_however_many_there_are) {
    builder *b = new_builder(TEST_ROW_MAJOR);
    int sum = load(b, TN_INT64, EVERY_AXIS);
    for (int i = 0; i < 30; i++) sum = apply(b, SCALAR_OP_ADD, sum, shared(b, TN_INT64));
    store(b, sum);
    const counts warm = CHECK(b, 1, 3, 9);
    assert_int_equal(warm.launches, 1);
    assert_in_range(warm.transfers, 0, 1);
}

/* Too much to unroll, and more values between the passes than may be kept. */
GPU_TEST(a_long_formula_computes_again_what_it_cannot_keep) {
    enum { LOADS = 6, REMAINDERS = 2 };
    builder *b = new_builder(TEST_ROW_MAJOR);
    int loads[LOADS], sum = own(b, TN_INT64);
    for (int i = 0; i < LOADS; i++) {
        loads[i] = load(b, TN_INT64, EVERY_AXIS);
        sum = apply(b, i < REMAINDERS ? SCALAR_OP_REMAINDER : SCALAR_OP_ADD, loads[i], sum);
    }
    store_over(b, loads[LOADS - 1], sum);
    int result = fold(b, PLAN_SUM, sum, 0);
    for (int i = 0; i < LOADS; i++) result = apply(b, SCALAR_OP_BITWISE_XOR, result, loads[i]);
    store(b, result);
    assert_costs(CHECK(b, 2, 3, 2500), 1);
}

/* It has too many of either to copy their code for each. */
GPU_TEST(a_very_long_formula_calls_its_functions_and_shares_its_folds_steps) {
    enum { REMAINDERS = 21, FOLDS = 6 };
    builder *b = new_builder(TEST_ROW_MAJOR);
    const int x = load(b, TN_INT32, EVERY_AXIS), y = load(b, TN_INT32, EVERY_AXIS);
    int rest = y;
    for (int i = 0; i < REMAINDERS; i++) {
        rest = apply(b, SCALAR_OP_BITWISE_XOR, apply(b, SCALAR_OP_REMAINDER, x, rest), y);
        if (i < FOLDS) store(b, fold(b, i % 2 ? PLAN_MAX : PLAN_SUM, rest, 0));
    }
    store(b, rest);
    assert_costs(CHECK(b, 2, 3, 700), 1);
}
