/* One cpu_accumulator, named S. The includer defines, and this file undefines:
 *
 *   S, T                   its name, and the type of a value
 *   CLEAR                  a state that has taken nothing
 *   STEP(state, value)     a state after one more value
 *   SETTLE(value, state)   a value after all of a state's, if that is not STEP
 *   STATE, MERGE(a, b)     the type of a state and the join of two, if those are not T and STEP */
#ifndef STATE
#define STATE T
#define MERGE STEP
#endif

static void NAME(clear)(void *states, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((STATE *)states)[i] = CLEAR;
}

CORE_INLINE STATE *NAME(state_of)(const cpu_combine_block *block, int64_t i) {
    return (STATE *)(block->states +
                     cpu_place_of(block->slots[i], block->extent) * block->state_pitch);
}

CORE_INLINE void NAME(take_one)(const cpu_combine_block *block, int64_t i, int64_t row,
                                int64_t copy) {
    STATE *state = (STATE *)((char *)NAME(state_of)(block, i) + copy * block->copy_pitch);
    *state = STEP(*state, *(const T *)(block->values + row * block->value_pitch));
}

CORE_INLINE void NAME(take_row)(STATE *restrict states, const T *restrict values, int64_t columns) {
    for (int64_t j = 0; j < columns; j++) states[j] = STEP(states[j], values[j]);
}

static void NAME(take)(const cpu_combine_block *given) {
    const cpu_combine_block block = *given;
    int64_t i = 0;
    if (block.columns == 1 && !block.rows) {
        for (; i + CPU_COMBINE_COPIES <= block.count; i += CPU_COMBINE_COPIES) {
#pragma GCC unroll 4
            for (int64_t k = 0; k < CPU_COMBINE_COPIES; k++)
                NAME(take_one)(&block, i + k, i + k, k);
        }
    }
    if (block.columns == 1) {
        for (; i < block.count; i++) {
            simd_prefetch(NAME(state_of)(&block, core_min(i + VALUES_AHEAD, block.count - 1)));
            NAME(take_one)(&block, i, block.rows ? block.rows[i] : i, 0);
        }
        return;
    }
    for (; i < block.count; i++) {
        const int64_t later = core_min(i + ROWS_AHEAD, block.count - 1);
        fetch_row(NAME(state_of)(&block, later), block.columns * (int64_t)sizeof(STATE));
        fetch_row(values_of(&block, later), block.columns * (int64_t)sizeof(T));
        NAME(take_row)(NAME(state_of)(&block, i), values_of(&block, i), block.columns);
    }
}

static void NAME(merge)(void *earlier, const void *later, int64_t count) {
    STATE *restrict states = earlier;
    const STATE *restrict others = later;
    for (int64_t i = 0; i < count; i++) states[i] = MERGE(states[i], others[i]);
}

#ifdef SETTLE
static void NAME(settle)(void *out, const void *table, int64_t count) {
    T *restrict values = out;
    const STATE *restrict states = table;
    for (int64_t i = 0; i < count; i++) values[i] = SETTLE(values[i], states[i]);
}

static const cpu_accumulator S = {sizeof(STATE), NAME(clear), NAME(take), NAME(merge),
                                  NAME(settle)};
#else
static const cpu_accumulator S = {sizeof(STATE), NAME(clear), NAME(take), NAME(merge), NAME(merge)};
#endif

#undef MERGE
#undef STATE
#undef SETTLE
#undef STEP
#undef CLEAR
#undef T
#undef S
