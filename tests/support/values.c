/* Elements as plain numbers, and seeded random ones. None of it uses the library's casts. */
#include "support/internal.h"

#include <string.h>

/* An IEEE binary format. */
typedef struct {
    int exponent_bits, fraction_bits;
} float_format;

static uint64_t random_state;

static bool is_integer(tn_dtype dtype) { return dtype >= TN_INT8 && dtype <= TN_UINT64; }
static bool is_signed(tn_dtype dtype) { return dtype >= TN_INT8 && dtype <= TN_INT64; }
static int width(tn_dtype dtype) { return 8 * (int)tn_dtype_size(dtype); }

static float_format format_of(tn_dtype dtype) {
    switch (dtype) {
    case TN_FLOAT16: return (float_format){5, 10};
    case TN_BFLOAT16: return (float_format){8, 7};
    case TN_FLOAT32:
    case TN_COMPLEX64: return (float_format){8, 23};
    default: return (float_format){11, 52};
    }
}

static int bias_of(float_format format) { return (1 << (format.exponent_bits - 1)) - 1; }

static long double decode_half(uint16_t bits, float_format format) {
    const int fraction = bits & ((1 << format.fraction_bits) - 1);
    const int exponent = (bits & 0x7FFF) >> format.fraction_bits;
    const int significand = exponent ? fraction + (1 << format.fraction_bits) : fraction;
    double magnitude =
        ldexp(significand, (exponent ? exponent : 1) - bias_of(format) - format.fraction_bits);
    if (exponent == 2 * bias_of(format) + 1) magnitude = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint16_t encode_half(long double value, float_format format) {
    const int bias = bias_of(format), sign = signbit(value) ? 0x8000 : 0;
    const int infinity = (2 * bias + 1) << format.fraction_bits;
    if (isnan(value)) return (uint16_t)(sign | infinity | 1 << (format.fraction_bits - 1));
    int exponent = ilogbl(value);
    if (exponent > bias) return (uint16_t)(sign | infinity);
    if (exponent < 1 - bias) exponent = 1 - bias;
    /* The leading one, and a carry out of the rounding, add to the exponent's field. */
    const int steps = (int)rintl(ldexpl(fabsl(value), format.fraction_bits - exponent));
    return (uint16_t)(sign | (((exponent + bias - 1) << format.fraction_bits) + steps));
}

static long double integer_max(tn_dtype dtype) {
    return UINT64_MAX >> (64 - width(dtype) + is_signed(dtype));
}

static long double integer_min(tn_dtype dtype) {
    return is_signed(dtype) ? -integer_max(dtype) - 1 : 0;
}

uint64_t test_bits(test_value value) {
    return value.re < 0 ? (uint64_t)(int64_t)value.re : (uint64_t)value.re;
}

test_value test_wrap(uint64_t bits, tn_dtype dtype) {
    const int unused = 64 - width(dtype);
    if (is_signed(dtype)) return (test_value){(int64_t)(bits << unused) >> unused, 0};
    return (test_value){bits << unused >> unused, 0};
}

typedef union {
    uint64_t bits;
    uint16_t half;
    float singles[2];
    double doubles[2];
} any_element;

test_value test_load(const void *element, tn_dtype dtype) {
    any_element stored = {.doubles = {0, 0}};
    memcpy(&stored, element, tn_dtype_size(dtype));
    switch (dtype) {
    case TN_FLOAT16:
    case TN_BFLOAT16: return (test_value){decode_half(stored.half, format_of(dtype)), 0};
    case TN_FLOAT32:
    case TN_COMPLEX64: return (test_value){stored.singles[0], stored.singles[1]};
    case TN_FLOAT64:
    case TN_COMPLEX128: return (test_value){stored.doubles[0], stored.doubles[1]};
    default: return test_wrap(stored.bits, dtype);
    }
}

void test_store(void *element, tn_dtype dtype, test_value value) {
    any_element stored;
    switch (dtype) {
    case TN_BOOL: stored.bits = value.re != 0 || value.im != 0; break;
    case TN_FLOAT16:
    case TN_BFLOAT16: stored.half = encode_half(value.re, format_of(dtype)); break;
    case TN_FLOAT32:
    case TN_COMPLEX64: stored = (any_element){.singles = {(float)value.re, (float)value.im}}; break;
    case TN_FLOAT64:
    case TN_COMPLEX128:
        stored = (any_element){.doubles = {(double)value.re, (double)value.im}};
        break;
    default:
        if (isnan(value.re)) value.re = 0;
        if (value.re < integer_min(dtype)) value.re = integer_min(dtype);
        if (value.re > integer_max(dtype)) value.re = integer_max(dtype);
        stored.bits = test_bits(value);
    }
    memcpy(element, &stored, tn_dtype_size(dtype));
}

test_value test_round(test_value value, tn_dtype dtype) {
    any_element stored;
    test_store(&stored, dtype, value);
    return test_load(&stored, dtype);
}

test_value test_cast(test_value value, tn_dtype from, tn_dtype to) {
    if (is_integer(from) && is_integer(to)) return test_wrap(test_bits(value), to);
    return test_round(value, to);
}

double test_epsilon(tn_dtype dtype) {
    return dtype >= TN_FLOAT16 ? ldexp(1, -format_of(dtype).fraction_bits) : 0;
}

tn_dtype test_next_dtype(tn_dtype dtype, tn_kind kinds) {
    while (++dtype <= TN_COMPLEX128)
        if (tn_isdtype(dtype, kinds) && tn_device_supports(test_device, dtype)) return dtype;
    return 0;
}

test_value *test_values_from(const long double *numbers, size_t count, tn_dtype dtype,
                             int64_t *size) {
    const bool pairs = dtype >= TN_COMPLEX64;
    *size = (int64_t)(pairs ? count / 2 : count);
    test_value *values = test_allocate(*size, sizeof *values);
    for (int64_t i = 0; i < *size; i++)
        values[i] =
            pairs ? (test_value){numbers[2 * i], numbers[2 * i + 1]} : (test_value){numbers[i], 0};
    return values;
}

void test_restart_random(void) { random_state = 0; }

/* SplitMix64. */
uint64_t test_random_bits(void) {
    uint64_t bits = random_state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

int64_t test_random_between(int64_t low, int64_t high) {
    return low + (int64_t)(test_random_bits() % (uint64_t)(high - low + 1));
}

static long double random_float(tn_dtype dtype, test_spread spread) {
    if (spread == TEST_SMALL) return test_random_between(-4, 4);
    const double finite = (double)(int64_t)test_random_bits() * 0x1p-61;
    const int64_t choice = spread == TEST_SPECIAL ? test_random_between(0, 3) : 0;
    if (choice < 2) return finite;
    const int bias = bias_of(format_of(dtype));
    if (choice == 2) return ldexp(finite, (int)test_random_between(-bias, bias - 2));
    const double epsilon = test_epsilon(dtype), smallest = ldexp(1, 1 - bias);
    const double special[] = {
        0, 1, 0.5, INFINITY, NAN, smallest, smallest * epsilon, ldexp(2 - epsilon, bias)};
    return copysign(special[test_random_between(0, TEST_COUNT(special) - 1)], finite);
}

test_value test_random_value(tn_dtype dtype, test_spread spread) {
    if (dtype == TN_BOOL) return (test_value){test_random_bits() & 1, 0};
    if (!is_integer(dtype)) {
        test_value value = {random_float(dtype, spread), 0};
        if (dtype >= TN_COMPLEX64) value.im = random_float(dtype, spread);
        if (test_may_flush(value.re, dtype)) value.re = 0;
        if (test_may_flush(value.im, dtype)) value.im = 0;
        return test_round(value, dtype);
    }
    const int64_t choice = spread == TEST_SPECIAL ? test_random_between(0, 7) : 7;
    if (choice < 2) return (test_value){choice ? integer_max(dtype) : integer_min(dtype), 0};
    if (choice < 4 || spread == TEST_SMALL)
        return (test_value){test_random_between(is_signed(dtype) ? -4 : 0, 4), 0};
    return test_wrap(test_random_bits(), dtype);
}
