/* The routines for complex64, with vectors along one matrix. */
#define LINALG_BITS 32
#define LINALG_COMPLEX 1
#define KERNEL cpu_linalg_along_c64
#include "cpu/linalg/isa/along.inc"
