/* The plans over runs of rows, and the scatter that combines. The rules of plan.h hold. */
#ifndef TENON_PLAN_SEGMENTS_H
#define TENON_PLAN_SEGMENTS_H

#include "plan/plan.h"

/* How `total` rows are cut into `count` segments, of which any may be empty. A replay gives the
 * same plan other offsets, so only the three numbers are known before the device reads them. */
typedef struct {
    /* count + 1 int64 in the device's memory, from 0 to total. NULL: all have `longest` rows. */
    const char *offsets;
    int64_t count, total, longest; /* all are positive */
} plan_runs;

/* ---- segments: one routine on each column of each segment */

typedef enum {
    /* The folds: out has a row for each segment. An empty one gives what tenon.h says. The first
     * six are the plan_reductions of the same names, with the same dtypes and accuracy. */
    PLAN_SEGMENTS_SUM,
    PLAN_SEGMENTS_PROD,
    PLAN_SEGMENTS_MAX,
    PLAN_SEGMENTS_MIN,
    PLAN_SEGMENTS_ARGMAX,
    PLAN_SEGMENTS_ARGMIN,
    PLAN_SEGMENTS_MEAN,      /* real or complex floating */
    PLAN_SEGMENTS_VAR,       /* real floating; about the mean; divided as tn_var divides */
    PLAN_SEGMENTS_LOGSUMEXP, /* real floating */

    /* out has x's rows. Only the two softmaxes and PLAN_SEGMENTS_LOGSUMEXP may lack offsets. */
    PLAN_SEGMENTS_CUMULATIVE_SUM, /* as in plan_scan */
    PLAN_SEGMENTS_SOFTMAX,        /* real floating; out may be x */
    PLAN_SEGMENTS_LOG_SOFTMAX,    /* likewise */
    PLAN_SEGMENTS_SORT,           /* in plan_sort's order, bit for bit; width is 1 */
    PLAN_SEGMENTS_ARGSORT,        /* likewise; int64 positions within the segment */

    /* The moves keep every bit. A batch has `length` rows for each segment in turn, of which the
     * segment's are the first, or with `pad_left` the last. */
    PLAN_SEGMENTS_EXPAND, /* x has a row for each segment, and out has `total` */
    PLAN_SEGMENTS_PAD,    /* out is a batch; a longer segment loses its end, or its start */
    PLAN_SEGMENTS_UNPAD   /* x is a batch, and length >= longest */
} plan_segments_routine;

/* A row is `width` adjacent elements. x's rows lie `pitch` apart, which may be any number, and out
 * is contiguous. x is cast to dtype, which is not a 16-bit float, and the results to out_dtype. For
 * sorts and moves nothing is cast, and dtype is x_dtype, whatever that is.
 *
 * Work is shared by elements, not by segments. On the CPU, the bits of a segment's results depend
 * only on its own elements and on `width`: not on its place, nor on the other segments. */
typedef struct plan_segments {
    plan_segments_routine routine;
    tn_dtype dtype, x_dtype, out_dtype;
    plan_runs runs;
    int64_t width, pitch;
    const char *x;
    char *out;
    double correction; /* of a variance */
    bool descending, pad_left, truncate_left;
    int64_t length;    /* positive */
    scalar_value fill; /* in out_dtype */
} plan_segments;

/* ---- grouped: the rows of out in segment i = those of a, times matrix i of b */

/* a is total by k, out is total by n and contiguous, and b's matrices are k by n and lie b_step
 * apart. runs has offsets. The arithmetic is plan_gemm's. */
typedef struct plan_grouped {
    tn_dtype dtype;
    plan_runs runs;
    int64_t n, k;
    const char *a, *b;
    int64_t a_row_stride, a_column_stride, b_step, b_row_stride, b_column_stride;
    char *out;
} plan_grouped;

/* ---- combine: out[o, place(i), j] = out[o, place(i), j] op values[o, i, j], for every i */

/* kind is PLAN_SUM, PLAN_PROD, PLAN_MAX or PLAN_MIN, with that reduction's dtypes and accuracy for
 * each element of out. out and values are cast to dtype, which is not a 16-bit float, and the
 * result back, once. An element that no index names keeps its bits. place(i) is as in plan_indexed,
 * and index is `count` contiguous int64. The strides of values may be anything, also 0. */
typedef struct plan_combine {
    plan_reduction kind;
    tn_dtype dtype, values_dtype, out_dtype;
    int64_t outer, extent, inner, count;
    const char *index, *values;
    char *out; /* is read too */
    int64_t values_strides[3], out_strides[3];
} plan_combine;

#endif
