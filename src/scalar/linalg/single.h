/* Linear algebra on one small matrix, as text that compiles as C11, CUDA and OpenCL C 1.2.
 *
 * The text never branches on a matrix's values, but to skip work that would change nothing. So it
 * also runs with a matrix in each lane of a vector, and gives each the bits that it would get
 * alone. This file defines a real number for one matrix; cpu/linalg/isa/across.h defines the same
 * names for vectors. lines.inc comes next, and then the files of the routines that are wanted.
 *
 * A routine takes a workspace and its layout (plan/workspace.h), and returns whether it failed.
 * Before this file, the includer defines:
 *
 *   LINALG_BITS       32 or 64
 *   LINALG_COMPLEX    0 or 1
 *   LINALG_FUNCTION   what stands before a function
 *   LINALG_SPACE      the workspace's address space
 *   LINALG_STEP       the distance in memory between the workspace's numbers
 *   LINALG_UNROLL     what stands before each loop whose turns the layout decides
 *   LINALG_INDEXED    0 if no index may depend on a value, as for a workspace in registers */
#ifndef TENON_SCALAR_LINALG_SINGLE_H
#define TENON_SCALAR_LINALG_SINGLE_H

#include "scalar/linalg/format.h"

#ifndef LINALG_FUSES
#define LINALG_FUSES SCALAR_FUSES
#endif

typedef linalg_scalar linalg_real;
typedef linalg_scalar_word linalg_word; /* a real's bits */
typedef int linalg_mask;                /* a condition; masks combine with & and | */

#define LINALG_REAL(x) ((linalg_real)(x))
#define LINALG_NEVER 0

/* Both are false for a NaN. */
LINALG_FUNCTION linalg_mask linalg_less(linalg_real a, linalg_real b) { return a < b; }
LINALG_FUNCTION linalg_mask linalg_equal(linalg_real a, linalg_real b) { return a == b; }
LINALG_FUNCTION linalg_mask linalg_not(linalg_mask mask) { return !mask; }
/* Whether it holds for any of the matrices that are computed together. */
LINALG_FUNCTION int linalg_any(linalg_mask mask) { return mask; }

LINALG_FUNCTION linalg_real linalg_choose(linalg_mask mask, linalg_real a, linalg_real b) {
    return mask ? a : b;
}

/* Both give b if either is NaN. */
LINALG_FUNCTION linalg_real linalg_max(linalg_real a, linalg_real b) { return a > b ? a : b; }
LINALG_FUNCTION linalg_real linalg_min(linalg_real a, linalg_real b) { return a < b ? a : b; }

LINALG_FUNCTION linalg_real linalg_abs(linalg_real x) { return LINALG_MATH(fabs)(x); }
LINALG_FUNCTION linalg_real linalg_sqrt(linalg_real x) { return LINALG_MATH(sqrt)(x); }
LINALG_FUNCTION linalg_real linalg_log(linalg_real x) { return LINALG_MATH(log)(x); }

LINALG_FUNCTION linalg_real linalg_fma(linalg_real a, linalg_real b, linalg_real c) {
#if LINALG_FUSES
    return LINALG_MATH(fma)(a, b, c);
#else
    return a * b + c;
#endif
}

LINALG_FUNCTION linalg_word linalg_bits(linalg_real x) {
    linalg_pun pun;
    pun.value = x;
    return pun.bits;
}

LINALG_FUNCTION linalg_real linalg_from_bits(linalg_word bits) {
    linalg_pun pun;
    pun.bits = bits;
    return pun.value;
}

#include "scalar/linalg/number.h"

#endif
