/* The routines for float64, with vectors along one matrix. */
#define LINALG_BITS 64
#define LINALG_COMPLEX 0
#define KERNEL cpu_linalg_along_f64
#include "cpu/linalg/isa/along.inc"
