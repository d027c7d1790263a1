/* Linear systems, inverses and determinants. */
#include "ops/linalg/solve.h"

#include "ops/linalg/blocked.h"
#include "ops/linalg/failure.h"

typedef struct {
    ops_block factors, pivots, failed;
} decomposition;

/* Each matrix of a is factored once, however many right sides it is broadcast to. */
static decomposition decompose(ops_linalg *job, const tn_array *a, bool flagged) {
    const ops_shape whole = ops_linalg_narrow(job, a);
    const ops_block given = ops_block_of(a, 2);
    decomposition lu = {0};
    lu.factors = ops_linalg_workspace(job, given.rows, given.rows);
    lu.pivots = ops_linalg_new(job, NULL, TN_INT32, 1, given.rows, 1);
    if (flagged) lu.failed = ops_linalg_partial_flags(job);
    ops_step_copy(job, lu.factors, given);
    ops_blocked_lu(job, lu.factors, lu.pivots, &lu.failed);
    job->batch = whole;
    return lu;
}

static ops_block right_side(const tn_array *b) { return ops_block_of(b, b->ndim > 1 ? 2 : 1); }

/* a x = b, where a is general or a triangle. Without b, x is the inverse. */
typedef struct {
    plan_routine routine;
    const tn_array *a, *b;
    bool upper, unit;
} linear_system;

static const char *name_of_matrix(const linear_system *system) { return system->b ? "a" : "x"; }

static void solve_at_once(ops_linalg *job, const linear_system *system, const ops_block *x) {
    const ops_block a = ops_linalg_operand(job, system->a);
    const ops_block b = system->b ? ops_linalg_operand(job, system->b) : (ops_block){0};
    const ops_block failed = system->unit ? (ops_block){0} : ops_linalg_flags(job);
    ops_step_routine(job, &(ops_routine){system->routine, .upper = system->upper,
                                         .unit = system->unit, .k = x->columns, .a = &a, .b = &b,
                                         .out = {x}, .failed = &failed});
    ops_linalg_check(job, &failed, OPS_SINGULAR, name_of_matrix(system), system->a);
}

static CORE_NOINLINE void solve_blocked(ops_linalg *job, const linear_system *system, ops_block x) {
    if (system->b)
        ops_step_copy(job, x, right_side(system->b));
    else
        ops_step_identity(job, x);
    ops_block failed = {0};
    if (system->routine == PLAN_TRIANGULAR) {
        if (!system->unit) failed = ops_linalg_partial_flags(job);
        ops_blocked_triangular(job, ops_linalg_operand(job, system->a),
                               (ops_triangle){system->upper, system->unit, &failed}, x);
    } else {
        const decomposition lu = decompose(job, system->a, true);
        ops_blocked_lu_solve(job, lu.factors, lu.pivots, x);
        failed = lu.failed;
    }
    if (failed.array)
        ops_linalg_settle(job, x, &failed, OPS_SINGULAR, name_of_matrix(system), system->a);
}

static ops_block solve(ops_linalg *job, tn_array **place, const linear_system *system) {
    const tn_array *like = system->b ? system->b : system->a;
    const ops_block b = right_side(like);
    const ops_block x =
        ops_linalg_new(job, place, job->dtype, like->ndim - b.batch_ndim, b.rows, b.columns);
    if (ops_is_empty(&x)) return x;
    if (ops_is_blocked(job, x.rows, x.columns))
        solve_blocked(job, system, x);
    else
        solve_at_once(job, system, &x);
    return x;
}

tn_array *tn_linalg_solve(const tn_array *a, const tn_array *b, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *result = NULL;
    if (ops_linalg_begin_pair(&job, "solve", a, OPS_SQUARE, b, errors)) return NULL;
    solve(&job, &result, &(linear_system){PLAN_SOLVE, .a = a, .b = b});
    return ops_linalg_end(&job) ? NULL : result;
}

tn_array *tn_linalg_solve_triangular(const tn_array *a, const tn_array *b, bool upper,
                                     bool unit_diagonal, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *result = NULL;
    if (ops_linalg_begin_pair(&job, "solve_triangular", a, OPS_SQUARE, b, errors)) return NULL;
    solve(&job, &result, &(linear_system){PLAN_TRIANGULAR, a, b, upper, unit_diagonal});
    return ops_linalg_end(&job) ? NULL : result;
}

ops_block ops_linalg_invert(ops_linalg *job, tn_array **place, const tn_array *x) {
    return solve(job, place, &(linear_system){PLAN_INVERSE, .a = x});
}

tn_array *tn_linalg_inv(const tn_array *x, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *result = NULL;
    if (ops_linalg_begin(&job, "inv", x, OPS_SQUARE, errors)) return NULL;
    ops_linalg_invert(&job, &result, x);
    return ops_linalg_end(&job) ? NULL : result;
}

/* The determinant, or its sign and logarithm if there is a place for that. */
static tn_status determinant(const char *function, tn_array **value, tn_array **logarithm,
                             const tn_array *x) {
    ops_linalg job;
    if (ops_linalg_begin(&job, function, x, OPS_SQUARE, TN_LINALG_NAN)) return core_failed();
    const ops_block first = ops_linalg_new(&job, value, job.dtype, 0, 1, 1);
    const ops_block second =
        logarithm ? ops_linalg_new(&job, logarithm, core_real_dtype(job.dtype), 0, 1, 1)
                  : (ops_block){0};
    const plan_routine routine = logarithm ? PLAN_SLOGDET : PLAN_DET;
    if (x->size == 0) {
        ops_step_fill(&job, first, 1);
        ops_step_fill(&job, second, 0);
    } else if (!ops_is_blocked(&job, core_shape(x)[x->ndim - 1], 0)) {
        const ops_block a = ops_linalg_operand(&job, x);
        ops_step_routine(&job, &(ops_routine){routine, .a = &a, .out = {&first, &second}});
    } else {
        const decomposition lu = decompose(&job, x, false);
        ops_step_routine(&job, &(ops_routine){routine, .factored = true, .a = &lu.factors,
                                              .b = &lu.pivots, .out = {&first, &second}});
    }
    return ops_linalg_end(&job);
}

tn_array *tn_linalg_det(const tn_array *x) {
    tn_array *result = NULL;
    return determinant("det", &result, NULL, x) ? NULL : result;
}

tn_status tn_linalg_slogdet(tn_array **sign, tn_array **logabsdet, const tn_array *x) {
    if (ops_check_pointer("slogdet", "sign", sign) ||
        ops_check_pointer("slogdet", "logabsdet", logabsdet))
        return core_failed();
    return determinant("slogdet", sign, logabsdet, x);
}
