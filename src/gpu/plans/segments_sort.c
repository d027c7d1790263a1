/* Launching a sort within segments; kernels/segments/sort.cl has the two methods. */
#include "gpu/plans/order.h"
#include "gpu/plans/plans.h"
#include "gpu/plans/segments.h"
#include "gpu/runtime/memory.h"

/* Up to this length, counting takes an element fewer instructions than two sorts of all would. */
enum { LONGEST_COUNTED = 256, STRESSED_LONGEST_COUNTED = 8 };

enum { DENSE, BY_VALUE, LABELS, BY_LABEL, BUFFERS };

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    gpu_print_order(text, (gpu_order_key){bits}, 0);
}

static const gpu_source source = {"gpu/kernels/segments/sort.cl", "segments_sort", specialize};

static tn_status run_step(tn_device *device, const plan_segments *plan, uint32_t step,
                          const core_memory *buffers) {
    const gpu_limits *limits = gpu_limits_of(device);
    const bool index64 = gpu_needs_index64(limits, core_max(plan->runs.total, plan->runs.count));
    const gpu_kernel *kernel = gpu_kernel_get(
        device, &source, gpu_order_key_for(plan->dtype, index64).bits, gpu_group_size(limits));
    if (!kernel) return core_failed();
    gpu_segment_sort_job job = {.runs = gpu_runs_of(&plan->runs),
                                .order = gpu_order_of(plan->dtype, plan->descending),
                                .pitch = plan->pitch,
                                .step = step,
                                .label_format = gpu_format(gpu_label_dtype(plan->runs.count)),
                                .gives_indices = plan->routine == PLAN_SEGMENTS_ARGSORT};
    const int64_t groups =
        gpu_share_tasks(&job.tasks, limits, plan->runs.total, gpu_element_grain(limits, 1));
    const gpu_argument arguments[] = {gpu_pointer(plan->x),
                                      gpu_pointer(plan->out),
                                      gpu_pointer(plan->runs.offsets),
                                      gpu_pointer(buffers[BY_VALUE].address),
                                      gpu_pointer(buffers[LABELS].address),
                                      gpu_pointer(buffers[BY_LABEL].address),
                                      gpu_value(&job, sizeof job)};
    return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
}

/* Only the last launch writes to out. */
static tn_status sort_twice(tn_device *device, const plan_segments *plan, core_memory *buffers) {
    const int64_t total = plan->runs.total;
    const tn_dtype label = gpu_label_dtype(plan->runs.count);
    const tn_dtype dtypes[BUFFERS] = {plan->dtype, TN_INT64, label, TN_INT64};
    for (int i = plan->pitch == 1 ? BY_VALUE : DENSE; i < BUFFERS; i++) {
        if (gpu_allocate(device, total * core_item_size(dtypes[i]), &buffers[i]))
            return core_failed();
    }
    char *dense = buffers[DENSE].address;
    const plan_sort by_value = {
        plan->dtype, plan->descending,         1, total, dense ? dense : plan->x,
        NULL,        buffers[BY_VALUE].address};
    const plan_sort by_label = {
        label, false, 1, total, buffers[LABELS].address, NULL, buffers[BY_LABEL].address};
    tn_status status =
        dense ? gpu_copy_rows(device, plan->dtype, dense, plan->x, total, 1, plan->pitch) : TN_OK;
    if (!status) status = gpu_sort(device, &by_value);
    if (!status) status = run_step(device, plan, GPU_SORT_LABEL, buffers);
    if (!status) status = gpu_sort(device, &by_label);
    return status ? status : run_step(device, plan, GPU_SORT_PLACE, buffers);
}

tn_status gpu_sort_segments(tn_device *device, const plan_segments *plan) {
    core_memory buffers[BUFFERS] = {{0}};
    if (plan->runs.longest <=
        (gpu_limits_of(device)->stressed ? STRESSED_LONGEST_COUNTED : LONGEST_COUNTED))
        return run_step(device, plan, GPU_SORT_COUNT, buffers);
    const tn_status status = sort_twice(device, plan, buffers);
    for (int i = 0; i < BUFFERS; i++) gpu_free(device, &buffers[i]);
    return status;
}
