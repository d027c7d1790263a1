/* alpha op(a) op(b) + beta c against plain loops: at the edges of every tile and block, in every
 * layout and dtype. */
#include "support/products.h"

#include <pthread.h>

typedef enum { NO_C, OWN_C, C_IS_OUT, C_ROW, C_COLUMN, C_KINDS } c_kind;

/* What is left 0 is a plain product of row-major matrices. */
typedef struct {
    tn_dtype dtype;
    int64_t m, n, k, batch;
    tn_operand op_a, op_b;
    test_layout a, b, c, out;
    c_kind kind;
    double alpha[2], beta[2];
} product;

static tn_array *operand(const product *p, int64_t rows, int64_t columns, tn_operand op,
                         test_layout layout) {
    const int64_t shape[] = {p->batch, op ? columns : rows, op ? rows : columns};
    const int skip = p->batch == 0;
    return test_random(3 - skip, shape + skip, p->dtype, layout, test_exact_spread(p->dtype));
}

static test_whole entry(const test_whole *x, int64_t rows, int64_t columns, tn_operand op,
                        int64_t i, int64_t j) {
    test_whole value = op == TN_AS_IS ? x[i * columns + j] : x[j * rows + i];
    if (op == TN_ADJOINT) value.im = -value.im;
    return value;
}

static test_value *expected(const product *p, const tn_array *a, const tn_array *b,
                            const tn_array *c) {
    const int64_t m = p->m, n = p->n, k = p->k, count = p->batch ? p->batch : 1;
    const test_whole *x = test_read_wholes(a), *y = test_read_wholes(b);
    const test_whole *z = p->kind == NO_C ? NULL : test_read_wholes(c);
    const test_whole alpha = test_whole_of((test_value){p->alpha[0], p->alpha[1]});
    const test_whole beta = test_whole_of((test_value){p->beta[0], p->beta[1]});
    test_value *values = test_allocate(count * m * n, sizeof *values);
    for (int64_t at = 0; at < count * m * n; at++) {
        const int64_t matrix = at / (m * n), i = at / n % m, j = at % n;
        test_whole sum = {0};
        for (int64_t q = 0; q < k; q++)
            sum = test_multiply_add(entry(x + matrix * m * k, m, k, p->op_a, i, q),
                                    entry(y + matrix * k * n, k, n, p->op_b, q, j), sum);
        sum = test_multiply_add(alpha, sum, (test_whole){0});
        const int64_t c_at = p->kind == C_ROW ? matrix * n + j : p->kind == C_COLUMN ? at / n : at;
        values[at] = test_value_of(z ? test_multiply_add(beta, z[c_at], sum) : sum, p->dtype);
    }
    return values;
}

static void check(product p) {
    if (p.alpha[0] == 0 && p.alpha[1] == 0) p.alpha[0] = 1;
    test_case("%s, %lld of %lld x %lld x %lld, ops %d %d, a %s, b %s, c %d %s, out %s",
              tn_dtype_name(p.dtype), (long long)p.batch, (long long)p.m, (long long)p.n,
              (long long)p.k, p.op_a, p.op_b, test_layout_name(p.a), test_layout_name(p.b), p.kind,
              test_layout_name(p.c), test_layout_name(p.out));
    const tn_array *a = operand(&p, p.m, p.k, p.op_a, p.a), *b = operand(&p, p.k, p.n, p.op_b, p.b);
    const int64_t shape[] = {p.batch, p.m, p.n};
    const int skip = p.batch == 0;
    tn_array *out = p.kind == C_IS_OUT ? operand(&p, p.m, p.n, TN_AS_IS, p.out)
                                       : test_output(3 - skip, shape + skip, p.dtype, p.out);
    const tn_array *c = p.kind == NO_C ? tn_none() : out;
    if (p.kind != NO_C && p.kind != C_IS_OUT)
        c = operand(&p, p.kind == C_ROW ? 1 : p.m, p.kind == C_COLUMN ? 1 : p.n, TN_AS_IS, p.c);
    const test_value *values = expected(&p, a, b, c);
    assert_ok(tn_gemm_complex_into(out, p.alpha, a, p.op_a, b, p.op_b, p.beta, c));
    assert_equal_values(out, values);
    test_clear();
}

