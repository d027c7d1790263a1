/* Holds Tenon's own declarations against the real headers. If it compiles, they agree. */
#define SAME_TYPE(name, type) _Static_assert(__builtin_types_compatible_p(name, type), #name);
#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
#define SAME_FUNCTION(result, name, parameters)                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);

#ifdef CHECK_CUDA

#include "gpu/drivers/cuda_api.h"

#include <cuda.h>
#include <nvrtc.h>
#include <stdint.h>

GPU_CUDA_TYPES(SAME_TYPE)
GPU_CUDA_CONSTANTS(SAME_VALUE)
GPU_CUDA_FUNCTIONS(SAME_FUNCTION)
#if CUDA_VERSION >= 12050
GPU_CUDA_OPTIONAL_FUNCTIONS(SAME_FUNCTION)
#endif
GPU_NVRTC_TYPES(SAME_TYPE)
GPU_NVRTC_CONSTANTS(SAME_VALUE)
GPU_NVRTC_FUNCTIONS(SAME_FUNCTION)

/* cuda.h redirects a name that has a newer version, and dlsym would find the old one. */
#define EXPANDED(name) #name
#define IS_NEWEST(result, name, parameters)                                                        \
    _Static_assert(sizeof #name == sizeof EXPANDED(name), #name " is now " EXPANDED(name));
GPU_CUDA_FUNCTIONS(IS_NEWEST)

int main(void) { return (uintptr_t)CU_STREAM_PER_THREAD != GPU_CUDA_STREAM_PER_THREAD; }

#else

#include "gpu/drivers/opencl_api.h"

#include <CL/cl_ext.h>

GPU_OPENCL_TYPES(SAME_TYPE)
GPU_OPENCL_CONSTANTS(SAME_VALUE)
GPU_OPENCL_ERRORS(SAME_VALUE)
GPU_OPENCL_FUNCTIONS(SAME_FUNCTION)

int main(void) { return 0; }

#endif
