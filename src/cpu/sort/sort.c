/* Sorts rows stably, with the unstable quicksort of cpu/sort/kernels.h.
 *
 * Real values are sorted as bare keys: equal keys are equal bits, except for zeros and NaNs, which
 * are put back afterwards. For indices, each element becomes an item: the leading bits of its key
 * above its index. No two items are equal, and ties come out in order. Runs of items whose leading
 * bits agree are then sorted again by the bits that follow. Long rows of bytes are sorted by
 * counting instead. */
#include "cpu/sort/sort.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"
#include "cpu/sort/kernels.h"

#include <string.h>

enum {
    /* Parts of a row, or groups of rows, for each thread; they even out uneven splits. */
    TASKS_PER_THREAD = 4,
    MOST_PARTS = 128,
    /* From these lengths a row of bytes repays a pass over 256 counters: if indices are wanted, and
     * if only values are, which the quicksort moves twice as many of at once. */
    COUNTED_INDICES = 48,
    COUNTED_VALUES = 512
};

typedef struct {
    const plan_sort *plan;
    const cpu_key_kernels *kernels;
    const cpu_quicksort *quicksort;
    cpu_order order;
    int64_t item_size, key_size;
    int words;      /* in an element's key: 2 if it is complex */
    bool by_items;  /* else by bare keys */
    bool by_counts; /* and then by neither */
    int index_bits; /* of an item */
    bool exact;     /* an item holds the whole key */
    int row_threads;
    int64_t task_rows;
    char *scratch;
    int64_t key_bytes, worker_bytes; /* of scratch memory: for a row's keys, and for all of it */
} sort_job;

/* A row, and the parts in which threads share it. */
typedef struct {
    const sort_job *job;
    const char *x;
    char *values, *keys;
    int64_t *items;
    int64_t low; /* the least key */
    int shift;   /* how many low bits of a key its item lacks */
    int64_t part_count;
    struct {
        int64_t start, end, low, high;
        bool lossy;
    } parts[MOST_PARTS];
} sort_row;

/* ---- Sorting keys on several threads */

typedef struct {
    const cpu_quicksort *quicksort;
    int64_t count;
    cpu_key_range ranges[MOST_PARTS];
} range_list;

static void split_range(void *context, int64_t range, int worker) {
    (void)worker;
    range_list *list = context;
    list->ranges[list->count + range] = list->quicksort->split(&list->ranges[range]);
}

static void sort_range(void *context, int64_t range, int worker) {
    (void)worker;
    const range_list *list = context;
    list->quicksort->sort(list->ranges[range]);
}

static void sort_keys(const sort_job *job, void *keys, int64_t count, int threads) {
    const int64_t high = job->key_size == sizeof(int32_t) ? INT32_MAX : INT64_MAX;
    const cpu_key_range all = {keys, count, -high - 1, high, 0};
    if (threads == 1) {
        job->quicksort->sort(all);
        return;
    }
    range_list list = {job->quicksort, 1, {all}};
    for (; list.count < core_min(2 * threads * TASKS_PER_THREAD, MOST_PARTS); list.count *= 2)
        cpu_share(threads, list.count, split_range, &list);
    cpu_share(threads, list.count, sort_range, &list);
}

static void for_each_part(sort_row *row, cpu_task *task) {
    if (row->part_count == 1)
        task(row, 0, 0);
    else
        cpu_share(row->job->row_threads, row->part_count, task, row);
}

/* ---- By bare keys */

static void encode_part(void *context, int64_t part, int worker) {
    (void)worker;
    sort_row *row = context;
    const sort_job *job = row->job;
    const int64_t start = row->parts[part].start;
    row->parts[part].lossy =
        job->kernels->encode(row->keys + start * job->key_size, row->x + start * job->item_size,
                             row->parts[part].end - start, job->order);
}

static void decode_part(void *context, int64_t part, int worker) {
    (void)worker;
    const sort_row *row = context;
    const sort_job *job = row->job;
    const int64_t start = row->parts[part].start;
    job->kernels->decode(row->values + start * job->item_size, row->keys + start * job->key_size,
                         row->parts[part].end - start, job->order);
}

