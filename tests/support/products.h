/* A reference for the matrix products' tests. It works on whole numbers modulo 2^64, which is exact
 * for integers of any size, and for floats from TEST_SMALL. */
#ifndef TESTS_SUPPORT_PRODUCTS_H
#define TESTS_SUPPORT_PRODUCTS_H

#include "support/support.h"

typedef struct {
    uint64_t re, im;
} test_whole;

static inline test_spread test_exact_spread(tn_dtype dtype) {
    return tn_isdtype(dtype, TN_KIND_INTEGRAL) ? TEST_FINITE : TEST_SMALL;
}

static inline test_whole test_whole_of(test_value x) {
    return (test_whole){test_bits((test_value){x.re, 0}), (uint64_t)(int64_t)x.im};
}

static inline test_whole *test_read_wholes(const tn_array *x) {
    const test_value *values = test_read(x);
    const int64_t size = tn_size(x);
    test_whole *wholes = test_allocate(size, sizeof *wholes);
    for (int64_t i = 0; i < size; i++) wholes[i] = test_whole_of(values[i]);
    return wholes;
}

static inline test_whole test_multiply_add(test_whole a, test_whole b, test_whole sum) {
    return (test_whole){sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

/* An exact sum as the dtype holds it: wrapped, or rounded once. */
static inline test_value test_value_of(test_whole sum, tn_dtype dtype) {
    if (dtype == TN_BOOL) return (test_value){sum.re != 0, 0};
    if (tn_isdtype(dtype, TN_KIND_INTEGRAL)) return test_wrap(sum.re, dtype);
    return test_round((test_value){(long double)(int64_t)sum.re, (long double)(int64_t)sum.im},
                      dtype);
}

#endif
