/* The kernels of Fourier transforms in double precision. */
#include "cpu/fft/kernels.h"
#include "cpu/simd/shuffle.h"

typedef double real;
typedef simd_f64 vector;
typedef simd_i64 indices;
#define EACH_PAIR SIMD_PAIRS_64
#define TABLE CPU_ISA_NAME(cpu_fft_f64)

#include "cpu/fft/isa/type.inc"
