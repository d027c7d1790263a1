/* The table of a surveyed list, whose pieces may have any dtypes and strides. */
#include "ops/join/tabulate.h"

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

tn_status ops_tabulate(const ops_list *list, plan_table *table, const core_layout *whole) {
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
