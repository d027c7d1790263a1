/* The routines for float32 matrices of a fixed size. */
#define LINALG_BITS 32
#define LINALG_COMPLEX 0
#define KERNELS cpu_linalg_fixed_f32
#include "cpu/linalg/isa/fixed.inc"
