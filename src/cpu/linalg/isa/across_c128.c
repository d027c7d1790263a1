/* The routines for complex128, with vectors across a batch. */
#define LINALG_BITS 64
#define LINALG_COMPLEX 1
#define KERNEL cpu_linalg_across_c128
#include "cpu/linalg/isa/dialect.h"

#if LINALG_TUNED
#include "cpu/linalg/isa/across.inc"
#else
const cpu_linalg_kernel CPU_ISA_NAME(KERNEL) = {0};
#endif
