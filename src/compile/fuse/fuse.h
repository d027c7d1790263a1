/* From a trace to the plans of a recording, in passes that each take about linear time:
 *
 *   rewrite.c   lets steps write straight into a join, and turns chains of additions into folds
 *   depend.c    finds which access must follow which
 *   group.c     gathers connected steps over one index space into groups
 *   terms.c     writes a group as the terms of a formula, without the stores that nobody reads
 *   batch.c     gathers groups of the same terms into lists, and puts everything in order
 *   emit.c      writes the plans and their patches (formula.c), and places temporaries (arena.c)
 *   explain.c   says all that in words */
#ifndef TENON_COMPILE_FUSE_FUSE_H
#define TENON_COMPILE_FUSE_FUSE_H

#include "compile/trace.h"

/* The recording has been signed. */
void compile_fuse(compile_trace *trace, tn_recording *recording, bool explains);

#endif
