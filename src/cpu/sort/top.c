/* The first k of each row in a stable sort's order, in time proportional to the row's length.
 *
 * A row is read once, and its candidates are collected in their order. When there are about 2k of
 * them they are pruned to the best k, and from then on only an element that beats the last of those
 * is a candidate. That test takes a vector at a time, and in most rows seldom passes. If it always
 * does, each pruning still disposes of half of what it handles. cpu_sort orders the k that remain.
 *
 * Short rows, and those of which much is kept, are quicker to sort whole. */
#include "cpu/runtime/cpu.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/reduce/slices.h"
#include "cpu/runtime/threads.h"
#include "cpu/sort/kernels.h"
#include "cpu/sort/middle.h"
#include "cpu/sort/sort.h"

#include <string.h>

enum {
    /* Room for candidates beyond 2k, so that a small k does not mean pruning all the time. */
    SPARE_CANDIDATES = 64,
    /* A part of a shared row is this many times k or longer, or joining would take as long. */
    LEAST_PART = 8,
    /* Pruning is quicker than sorting once a row has this many times the candidates for one. */
    LEAST_PRUNINGS = 2,
    /* Rows are sorted so many elements at a time, whose indices stay in the first cache. */
    BATCH_ELEMENTS = 2048
};

typedef struct {
    const plan_top *plan;
    const cpu_key_kernels *kernels;
    cpu_order order;
    int64_t size;
    int words;        /* in an element's key: 2 if it is complex */
    int64_t enough;   /* candidates for a pruning */
    int64_t capacity; /* of each list of candidates */
    int64_t tasks;
    int64_t row;     /* that the tasks share, if they share one */
    int64_t *lists;  /* for each thread or part: keys, places, and spare words for `ranked` */
    int64_t *places; /* of each row's best k, or NULL */
    char *chosen;    /* the elements there, or NULL */
} top_job;

static const char *row_at(const top_job *job, int64_t row) {
    return job->plan->sort.x + row * job->plan->sort.length * job->size;
}

/* Keeps k places in a row, and the elements there. */
static void choose(const top_job *job, const int64_t *places, int64_t row) {
    const int64_t k = job->plan->kept, size = job->size;
    if (job->places) memcpy(job->places + row * k, places, (size_t)k * sizeof(int64_t));
    if (!job->chosen) return;
    const char *x = row_at(job, row);
    char *chosen = job->chosen + row * k * size;
    for (int64_t i = 0; i < k; i++) {
        if (size == sizeof(float))
            memcpy(chosen + i * size, x + places[i] * size, sizeof(float));
        else
            memcpy(chosen + i * size, x + places[i] * size, (size_t)size);
    }
}

/* ---- By pruning */

static int64_t list_words(const top_job *job) { return (job->words + 2) * job->capacity; }

static cpu_candidates list_at(const top_job *job, int64_t index) {
    int64_t *keys = job->lists + index * list_words(job);
    return (cpu_candidates){keys, keys + job->words * job->capacity, 0};
}

/* The key that would have this rank if they were sorted. It reorders them. */
static int64_t ranked(int64_t *keys, int64_t count, int64_t rank) {
    const cpu_quicksort *quicksort = &CPU_ISA_PICK(cpu_order_table)->keys64;
    cpu_key_range range = {keys, count, INT64_MIN, INT64_MAX, 0}, back;
    while ((back = quicksort->split(&range)).keys)
        if (keys + rank >= (int64_t *)back.keys) range = back;
    quicksort->sort(range);
    return keys[rank];
}

static int64_t count_below(const int64_t *keys, int64_t count, int64_t bound) {
    int64_t below = 0;
    for (int64_t i = 0; i < count; i++) below += keys[i] < bound;
    return below;
}

/* Keeps the best k of more than k candidates, in their order. Returns the first word of the worst
 * key among them. */
