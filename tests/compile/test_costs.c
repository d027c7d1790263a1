/* The memory that compiled functions take, and how recordings grow. */
#include "compile/steps.h"

#include <stdio.h>

/* Updates x[0] through a dozen temporaries, one of which lives long. */
STEP(long_chain) {
    const tn_array *wave = HOLD(tn_tanh(x[0])), *value = x[0];
    for (int i = 0; i < 4; i++)
        value = HOLD(tn_add(HOLD(tn_multiply(HOLD(tn_exp(value)), NUMBER(0.125))), wave));
    return tn_assign(x[0], value) ? NULL : tn_retain(x[0]);
}

CPU_TEST(a_chain_takes_a_tile_for_each_thread) {
    enum { THREADS = 3, TILE_AT_MOST = 1 << 16 };
    test_use_threads(THREADS);
    tn_function *f = compile_step(long_chain);
    tn_array *x = keep(tn_zeros(TN_DIMS(1 << 21), TN_FLOAT32, test_device));
    keep(call(f, TN_ARRAYS(x)));
    assert_ok(tn_device_trim(test_device));
    test_mark_counters();
    keep(call(f, TN_ARRAYS(x)));
    /* All that the call took and gave back is now in the cache. */
    assert_in_range(test_counted(TN_COUNTER_BYTES_CACHED), 0, THREADS * TILE_AT_MOST);
    assert_int_equal(body_runs, 1);
    tn_function_release(f);
}

/* x[i] -= x[i + 1] / 2 for pairs, and the sum of all the squares. */
STEP(descend) {
    const tn_array *total = NUMBER(0);
    for (size_t i = 0; i < count; i += 2) {
        if (tn_subtract_into(x[i], x[i], HOLD(tn_multiply(x[i + 1], NUMBER(0.5))))) return NULL;
        const tn_array *squares = HOLD(tn_square(x[i]));
        total = HOLD(tn_add(total, HOLD(tn_sum(squares, TN_ALL_AXES, TN_DEFAULT_DTYPE, false))));
    }
    return tn_retain(total);
}

typedef struct {
    size_t count;
    tn_array **arrays, *result;
} list;

static list list_of(size_t count) {
    const list made = {count, test_allocate((int64_t)count, sizeof(tn_array *)), NULL};
    for (size_t i = 0; i < count; i++)
        made.arrays[i] = keep(tn_ones(TN_DIMS(1 + (int64_t)i / 2 % 9), TN_FLOAT32, test_device));
    return made;
}

static tn_status record_descent(void *context) {
    list *work = context;
    tn_array **views = test_allocate((int64_t)work->count, sizeof(tn_array *));
    for (size_t i = 0; i < work->count; i++) views[i] = tn_record_argument(work->arrays[i]);
    const tn_status status = run_step((void *)descend, &work->result, work->count, views);
    for (size_t i = 0; i < work->count; i++) tn_release(views[i]);
    return status ? status : tn_record_result(work->result);
}

/* `tenon bench` shows the time. */
CPU_TEST(a_recording_grows_with_its_calls_and_its_plans_do_not) {
    int64_t bytes[2];
    char plans[2][32];
    for (int i = 0; i < 2; i++) {
        list work = list_of(i ? 10000 : 1000);
        tn_recording *recording = tn_record(record_descent, &work, NULL, 0);
        keep(work.result);
        assert_int_equal(tn_recording_fact(recording, TN_FACT_REPLAYS), 1);
        bytes[i] = tn_recording_fact(recording, TN_FACT_BYTES);
        tn_recording_release(recording);
        recording = tn_record(record_descent, &work, NULL, TN_RECORD_EXPLAIN);
        keep(work.result);
        assert_int_equal(sscanf(tn_recording_text(recording), "%*s steps in %31s", plans[i]), 1);
        tn_recording_release(recording);
    }
    assert_in_range(bytes[1], bytes[0], 20 * bytes[0]);
    assert_string_equal(plans[0], plans[1]);
}
