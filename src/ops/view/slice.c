/* Views of parts of an array. */
#include "ops/common/result.h"
#include "ops/view/layout.h"

static int64_t resolve_bound(int64_t bound, int64_t extent, int64_t omitted, bool backwards) {
    if (bound == TN_END) return omitted;
    return core_max(-(int64_t)backwards,
                    core_min(bound < 0 ? bound + extent : bound, extent - backwards));
}

tn_status ops_apply_slice(const char *function, core_layout *layout, int axis, int64_t start,
                          int64_t stop, int64_t step) {
    if (step == 0) return core_fail(TN_ERROR_VALUE, "%s: a slice's step is 0", function);
    const int64_t extent = layout->shape[axis];
    const bool backwards = step < 0;
    start = resolve_bound(start, extent, backwards ? extent - 1 : 0, backwards);
    stop = resolve_bound(stop, extent, backwards ? -1 : extent, backwards);
    const int64_t distance = backwards ? start - stop : stop - start;
    const int64_t length =
        distance > 0 ? core_divide_up(distance, core_abs(core_max(step, -INT64_MAX))) : 0;
    ops_narrow(layout, axis, start, length);
    if (length > 1) layout->strides[axis] *= step;
    return TN_OK;
}

tn_status ops_apply_index(const char *function, core_layout *layout, const tn_array *x, int axis,
                          int64_t index) {
    const int64_t extent = core_shape(x)[axis];
    if (index < -extent || index >= extent) {
        return core_fail(TN_ERROR_INDEX,
                         "%s: index %" PRId64 " is out of range for axis %d of extent %" PRId64,
                         function, index, axis, extent);
    }
    layout->data +=
        (index < 0 ? index + extent : index) * core_strides(x)[axis] * core_item_size(x->dtype);
    return TN_OK;
}

tn_array *ops_narrowed(const tn_array *x, int axis, int64_t start, int64_t length) {
    if (!x) return NULL;
    core_layout layout;
    core_layout_of(&layout, x);
    ops_narrow(&layout, axis, start, length);
    return core_view(x, &layout);
}

tn_array *tn_slice(const tn_array *x, int axis, int64_t start, int64_t stop, int64_t step) {
    if (ops_check("slice", "x", x) || ops_check_axis("slice", &axis, x->ndim)) return NULL;
    core_layout layout;
    core_layout_of(&layout, x);
    return ops_apply_slice("slice", &layout, axis, start, stop, step) ? NULL
                                                                      : core_view(x, &layout);
}

tn_array *tn_select(const tn_array *x, int axis, int64_t index) {
    if (ops_check("select", "x", x) || ops_check_axis("select", &axis, x->ndim)) return NULL;
    core_layout layout;
    core_layout_of(&layout, x);
    ops_drop_axis(&layout, axis);
    return ops_apply_index("select", &layout, x, axis, index) ? NULL : core_view(x, &layout);
}

/* Where a walk along an axis has got to. */
typedef struct {
    const tn_array *x;
    int axis;
    int64_t position;
    const int64_t *sizes;
    tn_array *const *like;
} cutter;

static tn_array *make_selected(void *context, size_t index) {
    const cutter *cut = context;
    return tn_select(cut->x, cut->axis, (int64_t)index);
}

tn_status tn_unstack(tn_array **results, const tn_array *x, int axis) {
    if (ops_check("unstack", "x", x) || ops_check_axis("unstack", &axis, x->ndim))
        return core_failed();
    return ops_make_all("unstack", results, (size_t)core_shape(x)[axis], make_selected,
                        &(cutter){.x = x, .axis = axis});
}

static tn_array *make_sized(void *context, size_t index) {
    cutter *cut = context;
    cut->position += cut->sizes[index];
    return ops_narrowed(cut->x, cut->axis, cut->position - cut->sizes[index], cut->sizes[index]);
}

tn_status tn_split(tn_array **results, size_t count, const int64_t *sizes, const tn_array *x,
                   int axis) {
    if (ops_check("split", "x", x) || ops_check_axis("split", &axis, x->ndim) ||
        (count > 0 && ops_check_pointer("split", "sizes", sizes)))
        return core_failed();
    int64_t left = core_shape(x)[axis];
    for (size_t i = 0; i < count; i++) {
        if (sizes[i] < 0 || sizes[i] > left) {
            return core_fail(TN_ERROR_SHAPE,
                             "split: sizes[%zu] is %" PRId64 ", but %" PRId64
                             " of axis %d of shape %s is left",
                             i, sizes[i], left, axis, OPS_SHAPE(x));
        }
        left -= sizes[i];
    }
    if (left > 0)
        return core_fail(TN_ERROR_SHAPE,
                         "split: sizes add up to %" PRId64 " along axis %d, but x has shape %s",
                         core_shape(x)[axis] - left, axis, OPS_SHAPE(x));
    return ops_make_all("split", results, count, make_sized,
                        &(cutter){.x = x, .axis = axis, .sizes = sizes});
}

static tn_array *make_like(void *context, size_t index) {
    cutter *cut = context;
    const tn_array *like = cut->like[index];
    tn_array *part = ops_narrowed(cut->x, 0, cut->position, like->size);
    tn_array *view = tn_reshape_view(part, like->ndim, core_shape(like));
    tn_release(part);
    cut->position += like->size;
    return view;
}

tn_status tn_split_like(tn_array **results, size_t count, tn_array *const *like,
                        const tn_array *x) {
    if (ops_check("split_like", "x", x) || ops_check_list("split_like", "like", count, like))
        return core_failed();
    if (ops_check_vector("split_like", "x", x)) return core_failed();
    int64_t left = x->size;
    for (size_t i = 0; i < count; i++) {
        if (like[i]->size > left) {
            return core_fail(TN_ERROR_SHAPE,
                             "split_like: like[%zu] has shape %s, but only %" PRId64
                             " of x's %" PRId64 " elements are left",
                             i, OPS_SHAPE(like[i]), left, x->size);
        }
        left -= like[i]->size;
    }
    if (left > 0)
        return core_fail(TN_ERROR_SHAPE,
                         "split_like: the arrays have %" PRId64
                         " elements in all, but x has %" PRId64,
                         x->size - left, x->size);
    return ops_make_all("split_like", results, count, make_like, &(cutter){.x = x, .like = like});
}
