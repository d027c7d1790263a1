/* Lengths, axes, layouts, norms and dtypes of transforms, their helpers, and what is refused. */
#include "reference.h"

/* On the CPU the first two take a lane each and the others all the lanes. */
static const int64_t lengths[] = {12, 35, 1024, 3125};

/* Each length costs a GPU its own kernels. */
#define FOR_EACH_LENGTH(i)                                                                         \
    for (int i = 0; (i) < (test_exhaustive() ? TEST_COUNT(lengths) : 1); (i)++)

TEST(rows_are_cut_or_padded_to_n) {
    const int64_t points[] = {12, 1, 2, 35, 101, 107, 1024, 2039, 3125};
    for (int i = 0; i < (test_exhaustive() ? TEST_COUNT(points) : 1); i++) {
        const reference r = make_reference(points[i]);
        FOR_EACH_FUNCTION (f) {
            const int64_t read = points_read(f, r.n);
            const int64_t given[] = {1, read / 2 + 1, read > 1 ? read - 1 : 1, read + 3};
            for (int k = 0; k < 2 * TEST_COUNT(given); k++) {
                if (!test_sample(6)) continue;
                test_case("%s of %d points from %d, axis %d", function_names[f], (int)r.n,
                          (int)given[k / 2], k % 2);
                int64_t shape[] = {5, 5};
                shape[k % 2] = given[k / 2];
                const tn_array *x =
                    test_random(2, shape, input_dtype(f, TN_FLOAT32), TEST_ROW_MAJOR, TEST_FINITE);
                check_transform(&r, f, x, k % 2, TN_FFT_BACKWARD);
            }
        }
        test_clear();
    }
}

TEST(any_axis_of_any_layout_is_transformed_with_any_norm) {
    FOR_EACH_LENGTH (i) {
        FOR_EACH_LAYOUT (layout) {
            const reference r = make_reference(lengths[i]);
            for (int k = 0; k < 3 * FUNCTION_COUNT; k++) {
                if (!test_sample(12) || (r.n > 100 && test_random_bits() % 3)) continue;
                const function f = (function)(k / 3);
                const int axis = k % 3;
                const tn_dtype real =
                    test_exhaustive() && test_random_bits() % 2 ? TN_FLOAT64 : TN_FLOAT32;
                test_case("%s of %d along axis %d, %s, %s", function_names[f], (int)r.n, axis,
                          test_layout_name(layout), tn_dtype_name(real));
                int64_t shape[] = {3, r.n > 100 ? 2 : 19, r.n > 100 ? 5 : 21};
                shape[axis] = points_read(f, r.n);
                check_transform(&r, f,
                                test_random(3, shape, input_dtype(f, real), layout, TEST_FINITE),
                                axis, (tn_fft_norm)test_random_between(0, 2));
            }
            test_clear();
        }
    }
}

CPU_TEST(a_batch_of_any_size_fills_the_lanes) {
    const reference r = make_reference(6);
    for (int64_t rows = 1; rows <= 35; rows++) {
        FOR_EACH_PRECISION (real) {
            for (int k = 0; k < 2 * FUNCTION_COUNT; k++) {
                const function f = (function)(k / 2);
                test_case("%s of %d rows, axis %d", function_names[f], (int)rows, k % 2);
                int64_t shape[] = {rows, rows};
                shape[k % 2] = points_read(f, r.n);
                check_transform(
                    &r, f, test_random(2, shape, input_dtype(f, real), TEST_ROW_MAJOR, TEST_FINITE),
                    k % 2, TN_FFT_BACKWARD);
            }
        }
    }
}

