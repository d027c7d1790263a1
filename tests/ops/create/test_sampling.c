/* Random integers, permutations and choices: their exact values, and their frequencies. */
#include "support/support.h"

#include "scalar/philox.h"

__extension__ typedef unsigned __int128 wide;

/* A count may stray by four and a half of its own deviations. */
static void assert_frequency(int64_t seen, int64_t trials, double share) {
    const double expected = (double)trials * share;
    if (fabs((double)seen - expected) > 4.5 * sqrt(expected * (1 - share)))
        test_fail("seen %lld times, not about %g", (long long)seen, expected);
}

static void assert_distinct_below(const tn_array *x, int64_t n) {
    const int64_t *sorted = test_read_bytes(keep(tn_sort(x, 0, false, true)));
    for (int64_t i = 0; i < tn_size(x); i++)
        assert_true(sorted[i] > (i ? sorted[i - 1] : -1) && sorted[i] < n);
}

TEST(an_integer_is_the_whole_part_of_its_bits_times_the_range) {
    enum { COUNT = 333 };
    const struct {
        int64_t low, high;
        tn_dtype dtype;
    } ranges[] = {{0, 6, TN_DEFAULT_DTYPE},
                  {-128, 128, TN_INT8},
                  {7, 8, TN_INT64},
                  {0, INT64_C(1) << 32, TN_UINT32},
                  {-5, 0x123456789abcdef, TN_INT64},
                  {INT64_MIN, INT64_MAX, TN_INT64}};
    for (int r = 0; r < TEST_COUNT(ranges); r++) {
        test_case("range %d", r);
        tn_rng rng = {99, 0xffffff80};
        const uint64_t span = (uint64_t)ranges[r].high - (uint64_t)ranges[r].low;
        test_value *expected = test_allocate(COUNT, sizeof *expected);
        for (int i = 0; i < COUNT; i++) {
            const scalar_philox_block bits = scalar_random_bits((int64_t)rng.counter + i, 99);
            const wide high = (wide)((uint64_t)bits.x << 32 | bits.y) * span;
            const wide low = (wide)((uint64_t)bits.z << 32 | bits.w) * span;
            expected[i].re =
                (int64_t)((uint64_t)ranges[r].low + (uint64_t)((high + (low >> 64)) >> 64));
        }
        const tn_array *x = keep(tn_random_integers(&rng, ranges[r].low, ranges[r].high,
                                                    TN_DIMS(COUNT), ranges[r].dtype, test_device));
        assert_dtype(x, ranges[r].dtype ? ranges[r].dtype : TN_INT64);
        assert_equal_values(x, expected);
        assert_int_equal(rng.counter, UINT64_C(0xffffff80) + COUNT);
    }
}

CPU_TEST(every_order_of_three_is_as_likely) {
    enum { TRIALS = 3000 };
    tn_rng rng = {1, 0};
    for (int way = 0; way < 2; way++) {
        int seen[3][3] = {{0}};
        for (int trial = 0; trial < TRIALS; trial++) {
            tn_array *x = way ? tn_random_choice(&rng, 3, TN_DIMS(3), false, tn_none(), tn_cpu())
                              : tn_random_permutation(&rng, 3, tn_cpu());
            const int64_t *order = tn_data(x);
            assert_int_equal(1 << order[0] | 1 << order[1] | 1 << order[2], 7);
            seen[order[0]][order[1]]++;
            tn_release(x);
        }
        for (int i = 0; i < 9; i++)
            assert_frequency(seen[i / 3][i % 3], TRIALS, i % 4 ? 1.0 / 6 : 0);
    }
}

TEST(a_draw_without_replacement_has_no_repeats) {
    tn_rng rng = {2, 0};
    assert_distinct_below(keep(tn_random_permutation(&rng, 3000, test_device)), 3000);
    const int64_t populations[] = {3000, 3001, 10000, INT64_MAX};
    for (int i = 0; i < TEST_COUNT(populations); i++)
        assert_distinct_below(keep(tn_random_choice(&rng, populations[i], TN_DIMS(3000), false,
                                                    tn_none(), test_device)),
                              populations[i]);
    assert_int_equal(rng.counter, 5 * 3000);
    assert_shape(keep(tn_random_permutation(&rng, 0, test_device)), TN_DIMS(0));
    assert_shape(keep(tn_random_choice(&rng, 0, TN_DIMS(2, 0), false, tn_none(), test_device)),
                 TN_DIMS(2, 0));
}

TEST(choices_follow_their_weights_whatever_the_scale) {
    enum { TRIALS = 20000 };
    tn_rng rng = {3, 0};
    const tn_array *p = test_vector(TN_FLOAT32, 0, 1e38, 0, 3e38, 1e38, 0);
    const int64_t *chosen = test_read_bytes(
        keep(tn_random_choice(&rng, 6, TN_DIMS(2, TRIALS / 2), true, p, test_device)));
    int seen[6] = {0};
    for (int i = 0; i < TRIALS; i++) seen[chosen[i]]++;
    for (int i = 0; i < 6; i++)
        assert_frequency(seen[i], TRIALS, (double)test_read(p)[i].re / 5e38);
}

