/* Concat, stack and split. A list of one dtype that is dense in one order is checked and tabulated
 * here in a single pass; any other, and every error, takes the general way of ops/join.c. */
#include "ops/list.h"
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

/* Whether the list and the whole, which may be NULL, are of the plain sort. If so the table is
 * complete, and the list has the whole's shape. Records no failure. */
static bool tabulate_plain(ops_list *list, const tn_array *whole, plan_table *table,
                           tn_order *order) {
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
    return !whole || (ops_has_shape(whole, ndim, list->shape.extents) &&
                      ops_table_reaches(&table->plan, first->device, whole));
}

static CORE_NOINLINE tn_array *in_general(ops_list *list, tn_array *whole) {
    if (ops_list_survey(list)) return NULL;
    if (list->joining == OPS_SPLIT) return ops_list_split(list, whole) ? NULL : whole;
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *result = ops_list_settle(list, &scope) ? NULL : ops_list_join(list, whole);
    core_scope_end(&scope);
    return result;
}

/* `whole` is NULL for a new result. */
static tn_array *join(const char *function, ops_joining joining, tn_array *whole, size_t count,
                      tn_array *const *arrays, int axis) {
    ops_list list;
    ops_list_begin(&list, function, joining, count, arrays, axis);
    if (count == 0 || !arrays || !arrays[0]) return in_general(&list, whole);
    plan_table table;
    tn_order order = TN_ROW_MAJOR;
    tn_array *result = NULL;
    const bool has_room = !plan_table_begin(&table, count);
    const bool plain = has_room && tabulate_plain(&list, whole, &table, &order);
    if (plain) {
        const tn_array *first = arrays[0];
        result = whole ? whole
                       : core_array_in_order(function, list.shape.ndim, list.shape.extents,
                                             first->dtype, order, first->device);
        if (result)
            result = ops_finish(
                function,
                ops_run_table(function, &table.plan, first->device, result, joining == OPS_SPLIT),
                result, whole);
    }
    plan_table_end(&table);
    return has_room && !plain ? in_general(&list, whole) : result;
}

tn_array *ops_concat(const char *function, tn_array *out, size_t count, tn_array *const *arrays,
                     int axis) {
    return join(function, OPS_CONCAT, out, count, arrays, axis);
}

tn_array *tn_concat(size_t count, tn_array *const *arrays, int axis) {
    return ops_concat("concat", NULL, count, arrays, axis);
}

tn_status tn_concat_into(tn_array *out, size_t count, tn_array *const *arrays, int axis) {
    return OPS_INTO("concat", out, ops_concat("concat", out, count, arrays, axis));
}

tn_array *tn_stack(size_t count, tn_array *const *arrays, int axis) {
    return join("stack", OPS_STACK, NULL, count, arrays, axis);
}

tn_status tn_stack_into(tn_array *out, size_t count, tn_array *const *arrays, int axis) {
    return OPS_INTO("stack", out, join("stack", OPS_STACK, out, count, arrays, axis));
}

tn_status tn_split_into(size_t count, tn_array *const *outs, const tn_array *x, int axis) {
    if (ops_check("split_into", "x", x)) return core_failed();
    return ops_status(join("split_into", OPS_SPLIT, (tn_array *)x, count, outs, axis));
}
