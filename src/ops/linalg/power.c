/* Powers of matrices, by repeated squaring. */
#include "ops/linalg/solve.h"
#include "ops/linalg/steps.h"
#include "ops/product/gemm.h"

/* x to a power of 2 or more, or NULL. */
static tn_array *multiply_out(const tn_array *x, uint64_t exponent) {
    tn_array *power = tn_retain(x);
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0 && power; bit--) {
        tn_array *square = ops_multiply_each("matrix_power", power, TN_AS_IS, power);
        tn_release(power);
        power = square;
        if (!(exponent >> bit & 1)) continue;
        power = ops_multiply_each("matrix_power", square, TN_AS_IS, x);
        tn_release(square);
    }
    return power;
}

tn_array *tn_linalg_matrix_power(const tn_array *x, int64_t n, tn_linalg_errors errors) {
    ops_linalg job;
    tn_array *result = NULL;
    if (ops_linalg_begin(&job, "matrix_power", x, OPS_SQUARE, errors)) return NULL;
    if (n >= 0) job.dtype = core_compute_dtype(x->dtype);
    const uint64_t exponent = n < 0 ? 0 - (uint64_t)n : (uint64_t)n;
    const int64_t order = core_shape(x)[x->ndim - 1];
    if (n == 0) {
        ops_step_identity(&job, ops_linalg_new(&job, &result, x->dtype, 2, order, order));
    } else if (n == 1) {
        ops_step_copy(&job, ops_linalg_new(&job, &result, x->dtype, 2, order, order),
                      ops_block_of(x, 2));
    } else if (n == -1) {
        ops_linalg_invert(&job, &result, x);
    } else {
        const ops_block base =
            n < 0 ? ops_linalg_invert(&job, NULL, x) : ops_linalg_operand(&job, x);
        if (!job.status) ops_linalg_give(&job, &result, multiply_out(base.array, exponent));
    }
    return ops_linalg_end(&job) ? NULL : result;
}
