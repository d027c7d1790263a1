/* Reaches the kernels in every shape of launch, with little enough data for simulators
 * and sanitizers.
 *
 * With TENON_TEST=gpu-shapes, jobs of 4,096 elements take the specialised kernels. Without it the
 * sizes are scaled up to what a CPU device needs. With wide-indices the same cases index in 64
 * bits, and three groups loop over all the tasks. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static int64_t scaled(int64_t extent) {
    const char *options = getenv("TENON_TEST");
    return options && strstr(options, "gpu-shapes") ? extent : 8 * extent;
}

static bool has(tn_dtype dtype) { return tn_device_supports(test_device, dtype); }

static test_value *new_values(int64_t count) { return test_allocate(count, sizeof(test_value)); }

static tn_array *small(int ndim, const int64_t *shape, tn_dtype dtype, test_layout layout) {
    return test_random(ndim, shape, dtype, layout, TEST_SMALL);
}

static test_value plus(test_value a, test_value b) {
    return (test_value){a.re + b.re, a.im + b.im};
}

static test_value times(test_value a, test_value b) {
    return (test_value){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* ---- Maps */

static void check_sum_of(tn_array *out, const tn_array *a, const tn_array *b) {
    const test_value *left = test_read(a);
    const test_value *right = test_read(keep(tn_broadcast_to(b, tn_ndim(a), tn_shape(a))));
    test_value *expected = new_values(tn_size(a));
    for (int64_t i = 0; i < tn_size(a); i++) expected[i] = plus(left[i], right[i]);
    assert_ok(tn_add_into(out, a, b));
    assert_equal_values(out, expected);
    test_clear();
}

TEST(maps_add_in_runs_packs_and_tiles) {
    const struct {
        int64_t rows, columns, b_rows, b_columns;
        tn_dtype a, b, out;
        test_layout a_layout, out_layout;
    } cases[] = {
        {3, 5, 3, 1, TN_INT8, TN_FLOAT32, TN_COMPLEX64, TEST_REVERSED, TEST_STEPPED},
        {1, scaled(4099), 1, scaled(4099), TN_FLOAT32, TN_FLOAT32, TN_FLOAT32, 0, 0},
        {scaled(65), 64, 1, 64, TN_FLOAT16, TN_INT8, TN_FLOAT16, TEST_OFFSET, 0},
        {scaled(65), 67, scaled(65), 1, TN_FLOAT32, TN_FLOAT32, TN_FLOAT32, 0, TEST_STEPPED},
        {scaled(70), 67, scaled(70), 67, TN_FLOAT32, TN_INT16, TN_FLOAT32, TEST_COLUMN_MAJOR, 0},
        {scaled(70), 67, scaled(70), 67, TN_COMPLEX128, TN_COMPLEX64, TN_COMPLEX128, 0,
         TEST_COLUMN_MAJOR},
    };
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        if (!has(cases[i].out)) continue;
        test_case("case %d", i);
        const int64_t shape[] = {cases[i].rows, cases[i].columns};
        check_sum_of(test_output(2, shape, cases[i].out, cases[i].out_layout),
                     small(2, shape, cases[i].a, cases[i].a_layout),
                     small(TN_DIMS(cases[i].b_rows, cases[i].b_columns), cases[i].b, 0));
    }
}

TEST(maps_count_and_take_constants) {
    for (int64_t count = 5; count < scaled(8000); count += scaled(4100)) {
        test_value *expected = new_values(count);
        for (int64_t i = 0; i < count; i++) expected[i].re = 7 - 3 * i;
        assert_equal_values(
            keep(tn_arange(keep(tn_scalar_int(7)), keep(tn_scalar_int(7 - 3 * count)),
                           keep(tn_scalar_int(-3)), TN_INT32, test_device)),
            expected);
    }
}

