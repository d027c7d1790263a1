/* The workload of linear algebra: each main function on one matrix and on batches. */
#include "bench/bench.h"

#include <math.h>
#include <stdlib.h>

typedef enum { SOLVE, INV, DET, CHOLESKY, QR, EIGH, SVD, FUNCTIONS } function;
static const char *const names[FUNCTIONS] = {"solve", "inv",  "det", "cholesky",
                                             "qr",    "eigh", "svd"};

enum { MOST_RESULTS = 3 };
/* The matrices are near the identity, so a product of factors errs by a few n eps. */
static const double tolerance = 1e-4;

typedef struct {
    bench *b;
    function function;
    int64_t count, n;
    float *values, *found[MOST_RESULTS]; /* each has room for all the matrices */
    tn_array *a, *ones, *results[MOST_RESULTS];
} job;

static void drop_results(job *j) {
    for (int i = 0; i < MOST_RESULTS; i++) {
        tn_release(j->results[i]);
        j->results[i] = NULL;
    }
}

static tn_status call(job *j) {
    tn_array **r = j->results;
    drop_results(j);
    switch (j->function) {
    case SOLVE: r[0] = tn_linalg_solve(j->a, j->ones, TN_LINALG_NAN); break;
    case INV: r[0] = tn_linalg_inv(j->a, TN_LINALG_NAN); break;
    case DET: r[0] = tn_linalg_det(j->a); break;
    case CHOLESKY: r[0] = tn_linalg_cholesky(j->a, false, TN_LINALG_NAN); break;
    case QR: return tn_linalg_qr(&r[0], &r[1], j->a, TN_QR_REDUCED);
    case EIGH: return tn_linalg_eigh(&r[1], &r[0], j->a, TN_LINALG_NAN);
    default: return tn_linalg_svd(&r[0], &r[1], &r[2], j->a, true, TN_LINALG_NAN);
    }
    return r[0] ? TN_OK : tn_error_code();
}

static tn_status repeat(void *context, int64_t repeats) {
    job *j = context;
    tn_status status = TN_OK;
    while (repeats-- && !status) status = bench_finish(j->b->device, call(j));
    return status;
}

/* Element (row, column) of a product of the results that is known: ones for a solve, the identity
 * for an inverse, and otherwise the matrix itself. */
static double product(const job *j, int64_t matrix, int64_t row, int64_t column) {
    const int64_t n = j->n, start = matrix * n * n;
    const float *a = j->values + start, *first = j->found[0] + start;
    const float *diagonal = j->found[1] + matrix * n;
    double sum = 0;
    for (int64_t k = 0; k < n; k++) {
        const int64_t left = row * n + k, right = k * n + column, transposed = column * n + k;
        switch (j->function) {
        case SOLVE: sum += a[left] * j->found[0][matrix * n + k]; break;
        case INV: sum += a[left] * first[right]; break;
        case CHOLESKY: sum += first[left] * first[transposed]; break;
        case QR: sum += first[left] * j->found[1][start + right]; break;
        case EIGH: sum += first[left] * diagonal[k] * first[transposed]; break;
        default: sum += first[left] * diagonal[k] * j->found[2][start + right]; break;
        }
    }
    return sum;
}

/* Eliminates in a copy, without pivoting, which a positive definite matrix does not need. */
static double determinant(const job *j, int64_t matrix) {
    const int64_t n = j->n;
    float *a = j->found[1];
    for (int64_t i = 0; i < n * n; i++) a[i] = j->values[matrix * n * n + i];
    double result = 1;
    for (int64_t k = 0; k < n; k++) {
        result *= a[k * n + k];
        for (int64_t row = k + 1; row < n; row++)
            for (int64_t column = k + 1; column < n; column++)
                a[row * n + column] -= a[row * n + k] / a[k * n + k] * a[k * n + column];
    }
    return result;
}

