/* The general way of element-wise operations: any dtypes, shapes and strides. tn_where and tn_clip
 * have no other. */
#include "ops/elementwise/general.h"

#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/elementwise/dtypes.h"

/* An operation's operands, checked. */
typedef struct {
    const char *function;
    tn_array *out;
    int count;
    ops_input inputs[3];
    ops_operands operands;
    ops_shape shape;
    bool row_major; /* every input is */
    ops_order order;
} job;

static void begin(job *work, const char *function, tn_array *out) {
    work->function = function;
    work->out = out;
    work->count = 0;
    work->operands = (ops_operands){0};
    work->shape.ndim = 0;
    work->row_major = true;
    work->order.found = false;
}

static tn_status add(job *work, const char *argument, const tn_array *x) {
    if (ops_add_operand(work->function, &work->operands, argument, x)) return core_failed();
    /* All that is read of an array's input. Copying a whole one would stall on its fresh parts. */
    work->inputs[work->count].array = x;
    work->inputs[work->count++].strides = NULL;
    work->row_major &= (x->flags & CORE_ROW_MAJOR) != 0;
    if (work->shape.ndim == 0)
        ops_shape_of(&work->shape, x);
    else if (x->ndim > 0 && !ops_has_shape(x, work->shape.ndim, work->shape.extents))
        return ops_broadcast(work->function, &work->shape, argument, x->ndim, core_shape(x));
    return TN_OK;
}

/* As in NumPy, the inputs may also broadcast to a larger out. */
static tn_array *target(job *work, tn_dtype result, bool indirect) {
    const tn_array *out = work->out;
    if (out && ops_broadcasts_to(work->shape.ndim, work->shape.extents, out->ndim, core_shape(out)))
        ops_shape_of(&work->shape, out);
    for (int i = 0; !out && !work->row_major && i < work->count; i++)
        ops_order_like(&work->order, work->shape.ndim, work->inputs[i].array);
    return ops_target(work->function, work->out, &work->shape, result, &work->order,
                      ops_device(&work->operands, out),
                      indirect || ops_needs_rounding(result, out));
}

static tn_array *run(job *work, scalar_op op, tn_dtype dtype, tn_dtype result) {
    if (core_check_device_dtype(work->function, ops_device(&work->operands, work->out), dtype))
        return NULL;
    for (int i = 0; work->operands.weak_dtypes && i < work->count; i++) {
        if (ops_check_fits(work->function, work->inputs[i].array, scalar_input_dtype(op, dtype, i)))
            return NULL;
    }
    const bool narrows =
        work->out && work->out->dtype != result && result != scalar_result_dtype(op, dtype);
    tn_array *into = target(work, result, narrows);
    return into ? ops_finish(work->function, ops_map(work->function, op, dtype, into, work->inputs),
                             into, work->out)
                : NULL;
}

static tn_array *as_bits(const tn_array *x) {
    if (!x) return NULL;
    core_layout layout;
    core_layout_of(&layout, x);
    layout.dtype = TN_UINT16;
    return core_view(x, &layout);
}

/* The next value of a 16-bit float is not the next float32. */
static tn_array *next_half(job *work, tn_dtype dtype) {
    tn_array *into = target(work, dtype, false);
    if (!into) return NULL;
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_array *bits[2];
    for (int i = 0; i < 2; i++)
        bits[i] = tn_defer(
            &scope, as_bits(tn_defer(&scope, ops_convert(work->function, work->inputs[i].array,
                                                         dtype, into->device))));
    tn_array *result = tn_defer(&scope, as_bits(into));
    const ops_input inputs[] = {ops_array(bits[0]), ops_array(bits[1]),
                                ops_integer(dtype == TN_FLOAT16 ? 0x7C00 : 0x7F80)};
    const bool failed =
        !bits[0] || !bits[1] || !result ||
        ops_map(work->function, SCALAR_OP_NEXTAFTER_BITS, TN_UINT16, result, inputs);
    core_scope_end(&scope);
    return ops_finish(work->function, failed, into, work->out);
}

/* A signed integer and a uint64 promote to float64, which would make unequal values equal. They are
 * compared as uint64, and a negative one is less whatever that says. */
static tn_array *compare_across_signs(job *work, scalar_op op) {
    const bool signed_first = work->inputs[0].array->dtype != TN_UINT64;
    const tn_array *signed_one = work->inputs[!signed_first].array;
    const bool holds_if_less = op == SCALAR_OP_LESS || op == SCALAR_OP_LESS_EQUAL;
    const bool holds_if_negative =
        op == SCALAR_OP_NOT_EQUAL || (op != SCALAR_OP_EQUAL && holds_if_less == signed_first);
    tn_array *into = target(work, TN_BOOL, true);
    if (!into) return NULL;
    tn_array *by_sign = ops_new_like(work->function, signed_one, TN_BOOL, into->device);
    const bool failed =
        !by_sign || ops_map(work->function, op, TN_UINT64, into, work->inputs) ||
        ops_map(work->function, holds_if_negative ? SCALAR_OP_LESS : SCALAR_OP_GREATER_EQUAL,
                signed_one->dtype, by_sign, OPS_INPUTS(ops_array(signed_one), ops_integer(0))) ||
        ops_map(work->function, holds_if_negative ? SCALAR_OP_LOGICAL_OR : SCALAR_OP_LOGICAL_AND,
                TN_BOOL, into, OPS_INPUTS(ops_array(into), ops_array(by_sign)));
    tn_release(by_sign);
    return ops_finish(work->function, failed, into, work->out);
}

