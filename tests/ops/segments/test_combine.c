/* scatter_reduce_into and bincount against plain loops; their accuracy and their errors. */
#include "ops/reduce/folds.h"
#include "support/system.h"

static const char *const names[] = {"sum", "prod", "max", "min"};

static test_value combine(tn_combiner op, test_value a, test_value b, tn_dtype dtype) {
    if (dtype == TN_BOOL && op <= TN_COMBINE_PROD) op += TN_COMBINE_MAX;
    if (op == TN_COMBINE_SUM) return add_values(a, b, dtype);
    if (op == TN_COMBINE_PROD) return multiply_values(a, b, dtype);
    return isnan(b.re) || (op == TN_COMBINE_MAX ? b.re > a.re : b.re < a.re) ? b : a;
}

/* Sums and products of these are exact, so any order gives one answer. */
static tn_array *operand(tn_combiner op, int ndim, const int64_t *shape, tn_dtype dtype,
                         test_layout layout) {
    if (op == TN_COMBINE_PROD && dtype != TN_BOOL)
        return random_factors(ndim, shape, dtype, layout);
    const bool exact = op == TN_COMBINE_SUM && dtype >= TN_FLOAT16;
    return test_random(ndim, shape, dtype, layout, exact ? TEST_SMALL : TEST_SPECIAL);
}

/* With `crowded`, half of them name one place. */
static tn_array *random_indices(int64_t count, int64_t low, int64_t high, bool crowded,
                                tn_dtype dtype, test_layout layout) {
    test_value *indices = test_allocate(count, sizeof *indices);
    for (int64_t i = 0; i < count; i++)
        indices[i].re = crowded && test_random_bits() & 1 ? high : test_random_between(low, high);
    return test_array(indices, 1, &count, dtype, layout);
}

static void check_call(tn_array *out, const tn_array *indices, const tn_array *values,
                       tn_combiner op, int axis) {
    const tn_dtype dtype = tn_dtype_of(out);
    const int ndim = tn_ndim(out);
    int64_t shape[TN_MAX_DIMS], inner = 1;
    for (int i = 0; i < ndim; i++) {
        shape[i] = i == axis ? tn_size(indices) : tn_shape(out)[i];
        if (i > axis) inner *= shape[i];
    }
    const int64_t extent = tn_shape(out)[axis], count = tn_size(indices);
    const tn_array *spread = keep(tn_broadcast_to(values, ndim, shape));
    const test_value *given = test_read(spread), *places = test_read(indices);
    test_value *expected = test_read(out);
    for (int64_t at = 0, size = tn_size(spread); at < size; at++) {
        const int64_t place = ((int64_t)places[at / inner % count].re + extent) % extent;
        test_value *bin = &expected[(at / inner / count * extent + place) * inner + at % inner];
        *bin = combine(op, *bin, test_cast(given[at], tn_dtype_of(values), dtype), dtype);
    }
    for (int64_t i = 0; i < tn_size(out); i++) expected[i] = test_round(expected[i], dtype);
    assert_ok(tn_scatter_reduce_into(out, indices, values, op, axis - ndim));
    assert_equal_values(out, expected);
}

static void check_random(tn_combiner op, int ndim, const int64_t *shape, int axis, int64_t count,
                         tn_dtype dtype, test_layout layout) {
    test_case("%s of %s, %s, %d axes, %d into %d along axis %d", names[op], tn_dtype_name(dtype),
              test_layout_name(layout), ndim, (int)count, (int)shape[axis], axis);
    const bool plain = count > 1000 || test_random_bits() & 1;
    int64_t theirs[TN_MAX_DIMS];
    for (int i = 0; i < ndim; i++)
        theirs[i] = !plain && test_random_bits() % 4 == 0 ? 1 : i == axis ? count : shape[i];
    check_call(operand(op, ndim, shape, dtype, layout),
               random_indices(count, -shape[axis], shape[axis] - 1, test_random_bits() & 1,
                              plain ? TN_INT64 : TN_INT16, plain ? TEST_ROW_MAJOR : layout),
               operand(op, ndim, theirs, dtype, plain ? layout : test_random_layout()), op, axis);
    test_clear();
}

