/* From arrays of indices to gather and scatter plans. Indices are checked by their
 * extremes, which are found on their own device. */
#include "ops/index/selection.h"

#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/reduce/fold.h"
#include "ops/view/layout.h"
#include "plan/overlap.h"
#include "plan/run.h"
#include "plan/simplify.h"

/* Up to this many indices are passed over by a plain loop, which is done before a plan has begun.
 */
enum { FEW_INDICES = 128 };

/* The least or the greatest index as an int64, in out or, if that is NULL, in a new array. */
static tn_array *find_extreme(const char *function, plan_reduction kind, const tn_array *indices,
                              tn_array *out) {
    return ops_reduce(&(ops_reduction){.function = function,
                                       .kind = kind,
                                       .x = indices,
                                       .axes = ~(ops_axis_set)0,
                                       .dtype = indices->dtype,
                                       .result = TN_INT64},
                      out);
}

tn_status ops_read_extreme(const char *function, int64_t *extreme, plan_reduction kind,
                           const tn_array *indices) {
    tn_array *found = find_extreme(function, kind, indices, NULL);
    scalar_value value;
    const bool failed = !found || ops_read(function, &value, TN_INT64, found);
    tn_release(found);
    if (failed) return core_failed();
    *extreme = value.i64;
    return TN_OK;
}

tn_status ops_read_ceiling(const char *function, uint64_t *ceiling, const tn_array *indices) {
    if (indices->flags & CORE_HOST && indices->flags & CORE_DENSE && indices->dtype == TN_INT64 &&
        indices->size <= FEW_INDICES) {
        const uint64_t *bits = (const uint64_t *)indices->data;
        uint64_t most = 0;
        for (int64_t i = 0; i < indices->size; i++) most = bits[i] > most ? bits[i] : most;
        *ceiling = most;
        return TN_OK;
    }
    core_layout layout;
    core_layout_of(&layout, indices);
    if (core_is(layout.dtype, TN_KIND_SIGNED_INTEGER)) layout.dtype += TN_UINT8 - TN_INT8;
    tn_array *bits = core_view(indices, &layout);
    const tn_status status =
        bits ? ops_read_extreme(function, (int64_t *)ceiling, PLAN_MAX, bits) : core_failed();
    tn_release(bits);
    return status;
}

/* What the extremes of some arrays of indices are checked against. */
typedef struct {
    const char *function;
    int64_t count;
    struct index_limit {
        int64_t extent;
        int axis;
        bool is_uint64;
    } terms[TN_MAX_DIMS];
} index_limits;

static tn_status check_bounds(const char *function, const struct index_limit *term, int64_t least,
                              int64_t most) {
    const bool wrapped = term->is_uint64 && most < 0;
    if (!wrapped && least >= -term->extent && most < term->extent) return TN_OK;
    const int64_t bad = wrapped || most >= term->extent ? most : least;
    const bool negative = !wrapped && bad < 0;
    return core_fail(TN_ERROR_INDEX,
                     "%s: index %s%" PRIu64 " is out of range for axis %d of extent %" PRId64,
                     function, negative ? "-" : "", negative ? 0 - (uint64_t)bad : (uint64_t)bad,
                     term->axis, term->extent);
}

static tn_status check_extremes(const void *facts, tn_array *const *arrays) {
    const index_limits *limits = facts;
    int64_t values[2 * TN_MAX_DIMS];
    if (tn_to_host(values, sizeof values, arrays[0], TN_ROW_MAJOR)) return core_failed();
    for (int64_t i = 0; i < limits->count; i++) {
        if (check_bounds(limits->function, &limits->terms[i], values[2 * i], values[2 * i + 1]))
            return core_failed();
    }
    return TN_OK;
}

/* One pass settles indices that are not negative. Any other that it lets through is in range too:
 * the extent then exceeds the magnitude of every value of their dtype. */
static tn_status check_on_host(const void *facts, tn_array *const *arrays) {
    const index_limits *limits = facts;
    uint64_t ceiling;
    if (ops_read_ceiling(limits->function, &ceiling, arrays[0])) return core_failed();
    if (ceiling < (uint64_t)limits->terms[0].extent) return TN_OK;
    int64_t least, most;
    if (ops_read_extreme(limits->function, &least, PLAN_MIN, arrays[0]) ||
        ops_read_extreme(limits->function, &most, PLAN_MAX, arrays[0]))
        return core_failed();
    return check_bounds(limits->function, &limits->terms[0], least, most);
}

static tn_status store_extreme(const char *function, plan_reduction kind, const tn_array *indices,
                               const tn_array *bounds, int64_t slot) {
    tn_array *out = tn_select(bounds, 0, slot);
    const tn_status status = ops_status(out ? find_extreme(function, kind, indices, out) : NULL);
    tn_release(out);
    return status;
}

