/* Casts between all dtypes. */
#include "support/support.h"
#include "support/system.h"

static bool is_refused(tn_dtype to, tn_dtype from) {
    return tn_isdtype(from, TN_KIND_COMPLEX_FLOATING) &&
           !tn_isdtype(to, TN_KIND_COMPLEX_FLOATING | TN_KIND_BOOL);
}

/* The values are rounded to `from` first. */
static void check(test_value *values, int64_t count, tn_dtype to, tn_dtype from,
                  test_layout layout) {
    test_case("%s to %s, %s", tn_dtype_name(from), tn_dtype_name(to), test_layout_name(layout));
    test_value *expected = test_allocate(count, sizeof *expected);
    for (int64_t i = 0; i < count; i++) expected[i] = test_round(values[i], from);
    tn_array *x = test_array(expected, 1, &count, from, layout),
             *out = test_output(1, &count, to, layout);
    for (int64_t i = 0; i < count; i++) expected[i] = test_cast(expected[i], from, to);
    assert_ok(tn_assign(out, x));
    assert_equal_values(out, expected);
}

TEST(every_pair_of_dtypes_rounds_wraps_or_saturates) {
    test_needs_long_double();
    static const int limits[] = {7, 8, 15, 16, 24, 31, 32, 53, 63, 64};
    static const long double nudges[] = {-1024, -1, -0.5L, 0, 0.5L, 1};
    enum { COUNT = 600 }; /* more than one stage of the widest elements */
    FOR_EACH_DTYPE (from, TEST_ALL_KINDS) {
        test_value values[COUNT];
        for (int i = 0; i < COUNT; i++) values[i] = test_random_value(from, TEST_SPECIAL);
        test_value *next = values;
        for (int i = 0; i < TEST_COUNT(limits) * TEST_COUNT(nudges); i++) {
            const long double edge =
                ldexpl(1, limits[i / TEST_COUNT(nudges)]) + nudges[i % TEST_COUNT(nudges)];
            *next++ = (test_value){edge, 0};
            *next++ = (test_value){-edge, 0};
        }
        FOR_EACH_DTYPE (to, TEST_ALL_KINDS) {
            if (is_refused(to, from) || !test_sample(12)) continue;
            check(values, COUNT, to, from, TEST_ROW_MAJOR);
            if (test_exhaustive()) check(values, COUNT, to, from, TEST_STEPPED);
            test_clear();
        }
    }
}

TEST(floats_that_all_fit_truncate_towards_zero) {
    test_needs_long_double();
    enum { COUNT = 600 };
    test_value values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (test_value){ldexpl(test_random_value(TN_FLOAT64, TEST_FINITE).re, i % 29), 0};
    FOR_EACH_DTYPE (from, TN_KIND_REAL_FLOATING) {
        if (test_sample(4)) check(values, COUNT, TN_INT64, from, TEST_ROW_MAJOR);
    }
}

TEST(floats_saturate_and_nan_gives_zero) {
    assert_values(keep(tn_astype(test_vector(TN_FLOAT32, 300, -5, NAN, 2.9), TN_UINT8)), 255, 0, 0,
                  2);
}

TEST(every_16_bit_float_widens_exactly_and_comes_back) {
    enum { COUNT = 1 << 16 };
    uint16_t *bits = test_allocate(COUNT, sizeof *bits);
    test_value *expected = test_allocate(COUNT, sizeof *expected);
    for (tn_dtype dtype = TN_FLOAT16; dtype <= TN_BFLOAT16; dtype++) {
        for (int i = 0; i < COUNT; i++) {
            bits[i] = (uint16_t)i;
            expected[i] = test_load(&bits[i], dtype);
        }
        tn_array *x = keep(tn_from_host(bits, TN_DIMS(COUNT), dtype, TN_ROW_MAJOR, test_device));
        tn_array *widened = keep(tn_astype(x, TN_FLOAT32));
        assert_equal_values(widened, expected);
        assert_equal_values(keep(tn_astype(widened, dtype)), expected);
        assert_same_bits(keep(tn_copy(x, TN_ROW_MAJOR)), x);
    }
}

/* Through float32, a value just beside a tie would first become the tie. */
TEST(narrowing_to_16_bits_rounds_once) {
    static const tn_dtype sources[] = {TN_FLOAT32, TN_FLOAT64, TN_INT32,
                                       TN_UINT32,  TN_INT64,   TN_UINT64};
    enum { COUNT = 3000 };
    test_value *values = test_allocate(COUNT, sizeof *values);
    for (tn_dtype to = TN_FLOAT16; to <= TN_BFLOAT16; to++) {
        for (int which = 0; which < TEST_COUNT(sources); which++) {
            const tn_dtype from = sources[which];
            if (test_next_dtype(from - 1, TEST_ALL_KINDS) != from || !test_sample(3)) continue;
            const bool whole = tn_isdtype(from, TN_KIND_INTEGRAL);
            for (int i = 0; i < COUNT; i++) {
                const long double gap = test_epsilon(to),
                                  tie = 1 + gap * (test_random_between(0, 127) + 0.5L);
                const int exponent =
                    (int)test_random_between(whole ? 8 : -30, to == TN_FLOAT16 ? 16 : 63);
                const long double nudge = whole ? 1 : ldexpl(test_epsilon(from), exponent);
                values[i].re = (ldexpl(tie, exponent) + nudge * (i % 3 - 1)) * (i % 2 ? -1 : 1);
            }
            check(values, COUNT, to, from, TEST_ROW_MAJOR);
        }
    }
}
