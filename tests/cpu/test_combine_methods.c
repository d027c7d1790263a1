/* Scatters whose sizes and indices lead the CPU to each of its methods: straight into the output,
 * through chunks or copies of a table, by owners, and by a table of the named places only. */
#include "support/support.h"

typedef enum { UNIFORM, HOT, SORTED } pattern;

typedef struct {
    int64_t count, extent, width;
    pattern pattern;
} scatter;

static const scatter scatters[] = {
    {127, 1, 1, UNIFORM},      {129, 1, 1, UNIFORM},    {70001, 3, 1, UNIFORM},
    {70003, 900, 1, UNIFORM},  {70002, 900, 1, SORTED}, {9001, 6000, 1, UNIFORM},
    {9002, 90000, 1, HOT},     {5003, 70, 17, UNIFORM}, {5001, 9, 17, UNIFORM},
    {2049, 1500, 18, UNIFORM}, {2050, 1500, 33, HOT},   {22001, 40, 3, HOT},
    {140, 2, 1025, HOT}};

static int64_t *indices_of(const scatter *s) {
    int64_t *indices = test_allocate(s->count, sizeof *indices);
    for (int64_t i = 0; i < s->count; i++) {
        indices[i] = test_random_between(0, s->extent - 1);
        if (s->pattern == HOT && test_random_bits() % 4) indices[i] = s->extent - 1;
        if (s->pattern == SORTED) indices[i] = i * s->extent / s->count;
        if (test_random_bits() % 16 == 0) indices[i] -= s->extent;
    }
    return indices;
}

static tn_array *on_cpu(const int64_t *indices, int64_t count) {
    return keep(tn_from_host(indices, 1, &count, TN_INT64, TN_ROW_MAJOR, tn_cpu()));
}

static tn_array *scattered(const tn_array *start, const tn_array *indices, const tn_array *values,
                           tn_combiner op, int threads) {
    tn_array *out = keep(tn_astype(start, tn_dtype_of(start)));
    test_use_threads(threads);
    assert_ok(tn_scatter_reduce_into(out, indices, values, op, 0));
    return out;
}

static void check_values(const scatter *s, tn_dtype dtype, tn_combiner op) {
    const int64_t *indices = indices_of(s);
    const test_layout layout = test_random_between(0, 2) ? TEST_ROW_MAJOR : test_random_layout();
    tn_array *out = test_random(TN_DIMS(s->extent, s->width), dtype, layout, TEST_SMALL);
    const tn_array *x = test_random(TN_DIMS(s->count, s->width), dtype, TEST_ROW_MAJOR, TEST_SMALL);
    const test_value *values = test_read(x);
    test_value *expected = test_read(out);
    for (int64_t i = 0; i < s->count * s->width; i++) {
        const int64_t place = (indices[i / s->width] + s->extent) % s->extent;
        test_value *bin = expected + place * s->width + i % s->width;
        if (op == TN_COMBINE_SUM)
            *bin = (test_value){bin->re + values[i].re, bin->im + values[i].im};
        else if (values[i].re < bin->re)
            *bin = values[i];
    }
    for (int64_t i = 0; i < s->extent * s->width; i++) expected[i] = test_round(expected[i], dtype);
    test_use_threads((int)test_random_between(1, 5));
    assert_ok(tn_scatter_reduce_into(out, on_cpu(indices, s->count), x, op, 0));
    assert_equal_values(out, expected);
    test_clear();
}

CPU_TEST(every_method_matches_the_loop) {
    static const tn_dtype rarer[] = {TN_FLOAT64, TN_BFLOAT16, TN_INT32, TN_INT64, TN_COMPLEX64};
    for (int i = 0; i < TEST_COUNT(scatters); i++) {
        test_case("scatter %d", i);
        check_values(&scatters[i], TN_FLOAT32, TN_COMBINE_SUM);
        check_values(&scatters[i], rarer[i % 5], TN_COMBINE_SUM);
        check_values(&scatters[i], rarer[(i + 1) % 4], TN_COMBINE_MIN);
    }
}

