/* Reading a 0-d operand exactly. */
#include "ops/create/number.h"

#include "ops/common/assign.h"

#include <math.h>
#include <string.h>

tn_status ops_read_number(const char *function, const char *argument, ops_number *number,
                          const tn_array *x) {
    if (ops_check_scalar(function, argument, x) ||
        ops_check_kind(function, argument, x->dtype, OPS_ORDERED))
        return core_failed();
    const bool integral = !core_is_floating(x->dtype);
    scalar_value value;
    if (ops_read(function, &value, integral ? TN_INT64 : TN_FLOAT64, x)) return core_failed();
    if (integral) {
        const ops_wide_integer integer =
            x->dtype == TN_UINT64 ? (ops_wide_integer)value.u64 : value.i64;
        *number = (ops_number){true, true, integer, (double)integer};
    } else {
        const bool whole = fabs(value.f64) <= 0x1p64 && value.f64 == floor(value.f64);
        *number = (ops_number){false, whole, whole ? (ops_wide_integer)value.f64 : 0, value.f64};
    }
    return TN_OK;
}

bool ops_dtype_holds(tn_dtype dtype, ops_wide_integer value) {
    if (dtype == TN_BOOL) return value == 0 || value == 1;
    tn_integer_info range;
    return !tn_iinfo(&range, dtype) && value >= range.min && value <= range.max;
}

CORE_COLD ops_digits ops_digits_of(ops_wide_integer value) {
    ops_digits digits = {{0}};
    char *const end = digits.text + sizeof digits.text, *first = end - 1;
    ops_wide_integer rest = value;
    do {
        *--first = (char)('0' + core_abs((int64_t)(rest % 10)));
        rest /= 10;
    } while (rest != 0);
    if (value < 0) *--first = '-';
    memmove(digits.text, first, (size_t)(end - first));
    return digits;
}
