/* Finds CUDA's devices, reads their limits, and opens or adopts contexts. Listed devices use the
 * primary context, which the CUDA runtime and the libraries on it share. */
#include "gpu/drivers/cuda.h"
#include "gpu/drivers/nvrtc.h"
#include "os/libraries.h"

#include <stdio.h>
#include <string.h>

enum {
    OLDEST_DRIVER = 11020,
    /* What every architecture takes. Newer ones take more, but a launch copies it all. */
    ARGUMENT_BYTES = 4096
};

typedef gpu_cuda_api api;
api gpu_cu;

static int driver_version, device_count;

void gpu_cuda_explain(int code, char *words, size_t size) {
    const char *name = NULL, *meaning = NULL;
    if (gpu_cu.cuGetErrorName((CUresult)code, &name) ||
        gpu_cu.cuGetErrorString((CUresult)code, &meaning)) {
        snprintf(words, size, "error %d", code);
    } else {
        snprintf(words, size, "%s (%s)", name, meaning);
    }
}

static gpu_outcome read_architecture(CUdevice device, int *architecture) {
    gpu_outcome outcome = GPU_DONE;
    int major = 0, minor = 0;
    THEN(outcome, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
         device);
    THEN(outcome, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
         device);
    *architecture = 10 * major + minor;
    return outcome;
}

size_t gpu_cuda_start(char detail[GPU_DETAIL_BYTES]) {
    static const core_symbol symbols[] = {GPU_CUDA_FUNCTIONS(GPU_DECLARE_SYMBOL)};
    static const char *const files[] = {OS_CUDA_FILES, NULL};
    void *library = core_library_load(
        &(core_library){"cuda", files, .symbols = symbols, .symbol_count = CORE_COUNT(symbols)},
        &gpu_cu, detail);
    if (!library) return 0;
    *(void **)&gpu_cu.cuCtxRecordEvent = os_library_symbol(library, "cuCtxRecordEvent");

    gpu_outcome outcome = GPU_DONE;
    THEN(outcome, cuInit, 0);
    THEN(outcome, cuDriverGetVersion, &driver_version);
    THEN(outcome, cuDeviceGetCount, &device_count);
    for (int i = 0; i < device_count && !outcome.status; i++) {
        CUdevice device = 0;
        int architecture = 0;
        if (!THEN(outcome, cuDeviceGet, &device, i).status) {
            outcome = read_architecture(device, &architecture);
        }
        if (!outcome.status) gpu_nvrtc_expect(driver_version, architecture);
    }

    char *end = detail + strlen(detail);
    const size_t room = GPU_DETAIL_BYTES - strlen(detail);
    if (outcome.status) {
        char words[GPU_DETAIL_BYTES / 2];
        gpu_cuda_explain(outcome.code, words, sizeof words);
        snprintf(end, room, ": %s failed with %s", outcome.what, words);
        return 0;
    }
    const bool too_old = driver_version < OLDEST_DRIVER;
    snprintf(end, room, ", CUDA %d.%d%s%s", driver_version / 1000, driver_version % 1000 / 10,
             too_old ? ", but 11.2 is needed" : "", device_count ? "" : ", with no device");
    return too_old ? 0 : (size_t)device_count;
}

gpu_outcome gpu_cuda_probe(gpu_link *link) {
    tn_device *base = &link->device.base;
    gpu_limits *limits = &link->device.limits;
    *limits = (gpu_limits){.argument_bytes = ARGUMENT_BYTES, .vector_bytes = 16};
    gpu_outcome outcome = GPU_DONE;
    CUdevice device = 0;
    char name[128] = "";
    THEN(outcome, cuDeviceGet, &device, base->ordinal);
    THEN(outcome, cuDeviceGetName, name, sizeof name - 1, device);
    THEN(outcome, cuDeviceTotalMem_v2, &link->largest_buffer, device);
    THEN(outcome, cuDeviceGetAttribute, &limits->compute_units,
         CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    THEN(outcome, cuDeviceGetAttribute, &limits->group_size,
         CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device);
    THEN(outcome, cuDeviceGetAttribute, &limits->local_bytes,
         CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, device);
    if (!outcome.status) outcome = read_architecture(device, &limits->architecture);
    base->memory_bytes = (int64_t)link->largest_buffer;
    base->has_float64 = base->accelerator = true;
    snprintf(base->description, sizeof base->description, "%s, compute capability %d.%d", name,
             limits->architecture / 10, limits->architecture % 10);
    return outcome;
}

/* The stream is a blocking one, so it is ordered with the default stream, where most programs and
 * PyTorch work unless they are told otherwise. */
gpu_outcome gpu_cuda_open(gpu_link *link) {
    gpu_outcome outcome = GPU_DONE;
    CUdevice device = 0;
    THEN(outcome, cuDeviceGet, &device, link->device.base.ordinal);
    THEN(outcome, cuDevicePrimaryCtxRetain, (CUcontext *)&link->native.context, device);
    if (outcome.status) return outcome;
    visit v = arrive(link);
    THEN(v.outcome, cuStreamCreate, (CUstream *)&link->native.queue, CU_STREAM_DEFAULT);
    outcome = depart(v);
    if (outcome.status) gpu_cu.cuDevicePrimaryCtxRelease_v2(device);
    return outcome;
}

gpu_outcome gpu_cuda_adopt(gpu_link *link) {
    if (!link->native.context) return gpu_refusal("the context is NULL");
    if ((uintptr_t)link->native.queue == GPU_CUDA_STREAM_PER_THREAD) {
        return gpu_refusal("CU_STREAM_PER_THREAD is another stream on each thread");
    }
    CUcontext owner = NULL;
    CUdevice device = 0, listed = 0;
    visit v = arrive(link);
    THEN(v.outcome, cuStreamGetCtx, link->native.queue, &owner);
    THEN(v.outcome, cuCtxGetDevice, &device);
    gpu_outcome outcome = depart(v);
    if (outcome.status) return outcome;
    if (owner != link->native.context) return gpu_refusal("the stream is of another context");
    for (int i = 0; i < device_count; i++) {
        link->device.base.ordinal = i;
        if (THEN(outcome, cuDeviceGet, &listed, i).status || listed == device) return outcome;
    }
    return gpu_refusal("the context's device is not listed");
}
