/* Launching a sort or a search. Both work on integer keys that order as the elements do
 * (kernels/sort/order.h), and a sort on records of a key and a position.
 *
 * A merge sort sorts tiles, many short rows to a tile, and then takes one launch for each doubling.
 * A radix sort takes two launches for each byte of an element. The one with fewer launches runs. */
#include "gpu/plans/order.h"
#include "gpu/plans/plans.h"
#include "gpu/runtime/memory.h"

#include <math.h>

enum {
    /* For a tile's two copies: within the 32 KiB that every OpenCL device has. */
    TILE_BYTES = 24 * 1024,
    /* A lane's records in a tile of a radix sort. With the counters, they too fit in 32 KiB. */
    RADIX_LANE_BYTES = 64,
    FEWEST_RADIX_LANES = 16,
    /* A radix sort's tasks fill the device once. Each reads the counts of all parts of its row. */
    RADIX_TASKS_PER_UNIT = 4,
    MOST_RADIX_PARTS = 512,
    LONGEST_RADIX_PART = 1 << 30, /* so that its counts have 32 bits */
    CPU_SEARCHES = 512            /* the fewest for which a CPU starts another group */
};

static int64_t tile_records(gpu_order_key key) {
    return INT64_C(1) << gpu_shift_below(TILE_BYTES / 2 / gpu_record_bytes(key));
}

static int64_t radix_tile_records(gpu_order_key key, const gpu_limits *limits) {
    return RADIX_LANE_BYTES / gpu_record_bytes(key) * gpu_group_size(limits);
}

void gpu_print_order(gpu_text *text, gpu_order_key key, int64_t tile) {
    gpu_print(text, "#define INDEX64 %d\n#define KEY_BYTES %d\n#define TILE %d\n", key.index64,
              key.key_bytes, (int)tile);
}

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const gpu_order_key key = {bits};
    gpu_print_order(text, key, tile_records(key));
}

static void specialize_radix(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    const gpu_order_key key = {bits};
    gpu_print_order(text, key, radix_tile_records(key, limits));
}

static const gpu_source radix_source = {"gpu/kernels/sort/radix.cl", "radix", specialize_radix};
static const gpu_source sort_source = {"gpu/kernels/sort/sort.cl", "sort", specialize};
static const gpu_source search_source = {"gpu/kernels/sort/search.cl", "search", specialize};

gpu_order gpu_order_of(tn_dtype dtype, bool descending) {
    gpu_order order = {.format = gpu_format(dtype),
                       .is_signed = core_is(dtype, TN_KIND_SIGNED_INTEGER),
                       .descending = descending,
                       .is_bool = dtype == TN_BOOL};
    const float infinity = INFINITY;
    if (core_is_floating(dtype))
        scalar_convert(&order.infinity, core_real_dtype(dtype), &infinity, TN_FLOAT32);
    return order;
}

/* Sets a job's tasks, and returns how many there are. */
static int64_t cut_into_tiles(gpu_sort_job *job, int64_t tile) {
    job->row_tasks = core_divide_up(job->length, tile);
    job->tile_rows = core_max(tile / job->length, 1);
    return core_divide_up(job->rows, job->tile_rows) * job->row_tasks;
}

static int64_t cut_into_parts(gpu_sort_job *job, int64_t tile, const gpu_limits *limits) {
    const int64_t parts = core_divide_up(
        core_min(RADIX_TASKS_PER_UNIT * limits->compute_units, MOST_RADIX_PARTS), job->rows);
    job->width =
        core_min(core_round_up(core_divide_up(job->length, parts), tile), LONGEST_RADIX_PART);
    job->row_tasks = core_divide_up(job->length, job->width);
    return job->rows * job->row_tasks;
}

tn_status gpu_sort(tn_device *device, const plan_sort *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    const int64_t size = plan->rows * plan->length;
    const gpu_order_key key = gpu_order_key_for(plan->dtype, gpu_needs_index64(limits, size));
    const int64_t tile = tile_records(key);
    const int digits = (int)core_item_size(plan->dtype);
    const int merges = gpu_shift_above(core_divide_up(plan->length, tile));
    const bool by_radix = (group_size == 1 || group_size >= FEWEST_RADIX_LANES) &&
                          key.key_bytes <= 8 && 2 * digits <= merges + 1;
    const gpu_kernel *kernel =
        gpu_kernel_get(device, by_radix ? &radix_source : &sort_source, key.bits, group_size);
    if (!kernel) return core_failed();
    gpu_sort_job job = {.order = gpu_order_of(plan->dtype, plan->descending),
                        .rows = plan->rows,
                        .length = plan->length};
    const int64_t tasks = by_radix ? cut_into_parts(&job, radix_tile_records(key, limits), limits)
                                   : cut_into_tiles(&job, tile);
    const int64_t groups = gpu_share_tasks(&job.tasks, limits, tasks, 1);

    /* The passes but the last write records, to two places in turn. */
    const int last = by_radix ? digits - 1 : merges;
    core_memory records[2] = {{0}}, counts = {0};
    tn_status status = TN_OK;
    for (int i = 0; i < core_min(last, 2) && !status; i++)
        status = gpu_allocate(device, size * gpu_record_bytes(key), &records[i]);
    if (by_radix && !status)
        status = gpu_allocate(device, tasks * GPU_RADIX_DIGITS * (key.index64 ? 8 : 4), &counts);
    for (int pass = 0; pass <= last && !status; pass++) {
        if (by_radix)
            job.shift = 8 * pass;
        else
            job.width = pass > 0 ? tile << (pass - 1) : 0;
        job.values = pass == last && plan->values;
        job.indices = pass == last && plan->indices;
        const gpu_argument arguments[] = {gpu_pointer(plan->x),
                                          gpu_pointer(records[(pass + 1) % 2].address),
                                          gpu_pointer(records[pass % 2].address),
                                          gpu_pointer(plan->values),
                                          gpu_pointer(plan->indices),
                                          gpu_pointer(counts.address),
                                          gpu_value(&job, sizeof job)};
        for (int counting = by_radix; counting >= 0 && !status; counting--) {
            job.counting = counting;
            status = gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
        }
    }
    gpu_free(device, &counts);
    gpu_free(device, &records[0]);
    gpu_free(device, &records[1]);
    return status;
}

tn_status gpu_search(tn_device *device, const plan_search *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    const gpu_order_key key = gpu_order_key_for(
        plan->dtype, gpu_needs_index64(limits, core_max(plan->length, plan->count)));
    const gpu_kernel *kernel = gpu_kernel_get(device, &search_source, key.bits, group_size);
    if (!kernel) return core_failed();
    gpu_search_job job = {
        .order = gpu_order_of(plan->dtype, false), .length = plan->length, .right = plan->right};
    const int64_t groups = gpu_share_tasks(&job.tasks, limits, plan->count,
                                           limits->cpu_like ? CPU_SEARCHES : group_size);
    const gpu_argument arguments[] = {gpu_pointer(plan->sorted), gpu_pointer(plan->values),
                                      gpu_pointer(plan->out), gpu_value(&job, sizeof job)};
    return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
}
