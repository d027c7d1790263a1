/* softmax, log_softmax and logsumexp. In a dense array the axes that are summed over cut the memory
 * into segments of one length, whose rows are the axes that lie inside them. */
#include "ops/reduce/softmax.h"

#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/common/shortcut.h"
#include "ops/elementwise/dtypes.h"
#include "plan/overlap.h"
#include "plan/run.h"

#include <math.h>

tn_dtype ops_softmax_dtype(const tn_array *x) {
    if (core_is_floating(x->dtype)) return x->dtype;
    ops_operands operands = {0};
    ops_note_dtype(&operands, x);
    return ops_find_dtypes(SCALAR_OP_EXP, &operands, x->device).result;
}

typedef struct {
    const char *function;
    plan_segments_routine routine;
    const tn_array *x;
    ops_axis_set summed;
    bool keepdims;
    tn_dtype dtype;
    ops_order order;       /* of x's axes in the memory that the plan reads; always found */
    int64_t length, width; /* of a segment and of a row */
} job;

/* Takes x's own order, unless other axes lie between the summed ones. Those then go inside. */
static void arrange(job *work) {
    const tn_array *x = work->x;
    const int64_t *shape = core_shape(x);
    int *axes = work->order.axes;
    work->order.found = false;
    if (!(x->flags & CORE_ROW_MAJOR)) ops_order_like(&work->order, x->ndim, x);
    for (int i = 0; !work->order.found && i < x->ndim; i++) axes[i] = i;
    work->order.found = true;
    work->length = work->width = 1;
    bool apart = false;
    for (int i = 0; i < x->ndim; i++) {
        if (ops_has_axis(work->summed, axes[i])) {
            apart |= work->width > 1 && shape[axes[i]] > 1;
            work->length *= shape[axes[i]];
        } else if (work->length > 1) {
            work->width *= shape[axes[i]];
        }
    }
    if (!apart) return;
    int inside[TN_MAX_DIMS], kept = 0, summed = 0;
    for (int i = 0; i < x->ndim; i++)
        *(ops_has_axis(work->summed, axes[i]) ? &inside[summed++] : &axes[kept++]) = axes[i];
    for (int i = 0; i < summed; i++) axes[kept + i] = inside[i];
    work->width = 1;
}

static bool is_dense_in(const tn_array *x, const ops_order *order) {
    int64_t stride = 1;
    for (int i = x->ndim - 1; i >= 0; i--) {
        const int axis = order->axes[i];
        if (core_shape(x)[axis] > 1 && core_strides(x)[axis] != stride) return false;
        stride *= core_shape(x)[axis];
    }
    return true;
}

/* The result's shape, and the order in which the plan writes its axes. */
static void describe_result(const job *work, ops_shape *shape, ops_order *order) {
    const tn_array *x = work->x;
    int places[TN_MAX_DIMS];
    shape->ndim = 0;
    for (int axis = 0; axis < x->ndim; axis++) {
        const bool folded =
            work->routine == PLAN_SEGMENTS_LOGSUMEXP && ops_has_axis(work->summed, axis);
        places[axis] = folded && !work->keepdims ? -1 : shape->ndim;
        if (places[axis] >= 0) shape->extents[shape->ndim++] = folded ? 1 : core_shape(x)[axis];
    }
    order->found = true;
    for (int i = 0, next = 0; i < x->ndim; i++) {
        if (places[work->order.axes[i]] >= 0) order->axes[next++] = places[work->order.axes[i]];
    }
}

/* x and out are dense in the job's order, and x is not empty. */
static tn_status run(const job *work, tn_array *out, const tn_array *x) {
    const int64_t rows = x->size / work->width;
    const plan_segments plan = {.routine = work->routine,
                                .dtype = core_compute_dtype(work->dtype),
                                .x_dtype = x->dtype,
                                .out_dtype = out->dtype,
                                .runs = {NULL, rows / work->length, rows, work->length},
                                .width = work->width,
                                .pitch = work->width,
                                .x = x->data,
                                .out = out->data};
    core_note_operand(x), core_note_operand(out);
    return plan_run_segments(out->device, &plan);
}

