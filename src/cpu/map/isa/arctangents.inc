/* atan and atan2, for the dtype of vectors.inc. */

/* The angle of a point in the first quadrant, or with the sign bit of `left` of its mirror image in
 * the second. It is a whole number of eighths of a turn plus atan(t), for a small t that takes one
 * division. The sum of the coordinates is finite and far from subnormal. */
CORE_INLINE V NAME(angle)(V y, V x, BITS left) {
    const V small = lanes_lesser(x, y), large = lanes_greater(x, y);
    /* From 9/16 on the difference is exact, and the angle over 1/2, which hides the errors of t. */
    const BITS diagonal = (BITS)(small > large * (T)0.5625), steep = (BITS)(y > x);
    const V ratio = (small - (V)(diagonal & (BITS)large)) / (large + (V)(diagonal & (BITS)small));
    const V t = (V)((BITS)ratio ^ (steep & SIGN) ^ left), square = t * t;
    /* Counted from the vertical, the eighths are 0 where it is steep, 1 or 2. */
    const V from_vertical = lanes_select(diagonal, ALL(1), (V)(~steep & (BITS)ALL(2)));
    const V eighths = 2 - (V)((BITS)from_vertical ^ left);
    const V tail =
        simd_fma(t * square, SERIES(atan_series, square), eighths * LOW_PART(M_PI_4, PI_4_REST));
    return simd_fma(eighths, ALL(M_PI_4), t + tail);
}

CORE_INLINE V NAME(quick_atan2)(V y, V x) {
    return NAME(or_sign_of)(NAME(angle)(NAME(magnitude)(y), NAME(magnitude)(x), (BITS)x & SIGN), y);
}

/* The quick form serves where the sum of the magnitudes is from this to the greatest number. */
#define ANGLE_LEAST (LIMIT(MIN) * 4)

/* Moves the point to one with the same angle that the quick form serves. */
static CORE_NOINLINE V NAME(careful_atan2)(V y, V x) {
    V up = NAME(magnitude)(y), along = NAME(magnitude)(x);
    const V sum = up + along;
    const V scale = lanes_select(sum < ANGLE_LEAST, ALL(0x1p64),
                                 lanes_select(sum > LIMIT(MAX), ALL(0.25), ALL(1)));
    const BITS far_up = (BITS)(up > LIMIT(MAX)), far_along = (BITS)(along > LIMIT(MAX));
    up = lanes_select(far_up | far_along, (V)(far_up & (BITS)ALL(1)), up * scale);
    along = lanes_select(far_up | far_along, (V)(far_along & (BITS)ALL(1)), along * scale);
    along = lanes_select(sum == 0, ALL(1), along);
    const V value = NAME(or_sign_of)(NAME(angle)(up, along, (BITS)x & SIGN), y);
    return lanes_select(sum == sum, value, sum);
}

static CORE_NOINLINE void NAME(atan2_loop)(void *out, const void *a, const void *b, int64_t count,
                                           core_constant constant) {
    enum { LANES = SIMD_LANES(T) };
    const bool same_y = constant & CORE_CONSTANT_A, same_x = constant & CORE_CONSTANT_B;
    int64_t i = 0;
    while (i < count) {
        for (; i + LANES <= count; i += LANES) {
            const V y = NAME(next)(a, same_y, i, LANES), x = NAME(next)(b, same_x, i, LANES);
            const V sum = NAME(magnitude)(y) + NAME(magnitude)(x);
            if (CORE_UNLIKELY(!NAME(all_within)(sum, sum, ANGLE_LEAST, LIMIT(MAX)))) break;
            simd_store((T *)out + i, NAME(quick_atan2)(y, x));
        }
        const int64_t left = core_min(count - i, LANES);
        if (left == 0) break;
        const V value =
            NAME(careful_atan2)(NAME(next)(a, same_y, i, left), NAME(next)(b, same_x, i, left));
        NAME(put)((T *)out + i, value, left);
        i += left;
    }
}

static void NAME(atan_loop)(void *out, const void *a, const void *b, int64_t count,
                            core_constant constant) {
    (void)b, (void)constant;
    static const T one = 1;
    NAME(atan2_loop)(out, a, &one, count, CORE_CONSTANT_B);
}
