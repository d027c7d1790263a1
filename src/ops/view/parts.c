/* Views of the real and the imaginary parts of an array. */
#include "ops/common/check.h"

/* Part 0 is the real one. */
static tn_array *part_of(const tn_array *x, int part) {
    core_layout layout;
    core_layout_of(&layout, x);
    if (core_is_complex(x->dtype) && x->size > 0) {
        layout.data += part * core_item_size(x->dtype) / 2;
        /* Along an extent of 1 a stride may be anything, even too large to double. */
        for (int axis = 0; axis < x->ndim; axis++)
            layout.strides[axis] = (int64_t)(2 * (uint64_t)layout.strides[axis]);
    }
    layout.dtype = core_real_dtype(x->dtype);
    return core_view(x, &layout);
}

tn_array *tn_real_view(const tn_array *x) {
    return ops_check("real_view", "x", x) ? NULL : part_of(x, 0);
}

tn_array *tn_imag_view(const tn_array *x) {
    if (ops_check("imag_view", "x", x)) return NULL;
    if (core_is_complex(x->dtype)) return part_of(x, 1);
    tn_array *zero = tn_zeros(0, NULL, x->dtype, x->device);
    tn_array *zeros = tn_broadcast_to(zero, x->ndim, core_shape(x));
    tn_release(zero);
    return zeros;
}
