/* New arrays, and moving data between the host and devices. */
#include "support/support.h"

#include <string.h>

static tn_array *whole(int64_t value) { return keep(tn_scalar_int(value)); }
static tn_array *real(double value) { return keep(tn_scalar(value)); }

static tn_dtype default_real(void) {
    return tn_device_supports(test_device, TN_FLOAT64) ? TN_FLOAT64 : TN_FLOAT32;
}

TEST(filled_arrays_have_their_value_in_every_dtype) {
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING) {
        assert_values(keep(tn_zeros(TN_DIMS(2), dtype, test_device)), 0, 0);
        assert_values(keep(tn_ones(TN_DIMS(2), dtype, test_device)), 1, 1);
        assert_values(keep(tn_full(TN_DIMS(2), whole(7), dtype, test_device)), 7, 7);
    }
    assert_values(
        keep(tn_full(TN_DIMS(1), keep(tn_scalar_complex(1, -2)), TN_COMPLEX64, test_device)), 1,
        -2);
    assert_dtype(keep(tn_zeros(TN_DIMS(0), 0, test_device)), default_real());
    assert_dtype(keep(tn_full(0, NULL, whole(1), 0, test_device)), TN_INT64);
    assert_dtype(keep(tn_full(0, NULL, keep(tn_scalar_bool(true)), 0, test_device)), TN_BOOL);
    tn_array *x = test_vector(TN_INT8, 5, 6);
    assert_values(keep(tn_full_like(x, keep(tn_select(x, 0, 1)), 0, test_device)), 6, 6);
    assert_fails(tn_full_like(x, whole(128), 0, test_device), TN_ERROR_VALUE, "does not fit int8");
    assert_fails(tn_full_like(x, x, 0, test_device), TN_ERROR_SHAPE, "must be a scalar");
}

TEST(ranges_stop_short_and_integers_are_exact) {
    const tn_array *none = tn_none();
    assert_values(keep(tn_arange(whole(3), none, none, 0, test_device)), 0, 1, 2);
    assert_values(keep(tn_arange(whole(5), whole(-2), whole(-3), 0, test_device)), 5, 2, -1);
    assert_values(keep(tn_arange(real(0.5), whole(2), real(0.5), 0, test_device)), 0.5, 1, 1.5);
    assert_values(
        keep(tn_arange(whole(INT64_MIN), whole(INT64_MAX), whole(INT64_MAX), 0, test_device)),
        INT64_MIN, -1, INT64_MAX - 1);
    assert_values(keep(tn_arange(keep(tn_scalar_uint(UINT64_MAX - 2)),
                                 keep(tn_scalar_uint(UINT64_MAX)), none, TN_UINT64, test_device)),
                  UINT64_MAX - 2, UINT64_MAX - 1);
    assert_shape(keep(tn_arange(whole(2), whole(2), none, 0, test_device)), TN_DIMS(0));
    assert_fails(tn_arange(whole(1), none, whole(0), 0, test_device), TN_ERROR_VALUE, "step is 0");
    assert_fails(tn_arange(real(NAN), none, none, 0, test_device), TN_ERROR_VALUE,
                 "number of values");
    assert_fails(tn_arange(whole(300), none, none, TN_UINT8, test_device), TN_ERROR_VALUE,
                 "do not fit uint8");
}

TEST(linspace_ends_exactly_at_stop) {
    assert_values(keep(tn_linspace(whole(0), whole(1), 5, 0, test_device, true)), 0, 0.25, 0.5,
                  0.75, 1);
    assert_values(keep(tn_linspace(whole(0), whole(1), 2, 0, test_device, false)), 0, 0.5);
    assert_values(keep(tn_linspace(whole(3), whole(9), 1, 0, test_device, true)), 3);
    assert_values(
        keep(tn_select(keep(tn_linspace(real(-0.3), whole(1), 50, 0, test_device, true)), 0, -1)),
        1);
    assert_values(keep(tn_linspace(whole(0), keep(tn_scalar_complex(2, 4)), 3, TN_COMPLEX64,
                                   test_device, true)),
                  0, 0, 1, 2, 2, 4);
    assert_values(keep(tn_linspace(whole(-1), whole(0), 3, TN_INT32, test_device, true)), -1, -1,
                  0);
}

