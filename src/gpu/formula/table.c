/* Sharing a formula's members out as tasks of bounded size, and writing its table. */
#include "gpu/formula/table.h"

#include "gpu/runtime/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A lane has no load in flight while it finds its task. So without folds a task has up to four
     * rounds, as long as that leaves a large GPU several waves of groups. */
    MOST_ROUNDS = 4,
    FEWEST_TASKS = 4096,
    CPU_GRAIN = 16384 /* the elements of a CPU's task, when its rows are shorter */
};

/* ---- Tasks */

typedef struct {
    int64_t rows, length, grain, tasks;
    gpu_row_cut cut;
} share;

static gpu_row_cut cut_row(const gpu_formula_layout *layout, const plan_formula *plan,
                           int64_t length) {
    const gpu_round round = layout->round;
    gpu_row_cut cut = gpu_cut_row(length, round, layout->group_size);
    if (!layout->folds) {
        const int64_t tile = (int64_t)round.pack * round.batch * layout->group_size;
        const int64_t rounds = layout->group_size > 1 ? plan->size / (tile * FEWEST_TASKS) : 1;
        cut.span = tile * core_max(core_min(rounds, MOST_ROUNDS), 1);
    }
    if (!layout->splits) cut.span = length;
    const int whole_group = gpu_shift_below(layout->group_size);
    const bool any_team = !layout->folds || layout->in_order;
    if (layout->all_lanes || (any_team && cut.lane_shift > whole_group))
        cut.lane_shift = whole_group;
    cut.parts = core_divide_up(length, cut.span);
    return cut;
}

static share share_of(const gpu_formula_layout *layout, const plan_formula *plan, int stage,
                      int64_t member) {
    const int64_t *shape = plan->shapes + member * plan->ndim;
    share work = {.rows = 1, .length = shape[plan->ndim - 1], .grain = 1};
    for (int axis = 0; axis < plan->ndim - 1; axis++) work.rows *= shape[axis];
    work.cut = cut_row(layout, plan, work.length);
    if (stage == 1) {
        if (work.cut.parts == 1) return work;
        work.length = layout->folds ? work.cut.parts : 1;
        work.cut = cut_row(layout, plan, work.length);
    }
    if (layout->group_size == 1 && work.cut.parts == 1)
        work.grain = core_divide_up(CPU_GRAIN, work.length);
    const int64_t rows_of_task = work.grain * gpu_teams(work.cut, layout->group_size);
    work.tasks = core_divide_up(work.rows, rows_of_task) * work.cut.parts;
    return work;
}

/* How many results of parts a member leaves for each fold. */
static int64_t parts_of(const gpu_formula_layout *layout, const plan_formula *plan,
                        int64_t member) {
    const share work = share_of(layout, plan, 0, member);
    return layout->finishes && work.cut.parts > 1 ? work.rows * work.cut.parts : 0;
}

void gpu_write_record(uint64_t *record, const gpu_formula_table *table,
                      const gpu_formula_layout *layout, const plan_formula *plan, int stage,
                      int64_t member, int64_t first_part) {
    const share work = share_of(layout, plan, stage, member);
    record[GPU_FIELD_FIRST_TASK] = table->first_tasks[stage * plan->count + member];
    record[GPU_FIELD_ROWS] = work.rows;
    record[GPU_FIELD_LENGTH] = work.length;
    record[GPU_FIELD_SPAN] = work.cut.span;
    record[GPU_FIELD_PARTS] = work.cut.parts;
    record[GPU_FIELD_LANE_SHIFT] = work.cut.lane_shift;
    record[GPU_FIELD_GRAIN] = work.grain;
    record[GPU_FIELD_FIRST_PART] = first_part;
    for (int axis = 1; axis < plan->ndim - 1; axis++)
        record[GPU_FIELD_EXTENTS + axis - 1] = plan->shapes[member * plan->ndim + axis];
    for (int slot = 0; slot < plan->operand_count; slot++) {
        const gpu_formula_operand *operand = &layout->operands[slot];
        if (!operand->field) continue;
        const int count = plan->ndim - 1 + (operand->along_row && !operand->unit);
        memcpy(record + operand->field,
               plan->strides + (member * plan->operand_count + slot) * plan->ndim,
               count * sizeof *record);
    }
}

static tn_status send_tasks(gpu_formula_table *table, tn_device *device,
                            const gpu_formula_layout *layout, const plan_formula *plan) {
    const size_t bytes = table->tasks.bytes;
    gpu_stage staged;
    const tn_status status = gpu_stage_begin(device, bytes, &staged);
    if (status) return status;
    uint64_t *record = (uint64_t *)staged.host;
    uint32_t *owners = (uint32_t *)(record + table->owners);
    memset(staged.host, 0, bytes);
    for (int stage = 0; stage < table->stages; stage++) {
        const int64_t *first_tasks = table->first_tasks + stage * plan->count;
        for (int64_t m = 0, first_part = 0; m < plan->count; m++) {
            gpu_write_record(record, table, layout, plan, stage, m, first_part);
            record += layout->field_count;
            first_part += parts_of(layout, plan, m);
            for (int64_t task = first_tasks[m]; task < first_tasks[m + 1]; task++)
                owners[task] = (uint32_t)m;
        }
    }
    return gpu_stage_send(device, &staged, table->tasks.address, bytes);
}

