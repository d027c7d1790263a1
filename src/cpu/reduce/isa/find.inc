/* Finding where a known extreme of one dtype first occurs. If there is a NaN, it is the extreme. */

/* `nans` is a constant: whether NaNs can be among the elements. */
CORE_INLINE flags NAME(matches)(V x, V wanted, bool nans) {
#if FLOATING
    if (nans) return flags_equal(x, wanted) | flags_unordered(x, x);
#endif
    (void)nans;
    return flags_equal(x, wanted);
}

CORE_INLINE int64_t NAME(find_in_order)(const char *x, int64_t pitch, int64_t count, LANE wanted) {
    int64_t index = 0;
    for (; index < count - 1; index++) {
        const LANE value = NAME(element)(x + index * pitch);
#if FLOATING
        if (isnan(value)) break;
#endif
        if (value == wanted) break;
    }
    return index;
}

/* The matches in a group of vectors make one word, so that finding the first takes no branch. */
CORE_INLINE int64_t NAME(find_in_lanes)(const char *x, int64_t bytes, V wanted, bool nans) {
    enum { BIT = FLAGS_BIT_BYTES(SIZE), GROUP = 64 * BIT / VECTOR < 4 ? 64 * BIT / VECTOR : 4 };
    int64_t at = 0;
    for (; at < bytes - 4 * VECTOR; at += 4 * VECTOR) {
        flags found = {0};
        for (int64_t i = 0; i < 4; i++)
            found |= NAME(matches)(NAME(load)(x + at + i * VECTOR), wanted, nans);
        if (flags_any(found)) break;
    }
    for (;; at += GROUP * VECTOR) {
        at = core_min(at, bytes - VECTOR);
        uint64_t bits = 0;
        for (int64_t i = 0; i < GROUP; i++) {
            const uint64_t offset = (uint64_t)core_min(i * VECTOR, bytes - VECTOR - at);
            const flags found = NAME(matches)(NAME(load)(x + at + offset), wanted, nans);
            bits |= flags_bits(found, SIZE) << offset / BIT;
        }
        if (bits) return (at + (int64_t)__builtin_ctzll(bits) * BIT) / SIZE;
        if (at + GROUP * VECTOR >= bytes) return 0;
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
            found = flags_select(NAME(matches)(x, extremes, true), row_number, found);
        }
        for (int i = 0; i < LANES; i++) index[at + i] = (int32_t)found[i];
    }
}

static void NAME(find_along)(int64_t *index, const cpu_fold_block *block, const void *values) {
    const int64_t bytes = block->length * SIZE;
    int64_t row = 0;
    if (bytes < core_max(VECTOR, 2 * SHORT_READ_BYTES) && block->rows >= SHORT_LEAST_ROWS)
        row = short_find(index, block, SIZE, values, NAME(find_across));
    for (; row < block->rows; row++) {
        const char *x = block->x + row * block->x_pitch;
        const LANE wanted = ((const LANE *)values)[row];
        if (bytes < VECTOR) {
            index[row] = NAME(find_in_order)(x, SIZE, block->length, wanted);
        } else if (FLOATING && CORE_UNLIKELY(isnan((double)wanted))) {
            index[row] = NAME(find_in_lanes)(x, bytes, simd_splat(V, wanted), true);
        } else {
            index[row] = NAME(find_in_lanes)(x, bytes, simd_splat(V, wanted), false);
        }
    }
}
