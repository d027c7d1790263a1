/* One pass of a stable radix sort, which orders each row by one byte of its keys, in two launches.
 * A task is a part of a row. The first launch counts each part's digits. In the second, a task adds
 * up the counts to learn where its digits go, and sends its records there a tile at a time. On a
 * GPU a tile is first sorted in local memory, so that neighbouring lanes write neighbouring
 * records. */
#include "gpu/kernels/sort/records.h"

#define DIGITS GPU_RADIX_DIGITS
#define ITEMS (TILE / GROUP_SIZE)
/* A tile is sorted by half a digit at a time, for which a lane has a counter of each value. */
#define HALVES 16
/* Lanes take runs of records and of counters. Padding spreads those over the banks. */
#define RECORD_AT(i) ((i) + (i) / 8)
#define COUNTER_AT(i) ((i) + (i) / HALVES * 2)
/* The lanes' sums are added up in sets of this many. */
#define SET 16

FUNCTION uint32_t digit_of(sort_key key, uint32_t shift) {
    return (uint32_t)(key >> shift) % DIGITS;
}

typedef struct {
    uint32_t part, parts;
    index_type row_start, begin, end;
    GLOBAL index_type *counts; /* of the row: DIGITS for each part */
} row_part;

FUNCTION row_part part_of(const gpu_sort_job *job, GLOBAL index_type *counts, index_type task) {
    row_part work;
    work.parts = (uint32_t)job->row_tasks;
    work.part = (uint32_t)(task % work.parts);
    work.row_start = task / work.parts * (index_type)job->length;
    work.begin = work.part * (index_type)job->width;
    work.end = LESSER(work.begin + (index_type)job->width, (index_type)job->length);
    work.counts = counts + (int64_t)(task - work.part) * DIGITS;
    return work;
}

#if GROUP_SIZE == 1
/* A CPU needs no tiles: it keeps the next place of each digit. */
KERNEL radix(SORT_PARAMETERS) {
    const index_type last_task = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks); task < last_task; task++) {
        const row_part work = part_of(&job, POINTER(index_type, counts), task);
        index_type places[DIGITS], total = 0;
        for (uint32_t digit = 0; digit < DIGITS; digit++) {
            places[digit] = 0;
            for (uint32_t other = 0; !job.counting && other < work.parts; other++) {
                if (other == work.part) places[digit] = total;
                total += work.counts[other * DIGITS + digit];
            }
        }
        for (index_type column = work.begin; column < work.end; column++) {
            const index_type index = work.row_start + column;
            const record next = job.shift == 0
                                    ? make_record(&job.order, POINTER(const char, x), index, column)
                                    : POINTER(const record, from)[index];
            const index_type place = places[digit_of(next.key, job.shift)]++;
            if (!job.counting)
                put_record(&job, SORT_OUTPUTS, work.row_start, work.row_start + place, next);
        }
        for (uint32_t digit = 0; job.counting && digit < DIGITS; digit++)
            work.counts[work.part * DIGITS + digit] = places[digit];
    }
}
#else
/* Makes each counter the sum of those before it. */
FUNCTION void scan_counters(LOCAL uint16_t *counters, LOCAL uint16_t *sums) {
    LOCAL uint16_t *own = counters + COUNTER_AT(LOCAL_ID * HALVES), *set_sums = sums + GROUP_SIZE;
    uint32_t total = 0, before = 0;
#pragma unroll
    for (int k = 0; k < HALVES; k++) total += own[k];
    sums[LOCAL_ID] = (uint16_t)total;
    BARRIER();
    for (uint32_t lane = LOCAL_ID / SET * SET; lane < LOCAL_ID; lane++) before += sums[lane];
    if (LOCAL_ID % SET == SET - 1) set_sums[LOCAL_ID / SET] = (uint16_t)(before + total);
    BARRIER();
    for (uint32_t set = 0; set < LOCAL_ID / SET; set++) before += set_sums[set];
#pragma unroll
    for (int k = 0; k < HALVES; k++) {
        const uint32_t count = own[k];
        own[k] = (uint16_t)before;
        before += count;
    }
}

/* Sorts a tile stably by the four bits from `shift` on. */
FUNCTION void sort_by_half(LOCAL record *records, LOCAL uint16_t *counters, LOCAL uint16_t *sums,
                           uint32_t shift) {
    record held[ITEMS];
    uint32_t ranks[ITEMS];
#pragma unroll
    for (int value = 0; value < HALVES; value++)
        counters[COUNTER_AT(value * GROUP_SIZE + LOCAL_ID)] = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        held[k] = records[RECORD_AT(LOCAL_ID * ITEMS + k)];
        const uint32_t counter = digit_of(held[k].key, shift) % HALVES * GROUP_SIZE + LOCAL_ID;
        ranks[k] = counters[COUNTER_AT(counter)]++;
    }
    BARRIER();
    scan_counters(counters, sums);
    BARRIER();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const uint32_t counter = digit_of(held[k].key, shift) % HALVES * GROUP_SIZE + LOCAL_ID;
        const uint32_t place = counters[COUNTER_AT(counter)] + ranks[k];
        records[RECORD_AT(place)] = held[k];
    }
    BARRIER();
}

