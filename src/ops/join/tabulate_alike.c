/* Checks and tabulates in a single pass a list of one dtype that is dense in one order. */
#include "ops/join/tabulate.h"
#include "plan/overlap.h"

/* Headers this far ahead are fetched while one is checked: about a miss to main memory. */
enum { LOOK_AHEAD = 32 };

/* What every piece must be like, and what the pass adds up. */
typedef struct {
    const tn_array *first;
    unsigned order;     /* CORE_ROW_MAJOR or CORE_COLUMN_MAJOR */
    unsigned forbidden; /* flags */
    int free_axis;      /* along which pieces may differ, or -1 */
    int64_t inner;      /* elements in a row for each step along the joined axis */
    plan_span avoid;    /* the whole's, if it exists and is on the pieces' device */
    int64_t extent;     /* along the joined axis */
} pattern;

/* ndim is a constant where this is inlined for the usual ranks, and -1 for flattened pieces. */
CORE_INLINE bool tabulate_rank(const ops_list *list, pattern *like, plan_table *table, int ndim) {
    const tn_array *first = like->first;
    const tn_device *device = first->device;
    const tn_dtype dtype = first->dtype;
    const unsigned mask = like->order | like->forbidden, order = like->order;
    const int free_axis = like->free_axis;
    const int64_t inner = like->inner, item = core_item_size(dtype);
    const plan_span avoid = like->avoid;
    tn_array *const *arrays = list->arrays;
    const size_t count = list->count;
    plan_piece *entry = table->entries;
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) __builtin_prefetch(arrays[i + LOOK_AHEAD]);
        const tn_array *x = arrays[i];
        if (CORE_UNLIKELY(!x || x->dtype != dtype || (x->flags & mask) != order ||
                          x->device != device || (ndim >= 0 && x->ndim != ndim)))
            return false;
        int64_t extent = ndim < 0 ? x->size : 1;
        for (int axis = 0; axis < ndim; axis++) {
            if (axis == free_axis) {
                extent = x->dims[axis];
            } else if (CORE_UNLIKELY(x->dims[axis] != first->dims[axis])) {
                return false;
            }
        }
        const uintptr_t low = (uintptr_t)x->data;
        if (CORE_UNLIKELY(low < avoid.high && low + (uintptr_t)(x->size * item) > avoid.low))
            return false;
        *entry = (plan_piece){x->data, total, extent * inner, 0, dtype};
        if (CORE_UNLIKELY(__builtin_add_overflow(total, extent * inner, &total))) return false;
        entry += extent != 0;
    }
    table->plan.count = entry - table->entries;
    table->plan.pitch = total;
    like->extent = total / inner;
    return true;
}

static bool tabulate(const ops_list *list, pattern *like, plan_table *table) {
    const tn_array *first = like->first;
    const bool stacked = list->joining == OPS_STACK;
    int64_t before = 1, after = 1;
    for (int axis = 0; list->axis != TN_FLAT && axis < first->ndim; axis++) {
        if (axis != list->axis || stacked)
            *(axis < list->axis ? &before : &after) *= core_shape(first)[axis];
    }
    if (before == 0 || after == 0) return false;
    like->free_axis = stacked ? -1 : list->axis;
    like->inner = like->order == CORE_ROW_MAJOR ? after : before;
    table->plan.rows = like->order == CORE_ROW_MAJOR ? before : after;
    table->plan.dtypes = 1U << first->dtype;
    if (list->axis == TN_FLAT)
        return like->order == CORE_ROW_MAJOR && tabulate_rank(list, like, table, -1);
    switch (first->ndim) {
    case 1: return tabulate_rank(list, like, table, 1);
    case 2: return tabulate_rank(list, like, table, 2);
    case 3: return tabulate_rank(list, like, table, 3);
    default: return tabulate_rank(list, like, table, first->ndim);
    }
}

bool ops_tabulate_alike(ops_list *list, const tn_array *whole, plan_table *table, tn_order *order) {
    const tn_array *first = list->arrays[0];
    const bool stacked = list->joining == OPS_STACK, split = list->joining == OPS_SPLIT;
    const int ndim = list->axis == TN_FLAT && !stacked ? 1 : first->ndim + stacked;
    if (list->axis != TN_FLAT || stacked) {
        if (ndim > TN_MAX_DIMS || list->axis < -ndim || list->axis >= ndim) return false;
        if (list->axis < 0) list->axis += ndim;
    }
    pattern like = {.first = first, .forbidden = CORE_WEAK | (split ? CORE_UNWRITABLE : 0)};
    unsigned orders = first->flags & CORE_DENSE;
    if (whole) {
        const tn_dtype from = split ? whole->dtype : first->dtype,
                       to = split ? first->dtype : whole->dtype;
        if ((from != to && !core_same_kind(from, to)) || (!split && whole->flags & CORE_UNWRITABLE))
            return false;
        if (whole->device == first->device) like.avoid = plan_span_of(whole);
        orders &= whole->flags;
    }
    bool done = false;
    for (unsigned flag = CORE_ROW_MAJOR; !done && flag <= CORE_COLUMN_MAJOR; flag++) {
        like.order = flag;
        done = orders & flag && tabulate(list, &like, table);
    }
    if (!done || __builtin_mul_overflow(table->plan.pitch, table->plan.rows, &table->plan.size))
        return false;

    const int joined = list->axis == TN_FLAT ? 0 : list->axis;
    list->shape.ndim = ndim;
    for (int axis = 0; axis < ndim; axis++)
        list->shape.extents[axis] =
            axis == joined ? like.extent : core_shape(first)[axis - (stacked && axis > joined)];
    *order = like.order == CORE_ROW_MAJOR ? TN_ROW_MAJOR : TN_COLUMN_MAJOR;
    return !whole || ops_has_shape(whole, ndim, list->shape.extents);
}
