/* The stops of the tour. */
#include "tour.h"

enum { MOST_PIECES = 550 };

struct tour_visit {
    tn_scope *scope;
    tn_device *device;
    tn_dtype dtype;
    int64_t side;
};

#define HOLD(...) tn_defer(v->scope, __VA_ARGS__)

/* Values from 0 to range - 1, which depend on the shape too. */
static tn_array *numbers(const tour_visit *v, int64_t rows, int64_t columns, int range,
                         tn_dtype dtype) {
    tn_array *x = HOLD(tn_empty(TN_DIMS(rows, columns), TN_INT64, TN_ROW_MAJOR, tn_cpu()));
    if (!x) return NULL;
    int64_t *data = tn_data(x);
    for (int64_t i = 0; i < rows * columns; i++) {
        data[i] = (int64_t)(((uint64_t)(i + rows) * 0x9E3779B97F4A7C15U >> 40) % (uint64_t)range);
    }
    return HOLD(tn_to_device(HOLD(tn_astype(x, dtype)), v->device));
}

static tn_array *matrix(const tour_visit *v, int64_t rows, int64_t columns) {
    return numbers(v, rows, columns, 3, v->dtype);
}

static tn_array *square(const tour_visit *v) { return matrix(v, v->side, v->side + 4); }

/* Long enough to be cut into parts, and not a whole number of packs. */
static tn_array *line(const tour_visit *v) {
    return HOLD(tn_select(matrix(v, 1, 4 * v->side * v->side + 3), 0, 0));
}

static tn_array *add(const tour_visit *v) { return tn_add(line(v), line(v)); }

static tn_array *broadcast(const tour_visit *v) {
    return tn_multiply(HOLD(tn_flip(square(v), TN_AXES(0))), numbers(v, v->side, 1, 2, TN_BOOL));
}

static tn_array *transpose(const tour_visit *v) {
    return tn_copy(HOLD(tn_matrix_transpose(square(v))), TN_ROW_MAJOR);
}

static tn_array *triangle(const tour_visit *v) { return tn_tril(square(v), 1); }

static tn_array *uniform(const tour_visit *v) {
    tn_rng rng = {.seed = 7};
    return tn_random_uniform(&rng, 0, 1, TN_DIMS(v->side, v->side), v->dtype, v->device);
}

static tn_array *total(const tour_visit *v) { return tn_sum(line(v), TN_ALL_AXES, 0, false); }
static tn_array *column_sums(const tour_visit *v) {
    return tn_sum(square(v), TN_AXES(0), 0, false);
}
static tn_array *row_argmax(const tour_visit *v) { return tn_argmax(square(v), 1, false); }
static tn_array *dot(const tour_visit *v) { return tn_vecdot(square(v), square(v), 1); }
static tn_array *running(const tour_visit *v) { return tn_cumulative_sum(line(v), 0, 0, false); }
static tn_array *down(const tour_visit *v) { return tn_cumulative_sum(square(v), 0, 0, true); }

static tn_array *positions(const tour_visit *v) {
    tn_array *found = NULL;
    return tn_nonzero(&found, line(v)) ? NULL : found;
}

/* Pieces with extents of 1 to 3 along the axis. Rows are views of one upload. */
static tn_array *join(const tour_visit *v, int64_t count, int64_t other, int axis) {
    tn_array *pieces[MOST_PIECES];
    const tn_array *rows = matrix(v, count + 3, other);
    for (int64_t i = 0; i < count; i++) {
        const int64_t extent = 1 + i % 3;
        pieces[i] = axis ? matrix(v, other, extent) : HOLD(tn_slice(rows, 0, i, i + extent, 1));
    }
    return tn_concat((size_t)count, pieces, axis);
}

static tn_array *join_rows(const tour_visit *v) {
    return join(v, v->side > TOUR_SMALL ? MOST_PIECES : 20, 5, 0);
}
static tn_array *join_columns(const tour_visit *v) { return join(v, 24, 2 * v->side, 1); }

