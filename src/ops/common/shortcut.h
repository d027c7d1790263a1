/* The tests by which a small call on the CPU goes straight to its loop: no plan, no lock and no
 * malloc. Whatever fails them takes the general way, which also finds every error. */
#ifndef TENON_OPS_COMMON_SHORTCUT_H
#define TENON_OPS_COMMON_SHORTCUT_H

#include "core/header.h"
#include "core/loops.h"
#include "core/settings.h"

/* The dtype of an array that is dense, on the CPU, not empty and too small for threads. For any
 * other, and for NULL, it is 0, which has no loops. */
CORE_INLINE tn_dtype ops_small_dtype(const tn_array *x) {
    const int64_t limit = atomic_load_explicit(&core_shortcut_limit, memory_order_relaxed);
    if (CORE_UNLIKELY(!x) || CORE_UNLIKELY(x->size > limit)) return 0;
    return (tn_dtype)(x->likeness & CORE_LIKENESS_DTYPE);
}

/* Whether out coincides with an input or is disjoint from it. Both have the shape of a small x,
 * and the input has its dtype. */
CORE_INLINE bool ops_in_step(const tn_array *out, const tn_array *input, const tn_array *x,
                             bool same_dtype) {
    /* They meet exactly when -out_bytes < gap < bytes. Adding out_bytes - 1 moves that range to [0,
     * far - 1), and every other gap wraps or lies above it, so one unsigned comparison decides. */
    const uintptr_t gap = (uintptr_t)out->data - (uintptr_t)input->data;
    const size_t bytes = core_bytes(x), out_bytes = same_dtype ? bytes : core_bytes(out);
    const uintptr_t far = bytes + out_bytes;
    return CORE_LIKELY((gap == 0 && bytes == out_bytes ? far : gap + out_bytes - 1) >= far - 1);
}

/* Whether a loop over a small x may write its results into out. They have x's dtype if `dtype` is
 * 0. */
CORE_INLINE bool ops_takes(const tn_array *out, const tn_array *x, tn_dtype dtype) {
    return CORE_LIKELY(out->likeness ==
                       (dtype ? core_likeness_with(x->likeness, dtype) : x->likeness)) &&
           CORE_LIKELY(!(out->flags & CORE_UNWRITABLE)) && ops_in_step(out, x, x, !dtype);
}

/* A new 0-d CPU array, or NULL, which is no failure. */
CORE_INLINE tn_array *ops_try_point(tn_dtype dtype) {
    static const tn_array point = {.flags = CORE_DENSE, .size = 1, .likeness = CORE_POINT_LIKENESS};
    return core_array_try_like(&point, dtype);
}

#endif
