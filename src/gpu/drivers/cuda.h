/* What the two files of the CUDA driver share. Its functions are gpu_driver's. */
#ifndef TENON_GPU_DRIVERS_CUDA_H
#define TENON_GPU_DRIVERS_CUDA_H

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/declare.h"
#include "gpu/drivers/driver.h"

GPU_CUDA_TYPES(GPU_DECLARE_TYPE)
GPU_CUDA_CONSTANTS(GPU_DECLARE_CONSTANT)

typedef struct {
    GPU_CUDA_FUNCTIONS(GPU_DECLARE_POINTER)
    GPU_CUDA_OPTIONAL_FUNCTIONS(GPU_DECLARE_POINTER)
} gpu_cuda_api;

extern CORE_HIDDEN gpu_cuda_api gpu_cu;

static inline gpu_outcome outcome_of(const char *function, CUresult result) {
    if (CORE_LIKELY(result == CUDA_SUCCESS)) return GPU_DONE;
    return (gpu_outcome){function, (int)result,
                         result == CUDA_ERROR_OUT_OF_MEMORY ? TN_ERROR_MEMORY : TN_ERROR_DEVICE};
}

/* Makes the call unless `outcome` is a failure already, and keeps the first failure there. */
#define THEN(outcome, function, ...)                                                               \
    ((outcome) = (outcome).status ? (outcome) : outcome_of(#function, gpu_cu.function(__VA_ARGS__)))

/* A stretch of calls with the device's context current. */
typedef struct {
    gpu_outcome outcome;
    bool pushed, relaxed;
    unsigned capture_mode; /* the thread's own, while it is relaxed */
} visit;

static inline visit arrive(const gpu_link *link) {
    visit v = {0};
    CUcontext current = NULL;
    if (!gpu_cu.cuCtxGetCurrent(&current) && current == link->native.context) return v;
    v.pushed = !THEN(v.outcome, cuCtxPushCurrent_v2, link->native.context).status;
    return v;
}

/* While any stream is being captured into a graph, a call that allocates, frees or waits ends the
 * capture, unless its thread declares that the call has nothing to do with it. */
static inline visit arrive_relaxed(const gpu_link *link) {
    visit v = arrive(link);
    v.capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    v.relaxed = !v.outcome.status && !gpu_cu.cuThreadExchangeStreamCaptureMode(&v.capture_mode);
    return v;
}

static inline gpu_outcome depart(visit v) {
    CUcontext popped = NULL;
    if (v.relaxed) gpu_cu.cuThreadExchangeStreamCaptureMode(&v.capture_mode);
    if (v.pushed) gpu_cu.cuCtxPopCurrent_v2(&popped);
    return v.outcome;
}

/* cuda_discovery.c */
size_t gpu_cuda_start(char detail[GPU_DETAIL_BYTES]);
gpu_outcome gpu_cuda_probe(gpu_link *link);
void gpu_cuda_explain(int code, char *words, size_t size);
gpu_outcome gpu_cuda_open(gpu_link *link);
gpu_outcome gpu_cuda_adopt(gpu_link *link);

#endif
