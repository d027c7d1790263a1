/* What every function of matrices promises: a matrix's results depend on nothing but its values,
 * and one that fails is named, or is NaN, and harms no other. */
#include "ops/linalg/calls.h"

#include <stdio.h>

/* In lanes, as one plan, and in blocks. All are below the orders that LAPACK takes. */
static const int64_t orders[] = {3, 70, 1, 2, 6, 12, 20, 40};

static int order_count(void) { return test_exhaustive() ? TEST_COUNT(orders) : 2; }

typedef struct {
    matrix_function f;
    tn_dtype dtype;
    int64_t count, n;
    test_value *values;
    const tn_array *a, *b;
} batch;

static tn_array *lay_out(const batch *x, test_layout layout) {
    return test_array(x->values, TN_DIMS(x->count, x->n, x->n), x->dtype, layout);
}

/* The dtypes take turns at the larger orders. */
static void check_batches(void (*check)(batch)) {
    FOR_EACH_FUNCTION (f) {
        for (int i = 0; i < order_count() && is_affordable(f); i++) {
            FOR_EACH_MATRIX_DTYPE (dtype) {
                batch x = {f, dtype, orders[i] > 6 ? 5 : 37, .n = orders[i]};
                if (x.n > 6 && test_exhaustive() && ((int)f + i + dtype) % 4 != 0) continue;
                test_case("%s, %s, order %d", functions[f].name, tn_dtype_name(dtype), (int)x.n);
                x.values = benign_values(x.count, x.n, dtype);
                x.a = lay_out(&x, TEST_ROW_MAJOR);
                x.b = test_random(TN_DIMS(x.count, x.n, 2), dtype, TEST_ROW_MAJOR, TEST_FINITE);
                check(x);
                test_clear();
            }
        }
    }
}

static tn_array *some(const tn_array *x, int64_t first, int64_t end) {
    return keep(tn_slice(x, 0, first, end, 1));
}

static outcome some_results(outcome all, int64_t first, int64_t end) {
    for (int i = 0; i < MOST_RESULTS && all.of[i]; i++) all.of[i] = some(all.of[i], first, end);
    return all;
}

static void check_sizes(batch x) {
    const outcome all = results_of(x.f, x.a, x.b, TN_LINALG_FAIL);
    for (int64_t count = 1; count < x.count; count *= 2) {
        const int64_t first = x.count - count;
        assert_same_results(
            results_of(x.f, some(x.a, first, x.count), some(x.b, first, x.count), TN_LINALG_FAIL),
            some_results(all, first, x.count));
    }
}

TEST(no_result_depends_on_the_size_of_the_batch) { check_batches(check_sizes); }

static void check_threads(batch x) {
    test_use_threads(1);
    const outcome alone = results_of(x.f, x.a, x.b, TN_LINALG_FAIL);
    const outcome first = results_of(x.f, some(x.a, 0, 1), some(x.b, 0, 1), TN_LINALG_FAIL);
    test_use_threads(3);
    assert_same_results(results_of(x.f, x.a, x.b, TN_LINALG_FAIL), alone);
    assert_same_results(results_of(x.f, some(x.a, 0, 1), some(x.b, 0, 1), TN_LINALG_FAIL), first);
}

CPU_TEST(no_result_depends_on_the_thread_count) { check_batches(check_threads); }

/* Sums and matrix products may choose their order by the layout. */
static void check_layouts(batch x) {
    const outcome dense = results_of(x.f, x.a, x.b, TN_LINALG_FAIL);
    const test_value *right = test_read(x.b);
    FOR_EACH_LAYOUT (layout) {
        if (layout == TEST_ROW_MAJOR || ((x.n > 6 || !test_exhaustive()) && layout != 1 + x.f % 5))
            continue;
        const tn_array *b = test_array(right, 3, tn_shape(x.b), x.dtype, layout);
        const outcome other = results_of(x.f, lay_out(&x, layout), b, TN_LINALG_FAIL);
        const double epsilon = SMALL_MULTIPLE * (double)x.n * test_epsilon(x.dtype);
        if (x.f == FROBENIUS || x.f == LSTSQ || x.f == TRIANGULAR)
            assert_close(other.of[0], test_read(dense.of[0]), epsilon, epsilon);
        else
            assert_same_results(other, dense);
    }
}

TEST(any_strides_give_the_same_results) { check_batches(check_layouts); }

static void assert_all_failed(const tn_array *x) {
    const test_value *values = test_read(x);
    for (int64_t i = 0; i < tn_size(x); i++)
        assert_true(tn_dtype_of(x) == TN_INT64 ? values[i].re == -1 : isnan(values[i].re));
}

