/* Memory levels off within the cache limit, whatever the sizes. */
#include "support/support.h"
#include "support/system.h"

enum { LIMIT = 4 << 20 };

static void assert_cache_within_limit(void) {
    assert_in_range(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), 0, LIMIT);
}

TEST(a_growing_array_leaves_no_more_than_the_limit_behind) {
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, LIMIT));
    const tn_array *row = keep(tn_ones(TN_DIMS(1, 256), TN_FLOAT32, test_device));
    tn_array *x = tn_retain(row);
    for (int i = 0; i < 1000; i++) {
        tn_array *longer = tn_concat(TN_ARRAYS(x, row), 0);
        tn_release(x);
        x = longer;
        assert_cache_within_limit();
    }
    assert_values(keep(tn_sum(keep(x), TN_ALL_AXES, 0, false)), 1001 * 256);
}

/* Replaces random ones of some live arrays by sums of a random size, from 4 bytes to 1 MiB. */
static void churn(int steps) {
    tn_array *live[24] = {0};
    for (int step = 0; step < steps; step++) {
        const int64_t length = test_random_between(1, INT64_C(1) << test_random_between(0, 18));
        tn_array **slot = &live[test_random_between(0, TEST_COUNT(live) - 1)];
        tn_array *ones = tn_ones(1, &length, TN_FLOAT32, test_device);
        tn_release(*slot);
        *slot = tn_add(ones, ones);
        tn_release(ones);
        assert_non_null(*slot);
        assert_cache_within_limit();
    }
    for (int i = 0; i < TEST_COUNT(live); i++) tn_release(live[i]);
    assert_ok(tn_synchronize(test_device));
    assert_cache_within_limit();
}

TEST(a_soak_of_mixed_sizes_levels_off) {
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, LIMIT));
    churn(500);
    assert_ok(tn_device_trim(test_device));
    /* PoCL's buffers come from malloc too. */
    const int64_t start = test_heap_bytes();
    for (int round = 0; round < 6; round++) {
        churn(test_exhaustive() ? 2000 : 300);
        /* The device's cache, the host's, and the allocators' own records. */
        assert_true(test_heap_bytes() - start <=
                    (test_device == tn_cpu() ? 1 : 2) * LIMIT + LIMIT / 4);
    }
    assert_ok(tn_device_trim(test_device));
    assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), 0);
}
