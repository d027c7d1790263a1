/* Linear algebra on a GPU. Every plan is one launch. */
#include "gpu/plans/linalg.h"

#include "gpu/plans/plans.h"

#include <string.h>

/* The fewest elements for which a CPU starts another group of an exchange. */
enum { CPU_GRAIN = 4096 };

void gpu_linalg_begin(gpu_linalg_launch *launch, const plan_linalg *plan) {
    const bool flagged = plan->failed.data != NULL;
    launch->axes.rank = 0;
    gpu_axes_append(
        &launch->axes, &plan->batch,
        (const int64_t *[GPU_OPERANDS]){[GPU_FAILED] = flagged ? plan->failed.strides : NULL});
    launch->job = (gpu_linalg_job){.first = plan->routine == PLAN_LU ? (int32_t)plan->first : 0,
                                   .parts = 1,
                                   .rank = launch->axes.rank,
                                   .spoils = !plan->partial && plan->routine != PLAN_LU,
                                   .sets = flagged,
                                   .clears = flagged && !plan->partial};
    memset(launch->pointers, 0, sizeof launch->pointers);
    launch->pointers[GPU_FAILED] = plan->failed.data;
}

void gpu_linalg_set_layout(gpu_linalg_launch *launch, const linalg_layout *layout, int64_t size) {
    _Static_assert(sizeof *layout == sizeof launch->job.layout, "the job holds a whole layout");
    memcpy(launch->job.layout, layout, sizeof *layout);
    launch->job.size = size;
}

int gpu_linalg_place(gpu_linalg_launch *launch, const plan_linalg *plan, const plan_matrix *operand,
                     gpu_place place, int64_t row_stride, int64_t column_stride) {
    const bool is_input = operand == &plan->a || operand == &plan->b;
    const int slot = operand == &plan->a   ? GPU_A
                     : operand == &plan->b ? GPU_B_OR_OUT_2
                                           : GPU_OUT_0 + (int)(operand - plan->out);
    const int64_t bytes = core_item_size(place.content == GPU_PIVOTS  ? TN_INT32
                                         : place.content == GPU_REALS ? core_real_dtype(plan->dtype)
                                                                      : plan->dtype);
    gpu_linalg_job *job = &launch->job;
    place.use = is_input ? GPU_INPUT : GPU_OUTPUT;
    job->places[slot] = place;
    job->row_strides[slot] = place.rows > 1 ? row_stride * bytes : 0;
    job->column_strides[slot] = place.columns > 1 ? column_stride * bytes : 0;
    job->conjugates |= (uint32_t)(is_input && operand->conjugate) << slot;
    launch->pointers[slot] = operand->data;
    for (int axis = 0; axis < plan->batch.ndim; axis++)
        launch->axes.axes[plan->batch.ndim - 1 - axis].strides[slot] =
            operand->strides[axis] * bytes;
    return slot;
}

void gpu_linalg_print_types(gpu_text *text, tn_dtype dtype, bool index64) {
    const int bits = 8 * (int)core_item_size(core_real_dtype(dtype));
    gpu_print(text, "#define SCALAR_WITH_f%d\n#define LINALG_BITS %d\n#define LINALG_COMPLEX %d\n",
              bits, bits, core_is_complex(dtype));
    gpu_print(text, "#define INDEX64 %d\n%s", index64, index64 ? "#define LINALG_WIDE\n" : "");
}

static void specialize_exchange(gpu_text *text, uint64_t index64, const gpu_limits *limits) {
    (void)limits;
    gpu_print(text, "#define INDEX64 %d\n", (int)index64);
}

static tn_status exchange(tn_device *device, const plan_linalg *plan) {
    static const gpu_source source = {"gpu/kernels/linalg/exchange.cl", "exchange_rows",
                                      specialize_exchange};
    const gpu_limits *limits = gpu_limits_of(device);
    const plan_matrix *x = &plan->out[0];
    gpu_axes list;
    list.rank = 1;
    list.axes[0] = (gpu_axis){.extent = plan->n, .strides = {plan->n > 1 ? x->column_stride : 0}};
    gpu_axes_append(&list, &plan->batch,
                    (const int64_t *[GPU_OPERANDS]){x->strides, plan->b.strides});
    const int group_size = gpu_group_size(limits);
    const gpu_kernel *kernel = gpu_kernel_get(
        device, &source, gpu_needs_index64(limits, gpu_axes_reach(&list)), group_size);
    if (!kernel) return core_failed();

    gpu_exchange_job job = {.row_stride = x->row_stride,
                            .pivot_stride = plan->b.row_stride,
                            .count = (int32_t)plan->k,
                            .first = (int32_t)plan->first,
                            .rank = list.rank,
                            .format = gpu_format(plan->dtype)};
    const int64_t grain = limits->cpu_like ? core_divide_up(CPU_GRAIN, plan->k) : group_size;
    const int64_t groups = gpu_share_tasks(&job.tasks, limits, plan->batch.size * plan->n, grain);
    const char *const pointers[] = {x->data, plan->b.data};
    return gpu_launch_over(device, kernel, groups, CORE_COUNT(pointers), pointers, &list,
                           &job.space, gpu_value(&job, sizeof job));
}

tn_status gpu_linalg(tn_device *device, const plan_linalg *plan) {
    if (plan->routine == PLAN_EXCHANGE) return exchange(device, plan);
    /* A CPU's group is one lane, so there the groups' few kernels serve every size. */
    if (!gpu_limits_of(device)->cpu_like && gpu_linalg_suits_threads(plan))
        return gpu_linalg_by_threads(device, plan);
    return gpu_linalg_by_groups(device, plan);
}
