/* Floor division and remainder of the signed dtype SCALAR_S by one positive divisor, as a product
 * with its reciprocal (Granlund and Montgomery). DIVIDE_DOUBLE is unsigned and twice as wide as
 * DIVIDE_UNSIGNED. */
#define DIVIDE_FN(name) SCALAR_JOIN(name##_, SCALAR_S)

/* The plain loops, for all other divisors. */
static core_map_loop *DIVIDE_FN(any_quotient), *DIVIDE_FN(any_remainder);

CORE_INLINE void DIVIDE_FN(divide)(SCALAR_T *out, const SCALAR_T *x, const SCALAR_T *divisors,
                                   int64_t count, core_constant constant, bool remainder) {
    enum { BITS = 8 * sizeof(SCALAR_T) };
    if (constant != CORE_CONSTANT_B || *divisors < 2 || count < LEAST_DIVISIONS) {
        (remainder ? DIVIDE_FN(any_remainder) : DIVIDE_FN(any_quotient))(out, x, divisors, count,
                                                                         constant);
        return;
    }
    const DIVIDE_UNSIGNED divisor = (DIVIDE_UNSIGNED)*divisors;
    const int shift = 63 - __builtin_clzll(divisor - 1);
    const DIVIDE_UNSIGNED factor =
        (DIVIDE_UNSIGNED)(((DIVIDE_DOUBLE)1 << (BITS + shift)) / divisor) + 1;
    for (int64_t i = 0; i < count; i++) {
        /* The floor of a negative quotient is the complement of that of the complement. */
        const DIVIDE_UNSIGNED a = (DIVIDE_UNSIGNED)x[i], sign = 0 - (a >> (BITS - 1));
        const DIVIDE_UNSIGNED high = (DIVIDE_UNSIGNED)((DIVIDE_DOUBLE)(a ^ sign) * factor >> BITS);
        const DIVIDE_UNSIGNED quotient = high >> shift ^ sign;
        out[i] = (SCALAR_T)(remainder ? a - quotient * divisor : quotient);
    }
}

static void DIVIDE_FN(quotient_loop)(void *out, const void *a, const void *b, int64_t count,
                                     core_constant constant) {
    DIVIDE_FN(divide)(out, a, b, count, constant, false);
}

static void DIVIDE_FN(remainder_loop)(void *out, const void *a, const void *b, int64_t count,
                                      core_constant constant) {
    DIVIDE_FN(divide)(out, a, b, count, constant, true);
}

static void DIVIDE_FN(enter)(tn_dtype dtype) {
    DIVIDE_FN(any_quotient) = cpu_maps.narrow[SCALAR_OP_FLOOR_DIVIDE][dtype];
    DIVIDE_FN(any_remainder) = cpu_maps.narrow[SCALAR_OP_REMAINDER][dtype];
    cpu_maps.narrow[SCALAR_OP_FLOOR_DIVIDE][dtype] = DIVIDE_FN(quotient_loop);
    cpu_maps.narrow[SCALAR_OP_REMAINDER][dtype] = DIVIDE_FN(remainder_loop);
}

#undef DIVIDE_FN
#undef DIVIDE_DOUBLE
#undef DIVIDE_UNSIGNED
#undef SCALAR_S
