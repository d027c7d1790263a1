/* What the launches of linear algebra share. linalg.c picks between a lane to each matrix
 * (linalg_threads.c) and a group to each (linalg_groups.c), by the matrices' extents alone. */
#ifndef TENON_GPU_PLANS_LINALG_H
#define TENON_GPU_PLANS_LINALG_H

#include "gpu/plans/shape.h"
#include "plan/linalg.h"
#include "scalar/linalg/layout.h"

#include "gpu/kernels/linalg/linalg_job.h"

/* A launch that is being shaped. */
typedef struct {
    gpu_linalg_job job;
    gpu_axes axes; /* of the batch */
    const char *pointers[GPU_OPERANDS + 1];
} gpu_linalg_launch;

/* Sets all but the places, the layout and the tasks. */
void gpu_linalg_begin(gpu_linalg_launch *launch, const plan_linalg *plan);
void gpu_linalg_set_layout(gpu_linalg_launch *launch, const linalg_layout *layout, int64_t size);
/* Puts an operand that is present in a place, whose `use` it sets. The strides are those along the
 * place's rows and columns, in elements. Returns its slot. */
int gpu_linalg_place(gpu_linalg_launch *launch, const plan_linalg *plan, const plan_matrix *operand,
                     gpu_place place, int64_t row_stride, int64_t column_stride);
/* Prints what scalar/linalg/ needs to know of the dtype and the indices. */
void gpu_linalg_print_types(gpu_text *text, tn_dtype dtype, bool index64);

bool gpu_linalg_suits_threads(const plan_linalg *plan);
tn_status gpu_linalg_by_threads(tn_device *device, const plan_linalg *plan);
tn_status gpu_linalg_by_groups(tn_device *device, const plan_linalg *plan);

#endif
