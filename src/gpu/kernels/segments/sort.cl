/* The steps of a sort within segments.
 *
 *   GPU_SORT_COUNT  The whole sort, for short segments: an element counts those that precede it.
 *   GPU_SORT_LABEL  `by_value` sorts all of x. This notes the segment of each of its rows.
 *   GPU_SORT_PLACE  `by_label` sorts those labels stably, so the two together give the result. */
#include "gpu/kernels/sort/order.h"

#include "gpu/kernels/segments/runs.h"

KERNEL segments_sort(POINTER_PARAMETER(x), POINTER_PARAMETER(out), POINTER_PARAMETER(offsets),
                     POINTER_PARAMETER(by_value), POINTER_PARAMETER(labels),
                     POINTER_PARAMETER(by_label), VALUE_PARAMETER(gpu_segment_sort_job, job)) {
    GLOBAL const int64_t *offsets = POINTER(const int64_t, offsets);
    GLOBAL const char *x = POINTER(const char, x);
    const uint32_t format = job.order.format, label_format = job.label_format;
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type at = first_task(&job.tasks) + LOCAL_ID; at < end; at += GROUP_SIZE) {
        index_type from = at, to = at, segment;
        if (job.step == GPU_SORT_LABEL) {
            segment =
                segment_of(&job.runs, offsets, (index_type)POINTER(const int64_t, by_value)[at]);
            store_bits(POINTER(char, labels) + bytes_of(at, label_format), label_format,
                       make_bits(segment, 0));
            continue;
        }
        if (job.step == GPU_SORT_PLACE) {
            const int64_t rank = POINTER(const int64_t, by_label)[at];
            from = (index_type)POINTER(const int64_t, by_value)[rank];
            segment = (index_type)load_bits(
                          POINTER(const char, labels) + bytes_of(rank, label_format), label_format)
                          .low;
        } else {
            segment = segment_of(&job.runs, offsets, at);
            const index_type start = (index_type)offsets[segment],
                             stop = (index_type)offsets[segment + 1];
            const sort_key own = key_at(&job.order, x, (int64_t)at * job.pitch);
            to = start;
            for (index_type row = start; row < stop; row++) {
                const sort_key other = key_at(&job.order, x, (int64_t)row * job.pitch);
                to += row < at ? !precedes(own, other) : precedes(other, own);
            }
        }
        if (job.gives_indices) {
            POINTER(int64_t, out)[to] = (int64_t)from - offsets[segment];
        } else {
            store_bits(POINTER(char, out) + bytes_of(to, format), format,
                       load_bits(x + bytes_of((int64_t)from * job.pitch, format), format));
        }
    }
}
