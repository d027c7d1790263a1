/* The loop of pow, for the dtype of vectors.inc. Exponents that small_powers.inc does not take give
 * e^(y log(x)), with the logarithm in two words, since y may magnify its error 700 times. */
#ifndef POWER_STAGE
/* Elements that pass each step together. The steps are long chains, and overlap only if apart. */
#define POWER_STAGE 256
#endif

/* Exact if a is 0 or has at least the exponent of b. */
CORE_INLINE NAME(pair) NAME(sum)(V a, V b) {
    const V high = a + b;
    return (NAME(pair)){high, (a - high) + b};
}

/* log(1 + f) is u + u^3 / 12 + u^5 q(u^2) for u = f / (1 + f / 2). Only the last term is small
 * enough for one word. */
CORE_INLINE NAME(pair) NAME(long_log)(NAME(parts) x) {
    const NAME(pair) divisor = NAME(sum)(ALL(1), x.f * (T)0.5);
    const V inverse = 1 / divisor.high, u = x.f * inverse;
    const V u_low = simd_fma(-u, divisor.low, simd_fma(-u, divisor.high, x.f)) * inverse;
    const V square = u * u, cube = square * u;
    const V cube_low = simd_fma(simd_fma(u, u, -square), u, simd_fma(square, u, -cube));
    const NAME(pair) third =
        NAME(times)((NAME(pair)){cube, cube_low},
                    (NAME(pair)){ALL(1.0 / 12), LOW_PART(1.0 / 12, TWELFTH_REST)});
    const NAME(pair) first = NAME(sum)(x.k * (T)LN2_SHORT, u);
    const NAME(pair) second = NAME(sum)(first.high, third.high);
    const V slope = simd_fma(simd_fma(square, ALL(0.0625), ALL(0.25)), square, ALL(1));
    const V low = simd_fma(u_low, slope, third.low) + (first.low + second.low);
    return NAME(sum)(second.high, simd_fma(cube * square, SERIES(long_log_series, square),
                                           simd_fma(x.k, ALL(LN2_SHORT_REST), low)));
}

/* As simd_exp, for two words and with one rounding that matters. */
CORE_INLINE V NAME(long_exp)(V x, V x_low) {
    const T bias = LIMIT(MAX_EXP) - 1;
    x_low = (V)((BITS)x_low & (BITS)(NAME(magnitude)(x) < bias));
    x = lanes_lesser(ALL(bias), (V)lanes_greater(ALL(-bias), x));
    const V shifter = ALL((T)1.5 / LIMIT(EPSILON) + 2 * bias);
    const V shifted = simd_fma(x, ALL(M_LOG2E), shifter), n = shifted - shifter;
    const V high = simd_fma(n, ALL(-M_LN2), x),
            low = simd_fma(n, -LOW_PART(M_LN2, LN2_REST), x_low);
    const V r = high + low;
    const NAME(pair) linear = NAME(sum)(ALL(1), high);
    const V fraction = linear.high + simd_fma(r * r, SERIES(expm1_series, r), low + linear.low);
    const BITS both = (BITS)shifted, first = both >> 1;
    return fraction * (V)(first << FRACTION_BITS) * (V)((both - first) << FRACTION_BITS);
}

/* The parts of a base that need not be positive and normal. The k of 0, infinity and NaN is their
 * logarithm. */
static CORE_NOINLINE V NAME(careful_parts)(V x, V *k) {
    x = NAME(magnitude)(x);
    const NAME(parts) parts = NAME(careful_split)(x, (T)M_SQRT1_2);
    *k = NAME(log_or_special)(parts.k, x);
    return parts.f;
}

/* The power of x, from that of its magnitude. */
static CORE_NOINLINE V NAME(signed_power)(V value, V x, V y) {
    /* Adding this rounds to an integer; from it on, every number is one. */
    const T shifter = 1 / LIMIT(EPSILON);
    const V size = NAME(magnitude)(y), shifted = lanes_select(size < shifter, size + shifter, size);
    const BITS whole = (BITS)((size >= shifter) | (shifted - shifter == size));
    const BITS odd = whole & (BITS)(size < 2 * shifter) & (BITS)shifted << (8 * sizeof(T) - 1);
    value = lanes_select((NAME(magnitude)(x) == 1) & (y == y), ALL(1), value);
    value = lanes_select((BITS)((x < 0) & (x >= -LIMIT(MAX))) & ~whole, ALL(NAN), value);
    return lanes_select(x == 1, ALL(1), (V)((BITS)value | (odd & (BITS)x)));
}

