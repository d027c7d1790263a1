/* Random numbers: the generator's published answers, and what is made of its bits. */
#include "support/support.h"

#include "scalar/philox.h"

/* The known-answer vectors that come with Random123, the generator's reference implementation. */
CPU_TEST(philox_gives_the_published_answers) {
    static const struct {
        scalar_philox_block counter;
        uint64_t key;
        scalar_philox_block answer;
    } vectors[] = {
        {{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
         0xffffffffffffffff,
         {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         0x299f31d0a4093822,
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (int i = 0; i < TEST_COUNT(vectors); i++) {
        const scalar_philox_block got = scalar_philox(vectors[i].counter, vectors[i].key);
        assert_memory_equal(&got, &vectors[i].answer, sizeof got);
    }
}

TEST(uniform_values_are_the_leading_bits_of_philox) {
    enum { ROWS = 7, COLUMNS = 331 };
    /* The counter's low word wraps on the way. */
    const tn_rng start = {0x0123456789abcdef, 0xffffff00};
    test_use_threads(3);
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        if (dtype < TN_FLOAT32) continue;
        test_value *expected = test_allocate(ROWS * COLUMNS, sizeof *expected);
        const int digits = dtype == TN_FLOAT32 ? 24 : 53;
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            const uint64_t counter = start.counter + i;
            const scalar_philox_block bits = scalar_philox(
                (scalar_philox_block){(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0},
                start.seed);
            expected[i].re = ldexpl(((uint64_t)bits.x << 32 | bits.y) >> (64 - digits), -digits);
        }
        tn_rng rng = start;
        assert_equal_values(
            keep(tn_random_uniform(&rng, 0, 1, TN_DIMS(ROWS, COLUMNS), dtype, test_device)),
            expected);
        assert_int_equal(rng.counter, start.counter + ROWS * COLUMNS);
    }
}

GPU_TEST(uniform_values_have_the_same_bits_as_on_the_cpu) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        tn_rng here = {5, 6}, there = here;
        assert_same_bits(
            keep(tn_random_uniform(&here, -0.3, 7.7, TN_DIMS(999), dtype, test_device)),
            keep(tn_random_uniform(&there, -0.3, 7.7, TN_DIMS(999), dtype, tn_cpu())));
    }
}

/* In a range two values wide, a quarter of all products would round up to the bound. */
TEST(uniform_values_stay_below_the_upper_bound) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        const double gap = test_epsilon(dtype);
        tn_rng rng = {1, 0};
        const test_value *values = test_read(
            keep(tn_random_uniform(&rng, 1, 1 + 2 * gap, TN_DIMS(200), dtype, test_device)));
        int lowest = 0;
        for (int i = 0; i < 200; i++) {
            assert_true(values[i].re == 1 || values[i].re == 1 + gap);
            lowest += values[i].re == 1;
        }
        assert_in_range(lowest, 20, 180);
    }
}

/* Each count may stray by four of its own deviations. */
TEST(normal_values_follow_the_bell_curve) {
    enum { COUNT = 40000 };
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        if (dtype < TN_FLOAT32) continue;
        tn_rng rng = {3, 0};
        const test_value *values =
            test_read(keep(tn_random_normal(&rng, 10, 2, TN_DIMS(COUNT), dtype, test_device)));
        for (int limit = 4; limit <= 16; limit++) {
            const double share = erfc((10 - limit) / 2.0 * M_SQRT1_2) / 2;
            int below = 0;
            for (int i = 0; i < COUNT; i++) below += values[i].re < limit;
            assert_true(fabs(below - COUNT * share) < 4 * sqrt(COUNT * share * (1 - share)));
        }
    }
}

TEST(two_draws_continue_as_one_would) {
    tn_rng whole = {4, 0}, parts = whole;
    const test_value *expected =
        test_read(keep(tn_random_normal(&whole, 0, 1, TN_DIMS(1000), TN_FLOAT32, test_device)));
    assert_equal_values(keep(tn_random_normal(&parts, 0, 1, TN_DIMS(37), TN_FLOAT32, test_device)),
                        expected);
    assert_equal_values(keep(tn_random_normal(&parts, 0, 1, TN_DIMS(963), TN_FLOAT32, test_device)),
                        expected + 37);
}
