/* Reaches the kernels of linear algebra in every shape of launch: a lane to each matrix, in general
 * and specialised kernels, and a group to each, with its workspace in local or in global memory. */
#include "ops/linalg/calls.h"

typedef struct {
    matrix_function f;
    tn_dtype dtype;
    int64_t count, n, k;
} batch;

/* From 4,096 elements on, the lanes' kernels are specialised. A k of 70 is cut into parts. */
static const batch batches[] = {
    {SOLVE, TN_FLOAT32, 120, 6, 1},      {INVERSE, TN_COMPLEX64, 260, 4, 1},
    {TRIANGULAR, TN_FLOAT32, 170, 5, 4}, {SLOGDET, TN_FLOAT32, 460, 3, 1},
    {CHOLESKY, TN_FLOAT32, 1030, 2, 1},  {QR, TN_FLOAT32, 260, 4, 1},
    {EIGH, TN_COMPLEX64, 460, 3, 1},     {SVD, TN_FLOAT32, 260, 4, 1},
    {SOLVE, TN_COMPLEX64, 3, 19, 70},    {TRIANGULAR, TN_COMPLEX64, 3, 32, 70},
    {INVERSE, TN_COMPLEX64, 3, 5, 1},    {DET, TN_FLOAT32, 3, 7, 1},
    {CHOLESKY, TN_COMPLEX64, 3, 32, 1},  {QR, TN_COMPLEX64, 3, 23, 1},
    {EIGH, TN_COMPLEX64, 3, 21, 1},      {SVD, TN_COMPLEX64, 3, 5, 1},
    {SVD, TN_FLOAT32, 3, 24, 1}};

static void check_batches(void (*check)(batch x, test_value *values, const tn_array *b)) {
    for (const batch *x = batches; x < batches + TEST_COUNT(batches); x++) {
        test_case("%s, %s, order %d", functions[x->f].name, tn_dtype_name(x->dtype), (int)x->n);
        check(*x, benign_values(x->count, x->n, x->dtype),
              test_random(TN_DIMS(x->count, x->n, x->k), x->dtype, TEST_ROW_MAJOR, TEST_FINITE));
        test_clear();
    }
}

static tn_array *lay_out(batch x, const test_value *values, test_layout layout) {
    return test_array(values, TN_DIMS(x.count, x.n, x.n), x.dtype, layout);
}

static tn_array *on_cpu(const tn_array *x) { return keep(tn_to_device(x, tn_cpu())); }

static tn_array *adjoint_of(const tn_array *x) {
    return keep(tn_conj(keep(tn_matrix_transpose(x))));
}

/* Vectors are not unique, so they give way to their products with themselves and with the values.
 */
static outcome unique_results(matrix_function f, outcome r) {
    if (f != EIGH && f != SVD) return r;
    tn_array *values = on_cpu(r.of[f == SVD]), *left = on_cpu(r.of[f == EIGH]);
    const tn_array *right = f == SVD ? on_cpu(r.of[2]) : adjoint_of(left);
    const tn_array *scaled_left = keep(tn_multiply(left, keep(tn_expand_dims(values, TN_AXES(1)))));
    return (outcome){
        {values, keep(tn_matmul(adjoint_of(left), left)), keep(tn_matmul(scaled_left, right))}};
}

static void assert_results_of_cpu(matrix_function f, const tn_array *a, const tn_array *b) {
    const outcome found = unique_results(f, results_of(f, a, b, TN_LINALG_FAIL));
    const outcome expected = unique_results(f, results_of(f, on_cpu(a), on_cpu(b), TN_LINALG_FAIL));
    const double unit = (double)larger(tn_shape(a)[1], 4) * test_epsilon(tn_dtype_of(a));
    for (int i = 0; i < MOST_RESULTS && found.of[i]; i++)
        assert_close(found.of[i], test_read(expected.of[i]), SMALL_MULTIPLE * unit,
                     SMALL_MULTIPLE * unit);
}

static void check_values(batch x, test_value *values, const tn_array *b) {
    const tn_array *a = lay_out(x, values, TEST_ROW_MAJOR);
    /* Upside down, a matrix needs its rows exchanged. */
    const bool pivots = x.f == SOLVE || x.f == INVERSE || x.f == DET || x.f == SLOGDET;
    assert_results_of_cpu(x.f, pivots ? keep(tn_flip(a, TN_AXES(1))) : a, b);
}

