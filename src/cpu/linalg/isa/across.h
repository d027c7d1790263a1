/* What scalar/linalg/single.h defines, for a vector that has one matrix's real in each lane. */
#ifndef TENON_CPU_LINALG_ISA_ACROSS_H
#define TENON_CPU_LINALG_ISA_ACROSS_H

#include "cpu/linalg/isa/dialect.h"

#define LINALG_INDEXED 0

#if LINALG_BITS == 32
#define INTRINSIC(name) name##_ps
#define COMPARE _mm512_cmp_ps_mask
#else
#define INTRINSIC(name) name##_pd
#define COMPARE _mm512_cmp_pd_mask
#endif

typedef vector linalg_real;
typedef vector_bits linalg_word;

#define LINALG_REAL(x) vector_of((linalg_scalar)(x))
#define LINALG_NEVER ((linalg_mask){0})

#ifdef SIMD_AVX512
typedef __typeof__(COMPARE((vector){0}, (vector){0}, 0)) linalg_mask;

LINALG_FUNCTION linalg_mask linalg_less(vector a, vector b) { return COMPARE(a, b, _CMP_LT_OQ); }
LINALG_FUNCTION linalg_mask linalg_equal(vector a, vector b) { return COMPARE(a, b, _CMP_EQ_OQ); }
LINALG_FUNCTION int linalg_any(linalg_mask mask) { return mask != 0; }
LINALG_FUNCTION uint32_t mask_bits(linalg_mask mask) { return mask; }

LINALG_FUNCTION vector linalg_choose(linalg_mask mask, vector a, vector b) {
    return INTRINSIC(_mm512_mask_blend)(mask, b, a);
}
#else
typedef vector_bits linalg_mask;

LINALG_FUNCTION linalg_mask linalg_less(vector a, vector b) { return (linalg_mask)(a < b); }
LINALG_FUNCTION linalg_mask linalg_equal(vector a, vector b) { return (linalg_mask)(a == b); }
LINALG_FUNCTION int linalg_any(linalg_mask mask) { return flags_any((flags)mask); }

LINALG_FUNCTION uint32_t mask_bits(linalg_mask mask) {
    uint32_t bits = 0;
    if (linalg_any(mask))
        for (int lane = 0; lane < LANES; lane++) bits |= (uint32_t)(mask[lane] & 1) << lane;
    return bits;
}

LINALG_FUNCTION vector linalg_choose(linalg_mask mask, vector a, vector b) {
    return lanes_select(mask, a, b);
}
#endif

LINALG_FUNCTION linalg_mask linalg_not(linalg_mask mask) { return (linalg_mask)~mask; }
LINALG_FUNCTION vector linalg_max(vector a, vector b) { return lanes_greater(a, b); }
LINALG_FUNCTION vector linalg_min(vector a, vector b) { return lanes_lesser(a, b); }
LINALG_FUNCTION vector linalg_abs(vector x) { return vector_abs(x); }
LINALG_FUNCTION vector linalg_fma(vector a, vector b, vector c) { return simd_fma(a, b, c); }
LINALG_FUNCTION linalg_word linalg_bits(vector x) { return (linalg_word)x; }
LINALG_FUNCTION vector linalg_from_bits(linalg_word bits) { return (vector)bits; }

LINALG_FUNCTION vector linalg_sqrt(vector x) {
#if defined(SIMD_AVX512)
    return INTRINSIC(_mm512_sqrt)(x);
#elif defined(SIMD_AVX2)
    return INTRINSIC(_mm256_sqrt)(x);
#elif defined(__x86_64__) && CPU_VECTOR_BYTES == 16
    return INTRINSIC(_mm_sqrt)(x);
#elif defined(CPU_ISA_NEON)
    return _Generic(x, simd_f32 : vsqrtq_f32, simd_f64 : vsqrtq_f64)(x);
#else
    for (int lane = 0; lane < LANES; lane++) x[lane] = LINALG_MATH(sqrt)(x[lane]);
    return x;
#endif
}

LINALG_FUNCTION vector linalg_log(vector x) {
    for (int lane = 0; lane < LANES; lane++) x[lane] = LINALG_MATH(log)(x[lane]);
    return x;
}

#include "scalar/linalg/number.h"

#endif
