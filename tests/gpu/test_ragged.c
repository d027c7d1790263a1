/* Reaches the kernels of segments, combining scatters, selections and grouped products in every
 * shape of launch, and compares with the CPU. With TENON_TEST=wide-indices nearly every segment is
 * cut into parts. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t count, usual, giant, width; /* `count` segments of up to `usual` rows, and two giants */
} batch;

/* Teams of one lane, of some and of a whole group; down columns and across them. */
static const batch batches[] = {{3000, 3, 3, 1},  {1500, 2, 9000, 1}, {40, 300, 700, 3},
                                {3, 1, 40000, 1}, {60, 4, 1100, 20},  {5, 30, 30, 70}};

static tn_array *on_cpu(const tn_array *x) { return keep(tn_to_device(x, tn_cpu())); }

static tn_array *small(int ndim, const int64_t *shape, tn_dtype dtype, test_layout layout) {
    return test_random(ndim, shape, dtype, layout, TEST_SMALL);
}

static tn_array *lengths_of(const batch *b) {
    int64_t *lengths = test_allocate(b->count, sizeof *lengths);
    for (int64_t i = 0; i < b->count; i++) lengths[i] = test_random_between(0, b->usual);
    lengths[b->count / 2] = b->giant;
    lengths[b->count / 2 + 1] = b->giant / 3;
    return keep(tn_from_host(lengths, TN_DIMS(b->count), TN_INT64, TN_ROW_MAJOR, tn_cpu()));
}

typedef tn_array *routine(const tn_segments *segments, const tn_array *x);

/* Compares a routine in every batch. It may take this many launches, or any number for 0. */
static void check(routine *run, tn_dtype dtype, double tolerance, int64_t launches) {
    if (!tn_device_supports(test_device, dtype)) return;
    for (int i = 0; i < TEST_COUNT(batches); i++) {
        test_case("batch %d, %s", i, tn_dtype_name(dtype));
        tn_segments *host = tn_segments_new(lengths_of(&batches[i]), tn_cpu());
        tn_segments *segments = tn_segments_to_device(host, test_device);
        const tn_array *x = small(TN_DIMS(tn_segments_total(host), batches[i].width), dtype,
                                  i % 2 ? TEST_ROW_MAJOR : TEST_OFFSET);
        const tn_array *expected = keep(run(host, on_cpu(x)));
        test_mark_counters();
        const tn_array *found = keep(run(segments, x));
        if (launches) assert_in_range(test_counted(TN_COUNTER_LAUNCHES), 1, launches);
        assert_counted(TN_COUNTER_WAITS, 0);
        assert_close(found, test_read(expected), tolerance, tolerance * 1e-3);
        if (tolerance > 0) assert_same_bits(keep(run(segments, x)), found);
        tn_segments_release(segments);
        tn_segments_release(host);
        test_clear();
    }
}

static tn_array *sum(const tn_segments *s, const tn_array *x) { return tn_segments_sum(s, x, 0); }
static tn_array *var(const tn_segments *s, const tn_array *x) { return tn_segments_var(s, x, 1); }
static tn_array *running(const tn_segments *s, const tn_array *x) {
    return tn_segments_cumulative_sum(s, x, 0);
}

/* The factors are -1, 2 and 1/2, and a lane's share of them may overflow. */
static tn_array *prod(const tn_segments *s, const tn_array *x) {
    const tn_array *host = on_cpu(x), *sign = keep(tn_sign(host));
    const tn_array *powers = keep(tn_pow(keep(tn_scalar(2)), sign));
    const tn_array *factors =
        keep(tn_where(keep(tn_astype(sign, TN_BOOL)), powers, keep(tn_scalar(-1))));
    const tn_array *there = keep(tn_to_device(factors, tn_segments_device(s)));
    test_mark_counters();
    return tn_segments_prod(s, there, 0);
}

GPU_TEST(a_fold_of_any_segments_is_at_most_two_launches) {
    check(sum, TN_FLOAT32, 0, 2);
    check(tn_segments_mean, TN_COMPLEX64, 1e-6, 2);
    check(prod, TN_FLOAT64, 0, 2);
    check(tn_segments_argmax, TN_INT8, 0, 2);
    check(var, TN_FLOAT32, 1e-5, 2);
    check(tn_segments_logsumexp, TN_FLOAT32, 1e-4, 2);
}

GPU_TEST(a_scan_or_softmax_of_any_segments_is_at_most_three_launches) {
    check(running, TN_FLOAT32, 0, 3);
    check(tn_segments_softmax, TN_FLOAT32, 1e-5, 3);
}

static tn_array *argsort(const tn_segments *s, const tn_array *x) {
    return tn_segments_argsort(s, keep(tn_select(x, 1, 0)), true);
}

static tn_array *expand(const tn_segments *s, const tn_array *x) {
    return tn_segments_expand(s, keep(tn_slice(x, 0, 0, tn_segments_count(s), 1)));
}

static tn_array *pad(const tn_segments *s, const tn_array *x) {
    return tn_segments_pad(s, x, keep(tn_scalar_int(7)), TN_SIDE_LEFT, 1, 9, TN_TRUNCATE_LEFT);
}

GPU_TEST(segments_of_any_lengths_are_sorted_and_moved) {
    check(argsort, TN_INT8, 0, 0);
    check(expand, TN_INT16, 0, 1);
    check(pad, TN_COMPLEX64, 0, 1);
}

