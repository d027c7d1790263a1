/* softmax, log_softmax and logsumexp against plain loops. */
#include "exponentials.h"
#include "folds.h"

static tn_array *normalize(bool logarithm, const tn_array *x, int axis) {
    return keep((logarithm ? tn_log_softmax : tn_softmax)(x, axis));
}

static void check_axis(const tn_array *x, int axis, bool logarithm) {
    const tn_dtype dtype = exp_dtype(tn_dtype_of(x));
    const int ndim = tn_ndim(x);
    const int64_t size = tn_size(x), length = tn_shape(x)[axis];
    test_case("%s of %s, %d along axis %d of %d elements, first stride %d",
              logarithm ? "log_softmax" : "softmax", tn_dtype_name(tn_dtype_of(x)), (int)length,
              axis, (int)size, (int)tn_strides(x)[0]);
    int64_t step = 1;
    for (int i = axis + 1; i < ndim; i++) step *= tn_shape(x)[i];
    const test_value *values = test_read(x);
    test_value *expected = test_allocate(size, sizeof *expected);
    for (int64_t first = 0; first < size; first++) {
        if (first / step % length != 0) continue;
        const log_total all = log_total_of(values + first, length, step);
        for (int64_t at = first; at < first + length * step; at += step) {
            const long double share = log_share(all, values[at]);
            expected[at] =
                test_round((test_value){logarithm ? share : exp((double)share), 0}, dtype);
        }
    }
    const tn_array *result = normalize(logarithm, x, axis - ndim);
    assert_dtype(result, dtype);
    assert_shape(result, ndim, tn_shape(x));
    assert_close(result, expected, exp_tolerance(dtype),
                 logarithm ? exp_tolerance(dtype) : least_share(dtype));
    if (!test_exhaustive()) return;
    tn_array *out = test_output(ndim, tn_shape(x), dtype, test_random_layout());
    assert_ok((logarithm ? tn_log_softmax_into : tn_softmax_into)(out, x, axis));
    assert_same_bits(out, result);
}

/* x has three axes, and `mask` has a bit for each that is summed. */
static void check_sum(const tn_array *x, unsigned mask) {
    const tn_dtype dtype = exp_dtype(tn_dtype_of(x));
    test_case("logsumexp of %s, axes %#x, first stride %d", tn_dtype_name(tn_dtype_of(x)), mask,
              (int)tn_strides(x)[0]);
    const bool keepdims = test_random_bits() & 1;
    int axes[3], count = 0, ndim = 0;
    int64_t kept[3], shape[3], slices = 1, length = 1, index[3];
    for (int axis = 0; axis < 3; axis++) {
        const bool summed = mask >> axis & 1;
        kept[axis] = summed ? 1 : tn_shape(x)[axis];
        *(summed ? &length : &slices) *= tn_shape(x)[axis];
        if (summed) axes[count++] = axis;
        if (!summed || keepdims) shape[ndim++] = kept[axis];
    }
    const test_value *values = test_read(x);
    test_value *rows = test_allocate(tn_size(x), sizeof *rows);
    test_value *expected = test_allocate(slices, sizeof *expected);
    int64_t *filled = test_allocate(slices, sizeof *filled);
    for (int64_t at = 0; at < tn_size(x); at++) {
        test_unravel(index, at, 3, tn_shape(x));
        for (int i = 0; i < count; i++) index[axes[i]] = 0;
        const int64_t slice = test_ravel(index, 3, kept);
        rows[slice * length + filled[slice]++] = values[at];
    }
    for (int64_t i = 0; i < slices; i++)
        expected[i] =
            test_round((test_value){log_sum(log_total_of(rows + i * length, length, 1)), 0}, dtype);
    const tn_array *result = keep(tn_logsumexp(x, count, axes, keepdims));
    assert_dtype(result, dtype);
    assert_shape(result, ndim, shape);
    assert_close(result, expected, exp_tolerance(dtype), exp_tolerance(dtype));
    if (!test_exhaustive()) return;
    tn_array *out = test_output(ndim, shape, dtype, test_random_layout());
    assert_ok(tn_logsumexp_into(out, x, count, axes, keepdims));
    assert_same_bits(out, result);
}

static void check_all(const tn_array *x, int one_in) {
    for (int i = 0; i < 6; i++) {
        if (test_sample(one_in)) check_axis(x, i / 2, i % 2);
    }
    for (unsigned mask = 0; mask < 8; mask++) {
        if (test_sample(one_in)) check_sum(x, mask);
    }
    test_clear();
}

TEST(softmaxes_match_the_loops_for_every_dtype_layout_and_axis) {
    FOR_EACH_DTYPE (dtype, TN_KIND_BOOL | TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(20)) continue;
            const test_spread spread = dtype < TN_FLOAT16 ? TEST_SMALL : TEST_FINITE;
            check_all(test_random(TN_DIMS(3, 5, 19), dtype, layout, spread), 8);
            check_all(test_random(TN_DIMS(4, 1, 2), dtype, layout, spread), 8);
        }
    }
    check_all(repeated(3, TN_FLOAT32, TN_DIMS(2, 3, 4)), 8);
}

