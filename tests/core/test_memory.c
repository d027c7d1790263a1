/* References, scopes, wrapped memory and the pools. */
#include "support/support.h"

#include <pthread.h>
#include <unistd.h>

static int64_t counter(tn_counter which) { return tn_device_counter(test_device, which); }

TEST(a_scope_releases_all_that_it_holds) {
    const int64_t before = counter(TN_COUNTER_BYTES_IN_USE);
    tn_scope *scope = tn_scope_new();
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 100; i++)
            assert_non_null(
                tn_defer(scope, tn_empty(TN_DIMS(64), TN_FLOAT32, TN_ROW_MAJOR, test_device)));
        assert_true(counter(TN_COUNTER_BYTES_IN_USE) >= before + 25600);
        tn_scope_clear(scope);
        assert_int_equal(counter(TN_COUNTER_BYTES_IN_USE), before);
    }
    tn_scope_release(scope);
    tn_release(tn_retain(tn_none()));
}

TEST(a_warm_loop_allocates_nothing) {
    tn_array *small = test_random(TN_DIMS(256), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    tn_array *large = test_random(TN_DIMS(300, 400), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    tn_array *many[3000];
    int64_t on_host = 0;
    for (int round = 0; round < 4; round++) {
        if (round == 2) {
            test_mark_counters();
            on_host = tn_device_counter(tn_cpu(), TN_COUNTER_ALLOCATIONS);
        }
        for (int i = 0; i < TEST_COUNT(many); i++)
            many[i] = i % 64 && !test_exhaustive() ? tn_retain(small) : tn_add(small, small);
        tn_release(tn_concat(TEST_COUNT(many), many, 0));
        for (int i = 0; i < TEST_COUNT(many); i++) tn_release(many[i]);
        tn_release(tn_sum(large, TN_AXES(0), 0, false));
        tn_release(tn_add(large, large));
        assert_ok(tn_synchronize(test_device));
    }
    assert_counted(TN_COUNTER_ALLOCATIONS, 0);
    assert_int_equal(tn_device_counter(tn_cpu(), TN_COUNTER_ALLOCATIONS), on_host);
}

CPU_TEST(the_cache_keeps_to_its_limit_and_can_be_emptied) {
    for (int64_t limit = 0; limit < 1 << 24; limit = limit * 40 + 1000) {
        assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, limit));
        for (int i = 0; i < 2000; i++) {
            tn_release(
                tn_zeros(TN_DIMS(test_random_between(0, 1 << (i % 19))), TN_INT8, test_device));
            assert_in_range(counter(TN_COUNTER_BYTES_CACHED), 0, limit);
        }
    }
    assert_true(counter(TN_COUNTER_BYTES_CACHED) > 0);
    assert_ok(tn_device_trim(test_device));
    assert_int_equal(counter(TN_COUNTER_BYTES_CACHED), 0);
}

CPU_TEST(a_large_block_goes_back_once_nobody_wants_it) {
    enum { IDLE = 8 << 20, WANTED = 1 << 20, PATIENCE = 1200 };
    assert_ok(tn_device_trim(test_device));
    tn_release(tn_empty(TN_DIMS(WANTED), TN_INT8, TN_ROW_MAJOR, test_device));
    tn_release(tn_empty(TN_DIMS(IDLE), TN_INT8, TN_ROW_MAJOR, test_device));
    assert_true(counter(TN_COUNTER_BYTES_CACHED) > IDLE);
    test_mark_counters();
    for (int i = 0; i < PATIENCE && counter(TN_COUNTER_BYTES_CACHED) > IDLE; i++) {
        tn_release(tn_empty(TN_DIMS(WANTED), TN_INT8, TN_ROW_MAJOR, test_device));
        usleep(50000);
    }
    assert_in_range(counter(TN_COUNTER_BYTES_CACHED), WANTED, 2 * WANTED);
    assert_counted(TN_COUNTER_ALLOCATIONS, 0);
}

