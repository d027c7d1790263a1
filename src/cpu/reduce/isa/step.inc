/* What one step of each reduction does to a vector of one dtype. `kind` is always a constant. */

CORE_INLINE V NAME(identity)(plan_reduction kind) {
    if (kind == PLAN_MAX) return simd_splat(V, (LANE)LOWEST);
    if (kind == PLAN_MIN) return simd_splat(V, (LANE)HIGHEST);
    if (kind != PLAN_PROD) return (V){0};
    const V ones = simd_splat(V, (LANE)1);
    return PARTS == 2 ? lanes_alternate(ones, (V){0}, sizeof(LANE)) : ones;
}

/* Any byte but 0 is a true bool. */
CORE_INLINE V NAME(normal)(V x) { return TRUTH ? (V)((x != 0) & 1) : x; }

CORE_INLINE V NAME(load)(const char *from) { return NAME(normal)(simd_load(V, from)); }

CORE_INLINE LANE NAME(element)(const char *from) {
    return TRUTH ? *from != 0 : *(const LANE *)from;
}

/* One element, in the first lanes. */
CORE_INLINE V NAME(load_one)(const char *from) {
    V x = {((const LANE *)from)[0]};
    if (PARTS == 2) x[1] = ((const LANE *)from)[1];
    return NAME(normal)(x);
}

CORE_INLINE V NAME(multiply)(V a, V b, bool conjugate_a) {
    if (PARTS == 1) return a * b;
    const V straight = lanes_spread(a, SIZE, 0, sizeof(LANE)) * b;
    const V crossed = lanes_spread(a, SIZE, sizeof(LANE), sizeof(LANE)) * lanes_swap(b, SIZE / 2);
    return straight + (conjugate_a ? lanes_alternate(crossed, -crossed, sizeof(LANE))
                                   : lanes_alternate(-crossed, crossed, sizeof(LANE)));
}

CORE_INLINE V NAME(multiply_add)(V a, V b, V c, bool conjugate_a) {
#if FLOATING && PARTS == 1
    (void)conjugate_a;
    return simd_fma(a, b, c);
#else
    return NAME(multiply)(a, b, conjugate_a) + c;
#endif
}

/* a if it is greater, or for PLAN_MIN less, than b; else b. */
CORE_INLINE V NAME(better)(plan_reduction kind, V a, V b) {
#if FLOATING
    return kind == PLAN_MAX ? lanes_greater(a, b) : lanes_lesser(a, b);
#elif defined(SIMD_AVX512)
    const __m512i x = (__m512i)a, y = (__m512i)b;
    const bool most = kind == PLAN_MAX;
    if (CLASS == CLASS_SIGNED) {
        if (SIZE == 1) return (V)(most ? _mm512_max_epi8(x, y) : _mm512_min_epi8(x, y));
        if (SIZE == 2) return (V)(most ? _mm512_max_epi16(x, y) : _mm512_min_epi16(x, y));
        if (SIZE == 4) return (V)(most ? _mm512_max_epi32(x, y) : _mm512_min_epi32(x, y));
        return (V)(most ? _mm512_max_epi64(x, y) : _mm512_min_epi64(x, y));
    }
    if (SIZE == 1) return (V)(most ? _mm512_max_epu8(x, y) : _mm512_min_epu8(x, y));
    if (SIZE == 2) return (V)(most ? _mm512_max_epu16(x, y) : _mm512_min_epu16(x, y));
    if (SIZE == 4) return (V)(most ? _mm512_max_epu32(x, y) : _mm512_min_epu32(x, y));
    return (V)(most ? _mm512_max_epu64(x, y) : _mm512_min_epu64(x, y));
#else
    return lanes_select(kind == PLAN_MAX ? a > b : a < b, a, b);
#endif
}

/* Joins two partial results. */
CORE_INLINE V NAME(combine)(plan_reduction kind, V a, V b) {
    if (kind == PLAN_PROD) return NAME(multiply)(a, b, false);
    if (kind != PLAN_MAX && kind != PLAN_MIN) return a + b;
    const V better = NAME(better)(kind, b, a);
#if FLOATING
    return flags_select(flags_unordered(b, b), b, better);
#else
    return better;
#endif
}

CORE_INLINE V NAME(step)(plan_reduction kind, V state, V x, V y) {
    if (kind == PLAN_DOT) return NAME(multiply_add)(x, y, state, true);
    if (kind == PLAN_DISTANCE) return NAME(multiply_add)(x - y, x - y, state, false);
    return NAME(combine)(kind, state, x);
}

/* Joins all lanes into the first element. */
CORE_INLINE V NAME(gather)(plan_reduction kind, V state) {
#pragma GCC unroll 6
    for (unsigned distance = VECTOR / 2; distance > 0; distance /= 2)
        if (distance >= SIZE) state = NAME(combine)(kind, state, lanes_swap(state, distance));
    return state;
}