TEST(a_broadcast_input_is_read_as_its_copies) {
    FOR_EACH_LENGTH (i) {
        const reference r = make_reference(lengths[i]);
        for (int axis = 0; axis < 2; axis++) {
            const tn_array *x = test_random(TN_DIMS(axis ? 1 : 5, axis ? r.n : 1), TN_COMPLEX64,
                                            TEST_ROW_MAJOR, TEST_FINITE);
            check_transform(&r, FFT, keep(tn_broadcast_to(x, TN_DIMS(5, r.n))), 1, TN_FFT_ORTHO);
        }
    }
}

TEST(other_dtypes_are_transformed_in_single_or_the_default_precision) {
    const reference r = make_reference(12);
    const tn_dtype usual =
        test_next_dtype(TN_FLOAT32, TN_KIND_REAL_FLOATING) ? TN_FLOAT64 : TN_FLOAT32;
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        const tn_dtype real = !tn_isdtype(dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING)
                                  ? usual
                              : dtype == TN_FLOAT64 || dtype == TN_COMPLEX128 ? TN_FLOAT64
                                                                              : TN_FLOAT32;
        const tn_array *x = test_random(TN_DIMS(2, 12), dtype, TEST_ROW_MAJOR, TEST_SMALL);
        FOR_EACH_FUNCTION (f) {
            if (!test_sample(20) || (takes_reals(f) && tn_isdtype(dtype, TN_KIND_COMPLEX_FLOATING)))
                continue;
            test_case("%s of %s", function_names[f], tn_dtype_name(dtype));
            assert_dtype(check_transform(&r, f, x, 1, TN_FFT_BACKWARD),
                         gives_reals(f) ? real : complex_of(real));
        }
    }
}

TEST(the_default_length_is_the_input_s) {
    FOR_EACH_FUNCTION (f) {
        const tn_array *x = test_random(TN_DIMS(2, points_read(f, 12)), input_dtype(f, TN_FLOAT32),
                                        TEST_ROW_MAJOR, TEST_FINITE);
        assert_same_bits(keep(call(f, x, TN_DEFAULT_LENGTH, -1, TN_FFT_BACKWARD)),
                         keep(call(f, x, 12, 1, TN_FFT_BACKWARD)));
    }
}

/* f is one of the four that have a form for several axes. `n` is what `s` and `axes` mean. */
static void check_axes(function f, const tn_array *x, const int64_t *s, int count, const int *axes,
                       size_t meant, const int *meant_axes, const int64_t *n) {
    const tn_fft_norm norm = (tn_fft_norm)test_random_between(0, 2);
    const table before = table_of(x);
    table expected = before;
    int64_t points = 1;
    for (size_t done = 0; done < meant; done++) {
        const size_t i = f == IRFFT ? done : meant - 1 - done;
        const reference r = make_reference(n[i]);
        expected = transformed(&r,
                               i == meant - 1  ? f
                               : is_inverse(f) ? IFFT
                                               : FFT,
                               expected, meant_axes[i], norm);
        points *= n[i];
    }
    const tn_array *result = keep((f == FFT    ? tn_fft_fftn
                                   : f == IFFT ? tn_fft_ifftn
                                   : f == RFFT ? tn_fft_rfftn
                                               : tn_fft_irfftn)(x, s, count, axes, norm));
    assert_accurate(result, expected, points);
    assert_equal_values(x, before.values);
}

#define LENGTHS(...) ((const int64_t[]){__VA_ARGS__})

TEST(several_axes_are_transformed_in_turn) {
    const function functions[] = {FFT, IFFT, RFFT, IRFFT};
    for (int i = 0; i < TEST_COUNT(functions); i++) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(13)) continue;
            const function f = functions[i];
            test_case("%sn, %s", function_names[f], test_layout_name(layout));
            const tn_array *x =
                test_random(TN_DIMS(4, 12, 7), input_dtype(f, TN_FLOAT32), layout, TEST_FINITE);
            check_axes(f, x, NULL, TN_ALL_AXES, TN_LIST(int, 0, 1, 2),
                       LENGTHS(4, 12, f == IRFFT ? 12 : 7));
            check_axes(f, x, LENGTHS(4, 12), 2, NULL, TN_LIST(int, 1, 2), LENGTHS(4, 12));
            if (!test_exhaustive()) continue;
            check_axes(f, x, NULL, TN_AXES(-1, 0), TN_LIST(int, 2, 0),
                       LENGTHS(7, f == IRFFT ? 6 : 4));
            check_axes(f, x, LENGTHS(9, -1), TN_AXES(0, 2), TN_LIST(int, 0, 2), LENGTHS(9, 7));
            check_axes(f, x, LENGTHS(-1, 1, 5), TN_AXES(2, 0, 1), TN_LIST(int, 2, 0, 1),
                       LENGTHS(7, 1, 5));
        }
    }
}

