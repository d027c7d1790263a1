/* The factorisations of large matrices, for every device. Each halves its problem until a part is
 * one plan's panel, and joins the halves by matrix products, which so do nearly all the arithmetic
 * and need no block size for a cache. Where a problem is cut depends on its extents alone. */
#ifndef TENON_OPS_LINALG_BLOCKED_H
#define TENON_OPS_LINALG_BLOCKED_H

#include "ops/linalg/steps.h"

/* The most columns of a panel. */
enum { OPS_PANEL = 32 };

/* Whether a square system with so many right sides, or a factorisation other than QR, is blocked.
 * Any other is one plan, which on the CPU is the faster up to two panels each way. */
static inline bool ops_is_blocked(const ops_linalg *job, int64_t order, int64_t sides) {
    return order > OPS_PANEL &&
           (core_max(order, sides) > 2L * OPS_PANEL || !core_on_host(job->device));
}

/* The first part of an extent above `panel`: about half, in whole panels. */
static inline int64_t ops_first_half(int64_t extent, int64_t panel) {
    return core_divide_up(extent, 2 * panel) * panel;
}

/* In all of these `failed` may be NULL, and is as in a partial plan. */

/* Overwrites the square a with its factors, as PLAN_LU does. */
void ops_blocked_lu(ops_linalg *job, ops_block a, ops_block pivots, const ops_block *failed);
/* Overwrites b with the solution, from those factors. */
void ops_blocked_lu_solve(ops_linalg *job, ops_block factors, ops_block pivots, ops_block b);

typedef struct {
    bool upper, unit;
    const ops_block *failed;
} ops_triangle;

/* Overwrites b with inverse(a) b. */
void ops_blocked_triangular(ops_linalg *job, ops_block a, ops_triangle triangle, ops_block b);
/* Overwrites a with PLAN_CHOLESKY's factor. */
void ops_blocked_cholesky(ops_linalg *job, ops_block a, const ops_block *failed);
/* As PLAN_QR. q may be absent. */
void ops_blocked_qr(ops_linalg *job, ops_block q, ops_block r, ops_block a);

#endif