TEST(scatters_match_the_loop_for_every_dtype_layout_and_axis) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (tn_combiner op = 0; op <= (dtype < TN_COMPLEX64 ? TN_COMBINE_MIN : TN_COMBINE_PROD);
             op++) {
            FOR_EACH_LAYOUT (layout) {
                for (int ndim = 1; ndim <= 4; ndim++) {
                    if (!test_sample(400)) continue;
                    const int64_t shape[] = {5, ndim == 2 ? 19 : 3, 4, 2};
                    check_random(op, ndim, shape, (int)test_random_between(0, ndim - 1),
                                 test_random_between(0, 30), dtype, layout);
                }
            }
        }
    }
}

TEST(large_scatters_into_few_and_many_bins_match_the_loop) {
    test_needs_long_double();
    const int64_t sizes[][3] = {{1, 1, 30000}, {7, 1, 70000},   {3000, 1, 70000}, {90000, 1, 40000},
                                {5, 64, 1500}, {700, 17, 4000}, {3, 2100, 30}};
    test_use_threads(3);
    for (int i = 0; i < TEST_COUNT(sizes); i++) {
        check_random(TN_COMBINE_SUM, 2, sizes[i], 0, sizes[i][2], TN_FLOAT32, TEST_ROW_MAJOR);
        if (!test_exhaustive()) continue;
        check_random(i % 4, TN_DIMS(sizes[i][1], sizes[i][0]), 1, sizes[i][2] / 2,
                     i % 2 ? TN_INT64 : TN_FLOAT64, TEST_ROW_MAJOR);
    }
}

CPU_TEST(values_are_stored_by_the_same_kind_rule) {
    const tn_dtype pairs[][2] = {{TN_FLOAT32, TN_FLOAT64}, {TN_FLOAT64, TN_INT8},
                                 {TN_INT8, TN_INT64},      {TN_INT32, TN_BOOL},
                                 {TN_FLOAT16, TN_FLOAT32}, {TN_COMPLEX64, TN_BFLOAT16}};
    for (int i = 0; i < TEST_COUNT(pairs); i++)
        check_call(operand(TN_COMBINE_SUM, TN_DIMS(4, 3), pairs[i][0], TEST_ROW_MAJOR),
                   random_indices(20, 0, 3, false, TN_UINT8, TEST_ROW_MAJOR),
                   test_random(TN_DIMS(20, 3), pairs[i][1], TEST_ROW_MAJOR, TEST_SMALL),
                   TN_COMBINE_SUM, 0);
    tn_array *bytes = test_vector(TN_UINT8, 250, 0);
    const tn_array *indices = test_vector(TN_UINT64, 0, 0, 1);
    assert_ok(tn_scatter_reduce_into(bytes, indices, keep(tn_scalar_int(4)), TN_COMBINE_SUM, 0));
    assert_values(bytes, 2, 4);
}

TEST(an_element_that_no_index_names_keeps_its_bits) {
    for (tn_combiner op = 0; op <= TN_COMBINE_MIN; op++) {
        if (!test_sample(4)) continue;
        const uint16_t bits[] = {0x8000, 0x3C00, 0x7C01, 0xFFFF};
        tn_array *out = keep(tn_from_host(bits, TN_DIMS(4), TN_FLOAT16, TN_ROW_MAJOR, test_device));
        assert_ok(tn_scatter_reduce_into(out, repeated(1, TN_INT64, TN_DIMS(50)),
                                         keep(tn_scalar(1)), op, 0));
        const uint16_t *after = test_read_bytes(out);
        for (int i = 0; i < 4; i++) assert_true(i == 1 || after[i] == bits[i]);
    }
}

