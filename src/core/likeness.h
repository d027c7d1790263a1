/* Working out an array's likeness, which core/header.h describes, from the rest of its header. */
#ifndef TENON_CORE_LIKENESS_H
#define TENON_CORE_LIKENESS_H

#include "core/header.h"
#include "core/loops.h"

/* With CORE_LOOP_LIMIT elements, more could overflow the code. */
enum { CORE_MOST_CODED_AXES = 26 };

/* After a leading 1, each extent of n bits is written in 2n - 1, so no two shapes give one code. */
CORE_INLINE uint64_t core_code_with(uint64_t code, uint64_t extent) {
    return code << (2 * (63 - __builtin_clzll(extent)) + 1) | extent;
}

CORE_INLINE uint64_t core_likeness_from(uint64_t code, unsigned flags, tn_dtype dtype) {
    return code << CORE_LIKENESS_SHAPE_SHIFT |
           (uint64_t)(flags & CORE_DENSE) << CORE_LIKENESS_ORDER_SHIFT | (uint64_t)dtype;
}

CORE_INLINE uint64_t core_likeness_of(const tn_array *x) {
    if (!(x->flags & CORE_HOST) || !(x->flags & CORE_DENSE) || x->size == 0 ||
        x->size > CORE_LOOP_LIMIT || x->ndim > CORE_MOST_CODED_AXES)
        return 0;
    uint64_t code = 1;
    for (int axis = 0; axis < x->ndim; axis++) code = core_code_with(code, (uint64_t)x->dims[axis]);
    return core_likeness_from(code, x->flags, x->dtype);
}

#endif
