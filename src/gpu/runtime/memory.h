/* A device's memory: arrays and scratch space, and the way there through pinned host memory. Every
 * function may be called from any thread, records its failure and keeps the counters. */
#ifndef TENON_GPU_RUNTIME_MEMORY_H
#define TENON_GPU_RUNTIME_MEMORY_H

#include "gpu/runtime/limits.h"

/* Sets memory->address, aligned to GPU_ALIGNMENT. bytes is positive. No call reaches the driver
 * when the device is warm. */
tn_status gpu_allocate(tn_device *device, size_t bytes, core_memory *memory);
/* Call it as soon as the last use is queued: the memory is reused in queue order. A zeroed
 * core_memory is fine. */
void gpu_free(tn_device *device, const core_memory *memory);

enum { GPU_ALIGNMENT = 64 };

/* Contiguous pinned host memory, in which a table is built in place. */
typedef struct {
    char *host; /* aligned to GPU_ALIGNMENT; ordinary cached memory, which may be read back */
    void *record;
} gpu_stage;

/* It waits only if a great deal of earlier staging is still queued. A thread holds one stage at a
 * time, and ends it with exactly one of the next two functions. */
tn_status gpu_stage_begin(tn_device *device, size_t bytes, gpu_stage *stage);
/* Queues one transfer of the first `bytes`, and does not wait. It ends the stage even if it fails.
 */
tn_status gpu_stage_send(tn_device *device, gpu_stage *stage, char *to, size_t bytes);
void gpu_stage_cancel(tn_device *device, gpu_stage *stage);

/* As in core_backend. */
tn_status gpu_upload(tn_device *device, char *to, size_t bytes, core_stream *produce,
                     void *context);
tn_status gpu_download(tn_device *device, const char *from, size_t bytes, core_stream *consume,
                       void *context);
tn_status gpu_copy_in(tn_device *device, char *to, const char *host, size_t bytes);
tn_status gpu_copy_out(tn_device *device, char *host, const char *from, size_t bytes);
tn_status gpu_copy_across(tn_device *device, char *to, tn_device *source, const char *from,
                          size_t bytes);

#endif