/* The extremes of all terms are read back together, so that a GPU is waited for once. */
tn_status ops_check_indices(const ops_selection *selection, tn_scope *scope) {
    const char *function = selection->function;
    const tn_array *doubtful[TN_MAX_DIMS];
    index_limits limits;
    limits.function = function;
    int64_t count = 0;
    for (int i = 0; i < selection->count; i++) {
        const ops_term *term = &selection->terms[i];
        if (term->indices->size == 0) return TN_OK;
        if (term->trusted) continue;
        doubtful[count] = term->indices;
        limits.terms[count++] =
            (struct index_limit){term->extent, term->axis, term->indices->dtype == TN_UINT64};
    }
    if (count == 0) return TN_OK;
    limits.count = count;
    tn_device *device = selection->x->device;
    if (core_on_host(device) && count == 1) {
        return plan_run_host(
            device,
            &(plan_host){
                function, check_on_host, &limits, sizeof limits, {(tn_array *)doubtful[0]}, false});
    }
    tn_array *bounds =
        tn_defer(scope, core_array_new(function, TN_DIMS(2 * count), TN_INT64, NULL, device));
    for (int64_t i = 0; i < count; i++) {
        if (!bounds || store_extreme(function, PLAN_MIN, doubtful[i], bounds, 2 * i) ||
            store_extreme(function, PLAN_MAX, doubtful[i], bounds, 2 * i + 1))
            return core_failed();
    }
    return plan_run_host(
        device, &(plan_host){function, check_extremes, &limits, sizeof limits, {bounds}, false});
}

/* x in a dtype on a device, which lasts as long as both x and the scope. */
static const tn_array *converted(const char *function, const tn_array *x, tn_dtype dtype,
                                 tn_device *device, tn_scope *scope) {
    if (x->dtype == dtype && x->device == device && !ops_is_weak(x)) return x;
    return tn_defer(scope, ops_convert(function, x, dtype, device));
}

/* One term of int64 indices that stands for all of them. Its indices are NULL on failure. */
static ops_term combine(const ops_selection *selection, tn_scope *scope) {
    const char *function = selection->function;
    tn_device *device = selection->x->device;
    ops_term only = selection->terms[0];
    if (selection->count == 1) {
        only.indices = converted(function, only.indices, TN_INT64, device, scope);
        return only;
    }
    ops_shape shape = {0};
    bool failed = false;
    for (int i = 0; !failed && i < selection->count; i++)
        failed = ops_broadcast(function, &shape, "an index", selection->terms[i].indices->ndim,
                               core_shape(selection->terms[i].indices));
    tn_array *offsets = failed ? NULL
                               : tn_defer(scope, core_array_new(function, shape.ndim, shape.extents,
                                                                TN_INT64, NULL, device));
    for (int i = 0; offsets && i < selection->count; i++) {
        const ops_term *term = &selection->terms[i];
        tn_array *resolved = ops_new_like(function, term->indices, TN_INT64, device);
        failed = !resolved ||
                 ops_map(function, SCALAR_OP_WRAP, TN_INT64, resolved,
                         OPS_INPUTS(ops_array(term->indices), ops_integer(term->extent))) ||
                 ops_map(function, SCALAR_OP_RAMP, TN_INT64, offsets,
                         OPS_INPUTS(ops_array(resolved), ops_integer(term->stride),
                                    i ? ops_array(offsets) : ops_integer(0)));
        tn_release(resolved);
        if (failed) offsets = NULL;
    }
    return (ops_term){.indices = offsets, .stride = 1};
}

static tn_status run(const ops_selection *selection, const ops_term *term, const tn_array *dense,
                     bool scatter) {
    const core_layout *space = &selection->space;
    plan_indexed plan;
    plan.extent = term->extent;
    plan.step = term->stride;
    plan.dense.data = dense->data;
    plan.indexed.data = space->data;
    plan.index.data = term->indices->data;
    plan.dense.dtype = plan.indexed.dtype = dense->dtype;
    plan.index.dtype = TN_INT64;
    plan.space.ndim = space->ndim;
    for (int axis = 0; axis < space->ndim; axis++) {
        plan.space.shape[axis] = space->shape[axis];
        plan.indexed.strides[axis] = space->strides[axis];
        plan.index.strides[axis] = 0;
    }
    ops_broadcast_strides(plan.dense.strides, space->ndim, dense, dense->ndim);
    ops_broadcast_strides(plan.index.strides, selection->end, term->indices, term->indices->ndim);
    plan_simplify(&plan.space, 3,
                  (int64_t *[]){plan.dense.strides, plan.indexed.strides, plan.index.strides},
                  NULL);
    tn_device *device = selection->x->device;
    core_note_operand(dense), core_note_operand(selection->x), core_note_operand(term->indices);
    return scatter ? plan_run_scatter(device, &plan) : plan_run_gather(device, &plan);
}

