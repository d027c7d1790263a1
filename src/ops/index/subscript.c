/* x[indices] for reading and writing, by NumPy's rules. Slices, integers and new axes make a view;
 * arrays among the indices then select from it. */
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/index/selection.h"
#include "ops/view/layout.h"

typedef struct {
    ops_selection selection; /* until `widen`, its space is the view, without the arrays' axes */
    tn_scope scope;
    int skipped; /* axes that an ellipsis, or the end, stands for */
    bool has_arrays;
    int place;         /* where the first array or integer was, or -1 */
    bool ended, apart; /* something else followed them; and then another of them did */
} subscript;

static bool is_mask(const tn_index *entry) {
    return entry->kind == TN_INDEX_ARRAY && entry->array->dtype == TN_BOOL;
}

static tn_status check_array_entry(const char *function, const tn_array *x, const tn_array *array) {
    ops_operands operands = {.device = x->device, .first = "x"};
    if (ops_add_operand(function, &operands, "an index", array)) return core_failed();
    if (!core_is_floating(array->dtype)) return TN_OK;
    return core_fail(TN_ERROR_INDEX,
                     "%s: an array of indices is %s, but must have an integer dtype or bool",
                     function, core_dtype_name(array->dtype));
}

static tn_status count_axes(subscript *work, int count, const tn_index *indices) {
    const char *function = work->selection.function;
    const tn_array *x = work->selection.x;
    if (count < 0)
        return core_fail(TN_ERROR_VALUE, "%s: the count of indices is %d", function, count);
    if (count > 0 && ops_check_pointer(function, "indices", indices)) return core_failed();
    int64_t used = 0, ellipses = 0;
    for (const tn_index *entry = indices; count > 0; count--, entry++) {
        if (entry->kind < TN_INDEX_SLICE || entry->kind > TN_INDEX_ARRAY)
            return core_fail(TN_ERROR_VALUE, "%s: %d is not a kind of index", function,
                             entry->kind);
        if (entry->kind == TN_INDEX_ARRAY && check_array_entry(function, x, entry->array))
            return core_failed();
        work->has_arrays |= entry->kind == TN_INDEX_ARRAY;
        ellipses += entry->kind == TN_INDEX_ELLIPSIS;
        used += is_mask(entry)
                    ? entry->array->ndim
                    : entry->kind != TN_INDEX_ELLIPSIS && entry->kind != TN_INDEX_NEW_AXIS;
    }
    if (ellipses > 1)
        return core_fail(TN_ERROR_INDEX, "%s: a subscript has at most one ellipsis", function);
    if (used > x->ndim)
        return core_fail(TN_ERROR_INDEX, "%s: %" PRId64 " axes are indexed, but x has shape %s",
                         function, used, OPS_SHAPE(x));
    work->skipped = x->ndim - (int)used;
    return TN_OK;
}

static tn_status too_many_axes(const subscript *work) {
    return core_fail(TN_ERROR_INDEX, "%s: the subscript would make more than %d axes",
                     work->selection.function, TN_MAX_DIMS);
}

static tn_status add_axis(subscript *work, int64_t extent, int64_t stride) {
    if (work->selection.space.ndim == TN_MAX_DIMS) return too_many_axes(work);
    ops_append_axis(&work->selection.space, extent, stride);
    return TN_OK;
}

static tn_status keep_axes(subscript *work, int *axis, int count) {
    const tn_array *x = work->selection.x;
    for (; count > 0; count--, ++*axis) {
        if (add_axis(work, core_shape(x)[*axis], core_strides(x)[*axis])) return core_failed();
    }
    return TN_OK;
}

/* Takes over the reference to indices, which may be NULL. */
static tn_status add_term(subscript *work, tn_array *indices, int64_t extent, int64_t stride,
                          int axis, bool trusted) {
    if (!tn_defer(&work->scope, indices)) return core_failed();
    if (work->selection.count == TN_MAX_DIMS) return too_many_axes(work);
    work->selection.terms[work->selection.count++] =
        (ops_term){indices, extent, stride, axis, trusted};
    return TN_OK;
}

/* Where the masked axes are evenly spaced, flat positions serve; otherwise one term for each. */
static tn_status add_mask(subscript *work, const tn_array *mask, int first) {
    const char *function = work->selection.function;
    const tn_array *x = work->selection.x;
    for (int i = 0; i < mask->ndim; i++) {
        /* The standard lets an extent of 0 stand for any. */
        if (core_shape(mask)[i] == core_shape(x)[first + i] || core_shape(mask)[i] == 0) continue;
        return core_fail(TN_ERROR_INDEX, "%s: a mask has shape %s, but from axis %d on x has %s",
                         function, OPS_SHAPE(mask), first,
                         core_shape_text(mask->ndim, core_shape(x) + first).text);
    }
    bool even = true;
    int64_t stride = 0, spanned = 1;
    for (int axis = first + mask->ndim - 1; even && mask->size > 0 && axis >= first; axis--) {
        if (core_shape(x)[axis] == 1) continue;
        if (spanned == 1) stride = core_strides(x)[axis];
        even = core_strides(x)[axis] == stride * spanned;
        spanned *= core_shape(x)[axis];
    }
    if (even) return add_term(work, ops_positions(function, mask), mask->size, stride, first, true);
    tn_array *coordinates[TN_MAX_DIMS];
    if (tn_nonzero(coordinates, mask)) return core_failed();
    bool failed = false;
    for (int i = 0; i < mask->ndim; i++)
        failed |= add_term(work, coordinates[i], core_shape(x)[first + i],
                           core_strides(x)[first + i], first + i, true) != TN_OK;
    return failed ? core_failed() : TN_OK;
}

