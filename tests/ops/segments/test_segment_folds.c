/* Folds, scans, softmax and sorts within segments against plain loops; their accuracy and cost. */
#include "ragged.h"
#include "support/system.h"

#include "ops/reduce/exponentials.h"
#include "ops/reduce/folds.h"
#include "support/order.h"

typedef enum {
    SUM,
    MEAN,
    VAR,
    PROD,
    MAX,
    MIN,
    ARGMAX,
    ARGMIN,
    LOGSUMEXP,
    SOFTMAX,
    SCAN,
    SORT,
    ARGSORT,
    KIND_COUNT
} kind;

static const char *const names[] = {
    "sum",    "mean",      "var",     "prod",           "max",  "min",    "argmax",
    "argmin", "logsumexp", "softmax", "cumulative_sum", "sort", "argsort"};

static const double correction = 1;
static bool descending;

static tn_array *call(kind what, const tn_segments *s, const tn_array *x) {
    switch (what) {
    case SUM: return tn_segments_sum(s, x, TN_DEFAULT_DTYPE);
    case MEAN: return tn_segments_mean(s, x);
    case VAR: return tn_segments_var(s, x, correction);
    case PROD: return tn_segments_prod(s, x, TN_DEFAULT_DTYPE);
    case MAX: return tn_segments_max(s, x);
    case MIN: return tn_segments_min(s, x);
    case ARGMAX: return tn_segments_argmax(s, x);
    case ARGMIN: return tn_segments_argmin(s, x);
    case LOGSUMEXP: return tn_segments_logsumexp(s, x);
    case SOFTMAX: return tn_segments_softmax(s, x);
    case SCAN: return tn_segments_cumulative_sum(s, x, TN_DEFAULT_DTYPE);
    case SORT: return tn_segments_sort(s, x, descending);
    default: return tn_segments_argsort(s, x, descending);
    }
}

static bool is_fold(kind what) { return what < SOFTMAX; }
static bool takes(kind what, tn_dtype dtype) {
    return dtype < TN_COMPLEX64 || what < MAX || what > SOFTMAX;
}

static tn_dtype result_dtype(kind what, tn_dtype dtype) {
    if (what == SUM || what == PROD || what == SCAN) return total_dtype(dtype);
    if (what == ARGMAX || what == ARGMIN || what == ARGSORT) return TN_INT64;
    if (what == LOGSUMEXP || what == SOFTMAX) return exp_dtype(dtype);
    if ((what == MEAN || what == VAR) && dtype < TN_FLOAT16) return exp_dtype(TN_INT64);
    if (what == VAR && dtype >= TN_COMPLEX64)
        return dtype == TN_COMPLEX64 ? TN_FLOAT32 : TN_FLOAT64;
    return dtype;
}

/* One column of one segment. */
typedef struct {
    const test_value *x;
    test_value *out;
    int64_t length, step;
    tn_dtype dtype; /* of the result */
} column;

static test_value total_of(const column *c, bool multiplies) {
    test_value total = {multiplies, 0};
    for (int64_t i = 0; i < c->length; i++)
        total = (multiplies ? multiply_values : add_values)(total, c->x[i * c->step], c->dtype);
    return total;
}

static test_value moment(const column *c, bool second) {
    const test_value total = total_of(c, false);
    if (c->length == 0) return (test_value){NAN, NAN};
    const test_value mean = {total.re / c->length, total.im / c->length};
    long double squares = 0;
    for (int64_t i = 0; second && i < c->length; i++) {
        const long double re = c->x[i * c->step].re - mean.re, im = c->x[i * c->step].im - mean.im;
        squares += re * re + im * im;
    }
    if (!second) return mean;
    return (test_value){c->length > correction ? squares / (c->length - correction) : NAN, 0};
}

static test_value extreme(const column *c, bool greatest, bool locates) {
    if (c->length == 0 && locates) return (test_value){INT64_MIN, 0};
    if (c->length == 0 && c->dtype == TN_BOOL) return (test_value){!greatest, 0};
    if (c->length == 0) return (test_value){greatest ? -INFINITY : INFINITY, 0};
    int64_t best = 0;
    for (int64_t i = 1; i < c->length; i++) {
        const long double next = c->x[i * c->step].re, held = c->x[best * c->step].re;
        if ((greatest ? next > held : next < held) || (isnan(next) && !isnan(held))) best = i;
    }
    return locates ? (test_value){best, 0} : c->x[best * c->step];
}

