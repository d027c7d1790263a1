/* exp of a vector of one real dtype. The includer defines, and this file undefines:
 *
 *   S, T, BITS            the dtype's suffix and type, and the unsigned vector of its width
 *   FRACTION_BITS, BIAS   of its format
 *   LN2_HIGH, LN2_LOW     ln(2) in two parts; the first times any exponent is exact */
#define NAME(name) CPU_ISA_JOIN(name, S)
#define V NAME(simd)
#define ALL(value) simd_splat(V, (T)(value))

CORE_INLINE V NAME(simd_polynomial)(const T *coefficients, size_t count, V x) {
    V value = ALL(coefficients[0]);
#pragma GCC unroll 16
    for (size_t i = 1; i < count; i++) value = simd_fma(value, x, ALL(coefficients[i]));
    return value;
}

/* 2^n e^r, where n is the integer nearest to x / ln(2). It errs by about one ulp at most. */
CORE_INLINE V NAME(simd_exp)(V x) {
    /* From BIAS on the result is infinite, and from -BIAS down it is 0. A NaN passes. */
    x = lanes_lesser(ALL(BIAS), x);
    /* Adding this rounds to an integer, and leaves n plus twice the bias in the last bits. */
    const V shifter = ALL((UINT64_C(3) << (FRACTION_BITS - 1)) + 2 * BIAS);
    const V shifted = simd_fma(x, ALL(M_LOG2E), shifter), n = shifted - shifter;
    const V r = simd_fma(n, ALL(-LN2_LOW), simd_fma(n, ALL(-LN2_HIGH), x));
    const V series = NAME(simd_polynomial)(NAME(exp_series), CORE_COUNT(NAME(exp_series)), r);
    const V fraction = 1 + simd_fma(series, r * r, r);
#if defined(SIMD_AVX512) && FRACTION_BITS == 23
    return _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x, ALL(-BIAS), _CMP_NLT_UQ), fraction, n);
#elif defined(SIMD_AVX512)
    return _mm512_maskz_scalef_pd(_mm512_cmp_pd_mask(x, ALL(-BIAS), _CMP_NLT_UQ), fraction, n);
#else
    /* 2^n comes in two factors, so that subnormal results and those near overflow are right. */
    const BITS both = (BITS)shifted, first = both >> 1;
    const V value = fraction * (V)(first << FRACTION_BITS) * (V)((both - first) << FRACTION_BITS);
    return (V)((BITS)value & ~(BITS)(x < -BIAS));
#endif
}

#undef ALL
#undef V
#undef NAME
#undef LN2_LOW
#undef LN2_HIGH
#undef BIAS
#undef FRACTION_BITS
#undef BITS
#undef T
#undef S
