/* The one order in which a row is folded, by a plain reduction and by a formula alike. A lane
 * combines a round's terms as a tree, and adds that to its tally with compensation. The lanes'
 * tallies are then combined in two steps of up to 16.
 *
 * It is a template for the dtype whose suffix is TALLY_S, which TALLY_FLOATING and
 * TALLY_COMPLEX describe, and it follows rounds.h. A team's `slots` are TALLY_SLOTS words of local
 * memory, given that no tally has more than TALLY_WORDS. */
#ifndef TALLY_SLOTS
#define TALLY_SLOTS (2 * TALLY_WORDS * MOST_LANES)
/* A CPU's lane keeps a vector of running results. */
#define TALLY_WIDTH (GROUP_SIZE > 1 ? 1 : PACK)
/* And it combines so few terms sooner one by one. */
#define IS_SHORT(crew) (GROUP_SIZE == 1 && (crew).end <= 16)
#define TALLY_FAN 16
#define TALLY_T SCALAR_TYPE(TALLY_S)
#define TALLY_FN(name) SCALAR_JOIN(name##_, TALLY_S)
#define TALLY_SIZE ((int)(sizeof(TALLY_T) + 3) / 4)
#endif
#ifndef GATHER_FUNCTION
#define GATHER_FUNCTION FUNCTION
#endif

/* Each result exceeds the true one by its excess. `chain` is for terms that come one by one. */
typedef struct {
    TALLY_T results[TALLY_WIDTH], excess[TALLY_WIDTH], chain;
} TALLY_FN(tally);

FUNCTION void TALLY_FN(start_tally)(TALLY_FN(tally) * tally, TALLY_T identity) {
    tally->chain = identity;
#pragma unroll
    for (int k = 0; k < TALLY_WIDTH; k++) {
        tally->results[k] = identity;
        tally->excess[k] = SCALAR_CALL(from_i32, TALLY_S)(0);
    }
}

FUNCTION TALLY_T TALLY_FN(fold_term)(uint32_t kind, TALLY_T x, TALLY_T y) {
#if TALLY_COMPLEX
    if (kind == PLAN_DOT) x = SCALAR_CALL(conj, TALLY_S)(x);
#elif TALLY_FLOATING
    if (kind == PLAN_DISTANCE)
        return SCALAR_CALL(square, TALLY_S)(SCALAR_CALL(subtract, TALLY_S)(x, y));
#endif
    return kind == PLAN_DOT ? SCALAR_CALL(multiply, TALLY_S)(x, y) : x;
}

FUNCTION TALLY_T TALLY_FN(combine)(uint32_t kind, TALLY_T a, TALLY_T b) {
#if !TALLY_COMPLEX
    if (kind == PLAN_MAX) return SCALAR_CALL(maximum, TALLY_S)(a, b);
    if (kind == PLAN_MIN) return SCALAR_CALL(minimum, TALLY_S)(a, b);
#endif
#if !TALLY_FLOATING
    if (kind == PLAN_PROD) return SCALAR_CALL(multiply, TALLY_S)(a, b);
#endif
    return SCALAR_CALL(add, TALLY_S)(a, b);
}

/* Combines a power of two of values, up to 16 and `apart` apart, by folding the upper half onto
 * the lower until one is left. It spoils them. */
FUNCTION TALLY_T TALLY_FN(halve)(uint32_t kind, TALLY_T *values, int count, int apart) {
#pragma unroll
    for (int k = 15; k > 0; k--) {
        const int lower = k - (k >= 8 ? 8 : k >= 4 ? 4 : k >= 2 ? 2 : 1);
        if (k < count) {
            values[lower * apart] =
                TALLY_FN(combine)(kind, values[lower * apart], values[k * apart]);
        }
    }
    return values[0];
}

