/* A sum that is a chain of additions. All lanes compute terms, and the first adds them one by one.
 * The other tallies stay -0, so the team's total is that lane's. It follows tally.inc. */
#if GROUP_SIZE > 1
#define IN_ORDER_SLOTS (TALLY_SIZE * ROUND * GROUP_SIZE)
#else
#define IN_ORDER_SLOTS 0
#endif

FUNCTION void add_in_order(TALLY_T *sum, const TALLY_T *terms, team crew, portion mine,
                           LOCAL uint32_t *slots) {
#if GROUP_SIZE > 1
    LOCAL uint32_t *own = slots + (LOCAL_ID - crew.along) * ROUND + crew.along * PACK;
#pragma unroll
    for (int k = 0; k < ROUND; k++)
        put_local(own + PLACE(mine, k), TALLY_SIZE, ROUND * GROUP_SIZE, BITS_OF(TALLY_S, terms[k]));
    BARRIER();
    const int count = crew.along == 0 ? mine.left : 0;
#pragma unroll 8
    for (int k = 0; k < count; k++) {
        const gpu_bits term = get_local(own + k, TALLY_SIZE, ROUND * GROUP_SIZE);
        *sum = SCALAR_CALL(add, TALLY_S)(*sum, VALUE_OF(TALLY_S, term));
    }
    BARRIER();
#else
    for (int k = 0; k < mine.left; k++) *sum = SCALAR_CALL(add, TALLY_S)(*sum, terms[k]);
#endif
}
