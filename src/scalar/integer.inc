/* The operations on the integer dtype SCALAR_S, of SCALAR_BITS bits and SCALAR_SIGNED or not.
 * Arithmetic wraps, division floors, and nothing traps. */
#include "scalar/philox.h"

/* Arithmetic is done in SCALAR_U: unsigned, and too wide to be promoted to int. */
#if SCALAR_BITS == 64
#define SCALAR_U scalar_u64
#else
#define SCALAR_U scalar_u32
#endif
/* Half of the power of two that the dtype stops short of, and the dtype's limits. */
#define SCALAR_HALF_RANGE ((SCALAR_U)1 << (SCALAR_BITS - 1 - SCALAR_SIGNED))
#define SCALAR_GREATEST ((SCALAR_T)(SCALAR_HALF_RANGE - 1 + SCALAR_HALF_RANGE))
#define SCALAR_LEAST ((SCALAR_T)~SCALAR_GREATEST)

#if SCALAR_BITS - SCALAR_SIGNED < 32
SCALAR_FUNCTION scalar_i32 SCALAR_FN(widen)(SCALAR_T x) { return x; }
#elif SCALAR_BITS - SCALAR_SIGNED < 64
SCALAR_FUNCTION scalar_i64 SCALAR_FN(widen)(SCALAR_T x) { return x; }
#else
SCALAR_FUNCTION scalar_u64 SCALAR_FN(widen)(SCALAR_T x) { return x; }
#endif

/* Casts from reals saturate, and NaN gives 0. Where the real type holds both limits, clamping takes
 * the fewest vector instructions. */
#define SCALAR_SATURATE(suffix, digits)                                                            \
    SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_##suffix)(scalar_##suffix x) {                         \
        const scalar_##suffix least = (scalar_##suffix)SCALAR_LEAST;                               \
        const scalar_##suffix greatest = (scalar_##suffix)SCALAR_GREATEST;                         \
        if (SCALAR_BITS > (digits)) {                                                              \
            if (x > least && x < greatest) return (SCALAR_T)x;                                     \
            return x > 0 ? SCALAR_GREATEST : x < 0 ? SCALAR_LEAST : (SCALAR_T)0;                   \
        }                                                                                          \
        if (SCALAR_SIGNED) x = x == x ? x : 0;                                                     \
        x = x > least ? x : least;                                                                 \
        return (SCALAR_T)(x < greatest ? x : greatest);                                            \
    }
SCALAR_SATURATE(f32, 24)
#if SCALAR_HAS_DOUBLE
SCALAR_SATURATE(f64, 53)
#endif

#if SCALAR_SIGNED
SCALAR_FUNCTION scalar_b8 SCALAR_FN(signbit)(SCALAR_T x) { return x < 0; }
#else
SCALAR_FUNCTION scalar_b8 SCALAR_FN(signbit)(SCALAR_T x) {
    (void)x;
    return 0;
}
#endif

