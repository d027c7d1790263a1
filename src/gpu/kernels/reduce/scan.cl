/* A scan of each part of each column, which starts from the carry of the parts before it.
 *
 * The lanes of a column go through it in tiles. In a tile, a lane takes BATCH packs of PACK
 * consecutive elements, its neighbours' packs between them. With COMPACT, the kernel counts true
 * elements, and stores the position of each at its count. */
#include "gpu/kernels/reduce/fold.h"

/* What is combined: a number, with an exponent if it is SCALED. */
#if SCALED
typedef scaled running;
#define RUNNING(value, exponent) make_scaled(value, (int32_t)(exponent))
FUNCTION running combine(const gpu_fold_job *fold, running a, running b) {
    return times_scaled(a, b);
}
#else
typedef number running;
#define RUNNING(value, exponent) (value)
FUNCTION running combine(const gpu_fold_job *fold, running a, running b) {
    return KIND == PLAN_SUM ? plus(a, b) : times(a, b);
}
#endif
#define IDENTITY RUNNING(VALUE_OF(S, fold->identity), 0)

/* A lane's packs in the tile that it is at. Pack n starts at first + n * apart. */
typedef struct {
    index_type first, apart, end;
    int whole;                 /* all of them end before `end` */
    GLOBAL int64_t *exponents; /* of the column, if the job is of scaled totals */
    running values[BATCH][PACK];
} packs;

FUNCTION void load_packs(const gpu_scan_job *job, packs *mine, GLOBAL const char *x) {
    const gpu_fold_job *fold = &job->fold;
    const offset_type step = step_of(ACCESS(0), job->x_step);
    gpu_bits elements[BATCH][PACK];
    if (PACK * BATCH > 1 && mine->whole) {
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            load_many(elements[n], PACK, x, (offset_type)(mine->first + n * mine->apart) * step,
                      step, FORMAT(0), ACCESS(0));
        }
    } else {
#pragma unroll
        for (int i = 0; i < BATCH * PACK; i++) {
            const index_type at = mine->first + i / PACK * mine->apart + i % PACK;
            elements[i / PACK][i % PACK] =
                at < mine->end
                    ? load_bits(x + bytes_of((offset_type)at * step, FORMAT(0)), FORMAT(0))
                    : make_bits(0, 0);
        }
    }
#pragma unroll
    for (int i = 0; i < BATCH * PACK; i++) {
        const number value = read_number(elements[i / PACK][i % PACK], DTYPE(0));
        const index_type at = mine->first + i / PACK * mine->apart + i % PACK;
        mine->values[i / PACK][i % PACK] =
            at < mine->end
                ? RUNNING(value, job->of_totals ? mine->exponents[(offset_type)at * step] : 0)
                : IDENTITY;
    }
}

/* What is stored for element `at`. */
FUNCTION number result_of(const gpu_scan_job *job, const packs *mine, index_type at, running x) {
#if SCALED
    if (!job->of_totals) return unscaled(x);
    if (at < mine->end) mine->exponents[(int64_t)at * job->out_step] = x.exponent;
    return x.value;
#else
    return x;
#endif
}

/* Stores pack n. `before` combines all that precedes it in the tile, and `carry` all before that.
 */
FUNCTION void store_pack(const gpu_scan_job *job, const packs *mine, int n, GLOBAL char *out,
                         running carry, running before) {
    const gpu_fold_job *fold = &job->fold;
    const index_type first = mine->first + n * mine->apart;
#if COMPACT
#pragma unroll
    for (int k = 0; k < PACK; k++) {
        const number earlier = k > 0 ? mine->values[n][k - 1] : 0;
        if (mine->values[n][k] != earlier)
            ((GLOBAL int64_t *)out)[carry + before + earlier] = first + k;
    }
#else
    const offset_type step = step_of(ACCESS(1), job->out_step);
    gpu_bits results[PACK];
#pragma unroll
    for (int k = 0; k < PACK; k++) {
        const running all = combine(fold, carry, combine(fold, before, mine->values[n][k]));
        results[k] = write_number(result_of(job, mine, first + k, all), DTYPE(1));
    }
    if (PACK > 1 && first + PACK <= mine->end) {
        store_many(results, PACK, out, (offset_type)first * step, step, FORMAT(1), ACCESS(1));
        return;
    }
#pragma unroll
    for (int k = 0; k < PACK; k++) {
        if (first + k < mine->end)
            store_bits(out + bytes_of((offset_type)(first + k) * step, FORMAT(1)), FORMAT(1),
                       results[k]);
    }
#endif
}

/* From each pack's total to what precedes it among the lanes, and to all the lanes' total. The
 * steps alternate between two halves of `shared`, so that each needs only one barrier. */
