/* Arithmetic on test values, and inputs, for the tests of reductions and scans. */
#ifndef TESTS_FOLDS_H
#define TESTS_FOLDS_H

#include "support/support.h"

/* Integers wrap in dtype. Floats keep the test value's precision. */
static inline test_value add_values(test_value a, test_value b, tn_dtype dtype) {
    if (dtype < TN_FLOAT16) return test_wrap(test_bits(a) + test_bits(b), dtype);
    return (test_value){a.re + b.re, a.im + b.im};
}

static inline test_value multiply_values(test_value a, test_value b, tn_dtype dtype) {
    if (dtype < TN_FLOAT16) return test_wrap(test_bits(a) * test_bits(b), dtype);
    return (test_value){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* The dtype of a sum or product, by the standard. */
static inline tn_dtype total_dtype(tn_dtype dtype) {
    if (dtype >= TN_FLOAT16) return dtype;
    return tn_isdtype(dtype, TN_KIND_UNSIGNED_INTEGER) ? TN_UINT64 : TN_INT64;
}

/* Factors whose products are exact and not zero in any order: odd integers, or powers of -1 or i.
 */
static inline tn_array *random_factors(int ndim, const int64_t *shape, tn_dtype dtype,
                                       test_layout layout) {
    int64_t size = 1;
    for (int axis = 0; axis < ndim; axis++) size *= shape[axis];
    test_value *values = test_allocate(size, sizeof *values);
    for (int64_t i = 0; i < size; i++) {
        const uint64_t bits = test_random_bits();
        const int sign = bits & 2 ? 1 : -1;
        values[i] = dtype == TN_BOOL                    ? (test_value){1, 0}
                    : dtype < TN_FLOAT16                ? test_wrap(bits | 1, dtype)
                    : dtype >= TN_COMPLEX64 && bits & 4 ? (test_value){0, sign}
                                                        : (test_value){sign, 0};
    }
    return test_array(values, ndim, shape, dtype, layout);
}

/* One value in every element, without the memory for them. */
static inline tn_array *repeated(double value, tn_dtype dtype, int ndim, const int64_t *shape) {
    return keep(tn_broadcast_to(test_vector(dtype, value), ndim, shape));
}

#endif
