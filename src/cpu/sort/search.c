/* Finds where values belong in a sorted array, by the keys that sorting uses. A batch of searches
 * advances together and without branches, so that their cache misses overlap. */
#include "cpu/runtime/cpu.h"

#include "cpu/runtime/threads.h"
#include "cpu/sort/kernels.h"

enum {
    /* Searches that run together: enough to keep the memory busy, and few enough that ascending
     * values span only a short stretch. */
    BATCH = 64,
    TASK_VALUES = 64 * BATCH,
    /* A search costs about as much as this many elements of the thread threshold. */
    SEARCH_COST = 16
};

static void search_batch(const plan_search *plan, int64_t start, int64_t count) {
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
    kernels->search(out, keys, count, plan->sorted + span[0] * size, span[1] - span[0], parts,
                    plan->right, order);
    for (int64_t i = 0; i < count; i++) out[i] += span[0];
}

static void search_task(void *context, int64_t task, int worker) {
    (void)worker;
    const plan_search *plan = context;
    const int64_t end = core_min((task + 1) * TASK_VALUES, plan->count);
    for (int64_t start = task * TASK_VALUES; start < end; start += BATCH)
        search_batch(plan, start, core_min(BATCH, end - start));
}

tn_status cpu_search(tn_device *device, const plan_search *plan) {
    (void)device;
    cpu_share(cpu_threads_for(plan->count * SEARCH_COST), core_divide_up(plan->count, TASK_VALUES),
              search_task, (void *)plan);
    return TN_OK;
}