FUNCTION void scan_lanes(const gpu_fold_job *fold, seat place, LOCAL running *shared,
                         uint32_t *turn, running *totals, running *before) {
#pragma unroll
    for (int n = 0; n < BATCH; n++) before[n] = IDENTITY;
#if GROUP_SIZE > 1
    /* After each step, totals covers an aligned block of 2 * width lanes. */
    for (uint32_t width = 1; width < place.lanes; width *= 2) {
        LOCAL running *slots = shared + (*turn ^= BATCH * GROUP_SIZE);
#pragma unroll
        for (int n = 0; n < BATCH; n++) slots[n * GROUP_SIZE + LOCAL_ID] = totals[n];
        BARRIER();
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const running other = slots[n * GROUP_SIZE + (LOCAL_ID ^ width * place.apart)];
            if (place.along & width) before[n] = combine(fold, other, before[n]);
            totals[n] = combine(fold, other, totals[n]);
        }
    }
#endif
}

#if SCALED && GROUP_SIZE == 1
/* A CPU multiplies one factor after another, which takes far fewer steps than tiles do. */
FUNCTION void multiply_along(const gpu_scan_job *job, stretch work, GLOBAL const char *x,
                             GLOBAL char *out, running carry) {
    const gpu_fold_job *fold = &job->fold;
    const offset_type x_step = step_of(ACCESS(0), job->x_step);
    const offset_type out_step = step_of(ACCESS(1), job->out_step);
    for (index_type at = work.begin; at < work.end; at++) {
        const gpu_bits factor =
            load_bits(x + bytes_of((offset_type)at * x_step, FORMAT(0)), FORMAT(0));
        carry = times_factor(carry, read_number(factor, DTYPE(0)));
        store_bits(out + bytes_of((offset_type)at * out_step, FORMAT(1)), FORMAT(1),
                   write_number(unscaled(carry), DTYPE(1)));
    }
}
#endif

KERNEL scan(POINTER_PARAMETER(x), POINTER_PARAMETER(out), POINTER_PARAMETER(carries),
            POINTER_PARAMETER(carry_exponents), POINTER_PARAMETER(exponents),
            POINTER_PARAMETER(far), VALUE_PARAMETER(gpu_scan_job, job)) {
    LOCAL_ARRAY running shared[2 * BATCH * GROUP_SIZE];
    const gpu_fold_job *fold = &job.fold;
    const seat place = seat_of(fold);
    const index_type end = end_of_tasks(&fold->tasks);
    uint32_t turn = 0;
    for (index_type task = first_task(&fold->tasks); task < end; task++) {
        /* The last parts go first, since finding the carries has just brought them into cache. */
        const stretch work = stretch_of(fold, place, (index_type)fold->tasks.count - 1 - task);
        offset_type offsets[3] = {0};
        index_type where[2];
        running carry = IDENTITY;
        number excess = SCALAR_CALL(from_i32, S)(0);
        if (work.active) {
            locate(offsets, 3, where, work.column, &job.space, POINTER(const gpu_axis, far),
                   job.rank);
            const int64_t previous = offsets[2] + ((int64_t)work.part - 1) * fold->part_stride;
            if (work.part > 0) {
                carry = RUNNING(POINTER(const number, carries)[previous],
                                POINTER(const int64_t, carry_exponents)[previous]);
            }
        }
#if SCALED && GROUP_SIZE == 1
        if (!job.of_totals) {
            multiply_along(&job, work, POINTER(const char, x) + bytes_of(offsets[0], FORMAT(0)),
                           POINTER(char, out) + bytes_of(offsets[1], FORMAT(1)), carry);
            continue;
        }
#endif
        for (index_type tile = work.begin; tile < work.end; tile += BATCH * PACK * place.lanes) {
            packs mine;
            mine.exponents = POINTER(int64_t, exponents) + offsets[0];
            mine.first = tile + place.along * PACK;
            mine.apart = place.lanes * PACK;
            mine.end = work.active ? work.end : 0;
            mine.whole = mine.first + (BATCH - 1) * mine.apart + PACK <= mine.end;
            load_packs(&job, &mine, POINTER(const char, x) + bytes_of(offsets[0], FORMAT(0)));
            running totals[BATCH], before[BATCH];
#pragma unroll
            for (int n = 0; n < BATCH; n++) {
#pragma unroll
                for (int k = 1; k < PACK; k++)
                    mine.values[n][k] = combine(fold, mine.values[n][k - 1], mine.values[n][k]);
                totals[n] = mine.values[n][PACK - 1];
            }
            scan_lanes(fold, place, shared, &turn, totals, before);
            running total = IDENTITY;
#pragma unroll
            for (int n = 0; n < BATCH; n++) {
                store_pack(&job, &mine, n, POINTER(char, out) + bytes_of(offsets[1], FORMAT(1)),
                           carry, combine(fold, total, before[n]));
                total = combine(fold, total, totals[n]);
            }
#if SCALED
            carry = times_scaled(carry, total);
#else
            carry = KIND == PLAN_SUM ? accumulate(carry, &excess, total) : times(carry, total);
#endif
        }
    }
}
