/* Sorts a few vectors of keys in registers, by a bitonic network. kernels.c sets the parameters.
 *
 * The network numbers the keys down the lanes: key `lane * rows + row`. Most of its steps then
 * compare whole vectors and need no shuffle, and one transposition at the end pays for that. */

typedef KEY VECTOR __attribute__((vector_size(LANES * sizeof(KEY))));

CORE_INLINE VECTOR NAME(lane_numbers)(void) {
    static const KEY numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    VECTOR lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

/* Lanes of a, then of b, by their numbers, which are constants once this is inlined. */
CORE_INLINE VECTOR NAME(shuffle)(VECTOR a, VECTOR b, VECTOR numbers) {
#ifdef __clang__
    VECTOR result = a;
    UNROLLED for (int i = 0; i < LANES; i++) result[i] =
        numbers[i] < LANES ? a[numbers[i] % LANES] : b[numbers[i] % LANES];
    return result;
#else
    return __builtin_shuffle(a, b, numbers);
#endif
}

/* Each lane swapped with the one whose number differs in these bits. */
CORE_INLINE VECTOR NAME(swap)(VECTOR a, int bits) {
    return NAME(shuffle)(a, a, NAME(lane_numbers)() ^ bits);
}

/* b in the lanes whose number has this bit, and a in the others. */
CORE_INLINE VECTOR NAME(blend)(VECTOR a, VECTOR b, int bit) {
    const VECTOR lanes = NAME(lane_numbers)();
    return NAME(shuffle)(a, b, lanes + (((lanes & bit) != 0) & LANES));
}

/* Puts the lesser of each lane in low, and the greater in high. */
CORE_INLINE void NAME(exchange)(VECTOR *low, VECTOR *high) {
    const VECTOR a = *low, b = *high;
#if defined(SIMD_AVX512) && KEY_BITS == 32
    *low = (VECTOR)_mm512_min_epi32((__m512i)a, (__m512i)b);
    *high = (VECTOR)_mm512_max_epi32((__m512i)a, (__m512i)b);
#elif defined(SIMD_AVX512)
    *low = (VECTOR)_mm512_min_epi64((__m512i)a, (__m512i)b);
    *high = (VECTOR)_mm512_max_epi64((__m512i)a, (__m512i)b);
#elif defined(SIMD_AVX2) && KEY_BITS == 32
    *low = (VECTOR)_mm256_min_epi32((__m256i)a, (__m256i)b);
    *high = (VECTOR)_mm256_max_epi32((__m256i)a, (__m256i)b);
#elif LANES == 1
    *low = (VECTOR){a[0] < b[0] ? a[0] : b[0]};
    *high = (VECTOR){a[0] < b[0] ? b[0] : a[0]};
#else
    const VECTOR change = (a ^ b) & (a > b);
    *low = a ^ change;
    *high = b ^ change;
#endif
}

/* Compares each key with the one whose number differs in the bits `partner`, of which `top` is the
 * highest. */
CORE_INLINE void NAME(network_step)(VECTOR *v, int rows, int partner, int top) {
    UNROLLED for (int row = 0; row < rows; row++) {
        const int other = row ^ (partner % rows);
        if (other < row) continue;
        if (top < rows) {
            NAME(exchange)(&v[row], &v[other]);
            continue;
        }
        VECTOR low = v[row], high = NAME(swap)(v[other], partner / rows);
        NAME(exchange)(&low, &high);
        v[other] = NAME(swap)(NAME(blend)(high, low, top / rows), partner / rows);
        v[row] = NAME(blend)(low, high, top / rows);
    }
}

/* count is at least LANES, above half of what the rows hold, and at most all of that. */
CORE_INLINE void NAME(network)(KEY *keys, int count, int rows) {
    const VECTOR lanes = NAME(lane_numbers)();
    VECTOR v[MOST_ROWS], zipped[MOST_ROWS];
    UNROLLED for (int row = 0; row < rows; row++) {
        /* A row past the end reads the last keys again, and takes the greatest key in their stead.
         */
        const int wanted = row * LANES;
        const int start = row < rows / 2 || wanted < count - LANES ? wanted : count - LANES;
        memcpy(&v[row], keys + start, sizeof(VECTOR));
        if (row >= rows / 2) v[row] ^= (v[row] ^ KEY_MAX) & (lanes < wanted - start);
    }
    const int levels = __builtin_ctz((unsigned)(rows * LANES));
    UNROLLED for (int level = 0; level < levels; level++) {
        NAME(network_step)(v, rows, (2 << level) - 1, 1 << level);
        UNROLLED for (int bit = MOST_LEVELS; bit >= 0; bit--) {
            if (bit < level) NAME(network_step)(v, rows, 1 << bit, 1 << bit);
        }
    }
    const VECTOR zip = (lanes >> 1) + (lanes & 1) * LANES;
    UNROLLED for (int round = 0; round < (LANES > 1 ? __builtin_ctz((unsigned)rows) : 0); round++) {
        UNROLLED for (int row = 0; row < rows; row++) {
            zipped[row] =
                NAME(shuffle)(v[row / 2], v[row / 2 + rows / 2], zip + row % 2 * (LANES / 2));
        }
        UNROLLED for (int row = 0; row < rows; row++) v[row] = zipped[row];
    }
    UNROLLED for (int row = 0; row < rows; row++) zipped[row] = v[row];
    memcpy(keys, zipped, (size_t)count * sizeof(KEY));
}

/* Sorts up to MOST_ROWS * LANES keys. */
static void NAME(sort_few)(KEY *keys, int count) {
    if (count > 8 * LANES) {
        NAME(network)(keys, count, 16);
    } else if (count > 4 * LANES) {
        NAME(network)(keys, count, 8);
    } else if (count > 2 * LANES) {
        NAME(network)(keys, count, 4);
    } else if (count > LANES) {
        NAME(network)(keys, count, 2);
    } else {
        /* Insertion without branches: each key sinks through all before it. */
        for (int i = 1; i < count; i++) {
            KEY key = keys[i];
            for (int j = i; j > 0; j--) {
                const KEY before = keys[j - 1];
                keys[j] = before > key ? before : key;
                key = before > key ? key : before;
            }
            keys[0] = key;
        }
    }
}
