/* cblas_?gemm on square matrices or batches of them, from the OpenBLAS that NumPy uses or the MKL
 * that PyTorch uses. Both have an interface with 64-bit integers, under names of their own. */
#include "contestant.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { ROW_MAJOR = 101, AS_IS = 111 };

static void *library;
static char prefix[32], suffix[32];

/* Loads a library whose cblas_sgemm is named `before`, "cblas_sgemm", `after`. */
__attribute__((visibility("default"))) int compare_open(const char *path, const char *before,
                                                        const char *after);

int compare_open(const char *path, const char *before, const char *after) {
    snprintf(prefix, sizeof prefix, "%s", before);
    snprintf(suffix, sizeof suffix, "%s", after);
    library = dlopen(path, RTLD_NOW);
    return library != NULL;
}

static void *find(char letter, const char *routine) {
    char name[128];
    snprintf(name, sizeof name, "%scblas_%c%s%s", prefix, letter, routine, suffix);
    return dlsym(library, name);
}

/* Defines a function that times the products. A batch takes one call where the library has a
 * routine for it. A complex routine takes its factors by address. */
#define TIME_PRODUCTS(name, letter, element_bytes, factor, one, zero)                              \
    static double name(const compare_job *job, char *c) {                                          \
        void (*single)(int, int, int, int64_t, int64_t, int64_t, factor, const void *, int64_t,    \
                       const void *, int64_t, factor, void *, int64_t);                            \
        void (*batch)(int, int, int, int64_t, int64_t, int64_t, factor, const void *, int64_t,     \
                      int64_t, const void *, int64_t, int64_t, factor, void *, int64_t, int64_t,   \
                      int64_t);                                                                    \
        *(void **)&single = find(letter, "gemm");                                                  \
        *(void **)&batch = find(letter, "gemm_batch_strided");                                     \
        if (!single) return -1;                                                                    \
        const char *a = job->inputs[0].data, *b = job->inputs[1].data;                             \
        const int64_t n = job->inputs[0].columns, count = job->inputs[0].rows / n;                 \
        const int64_t step = n * n * (element_bytes);                                              \
        double start = compare_now();                                                              \
        for (int64_t repeat = 0; repeat < job->repeats; repeat++) {                                \
            if (batch && count > 1)                                                                \
                batch(ROW_MAJOR, AS_IS, AS_IS, n, n, n, one, a, n, n *n, b, n, n *n, zero, c, n,   \
                      n *n, count);                                                                \
            else                                                                                   \
                for (int64_t at = 0; at < count * step; at += step)                                \
                    single(ROW_MAJOR, AS_IS, AS_IS, n, n, n, one, a + at, n, b + at, n, zero,      \
                           c + at, n);                                                             \
        }                                                                                          \
        return compare_now() - start;                                                              \
    }

static const float complex_one[] = {1, 0}, complex_zero[] = {0, 0};

TIME_PRODUCTS(time_float32, 's', 4, float, 1, 0)
TIME_PRODUCTS(time_float64, 'd', 8, double, 1, 0)
TIME_PRODUCTS(time_complex64, 'c', 8, const float *, complex_one, complex_zero)

double compare_run(const compare_job *job) {
    char *c = job->out;
    double seconds = strcmp(job->dtype, "float32") == 0   ? time_float32(job, c)
                     : strcmp(job->dtype, "float64") == 0 ? time_float64(job, c)
                                                          : time_complex64(job, c);
    if (job->result) memcpy(job->result, c, job->result_bytes);
    return seconds;
}

/* NumPy's and PyTorch's versions name these libraries'. */
const char *compare_version(void) { return ""; }
