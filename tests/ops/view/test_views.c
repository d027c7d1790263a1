/* Views name the right elements, and share their base's memory. */
#include "support/support.h"

static tn_array *counting(int ndim, const int64_t *shape, test_layout layout) {
    int64_t size = 1;
    for (int axis = 0; axis < ndim; axis++) size *= shape[axis];
    test_value *values = test_allocate(size, sizeof *values);
    for (int64_t i = 0; i < size; i++) values[i].re = i;
    return test_array(values, ndim, shape, TN_INT32, layout);
}

TEST(slices_follow_python) {
    tn_array *x = counting(TN_DIMS(6), TEST_STEPPED);
    assert_values(keep(tn_slice(x, 0, 1, TN_END, 2)), 1, 3, 5);
    assert_values(keep(tn_slice(x, 0, TN_END, TN_END, -2)), 5, 3, 1);
    assert_values(keep(tn_slice(x, -1, -2, 100, 1)), 4, 5);
    assert_values(keep(tn_slice(x, 0, 100, -100, -4)), 5, 1);
    assert_values(keep(tn_slice(x, 0, 2, TN_END, INT64_MAX)), 2);
    assert_values(keep(tn_slice(x, 0, TN_END, TN_END, INT64_MIN)), 5);
    assert_shape(keep(tn_slice(x, 0, 4, 2, 1)), TN_DIMS(0));
    assert_shape(keep(tn_slice(x, 0, -100, TN_END, -1)), TN_DIMS(0));
    assert_values(keep(tn_select(x, 0, -6)), 0);
    assert_fails(tn_slice(x, 0, 0, 1, 0), TN_ERROR_VALUE, "step is 0");
}

TEST(a_view_outlives_its_base_and_writes_through) {
    tn_array *base = tn_zeros(TN_DIMS(2, 3), TN_INT32, test_device);
    tn_array *column = keep(tn_select(base, 1, 1)),
             *flat = keep(tn_reshape_view(base, TN_DIMS(-1)));
    tn_release(base);
    assert_ok(tn_assign(column, test_vector(TN_INT32, 7, 8)));
    assert_values(flat, 0, 7, 0, 0, 8, 0);
}

CPU_TEST(reshape_keeps_row_major_order_from_any_layout) {
    static const int64_t shapes[][4] = {{2, 3, 4, 2}, {6, 1, 8, 1},  {1, 48, 1, 1},
                                        {4, 3, 2, 2}, {2, 12, 1, 2}, {3, 2, 2, 4}};
    FOR_EACH_LAYOUT (layout) {
        for (int from = 0; from < TEST_COUNT(shapes); from++) {
            tn_array *x = counting(4, shapes[from], layout);
            for (int to = 0; to < TEST_COUNT(shapes); to++) {
                test_case("%s, %d to %d", test_layout_name(layout), from, to);
                tn_array *y = keep(tn_reshape(x, 4, shapes[to]));
                assert_shape(y, 4, shapes[to]);
                assert_equal_values(y, test_read(x));
            }
            assert_ptr_equal(tn_data(keep(tn_reshape_view(x, 4, shapes[from]))), tn_data(x));
        }
    }
}

CPU_TEST(reshape_copies_only_where_it_must) {
    tn_array *x = counting(TN_DIMS(4, 6), TEST_ROW_MAJOR);
    tn_array *left = keep(tn_slice(x, 1, 0, 4, 1));
    assert_ptr_equal(tn_data(keep(tn_reshape(left, TN_DIMS(2, 2, 2, 2)))), tn_data(x));
    assert_ptr_equal(tn_data(keep(tn_reshape(keep(tn_slice(x, 1, 0, 6, 2)), TN_DIMS(12)))),
                     tn_data(x));
    assert_fails(tn_reshape_view(left, TN_DIMS(16)), TN_ERROR_VALUE, "needs a copy");
    assert_fails(tn_reshape(x, TN_DIMS(5, -1)), TN_ERROR_SHAPE, "24 elements");
    assert_fails(tn_reshape(x, TN_DIMS(-1, -1)), TN_ERROR_SHAPE, "more than one -1");
    tn_array *empty = keep(tn_slice(x, 0, 0, 0, 1));
    assert_shape(keep(tn_reshape_view(empty, TN_DIMS(2, -1, 5))), TN_DIMS(2, 0, 5));
    assert_fails(tn_reshape(empty, TN_DIMS(0, -1)), TN_ERROR_SHAPE, "do not make");
}