static tn_array *new_result(const ops_selection *selection) {
    const tn_array *x = selection->x;
    const core_layout *space = &selection->space;
    if (space->ndim == x->ndim)
        return ops_new_shaped_like(selection->function, x, space->shape, x->dtype, x->device);
    return core_array_new(selection->function, space->ndim, space->shape, x->dtype, NULL,
                          x->device);
}

tn_array *ops_gather(const ops_selection *selection) {
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *result = ops_check_indices(selection, &scope) ? NULL : new_result(selection);
    if (result && result->size > 0) {
        const ops_term term = combine(selection, &scope);
        result = ops_finish(selection->function,
                            !term.indices || run(selection, &term, result, false), result, NULL);
    }
    core_scope_end(&scope);
    return result;
}

/* An input of a scatter, apart from the memory that is written. */
static const tn_array *detached(const ops_selection *selection, const tn_array *input,
                                tn_scope *scope) {
    if (!input || !plan_overlap(input, selection->x)) return input;
    return tn_defer(scope, ops_copy(selection->function, input, input->dtype, input->device));
}

tn_status ops_scatter(const ops_selection *selection, const tn_array *value) {
    const char *function = selection->function;
    const tn_array *x = selection->x;
    int64_t size;
    if (core_check_shape(function, selection->space.ndim, selection->space.shape, x->dtype,
                         &size) ||
        ops_check_broadcasts_to(function, "value", value, selection->space.ndim,
                                selection->space.shape))
        return core_failed();
    tn_scope scope;
    core_scope_begin(&scope);
    bool failed = ops_check_indices(selection, &scope);
    if (!failed && size > 0) {
        ops_term term = combine(selection, &scope);
        term.indices = detached(selection, term.indices, &scope);
        value =
            detached(selection, converted(function, value, x->dtype, x->device, &scope), &scope);
        failed = !term.indices || !value || run(selection, &term, value, true);
    }
    core_scope_end(&scope);
    return failed ? core_failed() : TN_OK;
}

tn_status ops_select_along(ops_selection *selection, const char *function, const tn_array *x,
                           const tn_array *indices, int axis, bool trusted) {
    if (x->ndim - 1 + indices->ndim > TN_MAX_DIMS)
        return core_fail(TN_ERROR_SHAPE, "%s: the result would have more than %d axes", function,
                         TN_MAX_DIMS);
    selection->function = function;
    selection->x = x;
    selection->end = axis + indices->ndim;
    selection->count = 1;
    selection->terms[0] =
        (ops_term){indices, core_shape(x)[axis], core_strides(x)[axis], axis, trusted};
    ops_layout_begin(&selection->space, x);
    for (int i = 0; i < x->ndim; i++) {
        if (i != axis) ops_append_axis(&selection->space, core_shape(x)[i], core_strides(x)[i]);
        for (int j = 0; i == axis && j < indices->ndim; j++)
            ops_append_axis(&selection->space, core_shape(indices)[j], 0);
    }
    return TN_OK;
}

tn_array *ops_take_trusted(const char *function, const tn_array *x, const tn_array *indices,
                           int axis) {
    ops_selection selection;
    return !x || !indices || ops_select_along(&selection, function, x, indices, axis, true)
               ? NULL
               : ops_gather(&selection);
}

/* Of a contiguous mask. */
static tn_status count_true(const char *function, int64_t *count, const tn_array *mask) {
    *count = 0;
    if (mask->flags & CORE_HOST && mask->size <= FEW_INDICES && !core_recording()) {
        for (int64_t i = 0; i < mask->size; i++) *count += mask->data[i] != 0;
        return TN_OK;
    }
    tn_array *counted = tn_count_nonzero(mask, TN_ALL_AXES, false);
    scalar_value value;
    const bool failed = !counted || ops_read(function, &value, TN_INT64, counted);
    tn_release(counted);
    if (failed) return core_failed();
    *count = value.i64;
    return TN_OK;
}

tn_array *ops_positions(const char *function, const tn_array *x) {
    tn_array *mask = ops_contiguous(function, x, TN_BOOL, x->device);
    int64_t count;
    tn_array *result = !mask || count_true(function, &count, mask)
                           ? NULL
                           : core_array_new(function, 1, &count, TN_INT64, NULL, x->device);
    if (result && result->size > 0) {
        core_note_operand(mask), core_note_operand(result);
        const plan_compact plan = {mask->data, mask->size, result->data, result->size};
        result = ops_finish(function, plan_run_compact(x->device, &plan), result, NULL);
    }
    tn_release(mask);
    return result;
}
