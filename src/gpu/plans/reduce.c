/* Launching a reduction. Where the results alone would not occupy the device, the reduced space is
 * cut into parts and a second pass reduces the parts' results. The cuts depend on shapes and
 * strides only, and nothing is atomic, so a result has the same bits every time.
 *
 * Floating sums and extremes of contiguous rows go to rows.c. */
#include "gpu/plans/fold.h"
#include "gpu/plans/plans.h"
#include "gpu/plans/rows.h"
#include "gpu/runtime/memory.h"

#include <string.h>

enum {
    /* The tasks that occupy a device: 8 for each multiprocessor of a large GPU. */
    GPU_TASKS = 1024,
    GPU_LANES = GPU_TASKS * 256,
    WARP_LANES = 32,
    CPU_TASKS = 64,
    /* The fewest packs that make it worth giving a lane a part. */
    GPU_DEPTH = 16,
    CPU_DEPTH = 1024,
    LEAST_DEPTH = 4,   /* and the fewest that make it worth a lane */
    CPU_GRAIN = 16384, /* the fewest elements for which a CPU starts another group */
    /* A lane's running results: in bytes, which on a CPU are a cache line, and in number. */
    RESULT_BYTES = 64,
    GPU_RESULTS = 8,
    CPU_RESULTS = 16,
    /* A lane keeps 64 bytes in flight, in up to 8 loads. */
    BYTES_IN_FLIGHT = 64,
    MOST_BATCH = 8,
    MOST_SCALED_TERMS = 16, /* at a time, since each takes much code */
    CPU_BATCH = 4
};

enum { X, Y, OUT };

static bool seeks(plan_reduction kind) { return kind == PLAN_ARGMAX || kind == PLAN_ARGMIN; }
static bool pairs(plan_reduction kind) { return kind == PLAN_DOT || kind == PLAN_DISTANCE; }

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const gpu_fold_key key = {bits};
    gpu_specialize_fold(text, key);
    gpu_print(text, "#define IN_ROWS %d\n#define REDUCED_RANK %s\n", key.in_rows,
              key.one_reduced_axis ? "1" : "job->reduced_rank");
    gpu_print(text, "#define IS_BOOL %d\n#define MAY_COUNT %d\n#define MAY_PLACE %d\n",
              key.dtype == TN_BOOL, key.dtype == TN_INT64,
              !key.dtypes || seeks(key.kind) || key.scaled);
}

static const gpu_source source = {"gpu/kernels/reduce/reduce.cl", "reduce", specialize};

typedef struct {
    gpu_fold_key key;
    gpu_axes list;
    gpu_reduce_job job;
    const char *x, *y;
    int64_t elements;
    gpu_bits identity;
} reduce_pass;

/* A count is a sum of int64. */
static tn_dtype running_dtype(const plan_reduce *plan) {
    return plan->kind == PLAN_COUNT ? TN_INT64 : plan->dtype;
}

/* Picks the packs of a large pass, and makes their axis count them. */
static void choose_packs(reduce_pass *pass, const plan_reduce *plan, const gpu_limits *limits) {
    gpu_reduce_job *job = &pass->job;
    const bool in_rows = job->fold.along_first;
    const int axis = in_rows ? 0 : (int)job->reduced_rank;
    gpu_axis *packed = &pass->list.axes[axis];
    const int64_t size =
        core_max(core_item_size(plan->x.dtype), pass->y ? core_item_size(plan->y.dtype) : 1);
    int64_t pack = limits->cpu_like ? CPU_RESULTS : core_min(GPU_PACK_BYTES / size, GPU_RESULTS);
    pack = packed->strides[X] == 1 ? core_min(pack, RESULT_BYTES / core_item_size(pass->key.dtype))
                                   : 1;
    /* Only a row that is all of the reduced space can have a tail. */
    const bool may_have_tail = in_rows && job->reduced_rank == 1;
    while (pack > 1 && (may_have_tail ? pack > packed->extent : packed->extent % pack != 0))
        pack /= 2;

    pass->key.accesses = gpu_axes_access(&pass->list, axis, X, &plan->x, (int)pack, limits);
    if (pass->y)
        pass->key.accesses |= gpu_axes_access(&pass->list, axis, Y, &plan->y, (int)pack, limits)
                              << 4;
    pass->key.pack_shift = gpu_shift_below(pack);
    int64_t batch = core_min(BYTES_IN_FLIGHT / (pack * size) / (pass->y ? 2 : 1), MOST_BATCH);
    if (pass->key.scaled) batch = core_min(batch, MOST_SCALED_TERMS / pack);
    pass->key.batch_shift = gpu_shift_below(limits->cpu_like ? CPU_BATCH : batch);
    pass->key.in_rows = in_rows;
    pass->key.one_reduced_axis = job->reduced_rank == 1;
    job->tail = packed->extent & (pack - 1);
    packed->extent -= job->tail;
    const gpu_line line = gpu_axes_cut(&pass->list, axis, pack);
    job->y_step = line.steps[Y];
    job->out_step = line.steps[OUT];
}

