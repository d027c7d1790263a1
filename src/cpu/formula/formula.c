/* Runs a formula. Threads share the tiles of all members by their elements, so one huge member
 * among thousands of tiny ones is shared like any other work. */
#include "cpu/formula/tile.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/copy/moves.h"
#include "cpu/reduce/leaf.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"

#include <stdlib.h>

enum {
    TASKS_PER_THREAD = 8,
    /* The cost of an element of a plain addition, for which the element threshold is meant, and of
     * starting on a member. */
    ADDITION_COST = 7,
    MEMBER_COST = 1024,
    /* Scratch memory up to this size stays with the program, ready for the next small call. */
    KEPT_SCRATCH_BYTES = 8192
};

typedef struct {
    const plan_formula *plan;
    const cpu_program *program;
    int64_t tasks;
    char *scratch;
    scalar_value *partials;
} job;

static void set_places(char *scratch, const cpu_program *program, const plan_formula *plan) {
    char **places = (char **)scratch + plan->operand_count;
    for (int i = 0; i < plan->value_count; i++) *places++ = (char *)&plan->values[i];
    for (int i = 0; i < program->buffer_count; i++)
        *places++ = scratch + program->buffer_offsets[i];
}

/* Divides, unless the quotient is plain, and returns the remainder. */
CORE_INLINE int64_t split_off(int64_t *index, int64_t extent) {
    const int64_t whole = *index;
    *index = whole < extent ? 0 : extent == 1 ? whole : whole / extent;
    return whole - *index * extent;
}

/* Sets the tile's place in its member. */
static void locate(cpu_formula_tile *tile, int64_t index) {
    const cpu_cutting *cut = &tile->program->cuttings[tile->member];
    const int last = tile->plan->ndim - 1;
    const int64_t *shape = tile->plan->shapes + tile->member * tile->plan->ndim;
    tile->at_origin = false;
    tile->start[last] = split_off(&index, cut->parts) * cut->span;
    tile->length = core_min(cut->span, shape[last] - tile->start[last]);
    tile->rows = 1;
    if (last == 0) return;
    tile->start[last - 1] = split_off(&index, cut->row_tiles) * cut->rows;
    tile->rows = core_min(cut->rows, shape[last - 1] - tile->start[last - 1]);
    for (int axis = last - 2; axis >= 0; axis--) tile->start[axis] = split_off(&index, shape[axis]);
}

CORE_INLINE void run_tiles(const job *work, cpu_formula_tile *tile, int64_t first, int64_t end) {
    const cpu_cutting *cut = &work->program->cuttings[tile->member];
    tile->stage = cut[1].first_partial > cut->first_partial ? CPU_IN_PARTS : CPU_WHOLE_ROWS;
    for (int64_t index = first; index < end; index++) {
        if (cut->tiles == 1) {
            tile->at_origin = true;
            tile->rows = cut->rows;
            tile->length = cut->span;
        } else {
            locate(tile, index);
        }
        if (tile->stage == CPU_IN_PARTS)
            tile->partials =
                work->partials + (cut->first_partial + index) * work->program->fold_count;
        cpu_run_passes(tile);
    }
}

/* The member and the tile at which a task starts. A member weighs a little more than its elements.
 */
static int64_t find_start(const job *work, int64_t task, int64_t *index) {
    const cpu_cutting *cuttings = work->program->cuttings;
    const int64_t count = work->plan->count, extra = MEMBER_COST / work->program->cost;
    const int64_t position = cpu_first_of_task(work->plan->size + count * extra, task, work->tasks);
    int64_t low = 0, high = count;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (cuttings[middle].first_element + middle * extra <= position)
            low = middle;
        else
            high = middle - 1;
    }
    const cpu_cutting *cut = &cuttings[low];
    *index =
        low == count
            ? 0
            : core_min((position - cut->first_element - low * extra) /
                           core_divide_up(cut[1].first_element - cut->first_element, cut->tiles),
                       cut->tiles);
    return low;
}

static void run_task(void *context, int64_t task, int worker) {
    const job *work = context;
    cpu_formula_tile tile = {.plan = work->plan,
                             .program = work->program,
                             .places =
                                 (char **)(work->scratch + worker * work->program->scratch_bytes)};
    int64_t first, end;
    const int64_t last = find_start(work, task + 1, &end);
    for (tile.member = find_start(work, task, &first); tile.member < last; tile.member++, first = 0)
        run_tiles(work, &tile, first, work->program->cuttings[tile.member].tiles);
    if (first < end) run_tiles(work, &tile, first, end);
    if (work->program->streams) cpu_moves.settle();
}