SCALAR_FUNCTION SCALAR_T SCALAR_FN(add)(SCALAR_T a, SCALAR_T b) {
    return (SCALAR_T)((SCALAR_U)a + (SCALAR_U)b);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(subtract)(SCALAR_T a, SCALAR_T b) {
    return (SCALAR_T)((SCALAR_U)a - (SCALAR_U)b);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(multiply)(SCALAR_T a, SCALAR_T b) {
    return (SCALAR_T)((SCALAR_U)a * (SCALAR_U)b);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(negative)(SCALAR_T x) { return SCALAR_FN(subtract)(0, x); }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(abs)(SCALAR_T x) {
    return SCALAR_FN(signbit)(x) ? SCALAR_FN(negative)(x) : x;
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(sign)(SCALAR_T x) {
    return (SCALAR_T)((x > 0) - SCALAR_FN(signbit)(x));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(maximum)(SCALAR_T a, SCALAR_T b) { return a > b ? a : b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(minimum)(SCALAR_T a, SCALAR_T b) { return a < b ? a : b; }

SCALAR_FUNCTION SCALAR_T SCALAR_FN(bitwise_and)(SCALAR_T a, SCALAR_T b) { return a & b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(bitwise_or)(SCALAR_T a, SCALAR_T b) { return a | b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(bitwise_xor)(SCALAR_T a, SCALAR_T b) { return a ^ b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(bitwise_invert)(SCALAR_T x) { return (SCALAR_T)~x; }
/* A count that is negative or past the width shifts every bit out. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(bitwise_left_shift)(SCALAR_T a, SCALAR_T b) {
    return (SCALAR_T)((SCALAR_U)b < SCALAR_BITS ? (SCALAR_U)a << (SCALAR_U)b : 0);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(bitwise_right_shift)(SCALAR_T a, SCALAR_T b) {
#if SCALAR_SIGNED && !SCALAR_HOST
    /* A clamped count of 8 bits crashes LLVM 19 in Mesa's llvmpipe. */
    return (SCALAR_T)((SCALAR_U)b < SCALAR_BITS ? a >> b : a >> (SCALAR_BITS - 1));
#elif SCALAR_SIGNED
    return (SCALAR_T)(a >> ((SCALAR_U)b < SCALAR_BITS ? (SCALAR_U)b : SCALAR_BITS - 1));
#else
    return (SCALAR_T)(b < SCALAR_BITS ? a >> b : 0);
#endif
}

/* Whether x is -1, by which the least value cannot be divided in C. */
SCALAR_FUNCTION scalar_b8 SCALAR_FN(is_minus_one)(SCALAR_T x) {
    return SCALAR_SIGNED && x == (SCALAR_T)-1;
}
/* Whether C's quotient, which left this remainder, is one above the floor. */
SCALAR_FUNCTION scalar_b8 SCALAR_FN(rounded_up)(SCALAR_T rest, SCALAR_T divisor) {
    return (rest != 0) & SCALAR_FN(signbit)(rest ^ divisor);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(floor_divide)(SCALAR_T a, SCALAR_T b) {
    if (b == 0) return 0;
    if (SCALAR_FN(is_minus_one)(b)) return SCALAR_FN(negative)(a);
    return (SCALAR_T)(a / b - SCALAR_FN(rounded_up)((SCALAR_T)(a % b), b));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(remainder)(SCALAR_T a, SCALAR_T b) {
    if (b == 0 || SCALAR_FN(is_minus_one)(b)) return 0;
    const SCALAR_T rest = (SCALAR_T)(a % b);
    return (SCALAR_T)(rest + (SCALAR_FN(rounded_up)(rest, b) ? b : 0));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(reciprocal)(SCALAR_T x) {
    return (SCALAR_T)(SCALAR_FN(abs)(x) == 1 ? x : 0);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(pow)(SCALAR_T a, SCALAR_T b) {
    if (SCALAR_FN(signbit)(b)) return SCALAR_FN(reciprocal)(b & 1 ? a : SCALAR_FN(abs)(a));
    SCALAR_U result = 1;
    for (SCALAR_U base = (SCALAR_U)a, bits = (SCALAR_U)b; bits != 0; bits >>= 1, base *= base) {
        if (bits & 1) result *= base;
    }
    return (SCALAR_T)result;
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(wrap)(SCALAR_T a, SCALAR_T b) {
    return SCALAR_FN(signbit)(a) ? SCALAR_FN(add)(a, b) : a;
}
/* a and b are the bits of floats as wide as this dtype, and c those of infinity. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(nextafter_bits)(SCALAR_T a, SCALAR_T b, SCALAR_T c) {
    const SCALAR_U sign = (SCALAR_U)1 << (SCALAR_BITS - 1);
    const SCALAR_U from = (SCALAR_U)a & (sign - 1), to = (SCALAR_U)b & (sign - 1);
    if (from > (SCALAR_U)c) return a;
    if (to > (SCALAR_U)c || a == b || (from | to) == 0) return b;
    if (from == 0) return (SCALAR_T)(((SCALAR_U)b & sign) | 1);
    const int outwards = ((SCALAR_U)(a ^ b) & sign) == 0 && from < to;
    return (SCALAR_T)(outwards ? (SCALAR_U)a + 1 : (SCALAR_U)a - 1);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(integers)(scalar_i64 counter, scalar_i64 seed, SCALAR_T low,
                                             SCALAR_T high) {
    return (SCALAR_T)((scalar_u64)low +
                      scalar_random_below(counter, seed, (scalar_u64)high - (scalar_u64)low));
}

#include "scalar/ordered.inc"

#undef SCALAR_SATURATE
#undef SCALAR_LEAST
#undef SCALAR_GREATEST
#undef SCALAR_HALF_RANGE
#undef SCALAR_U
#undef SCALAR_BITS
#undef SCALAR_SIGNED
#undef SCALAR_S