CPU_TEST(every_method_gives_the_same_bits_at_any_thread_count) {
    for (int i = 0; i < TEST_COUNT(scatters); i++) {
        const scatter *s = &scatters[i];
        const tn_dtype dtype = i % 3 ? TN_FLOAT32 : TN_FLOAT64;
        const tn_array *indices = on_cpu(indices_of(s), s->count);
        const tn_array *out =
            test_random(TN_DIMS(s->extent, s->width), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        const tn_array *x =
            test_random(TN_DIMS(s->count, s->width), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        for (tn_combiner op = TN_COMBINE_SUM; op <= TN_COMBINE_PROD; op++) {
            test_case("scatter %d, op %d", i, (int)op);
            const tn_array *alone = scattered(out, indices, x, op, 1);
            assert_same_bits(scattered(out, indices, x, op, 2), alone);
            assert_same_bits(scattered(out, indices, x, op, 7), alone);
        }
        test_clear();
    }
}

/* A running sum would round each of the terms away. */
CPU_TEST(a_crowded_bin_keeps_its_small_terms_in_an_output_of_any_size) {
    enum { COUNT = 4096 };
    static const int64_t extents[] = {1, 100, 3000, 1 << 20};
    for (int k = 0; k < 2 * TEST_COUNT(extents); k++) {
        const tn_dtype dtype = k % 2 ? TN_FLOAT64 : TN_FLOAT32;
        const double term = test_epsilon(dtype) / 4;
        tn_array *out = keep(tn_ones(1, &extents[k / 2], dtype, tn_cpu()));
        const tn_array *indices = keep(tn_zeros(TN_DIMS(COUNT), TN_INT64, tn_cpu()));
        test_use_threads(1 + k % 3);
        assert_ok(tn_scatter_reduce_into(out, indices, keep(tn_scalar(term)), TN_COMBINE_SUM, 0));
        assert_values(keep(tn_slice(out, 0, 0, 1, 1)), 1 + COUNT * term);
    }
}

CPU_TEST(an_infinity_in_a_long_sum_stays_one) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        test_value values[1000];
        for (int i = 0; i < 1000; i++) values[i] = (test_value){i == 500 ? INFINITY : 0.1, 0};
        tn_array *out = test_vector(dtype, 1, 2);
        assert_ok(tn_scatter_reduce_into(out, keep(tn_zeros(TN_DIMS(1000), TN_INT64, tn_cpu())),
                                         test_array(values, TN_DIMS(1000), dtype, TEST_ROW_MAJOR),
                                         TN_COMBINE_SUM, 0));
        assert_values(out, INFINITY, 2);
    }
}

/* The last bin starts from a number that its factors would otherwise push out of range. */
CPU_TEST(a_bins_product_is_right_whatever_its_partial_products_do) {
    enum { HALF = 20, BINS = 3, COUNT = 2 * HALF * BINS };
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        if (dtype == TN_FLOAT16) continue;
        test_case("%s", tn_dtype_name(dtype));
        int64_t indices[COUNT];
        test_value values[COUNT];
        for (int i = 0; i < COUNT; i++) {
            indices[i] = i % BINS;
            values[i] = (test_value){(i < COUNT / 2) == (i % BINS != 1) ? 0x1p120L : 0x1p-120L, 0};
        }
        values[COUNT - 3].re = 0;
        values[COUNT - 1].re = 0x1p80L;
        const test_value start[BINS] = {{3, 0}, {-5, 0}, {0x1p-100L, 0}};
        const test_value expected[BINS] = {{0, 0}, {-5, 0}, {0x1p100L, 0}};
        tn_array *out = test_array(start, TN_DIMS(BINS), dtype, TEST_ROW_MAJOR);
        assert_ok(tn_scatter_reduce_into(out, on_cpu(indices, COUNT),
                                         test_array(values, TN_DIMS(COUNT), dtype, TEST_ROW_MAJOR),
                                         TN_COMBINE_PROD, 0));
        assert_equal_values(out, expected);
    }
}

/* Scratch memory stays in the cache after the call. */
CPU_TEST(a_few_values_take_no_memory_in_proportion_to_a_huge_output) {
    enum { EXTENT = 1 << 22, COUNT = 1000 };
    static const tn_dtype dtypes[] = {TN_FLOAT32, TN_BFLOAT16, TN_INT8};
    for (int k = 0; k < 4 * TEST_COUNT(dtypes); k++) {
        const scatter few = {COUNT, EXTENT, 1, HOT};
        const tn_array *indices = on_cpu(indices_of(&few), COUNT), *one = test_vector(TN_INT8, 1);
        tn_array *out = keep(tn_zeros(TN_DIMS(EXTENT), dtypes[k / 4], tn_cpu()));
        assert_ok(tn_device_trim(tn_cpu()));
        test_mark_counters();
        assert_ok(tn_scatter_reduce_into(out, indices, one, k % 4, 0));
        assert_true(test_counted(TN_COUNTER_BYTES_CACHED) < EXTENT / 8);
        test_clear();
    }
}
