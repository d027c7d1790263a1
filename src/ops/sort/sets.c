/* isin and the unique functions, from a sort. On the CPU, isin looks integers up in a table if the
 * set's range is narrow. */
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/index/selection.h"
#include "ops/sort/sort.h"
#include "ops/view/layout.h"

enum {
    /* With fewer elements in both arrays, a table's several plans cost more than the search. */
    LEAST_FOR_TABLE = 256,
    /* A table may have this many entries for each of those elements: no more bytes than the
     * positions and keys of a search take. */
    ENTRIES_PER_ELEMENT = 8
};

/* How far each of x lies above `least`, modulo 2^64, and `limit` if that is less. */
static tn_array *distances(const tn_array *x, int64_t least, int64_t limit, tn_scope *scope) {
    tn_array *found = tn_defer(scope, ops_new_like("isin", x, TN_UINT64, x->device));
    if (!found ||
        (least != 0 && ops_map("isin", SCALAR_OP_SUBTRACT, TN_UINT64, found,
                               OPS_INPUTS(ops_array(x), ops_integer(least)))) ||
        ops_map("isin", SCALAR_OP_MINIMUM, TN_UINT64, found,
                OPS_INPUTS(ops_array(least != 0 ? found : x), ops_integer(limit))))
        return NULL;
    core_layout layout;
    core_layout_of(&layout, found);
    layout.dtype = TN_INT64;
    return tn_defer(scope, core_view(found, &layout));
}

/* The set lies in `span` values from `least` on. One more entry stands for all others. */
static tn_status look_up(tn_array *result, const tn_array *a, const tn_array *set, bool invert,
                         int64_t least, int64_t span, tn_scope *scope) {
    tn_array *table =
        tn_defer(scope, core_array_new("isin", TN_DIMS(span + 1), TN_BOOL, NULL, result->device));
    const tn_array *members = table ? distances(set, least, span, scope) : NULL;
    const tn_array *mark = members ? tn_defer(scope, tn_scalar_bool(!invert)) : NULL;
    ops_selection selection;
    if (!mark || ops_fill("isin", table, ops_integer(invert)) ||
        ops_select_along(&selection, "isin", table, members, 0, true) ||
        ops_scatter(&selection, mark))
        return core_failed();
    const tn_array *found =
        tn_defer(scope, ops_take_trusted("isin", table, distances(a, least, span, scope), 0));
    return found ? ops_assign("isin", result, found) : core_failed();
}

static tn_status find_members(tn_array *result, const tn_array *a, const tn_array *b, bool invert,
                              tn_dtype dtype, tn_scope *scope) {
    if (b->size == 0) return ops_fill("isin", result, ops_integer(invert));
    const tn_array *set = tn_defer(scope, ops_convert("isin", b, dtype, result->device));
    if (!set) return core_failed();
    /* Reading the set's range would make a GPU wait, and a compiled function could not repeat it.
     */
    if (core_is(dtype, TN_KIND_INTEGRAL) && a->size >= LEAST_FOR_TABLE - b->size &&
        !ops_is_weak(a) && result->flags & CORE_HOST && !core_recording()) {
        int64_t least, most;
        if (ops_read_extreme("isin", &least, PLAN_MIN, set) ||
            ops_read_extreme("isin", &most, PLAN_MAX, set))
            return core_failed();
        const uint64_t range = (uint64_t)most - (uint64_t)least;
        if (range < INT32_MAX &&
            range / ENTRIES_PER_ELEMENT < (uint64_t)a->size + (uint64_t)b->size)
            return look_up(result, a, set, invert, least, (int64_t)range + 1, scope);
    }
    tn_array *sorted;
    if (ops_sort("isin", &sorted, NULL, tn_defer(scope, ops_flatten(set)), false, scope))
        return core_failed();
    /* Searching all but the last keeps every position in range. */
    const tn_array *positions = tn_defer(
        scope, ops_search("isin", tn_defer(scope, ops_narrowed(sorted, 0, 0, sorted->size - 1)), a,
                          false, dtype, result->device));
    const tn_array *nearest = tn_defer(scope, ops_take_trusted("isin", sorted, positions, 0));
    return nearest ? ops_map("isin", invert ? SCALAR_OP_NOT_EQUAL : SCALAR_OP_EQUAL, dtype, result,
                             OPS_INPUTS(ops_array(a), ops_array(nearest)))
                   : core_failed();
}

/* A signed integer and a uint64 promote to float64, which would make unequal values equal. They are
 * compared as int64, and where that is negative only one of the two dtypes has the value. */
static tn_status find_across_signs(tn_array *result, const tn_array *a, const tn_array *b,
                                   bool invert, tn_scope *scope) {
    tn_array *by_sign = tn_defer(scope, ops_new_like("isin", a, TN_BOOL, result->device));
    const bool failed = !by_sign || find_members(result, a, b, invert, TN_INT64, scope) ||
                        ops_map("isin", invert ? SCALAR_OP_LESS : SCALAR_OP_GREATER_EQUAL, TN_INT64,
                                by_sign, OPS_INPUTS(ops_array(a), ops_integer(0))) ||
                        ops_map("isin", invert ? SCALAR_OP_LOGICAL_OR : SCALAR_OP_LOGICAL_AND,
                                TN_BOOL, result, OPS_INPUTS(ops_array(result), ops_array(by_sign)));
    return failed ? core_failed() : TN_OK;
}