TEST(a_scatter_reads_its_inputs_before_it_writes) {
    tn_array *out = test_vector(TN_INT64, 1, 2, 3, 0);
    assert_ok(tn_scatter_reduce_into(out, out, out, TN_COMBINE_SUM, 0));
    assert_values(out, 1, 3, 5, 3);
}

CPU_TEST(a_flat_axis_counts_in_row_major_order) {
    FOR_EACH_LAYOUT (layout) {
        tn_array *out = test_array((test_value[6]){{0, 0}}, TN_DIMS(2, 3), TN_INT32, layout);
        assert_ok(tn_scatter_reduce_into(out, test_vector(TN_INT8, 1, -1, 1),
                                         test_vector(TN_INT32, 5, 6, 7), TN_COMBINE_SUM, TN_FLAT));
        assert_values(out, 0, 12, 0, 0, 0, 6);
    }
}

TEST(a_bin_does_not_stall) {
    const tn_dtype dtypes[] = {TN_BFLOAT16, TN_FLOAT32};
    for (int i = 0; i < 2; i++) {
        /* Other devices get 2^25 in steps that float32 cannot add one at a time either. */
        const int64_t count = i == 0 ? 1024 : test_exhaustive() ? 1 << 25 : 1 << 16;
        const double start = i == 0 ? 0 : (1 << 25) - (double)count;
        tn_array *out = test_vector(dtypes[i], 0, start);
        assert_ok(tn_scatter_reduce_into(out, repeated(1, TN_INT64, 1, &count),
                                         repeated(1, dtypes[i], 1, &count), TN_COMBINE_SUM, 0));
        assert_close(out, ((test_value[]){{0, 0}, {i ? 1 << 25 : 1024, 0}}), start > 0 ? 1e-5 : 0,
                     0);
    }
}

/* A tenth is inexact, so a sum in sequence drifts; and a huge neighbour must cost no precision. */
TEST(each_bin_errs_by_a_part_of_its_own_magnitudes) {
    enum { COUNT = 200000 };
    int64_t *places = test_allocate(COUNT, sizeof *places);
    places[0] = 1;
    for (int i = 1; i <= 10; i++) places[i * 1000] = 2;
    const tn_array *indices =
        keep(tn_from_host(places, TN_DIMS(COUNT), TN_INT64, TN_ROW_MAJOR, test_device));
    const int64_t shapes[][2] = {{3, 1}, {3, 16}, {1000000, 1}};
    for (int i = 0; i < TEST_COUNT(shapes); i++) {
        tn_array *out = keep(tn_zeros(2, shapes[i], TN_FLOAT32, test_device));
        tn_array *values =
            keep(tn_copy(repeated(0.1, TN_FLOAT32, TN_DIMS(COUNT, shapes[i][1])), TN_ROW_MAJOR));
        assert_ok(tn_assign(keep(tn_select(values, 0, 0)), keep(tn_scalar(0x1p100))));
        assert_ok(tn_scatter_reduce_into(out, indices, values, TN_COMBINE_SUM, 0));
        assert_close(keep(tn_slice(keep(tn_select(out, 1, -1)), 0, 0, 3, 1)),
                     ((test_value[]){{(COUNT - 11) * 0.1, 0}, {0x1p100, 0}, {1, 0}}), 1e-5, 0);
    }
}

