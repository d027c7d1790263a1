/* A replay: check the arguments against the signature, make all new arrays, patch the plans and
 * run them. Nothing is written before the first plan runs. */
#include "compile/replay/frame.h"

#include "core/error.h"
#include "core/header.h"

#include <string.h>

/* Headers this far ahead are fetched while one is checked: about a miss to main memory. */
enum { LOOK_AHEAD = 16 };

static bool bind(const tn_recording *recording, compile_frame *frame, tn_array *const *arguments) {
    const int32_t count = recording->parameter_count;
    uint64_t *bases = frame->bases, moved = 0;
    int32_t bound = 0;
    for (; bound < count; bound++) {
        if (bound + LOOK_AHEAD < count) __builtin_prefetch(arguments[bound + LOOK_AHEAD]);
        const compile_parameter *parameter = &recording->parameters[bound];
        const tn_array *x = arguments[bound];
        if (CORE_UNLIKELY(!x || !compile_is_like(parameter, x))) break;
        const uint64_t address = (uintptr_t)x->data & parameter->address_mask;
        moved |= bases[bound] ^ address;
        bases[bound] = address;
    }
    if (moved) frame->placed = frame->patched = false;
    if (bound < count || (recording->guard_count && !compile_guards_hold(recording, arguments)))
        return false;
    if (!frame->placed)
        frame->placed = (!recording->tie_count && !recording->region_count) ||
                        compile_overlaps_alike(recording, bases, frame->places);
    return frame->placed;
}

static void convert_scalars(const tn_recording *recording, uint64_t *bases,
                            tn_array *const *arguments) {
    for (int32_t i = 0; i < recording->conversion_count; i++) {
        const compile_conversion *conversion = &recording->conversions[i];
        const tn_array *x = arguments[conversion->argument];
        scalar_value rounded = {0}, value = {0};
        if (x->dtype == TN_FLOAT64 && conversion->rounded == TN_FLOAT32) {
            value.f32 = (float)*(const double *)x->data;
        } else if (conversion->rounded == conversion->computed) {
            scalar_convert(&value, conversion->rounded, x->data, x->dtype);
        } else {
            scalar_convert(&rounded, conversion->rounded, x->data, x->dtype);
            scalar_convert(&value, conversion->computed, &rounded, conversion->rounded);
        }
        memcpy(bases + conversion->base, &value, sizeof value);
    }
}

static void release_all(tn_array **arrays, int32_t count) {
    for (int32_t i = 0; i < count; i++) tn_release(arrays[i]);
}

static tn_status make_blocks(const tn_recording *recording, compile_frame *frame) {
    for (int32_t i = 0; i < recording->block_count; i++) {
        const compile_block_plan *block = &recording->blocks[i];
        tn_array *x =
            block->model->likeness ? core_array_try_like(block->model, block->model->dtype) : NULL;
        if (!x) x = core_array_like("call", block->model);
        if (!x) {
            release_all(frame->blocks, i);
            return core_failed();
        }
        frame->blocks[i] = x;
        frame->patched &= frame->bases[block->base] == (uintptr_t)x->data;
        frame->bases[block->base] = (uintptr_t)x->data;
    }
    return TN_OK;
}

static tn_array *make_result(const compile_result *result, compile_frame *frame,
                             tn_array *const *arguments) {
    if (result->kind == COMPILE_IS_HELD) return tn_retain(result->model);
    tn_array *base =
        (result->kind == COMPILE_IN_ARGUMENT ? arguments : frame->blocks)[result->index];
    if (result->takes_block) frame->blocks[result->index] = NULL;
    if (!result->model) return result->takes_block ? base : tn_retain(base);
    core_layout layout;
    core_layout_of(&layout, result->model);
    layout.data = base->data + result->offset;
    tn_array *view = core_view(base, &layout);
    if (view) view->flags |= result->model->flags & CORE_UNWRITABLE;
    return view;
}

static void draw(const compile_draw *next, uint64_t *bases) {
    tn_rng *rng = (tn_rng *)(next->place + (next->argument < 0 ? 0 : bases[next->argument]));
    bases[next->base] = rng->counter;
    bases[next->base + 1] = rng->seed;
    rng->counter += next->count;
}

/* Returns whether a word before `limit` has changed. */
CORE_INLINE bool patch(const compile_patch *next, const compile_patch *end, compile_frame *frame,
                       int64_t limit) {
    const uint64_t *bases = frame->bases;
    uint64_t *image = frame->image;
    bool changed = false;
    for (; next < end; next++) {
        const uint64_t word = bases[next->base] + next->offset;
        changed |= (image[next->word] != word) & (next->word < limit);
        image[next->word] = word;
    }
    return changed;
}

