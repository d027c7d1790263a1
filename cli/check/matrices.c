/* The family of linear algebra. Orders of 3 get a lane each, those of 12 a group each, and the one
 * large matrix is blocked. The CPU makes the inputs and puts factors together again, so that a
 * fault in another family does not show here. */
#include "check/check.h"

#include <math.h>

enum { TINY = 3, SMALL = 12, LARGEST = 300 };

static tn_array *on_cpu(const check_inputs *in, const tn_array *x) {
    return KEEP(tn_to_device(x, tn_cpu()));
}

/* Up to `most` matrices of x's values. Their diagonal makes them well-conditioned and definite. */
static tn_array *batch(const check_inputs *in, const tn_array *x, int64_t n, int64_t most) {
    const int64_t all = in->rows * in->columns / (n * n), count = all < most ? all : most;
    tn_array *flat = KEEP(tn_reshape(on_cpu(in, x), TN_DIMS(-1)));
    tn_array *values =
        KEEP(tn_reshape(KEEP(tn_slice(flat, 0, 0, count * n * n, 1)), TN_DIMS(count, n, n)));
    tn_array *diagonal = KEEP(tn_multiply(KEEP(tn_eye(n, n, 0, in->dtype, tn_cpu())),
                                          KEEP(tn_scalar(4 + 4 * sqrt((double)n)))));
    return KEEP(tn_to_device(KEEP(tn_add(values, diagonal)), in->device));
}

static tn_array *tiny(const check_inputs *in) { return batch(in, in->x, TINY, in->rows); }
static tn_array *small(const check_inputs *in) { return batch(in, in->x, SMALL, in->rows); }
static tn_array *large(const check_inputs *in, const tn_array *x) {
    return batch(in, x, in->rows < LARGEST ? in->rows : LARGEST, 1);
}

/* Upside down, a matrix needs its rows exchanged. */
static tn_array *flipped(const check_inputs *in, const tn_array *x) {
    return KEEP(tn_flip(x, TN_AXES(1)));
}

static tn_array *tiny_inverses(const check_inputs *in) {
    return tn_linalg_inv(flipped(in, tiny(in)), TN_LINALG_FAIL);
}

static tn_array *small_determinants(const check_inputs *in) {
    return tn_linalg_det(flipped(in, small(in)));
}

static tn_array *large_solve(const check_inputs *in) {
    return tn_linalg_solve(flipped(in, large(in, in->x)), large(in, in->y), TN_LINALG_FAIL);
}

static tn_array *large_cholesky(const check_inputs *in) {
    return tn_linalg_cholesky(large(in, in->x), false, TN_LINALG_FAIL);
}

static tn_array *large_qr(const check_inputs *in) {
    tn_array *q, *r;
    if (tn_linalg_qr(&q, &r, large(in, in->x), TN_QR_REDUCED)) return NULL;
    return tn_matmul(on_cpu(in, KEEP(q)), on_cpu(in, KEEP(r)));
}

/* left diagonal(values) right, which unlike the vectors is unique. */
static tn_array *recompose(const check_inputs *in, const tn_array *left, const tn_array *values,
                           const tn_array *right) {
    tn_array *weights = KEEP(tn_expand_dims(on_cpu(in, values), TN_AXES(1)));
    return tn_matmul(KEEP(tn_multiply(on_cpu(in, left), weights)), on_cpu(in, right));
}

static tn_array *eigh_of(const check_inputs *in, const tn_array *x) {
    tn_array *values, *vectors;
    if (tn_linalg_eigh(&values, &vectors, x, TN_LINALG_FAIL)) return NULL;
    tn_array *left = on_cpu(in, KEEP(vectors));
    return recompose(in, left, KEEP(values), KEEP(tn_conj(KEEP(tn_matrix_transpose(left)))));
}

static tn_array *tiny_eigh(const check_inputs *in) { return eigh_of(in, tiny(in)); }
static tn_array *small_eigh(const check_inputs *in) { return eigh_of(in, small(in)); }

static tn_array *small_svd(const check_inputs *in) {
    tn_array *u, *s, *vh;
    if (tn_linalg_svd(&u, &s, &vh, small(in), false, TN_LINALG_FAIL)) return NULL;
    return recompose(in, KEEP(u), KEEP(s), KEEP(vh));
}

static const check_case matrices[] = {
    {"inv of 3x3", tiny_inverses, F32 | C64, 32},  {"eigh of 3x3", tiny_eigh, F32, 100},
    {"det of 12x12", small_determinants, F32, 32}, {"eigh of 12x12", small_eigh, F32, 200},
    {"svd of 12x12", small_svd, F32, 200},         {"solve", large_solve, F32, 200},
    {"cholesky", large_cholesky, F32, 200},        {"qr", large_qr, F32, 500}};

const check_family check_matrices = CHECK_FAMILY("linalg", matrices);