static double random_factor(tn_dtype dtype) {
    if (dtype == TN_BOOL) return 1;
    const bool negative = !tn_isdtype(dtype, TN_KIND_UNSIGNED_INTEGER) && test_random_between(0, 1);
    return (double)test_random_between(1, 3) * (negative ? -1 : 1);
}

/* Adds random factors and a random kind of c. */
static product scaled(product p) {
    const bool imaginary = tn_isdtype(p.dtype, TN_KIND_COMPLEX_FLOATING);
    p.kind = (c_kind)test_random_between(0, C_KINDS - 1);
    p.c = test_random_layout();
    p.alpha[0] = random_factor(p.dtype);
    if (imaginary) p.alpha[1] = (double)test_random_between(-1, 1);
    if (p.kind != NO_C) p.beta[0] = random_factor(p.dtype);
    if (p.kind != NO_C && imaginary) p.beta[1] = (double)test_random_between(-1, 1);
    return p;
}

/* Adds random layouts and operations too. */
static product shuffled(product p) {
    p.a = test_random_layout(), p.b = test_random_layout(), p.out = test_random_layout();
    p.op_a = (tn_operand)test_random_between(0, 2), p.op_b = (tn_operand)test_random_between(0, 2);
    return scaled(p);
}

/* Where each kernel is compiled first, one real and one complex dtype stand for all. */
static bool worth_sweeping(tn_dtype dtype) {
    return test_exhaustive() || dtype == TN_FLOAT32 || dtype == TN_COMPLEX64;
}

CPU_TEST(every_shape_of_register_tile_is_right) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (tn_isdtype(dtype, TN_KIND_UNSIGNED_INTEGER)) continue;
        /* The widest tile has 256 bytes of columns. */
        const int64_t columns = 256 / (int64_t)tn_dtype_size(dtype) + 3;
        for (int64_t n = 1; n <= columns; n += n < 70 ? 1 : 7) {
            for (int64_t m = 1; m <= 8; m++)
                check(
                    scaled((product){dtype, m + (n % 5 == 0 ? 6 : 0), n, test_random_between(1, 5),
                                     .op_b = (tn_operand)(n / 2 % 3)}));
        }
    }
}

TEST(every_dtype_is_right_in_small_and_middling_products) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (test_sample(4)) check(scaled((product){dtype, 3, 5, .k = 7}));
        check(scaled((product){dtype, 19, 37, 21, .op_a = TN_ADJOINT}));
        check(scaled((product){dtype, 21, 18, 2, .batch = 3, .op_b = TN_TRANSPOSED}));
    }
}

TEST(every_layout_and_operation_gives_the_same_product) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!worth_sweeping(dtype)) continue;
        for (int i = 0; i < TEST_LAYOUT_COUNT * TEST_LAYOUT_COUNT * TEST_LAYOUT_COUNT; i++) {
            if (!test_sample(4)) continue;
            product p =
                shuffled((product){dtype, test_random_between(1, 15), test_random_between(1, 20),
                                   test_random_between(1, 9), .batch = test_random_between(0, 3)});
            p.a = (test_layout)(i % TEST_LAYOUT_COUNT);
            p.b = (test_layout)(i / TEST_LAYOUT_COUNT % TEST_LAYOUT_COUNT);
            p.out = (test_layout)(i / TEST_LAYOUT_COUNT / TEST_LAYOUT_COUNT);
            check(p);
        }
    }
}

/* These layouts are the ones that a BLAS library takes. */
TEST(dense_and_padded_matrices_multiply_under_every_operation) {
    static const test_layout layouts[] = {TEST_ROW_MAJOR, TEST_COLUMN_MAJOR, TEST_OFFSET};
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        if (!worth_sweeping(dtype)) continue;
        for (int i = 0; i < 3 * 3 * 3 * 3; i++)
            check(scaled((product){dtype, i % 7 ? 11 : 1, i % 5 ? 13 : 1, i % 11 ? 6 : 1,
                                   .batch = i % 4, .op_a = i % 3, .op_b = i / 3 % 3,
                                   .a = layouts[i / 9 % 3], .b = layouts[i / 27],
                                   .out = layouts[test_random_between(0, 2)]}));
    }
}

