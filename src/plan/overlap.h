/* Whether arrays share memory, judged by the range of addresses that each spans. */
#ifndef TENON_PLAN_OVERLAP_H
#define TENON_PLAN_OVERLAP_H

#include "core/array.h"

/* [low, high); both 0 for an empty array. */
typedef struct {
    uintptr_t low, high;
} plan_span;

static inline plan_span plan_span_of(const tn_array *x) {
    if (x->size == 0) return (plan_span){0, 0};
    const int64_t item = core_item_size(x->dtype);
    int64_t low = 0, high = x->size;
    if (!(x->flags & CORE_DENSE)) {
        high = 1;
        for (int axis = 0; axis < x->ndim; axis++) {
            const int64_t reach = (core_shape(x)[axis] - 1) * core_strides(x)[axis];
            *(reach < 0 ? &low : &high) += reach;
        }
    }
    return (plan_span){(uintptr_t)(x->data + low * item), (uintptr_t)(x->data + high * item)};
}

static inline bool plan_spans_meet(plan_span a, plan_span b) {
    return a.low < b.high && b.low < a.high;
}

static inline bool plan_overlap(const tn_array *a, const tn_array *b) {
    return a->device == b->device && plan_spans_meet(plan_span_of(a), plan_span_of(b));
}

/* Whether x, broadcast to out's shape, puts each index where out does, in elements of one size. */
bool plan_coincide(const tn_array *out, const tn_array *x);

/* Whether an operation that reads x[i] and then writes out[i] could read what it has written. */
static inline bool plan_hazard(const tn_array *out, const tn_array *x) {
    return plan_overlap(out, x) && !plan_coincide(out, x);
}

#endif
