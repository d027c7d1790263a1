/* Reaches every form of a GPU's Fourier transform, and its cache of tables. Some points of each
 * result are compared with the sum that defines them. */
#include "support/support.h"

#include <complex.h>
#include <string.h>

typedef enum { FFT, IFFT, RFFT, IRFFT } kind;

typedef struct {
    kind kind;
    tn_dtype dtype; /* the input's */
    int64_t rows, given, n;
    test_layout layout;
    int launches;
} job;

static tn_array *transform(const job *j, const tn_array *x) {
    static __typeof__(tn_fft_fft) *const functions[] = {tn_fft_fft, tn_fft_ifft, tn_fft_rfft,
                                                        tn_fft_irfft};
    return keep(functions[j->kind](x, j->n, 1, TN_FFT_ORTHO));
}

static tn_array *input_of(const job *j) {
    return test_random(TN_DIMS(j->rows, j->given), j->dtype, j->layout, TEST_FINITE);
}

static long double complex by_definition(const job *j, const test_value *row, int64_t k) {
    const long double turn = (j->kind == IFFT || j->kind == IRFFT ? 2 : -2) * acosl(-1);
    long double complex sum = 0;
    for (int64_t i = 0; i < j->given && i < (j->kind == IRFFT ? j->n / 2 + 1 : j->n); i++) {
        const long double angle = turn * (long double)(i * k % j->n) / (long double)j->n;
        const long double complex term = (row[i].re + I * row[i].im) * cexpl(I * angle);
        sum += j->kind != IRFFT ? term : creall(term) * (i == 0 || 2 * i == j->n ? 1 : 2);
    }
    return sum / sqrtl((long double)j->n);
}

static void check(const job *j) {
    if (!tn_device_supports(test_device, j->dtype)) return;
    test_case("kind %d, %s, %d rows of %d", j->kind, tn_dtype_name(j->dtype), (int)j->rows,
              (int)j->n);
    const tn_array *x = input_of(j);
    const test_value *values = test_read(x);
    const tn_array *first = transform(j, x);
    test_mark_counters();
    const tn_array *result = transform(j, x);
    assert_counted(TN_COUNTER_TRANSFERS, 0);
    /* An OpenCL device may have less local memory, and take more. */
    const bool exact = j->n <= 256 || strncmp(tn_device_name(test_device), "cuda", 4) == 0;
    assert_in_range(test_counted(TN_COUNTER_LAUNCHES), j->launches,
                    exact ? j->launches : 4 * j->launches);
    assert_same_bits(result, first);
    assert_equal_values(x, values);

    /* The values' magnitudes, and so the results', are about 3. */
    const double allowed = 3 * 12 * test_epsilon(j->dtype);
    const test_value *found = test_read(result);
    const int64_t kept = tn_shape(result)[1];
    for (int sample = 0; sample < 6; sample++) {
        const int64_t row = sample % 2 ? j->rows - 1 : test_random_between(0, j->rows - 1);
        const int64_t k = sample < 2 ? sample * (kept - 1) : test_random_between(0, kept - 1);
        const test_value z = found[row * kept + k];
        assert_true(cabsl(z.re + I * z.im - by_definition(j, values + row * j->given, k)) <
                    allowed);
    }
    const tn_array *on_cpu = transform(j, keep(tn_to_device(x, tn_cpu())));
    assert_close(result, test_read(on_cpu), 0, 2 * allowed);
    test_clear();
}

/* From 4,096 points on, a GPU's kernels are specialised. */
GPU_TEST(short_rows_take_one_launch) {
    static const job jobs[] = {{FFT, TN_COMPLEX64, 700, 16, 16, TEST_ROW_MAJOR, 1},
                               {IFFT, TN_COMPLEX64, 21, 200, 256, TEST_COLUMN_MAJOR, 1},
                               {FFT, TN_COMPLEX64, 5, 1009, 1009, TEST_REVERSED, 1},
                               {FFT, TN_COMPLEX128, 3, 143, 143, TEST_STEPPED, 1},
                               {RFFT, TN_FLOAT32, 45, 400, 400, TEST_ROW_MAJOR, 1},
                               {RFFT, TN_FLOAT32, 3, 33, 38, TEST_OFFSET, 1},
                               {RFFT, TN_FLOAT32, 300, 7, 7, TEST_COLUMN_MAJOR, 1},
                               {IRFFT, TN_COMPLEX64, 70, 65, 128, TEST_ROW_MAJOR, 1},
                               {IRFFT, TN_COMPLEX64, 3, 15, 38, TEST_COLUMN_MAJOR, 1},
                               {IRFFT, TN_COMPLEX128, 3, 12, 23, TEST_ROW_MAJOR, 1}};
    for (int i = 0; i < TEST_COUNT(jobs); i++) check(&jobs[i]);
}

GPU_TEST(long_rows_take_a_few_passes) {
    static const job jobs[] = {{IFFT, TN_COMPLEX64, 3, 8000, 8192, TEST_COLUMN_MAJOR, 2},
                               {FFT, TN_COMPLEX128, 1, 2500, 2500, TEST_ROW_MAJOR, 2},
                               {FFT, TN_COMPLEX128, 1, 1031, 1031, TEST_REVERSED, 4},
                               {RFFT, TN_FLOAT32, 2, 16384, 16384, TEST_ROW_MAJOR, 3},
                               {RFFT, TN_FLOAT64, 1, 2062, 2062, TEST_STEPPED, 5},
                               {IRFFT, TN_COMPLEX128, 1, 2501, 5000, TEST_ROW_MAJOR, 2},
                               {IRFFT, TN_COMPLEX128, 1, 516, 1031, TEST_ROW_MAJOR, 4}};
    for (int i = 0; i < TEST_COUNT(jobs); i++) check(&jobs[i]);
}

static int64_t uploads_for(const tn_array *x, int64_t n) {
    test_mark_counters();
    tn_release(tn_fft_fft(x, n, 0, TN_FFT_BACKWARD));
    return test_counted(TN_COUNTER_TRANSFERS);
}

GPU_TEST(a_new_length_needs_a_table_and_no_compile) {
    const tn_array *x = test_vector(TN_COMPLEX64, 1, 2);
    uploads_for(x, 5);
    for (int64_t n = 90; n < 100; n++) {
        assert_int_equal(uploads_for(x, n), 1);
        assert_counted(TN_COUNTER_COMPILES, 0);
    }
    uploads_for(x, 97);
    assert_counted(TN_COUNTER_ALLOCATIONS, 0);
    assert_counted(TN_COUNTER_WAITS, 0);
}

GPU_TEST(the_table_used_longest_ago_goes_and_trim_frees_them_all) {
    const tn_array *x = test_vector(TN_COMPLEX64, 1, 2);
    assert_ok(tn_device_trim(test_device));
    const int64_t in_use = tn_device_counter(test_device, TN_COUNTER_BYTES_IN_USE);
    uploads_for(x, 200);
    for (int64_t n = 1; n <= 70; n++) {
        assert_int_equal(uploads_for(x, n), 1);
        assert_int_equal(uploads_for(x, 200), 0);
    }
    assert_int_equal(uploads_for(x, 70), 0);
    assert_int_equal(uploads_for(x, 1), 1);
    assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_IN_USE), in_use);
    assert_ok(tn_device_trim(test_device));
    assert_int_equal(uploads_for(x, 200), 1);
}
