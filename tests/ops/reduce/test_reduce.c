/* Reductions against plain loops, and their accuracy. */
#include "folds.h"
#include "support/system.h"

#include <string.h>

typedef enum { SUM, PROD, MAX, MIN, ARGMAX, ARGMIN, ALL, ANY, COUNT, MEAN, VAR, STD } kind;

static const char *const names[] = {"sum", "prod", "max",   "min",  "argmax", "argmin",
                                    "all", "any",  "count", "mean", "var",    "std"};

/* `axes` has a bit for each reduced axis. */
typedef struct {
    int ndim;
    int64_t shape[4];
    unsigned axes;
} problem;

static bool applies(kind what, tn_dtype dtype, const problem *p) {
    const bool one_or_all = (p->axes & (p->axes - 1)) == 0 || p->axes + 1 == 1U << p->ndim;
    if (what == ARGMAX || what == ARGMIN) return dtype < TN_COMPLEX64 && p->axes && one_or_all;
    if (what == MAX || what == MIN) return dtype < TN_COMPLEX64;
    if (what == VAR || what == STD) return tn_isdtype(dtype, TN_KIND_REAL_FLOATING);
    return what != MEAN || dtype >= TN_FLOAT16;
}

static tn_dtype result_dtype(kind what, tn_dtype dtype) {
    if (what == SUM || what == PROD) return total_dtype(dtype);
    if (what == ALL || what == ANY) return TN_BOOL;
    return what == ARGMAX || what == ARGMIN || what == COUNT ? TN_INT64 : dtype;
}

static tn_status reduce_into(tn_array *out, kind what, const tn_array *x, unsigned mask) {
    int axes[4] = {0}, count = 0;
    for (int axis = 0; axis < tn_ndim(x); axis++)
        if (mask >> axis & 1) axes[count++] = axis;
    switch (what) {
    case SUM: return tn_sum_into(out, x, count, axes, true);
    case PROD: return tn_prod_into(out, x, count, axes, true);
    case MAX: return tn_max_into(out, x, count, axes, true);
    case MIN: return tn_min_into(out, x, count, axes, true);
    case ARGMAX: return tn_argmax_into(out, x, count > 1 ? TN_FLAT : axes[0], true);
    case ARGMIN: return tn_argmin_into(out, x, count > 1 ? TN_FLAT : axes[0], true);
    case ALL: return tn_all_into(out, x, count, axes, true);
    case ANY: return tn_any_into(out, x, count, axes, true);
    case COUNT: return tn_count_nonzero_into(out, x, count, axes, true);
    case MEAN: return tn_mean_into(out, x, count, axes, true);
    case VAR: return tn_var_into(out, x, count, axes, 0.5, true);
    default: return tn_std_into(out, x, count, axes, 0.5, true);
    }
}

static test_value fold_slice(kind what, const test_value *x, int64_t count, tn_dtype dtype) {
    test_value total = {what == PROD, 0};
    int64_t best = 0, nonzero = 0;
    for (int64_t i = 0; i < count; i++) {
        if (what == PROD) total = multiply_values(total, x[i], dtype);
        if (what == SUM || what >= MEAN) total = add_values(total, x[i], dtype);
        const bool better =
            what == MAX || what == ARGMAX ? x[i].re > x[best].re : x[i].re < x[best].re;
        if (better || (isnan(x[i].re) && !isnan(x[best].re))) best = i;
        nonzero += x[i].re != 0 || x[i].im != 0;
    }
    if (what <= PROD) return total;
    if (what <= MIN) return x[best];
    if (what <= ARGMIN) return (test_value){best, 0};
    if (what == COUNT) return (test_value){nonzero, 0};
    if (what <= ANY) return (test_value){what == ALL ? nonzero == count : nonzero > 0, 0};
    const test_value mean = {total.re / count, total.im / count};
    if (what == MEAN) return mean;
    long double squares = 0;
    for (int64_t i = 0; i < count; i++) squares += (x[i].re - mean.re) * (x[i].re - mean.re);
    squares /= count - 0.5L;
    return (test_value){what == STD ? sqrtl(squares) : squares, 0};
}