TEST(a_nan_keeps_its_sign_in_16_bits) {
    const uint16_t bits[] = {0xfe00, 0x7e00}, ones[] = {0x3c00, 0x3c00};
    tn_array *x = keep(tn_from_host(bits, TN_DIMS(2), TN_FLOAT16, TN_ROW_MAJOR, test_device));
    tn_array *one = keep(tn_from_host(ones, TN_DIMS(2), TN_FLOAT16, TN_ROW_MAJOR, test_device));
    assert_values(keep(tn_signbit(x)), 1, 0);
    assert_values(keep(tn_copysign(one, x)), -1, 1);
    assert_values(keep(tn_signbit(keep(tn_negative(x)))), 0, 1);
    assert_values(keep(tn_signbit(keep(tn_copysign(x, keep(tn_negative(one)))))), 1, 1);
}

TEST(more_axes_than_a_job_holds_are_uploaded) {
    const int64_t shape[] = {2, 3, 2, 2, 2, 2, 2, 2, 2};
    tn_array *x = small(9, shape, TN_FLOAT32, TEST_COLUMN_MAJOR);
    check_sum_of(test_output(9, shape, TN_FLOAT32, 0), x, x);
}

/* ---- Reductions and scans of the middle axis of (outer, length, inner) */

typedef enum { SUM, MAX, ARGMIN, COUNT, DOT, VARIANCE, RUNNING_SUM, RUNNING_PRODUCT } fold_kind;

typedef struct {
    fold_kind kind;
    tn_dtype dtype;
    int64_t outer, length, inner;
    test_layout layout;
} fold_case;

static tn_array *fold(fold_kind kind, const tn_array *x) {
    switch (kind) {
    case SUM: return tn_sum(x, TN_AXES(1), TN_DEFAULT_DTYPE, false);
    case MAX: return tn_max(x, TN_AXES(1), false);
    case ARGMIN: return tn_argmin(x, 1, false);
    case COUNT: return tn_count_nonzero(x, TN_AXES(1), false);
    case DOT: return tn_vecdot(x, x, -2);
    case VARIANCE: return tn_var(x, TN_AXES(1), 0, false);
    case RUNNING_SUM: return tn_cumulative_sum(x, 1, TN_DEFAULT_DTYPE, false);
    default: return tn_cumulative_prod(x, 1, TN_DEFAULT_DTYPE, false);
    }
}

/* Writes one result, or for a scan one for each element. */
static void fold_column(fold_kind kind, const test_value *x, int64_t length, int64_t step,
                        test_value *out) {
    test_value sum = {0, 0}, squares = {0, 0}, product = {1, 0};
    int64_t most = 0, least = 0, count = 0;
    for (int64_t i = 0; i < length * step; i += step) {
        sum = plus(sum, x[i]);
        squares = plus(squares, times((test_value){x[i].re, -x[i].im}, x[i]));
        count += x[i].re != 0;
        if (x[i].re > x[most].re) most = i;
        if (x[i].re < x[least].re) least = i;
        if (kind == RUNNING_SUM) out[i] = sum;
        if (kind == RUNNING_PRODUCT) out[i] = product = times(product, x[i]);
    }
    if (kind == SUM) *out = sum;
    if (kind == MAX) *out = x[most];
    if (kind == ARGMIN) out->re = (long double)least / step;
    if (kind == COUNT) out->re = count;
    if (kind == DOT) *out = squares;
    if (kind == VARIANCE) out->re = (squares.re - sum.re * sum.re / length) / length;
}