static void check_failures(batch x) {
    const outcome sound = results_of(x.f, x.a, x.b, TN_LINALG_FAIL);
    const int64_t bad = test_random_between(1, x.count - 3), last = x.count - 1;
    spoil(x.values, bad, x.n, x.f);
    spoil(x.values, last, x.n, x.f);
    const tn_array *a = lay_out(&x, TEST_ROW_MAJOR);
    const outcome marked = results_of(x.f, a, x.b, TN_LINALG_NAN);
    assert_same_results(some_results(marked, 0, bad), some_results(sound, 0, bad));
    assert_same_results(some_results(marked, bad + 1, last), some_results(sound, bad + 1, last));
    if (!can_fail(x.f)) return;
    for (int i = 0; i < functions[x.f].results; i++) {
        assert_all_failed(some(marked.of[i], bad, bad + 1));
        assert_all_failed(some(marked.of[i], last, last + 1));
    }
    char words[128];
    snprintf(words, sizeof words, "%s: %s[%d] %s", functions[x.f].name, takes_b(x.f) ? "a" : "x",
             (int)bad,
             x.f == CHOLESKY ? "is not positive definite"
             : x.f < DET     ? "is singular"
                             : "holds an infinity or a NaN");
    outcome none = {0};
    assert_fails(call_function(x.f, none.of, a, x.b, TN_LINALG_FAIL), TN_ERROR_LINALG, words);
    for (int i = 0; i < MOST_RESULTS; i++) assert_null(none.of[i]);
}

TEST(a_failed_matrix_is_named_or_is_nan_and_harms_no_other) { check_batches(check_failures); }

static void check_waiting(batch x) {
    if (x.f == EIG || (x.f >= EIGH && x.n > 32)) return;
    spoil(x.values, 1, x.n, x.f);
    const tn_array *a = lay_out(&x, TEST_ROW_MAJOR);
    test_mark_counters();
    results_of(x.f, a, x.b, TN_LINALG_NAN);
    assert_counted(TN_COUNTER_WAITS, 0);
    assert_counted(TN_COUNTER_TRANSFERS, 0);
    if (x.n <= 32) assert_counted(TN_COUNTER_LAUNCHES, 1);
}

GPU_TEST(a_gpu_does_not_wait_when_failures_are_nan) { check_batches(check_waiting); }

static void check_broadcasting(batch x) {
    if (!takes_b(x.f)) return;
    const int64_t n = x.n;
    const tn_array *a = keep(tn_expand_dims(some(x.a, 0, 2), TN_AXES(1))), *b = some(x.b, 0, 3);
    const tn_array *all = results_of(x.f, a, b, TN_LINALG_FAIL).of[0];
    assert_shape(all, TN_DIMS(2, 3, n, 2));
    for (int64_t i = 0; i < 6; i++) {
        const outcome one = results_of(x.f, keep(tn_select(x.a, 0, i / 3)),
                                       keep(tn_select(b, 0, i % 3)), TN_LINALG_FAIL);
        assert_same_bits(keep(tn_select(keep(tn_select(all, 0, i / 3)), 0, i % 3)), one.of[0]);
    }
    const tn_array *column = keep(tn_slice(keep(tn_select(b, 0, 0)), 1, 0, 1, 1));
    assert_same_bits(results_of(x.f, a, keep(tn_select(column, 1, 0)), TN_LINALG_FAIL).of[0],
                     keep(tn_select(results_of(x.f, a, column, TN_LINALG_FAIL).of[0], -1, 0)));

    spoil(x.values, 1, n, x.f);
    a = keep(tn_expand_dims(some(lay_out(&x, TEST_ROW_MAJOR), 0, 2), TN_AXES(1)));
    outcome none = {0};
    assert_fails(call_function(x.f, none.of, a, b, TN_LINALG_FAIL), TN_ERROR_LINALG, ": a[1, 0] ");
    assert_all_failed(some(results_of(x.f, a, b, TN_LINALG_NAN).of[0], 1, 2));
}

CPU_TEST(batch_axes_broadcast) { check_batches(check_broadcasting); }

TEST(an_empty_batch_gives_empty_results) {
    FOR_EACH_FUNCTION (f) {
        for (int i = 0; i < 2; i++) {
            test_case("%s, order %d", functions[f].name, (int)orders[i]);
            const tn_array *a =
                keep(tn_zeros(TN_DIMS(2, 0, orders[i], orders[i]), TN_FLOAT32, test_device));
            const outcome results = results_of(f, a, a, TN_LINALG_FAIL);
            for (int j = 0; j < functions[f].results; j++) {
                assert_true(tn_ndim(results.of[j]) >= 2);
                assert_memory_equal(tn_shape(results.of[j]), tn_shape(a), 2 * sizeof(int64_t));
            }
        }
    }
}

