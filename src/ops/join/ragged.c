/* The table of a padded batch. The padding is pieces too, so it takes no pass of its own. */
#include "ops/join/ragged.h"

#include "core/recorder.h"
#include "ops/join/route.h"

/* The elements in one step along a slot's first axis if the slot is row-major, else 0. */
static int64_t plain_step(const core_layout *whole) {
    int64_t step = 1;
    for (int axis = whole->ndim - 1; axis > 0; axis--) {
        if (whole->shape[axis] > 1 && whole->strides[axis] != step) return 0;
        if (axis > 1) step *= whole->shape[axis];
    }
    return whole->ndim > 1 ? step : 0;
}

/* The padding of a slot is one block for each axis: what lies beside the piece along that axis, and
 * within it along those before. */
static tn_status add_blocks(const ops_ragged *list, plan_table *table, const core_layout *whole,
                            const core_layout *piece, int64_t offset) {
    const int64_t *strides = whole->strides + 1;
    const int64_t before = list->left && piece->ndim > 0 ? whole->shape[1] - piece->shape[0] : 0;
    const int64_t start = before ? offset + before * strides[0] : offset;
    if (plan_table_add(table, piece, start, strides)) return core_failed();
    core_layout gap = {.dtype = whole->dtype, .ndim = piece->ndim};
    for (int axis = 0; axis < gap.ndim; axis++) gap.shape[axis] = whole->shape[axis + 1];
    for (int axis = 0; list->pad && axis < gap.ndim; axis++) {
        gap.shape[axis] -= piece->shape[axis];
        const bool leads = axis == 0 && list->left;
        if (plan_table_add(table, &gap, leads ? offset : start + piece->shape[axis] * strides[axis],
                           strides))
            return core_failed();
        gap.shape[axis] = piece->shape[axis];
    }
    return TN_OK;
}

static CORE_NOINLINE tn_status add_in_general(const ops_ragged *list, plan_table *table,
                                              const core_layout *whole, size_t index) {
    core_layout piece;
    if (list->arrays) {
        core_layout_of(&piece, list->arrays[index]);
    } else {
        core_layout_dense(&piece, whole->ndim - 1, whole->shape + 1, list->dtype, NULL);
        piece.shape[0] = list->lengths[index];
        piece.data = list->rows[index];
    }
    return add_blocks(list, table, whole, &piece, (int64_t)index * whole->strides[0]);
}

/* Adds pieces from `index` on for as long as they are plain, and returns where it stopped. */
CORE_INLINE size_t add_plain(const ops_ragged *list, plan_table *table, const core_layout *whole,
                             int64_t step, size_t index, bool left) {
    const ops_ragged own = *list; /* a copy, which the stores to the table cannot change */
    const int64_t slot = step * whole->shape[1], pitch = whole->strides[0];
    const tn_dtype fill_dtype = whole->dtype;
    plan_piece *entry = table->entries + table->plan.count;
    int64_t moved = 0, filled = 0;
    uint32_t dtypes = 0;
    for (; index < own.count; index++) {
        const tn_array *x = own.arrays ? own.arrays[index] : NULL;
        const int64_t length = (own.arrays ? core_shape(x)[0] : own.lengths[index]) * step;
        if (x && (!(x->flags & CORE_ROW_MAJOR) || x->size != length)) break;
        const int64_t offset = (int64_t)index * pitch;
        const tn_dtype dtype = x ? x->dtype : own.dtype;
        const int64_t before = left ? slot - length : 0;
        if (left && own.pad) {
            *entry = (plan_piece){NULL, offset, before, 0, fill_dtype};
            entry += before > 0;
            filled += before;
        }
        *entry = (plan_piece){x ? x->data : own.rows[index], offset + before, length, 0, dtype};
        entry += length > 0;
        dtypes |= (uint32_t)(length > 0) << dtype;
        moved += length;
        if (left || !own.pad) continue;
        *entry = (plan_piece){NULL, offset + length, slot - length, 0, fill_dtype};
        entry += length < slot;
        filled += slot - length;
    }
    table->plan.count = entry - table->entries;
    table->plan.size += moved + filled;
    table->plan.dtypes |= dtypes;
    table->plan.has_fill |= filled > 0;
    return index;
}

static tn_status tabulate(const ops_ragged *list, plan_table *table, const core_layout *whole) {
    if (list->pad) scalar_convert(&table->plan.fill, whole->dtype, &list->fill, list->fill_dtype);
    const int64_t step = plain_step(whole);
    for (size_t i = 0; i < list->count; i++) {
        if (step)
            i = list->left ? add_plain(list, table, whole, step, i, true)
                           : add_plain(list, table, whole, step, i, false);
        if (i < list->count && add_in_general(list, table, whole, i)) return core_failed();
    }
    return TN_OK;
}

tn_status ops_ragged_run(const char *function, const ops_ragged *list, const tn_array *whole,
                         tn_device *device, bool overlap) {
    const size_t capacity = list->count * (list->pad ? whole->ndim : 1);
    if (list->arrays) core_note_pieces(list->count, list->arrays);
    ops_route route;
    ops_route_begin(&route, function, whole, list->split, device, overlap, capacity);
    while (ops_route_wants_table(&route))
        route.status = tabulate(list, &route.table, &route.layout);
    return ops_route_run(&route);
}

tn_status ops_ragged_read_fill(const char *function, ops_ragged *list, const tn_array *fill,
                               tn_dtype dtype) {
    list->pad = true;
    list->fill_dtype = dtype;
    return ops_padding_fill(function, &list->fill, fill, dtype);
}

tn_status ops_ragged_check_count(const char *function, const char *argument, const tn_array *whole,
                                 size_t count) {
    if (whole->ndim > 0 && (size_t)core_shape(whole)[0] == count) return TN_OK;
    return core_fail(TN_ERROR_SHAPE,
                     "%s: %s has shape %s, but its first extent must be %zu, the number of pieces",
                     function, argument, OPS_SHAPE(whole), count);
}
