/* Sorting and searching, for the operations that are built on them. */
#ifndef TENON_OPS_SORT_SORT_H
#define TENON_OPS_SORT_SORT_H

#include "core/scope.h"
#include "ops/common/result.h"

/* Sorts x along its last axis into new row-major arrays, which the scope holds. Either of values
 * and indices may be NULL. x may be NULL. */
tn_status ops_sort(const char *function, tn_array **values, tn_array **indices, const tn_array *x,
                   bool descending, tn_scope *scope);

/* For each of values, how many elements of the 1-d `sorted` come before it, as a row-major array.
 * Both are cast to dtype and taken to the device first. Either may be NULL. */
tn_array *ops_search(const char *function, const tn_array *sorted, const tn_array *values,
                     bool right, tn_dtype dtype, tn_device *device);

/* Whether two integer arrays promote to this floating dtype, as a signed one and a uint64 do. */
static inline bool ops_is_across_signs(tn_dtype promoted, const tn_array *a, const tn_array *b) {
    return core_is_floating(promoted) && !core_is_floating(a->dtype) && !core_is_floating(b->dtype);
}

#endif