static void check_folds(const fold_case *cases, int count) {
    for (const fold_case *c = cases; c < cases + count; c++) {
        if (!has(c->dtype)) continue;
        test_case("case %d", (int)(c - cases));
        const int64_t size = c->outer * c->length * c->inner;
        test_value *values = new_values(size), *expected = new_values(size);
        const test_value units[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
        for (int64_t i = 0; i < size; i++) {
            values[i] = c->kind == RUNNING_PRODUCT ? units[test_random_between(0, 3)]
                                                   : test_random_value(c->dtype, TEST_SMALL);
            /* Rare and tied extremes, which a lost part or a wrong tie would miss. */
            if ((c->kind == MAX || c->kind == ARGMIN) && test_random_between(0, c->length / 3) == 0)
                values[i].re *= 20;
        }
        for (int64_t i = 0; i < c->outer * c->inner; i++) {
            const int64_t first = i / c->inner * c->length * c->inner + i % c->inner;
            fold_column(c->kind, values + first, c->length, c->inner,
                        expected + (c->kind >= RUNNING_SUM ? first : i));
        }
        tn_array *x =
            test_array(values, TN_DIMS(c->outer, c->length, c->inner), c->dtype, c->layout);
        assert_close(keep(fold(c->kind, x)), expected, c->kind == VARIANCE ? 1e-5 : 0, 0);
        test_clear();
    }
}

TEST(reductions_fold_rows_and_columns_whole_and_in_parts) {
    const fold_case cases[] = {
        {SUM, TN_FLOAT32, 3, 37, 5, TEST_STEPPED},
        {ARGMIN, TN_FLOAT32, 5, 300, 1, TEST_REVERSED},
        {VARIANCE, TN_FLOAT32, 70, 9, 1, 0},
        {COUNT, TN_BOOL, 2, 1, 300, 0},
        {SUM, TN_FLOAT32, 1, scaled(33000) + 3, 1, 0},
        {SUM, TN_INT8, scaled(60), 77, 1, 0},
        {SUM, TN_FLOAT32, 1, scaled(1100), 32, 0},
        {MAX, TN_FLOAT16, 2, scaled(21), 104, 0},
        {ARGMIN, TN_INT16, 1, scaled(3100), 3, 0},
        {DOT, TN_COMPLEX64, 2, scaled(2100) + 1, 1, TEST_OFFSET},
        {VARIANCE, TN_FLOAT64, 3, scaled(1400), 1, 0},
    };
    check_folds(cases, TEST_COUNT(cases));
}

/* One kernel finishes both the mean, which float16 could not hold, and the variance. */
GPU_TEST(a_long_variance_of_16_bit_floats_keeps_its_mean_in_32_bits) {
    enum { LENGTH = 40000 };
    test_value *values = new_values(2 * LENGTH);
    for (int i = 0; i < 2 * LENGTH; i++) values[i].re = 1024 + i % 2 * (i < LENGTH ? 1 : 3);
    const tn_array *x = test_array(values, TN_DIMS(2, LENGTH), TN_FLOAT16, 0);
    assert_values(keep(tn_var(x, TN_AXES(1), 0, false)), 0.25, 2.25);
}

TEST(reductions_fold_axes_that_do_not_merge) {
    const int64_t rows = scaled(90);
    tn_array *x = small(TN_DIMS(rows, 3, 16), TN_FLOAT32, 0);
    const test_value *values = test_read(x);
    test_value expected[3] = {{0, 0}};
    for (int64_t i = 0; i < tn_size(x); i++) expected[i / 16 % 3].re += values[i].re;
    assert_equal_values(keep(tn_sum(x, TN_AXES(0, 2), TN_DEFAULT_DTYPE, false)), expected);
}

TEST(scans_run_along_rows_and_columns_whole_and_in_parts) {
    const fold_case cases[] = {
        {RUNNING_SUM, TN_FLOAT32, 3, 37, 5, TEST_STEPPED},
        {RUNNING_SUM, TN_FLOAT32, 2, 700, 1, TEST_REVERSED},
        {RUNNING_SUM, TN_FLOAT32, 1, scaled(16500) + 3, 1, 0},
        {RUNNING_SUM, TN_INT8, scaled(60), 77, 1, 0},
        {RUNNING_SUM, TN_FLOAT32, 1, scaled(530), 19, 0},
        {RUNNING_PRODUCT, TN_COMPLEX64, 1, scaled(4200), 1, TEST_REVERSED},
    };
    check_folds(cases, TEST_COUNT(cases));
}

/* Each lane's or part's own share of these factors overflows or underflows. */
GPU_TEST(products_of_finite_factors_are_never_nan) {
    const struct {
        tn_dtype dtype;
        int64_t length, columns;
    } cases[] = {{TN_FLOAT64, 2142, 1}, {TN_BFLOAT16, scaled(33000), 1}, {TN_COMPLEX64, 70, 3}};
    for (int c = 0; c < TEST_COUNT(cases); c++) {
        if (!has(cases[c].dtype)) continue;
        const int64_t length = cases[c].length, columns = cases[c].columns, size = length * columns;
        test_value *factors = new_values(size), *running = new_values(size);
        for (int with_zero = 0; with_zero < 2; with_zero++) {
            test_case("case %d, %s a zero", c, with_zero ? "with" : "without");
            for (int64_t i = 0; i < size; i++) {
                const int64_t row = i / columns;
                factors[i].re = with_zero ? row : row % 2 ? -0x1p-100 : 0x1p100;
                running[i] = row ? times(running[i - columns], factors[i]) : factors[i];
            }
            tn_array *x = test_array(factors, TN_DIMS(length, columns), cases[c].dtype, 0);
            assert_equal_values(keep(tn_prod(x, TN_AXES(0), TN_DEFAULT_DTYPE, false)),
                                running + size - columns);
            assert_equal_values(keep(tn_cumulative_prod(x, 0, TN_DEFAULT_DTYPE, false)), running);
        }
    }
}

/* Powers of two multiply exactly. The running product wanders out of range on both sides. */
GPU_TEST(products_of_any_powers_of_two_are_exact) {
    enum { FARTHEST = 300 };
    const int64_t length = scaled(33000);
    const int least = test_may_flush(0x1p-149L, TN_FLOAT32) ? -126 : -149;
    test_value *factors = new_values(length), *running = new_values(length);
    long double whole = 1;
    for (int64_t i = 0; i < length; i++) {
        const int low = (int)fmax(i % 64 ? -4 : least, -FARTHEST - ilogbl(whole));
        const int high = (int)fmin(i % 64 ? 4 : 127, FARTHEST - ilogbl(whole));
        int power = (int)test_random_between(low, high);
        if (i >= length - 4) power = (int)fmin(fmax(-ilogbl(whole), -100), 100);
        factors[i].re = ldexpl(test_random_between(0, 1) ? 1 : -1, power);
        whole *= factors[i].re;
        running[i] = test_round((test_value){whole, 0}, TN_FLOAT32);
    }
    tn_array *x = test_array(factors, TN_DIMS(length, 1), TN_FLOAT32, 0);
    assert_values(keep(tn_prod(x, TN_AXES(0), TN_DEFAULT_DTYPE, false)), whole);
    const test_value *found = test_read(keep(tn_cumulative_prod(x, 0, TN_DEFAULT_DTYPE, false)));
    for (int64_t i = 0; i < length; i++) {
        const long double expected = running[i].re;
        if (found[i].re == 0 && test_may_flush(expected, TN_FLOAT32)) continue;
        if (found[i].re != expected || !signbit(found[i].re) != !signbit(expected))
            test_fail("product %d is %Lg instead of %Lg", (int)i, found[i].re, expected);
    }
}

GPU_TEST(products_overflow_only_in_their_results) {
    tn_array *x = test_vector(TN_FLOAT32, 0x1p100, -0x1p100, 0x1p-90, 0, INFINITY);
    assert_values(keep(tn_cumulative_prod(x, 0, TN_DEFAULT_DTYPE, false)), 0x1p100, -INFINITY,
                  -0x1p110, 0, NAN);
    assert_values(keep(tn_prod(x, TN_ALL_AXES, TN_DEFAULT_DTYPE, false)), NAN);
    assert_values(
        keep(tn_prod(keep(tn_slice(x, 0, 0, 4, 1)), TN_ALL_AXES, TN_DEFAULT_DTYPE, false)), 0);
}

/* ---- Pieces */

typedef struct {
    int64_t count, rows, narrowest, widest;
    tn_dtype piece, whole;
    test_layout layout; /* of every third piece */
} join_case;

/* Joins (rows, width) pieces side by side, and splits the result again. */
static void check_join(join_case c) {
    tn_array **pieces = test_allocate(c.count, sizeof *pieces);
    tn_array **outs = test_allocate(c.count, sizeof *outs);
    int64_t columns = 0;
    for (int64_t i = 0; i < c.count; i++) {
        const int64_t shape[] = {c.rows, test_random_between(c.narrowest, c.widest)};
        pieces[i] = small(2, shape, c.piece, i % 3 == 1 ? c.layout : 0);
        outs[i] = test_output(2, shape, c.piece, i % 3 == 2 ? c.layout : 0);
        columns += shape[1];
    }
    test_value *expected = new_values(c.rows * columns);
    for (int64_t i = 0, start = 0; i < c.count; start += tn_shape(pieces[i++])[1]) {
        const int64_t width = tn_shape(pieces[i])[1];
        const test_value *values = test_read(pieces[i]);
        for (int64_t k = 0; k < c.rows * width; k++)
            expected[k / width * columns + start + k % width] = values[k];
    }
    tn_array *whole = test_output(TN_DIMS(c.rows, columns), c.whole, 0);
    assert_ok(tn_concat_into(whole, c.count, pieces, 1));
    assert_equal_values(whole, expected);
    assert_ok(tn_split_into(c.count, outs, whole, 1));
    for (int64_t i = 0; i < c.count; i++) assert_same_bits(outs[i], pieces[i]);
    test_clear();
}

TEST(pieces_of_every_width_and_alignment_join_and_split) {
    const join_case cases[] = {
        {7, 1, 1, 9, TN_FLOAT32, TN_FLOAT32, TEST_STEPPED},
        {300, 1, 1, 20, TN_FLOAT32, TN_FLOAT32, 0},
        {100, 2, 1, 3, TN_FLOAT32, TN_FLOAT32, 0},
        {3, 1, 3000, 5000, TN_FLOAT32, TN_FLOAT32, TEST_OFFSET},
        {9, 3, 1, 300, TN_INT8, TN_INT8, TEST_OFFSET},
        {5, 40, 15, 70, TN_FLOAT16, TN_FLOAT16, TEST_COLUMN_MAJOR},
        {4, 5, 1, 30, TN_COMPLEX64, TN_COMPLEX64, TEST_REVERSED},
        {4, 2, 1, 30, TN_COMPLEX128, TN_COMPLEX128, 0},
        {3, 1500, 1, 2, TN_FLOAT32, TN_FLOAT32, 0},
        {70, scaled(60) + 3, 1, 1, TN_FLOAT32, TN_FLOAT32, 0},
        {6, 20, 2, 9, TN_INT8, TN_INT8, 0},
        {30, 70, 1, 3, TN_COMPLEX64, TN_COMPLEX64, 0},
        {4, 3, 1, 9, TN_FLOAT16, TN_FLOAT32, TEST_STEPPED},
        {5, 1, scaled(830), scaled(900), TN_FLOAT32, TN_BFLOAT16, TEST_OFFSET},
        {6, 1, 900, 2100, TN_INT8, TN_INT8, TEST_OFFSET},
        {6, 1, 900, 2100, TN_FLOAT16, TN_FLOAT16, TEST_OFFSET},
        {6, 7, 60, 160, TN_INT8, TN_INT64, TEST_OFFSET},
        {3, 75, 8, 150, TN_FLOAT32, TN_FLOAT32, TEST_COLUMN_MAJOR},
        {3, 33, 100, 300, TN_INT8, TN_INT8, TEST_COLUMN_MAJOR},
        {3, 150, 9, 40, TN_COMPLEX64, TN_COMPLEX64, TEST_COLUMN_MAJOR},
    };
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        test_case("case %d", i);
        if (has(cases[i].whole)) check_join(cases[i]);
    }
}

