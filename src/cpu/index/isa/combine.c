/* The accumulators of scatters that combine, for one instruction set. */
#include "cpu/index/combine.h"

#include "cpu/simd/simd.h"
#include "scalar/scalar.h"

#include <math.h>

enum {
    /* Single values that are taken together: one for each copy of a table. */
    GROUP = CPU_COMBINE_COPIES,
    /* How far ahead rows are fetched, to cover a trip to memory. */
    ROWS_AHEAD = 8,
    /* Shorter rows are so few instructions that the processor runs far enough ahead itself. */
    LEAST_FETCHED_BYTES = 32,
    /* Beyond this much of a row, the processor's own prefetcher has noticed it. */
    FETCHED_BYTES = 512
};

#define NAME(name) CPU_ISA_JOIN(name, S)

/* Single values gain nothing from vectors, so all instruction sets call the generic one's loops. */
#if CPU_VECTOR_BYTES == 16 && !defined(CPU_ISA_NEON)
#define DEFINES_SINGLES 1
#else
#define DEFINES_SINGLES 0
#endif

CORE_INLINE void *states_of(const cpu_combine_block *block, int64_t i) {
    const int64_t slot = block->slots[cpu_row_of(block, i)];
    return block->states + cpu_place_of(slot, block->extent) * block->state_pitch;
}

CORE_INLINE const void *values_of(const cpu_combine_block *block, int64_t i) {
    return block->values + cpu_row_of(block, i) * block->value_pitch;
}

CORE_INLINE void fetch_row(const void *row, int64_t bytes) {
#pragma GCC unroll 1
    for (int64_t at = 0; at < core_min(bytes, FETCHED_BYTES); at += CORE_CACHE_LINE)
        simd_prefetch((const char *)row + at);
}

/* The first loop runs in vectors, and the second has no branch. */
static int64_t sift(int32_t *restrict rows, const cpu_combine_block *block, int shift,
                    uint32_t owner, uint32_t owners) {
    const int64_t *slots = block->slots, count = block->count, extent = block->extent;
    for (int64_t i = 0; i < count; i++) {
        const uint32_t group = (uint32_t)((uint64_t)cpu_place_of(slots[i], extent) >> shift);
        rows[i] = (group * 0x9E3779B9U >> 16) * owners >> 16 == owner;
    }
    int64_t kept = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const int32_t is_own = rows[i];
        rows[kept] = (int32_t)i;
        kept += is_own;
    }
    return kept;
}

/* A sum starts from -0, and stays so only if it takes nothing else. Adding that would change no
 * number, but might change a NaN's bits. */
CORE_INLINE bool is_clear(double sum) { return scalar_bits_f64(sum) == scalar_bits_f64(-0.0); }

CORE_INLINE float settle_f32(float value, double sum) {
    const float total = (float)(value + sum);
    return is_clear(sum) ? value : total;
}

CORE_INLINE double settle_f64(double value, double sum) {
    const double total = value + sum;
    return is_clear(sum) ? value : total;
}

/* `low` has what `high` has rounded away. It means nothing once it is not finite. */
typedef struct {
    double high, low;
} pair;

/* Knuth's two-sum. */
CORE_INLINE pair add_to_pair(pair sum, double value) {
    const double high = sum.high + value, taken = high - sum.high;
    return (pair){high, sum.low + ((sum.high - (high - taken)) + (value - taken))};
}

CORE_INLINE pair add_pairs(pair a, pair b) {
    return add_to_pair((pair){a.high, a.low + b.low}, b.high);
}

CORE_INLINE double settle_pair(double value, pair sum) {
    if (is_clear(sum.high)) return value;
    const pair all = add_to_pair(sum, value);
    return isfinite(all.low) && all.low != 0 ? all.high + all.low : all.high;
}

#define PLUS(a, b) ((a) + (b))
#define TIMES(a, b) ((a) * (b))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))
#define LESSER(a, b) ((b) < (a) ? (b) : (a))

/* A NaN replaces anything, and nothing else replaces a NaN. */
#define DEFINE_EXTREME(name, type, better)                                                         \
    CORE_INLINE type name(type state, type value) {                                                \
        const type result = better(state, value);                                                  \
        return isnan(value) ? value : result;                                                      \
    }
DEFINE_EXTREME(greater_f32, float, GREATER)
DEFINE_EXTREME(lesser_f32, float, LESSER)
DEFINE_EXTREME(greater_f64, double, GREATER)
DEFINE_EXTREME(lesser_f64, double, LESSER)

#define S sum_f32
#define T float
#define CLEAR (-0.0f)
#define STEP PLUS
#define SETTLE settle_f32
#include "cpu/index/isa/combine.inc"

#define S sum_f64
#define T double
#define CLEAR (-0.0)
#define STEP PLUS
#define SETTLE settle_f64
#include "cpu/index/isa/combine.inc"

#define S long_sum_f32
#define T float
#define CLEAR (-0.0)
#define STEP PLUS
#define SETTLE settle_f32
#define STATE double
#define MERGE PLUS
#include "cpu/index/isa/combine.inc"

#define S long_sum_f64
#define T double
#define CLEAR ((pair){-0.0, 0})
#define STEP add_to_pair
#define SETTLE settle_pair
#define STATE pair
#define MERGE add_pairs
#include "cpu/index/isa/combine.inc"

#define S max_f32
#define T float
#define CLEAR (-INFINITY)
#define STEP greater_f32
#include "cpu/index/isa/combine.inc"

#define S min_f32
#define T float
#define CLEAR INFINITY
#define STEP lesser_f32
#include "cpu/index/isa/combine.inc"

#define S max_f64
#define T double
#define CLEAR (-INFINITY)
#define STEP greater_f64
#include "cpu/index/isa/combine.inc"

#define S min_f64
#define T double
#define CLEAR INFINITY
#define STEP lesser_f64
#include "cpu/index/isa/combine.inc"

#define S sum_u64
#define T uint64_t
#define CLEAR 0
#define STEP PLUS
#include "cpu/index/isa/combine.inc"

#define S prod_u64
#define T uint64_t
#define CLEAR 1
#define STEP TIMES
#include "cpu/index/isa/combine.inc"

#define S max_i64
#define T int64_t
#define CLEAR INT64_MIN
#define STEP GREATER
#include "cpu/index/isa/combine.inc"

#define S min_i64
#define T int64_t
#define CLEAR INT64_MAX
#define STEP LESSER
#include "cpu/index/isa/combine.inc"

#define S max_u64
#define T uint64_t
#define CLEAR 0
#define STEP GREATER
#include "cpu/index/isa/combine.inc"

#define S min_u64
#define T uint64_t
#define CLEAR UINT64_MAX
#define STEP LESSER
#include "cpu/index/isa/combine.inc"

const cpu_combine_table CPU_ISA_NAME(cpu_combine_table) = {
    .float32 = {&sum_f32, NULL, &max_f32, &min_f32},
    .float64 = {&sum_f64, NULL, &max_f64, &min_f64},
    .int64 = {&sum_u64, &prod_u64, &max_i64, &min_i64},
    .uint64 = {&sum_u64, &prod_u64, &max_u64, &min_u64},
    .long_sum32 = &long_sum_f32,
    .long_sum64 = &long_sum_f64,
    .sift = sift,
};
