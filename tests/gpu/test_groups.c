/* A device on which some kernels take smaller groups than the device does, as on Arm's Mali. */
#include "failing_opencl.h"
#include "support/support.h"

#include <string.h>

static tn_array *on_cpu(const tn_array *x) { return keep(tn_to_device(x, tn_cpu())); }

GPU_TEST(a_map_in_place_runs_once_in_a_group_that_fits_and_keeps_the_error_record) {
    opencl_limit_groups("map", 96);
    tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3);
    assert_null(tn_device_find("nowhere"));
    test_mark_counters();
    for (int i = 0; i < 2; i++) assert_ok(tn_add_into(x, x, x));
    assert_non_null(strstr(tn_error_message(), "nowhere"));
    assert_counted(TN_COUNTER_LAUNCHES, 2);
    assert_int_equal(opencl_last_group(), 64);
    assert_values(x, 4, 8, 12);
}

GPU_TEST(a_scan_whose_inner_reduction_does_not_fit_is_planned_again_as_a_whole) {
    opencl_limit_groups("reduce", 128);
    const tn_array *x = test_random(TN_DIMS(50000), TN_INT32, TEST_ROW_MAJOR, TEST_SMALL);
    assert_same_bits(keep(tn_cumulative_sum(x, 0, TN_INT32, false)),
                     keep(tn_cumulative_sum(on_cpu(x), 0, TN_INT32, false)));
    assert_int_equal(opencl_last_group(), 128);
}

GPU_TEST(a_product_takes_smaller_tiles_and_other_plans_keep_their_groups) {
    opencl_limit_groups("gemm_tiles", 64);
    const tn_array *x = test_random(TN_DIMS(40, 40), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    assert_equal_values(keep(tn_matmul(x, x)), test_read(keep(tn_matmul(on_cpu(x), on_cpu(x)))));
    assert_int_equal(opencl_last_group(), 64);
    const tn_array *y = test_vector(TN_FLOAT32, 1, 2);
    assert_values(keep(tn_concat(2, (tn_array *[]){(tn_array *)y, (tn_array *)y}, 0)), 1, 2, 1, 2);
    assert_int_equal(opencl_last_group(), 256);
}

GPU_TEST(a_kernel_that_takes_no_group_is_an_error) {
    opencl_limit_groups("gemm_dots", 0);
    const tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(1, 1), 2);
    assert_fails(tn_matmul(x, x), TN_ERROR_DEVICE, "gemm_dots needs groups of 256");
}
