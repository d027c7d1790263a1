/* What every operation and cast means for one element. The same text compiles as C11, as CUDA and
 * as OpenCL C 1.2, with contraction off.
 *
 * Each dtype has a suffix: b8 i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128. The host
 * finds it with scalar_suffix (table.h) or by including dtypes.def.
 *
 *   the type of an element     scalar_f32                 SCALAR_TYPE(f32)
 *   a row of ops.def           scalar_add_f32(a, b)       SCALAR_CALL(add, f32)(a, b)
 *   a cast, here i8 to f32                                SCALAR_CAST(f32, i8, x)
 *
 * A suffix may itself be a macro; an operation's name may not. Complex types are structs of `re`
 * and `im`. A bool is a byte, true unless 0. The 16-bit floats are their bits, and have only casts,
 * copy, where and keep.
 *
 * The host gets every dtype. A GPU kernel defines SCALAR_WITH_<suffix>, as in SCALAR_WITH_f32, for
 * each dtype that it computes in or casts to or from, and has its `#include "scalar/..."` lines
 * replaced by those files' text, each time (the .inc files are templates). b8 and all the types but
 * the two of doubles are always there. No `double` is seen unless f64 or c128 is asked for. */
#ifndef TENON_SCALAR_SCALAR_H
#define TENON_SCALAR_SCALAR_H

#include "scalar/types.h"

#define SCALAR_S b8
#include "scalar/boolean.inc"

#if SCALAR_HOST || defined(SCALAR_WITH_i8)
#define SCALAR_S i8
#define SCALAR_SIGNED 1
#define SCALAR_BITS 8
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_i16)
#define SCALAR_S i16
#define SCALAR_SIGNED 1
#define SCALAR_BITS 16
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_i32)
#define SCALAR_S i32
#define SCALAR_SIGNED 1
#define SCALAR_BITS 32
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_i64)
#define SCALAR_S i64
#define SCALAR_SIGNED 1
#define SCALAR_BITS 64
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_u8)
#define SCALAR_S u8
#define SCALAR_SIGNED 0
#define SCALAR_BITS 8
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_u16)
#define SCALAR_S u16
#define SCALAR_SIGNED 0
#define SCALAR_BITS 16
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_u32)
#define SCALAR_S u32
#define SCALAR_SIGNED 0
#define SCALAR_BITS 32
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_u64)
#define SCALAR_S u64
#define SCALAR_SIGNED 0
#define SCALAR_BITS 64
#include "scalar/integer.inc"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_f16) || defined(SCALAR_WITH_bf16)
#include "scalar/half.h"
#endif

#if SCALAR_HOST || defined(SCALAR_WITH_f32) || defined(SCALAR_WITH_c64) ||                         \
    defined(SCALAR_WITH_f16) || defined(SCALAR_WITH_bf16)
#define SCALAR_BITS 32
#if SCALAR_HOST || defined(SCALAR_WITH_c64)
#define SCALAR_COMPLEX_S c64
#endif
#include "scalar/floating.inc"
#endif

#if SCALAR_HAS_DOUBLE
#define SCALAR_BITS 64
#if SCALAR_HOST || defined(SCALAR_WITH_c128)
#define SCALAR_COMPLEX_S c128
#endif
#include "scalar/floating.inc"
#endif

#endif
