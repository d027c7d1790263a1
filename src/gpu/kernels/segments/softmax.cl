/* The softmax, its logarithm or the logsumexp of contiguous rows of one length, each of which fits
 * in a team's registers and so is read once. A lane has BATCH packs of PACK elements, with its
 * neighbours' packs between them. */
#include "gpu/kernels/segments/parts.h"

#define ITEMS (BATCH * PACK)

/* The greatest or the sum of a team's numbers, by the steps of merge_team. */
FUNCTION number over_team(uint32_t lanes, LOCAL number *shared, uint32_t *turn, number own,
                          int adds) {
    for (uint32_t width = 1; width < lanes; width *= 2) {
        LOCAL number *slots = shared + (*turn ^= GROUP_SIZE);
        slots[LOCAL_ID] = own;
        BARRIER();
        own = adds ? own + slots[LOCAL_ID ^ width] : fmax(own, slots[LOCAL_ID ^ width]);
    }
    return own;
}

KERNEL softmax(POINTER_PARAMETER(x), POINTER_PARAMETER(out),
               VALUE_PARAMETER(gpu_segments_job, job)) {
    LOCAL_ARRAY number shared[2 * GROUP_SIZE];
    const gpu_fold_job *fold = &job.fold;
    const uint32_t lanes = 1u << fold->along_shift, first = (LOCAL_ID & (lanes - 1)) * PACK;
    const uint32_t length = (uint32_t)job.runs.longest, apart = lanes * PACK;
    const index_type end = end_of_tasks(&fold->tasks);
    uint32_t turn = 0;
    for (index_type task = first_task(&fold->tasks); task < end; task++) {
        const index_type row =
            task * (GROUP_SIZE >> fold->along_shift) + (LOCAL_ID >> fold->along_shift);
        const uint32_t stop = row < (index_type)job.runs.count ? length : 0;
        const int64_t start = (int64_t)row * length + first;
        GLOBAL const char *from = POINTER(const char, x) + bytes_of(start, FORMAT(0));
        const uint32_t whole = PACK > 1 ? pack_format(FORMAT(0), PACK) : FORMAT(0);

        /* All the loads are under way before the first is needed. */
        gpu_bits packs[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            packs[n] = first + n * apart < stop
                           ? load_bits(from + bytes_of(n * apart, FORMAT(0)), whole)
                           : make_bits(0, 0);
        }
        number values[ITEMS], top = -HIGHEST;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const number value =
                read_number(unpack(packs[i / PACK], FORMAT(0), i % PACK), DTYPE(0));
            values[i] = first + i / PACK * apart < stop ? value : PADDING;
            top = fmax(top, values[i]);
        }
        top = fmin(over_team(lanes, shared, &turn, top, 0), HIGHEST);

        number sums[2] = {0, 0};
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const number below = values[i] - top, power = exp(below);
            sums[i % 2] += power;
            values[i] = GIVES == GPU_GIVE_SOFTMAX ? power : below;
        }
        const state all = {top, over_team(lanes, shared, &turn, sums[0] + sums[1], 1)};

        if (GIVES == GPU_GIVE_FOLD) {
            if (first == 0 && stop > 0)
                store_bits(POINTER(char, out) + bytes_of(row, FORMAT(1)), FORMAT(1),
                           result_of(&job, all, length));
            continue;
        }
        const number normalizer = normalizer_of(&job, all.sum);
        GLOBAL char *to = POINTER(char, out) + bytes_of(start, FORMAT(1));
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            gpu_bits results[PACK];
#pragma unroll
            for (int k = 0; k < PACK; k++) {
                const number value = values[n * PACK + k];
                results[k] = write_number(
                    GIVES == GPU_GIVE_SOFTMAX ? value * normalizer : value - normalizer, DTYPE(1));
            }
            if (first + n * apart < stop)
                store_many(results, PACK, to, (offset_type)(n * apart), 1, FORMAT(1),
                           PACK > 1 ? GPU_PACKED : GPU_ADJACENT);
        }
    }
}