static void sort_by_keys(sort_row *row) {
    const sort_job *job = row->job;
    for_each_part(row, encode_part);
    sort_keys(job, row->keys, job->plan->length, job->row_threads);
    for_each_part(row, decode_part);
    bool lossy = false;
    for (int64_t part = 0; part < row->part_count; part++) lossy |= row->parts[part].lossy;
    if (lossy) job->kernels->restore(row->values, row->x, job->plan->length, job->order);
}

/* ---- By items */

static int bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

/* How many low bits the keys from low to high lose in an item, whose sign bit stays clear. */
static int shift_for(int64_t low, int64_t high, int index_bits) {
    return (int)core_max(0, bit_length((uint64_t)high - (uint64_t)low) + index_bits - 63);
}

static int64_t item_of(int64_t key, int64_t low, int shift, int index_bits, int64_t index) {
    return (int64_t)(((uint64_t)key - (uint64_t)low) >> shift << index_bits) | index;
}

static void sort_run(const sort_row *row, int64_t *items, int64_t count, int word);

/* Finishes sorted items that were made from a word of the keys, less its `shift` low bits. */
static void break_ties(const sort_row *row, int64_t *items, int64_t count, int word, int shift) {
    const int index_bits = row->job->index_bits, next_word = shift > 0 ? word : word + 1;
    if (next_word == row->job->words) return;
    for (int64_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && (items[start] ^ items[end]) >> index_bits == 0) end++;
        if (end - start > 1) sort_run(row, items + start, end - start, next_word);
    }
}

/* Sorts items whose indices ascend, and whose keys agree in all before this word. */
static void sort_run(const sort_row *row, int64_t *items, int64_t count, int word) {
    const int words = row->job->words, index_bits = row->job->index_bits;
    const int64_t *keys = (const int64_t *)row->keys + word, mask = (INT64_C(1) << index_bits) - 1;
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (int64_t i = 0; i < count; i++) {
        low = core_min(low, keys[(items[i] & mask) * words]);
        high = core_max(high, keys[(items[i] & mask) * words]);
    }
    const int shift = shift_for(low, high, index_bits);
    if (low < high) {
        for (int64_t i = 0; i < count; i++)
            items[i] =
                item_of(keys[(items[i] & mask) * words], low, shift, index_bits, items[i] & mask);
        sort_keys(row->job, items, count, 1);
    }
    break_ties(row, items, count, word, shift);
}

static void widen_part(void *context, int64_t part, int worker) {
    (void)worker;
    sort_row *row = context;
    const sort_job *job = row->job;
    const int64_t start = row->parts[part].start, count = row->parts[part].end - start;
    int64_t *keys = (int64_t *)row->keys + start * job->words, low = INT64_MAX, high = INT64_MIN;
    job->kernels->widen(keys, row->x + start * job->item_size, count, job->words, job->order);
    for (int64_t i = 0; i < count && !job->exact; i++) {
        low = core_min(low, keys[i * job->words]);
        high = core_max(high, keys[i * job->words]);
    }
    row->parts[part].low = job->exact ? INT32_MIN : low;
    row->parts[part].high = job->exact ? INT32_MAX : high;
}

static void pack_part(void *context, int64_t part, int worker) {
    (void)worker;
    const sort_row *row = context;
    const int64_t *keys = (const int64_t *)row->keys, low = row->low, end = row->parts[part].end;
    const int words = row->job->words, index_bits = row->job->index_bits, shift = row->shift;
    int64_t *items = row->items;
    for (int64_t i = row->parts[part].start; i < end; i++)
        items[i] = item_of(keys[i * words], low, shift, index_bits, i);
}