static tn_array *join_mixed(const tour_visit *v) {
    const tn_array *turned =
        HOLD(tn_matrix_transpose(numbers(v, v->side + 4, v->side, 2, TN_BOOL)));
    return tn_concat(TN_ARRAYS(square(v), turned), 1);
}

static tn_array *split(const tour_visit *v) {
    tn_array *left = matrix(v, v->side, 3), *right = matrix(v, v->side, v->side + 1);
    tn_joint *joint = tn_joint_new(TN_ARRAYS(left, right), 1);
    const tn_status status = tn_joint_write(joint, square(v));
    tn_joint_release(joint);
    return status ? NULL : tn_retain(right);
}

static tn_array *pad(const tour_visit *v) {
    return tn_stack_padded(TN_ARRAYS(square(v), matrix(v, 2, 3), matrix(v, v->side, 1)), tn_none());
}

static tn_array *take(const tour_visit *v) {
    const tn_array *rows = HOLD(tn_select(numbers(v, 1, v->side, (int)v->side, TN_INT64), 0, 0));
    return tn_take(square(v), rows, 0);
}

/* No index repeats, since the writes would race. */
static tn_array *put(const tour_visit *v) {
    tn_array *x = square(v);
    const int64_t rows[] = {5, 0, -1};
    const tn_index index = {TN_INDEX_ARRAY, .array = HOLD(tn_from_host(rows, TN_DIMS(3), TN_INT64,
                                                                       TN_ROW_MAJOR, v->device))};
    return tn_setitem(x, 1, &index, matrix(v, 3, v->side + 4)) ? NULL : tn_retain(x);
}

/* At the large side it has several tiles, which are merged. */
static tn_array *order(const tour_visit *v) {
    return tn_argsort(numbers(v, 1, v->side * v->side / 2, 50, v->dtype), 1, true, true);
}

/* Elements of one byte are sorted by their digits from two tiles on, and those of two from five. */
static tn_array *order_bytes(const tour_visit *v) {
    const int64_t length = (v->side > TOUR_SMALL ? 4100 : 1100) + v->side;
    return tn_sort(numbers(v, 1, length, 100, v->dtype), 1, false, true);
}

static tn_array *search(const tour_visit *v) {
    const tn_array *sorted = HOLD(tn_sort(numbers(v, 1, v->side, 5, v->dtype), 1, false, true));
    return tn_searchsorted(HOLD(tn_select(sorted, 0, 0)), square(v), TN_SIDE_RIGHT, tn_none());
}

static tn_array *product(const tour_visit *v) {
    return tn_gemm(2, matrix(v, 19, v->side), TN_TRANSPOSED, matrix(v, 19, v->side + 4), TN_AS_IS,
                   1, square(v));
}

static tn_array *matrix_vector(const tour_visit *v) {
    return tn_matmul(square(v), matrix(v, v->side + 4, 1));
}

/* The depth is cut into segments, of dot products and at the large side of a tile. */
static tn_array *deep_product(const tour_visit *v) {
    const int64_t depth = 2100, side = v->side > TOUR_SMALL ? 9 : 2;
    return tn_matmul(numbers(v, side - 1, depth, 2, v->dtype),
                     numbers(v, depth, side, 2, v->dtype));
}

/* ---- Segments */

typedef tn_array *segment_routine(const tour_visit *v, const tn_segments *s, const tn_array *x);

/* Runs a routine on segments of up to two rows, and one that is long enough to be cut into parts.
 */
