/* Laying out an array's block: the header, then its elements or the record of other memory. */
#ifndef TENON_CORE_HEADER_H
#define TENON_CORE_HEADER_H

#include "core/array.h"
#include "core/cache.h"

static inline size_t core_header_bytes(int ndim) {
    return sizeof(tn_array) + 2 * (size_t)ndim * sizeof(int64_t);
}

/* Elements start on a cache line. */
static inline size_t core_elements_offset(int ndim) {
    return (core_header_bytes(ndim) + CORE_CACHE_LINE - 1) & ~(size_t)(CORE_CACHE_LINE - 1);
}

/* A small dense CPU array's `likeness` packs its dtype, order and shape, so that one comparison
 * tells whether two are alike. Any other array's is 0. */
enum { CORE_LIKENESS_DTYPE = 15, CORE_LIKENESS_ORDER_SHIFT = 4, CORE_LIKENESS_SHAPE_SHIFT = 6 };
/* Of a 0-d array, without its dtype. */
enum {
    CORE_POINT_LIKENESS = 1 << CORE_LIKENESS_SHAPE_SHIFT | CORE_DENSE << CORE_LIKENESS_ORDER_SHIFT
};

static inline uint64_t core_likeness_with(uint64_t likeness, tn_dtype dtype) {
    return (likeness & ~(uint64_t)CORE_LIKENESS_DTYPE) | (uint64_t)dtype;
}

/* The bytes of the elements. */
static inline size_t core_bytes(const tn_array *x) {
    return (size_t)(x->size * core_item_size(x->dtype));
}

/* A new CPU array with the shape and strides of an x that has a likeness, if this thread has a
 * block for it at hand; otherwise NULL, which is no failure. */
CORE_INLINE tn_array *core_array_try_like(const tn_array *x, tn_dtype dtype) {
    const int ndim = x->ndim;
    const size_t offset = core_elements_offset(ndim),
                 bytes = (size_t)(x->size * core_item_size(dtype));
    const unsigned size_class = core_class_of(offset + bytes);
    tn_array *result = core_cache_try(size_class, bytes);
    if (CORE_UNLIKELY(!result)) return NULL;
    atomic_init(&result->references, 1);
    result->dtype = (uint8_t)dtype;
    result->ndim = (uint8_t)ndim;
    result->flags = (x->flags & CORE_DENSE) | CORE_HOST;
    result->block_class = (uint8_t)size_class;
    result->device = &core_host;
    result->data = (char *)result + offset;
    result->size = x->size;
    result->owner = NULL;
    result->likeness = core_likeness_with(x->likeness, dtype);
    for (ptrdiff_t i = 0; i < ndim; i++) {
        __builtin_memcpy(result->dims + 2 * i, x->dims + 2 * i, 2 * sizeof(int64_t));
        __asm__("" ::: "memory"); /* or the loop becomes a call to memcpy, which costs more */
    }
    return result;
}

/* A header of one reference for a layout, with room for a core_memory if `external`. Sets all but
 * the owner's and the memory's part. Records a failure. */
tn_array *core_header_new(const core_layout *layout, tn_device *device, bool external);
/* Gives back a header that nothing has been attached to. */
void core_header_free(tn_array *x);

static inline core_memory *core_header_memory(tn_array *x) {
    return (core_memory *)(x->dims + 2 * (ptrdiff_t)x->ndim);
}

/* Whether two indices may name one element. It errs towards yes. */
bool core_may_self_overlap(const core_layout *layout);

#endif
