/* The kernels that move elements without reading them as numbers, for each size of element. Steps
 * and pitches are in bytes, counts are positive, and the two sides are disjoint. */
#ifndef TENON_CPU_COPY_MOVES_H
#define TENON_CPU_COPY_MOVES_H

#include "core/loops.h"
#include "cpu/runtime/machine.h"

/* Elements of 1, 2, 4, 8 and 16 bytes. */
enum { CPU_SIZE_CLASSES = 5 };

static inline int cpu_size_class(tn_dtype dtype) {
    return __builtin_ctz((unsigned)core_item_size(dtype));
}

/* The least extent that a transposition takes, in bytes: along the rows that it reads, and along
 * those that it writes. */
enum { CPU_TRANSPOSE_READS = 16, CPU_TRANSPOSE_WRITES = 32 };

typedef void cpu_strided_move(char *to, int64_t to_step, const char *from, int64_t from_step,
                              int64_t count);
/* `rows` rows of `length`, each contiguous in `to`. */
typedef void cpu_plane_move(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                            int64_t rows, int64_t length);

typedef struct {
    core_map_loop *copy[CPU_SIZE_CLASSES]; /* contiguous; the two sides may be identical */
    cpu_strided_move *strided[CPU_SIZE_CLASSES];
    /* Row r of `to` is element r of each of the `length` rows of `from`. */
    cpu_plane_move *transpose[CPU_SIZE_CLASSES];
    /* Row r of `to` repeats one element, that of row r of `from`. */
    cpu_plane_move *spread[CPU_SIZE_CLASSES];
    /* Row for row; `length` is in bytes. */
    cpu_plane_move *rows;
    /* The same past the caches, for results that nothing will find there. `settle` must follow
     * before another thread reads them. */
    cpu_plane_move *stream;
    void (*settle)(void);
    /* to[i] = first + i * step, which wraps. */
    void (*count)(uint64_t *to, uint64_t first, uint64_t step, int64_t count);
} cpu_move_kernels;

CPU_ISA_DECLARE(cpu_move_kernels, cpu_move_table);

/* Those of the chosen instruction set. Filled by cpu_start. */
extern CORE_HIDDEN cpu_move_kernels cpu_moves;

#endif
