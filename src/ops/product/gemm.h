/* Matrix products for linear algebra. */
#ifndef TENON_OPS_PRODUCT_GEMM_H
#define TENON_OPS_PRODUCT_GEMM_H

#include "tenon.h"

/* op_a(a) b, in which a matrix has the same bits alone and in any batch. */
tn_array *ops_multiply_each(const char *function, const tn_array *a, tn_operand op_a,
                            const tn_array *b);

#endif
