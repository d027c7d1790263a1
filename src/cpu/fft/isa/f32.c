/* The kernels of Fourier transforms in single precision. */
#include "cpu/fft/kernels.h"
#include "cpu/simd/shuffle.h"

typedef float real;
typedef simd_f32 vector;
typedef simd_i32 indices;
#define EACH_PAIR SIMD_PAIRS_32
#define TABLE CPU_ISA_NAME(cpu_fft_f32)

#include "cpu/fft/isa/type.inc"
