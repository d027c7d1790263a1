/* pad. With a constant it is one table of pieces. Otherwise x is put in the middle, and each axis
 * in turn is extended from what is there already. */
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/join/padding.h"
#include "ops/join/route.h"
#include "ops/view/layout.h"
#include "plan/run.h"

static const char function[] = "pad";

typedef struct {
    const tn_array *x;
    tn_array *result;
    int64_t widths[TN_MAX_DIMS][2];
    ops_order order; /* of both */
} frame;

static int axis_at(const frame *job, int depth) {
    return job->order.found ? job->order.axes[depth] : depth;
}

/* x's place in the result. */
static void find_middle(core_layout *layout, const frame *job) {
    core_layout_of(layout, job->result);
    for (int axis = 0; axis < layout->ndim; axis++)
        ops_narrow(layout, axis, job->widths[axis][0], core_shape(job->x)[axis]);
}

static tn_status put_in_middle(const frame *job) {
    core_layout layout;
    find_middle(&layout, job);
    tn_array *middle = core_view(job->result, &layout);
    const tn_status status = middle ? ops_assign(function, middle, job->x) : core_failed();
    tn_release(middle);
    return status;
}

/* ---- A constant */

/* The border is two blocks for each axis: beside x along that axis, and within it along those that
 * are further out in memory. */
static tn_status tabulate(plan_table *table, const frame *job) {
    const int64_t *strides = core_strides(job->result);
    core_layout block;
    core_layout_of(&block, job->result);
    block.data = NULL;
    int64_t offset = 0;
    for (int depth = 0; depth < block.ndim; depth++) {
        const int axis = axis_at(job, depth);
        const int64_t *widths = job->widths[axis], extent = core_shape(job->x)[axis];
        for (int side = 0; side < 2; side++) {
            block.shape[axis] = widths[side];
            if (plan_table_add(table, &block, offset + side * (widths[0] + extent) * strides[axis],
                               strides))
                return core_failed();
        }
        block.shape[axis] = extent;
        offset += widths[0] * strides[axis];
    }
    core_layout_of(&block, job->x);
    return plan_table_add(table, &block, offset, strides);
}

static tn_status fill_result(const void *facts, tn_array *const *arrays) {
    (void)facts;
    scalar_value value;
    if (ops_padding_fill(function, &value, arrays[1], arrays[0]->dtype)) return core_failed();
    return ops_fill(function, arrays[0], ops_constant(arrays[0]->dtype, value));
}

static tn_status surround(const frame *job, const tn_array *fill) {
    tn_array *result = job->result;
    /* In a compiled function, a fill that is an array is read anew at each call. */
    if (core_recording() && !ops_is_none(fill) && !ops_is_weak(fill)) {
        const plan_host plan = {function, fill_result, .arrays = {result, (tn_array *)fill},
                                .writes_first = true};
        if (ops_check_scalar(function, "fill", fill) ||
            (result->size > 0 && plan_run_host(result->device, &plan)))
            return core_failed();
        return put_in_middle(job);
    }
    plan_table table;
    core_note_pieces(1, (tn_array *const *)&job->x);
    const bool failed = plan_table_begin(&table, 2 * (size_t)result->ndim + 1) ||
                        ops_padding_fill(function, &table.plan.fill, fill, result->dtype) ||
                        tabulate(&table, job) ||
                        ops_run_table(function, &table.plan, result->device, result, false);
    plan_table_end(&table);
    return failed ? core_failed() : TN_OK;
}

/* ---- The other modes */

/* Along an axis of `line`, sets `count` indices from `to` on to those from `from` on, by `step`. */
static tn_status copy_along(const frame *job, const core_layout *line, int axis, int64_t to,
                            int64_t count, int64_t from, int64_t step) {
    core_layout layout = *line;
    ops_narrow(&layout, axis, to, count);
    tn_array *target = core_view(job->result, &layout);
    layout.data = line->data;
    ops_narrow(&layout, axis, from, step ? count : 1);
    layout.strides[axis] *= step ? step : 1;
    tn_array *source = core_view(job->result, &layout);
    const bool failed = !target || !source || ops_assign(function, target, source);
    tn_release(source);
    tn_release(target);
    return failed ? core_failed() : TN_OK;
}

/* Writes `width` indices after the last of `line`. Once there is a whole period, each copy repeats
 * all the whole periods so far, so their number is logarithmic in the width. */
