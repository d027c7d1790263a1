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

/* One turn over `width` vectors from byte `offset` on. The last `tail` of them lie `back` bytes
 * earlier, over the others, and so end where the run does: an element that is computed twice is
 * still read before it is written. With `part`, the one vector has only that many lanes. Spills are
 * always whole vectors side by side, since a load cannot be forwarded from any other store. */
CORE_INLINE void CHAIN_FN(turn)(const cpu_chain_link *link, char *const *places, int64_t offset,
                                int width, int tail, int64_t back, int64_t part) {
    V sums[WIDEST]; /* in registers only while unrolling makes every index a constant */
    EACH_VECTOR(i) SET_TO_ANYTHING(sums[i]); /* each chain starts with a load */
    for (;; link++) {
        char *operand = places[link->place] + (offset & link->moves), *other;
        switch ((cpu_chain_code)link->code) {
#define AT(start, link, i) (start + i * sizeof(V) - (i < width - tail ? 0 : back & (link)->moves))
#define LOADED(start, link, i)                                                                     \
    (part ? simd_load_part(V, start, part) : simd_load(V, AT(start, link, i)))
#define APPLY(value, second, third)                                                                \
    EACH_VECTOR(i) {                                                                               \
        const V a = sums[i], b = second, c = third;                                                \
        sums[i] = ((void)a, (void)b, (void)c, value);                                              \
    }
#define CASES(id, value, start, third, extra)                                                      \
    case CPU_CHAIN_##id:                                                                           \
        start;                                                                                     \
        APPLY(value, LOADED(operand, link, i), third)                                              \
        link += extra;                                                                             \
        break;                                                                                     \
    case CPU_CHAIN_##id##_ONE: {                                                                   \
        const V one = simd_splat(V, *(const LANE *)operand);                                       \
        start;                                                                                     \
        APPLY(value, one, third)                                                                   \
        link += extra;                                                                             \
        break;                                                                                     \
    }
#define BINARY_CASES(id, value) CASES(id, value, , a, 0)
#define TERNARY_CASES(id, value)                                                                   \
    CASES(id, value, other = places[link[1].place] + (offset & link[1].moves),                     \
          LOADED(other, link + 1, i), 1)
#define UNARY_CASE(id, value)                                                                      \
    case CPU_CHAIN_##id: APPLY(value, a, a) break;
            CPU_CHAIN_BINARY(BINARY_CASES)
            CPU_CHAIN_TERNARY(TERNARY_CASES)
            CPU_CHAIN_UNARY(UNARY_CASE)
        case CPU_CHAIN_STREAM:
            if (width > 1 && back == 0 && (uintptr_t)operand % sizeof(V) == 0) {
                EACH_VECTOR(i) simd_stream(operand + i * sizeof(V), sums[i]);
                break;
            }
            __attribute__((fallthrough));
        case CPU_CHAIN_STORE:
            if (part)
                simd_store_part(operand, sums[0], part);
            else
                EACH_VECTOR(i) simd_store(AT(operand, link, i), sums[i]);
            break;
        case CPU_CHAIN_SPILL: EACH_VECTOR(i) simd_store(operand + i * sizeof(V), sums[i]); break;
        case CPU_CHAIN_SUM:
            if (width % CPU_SUM_VECTORS != 0) __builtin_unreachable();
            EACH_VECTOR(i) {
                sums[i] += i < CPU_SUM_VECTORS ? simd_load(V, operand + i * sizeof(V))
                                               : sums[i - CPU_SUM_VECTORS];
                if (i >= width - CPU_SUM_VECTORS)
                    simd_store(operand + i % CPU_SUM_VECTORS * sizeof(V), sums[i]);
            }
            break;
        case CPU_CHAIN_FETCH:
            EACH_VECTOR(i) {
                if (i * sizeof(V) % CORE_CACHE_LINE == 0)
                    __builtin_prefetch(operand + i * sizeof(V) + CPU_CHAIN_AHEAD_BYTES);
            }
            break;
        case CPU_CHAIN_END: return;
        default: __builtin_unreachable();
        }
    }
}

/* What the widest turns leave takes one more, of the least width that covers it. */
static void CHAIN_FN(run)(const cpu_chain_link *links, char *const *places, int64_t offset,
                          int64_t end) {
    const int64_t vector = sizeof(V);
    for (; end - offset >= WIDEST * vector; offset += WIDEST * vector)
        CHAIN_FN(turn)(links, places, offset, WIDEST, 0, 0, 0);
    const int64_t rest = end - offset;
#define COVER(width, tail)                                                                         \
    if (width <= WIDEST && rest <= width * vector) {                                               \
        CHAIN_FN(turn)                                                                             \
        (links, places, offset, AT_MOST_WIDEST(width), tail, width * vector - rest, 0);            \
        return;                                                                                    \
    }
    if (rest <= vector) {
        if (rest > 0) CHAIN_FN(turn)(links, places, offset, 1, 0, 0, rest / (int64_t)sizeof(LANE));
        return;
    }
    COVER(2, 1)
    COVER(4, 2)
    COVER(6, 2)
    COVER(8, 2)
    COVER(12, 4)
    COVER(16, 4)
}

#undef S
#undef V
#undef LANE
#undef BITS
#undef ROOT
#undef VECTOR_ROOT
