/* What a program can ask about a recording, and its end. */
#include "compile/recording.h"

#include "compile/replay/frame.h"
#include "core/error.h"
#include "core/header.h"

#include <stdio.h>
#include <stdlib.h>

int64_t tn_recording_fact(const tn_recording *recording, tn_fact fact) {
    if (!recording) {
        core_fail_null("recording_fact", "recording");
        return -1;
    }
    if (fact == TN_FACT_REPLAYS) return recording->doubt == COMPILE_SOUND;
    if (fact == TN_FACT_ELEMENTS) return recording->elements;
    /* A frame has a second image. */
    if (fact == TN_FACT_BYTES)
        return (int64_t)(recording->memory.bytes +
                         (size_t)recording->image_words * sizeof(uint64_t)) +
               recording->snapshot_bytes;
    core_fail(TN_ERROR_VALUE, "recording_fact: %d is not a fact", fact);
    return -1;
}

const char *tn_recording_text(const tn_recording *recording) {
    if (recording) return recording->text.items ? recording->text.items : "";
    core_fail_null("recording_text", "recording");
    return NULL;
}

void tn_recording_release(tn_recording *recording) {
    if (!recording) return;
    for (int i = 0; i < COMPILE_SPARE_FRAMES; i++)
        compile_frame_free(recording, recording->spares[i].frame);
    for (int32_t i = 0; i < recording->block_count; i++)
        core_header_free(recording->blocks[i].model);
    for (int32_t i = 0; i < recording->result_count; i++) {
        const compile_result *result = &recording->results[i];
        if (result->kind == COMPILE_IS_HELD)
            tn_release(result->model);
        else if (result->model)
            core_header_free(result->model);
    }
    for (int32_t i = 0; i < recording->held.count; i++) tn_release(recording->held.items[i]);
    for (int32_t i = 0; i < recording->devices.count; i++)
        core_device_release(recording->devices.items[i]);
    compile_memory_end(&recording->memory);
    free(recording);
}