static bool is_right(const job *j, int64_t matrix) {
    if (j->function == DET)
        return fabs(j->found[0][matrix] / determinant(j, matrix) - 1) <= tolerance;
    bool right = true;
    for (int64_t row = 0; row < j->n; row++)
        for (int64_t column = 0; column < j->n; column++) {
            double expected = j->values[(matrix * j->n + row) * j->n + column];
            if (j->function == SOLVE || j->function == INV)
                expected = j->function == SOLVE || row == column;
            right &= fabs(product(j, matrix, row, column) - expected) <= tolerance;
        }
    return right;
}

static bool check(job *j) {
    if (repeat(j, 1)) return false;
    for (int i = 0; i < MOST_RESULTS && j->results[i]; i++) {
        const size_t bytes = (size_t)tn_size(j->results[i]) * sizeof(float);
        if (tn_to_host(j->found[i], bytes, j->results[i], TN_ROW_MAJOR)) return false;
    }
    bool right = true;
    for (int64_t matrix = 0; matrix < j->count; matrix++) right &= is_right(j, matrix);
    return bench_check(j->b, right, names[j->function]);
}

static bool run_row(job *j) {
    bench *b = j->b;
    const int64_t before = tn_device_counter(b->device, TN_COUNTER_LAUNCHES);
    if (!check(j)) return false;
    const int64_t launches = tn_device_counter(b->device, TN_COUNTER_LAUNCHES) - before;
    const double seconds = bench_time_warm(b, repeat, j), each = seconds * 1e9 / (double)j->count;
    if (isnan(seconds)) return false;
    bench_row(b, (bench_cell[]){{.words = names[j->function]},
                                {.number = (double)j->count},
                                {.number = (double)j->n},
                                {.number = seconds * 1e6},
                                {.number = each},
                                {.number = b->device == tn_cpu() ? NAN : (double)launches}});
    char work[64];
    snprintf(work, sizeof work, "inverses of %d matrices of %dx%d", (int)j->count, (int)j->n,
             (int)j->n);
    if (j->function == INV) bench_highlight(b, work, seconds, "%.1f ns a matrix", each);
    return true;
}

/* Symmetric matrices whose diagonal dominates. */
static void fill(const job *j) {
    const int64_t n = j->n;
    for (float *a = j->values; a < j->values + j->count * n * n; a += n * n)
        for (int64_t row = 0; row < n; row++)
            for (int64_t column = 0; column <= row; column++) {
                const float noise = (float)(bench_random(j->b, 1000) - 500) / (float)(1000 * n);
                a[row * n + column] = a[column * n + row] = noise + (float)(row == column);
            }
}

static bool run_size(bench *b, int64_t count, int64_t n) {
    const size_t elements = (size_t)(count * n * n);
    job j = {.b = b, .count = count, .n = n};
    j.values = bench_allocate(b, (1 + MOST_RESULTS) * elements, sizeof(float));
    if (!j.values) return false;
    for (size_t i = 0; i < MOST_RESULTS; i++) j.found[i] = j.values + (1 + i) * elements;
    fill(&j);
    j.a = tn_from_host(j.values, TN_DIMS(count, n, n), TN_FLOAT32, TN_ROW_MAJOR, b->device);
    j.ones = tn_ones(TN_DIMS(count, n, 1), TN_FLOAT32, b->device);
    bool done = true;
    /* On a GPU the first two share a kernel, and each other waits for its own to compile. */
    const function last = b->quick ? INV : SVD;
    for (j.function = SOLVE; j.function <= last && done; j.function++) done = run_row(&j);
    drop_results(&j);
    tn_release(j.a);
    tn_release(j.ones);
    free(j.values);
    return done;
}

bool bench_linalg(bench *b) {
    static const bench_column columns[] = {{"function", "function", 8, BENCH_WORDS},
                                           {"matrices", "matrices", 8, 0},
                                           {"size", "size", 4, 0},
                                           {"microseconds", "time us", 10, 2},
                                           {"nanoseconds_each", "ns a matrix", 12, 1},
                                           {"launches", "launches", 8, 0}};
    bench_table(b, CLI_COUNT(columns), columns);
    if (b->quick) return run_size(b, 10000, 4);
    return run_size(b, 1, 6) && run_size(b, 10000, 4) && run_size(b, 2000, 8) &&
           run_size(b, 100, 32) && run_size(b, 1, 256);
}
