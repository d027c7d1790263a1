/* Applies the row exchanges of an LU factorisation to a matrix, in place. */
#include "cpu/linalg/linalg.h"

#include "core/dtype.h"
#include "cpu/runtime/threads.h"
#include "plan/simplify.h"

#include <string.h>

/* Of a row, in one task: a page, so that threads share few cache lines. */
enum { STRIP_BYTES = 4096 };

typedef struct {
    const plan_linalg *plan;
    int64_t size, columns, strips;
} job;

CORE_INLINE void swap_blocks(char *x, char *y, int64_t count, int64_t step, size_t bytes) {
    char kept[CORE_CACHE_LINE];
    for (int64_t i = 0; i < count; i++, x += step, y += step) {
        memcpy(kept, x, bytes);
        memcpy(x, y, bytes);
        memcpy(y, kept, bytes);
    }
}

static void swap_rows(char *x, char *y, int64_t count, int64_t stride, int64_t size) {
    if (stride == 1) {
        const int64_t lines = count * size / CORE_CACHE_LINE, done = lines * CORE_CACHE_LINE;
        swap_blocks(x, y, lines, CORE_CACHE_LINE, CORE_CACHE_LINE);
        swap_blocks(x + done, y + done, (count * size - done) / 4, 4, 4);
    } else if (size == 4) {
        swap_blocks(x, y, count, stride * 4, 4);
    } else {
        for (int64_t at = 0; at < size; at += 8)
            swap_blocks(x + at, y + at, count, stride * size, 8);
    }
}

static void run_task(void *context, int64_t task, int worker) {
    (void)worker;
    const job *work = context;
    const plan_linalg *plan = work->plan;
    const plan_matrix *x = &plan->out[0];
    const int64_t matrix = task / work->strips, left = task % work->strips * work->columns;
    const int64_t size = work->size, pitch = x->row_stride * size;
    char *top =
        x->data + (plan_offset(&plan->batch, x->strides, matrix) + left * x->column_stride) * size;
    const int32_t *pivots =
        (const int32_t *)plan->b.data + plan_offset(&plan->batch, plan->b.strides, matrix);
    for (int64_t i = 0; i < plan->k; i++) {
        const int64_t other = pivots[i * plan->b.row_stride] - plan->first;
        if (other != i)
            swap_rows(top + i * pitch, top + other * pitch, core_min(work->columns, plan->n - left),
                      x->column_stride, size);
    }
}

void cpu_linalg_exchange(const plan_linalg *plan) {
    const int64_t size = core_item_size(plan->dtype), columns = STRIP_BYTES / size;
    job work = {plan, size, columns, core_divide_up(plan->n, columns)};
    const int threads = cpu_threads_for(plan->batch.size * plan->k * plan->n);
    cpu_share(threads, plan->batch.size * work.strips, run_task, &work);
}
