/* What the launches over segments share; kernels/segments/ is the other side. */
#ifndef TENON_GPU_PLANS_SEGMENTS_H
#define TENON_GPU_PLANS_SEGMENTS_H

#include "gpu/plans/shape.h"

#include "gpu/kernels/segments/segment_jobs.h"
#include "plan/segments.h"

static inline gpu_runs gpu_runs_of(const plan_runs *runs) {
    return (gpu_runs){runs->count, runs->total, runs->longest, runs->offsets != NULL};
}

/* About how many lanes run at once: a multiprocessor holds eight groups of a small kernel. */
static inline int64_t gpu_resident_lanes(const gpu_limits *limits) {
    return INT64_C(8) * limits->compute_units * gpu_group_size(limits);
}

/* The fewest tasks for a group whose lanes each take one at a time, `depth` of them on a GPU. */
static inline int64_t gpu_element_grain(const gpu_limits *limits, int64_t depth) {
    enum { CPU_GRAIN = 4096 };
    return limits->cpu_like ? CPU_GRAIN : depth * gpu_group_size(limits);
}

/* The `specialize` of a source whose key only says whether indices have 64 bits. */
void gpu_specialize_width(gpu_text *text, uint64_t index64, const gpu_limits *limits);

/* gpu_segments for a fold, a scan or a softmax, and for a sort. */
tn_status gpu_fold_segments(tn_device *device, const plan_segments *plan);
tn_status gpu_sort_segments(tn_device *device, const plan_segments *plan);

/* The end of a combine. `order` lists the values so that each segment of it has those for one
 * place. */
tn_status gpu_combine_runs(tn_device *device, const plan_combine *plan, const plan_runs *runs,
                           const char *order);

/* Makes contiguous rows of `width` from those that lie `pitch` apart in x. */
tn_status gpu_copy_rows(tn_device *device, tn_dtype dtype, char *out, const char *x, int64_t rows,
                        int64_t width, int64_t pitch);

#endif
