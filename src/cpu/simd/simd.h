/* Vectors of CPU_VECTOR_BYTES, on the compiler's vector extensions: C's operators and subscripts
 * apply to them, and a cast between two of them keeps the bits. This file adds what the extensions
 * lack. Nothing here needs alignment, except simd_stream. */
#ifndef TENON_CPU_SIMD_SIMD_H
#define TENON_CPU_SIMD_SIMD_H

#include "core/base.h"

#include <string.h>

/* The 64-byte shapes compiled for AVX2 are neither SIMD_AVX512 nor SIMD_AVX2. */
#if CPU_VECTOR_BYTES == 64 && defined(__AVX512F__)
#define SIMD_AVX512
#elif CPU_VECTOR_BYTES == 32 && defined(__AVX2__)
#define SIMD_AVX2
#endif

#if CPU_VECTOR_BYTES > 16
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#elif defined(CPU_ISA_NEON)
#include <arm_neon.h>
#endif

/* Whether simd_fma rounds once, and how many vector registers a kernel may count on. */
#if CPU_VECTOR_BYTES == 64 || defined(CPU_ISA_NEON)
#define SIMD_FUSES 1
#define SIMD_REGISTERS 32
#else
#define SIMD_FUSES (CPU_VECTOR_BYTES == 32)
#define SIMD_REGISTERS 16
#endif

#define SIMD_VECTOR __attribute__((vector_size(CPU_VECTOR_BYTES)))
typedef float simd_f32 SIMD_VECTOR;
typedef double simd_f64 SIMD_VECTOR;
typedef int8_t simd_i8 SIMD_VECTOR;
typedef int16_t simd_i16 SIMD_VECTOR;
typedef int32_t simd_i32 SIMD_VECTOR;
typedef int64_t simd_i64 SIMD_VECTOR;
typedef uint8_t simd_u8 SIMD_VECTOR;
typedef uint16_t simd_u16 SIMD_VECTOR;
typedef uint32_t simd_u32 SIMD_VECTOR;
typedef uint64_t simd_u64 SIMD_VECTOR;

/* The lanes of a vector of this scalar type. */
#define SIMD_LANES(scalar) ((int)(CPU_VECTOR_BYTES / sizeof(scalar)))

/* ---- Loads and stores. `type` is one of the vector types above. */

#define simd_load(type, from) ((type)simd_load_bytes(from))
#define simd_store(to, vector) simd_store_bytes(to, (simd_u8)(vector))

/* The first `count` lanes, from none to all. No other byte is touched; other lanes load as 0. */
#define simd_load_part(type, from, count)                                                          \
    ((type)simd_load_some(from, (size_t)(count), sizeof((type){0}[0])))
#define simd_store_part(to, vector, count)                                                         \
    simd_store_some(to, (simd_u8)(vector), (size_t)(count), sizeof((vector)[0]))

/* A store that bypasses the caches. `to` is aligned to CPU_VECTOR_BYTES, and simd_stream_fence
 * must follow before another thread reads. */
#define simd_stream(to, vector) simd_stream_bytes(to, (simd_u8)(vector))

typedef uint8_t simd_unaligned
    __attribute__((vector_size(CPU_VECTOR_BYTES), aligned(1), may_alias));

CORE_INLINE simd_u8 simd_load_bytes(const void *from) { return *(const simd_unaligned *)from; }
CORE_INLINE void simd_store_bytes(void *to, simd_u8 vector) { *(simd_unaligned *)to = vector; }

/* Copies up to a vector's worth of bytes, a multiple of `size`, by moves of constant length. */
CORE_INLINE void simd_copy_short(char *to, const char *from, size_t bytes, size_t size) {
#pragma GCC unroll 7
    for (size_t step = CPU_VECTOR_BYTES; step > 0; step /= 2) {
        if (step < size || !(bytes & step)) continue;
        memcpy(to, from, step);
        to += step;
        from += step;
    }
}

#ifdef SIMD_AVX512
CORE_INLINE __mmask64 simd_first_bytes(size_t bytes) { return _bzhi_u64(~0ULL, (unsigned)bytes); }
#endif

