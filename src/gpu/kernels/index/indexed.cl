/* Gather and scatter, for elements of any size. A task is a run along the innermost axis. */
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/common/space.h"

KERNEL indexed(POINTER_PARAMETER(dense), POINTER_PARAMETER(other), POINTER_PARAMETER(index),
               POINTER_PARAMETER(far), VALUE_PARAMETER(gpu_indexed_job, job)) {
    const index_type end = LOCAL_ID < job.lanes ? end_of_tasks(&job.tasks) : 0;
    for (index_type task = first_task(&job.tasks) + LOCAL_ID; task < end; task += job.lanes) {
        offset_type offsets[3] = {0};
        index_type where[2];
        locate(offsets, 3, where, task, &job.space, POINTER(const gpu_axis, far), job.rank);
        const int64_t count = LESSER(job.inner.length - (int64_t)where[0] * job.run, job.run);
        for (int64_t k = 0; k < count; k++) {
            const int64_t given =
                POINTER(const int64_t, index)[offsets[2] + k * job.inner.steps[2]];
            const int64_t place = (given < 0 ? given + job.extent : given) * job.step;
            GLOBAL char *here =
                POINTER(char, dense) + bytes_of(offsets[0] + k * job.inner.steps[0], job.format);
            GLOBAL char *there = POINTER(char, other) +
                                 bytes_of(offsets[1] + k * job.inner.steps[1] + place, job.format);
            store_bits(job.scatter ? there : here, job.format,
                       load_bits(job.scatter ? here : there, job.format));
        }
    }
}
