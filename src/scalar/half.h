/* Casts to and from the 16-bit floats. They round once, to nearest even, and have no branches, so
 * that loops of them vectorise. */
#ifndef TENON_SCALAR_HALF_H
#define TENON_SCALAR_HALF_H

#include "scalar/types.h"

#ifdef __CUDA_ARCH__
/* These instructions turn every NaN into the same positive one, so the sign is put back. Only the
 * other bits within a NaN differ from the portable text's. */
SCALAR_FUNCTION scalar_f32 scalar_widen_f16(scalar_f16 x) {
    scalar_pun_f32 result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result.value) : "h"(x));
    result.bits |= (scalar_u32)(x & 0x8000) << 16;
    return result.value;
}

SCALAR_FUNCTION scalar_f16 scalar_from_f32_f16(scalar_f32 x) {
    scalar_f16 result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    const scalar_pun_f32 whole = {x};
    return (scalar_f16)(result | (whole.bits >> 16 & 0x8000));
}
#else
/* The two casts of float16 make a NaN quiet and keep its leading bits, as processors do. */
SCALAR_FUNCTION scalar_f32 scalar_widen_f16(scalar_f16 x) {
    const scalar_i32 magnitude = x & 0x7fff;
    const scalar_pun_f32 subnormal = {(scalar_f32)magnitude * 5.9604644775390625e-8f}; /* 2^-24 */
    const scalar_u32 moved = (scalar_u32)magnitude << 13;
    scalar_pun_f32 result;
    result.bits = magnitude < 0x400 ? subnormal.bits : moved + (112u << 23);
    result.bits |= magnitude >= 0x7c00 ? 0x7f800000u : 0;
    result.bits |= magnitude > 0x7c00 ? 0x400000u : 0;
    result.bits |= (scalar_u32)(x & 0x8000) << 16;
    return result.value;
}

SCALAR_FUNCTION scalar_f16 scalar_from_f32_f16(scalar_f32 x) {
    const scalar_pun_f32 whole = {x};
    const scalar_i32 magnitude = (scalar_i32)(whole.bits & 0x7fffffff);
    /* Adding 0.5 leaves a subnormal result, rounded, in the last bits. */
    const scalar_pun_f32 subnormal = {SCALAR_FLOAT_MATH(fabs)(x) + 0.5f};
    scalar_i32 bits = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    bits = bits < 0x7c00 ? bits : 0x7c00;
    bits = magnitude < 113 << 23 ? (scalar_i32)(subnormal.bits & 0x7ff) : bits;
    bits = magnitude > 0x7f800000 ? 0x7e00 | (magnitude >> 13 & 0x3ff) : bits;
    return (scalar_f16)((scalar_u32)bits | (whole.bits >> 16 & 0x8000));
}
#endif

SCALAR_FUNCTION scalar_f32 scalar_widen_bf16(scalar_bf16 x) {
    scalar_pun_f32 result;
    result.bits = (scalar_u32)x << 16;
    return result.value;
}

SCALAR_FUNCTION scalar_bf16 scalar_from_f32_bf16(scalar_f32 x) {
    const scalar_pun_f32 whole = {x};
    const scalar_u32 rounded = whole.bits + 0x7fff + (whole.bits >> 16 & 1);
    return (scalar_bf16)((x != x ? whole.bits | 0x400000 : rounded) >> 16);
}

/* Wider sources pass through float32 rounded to odd: cut towards zero, with the last bit set if
 * anything was lost. Rounding that again is the same as rounding once. */
SCALAR_FUNCTION scalar_f32 scalar_round_to_odd(scalar_f32 nearest, int too_large, int too_small) {
    scalar_pun_f32 result = {nearest};
    result.bits = (result.bits - (scalar_u32)too_large) | (scalar_u32)(too_large | too_small);
    return result.value;
}

SCALAR_FUNCTION scalar_bf16 scalar_from_u64_bf16(scalar_u64 x) {
    const scalar_f32 nearest = (scalar_f32)x;
    const int overflows = nearest >= 18446744073709551616.0f;
    const scalar_u64 back = overflows ? x : (scalar_u64)nearest;
    return scalar_from_f32_bf16(scalar_round_to_odd(nearest, overflows | (back > x), back < x));
}
SCALAR_FUNCTION scalar_bf16 scalar_from_i64_bf16(scalar_i64 x) {
    const scalar_bf16 magnitude = scalar_from_u64_bf16(x < 0 ? 0 - (scalar_u64)x : (scalar_u64)x);
    return (scalar_bf16)(magnitude | (x < 0 ? 0x8000 : 0));
}
/* Past 24 bits, the last byte is far below what is kept, and only counts for not being 0. */
SCALAR_FUNCTION scalar_bf16 scalar_from_i32_bf16(scalar_i32 x) {
    const scalar_i32 odd = (x & ~0xff) | ((x & 0xff) != 0 ? 0x100 : 0);
    return scalar_from_f32_bf16((scalar_f32)(x > -(1 << 24) && x < 1 << 24 ? x : odd));
}

/* An integer that float32 does not hold exactly is beyond the range of float16. */
SCALAR_FUNCTION scalar_f16 scalar_from_i32_f16(scalar_i32 x) {
    return scalar_from_f32_f16((scalar_f32)x);
}
SCALAR_FUNCTION scalar_f16 scalar_from_i64_f16(scalar_i64 x) {
    return scalar_from_f32_f16((scalar_f32)x);
}
SCALAR_FUNCTION scalar_f16 scalar_from_u64_f16(scalar_u64 x) {
    return scalar_from_f32_f16((scalar_f32)x);
}

#if SCALAR_HAS_DOUBLE
SCALAR_FUNCTION scalar_f32 scalar_narrow_to_odd(scalar_f64 x) {
    const scalar_f32 nearest = (scalar_f32)x;
    const scalar_f64 excess = fabs((scalar_f64)nearest) - fabs(x);
    return scalar_round_to_odd(nearest, excess > 0, excess < 0);
}
SCALAR_FUNCTION scalar_f16 scalar_from_f64_f16(scalar_f64 x) {
    return scalar_from_f32_f16(scalar_narrow_to_odd(x));
}
SCALAR_FUNCTION scalar_bf16 scalar_from_f64_bf16(scalar_f64 x) {
    return scalar_from_f32_bf16(scalar_narrow_to_odd(x));
}
#endif

#define SCALAR_S f16
#include "scalar/real_part.inc"
#include "scalar/select.inc"
#undef SCALAR_S

#define SCALAR_S bf16
#include "scalar/real_part.inc"
#include "scalar/select.inc"
#undef SCALAR_S

#endif
