/* Matrix products through CLBlast. Its 16-bit product sums in 16 bits, and is not used. */
#include "core/dtype.h"
#include "core/error.h"
#include "gpu/drivers/blas_api.h"
#include "gpu/drivers/declare.h"
#include "gpu/plans/gemm.h"
#include "gpu/plans/plans.h"
#include "os/libraries.h"
#include "os/threads.h"

#include <limits.h>

/* CLBlast pads extents to its tiles, of which none is larger than this. It launches a batch along a
 * third axis, where drivers stop at that many groups. */
enum { LARGEST_TILE = 256, MOST_MATRICES = 65535 };

GPU_CLBLAST_TYPES(GPU_DECLARE_TYPE)
GPU_CLBLAST_VECTORS(GPU_DECLARE_TYPE)
GPU_CLBLAST_CONSTANTS(GPU_DECLARE_CONSTANT)

typedef struct {
    GPU_CLBLAST_FUNCTIONS(GPU_DECLARE_POINTER)
} api;

static api clblast;
static char detail[GPU_DETAIL_BYTES];
static bool found;

static void load(void) {
    static const char *const files[] = {OS_CLBLAST_FILES, NULL};
    static const core_symbol symbols[] = {GPU_CLBLAST_FUNCTIONS(GPU_DECLARE_SYMBOL)};
    const core_library library = {
        .key = "clblast", .files = files, .symbols = symbols, .symbol_count = CORE_COUNT(symbols)};
    found = core_library_load(&library, &clblast, detail) != NULL;
}

core_component gpu_clblast_component(void) {
    static os_once once = OS_ONCE_INIT;
    os_run_once(&once, load);
    return (core_component){"CLBlast", found, detail};
}

static size_t offset_of(const tn_device *device, const gpu_blas_call *call,
                        const gpu_blas_matrix *x) {
    return gpu_offset_of(device, x->data) / (size_t)core_item_size(call->dtype);
}

/* Its kernels index with an int, both in the buffer and in their padded copies. */
static bool can_index(const tn_device *device, const gpu_blas_call *call, const gpu_blas_matrix *x,
                      int64_t rows, int64_t columns) {
    const double end = (double)offset_of(device, call, x) + gpu_blas_span(call, x, rows, columns) +
                       (double)x->next + (double)x->leading;
    const double padded = (double)(rows + LARGEST_TILE) * (double)(columns + LARGEST_TILE);
    return end <= INT_MAX && padded * (double)call->count <= INT_MAX;
}

static bool takes(const tn_device *device, const gpu_blas_call *call) {
    return core_is_floating(call->dtype) && !core_is_half(call->dtype) &&
           call->count <= MOST_MATRICES && can_index(device, call, &call->a, call->m, call->k) &&
           can_index(device, call, &call->b, call->k, call->n) &&
           can_index(device, call, &call->out, call->m, call->n);
}

/* CLBlast's cache of programs would keep an adopted context alive for ever. */
static void release_programs(void *state) {
    (void)state;
    clblast.CLBlastClearCache();
}

static gpu_blas_outcome open_library(gpu_native *native) {
    native->state = &clblast;
    native->destroy = release_programs;
    return (gpu_blas_outcome){0};
}

static tn_status status_of(CLBlastStatusCode result) {
    switch (result) {
    case CLBlastSuccess: return TN_OK;
    case CLBlastTempBufferAllocFailure:
    case CLBlastOpenCLOutOfHostMemory: return TN_ERROR_MEMORY;
    /* Its tuning for a device that it does not know can exceed the device. */
    case CLBlastInvalidLocalThreadsTotal:
    case CLBlastInvalidLocalThreadsDim:
    case CLBlastInvalidLocalMemUsage:
    case CLBlastNoDoublePrecision: return TN_ERROR_UNSUPPORTED;
    default: return TN_ERROR_DEVICE;
    }
}

#define MATRIX(x)                                                                                  \
    gpu_native_buffer(device, (x).data), offset_of(device, call, &(x)), (size_t)(x).leading,       \
        (size_t)(x).next
#define GEMM(function, alpha, beta)                                                                \
    clblast.function(CLBlastLayoutColMajor, operations[call->a.operand],                           \
                     operations[call->b.operand], (size_t)call->m, (size_t)call->n,                \
                     (size_t)call->k, alpha, MATRIX(call->a), MATRIX(call->b), beta,               \
                     MATRIX(call->out), (size_t)call->count, &queue, NULL)

static cl_float2 float2_of(scalar_value z) { return (cl_float2){{z.c64[0], z.c64[1]}}; }

static cl_double2 double2_of(scalar_value z) { return (cl_double2){{z.c128[0], z.c128[1]}}; }

static gpu_blas_outcome run(tn_device *device, gpu_native *native, const gpu_blas_call *call) {
    static const int operations[] = {[TN_AS_IS] = CLBlastTransposeNo,
                                     [TN_TRANSPOSED] = CLBlastTransposeYes,
                                     [TN_ADJOINT] = CLBlastTransposeConjugate};
    const scalar_value alpha = call->alpha, beta = call->beta;
    cl_command_queue queue = native->queue;
    CLBlastStatusCode result = CLBlastSuccess;
    switch (call->dtype) {
    case TN_FLOAT32: result = GEMM(CLBlastSgemmStridedBatched, alpha.f32, beta.f32); break;
    case TN_FLOAT64: result = GEMM(CLBlastDgemmStridedBatched, alpha.f64, beta.f64); break;
    case TN_COMPLEX64:
        result = GEMM(CLBlastCgemmStridedBatched, float2_of(alpha), float2_of(beta));
        break;
    default: result = GEMM(CLBlastZgemmStridedBatched, double2_of(alpha), double2_of(beta));
    }
    return (gpu_blas_outcome){status_of(result), "CLBlast", result};
}

static tn_status report(const tn_device *device, gpu_blas_outcome outcome) {
    return core_fail(outcome.status,
                     "%s: %s failed with status %d%s (TENON_GEMM=builtin does without it)",
                     device->name, outcome.function, outcome.code,
                     outcome.status == TN_ERROR_MEMORY ? ", out of memory" : "");
}

const gpu_blas gpu_clblast = {gpu_clblast_component, takes, open_library, run, report};
