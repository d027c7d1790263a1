/* A binary search of a sorted array for each value. */
#include "gpu/kernels/sort/order.h"

KERNEL search(POINTER_PARAMETER(sorted), POINTER_PARAMETER(values), POINTER_PARAMETER(out),
              VALUE_PARAMETER(gpu_search_job, job)) {
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks) + LOCAL_ID; task < end; task += GROUP_SIZE) {
        const sort_key value = key_at(&job.order, POINTER(const char, values), task);
        index_type low = 0, high = (index_type)job.length;
        while (low < high) {
            const index_type middle = (low + high) / 2;
            const sort_key other = key_at(&job.order, POINTER(const char, sorted), middle);
            if (job.right ? !precedes(value, other) : precedes(other, value))
                low = middle + 1;
            else
                high = middle;
        }
        POINTER(int64_t, out)[task] = low;
    }
}
