/* The routines for float64 matrices of a fixed size. */
#define LINALG_BITS 64
#define LINALG_COMPLEX 0
#define KERNELS cpu_linalg_fixed_f64
#include "cpu/linalg/isa/fixed.inc"