static tn_array *ragged(const tour_visit *v, segment_routine *run, int64_t width) {
    const int64_t count = 4 * v->side;
    tn_array *lengths = HOLD(tn_empty(TN_DIMS(count), TN_INT64, TN_ROW_MAJOR, tn_cpu()));
    if (!lengths) return NULL;
    int64_t *data = tn_data(lengths);
    for (int64_t i = 0; i < count; i++) data[i] = i % 3;
    data[count / 2] = (v->side > TOUR_SMALL ? 64 / width : 15) * v->side + 3;
    tn_segments *segments = tn_segments_new(lengths, v->device);
    tn_array *result =
        segments ? run(v, segments, matrix(v, tn_segments_total(segments), width)) : NULL;
    tn_segments_release(segments);
    return result;
}

/* Lanes lie across the columns at the small side, and down the one at the large. */
static tn_array *uneven(const tour_visit *v, segment_routine *run) {
    return ragged(v, run, v->side > TOUR_SMALL ? 1 : 8);
}

/* Hides the last bits of numbers whose exact values are whole once they are scaled. */
static tn_array *rounded(const tour_visit *v, const tn_array *x, const tn_array *scale) {
    return tn_round(HOLD(tn_multiply(HOLD(tn_to_device(x, tn_cpu())), scale)));
}

static tn_array *argmax_of(const tour_visit *v, const tn_segments *s, const tn_array *x) {
    (void)v;
    return tn_segments_argmax(s, x);
}

static tn_array *running_of(const tour_visit *v, const tn_segments *s, const tn_array *x) {
    (void)v;
    return tn_segments_cumulative_sum(s, x, 0);
}

/* Each segment is constant, so its elements are one over its length. */
static tn_array *softmax_of(const tour_visit *v, const tn_segments *s, const tn_array *x) {
    if (!x) return NULL;
    const tn_array *level =
        HOLD(tn_segments_expand(s, matrix(v, tn_segments_count(s), tn_shape(x)[1])));
    const tn_array *lengths = HOLD(tn_segments_expand(s, HOLD(tn_segments_lengths(s))));
    const tn_array *scale = HOLD(tn_expand_dims(HOLD(tn_to_device(lengths, tn_cpu())), TN_AXES(1)));
    return rounded(v, HOLD(tn_segments_softmax(s, level)), scale);
}

static tn_array *sort_of(const tour_visit *v, const tn_segments *s, const tn_array *x) {
    return tn_segments_sort(s, HOLD(tn_select(x, 1, 0)), true);
}

static tn_array *pad_of(const tour_visit *v, const tn_segments *s, const tn_array *x) {
    (void)v;
    return tn_segments_pad(s, x, tn_none(), TN_SIDE_LEFT, 1, 3, TN_TRUNCATE_RIGHT);
}

static tn_array *segment_argmax(const tour_visit *v) { return uneven(v, argmax_of); }
static tn_array *segment_running(const tour_visit *v) { return uneven(v, running_of); }
static tn_array *segment_softmax(const tour_visit *v) { return uneven(v, softmax_of); }
static tn_array *segment_sort(const tour_visit *v) { return ragged(v, sort_of, 8); }
static tn_array *segment_pad(const tour_visit *v) { return uneven(v, pad_of); }

static tn_array *grouped(const tour_visit *v, int64_t n) {
    const int64_t lengths[] = {3, 0, v->side, 1};
    tn_segments *segments = tn_segments_new(
        HOLD(tn_from_host(lengths, TN_DIMS(4), TN_INT64, TN_ROW_MAJOR, tn_cpu())), v->device);
    const tn_array *weights = HOLD(tn_reshape(matrix(v, 19, 4 * n), TN_DIMS(4, 19, n)));
    tn_array *result = tn_segments_matmul(segments, matrix(v, v->side + 4, 19), weights);
    tn_segments_release(segments);
    return result;
}

static tn_array *grouped_product(const tour_visit *v) { return grouped(v, v->side); }
static tn_array *grouped_vectors(const tour_visit *v) { return grouped(v, 1); }

/* The other elements are too far below a row's greatest to count, and the result says which they
 * are. */
