/* Preparing and launching a formula. A warm run copies its shared values and launches; it visits
 * the members only if their words have changed. */
#include "gpu/formula/formula.h"

#include "gpu/formula/table.h"
#include "gpu/runtime/fitting.h"
#include "gpu/runtime/memory.h"
#include "gpu/runtime/text.h"

#include <stdlib.h>
#include <string.h>

enum { CPU_GRAIN = 16384 /* the fewest elements for which a CPU starts another group */ };

typedef struct {
    gpu_formula_job job;
    uint64_t near[];
} formula_launch;

typedef struct {
    gpu_formula_layout layout;
    gpu_formula_table table;
    const gpu_kernel *kernel;
    formula_launch *launch;
    /* If the values do not fit among the arguments: this run's, and then those in the table. */
    uint64_t *far_values;
    /* The last run succeeded. After a failure the tables may hold words that the plan has since
     * given up, without calling that a change. */
    bool current;
} prepared_formula;

static const gpu_source source = {"gpu/kernels/formula/formula.cl", "formula", NULL};

static size_t launch_bytes(const gpu_formula_layout *layout) {
    return sizeof(formula_launch) + layout->near_words * sizeof(uint64_t);
}

static tn_status prepare(prepared_formula *formula, tn_device *device, const plan_formula *plan) {
    gpu_formula_layout *layout = &formula->layout;
    layout->terms = calloc(plan->term_count, sizeof *layout->terms);
    layout->operands = calloc(plan->operand_count, sizeof *layout->operands);
    if (!layout->terms || !layout->operands) return gpu_formula_lacks_memory();
    gpu_lay_out_formula(layout, device, plan);
    formula->launch = calloc(1, launch_bytes(layout));
    if (!formula->launch) return gpu_formula_lacks_memory();
    if (!layout->near_values) {
        formula->far_values = calloc(2, layout->value_words * sizeof(uint64_t));
        if (!formula->far_values) return gpu_formula_lacks_memory();
    }

    gpu_text text = {0};
    gpu_print_formula(&text, device, layout, plan);
    if (!text.failed)
        formula->kernel = gpu_kernel_hold(device, &source, text.data, layout->group_size);
    free(text.data);
    if (!formula->kernel) return text.failed ? gpu_formula_lacks_memory() : core_failed();
    return gpu_formula_table_make(&formula->table, device, layout, plan);
}

typedef struct {
    const plan_formula *plan;
    void **prepared;
} request;

static tn_status attempt(tn_device *device, const void *context) {
    const request *asked = context;
    prepared_formula *formula = calloc(1, sizeof *formula);
    if (!formula) return gpu_formula_lacks_memory();
    const tn_status status = prepare(formula, device, asked->plan);
    if (status)
        gpu_unprepare_formula(device, formula);
    else
        *asked->prepared = formula;
    return status;
}

tn_status gpu_prepare_formula(tn_device *device, const plan_formula *plan, void **prepared) {
    return gpu_run_fitted(device, attempt, &(request){plan, prepared});
}

void gpu_unprepare_formula(tn_device *device, void *prepared) {
    prepared_formula *formula = prepared;
    if (formula->kernel) gpu_kernel_drop(formula->kernel);
    gpu_formula_table_release(&formula->table, device);
    free(formula->far_values);
    free(formula->launch);
    free(formula->layout.operands);
    free(formula->layout.terms);
    free(formula);
}

static void write_values(uint64_t *values, const gpu_formula_layout *layout,
                         const plan_formula *plan) {
    for (int i = 0; i < plan->term_count; i++) {
        const plan_term *term = &plan->terms[i];
        if (term->kind != PLAN_TERM_SHARED) continue;
        memcpy((char *)values + layout->terms[i].value_offset, &plan->values[term->slot],
               core_item_size(term->dtype));
    }
}

