/* Eigenvalues and singular values by LAPACK's divide-and-conquer drivers, and by its geev. The
 * matrices of a batch go one after another, since LAPACK has threads of its own. It is never given
 * an infinity or a NaN, on which some builds loop for ever or end the process. */
#include "core/dtype.h"
#include "core/error.h"
#include "core/pool.h"
#include "cpu/linalg/linalg.h"
#include "cpu/linalg/spectrum.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* Within either bound Tenon's own routines are as fast as OpenBLAS or faster. They wait on the
 * caches, so the two meet at about the same bytes in every dtype: at order 143 in float32, 101 in
 * float64 and 71 in complex128. */
enum { MOST_OWN_ORDER = 32, MOST_OWN_BYTES = 80 * 1024 };

/* General eigenvalues are found in double precision. */
static tn_dtype computed_dtype(const plan_linalg *plan) {
    if (plan->routine != PLAN_EIG) return plan->dtype;
    return core_is_complex(plan->dtype) ? TN_COMPLEX128 : TN_FLOAT64;
}

const cpu_lapack *cpu_lapack_for(const plan_linalg *plan) {
    const int64_t order = core_min(plan->m, plan->n), side = core_max(plan->m, plan->n);
    if (order <= MOST_OWN_ORDER ||
        order * side <= MOST_OWN_BYTES / core_item_size(computed_dtype(plan)))
        return NULL;
    /* No array of LAPACK's has more elements than this, and its integers may have 32 bits. */
    const double elements = (double)side * (double)(2 * (plan->full ? side : order) + 128) +
                            6 * (double)order * (double)order;
    return elements < INT32_MAX ? cpu_lapack_find() : NULL;
}

enum { MOST_BLOCKS = 9 };

/* One call of a driver, with m >= n. */
typedef struct {
    const cpu_lapack *lapack;
    plan_routine routine;
    const char *job;
    tn_dtype dtype;
    cpu_lapack_int m, n;
    cpu_columns a, values, left, right;
    void *work, *real_work;
    cpu_lapack_int *integer_work;
    cpu_lapack_int work_count, real_count, integer_count; /* -1 asks for the best */

    bool starved;
    int block_count;
    struct {
        void *data;
        size_t bytes;
    } blocks[MOST_BLOCKS];
} call;

static void *take(call *c, int64_t count, tn_dtype dtype) {
    const size_t bytes = (size_t)(core_max(count, 1) * core_item_size(dtype));
    void *data = c->starved ? NULL : core_allocate(bytes);
    c->starved = !data;
    c->blocks[c->block_count].data = data;
    c->blocks[c->block_count++].bytes = bytes;
    return data;
}

/* Columns that are an odd number of cache lines apart fall into all the sets of a cache. */
static cpu_columns take_columns(call *c, int64_t rows, int64_t columns, tn_dtype dtype) {
    const int64_t line = CORE_CACHE_LINE / core_item_size(dtype);
    const int64_t pitch = (core_divide_up(rows, line) | 1) * line;
    return (cpu_columns){take(c, pitch * columns, dtype), dtype, rows, columns, pitch};
}

