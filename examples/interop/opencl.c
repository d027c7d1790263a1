/* Tenon inside a program that has its own OpenCL context, queue and buffers.
 *
 *     cc opencl.c -ltenon -lOpenCL
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon.h>

static void check_opencl(cl_int code) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d\n", code);
    exit(EXIT_FAILURE);
}

/* Tenon calls this once neither an array nor queued work uses the buffer. */
static void release_buffer(void *buffer) { clReleaseMemObject(buffer); }

int main(void) {
    cl_platform_id platform;
    cl_device_id gpu;
    cl_int code;
    float values[4] = {1, 2, 3, 4};
    check_opencl(clGetPlatformIDs(1, &platform, NULL));
    check_opencl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &gpu, NULL));
    cl_context context = clCreateContext(NULL, 1, &gpu, NULL, NULL, &code);
    check_opencl(code);
    cl_command_queue queue = clCreateCommandQueue(context, gpu, 0, &code);
    check_opencl(code);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
    check_opencl(code);

    /* Tenon queues its work on the program's queue, and takes over the buffer. */
    tn_device *device = tn_device_adopt("opencl", context, queue);
    const tn_memory own = {.struct_size = sizeof own,
                           .device = device,
                           .handle = buffer,
                           .bytes = sizeof values,
                           .release = release_buffer,
                           .context = buffer};
    tn_array *x = tn_wrap(&own, TN_DIMS(4), NULL, TN_FLOAT32);
    tn_array *sum = tn_add(x, x);
    tn_release(x);

    /* The other way round. Many arrays share one of Tenon's buffers, so the offset matters. */
    tn_memory result = {.struct_size = sizeof result};
    if (tn_memory_of(&result, sum) != TN_OK) {
        fprintf(stderr, "%s\n", tn_error_message());
        return EXIT_FAILURE;
    }
    check_opencl(clEnqueueReadBuffer(queue, result.handle, CL_TRUE, result.byte_offset,
                                     sizeof values, values, 0, NULL, NULL));
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    tn_release(sum);
    tn_device_release(device);
    check_opencl(clReleaseCommandQueue(queue));
    check_opencl(clReleaseContext(context));
    return values[0] == 2 && values[3] == 8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
