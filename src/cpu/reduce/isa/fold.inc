/* The loops of one dtype along rows and across them, for a constant `kind`. */

CORE_INLINE V NAME(fold_in_order)(plan_reduction kind, const char *x, const char *y,
                                  int64_t bytes) {
    V state = NAME(identity)(kind);
    if (kind == PLAN_MAX || kind == PLAN_MIN) {
        /* As in `combine`, but without a vector for each element. */
        LANE best = state[0];
        bool unordered = false;
#pragma GCC unroll 1
        for (int64_t at = 0; at < bytes; at += SIZE) {
            const LANE value = NAME(element)(x + at);
            best = (kind == PLAN_MAX ? value > best : value < best) ? value : best;
            unordered |= FLOATING && isnan((double)value);
        }
        if (CORE_LIKELY(!unordered)) return (V){best};
    }
    for (int64_t at = 0; at < bytes; at += SIZE) {
        const V other = reads_y(kind) ? NAME(load_one)(kind == PLAN_DOT ? y + at : y) : state;
        state = NAME(step)(kind, state, NAME(load_one)(x + at), other);
    }
    return state;
}

CORE_INLINE V NAME(step_at)(plan_reduction kind, V state, const char *x, const char *y, V centre,
                            int64_t at) {
    return NAME(step)(kind, state, NAME(load)(x + at),
                      kind == PLAN_DOT ? NAME(load)(y + at) : centre);
}

/* At least one vector. The result is in the first element. */
CORE_INLINE V NAME(fold_in_lanes)(plan_reduction kind, const char *x, const char *y,
                                  int64_t bytes) {
    enum { CHAINS = FLOATING ? FLOATING_CHAINS : INTEGER_CHAINS, STRIDE = CHAINS * VECTOR };
    const V centre = kind == PLAN_DISTANCE ? simd_splat(V, *(const LANE *)y) : (V){0};
    V state = NAME(identity)(kind);
    int64_t at = 0;
    if (bytes >= STRIDE) {
        V chains[CHAINS];
        for (int i = 0; i < CHAINS; i++) chains[i] = state;
        for (; at <= bytes - STRIDE; at += STRIDE) {
#pragma GCC unroll 8
            for (int64_t i = 0; i < CHAINS; i++)
                chains[i] = NAME(step_at)(kind, chains[i], x, y, centre, at + i * VECTOR);
        }
#pragma GCC unroll 3
        for (int half = CHAINS / 2; half > 0; half /= 2) {
#pragma GCC unroll 4
            for (int i = 0; i < half; i++)
                chains[i] = NAME(combine)(kind, chains[i], chains[i + half]);
        }
        state = chains[0];
    }
#pragma GCC unroll 1
    for (; at <= bytes - VECTOR; at += VECTOR) state = NAME(step_at)(kind, state, x, y, centre, at);
    if (at < bytes) {
        const V last = NAME(step_at)(kind, state, x, y, centre, bytes - VECTOR);
        state = lanes_select(lanes_last(bytes - at), last, state);
    }
    return NAME(gather)(kind, state);
}

#if CLASS == CLASS_REAL
/* fold_in_lanes for extremes, which notes NaNs on the side and so needs no selection. Reading an
 * element twice does no harm, so the last step overlaps the one before. */
CORE_INLINE V NAME(extreme_in_lanes)(plan_reduction kind, const char *x, int64_t bytes) {
    enum { CHAINS = 4, STRIDE = CHAINS * VECTOR };
    V chains[CHAINS];
    for (int64_t i = 0; i < 2; i++)
        chains[i] = NAME(load)(x + core_max(bytes - (i + 1) * VECTOR, 0));
    flags nans = flags_unordered(chains[0], chains[1]);
    if (bytes > 2 * VECTOR) {
        for (int64_t i = 2; i < CHAINS; i++)
            chains[i] = NAME(load)(x + core_max(bytes - (i + 1) * VECTOR, 0));
        nans |= flags_unordered(chains[2], chains[3]);
#pragma GCC unroll 1
        for (int64_t at = 0; at < bytes - STRIDE; at += STRIDE) {
            V next[CHAINS];
            for (int64_t i = 0; i < CHAINS; i++) {
                next[i] = NAME(load)(x + at + i * VECTOR);
                chains[i] = NAME(better)(kind, next[i], chains[i]);
            }
            nans |= flags_unordered(next[0], next[1]) | flags_unordered(next[2], next[3]);
        }
        for (int i = 0; i < 2; i++) chains[i] = NAME(better)(kind, chains[i], chains[i + 2]);
    }
    if (CORE_UNLIKELY(flags_any(nans))) return (V){NAN};
    V state = NAME(better)(kind, chains[0], chains[1]);
#pragma GCC unroll 4
    for (unsigned distance = VECTOR / 2; distance >= SIZE; distance /= 2)
        state = NAME(better)(kind, state, lanes_swap(state, distance));
    return state;
}
#endif

