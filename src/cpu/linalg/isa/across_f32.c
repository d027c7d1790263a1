/* The routines for float32, with vectors across a batch. */
#define LINALG_BITS 32
#define LINALG_COMPLEX 0
#define KERNEL cpu_linalg_across_f32
#include "cpu/linalg/isa/across.inc"
