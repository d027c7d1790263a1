/* The table of dtypes, their limits, and promotion. */
#include "core/dtype.h"

#include "core/error.h"

#include <float.h>

const core_dtype_row core_dtypes[CORE_DTYPE_COUNT] = {
    [TN_BOOL] = {"bool", 1, 1, TN_KIND_BOOL},
    [TN_INT8] = {"int8", 1, 1, TN_KIND_SIGNED_INTEGER},
    [TN_INT16] = {"int16", 2, 2, TN_KIND_SIGNED_INTEGER},
    [TN_INT32] = {"int32", 4, 4, TN_KIND_SIGNED_INTEGER},
    [TN_INT64] = {"int64", 8, 8, TN_KIND_SIGNED_INTEGER},
    [TN_UINT8] = {"uint8", 1, 1, TN_KIND_UNSIGNED_INTEGER},
    [TN_UINT16] = {"uint16", 2, 2, TN_KIND_UNSIGNED_INTEGER},
    [TN_UINT32] = {"uint32", 4, 4, TN_KIND_UNSIGNED_INTEGER},
    [TN_UINT64] = {"uint64", 8, 8, TN_KIND_UNSIGNED_INTEGER},
    [TN_FLOAT16] = {"float16", 2, 2, TN_KIND_REAL_FLOATING},
    [TN_BFLOAT16] = {"bfloat16", 2, 2, TN_KIND_REAL_FLOATING},
    [TN_FLOAT32] = {"float32", 4, 4, TN_KIND_REAL_FLOATING},
    [TN_FLOAT64] = {"float64", 8, 8, TN_KIND_REAL_FLOATING},
    [TN_COMPLEX64] = {"complex64", 8, 4, TN_KIND_COMPLEX_FLOATING},
    [TN_COMPLEX128] = {"complex128", 16, 8, TN_KIND_COMPLEX_FLOATING},
};

tn_status core_check_dtype(const char *function, tn_dtype dtype) {
    if (core_dtype_valid(dtype)) return TN_OK;
    return core_fail(TN_ERROR_DTYPE, "%s: %d is not a dtype", function, dtype);
}

/* The bytes of the narrowest real dtype that stands for this one among floating operands. */
static int64_t real_size(tn_dtype dtype) {
    if (core_is_floating(dtype)) return core_item_size(core_real_dtype(dtype));
    return core_min(8, 2 * core_item_size(dtype));
}

tn_dtype core_promote(tn_dtype a, tn_dtype b) {
    const tn_dtype low = a < b ? a : b, high = a < b ? b : a;
    if (low == high || low == TN_BOOL) return high;
    if (core_is_floating(high)) {
        const int64_t size = core_max(real_size(low), real_size(high));
        if (core_is_complex(high)) return size == 8 ? TN_COMPLEX128 : TN_COMPLEX64;
        if (size == 2 && !core_is_half(low)) return high;
        return size == 8 ? TN_FLOAT64 : TN_FLOAT32;
    }
    if (core_dtypes[low].kind == core_dtypes[high].kind) return high;
    if (high == TN_UINT64) return TN_FLOAT64;
    const tn_dtype holds_unsigned = TN_INT16 + (high - TN_UINT8);
    return low > holds_unsigned ? low : holds_unsigned;
}

/* Floating dtypes go first: int8, uint8 and float16 give float16, as each pair with it does. */
tn_dtype core_promote_all(uint32_t dtypes) {
    tn_dtype result = TN_BOOL;
    while (dtypes) {
        const tn_dtype highest = 31 - __builtin_clz(dtypes);
        dtypes ^= 1U << highest;
        result = core_promote(result, highest);
    }
    return result;
}

tn_dtype core_promote_weak(tn_dtype strong, tn_dtype weak) {
    if (core_is_complex(weak))
        return core_is_floating(strong) ? core_promote(strong, TN_COMPLEX64) : TN_COMPLEX128;
    if (core_is_floating(weak)) return core_is_floating(strong) ? strong : TN_FLOAT64;
    return strong == TN_BOOL && weak != TN_BOOL ? TN_INT64 : strong;
}

/* Kinds in the order in which a value may pass from one to the next. */
static int rank(tn_dtype dtype) {
    const int kind = core_dtypes[dtype].kind;
    return kind == TN_KIND_SIGNED_INTEGER ? TN_KIND_UNSIGNED_INTEGER + 1 : kind;
}

bool core_same_kind(tn_dtype from, tn_dtype to) { return rank(from) <= rank(to); }

size_t tn_dtype_size(tn_dtype dtype) {
    return core_dtype_valid(dtype) ? core_dtypes[dtype].size : 0;
}

const char *tn_dtype_name(tn_dtype dtype) {
    return core_dtype_valid(dtype) ? core_dtype_name(dtype) : NULL;
}

bool tn_isdtype(tn_dtype dtype, tn_kind kind) {
    return core_dtype_valid(dtype) && core_is(dtype, kind);
}

tn_dtype tn_promote_types(tn_dtype a, tn_dtype b) {
    if (core_check_dtype("promote_types", a) || core_check_dtype("promote_types", b))
        return TN_DEFAULT_DTYPE;
    return core_promote(a, b);
}

bool tn_can_cast(tn_dtype from, tn_dtype to) {
    return core_dtype_valid(from) && core_dtype_valid(to) && core_promote(from, to) == to;
}

static tn_status check_info(const char *function, const void *info, tn_dtype dtype, tn_kind kinds,
                            const char *wanted) {
    if (!info) return core_fail(TN_ERROR_VALUE, "%s: info is NULL", function);
    if (core_check_dtype(function, dtype)) return core_failed();
    if (core_is(dtype, kinds)) return TN_OK;
    return core_fail(TN_ERROR_DTYPE, "%s: %s is not %s dtype", function, core_dtype_name(dtype),
                     wanted);
}

tn_status tn_finfo(tn_float_info *info, tn_dtype dtype) {
    static const tn_float_info limits[] = {
        {16, TN_FLOAT16, 0x1p-10, 65504.0, -65504.0, 0x1p-14},
        {16, TN_BFLOAT16, 0x1p-7, 0x1.fep127, -0x1.fep127, 0x1p-126},
        {32, TN_FLOAT32, FLT_EPSILON, FLT_MAX, -FLT_MAX, FLT_MIN},
        {64, TN_FLOAT64, DBL_EPSILON, DBL_MAX, -DBL_MAX, DBL_MIN},
    };
    const tn_status status = check_info(
        "finfo", info, dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING, "a floating");
    if (!status) *info = limits[core_real_dtype(dtype) - TN_FLOAT16];
    return status;
}

tn_status tn_iinfo(tn_integer_info *info, tn_dtype dtype) {
    const tn_status status = check_info("iinfo", info, dtype, TN_KIND_INTEGRAL, "an integer");
    if (status) return status;
    const int bits = 8 * core_dtypes[dtype].size;
    const bool is_signed = core_is(dtype, TN_KIND_SIGNED_INTEGER);
    const uint64_t max = UINT64_MAX >> (64 - bits + is_signed);
    *info = (tn_integer_info){bits, dtype, max, is_signed ? -(int64_t)max - 1 : 0};
    return TN_OK;
}
