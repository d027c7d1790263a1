/* A program's own OpenCL objects. A user event holds a queue back, so that order can be seen. */
#include "support/support.h"

#include <CL/cl.h>
#include <time.h>

static cl_context context(void) { return tn_device_context(test_device); }

static cl_device_id hardware(void) {
    cl_device_id device = NULL;
    clGetCommandQueueInfo(tn_device_queue(test_device), CL_QUEUE_DEVICE, sizeof device, &device,
                          NULL);
    return device;
}

static cl_mem new_buffer(cl_mem_flags flags) {
    float values[1024];
    for (int i = 0; i < TEST_COUNT(values); i++) values[i] = (float)i;
    return clCreateBuffer(context(), flags | CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

static tn_memory memory_for(cl_mem buffer, size_t bytes) {
    return (tn_memory){sizeof(tn_memory), test_device, buffer, .bytes = bytes};
}

static cl_event hold_back(cl_command_queue queue) {
    cl_event gate = clCreateUserEvent(context(), NULL);
    assert_int_equal(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL), CL_SUCCESS);
    return gate;
}

static void let_go(cl_event gate) {
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
}

GPU_TEST(overlap_between_a_buffer_and_its_sub_buffer_is_seen) {
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE);
    const cl_buffer_region region = {1024, 3072};
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    const tn_memory all = memory_for(buffer, 4096), tail = memory_for(part, 3072);
    const tn_array *x = keep(tn_wrap(&all, TN_DIMS(1024), NULL, TN_FLOAT32));
    tn_array *y = keep(tn_wrap(&tail, TN_DIMS(768), NULL, TN_FLOAT32));
    clReleaseMemObject(part);
    clReleaseMemObject(buffer);
    assert_ok(tn_assign(y, keep(tn_slice(x, 0, 0, 768, 1))));
    const float *values = test_read_bytes(x);
    for (int i = 0; i < 1024; i++) assert_true(values[i] == (float)(i < 256 ? i : i - 256));
}

GPU_TEST(unsuitable_buffers_are_refused) {
    cl_device_id device = hardware();
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    const struct {
        cl_mem buffer;
        size_t bytes;
        const char *words;
    } cases[] = {{clCreateBuffer(other, CL_MEM_READ_WRITE, 64, NULL, NULL), 64, "another context"},
                 {new_buffer(CL_MEM_READ_WRITE), 4097, "ends before"},
                 {new_buffer(CL_MEM_WRITE_ONLY), 64, "may not read"},
                 {new_buffer(CL_MEM_READ_ONLY), 64, "needs TN_MEMORY_READ_ONLY"}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        const tn_memory memory = memory_for(cases[i].buffer, cases[i].bytes);
        assert_fails(tn_wrap(&memory, TN_DIMS(2), NULL, TN_FLOAT32), TN_ERROR_VALUE,
                     cases[i].words);
        clReleaseMemObject(cases[i].buffer);
    }
    assert_fails(tn_device_adopt("opencl", other, tn_device_queue(test_device)), TN_ERROR_VALUE,
                 "another context");
    clReleaseContext(other);
}

