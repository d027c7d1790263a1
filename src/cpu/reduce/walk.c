/* Choosing a reduction's kernels, how it walks memory, and how long its leaves are. */
#include "cpu/reduce/leaf.h"

enum {
    /* Rows of a leaf across slices: few enough for a running sum, and so many that merging costs
     * little. The search for an index reads them again, and at a power-of-two pitch the second
     * cache keeps only about 32. */
    LEAF_ROWS = 64,
    INDEXED_LEAF_ROWS = 32,
    /* A tile's state stays in the first cache, beside the rows that stream through. */
    TILE_BYTES = 8192,
    MOST_TILE_WIDTH = 2048,
    /* A buffer should hold a few rows of a tile. */
    BUFFERED_ROWS = 4,
    /* Rows up to this long leave vectors idle. */
    NARROW_BYTES = 64,
    /* With fewer elements than this in one line of every slice, leaves would be mostly overhead. */
    STACKED_ELEMENTS = 512,
    MOST_STACKED_ROWS = 512,
    /* Gathering an element from a stride costs about a hundredth of starting on a tile. So a line
     * of slices with no more than this in all is better taken across many lines, if there are. */
    TINY_LINE_ELEMENTS = 64,
    MANY_SLICES = 32,
    NARROWEST_VECTOR_BYTES = 16,
    /* The search along a shorter slice is mostly a mispredicted branch; across, it has none.
     * The kernels see to that themselves where the slices adjoin. */
    SHORT_SEARCH = 8,
    /* With this many leaves for each slice of a tile, searching only the winners pays. */
    LAZY_LEAVES = 4
};

static void choose_kernels(cpu_reduction *job, const plan_reduce *plan) {
    const cpu_reduce_table *table = CPU_ISA_PICK(cpu_reduce_table);
    plan_reduction kind = plan->kind;
    job->dtype = plan->dtype;
    if (kind == PLAN_SUM && plan->x.dtype == TN_BOOL && plan->dtype == TN_INT64) {
        kind = PLAN_COUNT;
        job->dtype = TN_BOOL;
    }
    job->indexed = kind == PLAN_ARGMAX || kind == PLAN_ARGMIN;
    if (job->indexed) kind = kind == PLAN_ARGMAX ? PLAN_MAX : PLAN_MIN;
    job->has_y = kind == PLAN_DOT || kind == PLAN_DISTANCE;
    job->state_dtype = kind == PLAN_COUNT ? TN_INT64 : job->dtype;
    job->size = core_item_size(job->dtype);
    job->state_size = core_item_size(job->state_dtype);
    job->kernels = table->of[job->dtype];
    job->fold = &job->kernels->folds[kind];
    job->merge =
        &table->of[job->state_dtype]->folds[job->has_y || kind == PLAN_COUNT ? PLAN_SUM : kind];
}

static void walk_along(cpu_reduction *job, int64_t leaf_elements) {
    const plan_reduce *plan = job->plan;
    const int64_t length = job->extent;
    job->walk = CPU_WALK_ALONG;
    job->leaf_length = leaf_elements;
    job->grain = 1;
    const int64_t rows = core_max(leaf_elements / length, 1);
    job->widest = core_min(rows, MOST_TILE_WIDTH);
    job->buffered = !cpu_is_direct(plan->x.dtype, cpu_inner_stride(&plan->reduced, plan->x_reduced),
                                   job->dtype);
    if (job->has_y) {
        const int64_t stride =
            plan->kind == PLAN_DOT ? cpu_inner_stride(&plan->reduced, plan->y_reduced) : 1;
        job->buffered |= !cpu_is_direct(plan->y.dtype, stride, job->dtype);
    }
    if (plan->reduced.ndim > 1 && cpu_inner_extent(&plan->kept) * length < STACKED_ELEMENTS) {
        job->walk = CPU_WALK_STACKED;
        job->extent = plan->reduced.shape[--job->axis];
        job->leaf_length = core_min(rows, MOST_STACKED_ROWS);
    }
}

