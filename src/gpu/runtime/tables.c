/* A device's tables are a list under its lock, with the one used last in front. */
#include "gpu/runtime/tables.h"

#include "gpu/runtime/memory.h"
#include "gpu/runtime/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TABLES = 64, /* more lengths than a program's loop has, and still a short search */
    MEMORY_SHARE = 32 /* the tables take at most this part of the device's memory */
};

void gpu_tables_limit(gpu_state *state, int count, size_t bytes) {
    for (gpu_table **link = &state->tables, *table; (table = *link);) {
        const bool fits = count > 0 && table->memory.bytes <= bytes;
        if (fits) {
            count--;
            bytes -= table->memory.bytes;
        }
        if (fits || table->holders) {
            link = &table->older;
            continue;
        }
        *link = table->older;
        gpu_recycle(state, table->memory.record);
        free(table);
    }
}

tn_status gpu_table_find(tn_device *device, uint64_t key, gpu_table **table) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return core_failed();
    gpu_table **link = &state->tables;
    while (*link && (*link)->key != key) link = &(*link)->older;
    gpu_table *found = *table = *link;
    if (found) {
        found->holders++;
        *link = found->older;
        found->older = state->tables;
        state->tables = found;
    }
    gpu_unlock(state);
    return TN_OK;
}

/* If two threads add one key, the earlier table is never found again, and goes in its turn. */
gpu_table *gpu_table_add(tn_device *device, uint64_t key, const core_memory *memory,
                         const void *notes, size_t note_bytes) {
    gpu_state *state = gpu_state_of(device);
    gpu_table *table = malloc(sizeof *table + note_bytes);
    if (!table) {
        gpu_free(device, memory);
        gpu_report(state, GPU_NO_HOST_MEMORY);
        return NULL;
    }
    memcpy(table + 1, notes, note_bytes);
    core_count(device, TN_COUNTER_BYTES_IN_USE, -(int64_t)memory->bytes);
    os_lock_take(&state->lock);
    *table = (gpu_table){*memory, table + 1, state->tables, key, 1};
    state->tables = table;
    gpu_unlock(state);
    return table;
}

void gpu_table_drop(tn_device *device, gpu_table *table) {
    gpu_state *state = gpu_state_of(device);
    os_lock_take(&state->lock);
    table->holders--;
    gpu_tables_limit(state, MOST_TABLES, (size_t)device->memory_bytes / MEMORY_SHARE);
    gpu_unlock(state);
}
