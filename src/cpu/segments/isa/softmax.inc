/* cpu_softmax_kernels for one dtype. The includer defines, and this file undefines, its suffix S,
 * its type T and its greatest finite value LARGEST. `columns` is a constant: whether each column
 * has values of its own. */
#define V NAME(simd)
#define SIZE ((int64_t)sizeof(T))
#define TURN (TURN_VECTORS * VECTOR)

CORE_INLINE V NAME(value_at)(const char *values, int64_t at, V common, bool columns) {
    return columns ? simd_load(V, values + at) : common;
}

CORE_INLINE void NAME(add_into)(char *sums, V terms, bool first) {
    simd_store(sums, first ? terms : simd_load(V, sums) + terms);
}

/* Returns the sums of the lanes, unless there are `columns`. */
CORE_INLINE V NAME(exponentiate_row)(const cpu_softmax_block *block, int64_t row,
                                     const char *shifts, char *sums, bool columns) {
    const int64_t bytes = block->length * SIZE, start = row * block->x_pitch;
    const char *x = block->x + start;
    char *out = block->out ? block->out + row * block->out_pitch : NULL;
    const V shift = simd_splat(V, *(const T *)shifts);
    V total = {0};
    int64_t at = 0;
    for (; at + TURN <= bytes; at += TURN) {
        V terms[TURN_VECTORS];
#pragma GCC unroll 4
        for (int64_t i = 0; i < TURN_VECTORS; i++) {
            const int64_t place = at + i * VECTOR;
            if (i * VECTOR % CORE_CACHE_LINE == 0) {
                simd_prefetch(block->soon[0] + start + place);
                simd_prefetch(block->soon[1] + start + place);
            }
            terms[i] = NAME(simd_exp)(simd_load(V, x + place) -
                                      NAME(value_at)(shifts, place, shift, columns));
        }
        if (out) {
#pragma GCC unroll 4
            for (int64_t i = 0; i < TURN_VECTORS; i++) simd_store(out + at + i * VECTOR, terms[i]);
        }
        if (!columns) total += (terms[0] + terms[1]) + (terms[2] + terms[3]);
        if (columns && sums) {
#pragma GCC unroll 4
            for (int64_t i = 0; i < TURN_VECTORS; i++)
                NAME(add_into)(sums + at + i * VECTOR, terms[i], row == 0);
        }
    }
    for (; at < bytes; at += VECTOR) {
        const int64_t lanes = core_min(bytes - at, VECTOR) / SIZE;
        const bool whole = at + VECTOR <= bytes;
        /* The lanes past the end take the shift, and so meet no slow subnormal number. */
        const V own = NAME(value_at)(shifts, at, shift, columns);
        const V next =
            whole ? simd_load(V, x + at) : (V)load_before(x + at, 0, lanes, (simd_u8)own, SIZE);
        const V terms = NAME(simd_exp)(next - own);
        if (out && whole) simd_store(out + at, terms);
        if (out && !whole) simd_store_part(out + at, terms, lanes);
        if (!columns) total += (V)((simd_u8)terms & ~lanes_last(VECTOR - lanes * SIZE));
        if (columns && sums) NAME(add_into)(sums + at, terms, row == 0);
    }
    return total;
}

static void NAME(exponentiate_along)(const cpu_softmax_block *given, const void *shift, void *sum) {
    const cpu_softmax_block block = *given;
    V total = NAME(exponentiate_row)(&block, 0, shift, NULL, false);
#pragma GCC unroll 4
    for (unsigned distance = VECTOR / 2; distance >= SIZE; distance /= 2)
        total += lanes_swap(total, distance);
    simd_store(sum, total);
}

static void NAME(exponentiate_across)(const cpu_softmax_block *given, const void *shifts,
                                      void *sums) {
    const cpu_softmax_block block = *given;
    for (int64_t row = 0; row < block.rows; row++)
        (void)NAME(exponentiate_row)(&block, row, shifts, sums, true);
}

CORE_INLINE V NAME(adjusted)(V x, V first, V second, bool lower) {
    return lower ? x - first - second : x * first;
}

