/* Where an operation's result goes.
 *
 * One function serves an operation and its _into twin. It takes `out`, which is NULL for the plain
 * form, gets a target from ops_target, writes it, and returns what ops_finish gives. */
#ifndef TENON_OPS_COMMON_RESULT_H
#define TENON_OPS_COMMON_RESULT_H

#include "ops/common/check.h"

/* A result's axes from outermost to innermost in memory. */
typedef struct {
    bool found; /* otherwise the result is row-major */
    int axes[TN_MAX_DIMS];
} ops_order;

/* Takes the order of these strides, unless one has been found or they have none. They are aligned
 * with the last of the result's `ndim` axes. Axes of extent 1 or stride 0 say nothing: they keep
 * their places, unless `by_family` is set and the others are column-major. */
void ops_order_from(ops_order *order, int ndim, int count, const int64_t *shape,
                    const int64_t *strides, bool by_family);

static inline void ops_order_like(ops_order *order, int ndim, const tn_array *x) {
    if (x->ndim > 1) ops_order_from(order, ndim, x->ndim, core_shape(x), core_strides(x), false);
}

static inline const int *ops_order_axes(const ops_order *order) {
    return order->found ? order->axes : NULL;
}

/* A new dense array in x's layout, of x's shape or another of as many axes. */
tn_array *ops_new_shaped_like(const char *function, const tn_array *x, const int64_t *shape,
                              tn_dtype dtype, tn_device *device);

static inline tn_array *ops_new_like(const char *function, const tn_array *x, tn_dtype dtype,
                                     tn_device *device) {
    return ops_new_shaped_like(function, x, core_shape(x), dtype, device);
}

/* That out is writable, is on the device (if that is not NULL), has the shape and takes dtype. */
tn_status ops_check_out(const char *function, const tn_array *out, const ops_shape *shape,
                        tn_dtype dtype, const tn_device *device);

/* The array to write: out, once checked, or a new one if there is no out or if `indirect` says that
 * out cannot be written directly. */
tn_array *ops_target(const char *function, tn_array *out, const ops_shape *shape, tn_dtype dtype,
                     const ops_order *order, tn_device *device, bool indirect);

/* Whether a result computed in float32 would miss its rounding to 16 bits on the way into out. */
static inline bool ops_needs_rounding(tn_dtype dtype, const tn_array *out) {
    return core_is_half(dtype) && out && out->dtype != dtype;
}

/* The new array, or out (with no reference added), or NULL if writing the target failed. */
tn_array *ops_finish(const char *function, bool failed, tn_array *target, tn_array *out);

static inline tn_status ops_status(const tn_array *result) {
    return result ? TN_OK : core_failed();
}

/* The body of an _into twin. A NULL out is an earlier failure, and must not reach `call`. */
#define OPS_INTO(function, out, call)                                                              \
    (ops_check(function, "out", out) ? core_failed() : ops_status(call))

/* Makes result `index` of a function that has several. */
typedef tn_array *ops_maker(void *context, size_t index);
/* Fills `results` with all of them, or leaves it as it was. */
tn_status ops_make_all(const char *function, tn_array **results, size_t count, ops_maker *make,
                       void *context);

#endif
