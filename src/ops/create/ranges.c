/* Evenly spaced values. */
#include "ops/common/assign.h"
#include "ops/common/map.h"

#include <math.h>

__extension__ typedef __int128 wide_integer;

static tn_status ramp(const char *function, tn_array *result, tn_dtype dtype, scalar_value start,
                      scalar_value step) {
    static const int64_t unit[] = {1};
    const ops_input inputs[] = {ops_index(0, unit), ops_constant(dtype, step),
                                ops_constant(dtype, start)};
    return ops_map(function, SCALAR_OP_RAMP, core_device_dtype(result->device, dtype), result,
                   inputs);
}

/* Where the distance between the bounds overflows, a multiple of the step may too, so the ramp is
 * made at half its size. This brings it to its full size. */
static tn_status double_values(const char *function, tn_array *result, tn_dtype dtype) {
    return ops_map(function, SCALAR_OP_ADD, core_device_dtype(result->device, dtype), result,
                   OPS_INPUTS(ops_array(result), ops_array(result)));
}

/* A bound or a step, exactly if it is an integer. */
typedef struct {
    bool integral;
    wide_integer integer;
    double real;
} number;

static tn_status read_number(number *result, const char *argument, const tn_array *x) {
    if (ops_check_scalar("arange", argument, x) ||
        ops_check_kind("arange", argument, x->dtype, OPS_ORDERED))
        return core_failed();
    const bool integral = !core_is_floating(x->dtype);
    scalar_value value;
    if (ops_read("arange", &value, integral ? TN_INT64 : TN_FLOAT64, x)) return core_failed();
    const wide_integer integer = x->dtype == TN_UINT64 ? (wide_integer)value.u64 : value.i64;
    *result = (number){integral, integer, integral ? (double)integer : value.f64};
    return TN_OK;
}

static tn_array *new_range(double length, int64_t exact, tn_dtype dtype, tn_device *device) {
    if (length < 0x1p63) return core_array_new("arange", 1, &exact, dtype, NULL, device);
    return ops_refuse(TN_ERROR_VALUE, "arange: the number of values would be %g", length);
}

static tn_array *real_range(double start, double stop, double step, tn_dtype dtype,
                            tn_device *device) {
    const bool wide = isinf(stop - start);
    double length = ceil(wide ? stop / step - start / step : (stop - start) / step);
    /* The quotient may underflow, though start is short of stop. */
    if (length <= 0) length = step > 0 ? start < stop : start > stop;
    tn_array *result = new_range(length, length < 0x1p63 ? (int64_t)length : 0, dtype, device);
    if (!result) return NULL;
    const double scale = wide ? 0.5 : 1;
    const scalar_value first = {.f64 = start * scale},
                       stride = {.f64 = result->size > 1 ? step * scale : 0};
    const bool failed = ramp("arange", result, TN_FLOAT64, first, stride) ||
                        (wide && double_values("arange", result, TN_FLOAT64));
    return ops_finish("arange", failed, result, NULL);
}

static tn_array *integer_range(wide_integer start, wide_integer stop, wide_integer step,
                               tn_dtype dtype, tn_device *device) {
    const wide_integer distance = step > 0 ? stop - start : start - stop,
                       pace = step > 0 ? step : -step;
    const wide_integer length = distance > 0 ? (distance + pace - 1) / pace : 0;
    const wide_integer last = start + (length - 1) * step;
    const wide_integer least = start < last ? start : last, most = start < last ? last : start;
    tn_integer_info range;
    if (length > 0 && core_is(dtype, TN_KIND_INTEGRAL) && !tn_iinfo(&range, dtype) &&
        (least < range.min || most > range.max)) {
        core_fail_because(TN_ERROR_VALUE, TN_CAUSE_OVERFLOW,
                          "arange: values from %.0Lf to %.0Lf do not fit %s", (long double)least,
                          (long double)most, core_dtype_name(dtype));
        return NULL;
    }
    tn_array *result = new_range((double)length, (int64_t)length, dtype, device);
    if (!result) return NULL;
    tn_status status;
    if (most > INT64_MAX && least < 0) {
        status = ramp("arange", result, TN_FLOAT64, (scalar_value){.f64 = (double)start},
                      (scalar_value){.f64 = (double)step});
    } else {
        status =
            ramp("arange", result, most > INT64_MAX ? TN_UINT64 : TN_INT64,
                 (scalar_value){.u64 = (uint64_t)start}, (scalar_value){.u64 = (uint64_t)step});
    }
    return ops_finish("arange", status, result, NULL);
}

