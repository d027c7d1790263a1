/* Running sums down each column of each segment. A team goes through its part in tiles, in which a
 * lane has BATCH consecutive rows.
 *
 * If segments are cut, fold.cl first leaves the sums of their parts. A launch of this kernel makes
 * those running sums, from which the later parts then start. */
#include "gpu/kernels/segments/parts.h"

/* Whether any lane of the group says yes. `votes` only grows, and `seen` is its last value. */
FUNCTION int any_lane(LOCAL uint32_t *votes, uint32_t *seen, int yes) {
#if GROUP_SIZE > 1
    BARRIER();
    if (yes) ATOMIC_ADD(votes, 1u);
    BARRIER();
    yes = *votes != *seen;
    *seen = *votes;
#endif
    return yes;
}

KERNEL segments_scan(SEGMENT_PARAMETERS) {
    LOCAL_ARRAY state shared[2 * GROUP_SIZE];
    LOCAL_ARRAY uint32_t votes[1];
    const gpu_fold_job *fold = &job.fold;
    const index_type width = (index_type)job.width, end = end_of_tasks(&fold->tasks);
    const int of_states = job.input == GPU_PART_STATES;
    uint32_t turn = 0, seen = 0;
    if (LOCAL_ID == 0) votes[0] = 0;
    for (index_type task = first_task(&fold->tasks); task < end; task++) {
        const seat mine = seat_in(&job, task);
        const part work = part_of(&job, POINTER(const int64_t, offsets), mine, task);
        GLOBAL state *states = POINTER(state, states) + work.first_state;
        const column from = COLUMN(x, 0, work.start), to = COLUMN(out, 1, work.start);
        number carry = PADDING, excess = ZERO;
        if (work.begin > 0) carry = states[(work.ordinal - 1) * width].value;

        /* The teams' parts differ in length, but all lanes must meet the barriers. */
        index_type tile = work.begin;
        do {
            const index_type first = tile + mine.along * BATCH;
            number values[BATCH];
            if (of_states) {
#pragma unroll
                for (int n = 0; n < BATCH; n++)
                    values[n] = first + n < work.end ? states[(first + n) * width].value : PADDING;
            } else {
                load_batch(fold, values, &from, first, 1, work.end);
            }
#pragma unroll
            for (int n = 1; n < BATCH; n++) values[n] = plus(values[n - 1], values[n]);
            state before;
            const state all =
                merge_team(fold, mine, shared, &turn, of_value(values[BATCH - 1], 0), &before);
#pragma unroll
            for (int n = 0; n < BATCH; n++) {
                if (first + n >= work.end) continue;
                const number sum = plus(carry, plus(before.value, values[n]));
                if (of_states)
                    states[(first + n) * width].value = sum;
                else
                    store_bits(element_of(&to, first + n, FORMAT(1)), FORMAT(1),
                               write_number(sum, DTYPE(1)));
            }
            carry = accumulate(carry, &excess, all.value);
            tile += BATCH * mine.lanes;
        } while (any_lane(votes, &seen, mine.along == 0 && tile < work.end));
    }
}
