/* Contexts, streams and a full device, on the stand-in, whose work runs only when waited for. */
#include "standin.h"
#include "support/support.h"

enum { MIB = 1 << 20 };

static CUcontext current(void) {
    CUcontext context = NULL;
    cuCtxGetCurrent(&context);
    return context;
}

static CUstream new_stream(void) {
    CUstream stream = NULL;
    assert_int_equal(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
    return stream;
}

static tn_array *bytes(int64_t count) {
    return tn_empty(1, &count, TN_UINT8, TN_ROW_MAJOR, test_device);
}

typedef struct {
    const float *from;
    float *to;
} peek;

static void run_peek(void *data) { *((peek *)data)->to = *((peek *)data)->from; }

/* Queues a read of x's first element on a stream. */
static void queue_peek(CUstream stream, const tn_array *x, float *to) {
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(tn_memory_of(&memory, x));
    const peek job = {(const float *)((char *)memory.handle + memory.byte_offset), to};
    assert_int_equal(standin_enqueue(stream, run_peek, &job, sizeof job), CUDA_SUCCESS);
}

/* It comes first, since any tn_configure of the limit ends the default. */
GPU_TEST(the_default_cache_follows_the_memory_and_a_chosen_one_does_not) {
    const int64_t gib = 1 << 30, setting = tn_configured(TN_SETTING_CACHE_BYTES);
    const int64_t count = setting / gib + 3;
    assert_true(count * gib <= tn_device_memory(test_device) / 2);
    for (int turn = 0; turn < 3; turn++) {
        if (turn == 1) test_mark_counters();
        for (int64_t i = 0; i < count; i++) keep(bytes(gib));
        test_clear();
    }
    assert_counted(TN_COUNTER_ALLOCATIONS, 0);
    assert_counted(TN_COUNTER_WAITS, 0);
    assert_int_equal(tn_configured(TN_SETTING_CACHE_BYTES), setting);
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, setting));
    assert_in_range(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), 0, setting);
    assert_ok(tn_device_trim(test_device));
}

GPU_TEST(the_current_context_is_left_as_it_was) {
    CUcontext contexts[] = {standin_context_new(0), tn_device_context(test_device), NULL};
    for (int i = 0; i < TEST_COUNT(contexts); i++) {
        cuCtxSetCurrent(contexts[i]);
        const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
        assert_values(keep(tn_add(x, x)), 2, 4);
        test_clear();
        assert_ok(tn_device_trim(test_device));
        assert_ptr_equal(current(), contexts[i]);
    }
}

GPU_TEST(a_warm_call_makes_one_launch_and_one_other_driver_call) {
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
    tn_release(tn_add(x, x));
    cuCtxSetCurrent(tn_device_context(test_device));
    const standin_census before = standin_count();
    tn_release(tn_add(x, x));
    const standin_census after = standin_count();
    cuCtxSetCurrent(NULL);
    assert_int_equal(after.launches - before.launches, 1);
    assert_int_equal(after.calls - before.calls, 2);
    assert_int_equal(after.queued - before.queued, 1);
}

/* A large GPU runs several hundred groups at once. */
GPU_TEST(a_long_scan_takes_more_than_256_groups) {
    enum { LENGTH = 2200000 };
    const tn_array *ones = keep(tn_ones(TN_DIMS(LENGTH), TN_FLOAT32, tn_cpu()));
    const tn_array *x = keep(tn_to_device(ones, test_device));
    const tn_array *sums = keep(tn_cumulative_sum(x, 0, TN_DEFAULT_DTYPE, false));
    assert_true(standin_count().blocks > 256);
    const float *found = tn_data(keep(tn_to_device(sums, tn_cpu())));
    for (int i = 0; i < LENGTH; i++) {
        if (found[i] != (float)(i + 1)) test_fail("sum %d is %.0f", i, found[i]);
    }
}

GPU_TEST(another_stream_sees_the_result_after_precede_and_the_host_does_not_wait) {
    cuCtxSetCurrent(tn_device_context(test_device));
    CUstream streams[] = {new_stream(), NULL};
    for (int i = 0; i < TEST_COUNT(streams); i++) {
        const tn_array *x = test_vector(TN_FLOAT32, 21 + i);
        const tn_array *sum = keep(tn_add(x, x));
        const long queued = standin_count().queued;
        assert_ok(tn_device_precede(test_device, streams[i]));
        assert_true(standin_count().queued >= queued);
        float seen = 0;
        queue_peek(streams[i], sum, &seen);
        cuStreamSynchronize(streams[i]);
        assert_true(seen == 42 + 2 * (float)i);
    }
    cuCtxSetCurrent(NULL);
}

static void run_poke(void *data) { **(float **)data = 5; }

