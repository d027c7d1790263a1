/* Tenon's own PLAN_EIG. Each matrix is one thread's, and is computed in double precision. */
#include "core/dtype.h"
#include "core/error.h"
#include "core/pool.h"
#include "cpu/linalg/schur.h"
#include "cpu/linalg/spectrum.h"
#include "cpu/runtime/threads.h"

/* A matrix takes about as long as a map of this many times (n + 4)^3 elements. */
enum { COST = 32 };

typedef struct {
    const plan_linalg *plan;
    char *scratch;
    int64_t bytes; /* for each thread */
} job;

/* In complex numbers: T, Z, the eigenvalues, the form's work, and its origins and scales. */
static int64_t numbers_for(int64_t n, bool vectors) { return (1 + vectors) * n * n + 4 * n; }

/* In place, in memory that has room for them. */
static void make_complex(void *numbers, int64_t count) {
    double *parts = numbers;
    for (int64_t i = count - 1; i >= 0; i--) parts[2 * i] = parts[i], parts[2 * i + 1] = 0;
}

static void read_eigenvalues(cpu_complex *values, const cpu_complex *t, int64_t n, bool real) {
    for (int64_t k = 0; k < n; k++) {
        const cpu_complex *block = t + k * n + k;
        values[k] = block[0];
        if (k == n - 1 || block[1] == 0) continue;
        const cpu_eigenvalue_pair pair =
            cpu_eigenvalues_of_block(block[0], block[n], block[1], block[n + 1], real);
        values[k] = pair.first;
        values[++k] = pair.second;
    }
}

static bool solve(cpu_schur *form, cpu_complex *values, const plan_linalg *one) {
    const int64_t n = one->n;
    const bool real = !core_is_complex(one->dtype);
    if (!cpu_spectrum_load((cpu_columns){form->t, real ? TN_FLOAT64 : TN_COMPLEX128, n, n, n},
                           one) ||
        !(real ? cpu_schur_real(form) : cpu_schur_complex(form)))
        return false;
    if (real) make_complex(form->t, n * n);
    if (real && form->z) make_complex(form->z, n * n);
    read_eigenvalues(values, form->t, n, real);
    if (form->z) cpu_schur_vectors(form, values, real);
    double *parts = (double *)values;
    for (int64_t i = 0; i < 2 * n; i++) parts[i] = ldexp(parts[i], form->exponent);
    return true;
}

static void run_matrix(void *context, int64_t index, int worker) {
    const job *work = context;
    plan_linalg one;
    cpu_spectrum_select(&one, work->plan, index);
    const int64_t n = one.n;
    const bool vectors = one.out[1].data != NULL;
    cpu_complex *t = (cpu_complex *)(work->scratch + worker * work->bytes);
    cpu_complex *z = t + n * n, *values = vectors ? z + n * n : z;
    double *scales = (double *)(values + 3 * n);
    cpu_schur form = {n, t, vectors ? z : NULL, 0, (int64_t *)(scales + n), scales, values + n};
    const bool failed = !solve(&form, values, &one);
    for (cpu_complex *x = z; failed && x < values + n; x++)
        *x = __builtin_complex((double)NAN, (double)NAN);
    const tn_dtype dtype = core_complex_dtype(one.dtype);
    cpu_spectrum_store(&one.out[0], dtype, (cpu_columns){(char *)values, TN_COMPLEX128, n, 1, n});
    cpu_spectrum_store(&one.out[1], dtype, (cpu_columns){(char *)z, TN_COMPLEX128, n, n, n});
    cpu_spectrum_flag(&one, failed);
}

tn_status cpu_linalg_eig(const plan_linalg *plan) {
    const int64_t n = plan->n, count = plan->batch.size;
    const double side = (double)n + 4, cost = COST * side * side * side * (double)count;
    const int threads =
        (int)core_min(cpu_threads_for(cost < 0x1p62 ? (int64_t)cost : INT64_MAX), count);
    if (side * side * threads > 0x1p56)
        return core_fail(TN_ERROR_MEMORY, "eig: out of host memory");
    const int64_t bytes = numbers_for(n, plan->out[1].data) * (int64_t)sizeof(cpu_complex);
    job work = {plan, NULL, core_round_up(bytes, 2 * CORE_CACHE_LINE)};
    work.scratch = core_allocate((size_t)(work.bytes * threads));
    if (!work.scratch) return core_failed();
    cpu_share(threads, count, run_matrix, &work);
    core_free(work.scratch, (size_t)(work.bytes * threads));
    return TN_OK;
}