/* The terms that do not exist are the identity. */
FUNCTION void TALLY_FN(add_round)(TALLY_FN(tally) * tally, uint32_t kind, TALLY_T *terms,
                                  team crew) {
    if (IS_SHORT(crew)) {
#pragma unroll 1
        for (int k = 0; k < (int)crew.end; k++)
            tally->chain = TALLY_FN(combine)(kind, tally->chain, terms[k]);
        return;
    }
    /* A CPU's compiler vectorises the loop more surely than it would its copies. */
#pragma unroll 1
    for (int k = 0; k < TALLY_WIDTH; k++) {
        const TALLY_T before = tally->results[k];
        TALLY_T term = TALLY_FN(halve)(kind, terms + k, ROUND / TALLY_WIDTH, TALLY_WIDTH);
#if TALLY_FLOATING
        if (kind != PLAN_MAX && kind != PLAN_MIN) {
            term = SCALAR_CALL(subtract, TALLY_S)(term, tally->excess[k]);
            const TALLY_T after = SCALAR_CALL(add, TALLY_S)(before, term);
            const TALLY_T error =
                SCALAR_CALL(subtract, TALLY_S)(SCALAR_CALL(subtract, TALLY_S)(after, before), term);
            tally->excess[k] =
                SCALAR_CALL(isfinite, TALLY_S)(error) ? error : SCALAR_CALL(from_i32, TALLY_S)(0);
        }
#endif
        tally->results[k] = TALLY_FN(combine)(kind, before, term);
    }
}

#if GROUP_SIZE > 1
/* Combines a power of two of slots, four at a time. */
GATHER_FUNCTION TALLY_T TALLY_FN(gather)(uint32_t kind, TALLY_T identity,
                                         LOCAL const uint32_t *slots, uint32_t count,
                                         uint32_t apart) {
    TALLY_T result = identity;
#pragma unroll 1
    for (uint32_t first = 0; first < count; first += 4) {
        TALLY_T four[4];
#pragma unroll
        for (uint32_t k = 0; k < 4; k++) {
            four[k] = identity;
            if (k < count) {
                four[k] = VALUE_OF(TALLY_S,
                                   get_local(slots + (first + k) * apart, TALLY_SIZE, MOST_LANES));
            }
        }
        result = TALLY_FN(combine)(kind, result, TALLY_FN(halve)(kind, four, 4, 1));
    }
    return result;
}
#endif

FUNCTION TALLY_T TALLY_FN(end_tally)(TALLY_FN(tally) * tally, uint32_t kind, team crew) {
    if (IS_SHORT(crew)) return tally->chain;
    return TALLY_FN(halve)(kind, tally->results, TALLY_WIDTH, 1);
}

/* The whole group calls it with the results of its seats, and each lane gets its team's total. Each
 * half of the slots is read before the barrier that follows the writing of the other, so calls need
 * none between them. */
FUNCTION TALLY_T TALLY_FN(total)(const TALLY_T *results, uint32_t kind, TALLY_T identity, team crew,
                                 LOCAL uint32_t *slots) {
#if GROUP_SIZE > 1
    LOCAL uint32_t *own = slots + LOCAL_ID, *gathered = own + TALLY_SLOTS / 2;
    const uint32_t gatherers = LESSER(crew.lanes, TALLY_FAN);
    const uint32_t each = (crew.lanes + TALLY_FAN - 1) / TALLY_FAN;
#pragma unroll
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        if (HAS_SEAT(crew, seat))
            put_local(own + seat * GROUP_SIZE, TALLY_SIZE, MOST_LANES,
                      BITS_OF(TALLY_S, results[seat]));
    }
    BARRIER();
#pragma unroll
    for (uint32_t past = 0; past < TALLY_FAN; past += GROUP_SIZE) {
        if (crew.along + past < gatherers) {
            const TALLY_T some = TALLY_FN(gather)(kind, identity, own + past, each, TALLY_FAN);
            put_local(gathered + past, TALLY_SIZE, MOST_LANES, BITS_OF(TALLY_S, some));
        }
    }
    BARRIER();
    return TALLY_FN(gather)(kind, identity, gathered - crew.along, gatherers, 1);
#else
    return results[0];
#endif
}

#if TALLY_FLOATING
/* The divisor is a real number. */
FUNCTION TALLY_T TALLY_FN(finish)(TALLY_T total, gpu_bits divisor, int root) {
    const TALLY_T by = VALUE_OF(TALLY_S, divisor);
#if TALLY_COMPLEX
    if (by.re != 1) {
        total.re /= by.re;
        total.im /= by.re;
    }
#else
    if (by != 1) total /= by;
    if (root) total = SCALAR_CALL(sqrt, TALLY_S)(total);
#endif
    return total;
}
#endif
