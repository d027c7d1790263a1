/* The routines for complex128, with vectors across a batch. */
#define LINALG_BITS 64
#define LINALG_COMPLEX 1
#define KERNEL cpu_linalg_across_c128
#include "cpu/linalg/isa/across.inc"