static tn_status run_host(const compile_host_plan *host) {
    tn_array *arrays[PLAN_HOST_ARRAYS] = {NULL};
    tn_status status = TN_OK;
    for (int i = 0; i < PLAN_HOST_ARRAYS && host->devices[i] && !status; i++) {
        arrays[i] = core_header_new(&host->layouts[i], host->devices[i], false);
        if (arrays[i]) arrays[i]->flags |= host->flags[i];
        if (!arrays[i]) status = core_failed();
    }
    if (!status) status = host->plan.run(host->plan.facts, arrays);
    for (int i = 0; i < PLAN_HOST_ARRAYS && arrays[i]; i++) core_header_free(arrays[i]);
    return status;
}

/* `whole` is the one word of pieces that their table on the GPU does not depend on. */
static tn_status run_kept_table(const compile_item *item, const compile_patch *first,
                                const compile_patch *end, compile_frame *frame) {
    plan_pieces *plan = (plan_pieces *)(frame->image + item->plan);
    const core_backend *backend = item->device->backend;
    bool changed = false;
    for (const compile_patch *next = first; next < end; next++)
        changed |= patch(next, next + 1, frame, INT64_MAX) &&
                   (void *)(frame->image + next->word) != (void *)&plan->whole;
    if (changed && plan->prepared) {
        backend->unprepare(item->device, plan->prepared);
        plan->prepared = NULL;
    }
    void *prepared = plan->prepared;
    if (!prepared && backend->prepare(item->device, plan, &prepared)) return core_failed();
    plan->prepared = prepared;
    return backend->pieces(item->device, plan);
}

static tn_status run_item(const tn_recording *recording, const compile_item *item,
                          compile_frame *frame) {
    const compile_patch *first = recording->patches +
                                 (frame->patched ? item->first_value_patch : item->first_patch),
                        *end = recording->patches + item->end_patch;
    void *start = frame->image + item->plan;
    if (CORE_LIKELY(item->kind == COMPILE_FORMULA)) {
        plan_formula *plan = start;
        plan->words_changed |=
            patch(first, end, frame, (const uint64_t *)plan->values - frame->image);
        const tn_status status = item->device->backend->formula(item->device, plan);
        if (!status) plan->words_changed = false;
        return status;
    }
    if (item->keeps_table) return run_kept_table(item, first, end, frame);
    patch(first, end, frame, 0);
    return item->kind == PLAN_KIND_HOST ? run_host(start)
                                        : plan_execute(item->device, (plan_kind)item->kind, start);
}

/* The draws between two checks are all made before the plans between them. */
static tn_status run_items(const tn_recording *recording, compile_frame *frame) {
    int32_t drawn = 0, checks = 0;
    for (int32_t i = 0;; i++) {
        for (; drawn < recording->draw_count && recording->draws[drawn].checks <= checks; drawn++)
            draw(&recording->draws[drawn], frame->bases);
        if (i == recording->item_count) break;
        if (run_item(recording, &recording->items[i], frame)) return core_failed();
        checks += recording->items[i].kind == PLAN_KIND_HOST;
    }
    frame->patched = true;
    return TN_OK;
}

static tn_status run(const tn_recording *recording, compile_frame *frame, tn_array **results,
                     tn_array *const *arguments) {
    convert_scalars(recording, frame->bases, arguments);
    if (make_blocks(recording, frame)) return core_failed();
    int32_t made = 0;
    for (; made < recording->result_count; made++) {
        frame->results[made] = make_result(&recording->results[made], frame, arguments);
        if (!frame->results[made]) break;
    }
    const tn_status status =
        made < recording->result_count ? core_failed() : run_items(recording, frame);
    for (int32_t i = 0; i < recording->block_count; i++) {
        if (frame->blocks[i]) tn_release(frame->blocks[i]);
    }
    if (status) release_all(frame->results, made);
    for (int32_t i = 0; !status && i < made; i++) results[i] = frame->results[i];
    return status;
}

tn_status tn_replay(bool *suited, tn_array **results, tn_recording *recording, size_t count,
                    tn_array *const *arguments) {
    if (!recording) return core_fail_null("replay", "recording");
    if (!suited || (count > 0 && !arguments) || (recording->result_count > 0 && !results))
        return core_fail(TN_ERROR_VALUE, "replay: %s is NULL",
                         !suited                   ? "suited"
                         : count > 0 && !arguments ? "arguments"
                                                   : "results");
    if (core_recording())
        return core_fail(TN_ERROR_VALUE,
                         "replay: this thread is recording, and must run the body instead");
    *suited = false;
    if (recording->doubt || count != (size_t)recording->parameter_count ||
        (count > 0 && !(arguments[0] && compile_is_like(recording->parameters, arguments[0]))))
        return TN_OK;
    compile_frame *frame = compile_frame_take(recording);
    if (!frame) return core_failed();
    *suited = bind(recording, frame, arguments);
    const tn_status status = *suited ? run(recording, frame, results, arguments) : TN_OK;
    compile_frame_give(recording, frame);
    return status;
}