static void walk_across(cpu_reduction *job, int64_t leaf_elements) {
    const plan_reduce *plan = job->plan;
    const int64_t width = cpu_inner_extent(&plan->kept), stride = cpu_kept_stride(plan, &plan->x);
    job->walk = CPU_WALK_ACROSS;
    job->leaf_length = job->indexed ? INDEXED_LEAF_ROWS : LEAF_ROWS;
    job->grain = CPU_COLUMN_GRAIN;
    job->widest = core_min(TILE_BYTES / job->size, MOST_TILE_WIDTH);
    job->buffered =
        !cpu_is_direct(plan->x.dtype, stride, job->dtype) ||
        (job->has_y && !cpu_is_direct(plan->y.dtype, cpu_kept_stride(plan, &plan->y), job->dtype));
    if (job->buffered) {
        const int64_t rows = job->indexed ? INDEXED_LEAF_ROWS : BUFFERED_ROWS;
        job->widest = core_min(job->widest, leaf_elements / rows);
    }
    /* A floating product keeps its order, in which it is least likely to need mending. */
    if (width * job->size <= NARROW_BYTES && job->extent > 2 * (int64_t)CPU_NARROW_ROWS &&
        plan->x_reduced[job->axis] == width * stride &&
        !(plan->kind == PLAN_PROD && core_is_floating(job->dtype))) {
        job->walk = CPU_WALK_NARROW;
        job->leaf_length =
            core_min(leaf_elements / width / CPU_NARROW_ROWS, LEAF_ROWS) * CPU_NARROW_ROWS;
        job->buffered |= job->has_y;
    }
}

static bool has_adjoining_rows(const plan_reduce *plan) {
    return plan->reduced.ndim == 1 && plan->x_reduced[0] == 1 &&
           cpu_kept_stride(plan, &plan->x) == plan->reduced.size;
}

/* Whether a walk across slices would round otherwise than the walk along a contiguous row, whose
 * order must follow from its length alone. Below the narrowest vector, both go in order. */
static bool needs_walk_along(const plan_reduce *plan) {
    const bool rounds = plan->kind == PLAN_SUM || plan->kind == PLAN_PROD ||
                        plan->kind == PLAN_DOT || plan->kind == PLAN_DISTANCE;
    return rounds && core_is_floating(plan->dtype) && plan->reduced.ndim == 1 &&
           plan->x_reduced[0] == 1 &&
           plan->reduced.size * core_item_size(plan->dtype) >= NARROWEST_VECTOR_BYTES;
}

static bool has_tiny_lines(const plan_reduce *plan) {
    const plan_space *kept = &plan->kept;
    return kept->ndim > 1 && kept->shape[kept->ndim - 2] >= MANY_SLICES &&
           cpu_inner_extent(kept) < MANY_SLICES / 2 &&
           cpu_inner_extent(kept) * plan->reduced.size <= TINY_LINE_ELEMENTS;
}

static void swap_inner_axes(plan_reduce *plan) {
    const int last = plan->kept.ndim - 1;
    int64_t *lists[] = {plan->kept.shape, plan->out.strides, plan->x.strides, plan->y.strides};
    const int count = plan->kind == PLAN_DOT || plan->kind == PLAN_DISTANCE ? 4 : 3;
    for (int i = 0; i < count; i++) {
        const int64_t inner = lists[i][last];
        lists[i][last] = lists[i][last - 1];
        lists[i][last - 1] = inner;
    }
}

void cpu_reduction_start(cpu_reduction *job, const plan_reduce *plan, plan_reduce *spare) {
    const bool tiny = has_tiny_lines(plan), along = tiny && needs_walk_along(plan);
    if (tiny) {
        *spare = *plan;
        swap_inner_axes(spare);
        plan = spare;
    }
    job->plan = plan;
    choose_kernels(job, plan);
    job->axis = plan->reduced.ndim - 1;
    job->extent = cpu_inner_extent(&plan->reduced);
    const int64_t leaf_elements = CPU_LEAF_BYTES >> __builtin_ctzll((uint64_t)job->size);
    const int64_t slices = cpu_inner_extent(&plan->kept);
    const bool gathered = tiny || (job->indexed && job->extent < SHORT_SEARCH &&
                                   slices >= MANY_SLICES && !has_adjoining_rows(plan));
    if (plan->kept.ndim == 0 || along ||
        (job->axis >= 0 && !gathered &&
         cpu_is_closer(plan->x_reduced[job->axis], cpu_kept_stride(plan, &plan->x)))) {
        walk_along(job, leaf_elements);
    } else {
        walk_across(job, leaf_elements);
    }
    job->per_line =
        job->extent > job->leaf_length ? core_divide_up(job->extent, job->leaf_length) : 1;
    job->leaves = job->per_line;
    for (int axis = 0; axis < job->axis; axis++) job->leaves *= plan->reduced.shape[axis];
    job->lazy = job->indexed && job->leaves >= LAZY_LEAVES * core_min(job->widest, slices);
}

int64_t cpu_reduction_partial_bytes(const cpu_reduction *job) {
    if (job->walk == CPU_WALK_STACKED)
        return core_min(job->leaf_length, job->extent) * job->state_size;
    if (job->walk != CPU_WALK_NARROW) return 0;
    return CPU_NARROW_ROWS * cpu_inner_extent(&job->plan->kept) * job->state_size;
}