GPU_TEST(an_out_of_order_queue_is_refused) {
    cl_command_queue queue =
        clCreateCommandQueue(context(), hardware(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue) skip();
    assert_fails(tn_device_adopt("opencl", context(), queue), TN_ERROR_VALUE, "in-order");
    clReleaseCommandQueue(queue);
}

static void count_release(void *count) { ++*(int *)count; }

GPU_TEST(calls_return_and_a_wrapped_buffer_is_kept_while_the_queue_is_held_back) {
    assert_ok(tn_device_trim(test_device));
    int releases = 0;
    tn_memory memory = memory_for(new_buffer(CL_MEM_READ_WRITE), 4096);
    memory.release = count_release;
    memory.context = &releases;
    tn_array *x = tn_wrap(&memory, TN_DIMS(3), NULL, TN_FLOAT32);

    cl_event gate = hold_back(tn_device_queue(test_device));
    tn_array *y =
        tn_from_host((float[]){5, 5, 5}, TN_DIMS(3), TN_FLOAT32, TN_ROW_MAJOR, test_device);
    tn_array *sum = tn_add(x, y);
    tn_release(x);
    tn_release(y);
    const int early = releases;
    let_go(gate);

    assert_values(keep(sum), 5, 6, 7);
    assert_int_equal(early, 0);
    assert_int_equal(releases, 1);
    clReleaseMemObject(memory.handle);
}

GPU_TEST(another_queue_reads_exported_memory_after_it_is_written_and_before_it_is_reused) {
    cl_command_queue queue = clCreateCommandQueue(context(), hardware(), 0, NULL);
    const tn_array *x = test_vector(TN_FLOAT32, 21);
    keep(tn_add(x, x));
    cl_event writing = hold_back(tn_device_queue(test_device)), reading = hold_back(queue);
    tn_array *sum = tn_add(x, x);
    tn_memory memory = {.struct_size = sizeof memory};
    const tn_status status = tn_memory_of(&memory, sum) | tn_device_precede(test_device, queue);
    float seen = 0;
    clEnqueueReadBuffer(queue, memory.handle, CL_FALSE, memory.byte_offset, sizeof seen, &seen, 0,
                        NULL, NULL);
    tn_release(sum);
    let_go(writing);
    assert_ok(tn_synchronize(test_device));
    for (int i = 0; i < 10; i++) test_vector(TN_FLOAT32, 8);
    assert_ok(tn_synchronize(test_device));
    let_go(reading);
    clFinish(queue);
    clReleaseCommandQueue(queue);
    assert_ok(status);
    assert_true(seen == 42);
}

GPU_TEST(work_after_follow_sees_what_another_queue_wrote_and_the_host_does_not_wait) {
    cl_command_queue queue = clCreateCommandQueue(context(), hardware(), 0, NULL);
    const tn_array *x = test_vector(TN_FLOAT32, 1);
    assert_values(keep(tn_add(x, x)), 2);
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(tn_memory_of(&memory, x));
    cl_event gate = hold_back(queue);
    const float five = 5;
    clEnqueueWriteBuffer(queue, memory.handle, CL_FALSE, memory.byte_offset, sizeof five, &five, 0,
                         NULL, NULL);
    const tn_status status = tn_device_follow(test_device, queue);
    tn_array *sum = tn_add(x, x);
    /* Time for a sum that was not held back to run. */
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    let_go(gate);
    assert_ok(status);
    assert_values(keep(sum), 10);
    clReleaseCommandQueue(queue);
    assert_fails(tn_device_follow(test_device, NULL), TN_ERROR_VALUE, "queue to follow is NULL");
}

GPU_TEST(a_queue_of_another_context_is_neither_followed_nor_preceded) {
    cl_device_id device = hardware();
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(other, device, 0, NULL);
    assert_fails(tn_device_follow(test_device, queue), TN_ERROR_VALUE, "of another context");
    assert_fails(tn_device_precede(test_device, queue), TN_ERROR_VALUE, "of another context");
    clFinish(queue);
    clReleaseCommandQueue(queue);
    clReleaseContext(other);
}

GPU_TEST(a_loop_that_exports_ahead_of_the_device_is_warm_and_its_reader_sees_each_turn) {
    enum { TURNS = 20 };
    cl_command_queue queue = clCreateCommandQueue(context(), hardware(), 0, NULL);
    tn_array *x = keep(tn_zeros(TN_DIMS(1 << 19), TN_FLOAT32, test_device));
    const tn_array *ones = keep(tn_ones(TN_DIMS(1 << 19), TN_FLOAT32, test_device));
    assert_ok(tn_add_into(x, x, ones));
    float seen[TURNS] = {0};
    tn_status status = TN_OK;
    cl_event gate = hold_back(queue);
    for (int turn = 0; turn < TURNS; turn++) {
        if (turn == TURNS / 2) test_mark_counters();
        tn_array *sum = tn_add(x, x);
        tn_memory memory = {.struct_size = sizeof memory};
        status |= tn_memory_of(&memory, sum);
        status |= tn_device_precede(test_device, queue);
        clEnqueueReadBuffer(queue, memory.handle, CL_FALSE, memory.byte_offset, sizeof(float),
                            &seen[turn], 0, NULL, NULL);
        tn_release(sum);
        status |= tn_add_into(x, x, ones);
    }
    let_go(gate);
    clFinish(queue);
    clReleaseCommandQueue(queue);
    assert_ok(status);
    assert_counted(TN_COUNTER_ALLOCATIONS, 0);
    assert_counted(TN_COUNTER_WAITS, 0);
    for (int turn = 0; turn < TURNS; turn++) assert_true(seen[turn] == 2 * (float)(turn + 1));
}

GPU_TEST(a_move_to_another_queue_follows_its_writer_and_one_to_another_context_arrives) {
    cl_device_id device = hardware();
    cl_context contexts[] = {context(), clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    const tn_array *x = test_vector(TN_FLOAT32, 21);
    keep(tn_add(x, x));
    for (int i = 0; i < TEST_COUNT(contexts); i++) {
        cl_command_queue queue = clCreateCommandQueue(contexts[i], device, 0, NULL);
        tn_device *other = tn_device_adopt("opencl", contexts[i], queue);
        cl_event gate = hold_back(tn_device_queue(test_device));
        tn_array *sum = tn_add(x, x);
        /* The way through the host waits. */
        if (i == 1) let_go(gate);
        tn_array *moved = tn_to_device(sum, other);
        tn_release(sum);
        test_vector(TN_FLOAT32, 8);
        if (i == 0) let_go(gate);
        assert_values(keep(moved), 42);
        tn_device_release(other);
        clReleaseCommandQueue(queue);
    }
    clReleaseContext(contexts[1]);
}

GPU_TEST(inputs_in_more_buffers_than_a_launch_takes_are_joined) {
    tn_array *pieces[300];
    for (int i = 0; i < TEST_COUNT(pieces); i++) {
        tn_memory memory = memory_for(new_buffer(CL_MEM_READ_WRITE), 4096);
        memory.byte_offset = sizeof(float) * (size_t)i;
        pieces[i] = keep(tn_wrap(&memory, TN_DIMS(1), NULL, TN_FLOAT32));
        clReleaseMemObject(memory.handle);
    }
    const float *values = test_read_bytes(keep(tn_concat(TEST_COUNT(pieces), pieces, 0)));
    for (int i = 0; i < TEST_COUNT(pieces); i++) assert_true(values[i] == (float)i);
}
