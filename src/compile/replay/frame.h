/* A frame: all that one call of a recording changes. A recording keeps a few, so a warm call makes
 * none, and what it patched, sorted or uploaded last time is still there. */
#ifndef TENON_COMPILE_REPLAY_FRAME_H
#define TENON_COMPILE_REPLAY_FRAME_H

#include "compile/replay/signature.h"

typedef struct compile_frame {
    uint64_t *bases, *image;
    compile_place *places;
    tn_array **blocks, **results;
    bool placed;  /* the arguments' bases overlap as they must */
    bool patched; /* the image's addresses are those of the bases */
} compile_frame;

/* NULL on failure. */
compile_frame *compile_frame_new(const tn_recording *recording);
/* NULL is fine. */
void compile_frame_free(const tn_recording *recording, compile_frame *frame);

static inline compile_frame *compile_frame_take(tn_recording *recording) {
    for (int i = 0; i < COMPILE_SPARE_FRAMES; i++) {
        compile_frame *frame =
            atomic_exchange_explicit(&recording->spares[i], NULL, memory_order_acquire);
        if (CORE_LIKELY(frame)) return frame;
    }
    return compile_frame_new(recording);
}

static inline void compile_frame_give(tn_recording *recording, compile_frame *frame) {
    for (int i = 0; i < COMPILE_SPARE_FRAMES && frame; i++)
        frame = atomic_exchange_explicit(&recording->spares[i], frame, memory_order_acq_rel);
    if (CORE_UNLIKELY(frame)) compile_frame_free(recording, frame);
}

#endif
