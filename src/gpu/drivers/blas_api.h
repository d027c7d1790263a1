/* The little of cuBLAS and CLBlast that Tenon calls, declared here so that building needs neither.
 * A test compares all of it with the libraries' own headers. */
#ifndef TENON_GPU_DRIVERS_BLAS_API_H
#define TENON_GPU_DRIVERS_BLAS_API_H

#include <stddef.h>

/* Each constant is the library's, with GPU_ in front. */
enum {
    GPU_CUBLAS_STATUS_SUCCESS = 0,
    GPU_CUBLAS_STATUS_ALLOC_FAILED = 3,
    GPU_CUBLAS_OP_N = 0,
    GPU_CUBLAS_OP_T = 1,
    GPU_CUBLAS_OP_C = 2,
    GPU_CUDA_R_32F = 0,
    GPU_CUDA_R_64F = 1,
    GPU_CUDA_R_16F = 2,
    GPU_CUDA_C_32F = 4,
    GPU_CUDA_C_64F = 5,
    GPU_CUDA_R_16BF = 14,
    GPU_CUBLAS_COMPUTE_32F = 68,
    GPU_CUBLAS_COMPUTE_64F = 70,
    GPU_CUBLAS_GEMM_DEFAULT = -1,
    GPU_CUBLAS_DEFAULT_MATH = 0,
    GPU_CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
};

/* Each member is the library's function of that name. Handles are `void *` and enums `int`. */
typedef struct {
    int (*cublasCreate_v2)(void **handle);
    int (*cublasDestroy_v2)(void *handle);
    int (*cublasSetStream_v2)(void *handle, void *stream);
    int (*cublasSetMathMode)(void *handle, int mode);
    const char *(*cublasGetStatusString)(int status);
    int (*cublasGemmEx)(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                        const void *a, int a_type, int lda, const void *b, int b_type, int ldb,
                        const void *beta, void *c, int c_type, int ldc, int compute_type,
                        int algorithm);
    int (*cublasGemmStridedBatchedEx)(void *handle, int op_a, int op_b, int m, int n, int k,
                                      const void *alpha, const void *a, int a_type, int lda,
                                      long long a_stride, const void *b, int b_type, int ldb,
                                      long long b_stride, const void *beta, void *c, int c_type,
                                      int ldc, long long c_stride, int count, int compute_type,
                                      int algorithm);
} gpu_cublas_api;

enum {
    GPU_CLBlastSuccess = 0,
    GPU_CLBlastTempBufferAllocFailure = -4,
    GPU_CLBlastOpenCLOutOfHostMemory = -6,
    GPU_CLBlastLayoutColMajor = 102,
    GPU_CLBlastTransposeNo = 111,
    GPU_CLBlastTransposeYes = 112,
    GPU_CLBlastTransposeConjugate = 113
};

/* cl_float2 and cl_double2. */
typedef struct {
    _Alignas(8) float parts[2];
} gpu_clblast_float2;
typedef struct {
    _Alignas(16) double parts[2];
} gpu_clblast_double2;

#define GPU_CLBLAST_GEMM(name, scalar)                                                             \
    int (*name)(int layout, int op_a, int op_b, size_t m, size_t n, size_t k, scalar alpha,        \
                void *a, size_t a_offset, size_t lda, size_t a_stride, void *b, size_t b_offset,   \
                size_t ldb, size_t b_stride, scalar beta, void *c, size_t c_offset, size_t ldc,    \
                size_t c_stride, size_t count, void **queue, void **event)

typedef struct {
    GPU_CLBLAST_GEMM(CLBlastSgemmStridedBatched, float);
    GPU_CLBLAST_GEMM(CLBlastDgemmStridedBatched, double);
    GPU_CLBLAST_GEMM(CLBlastCgemmStridedBatched, gpu_clblast_float2);
    GPU_CLBLAST_GEMM(CLBlastZgemmStridedBatched, gpu_clblast_double2);
    int (*CLBlastClearCache)(void);
} gpu_clblast_api;

#endif