static void finish_part(void *context, int64_t part, int worker) {
    (void)worker;
    const sort_row *row = context;
    const int64_t start = row->parts[part].start, count = row->parts[part].end - start;
    const int64_t mask = (INT64_C(1) << row->job->index_bits) - 1, size = row->job->item_size;
    int64_t *items = row->items + start;
    break_ties(row, items, count, 0, row->shift);
    for (int64_t i = 0; i < count; i++) items[i] &= mask;
    if (!row->values || count == 0) return;

    const tn_dtype dtype = row->job->plan->dtype;
    const plan_indexed gather = {.space = {1, count, {count}},
                                 .dense = {row->values + start * size, dtype, {1}},
                                 .indexed = {(char *)row->x, dtype, {0}},
                                 .index = {(char *)items, TN_INT64, {1}},
                                 .extent = row->job->plan->length,
                                 .step = 1};
    (void)cpu_gather(&core_host, &gather);
}

static void sort_by_items(sort_row *row) {
    const sort_job *job = row->job;
    const int64_t length = job->plan->length;
    for_each_part(row, widen_part);
    int64_t high = INT64_MIN;
    row->low = INT64_MAX;
    for (int64_t part = 0; part < row->part_count; part++) {
        row->low = core_min(row->low, row->parts[part].low);
        high = core_max(high, row->parts[part].high);
    }
    row->shift = shift_for(row->low, high, job->index_bits);
    for_each_part(row, pack_part);
    sort_keys(job, row->items, length, job->row_threads);

    /* A run of ties belongs to the part in which it starts. */
    for (int64_t part = 1; part < row->part_count && (row->shift > 0 || job->words > 1); part++) {
        int64_t start = core_max(row->parts[part].start, row->parts[part - 1].start);
        while (start < length &&
               (row->items[start - 1] ^ row->items[start]) >> job->index_bits == 0)
            start++;
        row->parts[part - 1].end = row->parts[part].start = start;
    }
    for_each_part(row, finish_part);
}

/* ---- By counts */

/* Either of values and indices may be NULL. Without indices, truths come out as their bare keys do.
 */
CORE_INLINE void count_and_place(uint8_t *restrict values, int64_t *restrict indices,
                                 const uint8_t *x, int64_t length, uint8_t flip, bool truths) {
    int64_t places[UINT8_MAX + 1] = {0};
    for (int64_t i = 0; i < length; i++) places[truths ? x[i] != 0 : x[i]]++;
    int64_t place = 0;
#pragma GCC unroll 4
    for (int rank = 0; rank <= UINT8_MAX; rank++) {
        const int64_t count = places[rank ^ flip];
        places[rank ^ flip] = place;
        place += count;
    }
    for (int64_t i = 0; i < length; i++) {
        const int64_t to = places[truths ? x[i] != 0 : x[i]]++;
        if (values) values[to] = truths && !indices ? x[i] != 0 : x[i];
        if (indices) indices[to] = i;
    }
}

static void count_rows(const sort_job *job, int64_t start, int64_t end) {
    const plan_sort *plan = job->plan;
    /* Keys are signed, and ranks are not. */
    const uint8_t flip = (uint8_t)(job->order.flip ^ INT8_MIN);
    for (int64_t first = start; first < end; first += plan->length) {
        uint8_t *values = plan->values ? (uint8_t *)plan->values + first : NULL;
        int64_t *indices = plan->indices ? (int64_t *)plan->indices + first : NULL;
        const uint8_t *x = (const uint8_t *)plan->x + first;
        if (plan->dtype == TN_BOOL)
            count_and_place(values, indices, x, plan->length, flip, true);
        else
            count_and_place(values, indices, x, plan->length, flip, false);
    }
}

/* ---- Rows */

