/* The floating dtypes of one precision, SCALAR_BITS: the real one, and the complex one if
 * SCALAR_COMPLEX_S is its suffix. This file sets the names that their templates share. */
#include "scalar/philox.h"

#if SCALAR_BITS == 32
#define SCALAR_REAL_S f32
#define SCALAR_U scalar_u32
#define SCALAR_MATH(name) SCALAR_FLOAT_MATH(name)
#define SCALAR_LITERAL(number) number##f
#define SCALAR_EPSILON 1.1920928955078125e-7f
#define SCALAR_LEAST_NORMAL 1.17549435e-38f
#define SCALAR_GREATEST 3.40282347e+38f
#define SCALAR_INFINITY_BITS 0x7f800000u
#define SCALAR_EXP_LIMIT 88 /* exp is finite up to here */
#else
#define SCALAR_REAL_S f64
#define SCALAR_U scalar_u64
#define SCALAR_MATH(name) name
#define SCALAR_LITERAL(number) number
#define SCALAR_EPSILON 2.220446049250313e-16
#define SCALAR_LEAST_NORMAL 2.2250738585072014e-308
#define SCALAR_GREATEST 1.7976931348623157e+308
#define SCALAR_INFINITY_BITS ((scalar_u64)0x7ff << 52)
#define SCALAR_EXP_LIMIT 709
#endif

/* The real type, and a real function's name. */
#define SCALAR_R SCALAR_TYPE(SCALAR_REAL_S)
#define SCALAR_REAL(name) SCALAR_JOIN(scalar_##name##_, SCALAR_REAL_S)
#define SCALAR_INFINITY SCALAR_REAL(from_bits)(SCALAR_INFINITY_BITS)
#define SCALAR_NAN SCALAR_REAL(from_bits)(SCALAR_INFINITY_BITS | SCALAR_INFINITY_BITS >> 1)
#define SCALAR_HALF_PI SCALAR_LITERAL(1.57079632679489661923)
#define SCALAR_LN2 SCALAR_LITERAL(0.693147180559945309417)

#define SCALAR_S SCALAR_REAL_S
#include "scalar/real.inc"

#include "scalar/random.inc"
#undef SCALAR_S

#ifdef SCALAR_COMPLEX_S
#define SCALAR_S SCALAR_COMPLEX_S
#include "scalar/complex.inc"

#include "scalar/complex_functions.inc"
#undef SCALAR_S
#undef SCALAR_COMPLEX_S
#endif

#undef SCALAR_LN2
#undef SCALAR_HALF_PI
#undef SCALAR_NAN
#undef SCALAR_INFINITY
#undef SCALAR_REAL
#undef SCALAR_R
#undef SCALAR_EXP_LIMIT
#undef SCALAR_INFINITY_BITS
#undef SCALAR_GREATEST
#undef SCALAR_LEAST_NORMAL
#undef SCALAR_EPSILON
#undef SCALAR_LITERAL
#undef SCALAR_MATH
#undef SCALAR_U
#undef SCALAR_REAL_S
#undef SCALAR_BITS
