/* The plans: all that a back end is ever asked to do.
 *
 * A back end never sees a bad shape, an empty job, a dtype that its device lacks or an unsafe
 * overlap. Unless a plan says otherwise, outputs are disjoint from inputs and from themselves.
 * Strides and offsets are in elements of their operand's dtype. Casts are those of the scalar
 * definitions. No result may depend on the thread count or on a setting. */
#ifndef TENON_PLAN_PLAN_H
#define TENON_PLAN_PLAN_H

#include "core/base.h"
#include "scalar/table.h"
#include "scalar/value.h"

/* One more than an array has, for the two parts of a complex number. */
enum { PLAN_MAX_DIMS = TN_MAX_DIMS + 1 };

/* A simplified index space: no extent is 1, no two axes could merge, and the last axis is the one
 * along which the leading operand moves least. ndim is 0 for a single point. */
typedef struct {
    int ndim;
    int64_t size;
    int64_t shape[PLAN_MAX_DIMS];
} plan_space;

/* Elements in memory over a space. */
typedef struct {
    char *data;
    tn_dtype dtype;
    int64_t strides[PLAN_MAX_DIMS];
} plan_view;

/* ---- map: out[i] = op(inputs[0][i], ...) */

typedef enum {
    PLAN_MEMORY,
    PLAN_CONSTANT, /* `value`, already in the dtype that the operation takes; strides are 0 */
    PLAN_INDEX     /* the int64 value.i64 + the sum of index * stride, which wraps; no memory */
} plan_source;

typedef struct {
    plan_source source;
    plan_view view;
    scalar_value value;
} plan_input;

/* Each input is cast from its view's dtype to scalar_input_dtype, and the result from
 * scalar_result_dtype to out's. ops.def has a definition of op for dtype, which is not a 16-bit
 * float, except that SCALAR_OP_COPY has any dtype: that of its input. A copy within one dtype keeps
 * every bit.
 *
 * out leads, and its strides are positive. An input is disjoint from out, or has out's address,
 * element size and strides. */
typedef struct plan_map {
    scalar_op op;
    tn_dtype dtype;
    int input_count;
    plan_space space;
    plan_view out;
    plan_input inputs[SCALAR_MAX_INPUTS];
} plan_map;

/* ---- reduce: out[i] = finish(fold over j of step(x[i, j], y[i, j])) */

typedef enum {
    PLAN_SUM,     /* any dtype but bool */
    PLAN_PROD,    /* any dtype but bool */
    PLAN_MAX,     /* no complex dtype; NaN propagates; for bool it is `any` */
    PLAN_MIN,     /* likewise; for bool it is `all` */
    PLAN_ARGMAX,  /* no complex dtype; the int64 index of the first extreme or first NaN */
    PLAN_ARGMIN,  /* likewise */
    PLAN_COUNT,   /* dtype is bool; the int64 number of true elements */
    PLAN_DOT,     /* any dtype but bool; the sum of conj(x) * y */
    PLAN_DISTANCE /* float32 or float64; the sum of (x - y)^2, y constant over `reduced` */
} plan_reduction;

/* x and y are cast to dtype, which is not a 16-bit float, and the result to out's dtype. x leads in
 * both spaces. Its strides may be 0, but are not negative, except that for PLAN_ARGMAX and
 * PLAN_ARGMIN the at most one reduced axis keeps its direction. y is set only where it is used. */
typedef struct plan_reduce {
    plan_reduction kind;
    tn_dtype dtype;
    plan_space kept, reduced;
    plan_view out, x, y; /* over `kept` */
    int64_t x_reduced[PLAN_MAX_DIMS], y_reduced[PLAN_MAX_DIMS];
    /* The finish of a floating PLAN_SUM or PLAN_DISTANCE: divide (each part) by a divisor that is
     * not 1, then take the square root of a PLAN_DISTANCE if asked. */
    double divisor;
    bool root;
} plan_reduce;

/* ---- scan: out[i, j] = x[i, 0] op ... op x[i, j] */

/* kind is PLAN_SUM or PLAN_PROD. x is cast to dtype, which is neither bool nor a 16-bit float, and
 * the results to out's dtype. x leads, and any stride may be negative. x is disjoint from out, or
 * has out's address, element size, strides and step. */
typedef struct plan_scan {
    plan_reduction kind;
    tn_dtype dtype;
    plan_space kept;
    plan_view out, x;
    int64_t length, out_step, x_step; /* the scanned axis; length may be 1 */
} plan_scan;

/* ---- pieces: block copies between many arrays and one */

/* A plain piece (`block` is 0) is dense: plan->rows rows of `length` elements, of which row r lies
 * in the whole at offset + r * plan->pitch. Any other has `length` elements in all, and is
 * described by the words from plan->words[block] on: ndim (1 or more), then ndim extents, ndim
 * strides in the piece and ndim strides in the whole, simplified with the whole leading. */
