/* The steps of a job: plans on blocks, for each matrix of the job's batch. A step whose output is
 * empty does nothing. Blocks of one array may lie between each other's rows, but what a step writes
 * shares no element with what it reads, except where its plan allows that. */
#ifndef TENON_OPS_LINALG_STEPS_H
#define TENON_OPS_LINALG_STEPS_H

#include "ops/linalg/job.h"
#include "plan/linalg.h"

static inline ops_block ops_part(ops_block x, int64_t top, int64_t left, int64_t rows,
                                 int64_t columns) {
    x.offset += top * x.row_stride + left * x.column_stride;
    x.rows = rows;
    x.columns = columns;
    return x;
}
static inline ops_block ops_rows(ops_block x, int64_t top, int64_t end) {
    return ops_part(x, top, 0, end - top, x.columns);
}
static inline ops_block ops_columns(ops_block x, int64_t left, int64_t end) {
    return ops_part(x, 0, left, x.rows, end - left);
}
static inline ops_block ops_transposed(ops_block x) {
    return (ops_block){x.array,   x.batch_ndim, x.conjugate,     x.offset,
                       x.columns, x.rows,       x.column_stride, x.row_stride};
}
static inline ops_block ops_conjugated(ops_block x) {
    x.conjugate = !x.conjugate;
    return x;
}
static inline ops_block ops_adjoint(ops_block x) { return ops_conjugated(ops_transposed(x)); }

static inline bool ops_is_empty(const ops_block *x) {
    return !x->array || x->array->size == 0 || x->rows == 0 || x->columns == 0;
}

/* A plan_linalg, whose m and n are a's. A NULL or absent block is an absent operand. */
typedef struct {
    plan_routine routine;
    bool upper, unit, full, factored, partial;
    int64_t k, first;
    const ops_block *a, *b, *out[PLAN_LINALG_OUTPUTS], *failed;
} ops_routine;

/* It also does nothing if a is empty. */
void ops_step_routine(ops_linalg *job, const ops_routine *routine);
/* out = alpha a b + beta out, where a has a column or more. */
void ops_step_multiply(ops_linalg *job, ops_block out, double alpha, ops_block a, ops_block b,
                       double beta);
/* out = x, which is not conjugated, on any two devices. */
void ops_step_copy(ops_linalg *job, ops_block out, ops_block x);
void ops_step_fill(ops_linalg *job, ops_block out, double value);
void ops_step_identity(ops_linalg *job, ops_block out);
/* Sets the matrices of out to NaN where the bool `failed` is set. */
void ops_step_spoil(ops_linalg *job, ops_block out, ops_block failed);

/* A temporary of the job's dtype for a blocked algorithm, whose rows are spaced to suit caches. */
ops_block ops_linalg_workspace(ops_linalg *job, int64_t rows, int64_t columns);

#endif
