/* The contract of tn_compile, tn_call and tn_explain, case by case. */
#include "compile/steps.h"

#include <string.h>

STEP(scaled) { return tn_multiply(HOLD(tn_add(x[0], x[0])), x[1]); }

TEST(a_weak_scalar_varies_in_one_recording) {
    tn_function *f = compile_step(scaled);
    tn_array *x = test_vector(TN_FLOAT32, 1, -2);
    for (int i = 0; i < 1000; i++) {
        if (i == 2) test_mark_counters();
        assert_values(keep(call(f, TN_ARRAYS(x, keep(tn_scalar(i))))), 2 * i, -4 * i);
    }
    assert_counted(TN_COUNTER_COMPILES, 0);
    assert_int_equal(body_runs, 1);
    assert_int_equal(tn_function_recordings(f), 1);
    tn_function_release(f);
}

TEST(a_replay_refuses_a_scalar_that_does_not_fit) {
    tn_function *f = compile_step(scaled);
    tn_array *x = test_vector(TN_INT8, 1, -2);
    assert_values(keep(call(f, TN_ARRAYS(x, keep(tn_scalar_int(3))))), 6, -12);
    assert_fails(call(f, TN_ARRAYS(x, keep(tn_scalar_int(300)))), TN_ERROR_VALUE, "300");
    assert_values(keep(call(f, TN_ARRAYS(x, keep(tn_scalar_int(-5))))), -10, 20);
    assert_int_equal(tn_function_recordings(f), 1);
    tn_function_release(f);
}

CPU_TEST(recordings_are_bounded_and_the_one_in_use_stays) {
    tn_function *f = compile_step(scaled);
    tn_array *usual = test_vector(TN_INT32, 7), *two = keep(tn_scalar_int(2));
    for (int64_t n = 2; n < 3 * TN_MAX_RECORDINGS; n++) {
        assert_values(keep(call(f, TN_ARRAYS(usual, two))), 28);
        keep(call(f, TN_ARRAYS(keep(tn_ones(TN_DIMS(n), TN_INT32, test_device)), two)));
        assert_int_equal(body_runs, n);
    }
    assert_int_equal(tn_function_recordings(f), TN_MAX_RECORDINGS);
    tn_function_release(f);
}

STEP(residual) { return tn_exp(HOLD(tn_subtract(HOLD(tn_multiply(x[0], x[0])), x[1]))); }

STEP(through_half) { return tn_astype(HOLD(tn_astype(x[0], TN_FLOAT16)), TN_FLOAT32); }

STEP(midpoint) { return tn_floor_divide(HOLD(tn_add(x[0], x[1])), HOLD(tn_scalar_int(2))); }

static tn_array *replayed(step *work, size_t count, tn_array *const *arguments) {
    tn_function *f = compile_step(work);
    keep(call(f, count, arguments));
    tn_array *result = keep(call(f, count, arguments));
    assert_int_equal(body_runs, 1);
    tn_function_release(f);
    return result;
}

TEST(each_intermediate_is_rounded_or_wrapped) {
    tn_array *a = test_vector(TN_FLOAT32, 4097 * 0x1p10);
    assert_values(replayed(residual, TN_ARRAYS(a, keep(tn_square(a)))), 1);
    assert_values(replayed(through_half, TN_ARRAYS(test_vector(TN_FLOAT32, 2049, 70000))), 2048,
                  INFINITY);
    assert_values(
        replayed(midpoint, TN_ARRAYS(test_vector(TN_UINT8, 200), test_vector(TN_UINT8, 100))), 22);
}

STEP(shifted) {
    tn_array *head = HOLD(tn_slice(x[0], 0, 0, -1, 1));
    tn_array *tail = HOLD(tn_slice(x[0], 0, 1, TN_END, 1));
    const tn_array *sum = HOLD(tn_add(HOLD(tn_multiply(NUMBER(2), head)), tail));
    return tn_assign(tail, sum) ? NULL : tn_retain(x[0]);
}

TEST(a_shifted_write_reads_the_old_values_and_the_result_is_the_argument) {
    tn_function *f = compile_step(shifted);
    for (int i = 0; i < 2; i++) {
        tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3, 4), *result = keep(call(f, TN_ARRAYS(x)));
        assert_values(x, 1, 4, 7, 10);
        assert_ok(tn_assign(result, keep(tn_scalar(5))));
        assert_values(x, 5, 5, 5, 5);
    }
    assert_int_equal(body_runs, 1);
    tn_function_release(f);
}

STEP(add_then_read) { return tn_add_into(x[0], x[0], x[1]) ? NULL : tn_multiply(x[1], NUMBER(10)); }