CPU_TEST(a_later_axis_may_be_long_and_in_place) {
    for (int axis = 0; axis < 2; axis++) {
        const tn_array *x = test_random(TN_DIMS(axis ? 3 : 2039, axis ? 1024 : 3), TN_COMPLEX128,
                                        TEST_ROW_MAJOR, TEST_FINITE);
        check_axes(FFT, x, NULL, TN_AXES(axis, 1 - axis), TN_LIST(int, axis, 1 - axis),
                   LENGTHS(axis ? 1024 : 2039, 3));
    }
}

TEST(a_transform_along_no_axes_is_a_complex_copy) {
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2);
    assert_values(keep(tn_fft_fftn(x, NULL, 0, NULL, TN_FFT_FORWARD)), 1, 0, 2, 0);
    tn_array *z = test_vector(TN_COMPLEX64, 1, 2);
    assert_ptr_not_equal(keep(tn_fft_ifftn(z, NULL, 0, NULL, TN_FFT_BACKWARD)), z);
}

TEST(empty_batches_stay_empty_and_empty_rows_are_padding) {
    FOR_EACH_FUNCTION (f) {
        const tn_array *x =
            test_random(TN_DIMS(0, 2), input_dtype(f, TN_FLOAT32), TEST_ROW_MAJOR, TEST_FINITE);
        const int64_t made = takes_reals(f) ? 4 : 6;
        assert_shape(keep(call(f, x, 6, 1, TN_FFT_BACKWARD)), TN_DIMS(0, made));
        const tn_array *zeros = keep(call(f, x, 6, 0, TN_FFT_BACKWARD));
        assert_shape(zeros, TN_DIMS(made, 2));
        assert_dtype(zeros, gives_reals(f) ? TN_FLOAT32 : TN_COMPLEX64);
        assert_equal_values(zeros, test_allocate(2 * made, sizeof(test_value)));
        assert_fails(call(f, x, TN_DEFAULT_LENGTH, 0, TN_FFT_BACKWARD), TN_ERROR_VALUE,
                     "x has shape (0, 2), which gives no points along axis 0");
    }
}

TEST(frequencies_are_those_of_the_points) {
    assert_values(keep(tn_fft_fftfreq(4, 0.5, TN_FLOAT32, test_device)), 0, 0.5, -1, -0.5);
    assert_values(keep(tn_fft_fftfreq(5, 0.2, TN_FLOAT32, test_device)), 0, 1, 2, -2, -1);
    assert_values(keep(tn_fft_fftfreq(1, 3, TN_FLOAT32, test_device)), 0);
    assert_values(keep(tn_fft_rfftfreq(4, -0.5, TN_FLOAT32, test_device)), 0, -0.5, -1);
    const tn_array *usual = keep(tn_fft_rfftfreq(5, 0.2, TN_DEFAULT_DTYPE, test_device));
    assert_values(usual, 0, 1, 2);
    assert_dtype(usual,
                 test_next_dtype(TN_FLOAT32, TN_KIND_REAL_FLOATING) ? TN_FLOAT64 : TN_FLOAT32);
}

