/* The CPU's contiguous loops, which small calls reach without a plan. A NULL entry means that there
 * is no shortcut. A loop gives the same bits as the plan that it stands for.
 *
 * count is positive. out is identical to an input of the same element size, or disjoint from it. */
#ifndef TENON_CORE_LOOPS_H
#define TENON_CORE_LOOPS_H

#include "core/dtype.h"
#include "scalar/table.h"

/* Which input of a map loop is one element that stands for all. */
typedef enum { CORE_NO_CONSTANT, CORE_CONSTANT_A, CORE_CONSTANT_B } core_constant;

/* Inputs have the dtype, and out has scalar_result_dtype. A unary loop ignores b and constant. */
typedef void core_map_loop(void *out, const void *a, const void *b, int64_t count,
                           core_constant constant);
/* Input and output have the dtype. */
typedef void core_fold_loop(void *out, const void *x, int64_t count);

typedef struct {
    /* For operations of one or two inputs of the dtype; for SCALAR_OP_COPY too. */
    core_map_loop *map[SCALAR_OP_COUNT][CORE_DTYPE_COUNT];
    core_fold_loop *sum[CORE_DTYPE_COUNT];            /* writes one element */
    core_fold_loop *cumulative_sum[CORE_DTYPE_COUNT]; /* writes count elements */
} core_loop_table;

/* Filled by cpu_start. */
extern CORE_HIDDEN core_loop_table core_loops;

/* The most elements that a shortcut takes, whatever the element threshold. */
enum { CORE_LOOP_LIMIT = 1 << 15 };

#endif