CORE_INLINE int64_t prune_words(cpu_candidates *list, int64_t *spare, int64_t k, int words) {
    int64_t *keys = list->keys, *places = list->places;
    const int64_t count = list->count;
    for (int64_t i = 0; i < count; i++) spare[i] = keys[i * words];
    const int64_t bound = ranked(spare, count, k - 1);
    int64_t ties = k - count_below(spare, k, bound), second = 0;
    if (words == 2) {
        int64_t level = 0;
        for (int64_t i = 0; i < count; i++)
            if (keys[2 * i] == bound) spare[level++] = keys[2 * i + 1];
        second = ranked(spare, level, ties - 1);
        ties -= count_below(spare, ties, second);
    }
    int64_t kept = 0;
    for (int64_t i = 0; kept < k; i++) {
        const int64_t key = keys[i * words], next = words == 2 ? keys[2 * i + 1] : 0;
        const bool tied = (key == bound) & (next == second);
        keys[kept * words] = key;
        if (words == 2) keys[2 * kept + 1] = next;
        places[kept] = places[i];
        kept += (key < bound) | ((key == bound) & (next < second)) | (tied & (ties > 0));
        ties -= tied;
    }
    list->count = k;
    return bound;
}

static int64_t prune(const top_job *job, cpu_candidates *list) {
    int64_t *spare = list->places + job->capacity;
    return job->words == 1 ? prune_words(list, spare, job->plan->kept, 1)
                           : prune_words(list, spare, job->plan->kept, 2);
}

/* Appends elements without a test, as `sift` does with one. */
static int64_t admit(const top_job *job, cpu_candidates *list, const char *x, int64_t start,
                     int64_t end) {
    const int64_t count = core_min(end - start, job->enough - list->count);
    job->kernels->widen(list->keys + list->count * job->words, x + start * job->size, count,
                        job->words, job->order);
    int64_t *places = list->places + list->count;
    for (int64_t i = 0; i < count; i++) places[i] = start + i;
    list->count += count;
    return start + count;
}

/* Leaves in an empty list the best k from x[start] to before x[end], which are more than k. */
static void collect(const top_job *job, cpu_candidates *list, const char *x, int64_t start,
                    int64_t end) {
    start = admit(job, list, x, start, end);
    while (list->count > job->plan->kept) {
        const int64_t bound = prune(job, list);
        if (start == end) return;
        start = job->words == 1
                    ? job->kernels->sift(list, job->enough, x, start, end, bound, job->order)
                    : admit(job, list, x, start, end);
    }
}

static void collect_rows(void *context, int64_t task, int worker) {
    const top_job *job = context;
    const plan_sort *sort = &job->plan->sort;
    const int64_t end = cpu_first_of_task(sort->rows, task + 1, job->tasks);
    for (int64_t row = cpu_first_of_task(sort->rows, task, job->tasks); row < end; row++) {
        cpu_candidates list = list_at(job, worker);
        collect(job, &list, row_at(job, row), 0, sort->length);
        choose(job, list.places, row);
    }
}

static void collect_part(void *context, int64_t part, int worker) {
    (void)worker;
    const top_job *job = context;
    const int64_t length = job->plan->sort.length;
    cpu_candidates list = list_at(job, part);
    collect(job, &list, row_at(job, job->row), cpu_first_of_task(length, part, job->tasks),
            cpu_first_of_task(length, part + 1, job->tasks));
}

static void share_row(top_job *job, int64_t row) {
    const int64_t k = job->plan->kept;
    const size_t bytes = (size_t)k * sizeof(int64_t);
    job->row = row;
    cpu_share((int)job->tasks, job->tasks, collect_part, job);
    cpu_candidates list = list_at(job, 0);
    for (int64_t part = 1; part < job->tasks; part++) {
        const cpu_candidates later = list_at(job, part);
        memcpy(list.keys + k * job->words, later.keys, bytes * (size_t)job->words);
        memcpy(list.places + k, later.places, bytes);
        list.count = 2 * k;
        prune(job, &list);
    }
    choose(job, list.places, row);
}

static tn_status sort_chosen(tn_device *device, const top_job *job) {
    plan_sort sort = job->plan->sort;
    sort.length = job->plan->kept;
    sort.x = job->chosen;
    if (cpu_sort(device, &sort)) return core_failed();
    int64_t *indices = (int64_t *)sort.indices;
    for (int64_t first = 0; indices && first < sort.rows * sort.length; first += sort.length)
        for (int64_t i = first; i < first + sort.length; i++)
            indices[i] = job->places[first + indices[i]];
    return TN_OK;
}

