/* simd_exp_f32 and simd_exp_f64, and simd_polynomial_f32 and simd_polynomial_f64. */
#ifndef TENON_CPU_SIMD_EXP_H
#define TENON_CPU_SIMD_EXP_H

#include "cpu/runtime/machine.h"
#include "cpu/simd/lanes.h"

#include <math.h>

/* e^r is 1 + r + r^2 q(r) for |r| up to ln(2) / 2. These are the coefficients of q, highest first,
 * from interpolation at Chebyshev nodes. Their error in e^r is about a tenth of an ulp. */
static const float exp_series_f32[] = {0.0013926182f, 0.008363178f, 0.041666556f, 0.16666576f,
                                       0.5f};
static const double exp_series_f64[] = {
    2.510038319586702e-08,  2.7620085455018414e-07, 2.7557268464831627e-06, 2.4801521302241082e-05,
    0.00019841269863050506, 0.001388888891720967,   0.008333333333330063,   0.041666666666624136,
    0.16666666666666669,    0.5000000000000001};

#define S f32
#define T float
#define BITS simd_u32
#define FRACTION_BITS 23
#define BIAS 127
#define LN2_HIGH 0.693359375f
#define LN2_LOW (-0.00021219444f)
#include "cpu/simd/exp.inc"

#define S f64
#define T double
#define BITS simd_u64
#define FRACTION_BITS 52
#define BIAS 1023
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#include "cpu/simd/exp.inc"

#endif