/* x's values with each slice contiguous. Sets the result's shape and the number of slices. */
static test_value *read_slices(const tn_array *x, const problem *p, int64_t *kept, int64_t *count) {
    *count = 1;
    for (int axis = 0; axis < p->ndim; axis++) {
        kept[axis] = p->axes >> axis & 1 ? 1 : p->shape[axis];
        *count *= kept[axis];
    }
    const int64_t size = tn_size(x);
    const test_value *values = test_read(x);
    test_value *slices = test_allocate(size, sizeof *slices);
    int64_t *filled = test_allocate(*count, sizeof *filled), index[4] = {0};
    for (int64_t at = 0; at < size; at++) {
        int64_t slice = 0;
        for (int axis = 0; axis < p->ndim; axis++)
            slice = slice * kept[axis] + (kept[axis] > 1 ? index[axis] : 0);
        slices[slice * (size / *count) + filled[slice]++] = values[at];
        for (int axis = p->ndim - 1; axis >= 0 && ++index[axis] == p->shape[axis]; axis--)
            index[axis] = 0;
    }
    return slices;
}

/* Checks the kinds from `first` to `last` on an array whose sums and products are exact. */
static void check_kinds(const tn_array *x, const problem *p, kind first, kind last, int one_in) {
    int64_t kept[4], count;
    const test_value *slices = read_slices(x, p, kept, &count);
    const int64_t length = tn_size(x) / count;
    for (kind what = first; what <= last; what++) {
        if (!applies(what, tn_dtype_of(x), p) || !test_sample(one_in)) continue;
        test_case("%s of %s (%d, %d, %d, %d), axes %#x, first stride %d", names[what],
                  tn_dtype_name(tn_dtype_of(x)), (int)p->shape[0], (int)p->shape[1],
                  (int)p->shape[2], (int)p->shape[3], p->axes, (int)tn_strides(x)[0]);
        const tn_dtype dtype = result_dtype(what, tn_dtype_of(x));
        test_value *expected = test_allocate(count, sizeof *expected);
        for (int64_t i = 0; i < count; i++)
            expected[i] = test_round(fold_slice(what, slices + i * length, length, dtype), dtype);
        const test_layout layout = test_random_bits() & 1 ? TEST_ROW_MAJOR : test_random_layout();
        tn_array *out = test_output(p->ndim, kept, dtype, layout);
        assert_ok(reduce_into(out, what, x, p->axes));
        const double roundings = what < MEAN ? 0 : what == MEAN || dtype < TN_FLOAT32 ? 1 : 40;
        assert_close(out, expected, roundings * test_epsilon(dtype), 0);
    }
}

/* Small numbers make sums exact and ties common. Wider spreads make an extreme rare. */
static void check_problem(const problem *p, tn_dtype dtype, test_layout layout, int one_in) {
    const tn_array *small = test_random(p->ndim, p->shape, dtype, layout, TEST_SMALL);
    check_kinds(small, p, SUM, SUM, one_in);
    check_kinds(small, p, ARGMAX, STD, one_in);
    check_kinds(random_factors(p->ndim, p->shape, dtype, layout), p, PROD, PROD, one_in);
    const test_spread spread = test_random_bits() % 4 ? TEST_FINITE : TEST_SPECIAL;
    check_kinds(test_random(p->ndim, p->shape, dtype, layout, spread), p,
                dtype < TN_FLOAT16 ? SUM : MAX, COUNT, one_in);
    test_clear();
}

TEST(reductions_match_the_loops_for_every_dtype_layout_and_set_of_axes) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (unsigned axes = 0; axes < 8; axes++) {
            FOR_EACH_LAYOUT (layout) {
                if (test_sample(30))
                    check_problem(&(problem){3, {3, 5, 9}, axes}, dtype, layout, 16);
            }
        }
    }
}

CPU_TEST(every_length_round_a_vector_is_folded_along_and_across) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        const int64_t size = (int64_t)tn_dtype_size(dtype);
        for (int64_t bytes = 16; bytes <= 512; bytes *= 2) {
            for (int64_t length = bytes / size - 1; length <= bytes / size + 1; length++) {
                if (length == 0) continue;
                check_problem(&(problem){2, {2, length}, 2}, dtype, TEST_ROW_MAJOR, 1);
                check_problem(&(problem){2, {bytes > 128 ? 2 : 9, length}, 1}, dtype, TEST_OFFSET,
                              1);
            }
        }
    }
}

/* Several leaves or tiles in each walk: along, across, narrow, stacked, many short rows, and tiny
 * lines. */
