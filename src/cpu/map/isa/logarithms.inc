/* log, log2, log10, log1p and its inverse expm1, for the dtype of vectors.inc. */

/* A number as 2^k (1 + f), with 1 + f from some `least` to twice that. In this file it is 3/4. */
typedef struct {
    V k, f;
} NAME(parts);

/* The bits of a positive normal x, raised so that their exponent is that of its parts. */
CORE_INLINE BITS NAME(raised)(V x, T least) { return (BITS)x + ((BITS)ALL(1) - (BITS)ALL(least)); }

CORE_INLINE NAME(parts) NAME(split)(V x, T least) {
    const BITS raised = NAME(raised)(x, least);
    /* The last bit of this number counts 1, so the exponent's bits can be read there. */
    const T whole = 1 / LIMIT(EPSILON);
    const V k = (V)(raised >> FRACTION_BITS | (BITS)ALL(whole)) - (whole + (LIMIT(MAX_EXP) - 1));
    return (NAME(parts)){k, (V)((raised & ~(BITS)ALL(-INFINITY)) + (BITS)ALL(least)) - 1};
}

/* For a subnormal x too. */
CORE_INLINE NAME(parts) NAME(careful_split)(V x, T least) {
    const BITS subnormal = (BITS)(x < LIMIT(MIN));
    NAME(parts) parts = NAME(split)(x * lanes_select(subnormal, ALL(0x1p64), ALL(1)), least);
    parts.k -= (V)(subnormal & (BITS)ALL(64));
    return parts;
}

/* log(1 + f) - f + small. */
CORE_INLINE V NAME(log_tail)(V f, V small) {
    if (sizeof(T) == 4) return simd_fma(f * f, SERIES(log_series, f), small);
    /* 2 s is f - h + s h for h = f^2 / 2, which leaves the error of s to a small term. */
    const V s = f / (2 + f), square = s * s, half = f * (T)0.5;
    const V rest = simd_fma(s, simd_fma(square, SERIES(log_series, square), half * f), small);
    return simd_fma(-half, f, rest);
}

CORE_INLINE V NAME(log_of_parts)(NAME(parts) x) {
    return simd_fma(x.k, ALL(M_LN2), x.f + NAME(log_tail)(x.f, x.k * LOW_PART(M_LN2, LN2_REST)));
}

/* whole + (small + log(1 + f)) (factor + factor_low). The first term may cancel half of the last,
 * so the error of their leading parts' sum is kept. */
CORE_INLINE V NAME(scaled_log)(V whole, V small, V f, T factor, V factor_low) {
    const V tail = NAME(log_tail)(f, simd_fma(f, factor_low / factor, small));
    const V product = f * factor, high = whole + product;
    return high + simd_fma(tail, ALL(factor),
                           simd_fma(f, ALL(factor), -product) + ((whole - high) + product));
}

CORE_INLINE V NAME(log2_of_parts)(NAME(parts) x) {
    return NAME(scaled_log)(x.k, ALL(0), x.f, (T)M_LOG2E, LOW_PART(M_LOG2E, LOG2E_REST));
}

CORE_INLINE V NAME(log10_of_parts)(NAME(parts) x) {
    return NAME(scaled_log)(x.k * (T)LOG10_2_SHORT, x.k * (T)(LOG10_2_SHORT_REST * M_LN10), x.f,
                            (T)M_LOG10E, LOW_PART(M_LOG10E, LOG10E_REST));
}

/* `value` where x is positive and finite, and elsewhere the logarithm of x. */
CORE_INLINE V NAME(log_or_special)(V value, V x) {
    const V special = lanes_select(x == 0, ALL(-INFINITY), lanes_select(x < 0, ALL(NAN), x + x));
    return lanes_select((x > 0) & (x <= LIMIT(MAX)), value, special);
}

