/* The stand-in cuBLAS: checks each call, and queues the product as plain loops. Like the real one,
 * it rounds a matrix of a batch otherwise than the same matrix alone. */
#include "cublas_standin.h"

#include "scalar/scalar.h"

#include <complex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : refuse(#condition))

struct cublasContext {
    CUcontext context;
    CUstream stream;
    cublasMath_t mode;
    bool has_stream;
};

typedef struct {
    const void *data;
    cublasOperation_t op;
    long long leading, stride;
} matrix;

typedef struct {
    cudaDataType type;
    int m, n, k, count;
    double complex alpha, beta;
    matrix a, b, c;
} product;

static atomic_long products, handles;
static atomic_uint next_status, product_status;
static atomic_long failing_product = -1;

static _Noreturn void refuse(const char *condition) {
    fprintf(stderr, "stand-in cuBLAS: a call breaks the rule %s\n", condition);
    abort();
}

long cublas_standin_products(void) { return products; }
long cublas_standin_handles(void) { return handles; }
void cublas_standin_fail_next(cublasStatus_t status) { next_status = status; }

void cublas_standin_fail_product(long after, cublasStatus_t status) {
    failing_product = products + after;
    product_status = status;
}

static CUcontext current_context(void) {
    CUcontext context = NULL;
    REQUIRE(cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != NULL);
    return context;
}

static cublasStatus_t enter(cublasHandle_t handle) {
    REQUIRE(handle->context == current_context());
    return atomic_exchange(&next_status, CUBLAS_STATUS_SUCCESS);
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    struct cublasContext fresh = {.context = current_context()};
    const cublasStatus_t status = enter(&fresh);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    CUdeviceptr workspace = 0;
    if (cuMemAlloc_v2(&workspace, 4 << 20)) return CUBLAS_STATUS_NOT_INITIALIZED;
    cuMemFree_v2(workspace);
    *handle = malloc(sizeof fresh);
    REQUIRE(*handle != NULL);
    **handle = fresh;
    handles++;
    return status;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    REQUIRE(handle->context == current_context());
    free(handle);
    handles--;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    handle->has_stream = true;
    return enter(handle);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    handle->mode = mode;
    return enter(handle);
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return status == CUBLAS_STATUS_ALLOC_FAILED ? "the stand-in has no memory"
                                                : "the stand-in failed";
}

static size_t size_of(cudaDataType type) {
    switch (type) {
    case CUDA_R_16F:
    case CUDA_R_16BF: return 2;
    case CUDA_R_32F: return 4;
    case CUDA_R_64F:
    case CUDA_C_32F: return 8;
    default: REQUIRE(type == CUDA_C_64F); return 16;
    }
}

static double complex load(cudaDataType type, const void *data, long long at) {
    switch (type) {
    case CUDA_R_16F: return scalar_widen_f16(((const scalar_f16 *)data)[at]);
    case CUDA_R_16BF: return scalar_widen_bf16(((const scalar_bf16 *)data)[at]);
    case CUDA_R_32F: return ((const float *)data)[at];
    case CUDA_R_64F: return ((const double *)data)[at];
    case CUDA_C_32F: return ((const float complex *)data)[at];
    default: return ((const double complex *)data)[at];
    }
}

static void store(cudaDataType type, void *data, long long at, double complex value) {
    switch (type) {
    case CUDA_R_16F: ((scalar_f16 *)data)[at] = scalar_from_f64_f16(creal(value)); break;
    case CUDA_R_16BF: ((scalar_bf16 *)data)[at] = scalar_from_f64_bf16(creal(value)); break;
    case CUDA_R_32F: ((float *)data)[at] = (float)creal(value); break;
    case CUDA_R_64F: ((double *)data)[at] = creal(value); break;
    case CUDA_C_32F: ((float complex *)data)[at] = (float complex)value; break;
    default: ((double complex *)data)[at] = value;
    }
}

