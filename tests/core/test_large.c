/* Arrays past the reach of a 32-bit index, and sums past the reach of a float32 counter. The
 * former take 5 GiB. */
#include "support/support.h"

static const int64_t beyond = (INT64_C(1) << 31) + 1;

static tn_array *part(const tn_array *x, int64_t start, int64_t stop) {
    return keep(tn_slice(x, 0, start, stop, 1));
}

/* Ones, but for a 2 at the start and a 5 at the end. Skips the test on a device that is too small
 * for three such arrays, or whose largest buffer is. */
static tn_array *marked(void) {
    if (tn_device_memory(test_device) < 4 * beyond) skip();
    tn_array *x = tn_ones(1, &beyond, TN_INT8, test_device);
    if (!x && test_device != tn_cpu() && tn_error_code() == TN_ERROR_MEMORY) skip();
    keep(x);
    assert_ok(tn_assign(part(x, 0, 1), keep(tn_scalar_int(2))));
    assert_ok(tn_assign(part(x, -1, TN_END), keep(tn_scalar_int(5))));
    return x;
}

static void assert_sum(const tn_array *x, int64_t expected) {
    assert_values(keep(tn_sum(x, TN_ALL_AXES, 0, false)), expected);
}

TEST(reductions_reach_past_two_to_the_31) {
    const tn_array *x = marked();
    assert_sum(x, beyond + 5);
    assert_values(keep(tn_argmax(x, 0, false)), beyond - 1);
    assert_values(keep(tn_take(x, test_vector(TN_INT64, beyond - 1, -beyond), 0)), 5, 2);
    assert_ok(tn_assign(keep(tn_slice(x, 0, 0, TN_END, beyond - 1)), keep(tn_scalar_int(1))));
    assert_sum(x, 2147483649);
}

TEST(arithmetic_reaches_past_two_to_the_31) {
    const tn_array *x = marked(), *doubled = keep(tn_add(x, x));
    assert_values(part(doubled, -2, TN_END), 2, 10);
    assert_sum(doubled, 2 * (beyond + 5));
}

TEST(a_scan_reaches_past_two_to_the_31) {
    tn_array *x = marked();
    assert_ok(tn_cumulative_sum_into(x, x, 0, false));
    /* Element i is i + 2 modulo 256, and the last has 4 more. */
    assert_values(part(x, -3, TN_END), 0, 1, 6);
}

TEST(concat_and_split_reach_past_two_to_the_31) {
    tn_array *x = marked(), *tail = test_vector(TN_INT8, 7, 8, 9);
    const tn_array *joined = keep(tn_concat(TN_ARRAYS(x, tail), 0));
    assert_values(part(joined, -5, TN_END), 1, 5, 7, 8, 9);

    assert_ok(tn_split_into(TN_ARRAYS(tail, x), joined, 0));
    assert_values(tail, 2, 1, 1);
    assert_values(part(x, -5, TN_END), 1, 5, 7, 8, 9);
    assert_sum(x, beyond - 4 + 29);
}

TEST(a_float32_sum_down_columns_does_not_stall_at_two_to_the_24) {
    const tn_array *ones = keep(tn_ones(TN_DIMS(1 << 25, 2), TN_FLOAT32, test_device));
    assert_values(keep(tn_sum(ones, TN_AXES(0), 0, false)), 33554432, 33554432);
}

TEST(a_float32_scan_does_not_stall_at_two_to_the_24) {
    const tn_array *ones = keep(tn_ones(TN_DIMS(1 << 25), TN_FLOAT32, test_device));
    assert_values(part(keep(tn_cumulative_sum(ones, 0, 0, false)), -1, TN_END), 33554432);
}
