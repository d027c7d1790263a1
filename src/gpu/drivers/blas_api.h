/* What Tenon uses of cuBLAS and CLBlast, under the names that the libraries export. */
#ifndef TENON_GPU_DRIVERS_BLAS_API_H
#define TENON_GPU_DRIVERS_BLAS_API_H

typedef struct {
    _Alignas(8) float parts[2];
} gpu_float2;

typedef struct {
    _Alignas(16) double parts[2];
} gpu_double2;

/* clang-format off */
#define GPU_CUBLAS_TYPES(X) \
    X(cublasStatus_t, unsigned) \
    X(cublasOperation_t, unsigned) \
    X(cublasMath_t, unsigned) \
    X(cublasComputeType_t, unsigned) \
    X(cublasGemmAlgo_t, int) \
    X(cudaDataType, unsigned) \
    X(cublasHandle_t, struct cublasContext *) \
    X(cudaStream_t, struct CUstream_st *)

#define GPU_CUBLAS_CONSTANTS(X) \
    X(CUBLAS_STATUS_SUCCESS, 0) \
    X(CUBLAS_STATUS_NOT_INITIALIZED, 1) \
    X(CUBLAS_STATUS_ALLOC_FAILED, 3) \
    X(CUBLAS_STATUS_ARCH_MISMATCH, 8) \
    X(CUBLAS_STATUS_NOT_SUPPORTED, 15) \
    X(CUBLAS_OP_N, 0) \
    X(CUBLAS_OP_T, 1) \
    X(CUBLAS_OP_C, 2) \
    X(CUDA_R_32F, 0) \
    X(CUDA_R_64F, 1) \
    X(CUDA_R_16F, 2) \
    X(CUDA_C_32F, 4) \
    X(CUDA_C_64F, 5) \
    X(CUDA_R_16BF, 14) \
    X(CUBLAS_COMPUTE_32F, 68) \
    X(CUBLAS_COMPUTE_64F, 70) \
    X(CUBLAS_GEMM_DEFAULT, -1) \
    X(CUBLAS_DEFAULT_MATH, 0) \
    X(CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, 16)

#define GPU_CUBLAS_FUNCTIONS(X) \
    X(cublasStatus_t, cublasCreate_v2, (cublasHandle_t *)) \
    X(cublasStatus_t, cublasDestroy_v2, (cublasHandle_t)) \
    X(cublasStatus_t, cublasSetStream_v2, (cublasHandle_t, cudaStream_t)) \
    X(cublasStatus_t, cublasSetMathMode, (cublasHandle_t, cublasMath_t)) \
    X(const char *, cublasGetStatusString, (cublasStatus_t)) \
    X(cublasStatus_t, cublasGemmEx, \
      (cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void *, \
       const void *, cudaDataType, int, const void *, cudaDataType, int, const void *, \
       void *, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t)) \
    X(cublasStatus_t, cublasGemmStridedBatchedEx, \
      (cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void *, \
       const void *, cudaDataType, int, long long, const void *, cudaDataType, int, long long, \
       const void *, void *, cudaDataType, int, long long, int, cublasComputeType_t, \
       cublasGemmAlgo_t))

#define GPU_CLBLAST_TYPES(X) \
    X(CLBlastStatusCode, int) \
    X(CLBlastLayout, unsigned) \
    X(CLBlastTranspose, unsigned) \
    X(cl_mem, struct _cl_mem *) \
    X(cl_command_queue, struct _cl_command_queue *) \
    X(cl_event, struct _cl_event *)

/* These stand for unions, so only their sizes and alignments are the same. */
#define GPU_CLBLAST_VECTORS(X) \
    X(cl_float2, gpu_float2) \
    X(cl_double2, gpu_double2)

#define GPU_CLBLAST_CONSTANTS(X) \
    X(CLBlastSuccess, 0) \
    X(CLBlastTempBufferAllocFailure, -4) \
    X(CLBlastOpenCLOutOfHostMemory, -6) \
    X(CLBlastInvalidLocalThreadsTotal, -54) \
    X(CLBlastInvalidLocalThreadsDim, -55) \
    X(CLBlastInvalidLocalMemUsage, -2046) \
    X(CLBlastNoDoublePrecision, -2044) \
    X(CLBlastLayoutColMajor, 102) \
    X(CLBlastTransposeNo, 111) \
    X(CLBlastTransposeYes, 112) \
    X(CLBlastTransposeConjugate, 113)

#define GPU_CLBLAST_GEMM(X, name, scalar) \
    X(CLBlastStatusCode, name, \
      (CLBlastLayout, CLBlastTranspose, CLBlastTranspose, size_t, size_t, size_t, scalar, \
       cl_mem, size_t, size_t, size_t, cl_mem, size_t, size_t, size_t, scalar, \
       cl_mem, size_t, size_t, size_t, size_t, cl_command_queue *, cl_event *))

#define GPU_CLBLAST_FUNCTIONS(X) \
    GPU_CLBLAST_GEMM(X, CLBlastSgemmStridedBatched, float) \
    GPU_CLBLAST_GEMM(X, CLBlastDgemmStridedBatched, double) \
    GPU_CLBLAST_GEMM(X, CLBlastCgemmStridedBatched, cl_float2) \
    GPU_CLBLAST_GEMM(X, CLBlastZgemmStridedBatched, cl_double2) \
    X(CLBlastStatusCode, CLBlastClearCache, (void))
/* clang-format on */

#endif
