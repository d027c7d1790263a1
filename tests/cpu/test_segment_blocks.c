/* Segments whose lengths and widths lie round the CPU's masks, batches, pieces and tiles. Each is
 * compared with the plain function of its rows, with itself alone, and at other thread counts. */
#include "ops/segments/ragged.h"

enum {
    SUM,
    PROD,
    MAX,
    MIN,
    ARGMAX,
    ARGMIN,
    MEAN,
    VAR,
    LOGSUMEXP,
    SCAN,
    SOFTMAX,
    SORT,
    ARGSORT,
    ROUTINES
};

static tn_array *within(int routine, const tn_segments *s, const tn_array *x) {
    switch (routine) {
    case SUM: return keep(tn_segments_sum(s, x, TN_DEFAULT_DTYPE));
    case PROD: return keep(tn_segments_prod(s, x, TN_DEFAULT_DTYPE));
    case MAX: return keep(tn_segments_max(s, x));
    case MIN: return keep(tn_segments_min(s, x));
    case ARGMAX: return keep(tn_segments_argmax(s, x));
    case ARGMIN: return keep(tn_segments_argmin(s, x));
    case MEAN: return keep(tn_segments_mean(s, x));
    case VAR: return keep(tn_segments_var(s, x, 1));
    case LOGSUMEXP: return keep(tn_segments_logsumexp(s, x));
    case SCAN: return keep(tn_segments_cumulative_sum(s, x, TN_DEFAULT_DTYPE));
    case SOFTMAX: return keep(tn_segments_softmax(s, x));
    case SORT: return keep(tn_segments_sort(s, x, true));
    default: return keep(tn_segments_argsort(s, x, false));
    }
}

/* For small numbers, whose exponentials need no shift. */
static tn_array *plain(int routine, const tn_array *x) {
    switch (routine) {
    case SUM: return keep(tn_sum(x, TN_AXES(0), TN_DEFAULT_DTYPE, true));
    case PROD: return keep(tn_prod(x, TN_AXES(0), TN_DEFAULT_DTYPE, true));
    case MAX: return keep(tn_max(x, TN_AXES(0), true));
    case MIN: return keep(tn_min(x, TN_AXES(0), true));
    case ARGMAX: return keep(tn_argmax(x, 0, true));
    case ARGMIN: return keep(tn_argmin(x, 0, true));
    case MEAN: return keep(tn_mean(x, TN_AXES(0), true));
    case VAR: return keep(tn_var(x, TN_AXES(0), 1, true));
    case SCAN: return keep(tn_cumulative_sum(x, 0, TN_DEFAULT_DTYPE, false));
    case SORT: return keep(tn_sort(x, 0, true, true));
    case ARGSORT: return keep(tn_argsort(x, 0, false, true));
    default: break;
    }
    const tn_array *terms = keep(tn_exp(keep(tn_astype(x, TN_FLOAT64))));
    const tn_array *sums = plain(SUM, terms);
    return keep(routine == SOFTMAX ? tn_divide(terms, sums) : tn_log(sums));
}

static bool is_rounded(int routine) {
    return routine >= MEAN && routine <= SOFTMAX && routine != SCAN;
}

static tn_array *rows_of(const ragged *r, int64_t i, const tn_array *x) {
    return keep(tn_slice(x, 0, r->offsets[i], r->offsets[i + 1], 1));
}

static tn_array *result_of(int routine, const ragged *r, int64_t i, const tn_array *all) {
    return routine < SCAN ? keep(tn_slice(all, 0, i, i + 1, 1)) : rows_of(r, i, all);
}

static void check_values(int routine, const ragged *r, const tn_array *x) {
    const tn_array *all = within(routine, r->segments, x);
    const double error = is_rounded(routine) ? 16 * test_epsilon(tn_dtype_of(all)) : 0;
    for (int64_t i = 0; i < r->count; i++) {
        if (ragged_length(r, i) == 0) continue;
        /* Half precision keeps the small results of a long softmax only as subnormals. */
        assert_close(result_of(routine, r, i, all), test_read(plain(routine, rows_of(r, i, x))),
                     error, routine == SOFTMAX ? error * 1e-4 : error);
    }
}

