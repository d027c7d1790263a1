/* Copies of one stretch of memory, which go round the staging pages where the driver can: from and
 * to host memory that a program has pinned, and between two devices. */
#include "core/pool.h"
#include "gpu/runtime/memory.h"
#include "gpu/runtime/state.h"

#include <string.h>

/* A direct upload has to wait, since the program may reuse its memory on return. Below this size
 * staging costs the host under 100 µs, and lets it run ahead of the device instead. */
enum { LEAST_DIRECT_BYTES = 1 << 20 };

static void copy_to_chunk(void *host, char *chunk, size_t offset, size_t bytes) {
    memcpy(chunk, (char *)host + offset, bytes);
}

static void copy_from_chunk(void *host, char *chunk, size_t offset, size_t bytes) {
    memcpy((char *)host + offset, chunk, bytes);
}

static bool goes_directly(gpu_state *state, const char *host, size_t bytes) {
    return bytes >= LEAST_DIRECT_BYTES && state->driver->is_pinned && state->open &&
           !*state->forked && state->driver->is_pinned(&state->link, host, bytes);
}

/* Gives up the lock. It waits after a failure too, since the copy may have been queued. */
static tn_status complete_transfer(gpu_state *state, gpu_outcome outcome) {
    state->queued++;
    if (!outcome.status) core_count(gpu_base(state), TN_COUNTER_TRANSFERS, 1);
    core_count(gpu_base(state), TN_COUNTER_WAITS, 1);
    const gpu_outcome waited = gpu_await(state, NULL, 0);
    gpu_unlock_and_collect(state);
    return gpu_report(state, outcome.status ? outcome : waited);
}

tn_status gpu_copy_in(tn_device *device, char *to, const char *host, size_t bytes) {
    gpu_state *state = gpu_state_of(device);
    if (!goes_directly(state, host, bytes))
        return gpu_upload(device, to, bytes, copy_to_chunk, (void *)host);
    if (gpu_lock(state)) return core_failed();
    return complete_transfer(
        state, state->driver->upload(&state->link, gpu_place_of(state, to), host, bytes));
}

tn_status gpu_copy_out(tn_device *device, char *host, const char *from, size_t bytes) {
    gpu_state *state = gpu_state_of(device);
    if (!goes_directly(state, host, bytes))
        return gpu_download(device, from, bytes, copy_from_chunk, host);
    if (gpu_lock(state)) return core_failed();
    return complete_transfer(
        state, state->driver->download(&state->link, host, gpu_place_of(state, from), bytes));
}

/* ---- Between devices. No thread ever holds the locks of two. */

typedef struct {
    gpu_state *state;
    gpu_place place;
} endpoint;

static tn_status find_endpoint(endpoint *end, tn_device *device, const char *address) {
    end->state = gpu_state_of(device);
    if (gpu_lock(end->state)) return core_failed();
    end->place = gpu_place_of(end->state, address);
    gpu_unlock(end->state);
    return TN_OK;
}

/* Two devices on one context can wrap the same memory. */
static bool overlap(endpoint a, endpoint b, size_t bytes) {
    if (!a.state->driver->flat && a.place.buffer != b.place.buffer) return false;
    const uintptr_t x = (uintptr_t)a.place.buffer + a.place.offset;
    const uintptr_t y = (uintptr_t)b.place.buffer + b.place.offset;
    return (x < y ? y - x : x - y) < bytes;
}

/* Makes the later work of `second` wait for what `first` holds now. */
static gpu_outcome order(gpu_state *first, gpu_state *second) {
    const gpu_driver *driver = first->driver;
    void *event = NULL;
    os_lock_take(&first->lock);
    gpu_outcome outcome = driver->mark(&first->link, false, &event);
    gpu_unlock(first);
    if (outcome.status) return outcome;
    os_lock_take(&second->lock);
    outcome = driver->hold(&second->link, event);
    second->queued++;
    gpu_unlock(second);
    driver->forget(&first->link, event);
    return outcome;
}

/* The copy runs in the receiver's queue. The sender's waits for it, and so may reuse the memory. */
static tn_status copy_directly(endpoint to, endpoint from, size_t bytes) {
    gpu_state *state = to.state;
    if (gpu_report(state, order(from.state, state))) return core_failed();
    os_lock_take(&state->lock);
    const gpu_outcome outcome =
        state->driver->copy(&state->link, to.place, &from.state->link, from.place, bytes);
    state->queued++;
    gpu_unlock(state);
    if (!outcome.status) core_count(gpu_base(state), TN_COUNTER_LAUNCHES, 1);
    if (order(state, from.state).status && gpu_synchronize(gpu_base(state))) return core_failed();
    return gpu_report(state, outcome);
}

tn_status gpu_copy_across(tn_device *device, char *to, tn_device *source, const char *from,
                          size_t bytes) {
    endpoint target, origin;
    if (find_endpoint(&target, device, to) || find_endpoint(&origin, source, from))
        return core_failed();
    const gpu_driver *driver = target.state->driver;
    if (driver == origin.state->driver && !overlap(target, origin, bytes) &&
        driver->reaches(&target.state->link, &origin.state->link)) {
        return copy_directly(target, origin, bytes);
    }
    char *host = core_allocate(bytes);
    if (!host) return core_failed();
    tn_status status = gpu_download(source, from, bytes, copy_from_chunk, host);
    if (!status) status = gpu_upload(device, to, bytes, copy_to_chunk, host);
    core_free(host, bytes);
    return status;
}
