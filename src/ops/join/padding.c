/* The rules of padding: the batch's length, and the fill. */
#include "ops/join/padding.h"

#include "ops/common/assign.h"
#include "ops/create/number.h"

#include <math.h>

tn_status ops_check_side(const char *function, tn_side side) {
    if (side == TN_SIDE_LEFT || side == TN_SIDE_RIGHT) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: side is %d, which is no tn_side", function, side);
}

tn_status ops_check_padding(const char *function, const ops_padding *padding) {
    if (ops_check_side(function, padding->side)) return core_failed();
    if (padding->truncate < TN_TRUNCATE_NEVER || padding->truncate > TN_TRUNCATE_RIGHT)
        return core_fail(TN_ERROR_VALUE, "%s: truncate is %d, which is no tn_truncation", function,
                         padding->truncate);
    if (padding->multiple < 1)
        return core_fail(TN_ERROR_VALUE, "%s: multiple is %" PRId64 ", but must be positive",
                         function, padding->multiple);
    if (padding->length == TN_DEFAULT_LENGTH) return TN_OK;
    if (padding->length < 0)
        return core_fail(TN_ERROR_VALUE, "%s: length is %" PRId64 ", but must not be negative",
                         function, padding->length);
    if (padding->length % padding->multiple == 0) return TN_OK;
    return core_fail(TN_ERROR_VALUE, "%s: length is %" PRId64 ", which is no multiple of %" PRId64,
                     function, padding->length, padding->multiple);
}

tn_status ops_padded_length(const char *function, const ops_padding *padding, const char *name,
                            int64_t longest, int64_t *length) {
    if (ops_check_padding(function, padding)) return core_failed();
    if (padding->length == TN_DEFAULT_LENGTH) {
        const int64_t beyond = longest % padding->multiple;
        if (!__builtin_add_overflow(longest, beyond ? padding->multiple - beyond : 0, length))
            return TN_OK;
        return core_fail(TN_ERROR_SHAPE,
                         "%s: %" PRId64 " rounded up to a multiple of %" PRId64
                         " overflows 64 bits",
                         function, longest, padding->multiple);
    }
    *length = padding->length;
    if (longest <= *length || padding->truncate) return TN_OK;
    return core_fail(TN_ERROR_SHAPE,
                     "%s: %s has length %" PRId64 ", but length is %" PRId64
                     "; set truncate to cut it",
                     function, name, longest, *length);
}

/* Padding that is not the value asked for would pass for data, so an integer fill is not cast. */
static tn_status read_exact_fill(const char *function, scalar_value *value, const tn_array *fill,
                                 tn_dtype dtype) {
    ops_number number;
    if (ops_read_number(function, "fill", &number, fill)) return core_failed();
    if (!number.whole)
        return core_fail_because(TN_ERROR_VALUE,
                                 fabs(number.real) > 0x1p64 ? TN_CAUSE_OVERFLOW : TN_CAUSE_OTHER,
                                 "%s: fill is %.15g, which is not a value of %s", function,
                                 number.real, core_dtype_name(dtype));
    if (!ops_dtype_holds(dtype, number.integer))
        return core_fail_because(TN_ERROR_VALUE, TN_CAUSE_OVERFLOW,
                                 "%s: fill is %s, which is not a value of %s", function,
                                 ops_digits_of(number.integer).text, core_dtype_name(dtype));
    const uint64_t bits = (uint64_t)number.integer;
    scalar_convert(value, dtype, &bits, TN_UINT64);
    return TN_OK;
}

tn_status ops_padding_fill(const char *function, scalar_value *value, const tn_array *fill,
                           tn_dtype dtype) {
    *value = (scalar_value){0};
    if (ops_is_none(fill)) return TN_OK;
    if (ops_check_scalar(function, "fill", fill) || ops_check_cast(function, fill, dtype))
        return core_failed();
    return core_is_floating(dtype) ? ops_read(function, value, dtype, fill)
                                   : read_exact_fill(function, value, fill, dtype);
}
