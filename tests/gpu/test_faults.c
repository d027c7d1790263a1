/* Each driver call is failed in turn. The operation gives the right result or an error in the
 * driver's words, leaks nothing, and works the next time. */
#include "failing_opencl.h"
#include "standin.h"
#include "support/support.h"
#include "tour.h"

#include <string.h>

enum { CL_OUT_OF_RESOURCES = -5, CL_MEM_OBJECT_ALLOCATION_FAILURE = -4 };

static bool on_cuda(void) { return strncmp(tn_device_name(test_device), "cuda", 4) == 0; }

static void fail_after(long calls, bool memory, bool lasting) {
    if (on_cuda()) {
        standin_fail_after(calls, memory ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN, lasting);
    } else {
        opencl_fail_after(calls, memory ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES,
                          lasting);
    }
}

/* Returns the call that was failed, if one was. */
static const char *stop_failing(void) {
    const char *call = on_cuda() ? standin_failed_call() : opencl_failed_call();
    fail_after(-1, false, false);
    return call;
}

static long live_objects(void) {
    const standin_census live = standin_count();
    return on_cuda() ? live.allocations + live.events + live.modules + live.programs
                     : opencl_live_references();
}

static tn_device *adopt(void *context, void *queue) {
    return tn_device_adopt(on_cuda() ? "cuda" : "opencl", context, queue);
}

static void check_result(tn_array *result, const tn_array *expected, const char *call,
                         bool memory) {
    if (result) {
        assert_same_bits(keep(result), expected);
        return;
    }
    const char *words = on_cuda() ? (memory ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_UNKNOWN")
                                  : (memory ? "CL_MEM_OBJECT_ALLOCATION" : "CL_OUT_OF_RESOURCES");
    if (call && strncmp(call, "nvrtc", 5) == 0) words = "NVRTC";
    if (!call || !strstr(tn_error_message(), words) ||
        (tn_error_code() != TN_ERROR_DEVICE && tn_error_code() != TN_ERROR_MEMORY)) {
        test_fail("after %s failed: %s", call ? call : "nothing", tn_error_message());
    }
}

GPU_TEST(a_failed_call_in_any_operation_is_reported_and_survived) {
    for (const tour_stop *stop = tour_stops; stop->name; stop++) {
        const tn_array *expected = keep(tour_run(stop, tn_cpu(), stop->small, TOUR_SMALL));
        keep(tour_run(stop, test_device, stop->small, TOUR_SMALL));
        const char *call = "";
        long calls = 0;
        for (; call; calls++) {
            test_case("%s, call %ld", stop->name, calls);
            tn_error_clear();
            fail_after(calls, calls % 2, false);
            tn_array *result = tour_run(stop, test_device, stop->small, TOUR_SMALL);
            call = stop_failing();
            check_result(result, expected, call, calls % 2);
            assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_IN_USE), 0);
        }
        assert_true(calls > 4);
        test_clear();
    }
}

static void count_release(void *count) { ++*(int *)count; }

/* Adopts, loads a kernel, pins, allocates, exports, wraps, and gives it all up again. */
static tn_array *live_a_life(void *context, void *queue, int *wraps, int *releases) {
    tn_device *device = adopt(context, queue);
    tn_array *x = tn_from_host((float[]){1, 2, 3}, TN_DIMS(3), TN_FLOAT32, TN_ROW_MAJOR, device);
    tn_memory memory = {.struct_size = sizeof memory};
    tn_array *alias = NULL;
    if (!tn_memory_of(&memory, x)) {
        memory.release = count_release;
        memory.context = releases;
        alias = tn_wrap(&memory, TN_DIMS(3), NULL, TN_FLOAT32);
        *wraps += alias != NULL;
    }
    tn_array *sum = tn_add(x, alias);
    tn_release(alias);
    tn_release(x);
    tn_array *result = tn_to_device(sum, tn_cpu());
    tn_release(sum);
    tn_device_release(device);
    return result;
}

GPU_TEST(a_failed_call_in_the_life_of_a_device_leaks_nothing) {
    void *context = tn_device_context(test_device), *queue = tn_device_queue(test_device);
    const tn_array *expected =
        keep(tn_from_host((float[]){2, 4, 6}, TN_DIMS(3), TN_FLOAT32, TN_ROW_MAJOR, tn_cpu()));
    /* With the context current, a failure to make it so cannot keep anything from being freed. */
    if (on_cuda()) cuCtxSetCurrent(context);
    int wraps = 0, releases = 0;
    keep(live_a_life(context, queue, &wraps, &releases));
    const char *call = "";
    for (long calls = 0; call; calls++) {
        const long live = live_objects();
        tn_error_clear();
        fail_after(calls, calls % 2, false);
        tn_array *result = live_a_life(context, queue, &wraps, &releases);
        call = stop_failing();
        test_case("call %ld, %s", calls, call ? call : "none");
        check_result(result, expected, call, calls % 2);
        assert_int_equal(releases, wraps);
        assert_int_equal(live_objects(), live);
    }
    if (on_cuda()) cuCtxSetCurrent(NULL);
}

GPU_TEST(a_lost_device_gives_errors_and_lets_its_arrays_go) {
    tn_array *x = tn_ones(TN_DIMS(100), TN_FLOAT32, test_device);
    assert_ok(tn_synchronize(test_device));
    const char *words = on_cuda() ? "CUDA_ERROR_UNKNOWN (unknown error)" : "CL_OUT_OF_RESOURCES";
    float values[100];
    fail_after(0, false, true);
    assert_fails(tn_add(x, x), TN_ERROR_DEVICE, words);
    assert_fails(tn_to_host(values, sizeof values, x, TN_ROW_MAJOR), TN_ERROR_DEVICE, words);
    assert_fails(tn_synchronize(test_device), TN_ERROR_DEVICE, words);
    tn_release(x);
    assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_IN_USE), 0);
    stop_failing();
}
