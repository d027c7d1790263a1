/* The life of device memory. The queue is in order, so a freed block can be handed out again at
 * once. Memory that leaves that order waits for an event instead: wrapped memory, which is retired
 * here and then goes back to its owner, and exported memory (exports.c). */
#include "gpu/runtime/memory.h"

#include "gpu/runtime/state.h"

#include <inttypes.h>
#include <stdio.h>

/* A slab is made larger than its first block only up to this part of the device's memory. */
enum { SLAB_SHARE = 16 };

static void publish_cached(gpu_state *state) {
    atomic_store_explicit(&gpu_base(state)->counters[TN_COUNTER_BYTES_CACHED],
                          (int64_t)state->slabs.idle_bytes, memory_order_relaxed);
}

/* If the wait fails the device is lost, and nothing on it will run again. */
static void free_slab(gpu_state *state, gpu_block *slab) {
    /* An opaque buffer outlives its queued uses by itself, but the wait is what bounds memory. */
    gpu_drain(state);
    gpu_slabs_remove(&state->slabs, slab);
    gpu_buffer_remove(state, slab->address);
    state->reserved -= slab->bytes;
    gpu_record_free(&state->slabs, slab);
}

static void keep_at_most(gpu_state *state, size_t keep) {
    while (state->slabs.idle_bytes > keep) free_slab(state, TAILQ_FIRST(&state->slabs.idle));
    publish_cached(state);
}

void gpu_recycle(gpu_state *state, gpu_block *block) {
    gpu_block *slab = gpu_slabs_give(&state->slabs, block);
    if (!slab) return;
    const size_t limit = gpu_cache_limit(state);
    if (slab->bytes > limit) free_slab(state, slab);
    keep_at_most(state, limit);
}

bool gpu_make_room(gpu_state *state) {
    const size_t before = state->reserved;
    gpu_exports_collect(state, true);
    gpu_tables_limit(state, 0, 0);
    keep_at_most(state, 0);
    return state->reserved < before;
}

bool gpu_lock_and_make_room(gpu_state *state) {
    os_lock_take(&state->lock);
    const bool made = gpu_make_room(state);
    gpu_unlock(state);
    return made;
}

bool gpu_native_make_room(tn_device *device) { return gpu_make_room(gpu_state_of(device)); }

/* ---- Retirement of wrapped memory */

/* Returns whether it is worth looking for memory that is out of use. */
static bool retire(gpu_state *state, gpu_block *block) {
    const gpu_block *last = TAILQ_LAST(&state->retired, gpu_block_queue);
    /* Thousands of wrapped inputs, released together, need only one event. */
    const bool follows = last && last->commands == state->queued;
    block->event = NULL;
    block->commands = state->queued;
    if (!follows && state->finished < state->queued &&
        state->driver->mark(&state->link, false, &block->event).status) {
        gpu_drain(state);
    }
    TAILQ_INSERT_TAIL(&state->retired, block, in_queue);
    return !follows;
}

static bool out_of_use(gpu_state *state, gpu_block *block, bool wait) {
    if (block->commands > state->finished) return gpu_pass_event(state, &block->event, wait);
    if (block->event) state->driver->forget(&state->link, block->event);
    return true;
}

/* Gives up the lock round each callback, which may call anything. */
static void collect(gpu_state *state, bool wait) {
    for (gpu_block *block;
         (block = TAILQ_FIRST(&state->retired)) && out_of_use(state, block, wait);) {
        TAILQ_REMOVE(&state->retired, block, in_queue);
        const gpu_block gone = *block;
        if (!state->driver->flat) gpu_buffer_remove(state, gone.address);
        gpu_record_free(&state->slabs, block);
        if (!gone.release) continue;
        gpu_unlock(state);
        gone.release(gone.context);
        os_lock_take(&state->lock);
    }
    gpu_exports_collect(state, wait);
}

void gpu_unlock_and_collect(gpu_state *state) {
    collect(state, false);
    gpu_unlock(state);
}

/* ---- Allocation */

static gpu_block *take(gpu_state *state, size_t bytes) {
    return state->separate_buffers ? NULL : gpu_slabs_take(&state->slabs, bytes);
}

static gpu_outcome new_slab(gpu_state *state, size_t slab_bytes, size_t bytes, gpu_block **block) {
    tn_device *device = gpu_base(state);
    /* A driver that allocates lazily, or from the host's memory, would agree to anything. */
    if (slab_bytes > (size_t)device->memory_bytes - state->reserved) {
        return (gpu_outcome){"the device is full", 0, TN_ERROR_MEMORY};
    }
    gpu_block *slab = gpu_record_new(&state->slabs);
    if (!slab) return GPU_NO_HOST_MEMORY;
    core_count(device, TN_COUNTER_ALLOCATIONS, 1);
    void *buffer = NULL;
    gpu_outcome outcome = state->driver->allocate(&state->link, slab_bytes, &buffer);
    if (!outcome.status) outcome = gpu_buffer_add(state, buffer, &slab->address);
    if (outcome.status) {
        gpu_record_free(&state->slabs, slab);
        return outcome;
    }
    slab->bytes = slab_bytes;
    state->reserved += slab_bytes;
    *block = gpu_slabs_add(&state->slabs, slab, bytes);
    return GPU_DONE;
}

