/* The workspace of the routines in scalar/linalg/. For each matrix, a back end copies the inputs
 * to their places in it, calls the routine, and copies the outputs from theirs. */
#ifndef TENON_PLAN_WORKSPACE_H
#define TENON_PLAN_WORKSPACE_H

#include "plan/linalg.h"
#include "scalar/linalg/layout.h"

/* The last two lie in the real part of a number. A pivot lies there without the plan's `first`. */
typedef enum { PLAN_NUMBERS, PLAN_REALS, PLAN_PIVOTS } plan_content;

/* Element (i, j) is i * row_stride + j * column_stride elements into the operand's matrix, and is
 * number offset + i * row_step + j * column_step of the workspace. One of the steps is 1. */
typedef struct {
    const plan_matrix *operand;
    plan_content content;
    int64_t rows, columns, row_stride, column_stride;
    int64_t offset, row_step, column_step;
} plan_place;

typedef struct {
    linalg_layout layout;
    int64_t size; /* in numbers of the plan's dtype; they may start with any values */
    int input_count, output_count;
    plan_place inputs[2], outputs[PLAN_LINALG_OUTPUTS]; /* only those that are present */
} plan_workspace;

/* For any routine but PLAN_EIG and PLAN_EXCHANGE. Lines longer than 1 start at multiples of
 * `unit`, a power of two. If that is not 1, pitches are odd multiples, which spread over a cache's
 * sets. */
void plan_lay_out(plan_workspace *workspace, const plan_linalg *plan, int64_t unit);

#endif