TEST(thin_products_are_right_at_every_length) {
    static const int64_t shapes[][2] = {{1, 1}, {1, 9}, {11, 1}, {3, 70}, {70, 2}, {4, 4}};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!worth_sweeping(dtype)) continue;
        const int64_t lanes = 64 / (int64_t)tn_dtype_size(dtype);
        for (int i = 0; i < 10 * TEST_COUNT(shapes); i++) {
            const int64_t *shape = shapes[i % TEST_COUNT(shapes)];
            check(shuffled((product){dtype, shape[0], shape[1],
                                     test_random_between(lanes, 4 * lanes + 1),
                                     .batch = i % 7 ? 0 : 2}));
        }
        check(scaled((product){dtype, 1, 1, .k = 9001}));
        check(scaled((product){dtype, 6, 2, .k = 4500}));
        check(scaled((product){dtype, 1, 2100, .k = 35}));
        check(scaled((product){dtype, 1100, 1, 35, .a = TEST_COLUMN_MAJOR}));
        check(scaled((product){dtype, 300, 2, 70, .a = TEST_COLUMN_MAJOR}));
        check(shuffled((product){dtype, 70, 90, .k = 1}));
    }
}

TEST(products_larger_than_a_cache_block_are_right) {
    static const tn_dtype dtypes[] = {TN_FLOAT32,    TN_COMPLEX64, TN_FLOAT64,
                                      TN_COMPLEX128, TN_BFLOAT16,  TN_INT8,
                                      TN_INT32,      TN_INT64,     TN_BOOL};
    for (int d = 0; d < TEST_COUNT(dtypes); d++) {
        const tn_dtype dtype = dtypes[d];
        if (!worth_sweeping(dtype)) continue;
        const int64_t deep = 2200 / (dtype == TN_BFLOAT16 ? 4 : (int64_t)tn_dtype_size(dtype));
        for (int i = 0; i < 4; i++) {
            test_use_threads(1 + i % 2 * 2);
            check(scaled((product){dtype, 49 + i, 67 + 7 * i, deep + i, .op_a = i % 2 * 2,
                                   .op_b = i / 2 * 2}));
        }
        check(shuffled((product){dtype, 33, 35, .k = deep}));
        if (d < 5) check(scaled((product){dtype, 13, 600, deep / 4, .op_b = d % 2}));
        check(shuffled((product){dtype, 1040, 9, .k = 3}));
        check(shuffled((product){dtype, 7, 2070, .k = 3}));
    }
}

GPU_TEST(products_of_many_large_tiles_are_right) {
    /* A batch fills any device with tiles of the largest size. */
    check(scaled((product){TN_FLOAT32, 131, 133, 19, .batch = 40, .op_b = TN_TRANSPOSED}));
    check(scaled((product){TN_COMPLEX64, 67, 69, 35, .batch = 40, .op_a = TN_ADJOINT}));
}

TEST(long_batches_of_tiny_matrices_are_right) {
    test_use_threads(3);
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        if (!worth_sweeping(dtype)) continue;
        check(scaled((product){dtype, 4, 4, 4, .batch = 1001}));
        check(scaled(
            (product){dtype, 3, 2, 5, .batch = 300, .op_a = TN_ADJOINT, .op_b = TN_ADJOINT}));
        check(shuffled((product){dtype, 16, 16, 16, .batch = 21}));
    }
}

/* Without factors or c, these have kernels of their own, whose stores run over into later rows. */
CPU_TEST(plain_products_with_a_tiny_factor_are_right) {
    static const int64_t batches[] = {0, 2, 13};
    for (int i = 0; i < 2 * 9 * 9 * TEST_COUNT(batches); i++) {
        test_use_threads(1 + i % 5 / 2);
        product p = {.dtype = i % 2 ? TN_FLOAT64 : TN_FLOAT32,
                     .m = test_random_between(1, i % 7 ? 9 : 90),
                     .n = 1 + i / 2 % 9,
                     .k = 1 + i / 18 % 9,
                     .batch = batches[i / 162]};
        check(p);
        p.out = test_random_layout();
        check(p);
        p = shuffled(p);
        p.kind = NO_C, p.alpha[0] = 1, p.beta[0] = 0;
        check(p);
    }
}