static test_value fold_column(kind what, const column *c) {
    if (what == SUM || what == PROD) return total_of(c, what == PROD);
    if (what == MEAN || what == VAR) return moment(c, what == VAR);
    if (what == LOGSUMEXP) return (test_value){log_sum(log_total_of(c->x, c->length, c->step)), 0};
    return extreme(c, what == MAX || what == ARGMAX, what >= ARGMAX);
}

static void map_column(kind what, const column *c) {
    const int64_t *order =
        what >= SORT ? test_sorted_positions(c->x, c->length, c->step, descending) : NULL;
    const log_total all = log_total_of(c->x, what == SOFTMAX ? c->length : 0, c->step);
    test_value total = {0, 0};
    for (int64_t i = 0; i < c->length; i++) {
        test_value *out = &c->out[i * c->step];
        if (what == SOFTMAX) out->re = exp((double)log_share(all, c->x[i * c->step]));
        if (what == SCAN) *out = total = add_values(total, c->x[i * c->step], c->dtype);
        if (order) *out = what == SORT ? c->x[order[i] * c->step] : (test_value){order[i], 0};
    }
}

static void check(kind what, const ragged *r, const tn_array *x) {
    const tn_dtype dtype = result_dtype(what, tn_dtype_of(x));
    const int64_t width = row_width(x), rows = is_fold(what) ? r->count : r->total;
    test_case("%s of %s, %d segments, %d rows of %d, first stride %d", names[what],
              tn_dtype_name(tn_dtype_of(x)), (int)r->count, (int)r->total, (int)width,
              (int)tn_strides(x)[0]);
    descending = test_random_bits() & 1;
    const test_value *values = test_read(x);
    test_value *expected = test_allocate(rows * width, sizeof *expected);
    for (int64_t i = 0; i < r->count; i++) {
        for (int64_t j = 0; j < width; j++) {
            const int64_t length = ragged_length(r, i),
                          first = length ? r->offsets[i] * width + j : 0;
            const column c = {values + first, expected + (is_fold(what) ? i * width + j : first),
                              length, width, dtype};
            if (is_fold(what)) *c.out = fold_column(what, &c);
            if (!is_fold(what)) map_column(what, &c);
        }
    }
    for (int64_t i = 0; i < rows * width; i++) expected[i] = test_round(expected[i], dtype);
    const tn_array *result = keep(call(what, r->segments, x));
    assert_dtype(result, dtype);
    assert_rows(result, rows, x);
    const double close = exp_tolerance(dtype), epsilon = test_epsilon(dtype);
    switch (what) {
    case MEAN:
        assert_close(result, expected, (test_divides_exactly(dtype) ? 1 : 3) * epsilon, 0);
        break;
    case VAR: assert_close(result, expected, (dtype < TN_FLOAT32 ? 1 : 40) * epsilon, 0); break;
    case LOGSUMEXP: assert_close(result, expected, close, close); break;
    case SOFTMAX: assert_close(result, expected, close, least_share(dtype)); break;
    default: assert_equal_values(result, expected);
    }
}

/* Sums and products of these are exact, so any order gives one answer. */
static tn_array *input_for(kind what, int ndim, const int64_t *shape, tn_dtype dtype,
                           test_layout layout) {
    if (what == PROD && dtype != TN_BOOL) return random_factors(ndim, shape, dtype, layout);
    const bool floating = dtype >= TN_FLOAT16;
    test_spread spread = (test_spread)test_random_between(TEST_SMALL, TEST_SPECIAL);
    if (what == MEAN || what == VAR || ((what == SUM || what == SCAN) && floating))
        spread = TEST_SMALL;
    if (what == LOGSUMEXP || what == SOFTMAX) spread = floating ? TEST_FINITE : TEST_SMALL;
    return test_random(ndim, shape, dtype, layout, spread);
}

