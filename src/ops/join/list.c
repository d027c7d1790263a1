/* Checking a list of pieces, and finding the whole that it makes. */
#include "ops/join/list.h"

#include "ops/common/assign.h"
#include "plan/overlap.h"

#include <stdio.h>

static bool is_padded(const ops_list *list) {
    return list->joining == OPS_PAD || list->joining == OPS_UNPAD;
}
static bool has_new_axis(const ops_list *list) {
    return list->joining == OPS_STACK || is_padded(list);
}

static tn_status misfit(const ops_list *list, size_t index) {
    char rule[48] = "all must have one shape";
    if (list->arrays[index]->ndim != list->arrays[0]->ndim) {
        snprintf(rule, sizeof rule, "all must have as many axes");
    } else if (list->joining != OPS_STACK) {
        snprintf(rule, sizeof rule, "only axis %d may differ", list->axis);
    }
    const char *name = ops_list_name(list);
    return core_fail(TN_ERROR_SHAPE, "%s: %s[%zu] has shape %s, but %s[0] has %s; %s",
                     list->function, name, index, OPS_SHAPE(list->arrays[index]), name,
                     OPS_SHAPE(list->arrays[0]), rule);
}

/* Until the survey ends, list->shape has no new axis. */
static tn_status add_extents(ops_list *list, size_t index) {
    const tn_array *x = list->arrays[index];
    int64_t *extents = list->shape.extents;
    bool overflow = false;
    if (list->axis == TN_FLAT) {
        overflow = __builtin_add_overflow(extents[0], x->size, &extents[0]);
    } else if (x->ndim != list->shape.ndim) {
        return misfit(list, index);
    }
    for (int axis = 0; list->axis != TN_FLAT && axis < x->ndim; axis++) {
        if (is_padded(list)) {
            extents[axis] = core_max(extents[axis], core_shape(x)[axis]);
        } else if (axis == list->axis && list->joining != OPS_STACK) {
            overflow = __builtin_add_overflow(extents[axis], core_shape(x)[axis], &extents[axis]);
        } else if (core_shape(x)[axis] != extents[axis]) {
            return misfit(list, index);
        }
    }
    if (!overflow) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: the extents overflow 64 bits at %s[%zu]", list->function,
                     ops_list_name(list), index);
}

static void add_order(ops_list *list, const tn_array *x) {
    if (list->order.found || list->axis == TN_FLAT || (x->flags & CORE_DENSE) == CORE_DENSE) return;
    int64_t shape[TN_MAX_DIMS], strides[TN_MAX_DIMS];
    const int ndim = x->ndim + has_new_axis(list);
    for (int axis = 0, source = 0; axis < ndim; axis++) {
        const bool is_new = has_new_axis(list) && axis == list->axis;
        shape[axis] = is_new ? 1 : core_shape(x)[source];
        strides[axis] = is_new ? 0 : core_strides(x)[source++];
    }
    ops_order_from(&list->order, ndim, ndim, shape, strides, !is_padded(list));
}

static tn_status begin_survey(ops_list *list) {
    if (ops_check_list(list->function, ops_list_name(list), list->count, list->arrays))
        return core_failed();
    if (list->count == 0)
        return core_fail(TN_ERROR_VALUE, "%s: at least one array is needed", list->function);
    const tn_array *first = list->arrays[0];
    list->order.found = false;
    if (list->axis == TN_FLAT && !has_new_axis(list)) {
        list->shape.ndim = 1;
        list->shape.extents[0] = 0;
        return TN_OK;
    }
    if (first->ndim + has_new_axis(list) > TN_MAX_DIMS)
        return core_fail(TN_ERROR_SHAPE, "%s: the result would have more than %d axes",
                         list->function, TN_MAX_DIMS);
    if (ops_check_axis(list->function, &list->axis, first->ndim + has_new_axis(list)))
        return core_failed();
    ops_shape_of(&list->shape, first);
    if (!has_new_axis(list)) list->shape.extents[list->axis] = 0;
    return TN_OK;
}

/* Padded vectors that are just like piece `index` add only their lengths. Returns the last of them.
 */
static size_t pass_alike(ops_list *list, size_t index) {
    const tn_array *model = list->arrays[index];
    int64_t longest = list->shape.extents[0];
    for (; index + 1 < list->count; index++) {
        const tn_array *x = list->arrays[index + 1];
        if (x->ndim != 1 || x->dtype != model->dtype || x->device != model->device) break;
        longest = core_max(longest, x->size);
    }
    list->shape.extents[0] = longest;
    return index;
}

tn_status ops_list_survey(ops_list *list) {
    if (begin_survey(list)) return core_failed();
    ops_operands operands = {0};
    size_t placed = 0;
    for (size_t i = 0; i < list->count; i++) {
        const tn_array *x = list->arrays[i];
        if (add_extents(list, i)) return core_failed();
        add_order(list, x);
        ops_note_dtype(&operands, x);
        if (x->device == operands.device && x->ndim == 1 && is_padded(list))
            i = pass_alike(list, i);
        if (x->device == operands.device || ops_is_weak(x)) continue;
        if (operands.device) {
            const char *name = ops_list_name(list);
            return core_fail(TN_ERROR_VALUE, "%s: %s[%zu] is on %s, but %s[%zu] is on %s",
                             list->function, name, i, x->device->name, name, placed,
                             operands.device->name);
        }
        operands.device = x->device;
        placed = i;
    }
    list->device = ops_device(&operands, NULL);
    list->dtype = ops_promoted(&operands, list->device);
    list->dtypes = operands.dtypes;
    list->has_weak = operands.weak_dtypes != 0;
    if (has_new_axis(list)) {
        for (int axis = list->shape.ndim++; axis > list->axis; axis--)
            list->shape.extents[axis] = list->shape.extents[axis - 1];
        list->shape.extents[list->axis] = (int64_t)list->count;
    }
    return TN_OK;
}

tn_status ops_list_check_writable(const ops_list *list, tn_dtype dtype) {
    for (size_t i = 0; i < list->count; i++) {
        const tn_array *out = list->arrays[i];
        if (!(out->flags & CORE_UNWRITABLE) &&
            (out->dtype == dtype || core_same_kind(dtype, out->dtype)))
            continue;
        char argument[32];
        snprintf(argument, sizeof argument, "%s[%zu]", ops_list_name(list), i);
        if (ops_check_writable(list->function, argument, out) ||
            ops_check_store(list->function, argument, dtype, out->dtype))
            return core_failed();
    }
    return TN_OK;
}

bool ops_list_overlaps(const ops_list *list, const tn_array *whole) {
    const plan_span span = plan_span_of(whole);
    for (size_t i = 0; list->device == whole->device && i < list->count; i++) {
        if (plan_spans_meet(span, plan_span_of(list->arrays[i]))) return true;
    }
    return false;
}

tn_status ops_list_settle(ops_list *list, tn_scope *scope) {
    if (!list->has_weak) return TN_OK;
    for (size_t i = 0; i < list->count; i++) {
        const tn_array *x = list->arrays[i];
        if (!tn_defer(scope, ops_convert(list->function, x, ops_is_weak(x) ? list->dtype : x->dtype,
                                         list->device)))
            return core_failed();
    }
    list->arrays = scope->held;
    list->has_weak = false;
    return TN_OK;
}