static void sort_rows(void *context, int64_t task, int worker) {
    const sort_job *job = context;
    const plan_sort *plan = job->plan;
    const int64_t length = plan->length, end = core_min((task + 1) * job->task_rows, plan->rows);
    if (job->by_counts) {
        count_rows(job, task * job->task_rows * length, end * length);
        return;
    }
    const int64_t parts = job->row_threads > 1 ? job->row_threads * TASKS_PER_THREAD : 1;
    const int64_t part_length = core_divide_up(length, core_min(parts, MOST_PARTS));
    sort_row row;
    row.job = job;
    row.part_count = core_divide_up(length, part_length);
    for (int64_t first = task * job->task_rows * length; first < end * length; first += length) {
        for (int64_t part = 0; part < row.part_count; part++) {
            row.parts[part].start = part * part_length;
            row.parts[part].end = core_min((part + 1) * part_length, length);
        }
        char *scratch = job->scratch ? job->scratch + worker * job->worker_bytes : NULL;
        row.x = plan->x + first * job->item_size;
        row.values = plan->values ? plan->values + first * job->item_size : NULL;
        if (job->by_items) {
            row.items = plan->indices ? (int64_t *)plan->indices + first
                                      : (int64_t *)(scratch + job->key_bytes);
            row.keys = job->exact ? (char *)row.items : scratch;
            sort_by_items(&row);
        } else {
            row.keys = scratch ? scratch : row.values;
            sort_by_keys(&row);
        }
    }
}

/* For one thread, and as yet without scratch memory. */
CORE_INLINE sort_job job_of(const plan_sort *plan) {
    sort_job job = {.plan = plan,
                    .kernels = cpu_key_kernels_for(plan->dtype),
                    .order = cpu_order_of(plan->dtype, plan->descending),
                    .item_size = core_item_size(plan->dtype),
                    .words = core_is_complex(plan->dtype) ? 2 : 1,
                    .by_items = plan->indices || core_is_complex(plan->dtype),
                    .index_bits = bit_length((uint64_t)plan->length - 1),
                    .row_threads = 1,
                    .task_rows = plan->rows};
    job.by_counts =
        job.item_size == 1 && plan->length >= (plan->indices ? COUNTED_INDICES : COUNTED_VALUES);
    if (job.by_counts) return job;
    const cpu_order_kernels *table = CPU_ISA_PICK(cpu_order_table);
    job.key_size = job.by_items || job.item_size == 8 ? 8 : 4;
    job.quicksort = job.key_size == 8 ? &table->keys64 : &table->keys32;
    job.exact = job.item_size <= 4 && job.index_bits < 32;

    /* Keys and items lie in the outputs where they can. */
    if (job.by_items ? !job.exact : job.key_size != job.item_size)
        job.key_bytes = plan->length * job.words * job.key_size;
    const int64_t item_bytes = job.by_items && !plan->indices ? plan->length * job.key_size : 0;
    job.worker_bytes = core_round_up(job.key_bytes + item_bytes, CORE_CACHE_LINE);
    return job;
}

int64_t cpu_sort_scratch_bytes(const plan_sort *plan) { return job_of(plan).worker_bytes; }

void cpu_sort_alone(const plan_sort *plan, char *scratch) {
    sort_job job = job_of(plan);
    job.scratch = job.worker_bytes > 0 ? scratch : NULL;
    sort_rows(&job, 0, 0);
}

tn_status cpu_sort(tn_device *device, const plan_sort *plan) {
    (void)device;
    sort_job job = job_of(plan);

    /* Threads take whole rows, unless too few long ones would leave some of them idle. */
    int threads = cpu_threads_for(plan->rows * plan->length * CPU_SORT_COST);
    const int row_threads = cpu_threads_for(plan->length * CPU_SORT_COST);
    const bool share_rows = row_threads > plan->rows && !job.by_counts;
    job.row_threads = share_rows ? row_threads : 1;
    threads = share_rows ? 1 : (int)core_min(threads, plan->rows);
    job.task_rows = core_divide_up(plan->rows, threads > 1 ? threads * TASKS_PER_THREAD : 1);

    const size_t bytes = (size_t)(threads * job.worker_bytes);
    job.scratch = bytes > 0 ? core_allocate(bytes) : NULL;
    if (bytes > 0 && !job.scratch) return core_failed();

    if (threads > 1)
        cpu_share(threads, core_divide_up(plan->rows, job.task_rows), sort_rows, &job);
    else
        sort_rows(&job, 0, 0);
    core_free(job.scratch, bytes);
    return TN_OK;
}
