/* The CUDA driver's memory, events and launches. Each call leaves the thread's current context and
 * its capture mode as it found them. */
#include "gpu/drivers/cuda.h"

#include "gpu/drivers/nvrtc.h"

#include <stdlib.h>

static CUdeviceptr pointer_to(gpu_place place) { return (uintptr_t)place.buffer + place.offset; }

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
        gpu_cu.cuCtxEnablePeerAccess(other, 0);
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
    const bool whole = others && gpu_cu.cuCtxRecordEvent;
    if (whole) THEN(v.outcome, cuCtxRecordEvent, link->native.context, made);
    /* A context that cannot be recorded at all is treated as an older driver's. */
    if (!whole || (v.outcome.status && v.outcome.code != CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)) {
        v.outcome = outcome_of("cuEventRecord", gpu_cu.cuEventRecord(made, link->native.queue));
    }
    if (v.outcome.status) {
        gpu_cu.cuEventDestroy_v2(made);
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
        gpu_cu.cuModuleUnload(module);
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
    .start = gpu_cuda_start,
    .probe = gpu_cuda_probe,
    .explain = gpu_cuda_explain,
    .open = gpu_cuda_open,
    .adopt = gpu_cuda_adopt,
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