TEST(pieces_of_several_dtypes_join_and_split) {
    const tn_dtype dtypes[] = {TN_FLOAT32, TN_INT8, TN_FLOAT16};
    const test_layout layouts[] = {TEST_ROW_MAJOR, TEST_OFFSET, TEST_COLUMN_MAJOR};
    enum { PIECES = 9, ROWS = 9 };
    for (int axis = 0; axis < 2; axis++) {
        test_case("axis %d", axis);
        tn_array *pieces[PIECES], *outs[PIECES], *cast[PIECES];
        for (int i = 0; i < PIECES; i++) {
            const int64_t shape[] = {ROWS, axis ? 60 + 7 * i : 131};
            pieces[i] = small(2, shape, dtypes[i % 3], layouts[i / 3]);
            outs[i] = test_output(2, shape, i % 3 == 1 ? TN_COMPLEX64 : dtypes[i % 3],
                                  layouts[2 - i / 3]);
            cast[i] = keep(tn_astype(keep(tn_to_device(pieces[i], tn_cpu())), TN_FLOAT32));
        }
        const tn_array *expected = keep(tn_concat(PIECES, cast, axis));
        tn_array *whole = test_output(2, tn_shape(expected), TN_FLOAT32, 0);
        assert_ok(tn_concat_into(whole, PIECES, pieces, axis));
        assert_same_bits(whole, expected);
        assert_ok(tn_split_into(PIECES, outs, whole, axis));
        for (int i = 0; i < PIECES; i++) assert_equal_values(outs[i], test_read(pieces[i]));
    }
}

