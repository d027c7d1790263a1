/* Linear algebra in compiled functions: the bits of plain calls, and a check in every call. */
#include "ops/linalg/calls.h"

typedef struct {
    matrix_function f;
    tn_linalg_errors errors;
    int runs;
} program;

/* The matrix is a temporary, and the first result is used. */
static tn_status body(void *context, tn_array **results, size_t count, tn_array *const *arguments) {
    program *p = context;
    (void)count;
    p->runs++;
    tn_array *a = tn_add(arguments[0], arguments[0]);
    const tn_status status = call_function(p->f, results, a, arguments[1], p->errors);
    tn_release(a);
    if (status) return status;
    tn_array *first = results[0];
    results[0] = tn_add(first, first);
    tn_release(first);
    return results[0] ? TN_OK : tn_error_code();
}

static void check_calls(matrix_function f, int64_t n, tn_dtype dtype, tn_linalg_errors errors) {
    program compiled = {f, errors, 0}, plain = compiled;
    tn_function *function = tn_compile(body, &compiled, (size_t)functions[f].results);
    for (int turn = 0; turn < 3; turn++) {
        test_case("%s, order %d, errors %d, call %d", functions[f].name, (int)n, errors, turn);
        test_value *values = benign_values(2, n, dtype);
        if (turn == 1 && can_fail(f)) spoil(values, 1, n, f);
        tn_array *arguments[] = {test_array(values, TN_DIMS(2, n, n), dtype, TEST_ROW_MAJOR),
                                 test_random(TN_DIMS(n, 2), dtype, TEST_ROW_MAJOR, TEST_FINITE)};
        outcome found = {0}, expected = {0};
        if (turn == 1 && can_fail(f) && errors == TN_LINALG_FAIL) {
            assert_fails(tn_call(function, found.of, 2, arguments), TN_ERROR_LINALG, "[1] ");
            continue;
        }
        assert_ok(tn_call(function, found.of, 2, arguments));
        assert_ok(body(&plain, expected.of, 2, arguments));
        for (int i = 0; i < functions[f].results; i++) keep(found.of[i]), keep(expected.of[i]);
        assert_same_results(found, expected);
    }
    assert_int_equal(compiled.runs, 1);
    tn_function_release(function);
    test_clear();
}

TEST(a_replay_gives_the_same_bits_and_checks_its_own_matrices) {
    FOR_EACH_FUNCTION (f) {
        if (!is_affordable(f)) continue;
        const tn_dtype dtype = test_exhaustive() && f % 2 ? TN_COMPLEX128 : TN_FLOAT32;
        for (tn_linalg_errors errors = 0; errors <= can_fail(f); errors++) {
            check_calls(f, 3, dtype, errors);
            check_calls(f, 70, dtype, errors);
        }
    }
}

static tn_status write_around_inverse(void *context, tn_array **results, size_t count,
                                      tn_array *const *arguments) {
    (void)context, (void)results, (void)count;
    if (tn_assign(arguments[1], arguments[0])) return tn_error_code();
    tn_array *unused = tn_linalg_inv(arguments[0], TN_LINALG_FAIL);
    tn_release(unused);
    return unused ? tn_assign(arguments[2], arguments[0]) : tn_error_code();
}

CPU_TEST(when_a_matrix_fails_exactly_the_writes_before_it_have_happened) {
    tn_function *function = tn_compile(write_around_inverse, NULL, 0);
    tn_array *before = test_literal(TN_FLOAT32, TN_DIMS(1, 1), 7);
    tn_array *after = test_literal(TN_FLOAT32, TN_DIMS(1, 1), 7);
    tn_array *regular = test_literal(TN_FLOAT32, TN_DIMS(1, 1), 2);
    tn_array *singular = test_literal(TN_FLOAT32, TN_DIMS(1, 1), 0);
    assert_ok(tn_call(function, NULL, TN_ARRAYS(regular, before, after)));
    assert_fails(tn_call(function, NULL, TN_ARRAYS(singular, before, after)), TN_ERROR_LINALG,
                 "inv: x is singular");
    assert_values(before, 0);
    assert_values(after, 2);
    assert_int_equal(tn_function_recordings(function), 1);
    tn_function_release(function);
}
