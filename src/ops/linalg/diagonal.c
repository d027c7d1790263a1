/* The diagonals of matrices, and their sums. */
#include "ops/reduce/fold.h"

static tn_array *diagonal(const char *function, const tn_array *x, int64_t offset) {
    if (ops_check_matrices(function, "x", x)) return NULL;
    core_layout layout;
    core_layout_of(&layout, x);
    const int row = --layout.ndim - 1, column = row + 1;
    const int64_t rows = layout.shape[row] + core_min(offset, 0);
    const int64_t columns = layout.shape[column] - core_max(offset, 0);
    const int64_t length = core_max(core_min(rows, columns), 0);
    if (length > 0 && x->size > 0) {
        const int64_t first =
            offset < 0 ? -offset * layout.strides[row] : offset * layout.strides[column];
        layout.data += first * core_item_size(x->dtype);
    }
    layout.shape[row] = length;
    layout.strides[row] = length > 1 ? layout.strides[row] + layout.strides[column] : 1;
    tn_array *view = core_view(x, &layout);
    if (view) view->flags |= CORE_READ_ONLY;
    return view;
}

tn_array *tn_linalg_diagonal(const tn_array *x, int64_t offset) {
    return diagonal("diagonal", x, offset);
}

tn_array *tn_linalg_trace(const tn_array *x, int64_t offset, tn_dtype dtype) {
    tn_array *terms = diagonal("trace", x, offset), *sum = NULL;
    if (terms) dtype = ops_accumulator("trace", x, dtype, NULL);
    if (terms && dtype) sum = tn_sum(terms, TN_AXES(-1), dtype, false);
    tn_release(terms);
    return sum;
}