static tn_status add_array(subscript *work, const tn_array *given, int *axis) {
    const tn_array *x = work->selection.x;
    tn_array *array = ops_convert(work->selection.function, given, given->dtype, x->device);
    const int first = *axis;
    *axis += given->dtype == TN_BOOL ? given->ndim : 1;
    if (given->dtype != TN_BOOL)
        return add_term(work, array, core_shape(x)[first], core_strides(x)[first], first, false);
    return tn_defer(&work->scope, array) ? add_mask(work, array, first) : core_failed();
}

static tn_status add_entry(subscript *work, const tn_index *entry, int *axis) {
    core_layout *space = &work->selection.space;
    const bool selects = entry->kind == TN_INDEX_ARRAY || entry->kind == TN_INDEX_INTEGER;
    if (selects && work->place < 0) work->place = space->ndim;
    work->apart |= selects && work->ended;
    work->ended |= !selects && work->place >= 0;
    switch (entry->kind) {
    case TN_INDEX_SLICE:
        if (keep_axes(work, axis, 1)) return core_failed();
        return ops_apply_slice(work->selection.function, space, space->ndim - 1, entry->start,
                               entry->stop, entry->step);
    case TN_INDEX_INTEGER:
        return ops_apply_index(work->selection.function, space, work->selection.x, (*axis)++,
                               entry->start);
    case TN_INDEX_NEW_AXIS: return add_axis(work, 1, 1);
    case TN_INDEX_ELLIPSIS: return keep_axes(work, axis, work->skipped);
    default: return add_array(work, entry->array, axis);
    }
}

/* The arrays' common shape goes where they stood, or first if they stood apart. */
static tn_status widen(subscript *work) {
    ops_selection *selection = &work->selection;
    core_layout *space = &selection->space;
    ops_shape shape = {0};
    for (int i = 0; i < selection->count; i++) {
        const tn_array *indices = selection->terms[i].indices;
        if (ops_broadcast(selection->function, &shape, "an array of indices", indices->ndim,
                          core_shape(indices)))
            return core_fail(TN_ERROR_INDEX, "%s", tn_error_message());
    }
    if (space->ndim + shape.ndim > TN_MAX_DIMS) return too_many_axes(work);
    const int place = work->apart ? 0 : work->place;
    selection->end = place + shape.ndim;
    space->ndim += shape.ndim;
    for (int axis = space->ndim - 1; axis >= place; axis--) {
        const bool moved = axis >= selection->end;
        space->shape[axis] = moved ? space->shape[axis - shape.ndim] : shape.extents[axis - place];
        space->strides[axis] = moved ? space->strides[axis - shape.ndim] : 0;
    }
    return TN_OK;
}

/* The scope must be ended, whatever this returns. */
static tn_status parse(subscript *work, const char *function, const tn_array *x, int count,
                       const tn_index *indices) {
    core_scope_begin(&work->scope);
    work->selection.function = function;
    work->selection.x = x;
    work->selection.count = 0;
    work->has_arrays = work->ended = work->apart = false;
    work->place = -1;
    if (count_axes(work, count, indices)) return core_failed();
    ops_layout_begin(&work->selection.space, x);
    int axis = 0;
    for (int i = 0; i < count; i++) {
        if (add_entry(work, &indices[i], &axis)) return core_failed();
    }
    if (keep_axes(work, &axis, x->ndim - axis)) return core_failed();
    return work->has_arrays ? widen(work) : TN_OK;
}

/* The address that one integer in range for each axis names; NULL for any other subscript. */
static char *element_at(const tn_array *x, int count, const tn_index *indices) {
    if (count != x->ndim || count == 0 || !indices || x->size == 0) return NULL;
    int64_t offset = 0;
    for (int axis = 0; axis < count; axis++) {
        if (indices[axis].kind != TN_INDEX_INTEGER) return NULL;
        const int64_t extent = core_shape(x)[axis], index = indices[axis].start;
        if (index < -extent || index >= extent) return NULL;
        offset += (index < 0 ? index + extent : index) * core_strides(x)[axis];
    }
    return x->data + offset * core_item_size(x->dtype);
}

