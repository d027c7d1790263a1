/* The operations on the real dtype SCALAR_S. floating.inc sets the names used here. */
SCALAR_FUNCTION SCALAR_U SCALAR_FN(bits)(SCALAR_T x) {
    const SCALAR_FN(pun) pun = {x};
    return pun.bits;
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_bits)(SCALAR_U bits) {
    SCALAR_FN(pun) pun;
    pun.bits = bits;
    return pun.value;
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(widen)(SCALAR_T x) { return x; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_f32)(scalar_f32 x) { return (SCALAR_T)x; }
#if SCALAR_HAS_DOUBLE
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_f64)(scalar_f64 x) { return (SCALAR_T)x; }
#endif

/* Operations that are functions of the language's own library, with its special cases. */
#define SCALAR_LIBRARY_1(name, function)                                                           \
    SCALAR_FUNCTION SCALAR_T SCALAR_JOIN(scalar_##name##_, SCALAR_S)(SCALAR_T x) {                 \
        return SCALAR_MATH(function)(x);                                                           \
    }
#define SCALAR_LIBRARY_2(name, function)                                                           \
    SCALAR_FUNCTION SCALAR_T SCALAR_JOIN(scalar_##name##_, SCALAR_S)(SCALAR_T a, SCALAR_T b) {     \
        return SCALAR_MATH(function)(a, b);                                                        \
    }
SCALAR_LIBRARY_1(abs, fabs)
SCALAR_LIBRARY_1(acos, acos)
SCALAR_LIBRARY_1(acosh, acosh)
SCALAR_LIBRARY_1(asin, asin)
SCALAR_LIBRARY_1(asinh, asinh)
SCALAR_LIBRARY_1(atan, atan)
SCALAR_LIBRARY_1(atanh, atanh)
SCALAR_LIBRARY_1(ceil, ceil)
SCALAR_LIBRARY_1(cos, cos)
SCALAR_LIBRARY_1(cosh, cosh)
SCALAR_LIBRARY_1(exp, exp)
SCALAR_LIBRARY_1(expm1, expm1)
SCALAR_LIBRARY_1(floor, floor)
SCALAR_LIBRARY_1(log, log)
SCALAR_LIBRARY_1(log10, log10)
SCALAR_LIBRARY_1(log1p, log1p)
SCALAR_LIBRARY_1(log2, log2)
SCALAR_LIBRARY_1(round, rint)
SCALAR_LIBRARY_1(sin, sin)
SCALAR_LIBRARY_1(sinh, sinh)
SCALAR_LIBRARY_1(sqrt, sqrt)
SCALAR_LIBRARY_1(tan, tan)
SCALAR_LIBRARY_1(tanh, tanh)
SCALAR_LIBRARY_1(trunc, trunc)
SCALAR_LIBRARY_2(atan2, atan2)
SCALAR_LIBRARY_2(copysign, copysign)
SCALAR_LIBRARY_2(hypot, hypot)
#undef SCALAR_LIBRARY_1
#undef SCALAR_LIBRARY_2

