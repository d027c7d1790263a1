/* The checks, dtypes and results that the functions of linear algebra share. */
#include "ops/linalg/job.h"

tn_status ops_check_square(const char *function, const char *argument, const tn_array *x) {
    if (core_shape(x)[x->ndim - 2] == core_shape(x)[x->ndim - 1]) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: %s has shape %s, but its matrices must be square",
                     function, argument, OPS_SHAPE(x));
}

tn_status ops_check_errors(const char *function, tn_linalg_errors errors) {
    if (errors == TN_LINALG_FAIL || errors == TN_LINALG_NAN) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: %d is not a value of errors", function, errors);
}

/* Pivots are 32-bit, and so are LAPACK's sizes. */
static tn_status check_extents(const char *function, const char *argument, const tn_array *x) {
    const ops_block matrix = ops_block_of(x, x->ndim > 1 ? 2 : 1);
    if (core_max(matrix.rows, matrix.columns) <= INT32_MAX) return TN_OK;
    return core_fail(TN_ERROR_SHAPE,
                     "%s: %s has shape %s, but a matrix may have at most %d rows or columns",
                     function, argument, OPS_SHAPE(x), INT32_MAX);
}

CORE_INLINE void set_batch(ops_linalg *job, const tn_array *x) {
    job->batch.ndim = x->ndim - 2;
    for (int axis = 0; axis < x->ndim - 2; axis++) job->batch.extents[axis] = core_shape(x)[axis];
}

ops_shape ops_linalg_narrow(ops_linalg *job, const tn_array *x) {
    const ops_shape whole = job->batch;
    set_batch(job, x);
    return whole;
}

CORE_INLINE tn_status begin(ops_linalg *job, const char *function, const char *argument,
                            const tn_array *x, ops_matrix_shape shape, tn_linalg_errors errors) {
    if (ops_check_matrices(function, argument, x) ||
        (shape == OPS_SQUARE && ops_check_square(function, argument, x)) ||
        check_extents(function, argument, x) || ops_check_errors(function, errors))
        return core_failed();
    job->function = function;
    job->device = x->device;
    job->errors = errors;
    job->status = TN_OK;
    job->result_count = 0;
    set_batch(job, x);
    core_scope_begin(&job->scope);
    return TN_OK;
}

static void set_dtype(ops_linalg *job, tn_dtype given) {
    job->half = core_is_half(given) ? given : 0;
    job->dtype = core_compute_dtype(ops_floating(given, job->device));
}

tn_status ops_linalg_begin(ops_linalg *job, const char *function, const tn_array *x,
                           ops_matrix_shape shape, tn_linalg_errors errors) {
    if (begin(job, function, "x", x, shape, errors)) return core_failed();
    set_dtype(job, x->dtype);
    return TN_OK;
}

tn_status ops_linalg_begin_pair(ops_linalg *job, const char *function, const tn_array *a,
                                ops_matrix_shape shape, const tn_array *b,
                                tn_linalg_errors errors) {
    ops_operands operands = {0};
    if (ops_add_operand(function, &operands, "a", a) ||
        ops_add_operand(function, &operands, "b", b) || begin(job, function, "a", a, shape, errors))
        return core_failed();
    if (b->ndim == 0)
        return core_fail(TN_ERROR_SHAPE, "%s: b has shape (), but needs an axis", function);
    const ops_block right = ops_block_of(b, b->ndim > 1 ? 2 : 1);
    if (right.rows != core_shape(a)[a->ndim - 2])
        return core_fail(TN_ERROR_SHAPE,
                         "%s: a has shape %s and b has %s, but they need as many rows%s", function,
                         OPS_SHAPE(a), OPS_SHAPE(b),
                         b->ndim > 1 && b->ndim == a->ndim - 1 ? "; only a 1-d b is a vector" : "");
    if (check_extents(function, "b", b) ||
        (right.batch_ndim > 0 &&
         ops_broadcast(function, &job->batch, "b's batch", right.batch_ndim, core_shape(b))))
        return core_failed();
    set_dtype(job, a->dtype == b->dtype ? a->dtype : ops_promoted(&operands, job->device));
    return TN_OK;
}

tn_array *ops_linalg_hold(ops_linalg *job, tn_array *x) {
    x = tn_defer(&job->scope, x);
    if (!x && !job->status) job->status = core_failed();
    return job->status ? NULL : x;
}

tn_array *ops_linalg_give(ops_linalg *job, tn_array **place, tn_array *x) {
    if (!place || !x || job->status) return ops_linalg_hold(job, x);
    job->places[job->result_count] = place;
    job->results[job->result_count++] = x;
    return x;
}

ops_block ops_linalg_new(ops_linalg *job, tn_array **place, tn_dtype dtype, int axes, int64_t rows,
                         int64_t columns) {
    if (job->status) return (ops_block){0};
    /* A batch has at most TN_MAX_DIMS - 2 axes, so the two after it are free. */
    int64_t *shape = job->batch.extents;
    shape[job->batch.ndim] = rows;
    shape[job->batch.ndim + 1] = columns;
    tn_array *x =
        core_array_new(job->function, job->batch.ndim + axes, shape, dtype, NULL, job->device);
    return ops_block_of(ops_linalg_give(job, place, x), axes);
}

static void round_results(ops_linalg *job) {
    for (int i = 0; i < job->result_count && !job->status; i++) {
        tn_array *wide = job->results[i];
        if (wide->dtype != TN_FLOAT32) continue;
        job->results[i] = ops_copy(job->function, wide, job->half, job->device);
        job->status = ops_status(job->results[i]);
        tn_release(wide);
    }
}

tn_status ops_linalg_end(ops_linalg *job) {
    if (job->half) round_results(job);
    for (int i = 0; i < job->result_count; i++) {
        if (job->status)
            tn_release(job->results[i]);
        else
            *job->places[i] = job->results[i];
    }
    if (job->scope.count > 0) core_scope_end(&job->scope);
    return job->status;
}
