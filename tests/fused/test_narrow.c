/* A formula on an OpenCL device that gives its kernel a smaller group than a plain reduction's. */
#include "builder.h"
#include "gpu/failing_opencl.h"

/* Its one team has too many elements for each lane to keep them. */
GPU_TEST(a_chain_in_a_small_group_may_revisit_its_row) {
    opencl_limit_groups("formula", 8);
    builder *b = new_builder(TEST_ROW_MAJOR);
    const int x = load(b, TN_FLOAT32, EVERY_AXIS);
    store(b, apply(b, SCALAR_OP_ADD, x, chain(b, x)));
    CHECK(b, 1, 1301);
}

GPU_TEST(a_formula_in_small_groups_keeps_the_order_of_large_ones) {
    opencl_limit_groups("formula", 8);
    CHECK(three_passes(TN_FLOAT32, TEST_ROW_MAJOR), 2, 9, 40, 3, 200, 1, 4095);
    assert_int_equal(opencl_last_group(), 8);
}
