/* roll, repeat and tile. */
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/index/selection.h"
#include "ops/join/concat.h"
#include "ops/sort/sort.h"
#include "ops/view/layout.h"
#include "plan/run.h"

/* (so_far + shift) modulo extent, in [0, extent). */
static int64_t add_shift(int64_t so_far, int64_t shift, int64_t extent) {
    if (extent == 0) return 0;
    shift %= extent;
    return (int64_t)(((uint64_t)so_far + (uint64_t)(shift < 0 ? shift + extent : shift)) %
                     (uint64_t)extent);
}

static tn_array *roll_along(const tn_array *x, int axis, int64_t shift) {
    tn_array *result = ops_new_like("roll", x, x->dtype, x->device);
    if (!result) return NULL;
    const int64_t cut = core_shape(x)[axis] - shift;
    tn_array *parts[] = {ops_narrowed(x, axis, cut, shift), ops_narrowed(x, axis, 0, cut)};
    const bool failed = !ops_concat("roll", result, 2, parts, axis);
    tn_release(parts[0]);
    tn_release(parts[1]);
    return ops_finish("roll", failed, result, NULL);
}

static tn_array *roll_flat(const tn_array *x, int count, const int64_t *shifts) {
    int64_t shift = 0;
    for (int i = 0; i < count; i++) shift = add_shift(shift, shifts[i], x->size);
    tn_array *flat = ops_flatten(x);
    tn_array *rolled = flat ? roll_along(flat, 0, shift) : NULL;
    tn_array *result = tn_reshape(rolled, x->ndim, core_shape(x));
    tn_release(rolled);
    tn_release(flat);
    return result;
}

tn_array *tn_roll(const tn_array *x, int count, const int64_t *shifts, const int *axes) {
    if (ops_check("roll", "x", x) || (count > 0 && ops_check_pointer("roll", "shifts", shifts)))
        return NULL;
    if (count < 0) return ops_refuse(TN_ERROR_VALUE, "roll: the count of shifts is %d", count);
    if (!axes) return roll_flat(x, count, shifts);
    int64_t total[TN_MAX_DIMS] = {0};
    for (int i = 0; i < count; i++) {
        int axis = axes[i];
        if (ops_check_axis("roll", &axis, x->ndim)) return NULL;
        total[axis] = add_shift(total[axis], shifts[i], core_shape(x)[axis]);
    }
    tn_array *result = NULL;
    for (int axis = 0; axis < x->ndim; axis++) {
        if (total[axis] == 0) continue;
        tn_array *next = roll_along(result ? result : x, axis, total[axis]);
        tn_release(result);
        if (!next) return NULL;
        result = next;
    }
    return result ? result : ops_copy("roll", x, x->dtype, x->device);
}

/* x with axis i copied times[i] times: each element in turn, or the whole axis. The result has
 * `ndim` axes, as many as x or more. */
static tn_array *multiply_out(const char *function, const tn_array *x, int ndim,
                              const int64_t *times, bool each_element) {
    int64_t shape[TN_MAX_DIMS], own[TN_MAX_DIMS], strides[TN_MAX_DIMS];
    ops_broadcast_strides(strides, ndim, x, x->ndim);
    for (int axis = 0, source = x->ndim - ndim; axis < ndim; axis++, source++) {
        own[axis] = source < 0 ? 1 : core_shape(x)[source];
        if (times[axis] < 0)
            return ops_refuse(TN_ERROR_VALUE,
                              "%s: a count is %" PRId64 ", but must not be negative", function,
                              times[axis]);
        if (__builtin_mul_overflow(own[axis], times[axis], &shape[axis]))
            return ops_refuse(TN_ERROR_SHAPE, "%s: the result's extents overflow 64 bits",
                              function);
    }
    tn_array *result = ndim == x->ndim
                           ? ops_new_shaped_like(function, x, shape, x->dtype, x->device)
                           : core_array_new(function, ndim, shape, x->dtype, NULL, x->device);
    if (!result || result->size == 0) return result;

    /* Each axis is split in two, and x stands still along one of them. */
    core_layout from, to;
    ops_layout_begin(&from, x);
    ops_layout_begin(&to, result);
    for (int half = 0; half < 2 * ndim; half++) {
        const int axis = half / 2;
        const bool copies = half % 2 == each_element;
        const int64_t extent = copies ? times[axis] : own[axis];
        if (extent == 1) continue;
        if (to.ndim == TN_MAX_DIMS)
            return ops_finish(function,
                              core_fail(TN_ERROR_SHAPE,
                                        "%s: more than %d extents and counts are above 1", function,
                                        TN_MAX_DIMS),
                              result, NULL);
        ops_append_axis(&from, extent, copies ? 0 : strides[axis]);
        ops_append_axis(&to, extent,
                        core_strides(result)[axis] * (half % 2 ? 1 : shape[axis] / extent));
    }
    tn_array *source = core_view(x, &from), *target = core_view(result, &to);
    const bool failed = !source || !target || ops_assign(function, target, source);
    tn_release(source);
    tn_release(target);
    return ops_finish(function, failed, result, NULL);
}

