/* Holds Tenon's declarations of cuBLAS or CLBlast against the library's own header. It passes by
 * compiling. */
#ifdef CHECK_CUBLAS
#include <cublas_v2.h>
#else
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#endif

#include "gpu/drivers/blas_api.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
#define SAME_TYPE(name, type) _Static_assert(__builtin_types_compatible_p(name, type), #name);
#define SAME_SHAPE(name, type)                                                                     \
    _Static_assert(sizeof(name) == sizeof(type) && _Alignof(name) == _Alignof(type), #name);
#define SAME_VALUE(name, value) _Static_assert(name == (value), #name);
#define SAME_FUNCTION(result, name, parameters)                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef CHECK_CUBLAS
GPU_CUBLAS_TYPES(SAME_TYPE)
GPU_CUBLAS_CONSTANTS(SAME_VALUE)
GPU_CUBLAS_FUNCTIONS(SAME_FUNCTION)
#else
GPU_CLBLAST_TYPES(SAME_TYPE)
GPU_CLBLAST_VECTORS(SAME_SHAPE)
GPU_CLBLAST_CONSTANTS(SAME_VALUE)
GPU_CLBLAST_FUNCTIONS(SAME_FUNCTION)
#endif

int main(void) { return 0; }
