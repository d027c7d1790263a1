/* main_kernels [NUMBER]: runs one of the computations below on CUDA, or lists them all for `check`.
 * To hold another kernel to the same rules, add a row. */
#include "tenon.h"

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 128 };

static tn_scope *scope;
static tn_device *device;

#define HOLD(...) tn_defer(scope, __VA_ARGS__)

/* Zeros, which come from the host so that no kernel makes them. */
static tn_array *matrix(int64_t rows, int64_t columns, tn_dtype dtype) {
    return HOLD(tn_to_device(HOLD(tn_zeros(TN_DIMS(rows, columns), dtype, tn_cpu())), device));
}

static tn_array *square(tn_dtype dtype) { return matrix(SIDE, SIDE, dtype); }
static tn_array *turned(tn_dtype dtype) { return HOLD(tn_matrix_transpose(square(dtype))); }

static tn_array *add(tn_dtype dtype) { return tn_add(square(dtype), square(dtype)); }
static tn_array *negate(tn_dtype dtype) { return tn_negative(square(dtype)); }
static tn_array *exponential(tn_dtype dtype) { return tn_exp(square(dtype)); }
static tn_array *transpose(tn_dtype dtype) { return tn_copy(turned(dtype), TN_ROW_MAJOR); }
static tn_array *row_sums(tn_dtype dtype) { return tn_sum(square(dtype), TN_AXES(1), 0, false); }
static tn_array *column_sums(tn_dtype dtype) { return tn_sum(square(dtype), TN_AXES(0), 0, false); }
static tn_array *argmax(tn_dtype dtype) { return tn_argmax(square(dtype), 1, false); }
static tn_array *running(tn_dtype dtype) { return tn_cumulative_sum(square(dtype), 1, 0, false); }
static tn_array *join(tn_dtype dtype) {
    return tn_concat(TN_ARRAYS(square(dtype), square(dtype)), 0);
}
static tn_array *join_mixed(tn_dtype dtype) {
    return tn_concat(TN_ARRAYS(square(TN_FLOAT32), square(dtype)), 0);
}
static tn_array *join_turned(tn_dtype dtype) {
    return tn_concat(TN_ARRAYS(square(dtype), square(dtype), turned(dtype)), 0);
}
static tn_array *sort(tn_dtype dtype) { return tn_sort(square(dtype), 1, false, true); }
static tn_array *sort_long(tn_dtype dtype) {
    return tn_sort(matrix(1, SIDE * SIDE, dtype), 1, false, true);
}
static tn_array *product(tn_dtype dtype) {
    return tn_matmul(matrix(2 * SIDE, 8, dtype), matrix(8, 2 * SIDE, dtype));
}

static tn_array *softmax(tn_dtype dtype) { return tn_softmax(square(dtype), 1); }
static tn_array *long_softmax(tn_dtype dtype) {
    return tn_softmax(matrix(1, SIDE * SIDE, dtype), 1);
}
static tn_array *column_softmax(tn_dtype dtype) { return tn_softmax(square(dtype), 0); }
static tn_array *top(tn_dtype dtype) {
    tn_array *values = NULL;
    return tn_top_k(&values, NULL, matrix(1, SIDE * SIDE, dtype), 10, 1, true) ? NULL : values;
}

/* One segment of all of x, which is summed, or multiplied by the weights if there are any. */
static tn_array *as_segment(const tn_array *x, const tn_array *weights) {
    const tn_array *lengths =
        HOLD(tn_from_host(tn_shape(x), TN_DIMS(1), TN_INT64, TN_ROW_MAJOR, tn_cpu()));
    tn_segments *segments = tn_segments_new(lengths, device);
    tn_array *result =
        weights ? tn_segments_matmul(segments, x, weights) : tn_segments_sum(segments, x, 0);
    tn_segments_release(segments);
    return result;
}
static tn_array *segment_sum(tn_dtype dtype) { return as_segment(square(dtype), NULL); }
static tn_array *grouped(tn_dtype dtype) {
    return as_segment(matrix(2 * SIDE, 8, dtype),
                      HOLD(tn_expand_dims(matrix(8, 2 * SIDE, dtype), TN_AXES(0))));
}

static tn_array *batch(int64_t n, tn_dtype dtype) {
    return HOLD(tn_reshape(matrix(4 * SIDE * n, n, dtype), TN_DIMS(-1, n, n)));
}
static tn_array *inverses(tn_dtype dtype) { return tn_linalg_inv(batch(4, dtype), TN_LINALG_NAN); }
static tn_array *solves(tn_dtype dtype) {
    return tn_linalg_solve(batch(6, dtype), batch(6, dtype), TN_LINALG_NAN);
}
static tn_array *factors(tn_dtype dtype) {
    return tn_linalg_cholesky(batch(6, dtype), false, TN_LINALG_NAN);
}
static tn_array *eigenvectors(tn_dtype dtype) {
    tn_array *values, *vectors;
    if (tn_linalg_eigh(&values, &vectors, batch(3, dtype), TN_LINALG_NAN)) return NULL;
    tn_release(values);
    return vectors;
}
static tn_array *singular_vectors(tn_dtype dtype) {
    tn_array *u, *s, *vh;
    if (tn_linalg_svd(&u, &s, &vh, batch(4, dtype), false, TN_LINALG_NAN)) return NULL;
    tn_release(s);
    tn_release(vh);
    return u;
}
static tn_array *inverse_16(tn_dtype dtype) {
    return tn_linalg_inv(matrix(16, 16, dtype), TN_LINALG_NAN);
}

