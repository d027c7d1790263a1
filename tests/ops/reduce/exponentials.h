/* A reference for softmax, log_softmax and logsumexp. */
#ifndef TESTS_OPS_REDUCE_EXPONENTIALS_H
#define TESTS_OPS_REDUCE_EXPONENTIALS_H

#include "support/support.h"

/* The dtype that tn_exp gives. */
static inline tn_dtype exp_dtype(tn_dtype dtype) {
    if (dtype >= TN_FLOAT16) return dtype;
    const size_t size = tn_dtype_size(dtype);
    if (size == 1) return TN_FLOAT16;
    return size > 2 && tn_device_supports(test_device, TN_FLOAT64) ? TN_FLOAT64 : TN_FLOAT32;
}

/* The logarithm of a sum of exponentials is peak + rest. Apart, no large peak absorbs the rest. */
typedef struct {
    long double peak, rest;
} log_total;

/* Of x[0], x[step], ... The rest is NaN unless the peak is finite. */
static inline log_total log_total_of(const test_value *x, int64_t count, int64_t step) {
    long double peak = -INFINITY, sum = 0;
    for (int64_t i = 0; i < count; i++) {
        if (x[i * step].re > peak || isnan(x[i * step].re)) peak = x[i * step].re;
    }
    for (int64_t i = 0; i < count; i++) sum += exp((double)(x[i * step].re - peak));
    return (log_total){peak, isfinite(peak) ? logl(sum) : NAN};
}

static inline long double log_sum(log_total total) {
    return isfinite(total.peak) ? total.peak + total.rest : total.peak;
}

static inline long double log_share(log_total total, test_value x) {
    return x.re - total.peak - total.rest;
}

/* The relative error allowed: a rounding to 16 bits, or those of a difference of up to 8, of exp
 * and of a sum. */
static inline double exp_tolerance(tn_dtype dtype) {
    return (dtype < TN_FLOAT32 ? 1 : 24) * test_epsilon(dtype);
}

/* Below this, a share may lose its precision or vanish. */
static inline double least_share(tn_dtype dtype) {
    return dtype == TN_FLOAT16 ? 0x1p-24 : dtype == TN_FLOAT64 ? 1e-19 : 1e-10;
}

#endif
