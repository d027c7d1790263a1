/* Matrix products through cuBLAS, in full precision: no TF32, and 16-bit floats summed in float32
 * to the end. */
#include "core/dtype.h"
#include "core/error.h"
#include "gpu/drivers/blas_api.h"
#include "gpu/drivers/declare.h"
#include "gpu/drivers/nvrtc.h"
#include "gpu/plans/gemm.h"
#include "gpu/plans/plans.h"
#include "os/libraries.h"
#include "os/threads.h"

#include <limits.h>

GPU_CUBLAS_TYPES(GPU_DECLARE_TYPE)
GPU_CUBLAS_CONSTANTS(GPU_DECLARE_CONSTANT)

typedef struct {
    GPU_CUBLAS_FUNCTIONS(GPU_DECLARE_POINTER)
} api;

static api cublas;
static char detail[GPU_DETAIL_BYTES];
static bool found;

static void load(void) {
    enum { NEWEST_MAJOR = 13, OLDEST_MAJOR = 11 };
    static const char *const files[] = {OS_CUBLAS_FILES, NULL};
    static const core_symbol symbols[] = {GPU_CUBLAS_FUNCTIONS(GPU_DECLARE_SYMBOL)};
    /* One that is too new for the driver or a device would load, and then fail every product. */
    const int64_t major = core_max(core_min(gpu_nvrtc_newest_major(), NEWEST_MAJOR), OLDEST_MAJOR);
    const core_library library = {.key = "cublas",
                                  .files = files + (NEWEST_MAJOR - major),
                                  .package = "cublas",
                                  .symbols = symbols,
                                  .symbol_count = CORE_COUNT(symbols)};
    found = core_library_load(&library, &cublas, detail) != NULL;
}

core_component gpu_cublas_component(void) {
    static os_once once = OS_ONCE_INIT;
    os_run_once(&once, load);
    return (core_component){"cuBLAS", found, detail};
}

static bool takes(const tn_device *device, const gpu_blas_call *call) {
    enum { FIRST_WITH_FLOAT16 = 53, FIRST_WITH_BFLOAT16 = 80 };
    const int architecture = gpu_limits_of(device)->architecture;
    /* Some of its kernels index with 32 bits. */
    if (gpu_blas_span(call, &call->a, call->m, call->k) > INT_MAX ||
        gpu_blas_span(call, &call->b, call->k, call->n) > INT_MAX ||
        gpu_blas_span(call, &call->out, call->m, call->n) > INT_MAX) {
        return false;
    }
    if (call->dtype == TN_FLOAT16) return architecture >= FIRST_WITH_FLOAT16;
    if (call->dtype == TN_BFLOAT16) return architecture >= FIRST_WITH_BFLOAT16;
    return core_is_floating(call->dtype);
}

static gpu_blas_outcome outcome_of(const char *function, cublasStatus_t result) {
    gpu_blas_outcome outcome = {TN_ERROR_DEVICE, function, (int)result};
    switch (result) {
    case CUBLAS_STATUS_SUCCESS: outcome.status = TN_OK; break;
    /* The first is how cublasCreate often tells of a full device. */
    case CUBLAS_STATUS_NOT_INITIALIZED:
    case CUBLAS_STATUS_ALLOC_FAILED: outcome.status = TN_ERROR_MEMORY; break;
    case CUBLAS_STATUS_ARCH_MISMATCH:
    case CUBLAS_STATUS_NOT_SUPPORTED: outcome.status = TN_ERROR_UNSUPPORTED; break;
    default: break;
    }
    return outcome;
}

static tn_status report(const tn_device *device, gpu_blas_outcome outcome) {
    const bool memory = outcome.code == CUBLAS_STATUS_ALLOC_FAILED;
    return core_fail(memory ? TN_ERROR_MEMORY : TN_ERROR_DEVICE,
                     "%s: %s failed: %s (TENON_GEMM=builtin does without cuBLAS)", device->name,
                     outcome.function, cublas.cublasGetStatusString((cublasStatus_t)outcome.code));
}

static void destroy(void *handle) { cublas.cublasDestroy_v2(handle); }

static gpu_blas_outcome open_handle(gpu_native *native) {
    const int mode = CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    cublasHandle_t handle = NULL;
    gpu_blas_outcome outcome = outcome_of("cublasCreate", cublas.cublasCreate_v2(&handle));
    if (outcome.status) return outcome;
    outcome = outcome_of("cublasSetStream", cublas.cublasSetStream_v2(handle, native->queue));
    if (!outcome.status)
        outcome = outcome_of("cublasSetMathMode", cublas.cublasSetMathMode(handle, mode));
    if (outcome.status) {
        destroy(handle);
    } else {
        native->state = handle;
        native->destroy = destroy;
    }
    return outcome;
}

static gpu_blas_outcome run(tn_device *device, gpu_native *native, const gpu_blas_call *call) {
    static const int types[CORE_DTYPE_COUNT] = {
        [TN_FLOAT16] = CUDA_R_16F, [TN_BFLOAT16] = CUDA_R_16BF, [TN_FLOAT32] = CUDA_R_32F,
        [TN_FLOAT64] = CUDA_R_64F, [TN_COMPLEX64] = CUDA_C_32F, [TN_COMPLEX128] = CUDA_C_64F};
    static const int operations[] = {
        [TN_AS_IS] = CUBLAS_OP_N, [TN_TRANSPOSED] = CUBLAS_OP_T, [TN_ADJOINT] = CUBLAS_OP_C};
    (void)device;
    const gpu_blas_matrix *a = &call->a, *b = &call->b, *out = &call->out;
    const int type = types[call->dtype], m = (int)call->m, n = (int)call->n, k = (int)call->k;
    const int op_a = operations[a->operand], op_b = operations[b->operand];
    const int compute =
        core_real_dtype(call->dtype) == TN_FLOAT64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    /* cuBLAS reads the factors as types that are aligned to their size. */
    _Alignas(16) const scalar_value alpha = call->alpha, beta = call->beta;
    if (call->count == 1)
        return outcome_of("cublasGemmEx",
                          cublas.cublasGemmEx(native->state, op_a, op_b, m, n, k, &alpha, a->data,
                                              type, (int)a->leading, b->data, type, (int)b->leading,
                                              &beta, out->data, type, (int)out->leading, compute,
                                              CUBLAS_GEMM_DEFAULT));
    return outcome_of("cublasGemmStridedBatchedEx",
                      cublas.cublasGemmStridedBatchedEx(
                          native->state, op_a, op_b, m, n, k, &alpha, a->data, type,
                          (int)a->leading, a->next, b->data, type, (int)b->leading, b->next, &beta,
                          out->data, type, (int)out->leading, out->next, (int)call->count, compute,
                          CUBLAS_GEMM_DEFAULT));
}

const gpu_blas gpu_cublas = {gpu_cublas_component, takes, open_handle, run, report};
