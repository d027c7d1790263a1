/* Expanding, padding and unpadding, and a plain copy of rows. Each element of out finds its source.
 */
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/segments/runs.h"

#define NO_ROW (~(index_type)0)

/* The row of x for a row of out. Unless out is a batch, its segment is one from `low` to `high`. */
FUNCTION index_type source_of(const gpu_move_job *job, GLOBAL const int64_t *offsets,
                              index_type row, index_type low, index_type high) {
    if (job->move == GPU_MOVE_COPY) return row;
    const index_type room = (index_type)job->length;
    const index_type segment =
        job->move == GPU_MOVE_PAD ? row / room : segment_among(offsets, row, low, high);
    if (job->move == GPU_MOVE_EXPAND) return segment;
    const index_type start = (index_type)offsets[segment];
    const index_type length = (index_type)offsets[segment + 1] - start, kept = LESSER(length, room);
    const index_type in_batch = segment * room + (job->pad_left ? room - kept : 0);
    if (job->move == GPU_MOVE_UNPAD) return in_batch + (row - start);
    if (row - in_batch >= kept) return NO_ROW;
    return start + (job->truncate_left ? length - kept : 0) + (row - in_batch);
}

KERNEL segments_move(POINTER_PARAMETER(x), POINTER_PARAMETER(out), POINTER_PARAMETER(offsets),
                     VALUE_PARAMETER(gpu_move_job, job)) {
    GLOBAL const int64_t *offsets = POINTER(const int64_t, offsets);
    const index_type first = first_task(&job.tasks), end = end_of_tasks(&job.tasks);
    const index_type width = (index_type)job.width;
    index_type low = 0, high = 0;
    if (job.move == GPU_MOVE_EXPAND || job.move == GPU_MOVE_UNPAD) {
        low = segment_of(&job.runs, offsets, first / width);
        high = segment_of(&job.runs, offsets, (end - 1) / width);
    }
    for (index_type at = first + LOCAL_ID; at < end; at += GROUP_SIZE) {
        const index_type row = at / width, source = source_of(&job, offsets, row, low, high);

        gpu_bits element = job.fill;
        if (source != NO_ROW) {
            const int64_t offset = (int64_t)source * job.pitch + (int64_t)(at - row * width);
            element = load_bits(POINTER(const char, x) + bytes_of(offset, job.format), job.format);
        }
        store_bits(POINTER(char, out) + bytes_of(at, job.format), job.format, element);
    }
}
