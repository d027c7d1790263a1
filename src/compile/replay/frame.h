/* A frame: all that one call of a recording changes. A recording keeps a few, so a warm call makes
 * none, and what it patched, sorted or uploaded last time is still there. */
#ifndef TENON_COMPILE_REPLAY_FRAME_H
#define TENON_COMPILE_REPLAY_FRAME_H

#include "compile/replay/signature.h"

typedef struct compile_frame {
    uint64_t *bases, *image;
    compile_place *places;
    tn_array **blocks, **results;
    atomic_bool *taken; /* of the spare that it is, or NULL */
    bool placed;        /* the arguments' bases overlap as they must */
    bool patched;       /* the image's addresses are those of the bases */
} compile_frame;

/* NULL on failure. */
compile_frame *compile_frame_new(const tn_recording *recording);
/* NULL is fine. */
void compile_frame_free(const tn_recording *recording, compile_frame *frame);

/* A spare, or if all are taken a frame for this call alone. NULL on failure. */
static inline compile_frame *compile_frame_take(tn_recording *recording) {
    for (int i = 0; i < COMPILE_SPARE_FRAMES; i++) {
        atomic_bool *taken = &recording->spares[i].taken;
        if (atomic_exchange_explicit(taken, true, memory_order_acquire)) continue;
        compile_frame **frame = &recording->spares[i].frame;
        if (CORE_LIKELY(*frame)) return *frame;
        if ((*frame = compile_frame_new(recording))) {
            (*frame)->taken = taken;
            return *frame;
        }
        atomic_store_explicit(taken, false, memory_order_release);
        return NULL;
    }
    return compile_frame_new(recording);
}

static inline void compile_frame_give(const tn_recording *recording, compile_frame *frame) {
    if (CORE_LIKELY(frame->taken))
        atomic_store_explicit(frame->taken, false, memory_order_release);
    else
        compile_frame_free(recording, frame);
}

#endif