static tn_array *transforms(tn_dtype dtype) {
    return tn_fft_fft(square(dtype), TN_DEFAULT_LENGTH, 1, TN_FFT_BACKWARD);
}
static tn_array *real_transforms(tn_dtype dtype) {
    return tn_fft_rfft(square(dtype), 400, 1, TN_FFT_BACKWARD);
}

/* Regular expressions for instructions. A piece's address comes from a table, so it is generic. */
#define PACKS "LDG\\.E\\.128"
#define PIECE_PACKS "LDG?\\.E\\.128"
#define LOCAL_PACKS "LDS\\.128"

static const struct {
    const char *name, *entry;
    tn_array *(*compute)(tn_dtype dtype);
    tn_dtype dtype;
    /* Besides having no stack, the code must have the first and not the second. Either may be NULL.
     */
    const char *needed, *banned;
} rows[] = {
    {"add", "map", add, TN_FLOAT32, PACKS, NULL},
    {"add", "map", add, TN_FLOAT16, PACKS, NULL},
    {"exp", "map", exponential, TN_FLOAT32, PACKS, NULL},
    /* A subtraction would lose the sign of a NaN. */
    {"negative", "map", negate, TN_FLOAT32, PACKS, "FADD"},
    {"transpose", "map_tiles", transpose, TN_FLOAT32, NULL, NULL},
    {"row_sums", "rows", row_sums, TN_FLOAT32, PACKS, NULL},
    {"column_sums", "reduce", column_sums, TN_FLOAT32, PACKS, NULL},
    {"argmax", "reduce", argmax, TN_FLOAT32, PACKS, NULL},
    {"cumulative_sum", "scan", running, TN_FLOAT32, PACKS, NULL},
    {"concat", "pieces", join, TN_FLOAT32, PIECE_PACKS, NULL},
    {"concat", "pieces", join, TN_FLOAT16, PIECE_PACKS, NULL},
    {"concat", "pieces", join, TN_INT8, PIECE_PACKS, NULL},
    {"mixed_concat", "pieces", join_mixed, TN_FLOAT16, PIECE_PACKS, NULL},
    {"transposed_concat", "pieces", join_turned, TN_FLOAT32, PIECE_PACKS, NULL},
    {"sort", "sort", sort, TN_FLOAT32, NULL, NULL},
    {"long_sort", "radix", sort_long, TN_FLOAT16, NULL, NULL},
    {"matmul", "gemm_tiles", product, TN_FLOAT32, LOCAL_PACKS, NULL},
    {"softmax", "softmax", softmax, TN_FLOAT32, PACKS, NULL},
    {"softmax", "softmax", softmax, TN_BFLOAT16, PACKS, NULL},
    {"long_softmax", "softmax", long_softmax, TN_FLOAT32, PACKS, NULL},
    {"column_softmax", "segments_fold", column_softmax, TN_FLOAT32, NULL, NULL},
    {"segment_sum", "segments_fold", segment_sum, TN_FLOAT32, NULL, NULL},
    {"top_k", "top", top, TN_FLOAT32, NULL, NULL},
    {"segment_matmul", "grouped_tiles", grouped, TN_FLOAT32, LOCAL_PACKS, NULL},
    {"inv_4", "linalg_threads", inverses, TN_FLOAT32, PACKS, NULL},
    {"solve_6", "linalg_threads", solves, TN_FLOAT64, PACKS, NULL},
    {"cholesky_6", "linalg_threads", factors, TN_FLOAT32, PACKS, NULL},
    {"eigh_3", "linalg_threads", eigenvectors, TN_FLOAT32, NULL, NULL},
    {"svd_4", "linalg_threads", singular_vectors, TN_FLOAT32, PACKS, NULL},
    {"inv_16", "linalg_groups", inverse_16, TN_FLOAT32, "LDS", NULL},
    {"fft_128", "fft", transforms, TN_COMPLEX64, "STG\\.E\\.64", "D(ADD|MUL|FMA)"},
    {"fft_128", "fft", transforms, TN_COMPLEX128, PACKS, NULL},
    {"rfft_400", "fft", real_transforms, TN_FLOAT32, "STG\\.E\\.64", "D(ADD|MUL|FMA)"},
};

int main(int argc, char **argv) {
    const size_t count = sizeof rows / sizeof rows[0];
    if (argc < 2) {
        for (size_t i = 0; i < count; i++) {
            printf("%zu %s.%s %s %s %s\n", i, rows[i].name, tn_dtype_name(rows[i].dtype),
                   rows[i].entry, rows[i].needed ? rows[i].needed : "-",
                   rows[i].banned ? rows[i].banned : "-");
        }
        return EXIT_SUCCESS;
    }
    const size_t number = strtoul(argv[1], NULL, 10);
    if (number >= count) return EXIT_FAILURE;
    scope = tn_scope_new();
    device = tn_device_find("cuda");
    const bool done = device && HOLD(rows[number].compute(rows[number].dtype));
    if (!done) fprintf(stderr, "%s\n", tn_error_message());
    tn_scope_release(scope);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