CPU_TEST(weighted_choices_without_replacement_are_successive_draws) {
    enum { TRIALS = 4000 };
    const double weights[] = {1, 0, 2, 7};
    const tn_array *p = test_vector(TN_INT8, 1, 0, 2, 7);
    tn_rng rng = {4, 0};
    int seen[4][4] = {{0}};
    for (int trial = 0; trial < TRIALS; trial++) {
        tn_array *x = tn_random_choice(&rng, 4, TN_DIMS(2), false, p, tn_cpu());
        assert_non_null(x);
        const int64_t *pair = tn_data(x);
        seen[pair[0]][pair[1]]++;
        tn_release(x);
    }
    for (int a = 0; a < 4; a++) {
        for (int b = 0; b < 4; b++)
            assert_frequency(seen[a][b], TRIALS,
                             a == b ? 0 : weights[a] / 10 * weights[b] / (10 - weights[a]));
    }
}

/* The context is a generator, and the argument has 50 weights. */
static tn_status draw_all(void *rng, tn_array **results, size_t count, tn_array *const *p) {
    (void)count;
    tn_device *device = tn_device_of(p[0]);
    results[0] = tn_random_permutation(rng, 500, device);
    for (int way = 0; way < 4; way++)
        results[1 + way] =
            tn_random_choice(rng, 50, TN_DIMS(3, 4), way & 1, way & 2 ? p[0] : tn_none(), device);
    for (int i = 0; i < 5; i++)
        if (!results[i]) return tn_error_code();
    return TN_OK;
}

TEST(draws_are_the_same_on_every_device_and_when_compiled) {
    tn_rng plain = {5, 0}, compiled = plain;
    tn_function *function = tn_compile(draw_all, &compiled, 5);
    for (int call = 0; call < 3; call++) {
        tn_array *p =
            keep(tn_abs(test_random(TN_DIMS(50), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE)));
        tn_array *expected[5], *got[5];
        assert_ok(draw_all(&plain, expected, TN_ARRAYS(keep(tn_to_device(p, tn_cpu())))));
        assert_ok(tn_call(function, got, TN_ARRAYS(p)));
        for (int i = 0; i < 5; i++) assert_same_bits(keep(got[i]), keep(expected[i]));
        assert_int_equal(compiled.counter, plain.counter);
    }
    assert_int_equal(tn_function_recordings(function), 1);
    tn_function_release(function);
}

TEST(a_refused_draw_names_the_cause_and_leaves_the_generator) {
    tn_rng rng = {6, 7};
    tn_device *on = test_device;
    assert_fails(tn_random_integers(&rng, 3, 3, TN_DIMS(1), 0, on), TN_ERROR_VALUE, "[3, 3)");
    assert_fails(tn_random_integers(&rng, 0, 257, TN_DIMS(1), TN_UINT8, on), TN_ERROR_VALUE,
                 "uint8");
    assert_fails(tn_random_integers(&rng, -1, 2, TN_DIMS(1), TN_UINT64, on), TN_ERROR_VALUE,
                 "uint64");
    assert_fails(tn_random_integers(&rng, 0, 2, TN_DIMS(1), TN_FLOAT32, on), TN_ERROR_DTYPE,
                 "float32");
    assert_fails(tn_random_permutation(&rng, -1, on), TN_ERROR_VALUE, "n is -1");
    assert_fails(tn_random_choice(&rng, 0, TN_DIMS(1), true, tn_none(), on), TN_ERROR_VALUE,
                 "from 0");
    assert_fails(tn_random_choice(&rng, 2, TN_DIMS(3), false, tn_none(), on), TN_ERROR_VALUE,
                 "replacement");
    assert_fails(tn_random_choice(&rng, 3, TN_DIMS(1), true, test_vector(TN_FLOAT32, 1, 1), on),
                 TN_ERROR_SHAPE, "(3,)");
    const long double bad[] = {-1, NAN, INFINITY};
    for (int i = 0; i < TEST_COUNT(bad); i++)
        assert_fails(
            tn_random_choice(&rng, 2, TN_DIMS(1), true, test_vector(TN_FLOAT32, 1, bad[i]), on),
            TN_ERROR_VALUE, "p[1]");
    assert_fails(tn_random_choice(&rng, 2, TN_DIMS(1), true, test_vector(TN_FLOAT32, 0, 0), on),
                 TN_ERROR_VALUE, "above zero");
    assert_fails(tn_random_choice(&rng, 2, TN_DIMS(2), false, test_vector(TN_FLOAT32, 0, 1), on),
                 TN_ERROR_VALUE, "above zero");
    assert_int_equal(rng.counter, 7);
}
