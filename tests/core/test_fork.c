/* A forked child has a working CPU, whatever its parent's threads were doing. */
#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child that hangs is ended, and so fails its test. */
enum { CHILD_SECONDS = 60 };

static const tn_array *x;
static double total;
static atomic_bool stop;

/* Takes a large block, a small one and the thread pool. */
static bool sum_is_the_same(void) {
    tn_array *copy = tn_copy(x, TN_ROW_MAJOR), *sum = tn_sum(copy, TN_ALL_AXES, 0, false);
    double value = 0;
    const bool same = tn_item(&value, sum) == TN_OK && value == total;
    tn_release(copy);
    tn_release(sum);
    return same;
}

static void assert_in_child(bool (*holds)(void)) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        _exit(holds() ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void prepare(void) {
    test_use_threads(3);
    x = test_random(TN_DIMS(100000), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    assert_ok(tn_item(&total, keep(tn_sum(x, TN_ALL_AXES, 0, false))));
}

CPU_TEST(a_threaded_sum_gives_the_same_bits_after_a_fork) {
    prepare();
    assert_in_child(sum_is_the_same);
    assert_true(sum_is_the_same());
}

static void *compute(void *right) {
    while (!stop) *(bool *)right &= sum_is_the_same() && tn_device_trim(tn_cpu()) == TN_OK;
    return NULL;
}

CPU_TEST(a_child_works_although_other_threads_were_computing) {
    /* A sanitizer's allocator has locks of its own, which a child inherits shut. */
#ifdef TEST_SANITIZED
    skip();
#endif
    prepare();
    static bool right[2] = {true, true};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compute, &right[i]), 0);
    for (int i = 0; i < 40; i++) assert_in_child(sum_is_the_same);
    stop = true;
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    assert_true(right[0] && right[1]);
}

static bool only_the_cpu_works(void) {
    const bool refused = !tn_copy(x, TN_ROW_MAJOR) && tn_error_code() == TN_ERROR_DEVICE;
    tn_array *ones = tn_ones(TN_DIMS(5), TN_FLOAT32, tn_cpu());
    double sum = 0;
    return refused && tn_sum_number(&sum, ones) == TN_OK && sum == 5;
}

GPU_TEST(a_gpu_gives_an_error_in_the_child_and_goes_on_in_the_parent) {
    prepare();
    assert_in_child(only_the_cpu_works);
    assert_true(sum_is_the_same());
}
