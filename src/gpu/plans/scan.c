/* Launching a scan, and a compaction, which is a scan of a mask.
 *
 * No group waits for another, which OpenCL does not promise to work. Where the columns alone would
 * not occupy the device, they are cut into parts: a reduction finds each part's total, a scan of
 * the totals gives the carries, and the last launch scans each part from its carry. That is three
 * passes over memory, where a copy has two. */
#include "gpu/plans/fold.h"
#include "gpu/plans/plans.h"
#include "gpu/runtime/memory.h"

enum {
    /* With this many blocks of columns for every two multiprocessors, reading x once beats having
     * more groups. On an H200, just under four take 0.8 of the time that parts do. */
    BLOCKS_PER_TWO_UNITS = 3,
    /* Several waves of tasks on a large GPU, whose totals a single group can still scan at once. */
    GPU_TASKS = 4000,
    FEWEST_TILES = 2, /* in a part */
    /* A CPU goes down one column at a time, and finds its neighbours' lines in cache only if the
     * parts are short. */
    CPU_COLUMN_SPAN = 64,
    PACK = 4,
    BATCH = 4
};

enum { X, OUT, CARRIES };

/* CAST_TOTALS have another dtype than their elements. */
typedef enum { ELEMENTS, TOTALS, CAST_TOTALS, MASK } scanned;

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const gpu_fold_key key = {bits};
    gpu_specialize_fold(text, key);
    gpu_print(text, "#define COMPACT %d\n", key.compact);
}

static const gpu_source source = {"gpu/kernels/reduce/scan.cl", "scan", specialize};

/* Specialises a large scan. The list's last axis is the scanned one. */
static void choose_packs(gpu_fold_key *key, const gpu_axes *list, const plan_scan *plan,
                         const gpu_limits *limits) {
    const int64_t size = core_item_size(plan->dtype);
    const int pack = size < 4 ? 2 * PACK : PACK;
    const int64_t widest = core_max(core_item_size(plan->x.dtype), core_item_size(plan->out.dtype));
    const int whole = limits->cpu_like ? pack : (int)core_min(pack, GPU_PACK_BYTES / widest);
    key->pack_shift = gpu_shift_below(whole);
    key->batch_shift =
        limits->cpu_like ? 0 : gpu_shift_below(size > 8 || key->scaled ? BATCH / 2 : BATCH);
    key->accesses = gpu_axes_access(list, list->rank - 1, X, &plan->x, whole, limits) |
                    gpu_axes_access(list, list->rank - 1, OUT, &plan->out, whole, limits) << 4;
}

static int64_t choose_span(const gpu_fold_job *fold, int64_t tile, const gpu_limits *limits) {
    if (limits->cpu_like) return fold->along_first ? fold->length : CPU_COLUMN_SPAN;
    if (fold->blocks >= core_min(BLOCKS_PER_TWO_UNITS * limits->compute_units / 2, GPU_TASKS))
        return fold->length;
    const int64_t span = core_divide_up(fold->length, GPU_TASKS / fold->blocks);
    return core_round_up(core_max(span, FEWEST_TILES * tile), tile);
}

/* `exponents` is NULL, or has those of scaled totals that are scanned in place. */
static tn_status scan(tn_device *device, const plan_scan *plan, scanned what, char *exponents);

/* Carry p combines parts 0 to p. The last part needs none of its own. */
static tn_status find_carries(tn_device *device, const plan_scan *plan, const gpu_fold_job *fold,
                              const plan_view *carries, char *exponents, int64_t count) {
    plan_reduce totals = {.kind = plan->kind,
                          .dtype = plan->dtype,
                          .kept = {0, plan->kept.size * count, {0}},
                          .reduced = {1, fold->span, {fold->span}},
                          .out = *carries,
                          .x = plan->x,
                          .x_reduced = {plan->x_step},
                          .divisor = 1};
    /* The parts are one more kept axis, the innermost unless the columns are. */
    const int new_axis = fold->along_first ? plan->kept.ndim : 0;
    for (int i = 0, from = 0; i <= plan->kept.ndim; i++) {
        if (i == new_axis && count == 1) continue;
        const int to = totals.kept.ndim++;
        totals.kept.shape[to] = i == new_axis ? count : plan->kept.shape[from];
        totals.x.strides[to] = i == new_axis ? fold->span * plan->x_step : plan->x.strides[from];
        totals.out.strides[to] = i == new_axis ? fold->part_stride : carries->strides[from];
        from += i != new_axis;
    }
    const tn_status status = gpu_reduce_from(device, &totals, fold->identity, exponents);
    if (status || count == 1) return status;
    const plan_scan running = {plan->kind, plan->dtype, plan->kept,        *carries,
                               *carries,   count,       fold->part_stride, fold->part_stride};
    return scan(device, &running, plan->x.dtype == plan->dtype ? TOTALS : CAST_TOTALS, exponents);
}

