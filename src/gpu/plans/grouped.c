/* Launching the product of each segment with its own matrix. It is one launch of Tenon's own
 * kernels, since a library would need the offsets on the host. */
#include "gpu/plans/gemm.h"
#include "gpu/plans/plans.h"
#include "gpu/plans/shape.h"
#include "plan/segments.h"

#include "gpu/kernels/gemm/gemm_job.h"

enum {
    /* With no more columns than this, or rows in the mean segment, a tile would be mostly padding.
     */
    THIN = 2,
    /* From this depth on, transposed matrices take tiles anyway, which read them along their rows.
     */
    DEEP = 32,
    FEWEST_TILE_LANES = 64,
    CPU_COLUMNS = 64, /* that a work-item makes */
    CPU_GROUPS_PER_CORE = 8
};

static const gpu_source tiles_source = {"gpu/kernels/gemm/grouped_tiles.cl", "grouped_tiles",
                                        gpu_gemm_specialize};
static const gpu_source rows_source = {"gpu/kernels/gemm/grouped_rows.cl", "grouped_rows",
                                       gpu_gemm_specialize};

/* The largest tile that the mean segment fills well, and that leaves no multiprocessor idle. */
static const gpu_kernel *by_tiles(tn_device *device, const plan_grouped *plan, int64_t *groups) {
    const gpu_limits *limits = gpu_limits_of(device);
    const plan_runs *runs = &plan->runs;
    const int64_t side = limits->group_size >= 256 ? 16 : 8;
    for (int64_t shape = core_item_size(plan->dtype) <= 4 ? 8 : 4;; shape /= 2) {
        const int64_t tile = side * shape, across = core_divide_up(plan->n, tile);
        const bool filled = runs->total / runs->count >= tile && 2 * plan->n > tile;
        if (shape > 2 && !(filled && runs->total / tile * across >= limits->compute_units))
            continue;
        *groups = (runs->total / tile + runs->count) * across;
        return gpu_gemm_kernel(device, &tiles_source, plan->dtype, shape, side * side);
    }
}

static const gpu_kernel *by_rows(tn_device *device, const plan_grouped *plan, int64_t *groups) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int64_t columns = limits->cpu_like ? CPU_COLUMNS : 1, group_size = gpu_group_size(limits);
    *groups = core_divide_up(plan->runs.total * core_divide_up(plan->n, columns), group_size);
    if (limits->cpu_like)
        *groups = core_min(*groups, (int64_t)CPU_GROUPS_PER_CORE * limits->compute_units);
    return gpu_gemm_kernel(device, &rows_source, plan->dtype, columns, group_size);
}

tn_status gpu_grouped(tn_device *device, const struct plan_grouped *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const bool transposed = core_abs(plan->b_column_stride) > 1 && plan->k >= DEEP;
    const bool tiled = gpu_group_size(limits) >= FEWEST_TILE_LANES && plan->n > THIN &&
                       (plan->runs.total > THIN * plan->runs.count || transposed);
    int64_t groups = 0;
    const gpu_kernel *kernel = (tiled ? by_tiles : by_rows)(device, plan, &groups);
    if (!kernel) return core_failed();

    gemm_job job = {.a = {plan->a_row_stride, plan->a_column_stride, {0}},
                    .b = {plan->b_row_stride, plan->b_column_stride, {plan->b_step}},
                    .out = {plan->n, 1, {0}},
                    .m = plan->runs.total,
                    .n = plan->n,
                    .k = plan->k,
                    .segments = 1,
                    .count = plan->runs.count};
    const int32_t one = 1;
    scalar_convert(job.alpha, core_real_dtype(core_compute_dtype(plan->dtype)), &one, TN_INT32);
    const gpu_argument arguments[] = {gpu_pointer(plan->out),      gpu_pointer(plan->a),
                                      gpu_pointer(plan->b),        gpu_pointer(NULL),
                                      gpu_value(&job, sizeof job), gpu_pointer(plan->runs.offsets)};
    return gpu_launch(device, kernel, core_min(groups, GPU_MAX_GROUPS), CORE_COUNT(arguments),
                      arguments);
}
