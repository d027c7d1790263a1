/* Runs a reduction. A slice is the elements that give one result, and a tile is some neighbouring
 * slices. A leaf is a part of a tile that a kernel folds in one call: 16 KiB along a contiguous
 * axis, or 64 rows across the slices (walk.c). Casts and strides pass through buffers of that size.
 *
 * The leaves are joined pairwise, in a tree that depends only on the plan and whose left side is
 * always a power of two. So threads can take tiles or whole subtrees without changing a bit, and
 * the loop of small sums builds the same tree. The order of a floating sum along a contiguous row
 * follows from the row's length alone.
 *
 * argmax folds values as max does, and then searches for the winner. product.c mends floating
 * products that left their dtype's range on the way. */
#include "core/error.h"
#include "core/pool.h"
#include "cpu/reduce/leaf.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"
#include "plan/simplify.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* Holds the states of a small job, which then needs no allocation. */
enum { STACK_BYTES = 2048 };

typedef struct {
    cpu_reduction job;
    cpu_tiling tiling;
    int64_t tasks;
    /* When subtrees are shared, each has `group_leaves` and leaves its state in `results`. */
    int64_t groups, group_leaves;
    int64_t state_bytes, partial_bytes, buffer_bytes, worker_bytes;
    char *memory, *results;
    atomic_bool *settled; /* if set, a group that settles the one result says so to the others */
} reduction;

/* One thread's walk over the tree of a tile. */
typedef struct {
    const reduction *work;
    cpu_leaf_memory memory;
    char *states; /* one for each level of the tree */
    cpu_tile tile;
    const char *results; /* if set, the states that stand for the leaves */
} climb;

static climb start_climb(const reduction *work, int worker) {
    char *memory = work->memory + worker * work->worker_bytes;
    char *partials = memory + 2 * work->buffer_bytes;
    return (climb){.work = work,
                   .memory = {memory, memory + work->buffer_bytes, partials},
                   .states = partials + work->partial_bytes};
}

/* Whether one bool's extreme is settled, whatever follows. */
static bool is_settled(const climb *walk, const char *state) {
    const plan_reduction kind = walk->work->job.plan->kind;
    return walk->work->job.state_dtype == TN_BOOL && walk->tile.width == 1 &&
           *state == (kind == PLAN_MAX || kind == PLAN_ARGMAX);
}

/* `spare` and the states after it are free. The depth is the logarithm of `count`. */
static void fold_tree(const climb *walk, int64_t first, int64_t count, char *state, char *spare) {
    const reduction *work = walk->work;
    if (count > 1) {
        const int64_t left = cpu_left_leaves(count);
        fold_tree(walk, first, left, state, spare);
        if (is_settled(walk, state)) return;
        fold_tree(walk, first + left, count - left, spare, spare + work->state_bytes);
        cpu_reduction_merge(&work->job, &walk->memory, walk->tile.width, state, spare);
    } else if (walk->results) {
        /* A state without indices may be the output itself, which has no padding. */
        const cpu_reduction *job = &work->job;
        const int64_t bytes = job->indexed ? work->state_bytes : walk->tile.width * job->state_size;
        memcpy(state, walk->results + first * work->state_bytes, (size_t)bytes);
    } else {
        cpu_reduction_leaf(&work->job, &walk->memory, walk->tile, first, state);
    }
}

void cpu_finish_fold(plan_reduction kind, tn_dtype dtype, double divisor, bool root, char *state,
                     int64_t width) {
    if ((kind != PLAN_SUM && kind != PLAN_DISTANCE) || !core_is_floating(dtype)) return;
    const int64_t count = core_is_complex(dtype) ? 2 * width : width;
    root &= kind == PLAN_DISTANCE;
    if (core_real_dtype(dtype) == TN_FLOAT32) {
        float *values = (float *)state;
        for (int64_t i = 0; divisor != 1 && i < count; i++)
            values[i] = (float)(values[i] / divisor);
        for (int64_t i = 0; root && i < count; i++) values[i] = sqrtf(values[i]);
    } else {
        double *values = (double *)state;
        for (int64_t i = 0; divisor != 1 && i < count; i++) values[i] /= divisor;
        for (int64_t i = 0; root && i < count; i++) values[i] = sqrt(values[i]);
    }
}

static bool may_need_mending(const plan_reduce *plan) {
    return plan->kind == PLAN_PROD && core_is_floating(plan->dtype) && plan->reduced.size > 1;
}

/* The extremes of real slices cost far less than mending, and mostly show that it is needless.
 * They take two more states than the tree. */