GPU_TEST(every_kernel_agrees_with_the_cpu) { check_batches(check_values); }

static tn_array *last_of(const tn_array *x) { return keep(tn_select(x, 0, -1)); }

static void check_neighbours(batch x, test_value *values, const tn_array *b) {
    spoil(values, 1, x.n, x.f);
    const tn_array *a = lay_out(x, values, TEST_ROW_MAJOR);
    const outcome alone =
        results_of(x.f, last_of(lay_out(x, values, TEST_STEPPED)), last_of(b), TN_LINALG_FAIL);
    test_mark_counters();
    const outcome all = results_of(x.f, a, b, TN_LINALG_NAN);
    assert_counted(TN_COUNTER_LAUNCHES, 1);
    assert_counted(TN_COUNTER_WAITS, 0);
    assert_counted(TN_COUNTER_TRANSFERS, 0);
    for (int i = 0; i < functions[x.f].results; i++) {
        assert_same_bits(last_of(all.of[i]), alone.of[i]);
        const tn_array *failed = keep(tn_select(all.of[i], 0, 1));
        const test_value *marks = test_read(failed);
        for (int64_t j = 0; can_fail(x.f) && j < tn_size(failed); j++)
            assert_true(isnan(marks[j].re));
    }
    outcome none = {0};
    if (can_fail(x.f))
        assert_fails(call_function(x.f, none.of, a, b, TN_LINALG_FAIL), TN_ERROR_LINALG, "[1] ");
}

GPU_TEST(a_batch_is_one_launch_that_gives_each_matrix_the_bits_that_it_has_alone) {
    check_batches(check_neighbours);
}

/* Only a workspace without Q would fit the smallest group. */
GPU_TEST(leaving_out_q_changes_no_bit_of_r) {
    const tn_array *a = test_random(TN_DIMS(40, 15), TN_COMPLEX64, TEST_ROW_MAJOR, TEST_FINITE);
    tn_array *r;
    assert_ok(tn_linalg_qr(NULL, &r, a, TN_QR_REDUCED));
    assert_same_bits(keep(r), results_of(QR, a, NULL, TN_LINALG_FAIL).of[1]);
}

/* Too long for local memory, or with more columns than a group has lanes. */
GPU_TEST(a_long_matrix_is_factored_in_global_memory) {
    static const extents shapes[] = {{1300, 3}, {3, 1300}};
    for (int i = 0; i < TEST_COUNT(shapes); i++) {
        const int64_t m = shapes[i].m, n = shapes[i].n;
        const matrix a = random_matrix(m, n, TN_COMPLEX64);
        const tn_array *x = array_of(a, 1, TN_COMPLEX64);
        const outcome factors = results_of(QR, x, NULL, TN_LINALG_FAIL);
        const matrix q = matrix_of(factors.of[0], 1, TN_COMPLEX64, m, 3);
        const matrix r = matrix_of(factors.of[1], 1, TN_COMPLEX64, 3, n);
        assert_small(distance(product(adjoint(q), q), identity(3)), 1, 8, TN_COMPLEX64);
        assert_small(distance(product(q, r), a), norm(a), 8, TN_COMPLEX64);
    }
}

/* Its first panels have more rows than a group has lanes. */
GPU_TEST(a_large_factorisation_stays_on_the_device) {
    static const matrix_function blocked[] = {SOLVE, SLOGDET, CHOLESKY, QR};
    for (int i = 0; i < TEST_COUNT(blocked); i++) {
        const batch x = {blocked[i], TN_FLOAT32, 1, blocked[i] == SOLVE ? 260 : 40, 2};
        test_case("%s", functions[x.f].name);
        test_value *values = benign_values(x.count, x.n, x.dtype);
        const tn_array *a = lay_out(x, values, TEST_ROW_MAJOR);
        const tn_array *b = test_random(TN_DIMS(x.n, x.k), x.dtype, TEST_ROW_MAJOR, TEST_FINITE);
        check_values(x, values, b);
        test_mark_counters();
        results_of(x.f, a, b, TN_LINALG_NAN);
        assert_counted(TN_COUNTER_WAITS, 0);
        assert_counted(TN_COUNTER_TRANSFERS, 0);
    }
}