#ifndef DEFINE_LOGARITHM
/* Defines <name>_loop_<suffix>. */
#define DEFINE_LOOP(name, least, greatest)                                                         \
    static void NAME(name##_loop)(void *out, const void *a, const void *b, int64_t count,          \
                                  core_constant constant) {                                        \
        (void)b, (void)constant;                                                                   \
        NAME(run)(NAME(quick_##name), NAME(careful_##name), least, greatest, out, a, count);       \
    }
#define DEFINE_LOGARITHM(name)                                                                     \
    CORE_INLINE V NAME(quick_##name)(V x) { return NAME(name##_of_parts)(NAME(split)(x, 0.75)); }  \
    static CORE_NOINLINE V NAME(careful_##name)(V x) {                                             \
        return NAME(log_or_special)(NAME(name##_of_parts)(NAME(careful_split)(x, 0.75)), x);       \
    }                                                                                              \
    DEFINE_LOOP(name, LIMIT(MIN), LIMIT(MAX))
#endif

DEFINE_LOGARITHM(log)
DEFINE_LOGARITHM(log2)
DEFINE_LOGARITHM(log10)

/* 1 + x is rounded, so it only gives k. f is then x 2^-k + (2^-k - 1), which is exact until x is so
 * large that the 1 does not matter. */
CORE_INLINE NAME(parts) NAME(split_one_plus)(V x) {
    const V scale = (V)(((BITS)ALL(1) << 1) - (NAME(raised)(1 + x, 0.75) & (BITS)ALL(INFINITY)));
    return (NAME(parts)){NAME(split)(1 + x, 0.75).k, simd_fma(x, scale, scale - 1)};
}

CORE_INLINE V NAME(quick_log1p)(V x) {
    return NAME(or_sign_of)(NAME(log_of_parts)(NAME(split_one_plus)(x)), x);
}

static CORE_NOINLINE V NAME(careful_log1p)(V x) {
    /* There 2^-k would be subnormal. */
    const BITS huge = (BITS)(x > LIMIT(MAX) / 8);
    NAME(parts) parts = NAME(split_one_plus)(x * lanes_select(huge, ALL(0.125), ALL(1)));
    parts.k += (V)(huge & (BITS)ALL(3));
    return NAME(log_or_special)(NAME(or_sign_of)(NAME(log_of_parts)(parts), x), 1 + x);
}

DEFINE_LOOP(log1p, LIMIT(EPSILON) - 1, LIMIT(MAX) / 8)

/* From this on, either way, the 1 or the e^x of expm1 is lost in the rounding. */
#define EXPM1_REACH 40

/* For x = n ln(2) + r, the result is (2^n r + 2^n - 1) + 2^n (e^r - 1 - r). Where the terms of the
 * first part cancel, it is exact. */
CORE_INLINE V NAME(quick_expm1)(V x) {
    /* Adding this rounds to an integer, and leaves n plus the bias in the last bits. */
    const V shifter = ALL((T)1.5 / LIMIT(EPSILON) + (LIMIT(MAX_EXP) - 1));
    const V shifted = simd_fma(x, ALL(M_LOG2E), shifter), n = shifted - shifter;
    const V high = simd_fma(n, ALL(-M_LN2), x), low = n * -LOW_PART(M_LN2, LN2_REST);
    const V r = high + low, scale = (V)((BITS)shifted << FRACTION_BITS);
    const V tail = simd_fma(r * r, SERIES(expm1_series, r), low);
    /* Past the dtype's digits, 2^n - 1 would round, and the 1 goes with the small part. */
    const V one = (V)((BITS)(n < LIMIT(MANT_DIG)) & (BITS)ALL(1));
    return NAME(or_sign_of)(simd_fma(scale, high, scale - one) + simd_fma(scale, tail, one - 1), x);
}

static CORE_NOINLINE V NAME(careful_expm1)(V x) {
    const V within = lanes_lesser(ALL(EXPM1_REACH), lanes_greater(ALL(-EXPM1_REACH), x));
    const V value = lanes_select(x == x, NAME(quick_expm1)(within), x + x);
    if (!any_lane((simd_u32)(x > EXPM1_REACH))) return value;
    return lanes_select(x > EXPM1_REACH, NAME(simd_exp)(x), value);
}

DEFINE_LOOP(expm1, -EXPM1_REACH, EXPM1_REACH)
