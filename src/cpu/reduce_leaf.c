/* Choosing how a reduction walks memory, and folding one leaf of it. */
#include "cpu/reduce_leaf.h"

#include "plan/simplify.h"

#include <string.h>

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
    /* Rows up to this long leave vectors idle, and are taken this many at a time as one. */
    NARROW_BYTES = 64,
    NARROW_ROWS = 32,
    /* With fewer elements than this in one line of every slice, leaves would be mostly overhead. */
    STACKED_ELEMENTS = 512,
    MOST_STACKED_ROWS = 512
};

static int64_t kept_stride(const plan_reduce *plan, const plan_view *view) {
    return cpu_inner_stride(&plan->kept, view->strides);
}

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
    const int64_t width = cpu_inner_extent(&plan->kept), stride = kept_stride(plan, &plan->x);
    job->walk = CPU_WALK_ACROSS;
    job->leaf_length = job->indexed ? INDEXED_LEAF_ROWS : LEAF_ROWS;
    job->grain = CPU_COLUMN_GRAIN;
    job->widest = core_min(TILE_BYTES / job->size, MOST_TILE_WIDTH);
    job->buffered =
        !cpu_is_direct(plan->x.dtype, stride, job->dtype) ||
        (job->has_y && !cpu_is_direct(plan->y.dtype, kept_stride(plan, &plan->y), job->dtype));
    if (job->buffered) {
        const int64_t rows = job->indexed ? INDEXED_LEAF_ROWS : BUFFERED_ROWS;
        job->widest = core_min(job->widest, leaf_elements / rows);
    }
    /* A floating product keeps its order, in which it may not overflow. */
    if (width * job->size <= NARROW_BYTES && job->extent > 2 * (int64_t)NARROW_ROWS &&
        plan->x_reduced[job->axis] == width * stride &&
        !(plan->kind == PLAN_PROD && core_is_floating(job->dtype))) {
        job->walk = CPU_WALK_NARROW;
        job->leaf_length = core_min(leaf_elements / width / NARROW_ROWS, LEAF_ROWS) * NARROW_ROWS;
        job->buffered |= job->has_y;
    }
}

void cpu_reduction_start(cpu_reduction *job, const plan_reduce *plan) {
    job->plan = plan;
    choose_kernels(job, plan);
    job->axis = plan->reduced.ndim - 1;
    job->extent = cpu_inner_extent(&plan->reduced);
    const int64_t leaf_elements = CPU_LEAF_BYTES >> __builtin_ctzll((uint64_t)job->size);
    if (plan->kept.ndim == 0 || (job->axis >= 0 && cpu_is_closer(plan->x_reduced[job->axis],
                                                                 kept_stride(plan, &plan->x)))) {
        walk_along(job, leaf_elements);
    } else {
        walk_across(job, leaf_elements);
    }
    job->per_line =
        job->extent > job->leaf_length ? core_divide_up(job->extent, job->leaf_length) : 1;
    job->leaves = job->per_line;
    for (int axis = 0; axis < job->axis; axis++) job->leaves *= plan->reduced.shape[axis];
}

int64_t cpu_reduction_partial_bytes(const cpu_reduction *job) {
    if (job->walk == CPU_WALK_STACKED)
        return core_min(job->leaf_length, job->extent) * job->state_size;
    if (job->walk != CPU_WALK_NARROW) return 0;
    return NARROW_ROWS * cpu_inner_extent(&job->plan->kept) * job->state_size;
}

/* Where a leaf's elements lie, as the rows that its kernel will see. */
typedef struct {
    cpu_rows x, y;
} operands;

static cpu_rows locate(const cpu_reduction *job, const plan_view *view, const int64_t *reduced,
                       int64_t slice, int64_t element) {
    const plan_reduce *plan = job->plan;
    const int64_t offset = plan_offset(&plan->kept, view->strides, slice) +
                           plan_offset(&plan->reduced, reduced, element);
    char *data = view->data + offset * core_item_size(view->dtype);
    const int64_t kept = kept_stride(plan, view), inner = cpu_inner_stride(&plan->reduced, reduced);
    if (job->walk == CPU_WALK_ALONG) return (cpu_rows){data, view->dtype, kept, inner};
    if (job->walk == CPU_WALK_STACKED)
        return (cpu_rows){data, view->dtype, reduced[job->axis], inner};
    return (cpu_rows){data, view->dtype, inner, kept};
}

/* The operands from a slice and an element on. y is x where there is none. */
static operands locate_both(const cpu_reduction *job, int64_t slice, int64_t element) {
    const plan_reduce *plan = job->plan;
    const cpu_rows x = locate(job, &plan->x, plan->x_reduced, slice, element);
    return (operands){x, job->has_y ? locate(job, &plan->y, plan->y_reduced, slice, element) : x};
}

/* Contiguous rows of the kernel's dtype, in the buffer if need be. Sets *pitch. */
static const char *stage_operand(const cpu_reduction *job, cpu_rows from, int64_t rows,
                                 int64_t length, char *buffer, int64_t *pitch) {
    const bool narrow = job->walk == CPU_WALK_NARROW;
    if (!job->buffered || (cpu_is_direct(from.dtype, length > 1 ? from.stride : 1, job->dtype) &&
                           (!narrow || from.row_stride == length))) {
        *pitch = from.row_stride * job->size;
        return from.data;
    }
    const bool repeats = from.row_stride == 0 && !narrow;
    cpu_copy_rows((cpu_rows){buffer, job->dtype, length, 1}, from, repeats ? 1 : rows, length);
    *pitch = repeats ? 0 : length * job->size;
    return buffer;
}

