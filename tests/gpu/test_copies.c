/* Copies that go round the staging pages, on the stand-in, whose work runs only when waited for. */
#include "standin.h"
#include "support/support.h"

#include <string.h>

/* More than two pages of staging. */
enum { BYTES = 9 << 20 };

static char *pin(size_t bytes) {
    void *host = NULL;
    cuCtxSetCurrent(tn_device_context(test_device));
    assert_int_equal(cuMemHostAlloc(&host, bytes, 0), CUDA_SUCCESS);
    cuCtxSetCurrent(NULL);
    return host;
}

static void unpin(char *host) {
    cuCtxSetCurrent(tn_device_context(test_device));
    cuMemFreeHost(host);
    cuCtxSetCurrent(NULL);
}

GPU_TEST(pinned_memory_crosses_in_one_transfer_and_is_the_callers_again_on_return) {
    char *host = pin(BYTES + 1), *expected = test_allocate(BYTES, 1);
    for (int i = 0; i < BYTES; i++) expected[i] = host[i + 1] = (char)(i % 251);
    assert_ok(tn_device_trim(test_device));
    test_mark_counters();
    const tn_array *x =
        keep(tn_from_host(host + 1, TN_DIMS(BYTES), TN_INT8, TN_ROW_MAJOR, test_device));
    memset(host, 0, BYTES + 1);
    assert_ok(tn_to_host(host, BYTES, x, TN_ROW_MAJOR));
    assert_memory_equal(host, expected, BYTES);
    assert_counted(TN_COUNTER_TRANSFERS, 2);
    assert_counted(TN_COUNTER_WAITS, 2);
    /* The array's slab, and no page of staging. */
    assert_counted(TN_COUNTER_ALLOCATIONS, 1);
    unpin(host);
}

GPU_TEST(a_small_upload_from_pinned_memory_does_not_wait) {
    char *host = pin(2);
    host[0] = 3, host[1] = 4;
    test_mark_counters();
    const tn_array *x = keep(tn_from_host(host, TN_DIMS(2), TN_INT8, TN_ROW_MAJOR, test_device));
    assert_counted(TN_COUNTER_WAITS, 0);
    unpin(host);
    assert_values(x, 3, 4);
}

GPU_TEST(a_move_between_gpus_is_queued_after_its_writer_and_before_its_source_is_reused) {
    tn_device *other = tn_device_find("cuda:1");
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
    for (int turn = 0; turn < 2; turn++) {
        const int64_t launches = tn_device_counter(other, TN_COUNTER_LAUNCHES);
        const int64_t transfers = tn_device_counter(other, TN_COUNTER_TRANSFERS);
        tn_array *sum = tn_add(x, x);
        test_mark_counters();
        const tn_array *moved = keep(tn_to_device(sum, other));
        assert_counted(TN_COUNTER_TRANSFERS, 0);
        assert_counted(TN_COUNTER_WAITS, 0);
        assert_int_equal(tn_device_counter(other, TN_COUNTER_LAUNCHES) - launches, 1);
        assert_int_equal(tn_device_counter(other, TN_COUNTER_TRANSFERS), transfers);
        assert_ok(tn_assign(sum, x));
        tn_release(sum);
        /* Each queue in turn is the first to run. */
        assert_ok(tn_synchronize(turn ? test_device : other));
        assert_values(moved, 2, 4);
    }
    assert_int_equal(standin_count().peers, 1);
}

GPU_TEST(a_move_between_gpus_takes_any_layout_and_dtype_without_the_host) {
    tn_device *other = tn_device_find("cuda:1");
    FOR_EACH_LAYOUT (layout) {
        test_case("%s", test_layout_name(layout));
        const tn_array *x = test_random(TN_DIMS(3, 5), TN_INT16, layout, TEST_SMALL);
        tn_array *out = keep(tn_empty(TN_DIMS(3, 5), TN_FLOAT32, TN_ROW_MAJOR, other));
        test_mark_counters();
        assert_ok(tn_assign(out, x));
        assert_counted(TN_COUNTER_TRANSFERS, 0);
        assert_equal_values(out, test_read(x));
    }
}

GPU_TEST(a_failed_call_in_a_move_gives_an_error_or_the_right_values) {
    tn_device *other = tn_device_find("cuda:1");
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
    const char *call = "";
    for (long calls = 0; call; calls++) {
        tn_array *sum = tn_add(x, x);
        standin_fail_after(calls, CUDA_ERROR_UNKNOWN, false);
        tn_array *moved = tn_to_device(sum, other);
        call = standin_failed_call();
        standin_fail_after(-1, 0, false);
        test_case("call %ld, %s", calls, call ? call : "none");
        assert_ok(tn_assign(sum, x));
        tn_release(sum);
        assert_ok(tn_synchronize(test_device));
        if (moved) {
            assert_values(keep(moved), 2, 4);
        } else {
            assert_non_null(strstr(tn_error_message(), "CUDA_ERROR_UNKNOWN"));
        }
    }
}
