/* A formula on an OpenCL device that gives its kernel a smaller group than a plain reduction's. */
#include "builder.h"
#include "gpu/failing_opencl.h"

GPU_TEST(a_formula_in_small_groups_keeps_the_order_of_large_ones) {
    opencl_limit_groups("formula", 8);
    CHECK(three_passes(TN_FLOAT32, TEST_ROW_MAJOR), 2, 9, 40, 3, 200, 1, 4095);
    assert_int_equal(opencl_last_group(), 8);
}
