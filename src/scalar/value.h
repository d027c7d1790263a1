/* One element of any dtype on the host, and casts of single elements. */
#ifndef TENON_SCALAR_VALUE_H
#define TENON_SCALAR_VALUE_H

#include "tenon.h"

/* An element starts at the union's first byte, whatever its dtype. */
typedef union {
    unsigned char bytes[16];
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    float c64[2];
    double c128[2];
} scalar_value;

/* Casts one element exactly as a map does. Complex to real takes the real part. */
void scalar_convert(void *to, tn_dtype to_dtype, const void *from, tn_dtype from_dtype);

#endif
