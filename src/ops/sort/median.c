/* median, from the middle one or two of each row in order. */
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/view/layout.h"
#include "plan/middle.h"
#include "plan/run.h"

#include <math.h>

static const char function[] = "median";

/* out = (low + high) / 2, for real arrays. Halving first would drop the last bit of a subnormal
 * number, so that is done only where the sum overflows. Any of them may be NULL. */
static tn_status take_mean(tn_array *out, const tn_array *low, const tn_array *high,
                           tn_scope *scope) {
    if (!out || !low || !high) return core_failed();
    const tn_dtype dtype = core_compute_dtype(out->dtype);
    const ops_input half = ops_real(0.5);
    tn_array *mean = tn_defer(scope, ops_new_like(function, out, dtype, out->device));
    if (!mean ||
        ops_map(function, SCALAR_OP_ADD, dtype, mean, OPS_INPUTS(ops_array(low), ops_array(high))))
        return core_failed();
    const bool may_overflow = core_is_floating(low->dtype);
    if (ops_map(function, SCALAR_OP_MULTIPLY, dtype, may_overflow ? mean : out,
                OPS_INPUTS(ops_array(mean), half)))
        return core_failed();
    if (!may_overflow) return TN_OK;
    tn_array *halves = tn_defer(scope, ops_new_like(function, out, dtype, out->device));
    const tn_array *overflowed = tn_defer(scope, tn_isinf(mean));
    const bool failed =
        !halves || !overflowed ||
        ops_map(function, SCALAR_OP_MULTIPLY, dtype, halves, OPS_INPUTS(ops_array(high), half)) ||
        ops_map(function, SCALAR_OP_RAMP, dtype, halves,
                OPS_INPUTS(ops_array(low), half, ops_array(halves))) ||
        ops_map(function, SCALAR_OP_WHERE, dtype, out,
                OPS_INPUTS(ops_array(overflowed), ops_array(halves), ops_array(mean)));
    return failed ? core_failed() : TN_OK;
}

static tn_status take_middle(tn_array *out, const tn_array *sorted, tn_scope *scope) {
    const int64_t length = core_shape(sorted)[1];
    const tn_array *low = tn_defer(scope, tn_select(sorted, 1, (length - 1) / 2)),
                   *high = tn_defer(scope, tn_select(sorted, 1, length / 2));
    if (!low || !high) return core_failed();
    const tn_array *middle = out;
    if (length % 2) {
        middle = low;
    } else if (!core_is_complex(out->dtype)) {
        if (take_mean(out, low, high, scope)) return core_failed();
    } else {
        for (int i = 0; i < 2; i++) {
            tn_array *(*part)(const tn_array *) = i ? tn_imag_view : tn_real_view;
            if (take_mean(tn_defer(scope, part(out)), tn_defer(scope, part(low)),
                          tn_defer(scope, part(high)), scope))
                return core_failed();
        }
    }
    if (!core_is_floating(sorted->dtype)) return ops_assign(function, out, middle);

    /* A row with a NaN ends in one. */
    const tn_array *last = tn_defer(scope, tn_select(sorted, 1, -1));
    const tn_array *spoiled = tn_defer(scope, tn_isnan(last));
    return spoiled ? ops_map(function, SCALAR_OP_WHERE, out->dtype, out,
                             OPS_INPUTS(ops_array(spoiled), ops_array(last), ops_array(middle)))
                   : core_failed();
}

/* `gathered` has the result's axes in the order of its memory, and then the others. */
static tn_status find(tn_array *result, const tn_array *x, const core_layout *gathered,
                      tn_scope *scope) {
    const int64_t rows = result->size;
    tn_array *flat = tn_defer(
        scope, core_view(result, &(core_layout){result->data, result->dtype, 1, {rows}, {1}}));
    const tn_array *view = tn_defer(scope, core_view(x, gathered));
    if (!flat || !view) return core_failed();
    const tn_array *dense = tn_defer(scope, ops_contiguous(function, view, x->dtype, x->device));
    const int64_t length = x->size / rows;
    const tn_array *sorted =
        tn_defer(scope, core_array_new(function, TN_DIMS(rows, length), x->dtype, NULL, x->device));
    if (!dense || !sorted) return core_failed();
    const plan_top plan = {{x->dtype, false, rows, length, dense->data, sorted->data, NULL},
                           PLAN_MIDDLE};
    core_note_operand(dense), core_note_operand(sorted);
    if (plan_run_top(x->device, &plan)) return core_failed();
    return take_middle(flat, sorted, scope);
}

tn_array *tn_median(const tn_array *x, int count, const int *axes, bool keepdims) {
    ops_axis_set reduced;
    if (ops_check(function, "x", x) ||
        ops_check_axes(function, count, axes, x->ndim, &reduced, NULL))
        return NULL;
    ops_shape shape = {0};
    int places[TN_MAX_DIMS]; /* of x's axes in the result, or -1 */
    for (int axis = 0; axis < x->ndim; axis++) {
        const bool goes = ops_has_axis(reduced, axis);
        places[axis] = goes && !keepdims ? -1 : shape.ndim;
        if (places[axis] >= 0) shape.extents[shape.ndim++] = goes ? 1 : core_shape(x)[axis];
    }
    ops_order of_x = {0};
    ops_order_like(&of_x, x->ndim, x);
    core_layout gathered;
    ops_layout_begin(&gathered, x);
    int order[TN_MAX_DIMS], ordered = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < x->ndim; i++) {
            const int axis = of_x.found ? of_x.axes[i] : i;
            if (pass == 0 && places[axis] >= 0) order[ordered++] = places[axis];
            if (ops_has_axis(reduced, axis) == pass)
                ops_append_axis(&gathered, core_shape(x)[axis], core_strides(x)[axis]);
        }
    }
    const tn_dtype dtype = ops_floating(x->dtype, x->device);
    tn_array *result = core_array_new(function, shape.ndim, shape.extents, dtype, order, x->device);
    if (!result) return NULL;

    const scalar_value nan = {.c128 = {NAN, core_is_complex(dtype) ? NAN : 0}};
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_status status = x->size > 0
                                 ? find(result, x, &gathered, &scope)
                                 : ops_fill(function, result, ops_constant(TN_COMPLEX128, nan));
    core_scope_end(&scope);
    return ops_finish(function, status, result, NULL);
}
