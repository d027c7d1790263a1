/* The kernels that are found by their text. It needs TENON_TEST=wide-indices, which leaves room for
 * three, and no disk cache. */
#include "support/support.h"

#include "core/array.h"
#include "gpu/runtime/launch.h"

#include <pthread.h>
#include <stdio.h>

enum { KERNELS = 6, THREADS = 4 };

static const gpu_source source = {"gpu/kernels/common/jobs.h", "mark", NULL};

/* Kernel n adds n + 1 to element n. */
static const gpu_kernel *hold(int n) {
    char text[128];
    snprintf(text, sizeof text,
             "KERNEL mark(POINTER_PARAMETER(out)) { POINTER(int32_t, out)[%d] += %d; }", n, n + 1);
    return gpu_kernel_hold(test_device, &source, text, 1);
}

static void launch(const gpu_kernel *kernel, const tn_array *out) {
    assert_non_null(kernel);
    assert_ok(gpu_launch(test_device, kernel, 1, 1, (gpu_argument[]){gpu_pointer(out->data)}));
}

static void launch_once(int n, const tn_array *out) {
    const gpu_kernel *kernel = hold(n);
    launch(kernel, out);
    gpu_kernel_drop(kernel);
}

GPU_TEST(the_oldest_unused_kernel_makes_way_after_its_launches) {
    const tn_array *out = test_vector(TN_INT32, 0, 0, 0, 0, 0, 0);
    const gpu_kernel *held = hold(0);
    for (int n = 1; n < KERNELS; n++) launch_once(n, out);
    test_mark_counters();
    launch(held, out);
    launch_once(4, out);
    launch_once(5, out);
    assert_counted(TN_COUNTER_COMPILES, 0);
    launch_once(3, out);
    assert_counted(TN_COUNTER_COMPILES, 1);
    gpu_kernel_drop(held);
    assert_values(out, 1, 2, 3, 8, 10, 12);
}

static void *hold_a_new_one(void *unused) {
    (void)unused;
    return (void *)hold(KERNELS);
}

GPU_TEST(threads_that_want_one_kernel_compile_it_once) {
    pthread_t threads[THREADS];
    void *kernels[THREADS];
    test_mark_counters();
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, hold_a_new_one, NULL), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], &kernels[i]);
    assert_counted(TN_COUNTER_COMPILES, 1);
    for (int i = 0; i < THREADS; i++) {
        assert_ptr_equal(kernels[i], kernels[0]);
        gpu_kernel_drop(kernels[i]);
    }
}
