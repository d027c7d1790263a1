/* Loops of the cheap operations on float16 and bfloat16, which widen, compute and round in
 * registers. They give the bits of the float32 loop between two casts, as every other operation on
 * these dtypes is done. */
#include "cpu/map/table.h"
#include "cpu/simd/lanes.h"

#if defined(SIMD_AVX512) || defined(SIMD_AVX2) || defined(CPU_ISA_NEON)
/* The elements of one vector of halves, in an order that only widening and narrowing know. */
typedef struct {
    simd_f32 first, second;
} widened;

CORE_INLINE widened widen_f16(simd_u16 x) {
#if defined(SIMD_AVX512)
    return (widened){_mm512_cvtph_ps(_mm512_castsi512_si256((__m512i)x)),
                     _mm512_cvtph_ps(_mm512_extracti64x4_epi64((__m512i)x, 1))};
#elif defined(SIMD_AVX2)
    return (widened){_mm256_cvtph_ps(_mm256_castsi256_si128((__m256i)x)),
                     _mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)x, 1))};
#else
    const float16x8_t halves = vreinterpretq_f16_u16(x);
    return (widened){vcvt_f32_f16(vget_low_f16(halves)), vcvt_high_f32_f16(halves)};
#endif
}

CORE_INLINE simd_u16 narrow_f16(simd_f32 first, simd_f32 second) {
#if defined(SIMD_AVX512)
    const __m256i low = _mm512_cvtps_ph(first, _MM_FROUND_TO_NEAREST_INT);
    const __m256i high = _mm512_cvtps_ph(second, _MM_FROUND_TO_NEAREST_INT);
    return (simd_u16)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif defined(SIMD_AVX2)
    return (simd_u16)_mm256_set_m128i(_mm256_cvtps_ph(second, _MM_FROUND_TO_NEAREST_INT),
                                      _mm256_cvtps_ph(first, _MM_FROUND_TO_NEAREST_INT));
#else
    return vreinterpretq_u16_f16(vcvt_high_f16_f32(vcvt_f16_f32(first), second));
#endif
}

/* The even elements and the odd ones, which takes no shuffle. */
CORE_INLINE widened widen_bf16(simd_u16 x) {
    return (widened){(simd_f32)((simd_u32)x << 16), (simd_f32)((simd_u32)x & 0xffff0000)};
}

/* scalar_from_f32_bf16, in the upper half of each lane. */
CORE_INLINE simd_u32 round_bf16(simd_f32 x) {
    const simd_u32 bits = (simd_u32)x;
    return lanes_select(x != x, bits | 0x400000, bits + 0x7fff + (bits >> 16 & 1));
}

CORE_INLINE simd_u16 narrow_bf16(simd_f32 first, simd_f32 second) {
    return (simd_u16)(round_bf16(first) >> 16 | (round_bf16(second) & 0xffff0000));
}

typedef simd_u16 half_function(simd_u16 a, simd_u16 b);

/* The last elements of any loop, as one whole vector. */
static CORE_NOINLINE void finish(uint16_t *out, const uint16_t *a, const uint16_t *b, int64_t count,
                                 core_map_loop *loop) {
    simd_u16 x = simd_load_part(simd_u16, a, count), y = simd_load_part(simd_u16, b, count);
    loop(&x, &x, &y, SIMD_LANES(uint16_t), CORE_NO_CONSTANT);
    simd_store_part(out, x, count);
}

CORE_INLINE void run(half_function *function, core_map_loop *loop, uint16_t *out, const uint16_t *a,
                     const uint16_t *b, int64_t count, core_constant constant) {
    enum { LANES = SIMD_LANES(uint16_t) };
    const int64_t a_step = constant & CORE_CONSTANT_A ? 0 : LANES;
    const int64_t b_step = constant & CORE_CONSTANT_B ? 0 : LANES;
    const simd_u16 copies[2] = {simd_splat(simd_u16, *a), simd_splat(simd_u16, *b)};
    if (!a_step) a = (const uint16_t *)&copies[0];
    if (!b_step) b = (const uint16_t *)&copies[1];
    for (; count >= LANES; count -= LANES, out += LANES, a += a_step, b += b_step)
        simd_store(out, function(simd_load(simd_u16, a), simd_load(simd_u16, b)));
    if (count > 0) finish(out, a, b, count, loop);
}

/* The enumerator, the name, the number of inputs, and the value of the vectors a and b. */
#define EACH_OPERATION(X)                                                                          \
    X(ADD, add, 2, a + b)                                                                          \
    X(SUBTRACT, subtract, 2, a - b)                                                                \
    X(MULTIPLY, multiply, 2, (a * b))                                                              \
    X(DIVIDE, divide, 2, a / b)                                                                    \
    X(MAXIMUM, maximum, 2, lanes_select(a != a, a, (simd_f32)lanes_greater(a, b)))                 \
    X(MINIMUM, minimum, 2, lanes_select(a != a, a, (simd_f32)lanes_lesser(a, b)))                  \
    X(NEGATIVE, negative, 1, -a)                                                                   \
    X(ABS, abs, 1, (simd_f32)((simd_u32)a & INT32_MAX))                                            \
    X(SQUARE, square, 1, (a * a))

/* Defines <name>_loop_<suffix>. */
#define DEFINE_LOOP(name, inputs, suffix)                                                          \
    CORE_INLINE simd_u16 name##_##suffix(simd_u16 a, simd_u16 b) {                                 \
        const widened x = widen_##suffix(a), y = widen_##suffix(b);                                \
        return narrow_##suffix(name##_value(x.first, y.first), name##_value(x.second, y.second));  \
    }                                                                                              \
    static void name##_loop_##suffix(void *out, const void *a, const void *b, int64_t count,       \
                                     core_constant constant) {                                     \
        run(name##_##suffix, name##_loop_##suffix, out, a, (inputs) == 2 ? b : a, count,           \
            (inputs) == 2 ? constant : CORE_NO_CONSTANT);                                          \
    }
#define DEFINE_OPERATION(id, name, inputs, value)                                                  \
    CORE_INLINE simd_f32 name##_value(simd_f32 a, simd_f32 b) {                                    \
        (void)b;                                                                                   \
        return value;                                                                              \
    }                                                                                              \
    DEFINE_LOOP(name, inputs, f16)                                                                 \
    DEFINE_LOOP(name, inputs, bf16)
EACH_OPERATION(DEFINE_OPERATION)

#define ENTER_OPERATION(id, name, inputs, value)                                                   \
    cpu_maps.binary[SCALAR_OP_##id][TN_FLOAT16] = name##_loop_f16;                                 \
    cpu_maps.binary[SCALAR_OP_##id][TN_BFLOAT16] = name##_loop_bf16;
static void enter(void) { EACH_OPERATION(ENTER_OPERATION) }
#else
static void enter(void) {}
#endif

const cpu_map_part CPU_ISA_NAME(cpu_map_halves) = {enter};
