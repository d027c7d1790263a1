/* One pass of a selection. A task takes a stretch of a row, and leaves its first `kept` records in
 * order. The first pass reads x, and each later one the records that the last has left. ORDER makes
 * the dtype's gpu_order of constants. */
#include "gpu/kernels/sort/records.h"

#include "gpu/kernels/sort/top_job.h"

/* No two of a row's records tie. */
FUNCTION int comes_first(record a, record b) {
    return precedes(a.key, b.key) | (!precedes(b.key, a.key) & (a.position < b.position));
}

/* It comes after all others. */
FUNCTION record no_record(void) {
#if KEY_BYTES == 16
    const record none = {{~(uint64_t)0, ~(uint64_t)0}, ~(index_type)0};
#else
    const record none = {~(sort_key)0, ~(index_type)0};
#endif
    return none;
}

typedef struct {
    index_type row, begin, first_result;
    uint32_t count;
} stretch;

FUNCTION stretch stretch_of(const gpu_top_job *job, index_type task) {
    const index_type row = task / (index_type)job->row_tasks,
                     part = task - row * (index_type)job->row_tasks;
    const stretch work = {row, part * TILE, row * (index_type)job->results + part * job->kept,
                          (uint32_t)LESSER((index_type)job->candidates - part * TILE, TILE)};
    return work;
}

FUNCTION void put_result(const gpu_top_job *job, GLOBAL const char *x, GLOBAL record *to,
                         GLOBAL char *values, GLOBAL int64_t *indices, const stretch *work,
                         uint32_t rank, record result) {
    put_record(&job->sort, x, to, values, indices, work->row * (index_type)job->sort.length,
               work->first_result + rank, result);
}

#define TOP_PARAMETERS                                                                             \
    POINTER_PARAMETER(x), POINTER_PARAMETER(from), POINTER_PARAMETER(to),                          \
        POINTER_PARAMETER(values), POINTER_PARAMETER(indices), VALUE_PARAMETER(gpu_top_job, job)

#if GROUP_SIZE == 1
/* A CPU keeps the best so far in order. Few records get in. */
KERNEL top(TOP_PARAMETERS) {
    const gpu_order order = ORDER(job.sort.order.descending);
    const index_type end = end_of_tasks(&job.sort.tasks);
    for (index_type task = first_task(&job.sort.tasks); task < end; task++) {
        const stretch work = stretch_of(&job, task);
        const index_type first = work.row * (index_type)job.candidates + work.begin;
        record best[GPU_MOST_KEPT];
        uint32_t held = 0;
        for (uint32_t i = 0; i < work.count; i++) {
            const record next =
                job.reads_x ? make_record(&order, POINTER(const char, x), first + i, work.begin + i)
                            : POINTER(const record, from)[first + i];
            if (held == job.kept && !comes_first(next, best[held - 1])) continue;
            held += held < job.kept;
            uint32_t place = held - 1;
            for (; place > 0 && comes_first(next, best[place - 1]); place--)
                best[place] = best[place - 1];
            best[place] = next;
        }
        for (uint32_t rank = 0; rank < held; rank++)
            put_result(&job, SORT_OUTPUTS, &work, rank, best[rank]);
    }
}
#else
/* The records are dealt to at least twice as many sets as are kept. The best of one of the sets has
 * just kept - 1 of the others' bests before it, so no record after it is wanted. That leaves at
 * most half the tile and usually little more than `kept`, which count those that precede them. */
#define ITEMS (TILE / GROUP_SIZE)

FUNCTION uint32_t rank_among(LOCAL const record *records, uint32_t count, record own) {
    uint32_t rank = 0;
    for (uint32_t i = 0; i < count; i++) rank += comes_first(records[i], own);
    return rank;
}

KERNEL top(TOP_PARAMETERS) {
    LOCAL_ARRAY record records[TILE / 2], bound[1];
    LOCAL_ARRAY uint32_t found[1];
    const gpu_order order = ORDER(job.sort.order.descending);
    const index_type end = end_of_tasks(&job.sort.tasks);
    for (index_type task = first_task(&job.sort.tasks); task < end; task++) {
        const stretch work = stretch_of(&job, task);
        const index_type first = work.row * (index_type)job.candidates + work.begin;
        record held[ITEMS], best = no_record();
        if (job.reads_x) {
#pragma unroll
            for (int k = 0; k < ITEMS; k++) {
                const uint32_t i = LESSER(k * GROUP_SIZE + LOCAL_ID, work.count - 1);
                held[k] = make_record(&order, POINTER(const char, x), first + i, work.begin + i);
            }
        } else {
#pragma unroll
            for (int k = 0; k < ITEMS; k++)
                held[k] = POINTER(const record,
                                  from)[first + LESSER(k * GROUP_SIZE + LOCAL_ID, work.count - 1)];
        }
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            if (k * GROUP_SIZE + LOCAL_ID < work.count && comes_first(held[k], best))
                best = held[k];
        }
        records[LOCAL_ID] = best;
        if (LOCAL_ID == 0) bound[0] = no_record(), found[0] = 0;
        BARRIER();
        if (LOCAL_ID < job.sets) {
            for (uint32_t lane = LOCAL_ID + job.sets; lane < GROUP_SIZE; lane += job.sets) {
                if (comes_first(records[lane], best)) best = records[lane];
            }
            records[LOCAL_ID] = best;
        }
        BARRIER();
        if (LOCAL_ID < LESSER(job.sets, work.count) &&
            rank_among(records, job.sets, best) == job.kept - 1)
            bound[0] = best;
        BARRIER();
        const record last = bound[0];
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            if (k * GROUP_SIZE + LOCAL_ID < work.count && !comes_first(last, held[k]))
                records[ATOMIC_ADD(found, 1u)] = held[k];
        }
        BARRIER();
        const uint32_t count = found[0];
        for (uint32_t i = LOCAL_ID; i < count; i += GROUP_SIZE) {
            const uint32_t rank = rank_among(records, count, records[i]);
            if (rank < job.kept) put_result(&job, SORT_OUTPUTS, &work, rank, records[i]);
        }
        BARRIER();
    }
}
#endif
