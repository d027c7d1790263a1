/* The dtypes of an element-wise operation, from its operands' alone. Nothing here reads an array,
 * runs a plan or records a failure. */
#ifndef TENON_OPS_ELEMENTWISE_DTYPES_H
#define TENON_OPS_ELEMENTWISE_DTYPES_H

#include "ops/common/check.h"
#include "scalar/table.h"

typedef enum {
    OPS_UNDEFINED,   /* the operation does not take these dtypes */
    OPS_ONE_MAP,     /* of `op`, computed in `computed` */
    OPS_NEXT_HALF,   /* nextafter on the bits of 16-bit floats */
    OPS_ACROSS_SIGNS /* a comparison of a signed integer with a uint64 */
} ops_method;

typedef struct {
    ops_method method;
    scalar_op op; /* SCALAR_OP_COPY where the operation changes nothing */
    tn_dtype promoted, computed, result;
} ops_dtypes;

/* For a public row of ops.def, on a device. */
ops_dtypes ops_find_dtypes(scalar_op op, const ops_operands *operands, const tn_device *device);

#endif
