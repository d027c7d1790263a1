/* A request gets the same bits alone as in any row-major batch. Only a NaN's own bits may differ.
 */
#include "support/support.h"

enum { FLOATING = TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING };

static bool is_complex(tn_dtype dtype) { return dtype == TN_COMPLEX64 || dtype == TN_COMPLEX128; }

static bool is_same(long double a, long double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void assert_same_numbers(const char *what, const tn_array *alone, const tn_array *among) {
    assert_int_equal(tn_size(alone), tn_size(among));
    const test_value *a = test_read(alone), *b = test_read(among);
    for (int64_t i = 0; i < tn_size(alone); i++) {
        if (!is_same(a[i].re, b[i].re) || !is_same(a[i].im, b[i].im))
            test_fail("%s: element %lld is %La + %La i alone, but %La + %La i in the batch", what,
                      (long long)i, a[i].re, a[i].im, b[i].re, b[i].im);
    }
}

static tn_array *rows_of(const tn_array *x, int64_t start, int64_t stop) {
    return keep(tn_slice(x, 0, start, stop, 1));
}

/* A copy, so that its address is another too. */
static tn_array *request(const tn_array *x, int64_t start, int64_t stop) {
    return keep(tn_copy(rows_of(x, start, stop), TN_ROW_MAJOR));
}

/* ---- Functions of a row */

/* clang-format off */
typedef enum {
    MULTIPLY, DIVIDE, EXP, TANH, ABS, SUM, MEAN, PROD, VECDOT, NORM, RUNNING_SUM, RUNNING_PROD,
    CENTRE, FIRST_REAL, ERF = FIRST_REAL, SIGMOID, MAX, MIN, ARGMAX, VAR, STD, SOFTMAX, LOG_SOFTMAX,
    LOGSUMEXP, POW, LAYER_NORM, FUNCTION_COUNT
} row_function;
/* clang-format on */

static tn_array *centre(const tn_array *x, tn_scope *scope) {
    return tn_subtract(x, tn_defer(scope, tn_mean(x, TN_AXES(-1), true)));
}

static tn_array *apply(row_function which, const tn_array *x, tn_scope *scope) {
    switch (which) {
    case MULTIPLY: return tn_multiply(x, x);
    case DIVIDE: return tn_divide(tn_defer(scope, tn_sin(x)), x);
    case EXP: return tn_exp(x);
    case TANH: return tn_tanh(x);
    case ABS: return tn_abs(x);
    case SUM: return tn_sum(x, TN_AXES(-1), tn_dtype_of(x), false);
    case MEAN: return tn_mean(x, TN_AXES(-1), false);
    case PROD: return tn_prod(x, TN_AXES(-1), tn_dtype_of(x), false);
    case VECDOT: return tn_vecdot(x, tn_defer(scope, tn_square(x)), -1);
    case NORM: return tn_linalg_vector_norm(x, TN_AXES(-1), false, 2);
    case RUNNING_SUM: return tn_cumulative_sum(x, -1, tn_dtype_of(x), false);
    case RUNNING_PROD: return tn_cumulative_prod(x, -1, tn_dtype_of(x), false);
    case CENTRE: return centre(x, scope);
    case ERF: return tn_erf(x);
    case SIGMOID: return tn_sigmoid(x);
    case MAX: return tn_max(x, TN_AXES(-1), false);
    case MIN: return tn_min(x, TN_AXES(-1), false);
    case ARGMAX: return tn_argmax(x, -1, false);
    case VAR: return tn_var(x, TN_AXES(-1), 0, false);
    case STD: return tn_std(x, TN_AXES(-1), 1, false);
    case SOFTMAX: return tn_softmax(x, -1);
    case LOG_SOFTMAX: return tn_log_softmax(x, -1);
    case LOGSUMEXP: return tn_logsumexp(x, TN_AXES(-1), false);
    case POW:
        return tn_pow(x, tn_defer(scope, tn_round(tn_defer(scope, tn_slice(x, -1, 0, 1, 1)))));
    default:
        return tn_divide(tn_defer(scope, centre(x, scope)),
                         tn_defer(scope, tn_std(x, TN_AXES(-1), 0, true)));
    }
}

static tn_status body(void *which, tn_array **results, size_t count, tn_array *const *x) {
    (void)count;
    tn_scope *scope = tn_scope_new();
    results[0] = apply(*(const row_function *)which, x[0], scope);
    tn_scope_release(scope);
    return results[0] ? TN_OK : tn_error_code();
}

static tn_array *call(row_function which, tn_array *x, bool compiled) {
    tn_array *result = NULL;
    if (!compiled) {
        assert_ok(body(&which, &result, 1, &x));
        return keep(result);
    }
    tn_function *function = tn_compile(body, &which, 1);
    for (int turn = 0; turn < 2; turn++) {
        assert_ok(tn_call(function, &result, 1, &x));
        keep(result);
    }
    tn_function_release(function);
    return result;
}

typedef enum { ORDINARY, SPECIAL, ZEROS, FAR_PRODUCTS, MIX_COUNT } mix;

/* FAR_PRODUCTS leave the dtype's range in the first half of a row, and come back in the second. */
static tn_array *random_rows(int64_t rows, int64_t length, tn_dtype dtype, mix kind) {
    test_value *values = test_allocate(rows * length, sizeof *values);
    const int far = test_epsilon(dtype) < 1e-10 ? 900 : dtype == TN_FLOAT16 ? 12 : 100;
    for (int64_t i = 0; i < rows * length; i++) {
        values[i] = test_random_value(dtype, kind == SPECIAL ? TEST_SPECIAL : TEST_FINITE);
        if (kind == ZEROS) values[i].re = copysignl(0, values[i].re);
        if (kind != FAR_PRODUCTS) continue;
        const int exponent = i % length < length / 2 ? far : i % length < length / 2 * 2 ? -far : 0;
        values[i] = (test_value){ldexpl(1 + values[i].re / 32, exponent),
                                 ldexpl(values[i].im / 32, exponent)};
    }
    return test_array(values, TN_DIMS(rows, length), dtype, TEST_ROW_MAJOR);
}

static void check_function(row_function which, tn_array *x, int64_t rows, bool compiled) {
    const bool stacked = rows % 2 == 0 && test_random_between(0, 1);
    tn_array *batch = stacked ? keep(tn_reshape(x, TN_DIMS(rows / 2, 2, -1))) : x;
    const tn_array *all = keep(tn_reshape(call(which, batch, compiled), TN_DIMS(rows, -1)));
    const int64_t row = test_random_between(0, rows - 1);
    tn_array *one = request(x, row, row + 1), *last = keep(tn_select(x, 0, rows - 1));
    assert_same_numbers("a batch of one", call(which, one, compiled), rows_of(all, row, row + 1));
    assert_same_numbers("a vector", call(which, last, false), rows_of(all, rows - 1, rows));
}

CPU_TEST(a_row_has_the_same_bits_alone_and_in_any_batch) {
    static const int64_t lengths[] = {1,  2,  3,  4,   5,   8,   9,    15,   16,
                                      33, 47, 64, 129, 255, 600, 4099, 17000};
    FOR_EACH_DTYPE (dtype, FLOATING) {
        const row_function end = is_complex(dtype) ? FIRST_REAL : FUNCTION_COUNT;
        for (int i = 0; i < TEST_COUNT(lengths) * MIX_COUNT; i++) {
            const int64_t length = lengths[i / MIX_COUNT];
            const mix kind = (mix)(i % MIX_COUNT);
            if (length > 1000 && kind != ORDINARY) continue;
            const int64_t rows = test_random_between(2, length > 1000 ? 4 : length > 64 ? 20 : 150);
            test_use_threads((int)test_random_between(1, 3));
            tn_array *x = random_rows(rows, length, dtype, kind);
            for (row_function which = 0; which < end; which++) {
                const bool compiled = test_random_between(0, 2) == 0;
                test_case("function %d%s, mix %d, %s, %d rows of %d", which,
                          compiled ? ", compiled" : "", kind, tn_dtype_name(dtype), (int)rows,
                          (int)length);
                check_function(which, x, rows, compiled);
            }
            test_clear();
        }
    }
}

/* ---- Matrix products */

/* `least` is the fewest rows that are compared with the whole batch's. */
static void check_product(const tn_array *w, int64_t k, int64_t least) {
    enum { ROWS = 26 };
    const tn_array *x = random_rows(ROWS, k, tn_dtype_of(w), ORDINARY);
    const tn_array *all = keep(tn_matmul(x, w));
    static const int64_t batches[] = {1, 2, 4, 5, 7, 12, 13};
    for (int i = 0; i < TEST_COUNT(batches); i++) {
        if (batches[i] < least) continue;
        const int64_t start = test_random_between(0, ROWS - batches[i]), stop = start + batches[i];
        test_use_threads((int)test_random_between(1, 3));
        assert_same_numbers("some rows", keep(tn_matmul(request(x, start, stop), w)),
                            rows_of(all, start, stop));
    }
    if (least > 1) return;
    assert_same_numbers("a vector", keep(tn_matmul(keep(tn_select(x, 0, 3)), w)),
                        rows_of(all, 3, 4));
    assert_same_numbers("a stack", keep(tn_matmul(keep(tn_reshape(x, TN_DIMS(-1, 2, k))), w)), all);
}

/* Tiny, thin, deeper than a stretch, and too large for the first cache, with ragged edges. */
static const int64_t weights[][2] = {{1, 1},     {1, 9},    {3, 3},    {8, 8},     {8, 1},
                                     {9, 7},     {40, 1},   {40, 4},   {40, 5},    {33, 70},
                                     {2500, 1},  {2500, 3}, {1300, 6}, {1300, 37}, {7, 4200},
                                     {200, 150}, {530, 131}};

CPU_TEST(a_row_of_a_product_has_the_same_bits_alone_and_in_any_batch) {
    FOR_EACH_DTYPE (dtype, FLOATING) {
        for (int i = 0; i < TEST_COUNT(weights); i++) {
            const int64_t k = weights[i][0], n = weights[i][1];
            test_case("%s, w is %d by %d", tn_dtype_name(dtype), (int)k, (int)n);
            check_product(random_rows(k, n, dtype, ORDINARY), k, 1);
            test_clear();
        }
    }
}

CPU_TEST(transposed_weights_give_the_same_bits_from_five_rows_on) {
    FOR_EACH_DTYPE (dtype, FLOATING) {
        for (int i = 0; i < TEST_COUNT(weights); i++) {
            const int64_t k = weights[i][0], n = weights[i][1];
            test_case("%s, w is %d by %d", tn_dtype_name(dtype), (int)n, (int)k);
            check_product(keep(tn_matrix_transpose(random_rows(n, k, dtype, ORDINARY))), k, 5);
            test_clear();
        }
    }
}

/* ---- Segments */

enum { SEGMENT_FUNCTIONS = 10, COMPLEX_SEGMENT_FUNCTIONS = 5 };

/* Functions 3 to 5 give a row for each of x's, and the others one for each segment. */
static tn_array *apply_to_segments(int which, const tn_array *lengths, const tn_array *x,
                                   const tn_array *matrices) {
    tn_segments *segments = tn_segments_new(lengths, test_device);
    tn_array *result;
    switch (which) {
    case 0: result = tn_segments_sum(segments, x, tn_dtype_of(x)); break;
    case 1: result = tn_segments_prod(segments, x, tn_dtype_of(x)); break;
    case 2: result = tn_segments_mean(segments, x); break;
    case 3: result = tn_segments_cumulative_sum(segments, x, tn_dtype_of(x)); break;
    case 4: result = tn_segments_matmul(segments, x, matrices); break;
    case 5: result = tn_segments_softmax(segments, x); break;
    case 6: result = tn_segments_var(segments, x, 0); break;
    case 7: result = tn_segments_max(segments, x); break;
    case 8: result = tn_segments_min(segments, x); break;
    default: result = tn_segments_logsumexp(segments, x);
    }
    tn_segments_release(segments);
    return keep(result);
}

static void check_segments(tn_dtype dtype, int64_t width, int64_t longest, mix kind) {
    enum { COUNT = 20, COLUMNS = 9 };
    test_value sizes[COUNT];
    int64_t offsets[COUNT + 1] = {0};
    for (int i = 0; i < COUNT; i++) {
        const int64_t length = i == 7 ? longest : test_random_between(0, i % 4 ? 6 : 70);
        sizes[i] = (test_value){(long double)length, 0};
        offsets[i + 1] = offsets[i] + length;
    }
    const tn_array *lengths = test_array(sizes, TN_DIMS(COUNT), TN_INT64, TEST_ROW_MAJOR);
    const tn_array *x = random_rows(offsets[COUNT], width, dtype, kind);
    const tn_array *matrices =
        test_random(TN_DIMS(COUNT, width, COLUMNS), dtype, test_random_layout(), TEST_FINITE);
    const int end = is_complex(dtype) ? COMPLEX_SEGMENT_FUNCTIONS : SEGMENT_FUNCTIONS;
    for (int which = 0; which < end; which++) {
        test_use_threads((int)test_random_between(1, 3));
        const tn_array *all = apply_to_segments(which, lengths, x, matrices);
        const bool by_rows = which >= 3 && which <= 5;
        for (int i = 0; i < COUNT; i++) {
            test_case("function %d, mix %d, %s, segment %d of %d rows of %d", which, kind,
                      tn_dtype_name(dtype), i, (int)sizes[i].re, (int)width);
            const tn_array *alone = apply_to_segments(which, rows_of(lengths, i, i + 1),
                                                      request(x, offsets[i], offsets[i + 1]),
                                                      rows_of(matrices, i, i + 1));
            assert_same_numbers("a segment", alone,
                                by_rows ? rows_of(all, offsets[i], offsets[i + 1])
                                        : rows_of(all, i, i + 1));
        }
    }
    test_clear();
}

CPU_TEST(a_segment_has_the_same_bits_alone_and_among_others) {
    static const int64_t shapes[][2] = {{1, 9}, {1, 20000}, {3, 3000}, {40, 500}};
    FOR_EACH_DTYPE (dtype, FLOATING) {
        for (int i = 0; i < TEST_COUNT(shapes); i++)
            check_segments(dtype, shapes[i][0], shapes[i][1], ORDINARY);
        check_segments(dtype, 1, 100, SPECIAL);
        check_segments(dtype, 1, 100, ZEROS);
    }
}
