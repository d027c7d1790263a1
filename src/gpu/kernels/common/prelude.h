/* The kernel dialect: C that compiles as CUDA and as OpenCL C 1.2. Every kernel starts with this
 * text, and before it come GROUP_SIZE, GPU_CUDA or GPU_OPENCL, and GPU_FLOAT64 if the device has
 * doubles (without it, no text may name `double`).
 *
 *     KERNEL scale(POINTER_PARAMETER(x), VALUE_PARAMETER(scale_job, job)) {
 *         GLOBAL float *data = POINTER(float, x);
 *         for (int64_t i = GLOBAL_ID; i < job.count; i += GLOBAL_SIZE) data[i] *= job.factor;
 *     }
 *
 * To stay in both languages: cast every pointer conversion; use no compound literals or designated
 * initialisers; name nothing local, global, constant, private, kernel, half, class or new; call
 * sin, fma, fabs and the like without a suffix, on arguments of one type. Contraction is off.
 *
 * A loop that must be unrolled has a constant bound, not a function's argument: LLVM may unroll it
 * in part before inlining, and its arrays then stay in memory.
 *
 * For Mesa's sake (see below), write such a loop with `for`; and between two branches do not set a
 * member of a struct, copy the struct whole, and set that member again. */
#ifdef GPU_CUDA

typedef long long int64_t;
typedef unsigned long long uint64_t;
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)

/* Before the entry point's name, before any other function, and before a table at file scope. */
#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP_SIZE)
#define FUNCTION static __device__ __forceinline__
#define TABLE static __device__ const
/* In place of FUNCTION, for one whose many copies would take long to compile. */
#define CALLED_FUNCTION static __device__ __attribute__((noinline))

/* What a pointer points into. An array that a group shares is declared as LOCAL_ARRAY, in the
 * outermost block of the KERNEL itself. */
#define GLOBAL
#define LOCAL
#define LOCAL_ARRAY __shared__
#define RESTRICT __restrict__

/* As uint32_t. */
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#define GROUP_COUNT gridDim.x

/* Every work-item of the group must reach it. The first orders the group's local memory, and the
 * second its global memory too. */
#define BARRIER() __syncthreads()
#define GLOBAL_BARRIER() __syncthreads()
/* On a uint32_t in local or global memory. Its value is the old one. */
#define ATOMIC_ADD(pointer, value) atomicAdd(pointer, value)

/* launch.h has the arguments that these take. */
#define POINTER_PARAMETER(name) char *name##_buffer
#define POINTER(type, name) ((type *)name##_buffer)
#define BUFFER_PARAMETER(name) char *name
#define BUFFER_AT(buffer, offset) ((char *)(offset))
/* Without __grid_constant__, taking the struct's address copies it to each thread's stack. */
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1107
#define VALUE_PARAMETER(type, name) const __grid_constant__ type name
#else
#define VALUE_PARAMETER(type, name) const type name
#endif

#define FLOAT_FROM_BITS(bits) __uint_as_float(bits)
#define FLOAT_BITS(value) __float_as_uint(value)
#define DOUBLE_FROM_BITS(bits) __longlong_as_double((long long)(bits))
#define DOUBLE_BITS(value) ((uint64_t)__double_as_longlong(value))
/* The high half of an unsigned product. */
#define MULTIPLY_HIGH_32(a, b) __umulhi(a, b)
#define MULTIPLY_HIGH_64(a, b) __umul64hi(a, b)
#define MAKE_BYTES16(x, y, z, w) make_uint4(x, y, z, w)

#else

#pragma OPENCL FP_CONTRACT OFF
#ifdef GPU_FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef long int64_t;
typedef unsigned long uint64_t;

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
/* Constant arguments specialise a function only once it is inlined. Oclgrind cannot run what
 * inlining makes of a function that returns a struct. */
#ifdef GPU_OCLGRIND
#define FUNCTION static inline
#else
#define FUNCTION static inline __attribute__((always_inline))
#endif
#define TABLE __constant
#define CALLED_FUNCTION static inline

/* Mesa (seen in 25.0) does not count the copy of a struct as a read, and so drops a store to a
 * member if another follows in the same basic block. Once it has unrolled a loop, only the last
 * turn keeps the structs that it made. A branch that it cannot decide keeps the turns apart.
 *
 * Mesa has no macro of its own, but it alone targets SPIR and hides the macros that say so. */
#if defined(__is_target_arch) && !defined(__SPIR__) && !defined(__SPIRV__)
#if __is_target_arch(spirv64) || __is_target_arch(spir64) || __is_target_arch(spir)
FUNCTION int opaque_zero(void) {
    volatile int zeros[2];
    zeros[0] = zeros[1] = 0;
    return zeros[get_work_dim() & 1];
}
// clang-format off
#define for(...) for (__VA_ARGS__) if (opaque_zero()) {} else
// clang-format on
#endif
#endif

#define GLOBAL __global
#define LOCAL __local
#define LOCAL_ARRAY __local
#define RESTRICT restrict

#define LOCAL_ID ((uint32_t)get_local_id(0))
#define GROUP_ID ((uint32_t)get_group_id(0))
#define GROUP_COUNT ((uint32_t)get_num_groups(0))

/* A lone work-item waits for nobody, and a CPU's compiler would split its loops at each barrier. */
#if GROUP_SIZE == 1
#define BARRIER()
#define GLOBAL_BARRIER()
#else
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define GLOBAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#define ATOMIC_ADD(pointer, value) atomic_add(pointer, value)

#define POINTER_PARAMETER(name) __global char *name##_buffer, uint64_t name##_offset
#define POINTER(type, name) ((__global type *)(name##_buffer + name##_offset))
#define BUFFER_PARAMETER(name) __global char *name
#define BUFFER_AT(buffer, offset) ((buffer) + (offset))
#define VALUE_PARAMETER(type, name) const type name

#define FLOAT_FROM_BITS(bits) as_float((uint32_t)(bits))
#define FLOAT_BITS(value) as_uint(value)
#define DOUBLE_FROM_BITS(bits) as_double((uint64_t)(bits))
#define DOUBLE_BITS(value) as_ulong(value)
#define MULTIPLY_HIGH_32(a, b) mul_hi((uint32_t)(a), (uint32_t)(b))
#define MULTIPLY_HIGH_64(a, b) mul_hi((uint64_t)(a), (uint64_t)(b))
#define MAKE_BYTES16(x, y, z, w) ((uint4)(x, y, z, w))

#endif

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;

/* One aligned load or store of 16 or 8 bytes. The members are x, y, z and w, each a uint32_t. */
typedef uint4 bytes16;
typedef uint2 bytes8;

/* Whether an array in a VALUE_PARAMETER may take an index that is not a constant. An OpenCL GPU's
 * compiler may answer that by copying the whole struct to each work-item's stack. */
#if defined(GPU_CUDA) || GROUP_SIZE == 1
#define INDEXED_PARAMETERS 1
#else
#define INDEXED_PARAMETERS 0
#endif

#define ALIGNED(bytes) __attribute__((aligned(bytes)))

/* As uint32_t, which GPU_MAX_GROUPS ensures that they fit. */
#define GLOBAL_ID (GROUP_ID * GROUP_SIZE + LOCAL_ID)
#define GLOBAL_SIZE (GROUP_COUNT * GROUP_SIZE)
