/* The public functions that copy: casts, assignment, and the way to and from host memory. */
#include "ops/move.h"
#include "ops/shortcut.h"

#include <string.h>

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

static tn_array *copy_in_order(const char *function, const tn_array *x, tn_order order) {
    return ops_filled(
        function, core_array_in_order(function, x->ndim, core_shape(x), x->dtype, order, x->device),
        x);
}

static bool is_in_order(const tn_array *x, tn_order order) {
    return (order == TN_ROW_MAJOR && x->flags & CORE_ROW_MAJOR) ||
           (order == TN_COLUMN_MAJOR && x->flags & CORE_COLUMN_MAJOR);
}

tn_array *tn_copy(const tn_array *x, tn_order order) {
    if (ops_check("copy", "x", x)) return NULL;
    tn_array *result = is_in_order(x, order) ? try_clone(x) : NULL;
    return result ? result : copy_in_order("copy", x, order);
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

/* Copies the bytes of a dense x, which has some, to or from the program's memory. As bytes they
 * need no alignment. */
static tn_status exchange(const char *function, const void *data, const tn_array *x, bool to_host) {
    const int64_t count = x->size * core_item_size(x->dtype);
    if (ops_small_dtype(x)) {
        memmove(to_host ? (void *)data : x->data, to_host ? x->data : data, (size_t)count);
        return TN_OK;
    }
    const tn_memory memory = {.struct_size = sizeof memory,
                              .device = &core_host,
                              .handle = (void *)data,
                              .bytes = (size_t)count};
    tn_array *theirs = tn_wrap(&memory, 1, &count, NULL, TN_UINT8);
    tn_array *ours =
        theirs ? core_view(x, &(core_layout){x->data, TN_UINT8, 1, {count}, {1}}) : NULL;
    const tn_status status =
        ours ? ops_assign(function, to_host ? theirs : ours, to_host ? ours : theirs)
             : core_failed();
    tn_release(ours);
    tn_release(theirs);
    return status;
}

tn_array *tn_from_host(const void *data, int ndim, const int64_t *shape, tn_dtype dtype,
                       tn_order order, tn_device *device) {
    tn_array *result = core_array_in_order("from_host", ndim, shape, dtype, order, device);
    if (!result || result->size == 0) return result;
    return ops_finish("from_host",
                      ops_check_pointer("from_host", "data", data) ||
                          exchange("from_host", data, result, false),
                      result, NULL);
}

tn_status tn_to_host(void *data, size_t bytes, const tn_array *x, tn_order order) {
    if (ops_check("to_host", "x", x)) return core_failed();
    const int64_t needed = x->size * core_item_size(x->dtype);
    if (bytes < (size_t)needed)
        return core_fail(TN_ERROR_VALUE,
                         "to_host: there is room for %zu bytes, but shape %s of %s needs %" PRId64,
                         bytes, OPS_SHAPE(x), core_dtype_name(x->dtype), needed);
    if (needed == 0) return TN_OK;
    if (ops_check_pointer("to_host", "data", data)) return core_failed();
    if (is_in_order(x, order)) return exchange("to_host", data, x, true);
    tn_array *ordered = copy_in_order("to_host", x, order);
    const tn_status status = ordered ? exchange("to_host", data, ordered, true) : core_failed();
    tn_release(ordered);
    return status;
}

tn_status tn_item(double *value, const tn_array *x) {
    if (ops_check("item", "x", x) || ops_check_pointer("item", "value", value) ||
        ops_check_kind("item", "x", x->dtype, OPS_ORDERED))
        return core_failed();
    if (x->size != 1)
        return core_fail(TN_ERROR_SHAPE, "item: x has shape %s, but must have one element",
                         OPS_SHAPE(x));
    scalar_value element;
    if (ops_read(&element, TN_FLOAT64, x)) return core_failed();
    *value = element.f64;
    return TN_OK;
}
