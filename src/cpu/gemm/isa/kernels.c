/* The matrix product's kernels for every element type. Signed and unsigned integers wrap alike, so
 * they share theirs. */
#include "cpu/gemm/kernels.h"
#include "cpu/simd/shuffle.h"

/* A tile's sums, one row of b and one element of a fill the registers: 6 x 2 + 2 + 1 of 16, or
 * 6 x 4 + 4 + 1 of 32. Twelve sums also cover the latency of two fused multiply-add units. */
#define TILE_SUM_ROWS 6
#define TILE_VECTORS (SIMD_REGISTERS / 8)
/* Panels of b stream from the L2 cache; this many steps ahead is twice its latency or more. */
#define PREFETCH_STEPS 8

/* Given a count, clang would unroll before inlining has made the bounds constant. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif
#define NAME(name) CPU_ISA_JOIN(name, SUFFIX)

#define KIND_BOOLEAN 0
#define KIND_INTEGER 1
#define KIND_REAL 2
#define KIND_COMPLEX 3

/* Which strides of a tile are known when it is compiled. */
typedef enum { ANY_STRIDES, A_IN_ROWS, A_IN_PANELS } tile_layout;

#define SUFFIX f32
#define SCALAR float
#define VECTOR simd_f32
#define KIND KIND_REAL
#include "cpu/gemm/isa/type.inc"

#define SUFFIX f64
#define SCALAR double
#define VECTOR simd_f64
#define KIND KIND_REAL
#include "cpu/gemm/isa/type.inc"

#define SUFFIX c64
#define SCALAR float
#define VECTOR simd_f32
#define KIND KIND_COMPLEX
#include "cpu/gemm/isa/type.inc"

#define SUFFIX c128
#define SCALAR double
#define VECTOR simd_f64
#define KIND KIND_COMPLEX
#include "cpu/gemm/isa/type.inc"

#define SUFFIX u16
#define SCALAR uint16_t
#define VECTOR simd_u16
#define KIND KIND_INTEGER
#include "cpu/gemm/isa/type.inc"

#define SUFFIX u32
#define SCALAR uint32_t
#define VECTOR simd_u32
#define KIND KIND_INTEGER
#include "cpu/gemm/isa/type.inc"

#define SUFFIX u64
#define SCALAR uint64_t
#define VECTOR simd_u64
#define KIND KIND_INTEGER
#include "cpu/gemm/isa/type.inc"

#define SUFFIX b8
#define SCALAR uint8_t
#define VECTOR simd_u8
#define KIND KIND_BOOLEAN
#include "cpu/gemm/isa/type.inc"

const cpu_gemm_table CPU_ISA_NAME(cpu_gemm_tables) = {{
    [TN_BOOL] = &kernels_b8,
    [TN_INT16] = &kernels_u16,
    [TN_UINT16] = &kernels_u16,
    [TN_INT32] = &kernels_u32,
    [TN_UINT32] = &kernels_u32,
    [TN_INT64] = &kernels_u64,
    [TN_UINT64] = &kernels_u64,
    [TN_FLOAT32] = &kernels_f32,
    [TN_FLOAT64] = &kernels_f64,
    [TN_COMPLEX64] = &kernels_c64,
    [TN_COMPLEX128] = &kernels_c128,
}};
