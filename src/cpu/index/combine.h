/* The parts of a scatter that combines: its accumulators, and what it learns from the indices. */
#ifndef TENON_CPU_INDEX_COMBINE_H
#define TENON_CPU_INDEX_COMBINE_H

#include "cpu/runtime/machine.h"
#include "plan/segments.h"

enum {
    /* Copies of a table that take single values in turn, so that a value need not wait for the one
     * before it to be stored. Four hide most of that latency. */
    CPU_COMBINE_COPIES = 4,
    /* A plain running sum of so many terms errs no more than a leaf of a reduction. */
    CPU_PLAIN_TERMS = 128
};

/* Row i of the values goes into row slots[i] of the states. Distances are in bytes. */
typedef struct {
    char *states;
    const char *values;
    const int64_t *slots; /* `extent` is added to a negative one */
    const int32_t *rows;  /* if set, only these `count` rows are taken */
    int64_t count, columns, extent;
    int64_t state_pitch, value_pitch;
    int64_t copy_pitch; /* 0 unless there are copies, and so one column and no `rows` */
} cpu_combine_block;

CORE_INLINE int64_t cpu_row_of(const cpu_combine_block *block, int64_t i) {
    return block->rows ? block->rows[i] : i;
}

/* One operation on values of one dtype. */
typedef struct {
    int64_t size; /* of a state */
    void (*clear)(void *states, int64_t count);
    void (*take)(const cpu_combine_block *block);
    /* Joins later states into earlier ones; or is NULL. */
    void (*merge)(void *states, const void *later, int64_t count);
    /* Combines states into values. A state that is still clear leaves its value's bits. */
    void (*settle)(void *values, const void *states, int64_t count);
} cpu_accumulator;

typedef struct {
    /* A state of these is a value, so out itself can be the table. By plan_reduction; floats have
     * no product. */
    const cpu_accumulator *float32[PLAN_MIN + 1], *float64[PLAN_MIN + 1];
    const cpu_accumulator *int64[PLAN_MIN + 1], *uint64[PLAN_MIN + 1];
    /* Sums of any length: in float64, and in two float64. */
    const cpu_accumulator *long_sum32, *long_sum64;
    /* Lists the rows of a block whose slots fall to one of the owners, and returns how many. Groups
     * of 2^shift slots are dealt out by a hash. */
    int64_t (*sift)(int32_t *rows, const cpu_combine_block *block, int shift, uint32_t owner,
                    uint32_t owners);
} cpu_combine_table;

CPU_ISA_DECLARE(cpu_combine_table, cpu_combine_table);

/* Products of float64 and of complex128, which keep their exponents apart. */
extern CORE_HIDDEN const cpu_accumulator cpu_real_products, cpu_complex_products;

/* Sets *crowded unless no place is named over CPU_PLAIN_TERMS times. It may be set needlessly. */
tn_status cpu_find_crowding(const plan_combine *plan, bool *crowded);
/* Whether a sample shows that an index often equals the one before it. */
bool cpu_indices_repeat(const plan_combine *plan);

/* The places that the indices name, numbered in the order in which they first occur. */
typedef struct {
    int64_t *slots;  /* the number of each index's place */
    int64_t *places; /* for each number */
    int64_t count;
    size_t bytes; /* of the allocation at `slots`, which the caller frees */
} cpu_places;

tn_status cpu_number_places(const plan_combine *plan, cpu_places *result);

/* One of `range` numbers, spread evenly for any pattern of keys. */
CORE_INLINE int64_t cpu_hash_below(int64_t key, int64_t range) {
    const uint64_t mixed = (uint64_t)key * 0x9E3779B97F4A7C15U;
    return (int64_t)(range >> 32 ? mixed % (uint64_t)range : (mixed >> 32) * (uint64_t)range >> 32);
}

CORE_INLINE int64_t cpu_place_of(int64_t index, int64_t extent) {
    return index + (index < 0 ? extent : 0);
}

#endif
