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
    /* Whether the words and values were last sent in full. A plan cannot say so, since its words
     * may change back after a failure. */
    bool current;
} prepared_formula;

static const gpu_source source = {"gpu/kernels/formula/formula.cl", "formula", NULL};

static size_t launch_bytes(const gpu_formula_layout *layout) {
    return sizeof(formula_launch) + layout->near_words * sizeof(uint64_t);
}

static tn_status no_memory(void) {
    return core_fail(TN_ERROR_MEMORY, "out of host memory for a compiled function's kernel");
}

static tn_status prepare(prepared_formula *formula, tn_device *device, const plan_formula *plan) {
    gpu_formula_layout *layout = &formula->layout;
    layout->terms = calloc(plan->term_count, sizeof *layout->terms);
    layout->operands = calloc(plan->operand_count, sizeof *layout->operands);
    if (!layout->terms || !layout->operands) return no_memory();
    gpu_lay_out_formula(layout, device, plan);
    formula->launch = calloc(1, launch_bytes(layout));
    if (!formula->launch) return no_memory();
    if (!layout->near_values) {
        formula->far_values = calloc(2, layout->value_words * sizeof(uint64_t));
        if (!formula->far_values) return no_memory();
    }

    gpu_text text = {0};
    gpu_print_formula(&text, device, layout, plan);
    if (!text.failed)
        formula->kernel = gpu_kernel_hold(device, &source, text.data, layout->group_size);
    free(text.data);
    if (!formula->kernel) return text.failed ? no_memory() : core_failed();
    return gpu_formula_table_make(&formula->table, device, layout, plan);
}

typedef struct {
    const plan_formula *plan;
    void **prepared;
} request;

static tn_status attempt(tn_device *device, const void *context) {
    const request *asked = context;
    prepared_formula *formula = calloc(1, sizeof *formula);
    if (!formula) return no_memory();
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

/* Sends the start of the table: any values that are there, and the words if asked. */
static tn_status send(prepared_formula *formula, tn_device *device, const plan_formula *plan,
                      bool with_words) {
    gpu_formula_table *table = &formula->table;
    const size_t value_bytes = table->words * sizeof(uint64_t);
    const size_t bytes = with_words ? table->records * sizeof(uint64_t) : value_bytes;
    gpu_stage stage;
    tn_status status = gpu_stage_begin(device, bytes, &stage);
    if (status) return status;
    if (formula->far_values) {
        memcpy(stage.host, formula->far_values, value_bytes);
        memcpy(formula->far_values + table->words, formula->far_values, value_bytes);
    }
    if (with_words) {
        status = gpu_write_words((uint64_t *)(stage.host + value_bytes), table, device,
                                 &formula->layout, plan);
    }
    if (!status) return gpu_stage_send(device, &stage, table->memory.address, bytes);
    gpu_stage_cancel(device, &stage);
    return status;
}

static tn_status update(prepared_formula *formula, tn_device *device, const plan_formula *plan) {
    const gpu_formula_layout *layout = &formula->layout;
    uint64_t *near = formula->launch->near, *far = formula->far_values;
    write_values(far ? far : near, layout, plan);
    const bool new_words = plan->words_changed || !formula->current;
    const bool new_values =
        far && memcmp(far, far + layout->value_words, layout->value_words * sizeof *far) != 0;
    if (!new_words && !new_values) return TN_OK;
    const tn_status status =
        layout->listed
            ? send(formula, device, plan, new_words)
            : gpu_write_words(near + layout->value_words, &formula->table, device, layout, plan);
    formula->current = !status;
    return status;
}

static tn_status launch_stage(prepared_formula *formula, tn_device *device,
                              const plan_formula *plan, const gpu_formula_batch *batch, int stage) {
    const gpu_formula_layout *layout = &formula->layout;
    const gpu_formula_table *table = &formula->table;
    const int64_t *first_tasks = table->first_tasks + stage * plan->count;
    const gpu_formula_job job = {.first = first_tasks[batch->first],
                                 .end = first_tasks[batch->end],
                                 .words = table->words,
                                 .records =
                                     table->records + stage * plan->count * layout->field_count,
                                 .owners = table->owners,
                                 .finishing = stage};
    if (job.first == job.end) return TN_OK;
    formula->launch->job = job;
    if (!layout->listed) {
        gpu_write_record(formula->launch->near + layout->value_words + plan->operand_count, table,
                         layout, plan, stage, 0, 0);
    }

    gpu_argument arguments[GPU_FORMULA_BUFFERS + 3];
    int count = 0;
    for (; count < layout->buffer_count; count++)
        arguments[count] = gpu_buffer(count < batch->buffer_count ? batch->buffers[count] : NULL);
    const char *memory = table->memory.address;
    const size_t table_bytes = table->parts * sizeof(uint64_t);
    arguments[count++] = gpu_pointer(memory);
    arguments[count++] =
        gpu_pointer(table->memory.bytes > table_bytes ? memory + table_bytes : NULL);
    arguments[count++] = gpu_value(formula->launch, launch_bytes(layout));

    const gpu_limits *limits = gpu_limits_of(device);
    gpu_tasks tasks;
    int64_t groups = gpu_share_tasks(&tasks, limits, job.end - job.first, 1);
    if (limits->cpu_like) groups = core_min(groups, core_divide_up(plan->size, CPU_GRAIN));
    return gpu_launch(device, formula->kernel, groups, count, arguments);
}

tn_status gpu_formula(tn_device *device, const plan_formula *plan) {
    prepared_formula *formula = plan->prepared;
    const gpu_formula_table *table = &formula->table;
    tn_status status = update(formula, device, plan);
    for (int64_t i = 0; i < table->batch_count && !status; i++) {
        for (int stage = 0; stage < table->stages && !status; stage++)
            status = launch_stage(formula, device, plan, &table->batches[i], stage);
    }
    /* The next run's words are compared with those of the last that succeeded. */
    if (status) formula->current = false;
    return status;
}
