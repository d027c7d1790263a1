// What NVRTC predefines, for the host's C++ compiler. It includes no system header, since NVRTC has
// none and they would take most of the time.
#include "kernel_abi.h"

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0

#define __global__
#define __device__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// One block runs at a time. The section lets the stand-in spoil it between blocks.
#define __shared__ static __attribute__((section("standin_shared")))

typedef __SIZE_TYPE__ size_t;

struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
struct alignas(16) float4 {
    float x, y, z, w;
};
static inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
static inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) {
    return {x, y, z, w};
}

struct standin_axis {
    unsigned x;
};
static standin_place standin_here;
#define threadIdx (standin_axis{standin_here.thread})
#define blockIdx (standin_axis{standin_here.block})
#define gridDim (standin_axis{standin_here.blocks})
static inline void __syncthreads() { standin_here.barrier(); }

static inline unsigned atomicAdd(unsigned *total, unsigned value) {
    return (*total += value) - value;
}

#define STANDIN_CAST(to, name, from)                                                               \
    static inline to name(from x) { return __builtin_bit_cast(to, x); }
STANDIN_CAST(float, __int_as_float, int)
STANDIN_CAST(float, __uint_as_float, unsigned)
STANDIN_CAST(unsigned, __float_as_uint, float)
STANDIN_CAST(double, __longlong_as_double, long long)
STANDIN_CAST(long long, __double_as_longlong, double)

static inline int __popc(unsigned x) { return __builtin_popcount(x); }
static inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}

template <class T> static inline T min(T a, T b) { return b < a ? b : a; }
template <class T> static inline T max(T a, T b) { return a < b ? b : a; }
template <class T> static inline bool isnan(T x) { return __builtin_isnan(x); }
template <class T> static inline bool isinf(T x) { return __builtin_isinf(x); }
template <class T> static inline bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> static inline bool signbit(T x) { return __builtin_signbit(x); }

// The C library's function under both of its names, and overloaded for float.
#define STANDIN_MATH(name, floats, doubles, arguments)                                             \
    extern "C" float name##f floats noexcept;                                                      \
    extern "C" double name doubles noexcept;                                                       \
    static inline float name floats { return name##f arguments; }
#define STANDIN_UNARY(name) STANDIN_MATH(name, (float x), (double x), (x))
#define STANDIN_BINARY(name) STANDIN_MATH(name, (float x, float y), (double x, double y), (x, y))

// clang-format off
STANDIN_UNARY(acos) STANDIN_UNARY(acosh) STANDIN_UNARY(asin) STANDIN_UNARY(asinh)
STANDIN_UNARY(atan) STANDIN_UNARY(atanh) STANDIN_UNARY(ceil) STANDIN_UNARY(cos)
STANDIN_UNARY(cosh) STANDIN_UNARY(exp) STANDIN_UNARY(exp2) STANDIN_UNARY(expm1)
STANDIN_UNARY(fabs) STANDIN_UNARY(floor) STANDIN_UNARY(log) STANDIN_UNARY(log10)
STANDIN_UNARY(log1p) STANDIN_UNARY(log2) STANDIN_UNARY(rint) STANDIN_UNARY(round)
STANDIN_UNARY(sin) STANDIN_UNARY(sinh) STANDIN_UNARY(sqrt) STANDIN_UNARY(tan)
STANDIN_UNARY(tanh) STANDIN_UNARY(trunc) STANDIN_UNARY(erf)
STANDIN_BINARY(atan2) STANDIN_BINARY(copysign) STANDIN_BINARY(fmax) STANDIN_BINARY(fmin)
STANDIN_BINARY(fmod) STANDIN_BINARY(hypot) STANDIN_BINARY(nextafter) STANDIN_BINARY(pow)
STANDIN_MATH(fma, (float x, float y, float z), (double x, double y, double z), (x, y, z))
STANDIN_MATH(ldexp, (float x, int n), (double x, int n), (x, n))
STANDIN_MATH(frexp, (float x, int *n), (double x, int *n), (x, n))

// PTX's conversions. As on a GPU, a NaN comes out positive and with every other bit set.
static inline float standin_cvt_f32_f16(unsigned short x) {
    const int field = x >> 10 & 31, fraction = x & 1023;
    if (field == 31 && fraction) return __uint_as_float(0x7fffffff);
    const float size = field == 31 ? __builtin_inff()
                       : field     ? ldexpf(1024 + fraction, field - 25)
                                   : ldexpf(fraction, -24);
    return x >> 15 ? -size : size;
}
// clang-format on

static inline unsigned short standin_cvt_rn_f16_f32(float x) {
    if (isnan(x)) return 0x7fff;
    const float size = fabsf(x);
    const int power = max((int)(__float_as_uint(size) >> 23) - 127, -14);
    const int bits =
        power > 15 ? 0x7c00 : (power + 14 << 10) + (int)rintf(ldexpf(size, 10 - power));
    return signbit(x) << 15 | bits;
}

// A braced list is evaluated from left to right, which a call's arguments are not.
template <class... Parameters> struct standin_call {
    standin_call(void (*entry)(Parameters...), const Parameters &...arguments) {
        entry(arguments...);
    }
};

template <class... Parameters>
static void standin_unpack(void (*entry)(Parameters...), void **arguments) {
    standin_call<Parameters...>{entry, *static_cast<Parameters *>(*arguments++)...};
}

template <class... Parameters> static const unsigned *standin_sizes(void (*)(Parameters...)) {
    static const unsigned sizes[] = {sizeof(Parameters)..., 0};
    return sizes;
}

extern "C" __attribute__((weak)) char __start_standin_shared[], __stop_standin_shared[];

// Follows the kernel's text.
#define STANDIN_EXPORT(entry)                                                                      \
    extern "C" void standin_describe(standin_kernel *kernel) {                                     \
        *kernel = {#entry,                                                                         \
                   GROUP_SIZE,                                                                     \
                   standin_sizes(entry),                                                           \
                   __start_standin_shared,                                                         \
                   __stop_standin_shared,                                                          \
                   &standin_here,                                                                  \
                   [](void **arguments) { standin_unpack(entry, arguments); }};                    \
    }
