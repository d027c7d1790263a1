/* Running a table of host pieces, of which some have data, against a whole on a GPU. */
#ifndef TENON_OPS_JOIN_PACKING_H
#define TENON_OPS_JOIN_PACKING_H

#include "plan/plan.h"

/* Whether the pieces are plain, and of one dtype that the GPU has. */
bool ops_can_pack(const plan_pieces *plan, const tn_device *device);
/* Only the pieces' own elements cross; the GPU interleaves, casts and pads. */
tn_status ops_run_packed(const char *function, const plan_pieces *plan, const tn_array *whole);

#endif