/* The first round gets fresh pages, and the second a block that is full of ones. */
CPU_TEST(large_zeros_and_identities_are_the_same_in_fresh_and_used_memory) {
    static const int64_t cases[][3] = {
        {300, 400, 0},  {300, 400, 399}, {400, 300, -150},      {300, 400, 400},
        {70, 9000, -8}, {70000, 1, -5},  {300, 400, INT64_MIN}, {300, 400, INT64_MAX}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        const int64_t rows = cases[i][0], columns = cases[i][1], k = cases[i][2];
        int32_t *found = test_allocate(rows * columns, sizeof *found);
        for (int round = 0; round < 4; round++) {
            const bool used = round % 2, identity = round / 2;
            test_case("case %d, round %d", i, round);
            assert_ok(tn_device_trim(test_device));
            if (used) tn_release(tn_ones(TN_DIMS(rows, columns), TN_INT32, test_device));
            tn_array *x = identity ? tn_eye(rows, columns, k, TN_INT32, test_device)
                                   : tn_zeros(TN_DIMS(rows, columns), TN_INT32, test_device);
            assert_ok(tn_to_host(found, (size_t)(rows * columns) * sizeof *found, x, TN_ROW_MAJOR));
            tn_release(x);
            for (int64_t at = 0; at < rows * columns; at++)
                assert_int_equal(found[at], identity && at % columns - at / columns == k);
        }
    }
}

static void *swap_arrays(void *array) {
    tn_release(array);
    return tn_ones(TN_DIMS(3), TN_INT8, tn_cpu());
}

CPU_TEST(arrays_outlive_their_thread_and_its_cache_is_drained) {
    pthread_t thread;
    void *made;
    assert_int_equal(
        pthread_create(&thread, NULL, swap_arrays, tn_ones(TN_DIMS(999), TN_INT8, test_device)), 0);
    pthread_join(thread, &made);
    assert_values(keep(made), 1, 1, 1);
    assert_ok(tn_device_trim(test_device));
    assert_int_equal(counter(TN_COUNTER_BYTES_CACHED), 0);
}

static void count_release(void *count) { ++*(int *)count; }

static tn_memory host_memory(void *data, size_t bytes, int *releases) {
    return (tn_memory){.struct_size = sizeof(tn_memory),
                       .device = tn_cpu(),
                       .handle = data,
                       .bytes = bytes,
                       .release = count_release,
                       .context = releases};
}

CPU_TEST(wrapped_memory_is_used_in_place_and_released_once) {
    int32_t data[] = {0, 1, 2, 3, 4, 5};
    int releases = 0;
    tn_memory memory = host_memory(data, sizeof data, &releases);
    memory.byte_offset = 5 * sizeof *data;
    tn_array *x = tn_wrap(&memory, TN_DIMS(3), (int64_t[]){-2}, TN_INT32);
    tn_array *tail = tn_slice(x, 0, 1, TN_END, 1);
    tn_release(x);
    assert_ok(tn_negative_into(tail, tail));
    assert_memory_equal(data, ((int32_t[]){0, -1, 2, -3, 4, 5}), sizeof data);

    tn_memory found = {.struct_size = sizeof found};
    assert_ok(tn_memory_of(&found, tail));
    assert_true(found.handle == data && found.bytes == sizeof data &&
                found.byte_offset == 3 * sizeof *data);
    assert_int_equal(releases, 0);
    tn_release(tail);
    assert_int_equal(releases, 1);
}