static tn_array *softmax(const tour_visit *v) {
    const tn_array *x = HOLD(tn_multiply(square(v), HOLD(tn_scalar_int(100))));
    const tn_array *logarithms = HOLD(tn_to_device(HOLD(tn_log_softmax(x, 1)), tn_cpu()));
    return tn_greater(logarithms, HOLD(tn_scalar_int(-50)));
}

static tn_array *scatter_add(const tour_visit *v) {
    tn_array *out = matrix(v, 3, v->side + 4);
    const tn_array *rows = HOLD(tn_select(numbers(v, 1, v->side, 3, TN_INT64), 0, 0));
    return tn_scatter_reduce_into(out, rows, square(v), TN_COMBINE_SUM, 0) ? NULL : tn_retain(out);
}

/* At the large side it takes two passes. */
static tn_array *top(const tour_visit *v) {
    tn_array *indices = NULL;
    return tn_top_k(NULL, &indices, numbers(v, 2, v->side * v->side / 2, 50, v->dtype), 3, 1, true)
               ? NULL
               : indices;
}

/* ---- Linear algebra. Each exact result is whole, and the CPU rounds to it. */

static tn_array *on_cpu(const tour_visit *v, const tn_array *x) {
    return HOLD(tn_to_device(x, tn_cpu()));
}

static tn_array *upload(const tour_visit *v, const tn_array *x) {
    return HOLD(tn_to_device(x, v->device));
}

static tn_array *whole(const tour_visit *v, const tn_array *x) {
    return tn_astype(HOLD(tn_round(HOLD(tn_real(on_cpu(v, x))))), TN_INT32);
}

/* Matrices on the CPU, in at least 32 bits, with `weight` added to their diagonals. */
static tn_array *batch(const tour_visit *v, int64_t count, int64_t m, int64_t n, int64_t weight) {
    const tour_visit host = {v->scope, tn_cpu(), v->dtype, v->side};
    const tn_dtype dtype = tn_dtype_size(v->dtype) < 4 ? TN_FLOAT32 : v->dtype;
    const tn_array *diagonal =
        HOLD(tn_multiply(HOLD(tn_eye(m, n, 0, dtype, tn_cpu())), HOLD(tn_scalar_int(weight))));
    return HOLD(tn_add(
        HOLD(tn_reshape(numbers(&host, count * m, n, 2, dtype), TN_DIMS(count, m, n))), diagonal));
}

/* Upside down, a matrix needs its rows exchanged. */
static tn_array *solve(const tour_visit *v, int64_t count, int64_t n, int64_t k) {
    const tn_array *a = HOLD(tn_flip(batch(v, count, n, n, n), TN_AXES(1)));
    const tn_array *b = HOLD(tn_matmul(a, batch(v, count, n, k, 3)));
    return whole(v, HOLD(tn_linalg_solve(upload(v, a), upload(v, b), TN_LINALG_FAIL)));
}

static tn_array *tiny_solves(const tour_visit *v) {
    return solve(v, v->side * v->side / 9 + 1, 3, 1);
}

/* Blocked, and at the large side with a right side that is cut into parts. */
static tn_array *one_solve(const tour_visit *v) {
    return solve(v, 1, 33, v->side > TOUR_SMALL ? 35 : 1);
}

static tn_array *determinants(const tour_visit *v) {
    const tn_array *a = HOLD(tn_flip(HOLD(tn_tril(batch(v, 2, 7, 7, 1), 0)), TN_AXES(1)));
    return whole(v, HOLD(tn_linalg_det(upload(v, a))));
}

/* left diagonal(weights) right, where the last is by default the adjoint of the first. */
static tn_array *recompose(const tour_visit *v, const tn_array *left, const tn_array *weights,
                           const tn_array *right) {
    left = on_cpu(v, left);
    right = right ? on_cpu(v, right) : HOLD(tn_conj(HOLD(tn_matrix_transpose(left))));
    if (weights)
        left = HOLD(tn_multiply(left, HOLD(tn_expand_dims(on_cpu(v, weights), TN_AXES(1)))));
    return whole(v, HOLD(tn_matmul(left, right)));
}

