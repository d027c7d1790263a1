/* Weak scalars. */
#include "ops/common/shortcut.h"

#include <string.h>

CORE_INLINE tn_array *weak(tn_dtype dtype, const void *value, size_t bytes) {
    if (!tn_cpu()) return NULL;
    tn_array *x = ops_try_point(dtype);
    if (!x) x = core_array_new("scalar", 0, NULL, dtype, NULL, &core_host);
    if (!x) return NULL;
    x->flags |= CORE_WEAK | CORE_READ_ONLY;
    memcpy(x->data, value, bytes);
    return x;
}

tn_array *tn_scalar(double value) { return weak(TN_FLOAT64, &value, sizeof value); }
tn_array *tn_scalar_bool(bool value) { return weak(TN_BOOL, &value, sizeof value); }
tn_array *tn_scalar_int(int64_t value) { return weak(TN_INT64, &value, sizeof value); }
tn_array *tn_scalar_uint(uint64_t value) { return weak(TN_UINT64, &value, sizeof value); }

tn_array *tn_scalar_complex(double real, double imag) {
    const double parts[2] = {real, imag};
    return weak(TN_COMPLEX128, parts, sizeof parts);
}
