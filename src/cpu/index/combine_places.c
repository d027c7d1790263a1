/* What a scatter that combines learns from its indices. Nothing here costs more than the indices
 * do, however large the output is. */
#include "cpu/index/combine.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/reduce/slices.h"
#include "cpu/runtime/threads.h"

#include <string.h>

enum {
    /* Where places share counters, the mean load of one. Chance alone then crowds none. */
    SHARED_LOAD = 16,
    /* The pairs of neighbouring indices that are sampled, and how many make repeats frequent. */
    SAMPLES = 64,
    FREQUENT = SAMPLES / 4,
    /* A hash table starts within the first cache, and is rebuilt only a few times. */
    FIRST_ENTRIES = 2048,
    GROWTH = 8
};

/* Each part of the indices has counters of its own. Places share counters unless they are few. */
typedef struct {
    const plan_combine *plan;
    int64_t parts, size;
    uint8_t *counters;
} census;

CORE_INLINE void count_places(uint8_t *restrict counters, int64_t size, const int64_t *index,
                              const int64_t *end, int64_t extent, bool direct) {
    for (; index < end; index++) {
        const int64_t place = cpu_place_of(*index, extent);
        if (++counters[direct ? place : cpu_hash_below(place, size)] > CPU_PLAIN_TERMS) return;
    }
}

static void count_part(void *context, int64_t part, int worker) {
    (void)worker;
    const census *work = context;
    const int64_t count = work->plan->count, extent = work->plan->extent, size = work->size;
    const int64_t *index = (const int64_t *)work->plan->index;
    const int64_t *first = index + cpu_first_of_task(count, part, work->parts);
    const int64_t *end = index + cpu_first_of_task(count, part + 1, work->parts);
    uint8_t *counters = memset(work->counters + part * size, 0, (size_t)size);
    if (size >= extent)
        count_places(counters, size, first, end, extent, true);
    else
        count_places(counters, size, first, end, extent, false);
}

tn_status cpu_find_crowding(const plan_combine *plan, bool *crowded) {
    const int64_t size = core_round_up(
        plan->extent <= plan->count / 2 ? plan->extent : plan->count / SHARED_LOAD + 1,
        CORE_CACHE_LINE);
    const int threads = (int)core_min(cpu_threads_for(plan->count), SHARED_LOAD);
    census work = {plan, threads, size, core_allocate((size_t)(threads * size))};
    if (!work.counters) return core_failed();
    cpu_share(threads, threads, count_part, &work);
    uint8_t *totals = work.counters, most = 0;
    for (int64_t part = 1; part < threads; part++) {
        const uint8_t *counters = totals + part * size;
        for (int64_t i = 0; i < size; i++) {
            const uint8_t room = UINT8_MAX - totals[i];
            totals[i] += counters[i] < room ? counters[i] : room;
        }
    }
    for (int64_t i = 0; i < size; i++) most = totals[i] > most ? totals[i] : most;
    *crowded = most > CPU_PLAIN_TERMS;
    core_free(work.counters, (size_t)(threads * size));
    return TN_OK;
}

bool cpu_indices_repeat(const plan_combine *plan) {
    const int64_t *index = (const int64_t *)plan->index, step = (plan->count - 1) / SAMPLES;
    int repeats = 0;
    for (int64_t i = 0; step > 0 && i < SAMPLES; i++)
        repeats += index[i * step] == index[i * step + 1];
    return repeats >= FREQUENT;
}

/* An entry is 0, or 1 more than the number of a place. */
typedef struct {
    int64_t *entries, size;
    bool direct;
} place_table;

/* The entry that has a place, or should get it. */
CORE_INLINE int64_t *entry_of(place_table table, const int64_t *places, int64_t place) {
    if (table.direct) return table.entries + place;
    int64_t at = cpu_hash_below(place, table.size);
    while (table.entries[at] && places[table.entries[at] - 1] != place)
        at = at + 1 < table.size ? at + 1 : 0;
    return table.entries + at;
}

static void rebuild(place_table table, const int64_t *places, int64_t count) {
    memset(table.entries, 0, (size_t)table.size * sizeof *table.entries);
    for (int64_t i = 0; i < count; i++) *entry_of(table, places, places[i]) = i + 1;
}

/* A hash table grows when it is half full, so that a few places stay in the caches. */
tn_status cpu_number_places(const plan_combine *plan, cpu_places *result) {
    const int64_t *index = (const int64_t *)plan->index, count = plan->count, extent = plan->extent;
    const bool direct = extent / 2 <= count;
    const int64_t room = direct ? extent : 2 * count, most = core_min(count, extent);
    result->bytes = (size_t)(count + most + room) * sizeof(int64_t);
    int64_t *slots = result->slots = core_allocate(result->bytes);
    if (!slots) return core_failed();
    int64_t *places = result->places = slots + count, found = 0;
    place_table table = {places + most, direct ? room : core_min(room, FIRST_ENTRIES), direct};
    rebuild(table, places, 0);
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = cpu_place_of(index[i], extent);
        int64_t *entry = entry_of(table, places, place);
        if (!*entry) {
            places[found] = place;
            *entry = ++found;
        }
        slots[i] = *entry - 1;
        if (table.size < room && 2 * found > table.size) {
            table.size = core_min(room, GROWTH * table.size);
            rebuild(table, places, found);
        }
    }
    result->count = found;
    return TN_OK;
}
