/* Shortcuts for operations whose second input is one constant: integer division, shifts and
 * powers. Each stands in front of the general loop, and gives the same bits. */
#include "cpu/map/table.h"
#include "scalar/scalar.h"

/* Finding a reciprocal costs about as much as this many divisions. */
enum { LEAST_DIVISIONS = 8 };
/* Of a power's intermediate values, which stay in the first-level cache. */
enum { STAGE_BYTES = 2048 };

#define CONSTANT_FN(name) SCALAR_JOIN(name##_, SCALAR_S)

/* Makes a loop of the function <name>_<suffix>, which says whether it has done the work. */
#define DEFINE_SHORTCUT(name)                                                                      \
    static core_map_loop *CONSTANT_FN(name##_general);                                             \
    static void CONSTANT_FN(name##_loop)(void *out, const void *a, const void *b, int64_t count,   \
                                         core_constant constant) {                                 \
        if (constant != CORE_CONSTANT_B || !CONSTANT_FN(name)(out, a, b, count))                   \
            CONSTANT_FN(name##_general)(out, a, b, count, constant);                               \
    }
#define ENTER_SHORTCUT(name, op, dtype)                                                            \
    (CONSTANT_FN(name##_general) = cpu_maps.binary[op][dtype],                                     \
     cpu_maps.binary[op][dtype] = CONSTANT_FN(name##_loop))

#define SCALAR_S i8
#define CONSTANT_WORD uint16_t
#define CONSTANT_DOUBLE uint32_t
#include "cpu/map/isa/by_constant.inc"

#define SCALAR_S u8
#define CONSTANT_WORD uint16_t
#define CONSTANT_DOUBLE uint32_t
#include "cpu/map/isa/by_constant.inc"

#define SCALAR_S i16
#define CONSTANT_WORD uint16_t
#define CONSTANT_DOUBLE uint32_t
#include "cpu/map/isa/by_constant.inc"

#define SCALAR_S u16
#define CONSTANT_WORD uint32_t
#define CONSTANT_DOUBLE uint64_t
#include "cpu/map/isa/by_constant.inc"

#define SCALAR_S i32
#define CONSTANT_WORD uint32_t
#define CONSTANT_DOUBLE uint64_t
#include "cpu/map/isa/by_constant.inc"

#define SCALAR_S u32
#define CONSTANT_WORD uint64_t
#define CONSTANT_DOUBLE __uint128_t
#include "cpu/map/isa/by_constant.inc"

#define SCALAR_S i64
#define CONSTANT_WORD uint64_t
#define CONSTANT_DOUBLE __uint128_t
#include "cpu/map/isa/by_constant.inc"

static core_map_loop *powers[CORE_DTYPE_COUNT];

/* An integer's power of 2 or more, by the loops of squares and products. */
static void multiply_out(tn_dtype dtype, char *out, const char *x, uint32_t exponent,
                         int64_t count) {
    _Alignas(CORE_CACHE_LINE) char stage[STAGE_BYTES];
    core_map_loop *multiply = cpu_maps.binary[SCALAR_OP_MULTIPLY][dtype];
    const int64_t size = core_item_size(dtype), most = STAGE_BYTES / size;
    for (int64_t done = 0; done < count; done += most) {
        const int64_t length = core_min(most, count - done);
        const char *base = x + done * size, *power = base;
        for (int bit = 30 - __builtin_clz(exponent); bit >= 0; bit--, power = stage) {
            const bool odd = exponent >> bit & 1;
            char *target = bit == 0 ? out + done * size : stage;
            multiply(odd ? stage : target, power, power, length, CORE_NO_CONSTANT);
            if (odd) multiply(target, stage, base, length, CORE_NO_CONSTANT);
        }
    }
}

/* `exponent` is the value of the first element of b. */
static CORE_NOINLINE void route_power(void *out, const void *a, const void *b, int64_t count,
                                      core_constant constant, tn_dtype dtype, double exponent) {
    if (constant == CORE_CONSTANT_B && exponent == 2)
        cpu_maps.binary[SCALAR_OP_SQUARE][dtype](out, a, b, count, constant);
    else if (constant == CORE_CONSTANT_B && !core_is_floating(dtype) && exponent > 2 &&
             exponent <= UINT32_MAX)
        multiply_out(dtype, out, a, (uint32_t)exponent, count);
    else
        powers[dtype](out, a, b, count, constant);
}

#define SCALAR_DTYPE(dtype, suffix)                                                                \
    static void pow_loop_##suffix(void *out, const void *a, const void *b, int64_t count,          \
                                  core_constant constant) {                                        \
        route_power(out, a, b, count, constant, dtype,                                             \
                    SCALAR_CAST(f64, suffix, *(const scalar_##suffix *)b));                        \
    }
#include "scalar/dtypes.def"

static void enter(void) {
    enter_i8(TN_INT8);
    enter_u8(TN_UINT8);
    enter_i16(TN_INT16);
    enter_u16(TN_UINT16);
    enter_i32(TN_INT32);
    enter_u32(TN_UINT32);
    enter_i64(TN_INT64);
#define SCALAR_DTYPE(dtype, suffix)                                                                \
    powers[dtype] = cpu_maps.binary[SCALAR_OP_POW][dtype];                                         \
    if ((dtype) < TN_COMPLEX64 && powers[dtype])                                                   \
        cpu_maps.binary[SCALAR_OP_POW][dtype] = pow_loop_##suffix;
#include "scalar/dtypes.def"
}

const cpu_map_part CPU_ISA_NAME(cpu_map_by_constant) = {enter};