CORE_INLINE void NAME(fold_row)(plan_reduction kind, void *out, const char *x, const char *y,
                                int64_t bytes) {
    V result;
    if (bytes < VECTOR) {
        result = NAME(fold_in_order)(kind, x, y, bytes);
#if CLASS == CLASS_REAL
    } else if (kind == PLAN_MAX || kind == PLAN_MIN) {
        result = NAME(extreme_in_lanes)(kind, x, bytes);
#endif
    } else {
        result = NAME(fold_in_lanes)(kind, x, y, bytes);
    }
    for (int i = 0; i < PARTS; i++) ((LANE *)out)[i] = result[i];
}

CORE_INLINE void NAME(along)(plan_reduction kind, char *out, const cpu_fold_block *given,
                             cpu_across_kernel *across) {
    int64_t row = 0;
    if (SIZE <= 8 && given->length * SIZE < VECTOR && given->rows >= SHORT_LEAST_ROWS)
        row = short_fold(out, given, SIZE, kind, across);
    for (const cpu_fold_block block = *given; row < block.rows; row++) {
        const char *y = reads_y(kind) ? block.y + row * block.y_pitch : NULL;
        NAME(fold_row)
        (kind, out + row * SIZE, block.x + row * block.x_pitch, y, block.length * SIZE);
    }
}

/* `count` vectors of columns from byte `at`, over rows [first, end). */
CORE_INLINE void NAME(fold_columns)(plan_reduction kind, char *out, const cpu_fold_block *block,
                                    int64_t at, int count, int64_t first, int64_t end,
                                    bool resume) {
    V states[COLUMN_VECTORS];
    for (int64_t i = 0; i < count; i++)
        states[i] = resume ? simd_load(V, out + at + i * VECTOR) : NAME(identity)(kind);
#pragma GCC unroll 1
    for (int64_t row = first; row < end; row++) {
        const char *x = block->x + row * block->x_pitch + at;
        const char *y = reads_y(kind) ? block->y + row * block->y_pitch + at : x;
        for (int64_t i = 0; i < count; i++) {
            states[i] =
                NAME(step)(kind, states[i], NAME(load)(x + i * VECTOR), NAME(load)(y + i * VECTOR));
        }
    }
    for (int64_t i = 0; i < count; i++) simd_store(out + at + i * VECTOR, states[i]);
}

/* The columns from byte `at` on, which do not fill a vector. */
CORE_INLINE void NAME(fold_last_columns)(plan_reduction kind, char *out,
                                         const cpu_fold_block *block, int64_t at, bool resume) {
    const int64_t lanes = block->length * PARTS - at / (int64_t)sizeof(LANE);
    V state = resume ? simd_load_part(V, out + at, lanes) : NAME(identity)(kind);
    for (int64_t row = 0; row < block->rows; row++) {
        const V x = NAME(normal)(simd_load_part(V, block->x + row * block->x_pitch + at, lanes));
        const V y =
            reads_y(kind) ? simd_load_part(V, block->y + row * block->y_pitch + at, lanes) : x;
        state = NAME(step)(kind, state, x, y);
    }
    simd_store_part(out + at, state, lanes);
}

CORE_INLINE void NAME(across)(plan_reduction kind, char *out, cpu_fold_block block, bool resume) {
    enum { STRIDE = COLUMN_VECTORS * VECTOR };
    const int64_t bytes = block.length * SIZE, whole = bytes & -(int64_t)VECTOR;
    for (int64_t first = 0; whole > 0 && first < block.rows; first += PASS_ROWS) {
        const int64_t end = core_min(first + PASS_ROWS, block.rows);
        const bool started = resume || first > 0;
        int64_t at = 0;
        for (; at <= whole - STRIDE; at += STRIDE)
            NAME(fold_columns)(kind, out, &block, at, COLUMN_VECTORS, first, end, started);
#pragma GCC unroll 1
        for (; at < whole; at += VECTOR)
            NAME(fold_columns)(kind, out, &block, at, 1, first, end, started);
    }
    if (whole < bytes) NAME(fold_last_columns)(kind, out, &block, whole, resume);
}
