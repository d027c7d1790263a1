/* Runs a scatter that combines, in the way that combine_method.c has chosen.
 *
 * Threads take whole lines if there are enough. Otherwise they share each line: by its chunks, and
 * within a chunk by the slots that they own. Either way a state takes its values in the order of
 * the indices and the tables are merged in order, so the thread count changes no bit. */
#include "core/error.h"
#include "core/pool.h"
#include "cpu/copy/moves.h"
#include "cpu/index/combine_job.h"
#include "cpu/reduce/slices.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"

enum {
    BUFFER_BYTES = CPU_COMBINE_TILE * CORE_MAX_ITEM_SIZE,
    /* Indices that are sifted or staged at a time. A multiple of CPU_COMBINE_COPIES. */
    BLOCK_ROWS = 1024,
    /* Narrow rows are owned in groups of this size, so that owners seldom share a cache line. */
    OWNED_BYTES = 1024
};

typedef struct {
    _Alignas(CORE_CACHE_LINE) char working[BUFFER_BYTES];
    char between[BUFFER_BYTES], gathered[BUFFER_BYTES];
    int32_t rows[BLOCK_ROWS];
} worker_memory;

typedef struct {
    const cpu_combine_job *job;
    int threads;
    worker_memory *memory; /* for each of them */
    char *tables;
    int64_t table_bytes;
    /* The rest is set for each line. */
    cpu_rows values, out;
    int64_t columns, pitch; /* the bytes from one slot's states to the next one's */
    int64_t owners, tasks;
} line;

static cpu_rows rows_from(cpu_rows rows, int64_t first) {
    rows.data += first * rows.row_stride * core_item_size(rows.dtype);
    return rows;
}

static cpu_rows dense_rows(const line *work, char *buffer, tn_dtype dtype) {
    return (cpu_rows){buffer, dtype, work->columns, 1};
}

static int64_t buffer_rows(const line *work) {
    return core_min(CPU_COMBINE_TILE / work->columns, BLOCK_ROWS);
}

/* Casts by way of the plan's dtype. */
static void convert(const line *work, cpu_rows to, cpu_rows from, int64_t rows,
                    worker_memory *memory) {
    const tn_dtype dtype = work->job->plan->dtype;
    if (from.dtype != dtype && to.dtype != dtype) {
        const cpu_rows between = dense_rows(work, memory->between, dtype);
        cpu_copy_rows(between, from, rows, work->columns);
        from = between;
    }
    cpu_copy_rows(to, from, rows, work->columns);
}

/* ---- Taking the values */

static void sift(const line *work, cpu_combine_block *block, int64_t owner, worker_memory *memory) {
    const int shift = 63 - __builtin_clzll((uint64_t)(OWNED_BYTES / core_abs(work->pitch)) | 1);
    block->count = CPU_ISA_PICK(cpu_combine_table)
                       ->sift(memory->rows, block, shift, (uint32_t)owner, (uint32_t)work->owners);
    block->rows = memory->rows;
}

static void clear_table(void *context, int64_t table, int worker) {
    (void)worker;
    const line *work = context;
    const cpu_combine_job *job = work->job;
    job->accumulator->clear(work->tables + table * work->table_bytes,
                            job->slots * work->columns * job->parts);
}

