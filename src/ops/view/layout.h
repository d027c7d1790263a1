/* Edits of a layout, from which views are made. Axes are in range. */
#ifndef TENON_OPS_VIEW_LAYOUT_H
#define TENON_OPS_VIEW_LAYOUT_H

#include "core/array.h"

/* Keeps `length` indices from `start` on. */
static inline void ops_narrow(core_layout *layout, int axis, int64_t start, int64_t length) {
    if (length > 0) layout->data += start * layout->strides[axis] * core_item_size(layout->dtype);
    layout->shape[axis] = length;
}

static inline void ops_drop_axis(core_layout *layout, int axis) {
    for (layout->ndim--; axis < layout->ndim; axis++) {
        layout->shape[axis] = layout->shape[axis + 1];
        layout->strides[axis] = layout->strides[axis + 1];
    }
}

static inline void ops_append_axis(core_layout *layout, int64_t extent, int64_t stride) {
    layout->shape[layout->ndim] = extent;
    layout->strides[layout->ndim++] = stride;
}

/* x's first element, with no axes yet. */
static inline void ops_layout_begin(core_layout *layout, const tn_array *x) {
    layout->data = x->data;
    layout->dtype = x->dtype;
    layout->ndim = 0;
}

/* start, stop and step are Python's. */
tn_status ops_apply_slice(const char *function, core_layout *layout, int axis, int64_t start,
                          int64_t stop, int64_t step);
/* Moves the first element to an index, which may be negative, along x's axis. */
tn_status ops_apply_index(const char *function, core_layout *layout, const tn_array *x, int axis,
                          int64_t index);

/* A view of `length` indices of x from `start` on, all in range. x may be NULL. */
tn_array *ops_narrowed(const tn_array *x, int axis, int64_t start, int64_t length);

#endif
