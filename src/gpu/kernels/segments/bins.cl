/* The steps before and after the sort that brings equal indices together. The first makes labels of
 * the indices: short, and not negative. The second makes offsets of the sorted labels. There is a
 * segment for each place, or if the places are more, for each label: the first of a run has all of
 * it, and the others are empty. */
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/segments/segment_jobs.h"

FUNCTION uint64_t label_at(const gpu_bins_job *job, GLOBAL const char *labels, index_type at) {
    return load_bits(labels + bytes_of(at, job->label_format), job->label_format).low;
}

/* How many labels are less than `label`; at least `low` are. */
FUNCTION index_type count_below(const gpu_bins_job *job, GLOBAL const char *labels, uint64_t label,
                                index_type low) {
    for (index_type high = (index_type)job->count; low < high;) {
        const index_type middle = low + (high - low) / 2;
        if (label_at(job, labels, middle) < label)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

KERNEL bins(POINTER_PARAMETER(from), POINTER_PARAMETER(to), VALUE_PARAMETER(gpu_bins_job, job)) {
    GLOBAL const char *labels = POINTER(const char, from);
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type at = first_task(&job.tasks) + LOCAL_ID; at < end; at += GROUP_SIZE) {
        if (!job.bounding) {
            const int64_t given = POINTER(const int64_t, from)[at];
            store_bits(POINTER(char, to) + bytes_of(at, job.label_format), job.label_format,
                       make_bits(given < 0 ? given + job.extent : given, 0));
        } else if (job.extent <= job.count) {
            POINTER(int64_t, to)[at] = count_below(&job, labels, at, 0);
        } else {
            const int repeats = at > 0 && at < (index_type)job.count &&
                                label_at(&job, labels, at) == label_at(&job, labels, at - 1);
            POINTER(int64_t, to)
            [at] = repeats ? count_below(&job, labels, label_at(&job, labels, at) + 1, at) : at;
        }
    }
}