static void check_bits(int routine, const ragged *r, const tn_array *x) {
    test_use_threads(1);
    const tn_array *all = within(routine, r->segments, x);
    for (int threads = 2; threads < 10; threads += 5) {
        test_use_threads(threads);
        assert_same_bits(within(routine, r->segments, x), all);
    }
    for (int64_t i = 0; i < r->count; i += 1 + r->count / 20) {
        const ragged one = RAGGED(ragged_length(r, i));
        test_use_threads(i % 2 ? 1 : 3);
        assert_same_bits(within(routine, one.segments, rows_of(r, i, x)),
                         result_of(routine, r, i, all));
        tn_segments_release(one.segments);
    }
}

/* Whole numbers have exact sums, and any others show the order of the arithmetic in their bits. */
static void check(int64_t count, const int64_t *lengths, int64_t width, tn_dtype dtype) {
    const ragged r = ragged_of(count, lengths);
    const test_layout layout = test_random_between(0, 2) ? TEST_ROW_MAJOR : TEST_OFFSET;
    const tn_array *whole = test_random(TN_DIMS(r.total, width), dtype, layout, TEST_SMALL);
    const tn_array *any = test_random(TN_DIMS(r.total, width), dtype, layout, TEST_FINITE);
    const bool floating = test_epsilon(dtype) > 0;
    for (int routine = 0; routine < (width == 1 ? ROUTINES : SORT); routine++) {
        if (is_rounded(routine) && !floating) continue;
        test_case("routine %d, %s, %s, %d segments of width %d", routine, tn_dtype_name(dtype),
                  test_layout_name(layout), (int)count, (int)width);
        if (routine != PROD || !floating) check_values(routine, &r, whole);
        check_bits(routine, &r, any);
    }
    ragged_end(r);
}

static const tn_dtype dtypes[] = {TN_FLOAT32, TN_FLOAT64, TN_BFLOAT16,
                                  TN_INT16,   TN_INT32,   TN_INT64};

CPU_TEST(lengths_round_a_mask_a_batch_and_a_piece_are_right_and_keep_their_bits) {
    for (int i = 0; i < TEST_COUNT(dtypes); i++) {
        check(TN_DIMS(0, 1, 63, 64, 65, 127, 128, 129, 511, 512, 513, 2048, 2049, 4096, 4097, 3,
                      12289, 0),
              1, dtypes[i]);
    }
}

CPU_TEST(batches_that_fill_up_with_segments_or_with_elements_are_right) {
    static const int64_t longest[] = {1, 9, 40};
    int64_t lengths[530];
    for (int i = 0; i < TEST_COUNT(longest); i++) {
        for (int k = 0; k < TEST_COUNT(lengths); k++)
            lengths[k] = test_random_between(0, longest[i]);
        check(TEST_COUNT(lengths), lengths, 1, TN_FLOAT32);
        check(257 + i, lengths, 1 + i, dtypes[1 + i]);
    }
    check(TN_DIMS(512, 512, 512, 512, 512, 512, 512, 512, 0, 1, 511), 1, TN_FLOAT32);
}

CPU_TEST(widths_round_a_vector_and_a_tile_are_right_and_keep_their_bits) {
    static const int64_t widths[] = {2, 4, 5, 15, 17, 65};
    for (int i = 0; i < TEST_COUNT(widths); i++) {
        check(TN_DIMS(1, 0, 7, 8, 9, 63, 64, 65, 129, 200), widths[i], TN_FLOAT32);
        check(TN_DIMS(2, 65, 0, widths[i] < 5 ? 4200 : 130), widths[i], dtypes[1 + i % 5]);
    }
    check(TN_DIMS(2, 0, 65), 1025, TN_FLOAT32);
    check(TN_DIMS(3, 66), 513, TN_FLOAT64);
}