static void take_chunk(void *context, int64_t task, int worker) {
    const line *work = context;
    const cpu_combine_job *job = work->job;
    const plan_combine *plan = job->plan;
    worker_memory *memory = work->memory + worker;
    const int64_t chunk = task / work->owners, first_table = chunk * job->copies;
    for (int64_t copy = 0; !job->in_place && work->owners == 1 && copy < job->copies; copy++)
        clear_table(context, first_table + copy, worker);

    const int64_t *slots = job->named.slots ? job->named.slots : (const int64_t *)plan->index;
    const bool direct = cpu_is_direct(plan->values_dtype,
                                      work->columns > 1 ? work->values.stride : 1, job->dtype) &&
                        core_item_size(plan->dtype) == core_item_size(job->dtype);
    const int64_t most = !direct ? buffer_rows(work) : work->owners > 1 ? BLOCK_ROWS : plan->count;
    const int64_t end = cpu_first_of_task(plan->count, chunk + 1, job->chunks);
    for (int64_t first = cpu_first_of_task(plan->count, chunk, job->chunks); first < end;
         first += most) {
        const int64_t count = core_min(most, end - first);
        cpu_rows values = rows_from(work->values, first);
        if (!direct) {
            const cpu_rows staged = dense_rows(work, memory->working, job->dtype);
            convert(work, staged, values, count, memory);
            values = staged;
        }
        cpu_combine_block block = {.states = job->in_place
                                                 ? work->out.data
                                                 : work->tables + first_table * work->table_bytes,
                                   .values = values.data,
                                   .slots = slots + first,
                                   .count = count,
                                   .columns = work->columns * job->parts,
                                   .extent = plan->extent,
                                   .state_pitch = work->pitch,
                                   .value_pitch = values.row_stride * core_item_size(job->dtype),
                                   .copy_pitch = job->copies > 1 ? work->table_bytes : 0};
        if (work->owners > 1) sift(work, &block, task % work->owners, memory);
        job->accumulator->take(&block);
    }
}

/* ---- Settling the tables */

/* Moves the rows of out that some slots stand for to a buffer, or back. */
static void move_named(const line *work, int64_t first, int64_t count, char *buffer, bool back) {
    const int64_t size = core_item_size(work->out.dtype), step = work->out.stride * size;
    cpu_strided_move *move = cpu_moves.strided[cpu_size_class(work->out.dtype)];
    core_map_loop *copy = cpu_moves.copy[cpu_size_class(work->out.dtype)];
    for (int64_t i = 0; i < count; i++, buffer += work->columns * size) {
        char *row = rows_from(work->out, work->job->named.places[first + i]).data;
        if (step == size)
            copy(back ? row : buffer, back ? buffer : row, NULL, work->columns, CORE_NO_CONSTANT);
        else if (back)
            move(row, step, buffer, size, work->columns);
        else
            move(buffer, size, row, step, work->columns);
    }
}

static void settle_slots(void *context, int64_t task, int worker) {
    const line *work = context;
    const cpu_combine_job *job = work->job;
    worker_memory *memory = work->memory + worker;
    const cpu_rows working = dense_rows(work, memory->working, job->dtype);
    const int64_t end = cpu_first_of_task(job->slots, task + 1, work->tasks);
    for (int64_t first = cpu_first_of_task(job->slots, task, work->tasks), count = 0; first < end;
         first += count) {
        count = core_min(buffer_rows(work), end - first);
        const int64_t length = count * work->columns * job->parts;
        char *states = work->tables + first * work->pitch;
        for (int64_t table = 1; table < job->chunks * job->copies; table++)
            job->accumulator->merge(states, states + table * work->table_bytes, length);
        const bool named = job->named.slots;
        const cpu_rows out = named ? dense_rows(work, memory->gathered, work->out.dtype)
                                   : rows_from(work->out, first);
        if (named) move_named(work, first, count, out.data, false);
        convert(work, working, out, count, memory);
        job->accumulator->settle(working.data, states, length);
        convert(work, out, working, count, memory);
        if (named) move_named(work, first, count, out.data, true);
    }
}

/* ---- Lines */

/* Each owner reads all of a chunk's indices, which pays if a value costs much more than that: if
 * it is a long row, or if its state is not in the caches. */
static int64_t count_owners(const line *work) {
    const cpu_combine_job *job = work->job;
    const int64_t row_bytes = work->columns * job->state_size;
    const bool costly =
        row_bytes >= CORE_CACHE_LINE || job->slots * row_bytes > 2 * cpu_machine.l2_bytes;
    if (!costly || job->copies > 1 || work->pitch == 0) return 1;
    return core_max(work->threads / job->chunks, 1);
}

