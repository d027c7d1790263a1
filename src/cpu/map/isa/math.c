/* Loops of the real elementary functions on SLEEF's vectors. They replace the plain loops, which
 * call libm, where the build has SLEEF and SLEEF has the instruction set.
 *
 * The functions are SLEEF's deterministic ones ("finz", "cinz"). Its others choose a method for the
 * whole vector, so that an element's result would depend on its neighbours. */
#include "cpu/map/table.h"
#include "cpu/simd/simd.h"
#include "scalar/scalar.h"

#if defined(TENON_SLEEF) && (defined(__x86_64__) || defined(CPU_ISA_NEON))
#include <sleef.h>

#if defined(SIMD_AVX512)
#define MATH_BYTES 64
#define SLEEF_f32(name, ulp) Sleef_finz_##name##f16_##ulp##avx512f
#define SLEEF_f64(name, ulp) Sleef_finz_##name##d8_##ulp##avx512f
#elif CPU_VECTOR_BYTES > 16
#define MATH_BYTES 32
#define SLEEF_f32(name, ulp) Sleef_finz_##name##f8_##ulp##avx2
#define SLEEF_f64(name, ulp) Sleef_finz_##name##d4_##ulp##avx2
#elif defined(CPU_ISA_NEON)
#define MATH_BYTES 16
#define SLEEF_f32(name, ulp) Sleef_finz_##name##f4_##ulp##advsimd
#define SLEEF_f64(name, ulp) Sleef_finz_##name##d2_##ulp##advsimd
#else
#define MATH_BYTES 16
#define SLEEF_f32(name, ulp) Sleef_cinz_##name##f4_##ulp##sse2
#define SLEEF_f64(name, ulp) Sleef_cinz_##name##d2_##ulp##sse2
#endif

#define SCALAR_S f32
#define MATH_DTYPE TN_FLOAT32
#define MATH_DIGITS 24
#define MATH_INTEGER int32_t
#define MATH_SLEEF SLEEF_f32
#define MATH_EXP_LIMIT 88.0f
#define MATH_ROOT_LIMIT 1e18f
#include "cpu/map/isa/math.inc"

#define SCALAR_S f64
#define MATH_DTYPE TN_FLOAT64
#define MATH_DIGITS 53
#define MATH_INTEGER int64_t
#define MATH_SLEEF SLEEF_f64
#define MATH_EXP_LIMIT 709.0
#define MATH_ROOT_LIMIT 1e153
#include "cpu/map/isa/math.inc"

static void enter(void) {
    enter_f32();
    enter_f64();
}
#else
static void enter(void) {}
#endif

const cpu_map_part CPU_ISA_NAME(cpu_map_math) = {enter};
