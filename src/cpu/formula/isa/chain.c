/* The interpreter of chains for one instruction set. */
#include "cpu/formula/chain.h"

#include "cpu/reduce/kernels.h"
#include "cpu/simd/lanes.h"

#include <math.h>

/* Vectors in the accumulator: half of the registers. */
#define WIDEST (SIMD_REGISTERS / 2)
_Static_assert(CPU_VECTOR_BYTES *WIDEST <= CPU_CHAIN_SPILL_BYTES, "a spill holds the accumulator");
_Static_assert(WIDEST % CPU_SUM_VECTORS == 0, "a turn adds whole groups");

/* Gives a vector some value at no cost. An emulated one fits no register. */
#if CPU_VECTOR_BYTES == 64 && !defined(__AVX512F__)
#define SET_TO_ANYTHING(vector)                                                                    \
    vector = (V) { 0 }
#elif defined(__x86_64__)
#define SET_TO_ANYTHING(vector) __asm__ volatile("" : "=v"(vector))
#else
#define SET_TO_ANYTHING(vector) __asm__ volatile("" : "=w"(vector))
#endif

#define CHAIN_FN(name) CPU_ISA_JOIN(name, S)
#define EACH_VECTOR(i) _Pragma("GCC unroll 16") for (int i = 0; i < width; i++)

/* For turns.inc. */
#define FIRST(a, b, c, d) a
#define SECOND(a, b, c, d) b
#define THIRD(a, b, c, d) c
#define FOURTH(a, b, c, d) d
#define LABEL(id, value) [CPU_CHAIN_##id] = &&id,
#define TWO_LABELS(id, value) LABEL(id, ) LABEL(id##_ONE, )
#define NEXT(step)                                                                                 \
    link += step;                                                                                  \
    operand = places[link->place] + (offset & link->moves);                                        \
    goto *code[link->code]
#define AT(start, link, i) (start + i * sizeof(V) - (i < width - tail ? 0 : back & (link)->moves))
#define LOADED(start, link, i)                                                                     \
    (partial ? simd_load_part(V, start, part) : simd_load(V, AT(start, link, i)))
#define APPLY(value, second, third)                                                                \
    EACH_VECTOR(i) {                                                                               \
        const V a = sums[i], b = second, c = third;                                                \
        sums[i] = ((void)a, (void)b, (void)c, value);                                              \
    }
#define CASES(id, value, start, third, links)                                                      \
    id:                                                                                            \
    start;                                                                                         \
    APPLY(value, LOADED(operand, link, i), third)                                                  \
    NEXT(links);                                                                                   \
    id##_ONE : {                                                                                   \
        const V one = simd_splat(V, *(const LANE *)operand);                                       \
        start;                                                                                     \
        APPLY(value, one, third)                                                                   \
        NEXT(links);                                                                               \
    }
#define BINARY_CASES(id, value) CASES(id, value, , a, 1)
#define TERNARY_CASES(id, value)                                                                   \
    CASES(id, value, other = places[link[1].place] + (offset & link[1].moves),                     \
          LOADED(other, link + 1, i), 2)
#define UNARY_CASE(id, value)                                                                      \
    id:                                                                                            \
    APPLY(value, a, a) NEXT(1);

#define S f32
#define V simd_f32
#define LANE float
#define BITS simd_u32
#define ROOT sqrtf
#if defined(SIMD_AVX512)
#define VECTOR_ROOT _mm512_sqrt_ps
#elif defined(SIMD_AVX2)
#define VECTOR_ROOT _mm256_sqrt_ps
#endif
#include "cpu/formula/isa/chain.inc"

#define S f64
#define V simd_f64
#define LANE double
#define BITS simd_u64
#define ROOT sqrt
#if defined(SIMD_AVX512)
#define VECTOR_ROOT _mm512_sqrt_pd
#elif defined(SIMD_AVX2)
#define VECTOR_ROOT _mm256_sqrt_pd
#endif
#include "cpu/formula/isa/chain.inc"

const cpu_chain_kernels CPU_ISA_NAME(cpu_chain_table) = {run_f32, run_f64, CPU_VECTOR_BYTES};