static const problem large[] = {
    {1, {20011}, 1},   {2, {2, 8200}, 2},   {2, {131, 70}, 1},    {2, {3, 2100}, 1},
    {2, {4170, 3}, 1}, {2, {17000, 2}, 1},  {3, {1100, 4, 3}, 2}, {3, {1500, 2, 3}, 5},
    {2, {3001, 3}, 2}, {3, {5, 37, 41}, 5}, {3, {4, 70, 19}, 2},  {4, {3, 4, 35, 17}, 0x5}};

TEST(long_and_wide_reductions_match_the_loops_at_any_thread_count) {
    test_needs_long_double();
    const tn_dtype dtypes[] = {TN_FLOAT32, TN_INT8, TN_FLOAT16, TN_BOOL, TN_COMPLEX64, TN_UINT64};
    for (int index = 0; index < TEST_COUNT(large); index++) {
        for (int turn = 0; turn < 3 && (turn == 0 || test_exhaustive()); turn++) {
            test_use_threads(turn == 0 ? 3 : turn);
            check_problem(&large[index], turn == 0 ? TN_FLOAT32 : dtypes[(index + turn) % 6],
                          turn == 2 ? test_random_layout() : TEST_ROW_MAJOR, 12);
        }
    }
}

TEST(a_broadcast_input_counts_each_repeat) {
    for (unsigned axes = 1; axes < 8; axes++) {
        const problem p = {3, {70, 3, 20}, axes};
        tn_array *column = test_random(TN_DIMS(3, 1), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
        tn_array *x = keep(tn_broadcast_to(column, 3, p.shape));
        check_kinds(x, &p, SUM, SUM, 3);
        check_kinds(x, &p, MAX, STD, 30);
    }
}

static void check_vecdot(const problem *p, tn_dtype dtype, test_layout layout, bool broadcast) {
    const tn_array *a = test_random(2, p->shape, dtype, layout, TEST_SMALL);
    const int64_t line[] = {p->axes == 1 ? p->shape[0] : 1, p->axes == 2 ? p->shape[1] : 1};
    const tn_array *b = test_random(2, broadcast ? line : p->shape, dtype,
                                    test_random_bits() & 1 ? layout : TEST_ROW_MAJOR, TEST_SMALL);
    int64_t kept[2], count;
    const test_value *x = read_slices(a, p, kept, &count);
    const test_value *y = read_slices(keep(tn_broadcast_to(b, 2, p->shape)), p, kept, &count);
    test_value *expected = test_allocate(count, sizeof *expected);
    for (int64_t at = 0; at < tn_size(a); at++) {
        test_value *total = &expected[at / (tn_size(a) / count)];
        const test_value conjugate = {x[at].re, -x[at].im};
        *total = add_values(*total, multiply_values(conjugate, y[at], dtype), dtype);
    }
    for (int64_t i = 0; i < count; i++) expected[i] = test_round(expected[i], dtype);
    assert_equal_values(keep(tn_vecdot(a, b, (int)p->axes - 3)), expected);
    test_clear();
}

TEST(vecdot_conjugates_its_first_operand) {
    const problem problems[] = {
        {2, {3, 131}, 2}, {2, {70, 67}, 1}, {2, {300, 3}, 1}, {2, {20, 2}, 2}, {2, {1, 5000}, 2}};
    FOR_EACH_DTYPE (dtype, TN_KIND_NUMERIC) {
        for (int index = 0; index < 2 * TEST_COUNT(problems); index++) {
            if (!test_sample(30)) continue;
            test_case("%s, case %d", tn_dtype_name(dtype), index);
            check_vecdot(&problems[index / 2], dtype,
                         index % 2 ? test_random_layout() : TEST_ROW_MAJOR, test_random_bits() & 1);
        }
    }
}

TEST(extremes_find_the_first_nan_wherever_it_is) {
    tn_array *x = test_vector(TN_FLOAT32, 1, NAN, 3, NAN);
    assert_values(keep(tn_max(x, TN_ALL_AXES, false)), NAN);
    assert_values(keep(tn_argmax(x, 0, false)), 1);
    assert_values(keep(tn_argmin(x, 0, false)), 1);

    enum { LENGTH = 9000 };
    for (int64_t at = 0; at < LENGTH; at += at < 70 ? 1 : 811) {
        test_case("at %d", (int)at);
        float *values = test_allocate(LENGTH, sizeof *values);
        values[at] = values[LENGTH - 1] = NAN;
        values[at + 1] = INFINITY;
        x = keep(tn_from_host(values, TN_DIMS(LENGTH), TN_FLOAT32, TN_ROW_MAJOR, test_device));
        assert_values(keep(tn_argmax(x, 0, false)), at);
        assert_values(keep(tn_max(keep(tn_slice(x, 0, 0, -1, 1)), TN_ALL_AXES, false)), NAN);
        test_clear();
    }
}

CPU_TEST(one_element_anywhere_decides_any_and_all) {
    enum { LENGTH = 70001 };
    tn_array *none = keep(tn_zeros(TN_DIMS(LENGTH), TN_BOOL, test_device));
    unsigned char *bytes = tn_data(none);
    assert_values(keep(tn_any(none, TN_ALL_AXES, false)), 0);
    for (int64_t at = 0; at < LENGTH; at += 7000) {
        test_use_threads(1 + (int)(at % 3));
        memset(bytes, 0, LENGTH);
        bytes[at] = 1;
        assert_values(keep(tn_any(none, TN_ALL_AXES, false)), 1);
        assert_values(keep(tn_argmax(none, 0, false)), at);
        memset(bytes, 0x82, LENGTH);
        assert_values(keep(tn_all(none, TN_ALL_AXES, false)), 1);
        bytes[at] = 0;
        assert_values(keep(tn_all(none, TN_ALL_AXES, false)), 0);
        assert_values(keep(tn_count_nonzero(none, TN_ALL_AXES, false)), LENGTH - 1);
    }
}

/* The first leaf has 16,384 bools, and is folded before threads are started on the others. */
CPU_TEST(the_first_leaf_or_any_thread_settles_any_and_all) {
    enum { LENGTH = 400003 };
    const int64_t places[] = {0, 16383, 16384, 65536, 200000, LENGTH - 1};
    tn_array *x = keep(tn_zeros(TN_DIMS(LENGTH), TN_BOOL, test_device));
    tn_array *number = test_output(0, NULL, TN_FLOAT32, TEST_ROW_MAJOR);
    unsigned char *bytes = tn_data(x);
    for (int i = 0; i < 2 * TEST_COUNT(places); i++) {
        const bool any = i % 2;
        const int64_t place = places[i / 2];
        test_use_threads(2 + i % 3);
        memset(bytes, !any, LENGTH);
        assert_values(keep((any ? tn_any : tn_all)(x, TN_ALL_AXES, false)), !any);
        bytes[place] = bytes[LENGTH - 1] = any;
        assert_values(keep((any ? tn_any : tn_all)(x, TN_ALL_AXES, false)), any);
        assert_ok((any ? tn_any_into : tn_all_into)(number, x, TN_ALL_AXES, false));
        assert_values(number, any);
        assert_values(keep((any ? tn_argmax : tn_argmin)(x, 0, false)), place);
    }
}

TEST(long_sums_do_not_stall_along_any_axis) {
    tn_array *tall = repeated(1, TN_FLOAT32, TN_DIMS(1 << 25, 2));
    assert_values(keep(tn_sum(tall, TN_AXES(0), TN_DEFAULT_DTYPE, false)), 1 << 25, 1 << 25);
    tn_array *halves = keep(tn_ones(TN_DIMS(4096, 2), TN_FLOAT16, test_device));
    assert_values(keep(tn_sum(halves, TN_AXES(0), TN_DEFAULT_DTYPE, false)), 4096, 4096);

    /* Equal terms round the same way each time, which is the worst case for a running sum. */
    const int64_t widths[] = {1, 2, 20};
    for (int i = 0; i < TEST_COUNT(widths); i++) {
        const int64_t rows = (1 << 22) / widths[i];
        tn_array *x =
            keep(tn_copy(repeated(0.1, TN_FLOAT32, TN_DIMS(rows, widths[i])), TN_ROW_MAJOR));
        const test_value expected = {(long double)0.1F * rows, 0};
        tn_array *sums = keep(tn_sum(x, TN_AXES(0), TN_DEFAULT_DTYPE, false));
        assert_close(keep(tn_select(sums, 0, -1)), &expected, 2e-6, 0);
    }
}

TEST(variance_is_taken_about_the_mean) {
    tn_array *x = test_vector(TN_FLOAT32, 10000, 10001, 10002);
    assert_close(keep(tn_var(x, TN_ALL_AXES, 0, false)), (&(test_value){2.0L / 3, 0}), 1e-6, 0);
    assert_values(keep(tn_std(x, TN_ALL_AXES, 1, false)), 1);
}

CPU_TEST(a_product_that_never_overflows_in_order_is_finite) {
    test_value factors[256];
    for (int i = 0; i < 256; i++) factors[i] = (test_value){i % 2 ? 0x1p-100 : 0x1p100, 0};
    tn_array *x = test_array(factors, TN_DIMS(256), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_values(keep(tn_prod(x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false)), 1);
}

TEST(sums_widen_unless_a_dtype_is_given) {
    tn_array *x = test_vector(TN_INT8, 100, 100);
    tn_array *wide = keep(tn_sum(x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false));
    assert_dtype(wide, TN_INT64);
    assert_shape(wide, 0, NULL);
    assert_values(wide, 200);
    assert_values(keep(tn_sum(x, TN_ALL_AXES, TN_INT8, false)), -56);
    double number = 0;
    assert_ok(tn_sum_number(&number, x));
    assert_true(number == 200);
}

CPU_TEST(narrow_integers_wrap_in_their_own_dtype) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
        tn_array *x = random_factors(TN_DIMS(3, 301), dtype, TEST_ROW_MAJOR);
        for (int axis = 0; axis < 2; axis++) {
            test_case("%s, axis %d", tn_dtype_name(dtype), axis);
            int64_t kept[2], count;
            const test_value *slices =
                read_slices(x, &(problem){2, {3, 301}, 1U << axis}, kept, &count);
            test_value *sums = test_allocate(count, sizeof *sums),
                       *products = test_allocate(count, sizeof *sums);
            for (int64_t i = 0; i < count; i++) {
                sums[i] = fold_slice(SUM, slices + i * (903 / count), 903 / count, dtype);
                products[i] = fold_slice(PROD, slices + i * (903 / count), 903 / count, dtype);
            }
            assert_equal_values(keep(tn_sum(x, 1, &axis, dtype, false)), sums);
            assert_equal_values(keep(tn_prod(x, 1, &axis, dtype, false)), products);
        }
    }
}

