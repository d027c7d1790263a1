/* Released memory that another queue may still be using, on its way back to the slabs.
 *
 * A block is out of use after a mark that follows the other queues' work. On CUDA such a mark ends
 * any graph capture in the context, and a release can come at any time, from a garbage collector
 * for one. There blocks wait unmarked until their memory is needed, and then share one mark.
 *
 * While the host runs ahead no mark is ever done, and a loop would allocate in each turn. So once
 * enough memory is waiting, the device's queue waits for the oldest mark, and the block is reused
 * in queue order like any other. */
#include "gpu/runtime/state.h"

/* With so many blocks' worth waiting, the oldest is reused: the device fills one block while
 * another queue reads the other. */
enum { BLOCKS_IN_FLIGHT = 2 };

/* A failure leaves the blocks unmarked. */
static bool mark(gpu_state *state) {
    gpu_exports *exports = &state->exports;
    if (exports->unmarked &&
        state->driver->mark(&state->link, true, &exports->unmarked->event).status) {
        return false;
    }
    exports->unmarked = NULL;
    return true;
}

void gpu_exports_add(gpu_state *state, gpu_block *block) {
    gpu_exports *exports = &state->exports;
    block->event = NULL;
    TAILQ_INSERT_TAIL(&exports->blocks, block, in_queue);
    exports->bytes[block->large] += block->bytes;
    if (!exports->unmarked) exports->unmarked = block;
    if (!state->driver->marks_disturb) mark(state);
}

static void recycle_oldest(gpu_state *state) {
    gpu_exports *exports = &state->exports;
    gpu_block *block = TAILQ_FIRST(&exports->blocks);
    TAILQ_REMOVE(&exports->blocks, block, in_queue);
    exports->bytes[block->large] -= block->bytes;
    block->exported = false;
    gpu_recycle(state, block);
}

void gpu_exports_collect(gpu_state *state, bool wait) {
    gpu_exports *exports = &state->exports;
    if (wait && !mark(state)) {
        gpu_drain(state);
        exports->unmarked = NULL;
    }
    for (gpu_block *block; (block = TAILQ_FIRST(&exports->blocks)) && block != exports->unmarked;) {
        if (!gpu_pass_event(state, &block->event, wait)) return;
        recycle_oldest(state);
    }
}

void gpu_exports_limit(gpu_state *state) {
    const gpu_exports *exports = &state->exports;
    if (!exports->unmarked) return;
    if (exports->bytes[0] + exports->bytes[1] + state->slabs.idle_bytes > gpu_cache_limit(state))
        mark(state);
}

bool gpu_exports_reclaim(gpu_state *state, size_t bytes) {
    gpu_exports *exports = &state->exports;
    const size_t *waiting = &exports->bytes[gpu_slabs_is_large(bytes)], before = *waiting;
    if (before < bytes || !mark(state)) return false;
    gpu_exports_collect(state, false);
    if (*waiting < before) return true;
    if (before < BLOCKS_IN_FLIGHT * bytes || state->separate_buffers) return false;

    gpu_block *oldest = TAILQ_FIRST(&exports->blocks);
    if (state->driver->hold(&state->link, oldest->event).status) return false;
    state->queued++;
    state->driver->forget(&state->link, oldest->event);
    recycle_oldest(state);
    return true;
}