TEST(a_scatter_gives_the_same_bits_on_every_run_and_at_any_thread_count) {
    const int64_t sizes[][3] = {{10, 1, 150000}, {40000, 1, 150000}, {300, 40, 4000}};
    for (int i = 0; i < TEST_COUNT(sizes); i++) {
        const tn_array *indices =
            random_indices(sizes[i][2], 0, sizes[i][0] - 1, true, TN_INT64, TEST_ROW_MAJOR);
        const tn_array *values =
            test_random(TN_DIMS(sizes[i][2], sizes[i][1]), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        const tn_array *first = NULL;
        for (int threads = 1; threads <= 7; threads += threads < 3 ? 1 : 4) {
            test_use_threads(threads);
            tn_array *out = keep(tn_zeros(2, sizes[i], TN_FLOAT32, test_device));
            assert_ok(tn_scatter_reduce_into(out, indices, values, TN_COMBINE_SUM, 0));
            if (first) assert_same_bits(out, first);
            first = out;
        }
        test_clear();
    }
}

GPU_TEST(a_scatter_and_a_bincount_each_wait_once) {
    tn_array *out = test_vector(TN_FLOAT32, 0, 0, 0);
    const tn_array *indices = test_vector(TN_INT64, 2, 0, 2);
    for (int turn = 0; turn < 2; turn++) {
        test_mark_counters();
        assert_ok(tn_scatter_reduce_into(out, indices, out, TN_COMBINE_SUM, 0));
        keep(tn_bincount(indices, out, 0));
    }
    assert_counted(TN_COUNTER_WAITS, 2);
}

TEST(a_refused_scatter_has_written_nothing) {
    test_needs_long_double();
    tn_array *out = test_output(TN_DIMS(3, 2), TN_INT32, TEST_ROW_MAJOR);
    const tn_array *good = test_vector(TN_INT64, 0, 1), *one = keep(tn_scalar_int(1));
#define SCATTER(indices, values) tn_scatter_reduce_into(out, indices, values, TN_COMBINE_SUM, 0)
    assert_fails(SCATTER(test_vector(TN_INT64, 0, 3), one), TN_ERROR_INDEX,
                 "scatter_reduce_into: index 3 is out of range for axis 0 of extent 3");
    assert_fails(SCATTER(test_vector(TN_INT64, 0, -4), one), TN_ERROR_INDEX, "index -4");
    assert_fails(SCATTER(test_vector(TN_UINT64, 0, UINT64_MAX), one), TN_ERROR_INDEX,
                 "index 18446744073709551615");
    assert_fails(SCATTER(test_vector(TN_FLOAT32, 0), one), TN_ERROR_DTYPE, "indices is float32");
    assert_fails(SCATTER(test_vector(TN_BOOL, 0), one), TN_ERROR_DTYPE, "indices is bool");
    assert_fails(SCATTER(one, one), TN_ERROR_SHAPE, "indices has shape (), but must have one axis");
    assert_fails(SCATTER(good, test_vector(TN_INT32, 1, 2, 3)), TN_ERROR_SHAPE,
                 "values has shape (3,), which does not broadcast to (2, 2)");
    assert_fails(SCATTER(good, test_vector(TN_FLOAT32, 1)), TN_ERROR_DTYPE, "same_kind");
    assert_fails(SCATTER(good, keep(tn_scalar(1))), TN_ERROR_DTYPE, "same_kind");
    assert_fails(SCATTER(good, keep(tn_scalar_int(INT64_MAX))), TN_ERROR_VALUE,
                 "does not fit int32");
    assert_fails(SCATTER(good, NULL), TN_ERROR_VALUE, "values is NULL");
    assert_fails(tn_scatter_reduce_into(out, good, one, 4, 0), TN_ERROR_VALUE, "op is 4");
    assert_fails(tn_scatter_reduce_into(out, good, one, 0, 2), TN_ERROR_INDEX, "axis 2");
    assert_untouched(out);
    assert_fails(tn_scatter_reduce_into(repeated(0, TN_INT32, TN_DIMS(3)), good, one, 0, 0),
                 TN_ERROR_VALUE, "out is read-only");
    assert_fails(
        tn_scatter_reduce_into(test_vector(TN_COMPLEX64, 0, 0), good, one, TN_COMBINE_MAX, 0),
        TN_ERROR_DTYPE, "out is complex64");
    out = test_output(TN_DIMS(0), TN_INT32, TEST_ROW_MAJOR);
    assert_fails(SCATTER(good, one), TN_ERROR_INDEX, "of extent 0");
}

CPU_TEST(an_index_is_in_range_by_its_value_and_not_by_its_bits) {
    const int indices[] = {-128, -127, -1, 126, 127};
    const tn_array *one = keep(tn_scalar_int(1));
    for (int64_t extent = 126; extent <= 257; extent++) {
        tn_array *out = keep(tn_zeros(1, &extent, TN_INT32, test_device));
        for (int i = 0; i < TEST_COUNT(indices); i++) {
            const int index = indices[i];
            test_case("index %d of %d", index, (int)extent);
            const tn_status status =
                tn_scatter_reduce_into(out, test_vector(TN_INT8, 0, index), one, 0, 0);
            assert_int_equal(status, index >= -extent && index < extent ? TN_OK : TN_ERROR_INDEX);
        }
    }
}

TEST(bincount_counts_and_weighs) {
    test_needs_long_double();
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!test_sample(15)) continue;
        test_case("%s", tn_dtype_name(dtype));
        const tn_dtype own = dtype < TN_FLOAT16 ? dtype : TN_INT64, total = total_dtype(dtype);
        const int64_t high = own == TN_BOOL ? 1 : 9, bins = dtype % 2 ? high + 1 : 15;
        const tn_array *x = random_indices(200, 0, high, true, own, test_random_layout());
        const tn_array *weights =
            operand(TN_COMBINE_SUM, TN_DIMS(200), dtype, test_random_layout());
        const test_value *places = test_read(x), *given = test_read(weights);
        test_value counts[15] = {{0, 0}}, sums[15] = {{0, 0}};
        for (int i = 0; i < 200; i++) {
            const int place = (int)places[i].re;
            counts[place].re++;
            sums[place] = add_values(sums[place], given[i], total);
        }
        const tn_array *counted = keep(tn_bincount(x, tn_none(), dtype % 2 ? 1 : bins));
        assert_shape(counted, 1, &bins);
        assert_dtype(counted, TN_INT64);
        assert_equal_values(counted, counts);
        const tn_array *weighed = keep(tn_bincount(x, weights, bins));
        assert_dtype(weighed, total);
        assert_equal_values(weighed, sums);
    }
    const tn_array *none = test_output(TN_DIMS(0), TN_INT32, TEST_ROW_MAJOR);
    assert_shape(keep(tn_bincount(none, tn_none(), 0)), TN_DIMS(0));
    assert_values(keep(tn_bincount(none, none, 2)), 0, 0);
}