static CORE_NOINLINE gpu_outcome grow(gpu_state *state, size_t bytes, gpu_block **block) {
    const int64_t largest = (int64_t)state->link.largest_buffer;
    /* A slab above the cache limit would be freed, and made again, in every turn of a loop. */
    const int64_t most =
        core_min((int64_t)gpu_cache_limit(state), gpu_base(state)->memory_bytes / SLAB_SHARE);
    const int64_t advice = (int64_t)gpu_slabs_advice(&state->slabs, bytes, (size_t)most);
    const size_t slab_bytes = state->separate_buffers ? bytes : (size_t)core_min(advice, largest);
    const gpu_outcome outcome = new_slab(state, slab_bytes, bytes, block);
    if (outcome.status != TN_ERROR_MEMORY) return outcome;

    collect(state, true);
    gpu_tables_limit(state, 0, 0);
    *block = take(state, bytes);
    keep_at_most(state, 0);
    return *block ? GPU_DONE : new_slab(state, bytes, bytes, block);
}

static CORE_COLD tn_status fail_to_allocate(gpu_state *state, size_t bytes, gpu_outcome outcome) {
    const tn_device *device = gpu_base(state);
    char doing[128];
    snprintf(doing, sizeof doing, "no room for %zu bytes, with %" PRId64 " of %" PRId64 " in use",
             bytes, (int64_t)device->counters[TN_COUNTER_BYTES_IN_USE], device->memory_bytes);
    return gpu_report_in(state, outcome.status == TN_ERROR_MEMORY ? doing : "", outcome, "");
}

tn_status gpu_allocate(tn_device *device, size_t bytes, core_memory *memory) {
    gpu_state *state = gpu_state_of(device);
    if (bytes > state->link.largest_buffer) {
        return core_fail(TN_ERROR_MEMORY, "%s: no room for %zu bytes; one buffer holds at most %zu",
                         device->name, bytes, state->link.largest_buffer);
    }
    if (gpu_lock(state)) return core_failed();
    gpu_exports_limit(state);
    collect(state, false);
    const size_t rounded = state->separate_buffers
                               ? bytes
                               : (bytes + GPU_ALIGNMENT - 1) / GPU_ALIGNMENT * GPU_ALIGNMENT;
    gpu_block *block = take(state, rounded);
    while (!block && gpu_exports_reclaim(state, rounded)) block = take(state, rounded);
    const gpu_outcome outcome = block ? GPU_DONE : grow(state, rounded, &block);
    publish_cached(state);
    gpu_unlock(state);
    if (outcome.status) return fail_to_allocate(state, bytes, outcome);
    core_count(device, TN_COUNTER_BYTES_IN_USE, (int64_t)bytes);
    *memory = (core_memory){.address = block->address, .bytes = bytes, .record = block};
    return TN_OK;
}

void gpu_free(tn_device *device, const core_memory *memory) {
    gpu_state *state = gpu_state_of(device);
    gpu_block *block = memory->record;
    if (!block || *state->forked) return;
    os_lock_take(&state->lock);
    if (!block->wrapped) core_count(device, TN_COUNTER_BYTES_IN_USE, -(int64_t)memory->bytes);
    if (block->wrapped) {
        if (retire(state, block)) collect(state, false);
    } else if (block->exported) {
        gpu_exports_add(state, block);
        gpu_exports_collect(state, false);
    } else {
        gpu_recycle(state, block);
    }
    gpu_unlock(state);
}

tn_status gpu_trim(tn_device *device, int64_t keep) {
    gpu_state *state = gpu_state_of(device);
    if (!state->open) return TN_OK;
    if (gpu_lock(state)) return core_failed();
    collect(state, keep == 0);
    if (keep == 0) gpu_tables_limit(state, 0, 0);
    keep_at_most(state, (size_t)keep);
    if (keep == 0) {
        gpu_staging_trim(state);
        gpu_slabs_shed(&state->slabs);
    }
    gpu_unlock(state);
    return TN_OK;
}

void gpu_limit_cache(gpu_state *state) {
    os_lock_take(&state->lock);
    keep_at_most(state, gpu_cache_limit(state));
    gpu_exports_limit(state);
    gpu_unlock(state);
}

/* ---- Other owners */

tn_status gpu_wrap(tn_device *device, const tn_memory *foreign, core_memory *memory) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return core_failed();
    gpu_block *block = gpu_record_new(&state->slabs);
    gpu_outcome outcome = block ? GPU_DONE : GPU_NO_HOST_MEMORY;
    char *address = NULL;
    gpu_place place = {0};
    if (block) {
        outcome = state->driver->locate(&state->link, foreign, &place);
        if (!outcome.status) outcome = gpu_buffer_add(state, place.buffer, &address);
    }
    if (!outcome.status) {
        *block = (gpu_block){.address = (char *)((uintptr_t)address + place.offset),
                             .bytes = foreign->bytes,
                             .wrapped = true,
                             .handle = foreign->handle,
                             .release = foreign->release,
                             .context = foreign->context};
        *memory =
            (core_memory){block->address, block->bytes, block, block->release, block->context};
    } else if (block) {
        gpu_record_free(&state->slabs, block);
    }
    gpu_unlock(state);
    return outcome.status ? gpu_report_in(state, "cannot wrap the handle", outcome, "") : TN_OK;
}

tn_status gpu_describe(tn_device *device, const core_memory *memory, const char *first,
                       tn_memory *foreign) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return core_failed();
    gpu_block *block = memory->record;
    gpu_place place = {block->handle, 0};
    if (!block->wrapped) {
        block->exported = true;
        place = gpu_place_of(state, memory->address);
    }
    gpu_unlock(state);
    foreign->handle = place.buffer;
    foreign->bytes = place.offset + memory->bytes;
    foreign->byte_offset = place.offset + (size_t)(first - memory->address);
    return TN_OK;
}