TEST(an_empty_reduction_gives_its_identity_or_is_refused) {
    tn_array *x = keep(tn_zeros(TN_DIMS(2, 0), TN_FLOAT32, test_device));
    assert_values(keep(tn_sum(x, TN_AXES(1), TN_DEFAULT_DTYPE, false)), 0, 0);
    assert_values(keep(tn_prod(x, TN_AXES(-1), TN_DEFAULT_DTYPE, false)), 1, 1);
    assert_values(keep(tn_all(x, TN_AXES(1), false)), 1, 1);
    assert_values(keep(tn_mean(x, TN_AXES(1), false)), NAN, NAN);
    assert_shape(keep(tn_max(x, TN_AXES(0), true)), TN_DIMS(1, 0));
    assert_null(tn_max(x, TN_AXES(1), false));
    assert_null(tn_argmin(x, 1, false));
}

TEST(a_reduction_into_its_own_input_reads_before_it_writes) {
    tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4);
    assert_ok(tn_sum_into(keep(tn_select(x, 0, 1)), x, TN_AXES(1), false));
    assert_values(x, 1, 2, 3, 7);
}

TEST(a_refused_reduction_names_the_cause_and_writes_nothing) {
    tn_array *x = test_random(TN_DIMS(2, 3), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    tn_array *out = test_output(TN_DIMS(3), TN_INT32, TEST_ROW_MAJOR);
    assert_fails(tn_sum_into(out, x, TN_AXES(0), false), TN_ERROR_DTYPE, "int32");
    assert_fails(tn_argmax_into(out, x, 1, false), TN_ERROR_SHAPE, "(3,)");
    assert_fails(tn_max(x, TN_AXES(2), false), TN_ERROR_INDEX, "axis");
    assert_fails(tn_min(test_vector(TN_COMPLEX64, 1, 2), TN_ALL_AXES, false), TN_ERROR_DTYPE,
                 "complex64");
    assert_untouched(out);
}
