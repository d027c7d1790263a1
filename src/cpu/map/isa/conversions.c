/* Casts between reals and integers that x86's conversions and saturating packs do in far fewer
 * steps than the compiler finds. Each stands in front of the loop of casts.c, which finishes it. */
#include "cpu/map/table.h"
#include "cpu/simd/lanes.h"

#include <math.h>

#if defined(SIMD_AVX512) || defined(SIMD_AVX2)
#ifdef SIMD_AVX512
#define X86(name) _mm512_##name
typedef __m512i integers;
#else
#define X86(name) _mm256_##name
typedef __m256i integers;
#endif

/* The processor gives the least integer for all that is out of range, and for NaN, which
 * alone fails the last comparison. */
CORE_INLINE simd_i32 i32_from_f32(const float *x) {
    const simd_f32 value = simd_load(simd_f32, x);
    return ((simd_i32)X86(cvttps_epi32)(value) ^ (value >= 0x1p31f)) & (value >= -INFINITY);
}

/* For a pack into an unsigned dtype, which turns the least integer into 0. */
CORE_INLINE integers capped(const float *x, float greatest) {
    return X86(cvttps_epi32)(lanes_lesser(simd_splat(simd_f32, greatest), simd_load(simd_f32, x)));
}

/* Packs work within groups of 16 bytes. This restores the order of `count` packed vectors. */
CORE_INLINE simd_u32 in_order(integers packed, unsigned count) {
    const unsigned words = 4 / count, each = LANES_WORDS / count;
    const simd_u32 places = lanes_places(), within = places % each;
    return lanes_shuffle((simd_u32)packed,
                         within / words * 4 + places / each * words + within % words);
}

CORE_INLINE simd_u32 u8_from_f32(const float *x) {
    const int64_t lanes = SIMD_LANES(float);
    const integers low = X86(packs_epi32)(capped(x, UINT8_MAX), capped(x + lanes, UINT8_MAX));
    const integers high =
        X86(packs_epi32)(capped(x + 2 * lanes, UINT8_MAX), capped(x + 3 * lanes, UINT8_MAX));
    return in_order(X86(packus_epi16)(low, high), 4);
}

CORE_INLINE simd_u32 u16_from_f32(const float *x) {
    return in_order(
        X86(packus_epi32)(capped(x, UINT16_MAX), capped(x + SIMD_LANES(float), UINT16_MAX)), 2);
}

CORE_INLINE simd_u32 i16_from_f32(const float *x) {
    return in_order(
        X86(packs_epi32)((integers)i32_from_f32(x), (integers)i32_from_f32(x + SIMD_LANES(float))),
        2);
}

/* Defines <name>_loop from <name>, which makes one vector of results. */
#define DEFINE_LOOP(name, to, from)                                                                \
    static core_map_loop *name##_general;                                                          \
    static void name##_loop(void *out, const void *a, const void *b, int64_t count,                \
                            core_constant constant) {                                              \
        int64_t i = 0;                                                                             \
        for (; i + SIMD_LANES(to) <= count; i += SIMD_LANES(to))                                   \
            simd_store((to *)out + i, name((const from *)a + i));                                  \
        if (i < count) name##_general((to *)out + i, (const from *)a + i, b, count - i, constant); \
    }
#define ENTER_LOOP(name, to, from)                                                                 \
    (name##_general = cpu_maps.casts[to][from], cpu_maps.casts[to][from] = name##_loop)

DEFINE_LOOP(i32_from_f32, int32_t, float)
DEFINE_LOOP(i16_from_f32, int16_t, float)
DEFINE_LOOP(u16_from_f32, uint16_t, float)
DEFINE_LOOP(u8_from_f32, uint8_t, float)

#ifdef SIMD_AVX2
CORE_INLINE __m128i four_i32(const double *x) {
    const simd_f64 value = simd_load(simd_f64, x);
    const simd_f64 number = (simd_f64)((simd_i64)value & (value >= -HUGE_VAL));
    return _mm256_cvttpd_epi32(lanes_lesser(simd_splat(simd_f64, (double)INT32_MAX), number));
}

CORE_INLINE __m256i i32_from_f64(const double *x) {
    return _mm256_set_m128i(four_i32(x + 4), four_i32(x));
}

/* AVX2 converts no 64-bit integers. Those under 2^51 in magnitude become doubles exactly, as the
 * last bits of a larger one, and are then rounded once. */
CORE_INLINE simd_f32 f32_from_i64(const int64_t *x) {
    const simd_f64 shifter = simd_splat(simd_f64, 0x1.8p52);
    const simd_u64 low = simd_load(simd_u64, x) + (simd_u64)shifter;
    const simd_u64 high = simd_load(simd_u64, x + 4) + (simd_u64)shifter;
    const simd_u64 changed = (low ^ (simd_u64)shifter) | (high ^ (simd_u64)shifter);
    if (CORE_LIKELY(_mm256_testz_si256((__m256i)changed, (__m256i)simd_splat(simd_f64, -INFINITY))))
        return _mm256_set_m128(_mm256_cvtpd_ps((simd_f64)high - shifter),
                               _mm256_cvtpd_ps((simd_f64)low - shifter));
    return (simd_f32){(float)x[0], (float)x[1], (float)x[2], (float)x[3],
                      (float)x[4], (float)x[5], (float)x[6], (float)x[7]};
}

DEFINE_LOOP(i32_from_f64, int32_t, double)
DEFINE_LOOP(f32_from_i64, float, int64_t)
#endif

static void enter(void) {
    ENTER_LOOP(i32_from_f32, TN_INT32, TN_FLOAT32);
    ENTER_LOOP(i16_from_f32, TN_INT16, TN_FLOAT32);
    ENTER_LOOP(u16_from_f32, TN_UINT16, TN_FLOAT32);
    ENTER_LOOP(u8_from_f32, TN_UINT8, TN_FLOAT32);
#ifdef SIMD_AVX2
    ENTER_LOOP(i32_from_f64, TN_INT32, TN_FLOAT64);
    ENTER_LOOP(f32_from_i64, TN_FLOAT32, TN_INT64);
#endif
}
#else
static void enter(void) {}
#endif

const cpu_map_part CPU_ISA_NAME(cpu_map_conversions) = {enter};