tn_array *tn_isin(const tn_array *a, const tn_array *b, bool invert) {
    ops_operands operands = {0};
    if (ops_add_operand("isin", &operands, "a", a) || ops_add_operand("isin", &operands, "b", b))
        return NULL;
    tn_device *device = ops_device(&operands, NULL);
    tn_array *result = ops_new_like("isin", a, TN_BOOL, device);
    if (!result) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_dtype dtype = ops_promoted(&operands, device);
    const tn_status status = ops_is_across_signs(dtype, a, b)
                                 ? find_across_signs(result, a, b, invert, &scope)
                                 : find_members(result, a, b, invert, dtype, &scope);
    core_scope_end(&scope);
    return ops_finish("isin", status, result, NULL);
}

/* A sorted array as runs of equal elements. Members are NULL after a failure. */
typedef struct {
    const char *function;
    tn_scope scope;
    tn_array *sorted, *order;
    tn_array *begins; /* whether a run begins at each element */
    tn_array *starts; /* the positions where one does */
} runs;

static tn_status find_runs(runs *all, const tn_array *x, bool wants_order) {
    tn_scope *scope = &all->scope;
    if (ops_sort(all->function, &all->sorted, wants_order ? &all->order : NULL,
                 tn_defer(scope, ops_flatten(x)), false, scope))
        return core_failed();
    all->begins = tn_defer(scope, tn_ones(1, &x->size, TN_BOOL, x->device));
    const int64_t pairs = x->size - 1;
    if (!all->begins ||
        (pairs > 0 && tn_not_equal_into(tn_defer(scope, ops_narrowed(all->begins, 0, 1, pairs)),
                                        tn_defer(scope, ops_narrowed(all->sorted, 0, 1, pairs)),
                                        tn_defer(scope, ops_narrowed(all->sorted, 0, 0, pairs)))))
        return core_failed();
    all->starts = tn_defer(scope, ops_positions(all->function, all->begins));
    return ops_status(all->starts);
}

static tn_array *run_lengths(runs *all) {
    const tn_array *end = tn_defer(&all->scope, tn_scalar_int(all->sorted->size));
    return tn_diff(all->starts, 0, 1, tn_none(), end);
}

/* Each element's run, put back where the element came from. */
static tn_array *run_numbers(runs *all, const tn_array *x) {
    tn_array *numbers = tn_defer(&all->scope, tn_cumulative_sum(all->begins, 0, TN_INT64, false));
    tn_array *result =
        numbers ? core_array_new(all->function, x->ndim, core_shape(x), TN_INT64, NULL, x->device)
                : NULL;
    if (!result) return NULL;
    const tn_array *flat = tn_defer(&all->scope, ops_flatten(result));
    ops_selection selection;
    const bool failed = !flat ||
                        ops_map(all->function, SCALAR_OP_SUBTRACT, TN_INT64, numbers,
                                OPS_INPUTS(ops_array(numbers), ops_integer(1))) ||
                        ops_select_along(&selection, all->function, flat, all->order, 0, true) ||
                        ops_scatter(&selection, numbers);
    return ops_finish(all->function, failed, result, NULL);
}

enum { VALUES, INDICES, INVERSE, COUNTS, PART_COUNT };

/* Bit i of `wanted` is set if part i is; results[i] then receives it. */
static tn_status unique(const char *function, const tn_array *x, unsigned wanted,
                        tn_array **const results[PART_COUNT]) {
    if (ops_check(function, "x", x)) return core_failed();
    for (int part = 0; part < PART_COUNT; part++) {
        if (wanted >> part & 1 &&
            ops_check_pointer(function, "a pointer for a result", results[part]))
            return core_failed();
    }
    runs all = {.function = function};
    core_scope_begin(&all.scope);
    tn_array *made[PART_COUNT] = {NULL};
    bool failed = find_runs(&all, x, wanted & (1 << INDICES | 1 << INVERSE));
    for (int part = 0; !failed && part < PART_COUNT; part++) {
        if (!(wanted >> part & 1)) continue;
        if (part == VALUES || part == INDICES) {
            made[part] =
                ops_take_trusted(function, part == VALUES ? all.sorted : all.order, all.starts, 0);
        } else {
            made[part] = part == INVERSE ? run_numbers(&all, x) : run_lengths(&all);
        }
        failed = !made[part];
    }
    core_scope_end(&all.scope);
    for (int part = 0; part < PART_COUNT; part++) {
        if (failed) tn_release(made[part]);
        if (!failed && made[part]) *results[part] = made[part];
    }
    return failed ? core_failed() : TN_OK;
}

tn_array *tn_unique_values(const tn_array *x) {
    tn_array *values = NULL;
    return unique("unique_values", x, 1 << VALUES, (tn_array * *[PART_COUNT]){&values}) ? NULL
                                                                                        : values;
}

tn_status tn_unique_counts(tn_array **values, tn_array **counts, const tn_array *x) {
    return unique("unique_counts", x, 1 << VALUES | 1 << COUNTS,
                  (tn_array * *[]){values, NULL, NULL, counts});
}

tn_status tn_unique_inverse(tn_array **values, tn_array **inverse_indices, const tn_array *x) {
    return unique("unique_inverse", x, 1 << VALUES | 1 << INVERSE,
                  (tn_array * *[]){values, NULL, inverse_indices, NULL});
}

tn_status tn_unique_all(tn_array **values, tn_array **indices, tn_array **inverse_indices,
                        tn_array **counts, const tn_array *x) {
    return unique("unique_all", x, (1 << PART_COUNT) - 1,
                  (tn_array * *[]){values, indices, inverse_indices, counts});
}
