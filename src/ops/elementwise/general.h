/* The general way of an element-wise operation, for any operands. */
#ifndef TENON_OPS_ELEMENTWISE_GENERAL_H
#define TENON_OPS_ELEMENTWISE_GENERAL_H

#include "ops/common/result.h"
#include "scalar/table.h"

/* b is ignored by an operation of one input. out may be NULL; see ops/common/result.h. */
tn_array *ops_elementwise(scalar_op op, tn_array *out, const tn_array *a, const tn_array *b);

#endif
