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
SCALAR_LIBRARY_1(erf, erf)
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

SCALAR_FUNCTION SCALAR_T SCALAR_FN(sigmoid)(SCALAR_T x) {
    const SCALAR_T small = SCALAR_FN(exp)(-SCALAR_FN(abs)(x));
    return (x < 0 ? small : 1) / (1 + small);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(add)(SCALAR_T a, SCALAR_T b) { return a + b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(subtract)(SCALAR_T a, SCALAR_T b) { return a - b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(multiply)(SCALAR_T a, SCALAR_T b) { return a * b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(divide)(SCALAR_T a, SCALAR_T b) { return a / b; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(negative)(SCALAR_T x) {
#ifdef __CUDA_ARCH__
    /* There -x is a subtraction, whose NaN is always positive. */
    return SCALAR_FN(from_bits)(SCALAR_FN(bits)(x) ^ (SCALAR_U)1 << (SCALAR_BITS - 1));
#else
    return -x;
#endif
}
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
SCALAR_FUNCTION SCALAR_T SCALAR_FN(nearest_finite)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_T size = SCALAR_FN(abs)(a) < SCALAR_GREATEST ? SCALAR_FN(abs)(a) : SCALAR_GREATEST;
    const SCALAR_T nearest = SCALAR_FN(copysign)(size, a);
    return a != a ? b : nearest;
}

/* x to the power of a half, which unlike sqrt is positive at -0 and at minus infinity. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(half_power)(SCALAR_T x) {
    const SCALAR_T root = SCALAR_FN(abs)(SCALAR_FN(sqrt)(x));
    return x < -SCALAR_GREATEST ? -x : root;
}
/* With the rounding errors of both products put back, unless the cube is 0 or infinite. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(cube)(SCALAR_T x) {
    const SCALAR_T square = x * x, cube = square * x;
    const SCALAR_T error =
        SCALAR_MATH(fma)(SCALAR_MATH(fma)(x, x, -square), x, SCALAR_MATH(fma)(square, x, -cube));
    return SCALAR_FN(abs)(error) < SCALAR_FN(abs)(cube) ? cube + error : cube;
}
/* Squares and square roots are rounded correctly, whatever the library's pow would give, and
 * cubes take a fraction of its time. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(pow)(SCALAR_T a, SCALAR_T b) {
    return b == 2                     ? a * a
           : SCALAR_FUSES && b == 3   ? SCALAR_FN(cube)(a)
           : b == SCALAR_LITERAL(0.5) ? SCALAR_FN(half_power)(a)
                                      : SCALAR_MATH(pow)(a, b);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(nextafter)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_U step = (a < b) == (a > 0) ? 1 : (SCALAR_U)-1;
    const SCALAR_T next = a == 0 ? SCALAR_FN(copysign)(SCALAR_FN(from_bits)(1), b)
                                 : SCALAR_FN(from_bits)(SCALAR_FN(bits)(a) + step);
    const SCALAR_T ordered = a == b ? b : next;
    return a != a || b != b ? a + b : ordered;
}

/* C's fmod, or NaN. A guess at the quotient is right if it leaves less than b, with the sign of a,
 * and a fused product then finds that rest exactly, far sooner than a long division. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(guess_fmod)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_T rest = SCALAR_MATH(fma)(-SCALAR_FN(trunc)(a / b), b, a);
    const SCALAR_T inwards = rest * SCALAR_FN(copysign)(1, a);
    const int right = (inwards >= 0) & (inwards < SCALAR_FN(abs)(b));
    return right ? SCALAR_FN(copysign)(rest, a) : SCALAR_NAN;
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(fmod)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_T guess = SCALAR_FUSES ? SCALAR_FN(guess_fmod)(a, b) : SCALAR_NAN;
    return guess == guess ? guess : SCALAR_MATH(fmod)(a, b);
}

/* `step` if truncating the quotient, which left this rest, rounded it up; else 0. Signs are hard to
 * predict, so there is no branch. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(if_rounded_up)(SCALAR_T rest, SCALAR_T divisor, SCALAR_T step) {
    const SCALAR_U opposed =
        (SCALAR_FN(bits)(rest) ^ SCALAR_FN(bits)(divisor)) >> (SCALAR_BITS - 1);
    const SCALAR_T signed_step = SCALAR_FN(from_bits)(SCALAR_FN(bits)(step) & (0 - opposed));
    return rest == 0 ? 0 : signed_step;
}

/* The remainder and the quotient of a floor division, from C's fmod. They go together: 1 // 0.1 is
 * 9, although 1 / 0.1 rounds to 10. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(floor_rest)(SCALAR_T rest, SCALAR_T b) {
    return SCALAR_FN(copysign)(rest + SCALAR_FN(if_rounded_up)(rest, b, b), b);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(floor_quotient)(SCALAR_T rest, SCALAR_T a, SCALAR_T b) {
    /* The division is of a multiple, so anything but an integer is its rounding error. */
    const SCALAR_T quotient = (a - rest) / b - SCALAR_FN(if_rounded_up)(rest, b, 1),
                   below = SCALAR_FN(floor)(quotient);
    const SCALAR_T whole =
        below + (quotient - below > SCALAR_LITERAL(0.5) ? (SCALAR_T)1 : (SCALAR_T)0);
    const SCALAR_T ratio = a / b;
    const int ordinary = (rest == rest) & (SCALAR_FN(abs)(b) <= SCALAR_GREATEST);
    return ordinary ? SCALAR_FN(copysign)(whole, ratio) : ratio;
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(remainder)(SCALAR_T a, SCALAR_T b) {
    return SCALAR_FN(floor_rest)(SCALAR_FN(fmod)(a, b), b);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(floor_divide)(SCALAR_T a, SCALAR_T b) {
    return SCALAR_FN(floor_quotient)(SCALAR_FN(fmod)(a, b), a, b);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(logaddexp)(SCALAR_T a, SCALAR_T b) {
    if (a == b) return a + SCALAR_LN2; /* equal infinities have no difference */
    return SCALAR_FN(maximum)(a, b) + SCALAR_FN(log1p)(SCALAR_FN(exp)(-SCALAR_FN(abs)(a - b)));
}

#include "scalar/ordered.inc"
