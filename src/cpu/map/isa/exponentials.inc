/* exp, tanh and sigmoid for one real dtype. The includer defines, and this file undefines:
 *
 *   S, T, BITS            the dtype's suffix and type, and the unsigned vector of its width
 *   FRACTION_BITS         of its format
 *   TANH_IS_ONE           a number from which on tanh rounds to 1
 *   TANH_OF_MAGNITUDE     optionally, a function to replace tanh_by_sum */
#define NAME(name) CPU_ISA_JOIN(name, S)
#define V NAME(simd)
#define ALL(value) simd_splat(V, (T)(value))

/* Let a be n ln(2) / 2 + w, with w from 0 to ln(2) / 2; m be 2^-n, b be 1 - m, and u be tanh(w).
 * The tanh of a sum then is (b + (1 + m) u) / (1 + m + b u), which is
 *
 *     b + m ((2 + b) u - b) / (1 + m + b u).
 *
 * For n = 0 that is u itself. For any other the second term is at most half of the result, and
 * shrinks with m, and so do its rounding errors. */
CORE_INLINE V NAME(tanh_by_sum)(V a) {
    /* n is below 64, so it is the six leading bits of the fraction of 64 + n. */
    const BITS whole = (BITS)simd_fma(a, ALL(2 * M_LOG2E), ALL(64)) & ~(BITS){0}
                                                                          << (FRACTION_BITS - 6);
    const V n = (V)whole - 64;
    const V m = (V)((BITS)ALL(1) - ((whole - (BITS)ALL(64)) << 6)), b = 1 - m;
    const V w = simd_fma(n, ALL(-M_LN2 / 2), a), square = w * w;
    const V series =
        NAME(simd_polynomial)(NAME(tanh_series), CORE_COUNT(NAME(tanh_series)), square);
    const V u = simd_fma(series, w * square, w);
    return simd_fma(m, simd_fma(3 - m, u, -b) / simd_fma(b, u, 1 + m), b);
}

#ifndef TANH_OF_MAGNITUDE
#define TANH_OF_MAGNITUDE NAME(tanh_by_sum)
#endif

CORE_INLINE V NAME(tanh)(V x) {
    const BITS sign = (BITS)ALL(-0.0);
    const V magnitude = TANH_OF_MAGNITUDE(lanes_lesser(ALL(TANH_IS_ONE), (V)((BITS)x & ~sign)));
    return (V)((BITS)magnitude | ((BITS)x & sign));
}

CORE_INLINE V NAME(sigmoid)(V x) {
    const V small = NAME(simd_exp)((V)((BITS)x | (BITS)ALL(-0.0)));
    return lanes_select(x < 0, small, ALL(1)) / (1 + small);
}

CORE_INLINE void NAME(run)(V (*function)(V), T *out, const T *x, int64_t count) {
    enum { LANES = SIMD_LANES(T), TURN = TURN_VECTORS * LANES };
    for (; count >= TURN; count -= TURN, x += TURN, out += TURN) {
        V values[TURN_VECTORS];
#pragma GCC unroll 4
        for (int64_t i = 0; i < TURN_VECTORS; i++)
            values[i] = function(simd_load(V, x + i * LANES));
#pragma GCC unroll 4
        for (int64_t i = 0; i < TURN_VECTORS; i++) simd_store(out + i * LANES, values[i]);
    }
#pragma GCC unroll 1
    for (; count >= LANES; count -= LANES, x += LANES, out += LANES)
        simd_store(out, function(simd_load(V, x)));
    if (count > 0) simd_store_part(out, function(simd_load_part(V, x, count)), count);
}

static void NAME(exp_loop)(void *out, const void *a, const void *b, int64_t count,
                           core_constant constant) {
    (void)b, (void)constant;
    NAME(run)(NAME(simd_exp), out, a, count);
}

static void NAME(tanh_loop)(void *out, const void *a, const void *b, int64_t count,
                            core_constant constant) {
    (void)b, (void)constant;
    NAME(run)(NAME(tanh), out, a, count);
}

static void NAME(sigmoid_loop)(void *out, const void *a, const void *b, int64_t count,
                               core_constant constant) {
    (void)b, (void)constant;
    NAME(run)(NAME(sigmoid), out, a, count);
}

#undef ALL
#undef V
#undef NAME
#undef TANH_OF_MAGNITUDE
#undef TANH_IS_ONE
#undef FRACTION_BITS
#undef BITS
#undef T
#undef S
