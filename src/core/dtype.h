/* Facts about dtypes, and the rules by which they combine. All arguments are valid dtypes. */
#ifndef TENON_CORE_DTYPE_H
#define TENON_CORE_DTYPE_H

#include "core/base.h"

enum { CORE_DTYPE_COUNT = TN_COMPLEX128 + 1, CORE_MAX_ITEM_SIZE = 16 };

typedef struct {
    const char *name;
    uint8_t size, alignment, kind;
} core_dtype_row;

extern CORE_HIDDEN const core_dtype_row core_dtypes[CORE_DTYPE_COUNT];

static inline bool core_dtype_valid(tn_dtype dtype) {
    return dtype >= TN_BOOL && dtype <= TN_COMPLEX128;
}
static inline int64_t core_item_size(tn_dtype dtype) { return core_dtypes[dtype].size; }
static inline const char *core_dtype_name(tn_dtype dtype) { return core_dtypes[dtype].name; }
static inline bool core_is(tn_dtype dtype, tn_kind kinds) {
    return (core_dtypes[dtype].kind & kinds) != 0;
}
static inline bool core_is_complex(tn_dtype dtype) { return dtype >= TN_COMPLEX64; }
/* Real or complex. */
static inline bool core_is_floating(tn_dtype dtype) { return dtype >= TN_FLOAT16; }
static inline bool core_is_half(tn_dtype dtype) {
    return dtype == TN_FLOAT16 || dtype == TN_BFLOAT16;
}
/* The 16-bit floats are storage, computed in float32. */
static inline tn_dtype core_compute_dtype(tn_dtype dtype) {
    return core_is_half(dtype) ? TN_FLOAT32 : dtype;
}
/* The dtype of a complex dtype's parts; any other dtype itself. */
static inline tn_dtype core_real_dtype(tn_dtype dtype) {
    if (dtype == TN_COMPLEX64) return TN_FLOAT32;
    return dtype == TN_COMPLEX128 ? TN_FLOAT64 : dtype;
}

/* The complex dtype with the precision of float32, float64 or a complex dtype. */
static inline tn_dtype core_complex_dtype(tn_dtype dtype) {
    return core_real_dtype(dtype) == TN_FLOAT32 ? TN_COMPLEX64 : TN_COMPLEX128;
}

/* Fails unless dtype, which may be any number, is a dtype. */
tn_status core_check_dtype(const char *function, tn_dtype dtype);
tn_dtype core_promote(tn_dtype a, tn_dtype b);
/* Of the dtypes whose bits are set, in a way that does not depend on their order. */
tn_dtype core_promote_all(uint32_t dtypes);
/* The dtype of an array of `strong` combined with a weak scalar of `weak`. */
tn_dtype core_promote_weak(tn_dtype strong, tn_dtype weak);
/* NumPy's same_kind rule. */
bool core_same_kind(tn_dtype from, tn_dtype to);

#endif
