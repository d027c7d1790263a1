/* Folding one leaf of a reduction, and merging the states of two. */
#include "cpu/reduce/leaf.h"

#include "plan/simplify.h"

#include <string.h>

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
    const int64_t kept = cpu_kept_stride(plan, view),
                  inner = cpu_inner_stride(&plan->reduced, reduced);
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
    const int64_t width = block->length, pitch = CPU_NARROW_ROWS * width * job->size;
    const int64_t rows = block->rows / CPU_NARROW_ROWS, rest = block->rows % CPU_NARROW_ROWS;
    const cpu_fold_block wide = {block->x, block->y, pitch, pitch, rows, CPU_NARROW_ROWS * width};
    const cpu_fold_block last = {
        block->x + rows * pitch, block->y + rows * pitch, 0, 0, 1, rest * width};
    if (rows > 0) job->fold->across(memory->partials, &wide, false);
    if (rest > 0) job->fold->across(memory->partials, &last, rows > 0);
    const cpu_fold_block partials = {.x = memory->partials,
                                     .x_pitch = width * job->state_size,
                                     .rows = rows > 0 ? CPU_NARROW_ROWS : rest,
                                     .length = width};
    job->merge->across(state, &partials, false);
}

static void fold_leaf(const cpu_reduction *job, const cpu_leaf_memory *memory, cpu_tile tile,
                      int64_t leaf, char *state, bool search) {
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
    cpu_find_kernel *find =
        job->walk == CPU_WALK_ALONG ? job->kernels->find_along : job->kernels->find_across;
    if (search) find(index, &block, state);
    for (int64_t i = 0; i < tile.width; i++) index[i] = start + (search ? index[i] : 0);
}

void cpu_reduction_leaf(const cpu_reduction *job, const cpu_leaf_memory *memory, cpu_tile tile,
                        int64_t leaf, char *state) {
    fold_leaf(job, memory, tile, leaf, state, !job->lazy);
}

void cpu_reduction_search(const cpu_reduction *job, const cpu_leaf_memory *memory, cpu_tile tile,
                          char *state, char *spare) {
    int64_t *index = (int64_t *)(state + job->index_offset);
    for (int64_t i = 0; i < tile.width; i++) {
        fold_leaf(job, memory, tile, index[i] / job->leaf_length, spare, true);
        index[i] = ((const int64_t *)(spare + job->index_offset))[i];
    }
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
