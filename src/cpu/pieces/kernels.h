/* The kernels of joins and splits, for pieces that need no cast. */
#ifndef TENON_CPU_PIECES_KERNELS_H
#define TENON_CPU_PIECES_KERNELS_H

#include "cpu/runtime/machine.h"
#include "plan/plan.h"

/* A plan, and what its kernels need besides. */
typedef struct {
    const plan_pieces *plan;
    int64_t item_size;
    bool stream;                   /* so much is written that long runs should bypass the caches */
    char pattern[CORE_CACHE_LINE]; /* the fill, repeated */
} cpu_pieces_job;

/* Neither kernel touches a byte outside the rows that it is given. If job->stream is set,
 * `finish` must follow on the same thread. */
typedef struct {
    /* Rows [row, row + rows) of `count` plain pieces, which have the whole's dtype or no data. */
    void (*plain)(const cpu_pieces_job *job, const plan_piece *pieces, int64_t count, int64_t row,
                  int64_t rows);
    /* Copies `rows` runs of `bytes`, or fills them if `from` is NULL. Pitches are in bytes. */
    void (*block)(const cpu_pieces_job *job, char *to, int64_t to_pitch, const char *from,
                  int64_t from_pitch, int64_t rows, int64_t bytes);
    void (*finish)(void);
} cpu_pieces_kernels;

CPU_ISA_DECLARE(cpu_pieces_kernels, cpu_pieces_kernels);

#endif
