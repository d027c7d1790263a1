/* The loops of the logarithms, expm1, the arctangents and pow, for instruction sets that
 * fuse a product and a sum. They take a fraction of the time of SLEEF's, which carry every
 * step in two words. */
#include "cpu/map/table.h"
#include "cpu/simd/exp.h"

#include <float.h>

#if SIMD_FUSES
/* Coefficients come highest first, from interpolation at Chebyshev nodes, and err by about a tenth
 * of an ulp of the function at most.
 *
 * For f from -1/4 to 1/2, log(1 + f) is f + f^2 q(f) in float32. In float64 that would be too long
 * a series, and it is 2 s + s^3 q(s^2) for s = f / (2 + f). */
static const float log_series_f32[] = {0.03944223f, -0.09291869f, 0.11716111f, -0.12699309f,
                                       0.14270462f, -0.16656667f, 0.19999926f, -0.25000152f,
                                       0.33333334f, -0.5f};
static const double log_series_f64[] = {
    0.13604015707124079, 0.1321036048513262, 0.15388834677801916, 0.18181738454723026,
    0.22222223037807243, 0.2857142856733919, 0.400000000000078,   0.6666666666666666};

/* For u = f / (1 + f / 2) and 1 + f within a factor of sqrt(2) of 1; see long_log. */
static const float long_log_series_f32[] = {9.3363175e-05f, 0.00043368654f, 0.0022321509f, 0.0125f};
static const double long_log_series_f64[] = {
    2.2360999341784308e-07, 8.93111853781232e-07, 4.069459903595155e-06, 1.8780023113522848e-05,
    8.877840984206133e-05,  0.000434027777766694, 0.0022321428571429195, 0.0125};

/* e^r - 1 is r + r^2 q(r) for |r| up to ln(2) / 2. */
static const float expm1_series_f32[] = {0.00019891017f, 0.0013933674f, 0.0083333105f,
                                         0.041666463f,   0.16666667f,   0.5f};
static const double expm1_series_f64[] = {2.0914707069612355e-09,
                                          2.510524515390137e-08,
                                          2.7557273594799413e-07,
                                          2.755725533255441e-06,
                                          2.480158732558584e-05,
                                          0.00019841269874873975,
                                          0.0013888888888883737,
                                          0.00833333333332612,
                                          0.04166666666666667,
                                          0.1666666666666667,
                                          0.5};

/* atan(t) is t + t^3 q(t^2) for |t| up to 9/16. */
static const float atan_series_f32[] = {0.03656955f, -0.07872129f, 0.109261215f,
                                        -0.1427254f, 0.1999965f,   -0.3333333f};
static const double atan_series_f64[] = {
    0.005330559775304232, -0.017587648934761002, 0.030787514379533105, -0.0403738367034905,
    0.0468687789108826,   -0.05250115430322035,  0.05880731111198436,  -0.06666524690579095,
    0.07692299195791263,  -0.09090908759745459,  0.11111111103346832,  -0.1428571428561896,
    0.19999999999999538,  -0.3333333333333333};

/* What the nearest doubles lack of these constants. */
#define LN2_REST 2.3190468138462996e-17
#define LOG2E_REST 2.0355273740931033e-17
#define LOG10E_REST 1.098319650216765e-17
#define PI_4_REST 3.061616997868383e-17
#define TWELFTH_REST 4.625929269271485e-18

/* Constants with so few bits that their product with any exponent is exact, and their rests. */
#define LOG10_2_SHORT 0x1.344p-2
#define LOG10_2_SHORT_REST 4.605038981195214e-06
#define LN2_SHORT (sizeof(T) == 4 ? 0.693359375 : 0x1.62e42feep-1)
#define LN2_SHORT_REST (sizeof(T) == 4 ? M_LN2 - 0.693359375 : 0x1.a39ef35793c76p-33)

#define S f32
#define T float
#define BITS simd_u32
#define LIMIT(name) FLT_##name
#define DTYPE TN_FLOAT32
#include "cpu/map/isa/elementary.inc"

#define S f64
#define T double
#define BITS simd_u64
#define LIMIT(name) DBL_##name
#define DTYPE TN_FLOAT64
#include "cpu/map/isa/elementary.inc"

static void enter(void) {
    enter_f32();
    enter_f64();
}
#else
static void enter(void) {}
#endif

const cpu_map_part CPU_ISA_NAME(cpu_map_elementary) = {enter};
