/* isclose and allclose. Floats take NumPy's steps, in its dtypes. Integers are subtracted exactly.
 */
#include "core/scope.h"
#include "ops/common/map.h"
#include "ops/common/result.h"

/* Once a step has failed, the rest do nothing. */
typedef struct {
    const char *function;
    const tn_array *a, *b;
    tn_array *close;
    tn_dtype widest; /* of the device's real floating dtypes */
    tn_scope scope;
    bool failed;
} comparison;

static tn_array *new_like(comparison *job, const tn_array *x, tn_dtype dtype) {
    tn_array *result =
        job->failed
            ? NULL
            : tn_defer(&job->scope, ops_new_like(job->function, x, dtype, job->close->device));
    job->failed = !result;
    return result;
}

static void run(comparison *job, scalar_op op, tn_dtype dtype, tn_array *out,
                const ops_input *inputs) {
    job->failed = job->failed || ops_map(job->function, op, dtype, out, inputs);
}

/* out = op(a, b), where b is NULL for an operation of one input. */
static CORE_NOINLINE void apply(comparison *job, scalar_op op, tn_dtype dtype, tn_array *out,
                                const tn_array *a, const tn_array *b) {
    run(job, op, dtype, out, OPS_INPUTS(ops_array(a), ops_array(b)));
}

/* The floating dtype in which x is looked at alone. */
static tn_dtype own_dtype(const comparison *job, const tn_array *x) {
    return core_is_floating(x->dtype) ? core_device_dtype(job->close->device, x->dtype)
                                      : job->widest;
}

static tn_array *tolerance_of(comparison *job, double rtol, double atol) {
    const tn_dtype dtype = own_dtype(job, job->b),
                   real = core_compute_dtype(core_real_dtype(dtype));
    tn_array *tolerance = new_like(job, job->b, real);
    apply(job, SCALAR_OP_ABS, dtype, tolerance, job->b, NULL);
    run(job, SCALAR_OP_RAMP, real, tolerance,
        OPS_INPUTS(ops_array(tolerance), ops_real(rtol), ops_real(atol)));
    return tolerance;
}

static void compare_floats(comparison *job, tn_dtype dtype, const tn_array *tolerance,
                           bool equal_nan) {
    const tn_array *a = job->a, *b = job->b;
    const tn_dtype computed = core_compute_dtype(dtype), real = core_real_dtype(computed);
    tn_array *close = job->close, *difference = new_like(job, close, computed);
    tn_array *distance = computed == real ? difference : new_like(job, close, real);
    tn_array *of_b = new_like(job, b, TN_BOOL), *of_both = new_like(job, close, TN_BOOL);
    apply(job, SCALAR_OP_SUBTRACT, dtype, difference, a, b);
    apply(job, SCALAR_OP_ABS, computed, distance, difference, NULL);
    apply(job, SCALAR_OP_LESS_EQUAL, real, close, distance, tolerance);
    /* A weak b may have overflowed in the difference, as may its tolerance. */
    apply(job, SCALAR_OP_ISFINITE, ops_is_weak(b) ? dtype : own_dtype(job, b), of_b, b, NULL);
    apply(job, SCALAR_OP_LOGICAL_AND, TN_BOOL, close, close, of_b);
    apply(job, SCALAR_OP_EQUAL, dtype, of_both, a, b);
    apply(job, SCALAR_OP_LOGICAL_OR, TN_BOOL, close, close, of_both);
    if (!equal_nan) return;
    apply(job, SCALAR_OP_ISNAN, own_dtype(job, a), of_both, a, NULL);
    apply(job, SCALAR_OP_ISNAN, own_dtype(job, b), of_b, b, NULL);
    apply(job, SCALAR_OP_LOGICAL_AND, TN_BOOL, of_both, of_both, of_b);
    apply(job, SCALAR_OP_LOGICAL_OR, TN_BOOL, close, close, of_both);
}

/* The uint64 abs(a - b), for two arrays that the 64-bit dtype holds. */
static tn_array *distance_of(comparison *job, tn_dtype dtype, const tn_array *a,
                             const tn_array *b) {
    tn_array *high = new_like(job, job->close, dtype), *low = new_like(job, job->close, dtype);
    tn_array *distance = dtype == TN_UINT64 ? high : new_like(job, job->close, TN_UINT64);
    apply(job, SCALAR_OP_MAXIMUM, dtype, high, a, b);
    apply(job, SCALAR_OP_MINIMUM, dtype, low, a, b);
    apply(job, SCALAR_OP_SUBTRACT, TN_UINT64, distance, high, low);
    return distance;
}