/* The packs that a lane should have. While lanes are scarce that is one batch. When they are not,
 * longer loops save steps of combining them, but a warp still shares a row. */
static int64_t depth_of(const reduce_pass *pass) {
    const gpu_fold_job *fold = &pass->job.fold;
    const int64_t least = core_max(1 << pass->key.batch_shift, LEAST_DEPTH);
    if (fold->columns * fold->length < (int64_t)GPU_LANES * GPU_DEPTH) return least;
    return core_max(core_min(fold->length / WARP_LANES, GPU_DEPTH), least);
}

/* Sets all of a pass but how it is cut into parts. `reads_y` may be for the parts' places. */
static void describe(reduce_pass *pass, const tn_device *device, const plan_reduce *plan,
                     bool reads_y) {
    const gpu_limits *limits = gpu_limits_of(device);
    gpu_reduce_job *job = &pass->job;
    gpu_axes *list = &pass->list;
    const tn_dtype dtype = running_dtype(plan);
    memset(job, 0, sizeof *job);
    pass->x = plan->x.data;
    pass->y = reads_y ? plan->y.data : NULL;
    pass->elements = plan->kept.size * plan->reduced.size;
    list->rank = 0;
    gpu_axes_append(
        list, &plan->reduced,
        (const int64_t *[GPU_OPERANDS]){plan->x_reduced, reads_y ? plan->y_reduced : NULL});
    job->reduced_rank = list->rank;
    gpu_axes_append(list, &plan->kept,
                    (const int64_t *[GPU_OPERANDS]){
                        plan->x.strides, reads_y ? plan->y.strides : NULL, plan->out.strides});
    job->kept_rank = list->rank - job->reduced_rank;

    job->fold.kind = plan->kind;
    job->fold.dtypes = plan->x.dtype | (reads_y ? plan->y.dtype << 4 : 0) | plan->out.dtype << 8;
    job->fold.identity = pass->identity;
    job->fold.along_first = gpu_runs_along(&list->axes[0], &list->axes[job->reduced_rank]);
    job->first = job->last = true;
    if (core_is_floating(dtype) && (plan->kind == PLAN_SUM || plan->kind == PLAN_DISTANCE)) {
        job->divide = plan->divisor != 1;
        job->root = plan->root;
        scalar_convert(&job->divisor, dtype, &plan->divisor, TN_FLOAT64);
    }

    pass->key = (gpu_fold_key){0};
    pass->key.dtype = dtype;
    pass->key.scaled = gpu_is_scaled(plan->kind, dtype);
    pass->key.has_float64 = device->has_float64;
    pass->key.index64 = gpu_needs_index64(limits, gpu_axes_reach(list));
    if (gpu_is_large(limits, pass->elements)) choose_packs(pass, plan, limits);
    job->fold.length = job->fold.span = gpu_axes_size(list, 0, (int)job->reduced_rank);
    job->fold.columns = gpu_axes_size(list, (int)job->reduced_rank, (int)job->kept_rank);
    gpu_seat_lanes(&job->fold, gpu_group_size(limits), depth_of(pass));
}

