/* Matrix products. */
#include "ops/product/gemm.h"

#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/reduce/fold.h"
#include "plan/overlap.h"
#include "plan/run.h"
#include "plan/simplify.h"

#include <math.h>

/* An operand as a stack of matrices. A vector is one row or one column. */
typedef struct {
    const tn_array *x;
    tn_operand op;
    int batch_ndim;
    int64_t rows, columns;
} factor;

typedef struct {
    const char *function;
    factor a, b;
    const tn_array *c; /* NULL if it is not read */
    const double *alpha, *beta;
    tn_dtype dtype;
    tn_device *device;
    int batch_ndim;
    ops_shape shape; /* of the result */
    bool as_if_alone;
} product;

static bool is_zero(const double *number) { return number[0] == 0 && number[1] == 0; }

static tn_status take_factor(const char *function, factor *result, const char *argument,
                             const tn_array *x, tn_operand op, bool is_left) {
    if (op < TN_AS_IS || op > TN_ADJOINT)
        return core_fail(TN_ERROR_VALUE, "%s: %d is not a value of op_%s", function, op, argument);
    if (x->ndim == 0)
        return core_fail(TN_ERROR_SHAPE, "%s: %s has shape (), but needs an axis", function,
                         argument);
    const int64_t last = core_shape(x)[x->ndim - 1];
    if (x->ndim == 1) {
        *result = (factor){x, op, 0, is_left ? 1 : last, is_left ? last : 1};
    } else {
        const int64_t before = core_shape(x)[x->ndim - 2];
        *result = (factor){x, op, x->ndim - 2, op == TN_AS_IS ? before : last,
                           op == TN_AS_IS ? last : before};
    }
    return TN_OK;
}

static tn_status find_shape(product *job) {
    const factor *a = &job->a, *b = &job->b;
    if (a->columns != b->rows) {
        return core_fail(TN_ERROR_SHAPE,
                         "%s: a has shape %s%s and b has %s%s, so the inner extents are %" PRId64
                         " and %" PRId64,
                         job->function, OPS_SHAPE(a->x), a->op ? " before transposing" : "",
                         OPS_SHAPE(b->x), b->op ? " before transposing" : "", a->columns, b->rows);
    }
    ops_shape *shape = &job->shape;
    shape->ndim = 0;
    if ((a->batch_ndim || b->batch_ndim) &&
        (ops_broadcast(job->function, shape, "a's batch", a->batch_ndim, core_shape(a->x)) ||
         ops_broadcast(job->function, shape, "b's batch", b->batch_ndim, core_shape(b->x))))
        return core_failed();
    job->batch_ndim = shape->ndim;
    if (a->x->ndim > 1) shape->extents[shape->ndim++] = a->rows;
    if (b->x->ndim > 1) shape->extents[shape->ndim++] = b->columns;
    return TN_OK;
}

/* A product of integers stays exact, so its factors must be integers of its dtype. */
static tn_status check_factor(const product *job, const char *argument, double value) {
    if (core_is_floating(job->dtype) || value == 1 || value == 0) return TN_OK;
    if (value != floor(value))
        return core_fail(TN_ERROR_VALUE, "%s: %s is %g, but a product of %s needs a whole number",
                         job->function, argument, value, core_dtype_name(job->dtype));
    tn_integer_info range;
    if (job->dtype != TN_BOOL && !tn_iinfo(&range, job->dtype) && value >= (double)range.min &&
        value < (double)range.max + 1)
        return TN_OK;
    return core_fail_because(TN_ERROR_VALUE, TN_CAUSE_OVERFLOW,
                             "%s: %s is %g, which does not fit %s", job->function, argument, value,
                             core_dtype_name(job->dtype));
}

static void set_factor(plan_matrix *matrix, const factor *source, const tn_array *x,
                       int batch_ndim) {
    const int64_t last = core_strides(x)[x->ndim - 1],
                  before = x->ndim > 1 ? core_strides(x)[x->ndim - 2] : last;
    matrix->data = x->data;
    matrix->row_stride = source->op == TN_AS_IS ? before : last;
    matrix->column_stride = source->op == TN_AS_IS ? last : before;
    matrix->conjugate = source->op == TN_ADJOINT && core_is_complex(x->dtype);
    ops_broadcast_strides(matrix->strides, batch_ndim, x, source->batch_ndim);
}

/* For out and c, which have the result's axes. x may be NULL. */
static void set_result(plan_matrix *matrix, const product *job, const tn_array *x) {
    const int ndim = job->shape.ndim;
    ops_broadcast_strides(matrix->strides, ndim, x, x ? x->ndim : 0);
    matrix->data = x ? x->data : NULL;
    matrix->row_stride = job->a.x->ndim > 1 ? matrix->strides[job->batch_ndim] : 0;
    matrix->column_stride = job->b.x->ndim > 1 ? matrix->strides[ndim - 1] : 0;
    matrix->conjugate = false;
}