/* The cast of a tolerance to uint64 rounds it down and saturates. A negative one or NaN gives 0,
 * which leaves equality. */
static void compare_integers(comparison *job, const tn_array *tolerance) {
    const tn_array *a = job->a, *b = job->b;
    const tn_array *other = a->dtype == TN_UINT64 ? b : a, *wide = a->dtype == TN_UINT64 ? a : b;
    tn_array *close = job->close;
    if (wide->dtype != TN_UINT64 || !core_is(other->dtype, TN_KIND_SIGNED_INTEGER)) {
        const tn_dtype dtype = wide->dtype == TN_UINT64 ? TN_UINT64 : TN_INT64;
        apply(job, SCALAR_OP_LESS_EQUAL, TN_UINT64, close, distance_of(job, dtype, a, b),
              tolerance);
        return;
    }

    /* No dtype holds both. The distance is that from the signed one's part above 0, plus its part
     * below. Where the sum wraps, it is beyond 2^64 and is taken as a float. */
    tn_array *part = new_like(job, other, TN_UINT64), *far = new_like(job, close, job->widest);
    tn_array *wrapped = new_like(job, close, TN_BOOL), *close_if_so = new_like(job, close, TN_BOOL);
    run(job, SCALAR_OP_MAXIMUM, TN_INT64, part, OPS_INPUTS(ops_array(other), ops_integer(0)));
    tn_array *distance = distance_of(job, TN_UINT64, wide, part);
    apply(job, SCALAR_OP_SUBTRACT, TN_UINT64, part, part, other);
    apply(job, SCALAR_OP_ADD, TN_UINT64, distance, distance, part);
    apply(job, SCALAR_OP_LESS, TN_UINT64, wrapped, distance, part);
    apply(job, SCALAR_OP_LESS_EQUAL, TN_UINT64, close, distance, tolerance);
    apply(job, SCALAR_OP_SUBTRACT, job->widest, far, wide, other);
    apply(job, SCALAR_OP_LESS_EQUAL, job->widest, close_if_so, far, tolerance);
    run(job, SCALAR_OP_WHERE, TN_BOOL, close,
        OPS_INPUTS(ops_array(wrapped), ops_array(close_if_so), ops_array(close)));
}

static tn_array *isclose(const char *function, const tn_array *a, const tn_array *b, double rtol,
                         double atol, bool equal_nan) {
    ops_operands operands = {0};
    if (ops_add_operand(function, &operands, "a", a) ||
        ops_add_operand(function, &operands, "b", b))
        return NULL;
    ops_shape shape;
    ops_shape_of(&shape, a);
    if (ops_broadcast(function, &shape, "b", b->ndim, core_shape(b))) return NULL;
    ops_order order = {0};
    ops_order_like(&order, shape.ndim, a);
    ops_order_like(&order, shape.ndim, b);
    tn_device *device = ops_device(&operands, NULL);
    comparison job = {function, a, b,
                      ops_target(function, NULL, &shape, TN_BOOL, &order, device, false),
                      .widest = core_device_dtype(device, TN_FLOAT64)};
    if (!job.close || job.close->size == 0) return job.close;

    core_scope_begin(&job.scope);
    const tn_array *tolerance = tolerance_of(&job, rtol, atol);
    if (core_is_floating(a->dtype) || core_is_floating(b->dtype)) {
        if (!core_is_floating(b->dtype) && !ops_is_weak(b)) operands.dtypes |= 1U << job.widest;
        compare_floats(&job, ops_promoted(&operands, device), tolerance, equal_nan);
    } else {
        compare_integers(&job, tolerance);
    }
    core_scope_end(&job.scope);
    return ops_finish(function, job.failed, job.close, NULL);
}

tn_array *tn_isclose(const tn_array *a, const tn_array *b, double rtol, double atol,
                     bool equal_nan) {
    return isclose("isclose", a, b, rtol, atol, equal_nan);
}

tn_array *tn_allclose(const tn_array *a, const tn_array *b, double rtol, double atol,
                      bool equal_nan) {
    tn_array *close = isclose("allclose", a, b, rtol, atol, equal_nan);
    tn_array *all = tn_all(close, TN_ALL_AXES, false);
    tn_release(close);
    return all;
}
