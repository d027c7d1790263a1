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

/* Joins two partial results. */
CORE_INLINE V NAME(combine)(plan_reduction kind, V a, V b) {
    if (kind == PLAN_PROD) return NAME(multiply)(a, b, false);
    if (kind != PLAN_MAX && kind != PLAN_MIN) return a + b;
    const simd_u8 better = (simd_u8)(kind == PLAN_MAX ? b > a : b < a);
#if FLOATING
    return lanes_select(better | (simd_u8)(b != b), b, a);
#else
    return lanes_select(better, b, a);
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
