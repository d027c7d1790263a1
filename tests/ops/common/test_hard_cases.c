/* Samples of the mistakes that array libraries keep making. Those of files and DLPack are with
 * their subjects, and those that need gigabytes, threads or a fork in tests/core. */
#include "support/support.h"

#include "support/files.h"

static tn_array *matrix(int64_t rows, int64_t columns, const long double *numbers) {
    return test_from_numbers(TN_FLOAT32, TN_DIMS(rows, columns), (size_t)(rows * columns), numbers);
}
#define MATRIX(rows, columns, ...) matrix(rows, columns, (long double[]){__VA_ARGS__})

static tn_array *slice(const tn_array *x, int64_t start, int64_t stop) {
    return keep(tn_slice(x, 0, start, stop, 1));
}

static void assert_all(const tn_array *x, long double value) {
    const test_value *values = test_read(x);
    for (int64_t i = 0; i < tn_size(x); i++) assert_true(values[i].re == value);
}

/* ---- Empty arrays and axes */

TEST(an_empty_piece_adds_nothing_to_a_concat) {
    const tn_array *empty = keep(tn_empty(TN_DIMS(0), TN_FLOAT32, TN_ROW_MAJOR, test_device));
    assert_values(keep(tn_concat(TN_ARRAYS(empty, test_vector(TN_FLOAT32, 1, 2)), 0)), 1, 2);
}

TEST(an_extent_of_one_broadcasts_to_zero) {
    const tn_array *none = keep(tn_zeros(TN_DIMS(0, 3), TN_FLOAT32, test_device));
    assert_shape(keep(tn_add(none, MATRIX(1, 3, 1, 2, 3))), TN_DIMS(0, 3));
}

TEST(a_scan_of_one_element_is_that_element) {
    assert_values(keep(tn_cumulative_sum(test_vector(TN_FLOAT32, 7), 0, 0, false)), 7);
}

TEST(a_product_over_no_terms_writes_zeros) {
    const tn_array *a = keep(tn_zeros(TN_DIMS(2, 0), TN_FLOAT32, test_device));
    tn_array *out = test_output(TN_DIMS(2, 2), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_matmul_into(out, a, keep(tn_matrix_transpose(a))));
    assert_values(out, 0, 0, 0, 0);
    assert_values(keep(tn_matmul(a, keep(tn_matrix_transpose(a)))), 0, 0, 0, 0);
}

TEST(a_split_takes_a_negative_axis) {
    tn_array *a = test_output(TN_DIMS(1, 1), TN_FLOAT32, TEST_ROW_MAJOR);
    tn_array *b = test_output(TN_DIMS(1, 2), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_split_into(TN_ARRAYS(a, b), MATRIX(1, 3, 1, 2, 3), -1));
    assert_values(a, 1);
    assert_values(b, 2, 3);
}

/* ---- Launch limits */

TEST(four_thousand_arrays_join) {
    enum { COUNT = 4000 };
    tn_array **arrays = test_allocate(COUNT, sizeof *arrays);
    test_value *expected = test_allocate(COUNT, sizeof *expected);
    for (int i = 0; i < COUNT; i++) {
        arrays[i] = test_vector(TN_FLOAT32, i);
        expected[i].re = i;
    }
    assert_equal_values(keep(tn_concat(COUNT, arrays, 0)), expected);
}

