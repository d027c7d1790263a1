/* What the passes of fuse.h hand to each other. */
#ifndef TENON_COMPILE_FUSE_FUSER_H
#define TENON_COMPILE_FUSE_FUSER_H

#include "compile/pattern.h"

/* Access `to` comes after `from`, may meet it, and one of them writes. */
typedef struct {
    int32_t from, to;
    bool same; /* they visit the same elements in the same order */
} compile_edge;

/* The index space of a group, and what its folds ask of it. A step of size / row elements is done
 * once for each row. */
typedef struct {
    int64_t size, row; /* row is 0 if there is no fold */
    /* Where axes end: the elements in the last axis, the last two and so on, short of size. */
    int64_t cuts[PLAN_FORMULA_DIMS - 1];
    int cut_count, step_count;
    int fold_size; /* of the dtype that folds compute in; -1 for a fold in order */
    plan_folding folding;
    bool revisits_rows;
} compile_outline;

/* Why a step did not join a group that it depends on. */
typedef enum {
    COMPILE_JOINED,
    COMPILE_OTHER_ORDER,
    COMPILE_OTHER_SHAPE,
    COMPILE_TOO_LONG,
    COMPILE_LONG_ROWS,
    COMPILE_WAITS,
    COMPILE_CHECKED
} compile_parting;

/* Each step starts a group of its own number. A group's level is above those of the groups that it
 * depends on, so groups of one level are independent. */
typedef struct {
    int32_t parent; /* itself, or the group that took it in */
    int32_t level;
    int32_t first, last, next; /* its steps in order; `next` follows the step of this number */
    int32_t visitor, visit;    /* the latest step that depends on it, and its note of that */
    int32_t member;            /* or -1 if it is not written as terms */
    int32_t batch;
    bool needed;     /* another group depends on it, so its level is final */
    bool after_fold; /* the step of this number is a fold, or takes one's result in its group */
    compile_parting parting;
    compile_outline outline;
} compile_group;

typedef enum { COMPILE_MEMORY, COMPILE_CONSTANT, COMPILE_INDEX, COMPILE_DIVISOR } compile_role;

typedef struct {
    compile_role role;
    int32_t index;   /* of an access or a scalar, or the step of a fold */
    int32_t pattern; /* over the group's whole space, or -1 */
} compile_operand;

/* A group as terms. Its constants are all PLAN_TERM_OWN, and only its stores say per_row. */
typedef struct {
    int32_t group;
    int32_t terms, constants; /* in fuser.term_lists; the second, what else a list agrees on */
    int32_t term_count, first_operand, operand_count;
    int32_t live_steps, live_step;
    int32_t next;            /* in its batch, or -1 */
    int64_t temporary_bytes; /* that it reads and writes in memory */
} compile_member;

/* What becomes one plan: a list of members, or else one step as it was recorded. */
typedef struct {
    int32_t group; /* the first */
    int32_t first, last, count;
    int64_t temporary_bytes;
} compile_batch;

/* When a temporary is in memory, and then where. */
typedef struct {
    int32_t first_item, last_item; /* first_item is 1 + the number, or 0 if it is never in memory */
    int32_t base;
    int64_t offset;
} compile_home;

typedef struct {
    compile_trace *trace;
    compile_memory *memory; /* the trace's */
    tn_recording *recording;

    COMPILE_LIST(compile_edge) edges; /* in the order of `to` */
    compile_group *groups;
    int32_t *forwarded; /* for a read, the write in its group that gives its value; else -1 */
    bool *stored;       /* for a write, whether it must reach memory */

    compile_table term_lists;
    compile_words spare_words;
    COMPILE_LIST(compile_member) members;
    COMPILE_LIST(compile_operand) operands;
    COMPILE_LIST(compile_batch) batches;
    COMPILE_LIST(int32_t) order; /* of the batches */

    compile_words image;
    COMPILE_LIST(compile_patch) patches, value_patches;
    COMPILE_LIST(compile_item) items;
    compile_home *homes;
    int64_t arena_bytes;
} compile_fuser;

static inline int32_t compile_group_of(const compile_fuser *fuser, int32_t step) {
    compile_group *groups = fuser->groups;
    while (groups[step].parent != step)
        step = groups[step].parent = groups[groups[step].parent].parent;
    return step;
}

static inline int32_t compile_step_of(const compile_fuser *fuser, int32_t access) {
    return fuser->trace->accesses.items[access].step;
}

void compile_rewrite(compile_trace *trace);
/* Moves every access to its source's home, and lists the edges. */
void compile_find_edges(compile_fuser *fuser);

void compile_find_groups(compile_fuser *fuser);
/* Whether two outlines can be one, which `a` then is. Otherwise says why not. */
compile_parting compile_combine(compile_outline *a, const compile_outline *b);
/* Appends the steps of `other` to those of `group`. The caller sets the outline. */
void compile_absorb(compile_fuser *fuser, int32_t group, int32_t other);

/* Sets `forwarded` and `stored`. */
void compile_find_stores(compile_fuser *fuser);
/* Adds the member for a group of steps that may be fused. */
void compile_add_member(compile_fuser *fuser, int32_t group);

void compile_find_batches(compile_fuser *fuser);
/* Whether a batch becomes a formula. If not, *step is the one that it is, or -1 if it is nothing.
 */
bool compile_is_formula(const compile_fuser *fuser, const compile_batch *batch, int32_t *step);

/* Has a word of the image hold the address of the access of this index, or `words` of them that
 * scalar. */
void compile_emit_address(compile_fuser *fuser, int32_t word, int32_t index);
void compile_emit_scalar(compile_fuser *fuser, int32_t word, int32_t index, int words);
/* Appends a plan_formula to the image, and returns its first word. */
int32_t compile_emit_formula(compile_fuser *fuser, const compile_batch *batch);
/* Gives the recording its blocks and results, and each temporary its base. */
void compile_place_temporaries(compile_fuser *fuser);

void compile_explain(compile_fuser *fuser);

#endif
