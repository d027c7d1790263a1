/* Folds each column of each segment, and for a softmax goes through it again.
 *
 * The launch over all rows finishes the segments that are not cut, and leaves the states of the
 * others' parts. The next merges those. A softmax puts the result in place of the first, where a
 * third launch finds it.
 *
 * If GATHERED, a segment is the values for one place of out, and is combined with what is there. */
#include "gpu/kernels/segments/parts.h"

/* States are wide, and few lanes read them. */
#define STATE_BATCH (BATCH > 1 ? 4 : 1)

FUNCTION state fold_rows(const gpu_fold_job *fold, const column *from, const part *work,
                         seat mine) {
    state all = no_rows(fold);
    number excess[2] = {ZERO, ZERO};
#if METHOD == BY_MOMENTS
    number base = 0;
    if (work->begin < work->end) base = read_number(load_bits(from->first, FORMAT(0)), DTYPE(0));
#endif
#pragma unroll 1
    for (index_type row = work->begin + mine.along; row < work->end; row += BATCH * mine.lanes) {
        number values[BATCH];
        const int present = load_batch(fold, values, from, row, mine.lanes, work->end);
#if METHOD == BY_MOMENTS
#pragma unroll
        for (int n = 0; n < BATCH; n++) values[n] -= n < present ? base : 0;
#endif
        all = extend(fold, all, of_batch(fold, values, present, row, mine.lanes), excess);
    }
    return all;
}

FUNCTION state fold_states(const gpu_fold_job *fold, GLOBAL const state *states, index_type width,
                           index_type end, seat mine) {
    state all = no_rows(fold);
    number excess[2] = {ZERO, ZERO};
#pragma unroll 1
    for (index_type row = mine.along; row < end; row += STATE_BATCH * mine.lanes) {
        state batch[STATE_BATCH];
#pragma unroll
        for (int n = 0; n < STATE_BATCH; n++)
            batch[n] = states[LESSER(row + n * mine.lanes, end - 1) * width];
#pragma unroll
        for (int n = 0; n < STATE_BATCH; n++) {
            if (row + n * mine.lanes < end) all = extend(fold, all, batch[n], excess);
        }
    }
    return all;
}

#if METHOD == BY_EXPONENTIALS
/* A lane writes the rows that it has read, so out may be x. */
FUNCTION void normalize_rows(const gpu_segments_job *job, const column *from, const column *to,
                             const part *work, seat mine, state all) {
    const gpu_fold_job *fold = &job->fold;
    const number normalizer = normalizer_of(job, all.sum);
#pragma unroll 1
    for (index_type row = work->begin + mine.along; row < work->end; row += BATCH * mine.lanes) {
        number values[BATCH];
        const int present = load_batch(fold, values, from, row, mine.lanes, work->end);
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const number below = values[n] - all.top;
            const number result =
                job->gives == GPU_GIVE_SOFTMAX ? exp(below) * normalizer : below - normalizer;
            if (n < present)
                store_bits(element_of(to, row + n * mine.lanes, FORMAT(1)), FORMAT(1),
                           write_number(result, DTYPE(1)));
        }
    }
}
#endif

KERNEL segments_fold(SEGMENT_PARAMETERS) {
    LOCAL_ARRAY state shared[2 * GROUP_SIZE];
    const gpu_fold_job *fold = &job.fold;
    const index_type width = (index_type)job.width, end = end_of_tasks(&fold->tasks);
    const int normalizes = (METHOD == BY_EXPONENTIALS) & (job.gives != GPU_GIVE_FOLD);
    const int has_totals = normalizes & (job.input == GPU_CUT_ROWS);
    uint32_t turn = 0;
    for (index_type task = first_task(&fold->tasks); task < end; task++) {
        seat mine = seat_in(&job, task), merging = mine;
        const part work = part_of(&job, POINTER(const int64_t, offsets), mine, task);
        GLOBAL state *states = POINTER(state, states) + work.first_state;
        column from = COLUMN(x, 0, GATHERED ? 0 : work.start);
        if (GATHERED) from.order = POINTER(const int64_t, order) + work.start;

        state all = no_rows(fold), before;
        if (job.input == GPU_PART_STATES)
            all = fold_states(fold, states, width, work.end, mine);
        else if (!has_totals)
            all = fold_rows(fold, &from, &work, mine);
        else if (work.active)
            all = states[0];
        if (has_totals) merging.lanes = 1;
        all = merge_team(fold, merging, shared, &turn, all, &before);

        const int leads = work.active && mine.along == 0;
        if (work.is_cut && job.input != GPU_PART_STATES && !has_totals) {
            if (leads) states[work.ordinal * width] = all;
        } else if (normalizes && job.input == GPU_PART_STATES) {
            if (leads) states[0] = all;
#if METHOD == BY_EXPONENTIALS
        } else if (normalizes) {
            const column to = COLUMN(out, 1, work.start);
            normalize_rows(&job, &from, &to, &work, mine, all);
#endif
        } else if (leads && (!GATHERED || work.length > 0)) {
#if GATHERED
            const int64_t given = POINTER(const int64_t, index)[from.order[0]];
            const column to = COLUMN(out, 1, (index_type)(given < 0 ? given + job.extent : given));
            all = merge(fold, of_value(read_number(load_bits(to.first, FORMAT(1)), DTYPE(1)), 0),
                        all);
#else
            const column to = COLUMN(out, 1, work.segment);
#endif
            store_bits(to.first, FORMAT(1), result_of(&job, all, work.length));
        }
    }
}