static tn_array *cholesky(const tour_visit *v) {
    const tn_array *a = upload(v, batch(v, 2, 7, 7, 7));
    return recompose(v, HOLD(tn_linalg_cholesky(a, false, TN_LINALG_FAIL)), NULL, NULL);
}

/* At the large side its workspace is too much for local memory. */
static tn_array *tall_qr(const tour_visit *v) {
    tn_array *q, *r;
    if (tn_linalg_qr(&q, &r, upload(v, batch(v, 1, 5 * v->side, 3, 0)), TN_QR_REDUCED)) return NULL;
    return recompose(v, HOLD(q), NULL, HOLD(r));
}

static tn_array *eigh(const tour_visit *v) {
    tn_array *values, *vectors;
    if (tn_linalg_eigh(&values, &vectors, upload(v, batch(v, 1, 5, 5, 0)), TN_LINALG_FAIL))
        return NULL;
    return recompose(v, HOLD(vectors), HOLD(values), NULL);
}

static tn_array *svd(const tour_visit *v) {
    tn_array *u, *s, *vh;
    if (tn_linalg_svd(&u, &s, &vh, upload(v, batch(v, 1, 4, 5, 0)), false, TN_LINALG_FAIL))
        return NULL;
    return recompose(v, HOLD(u), HOLD(s), HOLD(vh));
}

/* ---- Fourier transforms, there and back, so that the exact result is whole again. */

static tn_array *there_and_back(const tour_visit *v, int64_t rows, int64_t n, int axis) {
    const tn_array *x = axis ? matrix(v, rows, n) : matrix(v, n, rows);
    if (tn_isdtype(v->dtype, TN_KIND_COMPLEX_FLOATING)) {
        const tn_array *spectrum = HOLD(tn_fft_fft(x, n, axis, TN_FFT_BACKWARD));
        return whole(v, HOLD(tn_fft_ifft(spectrum, n, axis, TN_FFT_BACKWARD)));
    }
    const tn_array *spectrum = HOLD(tn_fft_rfft(x, n, axis, TN_FFT_BACKWARD));
    return whole(v, HOLD(tn_fft_irfft(spectrum, n, axis, TN_FFT_BACKWARD)));
}

static tn_array *frames(const tour_visit *v) {
    return there_and_back(v, v->side * v->side / 60 + 1, 120, 1);
}

/* A prime length is convolved. */
static tn_array *prime_columns(const tour_visit *v) {
    return there_and_back(v, v->side / 2, 61, 0);
}

/* At the large side it takes two passes. */
static tn_array *long_transform(const tour_visit *v) {
    return there_and_back(v, 1, v->side > TOUR_SMALL ? 4096 : 7 * 11 * 13, 1);
}

enum { FLOATING = TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING };
enum { REAL = TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING, ALL = TN_KIND_BOOL | TN_KIND_NUMERIC };