static void mend_products(const climb *walk, char *state, char *spare) {
    reduction other = *walk->work;
    const climb again = {&other, walk->memory, NULL, walk->tile, NULL};
    char *extremes[2] = {NULL, NULL};
    for (int i = 0; i < 2 && !core_is_complex(other.job.dtype); i++) {
        other.job.fold = other.job.merge = &other.job.kernels->folds[i ? PLAN_MAX : PLAN_MIN];
        extremes[i] = spare + i * other.state_bytes;
        fold_tree(&again, 0, other.job.leaves, extremes[i], extremes[i] + other.state_bytes);
    }
    cpu_mend_products(&walk->work->job, walk->tile, state, extremes[0], extremes[1]);
}

/* Folds a tree of the first `count` leaves, and writes the tile's results. Returns whether they are
 * settled. */
static bool fold_tile(const climb *walk, int64_t count) {
    const cpu_reduction *job = &walk->work->job;
    const plan_reduce *plan = job->plan;
    const plan_view *out = &plan->out;
    char *to = out->data + plan_offset(&plan->kept, out->strides, walk->tile.position) *
                               core_item_size(out->dtype);
    const int64_t stride = cpu_inner_stride(&plan->kept, out->strides);
    const bool direct = !job->indexed && cpu_is_direct(out->dtype, stride, job->state_dtype);
    char *state = direct ? to : walk->states;
    char *spare = walk->states + walk->work->state_bytes;
    fold_tree(walk, 0, count, state, spare);
    if (job->lazy) cpu_reduction_search(job, &walk->memory, walk->tile, state, spare);
    cpu_finish_fold(plan->kind, plan->dtype, plan->divisor, plan->root, state, walk->tile.width);
    if (may_need_mending(plan) && !cpu_products_are_normal(state, plan->dtype, walk->tile.width))
        mend_products(walk, state, spare);
    if (!direct)
        cpu_copy_run(to, out->dtype, stride, job->indexed ? state + job->index_offset : state,
                     job->indexed ? TN_INT64 : job->state_dtype, 1, walk->tile.width);
    return is_settled(walk, state);
}

static void fold_tiles(void *context, int64_t task, int worker) {
    const reduction *work = context;
    climb walk = start_climb(work, worker);
    const int64_t end = cpu_first_of_task(work->tiling.count, task + 1, work->tasks);
    for (int64_t i = cpu_first_of_task(work->tiling.count, task, work->tasks); i < end; i++) {
        walk.tile = cpu_tile_at(&work->tiling, i);
        fold_tile(&walk, work->job.leaves);
    }
}

/* Neighbouring tasks take the same leaves of neighbouring tiles, which lie together in memory. */
static void fold_group(void *context, int64_t task, int worker) {
    const reduction *work = context;
    const int64_t group = task / work->tiling.count, tile = task % work->tiling.count;
    const int64_t first = group * work->group_leaves;
    climb walk = start_climb(work, worker);
    walk.tile = cpu_tile_at(&work->tiling, tile);
    char *state = work->results + (tile * work->groups + group) * work->state_bytes;
    if (work->settled && atomic_load_explicit(work->settled, memory_order_relaxed)) {
        *state = (char)(work->job.plan->kind == PLAN_MAX);
        return;
    }
    fold_tree(&walk, first, core_min(work->group_leaves, work->job.leaves - first), state,
              walk.states);
    if (work->settled && is_settled(&walk, state))
        atomic_store_explicit(work->settled, true, memory_order_relaxed);
}

/* The first leaf often decides an `any` or an `all`, in less time than a thread takes to wake. */
static bool settle_by_first_leaf(const reduction *work) {
    climb walk = start_climb(work, 0);
    walk.tile = cpu_tile_at(&work->tiling, 0);
    return fold_tile(&walk, 1);
}

static void fold_results(const reduction *work) {
    climb walk = start_climb(work, 0);
    for (int64_t i = 0; i < work->tiling.count; i++) {
        walk.tile = cpu_tile_at(&work->tiling, i);
        walk.results = work->results + i * work->groups * work->state_bytes;
        fold_tile(&walk, work->groups);
    }
}

/* Sets the tiles, the tasks and the groups, and returns the number of threads. The slice threshold
 * limits only the sharing of tiles. */
static int divide_work(reduction *work) {
    const cpu_reduction *job = &work->job;
    const plan_space *kept = &job->plan->kept;
    const int64_t elements = kept->size * job->plan->reduced.size;
    work->tiling = cpu_tiling_of(kept, job->widest, job->grain, 1);
    work->tasks = 1;
    work->groups = 0;
    const int most = cpu_threads_for(elements);
    if (most == 1) return 1;
    const int64_t tiles = work->tiling.count, wanted = (int64_t)most * CPU_SLICE_TASKS_PER_THREAD;
    const int threads = cpu_threads_for_slices(elements, kept->size);
    if (job->leaves > 1 && (tiles < wanted || threads < most) &&
        (threads == 1 || job->leaves * tiles >= 2 * (int64_t)threads)) {
        const int64_t groups = core_max(core_divide_up(wanted, tiles), most);
        work->group_leaves = 1;
        while (job->leaves / work->group_leaves >= 2 * groups) work->group_leaves *= 2;
        work->groups = core_divide_up(job->leaves, work->group_leaves);
        work->tasks = work->groups * tiles;
        return (int)core_min(most, work->tasks);
    }
    /* Narrower tiles across rows mean shorter stretches of memory, so there are no spare ones. */
    work->tiling = cpu_tiling_of(kept, job->widest, job->grain, job->grain > 1 ? threads : wanted);
    work->tasks = core_min(work->tiling.count, wanted);
    return (int)core_min(threads, work->tasks);
}

