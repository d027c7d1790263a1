/* The pool, staging and other owners' memory, on any GPU. */
#include "support/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20 };

static tn_array *bytes_on(tn_device *device, int64_t count) {
    return tn_empty(1, &count, TN_UINT8, TN_ROW_MAJOR, device);
}

static void fill_pattern(uint8_t *bytes, int64_t count, uint32_t seed) {
    for (int64_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(((uint32_t)i + seed) * 2654435761U >> 24);
}

static tn_array *upload_pattern(int64_t count, uint32_t seed) {
    uint8_t *bytes = malloc((size_t)count);
    fill_pattern(bytes, count, seed);
    tn_array *x = tn_from_host(bytes, 1, &count, TN_UINT8, TN_ROW_MAJOR, test_device);
    memset(bytes, 0, (size_t)count);
    free(bytes);
    return x;
}

static bool has_pattern(const tn_array *x, uint32_t seed) {
    const size_t count = (size_t)tn_size(x);
    uint8_t *got = malloc(count), *expected = malloc(count);
    fill_pattern(expected, (int64_t)count, seed);
    const bool same = !tn_to_host(got, count, x, TN_ROW_MAJOR) && memcmp(got, expected, count) == 0;
    free(got);
    free(expected);
    return same;
}

GPU_TEST(bytes_survive_a_round_trip_at_every_chunk_boundary) {
    const int64_t sizes[] = {1, 63, 4 * MIB - 1, 4 * MIB, 4 * MIB + 1, 8 * MIB, 21 * MIB + 5};
    for (int i = 0; i < TEST_COUNT(sizes); i++) {
        test_case("%d bytes", (int)sizes[i]);
        assert_true(has_pattern(keep(upload_pattern(sizes[i], i)), i));
        test_clear();
    }
}

GPU_TEST(staging_is_not_reused_before_its_upload_has_run) {
    tn_array *arrays[60];
    for (int i = 0; i < TEST_COUNT(arrays); i++) {
        arrays[i] = keep(upload_pattern(test_random_between(1, MIB), i));
    }
    for (int i = 0; i < TEST_COUNT(arrays); i++) assert_true(has_pattern(arrays[i], i));
}

GPU_TEST(a_small_upload_does_not_wait_and_a_download_waits_once) {
    keep(upload_pattern(100, 0));
    assert_ok(tn_synchronize(test_device));
    test_mark_counters();
    const tn_array *x = NULL;
    for (int i = 0; i < 1000; i++) x = keep(upload_pattern(100, 1));
    assert_counted(TN_COUNTER_TRANSFERS, 1000);
    assert_counted(TN_COUNTER_WAITS, 0);
    assert_true(has_pattern(x, 1));
    assert_counted(TN_COUNTER_TRANSFERS, 1001);
    assert_counted(TN_COUNTER_WAITS, 1);
    assert_counted(TN_COUNTER_LAUNCHES, 0);
}

GPU_TEST(a_table_larger_than_a_page_is_one_upload) {
    enum { COUNT = 400000 };
    const tn_array *x = keep(upload_pattern(2, 5));
    tn_array *ends[] = {keep(tn_slice(x, 0, 0, 1, 1)), keep(tn_slice(x, 0, 1, 2, 1))};
    tn_array **pieces = test_allocate(COUNT, sizeof *pieces);
    for (int i = 0; i < COUNT; i++) pieces[i] = ends[i % 3 == 0];
    test_mark_counters();
    const tn_array *joined = keep(tn_concat(COUNT, pieces, 0));
    assert_counted(TN_COUNTER_TRANSFERS, 1);
    const uint8_t *got = test_read_bytes(joined), *two = test_read_bytes(x);
    for (int i = 0; i < COUNT; i++) assert_int_equal(got[i], two[i % 3 == 0]);
}

GPU_TEST(live_arrays_never_share_bytes) {
    tn_array *live[40] = {0};
    uint32_t seeds[40];
    for (uint32_t step = 0; step < 1000; step++) {
        const int64_t slot = test_random_between(0, TEST_COUNT(live) - 1);
        if (live[slot]) assert_true(has_pattern(live[slot], seeds[slot]));
        tn_release(live[slot]);
        seeds[slot] = step;
        live[slot] = upload_pattern(test_random_between(1, 1 << test_random_between(0, 21)), step);
        assert_non_null(live[slot]);
    }
    for (int i = 0; i < TEST_COUNT(live); i++) tn_release(live[i]);
    assert_ok(tn_device_trim(test_device));
    assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), 0);
}

GPU_TEST(a_warm_loop_of_mixed_sizes_allocates_nothing) {
    const int64_t sizes[] = {4, 3 * MIB + 1, 70000, 9 * MIB - 64, MIB, 12, 3 * MIB + 1};
    for (int turn = 0; turn < 20; turn++) {
        if (turn == 2) test_mark_counters();
        for (int i = 0; i < TEST_COUNT(sizes); i++) keep(bytes_on(test_device, sizes[i]));
        keep(upload_pattern(MIB, 0));
        test_clear();
    }
    assert_counted(TN_COUNTER_ALLOCATIONS, 0);
}

GPU_TEST(many_arrays_come_from_few_slabs_which_merge_again) {
    assert_ok(tn_device_trim(test_device));
    test_mark_counters();
    for (int i = 0; i < 50000; i++) keep(bytes_on(test_device, 1000));
    assert_in_range(test_counted(TN_COUNTER_ALLOCATIONS), 1, 10);
    assert_counted(TN_COUNTER_BYTES_IN_USE, 50000 * 1000);
    test_clear();
    assert_true(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED) >= 50000 * 1000);
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, 5 * MIB));
    assert_in_range(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), 0, 5 * MIB);
}

