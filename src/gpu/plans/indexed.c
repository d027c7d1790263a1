/* Launching a gather or a scatter. */
#include "gpu/plans/plans.h"
#include "gpu/plans/shape.h"

enum {
    CPU_RUN = 1024,  /* elements in a CPU's task */
    CPU_GRAIN = 4096 /* the fewest elements for which it starts another group */
};

enum { DENSE, INDEXED, INDEX };

static void specialize(gpu_text *text, uint64_t index64, const gpu_limits *limits) {
    (void)limits;
    gpu_print(text, "#define INDEX64 %d\n", (int)index64);
}

static const gpu_source source = {"gpu/kernels/index/indexed.cl", "indexed", specialize};

/* Where one index picks a dense row, makes the elements as wide as the addresses allow. */
static void widen_elements(gpu_indexed_job *job, gpu_axes *list, uint64_t addresses) {
    gpu_axis *inner = &list->axes[0];
    if (inner->strides[DENSE] != 1 || inner->strides[INDEXED] != 1 || inner->strides[INDEX] != 0)
        return;
    const int size_shift = (int)(job->format & GPU_SIZE_MASK);
    uint64_t spread = inner->extent | job->step;
    for (int i = 1; i < list->rank; i++)
        spread |= list->axes[i].strides[DENSE] | list->axes[i].strides[INDEXED];
    const int shift =
        __builtin_ctzll(spread << size_shift | addresses | GPU_PACK_BYTES) - size_shift;
    if (shift <= 0) return;
    job->format = size_shift + shift;
    job->step /= 1 << shift;
    inner->extent >>= shift;
    for (int i = 1; i < list->rank; i++) {
        list->axes[i].strides[DENSE] /= 1 << shift;
        list->axes[i].strides[INDEXED] /= 1 << shift;
    }
}

static tn_status run(tn_device *device, const plan_indexed *plan, bool scatter) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    gpu_axes list;
    list.rank = 0;
    gpu_axes_append(&list, &plan->space,
                    (const int64_t *[GPU_OPERANDS]){plan->dense.strides, plan->indexed.strides,
                                                    plan->index.strides});
    gpu_indexed_job job = {.extent = plan->extent,
                           .step = plan->step,
                           .rank = list.rank,
                           .run = limits->cpu_like ? CPU_RUN : 1,
                           .format = gpu_format(plan->dense.dtype),
                           .scatter = scatter};
    const uint64_t addresses = (uintptr_t)plan->dense.data | (uintptr_t)plan->indexed.data;
    if (addresses % core_item_size(plan->dense.dtype) == 0) job.format &= GPU_SIZE_MASK;
    widen_elements(&job, &list, addresses);
    const gpu_kernel *kernel = gpu_kernel_get(
        device, &source, gpu_needs_index64(limits, gpu_axes_reach(&list)), group_size);
    if (!kernel) return core_failed();

    job.inner = gpu_axes_cut(&list, 0, job.run);
    const int64_t count = gpu_axes_size(&list, 0, list.rank);
    const int64_t grain =
        limits->cpu_like ? core_divide_up(CPU_GRAIN, plan->space.size / count) : group_size;
    int64_t groups = gpu_share_tasks(&job.tasks, limits, count, grain);
    /* Two lanes could each win one half of a complex number that takes two stores. Only foreign
     * memory is aligned so, and then one lane does it all. */
    job.lanes = group_size;
    if (scatter && job.format & GPU_HALVES) {
        job.tasks.share = count;
        job.lanes = groups = 1;
    }
    const char *const pointers[] = {plan->dense.data, plan->indexed.data, plan->index.data};
    return gpu_launch_over(device, kernel, groups, CORE_COUNT(pointers), pointers, &list,
                           &job.space, gpu_value(&job, sizeof job));
}

tn_status gpu_gather(tn_device *device, const plan_indexed *plan) {
    return run(device, plan, false);
}

tn_status gpu_scatter(tn_device *device, const plan_indexed *plan) {
    return run(device, plan, true);
}
