/* The plan of Fourier transforms: one along each row of a batch. The rules of plan.h hold. */
#ifndef TENON_PLAN_FFT_H
#define TENON_PLAN_FFT_H

#include "plan/plan.h"

/* A full row has n points, and a half row n / 2 + 1. */
typedef enum {
    PLAN_FFT_COMPLEX,   /* from a full complex row to another */
    PLAN_FFT_FROM_REAL, /* from a full real row to the first half of the result */
    /* From the first half of a Hermitian row to the full real result. The imaginary parts of point
     * 0, and of point n / 2 if n is even, are ignored. */
    PLAN_FFT_TO_REAL
} plan_fft_kind;

/* out[k] = scale * the sum over j of x[j] exp(-2 pi i j k / n), or with `inverse` +2 pi i.
 *
 * dtype is complex64 or complex128, and x and out have it or its real counterpart. Only the first
 * `given` points of x's row exist, and the rest are zeros. x leads, and its strides may be
 * anything. x is disjoint from out and is not written, or it is a whole complex row with out's
 * address, strides and step. No row's result depends on another's values, even if they are not
 * finite. */
typedef struct plan_fft {
    plan_fft_kind kind;
    tn_dtype dtype;
    bool inverse;
    int64_t n, given; /* positive; given is at most the points of x's kind of row */
    double scale;
    plan_space batch;
    plan_view out, x;
    int64_t out_step, x_step;
} plan_fft;

/* exp(-2 pi i k / n) as {real, imaginary}, for 0 <= k < n. Each part errs by under an ulp, and
 * those that are 0 or 1 in magnitude are exact. */
void plan_fft_root(double root[2], int64_t k, int64_t n);

#endif
