/* Evenly spaced values. */
#include "ops/common/assign.h"
#include "ops/common/map.h"
#include "ops/create/number.h"
#include "ops/view/layout.h"
#include "plan/run.h"

#include <math.h>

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

/* That an integer dtype holds everything from `first` to `last`. */
static tn_status check_fit(const char *function, ops_wide_integer first, ops_wide_integer last,
                           tn_dtype dtype) {
    if (ops_dtype_holds(dtype, first) && ops_dtype_holds(dtype, last)) return TN_OK;
    return core_fail_because(
        TN_ERROR_VALUE, TN_CAUSE_OVERFLOW, "%s: values from %s to %s do not fit %s", function,
        ops_digits_of(first).text, ops_digits_of(last).text, core_dtype_name(dtype));
}

/* Among fractions, an integer result is computed in doubles, which must then hold the bound. */
static tn_status check_unrounded(const char *function, const char *argument,
                                 const ops_number *bound) {
    if (!bound->integral || (ops_wide_integer)bound->real == bound->integer) return TN_OK;
    return core_fail(TN_ERROR_VALUE,
                     "%s: %s is %s, which would be rounded, since another argument is not whole",
                     function, argument, ops_digits_of(bound->integer).text);
}

static tn_array *new_range(double length, int64_t exact, tn_dtype dtype, tn_device *device) {
    if (length < 0x1p63) return core_array_new("arange", 1, &exact, dtype, NULL, device);
    return ops_refuse(TN_ERROR_VALUE, "arange: the number of values would be %g", length);
}

static tn_array *real_range(const ops_number *from, const ops_number *to, double step,
                            tn_dtype dtype, tn_device *device) {
    const double start = from->real, stop = to->real;
    const double distance =
        from->whole && to->whole ? (double)(to->integer - from->integer) : stop - start;
    const bool wide = isinf(distance);
    double length = ceil(wide ? stop / step - start / step : distance / step);
    /* The quotient may underflow, though start is short of stop. */
    if (length <= 0) length = step > 0 ? distance > 0 : distance < 0;
    tn_array *result = new_range(length, length < 0x1p63 ? (int64_t)length : 0, dtype, device);
    if (!result) return NULL;
    const double scale = wide ? 0.5 : 1;
    const scalar_value first = {.f64 = start * scale},
                       stride = {.f64 = result->size > 1 ? step * scale : 0};
    const bool failed = ramp("arange", result, TN_FLOAT64, first, stride) ||
                        (wide && double_values("arange", result, TN_FLOAT64));
    return ops_finish("arange", failed, result, NULL);
}

