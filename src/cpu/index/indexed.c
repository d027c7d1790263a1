/* Gathers and scatters. A gather is divided among threads anywhere. A scatter is divided only where
 * threads cannot meet in an element, so the value that wins is whole, and the same at any thread
 * count. */
#include "cpu/runtime/cpu.h"

#include "core/dtype.h"
#include "cpu/runtime/threads.h"

#include <string.h>

enum {
    /* Tasks per thread, so that a thread that starts late or is slowed holds nobody up. */
    TASKS_PER_THREAD = 4,
    /* From this length a run repays a call of memcpy, and skipping it saves a thread real work. */
    LONG_RUN_BYTES = 48,
    /* How many runs ahead a random one is prefetched: enough to cover a trip to memory. */
    RUNS_AHEAD = 8
};

/* One axis, with strides in bytes, except for the index's. */
typedef struct {
    int64_t extent, dense, indexed, index;
} axis_steps;

typedef struct {
    const plan_indexed *plan;
    bool scatter;
    int ndim; /* 2 or more */
    axis_steps axes[PLAN_MAX_DIMS];
    int64_t item_size;
    /* A task takes `share` points of the space or, if there are several owners, every run whose
     * place it owns. */
    int64_t share;
    int owners;
} indexed_job;

/* Rows of the last two axes. */
typedef struct {
    char *dense, *indexed;
    const int64_t *index;
    int64_t rows, length;
    int64_t owner;
} indexed_block;

CORE_INLINE int64_t from_start(int64_t index, int64_t extent) {
    return index + (index < 0 ? extent : 0);
}

/* Hashed, so that any range or pattern of places is shared evenly. */
CORE_INLINE int64_t owner_of(int64_t place, int owners) {
    return (int64_t)(((uint64_t)place * 0x9E3779B97F4A7C15U >> 32) * (uint64_t)owners >> 32);
}

CORE_INLINE void move(char *dense, char *indexed, size_t bytes, bool scatter) {
    memcpy(scatter ? indexed : dense, scatter ? dense : indexed, bytes);
}

/* The usual row, in a loop with little else to compute: adjacent indices into adjacent elements.
 */
CORE_INLINE void move_listed(char *dense, int64_t dense_step, char *indexed, const int64_t *index,
                             int64_t length, int64_t extent, size_t size, bool scatter) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < length; i++)
        move(dense + i * dense_step, indexed + from_start(index[i], extent) * (int64_t)size, size,
             scatter);
}

CORE_INLINE void move_block(const indexed_job *job, indexed_block block, size_t size,
                            bool scatter) {
    const axis_steps outer = job->axes[job->ndim - 2], inner = job->axes[job->ndim - 1];
    const int64_t extent = job->plan->extent, step = job->plan->step * (int64_t)size;
    const size_t bytes = (size_t)block.length * size;
    const bool whole_runs =
        inner.dense == (int64_t)size && inner.indexed == (int64_t)size && bytes >= LONG_RUN_BYTES;
    for (int64_t row = 0; row < block.rows; row++) {
        char *dense = block.dense + row * outer.dense;
        char *indexed = block.indexed + row * outer.indexed;
        const int64_t *index = block.index + row * outer.index;
        if (inner.index == 1 && inner.indexed == 0 && step == (int64_t)size) {
            move_listed(dense, inner.dense, indexed, index, block.length, extent, size, scatter);
            continue;
        }
        if (inner.index != 0) {
            for (int64_t i = 0; i < block.length; i++)
                move(dense + i * inner.dense,
                     indexed + i * inner.indexed +
                         from_start(index[i * inner.index], extent) * step,
                     size, scatter);
            continue;
        }
        if (row + RUNS_AHEAD < block.rows)
            __builtin_prefetch(indexed + RUNS_AHEAD * outer.indexed +
                               from_start(index[RUNS_AHEAD * outer.index], extent) * step);
        const int64_t place = from_start(*index, extent);
        if (scatter && owner_of(place, job->owners) != block.owner) continue;
        indexed += place * step;
        if (whole_runs) {
            move(dense, indexed, bytes, scatter);
            continue;
        }
        for (int64_t i = 0; i < block.length; i++)
            move(dense + i * inner.dense, indexed + i * inner.indexed, size, scatter);
    }
}