/* A factor of 2 is exact, and sends the product to the tiles. Either operand may be shared. */
CPU_TEST(a_tiny_product_has_the_bits_of_any_other_method) {
    for (int i = 0; i < 600; i++) {
        const tn_dtype dtype = i % 2 ? TN_FLOAT64 : TN_FLOAT32;
        const int64_t m = test_random_between(2, 8), n = test_random_between(1, 8);
        const int64_t k = test_random_between(1, 8), count = test_random_between(1, 40);
        test_case("%s, %d of %d x %d x %d", tn_dtype_name(dtype), (int)count, (int)m, (int)n,
                  (int)k);
        test_use_threads(1 + i / 6 % 3);
        const tn_array *a = test_random(TN_DIMS(i % 3 == 0 ? 1 : count, m, k), dtype,
                                        i % 5 ? TEST_ROW_MAJOR : test_random_layout(), TEST_FINITE);
        const tn_array *b = test_random(TN_DIMS(i % 3 == 1 ? 1 : count, k, n), dtype,
                                        i % 7 ? TEST_ROW_MAJOR : test_random_layout(), TEST_FINITE);
        const tn_array *plain = keep(tn_matmul(a, b));
        assert_same_bits(keep(tn_add(plain, plain)),
                         keep(tn_gemm(2, a, TN_AS_IS, b, TN_AS_IS, 0, tn_none())));
        test_clear();
    }
}

CPU_TEST(the_bits_do_not_depend_on_the_thread_count) {
    static const int64_t shapes[][3] = {{43, 51, 530}, {1, 21, 2100}, {50, 3, 300}, {9, 260, 70}};
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        for (int i = 0; i < 2 * TEST_COUNT(shapes); i++) {
            const int64_t m = shapes[i / 2][0], n = shapes[i / 2][1], k = shapes[i / 2][2];
            const test_layout layout = i % 2 ? TEST_COLUMN_MAJOR : TEST_ROW_MAJOR;
            const tn_array *a = test_random(TN_DIMS(m, k), dtype, layout, TEST_FINITE);
            const tn_array *b = test_random(TN_DIMS(k, n), dtype, layout, TEST_FINITE);
            const tn_array *c = test_random(TN_DIMS(m, n), dtype, TEST_ROW_MAJOR, TEST_FINITE);
            const tn_array *first = NULL;
            for (int threads = 1; threads <= 7; threads += threads < 3 ? 1 : 4) {
                test_case("%s, shape %d, %d threads", tn_dtype_name(dtype), i, threads);
                test_use_threads(threads);
                const tn_array *result = keep(tn_gemm(0.3, a, TN_AS_IS, b, TN_AS_IS, -1.7, c));
                if (first) assert_same_bits(result, first);
                first = result;
            }
            test_clear();
        }
    }
}