/* With one axis, or with rows of this shape. */
static void check_kinds(ragged r, int64_t rows, int64_t columns, tn_dtype dtype, test_layout layout,
                        int one_in) {
    const int64_t shape[] = {r.total, rows, columns};
    const int ndim = rows < 0 ? 1 : columns < 0 ? 2 : 3;
    for (kind what = 0; what < KIND_COUNT; what++) {
        if (takes(what, dtype) && test_sample(one_in))
            check(what, &r, input_for(what, ndim, shape, dtype, layout));
    }
    ragged_end(r);
}

TEST(segments_match_the_loops_for_every_dtype_and_layout) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(12)) continue;
            check_kinds(ragged_random(9, 20, 0), -1, -1, dtype, layout, 36);
            check_kinds(ragged_random(6, 9, 0), 5, -1, dtype, layout, 36);
            check_kinds(ragged_random(4, 5, 0), 2, 3, dtype, layout, 36);
        }
    }
}

CPU_TEST(every_length_and_width_round_a_vector_is_folded) {
    test_needs_long_double();
    int64_t lengths[70];
    for (int i = 0; i < TEST_COUNT(lengths); i++) lengths[i] = i * 11 % 70;
    const tn_dtype dtypes[] = {TN_FLOAT32, TN_FLOAT64, TN_INT64, TN_FLOAT16, TN_INT32};
    const int64_t widths[] = {2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 33, 64, 65, 129, 1030};
    for (int i = 0; i < TEST_COUNT(dtypes); i++) {
        check_kinds(ragged_of(TEST_COUNT(lengths), lengths), -1, -1, dtypes[i], TEST_OFFSET, 1);
        check_kinds(RAGGED(127, 128, 129, 255, 257, 0, 511, 513, 1025), -1, -1, dtypes[i],
                    TEST_ROW_MAJOR, 1);
        for (int j = 0; j < TEST_COUNT(widths); j += 1 + (i > 1))
            check_kinds(RAGGED(1, 0, 2, 5), widths[j], -1, dtypes[i],
                        j % 2 ? TEST_OFFSET : TEST_ROW_MAJOR, 1);
    }
}

TEST(one_giant_among_thousands_of_tiny_and_empty_segments_is_right) {
    test_needs_long_double();
    test_use_threads(3);
    check_kinds(ragged_random(3000, 3, 40000), -1, -1, TN_FLOAT32, TEST_ROW_MAJOR, 1);
    check_kinds(ragged_random(1000, 2, 5000), 5, -1, TN_FLOAT32, TEST_ROW_MAJOR, 3);
    if (!test_exhaustive()) return;
    check_kinds(ragged_random(2000, 3, 20000), -1, -1, TN_INT16, TEST_REVERSED, 1);
    check_kinds(RAGGED(0, 0, 700, 1, 0), 33, -1, TN_FLOAT64, TEST_OFFSET, 1);
}

TEST(no_segments_empty_segments_and_empty_rows_give_identities) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_sample(15)) continue;
        check_kinds(ragged_of(0, NULL), 2, -1, dtype, TEST_ROW_MAJOR, 1);
        check_kinds(RAGGED(0, 0, 0), 2, -1, dtype, TEST_ROW_MAJOR, 1);
        check_kinds(RAGGED(2, 0, 1), 3, 0, dtype, TEST_ROW_MAJOR, 1);
    }
}

