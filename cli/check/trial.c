/* One trial: makes the inputs, runs a case on the CPU and on the device, and compares. */
#include "check/check.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

/* Takes over x's reference. */
static tn_array *cast(tn_array *x, tn_dtype dtype) {
    tn_array *result = tn_asarray(x, dtype, tn_cpu(), TN_COPY_IF_NEEDED);
    tn_release(x);
    return result;
}

static double draw(uint64_t *state, bool whole) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    double unit = (double)(*state >> 11) * 0x1p-53;
    return whole ? (int)(unit * 101) - 50 : unit * 4 - 2;
}

static tn_array *random_matrix(uint64_t *state, bool whole, const check_inputs *in) {
    bool is_complex = tn_isdtype(in->dtype, TN_KIND_COMPLEX_FLOATING);
    tn_array *x = tn_empty(TN_DIMS(in->rows, in->columns), is_complex ? TN_COMPLEX128 : TN_FLOAT64,
                           TN_ROW_MAJOR, tn_cpu());
    if (!x) return NULL;
    double *values = tn_data(x);
    for (int64_t i = 0, count = tn_size(x) * (1 + is_complex); i < count; i++)
        values[i] = draw(state, whole);
    /* Through int64, a negative number wraps to a large unsigned one and not to zero. */
    if (tn_isdtype(in->dtype, TN_KIND_UNSIGNED_INTEGER)) x = cast(x, TN_INT64);
    return cast(x, in->dtype);
}

/* The case's result, as a row-major array on the CPU. */
static tn_array *result_on(tn_device *device, const check_case *c, const check_inputs *host) {
    check_inputs copy = *host, *in = &copy;
    in->device = device;
    in->x = KEEP(tn_to_device(host->x, device));
    in->y = KEEP(tn_to_device(host->y, device));
    if (!in->x || !in->y) return NULL;
    return KEEP(tn_copy(KEEP(tn_to_device(KEEP(c->run(in)), tn_cpu())), TN_ROW_MAJOR));
}

static tn_array *reference(const check_case *c, const check_inputs *host) {
    int64_t threads = tn_configured(TN_SETTING_THREADS);
    if (tn_configure(TN_SETTING_THREADS, 1)) return NULL;
    check_inputs in = *host;
    in.is_reference = true;
    tn_array *expected = result_on(tn_cpu(), c, &in);
    return tn_configure(TN_SETTING_THREADS, threads) ? NULL : expected;
}

__attribute__((format(__printf__, 2, 3))) static check_outcome outcome(check_verdict verdict,
                                                                       const char *format, ...) {
    check_outcome result = {.verdict = verdict};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.reason, sizeof result.reason, format, arguments);
    va_end(arguments);
    return result;
}

static check_outcome failure(void) { return outcome(CHECK_FAILED, "%s", tn_error_message()); }

static cli_text element_text(const tn_array *x, int64_t index) {
    cli_text text = {"?"};
    tn_array *flat = tn_reshape(x, TN_DIMS(-1)), *element = tn_select(flat, 0, index);
    tn_format(text.text, sizeof text.text, element);
    tn_release(flat);
    tn_release(element);
    return text;
}

static bool is_close(double complex found, double complex expected, double share, double scale) {
    if (isnan(cabs(expected))) return isnan(cabs(found));
    if (isinf(cabs(expected))) return found == expected;
    return cabs(found - expected) <= share * (cabs(expected) + scale);
}

/* Of the finite values. */
static double mean_magnitude(const double complex *values, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        double magnitude = fabs(creal(values[i])) + fabs(cimag(values[i]));
        if (isfinite(magnitude)) sum += magnitude;
    }
    return sum / (double)count;
}

/* Elements of the same bits agree. Floating ones that differ are judged by their values. */
static check_outcome compare(const check_inputs *in, const tn_array *found,
                             const tn_array *expected, double epsilons) {
    tn_dtype dtype = tn_dtype_of(expected);
    if (tn_dtype_of(found) != dtype ||
        strcmp(cli_shape_of(found).text, cli_shape_of(expected).text) != 0)
        return outcome(CHECK_WRONG, "the result is %s of shape %s, not %s of shape %s",
                       tn_dtype_name(tn_dtype_of(found)), cli_shape_of(found).text,
                       tn_dtype_name(dtype), cli_shape_of(expected).text);
    int64_t count = tn_size(expected), wrong = 0, first = 0;
    size_t size = tn_dtype_size(dtype);
    const char *found_bits = tn_data(found), *expected_bits = tn_data(expected);
    if (count == 0 || memcmp(found_bits, expected_bits, (size_t)count * size) == 0)
        return (check_outcome){.verdict = CHECK_RIGHT};

    bool floating = tn_isdtype(dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING);
    tn_float_info info = {0};
    const double complex *found_values = tn_data(KEEP(tn_astype(found, TN_COMPLEX128)));
    const double complex *expected_values = tn_data(KEEP(tn_astype(expected, TN_COMPLEX128)));
    if (!found_values || !expected_values || (floating && tn_finfo(&info, dtype))) return failure();
    double scale = mean_magnitude(expected_values, count);
    for (int64_t i = count - 1; i >= 0; i--) {
        if (memcmp(found_bits + i * size, expected_bits + i * size, size) == 0) continue;
        if (floating && is_close(found_values[i], expected_values[i], epsilons * info.eps, scale))
            continue;
        wrong++;
        first = i;
    }
    if (!wrong) return (check_outcome){.verdict = CHECK_RIGHT};
    return outcome(CHECK_WRONG,
                   "%" PRId64 " of %" PRId64 " elements differ; element %" PRId64 " is %s, not %s",
                   wrong, count, first, element_text(found, first).text,
                   element_text(expected, first).text);
}

check_outcome check_trial(const check_case *c, tn_dtype dtype, int64_t rows, int64_t columns,
                          tn_device *device) {
    /* Each case has values of its own, or an earlier result in reused memory could pass for its. */
    uint64_t state = (uint64_t)(rows * columns + dtype);
    for (const char *letter = c->name; *letter; letter++) state = state * 31 + (uint64_t)*letter;

    check_inputs host = {tn_scope_new(), tn_cpu(), dtype, rows, columns, NULL, NULL, false},
                 *in = &host;
    in->x = KEEP(random_matrix(&state, c->epsilons == 0, in));
    in->y = KEEP(random_matrix(&state, c->epsilons == 0, in));
    tn_array *found = result_on(device, c, in), *expected = found ? reference(c, in) : NULL;
    check_outcome result = expected ? compare(in, found, expected, c->epsilons) : failure();
    tn_scope_release(in->scope);
    return result;
}
