/* One pass of a stable merge sort of keys and their positions. A task makes up to TILE records of
 * the pass's output, in local memory. Each lane makes ITEMS consecutive ones, and finds where they
 * come from by a search along the merge path. */
#include "gpu/kernels/order.h"

#define ITEMS (TILE / GROUP_SIZE)

typedef struct {
    sort_key key;
    index_type position;
} record;

/* How many of the first `count` records of the merge of a and b come from a, which wins ties. */
#define DEFINE_SPLIT(name, memory, type)                                                           \
    FUNCTION type name(memory const record *a, type a_count, memory const record *b, type b_count, \
                       type count) {                                                               \
        type low = count > b_count ? count - b_count : 0, high = LESSER(count, a_count);           \
        while (low < high) {                                                                       \
            const type middle = (low + high) / 2;                                                  \
            if (precedes(b[count - 1 - middle].key, a[middle].key))                                \
                high = middle;                                                                     \
            else                                                                                   \
                low = middle + 1;                                                                  \
        }                                                                                          \
        return low;                                                                                \
    }
DEFINE_SPLIT(split_local, LOCAL, uint32_t)
DEFINE_SPLIT(split_global, GLOBAL, index_type)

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

KERNEL sort(POINTER_PARAMETER(x), POINTER_PARAMETER(from), POINTER_PARAMETER(to),
            POINTER_PARAMETER(values), POINTER_PARAMETER(indices),
            VALUE_PARAMETER(gpu_sort_job, job)) {
    LOCAL_ARRAY record records[2 * TILE];
    LOCAL_ARRAY index_type splits[2];
    const index_type length = (index_type)job.length, width = (index_type)job.width;
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks); task < end; task++) {
        const index_type row = task / (index_type)job.row_tiles * (index_type)job.tile_rows;
        const index_type column = task % (index_type)job.row_tiles * TILE;
        const index_type first = row * length + column;
        const uint32_t row_count = (uint32_t)LESSER(length - column, TILE);
        const uint32_t count =
            row_count * (uint32_t)LESSER((index_type)job.rows - row, (index_type)job.tile_rows);

        /* A later pass takes a stretch from each of two runs. */
        const index_type begin = width ? column & ~(2 * width - 1) : 0;
        const index_type a_count = LESSER(width, length - begin);
        const index_type b_count = LESSER(width, length - begin - a_count);
        GLOBAL const record *a = POINTER(const record, from) + (width ? row * length + begin : 0);
        for (uint32_t i = LOCAL_ID; i < 2; i += GROUP_SIZE) {
            splits[i] =
                width ? split_global(a, a_count, a + a_count, b_count, column - begin + i * count)
                      : 0;
        }
        BARRIER();
        const uint32_t taken = (uint32_t)(splits[1] - splits[0]);
        for (uint32_t i = LOCAL_ID; i < count; i += GROUP_SIZE) {
            if (width) {
                records[i] =
                    a[i < taken ? splits[0] + i : a_count + (column - begin) + i - splits[1]];
            } else {
                records[i].key = key_at(&job.order, POINTER(const char, x), first + i);
                records[i].position = column + i % row_count;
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
            const record result = records[side + i];
            const uint32_t format = job.order.format;
            if (job.indices) POINTER(int64_t, indices)[first + i] = result.position;
            if (job.values) {
                const index_type source = (row + i / row_count) * length + result.position;
                store_bits(POINTER(char, values) + bytes_of(first + i, format), format,
                           load_bits(POINTER(const char, x) + bytes_of(source, format), format));
            }
            if (!job.indices && !job.values) POINTER(record, to)[first + i] = result;
        }
    }
}
