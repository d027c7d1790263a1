/* What a transform's bits do not depend on: other rows, threads, the cache of tables, compiling. */
#include "reference.h"
#include "support/system.h"
#include "support/together.h"

#include <fenv.h>
#include <unistd.h>

/* Between them, these take each of the CPU's methods. */
static const int64_t lengths[] = {16, 15, 101, 107, 256, 400, 1009, 2039, 3125, 4096};

static tn_array *random_rows(function f, tn_dtype real, int64_t rows, int64_t n,
                             test_layout layout) {
    return test_random(TN_DIMS(rows, points_read(f, n)), input_dtype(f, real), layout, TEST_FINITE);
}

static tn_array *along_rows(function f, const tn_array *x, int64_t n) {
    return keep(call(f, x, n, -1, TN_FFT_BACKWARD));
}

TEST(a_row_that_is_not_finite_harms_no_other) {
    enum { ROWS = 6 };
    for (int k = 0; k < 2 * TEST_COUNT(lengths); k++) {
        FOR_EACH_FUNCTION (f) {
            if (!test_sample(40)) continue;
            const int64_t n = lengths[k / 2], read = points_read(f, n);
            const test_layout layout = k % 2 ? TEST_COLUMN_MAJOR : TEST_ROW_MAJOR;
            test_case("%s of %d, %s", function_names[f], (int)n, test_layout_name(layout));
            const tn_array *x = random_rows(f, TN_FLOAT32, ROWS, n, layout);
            test_value *values = test_read(x);
            values[1].re = NAN, values[3 * read + 2].re = INFINITY;
            const tn_array *clean = along_rows(f, x, n);
            const tn_array *tainted =
                along_rows(f, test_array(values, TN_DIMS(ROWS, read), tn_dtype_of(x), layout), n);
            assert_true(isnan(test_read(tainted)[0].re));
            for (int64_t row = 1; row < ROWS; row += row == 2 ? 2 : 1)
                assert_same_bits(keep(tn_select(tainted, 0, row)), keep(tn_select(clean, 0, row)));
            test_clear();
        }
    }
}

CPU_TEST(a_row_has_the_same_bits_alone_and_in_a_batch) {
    for (int i = 0; i < TEST_COUNT(lengths); i++) {
        FOR_EACH_FUNCTION (f) {
            const tn_dtype real = (i + f) % 2 ? TN_FLOAT64 : TN_FLOAT32;
            test_case("%s of %d in %s", function_names[f], (int)lengths[i], tn_dtype_name(real));
            const tn_array *x =
                random_rows(f, real, 19, lengths[i], f % 3 ? TEST_ROW_MAJOR : TEST_STEPPED);
            const tn_array *all = along_rows(f, x, lengths[i]);
            for (int64_t row = 0; row < 19; row += 9) {
                const tn_array *alone = keep(tn_copy(keep(tn_select(x, 0, row)), TN_ROW_MAJOR));
                assert_same_bits(along_rows(f, alone, lengths[i]), keep(tn_select(all, 0, row)));
            }
            test_clear();
        }
    }
}

CPU_TEST(transforms_give_the_same_bits_at_any_thread_count) {
    const int64_t shapes[][2] = {{700, 16},  {70, 400},  {37, 1009},  {21, 1024},
                                 {2, 10007}, {1, 30375}, {3, 1 << 15}};
    for (int k = 0; k < 2 * TEST_COUNT(shapes); k++) {
        for (function f = (function)(k % 2); f < FUNCTION_COUNT; f += 2) {
            const int64_t n = shapes[k / 2][1];
            test_case("%s of shape %d", function_names[f], k);
            const tn_array *x =
                random_rows(f, k % 4 < 2 ? TN_FLOAT32 : TN_FLOAT64, shapes[k / 2][0], n,
                            k % 2 ? TEST_COLUMN_MAJOR : TEST_ROW_MAJOR);
            test_use_threads(1);
            const tn_array *alone = along_rows(f, x, n);
            for (int threads = 2; threads <= 5; threads += 3) {
                test_use_threads(threads);
                /* The tables are made again too. */
                assert_ok(tn_device_trim(test_device));
                assert_same_bits(along_rows(f, x, n), alone);
            }
            test_clear();
        }
    }
}

CPU_TEST(tables_do_not_keep_the_rounding_of_their_first_call) {
    const tn_array *x = random_rows(FFT, TN_FLOAT32, 2, 107, TEST_ROW_MAJOR);
    const tn_array *nearest = along_rows(FFT, x, 107);
    assert_ok(tn_device_trim(test_device));
    fesetround(FE_UPWARD);
    along_rows(FFT, x, 107);
    fesetround(FE_TONEAREST);
    assert_same_bits(along_rows(FFT, x, 107), nearest);
}

