/* Fourier transforms: shares a batch among threads and lanes.
 *
 * Short rows each take a lane (lanes.h), and longer ones all the lanes (rows.h). That choice
 * depends on the length alone, so a row has the same bits in any batch. The exception is rows that
 * lie side by side, as along a leading axis: they take a lane each up to a far greater length,
 * since they need no transposition for it. */
#include "core/error.h"
#include "core/pool.h"
#include "cpu/fft/cache.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"
#include "plan/simplify.h"

enum {
    /* Columns take lanes up to this length, at which a thread's buffer has 16 MB. */
    LONGEST_COLUMN = 1 << 17,
    /* Fewer rows side by side would leave most lanes idle. */
    FEWEST_COLUMNS = 4,
    /* Beside an element of a simple map, for the choice of threads. */
    POINT_WEIGHT = 4,
    /* The points in a task, at least: some microseconds of work. */
    TASK_POINTS = 4096,
    /* With fewer long rows than this for each thread, the threads share each row instead. */
    ROWS_PER_THREAD = 4,
    /* The next group of rows is fetched early, or with short rows what lies this many bytes on. */
    LEAST_AHEAD = 4096
};

/* The input or the output of transforms in lanes. */
typedef struct {
    const plan_view *view;
    int64_t size; /* of an element */
    fft_layout layout;
    fft_group group;
    int64_t offsets[FFT_MAX_LANES]; /* of a whole group along the batch's last axis */
} side;

typedef struct {
    const plan_fft *plan;
    const fft_recipe *recipe;
    char *scratch;
    int64_t scratch_each;
    int64_t count, per_task; /* of groups or rows */
    /* No group crosses from one line of so many rows to the next. */
    int64_t line, groups_per_line;
    side in, out;
} job;

static int64_t last_extent(const plan_fft *plan) {
    return plan->batch.ndim > 0 ? plan->batch.shape[plan->batch.ndim - 1] : 1;
}

static int64_t last_stride(const plan_fft *plan, const plan_view *view) {
    return plan->batch.ndim > 0 ? view->strides[plan->batch.ndim - 1] : 0;
}

static bool has_columns(const plan_fft *plan, const plan_view *view, int64_t step) {
    return step != 1 && last_stride(plan, view) == 1 && last_extent(plan) >= FEWEST_COLUMNS;
}

static int64_t element_bytes(const fft_kernels *kernels, bool real) {
    return (int64_t)kernels->real_bytes * (real ? 1 : 2);
}

static void set_side(side *own, const plan_fft *plan, const fft_kernels *kernels, bool real,
                     const plan_view *view, int64_t step, int64_t count, const fft_place *places) {
    own->view = view;
    own->size = element_bytes(kernels, real);
    own->layout = step == 1                       ? FFT_ROWS
                  : has_columns(plan, view, step) ? FFT_COLUMNS
                                                  : FFT_SCATTERED;
    own->group = (fft_group){.offsets = own->offsets,
                             .parts = real ? 1 : 2,
                             .step = step * own->size,
                             .reals = real ? count : 2 * count,
                             .places = places};
    const int64_t pitch = last_stride(plan, view) * own->size, last = last_extent(plan) - 1;
    own->group.ahead = own->layout == FFT_ROWS ? core_max(kernels->lanes * pitch, LEAST_AHEAD)
                                               : FFT_STEPS_AHEAD * own->group.step;
    for (int i = 0; i < kernels->lanes; i++) own->offsets[i] = core_min(i, last) * pitch;
}

/* Rows `first` and on. `offsets` is room for a group that is not `regular`. */
static fft_group group_at(const side *own, const plan_space *batch, int64_t first, int rows,
                          int lanes, bool regular, int64_t *offsets) {
    fft_group group = own->group;
    group.rows = rows;
    group.data = own->view->data;
    if (regular || own->layout == FFT_COLUMNS) {
        group.data += plan_offset(batch, own->view->strides, first) * own->size;
        return group;
    }
    int64_t offset = 0;
    for (int i = 0; i < lanes; i++) {
        if (i < rows) offset = plan_offset(batch, own->view->strides, first + i) * own->size;
        offsets[i] = offset;
    }
    group.offsets = offsets;
    return group;
}

