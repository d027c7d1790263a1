/* The elementary functions of the complex dtype SCALAR_S, made from real ones. Branch cuts, signed
 * zeros and special values are those of the Array API standard, which follows C's Annex G. The
 * formulas for tanh and the inverse functions are Kahan's. */

/* Exchanges the parts. For an odd f that commutes with conj, swap(f(swap z)) is -i f(iz). */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(swap)(SCALAR_T z) { return SCALAR_FN(make)(z.im, z.re); }

SCALAR_FUNCTION SCALAR_T SCALAR_FN(sqrt)(SCALAR_T z) {
    if (SCALAR_REAL(isinf)(z.im)) return SCALAR_FN(make)(SCALAR_INFINITY, z.im);
    const SCALAR_R x = SCALAR_REAL(abs)(z.re), y = SCALAR_REAL(abs)(z.im),
                   large = SCALAR_REAL(maximum)(x, y);
    if (large == 0) return SCALAR_FN(make)(0, z.im);
    const SCALAR_R root_scale = large > SCALAR_GREATEST / 4       ? SCALAR_LITERAL(0.5)
                                : large < SCALAR_LEAST_NORMAL * 4 ? 1 / SCALAR_EPSILON
                                                                  : 1;
    const SCALAR_R scale = root_scale * root_scale;
    const SCALAR_R major =
        SCALAR_REAL(sqrt)((x * scale + SCALAR_REAL(hypot)(x * scale, y * scale)) / 2) / root_scale;
    const SCALAR_R minor = y / (2 * major);
    return z.re >= 0 ? SCALAR_FN(make)(major, SCALAR_REAL(copysign)(minor, z.im))
                     : SCALAR_FN(make)(minor, SCALAR_REAL(copysign)(major, z.im));
}

/* offset + x^2 + y^2, with the squares' rounding errors, which are all that a cancellation leaves.
 */
SCALAR_FUNCTION SCALAR_R SCALAR_FN(add_squares)(SCALAR_R offset, SCALAR_R x, SCALAR_R y) {
    const SCALAR_R xx = x * x, yy = y * y;
    return ((offset + xx) + yy) + (SCALAR_MATH(fma)(x, x, -xx) + SCALAR_MATH(fma)(y, y, -yy));
}

