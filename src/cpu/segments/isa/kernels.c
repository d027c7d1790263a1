/* The kernels of segments for one instruction set. */
#include "cpu/segments/kernels.h"

#include "cpu/simd/exp.h"
#include "cpu/simd/flags.h"
#include "cpu/simd/splat.h"

#include <float.h>

enum {
    /* Vectors in one turn of a loop, whose chains of dependent steps then overlap. */
    TURN_VECTORS = 4,
    /* Rows within a vector that are read before any is written, and so share one wait. */
    NARROW_ROWS = 8
};

#define VECTOR ((int64_t)CPU_VECTOR_BYTES)
#define NAME(name) CPU_ISA_JOIN(name, S)

#if defined(SIMD_AVX512) || defined(SIMD_AVX2)
#define LOADS_ARE_MASKED 1
#else
#define LOADS_ARE_MASKED 0
#endif

/* The elements of x from `at` on, with lanes of `other` for those from `length` on, which are not
 * read. Elements have 4 or 8 bytes, and length is at most CPU_MASKED_ROWS. `at` is below that too,
 * and without LOADS_ARE_MASKED below length. */
CORE_INLINE simd_u8 load_before(const char *x, int64_t at, int64_t length, simd_u8 other,
                                int64_t size) {
    const char *from = x + at * size;
#ifdef SIMD_AVX512
    const uint64_t wanted = _bzhi_u64(~0ULL, (unsigned)length) >> at;
    return (simd_u8)(size == 4 ? _mm512_mask_loadu_epi32((__m512i)other, (__mmask16)wanted, from)
                               : _mm512_mask_loadu_epi64((__m512i)other, (__mmask8)wanted, from));
#else
    const simd_i32 wanted = (simd_i32)lanes_places() < (int32_t)((length - at) * (size / 4));
#ifdef SIMD_AVX2
    return lanes_select(wanted, (simd_u8)_mm256_maskload_epi32((const int *)from, (__m256i)wanted),
                        other);
#else
    if ((length - at) * size >= VECTOR) return simd_load(simd_u8, from);
    return lanes_select(wanted, simd_load_some(from, (size_t)(length - at), (size_t)size), other);
#endif
#endif
}

/* What a segment writes past its end, the next one overwrites. */
CORE_INLINE void spread(char *out, const char *values, const cpu_batch *batch, int size) {
    const int64_t count = batch->count, least = core_min(batch->longest, CPU_MASKED_ROWS);
    for (int64_t i = 0; i < count; i++) {
        const simd_u8 value = splat_element(values + i * size, size);
        char *to = out + (int64_t)batch->bounds[i] * size;
        const char *end = to + core_max(batch->bounds[i + 1] - batch->bounds[i], least) * size;
        for (; to < end; to += VECTOR) simd_store(to, value);
    }
}

#define DEFINE_SPREAD(size)                                                                        \
    static void spread_##size(void *out, const void *values, const cpu_batch *batch) {             \
        spread(out, values, batch, size);                                                          \
    }
DEFINE_SPREAD(1)
DEFINE_SPREAD(2)
DEFINE_SPREAD(4)
DEFINE_SPREAD(8)
DEFINE_SPREAD(16)

#define S i32
#define T int32_t
#define WRAPPING simd_u32
#define INDEX int32_t
#define LOWEST INT32_MIN
#define HIGHEST INT32_MAX
#include "cpu/segments/isa/batch.inc"

#define S i64
#define T int64_t
#define WRAPPING simd_u64
#define INDEX int64_t
#define LOWEST INT64_MIN
#define HIGHEST INT64_MAX
#include "cpu/segments/isa/batch.inc"

#define S f32
#define T float
#define INDEX int32_t
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#include "cpu/segments/isa/batch.inc"

#define S f64
#define T double
#define INDEX int64_t
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#include "cpu/segments/isa/batch.inc"

#define S f32
#define T float
#define LARGEST FLT_MAX
#include "cpu/segments/isa/softmax.inc"

#define S f64
#define T double
#define LARGEST DBL_MAX
#include "cpu/segments/isa/softmax.inc"

const cpu_segments_table CPU_ISA_NAME(cpu_segments_table) = {
    .batches = {[TN_INT32] = &batch_i32,
                [TN_INT64] = &batch_i64,
                [TN_FLOAT32] = &batch_f32,
                [TN_FLOAT64] = &batch_f64},
    .softmax32 = &softmax_f32,
    .softmax64 = &softmax_f64,
    .spread = {spread_1, spread_2, spread_4, spread_8, spread_16},
};
