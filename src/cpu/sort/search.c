/* Finds where values belong in a sorted array, by the keys that sorting uses. A batch of searches
 * advances together and without branches, so that their cache misses overlap. Where many
 * values search a short array, its keys are made once beforehand. */
#include "cpu/runtime/cpu.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/runtime/threads.h"
#include "cpu/sort/kernels.h"

enum {
    /* Searches that run together: enough to keep the memory busy, and few enough that ascending
     * values span only a short stretch. */
    BATCH = 64,
    TASK_VALUES = 64 * BATCH,
    /* A search costs about as much as this many elements of the thread threshold. */
    SEARCH_COST = 16,
    /* The most keys that are made beforehand. More would leave the second-level cache. */
    MOST_KEYS = 1 << 15,
    /* Searches that step through such keys together, each in a register. */
    TOGETHER = 8
};

typedef struct {
    const plan_search *plan;
    int64_t *keys; /* of plan->sorted, or NULL */
} search_job;

/* out[i] is how many of `sorted` are below keys[i], or with `right` not above it. */
CORE_INLINE void bisect_together(int64_t *out, const int64_t *keys, const int64_t *sorted,
                                 int64_t length, bool right) {
    int64_t at[TOGETHER] = {0};
    for (; length > 0; length /= 2) {
        const int64_t step = length - length / 2, *probes = sorted + step - 1;
#pragma GCC unroll 8
        for (int i = 0; i < TOGETHER; i++)
            at[i] += step & -(int64_t)(right ? probes[at[i]] <= keys[i] : probes[at[i]] < keys[i]);
    }
    for (int i = 0; i < TOGETHER; i++) out[i] = at[i];
}

static void search_batch(const search_job *job, int64_t start, int64_t count) {
    const plan_search *plan = job->plan;
    const cpu_key_kernels *kernels = cpu_key_kernels_for(plan->dtype);
    const cpu_order order = cpu_order_of(plan->dtype, false);
    const int64_t size = core_item_size(plan->dtype);
    const int parts = core_is_complex(plan->dtype) ? 2 : 1;
    int64_t keys[2 * BATCH], span[2] = {0, plan->length};
    kernels->widen(keys, plan->values + start * size, count, parts, order);

    /* Where the values ascend, the first and the last bound the search for all the others. */
    bool ascending = parts == 1 && count == BATCH;
    for (int64_t i = 1; ascending && i < count; i++) ascending = keys[i - 1] <= keys[i];
    if (ascending)
        kernels->search(span, (const int64_t[]){keys[0], keys[count - 1]}, 2, plan->sorted,
                        plan->length, 1, plan->right, order);

    int64_t *out = (int64_t *)plan->out + start;
    const int64_t length = span[1] - span[0];
    if (job->keys && count == BATCH) {
        for (int i = 0; i < BATCH; i += TOGETHER) {
            if (plan->right)
                bisect_together(out + i, keys + i, job->keys + span[0], length, true);
            else
                bisect_together(out + i, keys + i, job->keys + span[0], length, false);
        }
    } else {
        kernels->search(out, keys, count, plan->sorted + span[0] * size, length, parts, plan->right,
                        order);
    }
    for (int64_t i = 0; i < count; i++) out[i] += span[0];
}

static void search_task(void *context, int64_t task, int worker) {
    (void)worker;
    const search_job *job = context;
    const int64_t end = core_min((task + 1) * TASK_VALUES, job->plan->count);
    for (int64_t start = task * TASK_VALUES; start < end; start += BATCH)
        search_batch(job, start, core_min(BATCH, end - start));
}

tn_status cpu_search(tn_device *device, const plan_search *plan) {
    (void)device;
    search_job job = {plan, NULL};
    const size_t bytes = (size_t)plan->length * sizeof *job.keys;
    if (plan->length <= MOST_KEYS && plan->count >= core_max(plan->length, BATCH) &&
        !core_is_complex(plan->dtype)) {
        job.keys = core_allocate(bytes);
        if (!job.keys) return core_failed();
        cpu_key_kernels_for(plan->dtype)
            ->widen(job.keys, plan->sorted, plan->length, 1, cpu_order_of(plan->dtype, false));
    }
    cpu_share(cpu_threads_for(plan->count * SEARCH_COST), core_divide_up(plan->count, TASK_VALUES),
              search_task, &job);
    if (job.keys) core_free(job.keys, bytes);
    return TN_OK;
}
