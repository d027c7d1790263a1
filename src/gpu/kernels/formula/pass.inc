/* One pass of a team along its part of a row, within run_task. ELEMENT is the statements for
 * element k of a round, and LOADS, STORES and FOLDS list what they touch, as task.h says. Elements
 * that a pack lacks are computed from zeros and dropped. A lane loads, computes and stores a
 * STRETCH of its round at a time.
 *
 * A formula that keeps values for later passes has at most TURNS rounds, if that is not 0. The
 * values stay in registers if both that loop and the one over elements are UNROLLED. */
FOLDS(DECLARE_RESULTS)
#pragma unroll 1
for (uint32_t seat = 0; HAS_SEAT(crew, seat); seat++) {
    FOLDS(START_FOLD)
#if TURNS && UNROLLED
#pragma unroll
    for (index_type turn = 0; turn < TURNS; turn++) {
#else
#pragma unroll 1
    for (index_type turn = 0; crew.begin + turn * ROUND * crew.lanes < crew.end; turn++) {
#endif
        const index_type start = crew.begin + turn * ROUND * crew.lanes;
        if (turn == 0 || start < crew.end) {
#if GROUP_SIZE > 1
            const portion mine = portion_of(
                crew, SEAT, start, 1 LOADS(ALSO_ALIGNED) STORES(ALSO_ALIGNED), FOLD_COUNT == 0);
#else
            const portion mine = portion_of(crew, SEAT, start, 0, 0);
#endif
            FOLDS(DECLARE_TERMS)
#if FOLD_COUNT
#pragma unroll
            for (int k = 0; k < ROUND; k++) {
                FOLDS(CLEAR_TERM)
            }
#endif
            if (FINISHES && launch->job.finishing) {
#if FINISHES && FOLD_COUNT
#if GROUP_SIZE > 1
#pragma unroll
#else
#pragma unroll 1
#endif
                for (int k = 0; k < ROUND; k++) {
                    if (EXISTS(mine, k)) {
                        FOLDS(READ_PART)
                    }
                }
#endif
            } else {
#if GROUP_SIZE > 1
#pragma unroll
                for (int from = 0; from < ROUND; from += STRETCH) {
                    LOADS(DECLARE_LOADED)
                    STORES(DECLARE_STORED)
                    /* One choice for all operands, so that all their loads are in flight together.
                     */
                    if (mine.packed) {
                        LOADS(FETCH_PACKS)
                    } else {
                        LOADS(FETCH_SINGLY)
                    }
#if UNROLLED
#pragma unroll
                    for (int first = 0; first < STRETCH; first += PACK) {
                        if (!HAS_PACK(mine, from + first)) continue;
#pragma unroll
                        for (int n = 0; n < PACK; n++) {
                            const int k = from + first + n;
                            ELEMENT
                        }
                    }
#else
#pragma unroll 1
                    for (int k = 0; k < ROUND && HAS_PACK(mine, k); k++) {
                        ELEMENT
                    }
#endif
                    if (mine.packed) {
                        STORES(PUT_PACKS)
                    } else {
                        STORES(PUT_SINGLY)
                    }
                }
#else
#pragma unroll 1
                for (int k = 0; k < mine.left; k++) {
                    ELEMENT
                }
#endif
            }
            FOLDS(ADD_TERMS)
        }
    }
    FOLDS(END_FOLD)
}
FOLDS(COMBINE_LANES)

#undef STRETCH
#undef ELEMENT
#undef FOLDS
#undef STORES
#undef LOADS
