/* Moving values between the lanes of a vector, for reductions and scans. Distances and sizes are
 * in bytes, are powers of two, and must be constants once the call is inlined. */
#ifndef TENON_CPU_SIMD_LANES_H
#define TENON_CPU_SIMD_LANES_H

#include "cpu/simd/simd.h"

enum { LANES_WORDS = CPU_VECTOR_BYTES / 4 };

/* 0, 1, 2, ... */
CORE_INLINE simd_u32 lanes_places(void) {
#if CPU_VECTOR_BYTES == 64
    return (simd_u32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#elif CPU_VECTOR_BYTES == 32
    return (simd_u32){0, 1, 2, 3, 4, 5, 6, 7};
#else
    return (simd_u32){0, 1, 2, 3};
#endif
}

/* Word i of the result is word places[i] of v. */
CORE_INLINE simd_u32 lanes_shuffle(simd_u32 v, simd_u32 places) {
#ifdef __clang__
    simd_u32 result = v;
#pragma unroll
    for (int i = 0; i < LANES_WORDS; i++) result[i] = v[places[i]];
    return result;
#else
    return __builtin_shuffle(v, places);
#endif
}

/* Swaps neighbouring groups of `distance` bytes. Below 4, only the first of a pair is defined. */
#define lanes_swap(v, distance) ((__typeof__(v))lanes_swap_words((simd_u32)(v), distance))

CORE_INLINE simd_u32 lanes_swap_words(simd_u32 v, unsigned distance) {
    return distance < 4 ? v >> (8 * distance) : lanes_shuffle(v, lanes_places() ^ (distance / 4));
}

/* Fills each group of `group` bytes with its element of `size` bytes (4 or more) at byte `at`. */
#define lanes_spread(v, group, at, size)                                                           \
    ((__typeof__(v))lanes_spread_words((simd_u32)(v), group, at, size))

CORE_INLINE simd_u32 lanes_spread_words(simd_u32 v, unsigned group, unsigned at, unsigned size) {
    const simd_u32 places = lanes_places();
    return lanes_shuffle(v, (places & -(group / 4)) + at / 4 + (places & (size / 4 - 1)));
}

/* a where the mask, whose lanes are all ones or all zeros, is set; b elsewhere. */
#define lanes_select(mask, a, b)                                                                   \
    ((__typeof__(a))lanes_select_bytes((simd_u8)(mask), (simd_u8)(a), (simd_u8)(b)))

CORE_INLINE simd_u8 lanes_select_bytes(simd_u8 mask, simd_u8 a, simd_u8 b) {
#ifdef SIMD_AVX2
    return (simd_u8)_mm256_blendv_epi8((__m256i)b, (__m256i)a, (__m256i)mask);
#else
    return (a & mask) | (b & ~mask);
#endif
}

/* a > b ? a : b and a < b ? a : b, for simd_f32 or simd_f64, as one instruction where there is one.
 */
#if defined(SIMD_AVX512)
#define lanes_greater(a, b) _Generic((a), simd_f32 : _mm512_max_ps, default : _mm512_max_pd)(a, b)
#define lanes_lesser(a, b) _Generic((a), simd_f32 : _mm512_min_ps, default : _mm512_min_pd)(a, b)
#elif defined(SIMD_AVX2)
#define lanes_greater(a, b) _Generic((a), simd_f32 : _mm256_max_ps, default : _mm256_max_pd)(a, b)
#define lanes_lesser(a, b) _Generic((a), simd_f32 : _mm256_min_ps, default : _mm256_min_pd)(a, b)
#elif defined(__x86_64__) && CPU_VECTOR_BYTES == 16
#define lanes_greater(a, b) _Generic((a), simd_f32 : _mm_max_ps, default : _mm_max_pd)(a, b)
#define lanes_lesser(a, b) _Generic((a), simd_f32 : _mm_min_ps, default : _mm_min_pd)(a, b)
#else
#define lanes_greater(a, b) lanes_select((a) > (b), a, b)
#define lanes_lesser(a, b) lanes_select((a) < (b), a, b)
#endif

/* Groups of `group` bytes (4 or more), taken in turn from `even` and from `odd`. */
#define lanes_alternate(even, odd, group)                                                          \
    ((__typeof__(even))lanes_alternate_words((simd_u32)(even), (simd_u32)(odd), group))

CORE_INLINE simd_u32 lanes_alternate_words(simd_u32 even, simd_u32 odd, unsigned group) {
#ifdef SIMD_AVX2
    const __m256i a = (__m256i)even, b = (__m256i)odd;
    if (group == 4) return (simd_u32)_mm256_blend_epi32(a, b, 0xaa);
    if (group == 8) return (simd_u32)_mm256_blend_epi32(a, b, 0xcc);
    return (simd_u32)_mm256_blend_epi32(a, b, 0xf0);
#else
    const simd_u32 mask = (simd_u32)((lanes_places() & (group / 4)) != 0);
    return (odd & mask) | (even & ~mask);
#endif
}

/* A mask of the last `bytes` bytes, which need not be constant. */
CORE_INLINE simd_u8 lanes_last(int64_t bytes) {
    static const uint64_t edge[16] = {[8] = ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL};
    return simd_load(simd_u8, (const char *)(edge + 8) - CPU_VECTOR_BYTES + bytes);
}

#endif