TEST(bincount_refuses_what_has_no_bin) {
    test_needs_long_double();
    const tn_array *x = test_vector(TN_INT64, 1, -2), *none = tn_none();
    assert_fails(tn_bincount(x, none, 0), TN_ERROR_VALUE, "bincount: x holds -2");
    assert_fails(tn_bincount(test_vector(TN_UINT64, UINT64_MAX), none, 0), TN_ERROR_SHAPE,
                 "x holds 18446744073709551615");
    assert_fails(tn_bincount(test_vector(TN_INT64, INT64_MAX), none, 0), TN_ERROR_SHAPE,
                 "too many");
    assert_fails(tn_bincount(test_vector(TN_INT8, 5, -1, -128), none, 0), TN_ERROR_VALUE,
                 "x holds -128");
    assert_fails(tn_bincount(x, none, -1), TN_ERROR_VALUE, "minlength is -1");
    assert_fails(tn_bincount(x, test_vector(TN_INT8, 1), 0), TN_ERROR_SHAPE,
                 "weights has shape (1,)");
    assert_fails(tn_bincount(test_vector(TN_FLOAT32, 1), none, 0), TN_ERROR_DTYPE, "x is float32");
    assert_fails(tn_bincount(keep(tn_scalar_int(1)), none, 0), TN_ERROR_SHAPE, "one axis");
    assert_fails(tn_bincount(x, NULL, 0), TN_ERROR_VALUE, "weights is NULL");
}
