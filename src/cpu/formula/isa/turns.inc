/* One function of the chain's interpreter. The includer defines, and this file undefines, TURNS:
 * its name, `width`, `tail` and `partial`.
 *
 * It takes a turn over `width` vectors from byte `offset` on, and more while another fits before
 * `end`. The last `tail` of them lie `back` bytes earlier, over the others, and so end where the
 * run does: an element that is computed twice is still read before it is written. If `partial`, the
 * one vector has only the lanes up to `end`. Spills are always whole vectors side by side, since a
 * load cannot be forwarded from any other store.
 *
 * Each operation jumps to the next by itself. Some processors mispredict nearly every jump of a
 * switch that all share, once a chain has dozens of links. */
static CORE_NOINLINE void CHAIN_FN(TURNS(FIRST))(const cpu_chain_link *links, char *const *places,
                                                 int64_t offset, int64_t end) {
    enum { width = TURNS(SECOND), tail = TURNS(THIRD), partial = TURNS(FOURTH) };
    static const void *const code[] = {[CPU_CHAIN_END] = &&END,
                                       [CPU_CHAIN_STORE] = &&STORE,
                                       [CPU_CHAIN_SPILL] = &&SPILL,
                                       [CPU_CHAIN_STREAM] = &&STREAM,
                                       [CPU_CHAIN_SUM] = &&SUM,
                                       [CPU_CHAIN_FETCH] = &&FETCH,
                                       CPU_CHAIN_BINARY(TWO_LABELS) CPU_CHAIN_TERNARY(TWO_LABELS)
                                           CPU_CHAIN_UNARY(LABEL)};
    const int64_t bytes = width * (int64_t)sizeof(V), back = tail ? bytes - (end - offset) : 0;
    const int64_t part = partial ? (end - offset) / (int64_t)sizeof(LANE) : 0;
    const cpu_chain_link *link = links;
    char *operand, *other;
    V sums[width]; /* in registers only while unrolling makes every index a constant */
    EACH_VECTOR(i) SET_TO_ANYTHING(sums[i]); /* each chain starts with a load */
    NEXT(0);
    CPU_CHAIN_BINARY(BINARY_CASES)
    CPU_CHAIN_TERNARY(TERNARY_CASES)
    CPU_CHAIN_UNARY(UNARY_CASE)
STREAM:
    if (width > 1 && back == 0 && (uintptr_t)operand % sizeof(V) == 0) {
        EACH_VECTOR(i) simd_stream(operand + i * sizeof(V), sums[i]);
        NEXT(1);
    }
STORE:
    if (partial)
        simd_store_part(operand, sums[0], part);
    else
        EACH_VECTOR(i) simd_store(AT(operand, link, i), sums[i]);
    NEXT(1);
SPILL:
    EACH_VECTOR(i) simd_store(operand + i * sizeof(V), sums[i]);
    NEXT(1);
SUM:
    if (width % CPU_SUM_VECTORS != 0) __builtin_unreachable();
    EACH_VECTOR(i) {
        sums[i] +=
            i < CPU_SUM_VECTORS ? simd_load(V, operand + i * sizeof(V)) : sums[i - CPU_SUM_VECTORS];
        if (i >= width - CPU_SUM_VECTORS)
            simd_store(operand + i % CPU_SUM_VECTORS * sizeof(V), sums[i]);
    }
    NEXT(1);
FETCH:
    EACH_VECTOR(i) {
        if (i * sizeof(V) % CORE_CACHE_LINE == 0)
            __builtin_prefetch(operand + i * sizeof(V) + CPU_CHAIN_AHEAD_BYTES);
    }
    NEXT(1);
END:
    if (tail > 0 || partial || end - offset < 2 * bytes) return;
    offset += bytes;
    link = links;
    NEXT(0);
}

#undef TURNS
