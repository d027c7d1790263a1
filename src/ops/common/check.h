/* The checks that operations share. Each records its failure under the given function's name. */
#ifndef TENON_OPS_COMMON_CHECK_H
#define TENON_OPS_COMMON_CHECK_H

#include "core/array.h"
#include "core/error.h"

#include <inttypes.h>

/* Records a failure, and is the NULL that an operation returns for it. */
#define ops_refuse(status, ...)                                                                    \
    (core_record(status, TN_CAUSE_OTHER, 0, __VA_ARGS__), (tn_array *)NULL)

#define OPS_SHAPE(x) core_shape_text((x)->ndim, core_shape(x)).text

/* Every kind but the complex one. */
enum { OPS_ORDERED = TN_KIND_BOOL | TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING };

/* Bit i stands for axis i. */
typedef uint32_t ops_axis_set;

static inline bool ops_has_axis(ops_axis_set set, int axis) { return set >> axis & 1; }
static inline bool ops_is_none(const tn_array *x) { return x && x->flags & CORE_NONE; }
static inline bool ops_is_weak(const tn_array *x) { return x->flags & CORE_WEAK; }

static inline tn_status ops_check(const char *function, const char *argument, const tn_array *x) {
    if (CORE_LIKELY(x && !(x->flags & CORE_NONE))) return TN_OK;
    return core_failure(core_check_array(function, argument, x));
}

static inline tn_status ops_check_pointer(const char *function, const char *argument,
                                          const void *pointer) {
    return pointer ? TN_OK : core_fail(TN_ERROR_VALUE, "%s: %s is NULL", function, argument);
}

static inline tn_status ops_check_device(const char *function, const tn_device *device) {
    return device ? TN_OK : core_failure(core_fail_null(function, "device"));
}

/* Brings *axis into [0, ndim). */
tn_status ops_check_axis(const char *function, int *axis, int ndim);
/* count -1 is every axis. `resolved`, if not NULL, gets the axes in their order. */
tn_status ops_check_axes(const char *function, int count, const int *axes, int ndim,
                         ops_axis_set *set, int *resolved);
/* That the list exists, and holds arrays. */
tn_status ops_check_list(const char *function, const char *argument, size_t count,
                         tn_array *const *arrays);
/* That x is 0-d. */
tn_status ops_check_scalar(const char *function, const char *argument, const tn_array *x);
/* That x, which has been checked, has one axis. */
tn_status ops_check_vector(const char *function, const char *argument, const tn_array *x);
/* That x has two axes or more. */
tn_status ops_check_matrices(const char *function, const char *argument, const tn_array *x);
tn_status ops_check_kind(const char *function, const char *argument, tn_dtype dtype, tn_kind kinds);
tn_status ops_check_writable(const char *function, const char *argument, const tn_array *out);
/* That an output of dtype `to` may take a result of dtype `from`. */
tn_status ops_check_store(const char *function, const char *argument, tn_dtype from, tn_dtype to);
/* That an explicit cast of x is allowed, and that x, if it is a weak integer, fits. */
tn_status ops_check_cast(const char *function, const tn_array *x, tn_dtype dtype);
/* Only the second of those. */
tn_status ops_check_fits(const char *function, const tn_array *x, tn_dtype dtype);

/* What a set of operands has in common. Start from {0}. */
typedef struct {
    tn_device *device;            /* of those that are not weak; NULL if all are */
    const char *first;            /* the argument that set it */
    uint32_t dtypes, weak_dtypes; /* bit d for dtype d */
} ops_operands;

static inline void ops_note_dtype(ops_operands *operands, const tn_array *x) {
    *(ops_is_weak(x) ? &operands->weak_dtypes : &operands->dtypes) |= 1U << x->dtype;
}

/* Checks x, and that it is on the device of the others. */
tn_status ops_add_operand(const char *function, ops_operands *operands, const char *argument,
                          const tn_array *x);
/* Where the work is done: with the operands, else with out, which may be NULL, else on the CPU. */
tn_device *ops_device(const ops_operands *operands, const tn_array *out);
tn_dtype ops_promoted(const ops_operands *operands, const tn_device *device);
/* dtype if it is floating, or else the device's default real one. */
static inline tn_dtype ops_floating(tn_dtype dtype, const tn_device *device) {
    return core_is_floating(dtype) ? dtype : core_device_dtype(device, TN_FLOAT64);
}

/* A shape as a value. */
typedef struct {
    int ndim;
    int64_t extents[TN_MAX_DIMS];
} ops_shape;

static inline void ops_shape_of(ops_shape *shape, const tn_array *x) {
    shape->ndim = x->ndim;
    for (int axis = 0; axis < x->ndim; axis++) shape->extents[axis] = core_shape(x)[axis];
}

static inline bool ops_has_shape(const tn_array *x, int ndim, const int64_t *extents) {
    bool same = x->ndim == ndim;
    for (int axis = 0; same && axis < ndim; axis++) same = core_shape(x)[axis] == extents[axis];
    return same;
}

/* Widens `shape` to take in another. */
tn_status ops_broadcast(const char *function, ops_shape *shape, const char *argument, int ndim,
                        const int64_t *extents);
bool ops_broadcasts_to(int ndim, const int64_t *extents, int to_ndim, const int64_t *to);
tn_status ops_check_broadcasts_to(const char *function, const char *argument, const tn_array *x,
                                  int ndim, const int64_t *extents);

/* The strides of x's first `ndim` axes, broadcast to `to_ndim` axes. x is not read if ndim is 0. */
static inline void ops_broadcast_strides(int64_t *to, int to_ndim, const tn_array *x, int ndim) {
    for (int axis = 0, from = ndim - to_ndim; axis < to_ndim; axis++, from++)
        to[axis] = from >= 0 && core_shape(x)[from] != 1 ? core_strides(x)[from] : 0;
}

#endif
