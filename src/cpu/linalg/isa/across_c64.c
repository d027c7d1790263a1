/* The routines for complex64, with vectors across a batch. */
#define LINALG_BITS 32
#define LINALG_COMPLEX 1
#define KERNEL cpu_linalg_across_c64
#include "cpu/linalg/isa/across.inc"
