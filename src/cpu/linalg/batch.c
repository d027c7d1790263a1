/* Runs Tenon's own routines over a batch: chooses a kernel, shares groups of matrices among the
 * threads, and reports those that fail. */
#include "cpu/linalg/linalg.h"

#include "core/dtype.h"
#include "core/error.h"
#include "core/pool.h"
#include "cpu/linalg/kernels.h"
#include "cpu/runtime/threads.h"
#include "plan/simplify.h"

#include <math.h>
#include <string.h>

enum {
    /* A triangular system takes its right side in strips this wide, which stay in the L1 cache. */
    STRIP_BYTES = 512,
    /* A workspace up to this size is on the stack. One matrix of 12 by 12 doubles has such. */
    STACK_BYTES = 8192,
    /* Tasks for each thread, so that one that starts late is helped. */
    TASKS_PER_THREAD = 8
};

typedef struct {
    const plan_linalg *plan;
    const cpu_linalg_kernel *kernel;
    cpu_linalg_fixed *fixed; /* NULL, or what runs the groups in which nothing fails */
    plan_workspace workspace;
    int64_t size;          /* of an element */
    int64_t strips, width; /* of the right side; there is one unless the plan is triangular */
    int64_t groups, share; /* in all strips, and in a task */
    int64_t bytes;         /* of a thread's memory */
    char *memory;
} job;