CORE_INLINE void NAME(adjust)(cpu_softmax_block block, const char *firsts, const char *seconds,
                              bool lower, bool columns) {
    const int64_t bytes = block.length * SIZE, lanes = bytes % VECTOR / SIZE;
    const V first = simd_splat(V, *(const T *)firsts), second = simd_splat(V, *(const T *)seconds);
    int64_t row = 0;
    /* A load that reaches into a partial store waits for it, so narrow rows are read ahead. */
    for (; LOADS_ARE_MASKED && columns && bytes < VECTOR && row + NARROW_ROWS <= block.rows;
         row += NARROW_ROWS) {
        V results[NARROW_ROWS];
        for (int64_t i = 0; i < NARROW_ROWS; i++) {
            const V x = simd_load_part(V, block.x + (row + i) * block.x_pitch, lanes);
            results[i] = NAME(adjusted)(x, simd_load(V, firsts), simd_load(V, seconds), lower);
        }
        for (int64_t i = 0; i < NARROW_ROWS; i++)
            simd_store_part(block.out + (row + i) * block.out_pitch, results[i], lanes);
    }
    for (; row < (columns ? block.rows : 1); row++) {
        const char *x = block.x + row * block.x_pitch;
        char *out = block.out + row * block.out_pitch;
        int64_t at = 0;
#pragma GCC unroll 2
        for (; at + VECTOR <= bytes; at += VECTOR) {
            simd_store(out + at,
                       NAME(adjusted)(simd_load(V, x + at),
                                      NAME(value_at)(firsts, at, first, columns),
                                      NAME(value_at)(seconds, at, second, columns), lower));
        }
        if (lanes == 0) continue;
        const V last = NAME(adjusted)(simd_load_part(V, x + at, lanes),
                                      NAME(value_at)(firsts, at, first, columns),
                                      NAME(value_at)(seconds, at, second, columns), lower);
        simd_store_part(out + at, last, lanes);
    }
}

static void NAME(scale_along)(const cpu_softmax_block *block, const void *factor) {
    NAME(adjust)(*block, factor, factor, false, false);
}

static void NAME(scale_across)(const cpu_softmax_block *block, const void *factors) {
    NAME(adjust)(*block, factors, factors, false, true);
}

static void NAME(lower_along)(const cpu_softmax_block *block, const void *shift,
                              const void *logarithm) {
    NAME(adjust)(*block, shift, logarithm, true, false);
}

static void NAME(lower_across)(const cpu_softmax_block *block, const void *shifts,
                               const void *logarithms) {
    NAME(adjust)(*block, shifts, logarithms, true, true);
}

/* Lanes past the end become 0, so that nothing later meets whatever they held. */
static void NAME(bound)(void *maxima, int64_t count) {
    const V highest = simd_splat(V, LARGEST);
    for (int64_t at = 0; at < count * SIZE; at += VECTOR) {
        char *place = (char *)maxima + at;
        const V x = count == 1 ? (V){*(const T *)place} : simd_load(V, place);
        const V bounded = lanes_greater(-highest, lanes_lesser(highest, x));
        simd_store(place, (simd_u8)bounded & ~lanes_last(core_max(at + VECTOR - count * SIZE, 0)));
    }
}

static void NAME(settle)(void *sums, int64_t count, bool invert) {
    for (T *at = sums; at < (T *)sums + count; at += SIMD_LANES(T)) {
        const V sum = simd_load(V, at), settled = sum + sum * 0;
        simd_store(at, invert ? 1 / settled : settled);
    }
}

static const cpu_softmax_kernels NAME(softmax) = {
    .exponentiate = {NAME(exponentiate_along), NAME(exponentiate_across)},
    .scale = {NAME(scale_along), NAME(scale_across)},
    .lower = {NAME(lower_along), NAME(lower_across)},
    .bound = NAME(bound),
    .settle = NAME(settle),
};

#undef TURN
#undef SIZE
#undef V
#undef LARGEST
#undef T
#undef S
