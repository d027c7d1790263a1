/* How large a formula's tiles are, and where its buffers lie in a thread's scratch memory. */
#include "cpu/formula/program.h"

#include "core/error.h"

#include <stdlib.h>

enum {
    /* What the passes over one tile touch: two thirds of the first-level cache, up to this. */
    MOST_TILE_BYTES = 32768,
    /* With fewer elements, starting a pass costs as much as running it. */
    LEAST_TILE = 256,
    /* A single pass needs tiles only to be shared among threads. */
    MOST_TILE = 8192,
    MOST_TILE_ROWS = 256
};

static int64_t usual_tile(const cpu_program *program) {
    int64_t bytes = 1;
    for (int i = 0; i < program->buffer_count; i++)
        bytes += program->buffers[i].extent == CPU_EACH_ELEMENT
                     ? core_item_size(program->buffers[i].dtype)
                     : 0;
    for (int i = 0; program->pass_count > 1 && i < program->direct_count; i++)
        bytes += core_item_size(program->directs[i].dtype);
    const int64_t room = core_min(cpu_machine.l1_bytes * 2 / 3, MOST_TILE_BYTES);
    return core_min(core_max(room / bytes / LEAST_TILE, 1) * LEAST_TILE, MOST_TILE);
}

/* A row is folded in the leaves that a reduction would make of it. */
static int64_t longest_span(const cpu_program *program, int64_t usual) {
    for (const cpu_pass *pass = program->passes; pass < program->passes + program->pass_count;
         pass++) {
        if (pass->kind == CPU_PASS_FOLD)
            return pass->term->in_order ? INT64_MAX
                                        : CPU_LEAF_BYTES / core_item_size(pass->term->computed);
    }
    return usual;
}

/* Whether something is done once for each row, and so after all the parts of a long one. */
static bool finishes_rows(const plan_formula *plan) {
    for (const plan_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        if (term->kind == PLAN_TERM_FOLD || (term->kind == PLAN_TERM_STORE && term->per_row))
            return true;
    }
    return false;
}

/* The one turn over a short run has up to three vectors more than that. */
static int64_t spill_bytes(int64_t run) {
    return core_min(core_round_up(run, 4 * CORE_CACHE_LINE), CPU_CHAIN_SPILL_BYTES);
}

tn_status cpu_cut_tiles(cpu_program *program, const plan_formula *plan) {
    program->cuttings = calloc(1, (size_t)(plan->count + 1) * sizeof(cpu_cutting) +
                                      (size_t)program->buffer_count * sizeof(int64_t));
    if (!program->cuttings) return core_fail(TN_ERROR_MEMORY, "out of host memory for a formula");
    const int64_t usual = usual_tile(program), span = longest_span(program, usual);
    const int last = plan->ndim - 1;
    const bool finishes = finishes_rows(plan);
    int64_t most[] = {[CPU_ONE] = 1, [CPU_EACH_ROW] = 1, [CPU_EACH_ELEMENT] = 1};
    for (int64_t i = 0; i < plan->count; i++) {
        const int64_t *shape = plan->shapes + i * plan->ndim,
                      height = last > 0 ? shape[last - 1] : 1;
        int64_t lines = 1;
        for (int axis = 0; axis < last - 1; axis++) lines *= shape[axis];
        cpu_cutting *cut = &program->cuttings[i];
        cut->span = core_min(shape[last], span);
        cut->parts = core_divide_up(shape[last], cut->span);
        cut->rows =
            cut->parts > 1 || program->sums_in_chains
                ? 1
                : core_min(core_min(core_max(usual / cut->span, 1), MOST_TILE_ROWS), height);
        cut->row_tiles = core_divide_up(height, cut->rows);
        cut->tiles = lines * cut->row_tiles * cut->parts;
        cut[1].first_element = cut->first_element + lines * height * shape[last];
        cut[1].first_partial = cut->first_partial + (cut->parts > 1 && finishes ? cut->tiles : 0);
        most[CPU_EACH_ROW] = core_max(most[CPU_EACH_ROW], cut->rows);
        most[CPU_EACH_ELEMENT] = core_max(most[CPU_EACH_ELEMENT], cut->rows * cut->span);
    }
    program->buffer_offsets = (int64_t *)(program->cuttings + plan->count + 1);
    int64_t bytes = core_round_up(program->place_count * (int64_t)sizeof(char *), CORE_CACHE_LINE);
    for (int i = 0; i < program->buffer_count; i++) {
        const cpu_value buffer = program->buffers[i];
        program->buffer_offsets[i] = bytes;
        bytes += buffer.extent == CPU_SPILL
                     ? spill_bytes(most[CPU_EACH_ELEMENT] * core_item_size(buffer.dtype))
                     : core_round_up(most[buffer.extent] * core_item_size(buffer.dtype),
                                     CORE_CACHE_LINE);
    }
    program->scratch_bytes = bytes;
    return TN_OK;
}