GPU_TEST(an_array_larger_than_the_device_is_refused) {
    assert_fails(bytes_on(test_device, tn_device_memory(test_device) + 1), TN_ERROR_MEMORY,
                 "no room for");
    assert_fails(bytes_on(test_device, INT64_MAX), TN_ERROR_MEMORY, "no room for");
    assert_true(has_pattern(keep(upload_pattern(10, 3)), 3));
}

static tn_memory memory_of(const tn_array *x) {
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(tn_memory_of(&memory, x));
    return memory;
}

GPU_TEST(described_memory_wraps_to_the_same_elements_and_overlap_is_seen) {
    keep(bytes_on(test_device, 100));
    tn_array *x = test_vector(TN_FLOAT32, 0, 1, 2, 3, 4);
    const tn_memory memory = memory_of(keep(tn_slice(x, 0, 1, TN_END, 1)));
    tn_array *tail = keep(tn_wrap(&memory, TN_DIMS(4), NULL, TN_FLOAT32));
    assert_values(tail, 1, 2, 3, 4);
    assert_ptr_equal(memory_of(tail).handle, memory.handle);
    assert_int_equal(memory_of(tail).byte_offset, memory.byte_offset);
    assert_ok(tn_add_into(tail, tail, keep(tn_slice(x, 0, 0, 4, 1))));
    assert_values(x, 0, 1, 3, 5, 7);
}

/* It calls into the device, which a callback under a lock could not. */
static void release_array(void *slot) {
    tn_release(*(tn_array **)slot);
    tn_release(bytes_on(test_device, 8));
    *(tn_array **)slot = NULL;
}

GPU_TEST(a_release_callback_runs_once_and_may_call_the_library) {
    tn_array *owner = upload_pattern(64, 9);
    tn_memory memory = memory_of(owner);
    memory.release = release_array;
    memory.context = &owner;
    tn_array *alias = tn_wrap(&memory, TN_DIMS(64), NULL, TN_UINT8);
    tn_array *view = tn_slice(alias, 0, 0, 64, 1);
    tn_release(alias);
    assert_ok(tn_synchronize(test_device));
    assert_non_null(owner);
    const tn_array *copy = keep(tn_copy(view, TN_ROW_MAJOR));
    tn_release(view);
    assert_ok(tn_synchronize(test_device));
    assert_null(owner);
    assert_true(has_pattern(copy, 9));
}

GPU_TEST(an_adopted_device_lives_until_its_last_array_is_released) {
    const char *api = strstr(tn_device_name(test_device), "cuda") ? "cuda" : "opencl";
    tn_device *device =
        tn_device_adopt(api, tn_device_context(test_device), tn_device_queue(test_device));
    assert_non_null(device);
    assert_string_equal(tn_device_description(device), tn_device_description(test_device));
    const tn_array *x = keep(tn_to_device(test_vector(TN_FLOAT32, 1, 2), device));
    tn_device_release(device);
    assert_values(keep(tn_add(x, x)), 2, 4);
    assert_fails(tn_device_adopt(api, NULL, NULL), TN_ERROR_VALUE, "NULL");
}

GPU_TEST(a_move_between_devices_of_one_context_is_one_copy_unless_it_overlaps) {
    const char *api = strstr(tn_device_name(test_device), "cuda") ? "cuda" : "opencl";
    tn_device *device =
        tn_device_adopt(api, tn_device_context(test_device), tn_device_queue(test_device));
    const tn_array *x = keep(upload_pattern(1000, 4));
    test_mark_counters();
    const tn_array *moved = keep(tn_to_device(x, device));
    tn_device_release(device);
    assert_counted(TN_COUNTER_TRANSFERS, 0);
    assert_counted(TN_COUNTER_WAITS, 0);
    assert_int_equal(tn_device_counter(device, TN_COUNTER_LAUNCHES), 1);
    assert_true(has_pattern(moved, 4));

    tn_memory memory = memory_of(keep(tn_slice(x, 0, 1, TN_END, 1)));
    memory.device = device;
    tn_array *tail = keep(tn_wrap(&memory, TN_DIMS(999), NULL, TN_UINT8));
    assert_ok(tn_assign(tail, keep(tn_slice(x, 0, 0, 999, 1))));
    assert_true(has_pattern(tail, 4));
}

static void *churn(void *number) {
    const uint32_t seed = (uint32_t)(uintptr_t)number;
    bool right = true;
    for (uint32_t i = 0; i < 40 && right; i++) {
        tn_array *x = upload_pattern(i % 8 ? 1 + 997 * i : 5 * MIB, seed + i);
        tn_array *copy = i % 8 ? tn_copy(x, TN_ROW_MAJOR) : tn_retain(x);
        tn_release(x);
        right = copy && has_pattern(copy, seed + i) && (i % 16 || !tn_device_trim(test_device));
        tn_release(copy);
    }
    return right ? number : NULL;
}

GPU_TEST(threads_share_the_pool_the_staging_and_the_kernels) {
    pthread_t threads[6];
    for (int i = 0; i < TEST_COUNT(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)(uintptr_t)(100 * i + 1)),
                         0);
    }
    int right = 0;
    for (int i = 0; i < TEST_COUNT(threads); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    assert_int_equal(right, TEST_COUNT(threads));
}
