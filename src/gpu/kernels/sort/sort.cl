/* One pass of a stable merge sort of keys and their positions. A task makes up to TILE records of
 * the pass's output, in local memory. Each lane makes ITEMS consecutive ones, and finds where they
 * come from by a search along the merge path. */
#include "gpu/kernels/sort/records.h"

#define ITEMS (TILE / GROUP_SIZE)
/* The lanes that share a search of global memory. More would read more than the tile itself. */
#define PROBES (GROUP_SIZE >= 64 ? 32 : GROUP_SIZE > 1 ? GROUP_SIZE / 2 : 1)

/* How many of the first `count` records of the merge of a and b come from a, which wins ties. */
FUNCTION uint32_t split_local(LOCAL const record *a, uint32_t a_count, LOCAL const record *b,
                              uint32_t b_count, uint32_t count) {
    uint32_t low = count > b_count ? count - b_count : 0, high = LESSER(count, a_count);
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (precedes(b[count - 1 - middle].key, a[middle].key))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The same for two counts at once, where b follows a in global memory. In each round the lanes try
 * PROBES places for each, and count in `passed` those that lie before the answer. */
FUNCTION void split_global(index_type *splits, LOCAL uint32_t *passed, GLOBAL const record *a,
                           index_type a_count, index_type b_count, index_type first,
                           uint32_t more) {
    index_type low[2], high[2];
    uint32_t seen[2] = {0, 0};
#pragma unroll
    for (int n = 0; n < 2; n++) {
        low[n] = first + n * more > b_count ? first + n * more - b_count : 0;
        high[n] = LESSER(first + n * more, a_count);
        if (LOCAL_ID == 0) passed[n] = 0;
    }
    for (index_type reach = LESSER(a_count, b_count); reach > 0;) {
        reach /= PROBES + 1;
        const index_type step = reach + 1;
        BARRIER();
        for (uint32_t probe = LOCAL_ID; probe < 2 * PROBES; probe += GROUP_SIZE) {
            const uint32_t n = probe / PROBES;
            const index_type at = (n ? low[1] : low[0]) + probe % PROBES * step + reach;
            if (at < (n ? high[1] : high[0]) &&
                !precedes(a[a_count + (first + n * more - 1 - at)].key, a[at].key))
                ATOMIC_ADD(passed + n, 1u);
        }
        BARRIER();
#pragma unroll
        for (int n = 0; n < 2; n++) {
            low[n] += (passed[n] - seen[n]) * step;
            high[n] = LESSER(high[n], low[n] + reach);
            seen[n] = passed[n];
        }
    }
    splits[0] = low[0];
    splits[1] = low[1];
}

/* Merges neighbouring runs of `width` within each row of `length`. A row of one pair may have a
 * second run of any length, which `pair` then includes. */
FUNCTION void merge_runs(LOCAL record *to, LOCAL const record *from, uint32_t count,
                         uint32_t length, uint32_t width, uint32_t pair) {
    uint32_t at = LOCAL_ID * ITEMS;
    const uint32_t stop = LESSER(at + ITEMS, count);
    if (at >= stop) return;
    uint32_t row_end = at - at % length + length, begin = at - at % length % pair;
    while (at < stop) {
        const uint32_t middle = LESSER(begin + width, row_end), end = LESSER(begin + pair, row_end);
        uint32_t a = begin + split_local(from + begin, middle - begin, from + middle, end - middle,
                                         at - begin);
        uint32_t b = middle + (at - a);
        for (; at < LESSER(end, stop); at++) {
            const int second = a == middle || (b < end && precedes(from[b].key, from[a].key));
            to[at] = from[second ? b : a];
            b += second;
            a += !second;
        }
        begin = end;
        if (end == row_end) row_end += length;
    }
}

KERNEL sort(SORT_PARAMETERS) {
    LOCAL_ARRAY record records[2 * TILE];
    LOCAL_ARRAY uint32_t passed[2];
    const index_type length = (index_type)job.length, width = (index_type)job.width;
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks); task < end; task++) {
        const index_type row = task / (index_type)job.row_tasks * (index_type)job.tile_rows;
        const index_type column = task % (index_type)job.row_tasks * TILE;
        const index_type first = row * length + column;
        const uint32_t row_count = (uint32_t)LESSER(length - column, TILE);
        const uint32_t count =
            row_count * (uint32_t)LESSER((index_type)job.rows - row, (index_type)job.tile_rows);

        /* A later pass takes a stretch from each of two runs. */
        const index_type begin = width ? column & ~(2 * width - 1) : 0;
        const index_type a_count = LESSER(width, length - begin);
        const index_type b_count = LESSER(width, length - begin - a_count);
        GLOBAL const record *a = POINTER(const record, from) + (width ? row * length + begin : 0);
        index_type splits[2];
        split_global(splits, passed, a, a_count, b_count, column - begin, count);
        BARRIER();
        const uint32_t taken = (uint32_t)(splits[1] - splits[0]);
        for (uint32_t i = LOCAL_ID; i < count; i += GROUP_SIZE) {
            if (width) {
                records[i] =
                    a[i < taken ? splits[0] + i : a_count + (column - begin) + i - splits[1]];
            } else {
                records[i] = make_record(&job.order, POINTER(const char, x), first + i,
                                         column + i % row_count);
            }
        }
        BARRIER();

        uint32_t side = 0;
        for (uint32_t pair = width ? TILE : 2; pair < (width ? TILE + 1 : 2 * row_count);
             pair *= 2) {
            merge_runs(records + (side ^ TILE), records + side, count, row_count,
                       width ? taken : pair / 2, pair);
            side ^= TILE;
            BARRIER();
        }

        for (uint32_t i = LOCAL_ID; i < count; i += GROUP_SIZE) {
            put_record(&job, SORT_OUTPUTS, job.values ? (row + i / row_count) * length : 0,
                       first + i, records[side + i]);
        }
    }
}
