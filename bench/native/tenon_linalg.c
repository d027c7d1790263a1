/* Tenon's linear algebra from C, through the shared library. Each call makes new arrays. */
#include "contestant.h"

#include <tenon.h>

#include <string.h>

enum { MOST_RESULTS = 3 };
typedef enum { SOLVE, INV, DET, CHOLESKY, QR, EIGH, SVD, FUNCTIONS } function;
static const char *const names[FUNCTIONS] = {"solve", "inv",  "det", "cholesky",
                                             "qr",    "eigh", "svd"};

static bool compute(function which, tn_array **r, const tn_array *a, const tn_array *b) {
    switch (which) {
    case SOLVE: r[0] = tn_linalg_solve(a, b, TN_LINALG_FAIL); break;
    case INV: r[0] = tn_linalg_inv(a, TN_LINALG_FAIL); break;
    case DET: r[0] = tn_linalg_det(a); break;
    case CHOLESKY: r[0] = tn_linalg_cholesky(a, false, TN_LINALG_FAIL); break;
    case QR: return tn_linalg_qr(&r[0], &r[1], a, TN_QR_REDUCED) == TN_OK;
    case EIGH: return tn_linalg_eigh(&r[0], &r[1], a, TN_LINALG_FAIL) == TN_OK;
    case SVD: return tn_linalg_svd(&r[0], &r[1], &r[2], a, true, TN_LINALG_FAIL) == TN_OK;
    default: break;
    }
    return r[0] != NULL;
}

static void release(tn_array **results) {
    for (int i = 0; i < MOST_RESULTS && results[i]; i++) {
        tn_release(results[i]);
        results[i] = NULL;
    }
}

/* Copies the results out, one after another. */
static bool hand_over(const compare_job *job, tn_array *const *results, size_t element_bytes) {
    size_t used = 0;
    for (int i = 0; i < MOST_RESULTS && results[i]; i++) {
        const size_t bytes = (size_t)tn_size(results[i]) * element_bytes;
        if (used + bytes > job->result_bytes ||
            tn_to_host((char *)job->result + used, bytes, results[i], TN_ROW_MAJOR) != TN_OK)
            return false;
        used += bytes;
    }
    return used == job->result_bytes;
}

double compare_run(const compare_job *job) {
    function which = SOLVE;
    while (which < FUNCTIONS && strcmp(names[which], job->operation) != 0) which++;
    const bool single = strcmp(job->dtype, "float32") == 0;
    const tn_dtype dtype = single ? TN_FLOAT32 : TN_FLOAT64;
    const int64_t n = job->inputs[0].columns, count = job->inputs[0].rows / n;
    const int64_t square[] = {count, n, n}, column[] = {count, n, 1};
    const int alone = count == 1;
    tn_array *a =
        tn_from_host(job->inputs[0].data, 3 - alone, square + alone, dtype, TN_ROW_MAJOR, tn_cpu());
    tn_array *b = tn_from_host(job->inputs[job->count - 1].data, 3 - 2 * alone, column + alone,
                               dtype, TN_ROW_MAJOR, tn_cpu());

    tn_array *results[MOST_RESULTS] = {0};
    bool done = true;
    const double start = compare_now();
    for (int64_t i = 0; done && i < job->repeats; i++) {
        release(results);
        done = compute(which, results, a, b);
    }
    const double seconds = compare_now() - start;
    if (done && job->result) done = hand_over(job, results, single ? 4 : 8);
    release(results);
    tn_release(a);
    tn_release(b);
    return done ? seconds : -1;
}

const char *compare_version(void) { return tn_version(); }