/* A lane's records of the tile that starts at `column`. Those past `end` come last in any sort. */
FUNCTION void load_tile(const gpu_sort_job *job, record *held, GLOBAL const char *x,
                        GLOBAL const record *from, index_type row_start, index_type column,
                        index_type end) {
    gpu_bits elements[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const index_type index = row_start + LESSER(column + k * GROUP_SIZE + LOCAL_ID, end - 1);
        if (job->shift == 0)
            elements[k] = load_bits(x + bytes_of(index, job->order.format), job->order.format);
        else
            held[k] = from[index];
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const index_type position = column + k * GROUP_SIZE + LOCAL_ID;
        if (job->shift == 0) {
            held[k].key = key_of(&job->order, elements[k]);
            held[k].position = position;
        }
        if (position >= end) held[k].key = ~(sort_key)0;
    }
}

/* Sets where in its row the part's first record with each digit goes. `counts` are the row's. */
FUNCTION void find_places(LOCAL index_type *places, GLOBAL const index_type *counts, uint32_t part,
                          uint32_t parts) {
    index_type earlier[DIGITS / GROUP_SIZE];
#pragma unroll
    for (int n = 0; n < DIGITS / GROUP_SIZE; n++) {
        const uint32_t digit = n * GROUP_SIZE + LOCAL_ID;
        index_type total = 0;
        for (uint32_t other = 0; other < part; other++) total += counts[other * DIGITS + digit];
        earlier[n] = total;
        for (uint32_t other = part; other < parts; other++) total += counts[other * DIGITS + digit];
        places[digit] = total;
    }
    BARRIER();
#pragma unroll
    for (int n = 0; n < DIGITS / GROUP_SIZE; n++) {
        for (uint32_t digit = 0; digit < n * GROUP_SIZE + LOCAL_ID; digit++)
            earlier[n] += places[digit];
    }
    BARRIER();
#pragma unroll
    for (int n = 0; n < DIGITS / GROUP_SIZE; n++) places[n * GROUP_SIZE + LOCAL_ID] = earlier[n];
}

KERNEL radix(SORT_PARAMETERS) {
    LOCAL_ARRAY record records[RECORD_AT(TILE)];
    LOCAL_ARRAY uint16_t counters[COUNTER_AT(HALVES * GROUP_SIZE)],
        sums[GROUP_SIZE + GROUP_SIZE / SET];
    LOCAL_ARRAY index_type places[DIGITS];
    LOCAL_ARRAY uint32_t tally[DIGITS]; /* a digit's count, or where its records start in a tile */
    const uint32_t shift = job.shift;
    const index_type last_task = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks); task < last_task; task++) {
        const row_part work = part_of(&job, POINTER(index_type, counts), task);
        for (uint32_t digit = LOCAL_ID; digit < DIGITS; digit += GROUP_SIZE) tally[digit] = 0;
        BARRIER();
        if (!job.counting) find_places(places, work.counts, work.part, work.parts);
        for (index_type column = work.begin; column < work.end; column += TILE) {
            const uint32_t count = (uint32_t)LESSER(work.end - column, TILE);
            record held[ITEMS];
            load_tile(&job, held, POINTER(const char, x), POINTER(const record, from),
                      work.row_start, column, work.end);
#pragma unroll
            for (int k = 0; k < ITEMS; k++) {
                const uint32_t i = k * GROUP_SIZE + LOCAL_ID;
                if (!job.counting)
                    records[RECORD_AT(i)] = held[k];
                else if (i < count)
                    ATOMIC_ADD(tally + digit_of(held[k].key, shift), 1u);
            }
            if (job.counting) continue;
            BARRIER();
#pragma unroll 1
            for (uint32_t bit = 0; bit < 8; bit += 4)
                sort_by_half(records, counters, sums, shift + bit);

            for (uint32_t i = LOCAL_ID; i < count; i += GROUP_SIZE) {
                const uint32_t digit = digit_of(records[RECORD_AT(i)].key, shift);
                if (i == 0 || digit_of(records[RECORD_AT(i - 1)].key, shift) != digit)
                    tally[digit] = i;
            }
            BARRIER();
            for (uint32_t i = LOCAL_ID; i < count; i += GROUP_SIZE) {
                const record result = records[RECORD_AT(i)];
                const uint32_t digit = digit_of(result.key, shift);
                put_record(&job, SORT_OUTPUTS, work.row_start,
                           work.row_start + places[digit] + i - tally[digit], result);
            }
            BARRIER();
            for (uint32_t i = LOCAL_ID; i < count; i += GROUP_SIZE) {
                const uint32_t digit = digit_of(records[RECORD_AT(i)].key, shift);
                if (i + 1 == count || digit_of(records[RECORD_AT(i + 1)].key, shift) != digit)
                    places[digit] += i + 1 - tally[digit];
            }
            BARRIER();
        }
        BARRIER();
        for (uint32_t digit = LOCAL_ID; job.counting && digit < DIGITS; digit += GROUP_SIZE)
            work.counts[work.part * DIGITS + digit] = tally[digit];
    }
}
#endif
