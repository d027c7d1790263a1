/* Tenon inside a program that has its own CUDA context, stream and memory.
 *
 *     cc cuda.c -I/usr/local/cuda/include -ltenon -lcuda
 *
 * With the runtime API, the context is the one that cuCtxGetCurrent gives after cudaSetDevice, a
 * cudaStream_t is a CUstream, and memory from cudaMalloc is wrapped in the same way. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon.h>

static void check_cuda(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    fprintf(stderr, "CUDA error %d\n", (int)result);
    exit(EXIT_FAILURE);
}

static void check(tn_status status) {
    if (status == TN_OK) return;
    fprintf(stderr, "%s\n", tn_error_message());
    exit(EXIT_FAILURE);
}

int main(void) {
    CUdevice gpu;
    CUcontext context;
    CUstream stream;
    CUdeviceptr buffer;
    float values[4] = {1, 2, 3, 4};
    check_cuda(cuInit(0));
    check_cuda(cuDeviceGet(&gpu, 0));
    check_cuda(cuDevicePrimaryCtxRetain(&context, gpu));
    check_cuda(cuCtxSetCurrent(context));
    check_cuda(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    check_cuda(cuMemAlloc(&buffer, sizeof values));
    check_cuda(cuMemcpyHtoDAsync(buffer, values, sizeof values, stream));

    /* Tenon queues its work on the program's stream, behind that copy. */
    tn_device *device = tn_device_adopt("cuda", context, stream);
    const tn_memory own = {.struct_size = sizeof own,
                           .device = device,
                           .handle = (void *)(uintptr_t)buffer,
                           .bytes = sizeof values};
    tn_array *x = tn_wrap(&own, TN_DIMS(4), NULL, TN_FLOAT32);
    tn_array *sum = tn_add(x, x);

    /* The other way round: the program reads memory that Tenon owns. */
    tn_memory result = {.struct_size = sizeof result};
    check(tn_memory_of(&result, sum));
    check_cuda(cuMemcpyDtoHAsync(values, (uintptr_t)result.handle + result.byte_offset,
                                 sizeof values, stream));
    check_cuda(cuStreamSynchronize(stream));
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    /* The context and the stream must outlive the device and its arrays. */
    tn_release(sum);
    tn_release(x);
    tn_device_release(device);
    check_cuda(cuMemFree(buffer));
    check_cuda(cuStreamDestroy(stream));
    check_cuda(cuDevicePrimaryCtxRelease(gpu));
    return values[0] == 2 && values[3] == 8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
