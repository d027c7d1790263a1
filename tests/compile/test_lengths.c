/* The CPU's chains take another way by length: a last turn that overlaps, sums that start in the
 * chain, and stores past the caches. Each has the plain bits. */
#include "compile/steps.h"

/* Writes x[0], which it reads, and x[2], which it does not. Its products are used in each way. */
STEP(update) {
    const tn_array *kept = HOLD(tn_subtract(x[0], HOLD(tn_multiply(x[1], NUMBER(0.3)))));
    const tn_array *sum = HOLD(tn_add(HOLD(tn_multiply(kept, x[1])), HOLD(tn_square(kept))));
    if (tn_add_into(x[0], sum, HOLD(tn_multiply(x[0], x[1]))) || tn_divide_into(x[2], kept, x[0]))
        return NULL;
    return tn_sum(HOLD(tn_multiply(kept, sum)), TN_AXES(-1), TN_DEFAULT_DTYPE, false);
}

static void check(int64_t rows, int64_t length, tn_dtype dtype, int64_t offset) {
    test_case("%d rows of %d %s, from %d", (int)rows, (int)length, tn_dtype_name(dtype),
              (int)offset);
    tn_array *x[2][3], *results[2];
    tn_function *f = compile_step(update);
    for (int side = 0; side < 2; side++) {
        tn_rng rng = {(uint64_t)length, 0};
        for (int i = 0; i < 3; i++) {
            const tn_array *whole = keep(
                tn_random_uniform(&rng, 1, 2, TN_DIMS(rows, offset + length), dtype, tn_cpu()));
            x[side][i] = keep(tn_slice(whole, 1, offset, TN_END, 1));
        }
        for (int turn = 0; turn < 2; turn++) {
            assert_ok(side ? tn_call(f, &results[side], 3, x[side])
                           : run_step((void *)update, &results[side], 3, x[side]));
            keep(results[side]);
        }
    }
    assert_int_equal(body_runs, 3);
    assert_same_bits(results[0], results[1]);
    for (int i = 0; i < 3; i += 2)
        assert_values(keep(tn_all(keep(tn_equal(x[0][i], x[1][i])), TN_ALL_AXES, false)), 1);
    tn_function_release(f);
    test_clear();
}

CPU_TEST(every_short_length_has_the_plain_bits) {
    for (int64_t length = 1; length <= 530; length++)
        check(1 + length % 3, length, length % 2 ? TN_FLOAT32 : TN_FLOAT64, length % 5 == 0);
    for (int64_t length = 2; length <= 530; length += 2) check(1, length, TN_FLOAT32, 0);
}

CPU_TEST(long_sums_have_the_plain_bits) {
    for (int64_t length = 1020; length < 40000; length += length < 1160 ? 7 : length / 2)
        check(1 + length % 2, length, length % 3 ? TN_FLOAT32 : TN_FLOAT64, 0);
}

CPU_TEST(arrays_beyond_the_caches_have_the_plain_bits) {
    if (!test_exhaustive()) skip();
    test_use_threads(2);
    check(1, (1 << 22) + 37, TN_FLOAT64, 0);
    check(10000, 400, TN_FLOAT64, 1);
}
