/* Constant tables that stay on a device between calls, such as a transform's twiddle factors. The
 * cache is bounded in number and in bytes, and the table used longest ago goes first. All that are
 * not held go when the device is trimmed or full. They do not count as bytes in use. */
#ifndef TENON_GPU_RUNTIME_TABLES_H
#define TENON_GPU_RUNTIME_TABLES_H

#include "gpu/runtime/limits.h"

typedef struct gpu_table {
    core_memory memory;
    const void *notes; /* its maker's, on the host */
    /* The rest is the cache's. */
    struct gpu_table *older;
    uint64_t key;
    int64_t holders;
} gpu_table;

/* Holds the table that has this key, if there is one. `*table` is NULL otherwise. */
tn_status gpu_table_find(tn_device *device, uint64_t key, gpu_table **table);
/* Takes over memory from gpu_allocate, whose filling is queued, and copies the notes. The table is
 * held. If it fails, it frees the memory and returns NULL. */
gpu_table *gpu_table_add(tn_device *device, uint64_t key, const core_memory *memory,
                         const void *notes, size_t note_bytes);
/* Call it as soon as the last use is queued. */
void gpu_table_drop(tn_device *device, gpu_table *table);

#endif
