/* The chain's interpreter for one dtype. The includer defines, and this file undefines: S, the
 * suffix; V and LANE, its vector and the type of a lane; BITS, the integer vector of that lane;
 * and ROOT, the square root of a lane. */

CORE_INLINE V CHAIN_FN(maximum)(V a, V b) {
    return lanes_select(a != a, a, (V)lanes_greater(a, b));
}
CORE_INLINE V CHAIN_FN(minimum)(V a, V b) { return lanes_select(a != a, a, (V)lanes_lesser(a, b)); }
CORE_INLINE V CHAIN_FN(abs)(V a) { return (V)((BITS)a & ~(BITS)simd_splat(V, (LANE)-0.0)); }

CORE_INLINE V CHAIN_FN(sqrt)(V a) {
#ifdef VECTOR_ROOT
    return VECTOR_ROOT(a);
#else
    for (int i = 0; i < SIMD_LANES(LANE); i++) a[i] = ROOT(a[i]);
    return a;
#endif
}

#define TURNS(X) X(whole, WIDEST, 0, 0)
#include "cpu/formula/isa/turns.inc"
#define TURNS(X) X(one, 1, 0, 1)
#include "cpu/formula/isa/turns.inc"
#define TURNS(X) X(two, 2, 1, 0)
#include "cpu/formula/isa/turns.inc"
#define TURNS(X) X(four, 4, 2, 0)
#include "cpu/formula/isa/turns.inc"
#define TURNS(X) X(six, 6, 2, 0)
#include "cpu/formula/isa/turns.inc"
#define TURNS(X) X(eight, 8, 2, 0)
#include "cpu/formula/isa/turns.inc"
#if WIDEST > 8
#define TURNS(X) X(twelve, 12, 4, 0)
#include "cpu/formula/isa/turns.inc"
#define TURNS(X) X(sixteen, 16, 4, 0)
#include "cpu/formula/isa/turns.inc"
#endif

/* What the widest turns leave takes one more, of the least width that covers it. */
static void CHAIN_FN(run)(const cpu_chain_link *links, char *const *places, int64_t offset,
                          int64_t end) {
    const uint64_t vector = sizeof(V), rest = (uint64_t)(end - offset) % (WIDEST * vector);
    const int64_t last = end - (int64_t)rest;
    if (last > offset) CHAIN_FN(whole)(links, places, offset, end);
    if (rest == 0) return;
    (rest <= vector       ? CHAIN_FN(one)
     : rest <= 2 * vector ? CHAIN_FN(two)
     : rest <= 4 * vector ? CHAIN_FN(four)
     : rest <= 6 * vector ? CHAIN_FN(six)
#if WIDEST > 8
     : rest > 12 * vector ? CHAIN_FN(sixteen)
     : rest > 8 * vector  ? CHAIN_FN(twelve)
#endif
                         : CHAIN_FN(eight))(links, places, last, end);
}

#undef S
#undef V
#undef LANE
#undef BITS
#undef ROOT
#undef VECTOR_ROOT
