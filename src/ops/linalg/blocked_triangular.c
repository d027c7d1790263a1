/* A large triangular system: solve for half of the unknowns, and take them out of the others. */
#include "ops/linalg/blocked.h"

void ops_blocked_triangular(ops_linalg *job, ops_block a, ops_triangle triangle, ops_block b) {
    const int64_t n = a.rows;
    if (job->status) return;
    if (n <= OPS_PANEL) {
        ops_step_routine(job,
                         &(ops_routine){PLAN_TRIANGULAR, .upper = triangle.upper,
                                        .unit = triangle.unit, .partial = true, .k = b.columns,
                                        .a = &a, .b = &b, .out = {&b}, .failed = triangle.failed});
        return;
    }
    const int64_t half = ops_first_half(n, OPS_PANEL);
    const int64_t starts[] = {0, half}, extents[] = {half, n - half};
    const int64_t early = starts[triangle.upper], known = extents[triangle.upper];
    const int64_t late = starts[!triangle.upper], unknown = extents[!triangle.upper];
    const ops_block solved = ops_rows(b, early, early + known);
    const ops_block rest = ops_rows(b, late, late + unknown);
    ops_blocked_triangular(job, ops_part(a, early, early, known, known), triangle, solved);
    ops_step_multiply(job, rest, -1, ops_part(a, late, early, unknown, known), solved, 1);
    ops_blocked_triangular(job, ops_part(a, late, late, unknown, unknown), triangle, rest);
}
