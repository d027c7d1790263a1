/* Where a routine's matrices lie in its workspace. The host works this out (plan/workspace.h), and
 * the routines read it, on the host or in a kernel. */
#ifndef TENON_SCALAR_LINALG_LAYOUT_H
#define TENON_SCALAR_LINALG_LAYOUT_H

#include "scalar/types.h"

/* A kernel defines LINALG_WIDE for a workspace that 32 bits cannot span. */
#if SCALAR_HOST || defined(LINALG_WIDE)
typedef scalar_i64 linalg_int;
#else
typedef scalar_i32 linalg_int;
#endif

/* A line is a row or a column, whichever has its numbers next to each other, and a pitch is the
 * distance between lines. Offsets and pitches count numbers. Every member is a linalg_int, so that
 * a kernel's text can hold the whole as a list of constants. */
typedef struct {
    linalg_int m, n, k;
    linalg_int a, a_pitch, b, b_pitch, c, c_pitch; /* up to three matrices */
    linalg_int lists, list_pitch;                  /* and some lists, one to a line */
    linalg_int upper, unit, factored, vectors;     /* each 0 or 1 */
} linalg_layout;

#endif
