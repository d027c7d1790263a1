/* The outcome of comparing two vectors, in the form that the processor keeps it in. AVX-512 has a
 * register with a bit for each lane; making a vector of that, as C's operators do, and then a mask
 * again, takes longer than the comparison. Flags of vectors of one type combine with `|`. */
#ifndef TENON_CPU_SIMD_FLAGS_H
#define TENON_CPU_SIMD_FLAGS_H

#include "cpu/simd/lanes.h"

/* flags_equal(a, b)        where a == b, for floating or unsigned vectors
 * flags_unordered(a, b)    where a or b is NaN, for floating vectors
 * flags_select(f, a, b)    a where f is set, and b elsewhere
 * flags_bits(f, size)      a bit for every FLAGS_BIT_BYTES(size) bytes of lanes of that size
 * flags_any(f)             whether any is set */
#ifdef SIMD_AVX512
typedef uint64_t flags;
#define FLAGS_BIT_BYTES(size) (size)

#define flags_equal(a, b)                                                                          \
    _Generic((a), simd_f32                                                                         \
             : _mm512_cmp_ps_mask((__m512)(a), (__m512)(b), _CMP_EQ_OQ), simd_f64                  \
             : _mm512_cmp_pd_mask((__m512d)(a), (__m512d)(b), _CMP_EQ_OQ), default                 \
             : flags_same_bits((__m512i)(a), (__m512i)(b), sizeof((a)[0])))
#define flags_unordered(a, b)                                                                      \
    (sizeof((a)[0]) == 4 ? _mm512_cmp_ps_mask((__m512)(a), (__m512)(b), _CMP_UNORD_Q)              \
                         : _mm512_cmp_pd_mask((__m512d)(a), (__m512d)(b), _CMP_UNORD_Q))
#define flags_select(set, a, b)                                                                    \
    ((__typeof__(a))flags_blend(set, (__m512i)(a), (__m512i)(b), sizeof((a)[0])))

CORE_INLINE flags flags_same_bits(__m512i a, __m512i b, size_t size) {
    switch (size) {
    case 1: return _mm512_cmpeq_epi8_mask(a, b);
    case 2: return _mm512_cmpeq_epi16_mask(a, b);
    case 4: return _mm512_cmpeq_epi32_mask(a, b);
    default: return _mm512_cmpeq_epi64_mask(a, b);
    }
}

CORE_INLINE __m512i flags_blend(flags set, __m512i a, __m512i b, size_t size) {
    switch (size) {
    case 1: return _mm512_mask_blend_epi8(set, b, a);
    case 2: return _mm512_mask_blend_epi16((__mmask32)set, b, a);
    case 4: return _mm512_mask_blend_epi32((__mmask16)set, b, a);
    default: return _mm512_mask_blend_epi64((__mmask8)set, b, a);
    }
}

CORE_INLINE uint64_t flags_bits(flags set, int64_t size) {
    (void)size;
    return set;
}

CORE_INLINE bool flags_any(flags set) { return set != 0; }
#else
typedef simd_u8 flags;

#define flags_equal(a, b) ((flags)((a) == (b)))
#define flags_select lanes_select

#ifdef SIMD_AVX2
#define FLAGS_BIT_BYTES(size) ((size) >= 4 ? 4 : 1)
#define flags_unordered(a, b)                                                                      \
    (sizeof((a)[0]) == 4 ? (flags)_mm256_cmp_ps((__m256)(a), (__m256)(b), _CMP_UNORD_Q)            \
                         : (flags)_mm256_cmp_pd((__m256d)(a), (__m256d)(b), _CMP_UNORD_Q))

CORE_INLINE uint64_t flags_bits(flags set, int64_t size) {
    return (uint32_t)(size >= 4 ? _mm256_movemask_ps((__m256)set)
                                : _mm256_movemask_epi8((__m256i)set));
}

CORE_INLINE bool flags_any(flags set) { return flags_bits(set, 1) != 0; }
#else
#define FLAGS_BIT_BYTES(size) 1
#define flags_unordered(a, b) ((flags)((a) != (a)) | (flags)((b) != (b)))

/* Byte i of a word keeps its bit i, and the product adds up the bytes in the top one. */
CORE_INLINE uint64_t flags_bits(flags set, int64_t size) {
    (void)size;
    uint64_t bits = 0;
    for (int i = 0; i < SIMD_LANES(uint64_t); i++)
        bits |= (((simd_u64)set)[i] & 0x8040201008040201) * 0x0101010101010101 >> 56 << 8 * i;
    return bits;
}

CORE_INLINE bool flags_any(flags set) {
    uint64_t words = 0;
    for (int i = 0; i < SIMD_LANES(uint64_t); i++) words |= ((simd_u64)set)[i];
    return words != 0;
}
#endif
#endif

#endif
