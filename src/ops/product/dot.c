/* vecdot, as a reduction, and tensordot, as a matrix product. */
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/reduce/fold.h"

static const tn_array *axis_last(const tn_array *x, int axis, tn_scope *scope) {
    if (ops_check_axis("vecdot", &axis, x->ndim)) return NULL;
    return axis == x->ndim - 1 ? x : tn_defer(scope, tn_moveaxis(x, 1, &axis, (int[]){-1}));
}

static tn_array *vecdot_last(tn_array *out, const tn_array *a, const tn_array *b, tn_dtype dtype,
                             tn_scope *scope) {
    const int64_t length = core_shape(a)[a->ndim - 1], other = core_shape(b)[b->ndim - 1];
    if (length != other)
        return ops_refuse(TN_ERROR_SHAPE,
                          "vecdot: a has %" PRId64 " elements along the axis, but b has %" PRId64,
                          length, other);
    ops_shape shape;
    ops_shape_of(&shape, a);
    if (ops_broadcast("vecdot", &shape, "b, with the axis last,", b->ndim, core_shape(b)))
        return NULL;
    ops_reduction job = {.function = "vecdot",
                         .kind = PLAN_DOT,
                         .x = a,
                         .y = b,
                         .axes = 1U << (shape.ndim - 1),
                         .dtype = dtype,
                         .result = dtype};
    if (dtype == TN_BOOL) {
        job.kind = PLAN_MAX;
        job.x = tn_defer(scope, tn_logical_and(a, b));
        job.y = NULL;
    } else if (!ops_has_shape(a, shape.ndim, shape.extents)) {
        job.x = tn_defer(scope, tn_broadcast_to(a, shape.ndim, shape.extents));
    }
    return job.x ? ops_reduce(&job, out) : NULL;
}

static tn_array *vecdot(tn_array *out, const tn_array *a, const tn_array *b, int axis) {
    ops_operands operands = {0};
    if (ops_add_operand("vecdot", &operands, "a", a) ||
        ops_add_operand("vecdot", &operands, "b", b))
        return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    a = axis_last(a, axis, &scope);
    b = a ? axis_last(b, axis, &scope) : NULL;
    tn_array *result =
        b ? vecdot_last(out, a, b, ops_promoted(&operands, a->device), &scope) : NULL;
    core_scope_end(&scope);
    return result;
}

tn_array *tn_vecdot(const tn_array *a, const tn_array *b, int axis) {
    return vecdot(NULL, a, b, axis);
}

tn_status tn_vecdot_into(tn_array *out, const tn_array *a, const tn_array *b, int axis) {
    return OPS_INTO("vecdot", out, vecdot(out, a, b, axis));
}

/* An operand's axes: the free ones, then those that are summed over. */
typedef struct {
    int order[TN_MAX_DIMS];
    int free_count;
    int64_t matrix[2];
} contraction;

/* Without a list, the summed axes are `count` from `first` on. Appends the free extents. */
static tn_status contract(contraction *result, const tn_array *x, int count, const int *axes,
                          int first, ops_shape *shape) {
    int consecutive[TN_MAX_DIMS];
    for (int i = 0; i < count; i++) consecutive[i] = first + i;
    ops_axis_set summed;
    result->free_count = x->ndim - count;
    if (ops_check_axes("tensordot", count, axes ? axes : consecutive, x->ndim, &summed,
                       result->order + result->free_count))
        return core_failed();
    if (shape->ndim + result->free_count > TN_MAX_DIMS)
        return core_fail(TN_ERROR_SHAPE, "tensordot: the result would have more than %d axes",
                         TN_MAX_DIMS);
    result->matrix[0] = result->matrix[1] = 1;
    for (int axis = 0, place = 0; axis < x->ndim; axis++) {
        result->matrix[ops_has_axis(summed, axis)] *= core_shape(x)[axis];
        if (ops_has_axis(summed, axis)) continue;
        result->order[place++] = axis;
        shape->extents[shape->ndim++] = core_shape(x)[axis];
    }
    return TN_OK;
}

static const tn_array *as_matrix(const tn_array *x, const contraction *axes, const tn_array *result,
                                 tn_scope *scope) {
    if (ops_is_weak(x))
        x = tn_defer(scope, ops_convert("tensordot", x, result->dtype, result->device));
    return x ? tn_defer(scope, tn_reshape(tn_defer(scope, tn_permute_dims(x, x->ndim, axes->order)),
                                          2, axes->matrix))
             : NULL;
}

tn_array *tn_tensordot(const tn_array *a, const tn_array *b, int count, const int *a_axes,
                       const int *b_axes) {
    ops_operands operands = {0};
    if (ops_add_operand("tensordot", &operands, "a", a) ||
        ops_add_operand("tensordot", &operands, "b", b))
        return NULL;
    if (count < 0 || count > a->ndim || count > b->ndim)
        return ops_refuse(TN_ERROR_VALUE,
                          "tensordot: %d axes cannot be summed over shapes %s and %s", count,
                          OPS_SHAPE(a), OPS_SHAPE(b));
    if (count > 0 && !a_axes != !b_axes)
        return ops_refuse(TN_ERROR_VALUE, "tensordot: only one of a_axes and b_axes is NULL");
    contraction left, right;
    ops_shape shape = {0};
    if (contract(&left, a, count, a_axes, a->ndim - count, &shape) ||
        contract(&right, b, count, b_axes, 0, &shape))
        return NULL;
    for (int i = 0; i < count; i++) {
        const int a_axis = left.order[left.free_count + i],
                  b_axis = right.order[right.free_count + i];
        if (core_shape(a)[a_axis] == core_shape(b)[b_axis]) continue;
        return ops_refuse(TN_ERROR_SHAPE,
                          "tensordot: axis %d of a's shape %s does not match axis %d of b's %s",
                          a_axis, OPS_SHAPE(a), b_axis, OPS_SHAPE(b));
    }
    tn_device *device = ops_device(&operands, NULL);
    tn_array *result = core_array_new("tensordot", shape.ndim, shape.extents,
                                      ops_promoted(&operands, device), NULL, device);
    if (!result) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *product =
        tn_defer(&scope, tn_reshape_view(result, TN_DIMS(left.matrix[0], right.matrix[0])));
    const tn_status status =
        tn_gemm_into(product, 1, as_matrix(a, &left, result, &scope), TN_AS_IS,
                     as_matrix(b, &right, result, &scope), TN_TRANSPOSED, 0, tn_none());
    core_scope_end(&scope);
    return ops_finish("tensordot", status, result, NULL);
}
