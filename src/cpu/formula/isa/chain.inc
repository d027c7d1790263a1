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

/* One turn over `width` vectors from byte `offset` on. If `part` is not 0, the last has only that
 * many lanes. */
CORE_INLINE void CHAIN_FN(turn)(const cpu_chain_link *link, char *const *places, int64_t offset,
                                int width, int64_t part) {
    V sums[WIDEST] = {0};
    for (;; link++) {
        char *operand = places[link->place] + (offset & link->moves);
        switch ((cpu_chain_code)link->code) {
#define LOADED(i)                                                                                  \
    (part && i == width - 1 ? simd_load_part(V, operand + i * sizeof(V), part)                     \
                            : simd_load(V, operand + i * sizeof(V)))
#define BINARY_CASES(id, value)                                                                    \
    case CPU_CHAIN_##id:                                                                           \
        EACH_VECTOR(i) {                                                                           \
            const V a = sums[i], b = LOADED(i);                                                    \
            sums[i] = ((void)a, value);                                                            \
        }                                                                                          \
        break;                                                                                     \
    case CPU_CHAIN_##id##_ONE: {                                                                   \
        const V b = simd_splat(V, *(const LANE *)operand);                                         \
        EACH_VECTOR(i) {                                                                           \
            const V a = sums[i];                                                                   \
            sums[i] = ((void)a, value);                                                            \
        }                                                                                          \
        break;                                                                                     \
    }
#define UNARY_CASE(id, value)                                                                      \
    case CPU_CHAIN_##id:                                                                           \
        EACH_VECTOR(i) {                                                                           \
            const V a = sums[i];                                                                   \
            sums[i] = value;                                                                       \
        }                                                                                          \
        break;
            CPU_CHAIN_BINARY(BINARY_CASES)
            CPU_CHAIN_UNARY(UNARY_CASE)
        case CPU_CHAIN_STORE:
            EACH_VECTOR(i) {
                if (part && i == width - 1)
                    simd_store_part(operand + i * sizeof(V), sums[i], part);
                else
                    simd_store(operand + i * sizeof(V), sums[i]);
            }
            break;
        case CPU_CHAIN_END: return;
        default: __builtin_unreachable();
        }
    }
}

static void CHAIN_FN(run)(const cpu_chain_link *links, char *const *places, int64_t count) {
    const int64_t vector = sizeof(V), bytes = count * (int64_t)sizeof(LANE);
    int64_t offset = 0;
    for (; bytes - offset >= WIDEST * vector; offset += WIDEST * vector)
        CHAIN_FN(turn)(links, places, offset, WIDEST, 0);
    for (; bytes - offset >= NARROWER * vector; offset += NARROWER * vector)
        CHAIN_FN(turn)(links, places, offset, NARROWER, 0);
    for (; bytes - offset >= vector; offset += vector) CHAIN_FN(turn)(links, places, offset, 1, 0);
    if (offset < bytes)
        CHAIN_FN(turn)(links, places, offset, 1, (bytes - offset) / (int64_t)sizeof(LANE));
}

#undef S
#undef V
#undef LANE
#undef BITS
#undef ROOT
#undef VECTOR_ROOT
