/* The one way from a reduction to a back end. */
#include "ops/reduce/fold.h"

#include "ops/common/map.h"
#include "plan/overlap.h"
#include "plan/run.h"
#include "plan/simplify.h"

#include <math.h>

tn_dtype ops_accumulator(const char *function, const tn_array *x, tn_dtype dtype,
                         const tn_array *out) {
    if (out && ops_check_store(function, "out", x->dtype, out->dtype)) return TN_DEFAULT_DTYPE;
    if (out) dtype = out->dtype;
    if (dtype) return ops_check_cast(function, x, dtype) ? TN_DEFAULT_DTYPE : dtype;
    if (core_is_floating(x->dtype)) return x->dtype;
    return core_is(x->dtype, TN_KIND_UNSIGNED_INTEGER) ? TN_UINT64 : TN_INT64;
}

static bool finds_index(plan_reduction kind) { return kind == PLAN_ARGMAX || kind == PLAN_ARGMIN; }

static double divisor_of(const ops_reduction *job, int64_t count) {
    const double divisor = job->averaged ? (double)count - job->correction : 1;
    return divisor > 0 ? divisor : NAN;
}

static void move_start(plan_reduce *plan, const int64_t *shifts) {
    plan->x.data += shifts[0] * core_item_size(plan->x.dtype);
    if (plan->y.data) plan->y.data += shifts[1] * core_item_size(plan->y.dtype);
}

static void set_spaces(plan_reduce *plan, const ops_reduction *job, const tn_array *out) {
    const tn_array *x = job->x, *y = job->y;
    int64_t y_strides[TN_MAX_DIMS];
    ops_broadcast_strides(y_strides, x->ndim, y, y ? y->ndim : 0);
    plan->kept.ndim = plan->reduced.ndim = 0;
    for (int axis = 0; axis < x->ndim; axis++) {
        const bool reduced = ops_has_axis(job->axes, axis);
        plan_space *space = reduced ? &plan->reduced : &plan->kept;
        const int at = space->ndim++;
        space->shape[at] = core_shape(x)[axis];
        (reduced ? plan->x_reduced : plan->x.strides)[at] = core_strides(x)[axis];
        (reduced ? plan->y_reduced : plan->y.strides)[at] = y_strides[axis];
        if (!reduced) plan->out.strides[at] = core_strides(out)[job->keepdims ? axis : at];
    }
    int64_t shifts[3];
    plan_simplify(&plan->kept, 3,
                  (int64_t *[]){plan->x.strides, plan->y.strides, plan->out.strides}, shifts);
    move_start(plan, shifts);
    plan->out.data += shifts[2] * core_item_size(out->dtype);
    plan_simplify(&plan->reduced, 2, (int64_t *[]){plan->x_reduced, plan->y_reduced},
                  finds_index(job->kind) ? NULL : shifts);
    if (!finds_index(job->kind)) move_start(plan, shifts);
}

/* What set_spaces would make of one result from a dense x, and from at most one element of y. */
static void set_one_row(plan_reduce *plan, int64_t length) {
    plan->kept.ndim = 0;
    plan->kept.size = 1;
    plan->reduced.ndim = length > 1;
    plan->reduced.size = plan->reduced.shape[0] = length;
    plan->x_reduced[0] = 1;
    plan->y_reduced[0] = 0;
}

static tn_status run(const ops_reduction *job, tn_array *out) {
    const tn_array *x = job->x, *y = job->y;
    plan_reduce plan;
    plan.kind = job->kind;
    plan.dtype = core_compute_dtype(job->dtype);
    plan.root = job->root;
    plan.out.data = out->data;
    plan.out.dtype = out->dtype;
    plan.x.data = x->data;
    plan.x.dtype = x->dtype;
    plan.y.data = y ? y->data : NULL;
    plan.y.dtype = y ? y->dtype : x->dtype;
    if (out->size == 1 && x->flags & CORE_DENSE && (!y || y->size == 1))
        set_one_row(&plan, x->size);
    else
        set_spaces(&plan, job, out);
    plan.divisor = divisor_of(job, plan.reduced.size);
    core_note_operand(out), core_note_operand(x), core_note_operand(y);
    return plan_run_reduce(out->device, &plan);
}

/* Writes what a reduction of no elements gives. */
static tn_status fill_identity(const ops_reduction *job, tn_array *out) {
    const double value =
        job->kind == PLAN_PROD || job->kind == PLAN_MIN ? 1 : 0 / divisor_of(job, 0);
    const scalar_value parts = {
        .c128 = {value, isnan(value) && core_is_complex(job->result) ? value : 0}};
    return ops_fill(job->function, out, ops_constant(TN_COMPLEX128, parts));
}

static tn_array *new_result(const ops_reduction *job, tn_array *out) {
    const tn_array *x = job->x;
    ops_shape shape;
    int64_t strides[TN_MAX_DIMS];
    shape.ndim = 0;
    for (int axis = 0; axis < x->ndim; axis++) {
        const bool reduced = ops_has_axis(job->axes, axis);
        if (reduced && !job->keepdims) continue;
        strides[shape.ndim] = core_strides(x)[axis];
        shape.extents[shape.ndim++] = reduced ? 1 : core_shape(x)[axis];
    }
    ops_order order;
    order.found = false;
    if (shape.ndim > 1 && !(x->flags & CORE_ROW_MAJOR))
        ops_order_from(&order, shape.ndim, shape.ndim, shape.extents, strides, false);
    const bool indirect = out && (ops_needs_rounding(job->result, out) || plan_overlap(out, x) ||
                                  (job->y && plan_overlap(out, job->y)));
    return ops_target(job->function, out, &shape, job->result, &order, x->device, indirect);
}

tn_array *ops_reduce(const ops_reduction *job, tn_array *out) {
    tn_array *target = core_check_device_dtype(job->function, job->x->device, job->dtype)
                           ? NULL
                           : new_result(job, out);
    if (!target) return NULL;
    return ops_finish(job->function,
                      job->x->size > 0 ? run(job, target) : fill_identity(job, target), target,
                      out);
}