static cpu_fold_block stage(const cpu_reduction *job, const cpu_leaf_memory *memory, operands from,
                            int64_t rows, int64_t length) {
    cpu_fold_block block = {.rows = rows, .length = length};
    block.x = stage_operand(job, from.x, rows, length, memory->x_buffer, &block.x_pitch);
    block.y = block.x;
    if (job->has_y) {
        const bool centres = job->plan->kind == PLAN_DISTANCE && job->walk <= CPU_WALK_STACKED;
        block.y = stage_operand(job, from.y, rows, centres ? 1 : length, memory->y_buffer,
                                &block.y_pitch);
    }
    return block;
}

static void fold_stacked(const cpu_reduction *job, const cpu_leaf_memory *memory, cpu_tile tile,
                         int64_t element, int64_t rows, char *state) {
    const int64_t length = cpu_inner_extent(&job->plan->reduced);
    const cpu_fold_block partials = {.x = memory->partials, .rows = 1, .length = rows};
    for (int64_t i = 0; i < tile.width; i++) {
        const operands from = locate_both(job, tile.position + i, element * length);
        const cpu_fold_block block = stage(job, memory, from, rows, length);
        job->fold->along(memory->partials, &block);
        job->merge->along(state + i * job->state_size, &partials);
    }
}

static void fold_narrow(const cpu_reduction *job, const cpu_leaf_memory *memory,
                        const cpu_fold_block *block, char *state) {
    const int64_t width = block->length, pitch = NARROW_ROWS * width * job->size;
    const int64_t rows = block->rows / NARROW_ROWS, rest = block->rows % NARROW_ROWS;
    const cpu_fold_block wide = {block->x, block->y, pitch, pitch, rows, NARROW_ROWS * width};
    const cpu_fold_block last = {
        block->x + rows * pitch, block->y + rows * pitch, 0, 0, 1, rest * width};
    if (rows > 0) job->fold->across(memory->partials, &wide, false);
    if (rest > 0) job->fold->across(memory->partials, &last, rows > 0);
    const cpu_fold_block partials = {.x = memory->partials,
                                     .x_pitch = width * job->state_size,
                                     .rows = rows > 0 ? NARROW_ROWS : rest,
                                     .length = width};
    job->merge->across(state, &partials, false);
}

void cpu_reduction_leaf(const cpu_reduction *job, const cpu_leaf_memory *memory, cpu_tile tile,
                        int64_t leaf, char *state) {
    const int64_t line = leaf < job->per_line ? 0 : leaf / job->per_line;
    const int64_t start = (leaf - line * job->per_line) * job->leaf_length;
    const int64_t count = core_min(job->leaf_length, job->extent - start);
    const int64_t element = line * job->extent + start;
    if (job->walk == CPU_WALK_STACKED) {
        fold_stacked(job, memory, tile, element, count, state);
        return;
    }
    cpu_fold_block block;
    if (job->walk == CPU_WALK_ALONG) {
        block = stage(job, memory, locate_both(job, tile.position, element), tile.width, count);
        job->fold->along(state, &block);
    } else if (job->walk == CPU_WALK_NARROW) {
        block = stage(job, memory, locate_both(job, tile.position, element), count, tile.width);
        fold_narrow(job, memory, &block, state);
    } else {
        /* An indexed leaf always fits the buffer whole. */
        const int64_t most = job->buffered ? CPU_LEAF_BYTES / (tile.width * job->size) : count;
        int64_t row = 0;
        do {
            block = stage(job, memory, locate_both(job, tile.position, element + row),
                          core_min(most, count - row), tile.width);
            job->fold->across(state, &block, row > 0);
        } while ((row += most) < count);
    }
    if (!job->indexed) return;
    int64_t *index = (int64_t *)(state + job->index_offset);
    (job->walk == CPU_WALK_ALONG ? job->kernels->find_along
                                 : job->kernels->find_across)(index, &block, state);
    for (int64_t i = 0; start > 0 && i < tile.width; i++) index[i] += start;
}

void cpu_reduction_merge(const cpu_reduction *job, const cpu_leaf_memory *memory, int64_t width,
                         char *state, const char *later) {
    if (!job->indexed) {
        job->merge->across(state, &(cpu_fold_block){.x = later, .rows = 1, .length = width}, true);
        return;
    }
    /* The two states are the rows of a block, and the row that wins gives the index. */
    const cpu_fold_block both = {.x = state, .x_pitch = later - state, .rows = 2, .length = width};
    int64_t *winners = (int64_t *)(memory->partials + job->index_offset);
    job->merge->across(memory->partials, &both, false);
    job->kernels->find_across(winners, &both, memory->partials);
    memcpy(state, memory->partials, (size_t)(width * job->size));
    int64_t *index = (int64_t *)(state + job->index_offset);
    const int64_t *later_index = (const int64_t *)(later + job->index_offset);
    for (int64_t i = 0; i < width; i++) index[i] += -winners[i] & (later_index[i] - index[i]);
}