GPU_TEST(work_after_follow_sees_what_another_stream_wrote_and_the_host_does_not_wait) {
    cuCtxSetCurrent(tn_device_context(test_device));
    CUstream stream = new_stream();
    const tn_array *x = test_vector(TN_FLOAT32, 1);
    assert_values(keep(tn_add(x, x)), 2);
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(tn_memory_of(&memory, x));
    const void *element = (char *)memory.handle + memory.byte_offset;
    assert_int_equal(standin_enqueue(stream, run_poke, &element, sizeof element), CUDA_SUCCESS);
    cuCtxSetCurrent(NULL);
    assert_values(keep(tn_add(x, x)), 2);

    const standin_census before = standin_count();
    assert_ok(tn_device_follow(test_device, stream));
    assert_true(standin_count().queued >= before.queued);
    assert_int_equal(standin_count().events, before.events);
    assert_null(current());
    assert_values(keep(tn_add(x, x)), 10);
    assert_ok(tn_device_follow(test_device, NULL));
    assert_ok(tn_device_follow(test_device, tn_device_queue(test_device)));
    assert_ok(tn_device_follow(tn_cpu(), stream));
    assert_fails(tn_device_follow(NULL, stream), TN_ERROR_VALUE, "device is NULL");
}

GPU_TEST(a_loop_that_exports_ahead_of_the_device_is_warm_and_its_reader_sees_each_turn) {
    enum { TURNS = 40 };
    cuCtxSetCurrent(tn_device_context(test_device));
    CUstream stream = new_stream();
    const tn_array *one = test_vector(TN_FLOAT32, 1);
    const int64_t lengths[] = {MIB, MIB / 8};
    for (int i = 0; i < TEST_COUNT(lengths); i++) {
        tn_array *turn = test_vector(TN_FLOAT32, 0);
        float seen[TURNS] = {0};
        for (int t = 0; t < TURNS; t++) {
            if (t == TURNS / 4) test_mark_counters();
            tn_array *x = tn_empty(1, &lengths[i], TN_FLOAT32, TN_ROW_MAJOR, test_device);
            tn_array *first = tn_slice(x, 0, 0, 1, 1);
            assert_ok(tn_add_into(turn, turn, one));
            assert_ok(tn_assign(first, turn));
            assert_ok(tn_device_precede(test_device, stream));
            queue_peek(stream, first, &seen[t]);
            tn_release(first);
            tn_release(x);
        }
        assert_counted(TN_COUNTER_ALLOCATIONS, 0);
        assert_counted(TN_COUNTER_WAITS, 0);
        assert_ok(tn_synchronize(test_device));
        cuStreamSynchronize(stream);
        for (int t = 0; t < TURNS; t++) assert_true(seen[t] == (float)(t + 1));
    }
    cuCtxSetCurrent(NULL);
}

static tn_array *exported(int64_t count) {
    tn_array *x = bytes(count);
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(tn_memory_of(&memory, x));
    return x;
}

GPU_TEST(exported_memory_goes_back_to_the_driver_beyond_the_cache_limit) {
    assert_ok(tn_device_trim(test_device));
    const size_t before = standin_count().device_bytes;
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, 0));
    tn_release(exported(8 * MIB));
    assert_ok(tn_synchronize(test_device));
    assert_int_equal(standin_count().device_bytes, before);
}

GPU_TEST(releases_and_warm_calls_leave_the_capture_of_another_library_alone) {
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(tn_memory_of(&memory, x));
    tn_array *wrapped = tn_wrap(&memory, TN_DIMS(2), NULL, TN_FLOAT32);
    tn_array *earlier = exported(4 * MIB), *later = exported(8), *plain = bytes(6 * MIB);
    tn_release(earlier);
    keep(bytes(4 * MIB));
    tn_release(tn_add(wrapped, x));

    standin_begin_capture();
    tn_release(later);
    tn_release(wrapped);
    const tn_array *sum = tn_add(x, x);
    const char *spoiler = standin_end_capture();
    assert_string_equal(spoiler ? spoiler : "", "");
    assert_values(keep((tn_array *)sum), 2, 4);

    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, 0));
    standin_begin_capture();
    tn_release(plain);
    spoiler = standin_end_capture();
    assert_string_equal(spoiler ? spoiler : "", "");
    unsigned mode = 0;
    cuThreadExchangeStreamCaptureMode(&mode);
    assert_int_equal(mode, 0);
}

GPU_TEST(exported_memory_is_not_reused_while_another_stream_reads_it) {
    cuCtxSetCurrent(tn_device_context(test_device));
    CUstream stream = new_stream();
    float seen = 0;
    tn_array *x = tn_from_host(&(float){7}, TN_DIMS(1), TN_FLOAT32, TN_ROW_MAJOR, test_device);
    assert_ok(tn_device_precede(test_device, stream));
    queue_peek(stream, x, &seen);
    tn_release(x);
    for (int i = 0; i < 10; i++) test_vector(TN_FLOAT32, 8);
    assert_ok(tn_synchronize(test_device));
    cuStreamSynchronize(stream);
    cuCtxSetCurrent(NULL);
    assert_true(seen == 7);
}

static void count_release(void *count) { ++*(int *)count; }