static bool run_driver(call *c) {
    const cpu_lapack *lapack = c->lapack;
    const bool single = core_real_dtype(c->dtype) == TN_FLOAT32, real = !core_is_complex(c->dtype);
    cpu_lapack_int info = 0;
    cpu_lapack_enter();
    if (c->routine == PLAN_EIGH && real) {
        (single ? lapack->ssyevd : lapack->dsyevd)(c->job, "L", &c->n, c->a.data, &c->a.pitch,
                                                   c->values.data, c->work, &c->work_count,
                                                   c->integer_work, &c->integer_count, &info, 1, 1);
    } else if (c->routine == PLAN_EIGH) {
        (single ? lapack->cheevd : lapack->zheevd)(
            c->job, "L", &c->n, c->a.data, &c->a.pitch, c->values.data, c->work, &c->work_count,
            c->real_work, &c->real_count, c->integer_work, &c->integer_count, &info, 1, 1);
    } else if (c->routine == PLAN_SVD && real) {
        (single ? lapack->sgesdd : lapack->dgesdd)(c->job, &c->m, &c->n, c->a.data, &c->a.pitch,
                                                   c->values.data, c->left.data, &c->left.pitch,
                                                   c->right.data, &c->right.pitch, c->work,
                                                   &c->work_count, c->integer_work, &info, 1);
    } else if (c->routine == PLAN_SVD) {
        (single ? lapack->cgesdd
                : lapack->zgesdd)(c->job, &c->m, &c->n, c->a.data, &c->a.pitch, c->values.data,
                                  c->left.data, &c->left.pitch, c->right.data, &c->right.pitch,
                                  c->work, &c->work_count, c->real_work, c->integer_work, &info, 1);
    } else if (real) {
        double *parts = (double *)c->values.data;
        lapack->dgeev("N", c->job, &c->n, c->a.data, &c->a.pitch, parts, parts + c->n, c->left.data,
                      &c->left.pitch, c->right.data, &c->right.pitch, c->work, &c->work_count,
                      &info, 1, 1);
    } else {
        lapack->zgeev("N", c->job, &c->n, c->a.data, &c->a.pitch, c->values.data, c->left.data,
                      &c->left.pitch, c->right.data, &c->right.pitch, c->work, &c->work_count,
                      c->real_work, &info, 1, 1);
    }
    cpu_lapack_leave();
    return info == 0;
}

typedef union {
    float single[2];
    double wide[2];
} answer;

/* A count that comes as a float may have been rounded down. */
static cpu_lapack_int count_in(const answer *given, tn_dtype dtype) {
    const double count = core_real_dtype(dtype) == TN_FLOAT32
                             ? (double)given->single[0] * (1 + (double)FLT_EPSILON)
                             : given->wide[0];
    return count < INT32_MAX ? (cpu_lapack_int)count + 1 : INT32_MAX;
}

/* Only syevd and heevd tell all three counts. The others are those of LAPACK's manual. */
static bool take_work(call *c) {
    answer work = {.wide = {0}}, real_work = {.wide = {0}};
    cpu_lapack_int integers = 0;
    c->work = &work, c->real_work = &real_work, c->integer_work = &integers;
    c->work_count = c->real_count = c->integer_count = -1;
    const bool answered = run_driver(c);
    const int64_t m = c->m, n = c->n;
    c->work_count = count_in(&work, c->dtype);
    c->real_count = c->routine == PLAN_EIGH ? count_in(&real_work, c->dtype)
                    : c->routine == PLAN_EIG || c->job[0] == 'N'
                        ? 7 * n
                        : n * core_max(5 * n + 7, 2 * (m + n) + 1);
    c->integer_count = c->routine == PLAN_EIGH ? integers : 8 * n;
    c->work = take(c, c->work_count, c->dtype);
    c->real_work =
        take(c, core_is_complex(c->dtype) ? c->real_count : 0, core_real_dtype(c->dtype));
    c->integer_work = take(c, c->integer_count, TN_INT64);
    return answered && !c->starved;
}

static void scale_doubles(cpu_columns x, int exponent) {
    const int64_t parts = core_is_complex(x.dtype) ? 2 : 1;
    for (int64_t j = 0; exponent != 0 && j < x.columns; j++) {
        double *column = (double *)x.data + parts * j * x.pitch;
        for (int64_t i = 0; i < parts * x.rows; i++) column[i] = ldexp(column[i], exponent);
    }
}

/* geev scales a matrix whose greatest element is beyond 2^459 or its inverse, and the build in
 * SciPy 1.17 does not scale the eigenvalues back. This power of two keeps it from that path. It
 * also raises a small matrix to about 1, which loses nothing: for one that is all below eps,
 * geev's vectors can be wholly wrong. */
static int exponent_for_geev(cpu_columns a) {
    enum { SAFE_EXPONENT = 450 };
    const int64_t parts = core_is_complex(a.dtype) ? 2 : 1;
    double most = 0;
    for (int64_t j = 0; j < a.columns; j++) {
        const double *column = (double *)a.data + parts * j * a.pitch;
        for (int64_t i = 0; i < parts * a.rows; i++)
            most = fabs(column[i]) > most ? fabs(column[i]) : most;
    }
    const int exponent = most > 0 ? ilogb(most) : 0;
    return (int)core_max(core_min(exponent, SAFE_EXPONENT), 0) - exponent;
}

