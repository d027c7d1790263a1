/* Hands a plan over segments to its kind of launch, and launches the moves. */
#include "gpu/plans/segments.h"

#include "gpu/plans/plans.h"

#include <string.h>

/* A lane's elements in a large move, over which it spreads its two searches of all the offsets. */
enum { MOVE_DEPTH = 8 };

void gpu_specialize_width(gpu_text *text, uint64_t index64, const gpu_limits *limits) {
    (void)limits;
    gpu_print(text, "#define INDEX64 %d\n", (int)index64);
}

static const gpu_source source = {"gpu/kernels/segments/move.cl", "segments_move",
                                  gpu_specialize_width};

/* Makes the elements as wide as the addresses allow. */
static void widen_elements(gpu_move_job *job, const plan_segments *plan) {
    const int64_t size = core_item_size(plan->x_dtype);
    for (int64_t at = 0; at < GPU_PACK_BYTES; at += size)
        memcpy((char *)&job->fill + at, plan->fill.bytes, size);
    const uint64_t spread =
        (uint64_t)(plan->width | plan->pitch) * size | (uintptr_t)plan->x | (uintptr_t)plan->out;
    const int shift = __builtin_ctzll(spread | GPU_PACK_BYTES);
    const int64_t factor = (INT64_C(1) << shift) / size;
    job->format = factor > 0 ? (uint32_t)shift : gpu_format(plan->x_dtype);
    job->width = plan->width / core_max(factor, 1);
    job->pitch = plan->pitch / core_max(factor, 1);
}

static tn_status move(tn_device *device, const plan_segments *plan, uint32_t kind) {
    const gpu_limits *limits = gpu_limits_of(device);
    gpu_move_job job = {.runs = gpu_runs_of(&plan->runs),
                        .length = plan->length,
                        .move = kind,
                        .pad_left = plan->pad_left,
                        .truncate_left = plan->truncate_left};
    widen_elements(&job, plan);
    const bool has_batch = kind == GPU_MOVE_PAD || kind == GPU_MOVE_UNPAD;
    const int64_t batch_rows = has_batch ? plan->runs.count * plan->length : 0;
    const int64_t size = (kind == GPU_MOVE_PAD ? batch_rows : plan->runs.total) * job.width;
    const int64_t reach =
        core_max(core_max(size, batch_rows), core_max(plan->runs.total, plan->runs.count));
    const int group_size = gpu_group_size(limits);
    const gpu_kernel *kernel =
        gpu_kernel_get(device, &source, gpu_needs_index64(limits, reach), group_size);
    if (!kernel) return core_failed();
    const int64_t depth = core_min(core_divide_up(size, gpu_resident_lanes(limits)), MOVE_DEPTH);
    const int64_t groups =
        gpu_share_tasks(&job.tasks, limits, size, gpu_element_grain(limits, depth));
    const gpu_argument arguments[] = {gpu_pointer(plan->x), gpu_pointer(plan->out),
                                      gpu_pointer(plan->runs.offsets), gpu_value(&job, sizeof job)};
    return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
}

tn_status gpu_copy_rows(tn_device *device, tn_dtype dtype, char *out, const char *x, int64_t rows,
                        int64_t width, int64_t pitch) {
    plan_segments plan = {
        .x_dtype = dtype, .runs = {NULL, 1, rows, rows}, .width = width, .pitch = pitch, .x = x};
    plan.out = out;
    return move(device, &plan, GPU_MOVE_COPY);
}

tn_status gpu_segments(tn_device *device, const struct plan_segments *plan) {
    switch (plan->routine) {
    case PLAN_SEGMENTS_SORT:
    case PLAN_SEGMENTS_ARGSORT: return gpu_sort_segments(device, plan);
    case PLAN_SEGMENTS_EXPAND: return move(device, plan, GPU_MOVE_EXPAND);
    case PLAN_SEGMENTS_PAD: return move(device, plan, GPU_MOVE_PAD);
    case PLAN_SEGMENTS_UNPAD: return move(device, plan, GPU_MOVE_UNPAD);
    default: return gpu_fold_segments(device, plan);
    }
}
