/* What the host tells top.cl. The rules of common/jobs.h hold. */
#ifndef TENON_GPU_KERNELS_SORT_TOP_JOB_H
#define TENON_GPU_KERNELS_SORT_TOP_JOB_H

#include "gpu/kernels/common/jobs.h"

/* Half of the largest group. */
enum { GPU_MOST_KEPT = 128 };

/* Of `sort`, only tasks, order, length, values and indices count. In this pass each row goes from
 * `candidates` records to `results`. */
typedef struct {
    gpu_sort_job sort;
    int64_t candidates, results, row_tasks;
    uint32_t kept, sets, reads_x, padding;
} gpu_top_job;

#endif
