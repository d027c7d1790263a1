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
    /* Values are kept within these powers of two, so that the product of two is a normal number.
     * A subnormal one ends up to FRACTION_BITS lower. */
    HIGHEST_POWER = EXPONENT_BIAS / 2 - 2,
    LOWEST_POWER = FRACTION_BITS - HIGHEST_POWER,
    /* Exponents stop here, so that they can be added. */
    FARTHEST_EXPONENT = 1 << 29,
    /* And from here on every result is 0 or infinite. */
    DECIDING_EXPONENT = 2 * (EXPONENT_BIAS - 1)
};

FUNCTION int32_t within(int32_t x, int32_t low, int32_t high) {
    return LESSER(GREATER(x, low), high);
}

FUNCTION int32_t power_of(number_part x) {
    const int32_t field = (int32_t)(SCALAR_CALL(bits, PART_S)(x) >> FRACTION_BITS);
    return (field & (2 * EXPONENT_BIAS + 1)) - EXPONENT_BIAS;
}

FUNCTION number times_power(number x, int32_t power) {
    const number_part factor =
        SCALAR_CALL(from_bits, PART_S)((uint64_t)(EXPONENT_BIAS + power) << FRACTION_BITS);
#if COMPLEX
    return SCALAR_CALL(make, S)(x.re * factor, x.im * factor);
#else
    return x * factor;
#endif
}

/* A value of ordinary size stays as it is. So do 0, the infinities and NaN. */
FUNCTION scaled make_scaled(number value, int32_t exponent) {
#if COMPLEX
    const int32_t power = GREATER(power_of(value.re), power_of(value.im));
#else
    const int32_t power = power_of(value);
#endif
    const int32_t excess = power - within(power, LOWEST_POWER, HIGHEST_POWER);
    if (excess != 0) {
        value = times_power(value, -excess);
        exponent += excess;
    }
    const scaled result = {value, within(exponent, -FARTHEST_EXPONENT, FARTHEST_EXPONENT)};
    return result;
}

FUNCTION scaled times_scaled(scaled a, scaled b) {
    return make_scaled(times(a.value, b.value), a.exponent + b.exponent);
}

/* The first step is exact unless the result is 0 or infinite. */
FUNCTION number unscaled(scaled x) {
    if (x.exponent == 0) return x.value;
    const int32_t exponent = within(x.exponent, -DECIDING_EXPONENT, DECIDING_EXPONENT);
    return times_power(times_power(x.value, exponent / 2), exponent - exponent / 2);
}