static tn_status run(tn_device *device, reduce_pass *pass, char *out, char *places) {
    const gpu_limits *limits = gpu_limits_of(device);
    gpu_fold_job *fold = &pass->job.fold;
    if (gpu_is_large(limits, pass->elements)) {
        pass->key.kind = fold->kind;
        pass->key.dtypes = fold->dtypes;
    }
    const gpu_kernel *kernel =
        gpu_kernel_get(device, &source, pass->key.bits, gpu_group_size(limits));
    if (!kernel) return core_failed();
    const int64_t count = fold->blocks * core_divide_up(fold->length, fold->span);
    const int64_t grain = limits->cpu_like ? core_divide_up(CPU_GRAIN, pass->elements / count) : 1;
    const int64_t groups = gpu_share_tasks(&fold->tasks, limits, count, grain);
    const char *const pointers[] = {pass->x, pass->y, out, places};
    return gpu_launch_over(device, kernel, groups, CORE_COUNT(pointers), pointers, &pass->list,
                           &pass->job.space, gpu_value(&pass->job, sizeof pass->job));
}

/* Sets the span, and returns how many parts that makes. */
static int64_t cut_into_parts(reduce_pass *pass, const gpu_limits *limits) {
    gpu_fold_job *fold = &pass->job.fold;
    const int64_t least = (int64_t)(limits->cpu_like ? CPU_DEPTH : GPU_DEPTH) << fold->along_shift;
    const int64_t parts =
        core_min((limits->cpu_like ? CPU_TASKS : GPU_TASKS) / fold->blocks, fold->length / least);
    if (parts < 2 || !gpu_is_large(limits, pass->elements)) return 1;
    fold->span = core_round_up(core_divide_up(fold->length, parts), least);
    return core_divide_up(fold->length, fold->span);
}

/* The reduction of the parts' results. */
static void plan_second_pass(plan_reduce *second, const plan_reduce *plan, int64_t parts,
                             bool along_first, char *values, char *places) {
    *second = *plan;
    second->kind = pairs(plan->kind) || plan->kind == PLAN_COUNT ? PLAN_SUM : plan->kind;
    second->dtype = running_dtype(plan);
    if (plan->kind == PLAN_DOT) second->divisor = 1, second->root = false;
    second->reduced = (plan_space){1, parts, {parts}};
    second->x = (plan_view){.data = values, .dtype = second->dtype};
    second->x_reduced[0] = second->y_reduced[0] =
        gpu_lay_out_parts(&second->x, &plan->kept, parts, along_first);
    second->y = second->x;
    second->y.data = places;
    second->y.dtype = TN_INT64;
}

static tn_status run_in_parts(tn_device *device, const plan_reduce *plan, reduce_pass *pass,
                              int64_t parts, char *exponents) {
    const bool placed = seeks(plan->kind) || pass->key.scaled;
    const int64_t count = plan->kept.size * parts, span = pass->job.fold.span;
    const int64_t bytes = core_round_up(count * core_item_size(pass->key.dtype), GPU_ALIGNMENT);
    core_memory scratch;
    tn_status status =
        gpu_allocate(device, bytes + (placed ? count * sizeof(int64_t) : 0), &scratch);
    if (status) return status;
    char *places = placed ? scratch.address + bytes : NULL;
    plan_reduce second, first = *plan;
    plan_second_pass(&second, plan, parts, pass->job.fold.along_first, scratch.address, places);
    first.out = second.x;
    first.divisor = 1;
    first.root = false;

    describe(pass, device, &first, pairs(plan->kind));
    pass->job.last = false;
    pass->job.fold.span = span;
    pass->job.fold.part_stride = second.x_reduced[0];
    status = run(device, pass, scratch.address, places);
    if (!status) {
        describe(pass, device, &second, placed);
        pass->job.first = false;
        pass->job.last = !exponents;
        status = run(device, pass, plan->out.data, exponents);
    }
    gpu_free(device, &scratch);
    return status;
}

tn_status gpu_reduce_from(tn_device *device, const plan_reduce *plan, gpu_bits identity,
                          char *exponents) {
    reduce_pass pass;
    pass.identity = identity;
    describe(&pass, device, plan, pairs(plan->kind));
    const int64_t parts = cut_into_parts(&pass, gpu_limits_of(device));
    if (parts > 1) return run_in_parts(device, plan, &pass, parts, exponents);
    pass.job.last = !exponents;
    return run(device, &pass, plan->out.data, exponents);
}

tn_status gpu_reduce(tn_device *device, const plan_reduce *plan) {
    if (gpu_has_row_order(plan)) return gpu_reduce_rows(device, plan);
    return gpu_reduce_from(device, plan, gpu_fold_start(plan->kind, running_dtype(plan)), NULL);
}
