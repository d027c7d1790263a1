/* Divides a matrix product among threads: by matrices of the batch, and by blocks of out. The depth
 * is never divided, so no sum depends on the thread count. */
#include "cpu/gemm/gemm.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"

enum {
    /* From this many tasks for each thread on, an uneven last round costs little. */
    AMPLE_TASKS = 8,
    /* Tasks for each thread where more of them repeat no work. */
    BATCH_TASKS = 4,
    /* The bytes that go through multiply-adds in the time that a map takes for one element. */
    BYTES_PER_ELEMENT = 16
};

typedef struct {
    const plan_gemm *plan;
    cpu_gemm_method method;
    cpu_gemm_block whole;
    int64_t rows, columns, row_blocks, column_blocks;
    int64_t matrices; /* in a task */
    int64_t group;    /* matrices that go through each tile together */
    cpu_gemm_scratch layout;
    char *scratch;
} job;

/* The block of a group of matrices that starts at this one. */
static cpu_gemm_block locate(const job *work, int64_t matrix, int64_t end, int64_t top,
                             int64_t left) {
    const plan_gemm *plan = work->plan;
    const plan_matrix *a = work->method.transposed ? &plan->b : &plan->a;
    const plan_matrix *b = work->method.transposed ? &plan->a : &plan->b;
    const int64_t size = core_item_size(plan->dtype);
    cpu_gemm_block block = cpu_gemm_part(work->whole, top, left, work->rows, work->columns, size);
    cpu_gemm_call *call = &block.call;
    call->count = core_min(work->group, end - matrix);
    for (int axis = plan->batch.ndim - 1; axis >= 0; axis--) {
        const int64_t extent = plan->batch.shape[axis], index = matrix % extent;
        matrix /= extent;
        if (axis == plan->batch.ndim - 1) call->count = core_min(call->count, extent - index);
        call->a.data += index * a->strides[axis] * size;
        call->b.data += index * b->strides[axis] * size;
        call->out.data += index * plan->out.strides[axis] * size;
        if (call->c.data) call->c.data += index * plan->c.strides[axis] * size;
    }
    return block;
}

static void run_task(void *context, int64_t task, int worker) {
    const job *work = context;
    const int64_t left = task % work->column_blocks * work->columns;
    task /= work->column_blocks;
    const int64_t top = task % work->row_blocks * work->rows;
    int64_t matrix = task / work->row_blocks * work->matrices;
    const int64_t end = core_min(matrix + work->matrices, work->plan->batch.size);
    char *scratch = work->scratch ? work->scratch + worker * work->layout.bytes : NULL;
    while (matrix < end) {
        const cpu_gemm_block block = locate(work, matrix, end, top, left);
        cpu_gemm_run(&work->method, &block, &work->layout, scratch);
        matrix += block.call.count;
    }
}

int cpu_gemm_threads(tn_dtype dtype, double products, double elements) {
    /* Bytes are multiplied as 16-bit integers. */
    const int64_t size =
        dtype == TN_BOOL ? 1 : core_max(core_item_size(core_compute_dtype(dtype)), 2);
    elements += products * (double)(core_is_complex(dtype) ? 2 * size : size) / BYTES_PER_ELEMENT;
    return cpu_threads_for(elements < 0x1p62 ? (int64_t)elements : INT64_MAX);
}

static int threads_for(const plan_gemm *plan) {
    const double m = (double)plan->m, n = (double)plan->n, k = (double)plan->k;
    const double count = (double)plan->batch.size;
    return cpu_gemm_threads(plan->dtype, count * m * n * k, count * (m * k + k * n + m * n));
}

/* Blocks are as square as may be, since each reads its own rows of a and columns of b. */
static void divide_out(job *work, int threads) {
    const cpu_gemm_method *method = &work->method;
    const int64_t m = work->whole.rows, n = work->whole.call.columns,
                  batch = work->plan->batch.size;
    const int64_t row_unit = method->dots ? m : method->kernels->rows;
    const int64_t column_unit = method->dots ? CPU_GEMM_DOT_COLUMNS : method->kernels->columns;
    /* An a that is read in place costs nothing to share; without panels, rows of out are the
     * pieces that share the fewest cache lines. */
    const double column_preference = !method->pack_b                    ? 0.25
                                     : method->pack_a || method->copy_a ? 1
                                                                        : 2;
    int64_t down = core_divide_up(m, CPU_GEMM_BLOCK_ROWS);
    int64_t across =
        core_divide_up(n, method->stage_out ? CPU_GEMM_STAGED_COLUMNS : CPU_GEMM_BLOCK_COLUMNS);
    while (batch * down * across % threads != 0 &&
           batch * down * across < (int64_t)AMPLE_TASKS * threads) {
        const bool rows_divide = m > down * row_unit, columns_divide = n > across * column_unit;
        if (!rows_divide && !columns_divide) break;
        const bool wide =
            column_preference * (double)n / (double)across >= (double)m / (double)down;
        if (columns_divide && (wide || !rows_divide))
            across++;
        else
            down++;
    }
    work->rows = core_min(m, core_round_up(core_divide_up(m, down), row_unit));
    work->columns = core_min(n, core_round_up(core_divide_up(n, across), column_unit));
    work->row_blocks = core_divide_up(m, work->rows);
    work->column_blocks = core_divide_up(n, work->columns);
}

/* A group's matrices fit in half of the L1 cache together. */
static void divide_batch(job *work, int threads) {
    const int64_t batch = work->plan->batch.size, depth = work->method.depth_step;
    const int64_t elements = (work->rows + work->columns) * depth + work->rows * work->columns;
    const int64_t fitting = cpu_machine.l1_bytes / 2 / (elements * work->method.size);
    const int64_t tasks = threads > 1 ? (int64_t)threads * BATCH_TASKS : 1;
    work->matrices =
        batch < 2 * AMPLE_TASKS * tasks && threads > 1 ? 1 : core_divide_up(batch, tasks);
    work->group = core_max(core_min(fitting, work->matrices), 1);
}

tn_status cpu_gemm(tn_device *device, const plan_gemm *plan) {
    (void)device;
    if (cpu_gemm_tiny(plan)) return TN_OK;
    job work;
    work.plan = plan;
    cpu_gemm_choose(plan, &work.method, &work.whole);
    int threads = threads_for(plan);

    const bool one_block = threads == 1 && plan->batch.ndim == 0 &&
                           work.whole.rows <= CPU_GEMM_BLOCK_ROWS &&
                           work.whole.call.columns <= CPU_GEMM_STAGED_COLUMNS;
    int64_t tasks = 1;
    if (one_block) {
        work.rows = work.whole.rows, work.columns = work.whole.call.columns, work.group = 1;
    } else {
        divide_out(&work, threads);
        divide_batch(&work, threads);
        tasks =
            core_divide_up(plan->batch.size, work.matrices) * work.row_blocks * work.column_blocks;
        threads = (int)core_min(threads, tasks);
    }

    work.layout = cpu_gemm_scratch_for(&work.method, work.group, work.rows, work.columns);
    const size_t bytes = (size_t)(work.layout.bytes * threads);
    work.scratch = bytes ? core_allocate(bytes) : NULL;
    if (bytes && !work.scratch) return core_failed();
    if (one_block)
        cpu_gemm_run(&work.method, &work.whole, &work.layout, work.scratch);
    else
        cpu_share(threads, tasks, run_task, &work);
    if (bytes) core_free(work.scratch, bytes);
    return TN_OK;
}