tn_status gpu_formula_table_make(gpu_formula_table *table, tn_device *device,
                                 const gpu_formula_layout *layout, const plan_formula *plan) {
    int64_t parts = 0;
    for (int64_t m = 0; m < plan->count; m++) parts += parts_of(layout, plan, m);
    table->stages = parts > 0 ? 2 : 1;
    const int64_t records = table->stages * plan->count;
    table->first_tasks = calloc(records + 1, sizeof *table->first_tasks);
    table->batches = malloc(sizeof *table->batches);
    if (!table->first_tasks || !table->batches) return gpu_formula_lacks_memory();
    table->batch_room = 1;
    for (int64_t i = 0; i < records; i++) {
        table->first_tasks[i + 1] =
            table->first_tasks[i] +
            share_of(layout, plan, (int)(i / plan->count), i % plan->count).tasks;
    }
    tn_status status = TN_OK;
    if (parts > 0 && layout->folds > 0)
        status = gpu_allocate(device, parts * layout->folds * sizeof(gpu_bits), &table->parts);
    if (status || !layout->listed) return status;

    const int64_t words =
        (layout->near_values ? 0 : layout->value_words) + plan->count * plan->operand_count;
    table->owners = records * layout->field_count;
    const size_t task_bytes =
        table->owners * sizeof(uint64_t) + table->first_tasks[records] * sizeof(uint32_t);
    status = gpu_allocate(device, words * sizeof(uint64_t), &table->words);
    if (!status) status = gpu_allocate(device, task_bytes, &table->tasks);
    return status ? status : send_tasks(table, device, layout, plan);
}

static void clear_batches(gpu_formula_table *table, tn_device *device) {
    while (table->batch_count > 0)
        gpu_crowd_release(table->batches[--table->batch_count].crowd, device);
}

void gpu_formula_table_release(gpu_formula_table *table, tn_device *device) {
    clear_batches(table, device);
    gpu_free(device, &table->words);
    gpu_free(device, &table->tasks);
    gpu_free(device, &table->parts);
    free(table->first_tasks);
    free(table->batches);
}

/* ---- Words */

static gpu_formula_batch *start_batch(gpu_formula_table *table, int64_t member) {
    if (table->batch_count == table->batch_room) {
        gpu_formula_batch *batches =
            realloc(table->batches, 2 * table->batch_room * sizeof *batches);
        if (!batches) return NULL;
        table->batches = batches;
        table->batch_room *= 2;
    }
    gpu_formula_batch *batch = &table->batches[table->batch_count++];
    batch->first = batch->end = member; // NOLINT(clang-analyzer-unix.Malloc): the room is never 0
    batch->buffer_count = 0;
    batch->crowd = NULL;
    return batch;
}

/* The number of an address's buffer in a batch, or -1 if that is full. The newest is likeliest. */
static int number_buffer(gpu_formula_batch *batch, const tn_device *device, const char *address) {
    const uint32_t buffer = gpu_buffer_of(device, address);
    for (int i = batch->buffer_count - 1; i >= 0; i--) {
        if (gpu_buffer_of(device, batch->buffers[i]) == buffer) return i;
    }
    if (batch->buffer_count == GPU_FORMULA_BUFFERS) return -1;
    batch->buffers[batch->buffer_count] = address;
    return batch->buffer_count++;
}

/* Adds the batch's next member to it, unless its buffers do not fit. */
static bool add_member(uint64_t *words, gpu_formula_batch *batch, const tn_device *device,
                       const gpu_formula_layout *layout, const plan_formula *plan) {
    const int64_t first = batch->end * plan->operand_count;
    for (int slot = 0; slot < plan->operand_count; slot++) {
        const gpu_formula_operand *operand = &layout->operands[slot];
        const uint64_t given = plan->words[first + slot];
        uint64_t word = given;
        if (operand->divides) {
            word = 0;
            scalar_convert(&word, operand->divides, &given, TN_FLOAT64);
        } else if (operand->address && layout->buffer_count > 0) {
            const char *address = (const char *)(uintptr_t)given;
            if (batch->crowd && batch->crowd->stand_ins[slot])
                address = batch->crowd->stand_ins[slot];
            word = gpu_offset_of(device, address);
            if (layout->listed) {
                const int number = number_buffer(batch, device, address);
                if (number < 0) return false;
                word |= (uint64_t)number << GPU_PLACE_BUFFER;
            } else {
                batch->buffers[batch->buffer_count++] = address;
            }
        }
        words[first + slot] = word;
    }
    batch->end++;
    return true;
}

tn_status gpu_write_words(uint64_t *words, gpu_formula_table *table, tn_device *device,
                          const gpu_formula_layout *layout, const plan_formula *plan) {
    clear_batches(table, device);
    for (int64_t member = 0; member < plan->count;) {
        gpu_formula_batch *batch = start_batch(table, member);
        if (!batch) return gpu_formula_lacks_memory();
        while (member < plan->count && add_member(words, batch, device, layout, plan)) member++;
        if (batch->end > batch->first) continue;
        batch->buffer_count = 0;
        batch->crowd = gpu_crowd_make(device, layout, plan, member++);
        if (!batch->crowd) return core_failed();
        add_member(words, batch, device, layout, plan);
    }
    return TN_OK;
}
