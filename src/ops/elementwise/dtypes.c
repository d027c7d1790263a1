/* Promotion, and what becomes of a dtype that an operation has no definition for. */
#include "ops/elementwise/dtypes.h"

/* The dtype in which op takes operands of `dtype`, or TN_DEFAULT_DTYPE if it does not. */
static tn_dtype lift(const scalar_row *row, tn_dtype dtype, const ops_operands *operands,
                     const tn_device *device) {
    if (core_is(dtype, row->kinds) || (row->lift == SCALAR_KEEP && !core_is_complex(dtype)))
        return dtype;
    if (row->lift == SCALAR_TRUTH) return TN_BOOL;
    if (row->lift == SCALAR_REFUSE || core_is_floating(dtype)) return TN_DEFAULT_DTYPE;
    if (row->kinds & TN_KIND_INTEGRAL) return TN_INT8;
    const uint32_t dtypes = operands->weak_dtypes ? 1U << dtype : operands->dtypes;
    return core_device_dtype(device, row->lift == SCALAR_WIDEN
                                         ? core_promote_all(dtypes | 1U << TN_FLOAT16)
                                         : TN_FLOAT64);
}

static bool all_integers(const ops_operands *operands) {
    const uint32_t integers = (1U << TN_FLOAT16) - (1U << TN_INT8);
    return !((operands->dtypes | operands->weak_dtypes) & ~integers);
}

ops_dtypes ops_find_dtypes(scalar_op op, const ops_operands *operands, const tn_device *device) {
    const scalar_row *row = &scalar_table[op];
    ops_dtypes found = {OPS_ONE_MAP, op, ops_promoted(operands, device), 0, 0};
    const tn_dtype dtype = found.computed = lift(row, found.promoted, operands, device);
    if (!dtype) {
        found.method = OPS_UNDEFINED;
        return found;
    }
    if (!core_is(dtype, row->kinds)) {
        found.op = SCALAR_OP_COPY;
    } else if (op == SCALAR_OP_NEXTAFTER && core_is_half(dtype)) {
        found.method = OPS_NEXT_HALF;
    } else if (row->form == SCALAR_COMPARE && core_is_floating(dtype) && all_integers(operands)) {
        found.method = OPS_ACROSS_SIGNS;
    }
    found.result = scalar_result_dtype(found.op, dtype);
    return found;
}