TEST(a_piece_may_run_along_its_first_of_three_axes) {
    tn_array *a = small(TN_DIMS(37, 3, 21), TN_FLOAT32, TEST_COLUMN_MAJOR);
    tn_array *b = small(TN_DIMS(2, 3, 21), TN_FLOAT32, 0);
    test_value *expected = new_values(tn_size(a) + tn_size(b));
    memcpy(expected, test_read(a), tn_size(a) * sizeof *expected);
    memcpy(expected + tn_size(a), test_read(b), tn_size(b) * sizeof *expected);
    tn_array *whole = test_output(TN_DIMS(39, 3, 21), TN_FLOAT32, 0);
    assert_ok(tn_concat_into(whole, TN_ARRAYS(a, b), 0));
    assert_equal_values(whole, expected);
}

TEST(pieces_of_many_small_rectangles_join) {
    tn_array *a = small(TN_DIMS(150, 2, 3), TN_FLOAT32, TEST_COLUMN_MAJOR);
    tn_array *b = small(TN_DIMS(40, 2, 3), TN_FLOAT32, TEST_STEPPED);
    test_value *expected = new_values(190 * 6);
    memcpy(expected, test_read(a), 150 * 6 * sizeof *expected);
    memcpy(expected + 150 * 6, test_read(b), 40 * 6 * sizeof *expected);
    tn_array *whole = test_output(TN_DIMS(190, 2, 3), TN_FLOAT32, 0);
    assert_ok(tn_concat_into(whole, TN_ARRAYS(a, b), 0));
    assert_equal_values(whole, expected);
}

