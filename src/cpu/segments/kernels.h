/* The kernels of segments: those that take a batch of short ones in one call, and softmax. Longer
 * segments and wider rows are folded by the kernels of cpu/reduce. */
#ifndef TENON_CPU_SEGMENTS_KERNELS_H
#define TENON_CPU_SEGMENTS_KERNELS_H

#include "core/dtype.h"
#include "cpu/copy/moves.h"
#include "plan/plan.h"

enum {
    /* The longest segment in a batch. One of this length repays a call of its own, and gives no
     * lane of a sum over 128 terms. It is part of the definition of a result's bits. */
    CPU_SHORT_ROWS = 512,
    /* All segments of a batch take the steps that its longest needs, up to this many elements, so
     * that their lengths steer no branch. It is the size of a mask register. */
    CPU_MASKED_ROWS = 64,
    /* A multiple of any vector's lanes, and enough to hide the calls that a batch costs. */
    CPU_BATCH_SEGMENTS = 256
};

/* One column of neighbouring short segments, which may be empty. */
typedef struct {
    int64_t column;
    int64_t index, first;                   /* of the first segment, and of its first row */
    int64_t count, size, longest;           /* segments, elements in all, and elements in one */
    int32_t bounds[CPU_BATCH_SEGMENTS + 1]; /* from 0 to size */
} cpu_batch;

/* Arrays with a value for each segment or column are read and written in whole vectors. */
typedef struct {
    /* out[i] is the fold of segment i, or the identity. An extreme need not notice a NaN. */
    void (*folds[PLAN_MIN + 1])(void *out, const void *x, const cpu_batch *batch);
    /* Sets out[i] to NaN if segment i holds one. NULL for integers. */
    void (*pass_nans)(void *out, const void *x, const cpu_batch *batch);
    /* Replaces wanted[j] by j if x[j] equals it or is NaN, and else by `count`, as signed integers
     * of the dtype's size. */
    void (*mark)(void *wanted, const void *x, int64_t count);
} cpu_batch_kernels;

/* Rows of contiguous elements, with pitches in bytes. out is x or is disjoint from it. */
typedef struct {
    char *out;
    const char *x;
    int64_t out_pitch, x_pitch;
    int64_t rows, length;
    /* Memory with x's pitch that is needed next, and is fetched while exp keeps the core busy. */
    const char *soon[2];
} cpu_softmax_block;

/* Two forms of each step: [0] takes one row with one value of each kind, and [1] has a value for
 * each column. */
typedef struct {
    /* out, unless it is NULL, is exp(x - shift). `sums` gets the sum of those; in [1] it may be
     * NULL too. */
    void (*exponentiate[2])(const cpu_softmax_block *block, const void *shifts, void *sums);
    /* out is x times the factor. */
    void (*scale[2])(const cpu_softmax_block *block, const void *factors);
    /* out is x less the shift, and then less the logarithm. */
    void (*lower[2])(const cpu_softmax_block *block, const void *shifts, const void *logarithms);
    /* Makes shifts of maxima: an infinity becomes the nearest finite number. */
    void (*bound)(void *maxima, int64_t count);
    /* Makes each infinity NaN, and then takes reciprocals if asked. */
    void (*settle)(void *sums, int64_t count, bool invert);
} cpu_softmax_kernels;

/* Sets each element of segment i to values[i]. It may write CPU_MASKED_ROWS elements too many. */
typedef void cpu_spread_kernel(void *out, const void *values, const cpu_batch *batch);

typedef struct {
    const cpu_batch_kernels *batches[CORE_DTYPE_COUNT]; /* NULL for the rarer dtypes */
    const cpu_softmax_kernels *softmax32, *softmax64;
    cpu_spread_kernel *spread[CPU_SIZE_CLASSES];
} cpu_segments_table;

CPU_ISA_DECLARE(cpu_segments_table, cpu_segments_table);

#endif