static tn_status extend(const frame *job, const core_layout *line, int axis, int64_t width,
                        tn_pad_mode mode) {
    const int64_t extent = line->shape[axis], end = extent + width;
    if (width == 0) return TN_OK;
    if (mode == TN_PAD_EDGE || extent == 1)
        return copy_along(job, line, axis, extent, width, extent - 1, 0);
    int64_t done = extent, period = extent;
    if (mode != TN_PAD_WRAP) {
        const int64_t mirrored = extent - (mode == TN_PAD_REFLECT),
                      count = core_min(width, mirrored);
        if (copy_along(job, line, axis, done, count, mirrored - 1, -1)) return core_failed();
        done += count;
        period = 2 * mirrored;
    }
    while (done < end) {
        const int64_t count = core_min(end - done, done - done % period);
        if (copy_along(job, line, axis, done, count, done % period, 1)) return core_failed();
        done += count;
    }
    return TN_OK;
}

static tn_status extend_all(const frame *job, tn_pad_mode mode) {
    if (job->result->size == 0) return TN_OK;
    if (put_in_middle(job)) return core_failed();
    core_layout written;
    find_middle(&written, job);
    const int64_t item = core_item_size(written.dtype);
    for (int depth = written.ndim - 1; depth >= 0; depth--) {
        const int axis = axis_at(job, depth);
        const int64_t *widths = job->widths[axis];
        core_layout backwards = written;
        backwards.data += (written.shape[axis] - 1) * written.strides[axis] * item;
        backwards.strides[axis] *= -1;
        if (extend(job, &backwards, axis, widths[0], mode) ||
            extend(job, &written, axis, widths[1], mode))
            return core_failed();
        ops_narrow(&written, axis, -widths[0], core_shape(job->result)[axis]);
    }
    return TN_OK;
}

/* ---- The arguments */

static tn_status take_widths(frame *job, int64_t *shape, int count, const int64_t *widths,
                             tn_pad_mode mode) {
    const tn_array *x = job->x;
    if (count != 1 && count != 2 && count != 2 * x->ndim)
        return core_fail(TN_ERROR_VALUE,
                         "%s: there are %d widths, but shape %s takes 1, 2, or 2 for each axis",
                         function, count, OPS_SHAPE(x));
    if (count > 0 && ops_check_pointer(function, "widths", widths)) return core_failed();
    for (int i = 0; i < count; i++) {
        if (widths[i] >= 0) continue;
        return core_fail(TN_ERROR_VALUE, "%s: a width is %" PRId64 ", but must not be negative",
                         function, widths[i]);
    }
    for (int axis = 0; axis < x->ndim; axis++) {
        shape[axis] = core_shape(x)[axis];
        for (int side = 0; side < 2; side++) {
            job->widths[axis][side] = widths[(2 * axis + side) % count];
            if (__builtin_add_overflow(shape[axis], job->widths[axis][side], &shape[axis]))
                return core_fail(TN_ERROR_SHAPE, "%s: the result's extents overflow 64 bits",
                                 function);
        }
        if (mode != TN_PAD_CONSTANT && core_shape(x)[axis] == 0 && shape[axis] > 0)
            return core_fail(TN_ERROR_VALUE,
                             "%s: axis %d of shape %s is empty, so only a constant can pad it",
                             function, axis, OPS_SHAPE(x));
    }
    return TN_OK;
}

tn_array *tn_pad(const tn_array *x, int count, const int64_t *widths, tn_pad_mode mode,
                 const tn_array *fill) {
    if (ops_check(function, "x", x) || (!ops_is_none(fill) && ops_check(function, "fill", fill)))
        return NULL;
    if (mode < TN_PAD_CONSTANT || mode > TN_PAD_WRAP)
        return ops_refuse(TN_ERROR_VALUE, "%s: mode is %d, which is no tn_pad_mode", function,
                          mode);
    if (mode != TN_PAD_CONSTANT && !ops_is_none(fill))
        return ops_refuse(TN_ERROR_VALUE, "%s: a fill is given, but the mode is not constant",
                          function);
    frame job = {.x = x};
    int64_t shape[TN_MAX_DIMS];
    if (take_widths(&job, shape, count, widths, mode)) return NULL;
    ops_order_like(&job.order, x->ndim, x);
    job.result =
        core_array_new(function, x->ndim, shape, x->dtype, ops_order_axes(&job.order), x->device);
    if (!job.result) return NULL;
    const tn_status status = x->ndim == 0 && ops_is_weak(x) ? ops_assign(function, job.result, x)
                             : mode == TN_PAD_CONSTANT      ? surround(&job, fill)
                                                            : extend_all(&job, mode);
    return ops_finish(function, status, job.result, NULL);
}
