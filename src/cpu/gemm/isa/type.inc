/* The matrix product's kernels for one element type, given SUFFIX, SCALAR, VECTOR and KIND.
 *
 * A complex product is a real one with two rows of sums for each row of a: the real parts of a
 * times b, and the imaginary parts times b. They are combined once, at the end, and conjugation is
 * only a choice of signs there. */

#define PARTS (KIND == KIND_COMPLEX ? 2 : 1)
#define LANES SIMD_LANES(SCALAR)
#define TILE_ROWS (TILE_SUM_ROWS / PARTS)
/* Only AVX-512 loads part of a vector of narrow lanes quickly. */
#define WHOLE_VECTORS (sizeof(SCALAR) < 4 && CPU_VECTOR_BYTES < 64)

CORE_INLINE VECTOR NAME(multiply_add)(VECTOR a, VECTOR b, VECTOR sum) {
#if KIND == KIND_BOOLEAN
    return sum | ((VECTOR)(a != 0) & b);
#elif KIND == KIND_INTEGER
    return sum + a * b;
#else
    return simd_fma(a, b, sum);
#endif
}

CORE_INLINE VECTOR NAME(load)(const SCALAR *from, bool partial, int64_t lanes) {
    return partial ? simd_load_part(VECTOR, from, lanes) : simd_load(VECTOR, from);
}

CORE_INLINE SCALAR NAME(part)(const scalar_value *value, int index) {
    return ((const SCALAR *)value)[index];
}

#if KIND == KIND_COMPLEX
/* The products from the sums of re(a) b and of im(a) b. */
CORE_INLINE VECTOR NAME(combine)(const cpu_gemm_call *call, VECTOR real, VECTOR imaginary) {
    const VECTOR turn = simd_minus_plus(VECTOR);
    const VECTOR b_signs = call->conjugate_b ? -turn : turn * turn;
    const VECTOR a_signs = call->conjugate_a != call->conjugate_b ? -turn : turn;
    return simd_fma(simd_swap_pairs(imaginary), a_signs, real) * b_signs;
}
#endif

/* Multiplies `count` vectors by alpha. A factor's imaginary part of 0 is skipped here and below, so
 * that an infinity in one part does not make the other NaN. */
CORE_INLINE void NAME(scale)(const cpu_gemm_call *call, VECTOR *values, int count) {
    const SCALAR alpha = NAME(part)(&call->alpha, 0);
#if KIND == KIND_COMPLEX
    if (CORE_UNLIKELY(NAME(part)(&call->alpha, 1) != 0)) {
        const VECTOR turn = simd_minus_plus(VECTOR) * NAME(part)(&call->alpha, 1);
        UNROLLED for (int i = 0; i < count; i++) {
            values[i] = simd_fma(simd_swap_pairs(values[i]), turn, values[i] * alpha);
        }
        return;
    }
#endif
    if (alpha == 1 || KIND == KIND_BOOLEAN) return;
    UNROLLED for (int i = 0; i < count; i++) values[i] *= alpha;
}

/* value + beta c. */
CORE_INLINE VECTOR NAME(add_scaled)(const cpu_gemm_call *call, VECTOR value, VECTOR c) {
#if KIND == KIND_COMPLEX
    if (CORE_UNLIKELY(NAME(part)(&call->beta, 1) != 0)) {
        const VECTOR turn = simd_minus_plus(VECTOR) * NAME(part)(&call->beta, 1);
        value = simd_fma(simd_swap_pairs(c), turn, value);
    }
#endif
    return NAME(multiply_add)(simd_splat(VECTOR, NAME(part)(&call->beta, 0)), c, value);
}

/* A bool is true unless 0, and is written as 1. */
CORE_INLINE VECTOR NAME(canonical)(VECTOR value) {
#if KIND == KIND_BOOLEAN
    return (VECTOR)(value != 0) & 1;
#else
    return value;
#endif
}

#include "cpu/gemm/isa/dots.inc"
#include "cpu/gemm/isa/tile.inc"

#define TILE(rows, vectors)                                                                        \
    static void NAME(tile_##rows##x##vectors)(const cpu_gemm_call *call) {                         \
        NAME(tile)(call, rows, vectors, ANY_STRIDES);                                              \
    }
#if TILE_VECTORS == 2
#define TILES(rows) TILE(rows, 0) TILE(rows, 1) TILE(rows, 2)
#define WIDE_TILES(rows)
#else
#define TILES(rows) TILE(rows, 0) TILE(rows, 1) TILE(rows, 2) TILE(rows, 3) TILE(rows, 4)
#define WIDE_TILES(rows) NAME(tile_##rows##x3), NAME(tile_##rows##x4)
#endif
#define TILE_ROW(rows)                                                                             \
    [(rows)-1] = {NAME(tile_##rows##x0), NAME(tile_##rows##x1), NAME(tile_##rows##x2),             \
                  WIDE_TILES(rows)}

/* clang-format off */
#if KIND == KIND_REAL
TILES(1) TILES(2) TILES(3) TILES(4) TILES(5) TILES(6)
#define TILE_TABLE TILE_ROW(1), TILE_ROW(2), TILE_ROW(3), TILE_ROW(4), TILE_ROW(5), TILE_ROW(6)
#elif KIND == KIND_COMPLEX
TILES(1) TILES(2) TILES(3)
#define TILE_TABLE TILE_ROW(1), TILE_ROW(2), TILE_ROW(3)
#else
/* An integer sum has a latency of one cycle, so single rows make up the rest well enough. */
TILES(1) TILES(6)
#define TILE_TABLE TILE_ROW(1), TILE_ROW(6)
#endif
/* clang-format on */

#if KIND >= KIND_REAL
    static void NAME(bulk_rows)(const cpu_gemm_call *call) {
    NAME(tile)(call, TILE_ROWS, TILE_VECTORS, A_IN_ROWS);
}

static void NAME(bulk_panels)(const cpu_gemm_call *call) {
    NAME(tile)(call, TILE_ROWS, TILE_VECTORS, A_IN_PANELS);
}
#endif

static const cpu_gemm_kernels NAME(kernels) = {
    .lanes = LANES / PARTS,
    .rows = TILE_ROWS,
    .columns = TILE_VECTORS * LANES / PARTS,
    .tiles = {TILE_TABLE},
    .whole_vectors = WHOLE_VECTORS,
#if KIND >= KIND_REAL
    .held_bytes = PARTS * TILE_VECTORS * CPU_VECTOR_BYTES,
    .bulk_rows = NAME(bulk_rows),
    .bulk_panels = NAME(bulk_panels),
#endif
    .dots = NAME(dots),
};

#undef TILE_TABLE
#undef SUFFIX
#undef SCALAR
#undef VECTOR
#undef KIND
