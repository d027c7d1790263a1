/* A signature: what the arguments of a replay must have in common with those of the recording. */
#ifndef TENON_COMPILE_REPLAY_SIGNATURE_H
#define TENON_COMPILE_REPLAY_SIGNATURE_H

#include "compile/trace.h"

/* Gives the recording its parameters, guards, regions and ties, and its references to held arrays
 * and devices. Gives the arguments and held arrays that overlap one home. */
void compile_sign(compile_trace *trace, tn_recording *recording);

/* The number of a device among the recording's, to which it is added if need be. */
int32_t compile_device_number(tn_recording *recording, tn_device *device);

/* x is not NULL. */
CORE_INLINE bool compile_is_like(const compile_parameter *parameter, const tn_array *x) {
    if (x->likeness != parameter->likeness ||
        (x->flags & (COMPILE_FLAGS | CORE_NONE)) != parameter->flags)
        return false;
    if (x->likeness) return true;
    if (x->device != parameter->device || x->dtype != parameter->dtype ||
        x->ndim != parameter->ndim)
        return false;
    bool same = true;
    for (int i = 0; i < 2 * x->ndim; i++) same &= x->dims[i] == parameter->dims[i];
    return same;
}

bool compile_guards_hold(const tn_recording *recording, tn_array *const *arguments);

/* A region at its place in one call. */
typedef struct {
    uint64_t low, high;
    int32_t device, region;
} compile_place;

/* Whether arguments at these addresses overlap just as the recording's did. `places` has two
 * entries for each region. Its first half names each region once, and is left in ascending order,
 * so that the next call need not sort if the arrays lie in the same order. */
bool compile_overlaps_alike(const tn_recording *recording, const uint64_t *bases,
                            compile_place *places);

#endif
