/* One call of linear algebra: its checked operands, its arrays and its outcome.
 *
 * A function begins a job, takes its steps, and ends it. The first failure stays in the job and
 * makes every later step do nothing, so the steps need no checks between them. */
#ifndef TENON_OPS_LINALG_JOB_H
#define TENON_OPS_LINALG_JOB_H

#include "core/scope.h"
#include "ops/common/assign.h"

/* A rectangle in each matrix of an array. A list is a matrix of one column, and a number is a list
 * of one. Unlike a view, it costs no allocation. */
typedef struct {
    const tn_array *array; /* NULL: absent, as is whatever a failed job makes */
    int batch_ndim;
    bool conjugate;
    int64_t offset, rows, columns, row_stride, column_stride;
} ops_block;

enum { OPS_LINALG_RESULTS = 3 };

typedef struct {
    const char *function;
    tn_device *device;
    tn_dtype dtype; /* in which it computes */
    tn_dtype half;  /* the 16-bit float to which float32 results are rounded, or 0 */
    tn_linalg_errors errors;
    tn_status status;
    ops_shape batch;
    tn_scope scope;
    int result_count;
    tn_array *results[OPS_LINALG_RESULTS], **places[OPS_LINALG_RESULTS];
} ops_linalg;

typedef enum { OPS_ANY_MATRIX, OPS_SQUARE } ops_matrix_shape;

/* For a function of x alone, or of a and b, where b is a vector or has a's rows. After a failure
 * there is no job to end. */
tn_status ops_linalg_begin(ops_linalg *job, const char *function, const tn_array *x,
                           ops_matrix_shape shape, tn_linalg_errors errors);
tn_status ops_linalg_begin_pair(ops_linalg *job, const char *function, const tn_array *a,
                                ops_matrix_shape shape, const tn_array *b, tn_linalg_errors errors);
/* Puts all the results in their places, or after a failure none. */
tn_status ops_linalg_end(ops_linalg *job);

/* Gives the job the batch axes of x alone, and returns those that it had. */
ops_shape ops_linalg_narrow(ops_linalg *job, const tn_array *x);

tn_status ops_check_square(const char *function, const char *argument, const tn_array *x);
tn_status ops_check_errors(const char *function, tn_linalg_errors errors);

/* x's last `axes` axes (2, 1 or 0) as matrices. x may be NULL. */
static inline ops_block ops_block_of(const tn_array *x, int axes) {
    if (!x) return (ops_block){0};
    const int first = x->ndim - axes;
    return (ops_block){.array = x,
                       .batch_ndim = first,
                       .rows = axes > 0 ? core_shape(x)[first] : 1,
                       .columns = axes > 1 ? core_shape(x)[first + 1] : 1,
                       .row_stride = axes > 0 ? core_strides(x)[first] : 1,
                       .column_stride = axes > 1 ? core_strides(x)[first + 1] : 1};
}

/* The job takes over x, and fails if that is NULL. Returns x, or NULL once the job has failed. */
tn_array *ops_linalg_hold(ops_linalg *job, tn_array *x);
/* Likewise for a result. If `place` is NULL, x is only held. */
tn_array *ops_linalg_give(ops_linalg *job, tn_array **place, tn_array *x);

/* An operand in the job's dtype. A 1-d one is a column. */
static inline ops_block ops_linalg_operand(ops_linalg *job, const tn_array *x) {
    const int axes = x->ndim > 1 ? 2 : 1;
    if (x->dtype != job->dtype && !job->status)
        x = ops_linalg_hold(job, ops_copy(job->function, x, job->dtype, job->device));
    return ops_block_of(job->status ? NULL : x, axes);
}

/* A new row-major array of the job's batch axes and `axes` more, whose extents are the first of
 * rows and columns. It is a result for `place`, or a temporary if that is NULL. */
ops_block ops_linalg_new(ops_linalg *job, tn_array **place, tn_dtype dtype, int axes, int64_t rows,
                         int64_t columns);

#endif