TEST(nan_and_infinities_spoil_only_their_own_slices) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        if (dtype != TN_FLOAT32 && !test_exhaustive()) continue;
        test_value values[4 * 20 * 21];
        const long double specials[] = {-INFINITY, -INFINITY, -INFINITY, -30000, INFINITY, NAN};
        for (int i = 0; i < TEST_COUNT(values); i++) {
            values[i] = test_random_value(dtype, TEST_FINITE);
            if (test_random_bits() % 20 == 0) values[i].re = specials[test_random_between(0, 5)];
            if (i < 21) values[i].re = -INFINITY;
        }
        check_all(test_array(values, TN_DIMS(4, 20, 21), dtype, TEST_ROW_MAJOR), 1);
    }
}

CPU_TEST(every_length_round_a_vector_is_normalized_along_and_across) {
    for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_FLOAT64; dtype++) {
        for (int64_t length = 1; length < 1100; length += length < 70 ? 1 : length / 2) {
            const tn_array *x = test_random(TN_DIMS(3, length), dtype, TEST_ROW_MAJOR, TEST_FINITE);
            for (int i = 0; i < 4; i++) check_axis(x, i / 2, i % 2);
            test_clear();
        }
    }
}

TEST(long_slices_are_right_and_the_same_at_any_thread_count) {
    const int64_t shapes[][3] = {{1, 90001, 1}, {2, 9000, 3}, {700, 40, 1}, {1, 30, 1100}};
    for (int i = 0; i < TEST_COUNT(shapes); i++) {
        const tn_array *x = test_random(3, shapes[i], TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        test_use_threads(1);
        const tn_array *alone = normalize(i % 2, x, 1),
                       *sum = keep(tn_logsumexp(x, TN_AXES(1), false));
        test_use_threads(3);
        assert_same_bits(normalize(i % 2, x, 1), alone);
        assert_same_bits(keep(tn_logsumexp(x, TN_AXES(1), false)), sum);
        check_axis(x, 1, i % 2);
        check_sum(x, 2);
        test_clear();
    }
}

TEST(a_softmax_of_large_numbers_does_not_overflow) {
    const tn_array *x = test_vector(TN_FLOAT32, 1000, 1000, -INFINITY);
    assert_values(keep(tn_softmax(x, 0)), 0.5, 0.5, 0);
    const tn_array *far = test_vector(TN_FLOAT32, 0x1p120, -0x1p120, 0);
    assert_values(keep(tn_log_softmax(far, 0)), 0, -0x1p121, -0x1p120);
    assert_values(keep(tn_logsumexp(far, TN_ALL_AXES, false)), 0x1p120);
}

TEST(empty_slices_sum_to_minus_infinity) {
    check_all(test_output(TN_DIMS(2, 0, 3), TN_FLOAT32, TEST_ROW_MAJOR), 1);
}

CPU_TEST(a_result_has_its_inputs_layout) {
    const tn_array *x = test_random(TN_DIMS(3, 4, 5), TN_FLOAT32, TEST_PERMUTED, TEST_FINITE);
    for (int axis = 0; axis < 3; axis++)
        assert_memory_equal(tn_strides(normalize(false, x, axis)), tn_strides(x),
                            3 * sizeof(int64_t));
    assert_int_equal(tn_strides(keep(tn_logsumexp(x, TN_AXES(1), false)))[0], 1);
    assert_values(keep(tn_logsumexp(keep(tn_scalar_int(7)), TN_ALL_AXES, false)), 7);
}

TEST(an_out_may_overlap_the_input_or_have_another_dtype) {
    tn_array *x = test_random(TN_DIMS(40, 40), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    for (int turn = 0; turn < 4; turn++) {
        const tn_array *input = turn < 2 ? x : keep(tn_matrix_transpose(x));
        const tn_array *expected = normalize(true, input, turn % 2);
        assert_ok(tn_log_softmax_into(x, input, turn % 2));
        assert_same_bits(x, expected);
    }
    const tn_array *sums = keep(tn_logsumexp(x, TN_AXES(1), false));
    tn_array *row = keep(tn_select(x, 0, -1));
    assert_ok(tn_logsumexp_into(row, x, TN_AXES(1), false));
    assert_same_bits(row, sums);
    tn_array *wide = test_output(TN_DIMS(3), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_softmax_into(wide, test_vector(TN_BFLOAT16, 1, 1, 1), 0));
    assert_values(wide, 171.0 / 512, 171.0 / 512, 171.0 / 512);
}

TEST(a_refused_softmax_has_written_nothing) {
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
    tn_array *out = test_output(TN_DIMS(2), TN_INT32, TEST_ROW_MAJOR);
    assert_fails(tn_softmax(x, 1), TN_ERROR_INDEX, "softmax: axis 1 is out of range");
    assert_fails(tn_softmax(x, TN_FLAT), TN_ERROR_INDEX, "an axis is needed");
    assert_fails(tn_softmax(keep(tn_scalar(1)), -1), TN_ERROR_INDEX, "0 dimensions");
    assert_fails(tn_log_softmax(test_vector(TN_COMPLEX64, 1, 2), 0), TN_ERROR_DTYPE,
                 "log_softmax: x is complex64");
    assert_fails(tn_logsumexp(x, TN_AXES(0, -1), false), TN_ERROR_VALUE, "given twice");
    assert_fails(tn_softmax_into(out, x, 0), TN_ERROR_DTYPE, "same_kind");
    assert_fails(tn_logsumexp_into(out, x, TN_AXES(0), true), TN_ERROR_SHAPE, "out has shape (2,)");
    assert_fails(tn_softmax_into(NULL, x, 0), TN_ERROR_VALUE, "out is NULL");
    assert_untouched(out);
}
