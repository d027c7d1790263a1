/* Launching a scatter that combines. A stable sort of the indices brings the values for each place
 * together, in their order, and they are then folded as a segment. No two teams write one element,
 * so there are no atomics. The work does not grow with the places that no index names. */
#include "gpu/plans/order.h"
#include "gpu/plans/plans.h"
#include "gpu/plans/segments.h"
#include "gpu/runtime/memory.h"

enum { LABELS, SORTED, ORDER, OFFSETS, BUFFERS };

static const gpu_source source = {"gpu/kernels/segments/bins.cl", "bins", gpu_specialize_width};

/* Makes `count` labels of the indices, or with `bounding` that many offsets of the sorted labels.
 */
static tn_status run_step(tn_device *device, const plan_combine *plan, bool bounding, int64_t count,
                          const char *from, const char *to) {
    const gpu_limits *limits = gpu_limits_of(device);
    const gpu_kernel *kernel = gpu_kernel_get(
        device, &source, gpu_needs_index64(limits, plan->count), gpu_group_size(limits));
    if (!kernel) return core_failed();
    gpu_bins_job job = {.count = plan->count,
                        .extent = plan->extent,
                        .label_format = gpu_format(gpu_label_dtype(plan->extent)),
                        .bounding = bounding};
    const int64_t groups = gpu_share_tasks(&job.tasks, limits, count, gpu_element_grain(limits, 1));
    const gpu_argument arguments[] = {gpu_pointer(from), gpu_pointer(to),
                                      gpu_value(&job, sizeof job)};
    return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
}

tn_status gpu_combine(tn_device *device, const struct plan_combine *plan) {
    const tn_dtype label = gpu_label_dtype(plan->extent);
    const int64_t count = plan->count, segments = core_min(plan->extent, count);
    const int64_t label_bytes = count * core_item_size(label), index_size = sizeof(int64_t);
    const int64_t bytes[BUFFERS] = {label_bytes, label_bytes, count * index_size,
                                    (segments + 1) * index_size};
    core_memory buffers[BUFFERS] = {{0}};
    tn_status status = TN_OK;
    for (int i = 0; i < BUFFERS && !status; i++)
        status = gpu_allocate(device, bytes[i], &buffers[i]);

    const plan_sort sort = {label,
                            false,
                            1,
                            count,
                            buffers[LABELS].address,
                            buffers[SORTED].address,
                            buffers[ORDER].address};
    /* All the indices may be equal. */
    const plan_runs runs = {buffers[OFFSETS].address, segments, count, count};
    if (!status) status = run_step(device, plan, false, count, plan->index, sort.x);
    if (!status) status = gpu_sort(device, &sort);
    if (!status) status = run_step(device, plan, true, segments + 1, sort.values, runs.offsets);
    if (!status) status = gpu_combine_runs(device, plan, &runs, sort.indices);
    for (int i = 0; i < BUFFERS; i++) gpu_free(device, &buffers[i]);
    return status;
}
