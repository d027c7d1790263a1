/* A member whose operands lie in more OpenCL buffers than one launch reaches. Those beyond the
 * reach stand in one scratch buffer during each launch, with their own strides. */
#ifndef TENON_GPU_FORMULA_CROWDED_H
#define TENON_GPU_FORMULA_CROWDED_H

#include "gpu/formula/layout.h"

typedef struct {
    core_memory scratch;
    char *stand_ins[]; /* by slot; NULL for an operand that is used where it lies */
} gpu_crowd;

/* NULL is a recorded failure. */
gpu_crowd *gpu_crowd_make(tn_device *device, const gpu_formula_layout *layout,
                          const plan_formula *plan, int64_t member);
/* NULL is fine. */
void gpu_crowd_release(gpu_crowd *crowd, tn_device *device);

/* Copies the operands that the formula loads to their stand-ins, or those that it stores `back`. */
tn_status gpu_crowd_copy(const gpu_crowd *crowd, tn_device *device,
                         const gpu_formula_layout *layout, const plan_formula *plan, int64_t member,
                         bool back);

#endif
