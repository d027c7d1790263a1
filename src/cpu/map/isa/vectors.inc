/* What the functions that are written in vectors share, for one real dtype. The includer defines:
 *
 *   S, T, BITS            the dtype's suffix and type, and the unsigned vector of its width
 *   LIMIT(name)           its entry in float.h, such as FLT_MAX for MAX
 *   DTYPE                 its tn_dtype
 *
 * Most functions come as two: a quick one, and a careful one for a vector that holds a zero, an
 * infinity or the like. The two give the same bits wherever the quick one applies. */
#ifndef NAME
#define NAME(name) CPU_ISA_JOIN(name, S)
#define V NAME(simd)
#define ALL(value) simd_splat(V, (T)(value))
#define SIGN ((BITS)ALL(-0.0))
#define FRACTION_BITS (LIMIT(MANT_DIG) - 1)
#define SERIES(name, x) NAME(series)(NAME(name), CORE_COUNT(NAME(name)), x)
/* A long constant in two parts: the nearest T to the double `high`, and the rest. */
#define LOW_PART(high, low) ALL(((high) - (T)(high)) + (low))

CORE_INLINE bool any_lane(simd_u32 mask) {
#if defined(SIMD_AVX512)
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif defined(SIMD_AVX2)
    return _mm256_movemask_ps((__m256)mask) != 0;
#else
    uint64_t any = 0;
    for (int lane = 0; lane < SIMD_LANES(uint64_t); lane++) any |= ((simd_u64)mask)[lane];
    return any != 0;
#endif
}
#endif

/* A polynomial, highest coefficient first. One chain of a long one's steps would keep the processor
 * waiting, so its even and odd terms are summed apart, all but the last two, whose errors count. */
CORE_INLINE V NAME(series)(const T *coefficients, size_t count, V x) {
    if (count < 8) return NAME(simd_polynomial)(coefficients, count, x);
    const V square = x * x;
    V sums[2] = {ALL(coefficients[0]), ALL(coefficients[1])};
#pragma GCC unroll 16
    for (size_t i = 2; i < count - 2; i++)
        sums[i % 2] = simd_fma(sums[i % 2], square, ALL(coefficients[i]));
    const V upper = simd_fma(sums[count % 2], x, sums[1 - count % 2]);
    return simd_fma(simd_fma(upper, x, ALL(coefficients[count - 2])), x,
                    ALL(coefficients[count - 1]));
}

CORE_INLINE V NAME(magnitude)(V x) { return (V)((BITS)x & ~SIGN); }
CORE_INLINE V NAME(or_sign_of)(V value, V x) { return (V)((BITS)value | ((BITS)x & SIGN)); }

/* Whether all of x and y are from `least` to `greatest`. A NaN is not. */
CORE_INLINE bool NAME(all_within)(V x, V y, T least, T greatest) {
#if defined(SIMD_AVX512)
#define STILL(mask, a, b)                                                                          \
    (sizeof(T) == 4 ? _mm512_mask_cmp_ps_mask(mask, (__m512)(a), (__m512)(b), _CMP_LE_OQ)          \
                    : _mm512_mask_cmp_pd_mask(mask, (__m512d)(a), (__m512d)(b), _CMP_LE_OQ))
    const unsigned all = (1U << SIMD_LANES(T)) - 1;
    unsigned within = STILL(all, ALL(least), x);
    within = STILL(within, x, ALL(greatest));
    within = STILL(within, ALL(least), y);
    return STILL(within, y, ALL(greatest)) == all;
#undef STILL
#else
    return !any_lane(~(simd_u32)((x >= least) & (x <= greatest) & (y >= least) & (y <= greatest)));
#endif
}

static CORE_NOINLINE void NAME(put_few)(T *out, V value, int64_t count) {
    simd_store_part(out, value, count);
}

/* Stores a vector in a result that has `left` elements to go. */
CORE_INLINE void NAME(put)(T *out, V value, int64_t left) {
    if (CORE_LIKELY(left >= SIMD_LANES(T)))
        simd_store(out, value);
    else
        NAME(put_few)(out, value, left);
}

/* The next vector of an input that has `left` elements to go, or of copies of a constant one. */
CORE_INLINE V NAME(next)(const T *x, bool constant, int64_t done, int64_t left) {
    if (constant) return ALL(*x);
    return CORE_LIKELY(left >= SIMD_LANES(T)) ? simd_load(V, x + done)
                                              : simd_load_part(V, x + done, left);
}

static CORE_NOINLINE void NAME(run_carefully)(V (*careful)(V), T *out, const T *x, int64_t count) {
    for (int64_t i = 0; i < count; i += SIMD_LANES(T))
        NAME(put)(out + i, careful(NAME(next)(x, false, i, count - i)), count - i);
}

/* The loop of a function of one input, whose quick form serves from `least` to `greatest`. */
CORE_INLINE void NAME(run)(V (*quick)(V), V (*careful)(V), T least, T greatest, T *out, const T *x,
                           int64_t count) {
    enum { LANES = SIMD_LANES(T), TURN = 2 * LANES };
    for (; count >= TURN; count -= TURN, x += TURN, out += TURN) {
        for (; count >= TURN; count -= TURN, x += TURN, out += TURN) {
            const V first = simd_load(V, x), second = simd_load(V, x + LANES);
            if (CORE_UNLIKELY(!NAME(all_within)(first, second, least, greatest))) break;
            simd_store(out, quick(first));
            simd_store(out + LANES, quick(second));
        }
        /* Outside the inner loop, the call does not cost it its registers. */
        if (count < TURN) break;
        NAME(run_carefully)(careful, out, x, TURN);
    }
    NAME(run_carefully)(careful, out, x, count);
}