static void finish_long_rows(const job *work) {
    cpu_formula_tile tile = {.plan = work->plan,
                             .program = work->program,
                             .places = (char **)work->scratch,
                             .stage = CPU_AT_END};
    for (; tile.member < work->plan->count; tile.member++) {
        const cpu_cutting *cut = &work->program->cuttings[tile.member];
        for (int64_t index = 0; cut->parts > 1 && index < cut->tiles; index += cut->parts) {
            locate(&tile, index);
            tile.partials =
                work->partials + (cut->first_partial + index) * work->program->fold_count;
            cpu_run_passes(&tile);
        }
    }
}

static CORE_NOINLINE tn_status run_shared(const plan_formula *plan, const cpu_program *program,
                                          int threads) {
    const int64_t partials = program->cuttings[plan->count].first_partial * program->fold_count;
    const size_t bytes =
        (size_t)(threads * program->scratch_bytes) + (size_t)partials * sizeof(scalar_value);
    job work = {plan, program, threads > 1 ? (int64_t)threads * TASKS_PER_THREAD : 1,
                core_allocate(bytes), NULL};
    if (!work.scratch) return core_failed();
    work.partials = (scalar_value *)(work.scratch + threads * program->scratch_bytes);
    for (int i = 0; i < threads; i++)
        set_places(work.scratch + i * program->scratch_bytes, program, plan);
    cpu_share(threads, work.tasks, run_task, &work);
    if (program->cuttings[plan->count].first_partial > 0) finish_long_rows(&work);
    core_free(work.scratch, bytes);
    return TN_OK;
}

tn_status cpu_formula(tn_device *device, const plan_formula *plan) {
    (void)device;
    cpu_program *program = plan->prepared;
    const int threads = cpu_threads_for(program->work);
    if (threads > 1 || !program->scratch) return run_shared(plan, program, threads);
    if (program->values != plan->values) set_places(program->scratch, program, plan);
    program->values = plan->values;
    const job work = {plan, program, 1, program->scratch, NULL};
    cpu_formula_tile tile;
    tile.plan = plan;
    tile.program = program;
    tile.places = (char **)program->scratch;
    for (tile.member = 0; tile.member < plan->count; tile.member++)
        run_tiles(&work, &tile, 0, program->cuttings[tile.member].tiles);
    return TN_OK;
}

void cpu_unprepare_formula(tn_device *device, void *prepared) {
    (void)device;
    cpu_program *program = prepared;
    core_free(program->scratch, (size_t)program->scratch_bytes);
    free(program->passes);
    free(program->cuttings);
    free(program);
}

tn_status cpu_prepare_formula(tn_device *device, const plan_formula *plan, void **prepared) {
    cpu_program *program = calloc(1, sizeof *program);
    if (!program) return core_fail(TN_ERROR_MEMORY, "out of host memory for a formula");
    program->cost = 1;
    bool failed = cpu_find_passes(program, plan) || cpu_cut_tiles(program, plan);
    if (!failed && program->scratch_bytes <= KEPT_SCRATCH_BYTES && !program->streams &&
        !program->cuttings[plan->count].first_partial) {
        program->scratch = core_allocate((size_t)program->scratch_bytes);
        failed = !program->scratch;
    }
    if (failed) {
        cpu_unprepare_formula(device, program);
        return core_failed();
    }
    if (__builtin_mul_overflow(plan->size, program->cost, &program->work))
        program->work = INT64_MAX / 2;
    program->work =
        core_max((program->work + plan->count * MEMBER_COST) / ADDITION_COST, plan->size);
    *prepared = program;
    return TN_OK;
}

/* A product may be redone, and an index is searched for, outside the kernel that a formula calls.
 */
int cpu_folding(const tn_device *device, const plan_reduce *plan) {
    (void)device;
    if (plan->kind == PLAN_PROD || plan->kind == PLAN_ARGMAX || plan->kind == PLAN_ARGMIN)
        return PLAN_FOLD_ALONE;
    cpu_reduction reduction;
    plan_reduce spare;
    cpu_reduction_start(&reduction, plan, &spare);
    if (reduction.walk != CPU_WALK_ALONG) return PLAN_FOLD_ALONE;
    return plan->reduced.size * core_item_size(plan->dtype) <= CPU_LEAF_BYTES ? PLAN_FOLD_WITHIN
                                                                              : PLAN_FOLD_LAST;
}
