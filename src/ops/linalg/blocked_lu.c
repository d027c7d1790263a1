/* LU with partial pivoting, by halves of the columns. A panel's exchanges are applied to whole rows
 * at once, also where these still await an update: its factors are exchanged with them. */
#include "ops/linalg/blocked.h"

/* Row i of x stands for row `first` + i of the matrix that the pivots came from. */
static void exchange(ops_linalg *job, ops_block x, ops_block pivots, int64_t first) {
    ops_step_routine(job, &(ops_routine){PLAN_EXCHANGE, .partial = true, .k = pivots.rows,
                                         .first = first, .a = &x, .b = &pivots, .out = {&x}});
}

/* Columns [first, end), which have had the updates of all before them. */
static void factor(ops_linalg *job, ops_block a, ops_block pivots, const ops_block *failed,
                   int64_t first, int64_t end) {
    const int64_t n = a.rows;
    if (job->status) return;
    if (end - first <= OPS_PANEL) {
        const ops_block below = ops_rows(a, first, n), panel = ops_columns(below, first, end);
        const ops_block own = ops_rows(pivots, first, end);
        ops_step_routine(job, &(ops_routine){PLAN_LU, .partial = true, .first = first, .a = &panel,
                                             .out = {&panel, &own}, .failed = failed});
        exchange(job, ops_columns(below, 0, first), own, first);
        exchange(job, ops_columns(below, end, n), own, first);
        return;
    }
    const int64_t middle = first + ops_first_half(end - first, OPS_PANEL);
    const ops_block left = ops_columns(a, first, middle), right = ops_columns(a, middle, end);
    const ops_block upper = ops_rows(right, first, middle);
    factor(job, a, pivots, failed, first, middle);
    ops_blocked_triangular(job, ops_rows(left, first, middle), (ops_triangle){.unit = true}, upper);
    ops_step_multiply(job, ops_rows(right, middle, n), -1, ops_rows(left, middle, n), upper, 1);
    factor(job, a, pivots, failed, middle, end);
}

void ops_blocked_lu(ops_linalg *job, ops_block a, ops_block pivots, const ops_block *failed) {
    factor(job, a, pivots, failed, 0, a.rows);
}

void ops_blocked_lu_solve(ops_linalg *job, ops_block factors, ops_block pivots, ops_block b) {
    exchange(job, b, pivots, 0);
    ops_blocked_triangular(job, factors, (ops_triangle){.unit = true}, b);
    ops_blocked_triangular(job, factors, (ops_triangle){.upper = true}, b);
}
