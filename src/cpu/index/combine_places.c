/* What a scatter that combines learns from its indices. Nothing here costs more than the indices
 * do, however large the output is. */
#include "cpu/index/combine.h"

#include "core/error.h"
#include "core/pool.h"

#include <string.h>

enum {
    /* Where places share counters, the mean load of one. Chance alone then crowds none. */
    SHARED_LOAD = 16,
    /* The pairs of neighbouring indices that are sampled, and how many make repeats frequent. */
    SAMPLES = 64,
    FREQUENT = SAMPLES / 4,
    /* A table with an entry for each place is quicker than hashing, up to this many for an index.
     */
    DIRECT_ENTRIES = 4
};

tn_status cpu_find_crowding(const plan_combine *plan, bool *crowded) {
    const int64_t *index = (const int64_t *)plan->index, count = plan->count, extent = plan->extent;
    const bool direct = extent <= count;
    const int64_t size = direct ? extent : core_divide_up(count, SHARED_LOAD);
    uint8_t *counters = core_allocate((size_t)size);
    if (!counters) return core_failed();
    memset(counters, 0, (size_t)size);
    int64_t i = 0;
    for (; i < count; i++) {
        const int64_t place = cpu_place_of(index[i], extent);
        if (++counters[direct ? place : cpu_hash_below(place, size)] > CPU_PLAIN_TERMS) break;
    }
    *crowded = i < count;
    core_free(counters, (size_t)size);
    return TN_OK;
}

bool cpu_indices_repeat(const plan_combine *plan) {
    const int64_t *index = (const int64_t *)plan->index, step = (plan->count - 1) / SAMPLES;
    int repeats = 0;
    for (int64_t i = 0; step > 0 && i < SAMPLES; i++)
        repeats += index[i * step] == index[i * step + 1];
    return repeats >= FREQUENT;
}

/* An entry of the table is 0, or 1 more than the number of a place. It is at most half full. */
tn_status cpu_number_places(const plan_combine *plan, cpu_places *result) {
    const int64_t *index = (const int64_t *)plan->index, count = plan->count, extent = plan->extent;
    const bool direct = extent / DIRECT_ENTRIES <= count;
    const int64_t size = direct ? extent : 2 * count, most = core_min(count, extent);
    result->bytes = (size_t)(count + most + size) * sizeof(int64_t);
    int64_t *slots = result->slots = core_allocate(result->bytes);
    if (!slots) return core_failed();
    int64_t *places = result->places = slots + count, *table = places + most, found = 0;
    memset(table, 0, (size_t)size * sizeof *table);
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = cpu_place_of(index[i], extent);
        int64_t at = direct ? place : cpu_hash_below(place, size);
        while (!direct && table[at] && places[table[at] - 1] != place)
            at = at + 1 < size ? at + 1 : 0;
        if (!table[at]) {
            places[found] = place;
            table[at] = ++found;
        }
        slots[i] = table[at] - 1;
    }
    result->count = found;
    return TN_OK;
}
