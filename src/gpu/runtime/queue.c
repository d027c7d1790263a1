/* A device's lock and queue: opening them on first use, waiting, and reporting the driver's
 * failures. One lock for each device guards the order of its queue and its pools. Compiles and
 * explicit waits happen outside it. */
#include "gpu/runtime/state.h"

tn_status gpu_report_in(gpu_state *state, const char *doing, gpu_outcome outcome, const char *log) {
    char words[GPU_DETAIL_BYTES] = "";
    if (outcome.code) state->driver->explain(outcome.code, words, sizeof words);
    return core_fail(outcome.status, "%s: %s%s%s%s%s%s%s", gpu_base(state)->name, doing,
                     doing[0] ? ": " : "", outcome.what, outcome.code ? " failed with " : "", words,
                     log[0] ? ": " : "", log);
}

tn_status gpu_lock(gpu_state *state) {
    /* The lock may have been held at the fork, and the driver's threads are gone. */
    if (CORE_UNLIKELY(*state->forked)) {
        return core_fail(TN_ERROR_DEVICE,
                         "%s: a GPU cannot be used after a fork; start the process with exec, or "
                         "fork before the first look at the devices",
                         gpu_base(state)->name);
    }
    os_lock_take(&state->lock);
    if (CORE_LIKELY(state->open)) return TN_OK;
    const gpu_outcome outcome = state->driver->open(&state->link);
    state->open = !outcome.status;
    if (outcome.status) gpu_unlock(state);
    return gpu_report(state, outcome);
}

gpu_outcome gpu_drain(gpu_state *state) {
    if (state->finished == state->queued) return GPU_DONE;
    core_count(gpu_base(state), TN_COUNTER_WAITS, 1);
    const gpu_outcome outcome = state->driver->finish(&state->link);
    if (!outcome.status) state->finished = state->queued;
    return outcome;
}

gpu_outcome gpu_await(gpu_state *state, void *event, uint64_t commands) {
    if (!event) commands = state->queued;
    gpu_unlock(state);
    const gpu_outcome outcome =
        event ? state->driver->wait(&state->link, event) : state->driver->finish(&state->link);
    os_lock_take(&state->lock);
    if (!outcome.status && commands > state->finished) state->finished = commands;
    return outcome;
}

bool gpu_pass_event(gpu_state *state, void **event, bool wait) {
    if (!*event) return true;
    bool done = false;
    if (state->driver->poll(&state->link, *event, &done).status) wait = true;
    if (!done && !wait) return false;
    if (!done) {
        core_count(gpu_base(state), TN_COUNTER_WAITS, 1);
        if (state->driver->wait(&state->link, *event).status) gpu_drain(state);
    }
    state->driver->forget(&state->link, *event);
    *event = NULL;
    return true;
}

tn_status gpu_synchronize(tn_device *device) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return core_failed();
    gpu_exports_limit(state);
    core_count(device, TN_COUNTER_WAITS, 1);
    const gpu_outcome outcome = gpu_await(state, NULL, 0);
    gpu_unlock_and_collect(state);
    return gpu_report(state, outcome);
}

static tn_status order_queues(tn_device *device, void *queue, bool first) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return core_failed();
    gpu_outcome outcome = GPU_DONE;
    if (queue != state->link.native.queue) {
        outcome = (first ? state->driver->precede : state->driver->follow)(&state->link, queue);
        state->queued += !first;
    }
    gpu_unlock(state);
    return gpu_report(state, outcome);
}

tn_status gpu_precede(tn_device *device, void *queue) { return order_queues(device, queue, true); }
tn_status gpu_follow(tn_device *device, void *queue) { return order_queues(device, queue, false); }

tn_status gpu_handles(tn_device *device, void **context, void **queue) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return core_failed();
    *context = state->link.native.context;
    *queue = state->link.native.queue;
    gpu_unlock(state);
    return TN_OK;
}

gpu_native *gpu_enter(tn_device *device) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return NULL;
    if (!state->driver->enter || !gpu_report(state, state->driver->enter(&state->link))) {
        return &state->link.native;
    }
    gpu_unlock(state);
    return NULL;
}

void gpu_leave(tn_device *device) {
    gpu_state *state = gpu_state_of(device);
    if (state->driver->leave) state->driver->leave(&state->link);
    state->queued++;
    gpu_unlock(state);
}