typedef struct {
    char *data;     /* NULL: this part of the whole is set to plan->fill; only in a join */
    int64_t offset; /* of its first element in the whole */
    int64_t length; /* positive */
    uint32_t block;
    tn_dtype dtype;
} plan_piece;

/* Elements are cast to the dtype of the side that is written. No two pieces share an element of the
 * whole; in a join, they may share elements with each other. When rows > 1, the plain pieces are
 * listed by ascending offset. The table may be freed once the call returns. */
typedef struct plan_pieces {
    bool split; /* from the whole to the pieces; otherwise a join */
    char *whole;
    tn_dtype dtype;    /* the whole's */
    uint32_t dtypes;   /* bit d is set if a piece with data has dtype d */
    bool has_fill;     /* some piece has no data */
    scalar_value fill; /* in the whole's dtype */
    int64_t rows, pitch;
    int64_t size; /* elements in all pieces together */
    int64_t count;
    const plan_piece *table;
    int64_t word_count; /* 0 if every piece is plain */
    const int64_t *words;
    void *prepared; /* from the back end's `prepare`, or NULL */
} plan_pieces;

/* ---- gemm: out = alpha a b + beta c, for each point of `batch` */

typedef struct {
    char *data;
    int64_t row_stride, column_stride; /* any sign, or 0; meaningless along an extent of 1 */
    bool conjugate;                    /* only for a complex a or b */
    int64_t strides[PLAN_MAX_DIMS];    /* over `batch` */
} plan_matrix;

/* a is m by k, b is k by n, c and out are m by n, and all have dtype. 16-bit floats accumulate in
 * float32, integers wrap, and bool is an `or` of `and`s. alpha is not 0. c.data is NULL exactly
 * when beta is 0; otherwise c is disjoint from out, or has out's address and strides. */
typedef struct plan_gemm {
    tn_dtype dtype;
    int64_t m, n, k;
    scalar_value alpha, beta; /* in core_compute_dtype(dtype) */
    plan_space batch;
    plan_matrix out, a, b, c;
    bool as_if_alone; /* a matrix's bits may not depend on the size of the batch */
} plan_gemm;

/* ---- gather: dense[i] = indexed[i + place(i)]; scatter: indexed[i + place(i)] = dense[i] */

/* place(i) is step * (index[i] < 0 ? index[i] + extent : index[i]), and is known to be in range.
 * index is int64. dense leads, has indexed's dtype, and may have any strides. A scatter may write
 * one element several times, and one of the values wins whole. */
typedef struct plan_indexed {
    plan_space space;
    plan_view dense, indexed, index;
    int64_t extent, step;
} plan_indexed;

/* ---- compact: the ascending positions of a contiguous mask's true elements, as contiguous int64
 */

typedef struct plan_compact {
    const char *mask;
    int64_t length;
    char *out;
    int64_t count; /* of true elements; positive */
} plan_compact;

/* ---- sort: each of `rows` contiguous rows, stably */

/* Any dtype. -0 equals 0. Complex numbers order by real part, then by imaginary part. What is NaN
 * in either part comes last in both directions, and all such elements are equal. Both outputs are
 * contiguous, and one may be NULL. */
typedef struct plan_sort {
    tn_dtype dtype;
    bool descending;
    int64_t rows, length;
    const char *x;
    char *values;  /* x's elements, bit for bit */
    char *indices; /* int64 positions within the row */
} plan_sort;

/* ---- top: the first `kept` of each row of a plan_sort's results */

typedef struct plan_top {
    plan_sort sort; /* the rows of its outputs have `kept` elements */
    int64_t kept;   /* from 1 to sort.length, or else see plan/middle.h */
} plan_top;

/* ---- search: out[i] = how many of `sorted` come before values[i], in a sort's ascending order */

/* All three are contiguous, and out is int64. With `right`, equal elements count too. */
typedef struct plan_search {
    tn_dtype dtype;
    bool right;
    int64_t length, count; /* of sorted and of values */
    const char *sorted, *values;
    char *out;
} plan_search;

/* ---- transfer: between a stretch of a GPU's memory and host pieces, packed in their order */

typedef struct {
    bool download;
    char *address;
    size_t bytes;
    int64_t count;
    const plan_piece *table; /* only data and length count; pieces without data are passed over */
    size_t per_length;       /* bytes for each unit of a piece's length */
} plan_transfer;

/* ---- host: code that has to read values, such as a check of indices, or that drives two devices
 */

enum { PLAN_HOST_ARRAYS = 3 };

/* A compiled function calls `run` again in each replay, with a copy of the facts and with arrays of
 * the same layouts. No write moves across it, so it may fail. Its arrays need no notes. */
typedef struct {
    const char *function;
    tn_status (*run)(const void *facts, tn_array *const *arrays);
    const void *facts;
    size_t fact_bytes;
    tn_array *arrays[PLAN_HOST_ARRAYS]; /* none is empty; the last may be NULL */
    bool writes_first;                  /* all of it; the rest are only read */
} plan_host;

#endif
