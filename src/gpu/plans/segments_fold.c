/* Launching the folds, scans and softmaxes of segments. kernels/segments/parts.h says how the rows
 * are shared. If no segment is cut, each is one launch. Otherwise a fold is two, and the others are
 * three. The cuts depend on the plan's numbers and the device only, so the bits never change. */
#include "gpu/plans/fold.h"
#include "gpu/plans/segments.h"
#include "gpu/runtime/memory.h"

enum {
    /* Rows that a lane loads at once, and that it should have in a segment of the mean length. */
    BATCH = 8,
    SCAN_BATCH = 4,
    USUAL_DEPTH = 16,
    /* A lane's rows in a whole part. Fewer take no longer than the launch that cutting them costs,
     * and more would leave a large job waiting for its last groups. */
    LEAST_DEPTH = 64,
    MOST_DEPTH = 1024,
    STRESSED_DEPTH = 2,
    /* A CPU streams narrow rows. Wide ones it takes a column at a time, in parts that stay cached.
     */
    CPU_NARROW_DEPTH = 16384,
    /* A team whose segments have a few rows for each has this many lanes, whose loads and stores
     * then cover half a sector. More would spend longer finding the segment than reading it. */
    SMALLEST_TEAM = 4,
    /* Narrower rows are under a sector of memory, so neighbouring lanes go down a column. */
    NARROWEST_ACROSS = 8,
    WARP = 32,
    SECTOR_BYTES = 32,
    STATE_BYTES = 24, /* the largest */
    /* The bytes of a row that a lane of softmax.cl holds, unless the row needs more, and at most.
     */
    HELD_BYTES = 64,
    MOST_HELD_BYTES = 256,
    CPU_GRAIN = 4096 /* the fewest elements for which a CPU starts another group */
};

enum { BY_PARTIALS, BY_MOMENTS, BY_EXPONENTIALS };

/* A kernel's key is a gpu_fold_key with these fields above it. */
enum { METHOD_BIT = 56, GIVES_BIT = 58, GATHERED_BIT = 60 };

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const gpu_fold_key key = {bits};
    gpu_specialize_fold(text, key);
    gpu_print(text, "#define BY_PARTIALS %d\n#define BY_MOMENTS %d\n#define BY_EXPONENTIALS %d\n",
              BY_PARTIALS, BY_MOMENTS, BY_EXPONENTIALS);
    gpu_print(text, "#define METHOD %d\n#define GIVES %d\n#define GATHERED %d\n",
              (int)(bits >> METHOD_BIT & 3), (int)(bits >> GIVES_BIT & 3),
              (int)(bits >> GATHERED_BIT));
    gpu_print(text, "#define NORMALIZED(x) %s\n",
              key.dtype == TN_BOOL ? "(number)((x) != 0)" : "(x)");
}

static const gpu_source fold_source = {"gpu/kernels/segments/fold.cl", "segments_fold", specialize};
static const gpu_source scan_source = {"gpu/kernels/segments/scan.cl", "segments_scan", specialize};
static const gpu_source softmax_source = {"gpu/kernels/segments/softmax.cl", "softmax", specialize};

/* What runs, with the log2 of the teams' sizes. */
typedef struct {
    gpu_segments_job job;
    tn_dtype dtype;
    uint64_t method;
    bool scans;
    const char *x, *out, *offsets, *order, *index;
    int first_shift, later_shift, states_shift;
    core_memory states;
} work;

static int64_t elements_of(const work *w) { return w->job.runs.total * w->job.width; }

static bool is_cut(const work *w) { return w->job.runs.longest > w->job.fold.span; }

static int shift_within(int64_t lanes, int most) {
    return (int)core_min(gpu_shift_below(core_max(lanes, 1)), most);
}

/* Teams merge states by the segment or by the window, whichever are fewer. Most find nothing to do,
 * so they are only as large as costs little beside the rows. */
