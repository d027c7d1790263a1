/* Makes and checks signatures. Arrays whose ranges of addresses meet form a region, in which each
 * must keep its distance from the first; regions must stay apart. */
#include "compile/replay/signature.h"

#include "core/header.h"

#include <string.h>

static bool precedes(const compile_place *a, const compile_place *b) {
    return a->device != b->device ? a->device < b->device : a->low < b->low;
}

/* A merge sort, which needs no memory but `spare` and is linear on what is sorted already. */
static void sort_places(compile_place *places, compile_place *spare, int32_t count) {
    if (count < 2) return;
    const int32_t half = count / 2;
    sort_places(places, spare, half);
    sort_places(places + half, spare, count - half);
    if (!precedes(&places[half], &places[half - 1])) return;
    memcpy(spare, places, (size_t)half * sizeof *places);
    for (int32_t left = 0, right = half, to = 0; left < half; to++) {
        const bool takes_right = right < count && precedes(&places[right], &spare[left]);
        places[to] = takes_right ? places[right++] : spare[left++];
    }
}

static bool are_apart_in_order(const compile_place *places, int32_t count) {
    for (int32_t i = 1; i < count; i++) {
        const compile_place *a = &places[i - 1], *b = &places[i];
        if (a->device != b->device ? a->device > b->device : a->high > b->low) return false;
    }
    return true;
}

bool compile_overlaps_alike(const tn_recording *recording, const uint64_t *bases,
                            compile_place *places) {
    for (int32_t i = 0; i < recording->tie_count; i++) {
        const compile_tie *tie = &recording->ties[i];
        if (bases[tie->argument] - (tie->leader < 0 ? 0 : bases[tie->leader]) != tie->gap)
            return false;
    }
    const int32_t count = recording->region_count;
    for (int32_t i = 0; i < count; i++) {
        const compile_region *region = &recording->regions[places[i].region];
        const uint64_t base = region->argument < 0 ? 0 : bases[region->argument];
        places[i] = (compile_place){base + region->low, base + region->high, region->device,
                                    places[i].region};
    }
    if (are_apart_in_order(places, count)) return true;
    sort_places(places, places + count, count);
    return are_apart_in_order(places, count);
}

bool compile_guards_hold(const tn_recording *recording, tn_array *const *arguments) {
    for (int32_t i = 0; i < recording->guard_count; i++) {
        const compile_guard *guard = &recording->guards[i];
        const tn_array *x = arguments[guard->argument];
        const scalar_value *value = (const scalar_value *)x->data;
        if (guard->ties ? memcmp(value, &guard->bits, core_bytes(x)) != 0
            : x->dtype == TN_INT64 && value->i64 < 0 ? value->i64 < guard->range.min
                                                     : value->u64 > guard->range.max)
            return false;
    }
    return true;
}

int32_t compile_device_number(tn_recording *recording, tn_device *device) {
    for (int32_t i = 0; i < recording->devices.count; i++) {
        if (recording->devices.items[i] == device) return i;
    }
    compile_push(&recording->memory, recording->devices, device);
    core_device_retain(device);
    return recording->devices.count - 1;
}

/* Whether it matters where a source lies. */
static bool is_located(const compile_source *source) {
    if (source->origin == COMPILE_TEMPORARY || source->low == source->high) return false;
    return source->touched ||
           (source->origin == COMPILE_ARGUMENT && !(source->array->flags & CORE_WEAK));
}

static void set_parameters(const compile_trace *trace, tn_recording *recording) {
    const size_t count = (size_t)trace->arguments.count;
    size_t dim_count = 0;
    for (size_t i = 0; i < count; i++) {
        const tn_array *x = trace->sources.items[trace->arguments.items[i]].array;
        dim_count += x->likeness ? 0 : 2 * (size_t)x->ndim;
    }
    compile_parameter *parameters = compile_allocate(&recording->memory, count, sizeof *parameters);
    int64_t *dims = compile_allocate(&recording->memory, dim_count, sizeof *dims);
    for (size_t i = 0; i < count; i++) {
        const compile_source *source = &trace->sources.items[trace->arguments.items[i]];
        const tn_array *x = source->array;
        parameters[i] = (compile_parameter){x->likeness,
                                            is_located(source) ? UINT64_MAX : 0,
                                            x->device,
                                            dims,
                                            x->dtype,
                                            x->ndim,
                                            x->flags & COMPILE_FLAGS};
        for (int axis = 0; !x->likeness && axis < 2 * x->ndim; axis++) *dims++ = x->dims[axis];
    }
    recording->parameters = parameters;
    recording->parameter_count = (int32_t)count;
    recording->guards = compile_duplicate(&recording->memory, trace->guards.items,
                                          (size_t)trace->guards.count, sizeof(compile_guard));
    recording->guard_count = trace->guards.count;
}

