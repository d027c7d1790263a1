/* The loops of the integer dtype SCALAR_S with a constant second input. CONSTANT_WORD is unsigned,
 * and has a bit to spare above any value; CONSTANT_DOUBLE is twice as wide. */

/* As a product with the reciprocal, after Granlund and Montgomery. */
CORE_INLINE void CONSTANT_FN(divide)(SCALAR_T *out, const SCALAR_T *x, CONSTANT_WORD divisor,
                                     int64_t count, bool remainder) {
    enum { BITS = 8 * sizeof(CONSTANT_WORD) };
    const int shift = (63 - __builtin_clzll(divisor - 1)) & (BITS - 1);
    const CONSTANT_WORD factor =
        (CONSTANT_WORD)(((CONSTANT_DOUBLE)1 << (BITS + shift)) / divisor + 1);
    for (int64_t i = 0; i < count; i++) {
        /* The floor of a negative quotient is the complement of that of the complement. */
        const CONSTANT_WORD a = (CONSTANT_WORD)SCALAR_FN(widen)(x[i]), sign = 0 - (a >> (BITS - 1)),
                            magnitude = a ^ sign;
        const CONSTANT_WORD high = (CONSTANT_WORD)((CONSTANT_DOUBLE)magnitude * factor >> BITS);
        const CONSTANT_WORD quotient = high >> shift ^ sign;
        out[i] = (SCALAR_T)(remainder ? a - (CONSTANT_DOUBLE)quotient * divisor : quotient);
    }
}

static bool CONSTANT_FN(floor_divide_by)(void *out, const void *a, const void *b, int64_t count) {
    if (*(const SCALAR_T *)b < 2 || count < LEAST_DIVISIONS) return false;
    CONSTANT_FN(divide)
    (out, a, (CONSTANT_WORD)SCALAR_FN(widen)(*(const SCALAR_T *)b), count, false);
    return true;
}

static bool CONSTANT_FN(remainder_by)(void *out, const void *a, const void *b, int64_t count) {
    if (*(const SCALAR_T *)b < 2 || count < LEAST_DIVISIONS) return false;
    CONSTANT_FN(divide)(out, a, (CONSTANT_WORD)SCALAR_FN(widen)(*(const SCALAR_T *)b), count, true);
    return true;
}

/* Few processors shift each narrow lane by a count of its own, but all shift them by one count. */
CORE_INLINE bool CONSTANT_FN(shift)(SCALAR_T *out, const SCALAR_T *x, const SCALAR_T *by,
                                    int64_t count, bool left) {
    const uint64_t bits = (uint64_t)SCALAR_FN(widen)(*by);
    if (bits >= 8 * sizeof *x) return false;
    const int shift = (int)(bits % (8 * sizeof *x));
    for (int64_t i = 0; i < count; i++)
        out[i] =
            (SCALAR_T)(left ? (CONSTANT_DOUBLE)x[i] << shift : (CONSTANT_DOUBLE)(x[i] >> shift));
    return true;
}

static bool CONSTANT_FN(left_shift_by)(void *out, const void *a, const void *b, int64_t count) {
    return CONSTANT_FN(shift)(out, a, b, count, true);
}

static bool CONSTANT_FN(right_shift_by)(void *out, const void *a, const void *b, int64_t count) {
    return CONSTANT_FN(shift)(out, a, b, count, false);
}

DEFINE_SHORTCUT(floor_divide_by)
DEFINE_SHORTCUT(remainder_by)
DEFINE_SHORTCUT(left_shift_by)
DEFINE_SHORTCUT(right_shift_by)

static void CONSTANT_FN(enter)(tn_dtype dtype) {
    ENTER_SHORTCUT(floor_divide_by, SCALAR_OP_FLOOR_DIVIDE, dtype);
    ENTER_SHORTCUT(remainder_by, SCALAR_OP_REMAINDER, dtype);
    if (sizeof(SCALAR_T) > 2) return;
    ENTER_SHORTCUT(left_shift_by, SCALAR_OP_BITWISE_LEFT_SHIFT, dtype);
    ENTER_SHORTCUT(right_shift_by, SCALAR_OP_BITWISE_RIGHT_SHIFT, dtype);
}

#undef CONSTANT_DOUBLE
#undef CONSTANT_WORD
#undef SCALAR_S