static int choose_states_shift(const work *w, int64_t span, const gpu_limits *limits) {
    const gpu_runs *runs = &w->job.runs;
    const int64_t teams = core_min(runs->count, core_divide_up(runs->total, span)) * w->job.width;
    const int64_t affordable = core_max(elements_of(w) / LEAST_DEPTH, gpu_resident_lanes(limits));
    return shift_within(core_min(runs->longest / span, affordable / teams),
                        gpu_shift_below(gpu_group_size(limits)));
}

/* Sets the span and the sizes of the teams. */
static void cut_into_parts(work *w, const gpu_limits *limits) {
    gpu_segments_job *job = &w->job;
    const gpu_runs *runs = &job->runs;
    const int64_t resident = gpu_resident_lanes(limits);
    int most = gpu_shift_below(gpu_group_size(limits));
    if (!job->fold.along_first)
        most = (int)core_max(most - shift_within(job->width, gpu_shift_below(WARP)), 0);

    /* Teams suit the mean length, and grow towards the longest while the device has room. */
    const int64_t spare =
        core_min(core_divide_up(runs->longest, SCAN_BATCH), resident / (runs->count * job->width));
    const int64_t mean = runs->total / runs->count;
    const int64_t usual = 2 * mean / (w->scans ? USUAL_DEPTH / 2 : USUAL_DEPTH);
    const int64_t least = job->fold.along_first ? core_min(mean / SMALLEST_TEAM, SMALLEST_TEAM) : 1;
    w->first_shift = shift_within(core_max(core_max(usual, least), spare), most);

    int64_t depth = core_min(core_max(elements_of(w) / resident / 2, LEAST_DEPTH), MOST_DEPTH);
    if (limits->cpu_like) depth = job->fold.along_first ? CPU_NARROW_DEPTH : LEAST_DEPTH;
    int64_t span = (limits->stressed ? STRESSED_DEPTH : depth) << w->first_shift;
    /* No lane should have more states to merge than rows to fold. */
    while (runs->longest / span >> choose_states_shift(w, span, limits) > span >> w->first_shift)
        span *= 2;
    job->fold.span = span;
    job->windows = core_divide_up(runs->total, span);
    w->later_shift =
        (int)core_max(shift_within(core_min(span / USUAL_DEPTH, WARP), most), w->first_shift);
    w->states_shift = choose_states_shift(w, span, limits);
}

/* No less than any offset in x, or than the lanes' numbers. out is reached through 64 bits. */
static int64_t reach_of(const work *w) {
    const gpu_segments_job *job = &w->job;
    const double rows = (double)core_max(job->runs.total, job->runs.count) + 1;
    const double reach = 2 * rows * (double)core_max(core_abs(job->x_strides[1]), job->width);
    return reach > INT32_MAX ? INT64_MAX : core_max((int64_t)reach, job->extent);
}

static gpu_fold_key general_key(const tn_device *device, const work *w) {
    gpu_fold_key key = {w->method << METHOD_BIT | (uint64_t)(w->order != NULL) << GATHERED_BIT};
    key.dtype = w->dtype;
    key.has_float64 = device->has_float64;
    key.index64 = gpu_needs_index64(gpu_limits_of(device), reach_of(w));
    key.scaled = gpu_is_scaled(w->job.fold.kind, w->dtype);
    return key;
}

static const gpu_kernel *kernel_for(tn_device *device, const work *w, const gpu_source *source,
                                    int batch) {
    const gpu_limits *limits = gpu_limits_of(device);
    gpu_fold_key key = general_key(device, w);
    if (gpu_is_large(limits, elements_of(w))) {
        key.kind = w->job.fold.kind;
        key.dtypes = w->job.fold.dtypes;
        key.batch_shift =
            gpu_shift_below(key.scaled || core_item_size(w->dtype) > 8 ? batch / 2 : batch);
    }
    return gpu_kernel_get(device, source, key.bits, gpu_group_size(limits));
}