TEST(a_broadcast_input_is_read_where_it_lies) {
    const ragged r = ragged_random(7, 30, 0);
    const tn_array *row = test_random(TN_DIMS(5), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    const tn_array *x = keep(tn_broadcast_to(row, TN_DIMS(r.total, 5)));
    for (kind what = 0; what < KIND_COUNT; what++) {
        if (what != PROD && test_sample(4)) check(what, &r, x);
    }
    ragged_end(r);
}

TEST(a_max_keeps_nan_and_an_empty_one_is_minus_infinity) {
    const ragged r = RAGGED(2, 2, 0, 1);
    const tn_array *x = test_vector(TN_FLOAT32, NAN, 1, -3, -2, -INFINITY);
    assert_values(keep(tn_segments_max(r.segments, x)), NAN, -2, -INFINITY, -INFINITY);
    assert_values(keep(tn_segments_logsumexp(r.segments, keep(tn_negative(x)))), NAN,
                  (float)(3 + log1p(exp(-1))), -INFINITY, INFINITY);
    const tn_array *places = keep(tn_segments_argmax(r.segments, x));
    assert_values(places, 0, 1, INT64_MIN, 0);
    assert_fails(tn_take(x, places, 0), TN_ERROR_INDEX, "-9223372036854775808 is out of range");
    ragged_end(r);
}

TEST(a_special_value_stays_within_its_segment) {
    const ragged r = RAGGED(3, 2, 2, 2, 2);
    const tn_array *x = test_vector(TN_FLOAT32, 1000, 1000, -INFINITY, NAN, 0, -INFINITY, -INFINITY,
                                    INFINITY, 1, -5000, -5000);
    assert_values(keep(tn_segments_softmax(r.segments, x)), 0.5, 0.5, 0, NAN, NAN, NAN, NAN, NAN,
                  NAN, 0.5, 0.5);
    assert_values(keep(tn_segments_sum(r.segments, x, 0)), -INFINITY, NAN, -INFINITY, INFINITY,
                  -10000);
    assert_values(keep(tn_segments_cumulative_sum(r.segments, x, 0)), 1000, 2000, -INFINITY, NAN,
                  NAN, -INFINITY, -INFINITY, INFINITY, INFINITY, -5000, -10000);
    ragged_end(r);
}

CPU_TEST(a_dtype_sets_the_arithmetic_of_sums_products_and_scans) {
    const ragged r = RAGGED(2, 0, 2);
    const tn_array *x = test_vector(TN_INT16, 100, 100, -1, 1);
    assert_values(keep(tn_segments_sum(r.segments, x, TN_INT8)), -56, 0, 0);
    assert_values(keep(tn_segments_sum(r.segments, x, TN_BOOL)), 1, 0, 1);
    assert_values(keep(tn_segments_prod(r.segments, x, TN_INT8)), 16, 1, -1);
    assert_values(keep(tn_segments_prod(r.segments, x, TN_BOOL)), 1, 1, 1);
    assert_values(keep(tn_segments_prod(r.segments, x, TN_COMPLEX64)), 10000, 0, 1, 0, -1, 0);
    assert_values(keep(tn_segments_cumulative_sum(r.segments, x, TN_UINT8)), 100, 200, 255, 0);
    assert_values(keep(tn_segments_cumulative_sum(r.segments, x, TN_BOOL)), 1, 1, 1, 1);
    const tn_array *halves = test_vector(TN_FLOAT64, 0.5, 0.5, 1.5, 1.5);
    assert_values(keep(tn_segments_sum(r.segments, halves, TN_INT32)), 0, 0, 2);
    assert_values(keep(tn_segments_sum(r.segments, halves, TN_BFLOAT16)), 1, 0, 3);
    ragged_end(r);
}

TEST(each_segment_is_summed_without_stalling) {
    const ragged small = RAGGED(3, 1024, 0);
    const tn_array *ones = repeated(1, TN_BFLOAT16, TN_DIMS(small.total));
    assert_values(keep(tn_segments_sum(small.segments, ones, 0)), 3, 1024, 0);
    ragged_end(small);
    const ragged r = RAGGED(3, 1 << 25, 0, 5);
    ones = repeated(1, TN_FLOAT32, TN_DIMS(r.total));
    assert_values(keep(tn_segments_sum(r.segments, ones, 0)), 3, 1 << 25, 0, 5);
    ragged_end(r);
}

/* A tenth is inexact, so a sum in sequence drifts; and a huge neighbour must cost no precision. */
TEST(each_segment_errs_by_a_part_of_its_own_magnitudes) {
    enum { LONG = 400000 };
    for (int64_t width = 1; width <= 3; width += 2) {
        const ragged r = RAGGED(1, LONG, 10);
        tn_array *x =
            keep(tn_copy(repeated(0.1, TN_FLOAT32, TN_DIMS(r.total, width)), TN_ROW_MAJOR));
        assert_ok(tn_assign(keep(tn_select(x, 0, 0)), keep(tn_scalar(0x1p100))));
        const tn_array *sums = keep(tn_segments_sum(r.segments, x, 0));
        const tn_array *scan = keep(tn_segments_cumulative_sum(r.segments, x, 0));
        const tn_array *ends = keep(tn_take(scan, test_vector(TN_INT64, 0, LONG, LONG + 10), 0));
        const test_value expected[] = {{0x1p100, 0}, {LONG * 0.1, 0}, {1, 0}};
        assert_close(keep(tn_select(sums, 1, -1)), expected, 1e-5, 0);
        assert_close(keep(tn_select(ends, 1, -1)), expected, 1e-5, 0);
        const tn_array *shares = keep(tn_segments_softmax(r.segments, x));
        assert_close(keep(tn_select(shares, 0, LONG)),
                     ((test_value[]){{1.0 / LONG, 0}, {1.0 / LONG, 0}, {1.0 / LONG, 0}}), 1e-5, 0);
        ragged_end(r);
    }
}

TEST(a_variance_is_taken_about_its_segments_mean) {
    const ragged r = RAGGED(3, 1, 4);
    const tn_array *x = test_vector(TN_FLOAT32, 1e6, 1e6 + 1, 1e6 + 2, 7, -3, -1, -3, -1);
    assert_values(keep(tn_segments_var(r.segments, x, 2)), 2, NAN, 2);
    ragged_end(r);
}

CPU_TEST(segments_give_the_same_bits_at_any_thread_count) {
    const int64_t shapes[][4] = {{2000, 9, 70001, 1}, {300, 5, 9000, 7}, {20, 40, 900, 70}};
    for (int i = 0; i < TEST_COUNT(shapes); i++) {
        const ragged r = ragged_random(shapes[i][0], shapes[i][1], shapes[i][2]);
        const tn_array *x =
            test_random(TN_DIMS(r.total, shapes[i][3]), i == 1 ? TN_FLOAT64 : TN_FLOAT32,
                        TEST_ROW_MAJOR, TEST_FINITE);
        for (kind what = 0; what < SORT; what++) {
            test_case("%s of shape %d", names[what], i);
            test_use_threads(1);
            const tn_array *alone = keep(call(what, r.segments, x));
            for (int threads = 2; threads <= 7; threads += 5) {
                test_use_threads(threads);
                assert_same_bits(keep(call(what, r.segments, x)), alone);
            }
        }
        ragged_end(r);
    }
}

CPU_TEST(a_segment_has_the_same_bits_alone_as_among_others) {
    test_use_threads(2);
    for (int64_t width = 1; width <= 25; width *= 5) {
        const ragged r = ragged_random(24, 70, 30000 / width);
        const tn_array *x =
            test_random(TN_DIMS(r.total, width), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        for (kind what = 0; what < SORT; what++) {
            const tn_array *all = keep(call(what, r.segments, x));
            for (int64_t i = 0; i < r.count; i++) {
                test_case("%s, width %d, length %d", names[what], (int)width,
                          (int)ragged_length(&r, i));
                const int64_t start = r.offsets[i], stop = r.offsets[i + 1];
                tn_segments *one = RAGGED(stop - start).segments;
                const tn_array *alone = keep(call(what, one, keep(tn_slice(x, 0, start, stop, 1))));
                tn_segments_release(one);
                assert_same_bits(alone, keep(is_fold(what) ? tn_slice(all, 0, i, i + 1, 1)
                                                           : tn_slice(all, 0, start, stop, 1)));
            }
        }
        ragged_end(r);
    }
}

GPU_TEST(a_fold_is_at_most_two_launches_and_nothing_waits) {
    for (int64_t giant = 0; giant <= 50000; giant += 50000) {
        const ragged r = ragged_random(500, 4, giant);
        const tn_array *x = test_random(TN_DIMS(r.total), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        for (kind what = 0; what < KIND_COUNT; what++) {
            test_case("%s, longest %d", names[what], (int)r.longest);
            const tn_array *first = keep(call(what, r.segments, x));
            test_mark_counters();
            const tn_array *second = keep(call(what, r.segments, x));
            if (is_fold(what)) assert_in_range(test_counted(TN_COUNTER_LAUNCHES), 1, 2);
            assert_counted(TN_COUNTER_WAITS, 0);
            assert_counted(TN_COUNTER_TRANSFERS, 0);
            assert_same_bits(first, second);
        }
        ragged_end(r);
    }
}
