/* Real products with a tiny b, which then stays in registers. For one such product, choosing a
 * method would take longer than the arithmetic. Elements are summed as the tiles sum them. */
#include "cpu/gemm/gemm.h"

#include "cpu/runtime/threads.h"

#include <string.h>

enum {
    /* A batch is divided among threads by matrices, so its matrices must not be much taller. */
    MOST_ROWS = 64,
    /* As for any other batch of products. */
    TASKS_PER_THREAD = 4
};

typedef struct {
    cpu_gemm_tiny_kernel *kernel;
    cpu_gemm_tiny_call call;
    int64_t size, share;
} job;

static void run_task(void *context, int64_t task, int worker) {
    (void)worker;
    const job *work = context;
    cpu_gemm_tiny_call call = work->call;
    const int64_t first = task * work->share, bytes = first * work->size;
    if (call.count > 1) {
        call.count = core_min(work->share, call.count - first);
        call.a.data += bytes * call.a.next, call.b.data += bytes * call.b.next;
        call.out.data += bytes * call.out.next;
    } else {
        call.rows = core_min(work->share, call.rows - first);
        call.a.data += bytes * call.a.row, call.out.data += bytes * call.out.row;
    }
    work->kernel(&call);
}

static bool fits(const cpu_gemm_tiny_call *call, const cpu_gemm_tiny_kernels *kernels) {
    const bool one_b = call->count == 1 || call->b.next == 0;
    /* A long column of a is better off with vectors down it. */
    const bool divides = call->count == 1 && call->a.row != 1;
    return call->columns <= kernels->columns && call->out.column == 1 &&
           (call->b.column == 1 || one_b) && (call->rows <= MOST_ROWS || divides);
}

/* For each step of the depth: a multiply-add for each row, and the gathering of a row of b. */
static int64_t cost(const cpu_gemm_tiny_call *call) {
    return call->rows * call->count + (call->b.column == 1 ? 0 : 2 * call->columns);
}

/* Copies the one b into contiguous rows. */
CORE_INLINE void gather(cpu_gemm_tiny_call *call, char *to, int64_t depth, int64_t size) {
    const cpu_gemm_matrix b = call->b;
    for (int64_t j = 0; j < call->columns; j++)
        for (int64_t k = 0; k < depth; k++)
            memcpy(to + (k * CPU_GEMM_TINY + j) * size, b.data + (k * b.row + j * b.column) * size,
                   (size_t)size);
    call->b = (cpu_gemm_matrix){to, CPU_GEMM_TINY, 1, 0};
}

bool cpu_gemm_tiny(const plan_gemm *plan) {
    const bool single = plan->dtype == TN_FLOAT32;
    if (plan->k > CPU_GEMM_TINY || (!single && plan->dtype != TN_FLOAT64) || plan->c.data ||
        (single ? plan->alpha.f32 : plan->alpha.f64) != 1 || plan->batch.ndim > 1)
        return false;
    const cpu_gemm_tiny_kernels *kernels = CPU_ISA_PICK(cpu_gemm_tiny_tables)->of[!single];
    if (!kernels) return false;
    const int64_t m = plan->m, n = plan->n, k = plan->k, count = plan->batch.size;
    const cpu_gemm_matrix a = cpu_gemm_first(&plan->a, &plan->batch, m, k),
                          b = cpu_gemm_first(&plan->b, &plan->batch, k, n),
                          out = cpu_gemm_first(&plan->out, &plan->batch, m, n);
    job work;
    work.call = (cpu_gemm_tiny_call){a, b, out, m, n, count};
    bool found = fits(&work.call, kernels);
    if (out.row == 1) {
        const cpu_gemm_tiny_call turned = {
            cpu_gemm_transpose(b), cpu_gemm_transpose(a), cpu_gemm_transpose(out), n, m, count};
        if (fits(&turned, kernels) && (!found || cost(&turned) < cost(&work.call)))
            work.call = turned, found = true;
    }
    if (!found) return false;

    _Alignas(CORE_CACHE_LINE) char gathered[sizeof(double) * CPU_GEMM_TINY * CPU_GEMM_TINY];
    if (work.call.b.column != 1 && single) gather(&work.call, gathered, k, sizeof(float));
    if (work.call.b.column != 1) gather(&work.call, gathered, k, sizeof(double));

    work.kernel = kernels->of_depth[k - 1];
    const int64_t rows = count * work.call.rows, parts = count > 1 ? count : rows;
    const int threads = rows <= CPU_GEMM_TINY ? 1 : cpu_threads_for(rows * (k + CPU_GEMM_TINY));
    if (threads == 1) {
        work.kernel(&work.call);
        return true;
    }
    work.size = core_item_size(plan->dtype);
    work.share = core_divide_up(parts, (int64_t)threads * TASKS_PER_THREAD);
    cpu_share(threads, core_divide_up(parts, work.share), run_task, &work);
    return true;
}
