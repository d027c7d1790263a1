/* Segments, scatters and softmax in compiled functions: the bits of plain calls, also for lengths
 * other than those that were recorded. */
#include "steps.h"

#include "ops/segments/ragged.h"

#include <string.h>

enum { COUNT = 4, TOTAL = 9, WIDTH = 3, RESULTS = 22 };

/* Each has the same count, total and longest. */
static const int64_t lengths[][COUNT] = {{4, 0, 2, 3}, {1, 4, 4, 0}, {0, 1, 4, 4}};

static tn_array *random_floats(int ndim, const int64_t *shape) {
    return test_random(ndim, shape, TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
}

/* The arguments are x, weights, a fill, and the segments unless the context has them. */
static tn_status everything(void *context, tn_array **results, size_t count,
                            tn_array *const *arguments) {
    body_runs++;
    tn_scope *scope = tn_scope_new();
    tn_segments *own = context ? NULL : tn_segments_from_argument(arguments[count - 1]);
    const tn_segments *s = context ? context : own;
    const tn_array *x = HOLD(tn_add(arguments[0], NUMBER(1)));
    const tn_array *batch =
        HOLD(tn_segments_pad(s, x, NUMBER(-1), TN_SIDE_LEFT, 3, TN_DEFAULT_LENGTH, 0));
    tn_segments *on_host = tn_segments_to_device(s, tn_cpu());
    tn_array *const all[RESULTS] = {
        tn_segments_sum(s, x, 0),
        tn_segments_prod(s, x, 0),
        tn_segments_mean(s, x),
        tn_segments_var(s, x, 1),
        tn_segments_max(s, x),
        tn_segments_min(s, x),
        tn_segments_argmax(s, x),
        tn_segments_argmin(s, x),
        tn_segments_logsumexp(s, x),
        tn_segments_cumulative_sum(s, x, 0),
        tn_segments_softmax(s, x),
        tn_segments_sort(s, x, true),
        tn_segments_argsort(s, HOLD(tn_select(x, 1, 0)), false),
        tn_subtract(x, HOLD(tn_segments_expand(s, HOLD(tn_segments_max(s, x))))),
        tn_retain(batch),
        tn_segments_unpad(s, batch, TN_SIDE_RIGHT),
        tn_segments_pad(s, x, arguments[2], TN_SIDE_RIGHT, 1, 3, TN_TRUNCATE_LEFT),
        tn_segments_mask(s, TN_SIDE_LEFT, 1, TN_DEFAULT_LENGTH, 0),
        tn_segments_matmul(s, x, arguments[1]),
        tn_segments_lengths(s),
        tn_segments_offsets(s),
        tn_segments_sum(on_host, HOLD(tn_to_device(x, tn_cpu())), 0),
    };
    tn_segments_release(on_host);
    tn_segments_release(own);
    tn_scope_release(scope);
    bool failed = false;
    for (int i = 0; i < RESULTS; i++) results[i] = all[i], failed |= !all[i];
    return failed ? tn_error_code() : TN_OK;
}

static bool is_writable(const tn_array *x) {
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(tn_memory_of(&memory, x));
    return !(memory.flags & TN_MEMORY_READ_ONLY);
}

static void check_call(tn_function *function, const ragged *r, bool held) {
    tn_array *arguments[] = {random_floats(TN_DIMS(r->total, WIDTH)),
                             random_floats(TN_DIMS(r->count, WIDTH, 2)), random_floats(0, NULL),
                             keep(tn_segments_argument(r->segments))};
    tn_array *found[RESULTS], *expected[RESULTS];
    assert_ok(tn_call(function, found, 4 - held, arguments));
    assert_ok(everything(r->segments, expected, 3, arguments));
    body_runs--;
    for (int i = 0; i < RESULTS; i++) {
        test_case("result %d, %d segments, the longest of %d", i, (int)r->count, (int)r->longest);
        assert_same_bits(keep(found[i]), keep(expected[i]));
        assert_int_equal(is_writable(found[i]), is_writable(expected[i]));
    }
}

TEST(a_recording_replays_for_other_lengths_of_the_same_signature) {
    tn_function *function = tn_compile(everything, NULL, RESULTS);
    body_runs = 0;
    for (int turn = 0; turn < TEST_COUNT(lengths); turn++) {
        const ragged r = ragged_of(COUNT, lengths[turn]);
        check_call(function, &r, false);
        ragged_end(r);
    }
    assert_int_equal(body_runs, 1);
    const ragged longer = RAGGED(0, 1, 3, 5);
    check_call(function, &longer, false);
    ragged_end(longer);
    assert_int_equal(tn_function_recordings(function), 2);
    tn_function_release(function);
}

TEST(segments_in_the_context_are_held_by_reference) {
    const ragged r = ragged_of(COUNT, lengths[0]);
    tn_function *function = tn_compile(everything, r.segments, RESULTS);
    body_runs = 0;
    for (int turn = 0; turn < 3; turn++) check_call(function, &r, true);
    assert_int_equal(body_runs, 1);
    ragged_end(r);
    tn_function_release(function);
}

CPU_TEST(no_segments_and_empty_ones_are_recorded_too) {
    tn_function *function = tn_compile(everything, NULL, RESULTS);
    body_runs = 0;
    for (int turn = 0; turn < 4; turn++) {
        const ragged r = ragged_of(turn / 2 * 3, (int64_t[3]){0});
        check_call(function, &r, false);
        ragged_end(r);
    }
    assert_int_equal(body_runs, 2);
    tn_function_release(function);
}

STEP(total_of) {
    tn_segments *s = tn_segments_from_argument(x[0]);
    const int64_t total = tn_segments_total(s);
    tn_segments_release(s);
    return s ? tn_full(0, NULL, HOLD(tn_scalar_int(total)), TN_INT64, tn_cpu()) : NULL;
}

CPU_TEST(another_total_or_an_ordinary_array_suits_no_recording) {
    tn_function *function = compile_step(total_of);
    for (int64_t last = 1; last <= 2; last++) {
        const ragged r = RAGGED(2, last);
        tn_array *argument = keep(tn_segments_argument(r.segments));
        assert_values(keep(call(function, 1, &argument)), 2 + last);
        assert_fails(call(function, TN_ARRAYS(keep(tn_copy(argument, TN_ROW_MAJOR)))),
                     TN_ERROR_VALUE, "ordinary array");
        ragged_end(r);
    }
    tn_function_release(function);
}

/* x[0] is values, x[1] integers, and x[2] segments. */
static int refused_call;
STEP(needs_values) {
    tn_segments *s = tn_segments_from_argument(x[2]), *made = NULL;
    tn_array *found[2] = {NULL};
    switch (refused_call) {
    case 0: made = tn_segments_new(x[1], test_device); break;
    case 1: made = tn_segments_from_offsets(x[1], test_device); break;
    case 2: assert_int_not_equal(tn_segments_split(found, s, x[0]), TN_OK); break;
    case 3: assert_int_not_equal(tn_segments_take(found, &made, s, x[0], x[1]), TN_OK); break;
    default: found[0] = tn_bincount(x[1], tn_none(), 0);
    }
    tn_segments_release(s);
    assert_null(made);
    return found[0];
}

TEST(what_needs_the_lengths_on_the_host_is_refused_by_name) {
    const char *const names[] = {"Segments: a compiled function cannot", "Segments: a compiled",
                                 "segments.split: a compiled", "segments.take: a compiled",
                                 "bincount: a compiled"};
    const ragged r = RAGGED(1, 1);
    tn_array *arguments[] = {test_vector(TN_FLOAT32, 1, 2), test_vector(TN_INT64, 0, 1),
                             keep(tn_segments_argument(r.segments))};
    tn_function *function = compile_step(needs_values);
    for (refused_call = 0; refused_call < TEST_COUNT(names); refused_call++)
        assert_fails(call(function, 3, arguments), TN_ERROR_VALUE, names[refused_call]);
    assert_int_equal(tn_function_recordings(function), 0);
    tn_function_release(function);
    ragged_end(r);
}

/* That three calls run the body once, and give what it gives. */
static void check_step(step *work, tn_array *(*make)(int argument)) {
    tn_function *function = compile_step(work);
    for (int turn = 0; turn < 3; turn++) {
        tn_array *arguments[] = {make(0), make(1), make(2)}, *expected = NULL;
        const tn_array *found = keep(call(function, 3, arguments));
        assert_ok(run_step((void *)work, &expected, 3, arguments));
        assert_same_bits(found, keep(expected));
    }
    assert_int_equal(body_runs, 1 + 3);
    tn_function_release(function);
}

static tn_array *host_piece(int argument) {
    return keep(tn_to_device(random_floats(TN_DIMS(2 * (int64_t)argument, WIDTH)), tn_cpu()));
}

STEP(packed_sums) {
    tn_array *values = NULL;
    tn_segments *s = NULL;
    if (tn_pack(&values, &s, count, x, test_device)) return NULL;
    tn_array *sums = HOLD(tn_segments_sum(s, HOLD(values), 0));
    tn_segments_release(s);
    s = tn_segments_new(
        HOLD(tn_from_host((int[]){2, 1}, TN_DIMS(2), TN_INT32, TN_ROW_MAJOR, test_device)),
        test_device);
    tn_array *result = tn_segments_max(s, sums);
    tn_segments_release(s);
    return result;
}

TEST(lengths_that_are_shapes_or_constants_may_be_made_into_segments) {
    check_step(packed_sums, host_piece);
}

/* Two vectors of floats, and indices that are 0 or -1. */
static tn_array *scatter_operand(int argument) {
    if (argument < 2) return random_floats(TN_DIMS(TOTAL));
    return keep(tn_negative(
        keep(tn_astype(test_random(TN_DIMS(TOTAL), TN_BOOL, 0, TEST_SMALL), TN_INT64))));
}

/* Sums of single numbers are moved side by side, which a scatter's own start must survive. */
STEP(chain_of_scatters) {
    tn_array *total = NULL;
    for (int i = 0; i < 4; i++) {
        tn_array *bin = HOLD(tn_multiply(HOLD(tn_slice(x[0], 0, i, i + 1, 1)), NUMBER(100)));
        if (tn_scatter_reduce_into(bin, x[2], x[1], TN_COMBINE_SUM, 0)) return NULL;
        total = total ? HOLD(tn_add(total, bin)) : bin;
    }
    return tn_retain(total);
}

/* A scatter stands between maps of one array, and into a piece of a join. */
STEP(scatter_between_maps) {
    tn_array *bins = HOLD(tn_exp(x[0]));
    const tn_array *before = HOLD(tn_negative(bins));
    if (tn_scatter_reduce_into(bins, x[2], x[1], TN_COMBINE_PROD, 0) ||
        tn_add_into(bins, bins, before) ||
        tn_scatter_reduce_into(bins, x[2], NUMBER(2), TN_COMBINE_MAX, 0))
        return NULL;
    return tn_concat(TN_ARRAYS(bins, HOLD(tn_square(x[1]))), 0);
}

TEST(a_scatter_starts_from_what_its_output_held) {
    check_step(chain_of_scatters, scatter_operand);
    check_step(scatter_between_maps, scatter_operand);
}

STEP(scatter_in_place) {
    return tn_scatter_reduce_into(x[0], x[1], x[2], TN_COMBINE_SUM, 0) ? NULL : tn_retain(x[0]);
}

TEST(a_replay_checks_its_own_indices_and_takes_its_own_scalar) {
    tn_function *function = compile_step(scatter_in_place);
    tn_array *out = test_vector(TN_FLOAT32, 0, 0);
    keep(call(function, TN_ARRAYS(out, test_vector(TN_INT64, 0, 0), keep(tn_scalar(1)))));
    assert_fails(call(function, TN_ARRAYS(out, test_vector(TN_INT64, 0, 2), keep(tn_scalar(1)))),
                 TN_ERROR_INDEX, "scatter_reduce_into: index 2");
    keep(call(function, TN_ARRAYS(out, test_vector(TN_INT64, 1, 0), keep(tn_scalar(10)))));
    assert_values(out, 12, 10);
    assert_int_equal(body_runs, 1);
    tn_function_release(function);
}

static tn_array *scores(int argument) {
    return test_random(TN_DIMS(5, 7), TN_FLOAT32, argument ? TEST_REVERSED : TEST_COLUMN_MAJOR,
                       TEST_FINITE);
}

STEP(inference) {
    tn_array *shares = HOLD(tn_softmax(HOLD(tn_multiply(x[0], NUMBER(0.5))), -1));
    const tn_array *logs = HOLD(tn_log_softmax(x[1], 0));
    tn_array *values = NULL, *indices = NULL;
    if (tn_softmax_into(shares, shares, 0) ||
        tn_top_k(&values, &indices, HOLD(tn_add(shares, logs)), 2, 0, true))
        return NULL;
    return tn_add(HOLD(tn_multiply(HOLD(values), HOLD(tn_astype(HOLD(indices), TN_FLOAT32)))),
                  HOLD(tn_logsumexp(x[2], TN_AXES(0), true)));
}

TEST(softmax_and_top_k_replay_with_the_plain_bits) { check_step(inference, scores); }

static void assert_explains(tn_function *function, size_t count, tn_array *const *arguments,
                            const char *const *names) {
    char text[8192];
    assert_true(tn_explain(text, sizeof text, function, count, arguments) > 0);
    for (; *names; names++) {
        if (!strstr(text, *names)) test_fail("\"%s\" is not in:\n%s", *names, text);
    }
    tn_function_release(function);
}

CPU_TEST(an_explanation_names_each_plan_after_its_function) {
    const ragged r = ragged_of(COUNT, lengths[0]);
    assert_explains(
        tn_compile(everything, r.segments, RESULTS),
        TN_ARRAYS(random_floats(TN_DIMS(TOTAL, WIDTH)), random_floats(TN_DIMS(COUNT, WIDTH, 2)),
                  keep(tn_scalar(0))),
        (const char *[]){": segments.var\n", ": segments.unpad\n", ": segments.matmul\n", NULL});
    assert_explains(
        compile_step(inference), TN_ARRAYS(scores(0), scores(1), scores(2)),
        (const char *[]){": softmax\n", ": log_softmax\n", ": logsumexp\n", ": top_k\n", NULL});
    tn_array *out = test_vector(TN_FLOAT32, 0);
    assert_explains(compile_step(scatter_in_place),
                    TN_ARRAYS(out, test_vector(TN_INT64, 0), keep(tn_scalar(1))),
                    (const char *[]){": scatter_reduce\n", NULL});
    assert_values(out, 0);
    ragged_end(r);
}