/* Inputs cut to TF32's 11 bits, or float64 summed in float32, would be far outside this bound. */
TEST(floats_are_multiplied_in_their_full_precision) {
    enum { M = 24, N = 40, K = 64 };
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        if (tn_dtype_size(dtype) == 2) continue;
        const tn_array *a = test_random(TN_DIMS(M, K), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        const tn_array *b = test_random(TN_DIMS(K, N), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        const test_value *x = test_read(a), *y = test_read(b);
        test_value sums[M * N] = {{0}};
        for (int at = 0; at < M * N * K; at++) {
            const test_value u = x[at / K / N * K + at % K], v = y[at % K * N + at / K % N];
            sums[at / K].re += u.re * v.re - u.im * v.im;
            sums[at / K].im += u.re * v.im + u.im * v.re;
        }
        assert_close(keep(tn_matmul(a, b)), sums, 0, 16 * K * test_epsilon(dtype));
    }
}

TEST(sixteen_bit_floats_are_summed_in_float32_over_the_whole_depth) {
    /* Twice 4096 ones would stall or round in either dtype; only an exact sum leaves the last 3. */
    enum { HALF = 4099, K = 2 * HALF - 3, SIDE = 9 };
    for (tn_dtype dtype = TN_FLOAT16; dtype <= TN_BFLOAT16; dtype++) {
        test_value *signs = test_allocate((int64_t)SIDE * K, sizeof *signs), threes[SIDE * SIDE];
        test_value *ones = test_allocate((int64_t)SIDE * K, sizeof *ones);
        for (int i = 0; i < SIDE * K; i++) signs[i].re = i % K < HALF ? 1 : -1, ones[i].re = 1;
        for (int i = 0; i < SIDE * SIDE; i++) threes[i] = (test_value){3, 0};
        for (int64_t side = 1; side <= SIDE; side += SIDE - 1) {
            const tn_array *a = test_array(signs, TN_DIMS(side, K), dtype, TEST_ROW_MAJOR);
            const tn_array *b = test_array(ones, TN_DIMS(K, side), dtype, TEST_ROW_MAJOR);
            assert_equal_values(keep(tn_matmul(a, b)), threes);
        }
    }
}

static tn_array *one_by_one(double value) { return test_literal(TN_FLOAT32, TN_DIMS(1, 1), value); }

TEST(a_zero_beta_never_reads_c_or_out) {
    assert_values(
        keep(tn_gemm(1, one_by_one(2), TN_AS_IS, one_by_one(3), TN_AS_IS, 0, one_by_one(NAN))), 6);
    tn_array *out = one_by_one(NAN);
    assert_ok(tn_gemm_into(out, 1, one_by_one(2), TN_AS_IS, one_by_one(3), TN_AS_IS, 0, out));
    assert_values(out, 6);
}

TEST(a_zero_alpha_never_reads_a_or_b) {
    const tn_array *bad = one_by_one(NAN);
    assert_values(keep(tn_gemm(0, bad, TN_AS_IS, bad, TN_AS_IS, 2, one_by_one(10))), 20);
    assert_values(keep(tn_gemm(0, bad, TN_AS_IS, bad, TN_AS_IS, 0, bad)), 0);
}

TEST(alpha_scales_the_product_and_not_c) {
    assert_values(
        keep(tn_gemm(2, one_by_one(2), TN_AS_IS, one_by_one(3), TN_AS_IS, 1, one_by_one(10))), 22);
}

TEST(only_the_adjoint_conjugates) {
    const tn_array *i = test_literal(TN_COMPLEX64, TN_DIMS(1, 1), 0, 1);
    assert_values(keep(tn_gemm(1, i, TN_TRANSPOSED, i, TN_AS_IS, 0, tn_none())), -1, 0);
    assert_values(keep(tn_gemm(1, i, TN_ADJOINT, i, TN_AS_IS, 0, tn_none())), 1, 0);
}

TEST(an_infinity_or_nan_reaches_only_its_own_row) {
    enum { M = 7, N = 19, K = 35 };
    test_value x[M * K], y[K * N], sums[M * N];
    for (int i = 0; i < M * K; i++)
        x[i] = (test_value){i == K - 1 ? INFINITY : i == 5 * K ? NAN : 1, 0};
    for (int i = 0; i < K * N; i++) y[i] = (test_value){1, 0};
    for (int i = 0; i < M * N; i++)
        sums[i] = (test_value){i < N ? INFINITY : i / N == 5 ? NAN : K, 0};
    const tn_array *a = test_array(x, TN_DIMS(M, K), TN_FLOAT32, TEST_ROW_MAJOR);
    for (int64_t n = 1; n <= N; n += N - 1) {
        test_value wanted[M * N];
        for (int64_t i = 0; i < M * n; i++) wanted[i] = sums[i / n * N];
        assert_equal_values(
            keep(tn_matmul(a, test_array(y, TN_DIMS(K, n), TN_FLOAT32, TEST_ROW_MAJOR))), wanted);
    }
}

static void *square(void *matrix) { return tn_matmul(matrix, matrix); }

TEST(threads_may_multiply_at_the_same_time) {
    enum { THREADS = 4, SIDE = 64 };
    test_use_threads(2);
    test_value *values = test_allocate((int64_t)SIDE * SIDE, sizeof *values);
    pthread_t threads[THREADS];
    void *results[THREADS];
    tn_array *matrices[THREADS];
    for (int t = 0; t < THREADS; t++) {
        for (int i = 0; i < SIDE * SIDE; i++) values[i].re = t;
        matrices[t] = test_array(values, TN_DIMS(SIDE, SIDE), TN_FLOAT32, TEST_ROW_MAJOR);
    }
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, square, matrices[t]), 0);
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], &results[t]);
    for (int t = 0; t < THREADS; t++) {
        for (int i = 0; i < SIDE * SIDE; i++) values[i].re = SIDE * t * t;
        assert_equal_values(keep(results[t]), values);
    }
}
