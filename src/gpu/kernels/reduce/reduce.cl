/* One pass of a reduction. A lane keeps PACK running results, for adjacent elements: of one row if
 * IN_ROWS, else of as many columns. It loads BATCH packs at a time, combines them as a tree, and
 * adds that with compensation. The lanes of a column are then combined as a tree.
 *
 * A pass that is not the last writes each part's result and its place. The next pass has those as x
 * and y. */
#include "gpu/kernels/reduce/partial.h"

#define RESULTS (IN_ROWS ? 1 : PACK)

DEFINE_READER(read_truth, b8)

FUNCTION partial term_of(const gpu_reduce_job *job, gpu_bits x, gpu_bits y, index_type place) {
    const gpu_fold_job *fold = &job->fold;
    partial term = {read_number(x, DTYPE(0)), SEEKS && !job->first ? (index_type)y.low : place};
#if SCALED
    term = as_partial(make_scaled(term.value, job->first ? 0 : (int32_t)y.low));
#elif IS_BOOL
    term.value = term.value != 0;
#else
    if (PAIRS) {
        const number other = read_number(y, DTYPE(1));
        const number difference = SCALAR_CALL(subtract, S)(term.value, other);
#if COMPLEX
        term.value = SCALAR_CALL(conj, S)(term.value);
#endif
        term.value = KIND == PLAN_DOT ? SCALAR_CALL(multiply, S)(term.value, other)
                                      : SCALAR_CALL(square, S)(difference);
    }
#endif
#if MAY_COUNT
    if (KIND == PLAN_COUNT) term.value = read_truth(x, DTYPE(0)) != 0;
#endif
    return term;
}

FUNCTION gpu_bits finish(const gpu_reduce_job *job, partial result) {
    const gpu_fold_job *fold = &job->fold;
    if (SEEKS && job->last) return write_place((int64_t)result.place, DTYPE(2));
#if SCALED
    if (job->last) result.value = unscaled(as_scaled(result));
#elif COMPLEX
    if (job->divide) {
        result.value.re /= VALUE_OF(S, job->divisor).re;
        result.value.im /= VALUE_OF(S, job->divisor).re;
    }
#elif FLOATING
    if (job->divide) result.value /= VALUE_OF(S, job->divisor);
    if (job->root) result.value = SCALAR_CALL(sqrt, S)(result.value);
#endif
    return write_number(result.value, DTYPE(2));
}

/* Where a lane reads. */
typedef struct {
    GLOBAL const char *x, *y;
    GLOBAL const gpu_axis *far;
    offset_type offsets[3];
} column;

/* The `count` elements that are `skip` past the start of a pack. */
FUNCTION void load_pack(const gpu_reduce_job *job, const column *from, index_type pack, int skip,
                        int count, gpu_bits *x, gpu_bits *y) {
    const gpu_fold_job *fold = &job->fold;
    offset_type offsets[2] = {from->offsets[0], from->offsets[1]};
    index_type where[2];
    locate(offsets, 2, where, pack, &job->space, from->far, REDUCED_RANK);
    load_many(x, count, from->x, offsets[0] + skip, 1, FORMAT(0), ACCESS(0));
    if (DTYPE(1) != 0) {
        load_many(y, count, from->y, offsets[1] + skip * (offset_type)job->y_step, job->y_step,
                  FORMAT(1), ACCESS(1));
    }
}

/* Folds `depth` packs, which are `apart` apart, into the running results. */
FUNCTION void fold_packs(const gpu_reduce_job *job, const column *from, index_type first,
                         uint32_t apart, int depth, partial *results, number *excess) {
    const gpu_fold_job *fold = &job->fold;
    gpu_bits x[BATCH][PACK], y[BATCH][PACK] = {{{0, 0}}};
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
        if (n < depth) load_pack(job, from, first + n * apart, 0, PACK, x[n], y[n]);
    }
#pragma unroll
    for (int k = 0; k < PACK; k++) {
#if SCALED && GROUP_SIZE == 1
        if (job->first) {
#pragma unroll
            for (int n = 0; n < BATCH; n++) {
                if (n >= depth) continue;
                const number factor = read_number(x[n][k], DTYPE(0));
                results[k] = as_partial(times_factor(as_scaled(results[k]), factor));
            }
            continue;
        }
#endif
        partial terms[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            if (n >= depth) continue;
            const index_type pack = first + n * apart;
            terms[n] = term_of(job, x[n][k], y[n][k], IN_ROWS ? pack * PACK + k : pack);
        }
#pragma unroll
        for (int n = 0; n < BATCH - 1; n++) {
            if (n >= depth - 1) continue;
            /* The terms queue up in a ring, and each pair's result joins the end. */
            terms[n] = combine(fold, terms[2 * n % depth], terms[(2 * n + 1) % depth]);
        }
        const partial term = terms[depth > 1 ? depth - 2 : 0];
        if (ADDS)
            results[k].value = accumulate(results[k].value, excess + k, term.value);
        else
            results[k] = combine(fold, results[k], term);
    }
}

