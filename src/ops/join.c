/* The general way of concat, stack and split: pieces of any dtypes and strides. */
#include "ops/list.h"

/* Plain pieces are rows of the axes that lie outside the joined one in the whole's memory. */
static void choose_rows(plan_pieces *plan, const core_layout *whole, int joined) {
    const int64_t step = whole->strides[joined];
    for (int axis = 0; step > 0 && whole->shape[joined] > 1 && axis < whole->ndim; axis++) {
        const int64_t stride = whole->strides[axis];
        if (whole->shape[axis] == 1 || stride <= step) continue;
        plan->pitch = plan->rows == 1 ? stride : core_min(plan->pitch, stride);
        plan->rows *= whole->shape[axis];
    }
}

tn_status ops_list_tabulate(const void *context, plan_table *table, const core_layout *whole) {
    const ops_list *list = context;
    const bool flat = list->axis == TN_FLAT, stacked = list->joining == OPS_STACK;
    const int joined = flat ? 0 : list->axis;
    const int64_t step = whole->strides[joined];
    choose_rows(&table->plan, whole, joined);
    int64_t strides[TN_MAX_DIMS], position = 0;
    for (int axis = 0; axis < whole->ndim - stacked; axis++)
        strides[axis] = whole->strides[axis + (stacked && axis >= joined)];

    for (size_t i = 0; i < list->count; i++) {
        const tn_array *x = list->arrays[i];
        core_layout piece;
        core_layout_of(&piece, x);
        int64_t spanned = step;
        for (int axis = x->ndim - 1; flat && x->size > 0 && axis >= 0; axis--) {
            strides[axis] = spanned;
            spanned *= piece.shape[axis];
        }
        if (x->size > 0 && plan_table_add(table, &piece, position * step, strides))
            return core_failed();
        position += flat ? x->size : stacked ? 1 : piece.shape[joined];
    }
    return TN_OK;
}

static tn_status run(const ops_list *list, tn_array *whole, bool split, bool overlap) {
    return ops_run_pieces(&(ops_pieces){list->function, whole, split, list->device, overlap,
                                        list->count, ops_list_tabulate, list});
}

tn_array *ops_list_join(const ops_list *list, tn_array *out) {
    tn_array *whole = ops_target(list->function, out, &list->shape, list->dtype, &list->order,
                                 out ? NULL : list->device, false);
    return whole ? ops_finish(list->function,
                              run(list, whole, false, out && ops_list_overlaps(list, out)), whole,
                              out)
                 : NULL;
}

tn_status ops_list_split(const ops_list *list, const tn_array *x) {
    if (ops_list_check_writable(list, x->dtype)) return core_failed();
    if (!ops_has_shape(x, list->shape.ndim, list->shape.extents)) {
        return core_fail(TN_ERROR_SHAPE, "%s: x has shape %s, but the pieces together have %s",
                         list->function, OPS_SHAPE(x),
                         core_shape_text(list->shape.ndim, list->shape.extents).text);
    }
    return run(list, (tn_array *)x, true, ops_list_overlaps(list, x));
}
