/* All that a formula's kernel and its launches agree on. Besides the terms, it depends only on the
 * number of axes, on whether there is one member, on which operands are contiguous along every row,
 * and on the width of indices. So does the kernel. */
#ifndef TENON_GPU_FORMULA_LAYOUT_H
#define TENON_GPU_FORMULA_LAYOUT_H

#include "gpu/plans/rows.h"
#include "plan/formula.h"

typedef struct {
    bool address, loaded, stored; /* its word is an address, of an array that is one or both */
    tn_dtype dtype;               /* of that array */
    bool along_row;               /* some term that is not per_row reads its strides */
    bool unit;                    /* and the last is 1 wherever a row has several elements */
    tn_dtype divides;             /* the dtype of the fold whose divisor it is, or 0 */
    int field; /* where a record has its strides, of which a unit one is left out; or 0 */
} gpu_formula_operand;

/* A team goes along a row once for each level of folds. */
typedef struct {
    /* For a fold or a store along the row, the pass that does it. For any other term that is not
     * per_row, the first pass that computes it. */
    int pass;
    int level;  /* the passes that have to be over before its value exists */
    bool kept;  /* from its pass for later ones, which would otherwise compute it again */
    bool early; /* it is per_row, and a pass needs it; only a team's first lane computes the rest */
    bool called;      /* its operation is a function that the kernel has once */
    int value_offset; /* of a shared value, in bytes */
} gpu_formula_term;

typedef struct {
    gpu_formula_term *terms;
    gpu_formula_operand *operands;
    int group_size;
    gpu_round round;
    int passes, folds;
    bool unrolled, index64, in_order;
    bool calls_gather; /* its folds share one copy of tally.inc's `gather` */
    bool keeps;        /* some term is kept */
    bool splits;       /* a long row may be cut into parts */
    bool overwrites;   /* a per_row store replaces what a pass reads */
    bool finishes;     /* a row in parts takes a second launch for its folds and per_row stores */
    bool all_lanes;    /* every team is a whole group */
    /* Whether the members are in a table in memory, and whether the values are in the arguments. */
    bool listed, near_values;
    int value_words, field_count, near_words, buffer_count;
} gpu_formula_layout;

/* The caller provides zeroed `terms` and `operands`. */
void gpu_lay_out_formula(gpu_formula_layout *layout, const tn_device *device,
                         const plan_formula *plan);

/* Sets needed[i] for the terms that a pass computes, takes from an earlier pass, or takes per_row.
 */
void gpu_terms_of_pass(const gpu_formula_layout *layout, const plan_formula *plan, int pass,
                       bool *needed);

/* Whether a pass takes a term from an earlier one. */
static inline bool gpu_is_reused(const gpu_formula_layout *layout, int term, int pass) {
    return layout->terms[term].kept && layout->terms[term].pass < pass;
}

/* The dtype of a fold's tally. A count is a sum of int64. */
static inline tn_dtype gpu_tally_dtype(const plan_term *fold) {
    return fold->op == PLAN_COUNT ? TN_INT64 : (tn_dtype)fold->computed;
}

/* Whether a fold ends with a division and perhaps a root. */
static inline bool gpu_fold_divides(const plan_term *fold) {
    return core_is_floating(fold->computed) && !fold->in_order &&
           (fold->op == PLAN_SUM || fold->op == PLAN_DISTANCE);
}

static inline tn_status gpu_formula_lacks_memory(void) {
    return core_fail(TN_ERROR_MEMORY, "out of host memory for a compiled function");
}

/* Prints all of the kernel that comes before kernels/formula/formula.cl. */
void gpu_print_formula(gpu_text *text, const tn_device *device, const gpu_formula_layout *layout,
                       const plan_formula *plan);

#endif
