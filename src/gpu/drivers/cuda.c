/* The CUDA driver API. Listed devices use the primary context, which the CUDA runtime and the
 * libraries on it share. Each call leaves the thread's current context as it found it. */
#include "gpu/drivers/driver.h"

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/declare.h"
#include "gpu/drivers/nvrtc.h"
#include "os/libraries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GPU_CUDA_TYPES(GPU_DECLARE_TYPE)
GPU_CUDA_CONSTANTS(GPU_DECLARE_CONSTANT)

typedef struct {
    GPU_CUDA_FUNCTIONS(GPU_DECLARE_POINTER)
    GPU_CUDA_OPTIONAL_FUNCTIONS(GPU_DECLARE_POINTER)
} api;

enum {
    OLDEST_DRIVER = 11020,
    /* What every architecture takes. Newer ones take more, but a launch copies it all. */
    ARGUMENT_BYTES = 4096
};

static api cu;
static int driver_version, device_count;

static gpu_outcome outcome_of(const char *function, CUresult result) {
    if (CORE_LIKELY(result == CUDA_SUCCESS)) return GPU_DONE;
    return (gpu_outcome){function, (int)result,
                         result == CUDA_ERROR_OUT_OF_MEMORY ? TN_ERROR_MEMORY : TN_ERROR_DEVICE};
}