/* `places` are sources that overlap in a chain. A held one leads if there is any, as it stays put.
 */
static compile_region settle_region(compile_trace *trace, const compile_place *places,
                                    int32_t count, uint64_t high, compile_tie *ties,
                                    int32_t *tie_count) {
    compile_source *sources = trace->sources.items;
    int32_t first = places[0].region;
    for (int32_t i = 0; i < count; i++) {
        if (sources[places[i].region].origin == COMPILE_HELD) first = places[i].region;
    }
    const int32_t leader = sources[first].origin == COMPILE_HELD ? -1 : sources[first].argument;
    const uint64_t start = (uintptr_t)sources[first].data, origin = leader < 0 ? 0 : start;
    for (int32_t i = 0; i < count; i++) {
        compile_source *source = &sources[places[i].region];
        source->home = first;
        source->home_offset = (int64_t)((uintptr_t)source->data - start);
        if (source->origin == COMPILE_ARGUMENT && source->argument != leader)
            ties[(*tie_count)++] =
                (compile_tie){source->argument, leader, (uintptr_t)source->data - origin};
    }
    return (compile_region){leader, places[0].device, places[0].low - origin, high - origin};
}

static void set_regions(compile_trace *trace, tn_recording *recording) {
    COMPILE_LIST(compile_place) found = {0};
    bool writes = false;
    for (int32_t i = 0; i < trace->sources.count; i++) {
        const compile_source *source = &trace->sources.items[i];
        const int32_t device = compile_device_number(recording, source->device);
        if (!is_located(source)) continue;
        const uint64_t start = (uintptr_t)source->data;
        writes |= source->written;
        compile_push(&trace->memory, found,
                     (compile_place){start + (uint64_t)source->low, start + (uint64_t)source->high,
                                     device, i});
    }
    const int32_t count = found.count;
    compile_place *places = found.items;
    sort_places(places, compile_allocate(&trace->memory, (size_t)count, sizeof *places), count);
    compile_region *regions = compile_allocate(&trace->memory, (size_t)count, sizeof *regions);
    compile_tie *ties = compile_allocate(&trace->memory, (size_t)count, sizeof *ties);
    int32_t region_count = 0, tie_count = 0;
    for (int32_t first = 0, end; first < count; first = end) {
        uint64_t high = places[first].high;
        for (end = first + 1;
             end < count && places[end].device == places[first].device && places[end].low < high;
             end++)
            high = places[end].high > high ? places[end].high : high;
        regions[region_count++] =
            settle_region(trace, places + first, end - first, high, ties, &tie_count);
    }
    /* Where nothing outside is written, arrays that come to overlap change no plan. */
    recording->region_count = writes && region_count > 1 ? region_count : 0;
    recording->regions = compile_duplicate(&recording->memory, regions,
                                           (size_t)recording->region_count, sizeof *regions);
    recording->ties = compile_duplicate(&recording->memory, ties, (size_t)tie_count, sizeof *ties);
    recording->tie_count = tie_count;
}

void compile_sign(compile_trace *trace, tn_recording *recording) {
    set_parameters(trace, recording);
    set_regions(trace, recording);
    for (int32_t i = 0; i < trace->sources.count; i++) {
        const compile_source *source = &trace->sources.items[i];
        if (source->origin != COMPILE_HELD || !source->touched) continue;
        compile_push(&recording->memory, recording->held, source->array);
        tn_retain(source->array);
    }
}