GPU_TEST(a_softmax_of_ordinary_rows_is_one_launch) {
    const char *options = getenv("TENON_TEST");
    const bool cuts_all = options && strstr(options, "wide-indices");
    const int64_t shapes[][2] = {{1500, 3}, {130, 36}, {5, 1000}, {3, 2047}, {2, 5000}};
    for (int i = 0; i < TEST_COUNT(shapes); i++) {
        test_case("shape %d", i);
        const tn_array *x = test_random(2, shapes[i], TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        test_mark_counters();
        const tn_array *found = keep(tn_softmax(x, 1));
        assert_in_range(test_counted(TN_COUNTER_LAUNCHES), 1, cuts_all ? 3 : 1);
        assert_close(found, test_read(keep(tn_softmax(on_cpu(x), 1))), 2e-6, 0);
    }
}

/* Each step of the column raises the greatest value a little, and the mean is far from 0. */
GPU_TEST(a_slowly_rising_column_loses_no_accuracy) {
    enum { LENGTH = 1 << 17 };
    const tn_array *steps = keep(tn_linspace(keep(tn_scalar(1000)), keep(tn_scalar(1004)), LENGTH,
                                             TN_FLOAT32, tn_cpu(), true));
    const tn_array *exact = keep(tn_astype(steps, TN_FLOAT64));
    const tn_array *x = keep(tn_to_device(steps, test_device));
    tn_segments *whole = tn_segments_new(test_vector(TN_INT32, LENGTH), test_device);
    assert_close(keep(var(whole, x)), test_read(keep(tn_var(exact, TN_ALL_AXES, 1, false))), 1e-6,
                 0);
    assert_close(keep(tn_segments_softmax(whole, x)), test_read(keep(tn_softmax(exact, 0))), 2e-6,
                 0);
    tn_segments_release(whole);
}

GPU_TEST(a_scatter_combines_into_few_places_and_into_many) {
    const struct {
        int64_t outer, extent, inner, count, reach;
    } cases[] = {{1, 256, 1, 9000, 256},
                 {1, 1, 1, 9000, 1},
                 {2, 70000, 1, 3000, 5},
                 {1, 300, 20, 250, 300},
                 {3, 7, 9, 700, 7}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        test_case("case %d", i);
        const int64_t outer = cases[i].outer, inner = cases[i].inner, count = cases[i].count;
        int64_t *places = test_allocate(count, sizeof *places);
        for (int64_t k = 0; k < count; k++)
            places[k] = test_random_between(-cases[i].reach, cases[i].reach - 1);
        const tn_array *indices =
            keep(tn_from_host(places, TN_DIMS(count), TN_INT64, TN_ROW_MAJOR, test_device));
        const test_layout layout = i % 2 ? TEST_REVERSED : TEST_ROW_MAJOR;
        const tn_array *values = small(TN_DIMS(outer, count, inner), TN_FLOAT32, layout);
        tn_array *out = small(TN_DIMS(outer, cases[i].extent, inner), TN_FLOAT32, layout);
        tn_array *expected = on_cpu(out);
        assert_ok(tn_scatter_reduce_into(out, indices, values, TN_COMBINE_SUM, 1));
        assert_ok(
            tn_scatter_reduce_into(expected, on_cpu(indices), on_cpu(values), TN_COMBINE_SUM, 1));
        assert_equal_values(out, test_read(expected));
        test_clear();
    }
}

static void check_top(const tn_array *x, int64_t k) {
    tn_array *values, *indices;
    assert_ok(tn_top_k(&values, &indices, x, k, 1, true));
    const tn_array *host = on_cpu(x);
    assert_same_bits(keep(values), keep(tn_slice(keep(tn_sort(host, 1, true, true)), 1, 0, k, 1)));
    assert_same_bits(keep(indices),
                     keep(tn_slice(keep(tn_argsort(host, 1, true, true)), 1, 0, k, 1)));
}

/* Short rows, one tile, a last tile with fewer than k, three passes, and a whole sort. */
GPU_TEST(a_selection_takes_any_number_of_passes) {
    const int64_t cases[][3] = {
        {9, 40, 2}, {3, 700, 17}, {2, 16387, 10}, {1, 140000, 128}, {2, 300, 200}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        test_case("case %d", i);
        check_top(test_random(2, cases[i], TN_FLOAT32, TEST_ROW_MAJOR,
                              i % 2 ? TEST_FINITE : TEST_SPECIAL),
                  cases[i][2]);
        test_clear();
    }
}

/* The best elements all fall to a few lanes, which leaves the most candidates. */
GPU_TEST(a_selection_survives_a_period_of_its_group) {
    enum { PERIOD = 256, LENGTH = 16 * PERIOD };
    test_value *values = test_allocate(LENGTH, sizeof *values);
    for (int i = 0; i < LENGTH; i++) values[i].re = i % PERIOD;
    check_top(test_array(values, TN_DIMS(1, LENGTH), TN_FLOAT32, TEST_ROW_MAJOR), PERIOD / 2);
}

GPU_TEST(a_grouped_product_is_one_launch) {
    const batch cases[] = {{50, 1, 5, 70}, {12, 40, 150, 37}, {3, 200, 500, 130}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        test_case("case %d", i);
        tn_segments *host = tn_segments_new(lengths_of(&cases[i]), tn_cpu());
        tn_segments *segments = tn_segments_to_device(host, test_device);
        const tn_array *x = small(TN_DIMS(tn_segments_total(host), 19), TN_FLOAT32, TEST_OFFSET);
        const tn_array *weights = small(TN_DIMS(cases[i].count, 19, cases[i].width), TN_FLOAT32,
                                        i % 2 ? TEST_REVERSED : TEST_COLUMN_MAJOR);
        test_mark_counters();
        const tn_array *found = keep(tn_segments_matmul(segments, x, weights));
        assert_counted(TN_COUNTER_LAUNCHES, 1);
        assert_equal_values(found,
                            test_read(keep(tn_segments_matmul(host, on_cpu(x), on_cpu(weights)))));
        tn_segments_release(segments);
        tn_segments_release(host);
        test_clear();
    }
}
