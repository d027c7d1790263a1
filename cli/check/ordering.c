/* The families that move elements by their values: indexing and sorting. */
#include "check/check.h"

static tn_array *flat(const check_inputs *in, const tn_array *x) {
    return KEEP(tn_reshape(x, TN_DIMS(-1)));
}

/* Each of 0 to count - 1 once, far from its neighbours. The CPU makes them, so that a fault in
 * another family does not show here. */
static tn_array *shuffled(const check_inputs *in, int64_t count) {
    const int64_t prime = 2147483647;
    tn_array *indices = KEEP(tn_empty(TN_DIMS(count), TN_INT64, TN_ROW_MAJOR, tn_cpu()));
    int64_t *values = tn_data(indices);
    for (int64_t i = 0; values && i < count; i++) values[i] = i * prime % count;
    return KEEP(tn_to_device(indices, in->device));
}

/* ---- Indexing */

static tn_array *take(const check_inputs *in) {
    return tn_take(in->x, shuffled(in, in->rows * in->columns), TN_FLAT);
}

static tn_array *take_rows(const check_inputs *in) {
    return tn_take(in->x, shuffled(in, in->rows), 0);
}

static tn_array *put_rows(const check_inputs *in) {
    const tn_index rows = {.kind = TN_INDEX_ARRAY, .array = shuffled(in, in->rows)};
    return tn_setitem(in->x, 1, &rows, in->y) ? NULL : tn_retain(in->x);
}

static tn_array *mask(const check_inputs *in) {
    const tn_index lesser = {.kind = TN_INDEX_ARRAY, .array = KEEP(tn_less(in->x, in->y))};
    return tn_getitem(in->x, 1, &lesser);
}

static tn_array *nonzero(const check_inputs *in) {
    tn_array *indices[2];
    if (tn_nonzero(indices, in->x)) return NULL;
    return tn_stack(TN_ARRAYS(KEEP(indices[0]), KEEP(indices[1])), 0);
}

static const check_case indexing[] = {{"take", take, U8 | F32, 0},
                                      {"take rows", take_rows, F32, 0},
                                      {"assign to rows", put_rows, F32, 0},
                                      {"mask", mask, F32, 0},
                                      {"nonzero", nonzero, B8, 0}};

const check_family check_indexing = CHECK_FAMILY("indexing", indexing);

/* ---- Sorting */

static tn_array *sort_all(const check_inputs *in) {
    return tn_sort(flat(in, in->x), 0, false, true);
}

/* Whole numbers tie often, which shows whether the sort is stable. */
static tn_array *argsort_rows(const check_inputs *in) { return tn_argsort(in->x, 1, true, true); }

static tn_array *search(const check_inputs *in) {
    tn_array *sorted = KEEP(tn_sort(KEEP(tn_select(in->y, 0, 0)), 0, false, true));
    return tn_searchsorted(sorted, in->x, TN_SIDE_RIGHT, tn_none());
}

static tn_array *count_distinct(const check_inputs *in) {
    tn_array *values, *counts;
    if (tn_unique_counts(&values, &counts, in->x)) return NULL;
    tn_release(values);
    return counts;
}

static const check_case sorting[] = {{"sort", sort_all, I64 | F32, 0},
                                     {"argsort of rows", argsort_rows, F32, 0},
                                     {"searchsorted", search, F32, 0},
                                     {"unique_counts", count_distinct, F32, 0}};

const check_family check_sorting = CHECK_FAMILY("sorting", sorting);
