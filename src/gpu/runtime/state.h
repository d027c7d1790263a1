/* All that the runtime keeps for a device, and the functions that its files share. */
#ifndef TENON_GPU_RUNTIME_STATE_H
#define TENON_GPU_RUNTIME_STATE_H

#include "gpu/drivers/driver.h"
#include "gpu/runtime/slabs.h"
#include "os/threads.h"

/* The numbers that stand for buffers in addresses, where the driver is not flat. */
typedef struct {
    struct gpu_buffer_slot *slots; /* by number; slot 0 is no buffer */
    uint32_t count, capacity, first_unused;
    void *by_handle; /* a tsearch tree */
} gpu_buffers;

/* Exported blocks that have been released. */
typedef struct {
    gpu_block_queue blocks; /* oldest first */
    gpu_block *unmarked;    /* the first of those, at the end, that no event follows yet */
    size_t bytes[2];        /* in small blocks and in large ones */
} gpu_exports;

typedef struct gpu_page gpu_page;

/* Chains stay short up to the few thousand kernels that a program can plausibly use. */
enum { GPU_KERNEL_BUCKET_BITS = 10 };

typedef struct gpu_state {
    gpu_link link;
    const gpu_driver *driver;
    const bool *forked;    /* the driver was loaded by an ancestor of this process */
    bool separate_buffers; /* for tests: one new, exact buffer for each array */
    LIST_ENTRY(gpu_state) sibling;

    os_lock compiling; /* taken before `lock`, never after */
    _Atomic(gpu_kernel *) kernels[1 << GPU_KERNEL_BUCKET_BITS];

    /* It guards everything below, and the order of the queue. */
    os_lock lock;
    atomic_bool open;
    /* How many commands have been queued, and how many of them are known to be done. */
    uint64_t queued, finished;
    gpu_buffers buffers;
    gpu_slabs slabs;
    size_t reserved;         /* bytes in slabs */
    gpu_block_queue retired; /* wrapped and released, oldest first */
    gpu_exports exports;
    TAILQ_HEAD(gpu_pages, gpu_page) pages; /* of staging; the one being filled is last */
    struct gpu_table *tables;
} gpu_state;

static inline gpu_state *gpu_state_of(tn_device *device) { return (gpu_state *)device; }
static inline tn_device *gpu_base(gpu_state *state) { return &state->link.device.base; }

/* ---- queue.c */

/* Records a failure, with words before the driver's and a compiler's log after them; either may be
 * "". Its value is the outcome's status. */
CORE_COLD tn_status gpu_report_in(gpu_state *state, const char *doing, gpu_outcome outcome,
                                  const char *log);

/* Records an outcome if it is a failure. */
static inline tn_status gpu_report(gpu_state *state, gpu_outcome outcome) {
    if (outcome.status) gpu_report_in(state, "", outcome, "");
    return outcome.status;
}

/* Takes the lock, and makes the context and the queue on first use. Records a failure. */
tn_status gpu_lock(gpu_state *state);
static inline void gpu_unlock(gpu_state *state) { os_lock_give(&state->lock); }
/* With the lock held throughout: waits for the queue, unless it is known to be empty. */
gpu_outcome gpu_drain(gpu_state *state);
/* With the lock, which it gives up meanwhile: waits for an event that follows `commands` commands,
 * or for the whole queue if the event is NULL. The caller counts the wait. */
gpu_outcome gpu_await(gpu_state *state, void *event, uint64_t commands);
/* With the lock held throughout: whether an event is done, or with `wait` has been waited for. It
 * is then forgotten and set to NULL, which counts as done. */
bool gpu_pass_event(gpu_state *state, void **event, bool wait);

tn_status gpu_synchronize(tn_device *device);
tn_status gpu_precede(tn_device *device, void *queue);
tn_status gpu_follow(tn_device *device, void *queue);
tn_status gpu_handles(tn_device *device, void **context, void **queue);

/* ---- buffers.c, with the lock */

/* Takes over the driver's hold on a buffer, even if it fails, and gives its first byte's address. A
 * buffer that is known already keeps its address. */
gpu_outcome gpu_buffer_add(gpu_state *state, void *buffer, char **address);
/* Undoes that, given any address in the buffer; for a flat driver, the first. */
void gpu_buffer_remove(gpu_state *state, char *address);
gpu_place gpu_place_of(gpu_state *state, const char *address);
/* Where the buffer's handle is kept, for use as a kernel's argument. */
void *const *gpu_buffer_handle(gpu_state *state, const char *address);

/* ---- memory.c */

/* Gives up the lock, then runs the release callbacks of wrapped memory that is out of use. */
void gpu_unlock_and_collect(gpu_state *state);
tn_status gpu_wrap(tn_device *device, const tn_memory *foreign, core_memory *memory);
tn_status gpu_describe(tn_device *device, const core_memory *memory, const char *first,
                       tn_memory *foreign);
tn_status gpu_trim(tn_device *device, int64_t keep);
/* Applies a new cache limit. It runs no callback. */
void gpu_limit_cache(gpu_state *state);
/* With the lock: makes a block free for reuse in queue order. */
void gpu_recycle(gpu_state *state, gpu_block *block);
/* After the driver found no memory: gives it every slab that no array needs, and returns whether
 * there was one. They run no callback. The first is called with the lock. */
bool gpu_make_room(gpu_state *state);
bool gpu_lock_and_make_room(gpu_state *state);

/* ---- exports.c, with the lock */

void gpu_exports_add(gpu_state *state, gpu_block *block);
/* Recycles the blocks that are out of use; with `wait`, all of them. */
void gpu_exports_collect(gpu_state *state, bool wait);
/* Starts the blocks on their way back if they take the cache past its limit. Not for a release. */
void gpu_exports_limit(gpu_state *state);
/* For an allocation that found no room: recycles some blocks, or returns false if the heap should
 * grow instead. The host does not wait. */
bool gpu_exports_reclaim(gpu_state *state, size_t bytes);

/* ---- staging.c, with the lock: gives back the pinned memory, unless a thread is using some. */
void gpu_staging_trim(gpu_state *state);

/* ---- tables.c, with the lock: frees the tables beyond these limits that are not held. */
void gpu_tables_limit(gpu_state *state, int count, size_t bytes);

/* ---- launch.c */
void gpu_kernels_destroy(gpu_state *state);

/* ---- lifecycle.c */

/* Has the exit wait for queued work, ahead of every handler registered so far. */
void gpu_finish_at_exit(void);
/* The most bytes that the device keeps in idle slabs. */
size_t gpu_cache_limit(gpu_state *state);

#endif