static tn_status send_words(prepared_formula *formula, tn_device *device,
                            const plan_formula *plan) {
    const gpu_formula_layout *layout = &formula->layout;
    const core_memory *table = &formula->table.words;
    gpu_stage stage;
    tn_status status = gpu_stage_begin(device, table->bytes, &stage);
    if (status) return status;
    uint64_t *words = (uint64_t *)stage.host, *far = formula->far_values;
    if (far) {
        memcpy(words, far, layout->value_words * sizeof *far);
        memcpy(far + layout->value_words, far, layout->value_words * sizeof *far);
        words += layout->value_words;
    }
    status = gpu_write_words(words, &formula->table, device, layout, plan);
    if (!status) return gpu_stage_send(device, &stage, table->address, table->bytes);
    gpu_stage_cancel(device, &stage);
    return status;
}

static tn_status update(prepared_formula *formula, tn_device *device, const plan_formula *plan) {
    const gpu_formula_layout *layout = &formula->layout;
    uint64_t *near = formula->launch->near, *far = formula->far_values;
    write_values(far ? far : near, layout, plan);
    const bool new_values =
        far && memcmp(far, far + layout->value_words, layout->value_words * sizeof *far) != 0;
    if (formula->current && !plan->words_changed && !new_values) return TN_OK;
    return layout->listed
               ? send_words(formula, device, plan)
               : gpu_write_words(near + layout->value_words, &formula->table, device, layout, plan);
}

static tn_status launch_stage(prepared_formula *formula, tn_device *device,
                              const plan_formula *plan, const gpu_formula_batch *batch, int stage) {
    const gpu_formula_layout *layout = &formula->layout;
    const gpu_formula_table *table = &formula->table;
    const int64_t *first_tasks = table->first_tasks + stage * plan->count;
    const gpu_formula_job job = {.first = first_tasks[batch->first],
                                 .end = first_tasks[batch->end],
                                 .records = stage * plan->count * layout->field_count,
                                 .owners = table->owners,
                                 .finishing = stage};
    if (job.first == job.end) return TN_OK;
    formula->launch->job = job;
    if (!layout->listed) {
        gpu_write_record(formula->launch->near + layout->value_words + plan->operand_count, table,
                         layout, plan, stage, 0, 0);
    }

    gpu_argument arguments[GPU_FORMULA_BUFFERS + 4];
    int count = 0;
    for (; count < layout->buffer_count; count++)
        arguments[count] = gpu_buffer(count < batch->buffer_count ? batch->buffers[count] : NULL);
    arguments[count++] = gpu_pointer(table->words.address);
    arguments[count++] = gpu_pointer(table->tasks.address);
    arguments[count++] = gpu_pointer(table->parts.address);
    arguments[count++] = gpu_value(formula->launch, launch_bytes(layout));

    const gpu_limits *limits = gpu_limits_of(device);
    gpu_tasks tasks;
    int64_t groups = gpu_share_tasks(&tasks, limits, job.end - job.first, 1);
    if (limits->cpu_like) groups = core_min(groups, core_divide_up(plan->size, CPU_GRAIN));
    return gpu_launch(device, formula->kernel, groups, count, arguments);
}

static tn_status run_batch(prepared_formula *formula, tn_device *device, const plan_formula *plan,
                           const gpu_formula_batch *batch) {
    const gpu_formula_layout *layout = &formula->layout;
    tn_status status = batch->crowd
                           ? gpu_crowd_copy(batch->crowd, device, layout, plan, batch->first, false)
                           : TN_OK;
    for (int stage = 0; stage < formula->table.stages && !status; stage++)
        status = launch_stage(formula, device, plan, batch, stage);
    if (status || !batch->crowd) return status;
    return gpu_crowd_copy(batch->crowd, device, layout, plan, batch->first, true);
}

tn_status gpu_formula(tn_device *device, const plan_formula *plan) {
    prepared_formula *formula = plan->prepared;
    tn_status status = update(formula, device, plan);
    for (int64_t i = 0; i < formula->table.batch_count && !status; i++)
        status = run_batch(formula, device, plan, &formula->table.batches[i]);
    formula->current = !status;
    return status;
}
