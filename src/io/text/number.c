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

/* Finds the significant digits of a finite magnitude, and returns the first one's power of ten. */
static int shortest_digits(char digits[DBL_DECIMAL_DIG + 1], double magnitude, tn_dtype dtype) {
    char text[48];
    for (int precision = 0; precision < DBL_DECIMAL_DIG; precision++) {
        (void)snprintf(text, sizeof text, "%.*e", precision, magnitude);
        if (rounded_to(strtod(text, NULL), dtype) == magnitude) break;
    }
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9') *digits++ = *at;
    *digits = '\0';
    return (int)strtol(at + 1, NULL, 10);
}

/* Returns the end of what it wrote, at most 24 characters. */
static char *put_real(char *out, double value, tn_dtype dtype, bool with_plus) {
    if (signbit(value) && !isnan(value))
        *out++ = '-';
    else if (with_plus)
        *out++ = '+';
    if (!isfinite(value)) return out + snprintf(out, sizeof "nan", isnan(value) ? "nan" : "inf");

    char digits[DBL_DECIMAL_DIG + 1] = "";
    int power = shortest_digits(digits, fabs(value), dtype), count = (int)strlen(digits);
    if (power < LEAST_PLAIN || power > GREATEST_PLAIN)
        return out + snprintf(out, 24, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1,
                              power);
    int last = (int)core_min(power - count + 1, -1);
    for (int place = (int)core_max(power, 0); place >= last; place--) {
        int index = power - place;
        *out++ = (char)(index >= 0 && index < count ? digits[index] : '0');
        if (place == 0) *out++ = '.';
    }
    return out;
}

io_number io_number_of(const void *element, tn_dtype dtype) {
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
        char *end = put_real(number.text, wide.c128[0], core_real_dtype(dtype), false);
        if (core_is_complex(dtype))
            *put_real(end, wide.c128[1], core_real_dtype(dtype), true) = 'j';
    }
    return number;
}