static tn_status prune_rows(tn_device *device, top_job *job) {
    const plan_sort *sort = &job->plan->sort;
    const int64_t k = job->plan->kept;
    job->capacity = core_round_up(job->enough + CPU_SIFT_EXCESS, CORE_CACHE_LINE / sizeof(int64_t));

    /* Threads take whole rows, unless too few long ones would leave some of them idle. */
    const int64_t parts = core_min(cpu_threads_for(sort->length), sort->length / k / LEAST_PART);
    const bool shares_rows = parts > sort->rows;
    const int64_t threads =
        shares_rows ? parts : core_min(cpu_threads_for(sort->rows * sort->length), sort->rows);
    job->tasks = shares_rows ? parts : core_min(threads * CPU_SLICE_TASKS_PER_THREAD, sort->rows);

    const int64_t words = threads * list_words(job) + sort->rows * k;
    const size_t bytes = (size_t)words * sizeof(int64_t) + (size_t)(sort->rows * k * job->size);
    job->lists = core_allocate(bytes);
    if (!job->lists) return core_failed();
    job->places = job->lists + threads * list_words(job);
    job->chosen = (char *)(job->lists + words);
    if (shares_rows) {
        for (int64_t row = 0; row < sort->rows; row++) share_row(job, row);
    } else {
        cpu_share((int)threads, job->tasks, collect_rows, job);
    }
    const tn_status status = sort_chosen(device, job);
    core_free(job->lists, bytes);
    return status;
}

/* ---- By sorting whole rows */

typedef struct {
    top_job job; /* chooses straight into the results */
    plan_sort batch;
    char *memory;
    int64_t index_bytes, worker_bytes;
} sorting;

static void sort_batch(void *context, int64_t task, int worker) {
    const sorting *work = context;
    plan_sort batch = work->batch;
    const int64_t first = task * batch.rows;
    batch.rows = core_min(batch.rows, work->job.plan->sort.rows - first);
    batch.x = row_at(&work->job, first);
    batch.indices = work->memory + worker * work->worker_bytes;
    cpu_sort_alone(&batch, batch.indices + work->index_bytes);
    for (int64_t row = 0; row < batch.rows; row++)
        choose(&work->job, (const int64_t *)batch.indices + row * batch.length, first + row);
}

static tn_status sort_whole_rows(tn_device *device, const top_job *job) {
    const plan_sort *sort = &job->plan->sort;
    sorting work = {.job = *job, .batch = *sort};
    work.job.places = (int64_t *)sort->indices;
    work.job.chosen = sort->values;
    /* cpu_sort can share a row among threads. */
    const bool shares_rows = cpu_threads_for(sort->length * CPU_SORT_COST) > sort->rows;
    if (!shares_rows)
        work.batch.rows = core_min(sort->rows, core_divide_up(BATCH_ELEMENTS, sort->length));
    work.batch.values = NULL;
    /* To size its scratch memory, a sort asks only whether it has indices. */
    work.batch.indices = sort->indices ? sort->indices : sort->values;
    const int64_t tasks = core_divide_up(sort->rows, work.batch.rows);
    const int64_t threads =
        core_min(cpu_threads_for(sort->rows * sort->length * CPU_SORT_COST), tasks);
    work.index_bytes =
        core_round_up(work.batch.rows * sort->length * (int64_t)sizeof(int64_t), CORE_CACHE_LINE);
    work.worker_bytes = work.index_bytes + (shares_rows ? 0 : cpu_sort_scratch_bytes(&work.batch));
    const size_t bytes = (size_t)(threads * work.worker_bytes);
    work.batch.indices = work.memory = core_allocate(bytes);
    if (!work.memory) return core_failed();
    tn_status status = TN_OK;
    if (shares_rows) {
        status = cpu_sort(device, &work.batch);
        for (int64_t row = 0; !status && row < sort->rows; row++)
            choose(&work.job, (const int64_t *)work.memory + row * sort->length, row);
    } else {
        cpu_share((int)threads, tasks, sort_batch, &work);
    }
    core_free(work.memory, bytes);
    return status;
}

tn_status cpu_top(tn_device *device, const plan_top *plan) {
    const plan_sort *sort = &plan->sort;
    const int64_t k = plan->kept;
    if (k == PLAN_MIDDLE) return cpu_middle(device, sort);
    if (k == sort->length) return cpu_sort(device, sort);
    top_job job = {.plan = plan,
                   .kernels = cpu_key_kernels_for(sort->dtype),
                   .order = cpu_order_of(sort->dtype, sort->descending),
                   .size = core_item_size(sort->dtype),
                   .words = core_is_complex(sort->dtype) ? 2 : 1,
                   .enough = 2 * k + SPARE_CANDIDATES};
    return sort->length < LEAST_PRUNINGS * job.enough ? sort_whole_rows(device, &job)
                                                      : prune_rows(device, &job);
}
