/* The OpenCL driver's memory, events and launches. Each command is flushed, since a driver may
 * otherwise hold it back until the host waits. */
#include "gpu/drivers/opencl.h"

#include <string.h>

/* The widest access that kernels make on the strength of an offset's low bits. */
enum { ACCESS_ALIGNMENT = 16 };

static gpu_outcome flushed(const gpu_link *link, gpu_outcome outcome) {
    return THEN(outcome, clFlush, link->native.queue);
}

/* ---- Memory */

/* A driver may put off finding the memory until a command uses the buffer. The migration is such a
 * command, so that a full device is noticed here, where cached slabs can make room. */
static gpu_outcome allocate(gpu_link *link, size_t bytes, void **buffer) {
    gpu_outcome outcome = GPU_DONE;
    cl_mem made = NULL;
    THEN_MAKE(outcome, made, clCreateBuffer, link->native.context, CL_MEM_READ_WRITE, bytes, NULL);
    THEN(outcome, clEnqueueMigrateMemObjects, link->native.queue, 1, &made,
         CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (outcome.code == CL_OUT_OF_RESOURCES || outcome.code == CL_INVALID_BUFFER_SIZE) {
        outcome.status = TN_ERROR_MEMORY;
    }
    if (outcome.status && made) gpu_cl.clReleaseMemObject(made);
    *buffer = made;
    return outcome;
}

static void free_buffer(gpu_link *link, void *buffer) {
    (void)link;
    gpu_cl.clReleaseMemObject(buffer);
}

/* A sub-buffer is used through its parent, so that overlap between the two is seen. */
static gpu_outcome locate(gpu_link *link, const tn_memory *foreign, gpu_place *place) {
    cl_mem buffer = foreign->handle, parent = NULL;
    if (!buffer) return gpu_refusal("it is NULL");
    gpu_outcome outcome = GPU_DONE;
    cl_uint type = 0;
    cl_context context = NULL;
    cl_bitfield flags = 0;
    size_t bytes = 0, offset = 0;
    void *host = NULL;
    THEN_READ(outcome, type, clGetMemObjectInfo, buffer, CL_MEM_TYPE);
    THEN_READ(outcome, context, clGetMemObjectInfo, buffer, CL_MEM_CONTEXT);
    THEN_READ(outcome, flags, clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
    THEN_READ(outcome, bytes, clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    THEN_READ(outcome, host, clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR);
    THEN_READ(outcome, parent, clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    THEN_READ(outcome, offset, clGetMemObjectInfo, buffer, CL_MEM_OFFSET);
    if (outcome.status) return outcome;
    if (type != CL_MEM_OBJECT_BUFFER) return gpu_refusal("it is not a buffer");
    if (context != link->native.context) return gpu_refusal("it is of another context");
    if (foreign->bytes > bytes) return gpu_refusal("it ends before the bytes that were stated");
    if (offset + bytes > gpu_offset_mask(&link->device.base))
        return gpu_refusal("it exceeds 1 TiB");
    if (flags & CL_MEM_WRITE_ONLY) return gpu_refusal("kernels may not read it");
    if ((flags & CL_MEM_READ_ONLY) && !(foreign->flags & TN_MEMORY_READ_ONLY)) {
        return gpu_refusal("it is CL_MEM_READ_ONLY, and needs TN_MEMORY_READ_ONLY");
    }
    if ((uintptr_t)host % ACCESS_ALIGNMENT != 0) {
        return gpu_refusal("its host pointer is not aligned to 16 bytes");
    }
    *place = (gpu_place){parent ? parent : buffer, offset};
    return THEN(outcome, clRetainMemObject, place->buffer);
}

/* A mapped CL_MEM_ALLOC_HOST_PTR buffer is how OpenCL gives pinned memory. The map has a queue of
 * its own, so that it does not wait for the device's. */
static gpu_outcome pin(gpu_link *link, size_t bytes, void **pinned, char **host) {
    gpu_outcome outcome = GPU_DONE;
    cl_command_queue queue = NULL;
    cl_mem buffer = NULL;
    THEN_MAKE(outcome, queue, clCreateCommandQueue, link->native.context, link->hardware, 0);
    THEN_MAKE(outcome, buffer, clCreateBuffer, link->native.context,
              CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
    THEN_MAKE(outcome, *host, clEnqueueMapBuffer, queue, buffer, CL_TRUE,
              CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL);
    if (queue) gpu_cl.clReleaseCommandQueue(queue);
    if (outcome.status && buffer) gpu_cl.clReleaseMemObject(buffer);
    *pinned = buffer;
    return outcome;
}

static void unpin(gpu_link *link, void *pinned, char *host) {
    gpu_cl.clEnqueueUnmapMemObject(link->native.queue, pinned, host, 0, NULL, NULL);
    gpu_cl.clFlush(link->native.queue);
    gpu_cl.clReleaseMemObject(pinned);
}

static gpu_outcome upload(gpu_link *link, gpu_place to, const char *host, size_t bytes) {
    gpu_outcome outcome = GPU_DONE;
    THEN(outcome, clEnqueueWriteBuffer, link->native.queue, to.buffer, CL_FALSE, to.offset, bytes,
         host, 0, NULL, NULL);
    return flushed(link, outcome);
}

static gpu_outcome download(gpu_link *link, char *host, gpu_place from, size_t bytes) {
    gpu_outcome outcome = GPU_DONE;
    THEN(outcome, clEnqueueReadBuffer, link->native.queue, from.buffer, CL_FALSE, from.offset,
         bytes, host, 0, NULL, NULL);
    return flushed(link, outcome);
}

/* Two pieces of hardware may not use one buffer at a time, and a slab is one buffer. */
static bool reaches(const gpu_link *link, const gpu_link *source) {
    return link->native.context == source->native.context && link->hardware == source->hardware;
}

static gpu_outcome copy(gpu_link *link, gpu_place to, const gpu_link *source, gpu_place from,
                        size_t bytes) {
    (void)source;
    gpu_outcome outcome = GPU_DONE;
    THEN(outcome, clEnqueueCopyBuffer, link->native.queue, from.buffer, to.buffer, from.offset,
         to.offset, bytes, 0, NULL, NULL);
    return flushed(link, outcome);
}

/* ---- Order */

static gpu_outcome mark_queue(cl_command_queue queue, cl_uint count, const cl_event *after,
                              cl_event *event) {
    gpu_outcome outcome = GPU_DONE;
    cl_event made = NULL;
    THEN(outcome, clEnqueueMarkerWithWaitList, queue, count, count ? after : NULL, &made);
    if (outcome.status) return outcome;
    if (THEN(outcome, clFlush, queue).status) {
        gpu_cl.clReleaseEvent(made);
    } else {
        *event = made;
    }
    return outcome;
}

/* The marks are chained through the followers, since a wait in the device's own queue would hold up
 * its later work. */
static gpu_outcome mark(gpu_link *link, bool others, void **event) {
    cl_event last = NULL;
    const gpu_outcome outcome = mark_queue(link->native.queue, 0, NULL, &last);
    if (outcome.status) return outcome;
    for (int i = 0; others && i < GPU_FOLLOWERS && link->followers[i]; i++) {
        cl_event both[2] = {last, NULL};
        if (mark_queue(link->followers[i], 0, NULL, &both[1]).status) continue;
        if (!mark_queue(link->followers[i], 2, both, &last).status) gpu_cl.clReleaseEvent(both[0]);
        gpu_cl.clReleaseEvent(both[1]);
    }
    *event = last;
    return GPU_DONE;
}

static gpu_outcome poll_event(gpu_link *link, void *event, bool *done) {
    (void)link;
    gpu_outcome outcome = GPU_DONE;
    cl_int progress = 0;
    THEN_READ(outcome, progress, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    *done = !outcome.status && progress == CL_COMPLETE;
    return progress < 0 ? gpu_opencl_outcome("a queued command", progress) : outcome;
}

static gpu_outcome wait_event(gpu_link *link, void *event) {
    (void)link;
    gpu_outcome outcome = GPU_DONE;
    return THEN(outcome, clWaitForEvents, 1, &(cl_event){event});
}

static void forget(gpu_link *link, void *event) {
    (void)link;
    gpu_cl.clReleaseEvent(event);
}

static gpu_outcome finish(gpu_link *link) {
    gpu_outcome outcome = GPU_DONE;
    return THEN(outcome, clFinish, link->native.queue);
}

static gpu_outcome hold(gpu_link *link, void *event) {
    gpu_outcome outcome = GPU_DONE;
    return THEN(outcome, clEnqueueBarrierWithWaitList, link->native.queue, 1, &(cl_event){event},
                NULL);
}

/* Moves the queue to the front of the followers, from which the least recent drops out. */
static void note_follower(gpu_link *link, cl_command_queue queue) {
    if (gpu_cl.clRetainCommandQueue(queue)) return;
    int at = 0;
    while (at < GPU_FOLLOWERS - 1 && link->followers[at] != queue) at++;
    if (link->followers[at]) gpu_cl.clReleaseCommandQueue(link->followers[at]);
    memmove(link->followers + 1, link->followers, (size_t)at * sizeof(void *));
    link->followers[0] = queue;
}

static gpu_outcome blame_context(gpu_outcome outcome) {
    return outcome.code == CL_INVALID_CONTEXT ? gpu_refusal("the queue is of another context")
                                              : outcome;
}

static gpu_outcome precede(gpu_link *link, void *queue) {
    if (!queue) return gpu_refusal("the queue to precede is NULL");
    cl_event event = NULL;
    gpu_outcome outcome = mark_queue(link->native.queue, 0, NULL, &event);
    if (outcome.status) return outcome;
    THEN(outcome, clEnqueueBarrierWithWaitList, queue, 1, &event, NULL);
    gpu_cl.clReleaseEvent(event);
    if (!outcome.status) note_follower(link, queue);
    return blame_context(outcome);
}

static gpu_outcome follow(gpu_link *link, void *queue) {
    if (!queue) return gpu_refusal("the queue to follow is NULL");
    cl_event event = NULL;
    gpu_outcome outcome = mark_queue(queue, 0, NULL, &event);
    if (outcome.status) return outcome;
    outcome = hold(link, event);
    gpu_cl.clReleaseEvent(event);
    return blame_context(outcome);
}

/* ---- Kernels */

static gpu_outcome launch(gpu_link *link, gpu_program program, uint32_t groups, uint32_t group_size,
                          size_t count, const void **values, const size_t *sizes) {
    gpu_outcome outcome = GPU_DONE;
    for (size_t i = 0; i < count; i++) {
        THEN(outcome, clSetKernelArg, program.function, (cl_uint)i, sizes[i], values[i]);
    }
    const size_t group = group_size, all = group * groups;
    THEN(outcome, clEnqueueNDRangeKernel, link->native.queue, program.function, 1, NULL, &all,
         &group, 0, NULL, NULL);
    return flushed(link, outcome);
}

const gpu_driver gpu_opencl_driver = {
    .name = "opencl",
    .dialect = "GPU_OPENCL",
    .finish_at_exit = true,
    .start = gpu_opencl_start,
    .probe = gpu_opencl_probe,
    .explain = gpu_opencl_explain,
    .open = gpu_opencl_open,
    .adopt = gpu_opencl_adopt,
    .abandon = gpu_opencl_abandon,
    .allocate = allocate,
    .free = free_buffer,
    .locate = locate,
    .pin = pin,
    .unpin = unpin,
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
    .identify = gpu_opencl_identify,
    .compile = gpu_opencl_compile,
    .load = gpu_opencl_load,
    .unload = gpu_opencl_unload,
    .launch = launch,
};