CORE_INLINE void move_block_by_size(const indexed_job *job, indexed_block block, bool scatter) {
    switch (job->item_size) {
    case 1: move_block(job, block, 1, scatter); break;
    case 2: move_block(job, block, 2, scatter); break;
    case 4: move_block(job, block, 4, scatter); break;
    case 8: move_block(job, block, 8, scatter); break;
    default: move_block(job, block, 16, scatter);
    }
}

static CORE_NOINLINE void run_block(const indexed_job *job, const indexed_block *block) {
    if (job->scatter)
        move_block_by_size(job, *block, true);
    else
        move_block_by_size(job, *block, false);
}

static void run_task(void *context, int64_t task, int worker) {
    (void)worker;
    const indexed_job *job = context;
    const plan_indexed *plan = job->plan;
    const int64_t start = task / job->owners * job->share;
    const int64_t end = core_min(start + job->share, plan->space.size);
    const int64_t rows = job->axes[job->ndim - 2].extent, length = job->axes[job->ndim - 1].extent;
    for (int64_t position = start; position < end;) {
        indexed_block block = {.dense = plan->dense.data,
                               .indexed = plan->indexed.data,
                               .index = (const int64_t *)plan->index.data,
                               .owner = task % job->owners};
        int64_t rest = position;
        for (int axis = job->ndim - 1; axis >= 0 && rest > 0; axis--) {
            const axis_steps *steps = &job->axes[axis];
            const int64_t at = rest % steps->extent;
            rest /= steps->extent;
            block.dense += at * steps->dense;
            block.indexed += at * steps->indexed;
            block.index += at * steps->index;
        }
        block.length = core_min(length - position % length, end - position);
        block.rows = block.length < length
                         ? 1
                         : core_min(rows - position / length % rows, (end - position) / length);
        run_block(job, &block);
        position += block.rows * block.length;
    }
}

static void describe(indexed_job *job, const plan_indexed *plan, bool scatter) {
    const int added = plan->space.ndim < 2 ? 2 - plan->space.ndim : 0;
    job->plan = plan;
    job->scatter = scatter;
    job->ndim = plan->space.ndim + added;
    job->item_size = core_item_size(plan->dense.dtype);
    job->owners = 1;
    job->axes[0] = job->axes[1] = (axis_steps){.extent = 1};
    for (int axis = 0; axis < plan->space.ndim; axis++)
        job->axes[added + axis] =
            (axis_steps){plan->space.shape[axis], plan->dense.strides[axis] * job->item_size,
                         plan->indexed.strides[axis] * job->item_size, plan->index.strides[axis]};
}

/* Divides the space at multiples of `unit`. */
static tn_status run(indexed_job *job, int threads, int64_t unit) {
    const plan_indexed *plan = job->plan;
    if (threads == 1 && job->ndim == 2) {
        run_block(job, &(indexed_block){plan->dense.data, plan->indexed.data,
                                        (const int64_t *)plan->index.data, job->axes[0].extent,
                                        job->axes[1].extent, 0});
        return TN_OK;
    }
    const int64_t size = plan->space.size;
    job->share = core_divide_up(size / unit, threads > 1 ? threads * TASKS_PER_THREAD : 1) * unit;
    cpu_share(threads, core_divide_up(size, job->share) * job->owners, run_task, job);
    return TN_OK;
}

tn_status cpu_gather(tn_device *device, const plan_indexed *plan) {
    (void)device;
    indexed_job job;
    describe(&job, plan, false);
    return run(&job, cpu_threads_for(plan->space.size), 1);
}

/* Indices may repeat, so threads share the work only where they cannot meet in an element. The
 * value that wins is then whole, and the same at any thread count. */
tn_status cpu_scatter(tn_device *device, const plan_indexed *plan) {
    (void)device;
    indexed_job job;
    describe(&job, plan, true);
    const int64_t size = plan->space.size;
    const int threads = cpu_threads_for(size);
    const axis_steps *first = &job.axes[plan->space.ndim == 1], *last = &job.axes[job.ndim - 1];
    if (first->index == 0 && first->indexed != 0) return run(&job, threads, size / first->extent);
    if (last->index == 0 && last->extent * job.item_size >= LONG_RUN_BYTES) job.owners = threads;
    return run(&job, job.owners, size);
}
