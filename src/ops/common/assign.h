/* Copying elements within and between devices. The arguments have been checked. */
#ifndef TENON_OPS_COMMON_ASSIGN_H
#define TENON_OPS_COMMON_ASSIGN_H

#include "ops/common/result.h"
#include "scalar/value.h"

/* out = x, broadcast and cast, on any two devices. */
tn_status ops_assign(const char *function, tn_array *out, const tn_array *x);
/* A new result, which may be NULL, with x assigned to it. */
tn_array *ops_filled(const char *function, tn_array *result, const tn_array *x);
/* A new array with x's values and layout. */
tn_array *ops_copy(const char *function, const tn_array *x, tn_dtype dtype, tn_device *device);
tn_array *ops_copy_in_order(const char *function, const tn_array *x, tn_order order);
/* A reference to x if it has the dtype and the device and is not weak; otherwise such a copy. */
tn_array *ops_convert(const char *function, const tn_array *x, tn_dtype dtype, tn_device *device);
/* Likewise, and row-major. */
tn_array *ops_contiguous(const char *function, const tn_array *x, tn_dtype dtype,
                         tn_device *device);
/* x's elements in row-major order along one axis: a view where the strides allow. x may be NULL. */
tn_array *ops_flatten(const tn_array *x);
/* x's first element, cast to dtype. On a GPU this waits. */
tn_status ops_read(const char *function, scalar_value *value, tn_dtype dtype, const tn_array *x);

static inline bool ops_is_in_order(const tn_array *x, tn_order order) {
    return (order == TN_ROW_MAJOR && x->flags & CORE_ROW_MAJOR) ||
           (order == TN_COLUMN_MAJOR && x->flags & CORE_COLUMN_MAJOR);
}

#endif
