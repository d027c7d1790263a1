/* Linear algebra on the CPU. */
#ifndef TENON_CPU_LINALG_LINALG_H
#define TENON_CPU_LINALG_LINALG_H

#include "plan/linalg.h"

/* By Tenon's own routines, at any size: every plan but PLAN_EIG and PLAN_EXCHANGE. */
tn_status cpu_linalg_own(const plan_linalg *plan);

void cpu_linalg_exchange(const plan_linalg *plan);

/* How many elements into an operand a matrix of the batch starts. */
static inline int64_t cpu_linalg_offset(const plan_space *batch, const int64_t *strides,
                                        int64_t matrix) {
    int64_t offset = 0;
    for (int axis = batch->ndim - 1; axis > 0; axis--) {
        offset += matrix % batch->shape[axis] * strides[axis];
        matrix /= batch->shape[axis];
    }
    return batch->ndim ? offset + matrix * strides[0] : 0;
}

#endif
