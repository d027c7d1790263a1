/* Loading optional shared libraries, and handing a device's queue to one of them. */
#ifndef TENON_GPU_RUNTIME_LIBRARY_H
#define TENON_GPU_RUNTIME_LIBRARY_H

#include "gpu/runtime/limits.h"

/* A function's name, and the offset of its pointer in a struct of function pointers. */
typedef struct {
    const char *name;
    size_t offset;
} gpu_symbol;

typedef struct {
    const char *key;          /* its name in TENON_LIBRARIES, such as "cublas" */
    const char *const *files; /* names, best first, then NULL */
    /* Also look in the CUDA toolkit and in NVIDIA's Python packages, which keep it in
     * nvidia/<package>/lib or nvidia/cu<major>/lib. NULL for other libraries. */
    const char *package;
    const gpu_symbol *symbols; /* all are needed */
    size_t symbol_count;
} gpu_library;

enum { GPU_DETAIL_BYTES = 512 };

/* Fills `functions` and returns the library's handle, which is never closed, or returns NULL.
 * Either way `detail` says which file it was or why there was none. It records no failure. Call it
 * once, under os_run_once. */
void *gpu_library_load(const gpu_library *library, void *functions, char detail[GPU_DETAIL_BYTES]);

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
