/* What the usual compiled steps cost on a GPU once they are warm, and that they keep the plain
 * bits. `machine_code` reads the kernels that they make. */
#include "support/support.h"

#define HOLD(...) tn_defer(scope, __VA_ARGS__)
#define NUMBER(value) HOLD(tn_scalar(value))

/* The last argument is a weak scalar. */
typedef tn_status step(tn_scope *scope, tn_array **results, size_t count, tn_array *const *x);

typedef struct {
    step *run;
    size_t result_count;
} program;

static tn_status body(void *context, tn_array **results, size_t count, tn_array *const *arguments) {
    tn_scope *scope = tn_scope_new();
    const tn_status status = ((const program *)context)->run(scope, results, count, arguments);
    tn_scope_release(scope);
    return status;
}

static tn_status gelu(tn_scope *scope, tn_array **results, size_t count, tn_array *const *x) {
    const tn_array *cube = HOLD(tn_multiply(HOLD(tn_multiply(x[0], x[0])), x[0]));
    const tn_array *inner = HOLD(tn_add(x[0], HOLD(tn_multiply(NUMBER(0.044715), cube))));
    results[0] = tn_tanh(HOLD(tn_multiply(x[count - 1], inner)));
    results[1] =
        tn_multiply(HOLD(tn_multiply(NUMBER(0.5), x[0])), HOLD(tn_add(NUMBER(1), results[0])));
    return results[1] ? TN_OK : tn_error_code();
}

static tn_status softmax(tn_scope *scope, tn_array **results, size_t count, tn_array *const *x) {
    const tn_array *y = HOLD(tn_multiply(x[0], x[count - 1]));
    const tn_array *e = HOLD(tn_exp(HOLD(tn_subtract(y, HOLD(tn_max(y, TN_AXES(-1), true))))));
    results[0] = tn_divide(e, HOLD(tn_sum(e, TN_AXES(-1), TN_DEFAULT_DTYPE, true)));
    return results[0] ? TN_OK : tn_error_code();
}

static tn_status layer_norm(tn_scope *scope, tn_array **results, size_t count, tn_array *const *x) {
    const tn_array *centred = HOLD(tn_subtract(x[0], HOLD(tn_mean(x[0], TN_AXES(-1), true))));
    const tn_array *variance = HOLD(tn_var(x[0], TN_AXES(-1), 0, true));
    const tn_array *unit =
        HOLD(tn_divide(centred, HOLD(tn_sqrt(HOLD(tn_add(variance, x[count - 1]))))));
    results[0] = tn_add(HOLD(tn_multiply(unit, x[1])), x[2]);
    return results[0] ? TN_OK : tn_error_code();
}

/* The arguments come in fours. */
static tn_status adam(tn_scope *scope, tn_array **results, size_t count, tn_array *const *x) {
    (void)results;
    tn_status status = TN_OK;
    for (size_t i = 0; i + 1 < count && !status; i += 4) {
        tn_array *p = x[i], *g = x[i + 1], *m = x[i + 2], *v = x[i + 3];
        status = tn_multiply_into(m, m, NUMBER(0.9));
        if (!status) status = tn_add_into(m, m, HOLD(tn_multiply(NUMBER(0.1), g)));
        if (!status) status = tn_multiply_into(v, v, NUMBER(0.999));
        const tn_array *square = HOLD(tn_multiply(HOLD(tn_multiply(NUMBER(0.001), g)), g));
        if (!status) status = tn_add_into(v, v, square);
        const tn_array *size = HOLD(tn_add(HOLD(tn_sqrt(v)), NUMBER(1e-8)));
        const tn_array *change = HOLD(tn_divide(HOLD(tn_multiply(x[count - 1], m)), size));
        if (!status) status = tn_subtract_into(p, p, change);
        tn_scope_clear(scope);
    }
    return status;
}

static tn_status clip(tn_scope *scope, tn_array **results, size_t count, tn_array *const *x) {
    (void)results;
    const tn_array *total = NUMBER(0);
    for (size_t i = 0; i + 1 < count; i++) {
        const tn_array *squares = HOLD(tn_multiply(x[i], x[i]));
        total = HOLD(tn_add(total, HOLD(tn_sum(squares, TN_ALL_AXES, TN_DEFAULT_DTYPE, false))));
    }
    const tn_array *scale =
        HOLD(tn_minimum(NUMBER(1), HOLD(tn_divide(x[count - 1], HOLD(tn_sqrt(total))))));
    tn_status status = TN_OK;
    for (size_t i = 0; i + 1 < count && !status; i++) status = tn_multiply_into(x[i], x[i], scale);
    return status;
}

/* Positive numbers. Unlike those of test_random, which have buffers of their own or lie between
 * sentinels, they are made as a program's are. */
static tn_array *numbers(int64_t rows, int64_t length) {
    tn_array *x = keep(tn_empty(TN_DIMS(rows, length), TN_FLOAT32, TN_ROW_MAJOR, tn_cpu()));
    float *data = tn_data(x);
    for (int64_t i = 0; i < rows * length; i++)
        data[i] = (float)test_random_between(1, 1 << 22) / (1 << 20);
    return keep(tn_to_device(x, test_device));
}

