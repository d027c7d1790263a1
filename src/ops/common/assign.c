/* Assignment: a map on one device, and one transfer between two. */
#include "ops/common/assign.h"

#include "ops/common/map.h"
#include "plan/overlap.h"
#include "plan/run.h"

#include <string.h>

tn_status ops_read(const char *function, scalar_value *value, tn_dtype dtype, const tn_array *x) {
    if (core_check_read(function, x)) return core_failed();
    scalar_value element;
    const size_t bytes = (size_t)core_item_size(x->dtype);
    if (x->flags & CORE_HOST) {
        memcpy(&element, x->data, bytes);
    } else if (plan_execute_transfer(
                   x->device,
                   &(plan_transfer){true, x->data, bytes, 1,
                                    &(plan_piece){.data = (char *)&element, .length = 1}, bytes})) {
        return core_failed();
    }
    *value = (scalar_value){0};
    scalar_convert(value, dtype, &element, x->dtype);
    return TN_OK;
}

/* Whether x's elements fill one stretch of memory from the first on, in whatever order of axes. */
static bool gapless(const tn_array *x) {
    if (x->flags & CORE_DENSE) return true;
    const plan_span span = plan_span_of(x);
    return !(x->flags & CORE_SELF_OVERLAP) && span.low == (uintptr_t)x->data &&
           span.high - span.low == (uintptr_t)(x->size * core_item_size(x->dtype));
}

static bool same_bytes(const tn_array *out, const tn_array *x) {
    if (out->dtype != x->dtype || out->size != x->size) return false;
    for (int axis = 0, theirs = out->ndim - x->ndim; axis < x->ndim; axis++, theirs++) {
        if (core_shape(x)[axis] > 1 && core_strides(x)[axis] != core_strides(out)[theirs])
            return false;
    }
    return true;
}

static bool between_gpus(const tn_array *out, const tn_array *x) {
    return !((x->flags | out->flags) & CORE_HOST);
}

static tn_status copy_across(const void *facts, tn_array *const *arrays) {
    (void)facts;
    const tn_array *out = arrays[0], *x = arrays[1];
    return out->device->backend->copy_across(out->device, out->data, x->device, x->data,
                                             (size_t)(x->size * core_item_size(x->dtype)));
}

/* Of two gapless arrays with the same bytes. */
static tn_status transfer(tn_array *out, const tn_array *x) {
    if (between_gpus(out, x))
        return plan_run_host(out->device,
                             &(plan_host){"a move between GPUs", copy_across,
                                          .arrays = {out, (tn_array *)x}, .writes_first = true});
    const bool download = !(x->flags & CORE_HOST);
    const tn_array *here = download ? out : x, *there = download ? x : out;
    const plan_piece piece = {.data = here->data, .length = x->size * core_item_size(x->dtype)};
    core_note_operand(out), core_note_operand(x);
    return plan_run_transfer(
        there->device, &(plan_transfer){download, there->data, (size_t)piece.length, 1, &piece, 1});
}

/* x is packed where it is, crosses once, and is laid out, broadcast and cast where it arrives. */
static tn_status cross(const char *function, tn_array *out, const tn_array *x) {
    /* A recorded plan has one GPU. */
    const bool through_host = between_gpus(out, x) && core_recording();
    const bool lacking = core_device_dtype(out->device, x->dtype) != x->dtype;
    tn_array *step;
    if (through_host) {
        step = ops_copy(function, x, x->dtype, &core_host);
    } else if (lacking || !gapless(x)) {
        step = ops_copy(function, x, lacking ? out->dtype : x->dtype, x->device);
    } else if (same_bytes(out, x)) {
        return transfer(out, x);
    } else {
        step = ops_copy(function, x, x->dtype, out->device);
    }
    const tn_status status = step ? ops_assign(function, out, step) : core_failed();
    tn_release(step);
    return status;
}

tn_status ops_assign(const char *function, tn_array *out, const tn_array *x) {
    if (out->size == 0) return TN_OK;
    if (ops_is_weak(x)) return ops_fill(function, out, ops_array(x));
    if (out->device != x->device) return cross(function, out, x);
    if (out->dtype == x->dtype && plan_coincide(out, x)) return TN_OK;
    const ops_input input = ops_array(x);
    return ops_map(function, SCALAR_OP_COPY, x->dtype, out, &input);
}

tn_array *ops_filled(const char *function, tn_array *result, const tn_array *x) {
    return result ? ops_finish(function, ops_assign(function, result, x), result, NULL) : NULL;
}

tn_array *ops_copy(const char *function, const tn_array *x, tn_dtype dtype, tn_device *device) {
    return ops_filled(function, ops_new_like(function, x, dtype, device), x);
}

tn_array *ops_copy_in_order(const char *function, const tn_array *x, tn_order order) {
    return ops_filled(
        function, core_array_in_order(function, x->ndim, core_shape(x), x->dtype, order, x->device),
        x);
}

tn_array *ops_convert(const char *function, const tn_array *x, tn_dtype dtype, tn_device *device) {
    if (x->dtype == dtype && x->device == device && !ops_is_weak(x)) return tn_retain(x);
    return ops_check_fits(function, x, dtype) ? NULL : ops_copy(function, x, dtype, device);
}

tn_array *ops_contiguous(const char *function, const tn_array *x, tn_dtype dtype,
                         tn_device *device) {
    if (x->flags & CORE_ROW_MAJOR) return ops_convert(function, x, dtype, device);
    return ops_filled(function,
                      core_array_new(function, x->ndim, core_shape(x), dtype, NULL, device), x);
}

tn_array *ops_flatten(const tn_array *x) { return x ? tn_reshape(x, 1, &x->size) : NULL; }
