/* The kernels for a tiny b, for each real dtype and depth. */
#include "cpu/gemm/kernels.h"
#include "cpu/simd/simd.h"

/* The generic instruction set is a last resort, and leaves these products to the tiles. */
#if SIMD_FUSES
#define NAME(name) CPU_ISA_JOIN(name, SUFFIX)

#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

/* Only AVX-512 stores part of a vector as quickly as a whole one. */
#define OVERRUNS (CPU_VECTOR_BYTES < 64)

#define SUFFIX f32
#define SCALAR float
#define VECTOR simd_f32
#include "cpu/gemm/isa/tiny.inc"

#define SUFFIX f64
#define SCALAR double
#define VECTOR simd_f64
#include "cpu/gemm/isa/tiny.inc"

const cpu_gemm_tiny_table CPU_ISA_NAME(cpu_gemm_tiny_tables) = {{&kernels_f32, &kernels_f64}};
#else
const cpu_gemm_tiny_table CPU_ISA_NAME(cpu_gemm_tiny_tables) = {{NULL}};
#endif