/* Leaves the lane's RESULTS at the start of `results`. */
FUNCTION void fold_stretch(const gpu_reduce_job *job, const column *from, seat mine, stretch work,
                           partial *results) {
    const gpu_fold_job *fold = &job->fold;
    number excess[PACK];
#pragma unroll
    for (int k = 0; k < PACK; k++) excess[k] = SCALAR_CALL(from_i32, S)(0);
    index_type pack = work.begin + mine.along;
#if BATCH > 1
#pragma unroll 1
    for (; pack + (BATCH - 1) * mine.lanes < work.end; pack += BATCH * mine.lanes)
        fold_packs(job, from, pack, mine.lanes, BATCH, results, excess);
#endif
#pragma unroll 1
    for (; pack < work.end; pack += mine.lanes) fold_packs(job, from, pack, 0, 1, results, excess);
#if IN_ROWS && PACK > 1
#pragma unroll
    for (int n = 0; n < PACK - 1; n++)
        results[n] = combine(fold, results[2 * n % PACK], results[(2 * n + 1) % PACK]);
    results[0] = results[PACK - 2];
    if (work.end < (index_type)fold->length) return;
    for (int k = mine.along; k < (int)job->tail; k += mine.lanes) {
        gpu_bits x, y = {0, 0};
        load_pack(job, from, work.end, k, 1, &x, &y);
        results[0] = combine(fold, results[0], term_of(job, x, y, work.end * PACK + k));
    }
#endif
}

KERNEL reduce(POINTER_PARAMETER(x), POINTER_PARAMETER(y), POINTER_PARAMETER(out),
              POINTER_PARAMETER(places), POINTER_PARAMETER(far),
              VALUE_PARAMETER(gpu_reduce_job, job)) {
#if GROUP_SIZE > 1
    LOCAL_ARRAY number shared_values[RESULTS * GROUP_SIZE];
    LOCAL_ARRAY index_type shared_places[MAY_PLACE ? RESULTS * GROUP_SIZE : 1];
#endif
    const gpu_fold_job *fold = &job.fold;
    const seat mine = seat_of(fold);
    const index_type end = end_of_tasks(&fold->tasks);
    for (index_type task = first_task(&fold->tasks); task < end; task++) {
        const stretch work = stretch_of(fold, mine, task);
        column from = {POINTER(const char, x),
                       POINTER(const char, y),
                       POINTER(const gpu_axis, far),
                       {0, 0, 0}};
        partial results[PACK];
#pragma unroll
        for (int k = 0; k < PACK; k++) {
            results[k].value = VALUE_OF(S, fold->identity);
            results[k].place = SCALED ? 0 : NOWHERE;
        }
        if (work.active) {
            index_type where[2];
            locate_from(from.offsets, 3, where, work.column, &job.space, from.far, job.reduced_rank,
                        job.kept_rank, 0);
            fold_stretch(&job, &from, mine, work, results);
        }
#if GROUP_SIZE > 1
        /* A lane hands its results over once, so the slots that a step writes are new ones. */
        for (uint32_t left = mine.lanes / 2; left > 0; left /= 2) {
#pragma unroll
            for (int k = 0; k < RESULTS; k++) {
                if (mine.along < left || mine.along >= 2 * left) continue;
                shared_values[k * GROUP_SIZE + LOCAL_ID] = results[k].value;
                if (PLACED) shared_places[k * GROUP_SIZE + LOCAL_ID] = results[k].place;
            }
            BARRIER();
#pragma unroll
            for (int k = 0; k < RESULTS; k++) {
                if (mine.along >= left) continue;
                const uint32_t slot = k * GROUP_SIZE + LOCAL_ID + left * mine.apart;
                const partial other = {shared_values[slot], PLACED ? shared_places[slot] : 0};
                results[k] = combine(fold, results[k], other);
            }
        }
        BARRIER();
#endif
        if (work.active && mine.along == 0) {
#pragma unroll
            for (int k = 0; k < RESULTS; k++) {
                const int64_t offset =
                    from.offsets[2] + (int64_t)work.part * fold->part_stride + k * job.out_step;
                store_bits(POINTER(char, out) + bytes_of(offset, FORMAT(2)), FORMAT(2),
                           finish(&job, results[k]));
                if (PLACED && !job.last) POINTER(int64_t, places)[offset] = results[k].place;
            }
        }
    }
}
