/* The cross and outer products, composed of element-wise operations. */
#include "core/scope.h"
#include "ops/common/map.h"
#include "ops/common/result.h"

#define HOLD(x) tn_defer(scope, x)

/* The three components of x's vectors. Widens `batch` to take in the other axes. */
static tn_status split(const tn_array *parts[3], ops_shape *batch, const char *argument,
                       const tn_array *x, int axis, tn_scope *scope) {
    if (ops_check_axis("cross", &axis, x->ndim)) return core_failed();
    if (core_shape(x)[axis] != 3)
        return core_fail(TN_ERROR_SHAPE, "cross: %s has shape %s, but axis %d must have extent 3",
                         argument, OPS_SHAPE(x), axis);
    for (int i = 0; i < 3; i++) {
        parts[i] = HOLD(tn_select(x, axis, i));
        if (!parts[i]) return core_failed();
    }
    return ops_broadcast("cross", batch, "b, without the axis,", x->ndim - 1, core_shape(parts[0]));
}

static tn_status multiply(const char *function, tn_array *out, const tn_array *a,
                          const tn_array *b) {
    return ops_map(function, SCALAR_OP_MULTIPLY, out->dtype, out,
                   OPS_INPUTS(ops_array(a), ops_array(b)));
}

static tn_array *cross(const tn_array *a, const tn_array *b, int axis, tn_dtype dtype,
                       tn_scope *scope) {
    const tn_array *left[3], *right[3];
    ops_shape batch = {0};
    if (split(left, &batch, "a", a, axis, scope) || split(right, &batch, "b", b, axis, scope))
        return NULL;
    ops_shape shape = {.ndim = batch.ndim + 1};
    if (axis < 0) axis += shape.ndim;
    for (int i = 0; i < shape.ndim; i++)
        shape.extents[i] = i == axis ? 3 : batch.extents[i - (i > axis)];
    const tn_dtype computed = core_compute_dtype(dtype);
    tn_array *result =
        HOLD(core_array_new("cross", shape.ndim, shape.extents, dtype, NULL, a->device));
    tn_array *terms[2];
    for (int i = 0; i < 2; i++) {
        terms[i] =
            HOLD(core_array_new("cross", batch.ndim, batch.extents, computed, NULL, a->device));
    }
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3, last = (i + 2) % 3;
        tn_array *component = HOLD(tn_select(result, axis, i));
        if (!component || !terms[0] || !terms[1] ||
            multiply("cross", terms[0], left[next], right[last]) ||
            multiply("cross", terms[1], left[last], right[next]) ||
            ops_map("cross", SCALAR_OP_SUBTRACT, computed, component,
                    OPS_INPUTS(ops_array(terms[0]), ops_array(terms[1]))))
            return NULL;
    }
    return tn_retain(result);
}

tn_array *tn_linalg_cross(const tn_array *a, const tn_array *b, int axis) {
    ops_operands operands = {0};
    if (ops_add_operand("cross", &operands, "a", a) || ops_add_operand("cross", &operands, "b", b))
        return NULL;
    const tn_dtype dtype = ops_promoted(&operands, a->device);
    if (dtype == TN_BOOL)
        return ops_refuse(TN_ERROR_DTYPE, "cross: a and b are bool, but a numeric dtype is needed");
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *result = cross(a, b, axis, dtype, &scope);
    core_scope_end(&scope);
    return result;
}

tn_array *tn_linalg_outer(const tn_array *a, const tn_array *b) {
    ops_operands operands = {0};
    if (ops_add_operand("outer", &operands, "a", a) || ops_add_operand("outer", &operands, "b", b))
        return NULL;
    if (ops_check_vector("outer", "a", a) || ops_check_vector("outer", "b", b)) return NULL;
    tn_array *column = tn_expand_dims(a, TN_AXES(1)), *result = tn_multiply(column, b);
    tn_release(column);
    return result;
}
