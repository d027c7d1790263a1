/* Forward differences. */
#include "ops/common/assign.h"
#include "ops/join/concat.h"
#include "ops/view/layout.h"

/* As in NumPy, a 0-d edge stands for one slice of that value. */
static tn_array *edge_of(const char *argument, const tn_array *edge, const tn_array *x, int axis,
                         tn_scope *scope) {
    ops_operands operands = {0};
    if (ops_add_operand("diff", &operands, "x", x) ||
        ops_add_operand("diff", &operands, argument, edge))
        return NULL;
    ops_shape shape;
    ops_shape_of(&shape, x);
    shape.extents[axis] = edge->ndim == x->ndim ? core_shape(edge)[axis] : 1;
    if (edge->ndim > 0 && !ops_has_shape(edge, shape.ndim, shape.extents)) {
        return ops_refuse(TN_ERROR_SHAPE,
                          "diff: %s has shape %s, but x has %s; only axis %d may differ", argument,
                          OPS_SHAPE(edge), OPS_SHAPE(x), axis);
    }
    const tn_array *placed =
        tn_defer(scope, ops_convert("diff", edge, ops_promoted(&operands, x->device), x->device));
    return tn_defer(scope, tn_broadcast_to(placed, shape.ndim, shape.extents));
}

static tn_array *with_edges(const tn_array *x, int axis, const tn_array *prepend,
                            const tn_array *append) {
    if (ops_is_none(prepend) && ops_is_none(append)) return tn_retain(x);
    tn_scope scope;
    core_scope_begin(&scope);
    tn_array *parts[3];
    size_t count = 0;
    if (!ops_is_none(prepend)) parts[count++] = edge_of("prepend", prepend, x, axis, &scope);
    parts[count++] = (tn_array *)x;
    if (!ops_is_none(append) && parts[0])
        parts[count++] = edge_of("append", append, x, axis, &scope);
    tn_array *result = ops_concat("diff", NULL, count, parts, axis);
    core_scope_end(&scope);
    return result;
}

tn_array *tn_diff(const tn_array *x, int axis, int64_t n, const tn_array *prepend,
                  const tn_array *append) {
    if (ops_check("diff", "x", x) || ops_check_axis("diff", &axis, x->ndim)) return NULL;
    if (n < 0)
        return ops_refuse(TN_ERROR_VALUE, "diff: n is %" PRId64 ", but must not be negative", n);
    tn_array *current = with_edges(x, axis, prepend, append);
    while (current && n > 0 && core_shape(current)[axis] > 0) {
        /* Where no element will be left, all the steps are taken at once. */
        const int64_t extent = core_shape(current)[axis],
                      steps = current->size == 0 || n >= extent ? core_min(n, extent) : 1;
        tn_array *later = ops_narrowed(current, axis, steps, extent - steps),
                 *earlier = ops_narrowed(current, axis, 0, extent - steps);
        tn_array *next =
            current->dtype == TN_BOOL ? tn_not_equal(later, earlier) : tn_subtract(later, earlier);
        tn_release(later);
        tn_release(earlier);
        tn_release(current);
        current = next;
        n -= steps;
    }
    if (current != x) return current;
    tn_release(current);
    return ops_copy("diff", x, x->dtype, x->device);
}