TEST(padding_fills_in_the_same_launch) {
    enum { COUNT_OF_ROWS = 5, LONGEST = 203 };
    const int64_t lengths[COUNT_OF_ROWS] = {1, LONGEST, 70, 0, 199};
    tn_array *rows[COUNT_OF_ROWS];
    test_value *expected = new_values(COUNT_OF_ROWS * LONGEST);
    for (int i = 0; i < COUNT_OF_ROWS; i++) {
        rows[i] = small(1, &lengths[i], TN_FLOAT16, 0);
        const test_value *values = test_read(rows[i]);
        for (int k = 0; k < LONGEST; k++)
            expected[i * LONGEST + k].re = k < lengths[i] ? values[k].re : 9;
    }
    test_mark_counters();
    tn_array *batch = keep(tn_stack_padded(COUNT_OF_ROWS, rows, keep(tn_scalar(9))));
    if (test_device != tn_cpu()) assert_counted(TN_COUNTER_LAUNCHES, 1);
    assert_equal_values(batch, expected);
}

TEST(one_prepared_table_serves_any_whole_in_both_directions) {
    enum { PIECES = 70 };
    tn_array *pieces[PIECES];
    for (int i = 0; i < PIECES; i++) pieces[i] = test_output(TN_DIMS(3), TN_FLOAT16, 0);
    tn_joint *joint = tn_joint_new(PIECES, pieces, 0);
    assert_non_null(joint);
    tn_array *given = small(TN_DIMS(3 * PIECES), TN_FLOAT32, 0);
    const tn_status written = tn_joint_write(joint, given);
    tn_array *read = tn_joint_read(joint);
    tn_joint_release(joint);
    assert_ok(written);
    assert_equal_values(keep(read), test_read(given));
    assert_equal_values(pieces[PIECES - 1], test_read(given) + 3 * (PIECES - 1));
}