/* Makes the call unless `outcome` is a failure already, and keeps the first failure there. */
#define THEN(outcome, function, ...)                                                               \
    ((outcome) = (outcome).status ? (outcome) : outcome_of(#function, cu.function(__VA_ARGS__)))

/* A stretch of calls with the device's context current. */
typedef struct {
    gpu_outcome outcome;
    bool pushed, relaxed;
    unsigned capture_mode; /* the thread's own, while it is relaxed */
} visit;

static visit arrive(const gpu_link *link) {
    visit v = {0};
    CUcontext current = NULL;
    if (!cu.cuCtxGetCurrent(&current) && current == link->native.context) return v;
    v.pushed = !THEN(v.outcome, cuCtxPushCurrent_v2, link->native.context).status;
    return v;
}

/* While any stream is being captured into a graph, a call that allocates, frees or waits ends the
 * capture, unless its thread declares that the call has nothing to do with it. */
static visit arrive_relaxed(const gpu_link *link) {
    visit v = arrive(link);
    v.capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    v.relaxed = !v.outcome.status && !cu.cuThreadExchangeStreamCaptureMode(&v.capture_mode);
    return v;
}

static gpu_outcome depart(visit v) {
    CUcontext popped = NULL;
    if (v.relaxed) cu.cuThreadExchangeStreamCaptureMode(&v.capture_mode);
    if (v.pushed) cu.cuCtxPopCurrent_v2(&popped);
    return v.outcome;
}

static CUdeviceptr pointer_to(gpu_place place) { return (uintptr_t)place.buffer + place.offset; }

/* ---- Devices */

static void explain(int code, char *words, size_t size) {
    const char *name = NULL, *meaning = NULL;
    if (cu.cuGetErrorName((CUresult)code, &name) || cu.cuGetErrorString((CUresult)code, &meaning)) {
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

static size_t start(char detail[GPU_DETAIL_BYTES]) {
    static const gpu_symbol symbols[] = {GPU_CUDA_FUNCTIONS(GPU_DECLARE_SYMBOL)};
    static const char *const files[] = {OS_CUDA_FILES, NULL};
    void *library = gpu_library_load(
        &(gpu_library){"cuda", files, NULL, symbols, CORE_COUNT(symbols)}, &cu, detail);
    if (!library) return 0;
    *(void **)&cu.cuCtxRecordEvent = os_library_symbol(library, "cuCtxRecordEvent");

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
        explain(outcome.code, words, sizeof words);
        snprintf(end, room, ": %s failed with %s", outcome.what, words);
        return 0;
    }
    const bool too_old = driver_version < OLDEST_DRIVER;
    snprintf(end, room, ", CUDA %d.%d%s%s", driver_version / 1000, driver_version % 1000 / 10,
             too_old ? ", but 11.2 is needed" : "", device_count ? "" : ", with no device");
    return too_old ? 0 : (size_t)device_count;
}

static gpu_outcome probe(gpu_link *link) {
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
static gpu_outcome open_device(gpu_link *link) {
    gpu_outcome outcome = GPU_DONE;
    CUdevice device = 0;
    THEN(outcome, cuDeviceGet, &device, link->device.base.ordinal);
    THEN(outcome, cuDevicePrimaryCtxRetain, (CUcontext *)&link->native.context, device);
    if (outcome.status) return outcome;
    visit v = arrive(link);
    THEN(v.outcome, cuStreamCreate, (CUstream *)&link->native.queue, CU_STREAM_DEFAULT);
    outcome = depart(v);
    if (outcome.status) cu.cuDevicePrimaryCtxRelease_v2(device);
    return outcome;
}

static gpu_outcome adopt(gpu_link *link) {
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

/* CUDA counts no references to a context or a stream. */
static void abandon(gpu_link *link) { (void)link; }

static gpu_outcome enter(gpu_link *link) {
    const visit v = arrive(link);
    link->pushed = v.pushed;
    return v.outcome;
}

static void leave(gpu_link *link) { depart((visit){.pushed = link->pushed}); }

/* ---- Memory */

static gpu_outcome allocate(gpu_link *link, size_t bytes, void **buffer) {
    visit v = arrive_relaxed(link);
    CUdeviceptr pointer = 0;
    THEN(v.outcome, cuMemAlloc_v2, &pointer, bytes);
    *buffer = (void *)(uintptr_t)pointer;
    return depart(v);
}

static void free_buffer(gpu_link *link, void *buffer) {
    visit v = arrive_relaxed(link);
    THEN(v.outcome, cuMemFree_v2, (uintptr_t)buffer);
    depart(v);
}

static gpu_outcome locate(gpu_link *link, const tn_memory *foreign, gpu_place *place) {
    const CUdeviceptr given = (uintptr_t)foreign->handle;
    CUdeviceptr pointer = 0, first = 0;
    size_t bytes = 0;
    visit v = arrive(link);
    THEN(v.outcome, cuPointerGetAttribute, &pointer, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, given);
    /* Not every kind of memory has a range. */
    gpu_outcome range = v.outcome;
    THEN(range, cuPointerGetAttribute, &first, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, given);
    THEN(range, cuPointerGetAttribute, &bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, given);
    const gpu_outcome outcome = depart(v);
    if (outcome.code == CUDA_ERROR_INVALID_VALUE) {
        return gpu_refusal("it does not point to memory that this device can reach");
    }
    if (!range.status && given - first < bytes && foreign->bytes > bytes - (given - first)) {
        return gpu_refusal("its allocation ends before the bytes that were stated");
    }
    *place = (gpu_place){(void *)(uintptr_t)pointer, 0};
    return outcome;
}

static gpu_outcome pin(gpu_link *link, size_t bytes, void **pinned, char **host) {
    visit v = arrive_relaxed(link);
    THEN(v.outcome, cuMemHostAlloc, pinned, bytes, 0);
    *host = *pinned;
    return depart(v);
}

static void unpin(gpu_link *link, void *pinned, char *host) {
    (void)pinned;
    visit v = arrive_relaxed(link);
    THEN(v.outcome, cuMemFreeHost, host);
    depart(v);
}

static bool is_pinned(gpu_link *link, const char *host, size_t bytes) {
    const CUdeviceptr given = (uintptr_t)host;
    unsigned kind = 0;
    CUdeviceptr first = 0;
    size_t size = 0;
    visit v = arrive(link);
    THEN(v.outcome, cuPointerGetAttribute, &kind, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, given);
    THEN(v.outcome, cuPointerGetAttribute, &first, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, given);
    THEN(v.outcome, cuPointerGetAttribute, &size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, given);
    return !depart(v).status && kind == CU_MEMORYTYPE_HOST && given - first < size &&
           bytes <= size - (given - first);
}

/* Where two GPUs have no link, the driver itself goes through the host, and in queue order. */
static bool reaches(const gpu_link *link, const gpu_link *source) {
    (void)link, (void)source;
    return true;
}

static gpu_outcome copy(gpu_link *link, gpu_place to, const gpu_link *source, gpu_place from,
                        size_t bytes) {
    visit v = arrive_relaxed(link);
    CUcontext own = link->native.context, other = source->native.context;
    const int ordinal = source->device.base.ordinal;
    const uint64_t peer = UINT64_C(1) << ordinal % 64;
    if (!v.outcome.status && ordinal != link->device.base.ordinal && !(link->peers & peer)) {
        /* It fails if there is no link, or if another library has asked already. */
        cu.cuCtxEnablePeerAccess(other, 0);
        link->peers |= peer;
    }
    if (own == other) {
        THEN(v.outcome, cuMemcpyDtoDAsync_v2, pointer_to(to), pointer_to(from), bytes,
             link->native.queue);
    } else {
        THEN(v.outcome, cuMemcpyPeerAsync, pointer_to(to), own, pointer_to(from), other, bytes,
             link->native.queue);
    }
    return depart(v);
}

static gpu_outcome upload(gpu_link *link, gpu_place to, const char *host, size_t bytes) {
    visit v = arrive(link);
    THEN(v.outcome, cuMemcpyHtoDAsync_v2, pointer_to(to), host, bytes, link->native.queue);
    return depart(v);
}

static gpu_outcome download(gpu_link *link, char *host, gpu_place from, size_t bytes) {
    visit v = arrive(link);
    THEN(v.outcome, cuMemcpyDtoHAsync_v2, host, pointer_to(from), bytes, link->native.queue);
    return depart(v);
}

/* ---- Order */

static gpu_outcome mark(gpu_link *link, bool others, void **event) {
    CUevent made = NULL;
    visit v = arrive(link);
    if (THEN(v.outcome, cuEventCreate, &made, CU_EVENT_DISABLE_TIMING).status) return depart(v);
    const bool whole = others && cu.cuCtxRecordEvent;
    if (whole) THEN(v.outcome, cuCtxRecordEvent, link->native.context, made);
    /* A context that cannot be recorded at all is treated as an older driver's. */
    if (!whole || (v.outcome.status && v.outcome.code != CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)) {
        v.outcome = outcome_of("cuEventRecord", cu.cuEventRecord(made, link->native.queue));
    }
    if (v.outcome.status) {
        cu.cuEventDestroy_v2(made);
    } else {
        *event = made;
    }
    return depart(v);
}

static gpu_outcome poll_event(gpu_link *link, void *event, bool *done) {
    visit v = arrive_relaxed(link);
    *done = !THEN(v.outcome, cuEventQuery, event).status;
    if (v.outcome.code == CUDA_ERROR_NOT_READY) v.outcome = GPU_DONE;
    return depart(v);
}

static gpu_outcome wait_event(gpu_link *link, void *event) {
    visit v = arrive_relaxed(link);
    THEN(v.outcome, cuEventSynchronize, event);
    return depart(v);
}

static void forget(gpu_link *link, void *event) {
    visit v = arrive(link);
    THEN(v.outcome, cuEventDestroy_v2, event);
    depart(v);
}

static gpu_outcome finish(gpu_link *link) {
    visit v = arrive_relaxed(link);
    THEN(v.outcome, cuStreamSynchronize, link->native.queue);
    return depart(v);
}

static gpu_outcome hold(gpu_link *link, void *event) {
    visit v = arrive(link);
    THEN(v.outcome, cuStreamWaitEvent, link->native.queue, event, 0);
    return depart(v);
}

/* The context is current for the wait too, since it says whose default stream NULL is. */
static gpu_outcome precede(gpu_link *link, void *queue) {
    void *event = NULL;
    visit v = arrive(link);
    if (!v.outcome.status) v.outcome = mark(link, false, &event);
    THEN(v.outcome, cuStreamWaitEvent, queue, event, 0);
    if (event) forget(link, event);
    return depart(v);
}

static gpu_outcome follow(gpu_link *link, void *queue) {
    CUevent event = NULL;
    visit v = arrive(link);
    THEN(v.outcome, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    THEN(v.outcome, cuEventRecord, event, queue);
    THEN(v.outcome, cuStreamWaitEvent, link->native.queue, event, 0);
    if (event) forget(link, event);
    return depart(v);
}

/* ---- Kernels */

static gpu_outcome identify(gpu_link *link, gpu_text *identity) {
    return gpu_nvrtc_identify(link->device.limits.architecture, identity);
}

static gpu_outcome load(gpu_link *link, gpu_binary binary, const char *entry,
                        gpu_program *program) {
    CUmodule module = NULL;
    CUfunction function = NULL;
    visit v = arrive_relaxed(link);
    if (THEN(v.outcome, cuModuleLoadData, &module, binary.data).status) return depart(v);
    if (THEN(v.outcome, cuModuleGetFunction, &function, module, entry).status) {
        cu.cuModuleUnload(module);
    }
    /* The compiler keeps to the launch bounds, with fewer registers if need be. */
    *program = (gpu_program){module, function, link->device.limits.group_size};
    return depart(v);
}

static gpu_outcome compile(gpu_link *link, const char *source, const char *entry,
                           gpu_program *program, gpu_binary *binary, gpu_text *log) {
    gpu_binary image = {0};
    gpu_outcome outcome = gpu_nvrtc_compile(link->device.limits.architecture, source, &image, log);
    if (!outcome.status) outcome = load(link, image, entry, program);
    if (binary && !outcome.status) {
        *binary = image;
    } else {
        free(image.data);
    }
    return outcome;
}

static void unload(gpu_link *link, gpu_program program) {
    visit v = arrive_relaxed(link);
    THEN(v.outcome, cuModuleUnload, program.module);
    depart(v);
}

static gpu_outcome launch(gpu_link *link, gpu_program program, uint32_t groups, uint32_t group_size,
                          size_t count, const void **values, const size_t *sizes) {
    (void)count, (void)sizes;
    visit v = arrive(link);
    THEN(v.outcome, cuLaunchKernel, program.function, groups, 1, 1, group_size, 1, 1, 0,
         link->native.queue, (void **)values, NULL);
    return depart(v);
}

const gpu_driver gpu_cuda_driver = {
    .name = "cuda",
    .dialect = "GPU_CUDA",
    .flat = true,
    .marks_disturb = true,
    .start = start,
    .probe = probe,
    .explain = explain,
    .open = open_device,
    .adopt = adopt,
    .abandon = abandon,
    .enter = enter,
    .leave = leave,
    .allocate = allocate,
    .free = free_buffer,
    .locate = locate,
    .pin = pin,
    .unpin = unpin,
    .is_pinned = is_pinned,
    .reaches = reaches,
    .copy = copy,
    .upload = upload,
    .download = download,
    .mark = mark,
    .poll = poll_event,
    .wait = wait_event,
    .forget = forget,
    .finish = finish,
    .hold = hold,
    .precede = precede,
    .follow = follow,
    .identify = identify,
    .compile = compile,
    .load = load,
    .unload = unload,
    .launch = launch,
};