static void run_groups(void *context, int64_t task, int worker) {
    const job *work = context;
    const plan_fft *plan = work->plan;
    const fft_lanes *lanes = work->recipe->lanes;
    const fft_kernels *kernels = lanes->kernels;
    const int width = kernels->lanes;
    const int64_t extent = last_extent(plan), given = work->in.group.reals;
    const fft_list padding = {FFT_CLEAR, lanes->in_reals - given, lanes->in + given, NULL};
    char *buffer = work->scratch + worker * work->scratch_each;

    const int64_t start = task * work->per_task;
    int64_t within = start % work->groups_per_line * width;
    int64_t first = start / work->groups_per_line * work->line + within;
    for (int64_t left = core_min(work->per_task, work->count - start); left > 0; left--) {
        const int rows = (int)core_min(width, work->line - within);
        const int64_t along = plan->batch.ndim > 1 ? first % extent : first;
        const bool regular = along + width <= extent || (along == 0 && rows == extent);
        int64_t offsets[FFT_MAX_LANES];
        const fft_group in =
            group_at(&work->in, &plan->batch, first, rows, width, regular, offsets);
        kernels->load[work->in.layout](buffer, &in);
        if (padding.count > 0) kernels->lists[FFT_CLEAR](buffer, &padding);
        fft_run_lanes(lanes, buffer);
        const fft_group out =
            group_at(&work->out, &plan->batch, first, rows, width, regular, offsets);
        kernels->store[work->out.layout](buffer, &out, plan->scale * lanes->gain);
        first += rows;
        within = within + rows < work->line ? within + rows : 0;
    }
}

/* Lets up to `threads` threads, each with its own scratch memory, share the job's items. */
static tn_status share(job *work, int threads, int64_t points_each, cpu_task *task) {
    work->per_task = threads > 1 ? core_divide_up(TASK_POINTS, points_each) : work->count;
    const int64_t tasks = threads > 1 ? core_divide_up(work->count, work->per_task) : 1;
    threads = (int)core_min(threads, tasks);
    const size_t bytes = (size_t)threads * (size_t)work->scratch_each;
    work->scratch = core_allocate(bytes);
    if (!work->scratch) return core_failed();
    cpu_share(threads, tasks, task, work);
    core_free(work->scratch, bytes);
    return TN_OK;
}

static tn_status run_in_lanes(job *work, int threads) {
    const plan_fft *plan = work->plan;
    const fft_lanes *lanes = work->recipe->lanes;
    const fft_kernels *kernels = lanes->kernels;
    set_side(&work->in, plan, kernels, plan->kind == PLAN_FFT_FROM_REAL, &plan->x, plan->x_step,
             plan->given, lanes->in);
    set_side(&work->out, plan, kernels, plan->kind == PLAN_FFT_TO_REAL, &plan->out, plan->out_step,
             fft_outputs(plan->kind, plan->n), lanes->out);
    const bool columns = work->in.layout == FFT_COLUMNS || work->out.layout == FFT_COLUMNS;
    work->line = columns ? last_extent(plan) : plan->batch.size;
    work->groups_per_line = core_divide_up(work->line, kernels->lanes);
    work->count = plan->batch.size / work->line * work->groups_per_line;
    work->scratch_each = core_round_up(lanes->bytes, CORE_CACHE_LINE);
    return share(work, threads, plan->n * kernels->lanes, run_groups);
}

static void run_row(const job *work, int64_t position, char *scratch, int threads) {
    const plan_fft *plan = work->plan;
    const fft_row *row = work->recipe->row;
    const int64_t out = plan_offset(&plan->batch, plan->out.strides, position) *
                        element_bytes(row->kernels, plan->kind == PLAN_FFT_TO_REAL);
    const int64_t x = plan_offset(&plan->batch, plan->x.strides, position) *
                      element_bytes(row->kernels, plan->kind == PLAN_FFT_FROM_REAL);
    fft_run_row(row, plan, plan->out.data + out, plan->x.data + x, scratch, threads);
}

static void run_rows(void *context, int64_t task, int worker) {
    const job *work = context;
    const int64_t first = task * work->per_task;
    for (int64_t i = first; i < core_min(first + work->per_task, work->count); i++)
        run_row(work, i, work->scratch + worker * work->scratch_each, 1);
}

static tn_status run_by_rows(job *work, int threads) {
    const plan_fft *plan = work->plan;
    const int within = cpu_threads_for(plan->n * POINT_WEIGHT);
    work->count = plan->batch.size;
    if (within == 1 || (work->count >= (int64_t)threads * ROWS_PER_THREAD) ||
        (within < threads && work->count >= within)) {
        work->scratch_each = fft_row_scratch(work->recipe->row, plan, 1);
        return share(work, threads, plan->n, run_rows);
    }
    const size_t bytes = (size_t)fft_row_scratch(work->recipe->row, plan, within);
    char *scratch = core_allocate(bytes);
    if (!scratch) return core_failed();
    for (int64_t i = 0; i < work->count; i++) run_row(work, i, scratch, within);
    core_free(scratch, bytes);
    return TN_OK;
}

tn_status cpu_fft(tn_device *device, const plan_fft *plan) {
    (void)device;
    const bool columns =
        has_columns(plan, &plan->x, plan->x_step) || has_columns(plan, &plan->out, plan->out_step);
    job work;
    work.plan = plan;
    work.recipe = fft_take_recipe(plan, columns && plan->n <= LONGEST_COLUMN);
    if (!work.recipe) return core_failed();
    const int threads = cpu_threads_for(plan->batch.size * plan->n * POINT_WEIGHT);
    const tn_status status =
        work.recipe->lanes ? run_in_lanes(&work, threads) : run_by_rows(&work, threads);
    fft_give_recipe(work.recipe);
    return status;
}