CORE_INLINE simd_u8 simd_load_some(const void *from, size_t count, size_t size) {
#ifdef SIMD_AVX512
    return (simd_u8)_mm512_maskz_loadu_epi8(simd_first_bytes(count * size), from);
#else
#ifdef SIMD_AVX2
    if (size >= 4) {
        const simd_i32 wanted = (simd_i32){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)(count * size / 4);
        return (simd_u8)_mm256_maskload_epi32(from, (__m256i)wanted);
    }
#elif CPU_VECTOR_BYTES == 16
    /* In registers: a vector loaded from narrower stores would wait for them to retire. */
    if (size >= 4) {
        const size_t words = count * size / 4;
        uint64_t low = 0, high = 0;
        uint32_t last = 0;
        if (words >= 2) memcpy(&low, from, 8);
        if (words >= 4) memcpy(&high, (const char *)from + 8, 8);
        if (words % 2) memcpy(&last, (const char *)from + 4 * words - 4, 4);
        return (simd_u8)(simd_u64){words == 1 ? last : low, words == 3 ? last : high};
    }
#endif
    simd_u8 vector = {0};
    simd_copy_short((char *)&vector, from, count * size, size);
    return vector;
#endif
}

/* AVX2's masked store is microcoded on AMD processors, and slower than these few moves. */
CORE_INLINE void simd_store_some(void *to, simd_u8 vector, size_t count, size_t size) {
#ifdef SIMD_AVX512
    _mm512_mask_storeu_epi8(to, simd_first_bytes(count * size), (__m512i)vector);
#else
    simd_copy_short(to, (const char *)&vector, count * size, size);
#endif
}

CORE_INLINE void simd_stream_bytes(void *to, simd_u8 vector) {
#if defined(SIMD_AVX512)
    _mm512_stream_si512(to, (__m512i)vector);
#elif defined(SIMD_AVX2)
    _mm256_stream_si256(to, (__m256i)vector);
#elif defined(__x86_64__) && CPU_VECTOR_BYTES == 16
    _mm_stream_si128(to, (__m128i)vector);
#else
    *(simd_u8 *)to = vector;
#endif
}

CORE_INLINE void simd_stream_fence(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/* Hints; the address need not be valid. */
CORE_INLINE void simd_prefetch(const void *address) { __builtin_prefetch(address, 0, 3); }
CORE_INLINE void simd_prefetch_for_write(const void *address) { __builtin_prefetch(address, 1, 3); }

/* ---- Arithmetic */

/* `value`, which has the type of a lane, in every lane. Subtracting 0 keeps the sign of -0, and
 * compiles to a broadcast alone. */
#define simd_splat(type, value) ((value) - (type){0})

/* a * b + c for simd_f32 or simd_f64, rounded once if SIMD_FUSES. */
#define simd_fma(a, b, c) _Generic((c), simd_f32 : simd_fma_f32, simd_f64 : simd_fma_f64)(a, b, c)

CORE_INLINE simd_f32 simd_fma_f32(simd_f32 a, simd_f32 b, simd_f32 c) {
#if defined(SIMD_AVX512)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(SIMD_AVX2)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(CPU_ISA_NEON)
    return vfmaq_f32(c, a, b);
#elif SIMD_FUSES
    union {
        simd_f32 whole;
        __m256 halves[2];
    } x = {a}, y = {b}, z = {c};
    for (int i = 0; i < 2; i++)
        z.halves[i] = _mm256_fmadd_ps(x.halves[i], y.halves[i], z.halves[i]);
    return z.whole;
#else
    return a * b + c;
#endif
}

CORE_INLINE simd_f64 simd_fma_f64(simd_f64 a, simd_f64 b, simd_f64 c) {
#if defined(SIMD_AVX512)
    return _mm512_fmadd_pd(a, b, c);
#elif defined(SIMD_AVX2)
    return _mm256_fmadd_pd(a, b, c);
#elif defined(CPU_ISA_NEON)
    return vfmaq_f64(c, a, b);
#elif SIMD_FUSES
    union {
        simd_f64 whole;
        __m256d halves[2];
    } x = {a}, y = {b}, z = {c};
    for (int i = 0; i < 2; i++)
        z.halves[i] = _mm256_fmadd_pd(x.halves[i], y.halves[i], z.halves[i]);
    return z.whole;
#else
    return a * b + c;
#endif
}

#endif