/* ---- Indexing, sorting and searching */

TEST(rows_are_gathered_and_scattered_at_any_width) {
    const int64_t rows = 37;
    for (int64_t width = 1; width <= 16; width += 5) {
        test_case("width %d", (int)width);
        tn_array *x = small(TN_DIMS(rows, width), TN_COMPLEX64, 0);
        const test_value *values = test_read(x);
        test_value *order = new_values(rows), *expected = new_values(rows * width);
        for (int64_t i = 0; i < rows; i++) {
            order[i].re = i * 5 % rows - i % 2 * rows;
            memcpy(expected + i * width, values + i * 5 % rows * width, width * sizeof *values);
        }
        const tn_index index = {.kind = TN_INDEX_ARRAY,
                                .array = test_array(order, 1, &rows, TN_INT64, 0)};
        tn_array *taken = keep(tn_take(x, index.array, 0));
        assert_equal_values(taken, expected);
        tn_array *back = test_output(2, tn_shape(x), TN_COMPLEX64, 0);
        assert_ok(tn_setitem(back, 1, &index, taken));
        assert_same_bits(back, x);
    }
}

TEST(masks_are_compacted_whole_and_in_parts) {
    for (int64_t length = 77; length < 20000; length += 16400) {
        tn_array *mask = small(1, &length, TN_BOOL, 0), *found = NULL;
        const test_value *values = test_read(mask);
        test_value *expected = new_values(length);
        int64_t count = 0;
        for (int64_t i = 0; i < length; i++) {
            if (values[i].re != 0) expected[count++].re = i;
        }
        assert_ok(tn_nonzero(&found, mask));
        assert_shape(keep(found), 1, &count);
        assert_equal_values(found, expected);
    }
}

static bool is_nan(test_value x) { return isnan(x.re) || isnan(x.im); }

static bool precedes(test_value a, test_value b, bool descending) {
    if (is_nan(a) || is_nan(b)) return !is_nan(a);
    if (a.re != b.re) return (a.re < b.re) != descending;
    return a.im != b.im && (a.im < b.im) != descending;
}

TEST(sorts_are_stable_in_tiles_and_across_them) {
    const struct {
        tn_dtype dtype;
        int64_t rows, length;
        bool descending;
    } cases[] = {{TN_FLOAT16, 160, 7, true},
                 {TN_INT8, 1, 2100, false},
                 {TN_COMPLEX64, 2, 600, true},
                 {TN_COMPLEX128, 3, 50, false}};
    for (int c = 0; c < TEST_COUNT(cases); c++) {
        if (!has(cases[c].dtype)) continue;
        test_case("case %d", c);
        const int64_t length = cases[c].length, size = cases[c].rows * length;
        const bool descending = cases[c].descending;
        tn_array *x = test_random(TN_DIMS(cases[c].rows, length), cases[c].dtype, 0, TEST_SPECIAL);
        const test_value *values = test_read(x);
        test_value *order = new_values(size), *sorted = new_values(size);
        for (int64_t i = 0; i < size; i++) {
            const int64_t row = i - i % length;
            int64_t rank = row;
            for (int64_t k = row; k < row + length; k++) {
                rank += k < i ? !precedes(values[i], values[k], descending)
                              : precedes(values[k], values[i], descending);
            }
            order[rank].re = i - row;
            sorted[rank] = values[i];
        }
        assert_equal_values(keep(tn_argsort(x, 1, descending, true)), order);
        if (length < 1000) assert_equal_values(keep(tn_sort(x, 1, descending, true)), sorted);
    }
}

