/* Arithmetic on the complex dtype SCALAR_S. floating.inc sets the names used here. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(make)(SCALAR_R re, SCALAR_R im) {
    const SCALAR_T z = {re, im};
    return z;
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(widen)(SCALAR_T z) { return z; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_i32)(scalar_i32 x) {
    return SCALAR_FN(make)((SCALAR_R)x, 0);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_i64)(scalar_i64 x) {
    return SCALAR_FN(make)((SCALAR_R)x, 0);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_u64)(scalar_u64 x) {
    return SCALAR_FN(make)((SCALAR_R)x, 0);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_f32)(scalar_f32 x) {
    return SCALAR_FN(make)((SCALAR_R)x, 0);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_c64)(scalar_c64 z) {
    return SCALAR_FN(make)((SCALAR_R)z.re, (SCALAR_R)z.im);
}
#if SCALAR_HAS_DOUBLE
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_f64)(scalar_f64 x) {
    return SCALAR_FN(make)((SCALAR_R)x, 0);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_c128)(scalar_c128 z) {
    return SCALAR_FN(make)((SCALAR_R)z.re, (SCALAR_R)z.im);
}
#endif

SCALAR_FUNCTION SCALAR_R SCALAR_FN(real)(SCALAR_T z) { return z.re; }
SCALAR_FUNCTION SCALAR_R SCALAR_FN(imag)(SCALAR_T z) { return z.im; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(positive)(SCALAR_T z) { return z; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(negative)(SCALAR_T z) {
    return SCALAR_FN(make)(SCALAR_REAL(negative)(z.re), SCALAR_REAL(negative)(z.im));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(conj)(SCALAR_T z) {
    return SCALAR_FN(make)(z.re, SCALAR_REAL(negative)(z.im));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(round)(SCALAR_T z) {
    return SCALAR_FN(make)(SCALAR_REAL(round)(z.re), SCALAR_REAL(round)(z.im));
}

SCALAR_FUNCTION scalar_b8 SCALAR_FN(equal)(SCALAR_T a, SCALAR_T b) {
    return (a.re == b.re) & (a.im == b.im);
}
SCALAR_FUNCTION scalar_b8 SCALAR_FN(not_equal)(SCALAR_T a, SCALAR_T b) {
    return (a.re != b.re) | (a.im != b.im);
}
SCALAR_FUNCTION scalar_b8 SCALAR_FN(isnan)(SCALAR_T z) {
    return SCALAR_REAL(isnan)(z.re) | SCALAR_REAL(isnan)(z.im);
}
SCALAR_FUNCTION scalar_b8 SCALAR_FN(isinf)(SCALAR_T z) {
    return SCALAR_REAL(isinf)(z.re) | SCALAR_REAL(isinf)(z.im);
}
SCALAR_FUNCTION scalar_b8 SCALAR_FN(isfinite)(SCALAR_T z) {
    return SCALAR_REAL(isfinite)(z.re) & SCALAR_REAL(isfinite)(z.im);
}

/* The parts are scaled by a power of two to about 1, where their squares neither overflow nor
 * vanish. Unlike hypot, this has no branches. */
SCALAR_FUNCTION SCALAR_R SCALAR_FN(abs)(SCALAR_T z) {
    SCALAR_R size = SCALAR_REAL(abs)(z.re) + SCALAR_REAL(abs)(z.im);
    size = size > SCALAR_LEAST_NORMAL ? size : SCALAR_LEAST_NORMAL;
    size = size < SCALAR_GREATEST / 2 ? size : SCALAR_GREATEST / 2;
    const SCALAR_U exponent = SCALAR_REAL(bits)(size) & SCALAR_INFINITY_BITS;
    const SCALAR_R scale = SCALAR_REAL(from_bits)(2 * SCALAR_REAL(bits)(1) - exponent);
    const SCALAR_R x = z.re * scale, y = z.im * scale;
    const SCALAR_R modulus = SCALAR_REAL(sqrt)(x * x + y * y) * SCALAR_REAL(from_bits)(exponent);
    return SCALAR_FN(isinf)(z) ? SCALAR_INFINITY : modulus;
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(add)(SCALAR_T a, SCALAR_T b) {
    return SCALAR_FN(make)(a.re + b.re, a.im + b.im);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(subtract)(SCALAR_T a, SCALAR_T b) {
    return SCALAR_FN(make)(a.re - b.re, a.im - b.im);
}
/* The sign is flipped in the bits, because GCC 12 fuses a difference and a sum of products side by
 * side into one instruction even when contraction is off. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(multiply)(SCALAR_T a, SCALAR_T b) {
    const SCALAR_U sign = (SCALAR_U)1 << (SCALAR_BITS - 1);
    const SCALAR_R minus_im = SCALAR_REAL(from_bits)(SCALAR_REAL(bits)(a.im) ^ sign);
    return SCALAR_FN(make)(a.re * b.re + minus_im * b.im, a.re * b.im + a.im * b.re);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(square)(SCALAR_T z) { return SCALAR_FN(multiply)(z, z); }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(ramp)(SCALAR_T a, SCALAR_T b, SCALAR_T c) {
    return SCALAR_FN(add)(SCALAR_FN(multiply)(a, b), c);
}

/* Smith's method, which never squares the divisor. Over zero, each part is divided by +0. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(divide)(SCALAR_T a, SCALAR_T b) {
    const int flat = SCALAR_REAL(abs)(b.re) >= SCALAR_REAL(abs)(b.im);
    const SCALAR_R large = flat ? b.re : b.im, small = flat ? b.im : b.re;
    const SCALAR_R ratio = small / large, scale = large + small * ratio;
    const SCALAR_R re = flat ? a.re + a.im * ratio : a.re * ratio + a.im;
    const SCALAR_R im = flat ? a.im - a.re * ratio : a.im * ratio - a.re;
    const int zero = flat & (large == 0);
    return SCALAR_FN(make)((zero ? a.re : re) / (zero ? 0 : scale),
                           (zero ? a.im : im) / (zero ? 0 : scale));
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(reciprocal)(SCALAR_T z) {
    return SCALAR_FN(divide)(SCALAR_FN(make)(1, 0), z);
}

SCALAR_FUNCTION SCALAR_T SCALAR_FN(sign)(SCALAR_T z) {
    if (SCALAR_FN(isnan)(z) || (SCALAR_REAL(isinf)(z.re) && SCALAR_REAL(isinf)(z.im)))
        return SCALAR_FN(make)(SCALAR_NAN, SCALAR_NAN);
    if (SCALAR_REAL(isinf)(z.re)) return SCALAR_FN(make)(SCALAR_REAL(copysign)(1, z.re), 0);
    if (SCALAR_REAL(isinf)(z.im)) return SCALAR_FN(make)(0, SCALAR_REAL(copysign)(1, z.im));
    const SCALAR_R large = SCALAR_REAL(maximum)(SCALAR_REAL(abs)(z.re), SCALAR_REAL(abs)(z.im));
    if (large == 0) return SCALAR_FN(make)(0, 0);
    /* Scaled, so that the modulus is neither infinite nor subnormal. */
    const SCALAR_R scale = large > SCALAR_GREATEST / 2   ? SCALAR_LITERAL(0.5)
                           : large < SCALAR_LEAST_NORMAL ? 1 / SCALAR_EPSILON
                                                         : 1;
    const SCALAR_R modulus = SCALAR_FN(abs)(SCALAR_FN(make)(z.re * scale, z.im * scale));
    return SCALAR_FN(make)(z.re * scale / modulus, z.im * scale / modulus);
}

#include "scalar/select.inc"
