/* What the host tells the kernels that work on segments. The rules of common/jobs.h hold. */
#ifndef TENON_GPU_KERNELS_SEGMENTS_SEGMENT_JOBS_H
#define TENON_GPU_KERNELS_SEGMENTS_SEGMENT_JOBS_H

#include "gpu/kernels/common/jobs.h"

/* Without offsets, each segment has `longest` rows. */
typedef struct {
    int64_t count, total, longest, has_offsets;
} gpu_runs;

/* What a launch of fold.cl or scan.cl goes through. parts.h explains the words. */
enum {
    GPU_ALL_ROWS,
    GPU_CUT_ROWS,    /* only those of segments that are cut */
    GPU_PART_STATES, /* those that a launch over rows has left */
};

/* What becomes of a segment's state. */
enum { GPU_GIVE_FOLD, GPU_GIVE_MEAN, GPU_GIVE_SOFTMAX, GPU_GIVE_LOG_SOFTMAX };

/* Of `fold`, only tasks, span, identity, kind, dtypes and the seats of first parts count. The first
 * later_tasks tasks are for later parts, whose teams have 2^later_shift lanes. Strides are as in
 * plan_combine, and `inner` and `extent` are set only for one. */
typedef struct {
    gpu_fold_job fold;
    gpu_runs runs;
    int64_t width, windows, later_tasks, inner, extent;
    int64_t x_strides[3], out_strides[3];
    gpu_bits correction;
    uint32_t later_shift, input, gives, padding;
} gpu_segments_job;

enum { GPU_MOVE_COPY, GPU_MOVE_EXPAND, GPU_MOVE_PAD, GPU_MOVE_UNPAD };

/* A task is an element of out, which has `format` and may stand for several of the array's. */
typedef struct {
    gpu_tasks tasks;
    gpu_runs runs;
    int64_t width, pitch, length;
    gpu_bits fill;
    uint32_t move, format, pad_left, truncate_left;
} gpu_move_job;

enum { GPU_SORT_COUNT, GPU_SORT_LABEL, GPU_SORT_PLACE };

/* A task is a row. */
typedef struct {
    gpu_tasks tasks;
    gpu_runs runs;
    gpu_order order;
    int64_t pitch;
    uint32_t step, label_format, gives_indices, padding;
} gpu_segment_sort_job;

/* A task is an index, or with `bounding` an offset. */
typedef struct {
    gpu_tasks tasks;
    int64_t count, extent;
    uint32_t label_format, bounding;
} gpu_bins_job;

#endif
