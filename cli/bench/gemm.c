/* The GEMM workload, with and without the upload of the operands and the download of the result. */
#include "bench/bench.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* With whole numbers this small, every partial sum is exact in float32. */
enum { MAX_VALUE = 10, ALPHA = 2, BETA = 3 };
enum { A, B, C, RESULT, MATRICES };

typedef struct {
    bench *b;
    int64_t n;
    tn_dtype dtype;
    tn_operand op_a, op_b;
    int parts; /* of one element */
    bool single;
    size_t bytes; /* of one matrix */
    char *host;   /* all the matrices */
    tn_array *arrays[MATRICES];
} product;

static void *host_matrix(const product *p, int matrix) {
    return p->host + (size_t)matrix * p->bytes;
}

static double part_at(const product *p, int matrix, int64_t index) {
    const void *values = host_matrix(p, matrix);
    return p->single ? ((const float *)values)[index] : ((const double *)values)[index];
}

/* y = op(matrix) x */
static void apply(double complex *y, const product *p, int matrix, tn_operand op,
                  const double complex *x) {
    for (int64_t i = 0; i < p->n; i++) y[i] = 0;
    for (int64_t i = 0, index = 0; i < p->n; i++)
        for (int64_t j = 0; j < p->n; j++, index += p->parts) {
            double complex value = part_at(p, matrix, index);
            if (p->parts == 2) value += I * part_at(p, matrix, index + 1);
            y[op == TN_AS_IS ? i : j] += value * x[op == TN_AS_IS ? j : i];
        }
}

/* Multiplies both sides by a random vector, which finds a wrong element in quadratic time. */
static bool check(const product *p) {
    double complex *x = bench_allocate(p->b, 4 * (size_t)p->n, sizeof *x);
    if (!x) return false;
    double complex *left = x + p->n, *ab = left + p->n, *c = ab + p->n;
    for (int64_t i = 0; i < p->n; i++) x[i] = (double)bench_random(p->b, 1000);
    apply(left, p, B, p->op_b, x);
    apply(ab, p, A, p->op_a, left);
    apply(c, p, C, TN_AS_IS, x);
    apply(left, p, RESULT, TN_AS_IS, x);
    bool right = true;
    for (int64_t i = 0; i < p->n; i++) right &= left[i] == ALPHA * ab[i] + BETA * c[i];
    free(x);
    return bench_check(p->b, right, "gemm");
}

static tn_status multiply(void *context, int64_t repeats) {
    const product *p = context;
    tn_array *const *m = p->arrays;
    tn_status status = TN_OK;
    while (repeats-- && !status)
        status = tn_gemm_into(m[RESULT], ALPHA, m[A], p->op_a, m[B], p->op_b, BETA, m[C]);
    return status;
}

static tn_status round_trip(void *context, int64_t repeats) {
    product *p = context;
    tn_status status = TN_OK;
    while (repeats-- && !status) {
        for (int m = A; m <= C; m++) {
            tn_release(p->arrays[m]);
            p->arrays[m] = tn_from_host(host_matrix(p, m), TN_DIMS(p->n, p->n), p->dtype,
                                        TN_ROW_MAJOR, p->b->device);
        }
        status = multiply(p, 1);
        if (!status)
            status = tn_to_host(host_matrix(p, RESULT), p->bytes, p->arrays[RESULT], TN_ROW_MAJOR);
    }
    return status;
}

static bool run_row(product *p) {
    if (round_trip(p, 1) || !check(p)) return false;
    double alone = bench_time_warm(p->b, multiply, p), moved = bench_time_warm(p->b, round_trip, p);
    if (isnan(alone + moved)) return false;
    double gigaflop = 2e-9 * p->parts * p->parts * pow((double)p->n, 3);
    const char ops[] = {"NT"[p->op_a], "NT"[p->op_b], '\0'};
    bench_row(p->b, (bench_cell[]){{.words = tn_dtype_name(p->dtype)},
                                   {.words = ops},
                                   {.number = (double)p->n},
                                   {.number = alone * 1e3},
                                   {.number = gigaflop / alone},
                                   {.number = moved * 1e3},
                                   {.number = gigaflop / moved}});
    char work[64];
    snprintf(work, sizeof work, "%dx%d, %s", (int)p->n, (int)p->n, tn_dtype_name(p->dtype));
    if (p->op_a == TN_AS_IS && p->op_b == TN_AS_IS)
        bench_highlight(p->b, work, alone, "%.0f GFLOP/s", gigaflop / alone);
    return true;
}

static bool run_size(bench *b, tn_dtype dtype, int64_t n) {
    product p = {.b = b, .n = n, .dtype = dtype};
    p.parts = tn_isdtype(dtype, TN_KIND_COMPLEX_FLOATING) ? 2 : 1;
    p.single = dtype == TN_FLOAT32 || dtype == TN_COMPLEX64;
    p.bytes = (size_t)(n * n) * tn_dtype_size(dtype);
    p.host = bench_allocate(b, MATRICES, p.bytes);
    if (!p.host) return false;
    for (int64_t i = 0; i < RESULT * n * n * p.parts; i++) {
        int64_t value = bench_random(b, MAX_VALUE + 1) - 1;
        if (p.single)
            ((float *)host_matrix(&p, A))[i] = (float)value;
        else
            ((double *)host_matrix(&p, A))[i] = (double)value;
    }
    p.arrays[RESULT] = tn_empty(TN_DIMS(n, n), dtype, TN_ROW_MAJOR, b->device);
    bool done = true;
    for (p.op_a = TN_AS_IS; p.op_a <= TN_TRANSPOSED; p.op_a++)
        for (p.op_b = TN_AS_IS; p.op_b <= TN_TRANSPOSED && done; p.op_b++) done = run_row(&p);
    for (int m = A; m < MATRICES; m++) tn_release(p.arrays[m]);
    free(p.host);
    return done;
}

bool bench_gemm(bench *b) {
    static const tn_dtype dtypes[] = {TN_FLOAT32, TN_COMPLEX64, TN_FLOAT64, TN_COMPLEX128};
    static const bench_column columns[] = {{"dtype", "dtype", 10, BENCH_WORDS},
                                           {"ops", "ops", 3, BENCH_WORDS},
                                           {"size", "size", 5, 0},
                                           {"milliseconds", "time ms", 9, 3},
                                           {"gflops", "GFLOP/s", 8, 1},
                                           {"moved_milliseconds", "with transfers ms", 17, 3},
                                           {"moved_gflops", "GFLOP/s", 8, 1}};
    bench_table(b, CLI_COUNT(columns), columns);
    for (size_t i = 0; i < CLI_COUNT(dtypes); i++) {
        if (!tn_device_supports(b->device, dtypes[i])) {
            bench_note(b, "The device has no %s.", tn_dtype_name(dtypes[i]));
            continue;
        }
        if (!run_size(b, dtypes[i], 512) || (!b->quick && !run_size(b, dtypes[i], 1024)))
            return false;
    }
    return true;
}
