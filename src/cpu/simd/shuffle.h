/* Moving lanes within and between vectors. */
#ifndef TENON_CPU_SIMD_SHUFFLE_H
#define TENON_CPU_SIMD_SHUFFLE_H

#include "cpu/simd/simd.h"

/* Lanes of a and then b, by constant index. `indices` is the integer vector type of their shape. */
#ifdef __clang__
#define simd_shuffle(indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define simd_shuffle(indices, a, b, ...) __builtin_shuffle(a, b, (indices){__VA_ARGS__})
#endif

/* f(0), f(2) and so on: one entry for each pair of 4-byte or of 8-byte lanes. */
#if CPU_VECTOR_BYTES == 16
#define SIMD_PAIRS_64(f) f(0)
#define SIMD_PAIRS_32(f) f(0), f(2)
#elif CPU_VECTOR_BYTES == 32
#define SIMD_PAIRS_64(f) f(0), f(2)
#define SIMD_PAIRS_32(f) f(0), f(2), f(4), f(6)
#else
#define SIMD_PAIRS_64(f) f(0), f(2), f(4), f(6)
#define SIMD_PAIRS_32(f) f(0), f(2), f(4), f(6), f(8), f(10), f(12), f(14)
#endif

#define SIMD_SWAPPED(first) (first) + 1, (first)

/* Exchanges the real and the imaginary part of each complex number. */
#define simd_swap_pairs(v)                                                                         \
    _Generic((v), simd_f32 : simd_swap_pairs_f32, simd_f64 : simd_swap_pairs_f64)(v)

CORE_INLINE simd_f32 simd_swap_pairs_f32(simd_f32 v) {
    return simd_shuffle(simd_i32, v, v, SIMD_PAIRS_32(SIMD_SWAPPED));
}

CORE_INLINE simd_f64 simd_swap_pairs_f64(simd_f64 v) {
    return simd_shuffle(simd_i64, v, v, SIMD_PAIRS_64(SIMD_SWAPPED));
}

#define SIMD_TWICE(first) (first), (first)

/* The real part of each complex number in both of its lanes. */
#define simd_real_parts(v)                                                                         \
    _Generic((v), simd_f32 : simd_real_parts_f32, simd_f64 : simd_real_parts_f64)(v)

CORE_INLINE simd_f32 simd_real_parts_f32(simd_f32 v) {
    return simd_shuffle(simd_i32, v, v, SIMD_PAIRS_32(SIMD_TWICE));
}

CORE_INLINE simd_f64 simd_real_parts_f64(simd_f64 v) {
    return simd_shuffle(simd_i64, v, v, SIMD_PAIRS_64(SIMD_TWICE));
}

#define SIMD_ACROSS(first, distance)                                                               \
    ((first) ^ (distance)) % SIMD_LANES(int64_t), (((first) + 1) ^ (distance)) % SIMD_LANES(int64_t)
#define SIMD_ACROSS_2(first) SIMD_ACROSS(first, 2)
#define SIMD_ACROSS_4(first) SIMD_ACROSS(first, 4)

/* A vector that starts with bytes [bytes, 2 bytes) of v, for a constant power of two. */
CORE_INLINE simd_u64 simd_move_down(simd_u64 v, int bytes) {
    switch (bytes) {
    case 32: return simd_shuffle(simd_i64, v, v, SIMD_PAIRS_64(SIMD_ACROSS_4));
    case 16: return simd_shuffle(simd_i64, v, v, SIMD_PAIRS_64(SIMD_ACROSS_2));
    case 8: return (simd_u64)simd_swap_pairs_f64((simd_f64)v);
    case 4: return (simd_u64)simd_swap_pairs_f32((simd_f32)v);
    default: return v >> (8 * bytes);
    }
}

#define SIMD_MINUS_PLUS(first) -1, 1

/* -1 in the real lanes and 1 in the imaginary ones: times swapped pairs, a multiplication by i. */
#define simd_minus_plus(type)                                                                      \
    _Generic((type){0}, simd_f32                                                                   \
             : (simd_f32){SIMD_PAIRS_32(SIMD_MINUS_PLUS)}, simd_f64                                \
             : (simd_f64){SIMD_PAIRS_64(SIMD_MINUS_PLUS)})

#endif