TEST(diagonals_and_triangles) {
    assert_values(keep(tn_eye(2, 3, 1, TN_FLOAT32, test_device)), 0, 1, 0, 0, 0, 1);
    assert_values(keep(tn_eye(2, 2, INT64_MIN, TN_FLOAT32, test_device)), 0, 0, 0, 0);
    tn_array *x = test_literal(TN_FLOAT32, TN_DIMS(2, 3), 1, NAN, 3, 4, 5, 6);
    assert_values(keep(tn_tril(x, 0)), 1, 0, 0, 4, 5, 0);
    assert_values(keep(tn_triu(x, 2)), 0, 0, 3, 0, 0, 0);
    assert_values(keep(tn_tril(keep(tn_matrix_transpose(x)), -1)), 0, 0, NAN, 0, 3, 6);
    assert_same_bits(keep(tn_triu(x, INT64_MIN)), x);
    assert_same_bits(keep(tn_tril(x, INT64_MAX)), x);
}

TEST(a_grid_has_one_array_for_each_axis) {
    tn_array *x = test_vector(TN_INT32, 1, 2, 3), *y = test_vector(TN_INT32, 8, 9), *grids[2];
    assert_ok(tn_meshgrid(grids, TN_ARRAYS(x, y), TN_INDEXING_XY));
    assert_values(keep(grids[0]), 1, 2, 3, 1, 2, 3);
    assert_values(keep(grids[1]), 8, 8, 8, 9, 9, 9);
    assert_ok(tn_meshgrid(grids, TN_ARRAYS(x, y), TN_INDEXING_IJ));
    assert_values(keep(grids[0]), 1, 1, 2, 2, 3, 3);
    assert_values(keep(grids[1]), 8, 9, 8, 9, 8, 9);
}

TEST(host_memory_of_any_alignment_goes_in_and_out_in_either_order) {
    const int16_t values[] = {1, 2, 3, 4, 5, 6}, by_rows[] = {1, 3, 5, 2, 4, 6};
    char odd[1 + sizeof values];
    memcpy(odd + 1, values, sizeof values);
    tn_array *x =
        keep(tn_from_host(odd + 1, TN_DIMS(2, 3), TN_INT16, TN_COLUMN_MAJOR, test_device));
    memset(odd, 0, sizeof odd);
    assert_values(x, 1, 3, 5, 2, 4, 6);
    assert_ok(tn_to_host(odd + 1, sizeof values, x, TN_ROW_MAJOR));
    assert_memory_equal(odd + 1, by_rows, sizeof by_rows);
    assert_fails(tn_to_host(odd, sizeof values - 1, x, TN_COLUMN_MAJOR), TN_ERROR_VALUE,
                 "needs 12");
}

TEST(assignment_crosses_devices_between_any_layouts) {
    tn_device *device = test_device;
    FOR_EACH_LAYOUT (from) {
        FOR_EACH_LAYOUT (to) {
            test_case("%s to %s", test_layout_name(from), test_layout_name(to));
            tn_array *there = test_output(TN_DIMS(3, 2, 5), TN_FLOAT32, to);
            test_device = tn_cpu();
            tn_array *x = test_random(TN_DIMS(3, 2, 5), TN_FLOAT32, from, TEST_SMALL);
            tn_array *back = test_output(TN_DIMS(3, 2, 5), TN_FLOAT64, from);
            test_device = device;
            assert_ok(tn_assign(there, x));
            assert_ok(tn_assign(back, there));
            assert_equal_values(back, test_read(x));
        }
    }
}

TEST(asarray_copies_as_asked) {
    tn_array *x = test_vector(TN_INT32, 1, 2);
    assert_ptr_equal(keep(tn_asarray(x, 0, test_device, TN_COPY_NEVER)), x);
    assert_ptr_not_equal(keep(tn_asarray(x, 0, test_device, TN_COPY_ALWAYS)), x);
    assert_dtype(keep(tn_asarray(x, TN_FLOAT32, test_device, TN_COPY_IF_NEEDED)), TN_FLOAT32);
    assert_fails(tn_asarray(x, TN_INT8, test_device, TN_COPY_NEVER), TN_ERROR_VALUE,
                 "without a copy");
    assert_fails(tn_astype(test_vector(TN_COMPLEX64, 1, 2), TN_FLOAT32), TN_ERROR_DTYPE,
                 "imaginary part");
}

CPU_TEST(a_range_wider_than_the_greatest_number_has_finite_values) {
    const tn_array *low = keep(tn_scalar(-0x3p1022)), *high = keep(tn_scalar(0x3p1022));
    assert_values(keep(tn_linspace(low, high, 2, TN_FLOAT64, test_device, true)), -0x3p1022,
                  0x3p1022);
    assert_values(keep(tn_linspace(low, high, 7, TN_FLOAT64, test_device, true)), -0x3p1022,
                  -0x2p1022, -0x1p1022, 0, 0x1p1022, 0x2p1022, 0x3p1022);
    assert_values(keep(tn_arange(low, high, keep(tn_scalar(0x1p1022)), TN_FLOAT64, test_device)),
                  -0x3p1022, -0x2p1022, -0x1p1022, 0, 0x1p1022, 0x2p1022);
}
