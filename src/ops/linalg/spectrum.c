/* Eigenvalues and singular values. Each is one plan, which a GPU may leave to the CPU. */
#include "ops/linalg/spectrum.h"

#include "ops/linalg/failure.h"

/* The most elements of a matrix, or of a factor, that a GPU iterates on. One group of its threads
 * has a whole matrix, so beyond a small one the CPU is faster, transfers included. */
enum { MOST_ON_GPU = 1024 };

static bool suits_device(const ops_linalg *job, const ops_routine *routine) {
    if (core_on_host(job->device)) return true;
    const int64_t m = routine->a->rows, n = routine->a->columns, side = core_max(m, n);
    return routine->routine != PLAN_EIG && (routine->full ? side * side : m * n) <= MOST_ON_GPU;
}

static void run_and_check(ops_linalg *job, ops_routine *routine, const char *argument) {
    const ops_block failed = ops_linalg_flags(job);
    routine->failed = &failed;
    ops_step_routine(job, routine);
    routine->failed = NULL;
    ops_linalg_check(job, &failed, OPS_UNCONVERGED, argument, routine->a->array);
}

static CORE_NOINLINE void run_on_host(ops_linalg *job, ops_routine routine, const char *argument) {
    tn_device *device = job->device;
    job->device = &core_host;
    const ops_block a = ops_block_of(
        ops_linalg_hold(job, ops_copy(job->function, routine.a->array, job->dtype, &core_host)), 2);
    const ops_block *results[PLAN_LINALG_OUTPUTS];
    ops_block staged[PLAN_LINALG_OUTPUTS];
    for (int i = 0; i < PLAN_LINALG_OUTPUTS; i++) {
        const ops_block *out = results[i] = routine.out[i];
        if (!out || !out->array) continue;
        staged[i] = ops_linalg_new(job, NULL, out->array->dtype, out->array->ndim - out->batch_ndim,
                                   out->rows, out->columns);
        routine.out[i] = &staged[i];
    }
    routine.a = &a;
    run_and_check(job, &routine, argument);
    job->device = device;
    for (int i = 0; i < PLAN_LINALG_OUTPUTS; i++) {
        if (routine.out[i] != results[i]) ops_step_copy(job, *results[i], staged[i]);
    }
}

static void iterate(ops_linalg *job, ops_routine *routine, const char *argument) {
    if (job->status || ops_is_empty(routine->a)) return;
    if (suits_device(job, routine))
        run_and_check(job, routine, argument);
    else
        run_on_host(job, *routine, argument);
}

/* `vectors` may be NULL. */
static tn_status eigen(const char *function, plan_routine routine, tn_array **values,
                       tn_array **vectors, const tn_array *x, tn_linalg_errors errors) {
    ops_linalg job;
    if (ops_linalg_begin(&job, function, x, OPS_SQUARE, errors)) return core_failed();
    const tn_dtype real = core_real_dtype(job.dtype);
    const tn_dtype complex_dtype = core_complex_dtype(job.dtype);
    const bool general = routine == PLAN_EIG;
    const ops_block a = ops_linalg_operand(&job, x);
    const ops_block w = ops_linalg_new(&job, values, general ? complex_dtype : real, 1, a.rows, 1);
    const ops_block v = vectors ? ops_linalg_new(&job, vectors, general ? complex_dtype : job.dtype,
                                                 2, a.rows, a.rows)
                                : (ops_block){0};
    iterate(&job, &(ops_routine){routine, .a = &a, .out = {&w, &v}}, "x");
    return ops_linalg_end(&job);
}

static tn_status eigen_pairs(const char *function, plan_routine routine, tn_array **values,
                             tn_array **vectors, const tn_array *x, tn_linalg_errors errors) {
    if (ops_check_pointer(function, "eigenvalues", values) ||
        ops_check_pointer(function, "eigenvectors", vectors))
        return core_failed();
    return eigen(function, routine, values, vectors, x, errors);
}

tn_status tn_linalg_eigh(tn_array **eigenvalues, tn_array **eigenvectors, const tn_array *x,
                         tn_linalg_errors errors) {
    return eigen_pairs("eigh", PLAN_EIGH, eigenvalues, eigenvectors, x, errors);
}

tn_array *tn_linalg_eigvalsh(const tn_array *x, tn_linalg_errors errors) {
    tn_array *values = NULL;
    return eigen("eigvalsh", PLAN_EIGH, &values, NULL, x, errors) ? NULL : values;
}

tn_status tn_linalg_eig(tn_array **eigenvalues, tn_array **eigenvectors, const tn_array *x,
                        tn_linalg_errors errors) {
    return eigen_pairs("eig", PLAN_EIG, eigenvalues, eigenvectors, x, errors);
}

tn_array *tn_linalg_eigvals(const tn_array *x, tn_linalg_errors errors) {
    tn_array *values = NULL;
    return eigen("eigvals", PLAN_EIG, &values, NULL, x, errors) ? NULL : values;
}

typedef enum { NO_VECTORS, REDUCED_VECTORS, FULL_VECTORS } vector_choice;

/* The places are as for ops_linalg_new. */
static ops_singular decompose(ops_linalg *job, tn_array **u_place, tn_array **s_place,
                              tn_array **vh_place, const char *argument, const tn_array *x,
                              vector_choice vectors) {
    const ops_block a = ops_linalg_operand(job, x);
    const int64_t m = a.rows, n = a.columns, p = core_min(m, n);
    const bool full = vectors == FULL_VECTORS;
    const ops_block s = ops_linalg_new(job, s_place, core_real_dtype(job->dtype), 1, p, 1);
    ops_block u = {0}, vh = {0};
    if (vectors != NO_VECTORS) {
        u = ops_linalg_new(job, u_place, job->dtype, 2, m, full ? m : p);
        vh = ops_linalg_new(job, vh_place, job->dtype, 2, full ? n : p, n);
    }
    if (p == 0) {
        ops_step_identity(job, u);
        ops_step_identity(job, vh);
    }
    iterate(job, &(ops_routine){PLAN_SVD, .full = full, .a = &a, .out = {&s, &u, &vh}}, argument);
    return job->status ? (ops_singular){0} : (ops_singular){u.array, s.array, vh.array};
}

ops_singular ops_linalg_singular(ops_linalg *job, const char *argument, const tn_array *x,
                                 bool with_vectors) {
    const ops_shape whole = ops_linalg_narrow(job, x);
    const ops_singular result =
        decompose(job, NULL, NULL, NULL, argument, x, with_vectors ? REDUCED_VECTORS : NO_VECTORS);
    job->batch = whole;
    return result;
}

tn_status tn_linalg_svd(tn_array **u, tn_array **s, tn_array **vh, const tn_array *x,
                        bool full_matrices, tn_linalg_errors errors) {
    ops_linalg job;
    if (ops_check_pointer("svd", "u", u) || ops_check_pointer("svd", "s", s) ||
        ops_check_pointer("svd", "vh", vh) ||
        ops_linalg_begin(&job, "svd", x, OPS_ANY_MATRIX, errors))
        return core_failed();
    decompose(&job, u, s, vh, "x", x, full_matrices ? FULL_VECTORS : REDUCED_VECTORS);
    return ops_linalg_end(&job);
}

tn_array *tn_linalg_svdvals(const tn_array *x, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *values = NULL;
    if (ops_linalg_begin(&job, "svdvals", x, OPS_ANY_MATRIX, errors)) return NULL;
    decompose(&job, NULL, &values, NULL, "x", x, NO_VECTORS);
    return ops_linalg_end(&job) ? NULL : values;
}