/* dgeev gives a conjugate pair's vector as two columns: its real and its imaginary parts. */
static void join_parts(call *c) {
    const int64_t n = c->n;
    const double *re = (double *)c->values.data, *im = re + n;
    const cpu_columns packed = c->right;
    c->values = take_columns(c, n, 1, TN_COMPLEX128);
    c->right = take_columns(c, n, packed.columns, TN_COMPLEX128);
    if (c->starved) return;
    for (int64_t j = 0; j < n; j++)
        ((double complex *)c->values.data)[j] = __builtin_complex(re[j], im[j]);
    for (int64_t j = 0; j < packed.columns; j++) {
        const double *from = (double *)packed.data + j * packed.pitch;
        double complex *to = (double complex *)c->right.data + j * c->right.pitch;
        for (int64_t i = 0; i < n; i++) {
            to[i] = im[j] == 0  ? from[i]
                    : im[j] > 0 ? __builtin_complex(from[i], from[i + packed.pitch])
                                : conj(to[i - c->right.pitch]);
        }
    }
}

static void transpose(plan_matrix *x) {
    if (!x->data) return;
    const int64_t row_stride = x->row_stride;
    x->row_stride = x->column_stride;
    x->column_stride = row_stride;
}

/* The transpose of U S V^H is an SVD too, and LAPACK is faster on a tall matrix. */
static void make_tall(plan_linalg *one) {
    const int64_t m = one->m;
    if (m >= one->n) return;
    const plan_matrix u = one->out[1];
    one->m = one->n, one->n = m;
    one->out[1] = one->out[2], one->out[2] = u;
    transpose(&one->a), transpose(&one->out[1]), transpose(&one->out[2]);
}

/* Whether the results have been written. */
static bool decompose(call *c, const plan_linalg *one) {
    const bool general = one->routine == PLAN_EIG, singular = one->routine == PLAN_SVD;
    const bool vectors = one->out[1].data != NULL;
    const int64_t m = one->m, n = one->n;
    c->routine = one->routine, c->m = m, c->n = n;
    c->job = !vectors ? "N" : !singular ? "V" : one->full ? "A" : "S";
    c->dtype = computed_dtype(one);
    c->a = take_columns(c, m, n, c->dtype);
    c->values = take_columns(c, n, 1, general ? TN_COMPLEX128 : core_real_dtype(c->dtype));
    c->left = take_columns(c, m, !vectors || !singular ? 0 : one->full ? m : n, c->dtype);
    c->right = take_columns(c, n, vectors && (general || singular) ? n : 0, c->dtype);
    if (c->starved || !cpu_spectrum_load(c->a, one)) return false;
    const int exponent = general ? exponent_for_geev(c->a) : 0;
    scale_doubles(c->a, exponent);
    if (!take_work(c) || !run_driver(c)) return false;
    if (general && c->dtype == TN_FLOAT64) join_parts(c);
    if (c->starved) return false;
    scale_doubles(c->values, -exponent);

    const tn_dtype dtype = general ? core_complex_dtype(one->dtype) : one->dtype;
    cpu_spectrum_store(&one->out[0], general ? dtype : c->values.dtype, c->values);
    cpu_spectrum_store(&one->out[1], dtype, singular ? c->left : general ? c->right : c->a);
    cpu_spectrum_store(&one->out[2], dtype, c->right);
    cpu_spectrum_flag(one, false);
    return true;
}

tn_status cpu_linalg_by_lapack(const cpu_lapack *lapack, const plan_linalg *plan) {
    for (int64_t index = 0; index < plan->batch.size; index++) {
        plan_linalg one;
        cpu_spectrum_select(&one, plan, index);
        make_tall(&one);
        call c = {.lapack = lapack};
        const bool done = decompose(&c, &one);
        for (int i = 0; i < c.block_count; i++) core_free(c.blocks[i].data, c.blocks[i].bytes);
        if (c.starved ||
            (!done && (one.routine == PLAN_EIG ? cpu_linalg_eig(&one) : cpu_linalg_own(&one))))
            return core_failed();
    }
    return TN_OK;
}
