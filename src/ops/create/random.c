/* Random numbers. Element i of a call comes from the Philox block of counter + i. */
#include "ops/create/random.h"
#include "core/recorder.h"
#include "core/scope.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/create/number.h"

#include <math.h>

static double rounded(double value, tn_dtype dtype) {
    scalar_value narrow;
    scalar_convert(&narrow, dtype, &value, TN_FLOAT64);
    scalar_convert(&value, TN_FLOAT64, &narrow, dtype);
    return value;
}

static tn_array *new_sample(const char *function, tn_rng *rng, int ndim, const int64_t *shape,
                            tn_dtype dtype, tn_kind kind, tn_device *device) {
    if (ops_check_device(function, device) || ops_check_pointer(function, "rng", rng)) return NULL;
    if (!dtype) dtype = kind == TN_KIND_INTEGRAL ? TN_INT64 : core_device_dtype(device, TN_FLOAT64);
    if (core_check_dtype(function, dtype) || ops_check_kind(function, "dtype", dtype, kind))
        return NULL;
    tn_array *result = core_array_new(function, ndim, shape, dtype, NULL, device);
    if (result) core_note_draw(rng, result->size);
    return result;
}

static tn_status draw(const char *function, scalar_op op, const tn_rng *rng, ops_input first,
                      ops_input second, tn_array *result) {
    const ops_input inputs[] = {ops_index((int64_t)rng->counter, core_strides(result)),
                                ops_integer((int64_t)rng->seed), first, second};
    return ops_map(function, op, op == SCALAR_OP_INTEGERS ? TN_INT64 : result->dtype, result,
                   inputs);
}

static tn_array *finish(const char *function, tn_status status, tn_array *result, tn_rng *rng) {
    if (!status) rng->counter += (uint64_t)result->size;
    return ops_finish(function, status, result, NULL);
}

/* A value drawn in float32 may round up to `high` in 16 bits. */
static tn_status keep_below(tn_array *result, double low, double high) {
    tn_scope scope;
    core_scope_begin(&scope);
    const tn_array *bound =
        tn_defer(&scope, tn_astype(tn_defer(&scope, tn_scalar(high)), result->dtype));
    const tn_array *below = tn_defer(&scope, tn_nextafter(bound, tn_defer(&scope, tn_scalar(low))));
    double top;
    const bool failed =
        tn_item(&top, below) || ops_map("random_uniform", SCALAR_OP_MINIMUM, result->dtype, result,
                                        OPS_INPUTS(ops_array(result), ops_real(top)));
    core_scope_end(&scope);
    return failed ? core_failed() : TN_OK;
}

static tn_status draw_uniform(const tn_rng *rng, double low, double high, tn_array *result) {
    const tn_dtype dtype = result->dtype;
    const double least = rounded(low, dtype), most = rounded(high, dtype);
    if (!(low <= high) || !isfinite(rounded(most - least, core_compute_dtype(dtype)))) {
        return core_fail(TN_ERROR_VALUE, "random_uniform: [%g, %g) is not a finite range of %s",
                         low, high, core_dtype_name(dtype));
    }
    if (least == most) return ops_fill("random_uniform", result, ops_real(low));
    if (draw("random_uniform", SCALAR_OP_UNIFORM, rng, ops_real(low), ops_real(high), result))
        return core_failed();
    return core_is_half(dtype) ? keep_below(result, low, high) : TN_OK;
}

tn_array *tn_random_uniform(tn_rng *rng, double low, double high, int ndim, const int64_t *shape,
                            tn_dtype dtype, tn_device *device) {
    tn_array *result =
        new_sample("random_uniform", rng, ndim, shape, dtype, TN_KIND_REAL_FLOATING, device);
    return result ? finish("random_uniform", draw_uniform(rng, low, high, result), result, rng)
                  : NULL;
}

tn_array *tn_random_normal(tn_rng *rng, double mean, double std, int ndim, const int64_t *shape,
                           tn_dtype dtype, tn_device *device) {
    if (device && (!isfinite(mean) || !isfinite(std) || std < 0)) {
        return ops_refuse(
            TN_ERROR_VALUE,
            "random_normal: mean is %g and std is %g, but both must be finite and std not negative",
            mean, std);
    }
    tn_array *result =
        new_sample("random_normal", rng, ndim, shape, dtype, TN_KIND_REAL_FLOATING, device);
    return result ? finish("random_normal",
                           draw("random_normal", SCALAR_OP_NORMAL, rng, ops_real(mean),
                                ops_real(std), result),
                           result, rng)
                  : NULL;
}

static tn_status draw_integers(const char *function, const tn_rng *rng, int64_t low, int64_t high,
                               tn_array *result) {
    if (low >= high) {
        return result->size == 0
                   ? TN_OK
                   : core_fail(TN_ERROR_VALUE, "%s: [%" PRId64 ", %" PRId64 ") holds no integer",
                               function, low, high);
    }
    if (!ops_dtype_holds(result->dtype, low) || !ops_dtype_holds(result->dtype, high - 1)) {
        return core_fail_because(TN_ERROR_VALUE, TN_CAUSE_OVERFLOW,
                                 "%s: [%" PRId64 ", %" PRId64 ") does not fit %s", function, low,
                                 high, core_dtype_name(result->dtype));
    }
    return draw(function, SCALAR_OP_INTEGERS, rng, ops_integer(low), ops_integer(high), result);
}

tn_array *ops_random_integers(const char *function, tn_rng *rng, int64_t low, int64_t high,
                              int ndim, const int64_t *shape, tn_dtype dtype, tn_device *device) {
    tn_array *result = new_sample(function, rng, ndim, shape, dtype, TN_KIND_INTEGRAL, device);
    return result ? finish(function, draw_integers(function, rng, low, high, result), result, rng)
                  : NULL;
}

tn_array *tn_random_integers(tn_rng *rng, int64_t low, int64_t high, int ndim, const int64_t *shape,
                             tn_dtype dtype, tn_device *device) {
    return ops_random_integers("random_integers", rng, low, high, ndim, shape, dtype, device);
}
