/* The types of elements, and the few things in which the three languages differ. */
#ifndef TENON_SCALAR_TYPES_H
#define TENON_SCALAR_TYPES_H

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define SCALAR_HOST 0
#define SCALAR_FUNCTION static inline
#define SCALAR_FLOAT_MATH(name) name
typedef char scalar_i8;
typedef long scalar_i64;
typedef unsigned long scalar_u64;
#elif defined(__CUDACC__) || defined(__CUDACC_RTC__)
#define SCALAR_HOST 0
#define SCALAR_FUNCTION static __device__ inline
#define SCALAR_FLOAT_MATH(name) name##f
typedef signed char scalar_i8;
typedef long long scalar_i64;
typedef unsigned long long scalar_u64;
#else
#include <math.h>
#include <stdint.h>
#define SCALAR_HOST 1
#define SCALAR_FUNCTION static inline __attribute__((unused))
#define SCALAR_FLOAT_MATH(name) name##f
typedef int8_t scalar_i8;
typedef int64_t scalar_i64;
typedef uint64_t scalar_u64;
#endif

/* Whether fma is an instruction. */
#if !SCALAR_HOST || defined(__FMA__) || defined(__aarch64__)
#define SCALAR_FUSES 1
#else
#define SCALAR_FUSES 0
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_f64) || defined(SCALAR_WITH_c128)
#define SCALAR_HAS_DOUBLE 1
#else
#define SCALAR_HAS_DOUBLE 0
#endif

typedef short scalar_i16;
typedef int scalar_i32;
typedef unsigned char scalar_b8, scalar_u8;
typedef unsigned short scalar_u16, scalar_f16, scalar_bf16;
typedef unsigned int scalar_u32;
typedef float scalar_f32;
typedef struct {
    float re, im;
} scalar_c64;

typedef union {
    scalar_f32 value;
    scalar_u32 bits;
} scalar_pun_f32;

#if SCALAR_HAS_DOUBLE
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double scalar_f64;
typedef struct {
    double re, im;
} scalar_c128;

typedef union {
    scalar_f64 value;
    scalar_u64 bits;
} scalar_pun_f64;
#endif

#define SCALAR_PASTE(a, b) a##b
#define SCALAR_JOIN(a, b) SCALAR_PASTE(a, b)
#define SCALAR_TYPE(suffix) SCALAR_JOIN(scalar_, suffix)
/* The name is pasted at once, because OpenCL runtimes define `abs`, `sin` and so on as macros. */
#define SCALAR_CALL(name, suffix) SCALAR_JOIN(scalar_##name##_, suffix)

/* A cast first widens its source, exactly, to one of seven carriers. Each dtype then needs only
 * seven conversions, scalar_from_<carrier>_<suffix>. */
#define SCALAR_CAST(to, from, x)                                                                   \
    SCALAR_JOIN(SCALAR_JOIN(SCALAR_CARRIER_, from), to)(SCALAR_CALL(widen, from)(x))
#define SCALAR_CARRIER_b8 scalar_from_i32_
#define SCALAR_CARRIER_i8 scalar_from_i32_
#define SCALAR_CARRIER_i16 scalar_from_i32_
#define SCALAR_CARRIER_i32 scalar_from_i32_
#define SCALAR_CARRIER_i64 scalar_from_i64_
#define SCALAR_CARRIER_u8 scalar_from_i32_
#define SCALAR_CARRIER_u16 scalar_from_i32_
#define SCALAR_CARRIER_u32 scalar_from_i64_
#define SCALAR_CARRIER_u64 scalar_from_u64_
#define SCALAR_CARRIER_f16 scalar_from_f32_
#define SCALAR_CARRIER_bf16 scalar_from_f32_
#define SCALAR_CARRIER_f32 scalar_from_f32_
#define SCALAR_CARRIER_f64 scalar_from_f64_
#define SCALAR_CARRIER_c64 scalar_from_c64_
#define SCALAR_CARRIER_c128 scalar_from_c128_

/* Within a template, whose includer sets SCALAR_S to a suffix: the type, and a function's name. */
#define SCALAR_T SCALAR_TYPE(SCALAR_S)
#define SCALAR_FN(name) SCALAR_JOIN(scalar_##name##_, SCALAR_S)

#endif
