/* Telling an operation in place from an overlap that needs a copy. */
#include "plan/overlap.h"

bool plan_coincide(const tn_array *out, const tn_array *x) {
    if (out->data != x->data || out->size != x->size ||
        core_item_size(out->dtype) != core_item_size(x->dtype))
        return false;
    for (int from_end = 1; from_end <= out->ndim; from_end++) {
        const int axis = out->ndim - from_end, theirs = x->ndim - from_end;
        if (core_shape(out)[axis] == 1) continue;
        if (theirs < 0 || core_shape(x)[theirs] != core_shape(out)[axis] ||
            core_strides(x)[theirs] != core_strides(out)[axis])
            return false;
    }
    return true;
}
