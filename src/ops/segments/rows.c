/* An array as the rows of a segments plan. */
#include "ops/common/assign.h"
#include "ops/segments/segments.h"
#include "plan/run.h"

tn_status ops_check_beside(const char *function, const tn_segments *segments, const char *argument,
                           const tn_array *x) {
    if (ops_check_segments(function, segments) || ops_check(function, argument, x))
        return core_failed();
    if (x->ndim == 0)
        return core_fail(TN_ERROR_SHAPE, "%s: %s has shape (), but needs an axis", function,
                         argument);
    if (x->device == ops_segments_device(segments)) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: %s is on %s, but the segments are on %s", function,
                     argument, x->device->name, ops_segments_device(segments)->name);
}

tn_status ops_check_rows(const char *function, const tn_segments *segments, const tn_array *x) {
    if (ops_check_beside(function, segments, "x", x)) return core_failed();
    if (core_shape(x)[0] == segments->total) return TN_OK;
    return core_fail(TN_ERROR_SHAPE,
                     "%s: x has shape %s, but the segments' lengths add up to %" PRId64, function,
                     OPS_SHAPE(x), segments->total);
}

tn_array *ops_new_rows(const char *function, int64_t rows, const tn_array *x, int first,
                       tn_dtype dtype) {
    int64_t shape[TN_MAX_DIMS];
    shape[0] = rows;
    for (int axis = first; axis < x->ndim; axis++) shape[1 + axis - first] = core_shape(x)[axis];
    return core_array_new(function, 1 + x->ndim - first, shape, dtype, NULL, x->device);
}

/* Sets the width. If the rows are dense and evenly spaced, sets the pitch and says so. */
static bool find_rows(plan_segments *plan, const tn_array *x, int first) {
    const int64_t *shape = core_shape(x), *strides = core_strides(x);
    bool fits = true;
    plan->width = 1;
    for (int axis = x->ndim - 1; axis >= first; axis--) {
        fits &= shape[axis] == 1 || strides[axis] == plan->width;
        plan->width *= shape[axis];
    }
    plan->pitch = plan->width;
    int64_t rows = 1;
    for (int axis = first - 1; fits && axis >= 0; axis--) {
        if (shape[axis] == 1) continue;
        if (rows == 1) plan->pitch = strides[axis];
        fits = strides[axis] == rows * plan->pitch;
        rows *= shape[axis];
    }
    return fits;
}

tn_status ops_run_segments(const char *function, plan_segments *plan, const tn_segments *segments,
                           tn_array *out, const tn_array *x, int first) {
    tn_array *copy = NULL;
    if (!find_rows(plan, x, first)) {
        x = copy = ops_copy_in_order(function, x, TN_ROW_MAJOR);
        if (!copy) return core_failed();
        plan->pitch = plan->width;
    }
    plan->runs = ops_runs_of(segments);
    plan->x = x->data;
    plan->x_dtype = x->dtype;
    plan->out = out->data;
    plan->out_dtype = out->dtype;
    core_note_operand(segments->offsets), core_note_operand(x), core_note_operand(out);
    const tn_status status = plan_run_segments(out->device, plan);
    tn_release(copy);
    return status;
}
