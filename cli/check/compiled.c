/* The family of compiled functions. A replay on the device is compared with the plain calls. */
#include "check/check.h"

enum { MOST_PAIRS = 100 };

/* Returns the body's one result. The first call records, so it gets other values. */
static tn_array *replay(const check_inputs *in, tn_body *body, size_t count,
                        tn_array *const *arguments) {
    check_inputs context = *in;
    tn_array *result = NULL, *others[2 * MOST_PAIRS];
    if (in->is_reference) return body(&context, &result, count, arguments) ? NULL : result;
    for (size_t i = 0; i < count; i++) others[i] = KEEP(tn_negative(arguments[i]));
    tn_function *function = tn_compile(body, &context, 1);
    tn_status status = tn_call(function, &result, count, others);
    if (!status) {
        tn_release(result);
        status = tn_call(function, &result, count, arguments);
    }
    tn_function_release(function);
    return status ? NULL : result;
}

/* A body has a scope of its own, since what it makes must not outlive it. */
static tn_status finish(const check_inputs *in, tn_array **results, tn_array *result) {
    tn_scope_release(in->scope);
    results[0] = result;
    return result ? TN_OK : tn_error_code();
}

static tn_status chain_body(void *context, tn_array **results, size_t count, tn_array *const *x) {
    check_inputs *in = context;
    in->scope = tn_scope_new();
    tn_array *scaled = KEEP(tn_multiply(x[0], KEEP(tn_scalar_int(3))));
    tn_array *sum = KEEP(tn_add(scaled, KEEP(tn_select(x[count - 1], 0, 2))));
    return finish(in, results, tn_where(KEEP(tn_less(sum, x[1])), KEEP(tn_square(x[1])), sum));
}

static tn_status softmax_body(void *context, tn_array **results, size_t count, tn_array *const *x) {
    check_inputs *in = context;
    in->scope = tn_scope_new();
    tn_array *greatest = KEEP(tn_max(x[count - 1], TN_AXES(1), true));
    tn_array *powers = KEEP(tn_exp(KEEP(tn_subtract(x[count - 1], greatest))));
    return finish(in, results,
                  tn_divide(powers, KEEP(tn_sum(powers, TN_AXES(1), TN_DEFAULT_DTYPE, true))));
}

/* Updates each array of a list from its partner, and joins them. */
static tn_status list_body(void *context, tn_array **results, size_t count, tn_array *const *x) {
    check_inputs *in = context;
    in->scope = tn_scope_new();
    const size_t pairs = count / 2;
    for (size_t i = 0; i < pairs; i++) {
        tn_array *step = KEEP(tn_multiply(x[pairs + i], KEEP(tn_scalar(0.25))));
        if (tn_subtract_into(x[i], x[i], step)) return finish(in, results, NULL);
    }
    return finish(in, results, tn_concat(pairs, x, 0));
}

/* A norm of each array, their sum, and a step of all that depends on it. */
static tn_status clip_body(void *context, tn_array **results, size_t count, tn_array *const *x) {
    check_inputs *in = context;
    in->scope = tn_scope_new();
    tn_array *total = KEEP(tn_scalar(1));
    for (size_t i = 0; i < count; i++) {
        tn_array *squares = KEEP(tn_square(x[i]));
        total = KEEP(tn_add(total, KEEP(tn_sum(squares, TN_ALL_AXES, TN_DEFAULT_DTYPE, false))));
    }
    tn_array *norm = KEEP(tn_sqrt(total));
    for (size_t i = 0; i < count; i++)
        if (tn_divide_into(x[i], x[i], norm)) return finish(in, results, NULL);
    return finish(in, results, tn_concat(count, x, 0));
}

static tn_array *chain(const check_inputs *in) {
    return replay(in, chain_body, TN_ARRAYS(in->x, in->y));
}
static tn_array *softmax(const check_inputs *in) {
    return replay(in, softmax_body, TN_ARRAYS(in->x));
}

static tn_array *list(const check_inputs *in) {
    tn_array *rows[2 * MOST_PAIRS] = {0};
    const int64_t pairs = in->rows < MOST_PAIRS ? in->rows : MOST_PAIRS;
    for (int64_t i = 0; i < 2 * pairs; i++) {
        tn_array *row = KEEP(tn_select(i < pairs ? in->x : in->y, 0, i % pairs));
        rows[i] = KEEP(tn_slice(row, 0, 0, 1 + i % pairs * 37 % in->columns, 1));
    }
    return replay(in, list_body, 2 * (size_t)pairs, rows);
}

/* The first array is long enough to be folded in parts. */
static tn_array *clip(const check_inputs *in) {
    tn_array *arrays[6] = {KEEP(tn_reshape(in->x, TN_DIMS(-1)))};
    for (size_t i = 1; i < CLI_COUNT(arrays); i++)
        arrays[i] = KEEP(tn_select(in->y, 0, (int64_t)i));
    return replay(in, clip_body, CLI_COUNT(arrays), arrays);
}

static const check_case compiled[] = {{"chain", chain, I32 | F16 | F32, 0},
                                      {"softmax", softmax, F32, 32},
                                      {"update of a list", list, F32, 0},
                                      {"norm of a list", clip, F32, 16}};

const check_family check_compiled = CHECK_FAMILY("compiled", compiled);
