/* How a scatter that combines is carried out. combine_method.c chooses, and combine.c follows. */
#ifndef TENON_CPU_INDEX_COMBINE_JOB_H
#define TENON_CPU_INDEX_COMBINE_JOB_H

#include "cpu/index/combine.h"

/* A line is one tile of columns at one point of the outer axis. A slot is a row of its table. */
typedef struct {
    const plan_combine *plan;
    const cpu_accumulator *accumulator;
    tn_dtype dtype;     /* that the accumulator takes */
    int64_t parts;      /* its values in one element: 2 for a complex sum */
    int64_t state_size; /* for one element */
    int64_t tile, tiles;
    bool in_place;    /* out is the table */
    cpu_places named; /* if it has slots, only these places have one; else each place is its own */
    int64_t slots;
    int64_t chunks; /* stretches of the indices, each with tables of its own */
    int64_t copies; /* the tables of a chunk */
} cpu_combine_job;

/* The widest tile, so that a row of any dtype fits a buffer in the first cache. */
enum { CPU_COMBINE_TILE = 1024 };

/* Everything follows from the plan and its indices, and nothing from the threads. On success the
 * caller frees `named`. */
tn_status cpu_choose_combine(cpu_combine_job *job, const plan_combine *plan);

#endif
