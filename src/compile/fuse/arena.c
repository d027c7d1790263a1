/* Where the temporaries lie in a replay. One that a result lies in is an array of its own. The rest
 * of those that reach memory share one arena on each device, in which a place is used again, by the
 * pool's size classes, once its last plan has run. */
#include "compile/fuse/fuser.h"

#include "compile/replay/signature.h"
#include "core/header.h"

typedef struct {
    int64_t bytes;
    int32_t free[CORE_CLASS_COUNT]; /* 1 + the latest source of each class that has ended, or 0 */
    int32_t base;
} arena;

static tn_array *model_of(compile_fuser *fuser, const core_layout *layout, tn_device *device) {
    tn_array *model = core_header_new(layout, device, false);
    if (!model) longjmp(*fuser->memory->escape, 1);
    return model;
}

static int32_t add_block(compile_fuser *fuser, const core_layout *layout, tn_device *device) {
    tn_recording *recording = fuser->recording;
    tn_array *model = model_of(fuser, layout, device);
    recording->blocks[recording->block_count++] =
        (compile_block_plan){model, recording->base_count};
    return recording->base_count++;
}

static void fill_arenas(compile_fuser *fuser, arena *arenas) {
    const compile_trace *trace = fuser->trace;
    compile_home *homes = fuser->homes;
    /* Lists of sources, linked by 1 + a number: those that start and end at each item. */
    const size_t items = (size_t)fuser->items.count, sources = (size_t)trace->sources.count;
    int32_t *starts = compile_allocate(fuser->memory, 2 * (items + sources), sizeof *starts),
            *ends = starts + items, *next_start = ends + items, *next_end = next_start + sources;
    for (int32_t i = trace->sources.count - 1; i >= 0; i--) {
        if (!homes[i].first_item || compile_outlasts(&trace->sources.items[i])) continue;
        next_start[i] = starts[homes[i].first_item - 1];
        next_end[i] = ends[homes[i].last_item];
        starts[homes[i].first_item - 1] = ends[homes[i].last_item] = i + 1;
    }
    for (size_t item = 0; item < items; item++) {
        for (int32_t i = starts[item] - 1; i >= 0; i = next_start[i] - 1) {
            const compile_source *source = &trace->sources.items[i];
            arena *place = &arenas[compile_device_number(fuser->recording, source->device)];
            const unsigned size_class = core_class_of((size_t)source->high);
            const int32_t ended = place->free[size_class] - 1;
            homes[i].offset = ended < 0 ? place->bytes : homes[ended].offset;
            if (ended < 0) place->bytes += core_class_bytes(size_class);
            if (ended >= 0) place->free[size_class] = next_start[ended];
        }
        for (int32_t i = ends[item] - 1; i >= 0; i = next_end[i] - 1) {
            const compile_source *source = &trace->sources.items[i];
            int32_t *latest = &arenas[compile_device_number(fuser->recording, source->device)]
                                   .free[core_class_of((size_t)source->high)];
            next_start[i] = *latest;
            *latest = i + 1;
        }
    }
}

static void set_results(compile_fuser *fuser) {
    const compile_trace *trace = fuser->trace;
    tn_recording *recording = fuser->recording;
    const int32_t first_block = recording->base_count - recording->block_count;
    recording->results = compile_allocate(&recording->memory, (size_t)trace->results.count,
                                          sizeof *recording->results);
    for (int32_t i = 0; i < trace->results.count; i++) {
        const compile_returned *given = &trace->results.items[i];
        const compile_source *source = &trace->sources.items[given->source];
        compile_result result = {COMPILE_IN_BLOCK, fuser->homes[given->source].base - first_block,
                                 given->offset, NULL, false};
        if (source->origin == COMPILE_ARGUMENT)
            result.kind = COMPILE_IN_ARGUMENT, result.index = source->argument;
        if (source->origin == COMPILE_HELD) {
            result.kind = COMPILE_IS_HELD;
            result.model = tn_retain(given->array);
        } else if (given->array != source->array) {
            core_layout layout;
            core_layout_of(&layout, given->array);
            result.model = model_of(fuser, &layout, source->device);
            result.model->flags |= given->array->flags & CORE_UNWRITABLE;
        }
        recording->results[recording->result_count++] = result;
    }
    bool *wanted_later =
        compile_allocate(fuser->memory, (size_t)recording->block_count, sizeof *wanted_later);
    for (int32_t i = recording->result_count - 1; i >= 0; i--) {
        compile_result *result = &recording->results[i];
        if (result->kind != COMPILE_IN_BLOCK) continue;
        result->takes_block = !result->model && !wanted_later[result->index];
        wanted_later[result->index] = true;
    }
}

void compile_place_temporaries(compile_fuser *fuser) {
    const compile_trace *trace = fuser->trace;
    tn_recording *recording = fuser->recording;
    const size_t devices = (size_t)recording->devices.count;
    arena *arenas = compile_allocate(fuser->memory, devices, sizeof *arenas);
    fill_arenas(fuser, arenas);
    recording->base_count = trace->arguments.count + trace->scalar_bases;
    recording->blocks = compile_allocate(&recording->memory, devices + (size_t)trace->results.count,
                                         sizeof *recording->blocks);
    for (size_t i = 0; i < devices; i++) {
        fuser->arena_bytes += arenas[i].bytes;
        if (arenas[i].bytes > 0)
            arenas[i].base =
                add_block(fuser, &(core_layout){NULL, TN_UINT8, 1, {arenas[i].bytes}, {1}},
                          recording->devices.items[i]);
    }
    for (int32_t i = 0; i < trace->sources.count; i++) {
        const compile_source *source = &trace->sources.items[i];
        if (source->origin != COMPILE_TEMPORARY) continue;
        core_layout layout;
        if (source->is_result) core_layout_of(&layout, source->array);
        fuser->homes[i].base = source->is_result
                                   ? add_block(fuser, &layout, source->device)
                                   : arenas[compile_device_number(recording, source->device)].base;
    }
    set_results(fuser);
}