tn_array *tn_tile(const tn_array *x, int count, const int64_t *repetitions) {
    if (ops_check("tile", "x", x) ||
        (count > 0 && ops_check_pointer("tile", "repetitions", repetitions)))
        return NULL;
    if (count < 0 || count > TN_MAX_DIMS)
        return ops_refuse(TN_ERROR_SHAPE, "tile: there may be 0 to %d repetitions, not %d",
                          TN_MAX_DIMS, count);
    const int ndim = count > x->ndim ? count : x->ndim;
    int64_t times[TN_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        times[axis] = axis < ndim - count ? 1 : repetitions[axis - (ndim - count)];
    return multiply_out("tile", x, ndim, times, false);
}

static tn_array *refuse_counts(const tn_array *repeats, int64_t least) {
    if (least < 0 && repeats->dtype != TN_UINT64)
        return ops_refuse(TN_ERROR_VALUE,
                          "repeat: a count is %" PRId64 ", but must not be negative", least);
    return ops_refuse(TN_ERROR_SHAPE, "repeat: the result's extents overflow 64 bits");
}

/* Each slice of a row-major x over its run. The axes before `axis` have extent 1. */
static tn_array *expand(const tn_array *x, int axis, const plan_runs *runs) {
    if (!x) return NULL;
    ops_shape shape;
    ops_shape_of(&shape, x);
    shape.extents[axis] = runs->total;
    tn_array *result = ops_new_shaped_like("repeat", x, shape.extents, x->dtype, x->device);
    if (!result || result->size == 0) return result;
    const int64_t width = x->size / runs->count;
    const plan_segments plan = {.routine = PLAN_SEGMENTS_EXPAND,
                                .dtype = x->dtype,
                                .x_dtype = x->dtype,
                                .out_dtype = x->dtype,
                                .runs = *runs,
                                .width = width,
                                .pitch = width,
                                .x = x->data,
                                .out = result->data};
    return ops_finish("repeat", plan_run_segments(x->device, &plan), result, NULL);
}

/* One pass over the counts checks them and makes them the lengths of segments. Over those, either
 * the slices are expanded, or their indices. */
static tn_array *repeat_on_host(const tn_array *x, const tn_array *repeats, int axis,
                                tn_scope *scope) {
    const tn_array *counts =
        tn_defer(scope, ops_contiguous("repeat", repeats, TN_INT64, x->device));
    const tn_array *offsets =
        counts ? tn_defer(scope, core_array_new("repeat", TN_DIMS(counts->size + 1), TN_INT64, NULL,
                                                x->device))
               : NULL;
    if (!offsets) return NULL;
    const int64_t *lengths = (const int64_t *)counts->data, count = counts->size;
    uint64_t *ends = (uint64_t *)offsets->data, total = 0, all_totals = 0, longest = 0;
    *ends++ = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t length = (uint64_t)lengths[i];
        ends[i] = total += length;
        all_totals |= total;
        longest = length > longest ? length : longest;
    }
    if ((all_totals | longest) > INT64_MAX) {
        int64_t least = 0;
        for (int64_t i = 0; i < count; i++) least = core_min(least, lengths[i]);
        return refuse_counts(repeats, least);
    }
    const plan_runs runs = {offsets->data, count, (int64_t)total, (int64_t)longest};
    bool whole_rows = x->flags & CORE_ROW_MAJOR;
    for (int i = 0; i < axis; i++) whole_rows &= core_shape(x)[i] == 1;
    if (whole_rows) return expand(x, axis, &runs);
    const tn_array *places = tn_defer(scope, tn_arange(tn_defer(scope, tn_scalar_int(count)),
                                                       tn_none(), tn_none(), TN_INT64, x->device));
    return ops_take_trusted("repeat", x, tn_defer(scope, expand(places, 0, &runs)), axis);
}