SCALAR_FUNCTION scalar_b8 SCALAR_FN(isnan)(SCALAR_T x) { return x != x; }
SCALAR_FUNCTION scalar_b8 SCALAR_FN(isinf)(SCALAR_T x) {
    return SCALAR_FN(abs)(x) > SCALAR_GREATEST;
}
SCALAR_FUNCTION scalar_b8 SCALAR_FN(isfinite)(SCALAR_T x) {
    return SCALAR_FN(abs)(x) <= SCALAR_GREATEST;
}
SCALAR_FUNCTION scalar_b8 SCALAR_FN(signbit)(SCALAR_T x) {
    return (scalar_b8)(SCALAR_FN(bits)(x) >> (SCALAR_BITS - 1));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(add)(SCALAR_T a, SCALAR_T b) { return a + b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(subtract)(SCALAR_T a, SCALAR_T b) { return a - b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(multiply)(SCALAR_T a, SCALAR_T b) { return a * b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(divide)(SCALAR_T a, SCALAR_T b) { return a / b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(negative)(SCALAR_T x) { return -x; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(reciprocal)(SCALAR_T x) { return 1 / x; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(sign)(SCALAR_T x) {
    const SCALAR_T unit = x == 0 ? 0 : SCALAR_FN(copysign)(1, x);
    return x != x ? x : unit;
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(maximum)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_T greater = a > b ? a : b;
    return a != a ? a : greater;
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(minimum)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_T lesser = a < b ? a : b;
    return a != a ? a : lesser;
}

/* A square is rounded correctly, whatever the library's pow would give. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(pow)(SCALAR_T a, SCALAR_T b) {
    return b == 2 ? a * a : SCALAR_MATH(pow)(a, b);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(nextafter)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_U step = (a < b) == (a > 0) ? 1 : (SCALAR_U)-1;
    const SCALAR_T next = a == 0 ? SCALAR_FN(copysign)(SCALAR_FN(from_bits)(1), b)
                                 : SCALAR_FN(from_bits)(SCALAR_FN(bits)(a) + step);
    const SCALAR_T ordered = a == b ? b : next;
    return a != a || b != b ? a + b : ordered;
}

/* C's fmod. A guess at the quotient is right if it leaves less than b, with the sign of a, and a
 * fused product then finds that rest exactly, far sooner than the library's long division. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(fmod)(SCALAR_T a, SCALAR_T b) {
#if SCALAR_FUSES
    const SCALAR_T rest = SCALAR_MATH(fma)(-SCALAR_FN(trunc)(a / b), b, a);
    const SCALAR_T inwards = rest * SCALAR_FN(copysign)(1, a);
    if (inwards >= 0 && inwards < SCALAR_FN(abs)(b)) return SCALAR_FN(copysign)(rest, a);
#endif
    return SCALAR_MATH(fmod)(a, b);
}

/* 1 if truncating the quotient, which left this rest, rounded it up; else 0. */
SCALAR_FUNCTION scalar_b8 SCALAR_FN(rounded_up)(SCALAR_T rest, SCALAR_T divisor) {
    return (rest != 0) & (SCALAR_FN(signbit)(rest) ^ SCALAR_FN(signbit)(divisor));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(remainder)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_T rest = SCALAR_FN(fmod)(a, b);
    const SCALAR_U wraps = 0 - (SCALAR_U)SCALAR_FN(rounded_up)(rest, b);
    return SCALAR_FN(copysign)(rest + SCALAR_FN(from_bits)(SCALAR_FN(bits)(b) & wraps), b);
}

/* The quotient that goes with the remainder: 1 // 0.1 is 9, although 1 / 0.1 rounds to 10. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(floor_divide)(SCALAR_T a, SCALAR_T b) {
    if (b == 0 || !SCALAR_FN(isfinite)(a) || !SCALAR_FN(isfinite)(b)) return a / b;
    const SCALAR_T rest = SCALAR_FN(fmod)(a, b);
    const SCALAR_T quotient = (a - rest) / b - (SCALAR_T)SCALAR_FN(rounded_up)(rest, b);
    if (quotient == 0) return SCALAR_FN(copysign)(0, a / b);
    /* The division was of a multiple, so anything but an integer is its rounding error. */
    const SCALAR_T below = SCALAR_FN(floor)(quotient);
    return quotient - below > SCALAR_LITERAL(0.5) ? below + 1 : below;
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(logaddexp)(SCALAR_T a, SCALAR_T b) {
    if (a == b) return a + SCALAR_LN2; /* equal infinities have no difference */
    return SCALAR_FN(maximum)(a, b) + SCALAR_FN(log1p)(SCALAR_FN(exp)(-SCALAR_FN(abs)(a - b)));
}

#include "scalar/ordered.inc"
