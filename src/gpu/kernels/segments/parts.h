/* Shares the rows of segments evenly, although the host does not know where they lie.
 *
 * A segment of more than `span` rows is cut into parts of that many, and a team of lanes takes one
 * column of one part. Each segment has a team for its first part. The later parts are found through
 * windows: window w is the `span` rows from w * span on. At most one later part starts in it, and
 * that belongs to the segment of the window's first row.
 *
 * The states of a cut segment's parts are rows of a table, from twice its first window on. It has
 * at most two parts for each window that it leaves behind, so segments do not meet there. */
#include "gpu/kernels/segments/states.h"

#define SEGMENT_PARAMETERS                                                                         \
    POINTER_PARAMETER(x), POINTER_PARAMETER(out), POINTER_PARAMETER(offsets),                      \
        POINTER_PARAMETER(states), POINTER_PARAMETER(order), POINTER_PARAMETER(index),             \
        VALUE_PARAMETER(gpu_segments_job, job)

/* A team that is not `active` has nothing between `begin` and `end`, but meets the barriers. */
typedef struct {
    index_type segment, start, length, column;
    index_type ordinal, begin, end; /* the last two count from the segment's first row or state */
    index_type first_state;         /* of this column */
    int active, is_cut;
} part;

FUNCTION seat seat_in(const gpu_segments_job *job, index_type task) {
    gpu_fold_job seats;
    seats.along_shift =
        task < (index_type)job->later_tasks ? job->later_shift : job->fold.along_shift;
    seats.along_first = job->fold.along_first;
    return seat_of(&seats);
}

FUNCTION part part_of(const gpu_segments_job *job, GLOBAL const int64_t *offsets, seat mine,
                      index_type task) {
    const index_type span = (index_type)job->fold.span, width = (index_type)job->width;
    const int later = task < (index_type)job->later_tasks;
    const index_type team =
        (later ? task : task - (index_type)job->later_tasks) * (GROUP_SIZE / mine.lanes) +
        mine.across;
    const index_type which = team / width;
    part work = {0, 0, 0, team - which * width, 0, 0, 0, 0, 0, 0};
    if (which >= (index_type)(later ? job->windows : job->runs.count)) return work;

    work.segment = later ? segment_of(&job->runs, offsets, which * span) : which;
    work.start = start_of(&job->runs, offsets, work.segment);
    work.length = start_of(&job->runs, offsets, work.segment + 1) - work.start;
    work.is_cut = work.length > span;
    if (!work.is_cut) {
        work.active = !later && job->input == GPU_ALL_ROWS;
        work.end = work.active ? work.length : 0;
        return work;
    }
    const index_type window = work.start / span, parts = (work.length - 1) / span + 1;
    work.ordinal = later ? which - window : 0;
    work.first_state = 2 * window * width + work.column;
    if (job->input == GPU_PART_STATES) {
        work.active = work.ordinal == (index_type)later;
        work.end = work.active ? parts : 0;
    } else if (work.ordinal >= (index_type)later && work.ordinal < parts) {
        work.active = 1;
        work.begin = work.ordinal * span;
        work.end = LESSER(work.begin + span, work.length);
    }
    return work;
}

/* Gives each lane the state of its whole team, and in `before` that of the lanes before it. The
 * steps alternate between two halves of `shared`, so that each needs only one barrier. */
FUNCTION state merge_team(const gpu_fold_job *fold, seat mine, LOCAL state *shared, uint32_t *turn,
                          state own, state *before) {
    *before = no_rows(fold);
#if GROUP_SIZE > 1
    for (uint32_t width = 1; width < mine.lanes; width *= 2) {
        LOCAL state *slots = shared + (*turn ^= GROUP_SIZE);
        slots[LOCAL_ID] = own;
        BARRIER();
        const state lower = slots[LOCAL_ID & ~(width * mine.apart)];
        if (mine.along & width) *before = merge(fold, lower, *before);
        own = merge(fold, lower, slots[LOCAL_ID | width * mine.apart]);
    }
#endif
    return own;
}

/* One column of a segment in x or out. If GATHERED, `order` says which of x's rows are its. */
typedef struct {
    GLOBAL char *first;
    GLOBAL const int64_t *order;
    offset_type pitch;
} column;

FUNCTION column column_in(const gpu_segments_job *job, GLOBAL char *data, uint32_t format,
                          int64_t outer_stride, int64_t pitch, int64_t inner_stride, index_type row,
                          index_type which) {
    int64_t offset = which;
    if (GATHERED) {
        const index_type outer = which / (index_type)job->inner;
        offset = (int64_t)outer * outer_stride +
                 (int64_t)(which - outer * (index_type)job->inner) * inner_stride;
    }
    const column made = {data + bytes_of(offset + (int64_t)row * pitch, format), 0,
                         (offset_type)pitch};
    return made;
}

/* That of x or out, from a row on. */
#define COLUMN(name, operand, row)                                                                 \
    column_in(&job, POINTER(char, name), FORMAT(operand), job.name##_strides[0],                   \
              job.name##_strides[1], job.name##_strides[2], row, work.column)

FUNCTION GLOBAL char *element_of(const column *in, index_type row, uint32_t format) {
    return in->first + bytes_of((offset_type)row * in->pitch, format);
}

/* BATCH rows that are `apart` apart, or PADDING from `end` on. Returns how many there are. */
FUNCTION int load_batch(const gpu_fold_job *fold, number *values, const column *from,
                        index_type first, uint32_t apart, index_type end) {
    index_type rows[BATCH];
    gpu_bits elements[BATCH];
    int present = 0;
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
        rows[n] = first + n * apart;
        present += rows[n] < end;
        if (GATHERED && rows[n] < end) rows[n] = (index_type)from->order[rows[n]];
    }
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
        elements[n] = first + n * apart < end
                          ? load_bits(element_of(from, rows[n], FORMAT(0)), FORMAT(0))
                          : make_bits(0, 0);
    }
#pragma unroll
    for (int n = 0; n < BATCH; n++)
        values[n] = first + n * apart < end ? read_number(elements[n], DTYPE(0)) : PADDING;
    return present;
}
