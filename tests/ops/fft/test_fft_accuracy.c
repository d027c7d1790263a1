/* Transforms of every length err by little. */
#include "reference.h"

/* `rows` of n points along the last axis, or along the first. */
static void check_rows(const reference *r, function f, tn_dtype real, int64_t rows, int axis) {
    test_case("%s of %d x %d along axis %d in %s", function_names[f], (int)rows, (int)r->n, axis,
              tn_dtype_name(real));
    int64_t shape[] = {rows, rows};
    shape[axis] = points_read(f, r->n);
    const tn_array *x = test_random(2, shape, input_dtype(f, real), TEST_ROW_MAJOR, TEST_FINITE);
    assert_dtype(check_transform(r, f, x, axis, TN_FFT_BACKWARD),
                 gives_reals(f) ? real : complex_of(real));
}

TEST(every_length_up_to_256_is_accurate) {
    for (int64_t n = 1; n <= 256; n++) {
        const reference r = make_reference(n);
        FOR_EACH_PRECISION (real) {
            FOR_EACH_FUNCTION (f) {
                if (test_sample(400)) check_rows(&r, f, real, 1, 1);
            }
        }
        test_clear();
    }
}

/* The CPU has other methods for rows that lie side by side. */
CPU_TEST(columns_of_every_length_up_to_256_are_accurate) {
    for (int64_t n = 1; n <= 256; n++) {
        const reference r = make_reference(n);
        for (function f = (function)(n / 2 % 2); f < FUNCTION_COUNT; f += 2)
            check_rows(&r, f, n / 4 % 2 ? TN_FLOAT64 : TN_FLOAT32, 4, 0);
        test_clear();
    }
}

TEST(prime_and_mixed_lengths_are_accurate) {
    /* Primes p with p - 1 smooth and not, their doubles, squares and products, and smooth ones. */
    const int64_t lengths[] = {257,  263,  400,  512,  729,  1000, 1009, 1024, 1331, 2018,
                               2039, 2187, 2310, 3125, 3721, 4078, 4096, 4489, 4757, 8072};
    for (int i = 0; i < TEST_COUNT(lengths); i++) {
        const reference r = make_reference(lengths[i]);
        FOR_EACH_PRECISION (real) {
            FOR_EACH_FUNCTION (f) {
                if (test_sample(60)) check_rows(&r, f, real, 1, 1);
                if (test_exhaustive() && (i + f) % 2) check_rows(&r, f, real, 4, 0);
            }
        }
        test_clear();
    }
}

TEST(long_rows_are_accurate) {
    const int64_t lengths[] = {1 << 18, 16381, 2 * 10007, 30375, 44100, 64 * 1009};
    for (int i = 0; i < TEST_COUNT(lengths); i++) {
        if (!test_sample(3)) continue;
        const reference r = make_reference(lengths[i]);
        FOR_EACH_PRECISION (real) {
            for (function f = (function)((i + real) % 2); f < FUNCTION_COUNT; f += 2)
                if (test_sample(4)) check_rows(&r, f, real, 1, 1);
        }
        test_clear();
    }
}

/* The square of an index of the second overflows 31 bits, and of the third 32. */
TEST(an_impulse_gives_the_roots_of_unity_at_prime_lengths) {
    const int64_t lengths[] = {7, 46349, 65537};
    for (int i = 0; i < TEST_COUNT(lengths); i++) {
        const int64_t n = lengths[i];
        test_case("%d points", (int)n);
        test_value *values = test_allocate(n, sizeof *values);
        values[1].re = 1;
        const tn_array *x = test_array(values, TN_DIMS(n), TN_COMPLEX64, TEST_ROW_MAJOR);
        for (int64_t k = 0; k < n; k++) values[k] = root_of_unity(k, n);
        assert_close(keep(tn_fft_fft(x, TN_DEFAULT_LENGTH, 0, TN_FFT_BACKWARD)), values, 0, 1e-5);
    }
}

TEST(irfft_ignores_the_imaginary_parts_that_symmetry_makes_zero) {
    const tn_array *x = test_vector(TN_COMPLEX64, 8, 5, 0, 0, 4, 7);
    assert_values(keep(tn_fft_irfft(x, 4, 0, TN_FFT_BACKWARD)), 3, 1, 3, 1);

    /* Even if they are not numbers. */
    const int64_t lengths[] = {1, 2, 15, 16, 101, 107, 2039, 3125, 4096};
    for (int i = 0; i < TEST_COUNT(lengths); i++) {
        const int64_t n = lengths[i];
        if (!test_sample(5)) continue;
        test_case("%d points", (int)n);
        test_value *values =
            test_read(test_random(TN_DIMS(n / 2 + 1), TN_COMPLEX64, TEST_ROW_MAJOR, TEST_FINITE));
        values[0].im = NAN;
        if (n % 2 == 0) values[n / 2].im = INFINITY;
        const reference r = make_reference(n);
        check_transform(&r, IRFFT,
                        test_array(values, TN_DIMS(n / 2 + 1), TN_COMPLEX64, TEST_ROW_MAJOR), 0,
                        TN_FFT_BACKWARD);
    }
}

CPU_TEST(rfft_makes_those_imaginary_parts_exactly_zero) {
    for (int64_t n = 1; n < 6000; n += n < 130 ? 1 : n / 4) {
        test_case("%d points", (int)n);
        const tn_array *x = test_random(TN_DIMS(n), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        const test_value *y = test_read(keep(tn_fft_rfft(x, n, 0, TN_FFT_BACKWARD)));
        assert_true(y[0].im == 0 && (n % 2 || y[n / 2].im == 0));
    }
}
