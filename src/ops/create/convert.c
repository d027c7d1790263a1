/* The public functions that give an array's values to another: copies, casts and assignment. */
#include "ops/common/assign.h"
#include "ops/common/shortcut.h"

CORE_INLINE core_map_loop *copy_loop(const tn_array *x) {
    return core_loops.map[SCALAR_OP_COPY][ops_small_dtype(x)];
}

/* A copy in x's own dtype, layout and device, or NULL if there is no shortcut to one. */
CORE_INLINE tn_array *try_clone(const tn_array *x) {
    core_map_loop *loop = copy_loop(x);
    tn_array *result = loop ? core_array_try_like(x, x->dtype) : NULL;
    if (result) loop(result->data, x->data, NULL, x->size, CORE_NO_CONSTANT);
    return result;
}

static CORE_NOINLINE tn_status assign(tn_array *out, const tn_array *x) {
    if (ops_check("assign", "x", x) || ops_check_writable("assign", "out", out) ||
        ops_check_broadcasts_to("assign", "x", x, out->ndim, core_shape(out)) ||
        ops_check_cast("assign", x, out->dtype))
        return core_failed();
    return ops_assign("assign", out, x);
}

tn_status tn_assign(tn_array *out, const tn_array *x) {
    core_map_loop *loop = copy_loop(x);
    if (CORE_UNLIKELY(!loop) || CORE_UNLIKELY(!out) || !ops_takes(out, x, 0)) return assign(out, x);
    if (CORE_LIKELY(out->data != x->data))
        loop(out->data, x->data, NULL, x->size, CORE_NO_CONSTANT);
    return TN_OK;
}

tn_array *tn_copy(const tn_array *x, tn_order order) {
    if (ops_check("copy", "x", x)) return NULL;
    tn_array *result = ops_is_in_order(x, order) ? try_clone(x) : NULL;
    return result ? result : ops_copy_in_order("copy", x, order);
}

static tn_array *cast(const char *function, const tn_array *x, tn_dtype dtype, tn_device *device) {
    if (ops_check_cast(function, x, dtype)) return NULL;
    tn_array *result = dtype == x->dtype && device == x->device ? try_clone(x) : NULL;
    return result ? result : ops_copy(function, x, dtype, device);
}

/* A weak scalar's dtype is a default, and so follows the device. */
static tn_dtype own_dtype(const tn_array *x, const tn_device *device) {
    return ops_is_weak(x) ? core_device_dtype(device, x->dtype) : x->dtype;
}

tn_array *tn_astype(const tn_array *x, tn_dtype dtype) {
    return ops_check("astype", "x", x) ? NULL
                                       : cast("astype", x, dtype ? dtype : x->dtype, x->device);
}

tn_array *tn_to_device(const tn_array *x, tn_device *device) {
    if (ops_check("to_device", "x", x) || ops_check_device("to_device", device)) return NULL;
    return cast("to_device", x, own_dtype(x, device), device);
}

tn_array *tn_asarray(const tn_array *x, tn_dtype dtype, tn_device *device, tn_copying copy) {
    if (ops_check("asarray", "x", x) || ops_check_device("asarray", device)) return NULL;
    if (copy < TN_COPY_IF_NEEDED || copy > TN_COPY_NEVER)
        return ops_refuse(TN_ERROR_VALUE, "asarray: %d is not a value of copy", copy);
    if (!dtype) dtype = own_dtype(x, device);
    if (core_check_dtype("asarray", dtype)) return NULL;
    if (copy != TN_COPY_ALWAYS && dtype == x->dtype && device == x->device && !ops_is_weak(x))
        return tn_retain(x);
    if (copy == TN_COPY_NEVER) {
        return ops_refuse(TN_ERROR_VALUE,
                          "asarray: %s%s on %s cannot become %s on %s without a copy",
                          ops_is_weak(x) ? "a scalar of " : "", core_dtype_name(x->dtype),
                          x->device->name, core_dtype_name(dtype), device->name);
    }
    return cast("asarray", x, dtype, device);
}
