/* Launching a sort, which sorts tiles and then merges them in pairs, and a search. */
#include "gpu/plans/plans.h"
#include "gpu/plans/shape.h"
#include "gpu/runtime/memory.h"

#include <math.h>

enum {
    /* For a tile's two copies: within the 32 KiB that every OpenCL device has. */
    TILE_BYTES = 24 * 1024,
    CPU_SEARCHES = 512 /* the fewest for which a CPU starts another group */
};

typedef union {
    uint64_t bits;
    struct {
        uint64_t key_bytes : 5, index64 : 1;
    };
} order_key;

static order_key key_for(tn_dtype dtype, bool index64) {
    order_key key = {0};
    key.key_bytes = core_max(core_item_size(dtype), 4);
    key.index64 = index64;
    return key;
}

/* A key and a position, with C's padding. */
static int64_t record_bytes(order_key key) {
    return key.key_bytes == 4 && !key.index64 ? 8 : core_max(key.key_bytes, 8) + 8;
}

static int64_t tile_records(order_key key) {
    return INT64_C(1) << gpu_shift_below(TILE_BYTES / 2 / record_bytes(key));
}

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const order_key key = {bits};
    gpu_print(text, "#define INDEX64 %d\n#define KEY_BYTES %d\n#define TILE %d\n", key.index64,
              key.key_bytes, (int)tile_records(key));
}

static const gpu_source sort_source = {"gpu/kernels/sort.cl", "sort", specialize};
static const gpu_source search_source = {"gpu/kernels/search.cl", "search", specialize};

static gpu_order order_of(tn_dtype dtype, bool descending) {
    gpu_order order = {.format = gpu_format(dtype),
                       .is_signed = core_is(dtype, TN_KIND_SIGNED_INTEGER),
                       .descending = descending};
    const float infinity = INFINITY;
    if (core_is_floating(dtype))
        scalar_convert(&order.infinity, core_real_dtype(dtype), &infinity, TN_FLOAT32);
    return order;
}

tn_status gpu_sort(tn_device *device, const plan_sort *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int64_t size = plan->rows * plan->length;
    const order_key key = key_for(plan->dtype, gpu_needs_index64(limits, size));
    const gpu_kernel *kernel =
        gpu_kernel_get(device, &sort_source, key.bits, gpu_group_size(limits));
    if (!kernel) return core_failed();
    const int64_t tile = tile_records(key);
    gpu_sort_job job = {.order = order_of(plan->dtype, plan->descending),
                        .rows = plan->rows,
                        .length = plan->length,
                        .row_tiles = core_divide_up(plan->length, tile),
                        .tile_rows = core_max(tile / plan->length, 1)};
    const int64_t groups = gpu_share_tasks(
        &job.tasks, limits, core_divide_up(plan->rows, job.tile_rows) * job.row_tiles, 1);

    /* The passes but the last write records, to two places in turn. */
    const int merges = gpu_shift_above(job.row_tiles);
    core_memory records[2] = {{0}};
    tn_status status = TN_OK;
    for (int i = 0; i < core_min(merges, 2) && !status; i++)
        status = gpu_allocate(device, size * record_bytes(key), &records[i]);
    for (int pass = 0; pass <= merges && !status; pass++) {
        job.width = pass > 0 ? tile << (pass - 1) : 0;
        job.values = pass == merges && plan->values;
        job.indices = pass == merges && plan->indices;
        const gpu_argument arguments[] = {gpu_pointer(plan->x),
                                          gpu_pointer(records[(pass + 1) % 2].address),
                                          gpu_pointer(records[pass % 2].address),
                                          gpu_pointer(plan->values),
                                          gpu_pointer(plan->indices),
                                          gpu_value(&job, sizeof job)};
        status = gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
    }
    gpu_free(device, &records[0]);
    gpu_free(device, &records[1]);
    return status;
}

tn_status gpu_search(tn_device *device, const plan_search *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    const order_key key =
        key_for(plan->dtype, gpu_needs_index64(limits, core_max(plan->length, plan->count)));
    const gpu_kernel *kernel = gpu_kernel_get(device, &search_source, key.bits, group_size);
    if (!kernel) return core_failed();
    gpu_search_job job = {
        .order = order_of(plan->dtype, false), .length = plan->length, .right = plan->right};
    const int64_t groups = gpu_share_tasks(&job.tasks, limits, plan->count,
                                           limits->cpu_like ? CPU_SEARCHES : group_size);
    const gpu_argument arguments[] = {gpu_pointer(plan->sorted), gpu_pointer(plan->values),
                                      gpu_pointer(plan->out), gpu_value(&job, sizeof job)};
    return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
}
