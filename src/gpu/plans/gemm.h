/* The ways in which a GPU computes a matrix product: Tenon's own kernels, or a BLAS library. */
#ifndef TENON_GPU_PLANS_GEMM_H
#define TENON_GPU_PLANS_GEMM_H

#include "gpu/runtime/launch.h"
#include "gpu/runtime/library.h"
#include "plan/plan.h"

/* Takes every plan, and is fastest when out's rows are its closest elements. */
tn_status gpu_gemm_builtin(tn_device *device, const plan_gemm *plan);

/* For a source that builds on kernels/gemm/gemm.h: its `specialize`, and its kernel for a SHAPE. */
void gpu_gemm_specialize(gpu_text *text, uint64_t key, const gpu_limits *limits);
const gpu_kernel *gpu_gemm_kernel(tn_device *device, const gpu_source *source, tn_dtype dtype,
                                  int64_t shape, int64_t group_size);

/* A column-major matrix, or its transpose or adjoint. */
typedef struct {
    char *data;
    tn_operand operand;
    int64_t leading, next; /* in elements, from column to column and from matrix to matrix */
} gpu_blas_matrix;

/* `count` times out = alpha a b + beta out. Extents, `leading` and `count` fit an int, `next` is
 * not negative, and addresses are multiples of the element size. */
typedef struct {
    tn_dtype dtype;
    int64_t m, n, k, count;
    scalar_value alpha, beta;
    gpu_blas_matrix a, b, out;
} gpu_blas_call;

/* In elements, from the first of the operand's `count` matrices of rows x columns past the last. */
static inline double gpu_blas_span(const gpu_blas_call *call, const gpu_blas_matrix *x,
                                   int64_t rows, int64_t columns) {
    const int64_t lines = x->operand == TN_AS_IS ? columns : rows, length = rows + columns - lines;
    return (double)x->next * (double)(call->count - 1) + (double)x->leading * (double)(lines - 1) +
           (double)length;
}

/* How a library's function ended. With TN_ERROR_MEMORY, and with TN_ERROR_UNSUPPORTED for a product
 * that it cannot do, it has written nothing. */
typedef struct {
    tn_status status;
    const char *function;
    int code; /* the library's own */
} gpu_blas_outcome;

typedef struct {
    /* Looks for the library, once. */
    core_component (*component)(void);
    /* Whether it has the dtype and can index the operands. */
    bool (*takes)(const tn_device *device, const gpu_blas_call *call);
    /* These two run between gpu_enter and gpu_leave, and record nothing. `open` sets native->state.
     */
    gpu_blas_outcome (*open)(gpu_native *native);
    gpu_blas_outcome (*run)(tn_device *device, gpu_native *native, const gpu_blas_call *call);
    /* Records a failure. */
    tn_status (*report)(const tn_device *device, gpu_blas_outcome outcome);
} gpu_blas;

extern CORE_HIDDEN const gpu_blas gpu_cublas, gpu_clblast;

#endif
