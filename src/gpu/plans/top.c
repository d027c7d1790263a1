/* Launching a selection of each row's first elements in a sort's order. Each pass of
 * kernels/sort/top.cl keeps the best of every tile, until a row is one tile. Where that would keep
 * much of it, the rows are sorted whole. */
#include "gpu/plans/order.h"
#include "gpu/plans/plans.h"
#include "gpu/plans/segments.h"
#include "gpu/runtime/memory.h"

#include "gpu/kernels/sort/top_job.h"
#include "plan/middle.h"

enum {
    /* Of a lane's records. Half a group's then take 16 KiB of local memory. */
    LANE_BYTES = 128,
    CPU_TILE = 16384,
    /* The group for short rows, and the fewest sets: fewer would not be ranked any sooner. */
    WARP = 32,
    /* A sort takes many rows shorter than this to a group, which is faster. */
    SHORTEST_ROW = 32
};

static int lane_records(gpu_order_key key) {
    return 1 << gpu_shift_below(LANE_BYTES / gpu_record_bytes(key));
}

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    const gpu_order_key key = {bits};
    const gpu_order order = gpu_order_of(key.dtype, false);
    gpu_print_order(text, key, CPU_TILE);
    if (!limits->cpu_like)
        gpu_print(text, "#undef TILE\n#define TILE (%d * GROUP_SIZE)\n", lane_records(key));
    gpu_print(text, "#define ORDER(descending) {(uint64_t)%#llx, %u, %u, descending, %u}\n",
              (unsigned long long)order.infinity, order.format, order.is_signed, order.is_bool);
}

static const gpu_source source = {"gpu/kernels/sort/top.cl", "top", specialize};

static tn_status by_sorting(tn_device *device, const plan_top *plan) {
    const plan_sort *wanted = &plan->sort;
    if (plan->kept == wanted->length) return gpu_sort(device, wanted);
    char *const outs[] = {wanted->values, wanted->indices};
    const tn_dtype dtypes[] = {wanted->dtype, TN_INT64};
    core_memory whole[2] = {{0}};
    tn_status status = TN_OK;
    for (int i = 0; i < 2 && !status; i++) {
        if (outs[i])
            status = gpu_allocate(device, wanted->rows * wanted->length * core_item_size(dtypes[i]),
                                  &whole[i]);
    }
    plan_sort all = *wanted;
    all.values = whole[0].address;
    all.indices = whole[1].address;
    if (!status) status = gpu_sort(device, &all);
    for (int i = 0; i < 2; i++) {
        if (outs[i] && !status)
            status = gpu_copy_rows(device, dtypes[i], outs[i], whole[i].address, all.rows,
                                   plan->kept, all.length);
        gpu_free(device, &whole[i]);
    }
    return status;
}

static tn_status by_tiles(tn_device *device, const plan_top *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const plan_sort *sort = &plan->sort;
    gpu_order_key key =
        gpu_order_key_for(sort->dtype, gpu_needs_index64(limits, sort->rows * sort->length));
    key.dtype = sort->dtype;
    const int64_t sets = core_max(INT64_C(2) << gpu_shift_above(plan->kept), WARP);
    int64_t group_size = gpu_group_size(limits);
    if (sets == WARP && sort->length <= WARP * lane_records(key))
        group_size = core_min(group_size, WARP);
    const int64_t tile = limits->cpu_like ? CPU_TILE : group_size * lane_records(key);
    const gpu_kernel *kernel = gpu_kernel_get(device, &source, key.bits, (int)group_size);
    if (!kernel) return core_failed();

    gpu_top_job job = {
        .sort = {.order = gpu_order_of(sort->dtype, sort->descending), .length = sort->length},
        .results = sort->length,
        .kept = (uint32_t)plan->kept,
        .sets = (uint32_t)core_min(sets, group_size)};
    /* The passes but the last write records, ever fewer, to two places in turn. */
    core_memory records[2] = {{0}};
    tn_status status = TN_OK;
    for (int pass = 0; job.row_tasks != 1 && !status; pass++) {
        job.reads_x = pass == 0;
        job.candidates = job.results;
        job.row_tasks = core_divide_up(job.candidates, tile);
        job.results =
            job.candidates / tile * plan->kept + core_min(job.candidates % tile, plan->kept);
        const bool last = job.row_tasks == 1;
        job.sort.values = last && sort->values;
        job.sort.indices = last && sort->indices;
        if (!last && pass < 2)
            status = gpu_allocate(device, sort->rows * job.results * gpu_record_bytes(key),
                                  &records[pass]);
        const int64_t groups =
            gpu_share_tasks(&job.sort.tasks, limits, sort->rows * job.row_tasks, 1);
        const gpu_argument arguments[] = {gpu_pointer(sort->x),
                                          gpu_pointer(records[(pass + 1) % 2].address),
                                          gpu_pointer(records[pass % 2].address),
                                          gpu_pointer(sort->values),
                                          gpu_pointer(sort->indices),
                                          gpu_value(&job, sizeof job)};
        if (!status) status = gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
    }
    gpu_free(device, &records[0]);
    gpu_free(device, &records[1]);
    return status;
}

tn_status gpu_top(tn_device *device, const struct plan_top *plan) {
    if (plan->kept == PLAN_MIDDLE) return gpu_sort(device, &plan->sort);
    const gpu_limits *limits = gpu_limits_of(device);
    const int64_t most = limits->cpu_like ? GPU_MOST_KEPT : gpu_group_size(limits) / 2;
    const bool selects =
        plan->kept <= core_min(most, plan->sort.length / 4) && plan->sort.length >= SHORTEST_ROW;
    return selects ? by_tiles(device, plan) : by_sorting(device, plan);
}
