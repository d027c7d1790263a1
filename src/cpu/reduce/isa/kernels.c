/* The reduction kernels of one instruction set: type.inc once for each dtype, and counting. */
#include "cpu/reduce/kernels.h"

#include "cpu/reduce/isa/short_rows.h"
#include "cpu/simd/flags.h"

#include <math.h>

enum {
    /* Independent accumulators along a row: an addition's latency times the loads per cycle. */
    FLOATING_CHAINS = CPU_SUM_VECTORS,
    INTEGER_CHAINS = 4,
    /* Across rows, so many vectors of columns stay in registers for so many rows. The prefetchers
     * follow eight rows well. */
    COLUMN_VECTORS = 4,
    PASS_ROWS = 8
};

#define VECTOR ((int64_t)CPU_VECTOR_BYTES)

#define CLASS_BOOL 1
#define CLASS_UNSIGNED 2
#define CLASS_SIGNED 3
#define CLASS_REAL 4
#define CLASS_COMPLEX 5

#define NAME(name) CPU_ISA_JOIN(name, S)
#define TWIN_NAME(name) CPU_ISA_JOIN(name, TWIN)

#define DEFINE_FOLD(kind, along_name, across_name)                                                 \
    static void NAME(across_name)(void *out, const cpu_fold_block *block, bool resume) {           \
        NAME(across)(kind, out, *block, resume);                                                   \
    }                                                                                              \
    static void NAME(along_name)(void *out, const cpu_fold_block *block) {                         \
        NAME(along)(kind, out, block, NAME(across_name));                                          \
    }

CORE_INLINE bool reads_y(plan_reduction kind) { return kind == PLAN_DOT || kind == PLAN_DISTANCE; }

/* Counts run in byte lanes, which are emptied before they can wrap. */
static void count_along(void *out, const cpu_fold_block *block) {
    for (int64_t row = 0; row < block->rows; row++) {
        const char *x = block->x + row * block->x_pitch;
        int64_t total = 0, at = 0;
        while (at <= block->length - VECTOR) {
            const int64_t last = core_min(block->length - VECTOR, at + (UINT8_MAX - 1) * VECTOR);
            simd_u8 counts = {0};
#pragma GCC unroll 4
            for (; at <= last; at += VECTOR) counts -= (simd_u8)(simd_load(simd_u8, x + at) != 0);
            const simd_u16 pairs = ((simd_u16)counts & 0xff) + ((simd_u16)counts >> 8);
            for (int i = 0; i < SIMD_LANES(uint16_t); i++) total += pairs[i];
        }
        uint8_t rest = 0;
        for (; at < block->length; at++) rest += x[at] != 0;
        ((int64_t *)out)[row] = total + rest;
    }
}

static void count_across(void *out, const cpu_fold_block *block, bool resume) {
    enum { WIDTH = 1024 };
    int64_t *totals = out;
    if (!resume) memset(totals, 0, (size_t)block->length * sizeof *totals);
    for (int64_t first = 0; first < block->rows; first += UINT8_MAX) {
        const int64_t end = core_min(first + UINT8_MAX, block->rows);
        for (int64_t at = 0; at < block->length; at += WIDTH) {
            const int64_t width = core_min(WIDTH, block->length - at);
            uint8_t counts[WIDTH];
            memset(counts, 0, (size_t)width);
            for (int64_t row = first; row < end; row++) {
                const char *x = block->x + row * block->x_pitch + at;
                for (int64_t i = 0; i < width; i++) counts[i] += x[i] != 0;
            }
            for (int64_t i = 0; i < width; i++) totals[at + i] += counts[i];
        }
    }
}

#define S b8
#define V simd_u8
#define LANE uint8_t
#define CLASS CLASS_BOOL
#define LOWEST 0
#define HIGHEST 1
#include "cpu/reduce/isa/type.inc"

#define S u8
#define V simd_u8
#define LANE uint8_t
#define CLASS CLASS_UNSIGNED
#define LOWEST 0
#define HIGHEST UINT8_MAX
#include "cpu/reduce/isa/type.inc"

#define S u16
#define V simd_u16
#define LANE uint16_t
#define CLASS CLASS_UNSIGNED
#define LOWEST 0
#define HIGHEST UINT16_MAX
#include "cpu/reduce/isa/type.inc"

#define S u32
#define V simd_u32
#define LANE uint32_t
#define CLASS CLASS_UNSIGNED
#define LOWEST 0
#define HIGHEST UINT32_MAX
#include "cpu/reduce/isa/type.inc"

#define S u64
#define V simd_u64
#define LANE uint64_t
#define CLASS CLASS_UNSIGNED
#define LOWEST 0
#define HIGHEST UINT64_MAX
#include "cpu/reduce/isa/type.inc"

#define S i8
#define V simd_i8
#define LANE int8_t
#define CLASS CLASS_SIGNED
#define LOWEST INT8_MIN
#define HIGHEST INT8_MAX
#define TWIN u8
#include "cpu/reduce/isa/type.inc"

#define S i16
#define V simd_i16
#define LANE int16_t
#define CLASS CLASS_SIGNED
#define LOWEST INT16_MIN
#define HIGHEST INT16_MAX
#define TWIN u16
#include "cpu/reduce/isa/type.inc"

#define S i32
#define V simd_i32
#define LANE int32_t
#define CLASS CLASS_SIGNED
#define LOWEST INT32_MIN
#define HIGHEST INT32_MAX
#define TWIN u32
#include "cpu/reduce/isa/type.inc"

#define S i64
#define V simd_i64
#define LANE int64_t
#define CLASS CLASS_SIGNED
#define LOWEST INT64_MIN
#define HIGHEST INT64_MAX
#define TWIN u64
#include "cpu/reduce/isa/type.inc"

#define S f32
#define V simd_f32
#define LANE float
#define CLASS CLASS_REAL
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#include "cpu/reduce/isa/type.inc"

#define S f64
#define V simd_f64
#define LANE double
#define CLASS CLASS_REAL
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#include "cpu/reduce/isa/type.inc"

#define S c64
#define V simd_f32
#define LANE float
#define CLASS CLASS_COMPLEX
#include "cpu/reduce/isa/type.inc"

#define S c128
#define V simd_f64
#define LANE double
#define CLASS CLASS_COMPLEX
#include "cpu/reduce/isa/type.inc"

const cpu_reduce_table CPU_ISA_NAME(cpu_reduce_table) = {{
    [TN_BOOL] = &kernels_b8,
    [TN_UINT8] = &kernels_u8,
    [TN_UINT16] = &kernels_u16,
    [TN_UINT32] = &kernels_u32,
    [TN_UINT64] = &kernels_u64,
    [TN_INT8] = &kernels_i8,
    [TN_INT16] = &kernels_i16,
    [TN_INT32] = &kernels_i32,
    [TN_INT64] = &kernels_i64,
    [TN_FLOAT32] = &kernels_f32,
    [TN_FLOAT64] = &kernels_f64,
    [TN_COMPLEX64] = &kernels_c64,
    [TN_COMPLEX128] = &kernels_c128,
}};
