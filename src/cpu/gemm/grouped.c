/* Each segment of rows times its own matrix.
 *
 * The rows are cut into bands of about equal cost, and where those are too few for the threads, the
 * columns into strips. A segment's method is that of its own product, however it is cut, so its
 * bits depend neither on the threads nor on the other segments. */
#include "cpu/gemm/gemm.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"

enum {
    /* Costs are only estimates, so a thread needs several bands to even them out. */
    BANDS_PER_THREAD = 16,
    MOST_BANDS = 512,
    /* Fetching a matrix takes about as long as multiplying this many rows by it. */
    MATRIX_COST = 16,
    /* Each part of a segment fetches the matrix again, so no part has fewer rows than this. */
    LEAST_PART_ROWS = 192,
    /* With fewer bands than this for each thread, the columns are divided too. */
    LEAST_BANDS_PER_THREAD = 4,
    /* Every tile's width divides a strip's, and the prefetchers can follow its rows. */
    STRIP_BYTES = 1024
};

typedef struct {
    int64_t segment, row; /* where it starts */
} band;

typedef struct {
    const plan_grouped *plan;
    const int64_t *offsets;
    int64_t size;
    int64_t band_count, strip_count, strip_width;
    char *scratch;
    int64_t scratch_bytes; /* for each thread */
    band bands[MOST_BANDS + 1];
} job;

/* What the segments' products have in common. */
static void begin_product(plan_gemm *product, const plan_grouped *plan) {
    *product = (plan_gemm){.dtype = plan->dtype,
                           .n = plan->n,
                           .k = plan->k,
                           .batch = {.size = 1},
                           .out = {NULL, plan->n, 1, false, {0}},
                           .a = {NULL, plan->a_row_stride, plan->a_column_stride, false, {0}},
                           .b = {NULL, plan->b_row_stride, plan->b_column_stride, false, {0}}};
    scalar_convert(&product->alpha, core_compute_dtype(plan->dtype), &(const uint8_t){1}, TN_UINT8);
}

static void set_segment(plan_gemm *product, const job *work, int64_t segment) {
    const plan_grouped *plan = work->plan;
    const int64_t first = work->offsets[segment];
    product->m = work->offsets[segment + 1] - first;
    product->a.data = (char *)plan->a + first * plan->a_row_stride * work->size;
    product->b.data = (char *)plan->b + segment * plan->b_step * work->size;
    product->out.data = plan->out + first * plan->n * work->size;
}

static int64_t widest_block(const cpu_gemm_method *method) {
    return method->stage_out ? CPU_GEMM_STAGED_COLUMNS : CPU_GEMM_BLOCK_COLUMNS;
}

static cpu_gemm_scratch layout_for(const cpu_gemm_method *method, const cpu_gemm_block *block) {
    return cpu_gemm_scratch_for(method, 1, core_min(block->rows, CPU_GEMM_BLOCK_ROWS),
                                core_min(block->call.columns, widest_block(method)));
}

/* Computes `rows` rows of a product from `top` on, within the strip that starts at `left`. */
static void multiply(const job *work, const plan_gemm *product, int64_t top, int64_t rows,
                     int64_t left, char *scratch) {
    if (rows == product->m && work->strip_count == 1 && cpu_gemm_tiny(product)) return;
    cpu_gemm_method method;
    cpu_gemm_block part;
    cpu_gemm_choose(product, &method, &part);
    part = method.transposed ? cpu_gemm_part(part, left, top, work->strip_width, rows, work->size)
                             : cpu_gemm_part(part, top, left, rows, work->strip_width, work->size);
    const cpu_gemm_scratch layout = layout_for(&method, &part);
    const int64_t width = widest_block(&method);
    for (int64_t i = 0; i < part.rows; i += CPU_GEMM_BLOCK_ROWS) {
        for (int64_t j = 0; j < part.call.columns; j += width) {
            const cpu_gemm_block block =
                cpu_gemm_part(part, i, j, CPU_GEMM_BLOCK_ROWS, width, work->size);
            cpu_gemm_run(&method, &block, &layout, scratch);
        }
    }
}

