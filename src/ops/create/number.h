/* A bound, a step or a fill value, read without rounding it. */
#ifndef TENON_OPS_CREATE_NUMBER_H
#define TENON_OPS_CREATE_NUMBER_H

#include "ops/common/check.h"

/* Holds any int64 or uint64, and their sums and differences. */
__extension__ typedef __int128 ops_wide_integer;

typedef struct {
    bool integral; /* it came as an integer or a bool */
    bool whole;    /* `integer` is its value: it is integral, or a whole float up to 2^64 in size */
    ops_wide_integer integer;
    double real; /* the nearest double */
} ops_number;

/* Checks that x is one real number, and reads it. */
tn_status ops_read_number(const char *function, const char *argument, ops_number *number,
                          const tn_array *x);
/* Whether an integer dtype, or bool, has a value. */
bool ops_dtype_holds(tn_dtype dtype, ops_wide_integer value);

/* An integer in decimal, for a message. printf has no type that holds one on every system. */
typedef struct {
    char text[41];
} ops_digits;
ops_digits ops_digits_of(ops_wide_integer value);

#endif
