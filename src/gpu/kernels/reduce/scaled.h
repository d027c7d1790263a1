/* Floating products that neither overflow nor underflow on their way. A scaled number is a value
 * times a power of two that is kept apart. Lanes multiply their own shares of the factors, and in
 * plain arithmetic one share could be infinite and another 0, which makes NaN of finite factors.
 *
 * This follows fold.h's `number` and `times`. PART_S is the suffix of a number's real part. */
typedef SCALAR_TYPE(PART_S) number_part;

typedef struct {
    number value;
    int32_t exponent;
} scaled;

enum {
    FRACTION_BITS = sizeof(number_part) == 4 ? 23 : 52,
    EXPONENT_BIAS = sizeof(number_part) == 4 ? 127 : 1023,
    /* Values are kept within these powers of two, so that the product of two is a normal number,
     * with room below for a complex one's smaller part. */
    HIGHEST_POWER = EXPONENT_BIAS / 2 - 2,
    LOWEST_POWER = FRACTION_BITS - HIGHEST_POWER,
    /* Exponents stop here, so that they can be added. */
    FARTHEST_EXPONENT = 1 << 29,
    /* And from here on every result is 0 or infinite. */
    DECIDING_EXPONENT = 2 * (EXPONENT_BIAS - 1),
    /* A value of ordinary size rounds to 0 if it is lowered by more than this. */
    VANISHING_EXPONENT = HIGHEST_POWER + EXPONENT_BIAS + FRACTION_BITS + 1
};

FUNCTION int32_t within(int32_t x, int32_t low, int32_t high) {
    return LESSER(GREATER(x, low), high);
}

FUNCTION int32_t power_of(number_part x) {
    const int32_t field = (int32_t)(SCALAR_CALL(bits, PART_S)(x) >> FRACTION_BITS);
    return (field & (2 * EXPONENT_BIAS + 1)) - EXPONENT_BIAS;
}

FUNCTION number times_part(number x, number_part factor) {
#if COMPLEX
    return SCALAR_CALL(make, S)(x.re * factor, x.im * factor);
#else
    return x * factor;
#endif
}

FUNCTION number times_power(number x, int32_t power) {
    return times_part(
        x, SCALAR_CALL(from_bits, PART_S)((uint64_t)(EXPONENT_BIAS + power) << FRACTION_BITS));
}

FUNCTION int32_t power_of_number(number x) {
#if COMPLEX
    return GREATER(power_of(x.re), power_of(x.im));
#else
    return power_of(x);
#endif
}

FUNCTION int is_ordinary(int32_t power) {
    return (uint32_t)(power - LOWEST_POWER) <= HIGHEST_POWER - LOWEST_POWER;
}

/* A value of ordinary size stays as it is. So do 0, the infinities and NaN. Any other is taken well
 * inside the range, which a run of small or large factors then takes long to leave. */
FUNCTION scaled make_scaled(number value, int32_t exponent) {
    const int32_t power = power_of_number(value);
    if (!is_ordinary(power)) {
        const int32_t excess = GREATER(power - HIGHEST_POWER / 2, 1 - EXPONENT_BIAS);
        value = times_power(value, -excess);
        exponent += excess;
    }
    const scaled result = {value, within(exponent, -FARTHEST_EXPONENT, FARTHEST_EXPONENT)};
    return result;
}

FUNCTION scaled times_scaled(scaled a, scaled b) {
    return make_scaled(times(a.value, b.value), a.exponent + b.exponent);
}

/* For a CPU, which predicts that the plain product is the right one: of ordinary size, or still 0
 * or infinite. */
FUNCTION scaled times_factor(scaled a, number factor) {
    const scaled plain = {times(a.value, factor), a.exponent};
    if (is_ordinary(power_of_number(plain.value)) || SCALAR_CALL(equal, S)(plain.value, a.value))
        return plain;
    return times_scaled(a, make_scaled(factor, 0));
}

/* The first step is exact unless the result is 0 or infinite. */
FUNCTION number unscaled(scaled x) {
    if (x.exponent == 0) return x.value;
    /* A CPU is slow to underflow. */
    if (x.exponent < -VANISHING_EXPONENT && is_ordinary(power_of_number(x.value)))
        return times_part(x.value, 0);
    const int32_t exponent = within(x.exponent, -DECIDING_EXPONENT, DECIDING_EXPONENT);
    return times_power(times_power(x.value, exponent / 2), exponent - exponent / 2);
}
