/* Runs the passes, and writes the batches into a recording's image with their patches. */
#include "compile/fuse/fuse.h"

#include "compile/fuse/fuser.h"

#include <string.h>

/* Until the temporaries are placed, a patch for one has -1 less its source as its base. */
void compile_emit_address(compile_fuser *fuser, int32_t word, int32_t index) {
    const compile_access *access = &fuser->trace->accesses.items[index];
    const compile_source *source = &fuser->trace->sources.items[access->source];
    const uint64_t offset = (uint64_t)access->offset;
    fuser->image.items[word] =
        source->origin == COMPILE_HELD ? (uintptr_t)source->data + offset : 0;
    if (source->origin == COMPILE_HELD) return;
    const bool temporary = source->origin == COMPILE_TEMPORARY;
    compile_push(fuser->memory, fuser->patches,
                 (compile_patch){word, temporary ? -1 - access->source : source->argument, offset});
    compile_home *home = &fuser->homes[access->source];
    if (!home->first_item) home->first_item = fuser->items.count + 1;
    home->last_item = fuser->items.count;
}

void compile_emit_scalar(compile_fuser *fuser, int32_t word, int32_t index, int words) {
    const compile_scalar *scalar = &fuser->trace->scalars.items[index];
    memcpy(fuser->image.items + word, &scalar->value, (size_t)words * sizeof(uint64_t));
    for (int i = 0; scalar->base >= 0 && i < words; i++) {
        const int32_t base = fuser->trace->arguments.count + scalar->base + i;
        compile_push(fuser->memory, fuser->value_patches,
                     (compile_patch){word + i, base, fuser->image.items[word + i]});
    }
}

static int32_t word_of(int32_t start, const void *plan, const void *field) {
    return start + (int32_t)((const uint64_t *)field - (const uint64_t *)plan);
}

static int32_t emit_map(compile_fuser *fuser, const compile_step *step) {
    const compile_trace *trace = fuser->trace;
    plan_map plan = {.op = step->op, .dtype = step->dtype, .input_count = step->input_count};
    plan_space *space = &plan.space;
    const int64_t *shape = compile_shape_of(trace, step, &space->ndim);
    memcpy(space->shape, shape, (size_t)space->ndim * sizeof *shape);
    space->size = step->size;
    const compile_access *out = compile_output_of(trace, step);
    plan.out.dtype = out->dtype;
    compile_pattern_strides(trace, out->pattern, space->ndim, shape, plan.out.strides);
    for (int i = 0; i < step->input_count; i++) {
        const compile_input *given = &step->inputs[i];
        const compile_access *access =
            given->source == PLAN_MEMORY ? &trace->accesses.items[given->index] : NULL;
        plan_view *view = &plan.inputs[i].view;
        plan.inputs[i].source = given->source;
        view->dtype = access                        ? access->dtype
                      : given->source == PLAN_INDEX ? TN_INT64
                                                    : scalar_input_dtype(step->op, step->dtype, i);
        if (given->source != PLAN_CONSTANT)
            compile_pattern_strides(trace, access ? access->pattern : given->pattern, space->ndim,
                                    shape, view->strides);
    }
    const int32_t start = compile_append(fuser->memory, &fuser->image, &plan, sizeof plan);
    compile_emit_address(fuser, word_of(start, &plan, &plan.out.data),
                         (int32_t)(out - trace->accesses.items));
    for (int i = 0; i < step->input_count; i++) {
        if (step->inputs[i].source == PLAN_MEMORY)
            compile_emit_address(fuser, word_of(start, &plan, &plan.inputs[i].view.data),
                                 step->inputs[i].index);
        else
            compile_emit_scalar(fuser, word_of(start, &plan, &plan.inputs[i].value),
                                step->inputs[i].index,
                                plan.inputs[i].view.dtype == TN_COMPLEX128 ? 2 : 1);
    }
    return start;
}

