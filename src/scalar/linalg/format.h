/* The floating format of LINALG_BITS, and the ranges in which it computes safely. */
#ifndef TENON_SCALAR_LINALG_FORMAT_H
#define TENON_SCALAR_LINALG_FORMAT_H

#include "scalar/linalg/layout.h"

/* LEAST and MOST     the extreme powers of two whose inverses are normal too
 * SMALL and LARGE    a sum of squares between these has lost nothing, and may be quadrupled
 * BOOST              lifts any number whose square is below SMALL to where its square is normal
 * FLOOR              its square is normal, with a few bits to spare */
#if LINALG_BITS == 32
typedef scalar_f32 linalg_scalar;
typedef scalar_u32 linalg_scalar_word;
typedef scalar_pun_f32 linalg_pun;
#define LINALG_MATH(name) SCALAR_FLOAT_MATH(name)
#define LINALG_FRACTION_BITS 23
#define LINALG_BIAS 127
#define LINALG_EPSILON LINALG_REAL(1.1920928955078125e-7f)
#define LINALG_LN_2 LINALG_REAL(0.693147180559945309f)
#define LINALG_SMALL LINALG_POWER(-80)
#define LINALG_BOOST LINALG_POWER(90)
#define LINALG_FLOOR LINALG_POWER(-60)
#else
typedef scalar_f64 linalg_scalar;
typedef scalar_u64 linalg_scalar_word;
typedef scalar_pun_f64 linalg_pun;
#define LINALG_MATH(name) name
#define LINALG_FRACTION_BITS 52
#define LINALG_BIAS 1023
#define LINALG_EPSILON LINALG_REAL(2.220446049250313e-16)
#define LINALG_LN_2 LINALG_REAL(0.693147180559945309)
#define LINALG_SMALL LINALG_POWER(-800)
#define LINALG_BOOST LINALG_POWER(600)
#define LINALG_FLOOR LINALG_POWER(-500)
#endif
#define LINALG_LEAST LINALG_POWER(1 - LINALG_BIAS)
#define LINALG_MOST LINALG_POWER(LINALG_BIAS - 1)
#define LINALG_LARGE LINALG_POWER(LINALG_BIAS - 7)

#define LINALG_EXPONENT_FIELD(biased) ((linalg_scalar_word)(biased) << LINALG_FRACTION_BITS)
#define LINALG_ZERO LINALG_REAL(0)
#define LINALG_ONE LINALG_REAL(1)
/* 2 to a constant power. */
#define LINALG_POWER(exponent)                                                                     \
    linalg_from_bits(linalg_bits(LINALG_ZERO) | LINALG_EXPONENT_FIELD(LINALG_BIAS + (exponent)))

#endif
