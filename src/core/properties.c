/* What a program can ask about an array. */
#include "core/array.h"
#include "core/error.h"
#include "core/recorder.h"

CORE_INLINE bool present(const char *function, const tn_array *x) {
    if (CORE_LIKELY(x && !(x->flags & CORE_NONE))) return true;
    core_check_array(function, "x", x);
    return false;
}

int tn_ndim(const tn_array *x) { return present("ndim", x) ? x->ndim : -1; }
const int64_t *tn_shape(const tn_array *x) { return present("shape", x) ? core_shape(x) : NULL; }
const int64_t *tn_strides(const tn_array *x) {
    return present("strides", x) ? core_strides(x) : NULL;
}
int64_t tn_size(const tn_array *x) { return present("size", x) ? x->size : -1; }
tn_dtype tn_dtype_of(const tn_array *x) {
    return present("dtype_of", x) ? x->dtype : TN_DEFAULT_DTYPE;
}
tn_device *tn_device_of(const tn_array *x) { return present("device_of", x) ? x->device : NULL; }

void *tn_data(const tn_array *x) {
    if (!present("data", x)) return NULL;
    if (x->flags & CORE_HOST) return core_check_expose("data", x) ? NULL : x->data;
    core_fail(TN_ERROR_DEVICE, "data: x is on %s, not on the CPU; use tn_to_host or tn_memory_of",
              x->device->name);
    return NULL;
}
