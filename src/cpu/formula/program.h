/* A formula as the CPU runs it: a list of passes over one tile, which is a few rows or a stretch of
 * one, and small enough for its values to stay in the first-level cache. A pass is a chain
 * (chain.h), one of the loops that maps use, or one of the kernels that reductions use, so the bits
 * are theirs. passes.c and links.c find the passes, tiles.c cuts the members, and formula.c runs
 * them.
 *
 * A pass finds a value at a `place`. The first places are the operands, used where they lie; then
 * come the shared constants, and then buffers in a thread's scratch memory. */
#ifndef TENON_CPU_FORMULA_PROGRAM_H
#define TENON_CPU_FORMULA_PROGRAM_H

#include "cpu/formula/chain.h"
#include "cpu/map/table.h"
#include "cpu/reduce/kernels.h"
#include "plan/formula.h"

/* How many elements a value has in a tile. A spill is a buffer of a chain. */
typedef enum { CPU_ONE, CPU_EACH_ROW, CPU_EACH_ELEMENT, CPU_SPILL } cpu_extent;

typedef struct {
    uint16_t place;
    uint8_t dtype, extent;
} cpu_value;

typedef enum {
    CPU_PASS_COPY,  /* gathers, scatters, casts or spreads inputs[0] into out */
    CPU_PASS_COUNT, /* writes the indices of the operand inputs[0] */
    CPU_PASS_LOOP,
    CPU_PASS_CHAIN,
    CPU_PASS_FOLD
} cpu_pass_kind;

typedef struct {
    cpu_pass_kind kind;
    cpu_extent extent; /* of the work */
    bool by_rows;      /* its values are not all dense over the tile, or one for all of it */
    /* For a row that takes several tiles: whether it runs for each, and then once more for the row.
     */
    bool in_parts, at_end;
    unsigned constants; /* the inputs of a loop that stand for all elements */
    int input_count;    /* a chain's inputs are all the values that differ from row to row */
    const cpu_value *inputs;
    cpu_value out;
    const plan_term *term;
    /* A chain that starts a sum in the spill `out`, or the fold that finishes it. The chain's links
     * take the row's whole groups of vectors, and last_links the rest. */
    bool summed;
    const cpu_chain_link *links, *last_links;
    union {
        core_map_loop *binary;
        cpu_chain_loop *chain;
        const cpu_fold_kernels *fold;
    };
    cpu_variadic_loop *variadic;
    int item_size; /* of a chain */
    int fold_number;
} cpu_pass;

/* A member is cut into `tiles` of at most `rows` by `span` elements. */
typedef struct {
    int64_t first_element, first_partial;
    int64_t rows, span, parts, row_tiles, tiles;
} cpu_cutting;

typedef struct {
    int pass_count, place_count, buffer_count, fold_count, direct_count;
    cpu_pass *passes;
    cpu_value *buffers, *uses;
    cpu_value *directs; /* the operands that a pass takes at their places */
    cpu_chain_link *links;
    bool exceeds_cache, streams;
    bool sums_in_chains; /* so a tile has one row */
    int64_t cost;        /* of one element, in cheap operations */
    int64_t work;        /* of all, in elements of a plain addition */

    int64_t *buffer_offsets, scratch_bytes;
    cpu_cutting *cuttings;      /* for each member, and one more for the end */
    char *scratch;              /* of the calling thread, if it is small enough to be kept */
    const scalar_value *values; /* that its places point to */
} cpu_program;

/* Each records its failure. What they have allocated is freed with the program. */
tn_status cpu_find_passes(cpu_program *program, const plan_formula *plan);
tn_status cpu_cut_tiles(cpu_program *program, const plan_formula *plan);

static inline const int64_t *cpu_strides_of(const plan_formula *plan, int64_t member, int operand) {
    return plan->strides + (member * plan->operand_count + operand) * plan->ndim;
}

#endif