/* Element i of the result comes from the first slice whose running count passes i. */
static tn_array *repeat_each(const tn_array *x, const tn_array *repeats, int axis,
                             tn_scope *scope) {
    if (core_check_read("repeat", repeats)) return NULL;
    const tn_array *counts = tn_defer(scope, ops_convert("repeat", repeats, TN_INT64, x->device));
    const tn_array *ends = tn_defer(scope, tn_cumulative_sum(counts, 0, TN_INT64, false));
    const tn_array *least = tn_defer(scope, tn_min(counts, TN_ALL_AXES, false)),
                   *least_end = tn_defer(scope, tn_min(ends, TN_ALL_AXES, false));
    const tn_array *total = tn_defer(scope, tn_select(ends, 0, -1));
    int64_t facts[3];
    if (tn_to_host(facts, sizeof facts,
                   tn_defer(scope, tn_stack(TN_ARRAYS(least, least_end, total), 0)), TN_ROW_MAJOR))
        return NULL;
    if (facts[0] < 0 || facts[1] < 0) return refuse_counts(repeats, facts[0]);
    const tn_array *places = tn_defer(scope, tn_arange(tn_defer(scope, tn_scalar_int(facts[2])),
                                                       tn_none(), tn_none(), TN_INT64, x->device));
    return ops_take_trusted(
        "repeat", x, tn_defer(scope, ops_search("repeat", ends, places, true, TN_INT64, x->device)),
        axis);
}

static tn_array *repeat(const tn_array *x, const tn_array *repeats, int axis, tn_scope *scope) {
    if (!x || ops_check_axis("repeat", &axis, x->ndim)) return NULL;
    if (!ops_broadcasts_to(repeats->ndim, core_shape(repeats), 1, core_shape(x) + axis)) {
        return ops_refuse(TN_ERROR_SHAPE,
                          "repeat: repeats has shape %s, but must be one count, or %" PRId64,
                          OPS_SHAPE(repeats), core_shape(x)[axis]);
    }
    if (repeats->size > 1)
        return x->flags & CORE_HOST && !core_recording() ? repeat_on_host(x, repeats, axis, scope)
                                                         : repeat_each(x, repeats, axis, scope);
    scalar_value count = {0};
    if (repeats->size == 1 && ops_read("repeat", &count, TN_INT64, repeats)) return NULL;
    int64_t times[TN_MAX_DIMS];
    for (int i = 0; i < x->ndim; i++) times[i] = i == axis ? count.i64 : 1;
    return multiply_out("repeat", x, x->ndim, times, true);
}

tn_array *tn_repeat(const tn_array *x, const tn_array *repeats, int axis) {
    ops_operands operands = {0};
    if (ops_add_operand("repeat", &operands, "x", x) ||
        ops_add_operand("repeat", &operands, "repeats", repeats) ||
        ops_check_kind("repeat", "repeats", repeats->dtype, TN_KIND_INTEGRAL))
        return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *result = axis == TN_FLAT
                           ? repeat(tn_defer(&scope, ops_flatten(x)), repeats, 0, &scope)
                           : repeat(x, repeats, axis, &scope);
    core_scope_end(&scope);
    return result;
}
