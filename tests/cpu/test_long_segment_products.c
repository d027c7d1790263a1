/* Products of segments that are cut into several bands, strips and blocks. */
#include "support/support.h"

static void check(tn_dtype dtype, int64_t k, int64_t n, size_t count, const int64_t *sizes) {
    test_value *lengths = test_allocate((int64_t)count, sizeof *lengths);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) lengths[i].re = (long double)sizes[i], total += sizes[i];
    const test_layout x_layout = test_random_layout(), w_layout = test_random_layout();
    test_case("%s, %d rows %s, %d by %d %s", tn_dtype_name(dtype), (int)total,
              test_layout_name(x_layout), (int)k, (int)n, test_layout_name(w_layout));
    const tn_array *x = test_random(TN_DIMS(total, k), dtype, x_layout, TEST_SMALL);
    const tn_array *w = test_random(TN_DIMS((int64_t)count, k, n), dtype, w_layout, TEST_SMALL);
    tn_segments *segments = tn_segments_new(
        test_array(lengths, TN_DIMS((int64_t)count), TN_INT64, TEST_ROW_MAJOR), test_device);
    test_use_threads((int)test_random_between(1, 4));
    tn_array *found = tn_segments_matmul(segments, x, w);
    tn_segments_release(segments);
    keep(found);
    for (int64_t i = 0, start = 0; i < (int64_t)count; start += sizes[i++]) {
        const tn_array *rows = keep(tn_slice(x, 0, start, start + sizes[i], 1));
        assert_equal_values(keep(tn_slice(found, 0, start, start + sizes[i], 1)),
                            test_read(keep(tn_matmul(rows, keep(tn_select(w, 0, i))))));
    }
    test_clear();
}

CPU_TEST(segments_are_multiplied_alike_however_they_are_cut) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        check(dtype, 40, 3, TN_LIST(int64_t, 0, 3, 2500, 0, 0, 1, 400, 0));
        check(dtype, 5, 7, TN_LIST(int64_t, 1100, 2, 0, 70));
        check(dtype, 33, 2100, TN_LIST(int64_t, 2, 0, 14));
        check(dtype, 600, 70, TN_LIST(int64_t, 1, 13, 5));
    }
}
