/* One build on one device gives the same bits at any setting and by any route. */
#include "support/support.h"

#include <fenv.h>

enum { FOLD_COUNT = 7 };

static tn_array *fold(int which, const tn_array *x, int axis) {
    switch (which) {
    case 0: return keep(tn_sum(x, 1, &axis, TN_DEFAULT_DTYPE, false));
    case 1: return keep(tn_cumulative_sum(x, axis, TN_DEFAULT_DTYPE, false));
    case 2: return keep(tn_sum(x, TN_AXES(0, 2), TN_DEFAULT_DTYPE, false));
    case 3: return keep(tn_mean(x, TN_ALL_AXES, false));
    case 4: return keep(tn_vecdot(x, x, axis - 3));
    case 5: return keep(tn_var(x, 1, &axis, 1, false));
    default: return keep(tn_prod(x, 1, &axis, TN_DEFAULT_DTYPE, false));
    }
}

static void check_thread_counts(const tn_array *x, int which) {
    test_use_threads(1);
    const tn_array *alone = fold(which, x, 1);
    for (int threads = 2; threads <= 7; threads += threads - 1) {
        test_use_threads(threads);
        assert_same_bits(fold(which, x, 1), alone);
    }
    test_use_threads(3);
    assert_ok(tn_configure(TN_SETTING_SLICE_THRESHOLD, 1 << 20));
    assert_same_bits(fold(which, x, 1), alone);
}

CPU_TEST(folds_give_the_same_bits_at_any_thread_count) {
    const int64_t shapes[][3] = {{1, 150001, 1}, {3, 12500, 1}, {1, 20000, 3}, {1, 333, 201},
                                 {1, 9, 4300},   {900, 33, 1},  {2500, 2, 5},  {7, 130, 67}};
    const tn_dtype dtypes[] = {TN_FLOAT64, TN_BFLOAT16, TN_COMPLEX64};
    for (int index = 0; index < 2 * TEST_COUNT(shapes); index++) {
        const tn_dtype dtype = index % 2 ? dtypes[index % 3] : TN_FLOAT32;
        const test_layout layout = index % 2 ? test_random_layout() : TEST_ROW_MAJOR;
        const tn_array *x = test_random(3, shapes[index / 2], dtype, layout, TEST_FINITE);
        for (int which = 0; which < FOLD_COUNT; which++) {
            test_case("fold %d of shape %d, %s, %s", which, index / 2, tn_dtype_name(dtype),
                      test_layout_name(layout));
            check_thread_counts(x, which);
        }
        test_clear();
    }
}

/* A dense row takes the shortcut, and the same values with gaps between them need a plan. */
CPU_TEST(small_calls_give_the_bits_of_the_plan) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        for (int64_t length = 1; length < 33000; length += length < 40 ? 1 : length / 2 + 1) {
            test_case("%d of %s", (int)length, tn_dtype_name(dtype));
            tn_array *spaced = test_random(TN_DIMS(length), dtype, TEST_STEPPED, TEST_FINITE);
            tn_array *dense = keep(tn_copy(spaced, TN_ROW_MAJOR));
            tn_array *total = keep(tn_sum(spaced, TN_ALL_AXES, TN_DEFAULT_DTYPE, false));
            assert_same_bits(keep(tn_sum(dense, TN_ALL_AXES, TN_DEFAULT_DTYPE, false)), total);
            if (dtype == TN_FLOAT32 || dtype == TN_FLOAT64) {
                double number = 0;
                assert_ok(tn_sum_number(&number, dense));
                assert_values(total, number);
            }
            assert_same_bits(keep(tn_cumulative_sum(dense, 0, TN_DEFAULT_DTYPE, false)),
                             keep(tn_cumulative_sum(spaced, 0, TN_DEFAULT_DTYPE, false)));
            test_clear();
        }
    }
}

/* One thread folds a small dense block in one call. Several threads go through tiles. The shapes
 * lie round the limits of a leaf and of a tile. */
CPU_TEST(one_block_gives_the_bits_of_the_tiles) {
    const int64_t shapes[][3] = {{1, 5, 1},   {5, 5, 1},    {1, 5, 5},    {64, 64, 1},
                                 {65, 64, 1}, {1, 32, 9},   {1, 33, 9},   {1, 64, 37},
                                 {1, 65, 37}, {1, 4096, 1}, {1, 4097, 1}, {1, 3, 512},
                                 {1, 3, 513}, {1, 2, 2048}, {1, 2, 2049}};
    for (int index = 0; index < 2 * TEST_COUNT(shapes); index++) {
        const tn_dtype dtype = index % 2 ? TN_FLOAT64 : TN_FLOAT32;
        const tn_array *x = test_random(3, shapes[index / 2], dtype, TEST_ROW_MAJOR, TEST_FINITE);
        for (int which = 0; which < FOLD_COUNT; which++) {
            test_case("fold %d of shape %d, %s", which, index / 2, tn_dtype_name(dtype));
            check_thread_counts(x, which);
        }
        test_use_threads(1);
        const tn_array *places = keep(tn_argmin(x, 1, false));
        test_use_threads(2);
        assert_same_bits(keep(tn_argmin(x, 1, false)), places);
        test_clear();
    }
}

CPU_TEST(workers_round_as_the_caller_does) {
    const tn_array *x = test_random(TN_DIMS(64, 4000, 1), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    test_use_threads(2);
    const double nearest = (double)test_read(fold(3, x, 1))->re;
    tn_array *upward[20];
    fesetround(FE_UPWARD);
    for (int i = 0; i < TEST_COUNT(upward); i++) {
        test_use_threads(1 + i % 4);
        upward[i] = fold(3, x, 1);
    }
    fesetround(FE_TONEAREST);
    assert_true(test_read(upward[0])->re > nearest);
    for (int i = 1; i < TEST_COUNT(upward); i++) assert_same_bits(upward[i], upward[0]);
}

GPU_TEST(a_gpu_repeats_its_bits) {
    const tn_array *x = test_random(TN_DIMS(2, 40001, 3), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    for (int which = 0; which < 4; which++) {
        const tn_array *first = fold(which, x, 1);
        for (int again = 0; again < 3; again++) assert_same_bits(fold(which, x, 1), first);
    }
}
