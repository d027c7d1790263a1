/* What follows from the singular values above a tolerance: ranks, pseudo-inverses and least
 * squares. */
#include "ops/linalg/spectrum.h"
#include "ops/linalg/steps.h"
#include "ops/product/gemm.h"

#include <float.h>
#include <math.h>

#define HOLD(x) ops_linalg_hold(job, x)

/* Also widens the job's batch to take in rtol's shape. */
static tn_status check_tolerance(ops_linalg *job, const char *argument, const tn_array *x,
                                 const tn_array *rtol) {
    if (ops_is_none(rtol)) return TN_OK;
    ops_operands operands = {0};
    if (ops_add_operand(job->function, &operands, argument, x) ||
        ops_add_operand(job->function, &operands, "rtol", rtol) ||
        ops_check_kind(job->function, "rtol", rtol->dtype, OPS_ORDERED))
        return core_failed();
    if (rtol->ndim > TN_MAX_DIMS - 2)
        return core_fail(TN_ERROR_SHAPE, "%s: rtol has %d axes, but a batch has at most %d",
                         job->function, rtol->ndim, TN_MAX_DIMS - 2);
    return ops_broadcast(job->function, &job->batch, "rtol", rtol->ndim, core_shape(rtol));
}

/* Which of x's singular values s count. A zero never does. */
static tn_array *significant(ops_linalg *job, const tn_array *x, const tn_array *s,
                             const tn_array *rtol) {
    const tn_dtype real = core_real_dtype(job->dtype);
    if (ops_is_none(rtol)) {
        const ops_block matrix = ops_block_of(x, 2);
        rtol = HOLD(tn_scalar((double)core_max(matrix.rows, matrix.columns) *
                              (real == TN_FLOAT32 ? FLT_EPSILON : DBL_EPSILON)));
    } else if (!ops_is_weak(rtol)) {
        rtol = HOLD(tn_expand_dims(HOLD(tn_asarray(rtol, real, job->device, TN_COPY_IF_NEEDED)),
                                   TN_AXES(-1)));
    }
    const tn_array *bound = HOLD(tn_multiply(HOLD(tn_slice(s, -1, 0, 1, 1)), rtol));
    return HOLD(tn_greater(s, HOLD(tn_maximum(bound, HOLD(tn_scalar(0))))));
}

static void give_rank(ops_linalg *job, tn_array **place, const tn_array *s,
                      const tn_array *counted) {
    tn_array *rank = tn_count_nonzero(counted, TN_AXES(-1), false);
    if (rank && job->errors == TN_LINALG_NAN && s->size > 0) {
        const tn_array *failed = HOLD(tn_isnan(HOLD(tn_select(s, -1, 0))));
        const tn_array *found = HOLD(rank);
        rank = tn_where(failed, HOLD(tn_scalar_int(-1)), found);
    }
    ops_linalg_give(job, place, rank);
}

/* Row i of x over s[i], or zeros if that does not count. Dividing, unlike a product with 1 / s,
 * overflows only if the result does. */
static tn_array *divide_rows(ops_linalg *job, const tn_array *x, const tn_array *s,
                             const tn_array *counted) {
    const tn_array *divisors = HOLD(tn_where(counted, s, HOLD(tn_scalar(INFINITY))));
    return HOLD(tn_divide(x, HOLD(tn_expand_dims(divisors, TN_AXES(-1)))));
}

tn_array *tn_linalg_matrix_rank(const tn_array *x, const tn_array *rtol, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *rank = NULL;
    if (ops_linalg_begin(&job, "matrix_rank", x, OPS_ANY_MATRIX, errors)) return NULL;
    job.status = check_tolerance(&job, "x", x, rtol);
    const tn_array *s = ops_linalg_singular(&job, "x", x, false).s;
    if (s) give_rank(&job, &rank, s, significant(&job, x, s, rtol));
    return ops_linalg_end(&job) ? NULL : rank;
}

/* adjoint(a) b as a result, with two axes after the batch or, for a b of one column, with one. */
static void give_product(ops_linalg *job, tn_array **place, int axes, const tn_array *a,
                         ops_block b) {
    const ops_block left = ops_adjoint(ops_block_of(a, 2));
    const ops_block product = ops_linalg_new(job, place, job->dtype, axes, left.rows, b.columns);
    if (left.columns > 0)
        ops_step_multiply(job, product, 1, left, b, 0);
    else
        ops_step_fill(job, product, 0);
}

tn_array *tn_linalg_pinv(const tn_array *x, const tn_array *rtol, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *result = NULL;
    if (ops_linalg_begin(&job, "pinv", x, OPS_ANY_MATRIX, errors)) return NULL;
    job.status = check_tolerance(&job, "x", x, rtol);
    const ops_singular parts = ops_linalg_singular(&job, "x", x, true);
    if (parts.s) {
        const tn_array *counted = significant(&job, x, parts.s, rtol);
        give_product(&job, &result, 2, divide_rows(&job, parts.vh, parts.s, counted),
                     ops_adjoint(ops_block_of(parts.u, 2)));
    }
    return ops_linalg_end(&job) ? NULL : result;
}

static void fit(ops_linalg *job, tn_array **solution, const ops_singular *parts,
                const tn_array *counted, const tn_array *b) {
    const tn_array *right = ops_linalg_operand(job, b).array;
    if (b->ndim == 1) right = HOLD(tn_expand_dims(right, TN_AXES(-1)));
    const tn_array *along = HOLD(ops_multiply_each("lstsq", parts->u, TN_ADJOINT, right));
    const tn_array *weights = divide_rows(job, along, parts->s, counted);
    give_product(job, solution, b->ndim > 1 ? 2 : 1, parts->vh, ops_block_of(weights, 2));
}

tn_status tn_linalg_lstsq(tn_array **solution, tn_array **rank, const tn_array *a,
                          const tn_array *b, const tn_array *rtol, tn_linalg_errors errors) {
    ops_linalg job;
    if (ops_check_pointer("lstsq", "solution", solution) ||
        ops_linalg_begin_pair(&job, "lstsq", a, OPS_ANY_MATRIX, b, errors))
        return core_failed();
    job.status = check_tolerance(&job, "a", a, rtol);
    const ops_singular parts = ops_linalg_singular(&job, "a", a, true);
    if (parts.s) {
        const tn_array *counted = significant(&job, a, parts.s, rtol);
        fit(&job, solution, &parts, counted, b);
        if (rank) give_rank(&job, rank, parts.s, counted);
    }
    return ops_linalg_end(&job);
}
