/* The rows of ops.def, and the signatures that their forms stand for. */
#include "scalar/table.h"

const scalar_row scalar_table[SCALAR_OP_COUNT] = {
#define SCALAR_OP(id, name, form, bools, integers, reals, complexes, lift)                         \
    {#name, SCALAR_##form,                                                                         \
     ((bools) ? TN_KIND_BOOL : 0) | ((integers) ? TN_KIND_INTEGRAL : 0) |                          \
         ((reals) ? TN_KIND_REAL_FLOATING : 0) | ((complexes) ? TN_KIND_COMPLEX_FLOATING : 0),     \
     SCALAR_##lift},
#include "scalar/ops.def"
};

const char *scalar_suffix(tn_dtype dtype) {
    static const char *const suffixes[] = {
#define SCALAR_DTYPE(id, suffix) [id] = #suffix,
#include "scalar/dtypes.def"
    };
    return suffixes[dtype];
}

int scalar_input_count(scalar_op op) {
    switch (scalar_table[op].form) {
    case SCALAR_BINARY:
    case SCALAR_COMPARE:
    case SCALAR_MASK: return 2;
    case SCALAR_TERNARY:
    case SCALAR_SELECT: return 3;
    case SCALAR_RANDOM: return 4;
    default: return 1;
    }
}

tn_dtype scalar_input_dtype(scalar_op op, tn_dtype dtype, int input) {
    switch (scalar_table[op].form) {
    case SCALAR_SELECT: return input == 0 ? TN_BOOL : dtype;
    case SCALAR_MASK: return input == 0 ? TN_INT64 : dtype;
    case SCALAR_RANDOM: return input < 2 ? TN_INT64 : dtype;
    default: return dtype;
    }
}

tn_dtype scalar_result_dtype(scalar_op op, tn_dtype dtype) {
    const scalar_form form = scalar_table[op].form;
    if (form == SCALAR_TEST || form == SCALAR_COMPARE) return TN_BOOL;
    if (form == SCALAR_PART && dtype == TN_COMPLEX64) return TN_FLOAT32;
    if (form == SCALAR_PART && dtype == TN_COMPLEX128) return TN_FLOAT64;
    return dtype;
}
