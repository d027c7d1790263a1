/* Cholesky's factorisation, by halves of the diagonal. */
#include "ops/linalg/blocked.h"

/* Up to this order, a product over the whole square is cheaper than three smaller ones. */
enum { WHOLE_UPDATE = 96 };

/* The lower triangle of a -= l adjoint(l). What lies above it may change too. */
static void update(ops_linalg *job, ops_block a, ops_block l) {
    const int64_t n = a.rows;
    if (n <= WHOLE_UPDATE) {
        ops_step_multiply(job, a, -1, l, ops_adjoint(l), 1);
        return;
    }
    const int64_t half = ops_first_half(n, OPS_PANEL), rest = n - half;
    const ops_block top = ops_rows(l, 0, half), bottom = ops_rows(l, half, n);
    update(job, ops_part(a, 0, 0, half, half), top);
    ops_step_multiply(job, ops_part(a, half, 0, rest, half), -1, bottom, ops_adjoint(top), 1);
    update(job, ops_part(a, half, half, rest, rest), bottom);
}

void ops_blocked_cholesky(ops_linalg *job, ops_block a, const ops_block *failed) {
    const int64_t n = a.rows;
    if (job->status) return;
    if (n <= OPS_PANEL) {
        ops_step_routine(job, &(ops_routine){PLAN_CHOLESKY, .partial = true, .a = &a, .out = {&a},
                                             .failed = failed});
        return;
    }
    const int64_t half = ops_first_half(n, OPS_PANEL), rest = n - half;
    const ops_block first = ops_part(a, 0, 0, half, half), below = ops_part(a, half, 0, rest, half);
    const ops_block second = ops_part(a, half, half, rest, rest);
    ops_blocked_cholesky(job, first, failed);
    /* x adjoint(first) = below, transposed. */
    ops_blocked_triangular(job, ops_conjugated(first), (ops_triangle){0}, ops_transposed(below));
    update(job, second, below);
    ops_step_fill(job, ops_part(a, 0, half, half, rest), 0);
    ops_blocked_cholesky(job, second, failed);
}
