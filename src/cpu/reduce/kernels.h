/* The kernels of reductions. Each folds one block that is small enough for a plain running sum;
 * reduce.c combines the blocks pairwise. */
#ifndef TENON_CPU_REDUCE_KERNELS_H
#define TENON_CPU_REDUCE_KERNELS_H

#include "core/loops.h"
#include "cpu/runtime/machine.h"
#include "plan/plan.h"

/* The most that is folded along a row at once. Even in 16-byte vectors no accumulator then takes
 * over 128 terms, which leaves a float32 sum's 1e-5 room for 30 levels of pairs. It is part of the
 * definition of a sum's bits. */
enum { CPU_LEAF_BYTES = 16384 };

/* A floating sum of a row starts by adding its whole groups of this many vectors to zeros, vector
 * by vector. A formula does that itself, and then sums the one group and the rest of the row. */
enum { CPU_SUM_VECTORS = 8 };

/* How many of `count` leaves (2 or more) go to the left of a tree. It is a power of two, so any
 * aligned group of 2^k leaves is a subtree, which a thread can fold alone. */
static inline int64_t cpu_left_leaves(int64_t count) {
    return (int64_t)1 << (63 - __builtin_clzll((uint64_t)count - 1));
}

/* Rows (1 or more) of `length` (1 or more) contiguous elements, with pitches in bytes. y is like x,
 * except that along the rows of a PLAN_DISTANCE it has one element in each. */
typedef struct {
    const char *x, *y;
    int64_t x_pitch, y_pitch;
    int64_t rows, length;
} cpu_fold_block;

/* out[i] is the fold of column i from the top down, after what it holds if `resume` is set. */
typedef void cpu_across_kernel(void *out, const cpu_fold_block *block, bool resume);

typedef struct {
    /* out[r] is the fold of row r. Its bits depend on that row alone. */
    void (*along)(void *out, const cpu_fold_block *block);
    cpu_across_kernel *across;
} cpu_fold_kernels;

/* index[i] is where values[i], or a NaN, first occurs in row or column i. It must occur. */
typedef void cpu_find_kernel(int64_t *index, const cpu_fold_block *block, const void *values);

typedef struct {
    cpu_fold_kernels folds[PLAN_DISTANCE + 1]; /* but not PLAN_ARGMAX and PLAN_ARGMIN */
    cpu_find_kernel *find_along, *find_across;
    core_fold_loop *sum;
} cpu_reduce_kernels;

typedef struct {
    const cpu_reduce_kernels *of[CORE_DTYPE_COUNT];
} cpu_reduce_table;

CPU_ISA_DECLARE(cpu_reduce_table, cpu_reduce_table);

#endif