TEST(one_array_twice_is_another_signature) {
    tn_function *f = compile_step(add_then_read);
    for (int i = 0; i < 2; i++) {
        tn_array *a = test_vector(TN_FLOAT32, 1, 2), *b = test_vector(TN_FLOAT32, 3, 4);
        assert_values(keep(call(f, TN_ARRAYS(a, b))), 30, 40);
        assert_values(keep(call(f, TN_ARRAYS(a, a))), 80, 120);
    }
    assert_int_equal(tn_function_recordings(f), 2);
    tn_function_release(f);
}

STEP(write_take_write) {
    if (tn_add_into(x[0], x[0], NUMBER(1))) return NULL;
    tn_array *taken = HOLD(tn_take(x[0], x[1], 0));
    return !taken || tn_add_into(x[0], x[0], NUMBER(100)) ? NULL : tn_retain(taken);
}

TEST(a_failed_check_leaves_exactly_the_writes_before_it) {
    tn_function *f = compile_step(write_take_write);
    tn_array *x = test_vector(TN_FLOAT32, 0, 10), *beyond = test_vector(TN_INT32, 2);
    assert_fails(call(f, TN_ARRAYS(x, beyond)), TN_ERROR_INDEX, "2");
    assert_int_equal(tn_function_recordings(f), 0);
    assert_values(keep(call(f, TN_ARRAYS(x, test_vector(TN_INT32, 1)))), 12);
    assert_fails(call(f, TN_ARRAYS(x, beyond)), TN_ERROR_INDEX, "2");
    assert_values(x, 103, 113);
    assert_int_equal(body_runs, 2);
    tn_function_release(f);
}

STEP(reads_item) {
    double value = 0;
    return tn_item(&value, x[0]) ? NULL : tn_scalar(value);
}

STEP(ignores_refusal) {
    tn_array *found[1];
    if (tn_nonzero(found, x[0]) == TN_OK) tn_release(found[0]);
    return tn_negative(x[0]);
}

TEST(reading_a_value_is_refused_even_if_the_body_goes_on) {
    step *const steps[] = {reads_item, ignores_refusal};
    const char *const names[] = {"item: a compiled function cannot read", "nonzero"};
    for (int i = 0; i < TEST_COUNT(steps); i++) {
        tn_function *f = compile_step(steps[i]);
        assert_fails(call(f, TN_ARRAYS(test_vector(TN_FLOAT32, 1))), TN_ERROR_VALUE, names[i]);
        assert_int_equal(tn_function_recordings(f), 0);
        tn_function_release(f);
    }
}

static tn_array *state;

STEP(accumulates) {
    if (!state) state = tn_zeros_like(x[0], TN_DEFAULT_DTYPE, test_device);
    return tn_add_into(state, state, x[0]) ? NULL : tn_negative(state);
}

TEST(state_that_is_made_on_first_use_is_then_held) {
    tn_function *f = compile_step(accumulates);
    state = NULL;
    for (int i = 1; i <= 4; i++)
        assert_values(keep(call(f, TN_ARRAYS(test_vector(TN_INT32, 3)))), -3 * i);
    assert_int_equal(body_runs, 2);
    assert_ok(tn_assign(keep(state), keep(tn_scalar_int(100))));
    assert_values(keep(call(f, TN_ARRAYS(test_vector(TN_INT32, 3)))), -103);
    tn_function_release(f);
}

STEP(replaces_state) {
    tn_array *next = tn_add(state, x[0]);
    tn_release(state);
    state = next;
    return tn_negative(x[0]);
}

TEST(state_that_is_replaced_twice_in_a_row_is_refused) {
    tn_function *f = compile_step(replaces_state);
    tn_array *x = test_vector(TN_INT32, 3);
    state = tn_retain(test_vector(TN_INT32, 0));
    assert_values(keep(call(f, TN_ARRAYS(x))), -3);
    assert_fails(call(f, TN_ARRAYS(x)), TN_ERROR_VALUE, "kept an array for later");
    keep(state);
    tn_function_release(f);
}

STEP(remembers_argument) {
    tn_release(state);
    state = tn_retain(x[0]);
    return tn_negative(x[0]);
}

STEP(remembers_result) {
    tn_release(state);
    state = tn_negative(x[0]);
    return tn_retain(state);
}

TEST(an_argument_or_result_that_is_remembered_twice_in_a_row_is_refused) {
    step *const steps[] = {remembers_argument, remembers_result};
    for (int i = 0; i < TEST_COUNT(steps); i++) {
        tn_function *f = compile_step(steps[i]);
        tn_array *x = test_vector(TN_INT32, 3);
        state = NULL;
        assert_values(keep(call(f, TN_ARRAYS(x))), -3);
        assert_fails(call(f, TN_ARRAYS(x)), TN_ERROR_VALUE, "kept an array for later");
        keep(state);
        tn_function_release(f);
    }
}

static tn_rng outer;

STEP(noisy) {
    tn_rng own = {9, 0};
    const tn_array *same = HOLD(tn_random_uniform(&own, 0, 1, TN_DIMS(5), TN_FLOAT32, test_device));
    return tn_add(same, HOLD(tn_random_uniform(&outer, 0, 1, TN_DIMS(5), TN_FLOAT32, test_device)));
}

