/* cpu_batch_kernels for one dtype. Each segment is folded into a vector by masked loads. A vector's
 * worth of those are then folded together, so that each leaves one lane of the result.
 *
 * The includer defines, and this file undefines:
 *
 *   S, T              the dtype's suffix and type
 *   INDEX             the signed integer of its size
 *   LOWEST, HIGHEST   its extremes
 *   WRAPPING          for an integer, the unsigned vector in which it is added and multiplied */
#define V NAME(simd)
#define SIZE ((int64_t)sizeof(T))
#define LANES ((int64_t)SIMD_LANES(T))

CORE_INLINE V NAME(combine)(plan_reduction kind, V a, V b) {
#ifdef WRAPPING
    if (kind == PLAN_SUM) return (V)((WRAPPING)a + (WRAPPING)b);
    if (kind == PLAN_PROD) return (V)((WRAPPING)a * (WRAPPING)b);
    return lanes_select(kind == PLAN_MAX ? b > a : b < a, b, a);
#else
    if (kind == PLAN_SUM) return a + b;
    if (kind == PLAN_PROD) return a * b;
    return kind == PLAN_MAX ? lanes_greater(b, a) : lanes_lesser(b, a);
#endif
}

/* A masked lane holds the identity, so steps past the segment's end change no bit. */
CORE_INLINE V NAME(fold_segment)(plan_reduction kind, const T *x, int64_t length, int64_t reach) {
    const T nothing = kind == PLAN_MAX ? LOWEST : kind == PLAN_MIN ? HIGHEST : kind == PLAN_PROD;
    const V identity = simd_splat(V, nothing);
    V state = identity;
    for (; CORE_UNLIKELY(length > CPU_MASKED_ROWS); length -= CPU_MASKED_ROWS) {
        for (const T *end = x + CPU_MASKED_ROWS; x < end; x += 4 * LANES) {
            const V first = NAME(combine)(kind, simd_load(V, x), simd_load(V, x + LANES));
            const V second =
                NAME(combine)(kind, simd_load(V, x + 2 * LANES), simd_load(V, x + 3 * LANES));
            state = NAME(combine)(kind, state, NAME(combine)(kind, first, second));
        }
    }
    for (int64_t at = 0; at < (LOADS_ARE_MASKED ? reach : length); at += LANES) {
        const V next = (V)load_before((const char *)x, at, length, (simd_u8)identity, SIZE);
        state = NAME(combine)(kind, state, next);
    }
    return state;
}

/* Lane i of the result is the fold of the lanes of states[i], in the same order for every i. */
CORE_INLINE V NAME(fold_states)(plan_reduction kind, V *states) {
#pragma GCC unroll 4
    for (int64_t half = LANES / 2; half > 0; half /= 2) {
        const unsigned group = (unsigned)(half * SIZE);
        for (int64_t i = 0; i < half; i++) {
            const V a = states[i], b = states[i + half];
            states[i] = NAME(combine)(kind, lanes_alternate(a, lanes_swap(b, group), group),
                                      lanes_alternate(lanes_swap(a, group), b, group));
        }
    }
    return states[0];
}

CORE_INLINE void NAME(fold_batch)(plan_reduction kind, T *out, const T *x, const cpu_batch *batch) {
    const int64_t count = batch->count, reach = core_min(batch->longest, CPU_MASKED_ROWS);
    V states[LANES];
    for (int64_t first = 0; first < count; first += LANES) {
        const int32_t *bounds = batch->bounds + first;
        const int64_t present = core_min(LANES, count - first);
        for (int64_t i = 0; i < present; i++)
            states[i] = NAME(fold_segment)(kind, x + bounds[i], bounds[i + 1] - bounds[i], reach);
        for (int64_t i = present; i < LANES; i++) states[i] = states[0];
        simd_store(out + first, NAME(fold_states)(kind, states));
    }
}

static void NAME(sum_batch)(void *out, const void *x, const cpu_batch *batch) {
    NAME(fold_batch)(PLAN_SUM, out, x, batch);
}

static void NAME(prod_batch)(void *out, const void *x, const cpu_batch *batch) {
    NAME(fold_batch)(PLAN_PROD, out, x, batch);
}

static void NAME(max_batch)(void *out, const void *x, const cpu_batch *batch) {
    NAME(fold_batch)(PLAN_MAX, out, x, batch);
}

static void NAME(min_batch)(void *out, const void *x, const cpu_batch *batch) {
    NAME(fold_batch)(PLAN_MIN, out, x, batch);
}

#ifndef WRAPPING
/* NaNs are rare, so one pass over all elements looks for any. */
static void NAME(pass_nans)(void *out, const void *elements, const cpu_batch *batch) {
    const T *x = elements;
    const int64_t size = batch->size;
    flags nans = {0};
    int64_t at = 0;
    for (; at + 4 * LANES <= size; at += 4 * LANES) {
        nans |= flags_unordered(simd_load(V, x + at), simd_load(V, x + at + LANES)) |
                flags_unordered(simd_load(V, x + at + 2 * LANES), simd_load(V, x + at + 3 * LANES));
    }
    for (; at < size; at += LANES) {
        const V rest = simd_load_part(V, x + at, core_min(LANES, size - at));
        nans |= flags_unordered(rest, rest);
    }
    if (CORE_LIKELY(!flags_any(nans))) return;
    for (int64_t i = 0; i < batch->count; i++) {
        for (at = batch->bounds[i]; at < batch->bounds[i + 1]; at++)
            if (isnan(x[at])) ((T *)out)[i] = NAN;
    }
}
#endif

static void NAME(mark)(void *wanted, const void *elements, int64_t count) {
    typedef INDEX indices SIMD_VECTOR;
    indices places = {0};
    for (int lane = 0; lane < LANES; lane++) places[lane] = lane;
    for (int64_t at = 0; at < count; at += LANES, places += (INDEX)LANES) {
        const T *from = (const T *)elements + at;
        const V x = at + LANES <= count ? simd_load(V, from) : simd_load_part(V, from, count - at);
        flags found = flags_equal(x, simd_load(V, (T *)wanted + at));
#ifndef WRAPPING
        found |= flags_unordered(x, x);
#endif
        simd_store((T *)wanted + at,
                   flags_select(found, places, simd_splat(indices, (INDEX)count)));
    }
}

static const cpu_batch_kernels NAME(batch) = {
    .folds = {NAME(sum_batch), NAME(prod_batch), NAME(max_batch), NAME(min_batch)},
#ifndef WRAPPING
    .pass_nans = NAME(pass_nans),
#endif
    .mark = NAME(mark),
};

#undef LANES
#undef SIZE
#undef V
#undef WRAPPING
#undef HIGHEST
#undef LOWEST
#undef INDEX
#undef T
#undef S
