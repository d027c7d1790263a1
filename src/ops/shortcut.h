/* The tests by which a small call on the CPU goes straight to its loop: no plan, no lock and no
 * malloc. Whatever fails them takes the general way, which also finds every error. */
#ifndef TENON_OPS_SHORTCUT_H
#define TENON_OPS_SHORTCUT_H

#include "core/header.h"
#include "core/loops.h"
#include "core/settings.h"

/* Dense, on the CPU, not empty, and too small for threads. */
CORE_INLINE bool ops_is_small(const tn_array *x) {
    const int64_t limit = atomic_load_explicit(&core_shortcut_limit, memory_order_relaxed);
    return x->flags & CORE_HOST && x->flags & CORE_DENSE && (uint64_t)x->size - 1 < (uint64_t)limit;
}

/* Whether y is on the CPU with the shape and layout of a small x. */
CORE_INLINE bool ops_matches(const tn_array *x, const tn_array *y) {
    if (!(y->flags & CORE_HOST) || !(x->flags & y->flags & CORE_DENSE)) return false;
    if (x->ndim != y->ndim || x->size != y->size) return false;
    for (int axis = 1; axis < x->ndim; axis++) {
        if (core_shape(x)[axis] != core_shape(y)[axis]) return false;
    }
    return true;
}

/* Whether a matching out is x itself or is disjoint from it. */
CORE_INLINE bool ops_in_step(const tn_array *out, const tn_array *x) {
    const uintptr_t to = (uintptr_t)out->data, from = (uintptr_t)x->data;
    if (to == from) return out->dtype == x->dtype;
    if (to > from) return to - from >= (uintptr_t)(x->size * core_item_size(x->dtype));
    return from - to >= (uintptr_t)(out->size * core_item_size(out->dtype));
}

/* Whether a loop over a small x may write its results of dtype into out. */
CORE_INLINE bool ops_takes(const tn_array *out, const tn_array *x, tn_dtype dtype) {
    return out->dtype == dtype && !(out->flags & CORE_UNWRITABLE) &&
           (out == x || (ops_matches(x, out) && ops_in_step(out, x)));
}

/* A new 0-d CPU array, or NULL, which is no failure. */
CORE_INLINE tn_array *ops_try_point(tn_dtype dtype) {
    static const tn_array point = {.flags = CORE_DENSE, .size = 1};
    return core_array_try_like(&point, dtype);
}

#endif