TEST(generators_advance_as_in_the_body) {
    tn_function *f = compile_step(noisy);
    for (uint64_t i = 0; i < 3; i++) {
        const tn_rng before = outer = (tn_rng){i, 7 * i};
        tn_array *plain;
        assert_ok(run_step((void *)noisy, &plain, 0, NULL));
        outer = before;
        assert_true(tn_explain(NULL, 0, f, 0, NULL) > 0);
        assert_same_bits(keep(call(f, 0, NULL)), keep(plain));
        assert_int_equal(outer.counter, before.counter + 5);
    }
    assert_int_equal(tn_function_recordings(f), 1);
    tn_function_release(f);
}

/* Draws from the generator in its first argument, and fails if it has a second. */
STEP(draws_from_argument) {
    HOLD(tn_random_uniform(&outer, 0, 1, TN_DIMS(5), TN_FLOAT32, test_device));
    return count > 1 ? tn_reshape(x[1], TN_DIMS(7)) : tn_retain(x[0]);
}

TEST(explain_puts_back_a_generator_in_an_argument_even_if_the_body_fails) {
    tn_function *f = compile_step(draws_from_argument);
    outer = (tn_rng){1, 7};
    const tn_memory memory = {
        .struct_size = sizeof memory, .device = tn_cpu(), .handle = &outer, .bytes = sizeof outer};
    tn_array *generator = keep(tn_wrap(&memory, TN_DIMS(2), NULL, TN_UINT64));
    assert_true(tn_explain(NULL, 0, f, TN_ARRAYS(generator)) > 0);
    assert_int_equal(outer.counter, 7);
    assert_int_equal(tn_explain(NULL, 0, f, TN_ARRAYS(generator, test_vector(TN_INT32, 1))), -1);
    tn_error_clear();
    assert_int_equal(outer.counter, 7);
    tn_function_release(f);
}

static tn_function *inner;

STEP(calls_inner) { return tn_negative(HOLD(call(inner, count, x))); }

TEST(a_function_inside_another_is_part_of_it) {
    inner = compile_step(scaled);
    tn_function *f = compile_step(calls_inner);
    for (int i = 1; i <= 3; i++)
        assert_values(keep(call(f, TN_ARRAYS(test_vector(TN_FLOAT32, i), keep(tn_scalar(i))))),
                      -2 * i * i);
    assert_int_equal(body_runs, 2);
    assert_int_equal(tn_function_recordings(inner), 0);
    tn_function_release(f);
    tn_function_release(inner);
}

TEST(explain_writes_text_like_snprintf_and_no_argument) {
    tn_function *f = compile_step(write_take_write);
    tn_array *arguments[] = {test_vector(TN_FLOAT32, 0, 10), test_vector(TN_INT32, 1)};
    char text[1024], start[8];
    const int64_t length = tn_explain(text, sizeof text, f, 2, arguments);
    assert_int_equal(length, strlen(text));
    assert_non_null(strstr(text, "take runs on the host"));
    assert_int_equal(tn_explain(start, sizeof start, f, 2, arguments), length);
    assert_int_equal(strlen(start), sizeof start - 1);
    assert_values(arguments[0], 0, 10);
    assert_int_equal(tn_function_recordings(f), 0);
    tn_function_release(f);
}

static tn_status sets_nothing(void *status, tn_array **results, size_t count, tn_array *const *x) {
    (void)results, (void)count, (void)x;
    return *(const tn_status *)status;
}

CPU_TEST(misuse_is_named) {
    tn_array *x = test_vector(TN_FLOAT32, 1), *result = NULL;
    tn_status status = TN_OK;
    tn_function *f = tn_compile(sets_nothing, &status, 1);
    assert_fails(tn_compile(NULL, NULL, 0), TN_ERROR_VALUE, "body is NULL");
    assert_fails(tn_call(NULL, &result, 1, &x), TN_ERROR_VALUE, "function");
    assert_fails(tn_call(f, NULL, 1, &x), TN_ERROR_VALUE, "results is NULL");
    assert_fails(tn_call(f, &result, 1, NULL), TN_ERROR_VALUE, "arguments is NULL");
    assert_fails(tn_call(f, &result, TN_ARRAYS(x, NULL)), TN_ERROR_VALUE, "an argument");
    assert_fails(tn_call(f, &result, 1, &x), TN_ERROR_VALUE, "a result of the body");
    assert_fails(tn_record_argument(x), TN_ERROR_VALUE, "not recording");
    status = TN_ERROR_SHAPE;
    assert_fails(tn_call(f, &result, 1, &x), TN_ERROR_SHAPE, "the body failed");
    assert_null(result);
    tn_function_release(f);
    tn_function_release(NULL);
}
