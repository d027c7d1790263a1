/* Loops that replace plain ones where neither the compiler nor SLEEF comes close to what the
 * processor can do: clip, remainders, normal values and products and whole powers of complex
 * numbers. */
#include "cpu/map/isa/run.h"
#include "cpu/simd/shuffle.h"

#define SCALAR_S f32
#define TUNED_DTYPE TN_FLOAT32
#define TUNED_COMPLEX_S c64
#define TUNED_UNSIGNED uint32_t
#include "cpu/map/isa/tuned.inc"

#define SCALAR_S f64
#define TUNED_DTYPE TN_FLOAT64
#define TUNED_COMPLEX_S c128
#define TUNED_UNSIGNED uint64_t
#include "cpu/map/isa/tuned.inc"

static void enter(void) {
    enter_f32(TN_COMPLEX64);
    enter_f64(TN_COMPLEX128);
}

const cpu_map_part CPU_ISA_NAME(cpu_map_tuned) = {enter};
