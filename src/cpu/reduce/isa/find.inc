/* Finding where a known extreme of one dtype first occurs. If there is a NaN, it is the extreme. */

CORE_INLINE simd_u8 NAME(matches)(V x, V wanted) {
#if FLOATING
    return (simd_u8)(x == wanted) | lanes_nan(x);
#else
    return (simd_u8)(x == wanted);
#endif
}

CORE_INLINE int64_t NAME(find_in_order)(const char *x, int64_t pitch, int64_t count, LANE wanted) {
    int64_t index = 0;
    for (; index < count - 1; index++) {
        const LANE value = NAME(load_one)(x + index * pitch)[0];
#if FLOATING
        if (isnan(value)) break;
#endif
        if (value == wanted) break;
    }
    return index;
}

CORE_INLINE int64_t NAME(find_in_lanes)(const char *x, int64_t bytes, V wanted) {
    int64_t at = 0;
    for (; at <= bytes - 4 * VECTOR; at += 4 * VECTOR) {
        simd_u8 found = {0};
        for (int64_t i = 0; i < 4; i++)
            found |= NAME(matches)(NAME(load)(x + at + i * VECTOR), wanted);
        if (lanes_first_set(found) >= 0) break;
    }
    for (;; at += VECTOR) {
        at = core_min(at, bytes - VECTOR);
        const int byte = lanes_first_set(NAME(matches)(NAME(load)(x + at), wanted));
        if (byte >= 0 || at == bytes - VECTOR) return (at + core_max(byte, 0)) / SIZE;
    }
}

static void NAME(find_along)(int64_t *index, const cpu_fold_block *block, const void *values) {
    const int64_t bytes = block->length * SIZE;
    for (int64_t row = 0; row < block->rows; row++) {
        const char *x = block->x + row * block->x_pitch;
        const LANE wanted = ((const LANE *)values)[row];
        index[row] = bytes < VECTOR ? NAME(find_in_order)(x, SIZE, block->length, wanted)
                                    : NAME(find_in_lanes)(x, bytes, simd_splat(V, wanted));
    }
}

/* Row numbers are kept in lanes of the dtype, so they must fit the narrowest. */
static void NAME(find_across)(int64_t *index, const cpu_fold_block *block, const void *values) {
    enum { LANES = SIMD_LANES(LANE) };
    const LANE *wanted = values;
    const int64_t rows = block->rows, pitch = block->x_pitch, length = block->length;
    if (length < LANES || rows > INT8_MAX) {
        for (int64_t i = 0; i < length; i++)
            index[i] = NAME(find_in_order)(block->x + i * SIZE, pitch, rows, wanted[i]);
        return;
    }
    for (int64_t start = 0; start < length; start += LANES) {
        const int64_t at = core_min(start, length - LANES);
        const V extremes = simd_load(V, wanted + at);
        V row_number = simd_splat(V, (LANE)(rows - 1)), found = row_number;
        for (int64_t row = rows - 2; row >= 0; row--) {
            const V x = NAME(load)(block->x + row * pitch + at * SIZE);
            row_number -= 1;
            found = lanes_select(NAME(matches)(x, extremes), row_number, found);
        }
        for (int i = 0; i < LANES; i++) index[at + i] = (int32_t)found[i];
    }
}
