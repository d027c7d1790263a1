/* The factorisations that take a fixed number of steps: Cholesky's and QR. */
#include "ops/linalg/blocked.h"
#include "ops/linalg/failure.h"

tn_array *tn_linalg_cholesky(const tn_array *x, bool upper, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *result = NULL;
    if (ops_linalg_begin(&job, "cholesky", x, OPS_SQUARE, errors)) return NULL;
    const int64_t n = core_shape(x)[x->ndim - 1];
    const ops_block factor = ops_linalg_new(&job, &result, job.dtype, 2, n, n);
    /* x = adjoint(u) u, transposed, is the same problem for the lower triangle. */
    const ops_block lower = upper ? ops_transposed(factor) : factor;
    if (ops_is_blocked(&job, n, 0)) {
        const ops_block failed = ops_linalg_partial_flags(&job);
        ops_step_copy(&job, factor, ops_block_of(x, 2));
        if (x->size > 0) ops_blocked_cholesky(&job, lower, &failed);
        ops_linalg_settle(&job, factor, &failed, OPS_INDEFINITE, "x", x);
    } else if (n > 0) {
        const ops_block given = ops_linalg_operand(&job, x), failed = ops_linalg_flags(&job);
        const ops_block a = upper ? ops_transposed(given) : given;
        ops_step_routine(
            &job, &(ops_routine){PLAN_CHOLESKY, .a = &a, .out = {&lower}, .failed = &failed});
        ops_linalg_check(&job, &failed, OPS_INDEFINITE, "x", x);
    }
    return ops_linalg_end(&job) ? NULL : result;
}

tn_status tn_linalg_qr(tn_array **q, tn_array **r, const tn_array *x, tn_qr_mode mode) {
    ops_linalg job;
    if (ops_check_pointer("qr", "r", r) || ops_check("qr", "x", x)) return core_failed();
    if (mode != TN_QR_REDUCED && mode != TN_QR_COMPLETE)
        return core_fail(TN_ERROR_VALUE, "qr: %d is not a mode", mode);
    if (ops_linalg_begin(&job, "qr", x, OPS_ANY_MATRIX, TN_LINALG_NAN)) return core_failed();
    const ops_block given = ops_block_of(x, 2);
    const int64_t m = given.rows, n = given.columns;
    const int64_t k = mode == TN_QR_COMPLETE ? m : core_min(m, n);
    const ops_block basis = q ? ops_linalg_new(&job, q, job.dtype, 2, m, k) : (ops_block){0};
    const ops_block triangle = ops_linalg_new(&job, r, job.dtype, 2, k, n);
    if (x->size == 0) {
        ops_step_identity(&job, basis);
    } else if (k > OPS_PANEL) {
        ops_blocked_qr(&job, basis, triangle, given);
    } else {
        const ops_block a = ops_linalg_operand(&job, x);
        ops_step_routine(&job,
                         &(ops_routine){PLAN_QR, .k = k, .a = &a, .out = {&basis, &triangle}});
    }
    return ops_linalg_end(&job);
}
