/* Writes single elements as text. */
#include "io/text/number.h"

#include "core/dtype.h"
#include "scalar/value.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The powers of ten between which Python writes no exponent. */
enum { LEAST_PLAIN = -4, GREATEST_PLAIN = 15 };

static double rounded_to(double value, tn_dtype dtype) {
    scalar_value element;
    scalar_convert(&element, dtype, &value, TN_FLOAT64);
    scalar_convert(&value, TN_FLOAT64, &element, dtype);
    return value;
}

/* Takes the significant digits from the text of a "%e", and returns the first one's power of ten.
 */
static int digits_of(char digits[DBL_DECIMAL_DIG + 1], const char *text) {
    int count = 0;
    for (; *text != 'e'; text++)
        if (*text >= '0' && *text <= '9') digits[count++] = *text;
    while (count > 1 && digits[count - 1] == '0') count--;
    digits[count] = '\0';
    return (int)strtol(text + 1, NULL, 10);
}

static bool is_plain(int power) { return power >= LEAST_PLAIN && power <= GREATEST_PLAIN; }

/* The same for a finite magnitude. */
static int find_digits(char digits[DBL_DECIMAL_DIG + 1], double magnitude, tn_dtype dtype,
                       int64_t precision) {
    char text[48];
    for (int decimals = 0; decimals < DBL_DECIMAL_DIG; decimals++) {
        (void)snprintf(text, sizeof text, "%.*e", decimals, magnitude);
        if (rounded_to(strtod(text, NULL), dtype) == magnitude) break;
    }
    const int power = digits_of(digits, text);
    const int64_t allowed = 1 + precision + (is_plain(power) ? power : 0);
    if (precision < 0 || (int64_t)strlen(digits) <= allowed) return power;
    if (allowed > 0) {
        (void)snprintf(text, sizeof text, "%.*e", (int)core_min(allowed, DBL_DECIMAL_DIG) - 1,
                       magnitude);
        return digits_of(digits, text);
    }
    /* It is below one unit of the last place, and becomes that or 0. */
    (void)snprintf(text, sizeof text, "%.*f", (int)core_min(precision, -LEAST_PLAIN), magnitude);
    if (!strchr(text, '1')) return digits_of(digits, "0e0");
    return digits_of(digits, "1e0") - (int)precision;
}

/* Returns the end of what it wrote, at most 24 characters. */
static char *put_real(char *out, double value, tn_dtype dtype, int64_t precision, bool with_plus) {
    if (signbit(value) && !isnan(value))
        *out++ = '-';
    else if (with_plus)
        *out++ = '+';
    if (!isfinite(value)) return out + snprintf(out, sizeof "nan", isnan(value) ? "nan" : "inf");

    char digits[DBL_DECIMAL_DIG + 1] = "";
    int power = find_digits(digits, fabs(value), dtype, precision), count = (int)strlen(digits);
    if (!is_plain(power))
        return out + snprintf(out, 24, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1,
                              power);
    int last = (int)core_min(power - count + 1, precision == 0 ? 0 : -1);
    for (int place = (int)core_max(power, 0); place >= last; place--) {
        int index = power - place;
        *out++ = (char)(index >= 0 && index < count ? digits[index] : '0');
        if (place == 0) *out++ = '.';
    }
    return out;
}

io_number io_number_of(const void *element, tn_dtype dtype, int64_t precision) {
    io_number number = {""};
    scalar_value wide;
    if (dtype == TN_BOOL) {
        (void)snprintf(number.text, sizeof number.text, *(const char *)element ? "True" : "False");
    } else if (dtype == TN_UINT64) {
        (void)snprintf(number.text, sizeof number.text, "%" PRIu64, *(const uint64_t *)element);
    } else if (!core_is_floating(dtype)) {
        scalar_convert(&wide, TN_INT64, element, dtype);
        (void)snprintf(number.text, sizeof number.text, "%" PRId64, wide.i64);
    } else {
        scalar_convert(&wide, TN_COMPLEX128, element, dtype);
        char *end = put_real(number.text, wide.c128[0], core_real_dtype(dtype), precision, false);
        if (core_is_complex(dtype))
            *put_real(end, wide.c128[1], core_real_dtype(dtype), precision, true) = 'j';
    }
    return number;
}
