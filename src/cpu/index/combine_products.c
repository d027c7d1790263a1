/* The accumulators of floating products. A state keeps a power of two apart, so that a product
 * overflows or vanishes only if its result does. */
#include "cpu/index/combine.h"

#include <math.h>

/* A fraction stays between this and its inverse, far from where its digits would be lost. */
#define FAR_FRACTION 0x1p500
/* Any fraction times 2 to this power overflows, and times its inverse vanishes. */
enum { FAR_EXPONENT = 2200 };

/* (re + im j) 2^exponent */
typedef struct {
    double re, im;
    int64_t exponent;
} product;

CORE_INLINE double size_of(product a) { return fabs(a.re) + fabs(a.im); }

CORE_INLINE product times(product a, product b, int parts) {
    const int64_t exponent = a.exponent + b.exponent;
    if (parts == 1) return (product){a.re * b.re, 0, exponent};
    return (product){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, exponent};
}

/* The same number with a fraction near 1, unless it is zero or not finite. */
static product normalised(product a) {
    if (size_of(a) == 0 || !isfinite(a.re) || !isfinite(a.im)) return a;
    int shift;
    (void)frexp(fmax(fabs(a.re), fabs(a.im)), &shift);
    return (product){ldexp(a.re, -shift), ldexp(a.im, -shift), a.exponent + shift};
}

CORE_INLINE product multiply(product state, const double *value, int parts) {
    const product factor = {value[0], parts == 2 ? value[1] : 0, 0};
    const product plain = times(state, factor, parts);
    const double size = size_of(plain);
    if (CORE_LIKELY(size > 1 / FAR_FRACTION && size < FAR_FRACTION) || size_of(state) == 0)
        return plain;
    return times(normalised(state), normalised(factor), parts);
}

static void clear(void *states, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((product *)states)[i] = (product){1, 0, 0};
}

CORE_INLINE void take(cpu_combine_block block, int parts) {
    for (int64_t i = 0; i < block.count; i++) {
        const int64_t row = cpu_row_of(&block, i);
        const int64_t slot = cpu_place_of(block.slots[row], block.extent);
        product *states = (product *)(block.states + slot * block.state_pitch);
        const double *values = (const double *)(block.values + row * block.value_pitch);
        for (int64_t j = 0; j < block.columns; j++)
            states[j] = multiply(states[j], values + j * parts, parts);
    }
}

CORE_INLINE void settle(double *values, const product *states, int64_t count, int parts) {
    for (int64_t i = 0; i < count; i++, values += parts) {
        if (states[i].re == 1 && states[i].im == 0 && states[i].exponent == 0) continue;
        const product all = multiply(states[i], values, parts);
        const int exponent = (int)core_max(-FAR_EXPONENT, core_min(all.exponent, FAR_EXPONENT));
        values[0] = exponent ? ldexp(all.re, exponent) : all.re;
        if (parts == 2) values[1] = exponent ? ldexp(all.im, exponent) : all.im;
    }
}

static void take_real(const cpu_combine_block *block) { take(*block, 1); }
static void take_complex(const cpu_combine_block *block) { take(*block, 2); }

static void settle_real(void *values, const void *states, int64_t count) {
    settle(values, states, count, 1);
}

static void settle_complex(void *values, const void *states, int64_t count) {
    settle(values, states, count, 2);
}

const cpu_accumulator cpu_real_products = {sizeof(product), clear, take_real, NULL, settle_real};
const cpu_accumulator cpu_complex_products = {sizeof(product), clear, take_complex, NULL,
                                              settle_complex};
