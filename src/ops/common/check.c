/* Checks of axes, dtypes, devices and shapes. */
#include "ops/common/check.h"
#include "core/recorder.h"

#include <string.h>

tn_status ops_check_axis(const char *function, int *axis, int ndim) {
    if (*axis == TN_FLAT)
        return core_fail_because(TN_ERROR_INDEX, TN_CAUSE_AXIS,
                                 "%s: an axis is needed, not TN_FLAT", function);
    if (*axis < -ndim || *axis >= ndim)
        return core_fail_because(TN_ERROR_INDEX, TN_CAUSE_AXIS,
                                 "%s: axis %d is out of range for %d dimension%s", function, *axis,
                                 ndim, ndim == 1 ? "" : "s");
    if (*axis < 0) *axis += ndim;
    return TN_OK;
}

tn_status ops_check_axes(const char *function, int count, const int *axes, int ndim,
                         ops_axis_set *set, int *resolved) {
    if (count < 0 && (count != -1 || resolved))
        return core_fail(TN_ERROR_VALUE, "%s: the count of axes is %d", function, count);
    if (count > 0 && ops_check_pointer(function, "axes", axes)) return core_failed();
    *set = count < 0 ? (ops_axis_set)(((uint64_t)1 << ndim) - 1) : 0;
    for (int i = 0; i < count; i++) {
        int axis = axes[i];
        if (ops_check_axis(function, &axis, ndim)) return core_failed();
        if (ops_has_axis(*set, axis))
            return core_fail(TN_ERROR_VALUE, "%s: axis %d is given twice", function, axis);
        *set |= 1U << axis;
        if (resolved) resolved[i] = axis;
    }
    return TN_OK;
}

tn_status ops_check_list(const char *function, const char *argument, size_t count,
                         tn_array *const *arrays) {
    if (count > 0 && ops_check_pointer(function, argument, arrays)) return core_failed();
    for (size_t i = 0; i < count; i++) {
        if (CORE_LIKELY(arrays[i] && !ops_is_none(arrays[i]))) continue;
        if (!arrays[i] && tn_error_code() != TN_OK) return core_failed();
        return core_fail(TN_ERROR_VALUE, "%s: %s[%zu] is %s", function, argument, i,
                         arrays[i] ? "tn_none()" : "NULL");
    }
    return TN_OK;
}

tn_status ops_check_scalar(const char *function, const char *argument, const tn_array *x) {
    if (ops_check(function, argument, x)) return core_failed();
    if (x->ndim == 0) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: %s has shape %s, but must be a scalar", function,
                     argument, OPS_SHAPE(x));
}

tn_status ops_check_vector(const char *function, const char *argument, const tn_array *x) {
    if (x->ndim == 1) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: %s has shape %s, but must have one axis", function,
                     argument, OPS_SHAPE(x));
}

tn_status ops_check_matrices(const char *function, const char *argument, const tn_array *x) {
    if (ops_check(function, argument, x)) return core_failed();
    if (x->ndim >= 2) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: %s has shape %s, but needs two axes or more", function,
                     argument, OPS_SHAPE(x));
}

tn_status ops_check_kind(const char *function, const char *argument, tn_dtype dtype,
                         tn_kind kinds) {
    if (core_is(dtype, kinds)) return TN_OK;
    const char *wanted = "a real dtype";
    if (kinds == TN_KIND_INTEGRAL) wanted = "an integer dtype";
    if (kinds == TN_KIND_REAL_FLOATING) wanted = "a real floating dtype";
    return core_fail(TN_ERROR_DTYPE, "%s: %s is %s, but %s is needed", function, argument,
                     core_dtype_name(dtype), wanted);
}

tn_status ops_check_writable(const char *function, const char *argument, const tn_array *out) {
    if (ops_check(function, argument, out)) return core_failed();
    if (!(out->flags & CORE_UNWRITABLE)) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: %s is read-only%s", function, argument,
                     out->flags & CORE_SELF_OVERLAP ? ": it is a broadcast view or overlaps itself"
                                                    : "");
}

tn_status ops_check_store(const char *function, const char *argument, tn_dtype from, tn_dtype to) {
    if (from == to || core_same_kind(from, to)) return TN_OK;
    return core_fail(TN_ERROR_DTYPE,
                     "%s: %s is %s, which cannot take %s values by the same_kind rule", function,
                     argument, core_dtype_name(to), core_dtype_name(from));
}

tn_status ops_check_cast(const char *function, const tn_array *x, tn_dtype dtype) {
    if (core_check_dtype(function, dtype)) return core_failed();
    if (!core_is_complex(x->dtype) || core_is_complex(dtype) || dtype == TN_BOOL)
        return ops_check_fits(function, x, dtype);
    return core_fail(
        TN_ERROR_DTYPE,
        "%s: a cast from %s to %s would drop the imaginary part; take the real part first",
        function, core_dtype_name(x->dtype), core_dtype_name(dtype));
}

