/* Bringing an index space to its simplest form, so that every layout reaches the same loops. */
#ifndef TENON_PLAN_SIMPLIFY_H
#define TENON_PLAN_SIMPLIFY_H

#include "plan/plan.h"

/* Drops axes of extent 1, orders the rest by strides[0] (ties by the later operands), merges those
 * that can be merged, and sets space->size. No extent is 0. With shifts, axes along which the first
 * operand runs backwards are reversed, and shifts[i] is set to how far operand i's first element
 * has moved. */
void plan_simplify(plan_space *space, int count, int64_t *const *strides, int64_t *shifts);

/* The offset of the point that has this row-major position in the space. */
static inline int64_t plan_offset(const plan_space *space, const int64_t *strides,
                                  int64_t position) {
    int64_t offset = 0;
    for (int axis = space->ndim - 1; axis > 0; axis--) {
        offset += position % space->shape[axis] * strides[axis];
        position /= space->shape[axis];
    }
    return space->ndim > 0 ? offset + position * strides[0] : 0;
}

#endif
