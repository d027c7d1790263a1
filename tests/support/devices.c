/* What the device under test promises of its floats. OpenCL lets a device offer less in float32,
 * which the 16-bit floats compute in, and its description then says so. */
#include "support/support.h"

#include <float.h>
#include <string.h>

static bool lacks(const char *words, tn_dtype dtype) {
    const bool narrow =
        dtype == TN_FLOAT16 || dtype == TN_BFLOAT16 || dtype == TN_FLOAT32 || dtype == TN_COMPLEX64;
    return narrow && strstr(tn_device_description(test_device), words);
}

bool test_divides_exactly(tn_dtype dtype) { return !lacks(", inexact division", dtype); }

bool test_may_flush(long double number, tn_dtype dtype) {
    return number != 0 && fabsl(number) < FLT_MIN && lacks(", no subnormals", dtype);
}
