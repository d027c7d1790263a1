/* The vector loops of casts. Pairs that have none go through a third dtype; see cpu/copy/copy.c. */
#include "cpu/map/isa/run.h"

/* Defines cast_<to>_<from>. */
#define DEFINE_CAST(to_dtype, to, from_dtype, from)                                                \
    MAP_DEFINE_ELEMENT(element_##to##_##from, SCALAR_CAST(to, from, MAP_AT(scalar_##from, a)))     \
    static inline void cast_##to##_##from(void *out, const void *a, const void *b, int64_t count,  \
                                          core_constant constant) {                                \
        const map_sizes sizes = {.out = sizeof(scalar_##to), .a = sizeof(scalar_##from)};          \
        map_run(element_##to##_##from, sizes, false, out, a, b, NULL, NULL, count, constant);      \
    }

/* Between integers, the sign of the result never matters, nor that of a source that is no narrower;
 * cpu/map/table.c fills those in. */
#define IS_INTEGER(dtype) ((dtype) >= TN_INT8 && (dtype) <= TN_UINT64)
#define IS_OWN(to_dtype, to, from_dtype, from)                                                     \
    ((to_dtype) != (from_dtype) && !(CPU_IS_UNSIGNED(to_dtype) && (from_dtype) <= TN_UINT64) &&    \
     !(IS_INTEGER(to_dtype) && IS_INTEGER(from_dtype) &&                                           \
       sizeof(scalar_##to) == sizeof(scalar_##from)) &&                                            \
     !(CPU_IS_UNSIGNED(from_dtype) && (to_dtype) <= TN_UINT64 &&                                   \
       sizeof(scalar_##to) <= sizeof(scalar_##from)))
#define ENTER_CAST(to_dtype, to, from_dtype, from)                                                 \
    IS_OWN(to_dtype, to, from_dtype, from)                                                         \
    ? (void)(cpu_maps.casts[to_dtype][from_dtype] = cast_##to##_##from) : (void)0;

// clang-format off
#define FROM_EACH(X, to_dtype, to)                                                                 \
    X(to_dtype, to, TN_BOOL, b8)                                                                   \
    X(to_dtype, to, TN_INT8, i8)     X(to_dtype, to, TN_UINT8, u8)                                 \
    X(to_dtype, to, TN_INT16, i16)   X(to_dtype, to, TN_UINT16, u16)                               \
    X(to_dtype, to, TN_INT32, i32)   X(to_dtype, to, TN_UINT32, u32)                               \
    X(to_dtype, to, TN_INT64, i64)   X(to_dtype, to, TN_UINT64, u64)                               \
    X(to_dtype, to, TN_FLOAT32, f32) X(to_dtype, to, TN_FLOAT64, f64)

/* All pairs of C's own types, and those that no third dtype can serve without rounding twice. */
#define EACH_CAST(X)                                                                               \
    FROM_EACH(X, TN_BOOL, b8)                                                                      \
    FROM_EACH(X, TN_INT8, i8)             FROM_EACH(X, TN_UINT8, u8)                               \
    FROM_EACH(X, TN_INT16, i16)           FROM_EACH(X, TN_UINT16, u16)                             \
    FROM_EACH(X, TN_INT32, i32)           FROM_EACH(X, TN_UINT32, u32)                             \
    FROM_EACH(X, TN_INT64, i64)           FROM_EACH(X, TN_UINT64, u64)                             \
    FROM_EACH(X, TN_FLOAT32, f32)         FROM_EACH(X, TN_FLOAT64, f64)                            \
    X(TN_FLOAT32, f32, TN_FLOAT16, f16)   X(TN_FLOAT16, f16, TN_FLOAT32, f32)                      \
    X(TN_FLOAT32, f32, TN_BFLOAT16, bf16) X(TN_BFLOAT16, bf16, TN_FLOAT32, f32)                    \
    X(TN_FLOAT16, f16, TN_FLOAT64, f64)   X(TN_BFLOAT16, bf16, TN_FLOAT64, f64)                    \
    X(TN_BFLOAT16, bf16, TN_INT32, i32)   X(TN_BFLOAT16, bf16, TN_UINT32, u32)                     \
    X(TN_BFLOAT16, bf16, TN_INT64, i64)   X(TN_BFLOAT16, bf16, TN_UINT64, u64)                     \
    X(TN_COMPLEX64, c64, TN_FLOAT32, f32) X(TN_COMPLEX128, c128, TN_FLOAT64, f64)                  \
    X(TN_FLOAT32, f32, TN_COMPLEX64, c64) X(TN_FLOAT64, f64, TN_COMPLEX128, c128)                  \
    X(TN_BOOL, b8, TN_COMPLEX64, c64)     X(TN_BOOL, b8, TN_COMPLEX128, c128)                      \
    X(TN_COMPLEX64, c64, TN_COMPLEX128, c128) X(TN_COMPLEX128, c128, TN_COMPLEX64, c64)
// clang-format on

EACH_CAST(DEFINE_CAST)

#if CPU_VECTOR_BYTES > 16
#define HALF_LANES 8
CORE_INLINE void widen_halves(float *out, const uint16_t *x) {
    _mm256_storeu_ps(out, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)x)));
}
CORE_INLINE void narrow_halves(uint16_t *out, const float *x) {
    _mm_storeu_si128((__m128i *)out,
                     _mm256_cvtps_ph(_mm256_loadu_ps(x), _MM_FROUND_TO_NEAREST_INT));
}
#elif defined(CPU_ISA_NEON)
#define HALF_LANES 4
CORE_INLINE void widen_halves(float *out, const uint16_t *x) {
    vst1q_f32(out, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(x))));
}
CORE_INLINE void narrow_halves(uint16_t *out, const float *x) {
    vst1_u16(out, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(x))));
}
#endif

#ifdef HALF_LANES
/* The processor's conversions give the same bits as the scalar ones that finish these loops. */
#define DEFINE_HALF_CAST(name, to, from, convert)                                                  \
    static void name(void *out, const void *a, const void *b, int64_t count,                       \
                     core_constant constant) {                                                     \
        int64_t i = 0;                                                                             \
        for (; i + 2 * HALF_LANES <= count; i += 2 * HALF_LANES) {                                 \
            convert((scalar_##to *)out + i, (const scalar_##from *)a + i);                         \
            convert((scalar_##to *)out + i + HALF_LANES,                                           \
                    (const scalar_##from *)a + i + HALF_LANES);                                    \
        }                                                                                          \
        if (i < count)                                                                             \
            cast_##to##_##from((scalar_##to *)out + i, (const scalar_##from *)a + i, b, count - i, \
                               constant);                                                          \
    }
DEFINE_HALF_CAST(widen_float16, f32, f16, widen_halves)
DEFINE_HALF_CAST(narrow_float16, f16, f32, narrow_halves)
#endif

#if defined(__x86_64__) && !defined(SIMD_AVX512)
/* These vector units convert no 64-bit integers. */
#define NARROW_CONVERSIONS

/* Each half becomes the last bits of a double, and the sum of the two is the only rounding. */
CORE_INLINE double join_halves(uint64_t x) {
    const double high = scalar_from_bits_f64(x >> 32 ^ scalar_bits_f64(0x1p84 + 0x1p63));
    const double low = scalar_from_bits_f64((x & UINT32_MAX) | scalar_bits_f64(0x1p52));
    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}
MAP_DEFINE_ELEMENT(element_joined, join_halves(MAP_AT(uint64_t, a)))

static void int64_to_float64(void *out, const void *a, const void *b, int64_t count,
                             core_constant constant) {
    map_run(element_joined, (map_sizes){.out = 8, .a = 8}, false, out, a, b, NULL, NULL, count,
            constant);
}

/* A block whose values all fit an int32 is converted as such. */
#define DEFINE_INT64_CAST(name, from)                                                              \
    static void name(void *out, const void *a, const void *b, int64_t count,                       \
                     core_constant constant) {                                                     \
        for (int64_t done = 0; done < count; done += MAP_STAGE) {                                  \
            const int length = (int)core_min(MAP_STAGE, count - done);                             \
            const scalar_##from *x = (const scalar_##from *)a + done;                              \
            int64_t *result = (int64_t *)out + done;                                               \
            __typeof__(scalar_bits_##from(0)) fitting = 0;                                         \
            for (int i = 0; i < length; i++) fitting += scalar_abs_##from(x[i]) < 0x1p31f;         \
            if (fitting < (unsigned)length)                                                        \
                cast_i64_##from(result, x, b, length, constant);                                   \
            else                                                                                   \
                for (int i = 0; i < length; i++) result[i] = (int32_t)x[i];                        \
        }                                                                                          \
    }
DEFINE_INT64_CAST(float32_to_int64, f32)
DEFINE_INT64_CAST(float64_to_int64, f64)
#endif

static void enter(void) {
    EACH_CAST(ENTER_CAST)
#ifdef NARROW_CONVERSIONS
    cpu_maps.casts[TN_FLOAT64][TN_INT64] = int64_to_float64;
    cpu_maps.casts[TN_INT64][TN_FLOAT32] = float32_to_int64;
    cpu_maps.casts[TN_INT64][TN_FLOAT64] = float64_to_int64;
#endif
#ifdef HALF_LANES
    cpu_maps.casts[TN_FLOAT32][TN_FLOAT16] = widen_float16;
    cpu_maps.casts[TN_FLOAT16][TN_FLOAT32] = narrow_float16;
#endif
}

const cpu_map_part CPU_ISA_NAME(cpu_map_casts) = {enter};