tn_status ops_check_fits(const char *function, const tn_array *x, tn_dtype dtype) {
    if (!ops_is_weak(x) || !core_is(x->dtype, TN_KIND_INTEGRAL) ||
        !core_is(dtype, TN_KIND_INTEGRAL))
        return TN_OK;
    uint64_t bits;
    memcpy(&bits, x->data, sizeof bits);
    const bool negative = x->dtype == TN_INT64 && (int64_t)bits < 0;
    tn_integer_info range;
    if (tn_iinfo(&range, dtype)) return core_failed();
    core_note_fits(x, dtype);
    if (negative ? (int64_t)bits >= range.min : bits <= range.max) return TN_OK;
    return core_fail_because(
        TN_ERROR_VALUE, TN_CAUSE_OVERFLOW, "%s: the scalar %s%" PRIu64 " does not fit %s", function,
        negative ? "-" : "", negative ? 0 - bits : bits, core_dtype_name(dtype));
}

tn_status ops_add_operand(const char *function, ops_operands *operands, const char *argument,
                          const tn_array *x) {
    if (ops_check(function, argument, x)) return core_failed();
    ops_note_dtype(operands, x);
    if (ops_is_weak(x) || x->device == operands->device) return TN_OK;
    if (operands->device)
        return core_fail(TN_ERROR_VALUE, "%s: %s is on %s, but %s is on %s", function, argument,
                         x->device->name, operands->first, operands->device->name);
    operands->device = x->device;
    operands->first = argument;
    return TN_OK;
}

tn_device *ops_device(const ops_operands *operands, const tn_array *out) {
    if (operands->device) return operands->device;
    return out ? out->device : &core_host;
}

tn_dtype ops_promoted(const ops_operands *operands, const tn_device *device) {
    const tn_dtype strong = core_promote_all(operands->dtypes);
    if (!operands->weak_dtypes) return strong;
    const tn_dtype weak = 31 - __builtin_clz(operands->weak_dtypes);
    return core_device_dtype(device, operands->dtypes ? core_promote_weak(strong, weak) : weak);
}

tn_dtype tn_result_type(size_t count, tn_array *const *arrays) {
    if (ops_check_list("result_type", "arrays", count, arrays)) return TN_DEFAULT_DTYPE;
    if (count == 0) {
        core_fail(TN_ERROR_VALUE, "result_type: at least one array is needed");
        return TN_DEFAULT_DTYPE;
    }
    ops_operands operands = {0};
    for (size_t i = 0; i < count; i++) {
        ops_note_dtype(&operands, arrays[i]);
        if (!operands.device && !ops_is_weak(arrays[i])) operands.device = arrays[i]->device;
    }
    return ops_promoted(&operands, ops_device(&operands, NULL));
}

tn_status ops_broadcast(const char *function, ops_shape *shape, const char *argument, int ndim,
                        const int64_t *extents) {
    for (int mine = shape->ndim - 1, theirs = ndim - 1; mine >= 0 && theirs >= 0;
         mine--, theirs--) {
        if (shape->extents[mine] == extents[theirs] || shape->extents[mine] == 1 ||
            extents[theirs] == 1)
            continue;
        return core_fail(TN_ERROR_SHAPE, "%s: %s has shape %s, which does not broadcast with %s",
                         function, argument, core_shape_text(ndim, extents).text,
                         core_shape_text(shape->ndim, shape->extents).text);
    }
    const int widest = shape->ndim > ndim ? shape->ndim : ndim;
    for (int from_end = 1; from_end <= widest; from_end++) {
        const int64_t mine = from_end <= shape->ndim ? shape->extents[shape->ndim - from_end] : 1;
        shape->extents[widest - from_end] =
            mine == 1 && from_end <= ndim ? extents[ndim - from_end] : mine;
    }
    shape->ndim = widest;
    return TN_OK;
}

bool ops_broadcasts_to(int ndim, const int64_t *extents, int to_ndim, const int64_t *to) {
    bool fits = ndim <= to_ndim;
    for (int axis = 0; fits && axis < ndim; axis++)
        fits = extents[axis] == 1 || extents[axis] == to[to_ndim - ndim + axis];
    return fits;
}

tn_status ops_check_broadcasts_to(const char *function, const char *argument, const tn_array *x,
                                  int ndim, const int64_t *extents) {
    if (ops_broadcasts_to(x->ndim, core_shape(x), ndim, extents)) return TN_OK;
    return core_fail(TN_ERROR_SHAPE, "%s: %s has shape %s, which does not broadcast to %s",
                     function, argument, OPS_SHAPE(x), core_shape_text(ndim, extents).text);
}
