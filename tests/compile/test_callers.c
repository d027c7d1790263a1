/* Many threads call one compiled function, while some of them record. */
#include "compile/steps.h"

#include "support/together.h"

#include <sched.h>

static tn_function *shared;
static const tn_array *offset;

STEP(centred) {
    const tn_array *shifted = HOLD(tn_add(HOLD(tn_multiply(x[0], x[1])), offset));
    return tn_add(shifted, HOLD(tn_max(shifted, TN_AXES(-1), true)));
}

static bool call_shared(tn_scope *scope, int k, int64_t rows) {
    const tn_array *result = HOLD(call(shared, TN_ARRAYS(filled(scope, rows, k), NUMBER(rows))));
    return result && all_equal(result, 2.0 * (double)(k * rows + 1));
}

/* Two threads to a shape, so that they meet in one recording. */
static bool call_usual(int k, tn_scope *scope) { return call_shared(scope, k, 1 + k / 2); }

/* Each of these shapes has several signatures, by its strides, so recordings keep making way. */
static bool call_any(int k, tn_scope *scope) {
    static atomic_int turn;
    const int n = turn++;
    const tn_array *whole = filled(scope, 5 * SIDE, k);
    tn_array *x = HOLD(tn_slice(whole, 0, 0, (1 + n % SIDE) * (1 + n % 5), 1 + n % 5));
    const tn_array *result = HOLD(call(shared, TN_ARRAYS(x, NUMBER(3))));
    return result && all_equal(result, 6 * k + 2) && call_usual(k, scope);
}

static void share(bool (*work)(int k, tn_scope *scope), int rounds) {
    offset = keep(tn_ones(TN_DIMS(SIDE), TN_FLOAT32, test_device));
    shared = compile_step(centred);
    run_together(work, rounds);
    assert_in_range(tn_function_recordings(shared), 1, TN_MAX_RECORDINGS);
    tn_function_release(shared);
}

TEST(threads_replay_one_function_with_frames_of_their_own) {
    share(call_usual, 200);
    assert_in_range(body_runs, 1, THREADS);
}

CPU_TEST(threads_replay_while_others_record_and_evict) {
    share(call_any, 500); /* a sample is a tenth of that, and still has to evict */
    assert_true(body_runs > 2 * TN_MAX_RECORDINGS);
}

/* Threads that end their recordings at one moment all find the same slot empty. */
static atomic_int arrived;

STEP(doubled_together) {
    arrived++;
    while (arrived < THREADS) sched_yield();
    return tn_add(x[0], x[0]);
}

static bool call_own(int k, tn_scope *scope) {
    const tn_array *result = HOLD(call(shared, TN_ARRAYS(filled(scope, k, k))));
    return result && all_equal(result, 2 * k);
}

CPU_TEST(recordings_made_at_once_are_all_kept) {
    for (int trial = 0; trial < (test_exhaustive() ? 500 : 50); trial++) {
        arrived = 0;
        shared = compile_step(doubled_together);
        run_together(call_own, 10);
        const int64_t kept = tn_function_recordings(shared);
        tn_function_release(shared);
        assert_int_equal(kept, THREADS);
        assert_int_equal(body_runs, THREADS);
    }
}

/* In a full table they all find the same slot the oldest. */
CPU_TEST(recordings_made_at_once_do_not_evict_each_other) {
    tn_scope *scope = tn_scope_new();
    for (int trial = 0; trial < 20; trial++) {
        arrived = THREADS;
        shared = compile_step(doubled_together);
        for (int i = 1; i <= TN_MAX_RECORDINGS; i++)
            assert_non_null(HOLD(call(shared, TN_ARRAYS(filled(scope, THREADS + i, 1)))));
        arrived = 0;
        run_together(call_own, 10);
        body_runs = 0;
        for (int k = 1; k <= THREADS; k++) assert_true(call_own(k, scope));
        tn_function_release(shared);
        tn_scope_clear(scope);
        assert_int_equal(body_runs, 0);
    }
    tn_scope_release(scope);
}