static cpu_rows locate(const char *data, tn_dtype dtype, const int64_t *strides, int64_t outer,
                       int64_t column) {
    const int64_t offset = outer * strides[0] + column * strides[2];
    return (cpu_rows){(char *)data + offset * core_item_size(dtype), dtype, strides[1], strides[2]};
}

static void run_line(line *work, int64_t index) {
    const cpu_combine_job *job = work->job;
    const plan_combine *plan = job->plan;
    const int64_t outer = index / job->tiles, column = index % job->tiles * job->tile;
    work->values = locate(plan->values, plan->values_dtype, plan->values_strides, outer, column);
    work->out = locate(plan->out, plan->out_dtype, plan->out_strides, outer, column);
    work->columns = core_min(job->tile, plan->inner - column);
    work->pitch = (job->in_place ? plan->out_strides[1] : work->columns) * job->state_size;
    work->owners = work->threads > 1 ? count_owners(work) : 1;
    if (!job->in_place && work->owners > 1)
        cpu_share(work->threads, job->chunks, clear_table, work);
    cpu_share(work->threads, job->chunks * work->owners, take_chunk, work);
    if (job->in_place) return;
    const int64_t states = job->slots * work->columns * job->chunks * job->copies;
    const int threads = (int)core_min(work->threads, cpu_threads_for(states));
    work->tasks = threads > 1 ? threads * CPU_SLICE_TASKS_PER_THREAD : 1;
    cpu_share(threads, work->tasks, settle_slots, work);
}

typedef struct {
    line first;          /* that of the first worker */
    int64_t table_bytes; /* of each worker's tables together */
    int64_t lines, tasks;
} line_list;

static void run_lines(void *context, int64_t task, int worker) {
    const line_list *list = context;
    line work = list->first;
    work.memory += worker;
    work.tables += worker * list->table_bytes;
    const int64_t end = cpu_first_of_task(list->lines, task + 1, list->tasks);
    for (int64_t i = cpu_first_of_task(list->lines, task, list->tasks); i < end; i++)
        run_line(&work, i);
}

static tn_status run_job(const cpu_combine_job *job) {
    const plan_combine *plan = job->plan;
    const int threads = cpu_threads_for(plan->outer * plan->inner * plan->count);
    line_list list = {.first = {.job = job}, .lines = plan->outer * job->tiles};
    /* Neighbouring lines of single columns may lie in the same cache lines. */
    const bool interleaved = plan->inner > 1 &&
                             core_abs(plan->out_strides[2]) < core_abs(plan->out_strides[1]) &&
                             job->tile == 1;
    const int alone = list.lines >= threads && !interleaved ? threads : 1;
    list.first.threads = alone > 1 ? 1 : threads;
    list.tasks = alone > 1 ? core_min(list.lines, (int64_t)alone * CPU_SLICE_TASKS_PER_THREAD) : 1;
    if (!job->in_place)
        list.first.table_bytes =
            core_round_up(job->slots * job->tile * job->state_size, CORE_CACHE_LINE);
    list.table_bytes = job->chunks * job->copies * list.first.table_bytes;

    const size_t bytes =
        (size_t)threads * sizeof(worker_memory) + (size_t)(alone * list.table_bytes);
    worker_memory *memory = core_allocate(bytes);
    if (!memory) return core_failed();
    list.first.memory = memory;
    list.first.tables = (char *)(memory + threads);
    cpu_share(alone, list.tasks, run_lines, &list);
    core_free(memory, bytes);
    return TN_OK;
}

tn_status cpu_combine(tn_device *device, const plan_combine *plan) {
    (void)device;
    cpu_combine_job job;
    if (cpu_choose_combine(&job, plan)) return core_failed();
    const tn_status status = run_job(&job);
    core_free(job.named.slots, job.named.bytes);
    return status;
}