static double complex entry(const product *p, const matrix *x, int index, int row, int column) {
    const long long at =
        x->op == CUBLAS_OP_N ? row + column * x->leading : column + row * x->leading;
    const double complex value = load(p->type, x->data, index * x->stride + at);
    return x->op == CUBLAS_OP_C ? conj(value) : value;
}

static double complex times(const product *p, double complex a, double complex b) {
    return p->type == CUDA_C_32F || p->type == CUDA_C_64F ? a * b : creal(a) * creal(b);
}

static void multiply(void *data) {
    const product *p = data;
    for (int index = 0; index < p->count; index++) {
        for (int at = 0; at < p->m * p->n; at++) {
            const int i = at % p->m, j = at / p->m;
            double complex sum = 0;
            for (int q = 0; q < p->k; q++) {
                sum += times(p, entry(p, &p->a, index, i, q), entry(p, &p->b, index, q, j));
                if (p->count > 1 && p->type == CUDA_R_32F) sum = (float)creal(sum);
            }
            sum = times(p, p->alpha, sum);
            if (p->beta != 0) sum += times(p, p->beta, entry(p, &p->c, index, i, j));
            store(p->type, (void *)p->c.data, index * p->c.stride + i + j * p->c.leading, sum);
        }
    }
}

static void check_matrix(const product *p, const matrix *x, long long rows, long long columns) {
    const long long length = x->op == CUBLAS_OP_N ? rows : columns, lines = rows + columns - length;
    const CUdeviceptr first = (uintptr_t)x->data;
    REQUIRE(x->op <= CUBLAS_OP_C && x->leading >= length && x->stride >= 0);
    REQUIRE(first % size_of(p->type) == 0);
    CUdeviceptr start = 0;
    size_t bytes = 0;
    REQUIRE(!cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, first));
    REQUIRE(!cuPointerGetAttribute(&bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, first));
    const long long span = (p->count - 1) * x->stride + (lines - 1) * x->leading + length;
    REQUIRE(span <= INT32_MAX);
    REQUIRE(first + (size_t)span * size_of(p->type) <= start + bytes);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a,
                                          cublasOperation_t op_b, int m, int n, int k,
                                          const void *alpha, const void *a, cudaDataType a_type,
                                          int lda, long long a_stride, const void *b,
                                          cudaDataType b_type, int ldb, long long b_stride,
                                          const void *beta, void *c, cudaDataType type, int ldc,
                                          long long c_stride, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    const cublasStatus_t status = enter(handle);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    if (products == failing_product) {
        failing_product = -1;
        return product_status;
    }
    const cudaDataType factor_type = size_of(type) == 2 ? CUDA_R_32F : type;
    const bool wide = type == CUDA_R_64F || type == CUDA_C_64F;
    REQUIRE(handle->has_stream);
    REQUIRE(handle->mode == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    REQUIRE(compute == (wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F));
    REQUIRE(algorithm == CUBLAS_GEMM_DEFAULT && a_type == type && b_type == type);
    REQUIRE(m > 0 && n > 0 && k > 0 && count > 0 && (count == 1 || c_stride > 0));
    REQUIRE(((uintptr_t)alpha | (uintptr_t)beta) % size_of(factor_type) == 0);
    const product p = {type,
                       m,
                       n,
                       k,
                       count,
                       load(factor_type, alpha, 0),
                       load(factor_type, beta, 0),
                       {a, op_a, lda, a_stride},
                       {b, op_b, ldb, b_stride},
                       {c, CUBLAS_OP_N, ldc, c_stride}};
    check_matrix(&p, &p.a, m, k);
    check_matrix(&p, &p.b, k, n);
    check_matrix(&p, &p.c, m, n);
    if (standin_enqueue(handle->stream, multiply, &p, sizeof p))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    products++;
    return status;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int m, int n, int k, const void *alpha, const void *a,
                            cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                            int ldb, const void *beta, void *c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b,
                                      b_type, ldb, 0, beta, c, c_type, ldc, 0, 1, compute,
                                      algorithm);
}
