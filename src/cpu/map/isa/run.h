/* Makes a vector loop of a scalar definition. The compiler vectorises steps of a fixed length, and
 * this file strings them together: whole vectors, then 16 bytes, then single elements. No two
 * stores overlap, so the loop works in place, and the next call's loads are forwarded from them. */
#ifndef TENON_CPU_MAP_ISA_RUN_H
#define TENON_CPU_MAP_ISA_RUN_H

#include "cpu/map/element.h"
#include "cpu/simd/splat.h"

enum {
    /* Steps in one turn of a hot loop. With four, the stores are the limit and not the counting. */
    MAP_UNROLL = 4,
    /* Elements that a loop of several passes takes at a time, in the first-level cache. */
    MAP_STAGE = 256,
    /* The longest turn, in an input's bytes: a vector of bools that come from complex128. */
    MAP_TURN_BYTES = CPU_VECTOR_BYTES * CORE_MAX_ITEM_SIZE
};

/* Where the next element is in each operand, and for an input whether it moves (all ones) or is a
 * constant (0). */
typedef struct {
    char *out;
    const char *a, *b, *c, *d;
    int64_t a_moves, b_moves, c_moves, d_moves;
} map_cursor;

CORE_INLINE map_cursor map_advance(map_cursor at, map_sizes sizes, int64_t count) {
    at.out += count * sizes.out;
    at.a += count * sizes.a & at.a_moves;
    if (sizes.b) at.b += count * sizes.b & at.b_moves;
    if (sizes.c) at.c += count * sizes.c & at.c_moves;
    if (sizes.d) at.d += count * sizes.d & at.d_moves;
    return at;
}

/* Unrolled before it is vectorised, this loop would lose the promise that out does not overlap. */
CORE_INLINE void map_step(map_element *element, map_cursor at, int first, int count) {
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#pragma clang loop vectorize(assume_safety) unroll(disable)
#else
#pragma GCC ivdep
#pragma GCC unroll 1
#endif
    for (int64_t i = first; i < first + count; i++) element(at.out, at.a, at.b, at.c, at.d, i);
}

/* A constant is read from one turn's worth of copies, so that one loop serves all mixtures of
 * constants and arrays. */
CORE_INLINE const char *map_repeat(simd_u8 *copies, const char *constant, int size, int count) {
    const simd_u8 vector = splat_element(constant, size);
    for (int i = 0; i < size * count / CPU_VECTOR_BYTES; i++) copies[i] = vector;
    return (const char *)copies;
}

/* Hides a loop's trip count. Knowing it, the compiler would vectorise the scalar loop too, and work
 * out afresh after each loop where the pointers have got to. */
CORE_INLINE int64_t map_hidden(int64_t count) {
    __asm__("" : "+r"(count));
    return count;
}

CORE_INLINE void map_steps(map_element *element, map_sizes sizes, int lanes, bool unrolled,
                           map_cursor at, int64_t count) {
    const int few = lanes * 16 / CPU_VECTOR_BYTES;
    for (; unrolled && count >= MAP_UNROLL * lanes;
         count = map_hidden(count - MAP_UNROLL * lanes)) {
        map_step(element, at, 0, lanes);
        map_step(element, at, lanes, lanes);
        map_step(element, at, 2 * lanes, lanes);
        map_step(element, at, 3 * lanes, lanes);
        at = map_advance(at, sizes, MAP_UNROLL * lanes);
    }
    for (; count >= lanes; count = map_hidden(count - lanes)) {
        map_step(element, at, 0, lanes);
        at = map_advance(at, sizes, lanes);
    }
    for (; few > 1 && few < lanes && count >= few; count = map_hidden(count - few)) {
        map_step(element, at, 0, few);
        at = map_advance(at, sizes, few);
    }
    for (; count > 0; count = map_hidden(count - 1)) {
        element(at.out, at.a, at.b, at.c, at.d, 0);
        at = map_advance(at, sizes, 1);
    }
}

CORE_INLINE void map_run(map_element *element, map_sizes sizes, bool hot, char *out, const char *a,
                         const char *b, const char *c, const char *d, int64_t count,
                         unsigned constants) {
    /* A step fills one vector with the narrowest operand, which is the first or the result. */
    const int first = sizes.in_parts ? sizes.a / 2 : sizes.a;
    const int lanes = CPU_VECTOR_BYTES / (sizes.out < first ? sizes.out : first);
    map_cursor at = {out, a, b, c, d, -1, -1, -1, -1};
    if (sizes.b == 0 || (hot && CORE_LIKELY(constants == 0))) {
        map_steps(element, sizes, lanes, hot, at, count);
        return;
    }
    simd_u8 copies[SCALAR_MAX_INPUTS][MAP_TURN_BYTES / CPU_VECTOR_BYTES];
    const int turn = hot ? MAP_UNROLL * lanes : lanes;
    if (constants & 1) at.a = map_repeat(copies[0], a, sizes.a, turn), at.a_moves = 0;
    if (constants & 2) at.b = map_repeat(copies[1], b, sizes.b, turn), at.b_moves = 0;
    if (sizes.c && constants & 4) at.c = map_repeat(copies[2], c, sizes.c, turn), at.c_moves = 0;
    if (sizes.d && constants & 8) at.d = map_repeat(copies[3], d, sizes.d, turn), at.d_moves = 0;
    map_steps(element, sizes, lanes, hot, at, count);
}

#define MAP_RUN map_run
#define MAP_WANTED(op, dtype) (!CPU_MAP_PLAIN(op, dtype))

#endif
