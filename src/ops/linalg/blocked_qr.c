/* Householder QR. The reflectors of a strip of columns act together as I - V T adjoint(V), by three
 * matrix products. Within a strip the columns are halved, and the halves' T are joined. */
#include "ops/linalg/blocked.h"

/* A wider strip makes deeper, faster products, but T's share of the arithmetic grows with it. So a
 * strip has about this fraction of the columns, within the bounds. */
enum { STRIPS = 8, WIDEST_STRIP = 2 * OPS_PANEL };

typedef struct {
    ops_linalg *job;
    ops_block products[2]; /* each a strip's width by the widest matrix that is reflected */
} workspace;

/* x = (I - v t adjoint(v)) x */
static void reflect(const workspace *work, ops_block x, ops_block v, ops_block t) {
    const ops_block first = ops_part(work->products[0], 0, 0, v.columns, x.columns);
    const ops_block second = ops_part(work->products[1], 0, 0, v.columns, x.columns);
    ops_step_multiply(work->job, first, 1, ops_adjoint(v), x, 0);
    ops_step_multiply(work->job, second, 1, t, first, 0);
    ops_step_multiply(work->job, x, -1, v, second, 1);
}

/* As PLAN_REFLECTORS, in place. */
static void factor_strip(const workspace *work, ops_block a, ops_block v, ops_block t) {
    ops_linalg *job = work->job;
    const int64_t m = a.rows, n = a.columns;
    if (n <= OPS_PANEL) {
        ops_step_routine(
            job, &(ops_routine){PLAN_REFLECTORS, .partial = true, .a = &a, .out = {&a, &v, &t}});
        return;
    }
    const int64_t half = ops_first_half(n, OPS_PANEL), rest = n - half;
    const ops_block v1 = ops_columns(v, 0, half), v2 = ops_part(v, half, half, m - half, rest);
    const ops_block t1 = ops_part(t, 0, 0, half, half), t2 = ops_part(t, half, half, rest, rest);
    factor_strip(work, ops_columns(a, 0, half), v1, t1);
    reflect(work, ops_columns(a, half, n), v1, ops_adjoint(t1));
    factor_strip(work, ops_part(a, half, half, m - half, rest), v2, t2);
    ops_step_fill(job, ops_part(v, 0, half, half, rest), 0);
    ops_step_fill(job, ops_part(t, half, 0, rest, half), 0);

    /* Between them stands -t1 adjoint(v1) v2 t2. */
    const ops_block first = ops_part(work->products[0], 0, 0, half, rest);
    const ops_block second = ops_part(work->products[1], 0, 0, half, rest);
    ops_step_multiply(job, first, 1, ops_adjoint(ops_rows(v1, half, m)), v2, 0);
    ops_step_multiply(job, second, 1, t1, first, 0);
    ops_step_multiply(job, ops_part(t, 0, half, half, rest), -1, second, t2, 0);
}

void ops_blocked_qr(ops_linalg *job, ops_block q, ops_block r, ops_block a) {
    const int64_t m = a.rows, n = a.columns, p = core_min(m, n);
    const int64_t strip =
        core_min(core_round_up(core_divide_up(p, STRIPS), OPS_PANEL), WIDEST_STRIP);
    const int64_t width = core_min(strip, p), widest = core_max(n, q.columns);
    const workspace work = {
        job, {ops_linalg_workspace(job, width, widest), ops_linalg_workspace(job, width, widest)}};
    const ops_block reflectors = ops_linalg_workspace(job, m, p);
    const ops_block triangles = ops_linalg_workspace(job, p, width);
    const ops_block reduced = r.rows == m ? r : ops_linalg_workspace(job, m, n);
    ops_step_copy(job, reduced, a);
    for (int64_t j = 0; j < p && !job->status; j += strip) {
        const int64_t count = core_min(strip, p - j);
        const ops_block v = ops_part(reflectors, j, j, m - j, count);
        const ops_block t = ops_part(triangles, j, 0, count, count);
        const ops_block below = ops_rows(reduced, j, m);
        factor_strip(&work, ops_columns(below, j, j + count), v, t);
        reflect(&work, ops_columns(below, j + count, n), v, ops_adjoint(t));
    }
    if (r.rows != m) ops_step_copy(job, r, ops_rows(reduced, 0, r.rows));
    if (!q.array) return;

    /* From the last strip back, each changes only the rows and columns from its own on. */
    ops_step_identity(job, q);
    for (int64_t j = (p - 1) / strip * strip; j >= 0 && !job->status; j -= strip) {
        const int64_t count = core_min(strip, p - j);
        reflect(&work, ops_part(q, j, j, m - j, q.columns - j),
                ops_part(reflectors, j, j, m - j, count), ops_part(triangles, j, 0, count, count));
    }
}