/* With `scratch`, the target has x's shape and may hold its copy. */
static tn_status compute(const job *work, tn_array *target, bool scratch) {
    const tn_array *x = work->x;
    if (x->size == 0) return ops_fill(work->function, target, ops_real(-INFINITY));
    if (is_dense_in(x, &work->order)) return run(work, target, x);
    tn_array *copy = ops_filled(work->function,
                                scratch ? tn_retain(target)
                                        : core_array_new(work->function, x->ndim, core_shape(x),
                                                         x->dtype, work->order.axes, x->device),
                                x);
    const tn_status status = copy ? run(work, target, copy) : core_failed();
    tn_release(copy);
    return status;
}

/* The order of the sums follows x alone, so an out of any layout gets the plain form's bits. */
static CORE_NOINLINE tn_array *in_general(job *work, tn_array *out) {
    const tn_array *x = work->x;
    const bool folds = work->routine == PLAN_SEGMENTS_LOGSUMEXP;
    arrange(work);
    ops_shape shape;
    ops_order order;
    describe_result(work, &shape, &order);
    if (out && ops_check_out(work->function, out, &shape, work->dtype, x->device)) return NULL;
    const bool direct =
        out && out->dtype == work->dtype && is_dense_in(out, &order) &&
        (!plan_overlap(out, x) || (!folds && x->dtype == out->dtype && plan_coincide(out, x)));
    tn_array *target =
        direct ? out
               : ops_target(work->function, NULL, &shape, work->dtype, &order, x->device, false);
    if (!target) return NULL;
    return ops_finish(work->function, compute(work, target, !folds && !direct), target, out);
}

static tn_status begin(job *work, const char *function, plan_segments_routine routine,
                       const tn_array *x) {
    if (ops_check(function, "x", x) || ops_check_kind(function, "x", x->dtype, OPS_ORDERED))
        return core_failed();
    work->function = function;
    work->routine = routine;
    work->x = x;
    work->keepdims = true;
    work->dtype = ops_softmax_dtype(x);
    return TN_OK;
}

static tn_array *normalize(const char *function, plan_segments_routine routine, tn_array *out,
                           const tn_array *x, int axis) {
    job work;
    if (begin(&work, function, routine, x) || ops_check_axis(function, &axis, x->ndim)) return NULL;
    work.summed = 1U << axis;
    tn_array *result = !out && ops_small_dtype(x) ? core_array_try_like(x, work.dtype) : NULL;
    if (!result) return in_general(&work, out);
    work.length = core_shape(x)[axis];
    work.width = work.length > 1 ? core_strides(x)[axis] : 1;
    return ops_finish(function, run(&work, result, x), result, NULL);
}

tn_array *tn_softmax(const tn_array *x, int axis) {
    return normalize("softmax", PLAN_SEGMENTS_SOFTMAX, NULL, x, axis);
}

tn_status tn_softmax_into(tn_array *out, const tn_array *x, int axis) {
    return OPS_INTO("softmax", out, normalize("softmax", PLAN_SEGMENTS_SOFTMAX, out, x, axis));
}

tn_array *tn_log_softmax(const tn_array *x, int axis) {
    return normalize("log_softmax", PLAN_SEGMENTS_LOG_SOFTMAX, NULL, x, axis);
}

tn_status tn_log_softmax_into(tn_array *out, const tn_array *x, int axis) {
    return OPS_INTO("log_softmax", out,
                    normalize("log_softmax", PLAN_SEGMENTS_LOG_SOFTMAX, out, x, axis));
}

static tn_array *logsumexp(tn_array *out, const tn_array *x, int count, const int *axes,
                           bool keepdims) {
    job work;
    if (begin(&work, "logsumexp", PLAN_SEGMENTS_LOGSUMEXP, x) ||
        ops_check_axes("logsumexp", count, axes, x->ndim, &work.summed, NULL))
        return NULL;
    work.keepdims = keepdims;
    return in_general(&work, out);
}

tn_array *tn_logsumexp(const tn_array *x, int count, const int *axes, bool keepdims) {
    return logsumexp(NULL, x, count, axes, keepdims);
}

tn_status tn_logsumexp_into(tn_array *out, const tn_array *x, int count, const int *axes,
                            bool keepdims) {
    return OPS_INTO("logsumexp", out, logsumexp(out, x, count, axes, keepdims));
}
