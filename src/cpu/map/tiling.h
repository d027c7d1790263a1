/* How the CPU cuts a map into tiles, and which operands pass through buffers. */
#ifndef TENON_CPU_MAP_TILING_H
#define TENON_CPU_MAP_TILING_H

#include "plan/plan.h"

/* An operand as the loop sees it. */
typedef struct {
    const plan_view *view;
    char *data;      /* NULL for an index */
    tn_dtype stored; /* in memory */
    tn_dtype dtype;  /* in the loop */
    int64_t buffer;  /* its buffer's offset in a thread's scratch memory, or -1 */
    int64_t pitch;   /* bytes from one row of a tile to the next, where the loop finds them */
} cpu_map_operand;

enum { CPU_MAP_OPERANDS = SCALAR_MAX_INPUTS + 1 };

/* A tile is a box of `extents`, cut short at the far end of each axis. The loop runs once for each
 * of its rows along `row_axis`; or, if that is -1, once for all of it. */
typedef struct {
    const plan_map *plan;
    int count;                                  /* of operands */
    cpu_map_operand operands[CPU_MAP_OPERANDS]; /* the inputs, then out */
    unsigned constants;                         /* the inputs that stand still along a row */
    bool copies;                                /* no loop runs: a tile is one block copy */
    bool streams;                               /* out is written past the caches */
    int row_axis;
    int64_t extents[PLAN_MAX_DIMS];
    int64_t buffer_strides[PLAN_MAX_DIMS];
    int64_t tiles;
    int64_t index_buffer;  /* where indices wait to be cast */
    int64_t scratch_bytes; /* for each thread */
} cpu_map_tiling;

/* For a plan with at least one axis, which is to make at least `tasks` tiles if it can. */
void cpu_map_tile(cpu_map_tiling *tiling, const plan_map *plan, int64_t tasks);

#endif