/* Whether the subscript is one array of integers that can select along x's first axis as it is. */
static bool is_take(const tn_array *x, int count, const tn_index *indices) {
    const tn_array *array =
        count == 1 && indices && indices->kind == TN_INDEX_ARRAY ? indices->array : NULL;
    return array && array->device == x->device && !ops_is_weak(array) &&
           core_is(array->dtype, TN_KIND_INTEGRAL) && x->ndim > 0 &&
           x->ndim + array->ndim <= TN_MAX_DIMS;
}

tn_array *tn_getitem(const tn_array *x, int count, const tn_index *indices) {
    if (ops_check("getitem", "x", x)) return NULL;
    subscript work;
    char *element = element_at(x, count, indices);
    if (element) {
        ops_layout_begin(&work.selection.space, x);
        work.selection.space.data = element;
        return core_view(x, &work.selection.space);
    }
    if (is_take(x, count, indices))
        return ops_select_along(&work.selection, "getitem", x, indices->array, 0, false)
                   ? NULL
                   : ops_gather(&work.selection);
    tn_array *result = NULL;
    if (!parse(&work, "getitem", x, count, indices))
        result =
            work.has_arrays ? ops_gather(&work.selection) : core_view(x, &work.selection.space);
    core_scope_end(&work.scope);
    return result;
}

/* As in NumPy, a value may have more axes than its place, if their extents are 1. */
static const tn_array *without_leading_ones(const tn_array *value, int ndim, tn_scope *scope) {
    while (value && value->ndim > ndim && core_shape(value)[0] == 1)
        value = tn_defer(scope, tn_select(value, 0, 0));
    return value;
}

static tn_status store(subscript *work, const tn_array *value) {
    const core_layout *space = &work->selection.space;
    value = without_leading_ones(value, space->ndim, &work->scope);
    if (!value) return core_failed();
    if (work->has_arrays) return ops_scatter(&work->selection, value);
    if (ops_check_broadcasts_to("setitem", "value", value, space->ndim, space->shape))
        return core_failed();
    tn_array *view = tn_defer(&work->scope, core_view(work->selection.x, space));
    return view ? ops_assign("setitem", view, value) : core_failed();
}

/* On a GPU, x[mask] = one number needs no count of the mask: it is one launch and no wait. On the
 * CPU, where other threads may be using them, the elements outside the mask are not touched. A
 * compiled function cannot count, so it fills on any device, and with any value that is the same
 * for all that the mask picks. */
static bool is_masked_fill(const tn_array *x, int count, const tn_index *indices,
                           const tn_array *value) {
    if (count != 1 || !indices || indices->kind != TN_INDEX_ARRAY || !indices->array ||
        !is_mask(indices))
        return false;
    const tn_array *mask = indices->array;
    const int rest = x->ndim - mask->ndim;
    if (rest < 0 || mask->device != x->device || !ops_has_shape(mask, mask->ndim, core_shape(x)))
        return false;
    if (!core_recording()) return ops_is_weak(value) && !(x->flags & CORE_HOST) && rest == 0;
    /* The value may have an axis of extent 1 in the place of the picked elements. */
    const int spare = mask->ndim > 0 && value->ndim == rest + 1 && core_shape(value)[0] == 1;
    return (ops_is_weak(value) || value->device == x->device) &&
           ops_broadcasts_to(value->ndim - spare, core_shape(value) + spare, rest,
                             core_shape(x) + mask->ndim);
}

static tn_status fill_masked(tn_array *x, const tn_array *mask, const tn_array *value) {
    core_layout layout;
    core_layout_of(&layout, mask);
    for (; layout.ndim < x->ndim; layout.ndim++)
        layout.shape[layout.ndim] = layout.strides[layout.ndim] = 1;
    tn_array *spread = core_view(mask, &layout);
    const tn_status status =
        spread ? ops_map("setitem", SCALAR_OP_WHERE, x->dtype, x,
                         OPS_INPUTS(ops_array(spread), ops_array(value), ops_array(x)))
               : core_failed();
    tn_release(spread);
    return status;
}

/* One number into one element on the CPU needs no plan. Is false if that is not what is asked. */
static bool try_store_element(tn_array *x, int count, const tn_index *indices,
                              const tn_array *value) {
    const bool ready = ops_is_weak(value) ||
                       (value->ndim == 0 && value->flags & CORE_HOST && value->dtype == x->dtype);
    char *element =
        ready && x->flags & CORE_HOST && !core_recording() ? element_at(x, count, indices) : NULL;
    if (element) scalar_convert(element, x->dtype, value->data, value->dtype);
    return element;
}

tn_status tn_setitem(tn_array *x, int count, const tn_index *indices, const tn_array *value) {
    if (ops_check("setitem", "value", value) || ops_check_writable("setitem", "x", x) ||
        ops_check_cast("setitem", value, x->dtype))
        return core_failed();
    if (try_store_element(x, count, indices, value)) return TN_OK;
    if (is_masked_fill(x, count, indices, value)) return fill_masked(x, indices->array, value);
    subscript work;
    const bool failed = parse(&work, "setitem", x, count, indices) || store(&work, value);
    core_scope_end(&work.scope);
    return failed ? core_failed() : TN_OK;
}