CPU_TEST(axes_move_appear_and_vanish) {
    tn_array *x = counting(TN_DIMS(2, 1, 3), TEST_ROW_MAJOR);
    assert_values(keep(tn_permute_dims(x, TN_AXES(-1, 0, 1))), 0, 3, 1, 4, 2, 5);
    assert_shape(keep(tn_matrix_transpose(x)), TN_DIMS(2, 3, 1));
    assert_shape(keep(tn_moveaxis(x, 2, (int[]){0, 1}, (int[]){-1, 0})), TN_DIMS(1, 3, 2));
    assert_shape(keep(tn_expand_dims(x, TN_AXES(-1, 0))), TN_DIMS(1, 2, 1, 3, 1));
    assert_shape(keep(tn_squeeze(x, TN_ALL_AXES)), TN_DIMS(2, 3));
    assert_values(keep(tn_flip(x, TN_AXES(2))), 2, 1, 0, 5, 4, 3);
    assert_values(keep(tn_flip(x, TN_ALL_AXES)), 5, 4, 3, 2, 1, 0);
    assert_fails(tn_squeeze(x, TN_AXES(0)), TN_ERROR_SHAPE, "extent 1");
    assert_fails(tn_permute_dims(x, TN_AXES(0, 1, 1)), TN_ERROR_VALUE, "twice");
    assert_fails(tn_expand_dims(x, TN_AXES(4)), TN_ERROR_INDEX, "axis 4");
}

CPU_TEST(broadcast_views_are_read_only) {
    tn_array *row = test_vector(TN_INT32, 1, 2),
             *column = test_literal(TN_INT32, TN_DIMS(2, 1), 3, 4), *both[2];
    assert_ok(tn_broadcast_arrays(both, TN_ARRAYS(row, column)));
    assert_values(keep(both[0]), 1, 2, 1, 2);
    assert_values(keep(both[1]), 3, 3, 4, 4);
    assert_fails(tn_assign(both[0], column), TN_ERROR_VALUE, "broadcast view");
    assert_fails(tn_assign(keep(tn_select(both[0], 0, 0)), row), TN_ERROR_VALUE, "read-only");
    assert_fails(tn_broadcast_to(row, TN_DIMS(3)), TN_ERROR_SHAPE, "does not broadcast");

    int ndim;
    int64_t shape[TN_MAX_DIMS];
    assert_ok(tn_broadcast_shapes(&ndim, shape, 2, (int[]){2, 3},
                                  (const int64_t *[]){(int64_t[]){0, 1}, (int64_t[]){4, 1, 5}}));
    assert_int_equal(ndim, 3);
    assert_memory_equal(shape, ((int64_t[]){4, 0, 5}), 3 * sizeof *shape);
}

TEST(one_array_is_cut_into_views) {
    tn_array *x = counting(TN_DIMS(7), TEST_REVERSED), *parts[3] = {NULL};
    assert_fails(tn_split(parts, TN_DIMS(3, 5), x, 0), TN_ERROR_SHAPE, "sizes[1] is 5");
    assert_fails(tn_split(parts, TN_DIMS(3, 3), x, 0), TN_ERROR_SHAPE, "add up to 6");
    assert_null(parts[0]);
    assert_ok(tn_split(parts, TN_DIMS(2, 0, 5), x, -1));
    assert_values(keep(parts[0]), 0, 1);
    assert_shape(keep(parts[1]), TN_DIMS(0));
    assert_values(keep(parts[2]), 2, 3, 4, 5, 6);

    tn_array *matrix = counting(TN_DIMS(2, 3), TEST_COLUMN_MAJOR),
             *point = counting(0, NULL, TEST_ROW_MAJOR);
    assert_fails(tn_split_like(parts, TN_ARRAYS(matrix, matrix), x), TN_ERROR_SHAPE, "like[1]");
    assert_ok(tn_split_like(parts, TN_ARRAYS(point, matrix), x));
    assert_shape(keep(parts[0]), 0, NULL);
    assert_ok(tn_assign(keep(parts[1]), matrix));
    assert_values(x, 0, 0, 1, 2, 3, 4, 5);

    assert_ok(tn_unstack(parts, matrix, 1));
    for (int i = 0; i < 3; i++) assert_values(keep(parts[i]), i, 3 + i);
}

static void assert_strides(const tn_array *x, int ndim, const int64_t *strides) {
    assert_memory_equal(tn_strides(x), strides, (size_t)ndim * sizeof *strides);
}

