/* Ragged arrays to one padded batch and back. */
#include "core/recorder.h"
#include "ops/common/map.h"
#include "ops/join/list.h"
#include "ops/join/ragged.h"
#include "plan/run.h"

#include <stdio.h>

/* That every piece of a surveyed list fits a slot of the whole. */
static tn_status check_slots(const ops_list *list, const char *argument, const tn_array *whole) {
    if (ops_ragged_check_count(list->function, argument, whole, list->count)) return core_failed();
    bool all_fit = whole->ndim == list->shape.ndim;
    for (int axis = 1; all_fit && axis < whole->ndim; axis++)
        all_fit = list->shape.extents[axis] <= core_shape(whole)[axis];
    for (size_t i = 0; !all_fit && i < list->count; i++) {
        const tn_array *x = list->arrays[i];
        bool fits = x->ndim + 1 == whole->ndim;
        for (int axis = 0; fits && axis < x->ndim; axis++)
            fits = core_shape(x)[axis] <= core_shape(whole)[axis + 1];
        if (fits) continue;
        return core_fail(
            TN_ERROR_SHAPE,
            "%s: %s[%zu] has shape %s, which does not fit a row of %s, whose shape is %s",
            list->function, ops_list_name(list), i, OPS_SHAPE(x), argument, OPS_SHAPE(whole));
    }
    return TN_OK;
}

static tn_status fill_whole(const void *facts, tn_array *const *arrays) {
    (void)facts;
    ops_ragged list = {0};
    if (ops_ragged_read_fill("stack_padded", &list, arrays[1], arrays[0]->dtype))
        return core_failed();
    return ops_fill("stack_padded", arrays[0], ops_constant(list.fill_dtype, list.fill));
}

/* In a compiled function, a fill that is an array is read anew at each call. */
static tn_array *pad_at_each_call(const ops_list *list, const ops_ragged *pieces, tn_array *out,
                                  const tn_array *fill) {
    const char *function = list->function;
    tn_array *whole = out ? ops_new_like(function, out, out->dtype, out->device)
                          : ops_target(function, NULL, &list->shape, list->dtype, &list->order,
                                       list->device, false);
    if (!whole) return NULL;
    const plan_host plan = {function, fill_whole, .arrays = {whole, (tn_array *)fill},
                            .writes_first = true};
    const bool failed = ops_check_scalar(function, "fill", fill) ||
                        (whole->size > 0 && plan_run_host(whole->device, &plan)) ||
                        ops_ragged_run(function, pieces, whole, list->device, false);
    return ops_finish(function, failed, whole, out);
}

static tn_array *pad_surveyed(const ops_list *list, tn_array *out, const tn_array *fill,
                              tn_side side) {
    const char *function = list->function;
    if (out && (check_slots(list, "out", out) ||
                ops_check_store(function, "out", list->dtype, out->dtype)))
        return NULL;
    ops_ragged pieces = {
        .count = list->count, .arrays = list->arrays, .left = side == TN_SIDE_LEFT};
    if (core_recording() && !ops_is_none(fill) && !ops_is_weak(fill) &&
        list->device == (out ? out : list->arrays[0])->device)
        return pad_at_each_call(list, &pieces, out, fill);
    if (ops_ragged_read_fill(function, &pieces, fill, out ? out->dtype : list->dtype)) return NULL;
    tn_array *whole = out ? out
                          : ops_target(function, NULL, &list->shape, list->dtype, &list->order,
                                       list->device, false);
    return whole ? ops_finish(function,
                              ops_ragged_run(function, &pieces, whole, list->device,
                                             out && ops_list_overlaps(list, out)),
                              whole, out)
                 : NULL;
}

/* Replaces the pieces that are longer than `length` by views, which an empty scope then holds. */
static tn_status cut_pieces(ops_list *list, int64_t length, tn_truncation end, tn_scope *scope) {
    for (size_t i = 0; i < list->count; i++) {
        const tn_array *x = list->arrays[i];
        const int64_t excess = core_shape(x)[0] - length;
        const int64_t start = end == TN_TRUNCATE_LEFT ? excess : 0;
        if (!tn_defer(scope, excess > 0 ? tn_slice(x, 0, start, start + length, 1) : tn_retain(x)))
            return core_failed();
    }
    list->arrays = scope->held;
    return TN_OK;
}

/* Gives a surveyed list the length that is asked for. Without truncation, out's is checked later.
 */