TEST(rows_longer_than_a_grid_axis_join) {
    const tn_array *a = test_random(TN_DIMS(1, 70000), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    const tn_array *b = test_random(TN_DIMS(1, 70000), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    const tn_array *joined = keep(tn_concat(TN_ARRAYS(a, b), 0));
    assert_shape(joined, TN_DIMS(2, 70000));
    assert_same_bits(slice(joined, 0, 1), a);
    assert_same_bits(slice(joined, 1, 2), b);
}

TEST(more_batches_than_a_grid_axis_multiply) {
    const tn_array *a =
        keep(tn_full(TN_DIMS(65536, 1, 1), keep(tn_scalar(2)), TN_FLOAT32, test_device));
    const tn_array *b = keep(tn_full_like(a, keep(tn_scalar(3)), TN_FLOAT32, test_device));
    const tn_array *product = keep(tn_matmul(a, b));
    assert_shape(product, TN_DIMS(65536, 1, 1));
    assert_all(product, 6);
}

/* ---- Layout and alignment */

TEST(a_concat_fills_a_column_major_output) {
    tn_array *memory = test_output(TN_DIMS(2, 2), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_concat_into(keep(tn_matrix_transpose(memory)),
                             TN_ARRAYS(MATRIX(1, 2, 1, 2), MATRIX(1, 2, 3, 4)), 0));
    assert_values(memory, 1, 3, 2, 4);
}

TEST(an_output_may_run_backwards) {
    tn_array *y = test_output(TN_DIMS(3), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_add_into(keep(tn_flip(y, TN_ALL_AXES)), test_vector(TN_FLOAT32, 1, 2, 3),
                          keep(tn_scalar_int(10))));
    assert_values(y, 13, 12, 11);
}

TEST(pieces_at_odd_addresses_join) {
    const tn_array *x = test_vector(TN_INT8, 0, 1, 2, 3, 4);
    assert_values(keep(tn_concat(TN_ARRAYS(slice(x, 1, 4), slice(x, 3, TN_END)), 0)), 1, 2, 3, 3,
                  4);
}

TEST(a_broadcast_batch_multiplies) {
    const tn_array *a = keep(tn_broadcast_to(MATRIX(1, 2, 1, 2), TN_DIMS(2, 1, 2)));
    assert_values(keep(tn_matmul(a, MATRIX(2, 1, 3, 4))), 11, 11);
}

TEST(a_transposed_matrix_is_saved_by_its_values) {
    const char *path = "transposed.npy";
    assert_ok(tn_save(path, keep(tn_matrix_transpose(MATRIX(2, 2, 1, 2, 3, 4)))));
    assert_values(keep(tn_load(path, test_device)), 1, 3, 2, 4);
}

/* ---- Accumulators */

TEST(float16_sums_and_scans_do_not_stall_at_2048) {
    const tn_array *ones = keep(tn_ones(TN_DIMS(4096, 2), TN_FLOAT16, test_device));
    assert_values(keep(tn_sum(ones, TN_AXES(0), 0, false)), 4096, 4096);
    assert_values(slice(keep(tn_cumulative_sum(ones, 0, 0, false)), -1, TN_END), 4096, 4096);
}

TEST(variance_is_taken_about_the_mean) {
    const tn_array *x = test_vector(TN_FLOAT32, 10000, 10001, 10002);
    const test_value expected = {2.0L / 3, 0};
    assert_close(keep(tn_var(x, TN_ALL_AXES, 0, false)), &expected, 1e-6, 0);
}

TEST(a_carry_does_not_turn_an_infinity_into_nan) {
    const tn_array *x = test_vector(TN_FLOAT32, 1, INFINITY, 1, 1);
    assert_values(keep(tn_cumulative_sum(x, 0, 0, false)), 1, INFINITY, INFINITY, INFINITY);
    assert_values(keep(tn_sum(x, TN_ALL_AXES, 0, false)), INFINITY);
}

/* ---- Overlap */

TEST(a_concat_may_write_over_its_pieces) {
    tn_array *x = test_vector(TN_FLOAT32, 0, 1, 2, 3, 4);
    assert_ok(tn_concat_into(x, TN_ARRAYS(slice(x, 3, TN_END), slice(x, 0, 3)), 0));
    assert_values(x, 3, 4, 0, 1, 2);
}

TEST(a_shifted_input_is_read_before_it_is_written) {
    const tn_array *x = test_vector(TN_FLOAT32, 0, 1, 2, 3, 4);
    tn_array *tail = slice(x, 1, TN_END);
    assert_ok(tn_add_into(tail, tail, slice(x, 0, -1)));
    assert_values(x, 0, 1, 3, 5, 7);
}

TEST(a_matrix_takes_its_own_transpose_in_place) {
    tn_array *a = MATRIX(2, 2, 1, 2, 3, 4);
    assert_ok(tn_add_into(a, a, keep(tn_matrix_transpose(a))));
    assert_values(a, 2, 5, 5, 8);
}

TEST(a_matrix_is_squared_in_place) {
    tn_array *a = MATRIX(2, 2, 1, 2, 3, 4);
    assert_ok(tn_matmul_into(a, a, a));
    assert_values(a, 7, 10, 15, 22);
}

TEST(a_broadcast_output_is_refused_and_unchanged) {
    const tn_array *row = MATRIX(1, 2, 1, 2), *a = MATRIX(2, 2, 1, 2, 3, 4);
    assert_fails(tn_add_into(keep(tn_broadcast_to(row, TN_DIMS(2, 2))), a, a), TN_ERROR_VALUE,
                 "out");
    assert_values(row, 1, 2);
}

/* ---- Integers and casts */

TEST(integer_division_floors_and_never_traps) {
    const tn_array *a = test_vector(TN_INT32, -7, 7, INT32_MIN),
                   *b = test_vector(TN_INT32, 2, 0, -1);
    assert_values(keep(tn_floor_divide(a, b)), -4, 0, INT32_MIN);
    assert_values(keep(tn_remainder(a, b)), 1, 0, 0);
}

TEST(a_shift_past_the_width_leaves_only_the_sign) {
    assert_values(keep(tn_bitwise_left_shift(test_vector(TN_INT32, 1), test_vector(TN_INT32, 32))),
                  0);
    assert_values(
        keep(tn_bitwise_right_shift(test_vector(TN_INT32, -8), test_vector(TN_INT32, 40))), -1);
}

TEST(a_cast_to_an_integer_saturates) {
    assert_values(keep(tn_astype(test_vector(TN_FLOAT32, 300, -5, NAN, 2.9), TN_UINT8)), 255, 0, 0,
                  2);
}

/* ---- NaN */

TEST(extremes_propagate_nan_and_name_the_first) {
    const tn_array *x = test_vector(TN_FLOAT32, 1, NAN, 3, NAN);
    assert_values(keep(tn_max(x, TN_ALL_AXES, false)), NAN);
    assert_values(keep(tn_argmax(x, 0, false)), 1);
    assert_values(keep(tn_argmin(x, 0, false)), 1);
}

TEST(every_nan_sorts_last_and_in_order) {
    const tn_array *x = test_vector(TN_FLOAT32, NAN, 2, -INFINITY, NAN);
    assert_values(keep(tn_argsort(x, 0, false, true)), 2, 1, 0, 3);
}

/* ---- GEMM */

static tn_array *scaled(double alpha, long double a, long double b, double beta, long double c) {
    return keep(tn_gemm(alpha, MATRIX(1, 1, a), TN_AS_IS, MATRIX(1, 1, b), TN_AS_IS, beta,
                        MATRIX(1, 1, c)));
}

TEST(a_zero_factor_keeps_its_operands_from_being_read) {
    assert_values(scaled(1, 2, 3, 0, NAN), 6);
    assert_values(scaled(0, NAN, NAN, 1, 10), 10);
}

TEST(gemm_scales_the_product_and_adds_c) { assert_values(scaled(2, 2, 3, 1, 10), 22); }

TEST(only_the_adjoint_conjugates) {
    const tn_array *j = test_literal(TN_COMPLEX64, TN_DIMS(1, 1), 0, 1);
    assert_values(keep(tn_gemm(1, j, TN_TRANSPOSED, j, TN_AS_IS, 0, tn_none())), -1, 0);
    assert_values(keep(tn_gemm(1, j, TN_ADJOINT, j, TN_AS_IS, 0, tn_none())), 1, 0);
}

/* ---- Promotion */

TEST(mixed_signs_promote_to_a_dtype_that_holds_both) {
    const tn_array *sum = keep(tn_add(test_vector(TN_UINT8, 200), test_vector(TN_INT8, 100)));
    assert_dtype(sum, TN_INT16);
    assert_values(sum, 300);
}

TEST(a_scalar_takes_the_precision_of_the_array) {
    const tn_array *product = keep(tn_multiply(test_vector(TN_FLOAT32, 2), keep(tn_scalar(2.5))));
    assert_dtype(product, TN_FLOAT32);
    assert_values(product, 5);
}

TEST(narrow_integers_add_up_in_64_bits) {
    const tn_array *sum = keep(tn_sum(test_vector(TN_INT8, 100, 100), TN_ALL_AXES, 0, false));
    assert_dtype(sum, TN_INT64);
    assert_values(sum, 200);
}

TEST(a_float_result_is_refused_by_an_integer_output) {
    const tn_array *x = test_vector(TN_FLOAT32, 1.5);
    tn_array *out = test_output(TN_DIMS(1), TN_INT32, TEST_ROW_MAJOR);
    assert_fails(tn_add_into(out, x, x), TN_ERROR_DTYPE, "int32");
    assert_untouched(out);
}
