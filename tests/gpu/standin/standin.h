/* A stand-in for libcuda and NVRTC, chosen with TENON_LIBRARIES=cuda=FILE,nvrtc=FILE. It compiles
 * CUDA text with the host's C++ compiler and runs a block's threads as fibers.
 *
 * It is stricter than a GPU. Queued work runs only when something waits for it, and fresh memory is
 * not zero. It aborts on a call without a current context, on a handle of another context, on a
 * launch or a copy out of bounds, on a misaligned access and on a barrier that some threads miss.
 *
 *   STANDIN_ORDER=reverse    runs blocks and threads from last to first
 *   STANDIN_SOURCES=folder   keeps each source that it compiles
 *   STANDIN_DEVICES=1, STANDIN_UNITS=3, STANDIN_ARCHITECTURE=90, STANDIN_DRIVER=13000,
 *   STANDIN_GIB=4
 *
 * This header is what tests can call besides the driver's own functions. */
#ifndef TESTS_GPU_STANDIN_H
#define TESTS_GPU_STANDIN_H

#include "gpu/drivers/cuda_api.h"

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)

#ifndef CUDA_VERSION
#include "gpu/drivers/declare.h"

#define STANDIN_PROTOTYPE(result, name, parameters) result name parameters;
GPU_CUDA_TYPES(GPU_DECLARE_TYPE)
GPU_NVRTC_TYPES(GPU_DECLARE_TYPE)
GPU_CUDA_CONSTANTS(GPU_DECLARE_CONSTANT)
GPU_CUDA_FUNCTIONS(STANDIN_PROTOTYPE)
GPU_CUDA_OPTIONAL_FUNCTIONS(STANDIN_PROTOTYPE)
GPU_NVRTC_FUNCTIONS(STANDIN_PROTOTYPE)

/* For programs with contexts and streams of their own. */
enum { CU_STREAM_NON_BLOCKING = 1, CUDA_ERROR_ILLEGAL_ADDRESS = 700, CUDA_ERROR_UNKNOWN = 999 };
CUresult cuCtxSetCurrent(CUcontext context);
CUresult cuStreamDestroy_v2(CUstream stream);
/* The real NVRTC asks a driver that it finds for its private functions. There are none. */
CUresult cuGetExportTable(const void **table, const void *id);
#endif

/* A context that is not a primary one. There are a few, and they are never destroyed. */
CUcontext standin_context_new(CUdevice device);

/* Queues a host function, which gets a copy of `data` and may follow device pointers. It checks the
 * context as a launch does. */
CUresult standin_enqueue(CUstream stream, void (*run)(void *data), const void *data, size_t bytes);

/* Lets `calls` calls pass, and fails the next one with `code`; a negative count fails none. A call
 * that frees something still frees it. With `lasting`, every later call fails too. */
void standin_fail_after(long calls, CUresult code, bool lasting);
/* The function that was failed since then, or NULL. */
const char *standin_failed_call(void);

/* Stands for another library's capture of a graph, in the global mode, on a stream of its own. It
 * is spoilt by recording the context, and by allocating, freeing, loading or waiting on a thread
 * that is not relaxed. Ending it returns the first function that did so, or NULL. */
void standin_begin_capture(void);
const char *standin_end_capture(void);

/* How much cuMemAlloc can still give; a module needs a MiB of it to be free. The device's stated
 * total stays as it is. */
void standin_set_free_memory(size_t bytes);

typedef struct {
    long calls, launches, queued;                /* queued: commands that have not run */
    long allocations, events, modules, programs; /* alive; pinned memory counts as an allocation */
    long peers;                                  /* requests for access to another GPU */
    long blocks;                                 /* of the last launch */
    size_t device_bytes;
} standin_census;

standin_census standin_count(void);

#pragma GCC visibility pop

#endif
