/* The kernels of scans. A floating sum runs plainly within blocks of 32 vectors or rows. The total
 * of the earlier blocks is carried in two parts, of which the second holds what the first has
 * rounded away, and is dropped after an infinity or a NaN. Products and integers run in order. */
#ifndef TENON_CPU_SCAN_KERNELS_H
#define TENON_CPU_SCAN_KERNELS_H

#include "core/loops.h"
#include "cpu/runtime/machine.h"
#include "plan/plan.h"

/* A row may be scanned in segments of this size, which is a whole number of blocks. One fits the
 * first cache, where a second pass over it costs little. */
enum { CPU_SEGMENT_BYTES = 16384 };

/* What a segment leaves for the next. The parts mean nothing until it is `started`. */
typedef struct {
    bool started;
    scalar_value high, low;
} cpu_carry;

/* Rows (1 or more) of `length` (1 or more) contiguous elements, with pitches in bytes. out is x or
 * is disjoint from it. */
typedef struct {
    char *out;
    const char *x;
    int64_t out_pitch, x_pitch;
    int64_t rows, length;
} cpu_scan_block;

/* A scan across rows keeps this many arrays of a row's length, each rounded up to a cache line. */
enum { CPU_SCAN_STATES = 3 };

typedef struct {
    /* Scans each row. With a carry there is one row, which is a segment. */
    void (*along)(const cpu_scan_block *block, cpu_carry *carry);
    /* Scans each column. `done` rows came before, with the same states. */
    void (*across)(const cpu_scan_block *block, void *states, int64_t done);
    /* The same bits as `along` in three steps, of which only `advance` needs the segments in order;
     * NULL where there are none. `begin` scans each block alone, `advance` moves a carry over its
     * results, and `complete` adds to them the carry from before. */
    void (*begin)(void *out, const void *x, int64_t length);
    void (*advance)(cpu_carry *carry, const void *out, int64_t length);
    void (*complete)(void *out, int64_t length, const cpu_carry *carry);
    core_fold_loop *loop; /* `along` for one whole row of a sum */
} cpu_scan_kernels;

typedef struct {
    const cpu_scan_kernels *sums[CORE_DTYPE_COUNT], *products[CORE_DTYPE_COUNT];
} cpu_scan_table;

CPU_ISA_DECLARE(cpu_scan_table, cpu_scan_table);

#endif