static tn_array *integer_range(ops_wide_integer start, ops_wide_integer stop, ops_wide_integer step,
                               tn_dtype dtype, tn_device *device) {
    const ops_wide_integer distance = step > 0 ? stop - start : start - stop,
                           pace = step > 0 ? step : -step;
    const ops_wide_integer length = distance > 0 ? (distance + pace - 1) / pace : 0;
    const ops_wide_integer last = start + (length - 1) * step;
    const ops_wide_integer least = start < last ? start : last, most = start < last ? last : start;
    if (length > 0 && core_is(dtype, TN_KIND_INTEGRAL) && check_fit("arange", least, most, dtype))
        return NULL;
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
    ops_number first = {true, true, 0, 0}, end = first, pace = {true, true, 1, 1};
    if (ops_check_device("arange", device) ||
        ops_read_number("arange", "start", ops_is_none(stop) ? &end : &first, start) ||
        (!ops_is_none(stop) && ops_read_number("arange", "stop", &end, stop)) ||
        (!ops_is_none(step) && ops_read_number("arange", "step", &pace, step)))
        return NULL;
    if (pace.real == 0) return ops_refuse(TN_ERROR_VALUE, "arange: step is 0");
    const bool integral = first.integral && end.integral && pace.integral;
    if (!dtype) dtype = integral ? TN_INT64 : core_device_dtype(device, TN_FLOAT64);
    if (core_check_dtype("arange", dtype)) return NULL;
    const bool to_integers = core_is(dtype, TN_KIND_INTEGRAL);
    if (integral || (to_integers && first.whole && end.whole && pace.whole))
        return integer_range(first.integer, end.integer, pace.integer, dtype, device);
    if (to_integers && check_unrounded("arange", "start", &first)) return NULL;
    return real_range(&first, &end, pace.real, dtype, device);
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

/* a / b rounded down, for a positive b. */
static ops_wide_integer floor_quotient(ops_wide_integer a, ops_wide_integer b) {
    return a / b - (a % b < 0);
}

/* Element i is start + floor(i * distance / intervals). With distance = q * intervals + r and r in
 * [0, intervals), that is start + i * q, which may wrap, plus floor(i * r / intervals). The latter
 * is taken in stretches short enough for its numerator to fit int64. */
static tn_status spread_exactly(tn_array *result, ops_wide_integer start, ops_wide_integer distance,
                                int64_t intervals) {
    const ops_wide_integer q = floor_quotient(distance, intervals), r = distance - q * intervals;
    const int64_t whole_step[] = {(int64_t)q}, remainder_step[] = {(int64_t)r};
    const int64_t stretch = INT64_MAX / intervals;
    tn_status status = TN_OK;
    for (int64_t done = 0, length; !status && done < result->size; done += length) {
        length = core_min(stretch, result->size - done);
        const int64_t origin = (int64_t)(start + done * q + done * r / intervals);
        tn_array *part = ops_narrowed(result, 0, done, length);
        tn_array *carries = part ? ops_new_like("linspace", part, TN_INT64, part->device) : NULL;
        if (!carries ||
            ops_map("linspace", SCALAR_OP_FLOOR_DIVIDE, TN_INT64, carries,
                    OPS_INPUTS(ops_index((int64_t)(done * r % intervals), remainder_step),
                               ops_integer(intervals))) ||
            ops_map("linspace", SCALAR_OP_ADD, TN_INT64, part,
                    OPS_INPUTS(ops_index(origin, whole_step), ops_array(carries))))
            status = core_failed();
        tn_release(carries);
        tn_release(part);
    }
    return status;
}

static tn_array *whole_space(ops_wide_integer start, ops_wide_integer stop, int64_t num,
                             tn_dtype dtype, tn_device *device, bool endpoint) {
    const int64_t intervals = core_max(num - endpoint, 1);
    const ops_wide_integer distance = stop - start;
    /* The last value is counted back from stop, so that no product overflows. */
    const ops_wide_integer last =
        num < 2 ? start : stop + (endpoint ? 0 : floor_quotient(-distance, intervals));
    if (num > 0 && check_fit("linspace", start, last, dtype)) return NULL;
    tn_array *result = core_array_new("linspace", 1, &num, dtype, NULL, device);
    if (!result) return NULL;
    return ops_finish("linspace", spread_exactly(result, start, distance, intervals), result, NULL);
}

static tn_array *real_space(scalar_value first, scalar_value last, tn_dtype exact, int64_t num,
                            tn_dtype dtype, tn_device *device, bool endpoint) {
    tn_array *result = core_array_new("linspace", 1, &num, dtype, NULL, device);
    if (!result) return NULL;
    return ops_finish("linspace", spread(result, exact, first, last, endpoint), result, NULL);
}

/* Integers are rounded down, as in NumPy. */
static tn_array *integer_space(const tn_array *start, const tn_array *stop, int64_t num,
                               tn_dtype dtype, tn_device *device, bool endpoint) {
    ops_number first, last;
    if (ops_read_number("linspace", "start", &first, start) ||
        ops_read_number("linspace", "stop", &last, stop))
        return NULL;
    if (first.whole && last.whole)
        return whole_space(first.integer, last.integer, num, dtype, device, endpoint);
    if (ops_check_fits("linspace", start, dtype) || ops_check_fits("linspace", stop, dtype) ||
        check_unrounded("linspace", "start", &first) || check_unrounded("linspace", "stop", &last))
        return NULL;
    tn_array *values =
        real_space((scalar_value){.c128 = {first.real}}, (scalar_value){.c128 = {last.real}},
                   TN_FLOAT64, num, core_device_dtype(device, TN_FLOAT64), device, endpoint);
    tn_array *result = !values || tn_floor_into(values, values)
                           ? NULL
                           : ops_copy("linspace", values, dtype, device);
    tn_release(values);
    return result;
}

static tn_status fill_space(const void *endpoint, tn_array *const *arrays) {
    tn_array *out = arrays[0];
    tn_array *values = tn_linspace(arrays[1], arrays[2], out->size, out->dtype, out->device,
                                   *(const bool *)endpoint);
    const tn_status status = values ? ops_assign("linspace", out, values) : core_failed();
    tn_release(values);
    return status;
}

/* In a compiled function, bounds that are arrays are read anew at each call. */
static tn_array *space_at_each_call(const tn_array *start, const tn_array *stop, int64_t num,
                                    tn_dtype dtype, tn_device *device, bool endpoint) {
    tn_array *result = core_array_new("linspace", 1, &num, dtype, NULL, device);
    if (!result) return NULL;
    const plan_host plan = {"linspace",
                            fill_space,
                            &endpoint,
                            sizeof endpoint,
                            {result, (tn_array *)start, (tn_array *)stop},
                            true};
    return ops_finish("linspace", plan_run_host(device, &plan), result, NULL);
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
    if (!dtype) dtype = core_device_dtype(device, exact);
    if (core_check_dtype("linspace", dtype)) return NULL;
    if (core_recording() && num > 0 && !(ops_is_weak(start) && ops_is_weak(stop)))
        return space_at_each_call(start, stop, num, dtype, device, endpoint);
    if (exact == TN_FLOAT64 && core_is(dtype, TN_KIND_INTEGRAL))
        return integer_space(start, stop, num, dtype, device, endpoint);
    scalar_value first, last;
    if (ops_check_cast("linspace", start, dtype) || ops_check_cast("linspace", stop, dtype) ||
        ops_read("linspace", &first, exact, start) || ops_read("linspace", &last, exact, stop))
        return NULL;
    return real_space(first, last, exact, num, dtype, device, endpoint);
}
