/* Lists the true elements of a mask. Threads first count their parts, then store the positions
 * without branches. */
#include "cpu/runtime/cpu.h"

#include "cpu/runtime/threads.h"

#include <string.h>

enum {
    MOST_PARTS = 256,
    /* Bytes tested at once, so that the false stretches of a sparse mask cost little. */
    WORD = sizeof(uint64_t),
    /* A mask's byte is about this many times cheaper than the element of the thread threshold. */
    BYTES_PER_ELEMENT = 2,
    /* The most that an 8-bit counter, of which a vector holds many, can count in whole vectors. */
    COUNTED_AT_ONCE = 192
};

typedef struct {
    const plan_compact *plan;
    int64_t part_length;
    int64_t starts[MOST_PARTS + 1]; /* in the output */
} compact_job;

static void count_part(void *context, int64_t part, int worker) {
    (void)worker;
    compact_job *job = context;
    const char *mask = job->plan->mask + part * job->part_length;
    int64_t count = 0, i = 0;
    for (; i + COUNTED_AT_ONCE <= job->part_length; i += COUNTED_AT_ONCE) {
        uint8_t some = 0;
        for (int j = 0; j < COUNTED_AT_ONCE; j++) some += mask[i + j] != 0;
        count += some;
    }
    for (; i < job->part_length; i++) count += mask[i] != 0;
    job->starts[part + 1] = count;
}

/* Every position is stored, and kept only if its element is true: there is no branch to mispredict.
 */
static void write_part(void *context, int64_t part, int worker) {
    (void)worker;
    const compact_job *job = context;
    const char *mask = job->plan->mask;
    const int64_t length = job->plan->length;
    int64_t *out = (int64_t *)job->plan->out + job->starts[part];
    const int64_t *const end = (int64_t *)job->plan->out + job->starts[part + 1];
    for (int64_t i = part * job->part_length; out < end && i < length; i += WORD) {
        uint64_t word = 1;
        if (i + WORD <= length) memcpy(&word, mask + i, WORD);
        if (word == 0) continue;
        if (end - out >= WORD && i + WORD <= length) {
            for (int j = 0; j < WORD; j++) {
                *out = i + j;
                out += (uint8_t)(word >> 8 * j) != 0;
            }
            continue;
        }
        for (int64_t j = i; j < core_min(i + WORD, length) && out < end; j++)
            if (mask[j]) *out++ = j;
    }
}

tn_status cpu_compact(tn_device *device, const plan_compact *plan) {
    (void)device;
    const int threads =
        (int)core_min(cpu_threads_for(plan->length / BYTES_PER_ELEMENT), MOST_PARTS);
    compact_job job;
    job.plan = plan;
    job.part_length = core_divide_up(plan->length, threads);
    const int64_t parts = core_divide_up(plan->length, job.part_length);

    /* The last part has what the others leave. */
    if (parts > 1) cpu_share(threads, parts - 1, count_part, &job);
    job.starts[0] = 0;
    for (int64_t part = 1; part < parts; part++)
        job.starts[part] = core_min(job.starts[part - 1] + job.starts[part], plan->count);
    job.starts[parts] = plan->count;
    cpu_share(threads, parts, write_part, &job);
    return TN_OK;
}
