/* Many rows that are shorter than a vector are transposed into a buffer, a batch at a time, and go
 * to the kernel that works across rows. It takes a row's elements in order, as the kernel along a
 * row that short does, so the bits do not depend on which of them a row meets. */
#ifndef TENON_CPU_REDUCE_ISA_SHORT_ROWS_H
#define TENON_CPU_REDUCE_ISA_SHORT_ROWS_H

#include "cpu/reduce/kernels.h"
#include "cpu/simd/transpose.h"

enum {
    /* The longest row that a buffer has room for. */
    SHORT_ROW_BYTES = 64,
    /* A transposition reads this much of a row at once. */
    SHORT_READ_BYTES = 16,
    /* The fewest rows that a transposition takes, at any size of element. */
    SHORT_LEAST_ROWS = 32,
    /* Enough to pay for a call, and few enough for the first cache. */
    SHORT_BATCH_ROWS = 128
};

typedef struct {
    _Alignas(CORE_CACHE_LINE) char bytes[SHORT_BATCH_ROWS * SHORT_ROW_BYTES];
} short_buffer;

/* How many leading rows can be transposed. A read may go past a row only into the next ones. */
CORE_INLINE int64_t short_readable(int64_t rows, int64_t bytes, int64_t pitch) {
    if (bytes >= SHORT_READ_BYTES) return rows;
    return pitch > 0 && pitch <= bytes ? rows - (SHORT_READ_BYTES - bytes + pitch - 1) / pitch : 0;
}

static void short_transpose(short_buffer *to, const char *from, int64_t pitch, int64_t rows,
                            int64_t length, int64_t size) {
    const int64_t columns = core_max(length, SHORT_READ_BYTES >> __builtin_ctzll((uint64_t)size));
    switch (size) {
    case 1: transpose_plane(to->bytes, SHORT_BATCH_ROWS, from, pitch, columns, rows, 1); break;
    case 2: transpose_plane(to->bytes, SHORT_BATCH_ROWS * 2L, from, pitch, columns, rows, 2); break;
    case 4: transpose_plane(to->bytes, SHORT_BATCH_ROWS * 4L, from, pitch, columns, rows, 4); break;
    default:
        transpose_plane(to->bytes, SHORT_BATCH_ROWS * 8L, from, pitch, columns, rows, 8);
        break;
    }
}

/* Folds leading rows of a block whose elements have up to 8 bytes, and returns how many. */
static CORE_NOINLINE int64_t short_fold(char *out, const cpu_fold_block *block, int64_t size,
                                        plan_reduction kind, cpu_across_kernel *across) {
    const int64_t length = block->length;
    int64_t rows = short_readable(block->rows, length * size, block->x_pitch), done = 0;
    if (kind == PLAN_DOT)
        rows = core_min(rows, short_readable(block->rows, length * size, block->y_pitch));
    if (kind == PLAN_DISTANCE && block->y_pitch != size) return 0;
    short_buffer x, y;
    while (rows - done >= SHORT_LEAST_ROWS) {
        const int64_t count = core_min(rows - done, SHORT_BATCH_ROWS),
                      pitch = SHORT_BATCH_ROWS * size;
        cpu_fold_block columns = {x.bytes, y.bytes, pitch, pitch, length, count};
        short_transpose(&x, block->x + done * block->x_pitch, block->x_pitch, count, length, size);
        if (kind == PLAN_DOT)
            short_transpose(&y, block->y + done * block->y_pitch, block->y_pitch, count, length,
                            size);
        if (kind == PLAN_DISTANCE) columns.y = block->y + done * size, columns.y_pitch = 0;
        across(out + done * size, &columns, false);
        done += count;
    }
    return done;
}

/* The same for a search. */
static CORE_NOINLINE int64_t short_find(int64_t *index, const cpu_fold_block *block, int64_t size,
                                        const char *values, cpu_find_kernel *across) {
    const int64_t length = block->length;
    const int64_t rows = short_readable(block->rows, length * size, block->x_pitch);
    int64_t done = 0;
    short_buffer x;
    while (rows - done >= SHORT_LEAST_ROWS) {
        const int64_t count = core_min(rows - done, SHORT_BATCH_ROWS);
        const cpu_fold_block columns = {x.bytes, NULL, SHORT_BATCH_ROWS * size, 0, length, count};
        short_transpose(&x, block->x + done * block->x_pitch, block->x_pitch, count, length, size);
        across(index + done, &columns, values + done * size);
        done += count;
    }
    return done;
}

#endif