CPU_TEST(the_sign_of_an_extreme_zero_does_not_depend_on_the_segments_place) {
    enum { COUNT = 40, LENGTH = 21 };
    int64_t lengths[COUNT];
    test_value values[COUNT * LENGTH];
    for (int round = 0; round < 20; round++) {
        const uint64_t signs = test_random_bits();
        for (int i = 0; i < COUNT; i++) lengths[i] = LENGTH;
        for (int i = 0; i < COUNT * LENGTH; i++)
            values[i] = (test_value){signs >> i % LENGTH & 1 ? -0.0 : 0.0, 0};
        const ragged r = ragged_of(COUNT, lengths);
        const tn_array *x = test_array(values, TN_DIMS(r.total), dtypes[round % 2], TEST_ROW_MAJOR);
        const tn_array *extremes = within(round < 10 ? MAX : MIN, r.segments, x);
        for (int i = 1; i < COUNT; i++)
            assert_same_bits(result_of(MAX, &r, i, extremes), result_of(MAX, &r, 0, extremes));
        ragged_end(r);
    }
}

CPU_TEST(a_segments_product_is_right_whatever_its_partial_products_do) {
    static const int64_t widths[] = {1, 3, 20};
    test_use_threads(3);
    for (int k = 0; k < 2 * TEST_COUNT(widths); k++) {
        const int64_t width = widths[k / 2];
        const ragged r = RAGGED(81, 0, 601, 9001, 301);
        test_value *values = test_allocate(r.total * width, sizeof *values);
        test_value *expected = test_allocate(r.count * width, sizeof *expected);
        for (int64_t i = 0; i < r.count * width; i++) {
            const int64_t segment = i / width, column = i % width,
                          half = ragged_length(&r, segment) / 2;
            test_value *first = values + r.offsets[segment] * width + column;
            expected[i].re = half == 0 ? 1 : segment == r.count - 1 ? 0 : (long double)column + 3;
            for (int64_t row = 0; row < 2 * half; row++)
                first[row * width].re = row < half ? 0x1p120L : 0x1p-120L;
            if (half > 0) first[2 * half * width] = expected[i];
        }
        const tn_array *x =
            test_array(values, TN_DIMS(r.total, width), dtypes[k % 2], TEST_ROW_MAJOR);
        assert_equal_values(within(PROD, r.segments, x), expected);
        ragged_end(r);
    }
}

/* All but the last three rows are -inf, so whole pieces have no finite maximum. */
CPU_TEST(pieces_of_minus_infinity_add_nothing_to_a_softmax) {
    enum { ROWS = 9000 };
    test_use_threads(3);
    for (int k = 0; k < 6; k++) {
        const int64_t width = k < 3 ? 1 : 6, size = ROWS * width;
        test_value *values = test_allocate(size, sizeof *values);
        test_value *shares = test_allocate(size, sizeof *shares);
        test_value *logarithms = test_allocate(size, sizeof *logarithms);
        for (int64_t i = 0; i < size; i++) {
            const bool counts = i >= size - 3 * width;
            values[i].re = counts ? -4096 : -INFINITY;
            shares[i].re = counts ? 1.0L / 3 : 0;
            logarithms[i].re = logl(shares[i].re);
        }
        const tn_dtype dtype = dtypes[k % 3];
        tn_array *x = test_array(values, TN_DIMS(ROWS, width), dtype, TEST_ROW_MAJOR);
        assert_close(keep(tn_log_softmax(x, 0)), logarithms, 2 * test_epsilon(dtype), 0);
        assert_ok(tn_softmax_into(x, x, 0));
        assert_close(x, shares, 2 * test_epsilon(dtype), 0);
        test_clear();
    }
}
