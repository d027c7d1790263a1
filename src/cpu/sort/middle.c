/* Selection: the quicksort of cpu/sort/kernels.h, which leaves every range that has no wanted place
 * as it is. That takes time in proportion to the row's length. */
#include "cpu/sort/middle.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/runtime/cpu.h"
#include "cpu/runtime/threads.h"
#include "cpu/sort/kernels.h"

#include <stdatomic.h>

/* A sorting network takes shorter rows whole, or after a split or two. */
enum { SHORTEST_ROW = 256 };

typedef struct {
    const plan_sort *plan;
    const cpu_quicksort *quicksort;
    int64_t key_size, threads;
    int64_t parts; /* in which threads share the making of a lone row's keys */
    char *scratch; /* a row of keys for each thread, unless they fit in the values' place */
} selection;

/* Gives each of some addresses the key that a sort would. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the quicksort's splits
static void settle(const selection *job, cpu_key_range range, char *const *places, int count) {
    const char *first = range.keys, *end = first + range.count * job->key_size;
    bool wanted = false;
    for (int i = 0; i < count; i++) wanted |= places[i] >= first && places[i] < end;
    if (!wanted) return;
    const cpu_key_range back = job->quicksort->split(&range);
    if (back.keys) {
        settle(job, range, places, count);
        settle(job, back, places, count);
    } else {
        job->quicksort->sort(range);
    }
}

/* A row on its way to keys, in parts. */
typedef struct {
    const selection *job;
    const char *x;
    char *keys;
    atomic_bool may_have_nan;
} encoding;

static void encode_part(void *context, int64_t part, int worker) {
    (void)worker;
    encoding *row = context;
    const selection *job = row->job;
    const tn_dtype dtype = job->plan->dtype;
    const int64_t start = part * job->plan->length / job->parts,
                  end = (part + 1) * job->plan->length / job->parts;
    if (cpu_key_kernels_for(dtype)->encode(row->keys + start * job->key_size,
                                           row->x + start * core_item_size(dtype), end - start,
                                           cpu_order_of(dtype, false)))
        row->may_have_nan = true;
}

static void select_rows(void *context, int64_t task, int worker) {
    const selection *job = context;
    const plan_sort *plan = job->plan;
    const cpu_key_kernels *kernels = cpu_key_kernels_for(plan->dtype);
    const cpu_order order = cpu_order_of(plan->dtype, false);
    const int64_t length = plan->length, size = core_item_size(plan->dtype);
    const int64_t high = job->key_size == sizeof(int32_t) ? INT32_MAX : INT64_MAX;
    const int64_t ranks[] = {(length - 1) / 2, length / 2, length - 1};
    for (int64_t row = task * plan->rows / job->threads;
         row < (task + 1) * plan->rows / job->threads; row++) {
        char *values = plan->values + row * length * size;
        char *keys = job->scratch ? job->scratch + worker * length * job->key_size : values;
        encoding encoded = {job, plan->x + row * length * size, keys, false};
        if (job->parts > 1)
            cpu_share((int)job->parts, job->parts, encode_part, &encoded);
        else
            encode_part(&encoded, 0, worker);
        char *places[3];
        for (int i = 0; i < 3; i++) places[i] = keys + ranks[i] * job->key_size;
        settle(job, (cpu_key_range){keys, length, -high - 1, high, 0}, places,
               2 + encoded.may_have_nan);
        for (int i = (int)(length % 2); i < 3; i++)
            kernels->decode(values + ranks[i] * size, places[i], 1, order);
    }
}

tn_status cpu_middle(tn_device *device, const plan_sort *plan) {
    if (plan->length < SHORTEST_ROW || core_is_complex(plan->dtype)) return cpu_sort(device, plan);
    const cpu_order_kernels *table = CPU_ISA_PICK(cpu_order_table);
    const int64_t size = core_item_size(plan->dtype);
    selection job = {plan,
                     size == 8 ? &table->keys64 : &table->keys32,
                     size == 8 ? 8 : 4,
                     core_min(cpu_threads_for(plan->rows * plan->length), plan->rows),
                     plan->rows == 1 ? core_min(cpu_threads_for(plan->length), plan->length) : 1,
                     NULL};
    const size_t bytes = (size_t)(job.threads * plan->length * job.key_size);
    if (size != job.key_size) {
        job.scratch = core_allocate(bytes);
        if (!job.scratch) return core_failed();
    }
    if (job.threads > 1)
        cpu_share((int)job.threads, job.threads, select_rows, &job);
    else
        select_rows(&job, 0, 0);
    if (job.scratch) core_free(job.scratch, bytes);
    return TN_OK;
}