/* The transform of [value] padded with zeros is that value everywhere. */
static bool spreads_an_impulse(int64_t n, tn_scope *scope) {
    const tn_array *value = tn_defer(scope, tn_scalar(3));
    const tn_array *x = tn_defer(scope, tn_full(TN_DIMS(1), value, TN_COMPLEX64, test_device));
    const tn_array *y = tn_defer(scope, tn_fft_fft(x, n, 0, TN_FFT_BACKWARD));
    const tn_array *error = tn_defer(scope, tn_abs(tn_defer(scope, tn_subtract(y, value))));
    float most = 1;
    return tn_to_host(&most, sizeof most, tn_defer(scope, tn_max(error, TN_ALL_AXES, false)),
                      TN_ROW_MAJOR) == TN_OK &&
           most < 1e-4;
}

/* There are more lengths than the cache holds, each is asked for by several threads at about the
 * same time, and one thread keeps emptying it. */
static bool use_the_cache(int k, tn_scope *scope) {
    static atomic_int turn;
    const int now = atomic_fetch_add(&turn, 1);
    if (k == 1 && now % 16 == 0 && tn_device_trim(test_device) != TN_OK) return false;
    return spreads_an_impulse(1 + now / 3 % 100 * 13, scope);
}

CPU_TEST(threads_share_the_cache_while_it_drops_tables) { run_together(use_the_cache, 150); }

CPU_TEST(a_forked_child_transforms) {
    test_needs_posix("fork");
    tn_scope *scope = tn_scope_new();
    assert_true(spreads_an_impulse(400, scope));
    const int child = test_fork();
    if (child == 0) _exit(!(spreads_an_impulse(400, scope) && spreads_an_impulse(401, scope)));
    tn_scope_release(scope);
    assert_int_equal(test_wait(child), 0);
}

static int64_t allocations_of(const tn_array *x, int64_t n) {
    test_mark_counters();
    tn_array *result = tn_fft_fft(x, n, -1, TN_FFT_BACKWARD);
    assert_non_null(result);
    tn_release(result);
    return test_counted(TN_COUNTER_ALLOCATIONS);
}

TEST(a_warm_transform_allocates_nothing) {
    for (int i = 0; i < (test_exhaustive() ? TEST_COUNT(lengths) : 1); i++) {
        const tn_array *x = random_rows(FFT, TN_FLOAT32, 3, lengths[i], TEST_ROW_MAJOR);
        allocations_of(x, lengths[i]);
        for (int again = 0; again < 3; again++) assert_int_equal(allocations_of(x, lengths[i]), 0);
    }
}

/* Tables that the cache has let go of are in the pool, and count as cached memory. */
CPU_TEST(the_tables_are_bounded_and_given_back) {
    enum { LIMIT = 64 << 20 };
    const tn_array *x = random_rows(FFT, TN_FLOAT64, 1, 1, TEST_ROW_MAJOR);
    assert_ok(tn_device_trim(test_device));
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, LIMIT));
    /* The tables of each of these primes take over 2 MB, and an eighth of the limit is theirs. */
    const int64_t primes[] = {46349, 46351, 46381, 46399, 46411};
    for (int i = 0; i < TEST_COUNT(primes); i++) allocations_of(x, primes[i]);
    /* With an empty pool, a call takes its result and its scratch memory, and tables if it must. */
    for (int i = TEST_COUNT(primes) - 1; i >= 0; i -= TEST_COUNT(primes) - 1) {
        assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, 0));
        assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, LIMIT));
        assert_int_equal(allocations_of(x, primes[i]) > 2, i == 0);
    }
    assert_ok(tn_device_trim(test_device));
    assert_true(allocations_of(x, primes[0]) > 2);
}

static tn_status filter(void *context, tn_array **results, size_t count,
                        tn_array *const *arguments) {
    (void)context, (void)count;
    tn_scope *scope = tn_scope_new();
    const tn_array *x = tn_defer(scope, tn_multiply(arguments[0], arguments[0]));
    const tn_array *spectrum = tn_defer(scope, tn_fft_rfftn(x, NULL, TN_ALL_AXES, TN_FFT_ORTHO));
    const tn_array *ramp = tn_defer(scope, tn_fft_rfftfreq(16, 0.5, TN_FLOAT32, test_device));
    results[0] = tn_fft_irfftn(tn_defer(scope, tn_multiply(spectrum, ramp)), NULL, TN_ALL_AXES,
                               TN_FFT_ORTHO);
    /* This one casts its input, and transforms the copy in place. */
    results[1] =
        tn_fft_fftshift(tn_defer(scope, tn_fft_fft(x, 16, 0, TN_FFT_BACKWARD)), TN_AXES(0));
    tn_scope_release(scope);
    return results[0] && results[1] ? TN_OK : tn_error_code();
}

TEST(a_compiled_function_gives_the_bits_of_its_body) {
    tn_function *compiled = tn_compile(filter, NULL, 2);
    for (int round = 0; round < 3; round++) {
        tn_array *x = random_rows(RFFT, TN_FLOAT32, 16, 16, TEST_ROW_MAJOR), *got[2], *expected[2];
        assert_ok(tn_call(compiled, got, 1, &x));
        assert_ok(filter(NULL, expected, 1, &x));
        for (int i = 0; i < 2; i++) assert_same_bits(keep(got[i]), keep(expected[i]));
    }
    assert_int_equal(tn_function_recordings(compiled), 1);
    tn_function_release(compiled);
}
