/* Products that keep their exponents apart, and so neither overflow nor vanish. */
#include "cpu/reduce/scaled.h"

#include "scalar/scalar.h"

/* A factor is first moved this many binades toward 1. Its product with a fraction is then normal.
 */
enum { NUDGE = 128 };

/* The exponent of a size. It is 0 for 0, an infinity and a NaN, which scaling would not change. */
CORE_INLINE int64_t exponent_of(double size) {
    const int64_t field = (int64_t)(scalar_bits_f64(size) >> 52);
    return field == 0 || field == 2047 ? 0 : field - 1023;
}

CORE_INLINE double power_of_two(int64_t exponent) {
    return scalar_from_bits_f64((uint64_t)(exponent + 1023) << 52);
}

CORE_INLINE double larger_part(double re, double im) {
    return fabs(re) > fabs(im) ? fabs(re) : fabs(im);
}

static void multiply_real(cpu_scaled *restrict state, const double *restrict x, int64_t rows,
                          int64_t width) {
    for (int64_t row = 0; row < rows; row++, x += width) {
        for (int64_t i = 0; i < width; i++) {
            const int64_t nudge = fabs(x[i]) > 1 ? NUDGE : -NUDGE;
            const double product = state->re[i] * (x[i] * power_of_two(-nudge));
            const int64_t exponent = exponent_of(fabs(product));
            state->re[i] = product * power_of_two(-exponent);
            state->exponents[i] += nudge + exponent;
        }
    }
}

static void multiply_complex(cpu_scaled *restrict state, const double *restrict x, int64_t rows,
                             int64_t width) {
    for (int64_t row = 0; row < rows; row++, x += 2 * width) {
        for (int64_t i = 0; i < width; i++) {
            const int64_t nudge = larger_part(x[2 * i], x[2 * i + 1]) > 1 ? NUDGE : -NUDGE;
            const double a = x[2 * i] * power_of_two(-nudge),
                         b = x[2 * i + 1] * power_of_two(-nudge);
            const double re = state->re[i] * a - state->im[i] * b,
                         im = state->re[i] * b + state->im[i] * a;
            const int64_t exponent = exponent_of(larger_part(re, im));
            state->re[i] = re * power_of_two(-exponent);
            state->im[i] = im * power_of_two(-exponent);
            state->exponents[i] += nudge + exponent;
        }
    }
}

const cpu_scaled_kernels CPU_ISA_NAME(cpu_scaled_kernels) = {multiply_real, multiply_complex};