CPU_TEST(an_empty_matrix_has_the_results_that_its_definition_gives) {
    const tn_array *a = keep(tn_zeros(TN_DIMS(2, 0, 0), TN_FLOAT32, test_device));
    FOR_EACH_FUNCTION (f) {
        test_case("%s", functions[f].name);
        const outcome results = results_of(f, a, a, TN_LINALG_FAIL);
        const tn_array *first = results.of[0];
        if (f == DET || f == SLOGDET)
            assert_values(first, 1, 1);
        else if (f == FROBENIUS || f == NUCLEAR || f == RANK)
            assert_values(first, 0, 0);
        else
            assert_true(tn_size(first) == 0 && tn_shape(first)[0] == 2);
        if (f == SLOGDET || f == LSTSQ) assert_values(results.of[1], 0, 0);
    }
    const tn_array *thin = keep(tn_zeros(TN_DIMS(2, 0), TN_FLOAT32, test_device));
    const tn_array *flat = keep(tn_matrix_transpose(thin));
    assert_values(results_of(SVD, thin, NULL, TN_LINALG_FAIL).of[0], 1, 0, 0, 1);
    assert_values(results_of(SVD, flat, NULL, TN_LINALG_FAIL).of[2], 1, 0, 0, 1);
    assert_shape(results_of(PINV, thin, NULL, TN_LINALG_FAIL).of[0], TN_DIMS(0, 2));
    assert_values(results_of(LSTSQ, flat, flat, TN_LINALG_FAIL).of[0], 0, 0, 0, 0);
    tn_array *q, *r;
    assert_ok(tn_linalg_qr(&q, &r, thin, TN_QR_COMPLETE));
    assert_values(keep(q), 1, 0, 0, 1);
    assert_shape(keep(r), TN_DIMS(2, 0));
}

CPU_TEST(other_dtypes_are_computed_in_a_wider_one) {
    static const tn_dtype dtypes[] = {TN_BOOL, TN_INT8, TN_UINT64, TN_FLOAT16, TN_BFLOAT16};
    FOR_EACH_FUNCTION (f) {
        for (int i = 0; i < TEST_COUNT(dtypes); i++) {
            test_case("%s, %s", functions[f].name, tn_dtype_name(dtypes[i]));
            const bool half = tn_isdtype(dtypes[i], TN_KIND_REAL_FLOATING);
            const tn_array *a = test_literal(dtypes[i], TN_DIMS(2, 2), 1, 1, 0, 1);
            const tn_array *wide = keep(tn_astype(a, half ? TN_FLOAT32 : TN_FLOAT64));
            outcome expected = results_of(f, wide, wide, TN_LINALG_FAIL);
            for (int j = 0; half && j < functions[f].results; j++) {
                if (tn_dtype_of(expected.of[j]) == TN_FLOAT32)
                    expected.of[j] = keep(tn_astype(expected.of[j], dtypes[i]));
            }
            assert_same_results(results_of(f, a, a, TN_LINALG_FAIL), expected);
        }
    }
}

CPU_TEST(bad_arguments_are_refused_by_name) {
    const tn_array *square = keep(tn_eye(2, 2, 0, TN_FLOAT32, test_device));
    const tn_array *wide = keep(tn_eye(2, 3, 0, TN_FLOAT32, test_device));
    const tn_array *list = test_vector(TN_FLOAT32, 1, 2, 3);
    const tn_array *vast =
        keep(tn_broadcast_to(test_vector(TN_FLOAT32, 1), TN_DIMS(INT64_C(1) << 31, 1)));
    tn_array *r[MOST_RESULTS] = {0};
    FOR_EACH_FUNCTION (f) {
        test_case("%s", functions[f].name);
        assert_fails(call_function(f, r, NULL, square, TN_LINALG_FAIL), TN_ERROR_VALUE, "is NULL");
        assert_fails(call_function(f, r, list, list, TN_LINALG_FAIL), TN_ERROR_SHAPE,
                     functions[f].name);
        if (f < SVD && f != QR && f != FROBENIUS)
            assert_fails(call_function(f, r, wide, wide, TN_LINALG_FAIL), TN_ERROR_SHAPE,
                         "must be square");
        else if (f != FROBENIUS)
            assert_fails(call_function(f, r, vast, vast, TN_LINALG_FAIL), TN_ERROR_SHAPE,
                         "at most");
        if (can_fail(f))
            assert_fails(call_function(f, r, square, square, 2), TN_ERROR_VALUE,
                         "not a value of errors");
        if (!takes_b(f)) continue;
        assert_fails(call_function(f, r, square, list, TN_LINALG_FAIL), TN_ERROR_SHAPE,
                     "as many rows");
        assert_fails(call_function(f, r, square, keep(tn_scalar(1)), TN_LINALG_FAIL),
                     TN_ERROR_SHAPE, "needs an axis");
        assert_fails(call_function(f, r, keep(tn_broadcast_to(square, TN_DIMS(2, 2, 2))),
                                   keep(tn_broadcast_to(square, TN_DIMS(3, 2, 2))), TN_LINALG_FAIL),
                     TN_ERROR_SHAPE, "b's batch");
    }
    assert_fails(tn_linalg_qr(r, r + 1, square, 2), TN_ERROR_VALUE, "2 is not a mode");
    assert_fails(tn_linalg_qr(r, NULL, square, TN_QR_REDUCED), TN_ERROR_VALUE, "r is NULL");
    assert_fails(tn_linalg_eigh(r, NULL, square, 0), TN_ERROR_VALUE, "eigenvectors is NULL");
    assert_fails(tn_linalg_svd(NULL, r, r + 1, square, true, 0), TN_ERROR_VALUE, "u is NULL");
    for (int i = 0; i < MOST_RESULTS; i++) assert_null(r[i]);
}
