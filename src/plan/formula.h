/* The formula: a plan of several element-wise steps with several outputs, and folds of their rows,
 * over one set of arrays or a table of them. Only compiled functions make formulas. A formula gives
 * the very bits of the maps and reductions that it stands for.
 *
 * Each `member` of the table is an index space with operands of its own, and all members share the
 * `terms`. A member's rows lie along its last axis. Members are independent: none writes what
 * another reads or writes. Within a member, an operand that is stored is disjoint from all others.
 * It is stored by one term, and loaded by at most one, which comes earlier. */
#ifndef TENON_PLAN_FORMULA_H
#define TENON_PLAN_FORMULA_H

#include "plan/plan.h"

enum {
    PLAN_FORMULA_DIMS = 4,
    /* Of maps and reductions in one formula, which keeps a kernel's compile short. */
    PLAN_FORMULA_STEPS = 128,
    /* A step has four inputs with a cast each, itself, a cast and a store. */
    PLAN_FORMULA_TERMS = 11 * PLAN_FORMULA_STEPS
};

/* `word` is the member's word for operand `slot`. */
typedef enum {
    PLAN_TERM_LOAD,   /* the element of the operand, whose address is word */
    PLAN_TERM_SHARED, /* values[slot] */
    PLAN_TERM_OWN,    /* the constant of at most 8 bytes that starts at word's first byte */
    PLAN_TERM_INDEX,  /* the int64 word + the sum of index * stride, which wraps */
    PLAN_TERM_CAST,   /* inputs[0], of another dtype, cast as a map casts */
    /* op, a scalar_op but not SCALAR_OP_COPY, in `computed`, as in plan_map. The inputs have the
     * dtypes that it takes. */
    PLAN_TERM_APPLY,
    /* op, a plan_reduction, over the row of inputs[0] (x) and inputs[1] (y, if it has one), which
     * have the dtype `computed`. word is plan_reduce's divisor, as a double's bits. */
    PLAN_TERM_FOLD,
    PLAN_TERM_STORE /* inputs[0], of its dtype, to the operand whose address is word; no value */
} plan_term_kind;

/* It has no padding, and what a kind does not use is 0, so terms compare and hash as bytes. */
typedef struct {
    uint8_t kind, dtype, op, computed;
    /* The value is the same along a row: a constant, a fold, a load or index whose last stride is 0
     * in every member, or a cast or operation of such values alone. For a store: it writes one
     * element for each row, and its last stride is 0. Any term may take a value that is per_row. */
    bool per_row;
    bool after_fold; /* it is a fold, or depends on one */
    bool root;       /* as in plan_reduce */
    /* A PLAN_SUM that stands for a chain of additions: ((x[0] + x[1]) + x[2]) + ..., with no zero
     * to start from and no compensation. Its formula has no other fold, and one row. */
    bool in_order;
    uint16_t slot, input_count;
    uint16_t inputs[SCALAR_MAX_INPUTS]; /* earlier terms */
} plan_term;

typedef struct plan_formula {
    int term_count, operand_count, value_count;
    const plan_term *terms;
    /* Whether a fold's input, or a term that is not per_row, is after_fold. If so, every fold is
     * PLAN_FOLD_WITHIN. All of a formula's folds compute in dtypes of one size. */
    bool revisits_rows;
    int ndim;               /* 1 to PLAN_FORMULA_DIMS; the extents are positive, and may be 1 */
    int64_t count, size;    /* the members, and the elements of them all */
    const int64_t *shapes;  /* [member][axis] */
    const int64_t *strides; /* [member][operand][axis], in elements; any sign, or 0 */

    /* Only the rest differs from one run of a prepared formula to the next. */
    const uint64_t *words; /* [member][operand] */
    bool words_changed;    /* since the last run that succeeded; set for the first */
    const scalar_value *values;
    void *prepared; /* from the back end's `prepare_formula`; one thread uses it at a time */
} plan_formula;

/* How far a back end can keep a reduction's order of operations inside a formula. It is asked about
 * reductions of at most one reduced axis, which becomes the row. The answer holds whatever the
 * formula's other terms, strides and members are. */
typedef enum {
    PLAN_FOLD_ALONE, /* not at all */
    PLAN_FOLD_LAST,  /* in a formula that does not revisit its rows */
    PLAN_FOLD_WITHIN /* in any */
} plan_folding;

#endif
