/* Formulas over more OpenCL buffers than one launch reaches. It needs TENON_TEST=separate-buffers.
 */
#include "builder.h"

GPU_TEST(a_list_takes_a_launch_for_each_88_buffers) {
    enum { MEMBERS = 100 };
    builder *b = new_builder(TEST_ROW_MAJOR);
    const int x = load(b, TN_INT32, EVERY_AXIS);
    store_over(b, x, apply(b, SCALAR_OP_ADD, x, load(b, TN_INT32, EVERY_AXIS)));
    int64_t lengths[MEMBERS];
    for (int i = 0; i < MEMBERS; i++) lengths[i] = 1 + i % 9;
    const counts warm = check(b, 1, MEMBERS, lengths);
    assert_int_equal(warm.launches, (2 * MEMBERS + 87) / 88);
    assert_int_equal(warm.transfers + warm.waits + warm.allocations, 0);
}

GPU_TEST(one_member_may_have_more_buffers_than_a_launch) {
    builder *b = new_builder(TEST_REVERSED);
    int sum = load(b, TN_INT32, EVERY_AXIS), last = sum;
    for (int i = 0; i < 90; i++) {
        last = load(b, TN_INT32, i < 88 ? ALL_BUT_LAST : EVERY_AXIS);
        sum = apply(b, SCALAR_OP_ADD, sum, last);
    }
    store_over(b, last, sum);
    store(b, apply(b, SCALAR_OP_NEGATIVE, sum, 0));
    const counts warm = CHECK(b, 2, 3, 5, 2, 4);
    assert_int_equal(warm.transfers + warm.waits + warm.allocations, 0);
}