CPU_TEST(a_wrap_that_does_not_fit_is_refused_and_releases_nothing) {
    int32_t data[6] = {0};
    int releases = 0;
    tn_memory memory = host_memory(data, sizeof data, &releases);
    assert_fails(tn_wrap(&memory, TN_DIMS(7), NULL, TN_INT32), TN_ERROR_VALUE, "outside");
    assert_fails(tn_wrap(&memory, TN_DIMS(2), (int64_t[]){-1}, TN_INT32), TN_ERROR_VALUE,
                 "outside");
    assert_fails(tn_wrap(&memory, TN_DIMS(2), (int64_t[]){INT64_MIN}, TN_INT32), TN_ERROR_VALUE,
                 "outside");
    assert_fails(tn_wrap(&memory, TN_DIMS(5), (int64_t[]){(int64_t)1 << 60}, TN_INT32),
                 TN_ERROR_VALUE, "outside");
    memory.byte_offset = 2;
    assert_fails(tn_wrap(&memory, TN_DIMS(2), NULL, TN_INT32), TN_ERROR_VALUE, "not aligned");
    memory.struct_size = 8;
    assert_fails(tn_wrap(&memory, TN_DIMS(2), NULL, TN_INT16), TN_ERROR_VALUE, "struct_size");
    assert_int_equal(releases, 0);
}

CPU_TEST(read_only_and_self_overlapping_memory_is_never_written) {
    int32_t data[] = {1, 2, 3};
    int releases = 0;
    tn_memory memory = host_memory(data, sizeof data, &releases);
    tn_array *windows = keep(tn_wrap(&memory, TN_DIMS(2, 2), (int64_t[]){1, 1}, TN_INT32));
    assert_fails(tn_negative_into(windows, windows), TN_ERROR_VALUE, "overlaps itself");
    assert_ok(tn_assign(keep(tn_select(windows, 0, 1)), keep(tn_scalar_int(9))));
    memory.flags = TN_MEMORY_READ_ONLY;
    tn_array *fixed =
        keep(tn_flip(keep(tn_wrap(&memory, TN_DIMS(3), NULL, TN_INT32)), TN_ALL_AXES));
    assert_fails(tn_negative_into(fixed, fixed), TN_ERROR_VALUE, "read-only");
    assert_values(fixed, 9, 9, 1);
    test_clear();
}

CPU_TEST(dense_memory_is_wrapped_alike_with_and_without_strides) {
    int32_t data[] = {0, 1, 2, 3, 4, 5};
    const int64_t shapes[][3] = {{1, 2, 3}, {6, 1, 1}, {1, 1, 1}, {2, 3, 1}};
    int releases = 0;
    tn_memory memory = host_memory(data, sizeof data, &releases);
    for (int i = 0; i < 4; i++) {
        const int64_t *shape = shapes[i], strides[] = {shape[1] * shape[2], shape[2], 1};
        for (int ndim = 0; ndim <= 3; ndim++) {
            /* Its header goes back to the thread's cache, which the quicker way needs. */
            tn_release(tn_wrap(&memory, ndim, shape + 3 - ndim, strides + 3 - ndim, TN_INT32));
            tn_array *x = tn_wrap(&memory, ndim, shape + 3 - ndim, NULL, TN_INT32);
            assert_memory_equal(tn_strides(x), strides + 3 - ndim, (size_t)ndim * sizeof *strides);
            int32_t sums[6];
            assert_ok(tn_to_host(sums, sizeof sums, keep(tn_add(x, x)), TN_ROW_MAJOR));
            for (int k = 0; k < tn_size(x); k++) assert_int_equal(sums[k], 2 * k);
            tn_release(x);
        }
    }
    assert_int_equal(releases, 32);
    memory.handle = (char *)data + 2;
    assert_fails(tn_wrap(&memory, TN_DIMS(2), NULL, TN_INT32), TN_ERROR_VALUE, "not aligned");
}

static void release_array(void *array) { tn_release(array); }

CPU_TEST(a_long_chain_of_wraps_is_released_without_recursion) {
    int8_t data = 0;
    int releases = 0;
    tn_memory memory = host_memory(&data, 1, &releases);
    for (int i = 0; i < 300000; i++) {
        memory.context = tn_wrap(&memory, 0, NULL, NULL, TN_INT8);
        memory.release = release_array;
    }
    tn_release(memory.context);
    assert_int_equal(releases, 1);
}