static void list_axes(gpu_axes *list, const plan_scan *plan, const plan_view *carries) {
    list->rank = 0;
    gpu_axes_append(list, &plan->kept,
                    (const int64_t *[GPU_OPERANDS]){plan->x.strides, plan->out.strides,
                                                    carries ? carries->strides : NULL});
}

static tn_status scan(tn_device *device, const plan_scan *plan, scanned what, char *exponents) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    gpu_axes list;
    list_axes(&list, plan, NULL);
    gpu_scan_job job = {.x_step = plan->x_step,
                        .out_step = plan->out_step,
                        .rank = list.rank,
                        .of_totals = exponents != NULL};
    list.axes[list.rank++] =
        (gpu_axis){.extent = plan->length, .strides = {plan->x_step, plan->out_step}};
    gpu_fold_job *fold = &job.fold;
    fold->columns = plan->kept.size;
    fold->length = fold->span = plan->length;
    fold->identity = gpu_identity(plan->kind, plan->dtype);
    fold->kind = plan->kind;
    fold->dtypes = plan->x.dtype | plan->out.dtype << 4;
    fold->along_first = gpu_runs_along(&list.axes[job.rank], &list.axes[0]);

    gpu_fold_key key = {0};
    key.dtype = plan->dtype;
    key.has_float64 = device->has_float64;
    key.index64 = gpu_needs_index64(limits, gpu_axes_reach(&list));
    key.compact = what == MASK;
    key.scaled = gpu_is_scaled(plan->kind, plan->dtype);
    const bool large = gpu_is_large(limits, fold->columns * fold->length);
    /* Totals can often share their elements' kernel, which saves a compile. */
    if (large || what != ELEMENTS) {
        key.kind = fold->kind;
        key.dtypes = fold->dtypes;
        choose_packs(&key, &list, plan, limits);
        /* Where they cannot, a shorter kernel will do for so few. */
        if (what == CAST_TOTALS && key.scaled) key.batch_shift = 0;
    }
    const gpu_kernel *kernel = gpu_kernel_get(device, &source, key.bits, group_size);
    if (!kernel) return core_failed();
    const int64_t depth = 1 << (key.pack_shift + key.batch_shift);
    gpu_seat_lanes(fold, group_size, depth);
    /* A reduction could not read the exponents. */
    if (large && !exponents) fold->span = choose_span(fold, depth << fold->along_shift, limits);

    const int64_t parts = core_divide_up(fold->length, fold->span);
    core_memory scratch = {0};
    plan_view carries = {.dtype = plan->dtype};
    char *carry_exponents = NULL;
    tn_status status = TN_OK;
    if (parts > 1) {
        const int64_t count = (parts - 1) * fold->columns;
        const int64_t bytes = core_round_up(count * core_item_size(plan->dtype), sizeof(int64_t));
        status = gpu_allocate(device, bytes + (key.scaled ? count * sizeof(int64_t) : 0), &scratch);
        if (status) return status;
        if (key.scaled) carry_exponents = scratch.address + bytes;
        carries.data = scratch.address;
        fold->part_stride = gpu_lay_out_parts(&carries, &plan->kept, parts - 1, fold->along_first);
        status = find_carries(device, plan, fold, &carries, carry_exponents, parts - 1);
    }
    if (!status) {
        list_axes(&list, plan, &carries);
        const int64_t groups = gpu_share_tasks(&fold->tasks, limits, fold->blocks * parts, 1);
        const char *const pointers[] = {plan->x.data, plan->out.data, carries.data, carry_exponents,
                                        exponents};
        status = gpu_launch_over(device, kernel, groups, CORE_COUNT(pointers), pointers, &list,
                                 &job.space, gpu_value(&job, sizeof job));
    }
    gpu_free(device, &scratch);
    return status;
}

tn_status gpu_scan(tn_device *device, const plan_scan *plan) {
    return scan(device, plan, ELEMENTS, NULL);
}

tn_status gpu_compact(tn_device *device, const plan_compact *plan) {
    const tn_dtype counter =
        gpu_needs_index64(gpu_limits_of(device), plan->length) ? TN_INT64 : TN_INT32;
    /* The kernel stores through `out` in its own way, so this describes no stores. */
    const plan_scan counting = {.kind = PLAN_SUM,
                                .dtype = counter,
                                .kept = {.size = 1},
                                .out = {.data = plan->out, .dtype = TN_BOOL},
                                .x = {.data = (char *)plan->mask, .dtype = TN_BOOL},
                                .length = plan->length,
                                .x_step = 1};
    return scan(device, &counting, MASK, NULL);
}
