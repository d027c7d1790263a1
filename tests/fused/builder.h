/* Formulas that are built by hand, for what no short program makes the fuser build. Each is checked
 * against the plain reductions of its device, and against the CPU for the other terms, which must
 * therefore be exact. That spares many compiles. */
#ifndef TESTS_FUSED_BUILDER_H
#define TESTS_FUSED_BUILDER_H

#include "plan/formula.h"
#include "support/support.h"

/* Which axes an operand moves along. */
typedef enum { EVERY_AXIS, ALL_BUT_LAST, LAST_AXIS } reach;

/* The functions that add a term return its number. */
typedef struct {
    plan_term terms[PLAN_FORMULA_TERMS];
    reach reaches[PLAN_FORMULA_TERMS]; /* by slot */
    int term_count, operand_count, value_count;
    test_layout layout;
} builder;

/* There is one at a time. Its operands will have this layout. */
builder *new_builder(test_layout layout);
int load(builder *b, tn_dtype dtype, reach axes);
int shared(builder *b, tn_dtype dtype);
int own(builder *b, tn_dtype dtype);
int position(builder *b);
int cast(builder *b, tn_dtype dtype, int x);
/* y is ignored by an operation of one input. */
int apply(builder *b, scalar_op op, int x, int y);
/* A sum or a distance is divided by the row's length. */
int fold(builder *b, plan_reduction kind, int x, int y);
int chain(builder *b, int x);
void store(builder *b, int x);
void store_over(builder *b, int loaded, int x);

/* A new formula that goes along its rows as a softmax does, in place. */
builder *three_passes(tn_dtype dtype, test_layout layout);

/* Runs the formula twice on random operands, and compares the bits. Returns what the second
 * run cost, which has the same words and new shared values. */
typedef struct {
    int64_t launches, transfers, waits, allocations;
} counts;
counts check(const builder *b, int ndim, int64_t count, const int64_t *shapes);
/* CHECK(&b, 2, 3, 5, 4, 6) has two members, of the shapes (3, 5) and (4, 6). */
#define CHECK(b, ndim, ...)                                                                        \
    check(b, ndim, TEST_COUNT(((int64_t[]){__VA_ARGS__})) / (ndim), (int64_t[]){__VA_ARGS__})

#endif
