/* Sorts within segments. A batch becomes keys all at once where it can, so that each segment costs
 * only its call of the quicksort. Any other segment is one row of a plain sort. */
#include "cpu/segments/job.h"

#include "cpu/runtime/cpu.h"
#include "cpu/sort/kernels.h"
#include "cpu/sort/sort.h"

/* An item is a key of 32 bits above the element's place in its batch. */
enum { PLACES = 1 << 16 };
_Static_assert(PLACES >= (int)CPU_BATCH_BYTES, "a place fits an item");

static void sort_each(char *keys, int64_t key_size, const cpu_batch *batch) {
    const cpu_order_kernels *table = CPU_ISA_PICK(cpu_order_table);
    const bool narrow = key_size == sizeof(int32_t);
    const cpu_quicksort *quicksort = narrow ? &table->keys32 : &table->keys64;
    const int64_t high = narrow ? INT32_MAX : INT64_MAX;
    for (int64_t i = 0; i < batch->count; i++) {
        const int64_t length = batch->bounds[i + 1] - batch->bounds[i];
        char *first = keys + batch->bounds[i] * key_size;
        if (length > 1) quicksort->sort((cpu_key_range){first, length, -high - 1, high, 0});
    }
}

static void sort_values(const cpu_segments_job *job, const cpu_batch *batch,
                        cpu_batch_memory *memory) {
    const cpu_key_kernels *kernels = cpu_key_kernels_for(job->plan->dtype);
    const cpu_order order = cpu_order_of(job->plan->dtype, job->plan->descending);
    const cpu_strip rows = cpu_batch_rows(batch);
    const char *x = cpu_read_strip(job, &rows, memory->x).x;
    const int64_t key_size = core_max(job->size, sizeof(int32_t));
    char *out = cpu_out_at(job, &rows), *keys = key_size == job->size ? out : memory->elements[0];
    const bool lossy = kernels->encode(keys, x, batch->size, order);
    sort_each(keys, key_size, batch);
    kernels->decode(out, keys, batch->size, order);
    for (int64_t i = 0; lossy && i < batch->count; i++) {
        const int64_t at = batch->bounds[i] * job->size;
        kernels->restore(out + at, x + at, batch->bounds[i + 1] - batch->bounds[i], order);
    }
}

static void sort_indices(const cpu_segments_job *job, const cpu_batch *batch,
                         cpu_batch_memory *memory) {
    const cpu_order order = cpu_order_of(job->plan->dtype, job->plan->descending);
    const cpu_strip rows = cpu_batch_rows(batch);
    const int64_t size = batch->size;
    int64_t *items = (int64_t *)cpu_out_at(job, &rows);
    int32_t *starts = (int32_t *)memory->elements[0];
    cpu_key_kernels_for(job->plan->dtype)
        ->widen(items, cpu_read_strip(job, &rows, memory->x).x, size, 1, order);
    job->table->spread[cpu_size_class(TN_INT32)](starts, batch->bounds, batch);
    for (int64_t i = 0; i < size; i++) items[i] = items[i] * PLACES + (i - starts[i]);
    sort_each((char *)items, sizeof *items, batch);
    for (int64_t i = 0; i < size; i++) items[i] &= PLACES - 1;
}

static plan_sort plan_of(const cpu_segments_job *job, int64_t rows, const char *x, char *out) {
    const bool indices = job->plan->routine == PLAN_SEGMENTS_ARGSORT;
    return (plan_sort){job->plan->dtype,     job->plan->descending, 1, rows, x,
                       indices ? NULL : out, indices ? out : NULL};
}

static int64_t staged_bytes(const cpu_segments_job *job, int64_t rows) {
    return job->x_direct ? 0 : core_round_up(rows * job->size, CORE_CACHE_LINE);
}

/* The elements side by side, and then a lone thread's scratch memory. */
static int64_t state_bytes(const cpu_segments_job *job, int64_t rows, bool shared) {
    const plan_sort row = plan_of(job, rows, NULL, job->plan->out);
    return staged_bytes(job, rows) + (shared ? 0 : cpu_sort_scratch_bytes(&row));
}

static tn_status sort_strip(const cpu_segments_job *job, const cpu_strip *strip,
                            const cpu_crew *crew) {
    if (strip->rows == 0) return TN_OK;
    const plan_sort row = plan_of(job, strip->rows, cpu_read_strip(job, strip, crew->states).x,
                                  cpu_out_at(job, strip));
    if (crew->threads > 1) return cpu_sort(&core_host, &row);
    cpu_sort_alone(&row, crew->states + staged_bytes(job, strip->rows));
    return TN_OK;
}

void cpu_segments_start_sort(cpu_segments_job *job) {
    const plan_segments *plan = job->plan;
    job->cost = CPU_SORT_COST;
    job->batch_size = CPU_BATCH_BYTES / core_max(job->size, sizeof(int32_t));
    if (plan->routine == PLAN_SEGMENTS_SORT && !core_is_complex(plan->dtype))
        job->run_batch = sort_values;
    if (plan->routine == PLAN_SEGMENTS_ARGSORT && job->size <= (int64_t)sizeof(int32_t))
        job->run_batch = sort_indices;
    job->run_strip = sort_strip;
    job->state_bytes = state_bytes;
}