typedef struct {
    int64_t launches, compiles;
} cost;

static void call(tn_function *function, const program *code, tn_array **results, size_t count,
                 tn_array **arguments, double number) {
    arguments[count - 1] = keep(tn_scalar(number));
    assert_ok(function ? tn_call(function, results, count, arguments)
                       : body((void *)code, results, count, arguments));
}

/* Returns the launches of a warm call with a new number, and the compiles of all calls but the
 * plain ones. `arguments` has room for the number. The plain calls leave out the first `skipped`.
 */
static cost measure(program code, size_t count, tn_array **arguments, size_t skipped) {
    tn_array **copies = test_allocate((int64_t)count, sizeof(tn_array *));
    tn_array *expected[2], *results[2];
    for (size_t i = skipped; i + 1 < count; i++)
        copies[i] = keep(tn_copy(arguments[i], TN_ROW_MAJOR));
    const double steps[] = {0.75, 0.625, 0.375};
    for (int i = 0; i < TEST_COUNT(steps); i++) {
        call(NULL, &code, expected, count - skipped, copies + skipped, steps[i]);
        for (size_t k = 0; k < code.result_count; k++) keep(expected[k]);
    }

    cost found = {0, -tn_device_counter(test_device, TN_COUNTER_COMPILES)};
    tn_function *function = tn_compile(body, &code, code.result_count);
    for (int i = 0; i < TEST_COUNT(steps); i++) {
        for (size_t k = 0; i > 0 && k < code.result_count; k++) tn_release(results[k]);
        test_mark_counters();
        call(function, &code, results, count, arguments, steps[i]);
    }
    found.launches = test_counted(TN_COUNTER_LAUNCHES);
    found.compiles += tn_device_counter(test_device, TN_COUNTER_COMPILES);
    assert_counted(TN_COUNTER_COMPILES, 0);
    assert_counted(TN_COUNTER_TRANSFERS, 0);
    assert_counted(TN_COUNTER_WAITS, 0);
    assert_counted(TN_COUNTER_ALLOCATIONS, 0);
    assert_int_equal(tn_function_recordings(function), 1);
    tn_function_release(function);

    for (size_t k = 0; k < code.result_count; k++) assert_same_bits(keep(results[k]), expected[k]);
    for (size_t i = skipped; i + 1 < count; i++) assert_same_bits(arguments[i], copies[i]);
    test_clear();
    return found;
}

static cost over_rows(step *run, size_t result_count, int64_t rows, int64_t length) {
    test_case("%d rows of %d", (int)rows, (int)length);
    tn_array *arguments[] = {numbers(rows, length), numbers(1, length), numbers(1, length), NULL};
    return measure((program){run, result_count}, TEST_COUNT(arguments), arguments, 0);
}

/* The members have up to 40 elements, but for the first. */
static cost over_list(step *run, size_t members, size_t each, int64_t first_length,
                      size_t skipped) {
    test_case("%d members", (int)members);
    tn_array **arguments = test_allocate((int64_t)(members * each + 1), sizeof(tn_array *));
    for (size_t i = 0; i < members * each; i++)
        arguments[i] = numbers(1, i < each ? first_length : 2 + (int64_t)(i / each * 7 % 39));
    return measure((program){run, 0}, members * each + 1, arguments, skipped * each);
}

static void assert_compiles_nothing(cost found, int64_t launches) {
    assert_int_equal(found.launches, launches);
    assert_int_equal(found.compiles, 0);
}

GPU_TEST(a_chain_with_two_results_is_one_launch) {
    assert_int_equal(over_rows(gelu, 2, 3, 100).launches, 1);
    assert_compiles_nothing(over_rows(gelu, 2, 7, 333), 1);
}

GPU_TEST(a_softmax_is_one_launch) {
    assert_int_equal(over_rows(softmax, 1, 20, 128).launches, 1);
    assert_compiles_nothing(over_rows(softmax, 1, 70, 7), 1);
    assert_compiles_nothing(over_rows(softmax, 1, 2, 4096), 1);
}

GPU_TEST(a_layer_norm_is_one_launch) {
    assert_int_equal(over_rows(layer_norm, 1, 9, 384).launches, 1);
    assert_compiles_nothing(over_rows(layer_norm, 1, 2, 4096), 1);
}

GPU_TEST(adam_over_ten_thousand_arrays_is_one_launch) {
    assert_int_equal(over_list(adam, 5, 4, 3000, 0).launches, 1);
    assert_compiles_nothing(over_list(adam, 10000, 4, 9, 9950), 1);
}

GPU_TEST(clipping_a_list_by_its_norm_is_at_most_four_launches) {
    assert_in_range(over_list(clip, 8, 1, 100, 0).launches, 1, 3);
    const cost with_a_giant = over_list(clip, 300, 1, 40000, 0);
    assert_in_range(with_a_giant.launches, 1, 4);
    assert_int_equal(with_a_giant.compiles, 0);
}