/* A batch of matrices times one matrix is one taller product, if its rows are evenly spaced. */
static void fold_batch(plan_gemm *plan) {
    const int last = plan->batch.ndim - 1;
    if (last < 0 || plan->as_if_alone || plan->b.strides[last] != 0) return;
    plan_matrix *stacked[] = {&plan->out, &plan->a, &plan->c};
    for (size_t i = 0; plan->m > 1 && i < CORE_COUNT(stacked); i++) {
        if (stacked[i]->strides[last] != plan->m * stacked[i]->row_stride) return;
    }
    for (size_t i = 0; plan->m == 1 && i < CORE_COUNT(stacked); i++)
        stacked[i]->row_stride = stacked[i]->strides[last];
    plan->m *= plan->batch.shape[last];
    plan->batch.size /= plan->batch.shape[last];
    plan->batch.ndim--;
}

static void set_number(scalar_value *value, tn_dtype dtype, const double *number) {
    *value = (scalar_value){0};
    scalar_convert(value, core_compute_dtype(dtype), number, TN_COMPLEX128);
}

static const tn_array *in_dtype(const product *job, const tn_array *x, tn_scope *scope) {
    return x->dtype == job->dtype && !ops_is_weak(x)
               ? x
               : tn_defer(scope, ops_convert(job->function, x, job->dtype, job->device));
}

static tn_status multiply(const product *job, tn_array *out, tn_scope *scope) {
    const tn_array *a = in_dtype(job, job->a.x, scope), *b = in_dtype(job, job->b.x, scope);
    const tn_array *c = job->c ? in_dtype(job, job->c, scope) : NULL;
    if (!a || !b || (job->c && !c)) return core_failed();
    plan_gemm plan;
    plan.as_if_alone = job->as_if_alone;
    plan.dtype = job->dtype;
    plan.m = job->a.rows;
    plan.n = job->b.columns;
    plan.k = job->a.columns;
    set_number(&plan.alpha, job->dtype, job->alpha);
    set_number(&plan.beta, job->dtype, job->beta);
    set_factor(&plan.a, &job->a, a, job->batch_ndim);
    set_factor(&plan.b, &job->b, b, job->batch_ndim);
    set_result(&plan.out, job, out);
    set_result(&plan.c, job, c);
    plan.batch.ndim = job->batch_ndim;
    plan.batch.size = 1;
    if (job->batch_ndim > 0) {
        for (int axis = 0; axis < job->batch_ndim; axis++)
            plan.batch.shape[axis] = job->shape.extents[axis];
        plan_simplify(
            &plan.batch, 4,
            (int64_t *[]){plan.out.strides, plan.a.strides, plan.b.strides, plan.c.strides}, NULL);
        fold_batch(&plan);
    }
    core_note_operand(out), core_note_operand(a), core_note_operand(b), core_note_operand(c);
    return plan_run_gemm(job->device, &plan);
}

/* Without a product to add, the result is beta c. */
static tn_status scale(const product *job, tn_array *out) {
    if (!job->c) return ops_fill(job->function, out, ops_integer(0));
    if (job->beta[0] == 1 && job->beta[1] == 0) return ops_assign(job->function, out, job->c);
    const ops_input beta =
        ops_constant(TN_COMPLEX128, (scalar_value){.c128 = {job->beta[0], job->beta[1]}});
    return ops_map(job->function, SCALAR_OP_MULTIPLY, core_compute_dtype(job->dtype), out,
                   OPS_INPUTS(ops_array(job->c), beta));
}

/* Whether a factor is 0 once it has the dtype in which the product is computed. */
static bool vanishes(const double *number, tn_dtype dtype) {
    if (core_real_dtype(core_compute_dtype(dtype)) != TN_FLOAT32) return is_zero(number);
    return (float)number[0] == 0 && (float)number[1] == 0;
}

static tn_array *new_result(const product *job, tn_array *out) {
    const tn_array *a = job->a.x, *b = job->b.x;
    ops_order order;
    order.found = false;
    if (!out && a->ndim > 1 && b->ndim > 1 && !(a->flags & b->flags & CORE_ROW_MAJOR)) {
        ops_order_like(&order, job->shape.ndim, a);
        ops_order_like(&order, job->shape.ndim, b);
    }
    const bool indirect = out && (out->dtype != job->dtype || plan_overlap(out, a) ||
                                  plan_overlap(out, b) || (job->c && plan_hazard(out, job->c)));
    return ops_target(job->function, out, &job->shape, job->dtype, &order, job->device, indirect);
}

