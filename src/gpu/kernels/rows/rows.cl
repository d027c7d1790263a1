/* Folds contiguous rows of a floating dtype, or their parts. KIND, DTYPES and Y_STEP are constants,
 * or read the job; then the kernel is GENERAL. A long row is read AHEAD rounds at a time. It
 * follows rounds.h and tally.inc. */
#include "gpu/kernels/common/space.h"

#define DTYPE(operand) NIBBLE(DTYPES, operand)
#define PAIRS (KIND == PLAN_DOT || KIND == PLAN_DISTANCE)

DEFINE_READER(read_number, TALLY_S)
DEFINE_WRITER(write_number, TALLY_S)

FUNCTION TALLY_T read_element(GLOBAL const char *row, int64_t step, uint32_t dtype, portion mine,
                              int k) {
    const uint32_t format = FORMAT_OF(dtype);
    return read_number(load_bits(element_at(row, step, format, mine.first, PLACE(mine, k)), format),
                       dtype);
}

#if GROUP_SIZE > 1
/* The dtype is a constant. */
FUNCTION void read_unrolled(TALLY_T *values, GLOBAL const char *row, int64_t step, uint32_t dtype,
                            portion mine) {
    gpu_bits elements[ROUND];
    if (mine.packed && step == 1)
        fetch_packs(elements, row, FORMAT_OF(dtype), mine, 0, ROUND);
    else
        fetch_singly(elements, row, step, FORMAT_OF(dtype), mine, 0, ROUND);
#pragma unroll
    for (int k = 0; k < ROUND; k++) values[k] = read_number(elements[k], dtype);
}

FUNCTION void read_round(TALLY_T *values, GLOBAL const char *row, int64_t step, uint32_t dtype,
                         portion mine) {
    if (!GENERAL || dtype == DTYPE_OF(TALLY_S)) {
        read_unrolled(values, row, step, GENERAL ? DTYPE_OF(TALLY_S) : dtype, mine);
        return;
    }
    /* There is one copy of all the casts, and constant indices keep the values in registers. */
#pragma unroll 1
    for (int k = 0; k < ROUND && EXISTS(mine, k); k++) {
        const TALLY_T value = read_element(row, step, dtype, mine, k);
#pragma unroll
        for (int j = 0; j < ROUND; j++) values[j] = j >= k ? value : values[j];
    }
}
#endif

FUNCTION void read_terms(TALLY_T *terms, const gpu_rows_job *job, GLOBAL const char *x,
                         GLOBAL const char *y, portion mine) {
    const TALLY_T identity = VALUE_OF(TALLY_S, job->identity);
#if GROUP_SIZE > 1
    TALLY_T others[ROUND];
#pragma unroll
    for (int k = 0; k < ROUND; k++) terms[k] = others[k] = identity;
    read_round(terms, x, 1, DTYPE(0), mine);
    if (PAIRS) read_round(others, y, Y_STEP, DTYPE(1), mine);
#pragma unroll
    for (int k = 0; k < ROUND; k++)
        terms[k] = EXISTS(mine, k) ? TALLY_FN(fold_term)(KIND, terms[k], others[k]) : identity;
#else
    if (mine.whole) {
#pragma unroll
        for (int k = 0; k < ROUND; k++) {
            const TALLY_T other = PAIRS ? read_element(y, Y_STEP, DTYPE(1), mine, k) : identity;
            terms[k] = TALLY_FN(fold_term)(KIND, read_element(x, 1, DTYPE(0), mine, k), other);
        }
        return;
    }
#pragma unroll
    for (int k = 0; k < ROUND; k++) terms[k] = identity;
#pragma unroll 1
    for (int k = 0; k < mine.left; k++) {
        const TALLY_T other = PAIRS ? read_element(y, Y_STEP, DTYPE(1), mine, k) : identity;
        terms[k] = TALLY_FN(fold_term)(KIND, read_element(x, 1, DTYPE(0), mine, k), other);
    }
#endif
}

FUNCTION void fold_part(TALLY_FN(tally) * tally, const gpu_rows_job *job, team crew, uint32_t seat,
                        GLOBAL const char *x, GLOBAL const char *y) {
    const int aligned =
        GROUP_SIZE == 1 || (is_aligned(x, FORMAT_OF(DTYPE(0))) &&
                            (!PAIRS || Y_STEP != 1 || is_aligned(y, FORMAT_OF(DTYPE(1)))));
    const uint32_t tile = ROUND * crew.lanes;
    index_type start = crew.begin;
#if !GENERAL
    /* No load here depends on a test, so all are in flight together. */
#pragma unroll 1
    for (; aligned && start + AHEAD * tile <= crew.end; start += AHEAD * tile) {
        TALLY_T terms[AHEAD][ROUND];
#pragma unroll
        for (int n = 0; n < AHEAD; n++) {
            const portion mine = {start + n * tile + (crew.along + seat * GROUP_SIZE) * PACK,
                                  (int32_t)crew.lanes * PACK,
                                  1,
                                  0,
                                  1,
                                  1};
            read_terms(terms[n], job, x, y, mine);
        }
#pragma unroll
        for (int n = 0; n < AHEAD; n++) TALLY_FN(add_round)(tally, KIND, terms[n], crew);
    }
#endif
#pragma unroll 1
    for (; start < crew.end; start += tile) {
        TALLY_T terms[ROUND];
        read_terms(terms, job, x, y, portion_of(crew, seat, start, aligned, 0));
        TALLY_FN(add_round)(tally, KIND, terms, crew);
    }
}

KERNEL rows(POINTER_PARAMETER(x), POINTER_PARAMETER(y), POINTER_PARAMETER(out),
            POINTER_PARAMETER(far), VALUE_PARAMETER(gpu_rows_job, given)) {
    LOCAL_ARRAY uint32_t slots[TALLY_SLOTS];
    const gpu_rows_job *job = &given;
    const TALLY_T identity = VALUE_OF(TALLY_S, job->identity);
    const index_type end = end_of_tasks(&job->tasks);
    for (index_type task = first_task(&job->tasks); task < end; task++) {
        const team crew =
            team_of(task, job->lane_shift, (index_type)job->rows, (index_type)job->length,
                    (index_type)job->span, (index_type)job->parts, 0);
        offset_type offsets[3] = {0, 0, 0};
        index_type where[2];
        locate(offsets, 3, where, crew.row, &job->space, POINTER(const gpu_axis, far), job->rank);
        GLOBAL const char *x = POINTER(const char, x) + bytes_of(offsets[0], FORMAT_OF(DTYPE(0)));
        GLOBAL const char *y = POINTER(const char, y) + bytes_of(offsets[1], FORMAT_OF(DTYPE(1)));
        TALLY_T results[SEATS];
#pragma unroll 1
        for (uint32_t seat = 0; HAS_SEAT(crew, seat); seat++) {
            TALLY_FN(tally) tally;
            TALLY_FN(start_tally)(&tally, identity);
            if (crew.active) fold_part(&tally, job, crew, seat, x, y);
            results[SEATS > 1 ? seat : 0] = TALLY_FN(end_tally)(&tally, KIND, crew);
        }
        const TALLY_T total = TALLY_FN(total)(results, KIND, identity, crew, slots);
        if (crew.active && crew.along == 0) {
            const uint32_t format = FORMAT_OF(DTYPE(2));
            store_bits(POINTER(char, out) + bytes_of(offsets[2] + (int64_t)crew.part, format),
                       format,
                       write_number(TALLY_FN(finish)(total, job->divisor, job->root), DTYPE(2)));
        }
    }
}