static tn_status launch(tn_device *device, work *w, const gpu_kernel *kernel, uint32_t input) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    gpu_segments_job *job = &w->job;
    const bool merges = input == GPU_PART_STATES, by_segment = job->runs.count <= job->windows;
    job->input = input;
    job->fold.along_shift = merges ? w->states_shift : w->first_shift;
    job->later_shift = merges ? w->states_shift : w->later_shift;
    const int64_t later = is_cut(w) && !(merges && by_segment) ? job->windows : 0;
    const int64_t first = merges && !by_segment ? 0 : job->runs.count;
    job->later_tasks = core_divide_up(later * job->width, group_size >> job->later_shift);
    const int64_t tasks =
        job->later_tasks + core_divide_up(first * job->width, group_size >> job->fold.along_shift);
    const int64_t grain =
        limits->cpu_like ? core_divide_up(CPU_GRAIN, elements_of(w) / tasks + 1) : 1;
    const int64_t groups = gpu_share_tasks(&job->fold.tasks, limits, tasks, grain);
    const gpu_argument arguments[] = {gpu_pointer(w->x),          gpu_pointer(w->out),
                                      gpu_pointer(w->offsets),    gpu_pointer(w->states.address),
                                      gpu_pointer(w->order),      gpu_pointer(w->index),
                                      gpu_value(job, sizeof *job)};
    return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
}

static tn_status run(tn_device *device, work *w) {
    cut_into_parts(w, gpu_limits_of(device));
    const gpu_kernel *last = w->scans ? kernel_for(device, w, &scan_source, SCAN_BATCH)
                                      : kernel_for(device, w, &fold_source, BATCH);
    if (!last) return core_failed();
    if (!is_cut(w)) return launch(device, w, last, GPU_ALL_ROWS);

    const gpu_kernel *first = kernel_for(device, w, &fold_source, BATCH);
    if (!first) return core_failed();
    tn_status status =
        gpu_allocate(device, 2 * w->job.windows * w->job.width * STATE_BYTES, &w->states);
    if (!status) status = launch(device, w, first, w->scans ? GPU_CUT_ROWS : GPU_ALL_ROWS);
    if (!status) status = launch(device, w, last, GPU_PART_STATES);
    if (!status && (w->scans || w->job.gives >= GPU_GIVE_SOFTMAX))
        status = launch(device, w, last, w->scans ? GPU_ALL_ROWS : GPU_CUT_ROWS);
    gpu_free(device, &w->states);
    return status;
}

/* Whether softmax.cl can take the plan. */
static bool fits_in_registers(const plan_segments *plan, const gpu_limits *limits) {
    return !limits->cpu_like && !plan->runs.offsets && plan->width == 1 && plan->pitch == 1 &&
           plan->runs.longest <=
               gpu_group_size(limits) * (MOST_HELD_BYTES / core_item_size(plan->dtype));
}

static tn_status run_in_registers(tn_device *device, work *w, const plan_segments *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    const int64_t length = plan->runs.longest, x_size = core_item_size(plan->x_dtype);
    const bool folds = w->job.gives == GPU_GIVE_FOLD;
    const int64_t out_size = folds ? x_size : core_item_size(plan->out_dtype);
    const int64_t held =
        core_max(HELD_BYTES / core_item_size(plan->dtype),
                 INT64_C(1) << gpu_shift_above(core_divide_up(length, group_size)));
    int64_t pack = core_min(GPU_PACK_BYTES / core_max(x_size, out_size), held);
    if (!gpu_is_large(limits, plan->runs.total) || length % pack != 0 ||
        (uintptr_t)plan->x % (pack * x_size) != 0 ||
        (!folds && (uintptr_t)plan->out % (pack * out_size) != 0))
        pack = 1;

    gpu_fold_key key = general_key(device, w);
    key.bits |= (uint64_t)w->job.gives << GIVES_BIT;
    key.dtypes = w->job.fold.dtypes;
    key.pack_shift = gpu_shift_below(pack);
    key.batch_shift = gpu_shift_below(held / pack);
    const gpu_kernel *kernel = gpu_kernel_get(device, &softmax_source, key.bits, group_size);
    if (!kernel) return core_failed();

    /* A team's loads fill sectors, if the row does. */
    const int64_t lanes =
        core_max(core_divide_up(length, held), core_min(SECTOR_BYTES / x_size, length) / pack);
    gpu_fold_job *fold = &w->job.fold;
    fold->along_shift = gpu_shift_above(core_min(lanes, group_size));
    const int64_t groups = gpu_share_tasks(
        &fold->tasks, limits, core_divide_up(plan->runs.count, group_size >> fold->along_shift), 1);
    const gpu_argument arguments[] = {gpu_pointer(plan->x), gpu_pointer(plan->out),
                                      gpu_value(&w->job, sizeof w->job)};
    return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
}