static void emit_kept_plan(compile_fuser *fuser, const compile_step *step, compile_item *item) {
    const compile_trace *trace = fuser->trace;
    item->plan = compile_append(fuser->memory, &fuser->image, compile_plan_of(trace, step),
                                (size_t)step->plan_words * sizeof(uint64_t));
    for (int32_t i = step->first_access; i < step->first_access + step->access_count; i++)
        compile_emit_address(fuser, item->plan + trace->accesses.items[i].field, i);
    if (step->kind != PLAN_KIND_PIECES) return;
    plan_pieces *plan = (plan_pieces *)(fuser->image.items + item->plan);
    item->keeps_table = plan->prepared != NULL;
    plan->prepared = NULL;
}

static void emit_batch(compile_fuser *fuser, const compile_batch *batch) {
    int32_t number;
    const bool is_formula = compile_is_formula(fuser, batch, &number);
    if (number < 0) return;
    const compile_step *step = &fuser->trace->steps.items[number];
    compile_item item = {.kind = is_formula ? COMPILE_FORMULA : (int)step->kind,
                         .first_patch = fuser->patches.count,
                         .device = step->device};
    if (is_formula)
        item.plan = compile_emit_formula(fuser, batch);
    else if (step->kind == PLAN_KIND_MAP)
        item.plan = emit_map(fuser, step);
    else
        emit_kept_plan(fuser, step, &item);
    item.first_value_patch = fuser->patches.count;
    for (int32_t i = 0; i < fuser->value_patches.count; i++)
        compile_push(fuser->memory, fuser->patches, fuser->value_patches.items[i]);
    fuser->value_patches.count = 0;
    item.end_patch = fuser->patches.count;
    compile_push(fuser->memory, fuser->items, item);
}

#define KEPT(list)                                                                                 \
    compile_duplicate(&recording->memory, (list).items, (size_t)(list).count, sizeof *(list).items)

static void hand_over(compile_fuser *fuser) {
    compile_trace *trace = fuser->trace;
    tn_recording *recording = fuser->recording;
    for (int32_t i = 0; i < fuser->patches.count; i++) {
        compile_patch *patch = &fuser->patches.items[i];
        if (patch->base >= 0) continue;
        const compile_home *home = &fuser->homes[-1 - patch->base];
        *patch = (compile_patch){patch->word, home->base, patch->offset + (uint64_t)home->offset};
    }
    compile_conversion *conversions = KEPT(trace->conversions);
    compile_draw *draws = KEPT(trace->draws);
    for (int32_t i = 0; i < trace->conversions.count; i++)
        conversions[i].base += trace->arguments.count;
    for (int32_t i = 0; i < trace->draws.count; i++) draws[i].base += trace->arguments.count;
    recording->conversions = conversions;
    recording->conversion_count = trace->conversions.count;
    recording->draws = draws;
    recording->draw_count = trace->draws.count;
    recording->patches = KEPT(fuser->patches);
    recording->image = KEPT(fuser->image);
    recording->image_words = fuser->image.count;
    recording->items = KEPT(fuser->items);
    recording->item_count = fuser->items.count;
    for (int32_t i = 0; i < trace->steps.count; i++) {
        const compile_step *step = &trace->steps.items[i];
        const int64_t elements = core_on_host(step->device) ? step->size : INT32_MAX;
        recording->elements =
            core_min(recording->elements + core_min(elements, INT32_MAX), INT32_MAX);
    }
}

void compile_fuse(compile_trace *trace, tn_recording *recording, bool explains) {
    compile_fuser fuser = {.trace = trace, .memory = &trace->memory, .recording = recording};
    compile_rewrite(trace);
    compile_find_edges(&fuser);
    compile_find_groups(&fuser);
    compile_find_stores(&fuser);
    compile_find_batches(&fuser);
    fuser.homes = compile_allocate(fuser.memory, (size_t)trace->sources.count, sizeof *fuser.homes);
    for (int32_t i = 0; i < fuser.order.count; i++)
        emit_batch(&fuser, &fuser.batches.items[fuser.order.items[i]]);
    compile_place_temporaries(&fuser);
    hand_over(&fuser);
    if (explains) compile_explain(&fuser);
}