/* log |z|. */
SCALAR_FUNCTION SCALAR_R SCALAR_FN(log_modulus)(SCALAR_T z) {
    if (SCALAR_FN(isinf)(z)) return SCALAR_INFINITY;
    const SCALAR_R x = SCALAR_REAL(maximum)(SCALAR_REAL(abs)(z.re), SCALAR_REAL(abs)(z.im)),
                   y = SCALAR_REAL(minimum)(SCALAR_REAL(abs)(z.re), SCALAR_REAL(abs)(z.im));
    if (x > SCALAR_LITERAL(0.7) && x < SCALAR_LITERAL(1.4))
        return SCALAR_REAL(log1p)(SCALAR_FN(add_squares)(-1, x, y)) / 2;
    if (x > SCALAR_GREATEST / 2)
        return SCALAR_REAL(log)(SCALAR_REAL(hypot)(x / 2, y / 2)) + SCALAR_LN2;
    if (x < SCALAR_LEAST_NORMAL)
        return SCALAR_REAL(log)(SCALAR_REAL(hypot)(x / SCALAR_EPSILON, y / SCALAR_EPSILON)) +
               SCALAR_REAL(log)(SCALAR_EPSILON);
    return SCALAR_REAL(log)(SCALAR_REAL(hypot)(x, y));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(log)(SCALAR_T z) {
    return SCALAR_FN(make)(SCALAR_FN(log_modulus)(z), SCALAR_REAL(atan2)(z.im, z.re));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(scaled_log)(SCALAR_T z, SCALAR_R factor) {
    const SCALAR_T natural = SCALAR_FN(log)(z);
    return SCALAR_FN(make)(natural.re * factor, natural.im * factor);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(log2)(SCALAR_T z) {
    return SCALAR_FN(scaled_log)(z, SCALAR_LITERAL(1.44269504088896340736));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(log10)(SCALAR_T z) {
    return SCALAR_FN(scaled_log)(z, SCALAR_LITERAL(0.434294481903251827651));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(log1p)(SCALAR_T z) {
    if (!(SCALAR_REAL(abs)(z.re) < SCALAR_LITERAL(0.5) && SCALAR_REAL(abs)(z.im) < 2))
        return SCALAR_FN(log)(SCALAR_FN(make)(1 + z.re, z.im));
    return SCALAR_FN(make)(SCALAR_REAL(log1p)(SCALAR_FN(add_squares)(2 * z.re, z.im, z.re)) / 2,
                           SCALAR_REAL(atan2)(z.im, 1 + z.re));
}

/* e^x (re + i im), which may be finite where e^x is not. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(times_exp)(SCALAR_R x, SCALAR_R re, SCALAR_R im) {
    const SCALAR_R first = SCALAR_REAL(exp)(x > SCALAR_EXP_LIMIT ? x / 2 : x);
    const SCALAR_R second = x > SCALAR_EXP_LIMIT ? first : 1;
    return SCALAR_FN(make)(re * first * second, im * first * second);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(exp)(SCALAR_T z) {
    if (z.im == 0) return SCALAR_FN(make)(SCALAR_REAL(exp)(z.re), z.im);
    if (SCALAR_REAL(isinf)(z.re) && !SCALAR_REAL(isfinite)(z.im))
        return z.re < 0 ? SCALAR_FN(make)(0, 0) : SCALAR_FN(make)(z.re, SCALAR_NAN);
    return SCALAR_FN(times_exp)(z.re, SCALAR_REAL(cos)(z.im), SCALAR_REAL(sin)(z.im));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(expm1)(SCALAR_T z) {
    if (z.im == 0) return SCALAR_FN(make)(z.re == 0 ? 0 : SCALAR_REAL(expm1)(z.re), z.im);
    if (!(SCALAR_REAL(abs)(z.re) < 1))
        return SCALAR_FN(subtract)(SCALAR_FN(exp)(z), SCALAR_FN(make)(1, 0));
    const SCALAR_R half_sine = SCALAR_REAL(sin)(z.im / 2);
    return SCALAR_FN(make)(SCALAR_REAL(expm1)(z.re) * SCALAR_REAL(cos)(z.im) -
                               2 * half_sine * half_sine,
                           SCALAR_REAL(exp)(z.re) * SCALAR_REAL(sin)(z.im));
}

/* Whole powers of a modest size are products, which keeps 1j ** 2 exact. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(pow)(SCALAR_T a, SCALAR_T b) {
    if (b.re == 0 && b.im == 0) return SCALAR_FN(make)(1, 0);
    if (a.re == 0 && a.im == 0)
        return b.re > 0 ? SCALAR_FN(make)(0, 0) : SCALAR_FN(make)(SCALAR_NAN, SCALAR_NAN);
    if (b.im != 0 || !(SCALAR_REAL(abs)(b.re) < 100) || b.re != SCALAR_REAL(trunc)(b.re))
        return SCALAR_FN(exp)(SCALAR_FN(multiply)(b, SCALAR_FN(log)(a)));
    int bits = (int)SCALAR_REAL(abs)(b.re);
    for (; (bits & 1) == 0; bits >>= 1) a = SCALAR_FN(square)(a);
    SCALAR_T result = a;
    for (bits >>= 1; bits != 0; bits >>= 1) {
        a = SCALAR_FN(square)(a);
        if (bits & 1) result = SCALAR_FN(multiply)(result, a);
    }
    return b.re < 0 ? SCALAR_FN(reciprocal)(result) : result;
}

/* (cosh(x) even, sinh(x) odd). */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(times_hyperbolic)(SCALAR_R x, SCALAR_R even, SCALAR_R odd) {
    if (SCALAR_REAL(abs)(x) > SCALAR_EXP_LIMIT)
        return SCALAR_FN(times_exp)(SCALAR_REAL(abs)(x), even / 2,
                                    SCALAR_REAL(copysign)(SCALAR_LITERAL(0.5), x) * odd);
    return SCALAR_FN(make)(SCALAR_REAL(cosh)(x) * even, SCALAR_REAL(sinh)(x) * odd);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(cosh)(SCALAR_T z) {
    if (z.im == 0)
        return SCALAR_FN(make)(SCALAR_REAL(cosh)(z.re), SCALAR_REAL(copysign)(0, z.re) * z.im);
    if (!SCALAR_REAL(isfinite)(z.im) && z.re == 0) return SCALAR_FN(make)(SCALAR_NAN, 0);
    if (!SCALAR_REAL(isfinite)(z.im) && SCALAR_REAL(isinf)(z.re))
        return SCALAR_FN(make)(SCALAR_INFINITY, SCALAR_NAN);
    return SCALAR_FN(times_hyperbolic)(z.re, SCALAR_REAL(cos)(z.im), SCALAR_REAL(sin)(z.im));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(sinh)(SCALAR_T z) {
    if (z.im == 0) return SCALAR_FN(make)(SCALAR_REAL(sinh)(z.re), z.im);
    if (!SCALAR_REAL(isfinite)(z.im) && (z.re == 0 || SCALAR_REAL(isinf)(z.re)))
        return SCALAR_FN(make)(z.re, SCALAR_NAN);
    return SCALAR_FN(swap)(
        SCALAR_FN(times_hyperbolic)(z.re, SCALAR_REAL(sin)(z.im), SCALAR_REAL(cos)(z.im)));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(tanh)(SCALAR_T z) {
    if (SCALAR_REAL(isinf)(z.re))
        return SCALAR_FN(make)(SCALAR_REAL(copysign)(1, z.re), SCALAR_REAL(copysign)(0, z.im));
    if (z.im == 0) return SCALAR_FN(make)(SCALAR_REAL(tanh)(z.re), z.im);
    if (!SCALAR_REAL(isfinite)(z.im))
        return SCALAR_FN(make)(z.re == 0 ? z.re : SCALAR_NAN, SCALAR_NAN);
    /* From here on tanh(x) rounds to 1 in either precision. */
    if (SCALAR_REAL(abs)(z.re) > 20) {
        const SCALAR_R decay = SCALAR_REAL(exp)(-SCALAR_REAL(abs)(z.re));
        return SCALAR_FN(make)(SCALAR_REAL(copysign)(1, z.re),
                               4 * SCALAR_REAL(sin)(z.im) * SCALAR_REAL(cos)(z.im) * decay * decay);
    }
    const SCALAR_R t = SCALAR_REAL(tan)(z.im), s = SCALAR_REAL(sinh)(z.re),
                   secant_squared = 1 + t * t;
    const SCALAR_R divisor = 1 + secant_squared * s * s;
    return SCALAR_FN(make)(secant_squared * SCALAR_REAL(sqrt)(1 + s * s) * s / divisor,
                           t / divisor);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(cos)(SCALAR_T z) {
    return SCALAR_FN(cosh)(SCALAR_FN(make)(-z.im, z.re));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(sin)(SCALAR_T z) {
    return SCALAR_FN(swap)(SCALAR_FN(sinh)(SCALAR_FN(swap)(z)));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(tan)(SCALAR_T z) {
    return SCALAR_FN(swap)(SCALAR_FN(tanh)(SCALAR_FN(swap)(z)));
}

/* Whether 1 is lost beside z, so that an inverse function equals its asymptote. */
SCALAR_FUNCTION scalar_b8 SCALAR_FN(is_far)(SCALAR_T z) {
    return SCALAR_REAL(abs)(z.re) > 1 / SCALAR_EPSILON ||
           SCALAR_REAL(abs)(z.im) > 1 / SCALAR_EPSILON;
}

/* Im asin(z), which is -Im acos(z), from sqrt(1 - z) and sqrt(1 + z). */
SCALAR_FUNCTION SCALAR_R SCALAR_FN(arc_height)(SCALAR_T z, SCALAR_T minus, SCALAR_T plus) {
    const SCALAR_R height = SCALAR_FN(is_far)(z)
                                ? SCALAR_FN(log_modulus)(z) + SCALAR_LN2
                                : SCALAR_REAL(asinh)(minus.re * plus.im - minus.im * plus.re);
    return SCALAR_REAL(copysign)(height, z.im);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(acos)(SCALAR_T z) {
    const SCALAR_T minus = SCALAR_FN(sqrt)(SCALAR_FN(make)(1 - z.re, -z.im)),
                   plus = SCALAR_FN(sqrt)(SCALAR_FN(make)(1 + z.re, z.im));
    const SCALAR_R angle = z.re == 0              ? SCALAR_HALF_PI
                           : SCALAR_FN(is_far)(z) ? SCALAR_REAL(atan2)(SCALAR_REAL(abs)(z.im), z.re)
                                                  : 2 * SCALAR_REAL(atan2)(minus.re, plus.re);
    return SCALAR_FN(make)(angle, -SCALAR_FN(arc_height)(z, minus, plus));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(asin)(SCALAR_T z) {
    const SCALAR_T minus = SCALAR_FN(sqrt)(SCALAR_FN(make)(1 - z.re, -z.im)),
                   plus = SCALAR_FN(sqrt)(SCALAR_FN(make)(1 + z.re, z.im));
    const SCALAR_R adjacent =
        SCALAR_FN(is_far)(z) ? SCALAR_REAL(abs)(z.im) : minus.re * plus.re - minus.im * plus.im;
    return SCALAR_FN(make)(z.re == 0 ? z.re : SCALAR_REAL(atan2)(z.re, adjacent),
                           SCALAR_FN(arc_height)(z, minus, plus));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(acosh)(SCALAR_T z) {
    const SCALAR_T arc = SCALAR_FN(acos)(z);
    return SCALAR_FN(make)(SCALAR_REAL(abs)(arc.im), SCALAR_REAL(copysign)(arc.re, z.im));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(atanh)(SCALAR_T z) {
    const SCALAR_R x = SCALAR_REAL(abs)(z.re), y = SCALAR_REAL(abs)(z.im);
    SCALAR_R re = 0, im = SCALAR_REAL(isnan)(y) ? y : SCALAR_HALF_PI;
    if (SCALAR_FN(isnan)(z) && !SCALAR_FN(isinf)(z))
        return SCALAR_FN(make)(x == 0 ? z.re : SCALAR_NAN, SCALAR_NAN);
    if (SCALAR_FN(is_far)(z)) {
        const SCALAR_R half_modulus = SCALAR_REAL(hypot)(x / 2, y / 2);
        if (!SCALAR_FN(isinf)(z)) re = x / 4 / half_modulus / half_modulus;
    } else {
        /* Beside the pole the square of y would underflow. */
        re = x == 1 && y < SCALAR_EPSILON
                 ? (SCALAR_LN2 - SCALAR_REAL(log)(y)) / 2
                 : SCALAR_REAL(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        im = SCALAR_REAL(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return SCALAR_FN(make)(SCALAR_REAL(copysign)(re, z.re), SCALAR_REAL(copysign)(im, z.im));
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(asinh)(SCALAR_T z) {
    return SCALAR_FN(swap)(SCALAR_FN(asin)(SCALAR_FN(swap)(z)));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(atan)(SCALAR_T z) {
    return SCALAR_FN(swap)(SCALAR_FN(atanh)(SCALAR_FN(swap)(z)));
}