const tour_stop tour_stops[] = {
    {"add", TN_KIND_NUMERIC, TN_FLOAT32, TN_FLOAT16, add},
    {"broadcast", TN_KIND_NUMERIC, TN_COMPLEX128, TN_INT8, broadcast},
    {"transpose", ALL, TN_INT16, TN_FLOAT32, transpose},
    {"triangle", ALL, TN_UINT8, TN_COMPLEX64, triangle},
    {"uniform", TN_KIND_REAL_FLOATING, TN_FLOAT64, TN_FLOAT32, uniform},
    {"total", TN_KIND_NUMERIC, TN_FLOAT32, TN_FLOAT32, total},
    {"column sums", TN_KIND_NUMERIC, TN_BFLOAT16, TN_INT32, column_sums},
    {"row argmax", REAL, TN_FLOAT32, TN_FLOAT64, row_argmax},
    {"dot", TN_KIND_NUMERIC, TN_FLOAT32, TN_COMPLEX64, dot},
    {"running sum", TN_KIND_NUMERIC, TN_FLOAT32, TN_FLOAT32, running},
    {"sums down", TN_KIND_NUMERIC, TN_FLOAT32, TN_UINT16, down},
    {"positions", ALL, TN_BOOL, TN_BOOL, positions},
    {"join rows", ALL, TN_INT8, TN_FLOAT32, join_rows},
    {"join columns", ALL, TN_FLOAT32, TN_FLOAT32, join_columns},
    {"join mixed", ALL, TN_INT64, TN_BFLOAT16, join_mixed},
    {"split", ALL, TN_FLOAT32, TN_COMPLEX128, split},
    {"pad", ALL, TN_UINT32, TN_INT8, pad},
    {"take", ALL, TN_UINT64, TN_FLOAT32, take},
    {"put", ALL, TN_FLOAT16, TN_FLOAT64, put},
    {"order", REAL, TN_INT8, TN_FLOAT32, order},
    {"order bytes", REAL, TN_UINT8, TN_FLOAT16, order_bytes},
    {"search", REAL, TN_FLOAT32, TN_INT64, search},
    {"product", TN_KIND_NUMERIC, TN_COMPLEX64, TN_FLOAT32, product},
    {"matrix by vector", ALL, TN_INT32, TN_FLOAT16, matrix_vector},
    {"deep product", ALL, TN_FLOAT32, TN_FLOAT32, deep_product},
    {"segment argmax", REAL, TN_FLOAT32, TN_FLOAT32, segment_argmax},
    {"segment running sum", TN_KIND_NUMERIC, TN_FLOAT32, TN_INT16, segment_running},
    {"segment softmax", TN_KIND_REAL_FLOATING, TN_FLOAT32, TN_FLOAT32, segment_softmax},
    {"segment sort", REAL, TN_FLOAT32, TN_UINT8, segment_sort},
    {"segment pad", ALL, TN_COMPLEX64, TN_FLOAT16, segment_pad},
    {"grouped product", TN_KIND_NUMERIC, TN_FLOAT32, TN_BFLOAT16, grouped_product},
    {"grouped vectors", TN_KIND_NUMERIC, TN_FLOAT32, TN_COMPLEX64, grouped_vectors},
    {"softmax", TN_KIND_REAL_FLOATING, TN_FLOAT32, TN_FLOAT16, softmax},
    {"scatter add", TN_KIND_NUMERIC, TN_FLOAT32, TN_FLOAT32, scatter_add},
    {"top", REAL, TN_FLOAT32, TN_FLOAT32, top},
    {"tiny solves", FLOATING, TN_FLOAT32, TN_FLOAT32, tiny_solves},
    {"one solve", FLOATING, TN_FLOAT32, TN_COMPLEX64, one_solve},
    {"determinants", FLOATING, TN_FLOAT32, TN_FLOAT32, determinants},
    {"cholesky", FLOATING, TN_FLOAT32, TN_FLOAT32, cholesky},
    {"tall qr", FLOATING, TN_FLOAT32, TN_COMPLEX128, tall_qr},
    {"eigh", FLOATING, TN_FLOAT32, TN_FLOAT32, eigh},
    {"svd", FLOATING, TN_FLOAT32, TN_FLOAT32, svd},
    {"frames", FLOATING, TN_FLOAT32, TN_FLOAT32, frames},
    {"prime columns", FLOATING, TN_FLOAT32, TN_COMPLEX64, prime_columns},
    {"long transform", FLOATING, TN_COMPLEX64, TN_COMPLEX128, long_transform},
    {0},
};

tn_array *tour_run(const tour_stop *stop, tn_device *device, tn_dtype dtype, int64_t side) {
    const tour_visit visit = {tn_scope_new(), device, dtype, side}, *v = &visit;
    tn_array *result = tn_to_device(HOLD(stop->compute(v)), tn_cpu());
    tn_scope_release(visit.scope);
    return result;
}
