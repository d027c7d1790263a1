/* Loops that replace plain ones where neither the compiler nor SLEEF comes close to what the
 * processor can do: exp, clip, remainders, normal values and the product of complex numbers. */
#include "cpu/map/isa/run.h"
#include "cpu/simd/shuffle.h"

/* e^r is 1 + r + r^2 q(r) for |r| up to ln(2) / 2. These are the coefficients of q, highest first,
 * from interpolation at Chebyshev nodes. Their error in e^r is about a tenth of an ulp. */
static const float exp_series_f32[] = {0.0013926182f, 0.008363178f, 0.041666556f, 0.16666576f,
                                       0.5f};
static const double exp_series_f64[] = {
    2.510038319586702e-08,  2.7620085455018414e-07, 2.7557268464831627e-06, 2.4801521302241082e-05,
    0.00019841269863050506, 0.001388888891720967,   0.008333333333330063,   0.041666666666624136,
    0.16666666666666669,    0.5000000000000001};

#define SCALAR_S f32
#define TUNED_DTYPE TN_FLOAT32
#define TUNED_COMPLEX_S c64
#define TUNED_UNSIGNED uint32_t
#define TUNED_FMA fmaf
#define TUNED_FRACTION_BITS 23
#define TUNED_BIAS 127
#define TUNED_LN2_HIGH 0.693359375f
#define TUNED_LN2_LOW (-0.00021219444f)
#include "cpu/map/isa/tuned.inc"

#define SCALAR_S f64
#define TUNED_DTYPE TN_FLOAT64
#define TUNED_COMPLEX_S c128
#define TUNED_UNSIGNED uint64_t
#define TUNED_FMA fma
#define TUNED_FRACTION_BITS 52
#define TUNED_BIAS 1023
#define TUNED_LN2_HIGH 0x1.62e42feep-1
#define TUNED_LN2_LOW 0x1.a39ef35793c76p-33
#include "cpu/map/isa/tuned.inc"

static void enter(void) {
    enter_f32(TN_COMPLEX64);
    enter_f64(TN_COMPLEX128);
}

const cpu_map_part CPU_ISA_NAME(cpu_map_tuned) = {enter};
