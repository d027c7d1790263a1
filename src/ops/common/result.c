/* A result's layout, and its way into the caller's hands. */
#include "ops/common/result.h"

#include "core/pool.h"
#include "ops/common/assign.h"

#include <string.h>

void ops_order_from(ops_order *order, int ndim, int count, const int64_t *shape,
                    const int64_t *strides, bool by_family) {
    if (order->found) return;
    int places[TN_MAX_DIMS], sorted[TN_MAX_DIMS], telling = 0;
    bool column_major = true;
    for (int axis = 0; axis < count; axis++) {
        if (shape[axis] == 1 || strides[axis] == 0) continue;
        int at = telling;
        for (; at > 0 && core_abs(strides[sorted[at - 1]]) < core_abs(strides[axis]); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = axis;
        column_major &= at == 0;
        places[telling++] = axis;
    }
    if (telling < 2) return;
    order->found = true;
    const bool reversed = by_family && column_major;
    for (int i = 0; i < ndim; i++) order->axes[i] = reversed ? ndim - 1 - i : i;
    for (int i = 0; !reversed && i < telling; i++)
        order->axes[ndim - count + places[i]] = ndim - count + sorted[i];
}

tn_array *ops_new_shaped_like(const char *function, const tn_array *x, const int64_t *shape,
                              tn_dtype dtype, tn_device *device) {
    ops_order order;
    order.found = false;
    if (!(x->flags & CORE_ROW_MAJOR)) ops_order_like(&order, x->ndim, x);
    return core_array_new(function, x->ndim, shape, dtype, ops_order_axes(&order), device);
}

tn_status ops_check_out(const char *function, const tn_array *out, const ops_shape *shape,
                        tn_dtype dtype, const tn_device *device) {
    if (ops_check_writable(function, "out", out)) return core_failed();
    if (device && out->device != device)
        return core_fail(TN_ERROR_VALUE, "%s: out is on %s, but the input is on %s", function,
                         out->device->name, device->name);
    if (!ops_has_shape(out, shape->ndim, shape->extents))
        return core_fail(TN_ERROR_SHAPE, "%s: out has shape %s, but the result has %s", function,
                         OPS_SHAPE(out), core_shape_text(shape->ndim, shape->extents).text);
    return ops_check_store(function, "out", dtype, out->dtype);
}

tn_array *ops_target(const char *function, tn_array *out, const ops_shape *shape, tn_dtype dtype,
                     const ops_order *order, tn_device *device, bool indirect) {
    if (!out)
        return core_array_new(function, shape->ndim, shape->extents, dtype, ops_order_axes(order),
                              device);
    if (ops_check_out(function, out, shape, dtype, device)) return NULL;
    return indirect ? ops_new_like(function, out, dtype, device) : out;
}

tn_array *ops_finish(const char *function, bool failed, tn_array *target, tn_array *out) {
    if (!failed && !out) return target;
    if (target != out) {
        failed = failed || ops_assign(function, out, target);
        tn_release(target);
    }
    return failed ? NULL : out;
}

tn_status ops_make_all(const char *function, tn_array **results, size_t count, ops_maker *make,
                       void *context) {
    if (count == 0) return TN_OK;
    if (ops_check_pointer(function, "results", results)) return core_failed();
    if (count > SIZE_MAX / sizeof(tn_array *))
        return core_fail(TN_ERROR_MEMORY, "%s: %zu results are too many", function, count);
    const size_t bytes = count * sizeof(tn_array *);
    tn_array **made = core_allocate(bytes);
    if (!made) return core_failed();
    size_t done = 0;
    for (; done < count; done++) {
        made[done] = make(context, done);
        if (!made[done]) break;
    }
    const bool complete = done == count;
    if (complete) memcpy(results, made, bytes);
    while (!complete && done > 0) tn_release(made[--done]);
    core_free(made, bytes);
    return complete ? TN_OK : core_failed();
}
