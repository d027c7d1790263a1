/* Copying a group of matrices to or from the lanes of vectors is a transposition, which moves 16
 * bytes of each matrix at a time where they are contiguous. */
#ifndef TENON_CPU_LINALG_ISA_PIECES_H
#define TENON_CPU_LINALG_ISA_PIECES_H

#include "cpu/linalg/isa/dialect.h"

/* A piece is 16 bytes of each matrix. As vectors, it has lane l of the group in the 16 bytes
 * l / PIECE of vector l % PIECE, and transposing each 16 bytes gives a real of all to a vector. */
enum { PIECE = 16 / sizeof(linalg_scalar), QUARTERS = CPU_VECTOR_BYTES / 16 };

#if LINALG_BITS == 32
#define LOW_PAIR(i) ((i)&12) + ((i)&2) / 2, LANES + ((i)&12) + ((i)&2) / 2
#define HIGH_PAIR(i) ((i)&12) + ((i)&2) / 2 + 2, LANES + ((i)&12) + ((i)&2) / 2 + 2
#define ZIP(a, b, pair) simd_shuffle(simd_i32, a, b, SIMD_PAIRS_32(pair))
#else
#define LOW_PAIR(i) (i), LANES + (i)
#define HIGH_PAIR(i) (i) + 1, LANES + (i) + 1
#define ZIP(a, b, pair) simd_shuffle(simd_i64, a, b, SIMD_PAIRS_64(pair))
#endif

CORE_INLINE void transpose_piece(vector *piece) {
    UNROLLED for (int stage = 1; stage < PIECE; stage *= 2) {
        vector zipped[PIECE];
        UNROLLED for (int i = 0; i < PIECE / 2; i++) {
            zipped[2 * i] = ZIP(piece[i], piece[i + PIECE / 2], LOW_PAIR);
            zipped[2 * i + 1] = ZIP(piece[i], piece[i + PIECE / 2], HIGH_PAIR);
        }
        UNROLLED for (int i = 0; i < PIECE; i++) piece[i] = zipped[i];
    }
}

#define QUARTER(q) (starts[(q)*PIECE] + at)

CORE_INLINE vector load_quarters(char *const *starts, int64_t at) {
#if defined(SIMD_AVX512)
    __m512 v = _mm512_castps128_ps512(_mm_loadu_ps((const float *)QUARTER(0)));
    v = _mm512_insertf32x4(v, _mm_loadu_ps((const float *)QUARTER(1)), 1);
    v = _mm512_insertf32x4(v, _mm_loadu_ps((const float *)QUARTER(2)), 2);
    return (vector)_mm512_insertf32x4(v, _mm_loadu_ps((const float *)QUARTER(3)), 3);
#elif defined(SIMD_AVX2)
    return (vector)_mm256_loadu2_m128((const float *)QUARTER(1), (const float *)QUARTER(0));
#else
    vector v;
    for (int q = 0; q < QUARTERS; q++) memcpy((char *)&v + 16 * q, QUARTER(q), 16);
    return v;
#endif
}

CORE_INLINE void store_quarters(char *const *starts, int64_t at, vector v) {
#if defined(SIMD_AVX512)
    _mm_storeu_ps((float *)QUARTER(0), _mm512_castps512_ps128((__m512)v));
    _mm_storeu_ps((float *)QUARTER(1), _mm512_extractf32x4_ps((__m512)v, 1));
    _mm_storeu_ps((float *)QUARTER(2), _mm512_extractf32x4_ps((__m512)v, 2));
    _mm_storeu_ps((float *)QUARTER(3), _mm512_extractf32x4_ps((__m512)v, 3));
#elif defined(SIMD_AVX2)
    _mm256_storeu2_m128((float *)QUARTER(1), (float *)QUARTER(0), (__m256)v);
#else
    for (int q = 0; q < QUARTERS; q++) memcpy(QUARTER(q), (const char *)&v + 16 * q, 16);
#endif
}

#endif
