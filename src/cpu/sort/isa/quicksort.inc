/* cpu_quicksort for one size of key. kernels.c sets the parameters.
 *
 * It partitions in place, a vector at a time, and ends in the networks of network.inc. A range
 * carries the bounds of its keys, which ends runs of equal ones. After MOST_SAMPLED_SPLITS the
 * pivot halves those bounds, which limits the worst case. */
#include "cpu/sort/isa/network.inc"

#if CPU_VECTOR_BYTES > 16

/* Stores the keys up to the pivot at *left and the others before *right, and moves both past them.
 * It may write a whole vector at each place. */
CORE_INLINE void NAME(distribute)(VECTOR keys, VECTOR pivot, KEY **left, KEY **right) {
#if defined(SIMD_AVX512)
    const __m512i words = (__m512i)keys;
    const __mmask16 above = _mm512_movepi32_mask((__m512i)(keys > pivot));
    const int count = __builtin_popcount(above) / (KEY_BITS / 32);
    _mm512_storeu_si512(*left, _mm512_maskz_compress_epi32((__mmask16)~above, words));
    simd_store_part(*right - count, (VECTOR)_mm512_maskz_compress_epi32(above, words), count);
#elif defined(SIMD_AVX2)
    const unsigned above = (unsigned)_mm256_movemask_ps((__m256)(keys > pivot));
    const int count = (int)((unsigned)__builtin_popcount(above) / (KEY_BITS / 32));
    const simd_u32 order =
        simd_splat(simd_u32, partitions[above]) >> (simd_u32){0, 4, 8, 12, 16, 20, 24, 28};
    const __m256i parted = _mm256_permutevar8x32_epi32((__m256i)keys, (__m256i)order);
    simd_store(*left, parted);
    simd_store(*right - LANES, parted);
#else
    int count = 0;
    for (int i = 0; i < LANES; i++) {
        (*left)[i - count] = (*right)[-1 - count] = keys[i];
        count += keys[i] > pivot[i];
    }
#endif
    *left += LANES - count;
    *right -= count;
}

/* Moves the keys up to the pivot to the front, and returns their number. A block from each end is
 * set aside, and the next one is always read from the end with less room, so that the stores never
 * reach an unread key. count is at least two blocks. */
static int64_t NAME(partition)(KEY *keys, int64_t count, KEY pivot) {
    enum { BLOCK = BLOCK_VECTORS * LANES };
    const VECTOR pivots = simd_splat(VECTOR, pivot);
    KEY aside[3 * BLOCK];
    KEY *left = keys, *right = keys + count;
    const int odd = (int)(count % BLOCK);
    memcpy(aside, right - BLOCK, BLOCK * sizeof(KEY));
    memcpy(aside + BLOCK, left, 2 * BLOCK * sizeof(KEY));
    for (KEY *first = left + BLOCK + odd, *end = right - BLOCK; first < end;) {
        const bool from_left = first - left < BLOCK;
        const KEY *block = from_left ? first : end - BLOCK;
        first += from_left ? BLOCK : 0;
        end -= from_left ? 0 : BLOCK;
        VECTOR v[BLOCK_VECTORS];
        UNROLLED for (int i = 0; i < BLOCK_VECTORS; i++) v[i] =
            simd_load(VECTOR, block + i * LANES);
        UNROLLED for (int i = 0; i < BLOCK_VECTORS; i++) {
            NAME(distribute)(v[i], pivots, &left, &right);
        }
    }
    int rest = 2 * BLOCK + odd;
    while (rest % LANES != 0) {
        const KEY key = aside[--rest];
        *left = right[-1] = key;
        left += key <= pivot;
        right -= key > pivot;
    }
    for (int i = 0; i < rest; i += LANES)
        NAME(distribute)(simd_load(VECTOR, aside + i), pivots, &left, &right);
    return left - keys;
}

#else

/* Moves the keys up to the pivot to the front, without branches, and returns their number. */
static int64_t NAME(partition)(KEY *keys, int64_t count, KEY pivot) {
    int64_t front = 0;
    for (int64_t i = 0; i < count; i++) {
        const KEY key = keys[i];
        keys[i] = keys[front];
        keys[front] = key;
        front += key <= pivot;
    }
    return front;
}

#endif

/* At least range->low and below range->high, so that both sides get narrower bounds. That ends runs
 * of equal keys. Halving the bounds ends any range within KEY_BITS more splits, however the samples
 * were misled. */
static KEY NAME(pivot)(const cpu_key_range *range) {
    if (range->depth >= MOST_SAMPLED_SPLITS)
        return (KEY)(range->low + (int64_t)(((uint64_t)range->high - (uint64_t)range->low) / 2));
    const KEY *keys = range->keys;
    KEY samples[MOST_ROWS * LANES];
    const int count = range->count > LONG_RANGE ? MOST_ROWS * LANES : 2 * LANES + 1 - (LANES > 1);
    const int64_t step = (range->count / count - 1) | 1;
    for (int i = 0; i < count; i++) samples[i] = keys[i * step + step / 2];
    NAME(sort_few)(samples, count);
    return samples[count / 2] - (samples[count / 2] == range->high);
}

static cpu_key_range NAME(split)(cpu_key_range *range) {
    if (range->count <= MOST_ROWS * LANES || range->low == range->high) return (cpu_key_range){0};
    const KEY pivot = NAME(pivot)(range);
    const int64_t front = NAME(partition)(range->keys, range->count, pivot);
    const cpu_key_range back = {(KEY *)range->keys + front, range->count - front,
                                (int64_t)pivot + 1, range->high, range->depth + 1};
    *range = (cpu_key_range){range->keys, front, range->low, pivot, back.depth};
    return back;
}

static void NAME(sort)(cpu_key_range range) {
    while (range.low < range.high) {
        if (range.count <= MOST_ROWS * LANES) {
            NAME(sort_few)(range.keys, (int)range.count);
            return;
        }
        /* Recursing into the shorter side keeps the stack shallow. */
        const cpu_key_range back = NAME(split)(&range);
        NAME(sort)(back.count < range.count ? back : range);
        if (back.count >= range.count) range = back;
    }
}

#undef KEY
#undef KEY_BITS
#undef KEY_MAX
#undef LANES
#undef VECTOR
#undef NAME