/* For up to POWER_STAGE elements. It is not right for every base if the exponent is 0. */
static CORE_NOINLINE void NAME(any_powers)(T *out, const T *a, const T *b, int64_t count,
                                           core_constant constant) {
    enum { LANES = SIMD_LANES(T) };
    const bool same_x = constant & CORE_CONSTANT_A, same_y = constant & CORE_CONSTANT_B;
    V highs[POWER_STAGE / LANES], lows[POWER_STAGE / LANES];
    bool ordinary = true;
    for (int64_t i = 0; i < count; i += LANES) {
        const V x = NAME(next)(a, same_x, i, count - i), y = NAME(next)(b, same_y, i, count - i);
        NAME(parts) parts = NAME(split)(x, (T)M_SQRT1_2);
        if (CORE_UNLIKELY(!NAME(all_within)(x, NAME(magnitude)(y), LIMIT(MIN), LIMIT(MAX)))) {
            parts.f = NAME(careful_parts)(x, &highs[i / LANES]);
            parts.k = highs[i / LANES];
            ordinary = false;
        }
        NAME(pair) logarithm = NAME(long_log)(parts);
        if (!ordinary)
            logarithm.high =
                lanes_select(logarithm.high == logarithm.high, logarithm.high, parts.k);
        const V product = highs[i / LANES] = logarithm.high * y;
        lows[i / LANES] = simd_fma(logarithm.low, y, simd_fma(logarithm.high, y, -product));
    }
    for (int64_t i = 0; i < count; i += LANES) {
        V value = NAME(long_exp)(highs[i / LANES], lows[i / LANES]);
        if (CORE_UNLIKELY(!ordinary))
            value = NAME(signed_power)(value, NAME(next)(a, same_x, i, count - i),
                                       NAME(next)(b, same_y, i, count - i));
        NAME(put)(out + i, value, count - i);
    }
}

/* For up to POWER_STAGE elements. Each method runs only if an exponent needs it. */
static CORE_NOINLINE void NAME(mixed_powers)(T *out, const T *x, const T *y, int64_t count,
                                             core_constant constant) {
    enum { LANES = SIMD_LANES(T) };
    const bool same_x = constant & CORE_CONSTANT_A, same_y = constant & CORE_CONSTANT_B;
    BITS small = {0}, other = {0};
    for (int64_t i = 0; i < count; i += LANES) {
        const BITS which = NAME(is_small)(NAME(next)(y, same_y, i, count - i));
        small |= which, other |= ~which;
    }
    if (!any_lane((simd_u32)small)) {
        NAME(any_powers)(out, x, y, count, constant);
        return;
    }
    T general[POWER_STAGE];
    const bool mixed = any_lane((simd_u32)other);
    if (mixed) NAME(any_powers)(general, x, y, count, constant);
    for (int64_t i = 0; i < count; i += LANES) {
        const V exponents = NAME(next)(y, same_y, i, count - i);
        const BITS which = NAME(is_small)(exponents);
        V value = mixed ? NAME(next)(general, false, i, count - i) : ALL(0);
        if (any_lane((simd_u32)which)) {
            const V power = NAME(many_powers)(NAME(next)(x, same_x, i, count - i), exponents);
            value = lanes_select(which, power, value);
        }
        NAME(put)(out + i, value, count - i);
    }
}

static void NAME(pow_loop)(void *out, const void *a, const void *b, int64_t count,
                           core_constant constant) {
    const T *x = a, *y = b;
    if (constant == CORE_CONSTANT_B && NAME(is_small)(ALL(*y))[0]) {
        NAME(power_by_constant)(out, x, *y, count);
        return;
    }
    for (int64_t done = 0; done < count; done += POWER_STAGE)
        (constant == CORE_CONSTANT_B ? NAME(any_powers) : NAME(mixed_powers))(
            (T *)out + done, constant & CORE_CONSTANT_A ? x : x + done,
            constant & CORE_CONSTANT_B ? y : y + done, core_min(POWER_STAGE, count - done),
            constant);
}
