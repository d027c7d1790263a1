/* The routines for complex128, with vectors along one matrix. */
#define LINALG_BITS 64
#define LINALG_COMPLEX 1
#define KERNEL cpu_linalg_along_c128
#include "cpu/linalg/isa/along.inc"