static tn_status fit_length(ops_list *list, const ops_padding *padding, const tn_array *out,
                            tn_scope *scope) {
    if (list->shape.ndim < 2) {
        if (padding->multiple == 1 && padding->length == TN_DEFAULT_LENGTH) return TN_OK;
        return core_fail(TN_ERROR_SHAPE, "%s: the arrays are 0-d, so they have no length to set",
                         list->function);
    }
    const int64_t longest = list->shape.extents[1];
    int64_t length = out && out->ndim > 1 && padding->truncate ? core_shape(out)[1] : longest;
    char name[32] = "";
    for (size_t i = 0;
         !out && !padding->truncate && padding->length >= 0 && padding->length < longest && !*name;
         i++) {
        if (core_shape(list->arrays[i])[0] == longest)
            snprintf(name, sizeof name, "arrays[%zu]", i);
    }
    if (!out && ops_padded_length(list->function, padding, name, longest, &length))
        return core_failed();
    list->shape.extents[1] = length;
    return length < longest ? cut_pieces(list, length, padding->truncate, scope) : TN_OK;
}

static tn_array *stack_padded(tn_array *out, size_t count, tn_array *const *arrays,
                              const tn_array *fill, ops_padding padding) {
    const char *function = "stack_padded";
    if (!ops_is_none(fill) && ops_check(function, "fill", fill)) return NULL;
    if (ops_check_padding(function, &padding)) return NULL;
    if (out && ops_check_writable(function, "out", out)) return NULL;
    if (out && count == 0) return ops_ragged_check_count(function, "out", out, 0) ? NULL : out;
    ops_list list;
    ops_list_begin(&list, function, OPS_PAD, count, arrays, 0);
    /* Weak pieces are 0-d and are never cut, so only one step fills the scope. */
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *result = ops_list_survey(&list) || ops_list_settle(&list, &scope) ||
                               fit_length(&list, &padding, out, &scope)
                           ? NULL
                           : pad_surveyed(&list, out, fill, padding.side);
    core_scope_end(&scope);
    return result;
}

tn_array *tn_stack_padded_side(size_t count, tn_array *const *arrays, const tn_array *fill,
                               tn_side side, int64_t multiple, int64_t length,
                               tn_truncation truncate) {
    return stack_padded(NULL, count, arrays, fill, (ops_padding){side, multiple, length, truncate});
}

tn_array *tn_stack_padded(size_t count, tn_array *const *arrays, const tn_array *fill) {
    return tn_stack_padded_side(count, arrays, fill, TN_SIDE_RIGHT, 1, TN_DEFAULT_LENGTH,
                                TN_TRUNCATE_NEVER);
}

tn_status tn_stack_padded_side_into(tn_array *out, size_t count, tn_array *const *arrays,
                                    const tn_array *fill, tn_side side, tn_truncation truncate) {
    const ops_padding padding = {side, 1, TN_DEFAULT_LENGTH, truncate};
    return OPS_INTO("stack_padded", out, stack_padded(out, count, arrays, fill, padding));
}

tn_status tn_stack_padded_into(tn_array *out, size_t count, tn_array *const *arrays,
                               const tn_array *fill) {
    return tn_stack_padded_side_into(out, count, arrays, fill, TN_SIDE_RIGHT, TN_TRUNCATE_NEVER);
}

tn_status tn_unstack_padded_side_into(size_t count, tn_array *const *outs, const tn_array *x,
                                      tn_side side) {
    const char *function = "unstack_padded_into";
    if (ops_check(function, "x", x) || ops_check_side(function, side)) return core_failed();
    if (count == 0) return ops_ragged_check_count(function, "x", x, 0);
    if (ops_check_pointer(function, "outs", outs)) return core_failed();
    ops_list list;
    ops_list_begin(&list, function, OPS_UNPAD, count, outs, 0);
    if (ops_list_survey(&list) || check_slots(&list, "x", x) ||
        ops_list_check_writable(&list, x->dtype))
        return core_failed();
    const ops_ragged pieces = {
        .count = count, .arrays = outs, .split = true, .left = side == TN_SIDE_LEFT};
    return ops_ragged_run(function, &pieces, x, list.device, ops_list_overlaps(&list, x));
}

tn_status tn_unstack_padded_into(size_t count, tn_array *const *outs, const tn_array *x) {
    return tn_unstack_padded_side_into(count, outs, x, TN_SIDE_RIGHT);
}
