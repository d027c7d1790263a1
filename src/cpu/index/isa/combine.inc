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

void NAME(cpu_take_singles)(const cpu_combine_block *block);

#if DEFINES_SINGLES
/* Single values into adjacent states, a group at a time; returns how many it took. A negative slot
 * is rare, so a group is tested for one only once. */
CORE_INLINE int64_t NAME(take_groups)(const cpu_combine_block *block, bool sifted,
                                      int64_t copy_pitch) {
    char *const states = block->states;
    const char *const values = block->values;
    const int64_t *const slots = block->slots;
    const int32_t *const rows = block->rows;
    const int64_t end = block->count / GROUP * GROUP, pitch = block->value_pitch;
    for (int64_t i = 0; i < end; i += GROUP) {
        int64_t places[GROUP], signs = 0;
#pragma GCC unroll 4
        for (int64_t k = 0; k < GROUP; k++)
            signs |= places[k] = slots[sifted ? rows[i + k] : i + k];
        if (CORE_UNLIKELY(signs < 0)) {
#pragma GCC unroll 4
            for (int64_t k = 0; k < GROUP; k++) places[k] = cpu_place_of(places[k], block->extent);
        }
#pragma GCC unroll 4
        for (int64_t k = 0; k < GROUP; k++) {
            STATE *state = (STATE *)(states + k * copy_pitch) + places[k];
            *state = STEP(*state, *(const T *)(values + (sifted ? rows[i + k] : i + k) * pitch));
        }
    }
    return end;
}

void NAME(cpu_take_singles)(const cpu_combine_block *block) {
    int64_t i = 0;
    if (block->copy_pitch)
        i = NAME(take_groups)(block, false, block->copy_pitch);
    else if (block->state_pitch == sizeof(STATE))
        i = block->rows ? NAME(take_groups)(block, true, 0) : NAME(take_groups)(block, false, 0);
    for (; i < block->count; i++) {
        STATE *state = states_of(block, i);
        *state = STEP(*state, *(const T *)values_of(block, i));
    }
}
#endif

CORE_INLINE void NAME(take_row)(STATE *restrict states, const T *restrict values, int64_t columns) {
    for (int64_t j = 0; j < columns; j++) states[j] = STEP(states[j], values[j]);
}

static void NAME(take)(const cpu_combine_block *given) {
    const cpu_combine_block block = *given;
    if (block.columns == 1) {
        NAME(cpu_take_singles)(given);
        return;
    }
    for (int64_t i = 0; i < block.count; i++) {
        if (block.columns * (int64_t)sizeof(T) >= LEAST_FETCHED_BYTES &&
            i + ROWS_AHEAD < block.count) {
            fetch_row(states_of(&block, i + ROWS_AHEAD), block.columns * (int64_t)sizeof(STATE));
            fetch_row(values_of(&block, i + ROWS_AHEAD), block.columns * (int64_t)sizeof(T));
        }
        NAME(take_row)(states_of(&block, i), values_of(&block, i), block.columns);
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
