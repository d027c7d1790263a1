/* The array header, and making arrays and views. A CPU array's header and elements are one block.
 */
#ifndef TENON_CORE_ARRAY_H
#define TENON_CORE_ARRAY_H

#include "core/device.h"
#include "core/dtype.h"

enum {
    /* Dense in that order. An array with at most one extent above 1, or none at all, may be both.
     */
    CORE_ROW_MAJOR = 1,
    CORE_COLUMN_MAJOR = 2,
    CORE_DENSE = CORE_ROW_MAJOR | CORE_COLUMN_MAJOR,
    CORE_READ_ONLY = 4,
    CORE_SELF_OVERLAP = 8, /* two indices may name one element */
    CORE_UNWRITABLE = CORE_READ_ONLY | CORE_SELF_OVERLAP,
    CORE_WEAK = 16,
    CORE_HOST = 32,
    CORE_EXTERNAL = 64, /* a core_memory follows the strides */
    CORE_NONE = 128     /* tn_none() */
};

/* Nothing but `references` changes once an array has been returned. */
struct tn_array {
    _Atomic uint32_t references;
    uint8_t dtype, ndim, flags, block_class;
    tn_device *device;
    char *data; /* the address of the first element */
    int64_t size;
    tn_array *owner;   /* of a view's memory; NULL if this is not a view */
    uint64_t likeness; /* see core/header.h */
    int64_t dims[];    /* the shape, then the strides */
};

static inline const int64_t *core_shape(const tn_array *x) { return x->dims; }
static inline const int64_t *core_strides(const tn_array *x) { return x->dims + x->ndim; }

/* An array's description as a value, for building views. */
typedef struct {
    char *data;
    tn_dtype dtype;
    int ndim;
    int64_t shape[TN_MAX_DIMS], strides[TN_MAX_DIMS];
} core_layout;

/* Fails for NULL (keeping an earlier record) and for tn_none(). */
tn_status core_check_array(const char *function, const char *argument, const tn_array *x);
/* Checks ndim and the extents, and that the elements and bytes can be counted. */
tn_status core_check_shape(const char *function, int ndim, const int64_t *shape, tn_dtype dtype,
                           int64_t *size);

/* A dense array whose elements are not set. `axes` lists the axes from outermost to innermost in
 * memory; NULL is row-major. Checks everything, and records a failure. */
tn_array *core_array_new(const char *function, int ndim, const int64_t *shape, tn_dtype dtype,
                         const int *axes, tn_device *device);
tn_array *core_array_in_order(const char *function, int ndim, const int64_t *shape, tn_dtype dtype,
                              tn_order order, tn_device *device);
/* Another with the dtype, shape, strides and device of x, whose elements have no gaps. */
tn_array *core_array_like(const char *function, const tn_array *x);

void core_layout_of(core_layout *layout, const tn_array *x);
/* A dense layout of a checked shape, with no data. `axes` is as for core_array_new. */
void core_layout_dense(core_layout *layout, int ndim, const int64_t *shape, tn_dtype dtype,
                       const int *axes);
/* A view of base's memory, which the layout must stay within. It inherits CORE_READ_ONLY. */
tn_array *core_view(const tn_array *base, const core_layout *layout);
/* A view of all of x, as weak and as writable, which is the root of the views that are made of it.
 * By that a recorder tells what comes from an argument. It carries a copy of x's core_memory. */
tn_array *core_proxy(const tn_array *x);

/* The array that a view of x holds on to. */
static inline tn_array *core_root(const tn_array *x) {
    return x->owner && !(x->flags & CORE_EXTERNAL) ? x->owner : (tn_array *)x;
}

/* The memory behind x, or NULL if its elements lie in a header's block. */
const core_memory *core_memory_of(const tn_array *x);

#endif
