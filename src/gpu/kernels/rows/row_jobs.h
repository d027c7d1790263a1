/* What the launches of rows and of formulas tell their kernels, in the manner of jobs.h. */
#ifndef TENON_GPU_KERNELS_ROWS_ROW_JOBS_H
#define TENON_GPU_KERNELS_ROWS_ROW_JOBS_H

#include "gpu/kernels/common/jobs.h"

enum {
    /* Of a team. In a smaller group a work-item stands for several, so the order stays the same. */
    GPU_MOST_LANES = 256,
    /* The longest row of which a formula keeps values between passes: 16 for each lane. */
    GPU_LONGEST_KEPT = 4096
};

/* A row is cut into `parts` of `span` elements, and a team of 2^lane_shift lanes takes one. A task
 * is the same part of as many rows as a group has teams. The operands are x, y and the output, and
 * the space has the rows. The results of a row's parts are adjacent. */
typedef struct {
    gpu_tasks tasks;
    int64_t rows, length, span, parts, y_step;
    gpu_bits identity, divisor;
    uint32_t kind, dtypes, lane_shift, rank, root, padding;
    gpu_space space;
} gpu_rows_job;

/* A launch does the tasks from `first` to before `end`. A listed formula has two tables of 64-bit
 * words. One has the members' words, after the shared values unless those follow the job. The other
 * has the members' records from `records` on, and from `owners` on each task's member as a
 * uint32_t. */
typedef struct {
    int64_t first, end, records, owners;
    int64_t finishing; /* the rows are the results of an earlier launch's parts */
} gpu_formula_job;

/* With the job, these fill most of the 1 KiB of arguments that every OpenCL device takes. */
enum { GPU_FORMULA_BUFFERS = 88 };

/* The words of a member's record. The extents of all but the first and the last axis follow, and
 * then the operands' strides. */
enum {
    GPU_FIELD_FIRST_TASK,
    GPU_FIELD_ROWS,
    GPU_FIELD_LENGTH,
    GPU_FIELD_SPAN,
    GPU_FIELD_PARTS,
    GPU_FIELD_LANE_SHIFT,
    GPU_FIELD_GRAIN,      /* a CPU's task is so many rows, or one part */
    GPU_FIELD_FIRST_PART, /* among those of all members, whose results wait in scratch memory */
    GPU_FIELD_EXTENTS
};

#endif
