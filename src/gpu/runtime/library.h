/* Handing a device's queue to an optional library. */
#ifndef TENON_GPU_RUNTIME_LIBRARY_H
#define TENON_GPU_RUNTIME_LIBRARY_H

#include "core/library.h"
#include "gpu/runtime/limits.h"

enum { GPU_DETAIL_BYTES = CORE_DETAIL_BYTES };

/* What a library is given. */
typedef struct {
    void *context; /* CUcontext or cl_context */
    void *queue;   /* CUstream or cl_command_queue */
    /* The library's own state for this device, such as a cuBLAS handle: NULL until the caller sets
     * it. If `destroy` is set it runs, in the context, when an adopted device goes. */
    void *state;
    void (*destroy)(void *state);
} gpu_native;

/* Takes the device's lock and makes its CUDA context current, or records a failure and returns
 * NULL. Until gpu_leave, call nothing on the device but the gpu_native functions, so get scratch
 * memory first. The caller counts its launches with core_count. */
gpu_native *gpu_enter(tn_device *device);
void gpu_leave(tn_device *device);

/* The cl_mem in which an OpenCL address lies at gpu_offset_of. Only between those two calls. */
void *gpu_native_buffer(tn_device *device, const char *address);
/* After the library found no memory: gives the driver every slab that no array needs, and returns
 * whether there was one. Only between those two calls. */
bool gpu_native_make_room(tn_device *device);

#endif