GPU_TEST(wrapped_memory_is_released_only_after_its_work_and_shares_an_event) {
    cuCtxSetCurrent(tn_device_context(test_device));
    CUdeviceptr pointer = 0;
    assert_int_equal(cuMemAlloc_v2(&pointer, 400), CUDA_SUCCESS);
    assert_ok(tn_device_trim(test_device));
    int releases = 0;
    tn_memory memory = {sizeof memory, test_device, (void *)(uintptr_t)pointer, 400, 0, 0,
                        count_release, &releases};
    tn_array *arrays[100];
    for (int i = 0; i < 100; i++, memory.byte_offset += 4) {
        arrays[i] = tn_wrap(&memory, TN_DIMS(1), NULL, TN_FLOAT32);
    }
    keep(tn_concat(100, arrays, 0));
    const long events = standin_count().events;
    for (int i = 0; i < 100; i++) tn_release(arrays[i]);
    keep(bytes(1));
    assert_int_equal(releases, 0);
    assert_int_equal(standin_count().events - events, 1);
    assert_ok(tn_synchronize(test_device));
    assert_int_equal(releases, 100);

    float host[1];
    memory.byte_offset = 0;
    memory.bytes = 401;
    assert_fails(tn_wrap(&memory, TN_DIMS(1), NULL, TN_FLOAT32), TN_ERROR_VALUE, "ends before");
    memory.handle = host;
    assert_fails(tn_wrap(&memory, TN_DIMS(1), NULL, TN_FLOAT32), TN_ERROR_VALUE, "can reach");
    assert_int_equal(releases, 100);
    cuMemFree_v2(pointer);
    cuCtxSetCurrent(NULL);
}

GPU_TEST(an_adopted_device_works_in_its_own_context_and_gives_everything_back) {
    CUcontext context = standin_context_new(0);
    cuCtxSetCurrent(context);
    CUstream streams[] = {new_stream(), NULL};
    cuCtxSetCurrent(NULL);
    const tn_array *values = test_vector(TN_FLOAT32, 1, 2);
    for (int i = 0; i < TEST_COUNT(streams); i++) {
        const standin_census before = standin_count();
        tn_device *device = tn_device_adopt("cuda", context, streams[i]);
        assert_ptr_equal(tn_device_queue(device), streams[i]);
        tn_array *x = tn_to_device(values, device);
        assert_ok(tn_add_into(x, x, x));
        assert_values(x, 2, 4);
        assert_ok(tn_add_into(x, x, x));
        tn_release(x);
        tn_device_release(device);
        assert_int_equal(standin_count().allocations, before.allocations);
        assert_int_equal(standin_count().modules, before.modules);
    }
    assert_fails(tn_device_adopt("cuda", tn_device_context(test_device), streams[0]),
                 TN_ERROR_VALUE, "another context");
    assert_fails(tn_device_adopt("cuda", context, (void *)GPU_CUDA_STREAM_PER_THREAD),
                 TN_ERROR_VALUE, "each thread");
}

GPU_TEST(a_full_device_gets_the_cached_slabs_back_before_it_refuses) {
    assert_ok(tn_device_trim(test_device));
    standin_set_free_memory(21 * MIB);
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
    keep(tn_add(x, x));
    tn_release(bytes(10 * MIB));
    assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), 10 * MIB);
    /* This fits only without the cached slab, and only without rounding up. */
    keep(bytes(19 * MIB - 64));
    assert_int_equal(tn_error_code(), TN_OK);
    assert_fails(bytes(4 * MIB), TN_ERROR_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY (out of memory)");
    standin_set_free_memory(SIZE_MAX);
    assert_values(keep(tn_add(x, x)), 2, 4);
}

GPU_TEST(a_kernel_is_loaded_on_a_device_that_the_cache_had_filled) {
    tn_device *device =
        tn_device_adopt("cuda", tn_device_context(test_device), tn_device_queue(test_device));
    const tn_array *x = keep(tn_to_device(test_vector(TN_FLOAT32, 1, 2), device));
    tn_array *out = keep(tn_empty(TN_DIMS(2), TN_FLOAT32, TN_ROW_MAJOR, device));
    standin_set_free_memory(0);
    assert_fails(tn_add_into(out, x, x), TN_ERROR_MEMORY, "cuModuleLoadData");
    standin_set_free_memory(8 * MIB);
    tn_release(tn_empty(TN_DIMS(8 * MIB), TN_UINT8, TN_ROW_MAJOR, device));
    tn_error_clear();
    const tn_status status = tn_add_into(out, x, x);
    standin_set_free_memory(SIZE_MAX);
    assert_ok(status);
    assert_int_equal(tn_error_code(), TN_OK);
    assert_values(out, 2, 4);
    tn_device_release(device);
}

GPU_TEST(a_slab_is_not_freed_under_queued_work) {
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, 0));
    tn_array *large =
        tn_from_host(test_allocate(MIB, 4), TN_DIMS(MIB), TN_FLOAT32, TN_ROW_MAJOR, test_device);
    assert_true(standin_count().queued > 0);
    tn_release(large);
    assert_int_equal(standin_count().queued, 0);
}