static const struct {
    uint8_t kind, method, gives;
} routines[] = {
    [PLAN_SEGMENTS_SUM] = {PLAN_SUM, BY_PARTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_PROD] = {PLAN_PROD, BY_PARTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_MAX] = {PLAN_MAX, BY_PARTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_MIN] = {PLAN_MIN, BY_PARTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_ARGMAX] = {PLAN_ARGMAX, BY_PARTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_ARGMIN] = {PLAN_ARGMIN, BY_PARTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_MEAN] = {PLAN_SUM, BY_PARTIALS, GPU_GIVE_MEAN},
    [PLAN_SEGMENTS_VAR] = {PLAN_SUM, BY_MOMENTS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_LOGSUMEXP] = {PLAN_SUM, BY_EXPONENTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_CUMULATIVE_SUM] = {PLAN_SUM, BY_PARTIALS, GPU_GIVE_FOLD},
    [PLAN_SEGMENTS_SOFTMAX] = {PLAN_SUM, BY_EXPONENTIALS, GPU_GIVE_SOFTMAX},
    [PLAN_SEGMENTS_LOG_SOFTMAX] = {PLAN_SUM, BY_EXPONENTIALS, GPU_GIVE_LOG_SOFTMAX},
};

tn_status gpu_fold_segments(tn_device *device, const plan_segments *plan) {
    const plan_reduction kind = routines[plan->routine].kind;
    work w = {.job = {.fold = {.kind = kind,
                               .dtypes = plan->x_dtype | plan->out_dtype << 4,
                               .along_first = plan->width < NARROWEST_ACROSS},
                      .runs = gpu_runs_of(&plan->runs),
                      .width = plan->width,
                      .x_strides = {0, plan->pitch, 1},
                      .out_strides = {0, plan->width, 1},
                      .gives = routines[plan->routine].gives},
              .dtype = plan->dtype,
              .method = routines[plan->routine].method,
              .scans = plan->routine == PLAN_SEGMENTS_CUMULATIVE_SUM,
              .x = plan->x,
              .out = plan->out,
              .offsets = plan->runs.offsets};
    w.job.fold.identity = (w.scans ? gpu_identity : gpu_fold_start)(kind, plan->dtype);
    if (w.method == BY_MOMENTS)
        scalar_convert(&w.job.correction, plan->dtype, &plan->correction, TN_FLOAT64);
    if (fits_in_registers(plan, gpu_limits_of(device))) return run_in_registers(device, &w, plan);
    return run(device, &w);
}

tn_status gpu_combine_runs(tn_device *device, const plan_combine *plan, const plan_runs *runs,
                           const char *order) {
    const int64_t *from = plan->values_strides, *to = plan->out_strides;
    work w = {.job = {.fold = {.identity = gpu_identity(plan->kind, plan->dtype),
                               .kind = plan->kind,
                               .dtypes = plan->values_dtype | plan->out_dtype << 4,
                               .along_first = plan->inner < NARROWEST_ACROSS},
                      .runs = gpu_runs_of(runs),
                      .width = plan->outer * plan->inner,
                      .inner = plan->inner,
                      .extent = plan->extent,
                      .x_strides = {from[0], from[1], from[2]},
                      .out_strides = {to[0], to[1], to[2]}},
              .dtype = plan->dtype,
              .x = plan->values,
              .out = plan->out,
              .offsets = runs->offsets,
              .order = order,
              .index = plan->index};
    return run(device, &w);
}