static const cpu_linalg_kernel *kernel_for(tn_dtype dtype, bool across) {
#define PICK(suffix)                                                                               \
    (across ? CPU_ISA_PICK(cpu_linalg_across_##suffix) : CPU_ISA_PICK(cpu_linalg_along_##suffix))
    switch (dtype) {
    case TN_FLOAT32: return PICK(f32);
    case TN_FLOAT64: return PICK(f64);
    case TN_COMPLEX64: return PICK(c64);
    default: return PICK(c128);
    }
#undef PICK
}

static bool has_right_side(const plan_linalg *plan) {
    return plan->routine == PLAN_SOLVE || plan->routine == PLAN_TRIANGULAR;
}

static bool goes_across(const plan_linalg *plan) {
    const int64_t order = core_max(plan->m, plan->n), count = plan->batch.size;
    const bool determinant = plan->routine == PLAN_DET || plan->routine == PLAN_SLOGDET;
    if (count == 1 || order > CPU_LINALG_MOST_ACROSS || plan->routine >= PLAN_LU) return false;
    if (determinant && plan->factored) return false;
    if (has_right_side(plan) && plan->k > CPU_LINALG_MOST_ACROSS) return false;
    /* A group takes as long as this many matrices take one by one. */
    return count >= 2 + order / 8;
}

static bool is_dense(const plan_matrix *x, int64_t columns) {
    return x->row_stride == columns && (columns == 1 || x->column_stride == 1);
}

static cpu_linalg_fixed *fixed_for(const plan_linalg *plan) {
    const int64_t n = plan->n;
    if (n < 2 || n > CPU_LINALG_MOST_FIXED || plan->routine > PLAN_CHOLESKY ||
        core_is_complex(plan->dtype) || plan->batch.ndim > 1 || !is_dense(&plan->a, n))
        return NULL;
    const bool suits = plan->routine == PLAN_DET ? !plan->factored
                       : plan->routine == PLAN_SOLVE
                           ? plan->k == 1 && is_dense(&plan->b, 1) && is_dense(&plan->out[0], 1)
                           : plan->routine != PLAN_SLOGDET && is_dense(&plan->out[0], n);
    if (!suits) return NULL;
    return (plan->dtype == TN_FLOAT32 ? CPU_ISA_PICK(cpu_linalg_fixed_f32)
                                      : CPU_ISA_PICK(cpu_linalg_fixed_f64))
        ->of[plan->routine][n - 2];
}

static int64_t element_size(const job *work, const plan_place *place) {
    if (place->content == PLAN_PIVOTS) return sizeof(int32_t);
    const bool halved = place->content == PLAN_REALS && core_is_complex(work->plan->dtype);
    return halved ? work->size / 2 : work->size;
}

/* Where `count` matrices start, from that column on. The lanes after them repeat the last. */
static void locate(const job *work, char **starts, const plan_place *place, int64_t first,
                   int64_t count, int64_t column) {
    const plan_space *batch = &work->plan->batch;
    const int64_t *strides = place->operand->strides, size = element_size(work, place);
    char *data = place->operand->data + (column ? column * place->column_stride * size : 0);
    if (batch->ndim == 1) {
        const int64_t step = strides[0] * size;
        for (int64_t i = 0; i < count; i++) starts[i] = data + (first + i) * step;
    } else {
        for (int64_t i = 0; i < count; i++)
            starts[i] = data + plan_offset(batch, strides, first + i) * size;
    }
    for (int64_t i = count; i < work->kernel->lanes; i++) starts[i] = starts[count - 1];
}

static CORE_COLD void fill_with_nan(const job *work, const plan_place *place, char *start) {
    const bool single = work->plan->dtype == TN_FLOAT32 || work->plan->dtype == TN_COMPLEX64;
    const float floats[] = {NAN, NAN};
    const double doubles[] = {NAN, NAN};
    const int64_t size = element_size(work, place);
    for (int64_t i = 0; i < place->rows; i++)
        for (int64_t j = 0; j < place->columns; j++)
            memcpy(start + (i * place->row_stride + j * place->column_stride) * size,
                   single ? (const void *)floats : doubles, (size_t)size);
}

/* If none has failed, there may be any number of matrices. */
static void write_flags(const plan_linalg *plan, int64_t first, int64_t count, uint32_t failed) {
    const plan_view *flags = &plan->failed;
    if (!flags->data || (plan->partial && !failed)) return;
    if (!failed && plan->batch.ndim == 1 && flags->strides[0] == 1) {
        memset(flags->data + first, 0, (size_t)count);
        return;
    }
    for (int64_t i = 0; i < count; i++, failed >>= 1)
        if (failed & 1 || !plan->partial)
            flags->data[plan_offset(&plan->batch, flags->strides, first + i)] = (char)(failed & 1);
}

CORE_INLINE void locate_group(const job *work, cpu_linalg_group *group,
                              const plan_workspace *workspace, int64_t first, int64_t count,
                              int64_t column) {
    for (int i = 0; i < workspace->input_count; i++)
        locate(work, group->inputs[i], &workspace->inputs[i], first, count, i ? column : 0);
    for (int i = 0; i < workspace->output_count; i++)
        locate(work, group->outputs[i], &workspace->outputs[i], first, count, column);
}

static void run_group(const job *work, const plan_workspace *workspace, int64_t first,
                      int64_t column, char *memory) {
    const plan_linalg *plan = work->plan;
    const int64_t count = core_min(work->kernel->lanes, plan->batch.size - first);
    cpu_linalg_group group;
    locate_group(work, &group, workspace, first, count, column);
    const uint32_t failed = work->kernel->run(plan, workspace, &group, memory);
    if (column == 0) write_flags(plan, first, count, failed);
    if (!failed || plan->partial || plan->routine == PLAN_LU) return;
    for (int64_t lane = 0; lane < count; lane++)
        for (int i = 0; i < workspace->output_count && failed >> lane & 1; i++)
            fill_with_nan(work, &workspace->outputs[i], group.outputs[i][lane]);
}

/* A narrower last strip is computed at the full width, and only its own columns are copied. */
static void run_strip(const job *work, int64_t index, char *memory) {
    const int64_t column = index % work->strips * work->width;
    plan_workspace workspace = work->workspace;
    workspace.inputs[1].columns = workspace.outputs[0].columns =
        core_min(work->width, work->plan->k - column);
    workspace.layout.k = core_max(workspace.inputs[1].columns, 2);
    run_group(work, &workspace, index / work->strips, column, memory);
}

/* Runs groups from `index` on, before `end`, and returns how many: 0 if the first one fails. */
static int64_t run_fixed(const job *work, int64_t index, int64_t end) {
    const plan_linalg *plan = work->plan;
    const int64_t lanes = work->kernel->lanes, first = index * lanes;
    const int64_t count = core_min(lanes, plan->batch.size - first);
    const bool whole = count == lanes;
    const int64_t leap = lanes * work->size;
    cpu_linalg_series series;
    locate_group(work, &series.first, &work->workspace, first, count, 0);
    series.count = whole ? core_min(end, plan->batch.size / lanes) - index : 1;
    series.input_leaps[0] = whole ? leap * plan->a.strides[0] : 0;
    series.input_leaps[1] = whole && has_right_side(plan) ? leap * plan->b.strides[0] : 0;
    series.output_leap = whole ? leap * plan->out[0].strides[0] : 0;
    const int64_t done = work->fixed(&series);
    write_flags(plan, first, done * count, 0);
    return done;
}

static void run_task(void *context, int64_t task, int worker) {
    const job *work = context;
    char *memory = work->memory + worker * work->bytes + CPU_LINALG_MARGIN;
    const int64_t end = core_min((task + 1) * work->share, work->groups);
    for (int64_t index = task * work->share; index < end; index++) {
        const int64_t done = work->fixed ? run_fixed(work, index, end) : 0;
        if (done > 0)
            index += done - 1;
        else if (work->strips > 1)
            run_strip(work, index, memory);
        else
            run_group(work, &work->workspace, index * work->kernel->lanes, 0, memory);
    }
}

/* The time is reckoned in elements of a map. Iterations take several times as long as the rest. */
static int threads_for(const job *work) {
    const plan_linalg *plan = work->plan;
    const double m = (double)plan->m, n = (double)plan->n, p = m < n ? m : n;
    const double columns = has_right_side(plan) ? n + (double)plan->k : n;
    const double passes = plan->routine == PLAN_EIGH || plan->routine == PLAN_SVD ? 16 : 2;
    const double elements = passes * m * columns * (1 + p / 8) * (double)plan->batch.size;
    const int threads = cpu_threads_for(elements < 0x1p62 ? (int64_t)elements : INT64_MAX);
    return (int)core_min(threads, work->groups);
}

static void lay_out(job *work) {
    const plan_linalg *plan = work->plan;
    work->strips = 1;
    if (plan->routine == PLAN_TRIANGULAR && plan->k * work->size > STRIP_BYTES &&
        plan->out[0].data != plan->a.data) {
        plan_linalg strip = *plan;
        strip.k = work->width = STRIP_BYTES / work->size;
        work->strips = core_divide_up(plan->k, strip.k);
        plan_lay_out(&work->workspace, &strip, work->kernel->unit);
        work->workspace.inputs[0].operand = &plan->a;
        work->workspace.inputs[1].operand = &plan->b;
        work->workspace.outputs[0].operand = &plan->out[0];
    } else {
        plan_lay_out(&work->workspace, plan, work->kernel->unit);
    }
    const int64_t bytes = work->workspace.size * work->size * work->kernel->lanes;
    work->bytes = core_round_up(bytes, CORE_CACHE_LINE) + 2 * CPU_LINALG_MARGIN;
}

tn_status cpu_linalg_own(const plan_linalg *plan) {
    job work;
    work.plan = plan;
    work.size = core_item_size(plan->dtype);
    work.fixed = fixed_for(plan);
    work.kernel = kernel_for(plan->dtype, work.fixed || goes_across(plan));
    if (work.kernel->lanes == 0) work.kernel = kernel_for(plan->dtype, false);
    lay_out(&work);
    const bool one = plan->batch.size == 1 && work.strips == 1;
    work.groups = one ? 1 : core_divide_up(plan->batch.size, work.kernel->lanes) * work.strips;
    const int threads = one ? 1 : threads_for(&work);

    _Alignas(CORE_CACHE_LINE) char stack[STACK_BYTES];
    const size_t bytes = (size_t)(work.bytes * threads);
    work.memory = bytes <= sizeof stack ? stack : core_allocate(bytes);
    if (!work.memory) return core_failed();
    if (threads == 1) {
        work.share = work.groups;
        run_task(&work, 0, 0);
    } else {
        work.share = core_divide_up(work.groups, (int64_t)threads * TASKS_PER_THREAD);
        cpu_share(threads, core_divide_up(work.groups, work.share), run_task, &work);
    }
    if (work.memory != stack) core_free(work.memory, bytes);
    return TN_OK;
}
