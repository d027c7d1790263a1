/* Making and freeing frames, with what the back ends prepare for their plans. */
#include "compile/replay/frame.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

/* Points a plan at what follows it in the frame's image, and has a formula prepared. */
static tn_status settle(const compile_item *item, void *start) {
    if (item->kind == PLAN_KIND_PIECES) {
        plan_pieces *plan = start;
        plan->table = (const plan_piece *)(plan + 1);
        plan->words = (const int64_t *)(plan->table + plan->count);
    } else if (item->kind == PLAN_KIND_TRANSFER) {
        plan_transfer *plan = start;
        plan->table = (const plan_piece *)(plan + 1);
    } else if (item->kind == PLAN_KIND_HOST) {
        compile_host_plan *host = start;
        host->plan.facts = host + 1;
    } else if (item->kind == COMPILE_FORMULA) {
        plan_formula *plan = start;
        plan->words = (const uint64_t *)(plan + 1);
        plan->values = (const scalar_value *)(plan->words + plan->count * plan->operand_count);
        void *prepared = NULL;
        if (item->device->backend->prepare_formula(item->device, plan, &prepared))
            return core_failed();
        plan->prepared = prepared;
    }
    return TN_OK;
}

compile_frame *compile_frame_new(const tn_recording *recording) {
    const size_t words = (size_t)recording->base_count + (size_t)recording->image_words,
                 places = 2 * (size_t)recording->region_count,
                 arrays = (size_t)recording->block_count + (size_t)recording->result_count;
    compile_frame *frame =
        calloc(1, sizeof *frame + words * sizeof(uint64_t) + places * sizeof(compile_place) +
                      arrays * sizeof(tn_array *));
    if (!frame) {
        core_fail(TN_ERROR_MEMORY, "call: out of host memory");
        return NULL;
    }
    frame->bases = (uint64_t *)(frame + 1);
    frame->image = frame->bases + recording->base_count;
    frame->places = (compile_place *)(frame->bases + words);
    frame->blocks = (tn_array **)(frame->places + places);
    frame->results = frame->blocks + recording->block_count;
    memcpy(frame->image, recording->image, (size_t)recording->image_words * sizeof(uint64_t));
    for (int32_t i = 0; i < recording->region_count; i++) frame->places[i].region = i;
    for (int32_t i = 0; i < recording->item_count; i++) {
        if (!settle(&recording->items[i], frame->image + recording->items[i].plan)) continue;
        compile_frame_free(recording, frame);
        return NULL;
    }
    return frame;
}

void compile_frame_free(const tn_recording *recording, compile_frame *frame) {
    for (int32_t i = 0; frame && i < recording->item_count; i++) {
        const compile_item *item = &recording->items[i];
        const void *plan = frame->image + item->plan;
        if (item->kind == COMPILE_FORMULA && ((const plan_formula *)plan)->prepared)
            item->device->backend->unprepare_formula(item->device,
                                                     ((const plan_formula *)plan)->prepared);
        if (item->kind == PLAN_KIND_PIECES && ((const plan_pieces *)plan)->prepared)
            item->device->backend->unprepare(item->device, ((const plan_pieces *)plan)->prepared);
    }
    free(frame);
}
