/* From blocks to plans. */
#include "ops/linalg/steps.h"

#include "ops/common/map.h"
#include "plan/run.h"
#include "plan/simplify.h"

#include <math.h>

/* The operands of a plan that is being filled. */
typedef struct {
    int batch_ndim, count;
    int64_t *strides[3 + PLAN_LINALG_OUTPUTS];
} operand_list;

CORE_INLINE char *address_of(const ops_block *x) {
    return x->array->data + x->offset * core_item_size(x->array->dtype);
}

CORE_INLINE char *enlist(operand_list *list, int64_t *strides, const ops_block *x) {
    if (!x || !x->array) return NULL;
    ops_broadcast_strides(strides, list->batch_ndim, x->array, x->batch_ndim);
    list->strides[list->count++] = strides;
    core_note_operand(x->array);
    return address_of(x);
}

CORE_INLINE void set_matrix(operand_list *list, plan_matrix *matrix, const ops_block *x) {
    matrix->data = enlist(list, matrix->strides, x);
    if (!matrix->data) return;
    matrix->row_stride = x->row_stride;
    matrix->column_stride = x->column_stride;
    matrix->conjugate = x->conjugate && core_is_complex(x->array->dtype);
}

CORE_INLINE void set_batch(plan_space *batch, const ops_linalg *job, const operand_list *list) {
    batch->ndim = job->batch.ndim;
    batch->size = 1;
    if (batch->ndim == 0) return;
    for (int axis = 0; axis < batch->ndim; axis++) batch->shape[axis] = job->batch.extents[axis];
    plan_simplify(batch, list->count, list->strides, NULL);
}

void ops_step_routine(ops_linalg *job, const ops_routine *routine) {
    const ops_block *a = routine->a;
    if (job->status || ops_is_empty(a) ||
        ops_is_empty(routine->out[routine->routine == PLAN_QR ? 1 : 0]))
        return;
    plan_linalg plan;
    plan.routine = routine->routine;
    plan.dtype = job->dtype;
    plan.m = a->rows;
    plan.n = a->columns;
    plan.k = routine->k;
    plan.first = routine->first;
    plan.upper = routine->upper;
    plan.unit = routine->unit;
    plan.full = routine->full;
    plan.factored = routine->factored;
    plan.partial = routine->partial;
    operand_list list;
    list.batch_ndim = job->batch.ndim;
    list.count = 0;
    for (int i = 0; i < PLAN_LINALG_OUTPUTS; i++) set_matrix(&list, &plan.out[i], routine->out[i]);
    set_matrix(&list, &plan.a, a);
    set_matrix(&list, &plan.b, routine->b);
    plan.failed.dtype = TN_BOOL;
    plan.failed.data = enlist(&list, plan.failed.strides, routine->failed);
    set_batch(&plan.batch, job, &list);
    job->status = plan_run_linalg(a->array->device, &plan);
}

static scalar_value number_of(double value, tn_dtype dtype) {
    scalar_value number = {0};
    if (core_real_dtype(dtype) == TN_FLOAT32)
        number.f32 = (float)value;
    else
        number.f64 = value;
    return number;
}

void ops_step_multiply(ops_linalg *job, ops_block out, double alpha, ops_block a, ops_block b,
                       double beta) {
    if (job->status || ops_is_empty(&out)) return;
    plan_gemm plan;
    plan.dtype = job->dtype;
    plan.m = out.rows;
    plan.n = out.columns;
    plan.k = a.columns;
    plan.as_if_alone = true;
    plan.alpha = number_of(alpha, job->dtype);
    plan.beta = number_of(beta, job->dtype);
    operand_list list = {.batch_ndim = job->batch.ndim};
    set_matrix(&list, &plan.out, &out);
    set_matrix(&list, &plan.a, &a);
    set_matrix(&list, &plan.b, &b);
    set_batch(&plan.batch, job, &list);
    plan.c = plan.out;
    if (beta == 0) plan.c.data = NULL;
    job->status = plan_run_gemm(job->device, &plan);
}

/* A view with the block's batch axes and two more, or NULL. */
static tn_array *view_of(const ops_block *x) {
    core_layout layout;
    core_layout_of(&layout, x->array);
    const int first = x->batch_ndim;
    layout.data = address_of(x);
    layout.ndim = first + 2;
    layout.shape[first] = x->rows;
    layout.shape[first + 1] = x->columns;
    layout.strides[first] = x->row_stride;
    layout.strides[first + 1] = x->column_stride;
    return core_view(x->array, &layout);
}

void ops_step_copy(ops_linalg *job, ops_block out, ops_block x) {
    if (job->status || ops_is_empty(&out)) return;
    tn_array *to = view_of(&out), *from = to ? view_of(&x) : NULL;
    job->status = from ? ops_assign(job->function, to, from) : core_failed();
    tn_release(from);
    tn_release(to);
}

void ops_step_fill(ops_linalg *job, ops_block out, double value) {
    if (job->status || ops_is_empty(&out)) return;
    tn_array *to = view_of(&out);
    job->status = to ? ops_fill(job->function, to, ops_real(value)) : core_failed();
    tn_release(to);
}

void ops_step_identity(ops_linalg *job, ops_block out) {
    ops_block diagonal = ops_part(out, 0, 0, core_min(out.rows, out.columns), 1);
    diagonal.row_stride += out.column_stride;
    ops_step_fill(job, out, 0);
    ops_step_fill(job, diagonal, 1);
}

void ops_step_spoil(ops_linalg *job, ops_block out, ops_block failed) {
    if (job->status || ops_is_empty(&out)) return;
    tn_array *to = view_of(&out), *mask = to ? view_of(&failed) : NULL;
    const ops_input nan = ops_constant(TN_COMPLEX128, (scalar_value){.c128 = {NAN, NAN}});
    job->status = mask ? ops_map(job->function, SCALAR_OP_WHERE, to->dtype, to,
                                 OPS_INPUTS(ops_array(mask), nan, ops_array(to)))
                       : core_failed();
    tn_release(mask);
    tn_release(to);
}

/* Rows that are an odd number of cache lines apart fall into all the sets of a cache. */
ops_block ops_linalg_workspace(ops_linalg *job, int64_t rows, int64_t columns) {
    const int64_t line = CORE_CACHE_LINE / core_item_size(job->dtype);
    const int64_t pitch = columns < line ? columns : (core_divide_up(columns, line) | 1) * line;
    return ops_columns(ops_linalg_new(job, NULL, job->dtype, 2, rows, pitch), 0, columns);
}
