/* Exchanges rows as a list of pivots says. A task is one column, which needs no other's help. */
#include "gpu/kernels/common/bits.h"
#include "gpu/kernels/linalg/linalg_job.h"

#include "gpu/kernels/common/space.h"

KERNEL exchange_rows(POINTER_PARAMETER(x), POINTER_PARAMETER(pivots), POINTER_PARAMETER(far),
                     VALUE_PARAMETER(gpu_exchange_job, job)) {
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks) + LOCAL_ID; task < end; task += GROUP_SIZE) {
        offset_type offsets[2] = {0};
        index_type where[2];
        locate(offsets, 2, where, task, &job.space, POINTER(const gpu_axis, far), job.rank);
        GLOBAL char *column = POINTER(char, x) + bytes_of(offsets[0], job.format);
        GLOBAL const int32_t *list = POINTER(const int32_t, pivots) + offsets[1];
        for (int32_t i = 0; i < job.count; i++) {
            const int32_t other = list[i * job.pivot_stride] - job.first;
            if (other == i) continue;
            GLOBAL char *here = column + bytes_of(i * job.row_stride, job.format);
            GLOBAL char *there = column + bytes_of(other * job.row_stride, job.format);
            const gpu_bits kept = load_bits(here, job.format);
            store_bits(here, job.format, load_bits(there, job.format));
            store_bits(there, job.format, kept);
        }
    }
}
