/* The routines for float64, with vectors across a batch. */
#define LINALG_BITS 64
#define LINALG_COMPLEX 0
#define KERNEL cpu_linalg_across_f64
#include "cpu/linalg/isa/across.inc"
