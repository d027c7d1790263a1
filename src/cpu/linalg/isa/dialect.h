/* What both kinds of kernel tell the text of scalar/linalg/, and their vector of reals. */
#ifndef TENON_CPU_LINALG_ISA_DIALECT_H
#define TENON_CPU_LINALG_ISA_DIALECT_H

#include "cpu/linalg/kernels.h"
#include "cpu/simd/flags.h"
#include "cpu/simd/shuffle.h"
#include "scalar/linalg/format.h"

#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* The generic instruction set is a last resort, and leaves out what would only make it quicker. */
#define LINALG_TUNED SIMD_FUSES

/* Where the includer makes the layout a constant, a routine becomes straight code. */
#ifdef LINALG_FIXED
#define LINALG_ROUTINE LINALG_FUNCTION
#define LINALG_UNROLL UNROLLED
#else
#define LINALG_ROUTINE static __attribute__((unused))
#define LINALG_UNROLL
#endif

#define LINALG_FUNCTION CORE_INLINE __attribute__((unused))
#define LINALG_SPACE
#define LINALG_STEP 1
#define LINALG_FUSES SIMD_FUSES

#if LINALG_BITS == 32
typedef simd_f32 vector;
typedef simd_u32 vector_bits;
#else
typedef simd_f64 vector;
typedef simd_u64 vector_bits;
#endif

enum { LANES = SIMD_LANES(linalg_scalar), PARTS = 1 + LINALG_COMPLEX };

CORE_INLINE vector vector_of(linalg_scalar x) { return simd_splat(vector, x); }

CORE_INLINE vector vector_abs(vector x) {
    return (vector)((vector_bits)x & ~(linalg_scalar_word)0 >> 1);
}

#endif
