/* Turns a driver's buffers into addresses and back. On CUDA an address is the device pointer. Where
 * handles are opaque it is a buffer's number above a 40-bit offset. One handle always gets one
 * number, and a sub-buffer that of its parent, so views and overlap are the same arithmetic
 * everywhere, across wrapped arrays too. */
#include "gpu/runtime/state.h"
#include "os/containers.h"

#include <stdlib.h>

/* Addresses stay below 2^63, so that their differences fit a signed number. */
enum { MOST_BUFFERS = 1 << (63 - GPU_OFFSET_BITS), FIRST_CAPACITY = 64 };

typedef struct {
    void *handle;
    uint32_t number, references;
} known_buffer;

struct gpu_buffer_slot {
    known_buffer *buffer;
    uint32_t next_unused;
};

static int by_handle(const void *a, const void *b) {
    const uintptr_t x = (uintptr_t)((const known_buffer *)a)->handle;
    const uintptr_t y = (uintptr_t)((const known_buffer *)b)->handle;
    return (x > y) - (x < y);
}

static bool reserve_slot(gpu_buffers *buffers) {
    if (buffers->first_unused || buffers->count + 1 < buffers->capacity) return true;
    const uint32_t capacity = buffers->capacity ? 2 * buffers->capacity : FIRST_CAPACITY;
    if (capacity > MOST_BUFFERS) return false;
    struct gpu_buffer_slot *slots = realloc(buffers->slots, capacity * sizeof *slots);
    if (!slots) return false;
    buffers->slots = slots;
    buffers->capacity = capacity;
    return true;
}

static known_buffer *enrol(gpu_buffers *buffers, void *handle) {
    known_buffer *const *found =
        tfind(&(known_buffer){.handle = handle}, &buffers->by_handle, by_handle);
    if (found) return *found;

    known_buffer *buffer = reserve_slot(buffers) ? malloc(sizeof *buffer) : NULL;
    if (!buffer) return NULL;
    *buffer = (known_buffer){.handle = handle, .number = buffers->first_unused};
    if (!tsearch(buffer, &buffers->by_handle, by_handle)) {
        free(buffer);
        return NULL;
    }
    if (buffer->number) {
        buffers->first_unused = buffers->slots[buffer->number].next_unused;
    } else {
        buffer->number = ++buffers->count;
    }
    buffers->slots[buffer->number].buffer = buffer;
    return buffer;
}

gpu_outcome gpu_buffer_add(gpu_state *state, void *buffer, char **address) {
    if (state->driver->flat) {
        *address = buffer;
        return GPU_DONE;
    }
    known_buffer *known = enrol(&state->buffers, buffer);
    if (!known) {
        state->driver->free(&state->link, buffer);
        return GPU_NO_HOST_MEMORY;
    }
    known->references++;
    *address = (char *)((uintptr_t)known->number << GPU_OFFSET_BITS);
    return GPU_DONE;
}

void gpu_buffer_remove(gpu_state *state, char *address) {
    if (state->driver->flat) {
        state->driver->free(&state->link, address);
        return;
    }
    gpu_buffers *buffers = &state->buffers;
    struct gpu_buffer_slot *slot = &buffers->slots[gpu_buffer_of(gpu_base(state), address)];
    known_buffer *known = slot->buffer;
    state->driver->free(&state->link, known->handle);
    if (--known->references > 0) return;
    tdelete(known, &buffers->by_handle, by_handle);
    *slot = (struct gpu_buffer_slot){.next_unused = buffers->first_unused};
    buffers->first_unused = known->number;
    free(known);
}

void *const *gpu_buffer_handle(gpu_state *state, const char *address) {
    static void *const none = NULL;
    const uint32_t number = gpu_buffer_of(gpu_base(state), address);
    return number ? &state->buffers.slots[number].buffer->handle : &none;
}

gpu_place gpu_place_of(gpu_state *state, const char *address) {
    if (state->driver->flat) return (gpu_place){(void *)address, 0};
    return (gpu_place){*gpu_buffer_handle(state, address), gpu_offset_of(gpu_base(state), address)};
}

void *gpu_native_buffer(tn_device *device, const char *address) {
    return gpu_place_of(gpu_state_of(device), address).buffer;
}