/* Whether the job is one leaf of one tile, which a kernel can take where it lies. */
static bool is_one_block(const cpu_reduction *job) {
    const plan_reduce *plan = job->plan;
    const int64_t width = plan->kept.size;
    return job->leaves == 1 && plan->kept.ndim <= 1 && plan->reduced.ndim == 1 && !job->buffered &&
           (job->walk == CPU_WALK_ALONG || job->walk == CPU_WALK_ACROSS) && width <= job->widest &&
           (!job->indexed || width * job->size <= STACK_BYTES) && !may_need_mending(plan) &&
           cpu_is_direct(plan->out.dtype, cpu_kept_stride(plan, &plan->out),
                         job->indexed ? TN_INT64 : job->state_dtype) &&
           cpu_threads_for(width * job->extent) == 1;
}

/* `extremes` has room for a state. */
static void fold_block(const cpu_reduction *job, char *extremes) {
    const plan_reduce *plan = job->plan;
    const bool along = job->walk == CPU_WALK_ALONG;
    const int64_t width = plan->kept.size;
    cpu_fold_block block = {.x = plan->x.data,
                            .y = job->has_y ? plan->y.data : plan->x.data,
                            .rows = along ? width : job->extent,
                            .length = along ? job->extent : width};
    block.x_pitch = (along ? cpu_kept_stride(plan, &plan->x) : plan->x_reduced[0]) * job->size;
    if (job->has_y)
        block.y_pitch = (along ? cpu_kept_stride(plan, &plan->y) : plan->y_reduced[0]) * job->size;
    char *state = job->indexed ? extremes : plan->out.data;
    if (along)
        job->fold->along(state, &block);
    else
        job->fold->across(state, &block, false);
    if (job->indexed)
        (along ? job->kernels->find_along : job->kernels->find_across)((int64_t *)plan->out.data,
                                                                       &block, state);
    cpu_finish_fold(plan->kind, plan->dtype, plan->divisor, plan->root, state, width);
}

tn_status cpu_reduce(tn_device *device, const plan_reduce *plan) {
    (void)device;
    reduction work;
    cpu_reduction *job = &work.job;
    plan_reduce rearranged;
    cpu_reduction_start(job, plan, &rearranged);
    _Alignas(CORE_CACHE_LINE) char stack[STACK_BYTES];
    if (is_one_block(job)) {
        fold_block(job, stack);
        return TN_OK;
    }
    const int threads = divide_work(&work);

    const int64_t width = work.tiling.width;
    const int levels =
        65 - __builtin_clzll((uint64_t)job->leaves) + (may_need_mending(plan) ? 2 : 0);
    job->index_offset = core_round_up(width * job->state_size, CORE_CACHE_LINE);
    work.state_bytes = job->index_offset;
    if (job->indexed)
        work.state_bytes += core_round_up(width * (int64_t)sizeof(int64_t), CORE_CACHE_LINE);
    work.partial_bytes = core_max(core_round_up(cpu_reduction_partial_bytes(job), CORE_CACHE_LINE),
                                  work.state_bytes);
    work.buffer_bytes = job->buffered ? CPU_LEAF_BYTES : 0;
    work.worker_bytes = 2 * work.buffer_bytes + work.partial_bytes + levels * work.state_bytes;
    const size_t bytes =
        (size_t)(threads * work.worker_bytes + work.groups * work.tiling.count * work.state_bytes);
    work.memory = bytes <= sizeof stack ? stack : core_allocate(bytes);
    if (!work.memory) return core_failed();
    work.results = work.memory + threads * work.worker_bytes;

    const bool may_settle = work.groups && plan->kept.size == 1 && job->state_dtype == TN_BOOL;
    atomic_bool settled = false;
    work.settled = may_settle && !job->indexed ? &settled : NULL;
    if (!may_settle || !settle_by_first_leaf(&work)) {
        cpu_share(threads, work.tasks, work.groups ? fold_group : fold_tiles, &work);
        if (work.groups) fold_results(&work);
    }
    if (work.memory != stack) core_free(work.memory, bytes);
    return TN_OK;
}

void cpu_reduce_loops(core_loop_table *loops) {
    const cpu_reduce_table *table = CPU_ISA_PICK(cpu_reduce_table);
    for (int dtype = 0; dtype < CORE_DTYPE_COUNT; dtype++)
        if (table->of[dtype]) loops->sum[dtype] = table->of[dtype]->sum;
}