TEST(shifts_put_the_frequency_zero_in_the_middle_and_back) {
    const tn_array *x = test_literal(TN_INT32, TN_DIMS(2, 5), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    assert_values(keep(tn_fft_fftshift(x, TN_AXES(-1))), 3, 4, 0, 1, 2, 8, 9, 5, 6, 7);
    assert_values(keep(tn_fft_ifftshift(x, TN_AXES(1))), 2, 3, 4, 0, 1, 7, 8, 9, 5, 6);
    const tn_array *both = keep(tn_fft_fftshift(x, TN_ALL_AXES));
    assert_values(both, 8, 9, 5, 6, 7, 3, 4, 0, 1, 2);
    assert_same_bits(keep(tn_fft_ifftshift(both, TN_ALL_AXES)), x);
    assert_same_bits(keep(tn_fft_fftshift(x, 0, NULL)), x);
}

TEST(bad_arguments_are_named) {
    const tn_array *x = test_random(TN_DIMS(3, 1), TN_COMPLEX64, TEST_ROW_MAJOR, TEST_FINITE);
    const tn_fft_norm norm = TN_FFT_BACKWARD;
    assert_fails(tn_fft_fft(NULL, 4, 0, norm), TN_ERROR_VALUE, "fft: x is NULL");
    assert_fails(tn_fft_fft(x, 0, 0, norm), TN_ERROR_VALUE, "fft: n is 0");
    assert_fails(tn_fft_ifft(x, -2, 0, norm), TN_ERROR_VALUE, "ifft: n is -2");
    assert_fails(tn_fft_fft(x, 4, 2, norm), TN_ERROR_INDEX, "fft: axis 2 is out of range");
    assert_fails(tn_fft_fft(x, 4, 0, 3), TN_ERROR_VALUE, "fft: norm is 3");
    assert_fails(tn_fft_fft(x, INT64_MAX, 1, norm), TN_ERROR_SHAPE, "fft: ");
    assert_fails(tn_fft_rfft(x, 4, 0, norm), TN_ERROR_DTYPE, "rfft: x is complex64");
    assert_fails(tn_fft_ihfft(x, 4, 0, norm), TN_ERROR_DTYPE, "ihfft: x is complex64");
    assert_fails(tn_fft_irfft(x, TN_DEFAULT_LENGTH, 1, norm), TN_ERROR_VALUE, "gives no points");
    assert_fails(tn_fft_rfftn(x, NULL, TN_ALL_AXES, norm), TN_ERROR_DTYPE, "rfftn: x is complex64");
    assert_fails(tn_fft_irfftn(x, NULL, 0, NULL, norm), TN_ERROR_VALUE, "at least one axis");
    assert_fails(tn_fft_fftn(x, LENGTHS(2, 0), TN_ALL_AXES, norm), TN_ERROR_VALUE, "s[1] is 0");
    assert_fails(tn_fft_fftn(x, NULL, TN_AXES(0, -2), norm), TN_ERROR_VALUE, "given twice");
    assert_fails(tn_fft_fftn(x, NULL, 3, NULL, norm), TN_ERROR_INDEX, "3 axes");
    assert_fails(tn_fft_fftn(x, NULL, -2, NULL, norm), TN_ERROR_VALUE, "count of axes is -2");
    assert_fails(tn_fft_fftshift(x, TN_AXES(2)), TN_ERROR_INDEX, "fftshift: axis 2");
    assert_fails(tn_fft_fftfreq(0, 1, 0, test_device), TN_ERROR_VALUE, "fftfreq: n is 0");
    assert_fails(tn_fft_fftfreq(4, 0, 0, test_device), TN_ERROR_VALUE, "fftfreq: d is 0");
    assert_fails(tn_fft_rfftfreq(4, 1, TN_INT32, test_device), TN_ERROR_DTYPE, "dtype is int32");
    assert_fails(tn_fft_rfftfreq(4, 1, 0, NULL), TN_ERROR_VALUE, "device is NULL");
}