tn_array *ops_elementwise(scalar_op op, tn_array *out, const tn_array *a, const tn_array *b) {
    const scalar_row *row = &scalar_table[op];
    const bool binary = scalar_input_count(op) == 2;
    job work;
    begin(&work, row->name, out);
    if (add(&work, binary ? "a" : "x", a) || (binary && add(&work, "b", b))) return NULL;
    if (!binary) b = a;

    const ops_dtypes dtypes = ops_find_dtypes(op, &work.operands, ops_device(&work.operands, out));
    if (dtypes.method == OPS_ONE_MAP) return run(&work, dtypes.op, dtypes.computed, dtypes.result);
    if (dtypes.method == OPS_NEXT_HALF) return next_half(&work, dtypes.computed);
    if (dtypes.method == OPS_ACROSS_SIGNS) return compare_across_signs(&work, op);
    const char *promoted = core_dtype_name(dtypes.promoted);
    if (a->dtype == b->dtype)
        return ops_refuse(TN_ERROR_DTYPE, "%s: not defined for %s", row->name, promoted);
    return ops_refuse(TN_ERROR_DTYPE, "%s: not defined for %s, to which %s and %s promote",
                      row->name, promoted, core_dtype_name(a->dtype), core_dtype_name(b->dtype));
}

static tn_array *where(tn_array *out, const tn_array *condition, const tn_array *a,
                       const tn_array *b) {
    job work;
    begin(&work, "where", out);
    if (add(&work, "condition", condition)) return NULL;
    work.operands.dtypes = work.operands.weak_dtypes = 0;
    if (add(&work, "a", a) || add(&work, "b", b)) return NULL;
    const tn_dtype dtype = ops_promoted(&work.operands, ops_device(&work.operands, out));
    return run(&work, SCALAR_OP_WHERE, dtype, dtype);
}

tn_array *tn_where(const tn_array *condition, const tn_array *a, const tn_array *b) {
    return where(NULL, condition, a, b);
}

tn_status tn_where_into(tn_array *out, const tn_array *condition, const tn_array *a,
                        const tn_array *b) {
    return OPS_INTO("where", out, where(out, condition, a, b));
}

/* A bound of a wider integer dtype may lie outside the result's range, where a cast would wrap it.
 * The result gets the nearest value that it has. */
static tn_array *clip_and_saturate(job *work, scalar_op op, tn_dtype dtype, tn_dtype result) {
    tn_array *out = work->out;
    tn_integer_info range;
    work->out = NULL;
    tn_array *clipped = tn_iinfo(&range, result) ? NULL : run(work, op, dtype, dtype);
    if (!clipped) return NULL;
    begin(work, "clip", out);
    const tn_status status = add(work, "x", clipped);
    work->inputs[1] = ops_integer(range.min);
    work->inputs[2] = ops_integer((int64_t)range.max);
    tn_array *saturated = status ? NULL : run(work, SCALAR_OP_CLIP, dtype, result);
    tn_release(clipped);
    return saturated;
}

/* The result has x's dtype, unless a bound is of a higher kind; then it promotes, as in NumPy. */
static tn_array *clip(tn_array *out, const tn_array *x, const tn_array *min, const tn_array *max) {
    job work;
    begin(&work, "clip", out);
    if (add(&work, "x", x) || (!ops_is_none(min) && add(&work, "min", min)) ||
        (!ops_is_none(max) && add(&work, "max", max)))
        return NULL;
    const tn_dtype dtype = ops_promoted(&work.operands, ops_device(&work.operands, out));
    if (ops_check_kind("clip", "an operand", dtype, OPS_ORDERED)) return NULL;
    const bool same_family = !ops_is_weak(x) && x->dtype != TN_BOOL &&
                             core_is_floating(x->dtype) == core_is_floating(dtype);
    scalar_op op = work.count == 3 ? SCALAR_OP_CLIP : SCALAR_OP_COPY;
    if (work.count == 2) op = ops_is_none(max) ? SCALAR_OP_MAXIMUM : SCALAR_OP_MINIMUM;
    if (same_family && dtype != x->dtype && !core_is_floating(dtype))
        return clip_and_saturate(&work, op, dtype, x->dtype);
    return run(&work, op, dtype, same_family ? x->dtype : dtype);
}

tn_array *tn_clip(const tn_array *x, const tn_array *min, const tn_array *max) {
    return clip(NULL, x, min, max);
}

tn_status tn_clip_into(tn_array *out, const tn_array *x, const tn_array *min, const tn_array *max) {
    return OPS_INTO("clip", out, clip(out, x, min, max));
}