tn_array *tn_arange(const tn_array *start, const tn_array *stop, const tn_array *step,
                    tn_dtype dtype, tn_device *device) {
    number first = {true, 0, 0}, end = first, pace = {true, 1, 1};
    if (ops_check_device("arange", device) ||
        read_number(ops_is_none(stop) ? &end : &first, "start", start) ||
        (!ops_is_none(stop) && read_number(&end, "stop", stop)) ||
        (!ops_is_none(step) && read_number(&pace, "step", step)))
        return NULL;
    if (pace.real == 0) return ops_refuse(TN_ERROR_VALUE, "arange: step is 0");
    const bool integral = first.integral && end.integral && pace.integral;
    if (!dtype) dtype = integral ? TN_INT64 : core_device_dtype(device, TN_FLOAT64);
    if (core_check_dtype("arange", dtype)) return NULL;
    if (integral) return integer_range(first.integer, end.integer, pace.integer, dtype, device);
    return real_range(first.real, end.real, pace.real, dtype, device);
}

static tn_status spread(tn_array *result, tn_dtype dtype, scalar_value first, scalar_value last,
                        bool endpoint) {
    const double intervals = (double)(result->size - endpoint);
    const bool wide = result->size > 1 &&
                      (isinf(last.c128[0] - first.c128[0]) || isinf(last.c128[1] - first.c128[1]));
    const double scale = wide ? 0.5 : 1;
    scalar_value step = {0};
    for (int part = 0; part < 2 && result->size > 1; part++) {
        first.c128[part] *= scale;
        step.c128[part] = (last.c128[part] * scale - first.c128[part]) / intervals;
    }
    if (ramp("linspace", result, dtype, first, step) ||
        (wide && double_values("linspace", result, dtype)))
        return core_failed();
    if (!endpoint || result->size < 2) return TN_OK;
    tn_array *end = tn_select(result, 0, -1);
    const tn_status status =
        end ? ops_fill("linspace", end, ops_constant(dtype, last)) : core_failed();
    tn_release(end);
    return status;
}

tn_array *tn_linspace(const tn_array *start, const tn_array *stop, int64_t num, tn_dtype dtype,
                      tn_device *device, bool endpoint) {
    if (ops_check_device("linspace", device) || ops_check_scalar("linspace", "start", start) ||
        ops_check_scalar("linspace", "stop", stop))
        return NULL;
    if (num < 0)
        return ops_refuse(TN_ERROR_VALUE, "linspace: num is %" PRId64 ", but must not be negative",
                          num);
    const tn_dtype exact =
        core_is_complex(start->dtype) || core_is_complex(stop->dtype) ? TN_COMPLEX128 : TN_FLOAT64;
    const tn_dtype usual = core_device_dtype(device, exact);
    if (!dtype) dtype = usual;
    scalar_value first, last;
    if (ops_check_cast("linspace", start, dtype) || ops_check_cast("linspace", stop, dtype) ||
        ops_read("linspace", &first, exact, start) || ops_read("linspace", &last, exact, stop))
        return NULL;

    /* Integers are rounded down, as in NumPy. */
    const bool floored = core_is(dtype, TN_KIND_INTEGRAL);
    tn_array *values = core_array_new("linspace", 1, &num, floored ? usual : dtype, NULL, device);
    if (values)
        values = ops_finish("linspace", spread(values, exact, first, last, endpoint), values, NULL);
    if (!values || !floored) return values;
    tn_array *result =
        tn_floor_into(values, values) ? NULL : ops_copy("linspace", values, dtype, device);
    tn_release(values);
    return result;
}