GPU_TEST(long_rows_are_sorted_in_two_launches_for_each_byte_or_fewer) {
    const struct {
        tn_dtype dtype;
        int64_t rows, length;
    } cases[] = {{TN_FLOAT16, 3, 4500}, {TN_FLOAT32, 1, 9000}, {TN_FLOAT32, 1, 70001}};
    for (int c = 0; c < TEST_COUNT(cases); c++) {
        test_case("case %d", c);
        const bool descending = c == 0;
        tn_array *x =
            test_random(TN_DIMS(cases[c].rows, cases[c].length), cases[c].dtype, 0, TEST_SPECIAL);
        test_mark_counters();
        tn_array *order = keep(tn_argsort(x, 1, descending, true));
        assert_in_range(test_counted(TN_COUNTER_LAUNCHES), 1, cases[c].dtype == TN_FLOAT16 ? 4 : 8);
        tn_array *host = keep(tn_to_device(x, tn_cpu()));
        assert_same_bits(order, keep(tn_argsort(host, 1, descending, true)));
        if (c == 0)
            assert_same_bits(keep(tn_sort(x, 1, true, true)), keep(tn_sort(host, 1, true, true)));
    }
}

TEST(all_true_bytes_tie_in_a_sort) {
    const uint8_t bytes[] = {255, 1, 0, 1};
    tn_array *x = keep(tn_from_host(bytes, TN_DIMS(4), TN_BOOL, TN_ROW_MAJOR, test_device));
    assert_values(keep(tn_argsort(x, 0, false, true)), 2, 0, 1, 3);
}

TEST(searches_count_what_comes_before) {
    tn_array *sorted = test_vector(TN_FLOAT32, -INFINITY, -1, -0.0, 0, 2, 2, NAN);
    tn_array *values = test_vector(TN_FLOAT32, 0, 2, NAN, -5, INFINITY);
    assert_values(keep(tn_searchsorted(sorted, values, TN_SIDE_LEFT, tn_none())), 2, 4, 6, 1, 6);
    assert_values(keep(tn_searchsorted(sorted, values, TN_SIDE_RIGHT, tn_none())), 4, 6, 7, 1, 6);
}

/* ---- Matrix products */

GPU_TEST(a_long_depth_is_shared_out_and_gives_the_same_bits_again) {
    const struct {
        tn_dtype dtype;
        int64_t batch, m, n;
    } cases[] = {{TN_FLOAT32, 1, 16, 16}, {TN_COMPLEX64, 2, 1, 1}, {TN_FLOAT16, 2, 9, 11}};
    const int64_t k = 2600;
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        test_case("case %d", i);
        const int64_t batch = cases[i].batch, m = cases[i].m, n = cases[i].n;
        tn_array *given[] = {small(TN_DIMS(batch, m, k), cases[i].dtype, 0),
                             small(TN_DIMS(batch, k, n), cases[i].dtype, TEST_REVERSED),
                             small(TN_DIMS(batch, m, n), cases[i].dtype, 0)},
                 *host[3];
        for (int j = 0; j < 3; j++) host[j] = keep(tn_to_device(given[j], tn_cpu()));
        assert_equal_values(
            keep(tn_gemm(2, given[0], TN_AS_IS, given[1], TN_AS_IS, 3, given[2])),
            test_read(keep(tn_gemm(2, host[0], TN_AS_IS, host[1], TN_AS_IS, 3, host[2]))));
    }
    tn_array *a = test_random(TN_DIMS(16, k), TN_FLOAT32, TEST_REVERSED, TEST_FINITE);
    tn_array *b = test_random(TN_DIMS(k, 16), TN_FLOAT32, 0, TEST_FINITE);
    test_mark_counters();
    tn_array *product = keep(tn_matmul(a, b));
    assert_in_range(test_counted(TN_COUNTER_LAUNCHES), 2, 3);
    assert_same_bits(keep(tn_matmul(a, b)), product);
}

/* ---- Launch limits: 65,535 is the most that a grid's second axis takes. */

TEST(no_extent_meets_a_launch_limit) {
    const int64_t length = 70000;
    tn_array *row = small(TN_DIMS(1, length), TN_INT8, 0);
    test_value *expected = new_values(2 * length);
    memcpy(expected, test_read(row), length * sizeof *expected);
    memcpy(expected + length, expected, length * sizeof *expected);
    assert_equal_values(keep(tn_concat(TN_ARRAYS(row, row), 0)), expected);
}