/* A product of two real vectors is a reduction, which is pairwise and is shared among threads. */
static bool is_dot(const product *job) {
    return job->shape.ndim == 0 && !job->c && job->alpha[0] == 1 &&
           core_is(job->dtype, TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING);
}

static tn_array *gemm(const char *function, tn_array *out, const double *alpha, const tn_array *a,
                      tn_operand op_a, const tn_array *b, tn_operand op_b, const double *beta,
                      const tn_array *c, bool as_if_alone) {
    ops_operands operands = {0};
    if (ops_add_operand(function, &operands, "a", a) ||
        ops_add_operand(function, &operands, "b", b) ||
        (!ops_is_none(c) && ops_check(function, "c", c)))
        return NULL;
    if (ops_check_pointer(function, "alpha", alpha) || ops_check_pointer(function, "beta", beta))
        return NULL;
    product job;
    job.function = function;
    job.alpha = alpha;
    job.beta = beta;
    job.as_if_alone = as_if_alone;
    if (take_factor(function, &job.a, "a", a, op_a, true) ||
        take_factor(function, &job.b, "b", b, op_b, false) || find_shape(&job))
        return NULL;
    if (!is_zero(beta) && ops_is_none(c))
        return ops_refuse(TN_ERROR_VALUE, "%s: beta is not 0, so c is needed", function);
    if (!is_zero(beta) && ops_add_operand(function, &operands, "c", c)) return NULL;
    if (!ops_is_none(c) &&
        ops_check_broadcasts_to(function, "c", c, job.shape.ndim, job.shape.extents))
        return NULL;
    if (alpha[1] != 0 || beta[1] != 0) operands.weak_dtypes |= 1U << TN_COMPLEX128;
    job.device = a->device;
    job.dtype = ops_promoted(&operands, job.device);
    job.c = vanishes(beta, job.dtype) ? NULL : c;
    if (check_factor(&job, "alpha", alpha[0]) || check_factor(&job, "beta", beta[0]) ||
        (job.c && ops_check_fits(function, c, job.dtype)))
        return NULL;

    if (is_dot(&job)) {
        return ops_reduce(&(ops_reduction){.function = function,
                                           .kind = PLAN_DOT,
                                           .x = a,
                                           .y = b,
                                           .axes = 1,
                                           .dtype = job.dtype,
                                           .result = job.dtype},
                          out);
    }
    tn_array *target = new_result(&job, out);
    if (!target) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    const bool has_terms = target->size > 0 && job.a.columns > 0 && !vanishes(alpha, job.dtype);
    const tn_status status = has_terms ? multiply(&job, target, &scope) : scale(&job, target);
    core_scope_end(&scope);
    return ops_finish(function, status, target, out);
}

static const double one[2] = {1, 0}, zero[2] = {0, 0};

tn_array *ops_multiply_each(const char *function, const tn_array *a, tn_operand op_a,
                            const tn_array *b) {
    return gemm(function, NULL, one, a, op_a, b, TN_AS_IS, zero, tn_none(), true);
}

tn_array *tn_matmul(const tn_array *a, const tn_array *b) {
    return gemm("matmul", NULL, one, a, TN_AS_IS, b, TN_AS_IS, zero, tn_none(), false);
}

tn_status tn_matmul_into(tn_array *out, const tn_array *a, const tn_array *b) {
    return OPS_INTO("matmul", out,
                    gemm("matmul", out, one, a, TN_AS_IS, b, TN_AS_IS, zero, tn_none(), false));
}

tn_array *tn_gemm_complex(const double alpha[2], const tn_array *a, tn_operand op_a,
                          const tn_array *b, tn_operand op_b, const double beta[2],
                          const tn_array *c) {
    return gemm("gemm", NULL, alpha, a, op_a, b, op_b, beta, c, false);
}

tn_status tn_gemm_complex_into(tn_array *out, const double alpha[2], const tn_array *a,
                               tn_operand op_a, const tn_array *b, tn_operand op_b,
                               const double beta[2], const tn_array *c) {
    return OPS_INTO("gemm", out, gemm("gemm", out, alpha, a, op_a, b, op_b, beta, c, false));
}

tn_array *tn_gemm(double alpha, const tn_array *a, tn_operand op_a, const tn_array *b,
                  tn_operand op_b, double beta, const tn_array *c) {
    return tn_gemm_complex((double[]){alpha, 0}, a, op_a, b, op_b, (double[]){beta, 0}, c);
}

tn_status tn_gemm_into(tn_array *out, double alpha, const tn_array *a, tn_operand op_a,
                       const tn_array *b, tn_operand op_b, double beta, const tn_array *c) {
    return tn_gemm_complex_into(out, (double[]){alpha, 0}, a, op_a, b, op_b, (double[]){beta, 0},
                                c);
}