static void run_task(void *context, int64_t task, int worker) {
    const job *work = context;
    const band *own = &work->bands[task / work->strip_count];
    const int64_t left = task % work->strip_count * work->strip_width, end = own[1].row;
    char *scratch = work->scratch ? work->scratch + worker * work->scratch_bytes : NULL;
    plan_gemm product;
    begin_product(&product, work->plan);
    for (int64_t segment = own->segment, row = own->row; row < end; segment++) {
        const int64_t rows = core_min(work->offsets[segment + 1], end) - row;
        if (rows == 0) continue;
        set_segment(&product, work, segment);
        multiply(work, &product, row - work->offsets[segment], rows, left, scratch);
        row += rows;
    }
}

/* Finds the scratch memory that any segment needs, and returns how many are not empty. */
static int64_t survey(job *work) {
    plan_gemm product;
    begin_product(&product, work->plan);
    int64_t filled = 0;
    uint64_t seen = 0; /* a bit for each length below 64: many segments means mostly short ones */
    work->scratch_bytes = 0;
    for (int64_t segment = 0; segment < work->plan->runs.count; segment++) {
        const int64_t length = work->offsets[segment + 1] - work->offsets[segment];
        const uint64_t bit = length < 64 ? UINT64_C(1) << length : 0;
        filled += length > 0;
        if (length == 0 || (seen & bit)) continue;
        seen |= bit;
        cpu_gemm_method method;
        cpu_gemm_block whole;
        set_segment(&product, work, segment);
        cpu_gemm_choose(&product, &method, &whole);
        work->scratch_bytes = core_max(work->scratch_bytes, layout_for(&method, &whole).bytes);
    }
    return filled;
}

/* Each band but the last costs `share` rows or more. */
static void cut_bands(job *work, int64_t share) {
    const plan_runs *runs = &work->plan->runs;
    int64_t count = 0, cost = share;
    for (int64_t segment = 0; segment < runs->count; segment++) {
        const int64_t end = work->offsets[segment + 1];
        for (int64_t row = work->offsets[segment]; row < end;) {
            if (cost >= share && count < MOST_BANDS)
                work->bands[count++] = (band){segment, row}, cost = 0;
            int64_t rows =
                core_round_up(core_max(share - cost, LEAST_PART_ROWS), CPU_GEMM_MOST_ROWS);
            if (end - row < rows + LEAST_PART_ROWS) rows = end - row;
            cost += MATRIX_COST + rows;
            row += rows;
        }
    }
    work->bands[count] = (band){runs->count, runs->total};
    work->band_count = count;
}

tn_status cpu_grouped(tn_device *device, const plan_grouped *plan) {
    (void)device;
    job work;
    work.plan = plan;
    work.offsets = (const int64_t *)plan->runs.offsets;
    work.size = core_item_size(plan->dtype);
    const int64_t filled = survey(&work);
    const double m = (double)plan->runs.total, n = (double)plan->n, k = (double)plan->k;
    int64_t threads =
        cpu_gemm_threads(plan->dtype, m * n * k, m * (k + n) + (double)filled * k * n);

    const int64_t bands = threads > 1 ? core_min(threads * BANDS_PER_THREAD, MOST_BANDS) : 1;
    cut_bands(&work, core_divide_up(plan->runs.total + filled * MATRIX_COST, bands));
    const int64_t strips =
        threads > 1 ? core_divide_up(threads * LEAST_BANDS_PER_THREAD, core_max(work.band_count, 1))
                    : 1;
    work.strip_width = core_round_up(core_divide_up(plan->n, strips), STRIP_BYTES / work.size);
    work.strip_count = core_divide_up(plan->n, work.strip_width);
    const int64_t tasks = work.band_count * work.strip_count;
    threads = core_min(threads, tasks);

    const size_t bytes = (size_t)(threads * work.scratch_bytes);
    work.scratch = bytes ? core_allocate(bytes) : NULL;
    if (bytes && !work.scratch) return core_failed();
    cpu_share((int)threads, tasks, run_task, &work);
    if (bytes) core_free(work.scratch, bytes);
    return TN_OK;
}
