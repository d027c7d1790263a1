/* The routines for float32, with vectors along one matrix. */
#define LINALG_BITS 32
#define LINALG_COMPLEX 0
#define KERNEL cpu_linalg_along_f32
#include "cpu/linalg/isa/along.inc"
