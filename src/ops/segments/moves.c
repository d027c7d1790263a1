/* Rows to other places: from a segment to each of its own, and to and from a padded batch. */
#include "core/recorder.h"
#include "core/scope.h"
#include "ops/common/map.h"
#include "ops/join/padding.h"
#include "ops/segments/segments.h"
#include "plan/run.h"

static const char longest_name[] = "the longest segment";

/* The result has a row for each of the segments' own. */
static tn_array *move_to_rows(const char *function, plan_segments plan, const tn_segments *segments,
                              const tn_array *x, int first) {
    tn_array *result = ops_new_rows(function, segments->total, x, first, x->dtype);
    if (!result || result->size == 0) return result;
    plan.dtype = x->dtype;
    return ops_finish(function, ops_run_segments(function, &plan, segments, result, x, first),
                      result, NULL);
}

tn_array *tn_segments_expand(const tn_segments *segments, const tn_array *y) {
    const char *function = "segments.expand";
    if (ops_check_beside(function, segments, "y", y)) return NULL;
    if (core_shape(y)[0] != segments->count)
        return ops_refuse(TN_ERROR_SHAPE,
                          "%s: y has shape %s, but needs a row for each of %" PRId64 " segments",
                          function, OPS_SHAPE(y), segments->count);
    return move_to_rows(function, (plan_segments){.routine = PLAN_SEGMENTS_EXPAND}, segments, y, 1);
}

tn_array *tn_segments_unpad(const tn_segments *segments, const tn_array *batch, tn_side side) {
    const char *function = "segments.unpad";
    if (ops_check_beside(function, segments, "batch", batch) || ops_check_side(function, side))
        return NULL;
    if (batch->ndim < 2 || core_shape(batch)[0] != segments->count ||
        core_shape(batch)[1] < segments->longest)
        return ops_refuse(TN_ERROR_SHAPE,
                          "%s: batch has shape %s, but needs (%" PRId64 ", %" PRId64
                          " or more, ...) to hold the segments",
                          function, OPS_SHAPE(batch), segments->count, segments->longest);
    const plan_segments plan = {.routine = PLAN_SEGMENTS_UNPAD,
                                .pad_left = side == TN_SIDE_LEFT,
                                .length = core_shape(batch)[1]};
    return move_to_rows(function, plan, segments, batch, 2);
}

/* A mask is the padded batch of one truth value, broadcast to every row. */
static tn_status pad_truths(const char *function, const tn_segments *segments, tn_array *mask,
                            tn_side side) {
    tn_array *truth = core_array_new(function, 0, NULL, TN_BOOL, NULL, mask->device);
    tn_array *rows =
        truth ? core_view(truth, &(core_layout){truth->data, TN_BOOL, 1, {segments->total}, {0}})
              : NULL;
    plan_segments plan = {.routine = PLAN_SEGMENTS_PAD,
                          .dtype = TN_BOOL,
                          .pad_left = side == TN_SIDE_LEFT,
                          .length = core_shape(mask)[1]};
    const bool failed = !rows || ops_fill(function, truth, ops_integer(1)) ||
                        ops_run_segments(function, &plan, segments, mask, rows, 1);
    tn_release(rows);
    tn_release(truth);
    return failed ? core_failed() : TN_OK;
}

/* Its axes after the second have extent 1. */
static tn_array *new_mask(const char *function, const tn_segments *segments, tn_side side,
                          int64_t length, int ndim) {
    int64_t shape[TN_MAX_DIMS] = {segments->count, length};
    for (int axis = 2; axis < ndim; axis++) shape[axis] = 1;
    tn_array *mask =
        core_array_new(function, ndim, shape, TN_BOOL, NULL, ops_segments_device(segments));
    if (!mask || mask->size == 0) return mask;
    return ops_finish(function,
                      segments->total > 0 ? pad_truths(function, segments, mask, side)
                                          : ops_fill(function, mask, ops_integer(0)),
                      mask, NULL);
}

