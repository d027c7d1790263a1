/* The order in which a contiguous row is folded. It depends on the row's length and the size of the
 * dtype alone, so a formula can give a plain reduction's bits, whatever else it does and however
 * many rows it has. kernels/rows/tally.inc is the other side. */
#ifndef TENON_GPU_PLANS_ROWS_H
#define TENON_GPU_PLANS_ROWS_H

#include "gpu/plans/shape.h"

#include "gpu/kernels/rows/row_jobs.h"

/* A lane's elements in one round: `batch` packs of `pack`. Both are powers of two. */
typedef struct {
    int pack, batch;
} gpu_round;

/* A row is cut into `parts` of `span` elements, each for a team of 2^lane_shift lanes. The results
 * of several parts are a row in their turn, which has one part. */
typedef struct {
    int64_t span, parts;
    int lane_shift;
} gpu_row_cut;

gpu_round gpu_fold_round(tn_dtype dtype, int group_size);
/* A team has the fewest lanes that take the row in one round, or else GPU_MOST_LANES. Of the
 * group's size, both ask only whether it is 1. */
gpu_row_cut gpu_cut_row(int64_t length, gpu_round round, int group_size);

static inline int gpu_teams(gpu_row_cut cut, int group_size) {
    return (int)core_max(group_size >> cut.lane_shift, 1);
}

/* Prints kernels/rows/rounds.h and what it needs but the dtypes. No tally is larger than
 * tally_bytes. */
void gpu_print_rounds(gpu_text *text, gpu_round round, bool index64, int64_t tally_bytes);
/* Prints kernels/rows/tally.inc for a dtype. Its macros stand until the next. */
void gpu_print_tally(gpu_text *text, tn_dtype dtype);

/* Whether a reduction's slices are rows: contiguous, or single elements. */
bool gpu_reduces_rows(const plan_reduce *plan);
/* Whether it also has this order. The results of integers are the same in any. */
bool gpu_has_row_order(const plan_reduce *plan);
/* Runs one that has. */
tn_status gpu_reduce_rows(tn_device *device, const plan_reduce *plan);

#endif
