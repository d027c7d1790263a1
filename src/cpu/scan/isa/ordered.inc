/* Scans of one dtype that take each element in turn. The includer defines, and this file
 * undefines, S, the dtype's suffix, and ORDERED_SUM if it wants sums as well as products. */
#define T SCALAR_TYPE(S)

CORE_INLINE T NAME(apply)(plan_reduction kind, T a, T b) {
    return kind == PLAN_SUM ? SCALAR_CALL(add, S)(a, b) : SCALAR_CALL(multiply, S)(a, b);
}

CORE_INLINE void NAME(ordered_along)(plan_reduction kind, cpu_scan_block block, cpu_carry *carry) {
    for (int64_t row = 0; row < block.rows; row++) {
        T *out = (T *)(block.out + row * block.out_pitch);
        const T *x = (const T *)(block.x + row * block.x_pitch);
        T state = x[0];
        if (carry && carry->started) state = NAME(apply)(kind, *(const T *)&carry->high, state);
        out[0] = state;
        for (int64_t i = 1; i < block.length; i++) out[i] = state = NAME(apply)(kind, state, x[i]);
        if (carry) *(T *)&carry->high = state;
    }
    if (carry) carry->started = true;
}

/* Results pass through the states, so that no loop has an output that may be its input. */
CORE_INLINE void NAME(ordered_across)(plan_reduction kind, cpu_scan_block block, T *restrict states,
                                      int64_t done) {
    for (int64_t row = 0; row < block.rows; row++) {
        T *out = (T *)(block.out + row * block.out_pitch);
        const T *x = (const T *)(block.x + row * block.x_pitch);
        if (done + row == 0) {
            memcpy(states, x, (size_t)block.length * sizeof(T));
        } else {
            for (int64_t i = 0; i < block.length; i++)
                states[i] = NAME(apply)(kind, states[i], x[i]);
        }
        memcpy(out, states, (size_t)block.length * sizeof(T));
    }
}

static void NAME(product_along)(const cpu_scan_block *block, cpu_carry *carry) {
    NAME(ordered_along)(PLAN_PROD, *block, carry);
}

static void NAME(product_across)(const cpu_scan_block *block, void *states, int64_t done) {
    NAME(ordered_across)(PLAN_PROD, *block, states, done);
}

static const cpu_scan_kernels NAME(products) = {.along = NAME(product_along),
                                                .across = NAME(product_across)};

#ifdef ORDERED_SUM
static void NAME(sum_along)(const cpu_scan_block *block, cpu_carry *carry) {
    NAME(ordered_along)(PLAN_SUM, *block, carry);
}

static void NAME(sum_across)(const cpu_scan_block *block, void *states, int64_t done) {
    NAME(ordered_across)(PLAN_SUM, *block, states, done);
}

static void NAME(sum_loop)(void *out, const void *x, int64_t count) {
    NAME(ordered_along)(PLAN_SUM, (cpu_scan_block){out, x, 0, 0, 1, count}, NULL);
}

static const cpu_scan_kernels NAME(sums) = {
    .along = NAME(sum_along), .across = NAME(sum_across), .loop = NAME(sum_loop)};
#endif

#undef T
#undef S
#undef ORDERED_SUM
