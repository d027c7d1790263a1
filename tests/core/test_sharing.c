/* Many threads share arrays, the memory pools, the thread pool and a device. */
#include "support/together.h"

#include <string.h>

static bool square(int k, tn_scope *scope) {
    const tn_array *x = filled(scope, SIDE, k);
    return all_equal(tn_defer(scope, tn_matmul(x, x)), SIDE * k * k);
}

TEST(threads_multiply_with_scratch_memory_of_their_own) { run_together(square, 50); }

static const tn_array *shared;
static const tn_joint *shared_joint;

static bool read_shared(int k, tn_scope *scope) {
    const tn_array *view = tn_defer(scope, tn_slice(shared, 0, 0, k, 1));
    const tn_array *joined = tn_defer(scope, tn_concat(TN_ARRAYS(view, view), 0));
    const tn_array *sums = tn_defer(scope, tn_sum(joined, TN_AXES(0), 0, false));
    const tn_array *scan = tn_defer(scope, tn_cumulative_sum(shared, 1, 0, false));
    return all_equal(sums, 6 * k) && all_equal(tn_defer(scope, tn_select(scan, 1, -1)), 3 * SIDE) &&
           all_equal(tn_defer(scope, tn_sort(view, 1, false, true)), 3) &&
           all_equal(tn_defer(scope, tn_joint_read(shared_joint)), 3);
}

TEST(threads_read_one_array_and_one_joint) {
    shared = keep(tn_full(TN_DIMS(SIDE, SIDE), keep(tn_scalar(3)), TN_FLOAT32, test_device));
    tn_array *rows[SIDE];
    assert_ok(tn_unstack(rows, shared, 0));
    for (int i = 0; i < SIDE; i++) keep(rows[i]);
    tn_joint *joint = tn_joint_new(SIDE, rows, 0);
    shared_joint = joint;
    run_together(read_shared, 50);
    tn_joint_release(joint);
}

static _Atomic(tn_array *) mailbox;

/* Leaves an array for another thread, and checks and releases the one that was there. The maker's
 * view of it goes at about the same time, so either thread may be the last owner. */
static bool hand_over(int k, tn_scope *scope) {
    tn_array *mine = filled(scope, 3 * k, 3 * k);
    if (!tn_defer(scope, tn_matrix_transpose(mine))) return false;
    tn_array *theirs = atomic_exchange(&mailbox, tn_retain(mine));
    const bool right = !theirs || all_equal(theirs, (double)tn_shape(theirs)[0]);
    tn_release(theirs);
    return right;
}

TEST(an_array_outlives_its_maker_and_is_released_on_any_thread) {
    run_together(hand_over, 500);
    const tn_array *last = keep(atomic_exchange(&mailbox, NULL));
    assert_true(all_equal(last, (double)tn_shape(last)[0]));
}

static bool disturb(int k, tn_scope *scope) {
    static atomic_int turn;
    if (k > 2) return square(k, scope);
    const int step = turn++;
    return tn_device_trim(test_device) == TN_OK &&
           tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED) >= 0 &&
           tn_configure(TN_SETTING_CACHE_BYTES, step % 3 << 20) == TN_OK &&
           tn_configure(TN_SETTING_THREADS, 1 + step % 4) == TN_OK && square(k, scope);
}

TEST(settings_change_and_caches_are_trimmed_while_others_compute) { run_together(disturb, 50); }

static bool fail_alone(int k, tn_scope *scope) {
    char words[32];
    snprintf(words, sizeof words, "%d", 1000 + k);
    const bool failed = !tn_select(filled(scope, 1, 0), 0, 1000 + k);
    return failed && square(k, scope) && tn_error_code() == TN_ERROR_INDEX &&
           strstr(tn_error_message(), words);
}

CPU_TEST(each_thread_has_its_own_error) {
    run_together(fail_alone, 20);
    assert_int_equal(tn_error_code(), TN_OK);
}
