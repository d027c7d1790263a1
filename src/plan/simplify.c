/* Dropping, reversing, ordering and merging the axes of an index space. */
#include "plan/simplify.h"

static void move_axis(plan_space *space, int count, int64_t *const *strides, int to, int from) {
    space->shape[to] = space->shape[from];
    for (int i = 0; i < count; i++) strides[i][to] = strides[i][from];
}

static void swap(int64_t *values, int a, int b) {
    const int64_t value = values[a];
    values[a] = values[b];
    values[b] = value;
}

/* An operand that stands still along either axis says nothing about their order. */
static bool belongs_outside(int count, int64_t *const *strides, int axis, int other) {
    for (int i = 0; i < count; i++) {
        const int64_t mine = core_abs(strides[i][axis]), theirs = core_abs(strides[i][other]);
        if (mine != theirs && mine != 0 && theirs != 0) return mine > theirs;
    }
    return strides[0][axis] == 0 && strides[0][other] != 0;
}

static bool can_merge(const plan_space *space, int count, int64_t *const *strides, int outer,
                      int inner) {
    for (int i = 0; i < count; i++) {
        if ((uint64_t)strides[i][outer] !=
            (uint64_t)strides[i][inner] * (uint64_t)space->shape[inner])
            return false;
    }
    return true;
}

void plan_simplify(plan_space *space, int count, int64_t *const *strides, int64_t *shifts) {
    for (int i = 0; shifts && i < count; i++) shifts[i] = 0;
    int ndim = 0;
    space->size = 1;
    for (int axis = 0; axis < space->ndim; axis++) {
        if (space->shape[axis] == 1) continue;
        space->size *= space->shape[axis];
        if (shifts && strides[0][axis] < 0) {
            for (int i = 0; i < count; i++) {
                shifts[i] += (space->shape[axis] - 1) * strides[i][axis];
                strides[i][axis] = -strides[i][axis];
            }
        }
        move_axis(space, count, strides, ndim, axis);
        for (int at = ndim++; at > 0 && belongs_outside(count, strides, at, at - 1); at--) {
            swap(space->shape, at, at - 1);
            for (int i = 0; i < count; i++) swap(strides[i], at, at - 1);
        }
    }
    int last = 0;
    for (int axis = 1; axis < ndim; axis++) {
        const int64_t outer = can_merge(space, count, strides, last, axis) ? space->shape[last] : 1;
        if (outer == 1) last++;
        move_axis(space, count, strides, last, axis);
        space->shape[last] *= outer;
    }
    space->ndim = ndim > 0 ? last + 1 : 0;
}