tn_array *tn_segments_mask(const tn_segments *segments, tn_side side, int64_t multiple,
                           int64_t length, tn_truncation truncate) {
    const char *function = "segments.mask";
    if (ops_check_segments(function, segments) ||
        ops_padded_length(function, &(ops_padding){side, multiple, length, truncate}, longest_name,
                          segments->longest, &length))
        return NULL;
    return new_mask(function, segments, side, length, 2);
}

static const char padder[] = "segments.pad";

/* Sets every element of arrays[0] to the fill in arrays[1]. */
static tn_status spread_fill(const void *facts, tn_array *const *arrays) {
    (void)facts;
    scalar_value value;
    if (ops_padding_fill(padder, &value, arrays[1], arrays[0]->dtype)) return core_failed();
    return ops_fill(padder, arrays[0], ops_constant(arrays[0]->dtype, value));
}

/* 16-bit floats keep their bits only as integers. */
static tn_array *as_bits(const tn_array *x) {
    core_layout layout;
    core_layout_of(&layout, x);
    if (core_is_half(x->dtype)) layout.dtype = TN_UINT16;
    return core_view(x, &layout);
}

/* In a compiled function, a fill that is an array is read anew at each call. */
static tn_status refill(const tn_segments *segments, tn_array *batch, const tn_array *fill,
                        tn_side side, tn_scope *scope) {
    tn_array *value =
        tn_defer(scope, core_array_new(padder, 0, NULL, batch->dtype, NULL, batch->device));
    const plan_host plan = {padder, spread_fill, .arrays = {value, (tn_array *)fill},
                            .writes_first = true};
    if (!value || plan_run_host(batch->device, &plan)) return core_failed();
    const tn_array *mask =
        tn_defer(scope, new_mask(padder, segments, side, core_shape(batch)[1], batch->ndim));
    value = tn_defer(scope, as_bits(value));
    batch = tn_defer(scope, as_bits(batch));
    if (!mask || !value || !batch) return core_failed();
    return ops_map(padder, SCALAR_OP_WHERE, batch->dtype, batch,
                   OPS_INPUTS(ops_array(mask), ops_array(batch), ops_array(value)));
}

tn_array *tn_segments_pad(const tn_segments *segments, const tn_array *x, const tn_array *fill,
                          tn_side side, int64_t multiple, int64_t length, tn_truncation truncate) {
    if (ops_check_rows(padder, segments, x) ||
        (!ops_is_none(fill) && ops_check_scalar(padder, "fill", fill)) ||
        ops_padded_length(padder, &(ops_padding){side, multiple, length, truncate}, longest_name,
                          segments->longest, &length))
        return NULL;
    if (x->ndim == TN_MAX_DIMS)
        return ops_refuse(TN_ERROR_SHAPE, "%s: the result would have more than %d axes", padder,
                          TN_MAX_DIMS);
    plan_segments plan = {.routine = PLAN_SEGMENTS_PAD,
                          .dtype = x->dtype,
                          .pad_left = side == TN_SIDE_LEFT,
                          .truncate_left = truncate == TN_TRUNCATE_LEFT,
                          .length = length};
    const bool varies = core_recording() && !ops_is_none(fill) && !ops_is_weak(fill);
    if (!varies && ops_padding_fill(padder, &plan.fill, fill, x->dtype)) return NULL;
    int64_t shape[TN_MAX_DIMS] = {segments->count, length};
    for (int axis = 1; axis < x->ndim; axis++) shape[axis + 1] = core_shape(x)[axis];
    tn_array *batch = core_array_new(padder, x->ndim + 1, shape, x->dtype, NULL, x->device);
    if (!batch) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    const bool failed =
        (x->size > 0 && length > 0 ? ops_run_segments(padder, &plan, segments, batch, x, 1)
                                   : ops_fill(padder, batch, ops_constant(x->dtype, plan.fill))) ||
        (varies && refill(segments, batch, fill, side, &scope));
    core_scope_end(&scope);
    return ops_finish(padder, failed, batch, NULL);
}
