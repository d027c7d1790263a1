/* Division, square roots and subnormals are as exact as the device says. */
#include "support/support.h"

#include <float.h>
#include <stdlib.h>

enum { COUNT = 500, OPENCL_ULPS = 3 };

GPU_TEST(a_device_says_what_its_floats_lack) {
    if (!getenv("OPENCL_PLAIN_FLOATS")) skip();
    assert_false(test_divides_exactly(TN_FLOAT32));
    assert_true(test_may_flush(FLT_TRUE_MIN, TN_FLOAT32));
    assert_true(test_divides_exactly(TN_FLOAT64) && !test_may_flush(FLT_MIN, TN_FLOAT32));
}

GPU_TEST(quotients_and_roots_are_correctly_rounded_or_within_three_ulps) {
    const tn_array *x = test_random(TN_DIMS(COUNT), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    const tn_array *y = test_random(TN_DIMS(COUNT), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    const float *a = test_read_bytes(x), *b = test_read_bytes(y);
    test_value quotients[COUNT], roots[COUNT];
    for (int i = 0; i < COUNT; i++) {
        quotients[i] = (test_value){a[i] / b[i], 0};
        roots[i] = (test_value){sqrtf(a[i]), 0};
    }
    const double allowed = test_divides_exactly(TN_FLOAT32) ? 0 : OPENCL_ULPS * FLT_EPSILON;
    assert_close(keep(tn_divide(x, y)), quotients, allowed, 0);
    assert_close(keep(tn_sqrt(x)), roots, allowed, 0);
}

GPU_TEST(subnormal_sums_are_exact_or_zero_and_moves_keep_them) {
    const tn_array *x = test_vector(TN_FLOAT32, 0x1p-149, 0x1p-130);
    const test_value *sums = test_read(keep(tn_add(x, x))), *values = test_read(x);
    for (int i = 0; i < 2; i++) {
        const bool flushed = sums[i].re == 0 && test_may_flush(values[i].re, TN_FLOAT32);
        assert_true(flushed || sums[i].re == 2 * values[i].re);
    }
    assert_values(keep(tn_copy(x, TN_ROW_MAJOR)), 0x1p-149, 0x1p-130);
    /* Those of float16 are normal numbers in float32. */
    const tn_array *half = test_vector(TN_FLOAT16, 0x1p-24, 0x1p-17);
    assert_values(keep(tn_add(half, half)), 0x1p-23, 0x1p-16);
}