CPU_TEST(a_result_has_the_layout_of_its_first_input_that_has_one) {
    tn_array *rows = counting(TN_DIMS(2, 3), TEST_REVERSED),
             *columns = counting(TN_DIMS(2, 3), TEST_COLUMN_MAJOR);
    tn_array *line = counting(TN_DIMS(1, 3), TEST_ROW_MAJOR),
             *cube = counting(TN_DIMS(2, 3, 4), TEST_PERMUTED);
    assert_strides(keep(tn_add(rows, columns)), TN_DIMS(3, 1));
    assert_strides(keep(tn_add(columns, rows)), TN_DIMS(1, 2));
    assert_strides(keep(tn_add(keep(tn_broadcast_to(line, TN_DIMS(2, 3))), columns)),
                   TN_DIMS(1, 2));
    assert_strides(keep(tn_concat(TN_ARRAYS(line, columns), 0)), TN_DIMS(1, 3));
    assert_strides(keep(tn_concat(TN_ARRAYS(line, line), 0)), TN_DIMS(3, 1));
    assert_strides(keep(tn_concat(TN_ARRAYS(columns, rows), 0)), TN_DIMS(1, 4));
    assert_strides(keep(tn_stack(TN_ARRAYS(columns, columns), 2)), TN_DIMS(1, 2, 6));
    assert_strides(keep(tn_stack(TN_ARRAYS(columns, rows), 2)), TN_DIMS(1, 2, 6));
    assert_strides(keep(tn_cumulative_sum(columns, 1, 0, false)), TN_DIMS(1, 2));
    assert_strides(keep(tn_sort(columns, 1, false, true)), TN_DIMS(1, 2));
    assert_strides(keep(tn_astype(cube, TN_INT8)), 3, tn_strides(cube));
    assert_strides(keep(tn_sum(cube, TN_AXES(1), 0, false)), TN_DIMS(1, 2));
}

CPU_TEST(small_arrays_of_one_size_but_two_shapes_are_told_apart) {
    tn_array *x = test_random(TN_DIMS(12), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    tn_array *forms[] = {x, keep(tn_reshape(x, TN_DIMS(3, 4))), keep(tn_reshape(x, TN_DIMS(4, 3))),
                         keep(tn_reshape(x, TN_DIMS(2, 2, 3)))};
    for (int i = 0; i < TEST_COUNT(forms); i++) {
        for (int j = 0; j < i; j++)
            assert_fails(tn_add(forms[i], forms[j]), TN_ERROR_SHAPE, "does not broadcast");
    }
    assert_shape(keep(tn_add(x, keep(tn_reshape(x, TN_DIMS(1, 12))))), TN_DIMS(1, 12));
    assert_shape(keep(tn_add(x, keep(tn_reshape(x, TN_DIMS(12, 1))))), TN_DIMS(12, 12));
}

TEST(the_parts_of_complex_numbers_are_writable_views) {
    FOR_EACH_DTYPE (dtype, TN_KIND_COMPLEX_FLOATING) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(4)) continue;
            test_case("%s, %s", tn_dtype_name(dtype), test_layout_name(layout));
            tn_array *z = test_random(TN_DIMS(5, 67), dtype, layout, TEST_SMALL);
            test_value *expected = test_read(z);
            tn_array *real = keep(tn_real_view(z)), *imag = keep(tn_imag_view(z));
            assert_dtype(imag, dtype == TN_COMPLEX64 ? TN_FLOAT32 : TN_FLOAT64);
            /* Each step reads what it writes, in elements of another size or at another offset. */
            assert_ok(tn_subtract_into(imag, real, imag));
            assert_ok(tn_multiply_into(z, z, real));
            assert_ok(tn_imag_into(real, keep(tn_flip(z, TN_ALL_AXES))));
            const int64_t size = tn_size(z);
            for (int64_t i = 0; i < size; i++)
                expected[i].im = (expected[i].re - expected[i].im) * expected[i].re;
            for (int64_t i = 0; i < size; i++) expected[i].re = expected[size - 1 - i].im;
            assert_equal_values(z, expected);
        }
    }
}

TEST(a_real_array_is_its_own_real_part_and_has_read_only_zeros_as_the_other) {
    tn_array *x = test_vector(TN_INT16, 1, 2, 3), *zeros = keep(tn_imag_view(x));
    assert_dtype(zeros, TN_INT16);
    assert_values(zeros, 0, 0, 0);
    assert_fails(tn_assign(zeros, x), TN_ERROR_VALUE, "read-only");
    assert_ok(tn_assign(keep(tn_real_view(x)), zeros));
    assert_values(x, 0, 0, 0);

    tn_array *wide = keep(tn_broadcast_to(test_vector(TN_COMPLEX64, 1, 2), TN_DIMS(3)));
    assert_values(keep(tn_imag_view(wide)), 2, 2, 2);
    assert_fails(tn_assign(keep(tn_real_view(wide)), x), TN_ERROR_VALUE, "read-only");
    assert_shape(keep(tn_imag_view(keep(tn_slice(wide, 0, 0, 0, 1)))), TN_DIMS(0));
}
