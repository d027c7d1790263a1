/* Copies of plain pieces whose rows are too short to be coalesced in the whole. A task is a tile of
 * up to GPU_TILE_COLUMNS columns and 2^chunk_shift rows. On a GPU it passes through local memory,
 * so that the lanes go through it piece by piece on one side and row by row on the other. */
#include "gpu/kernels/pieces/piece_table.h"

#define WORDS ((WHOLE_FORMAT & GPU_SIZE_MASK) > 2 ? 1 << ((WHOLE_FORMAT & GPU_SIZE_MASK) - 2) : 1)
#define PLANE (GPU_TILE_WORDS / WORDS)
#define BATCH 4

/* A column of the tile, and the part of its piece that lies in the tile. */
typedef struct {
    GLOBAL char *whole; /* the column's top */
    GLOBAL char *piece; /* the part's corner, or NULL for a fill */
    int64_t pitch;      /* the piece's */
    uint32_t first, width, inverse, padding;
} strip;

typedef struct {
    uint32_t rows, columns, inverse;
} extents;

#if GROUP_SIZE == 1
/* A CPU goes across a few rows at a time: no more than its first-level cache has ways, since with a
 * pitch of a power of two they all fall into one set. */
#define ROWS 8

FUNCTION void move_rows(const gpu_pieces_job *job, LOCAL const strip *strips, uint32_t columns,
                        uint32_t top, int rows, int split) {
    const int64_t whole_pitch = bytes_of(job->pitch, WHOLE_FORMAT);
    for (uint32_t column = 0; column < columns; column++) {
        LOCAL const strip *part = strips + column;
        const int64_t pitch = bytes_of(part->pitch, WHOLE_FORMAT);
        GLOBAL char *whole = part->whole + top * whole_pitch;
        GLOBAL char *piece =
            part->piece + top * pitch + bytes_of(column - part->first, WHOLE_FORMAT);
#pragma unroll
        for (int row = 0; row < rows; row++, whole += whole_pitch, piece += pitch)
            store_bits(split ? piece : whole, WHOLE_FORMAT,
                       load_bits(split ? whole : piece, WHOLE_FORMAT));
    }
}

/* No piece is a fill. */
FUNCTION void move_tile(const gpu_pieces_job *job, LOCAL const strip *strips, extents tile,
                        LOCAL uint32_t *staged) {
    uint32_t top = 0;
    for (; top + ROWS <= tile.rows; top += ROWS) {
        if (job->split)
            move_rows(job, strips, tile.columns, top, ROWS, 1);
        else
            move_rows(job, strips, tile.columns, top, ROWS, 0);
    }
    for (; top < tile.rows; top++) move_rows(job, strips, tile.columns, top, 1, job->split);
}
#else
/* Finds element `number` in the order of one side. Returns its slot in local memory, or -1. */
FUNCTION int find_element(const gpu_pieces_job *job, LOCAL const strip *strips, extents tile,
                          int in_whole, uint32_t number, GLOBAL char **address) {
    if (number >= tile.columns << job->chunk_shift) return -1;
    uint32_t row, column;
    if (in_whole) {
        row = quotient_of(number, tile.inverse);
        column = number - row * tile.columns;
        *address = strips[column].whole + bytes_of(row * job->pitch, WHOLE_FORMAT);
    } else {
        LOCAL const strip *part = strips + (number >> job->chunk_shift);
        const uint32_t within = number - (part->first << job->chunk_shift);
        row = quotient_of(within, part->inverse);
        column = within - row * part->width;
        *address =
            part->piece ? part->piece + bytes_of(row * part->pitch + column, WHOLE_FORMAT) : 0;
        column += part->first;
    }
    /* An odd pitch puts the elements of a column in different banks. */
    return row < tile.rows ? (int)(row * (tile.columns | 1) + column) : -1;
}

FUNCTION void move_tile(const gpu_pieces_job *job, LOCAL const strip *strips, extents tile,
                        LOCAL uint32_t *staged) {
    const uint32_t count = tile.columns << job->chunk_shift;
    for (uint32_t first = LOCAL_ID; first < count; first += BATCH * GROUP_SIZE) {
        gpu_bits loaded[BATCH];
        int slots[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            GLOBAL char *from = 0;
            slots[n] = find_element(job, strips, tile, job->split, first + n * GROUP_SIZE, &from);
            loaded[n] = job->fill;
            if (slots[n] >= 0 && from) loaded[n] = load_bits(from, WHOLE_FORMAT);
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            if (slots[n] >= 0) put_local(staged + slots[n], WORDS, PLANE, loaded[n]);
        }
    }
    BARRIER();
    for (uint32_t number = LOCAL_ID; number < count; number += GROUP_SIZE) {
        GLOBAL char *to = 0;
        const int slot = find_element(job, strips, tile, !job->split, number, &to);
        if (slot >= 0) store_bits(to, WHOLE_FORMAT, get_local(staged + slot, WORDS, PLANE));
    }
}
#endif

KERNEL piece_tiles(PIECES_PARAMETERS) {
    LOCAL_ARRAY strip strips[GPU_TILE_COLUMNS];
    LOCAL_ARRAY uint32_t staged[GPU_TILE_WORDS];
    const gpu_pieces_job *job = &launch.job;
    DECLARE_TABLE;
    const index_type end = end_of_tasks(&job->tasks), band_tasks = (index_type)job->band_tasks;
    for (index_type task = first_task(&job->tasks); task < end; task++) {
        const int64_t top = (int64_t)(task / band_tasks) << job->chunk_shift;
        const int64_t left =
            start_of(table, job->first) + (int64_t)(task % band_tasks) * GPU_TILE_COLUMNS;
        extents tile;
        tile.rows = (uint32_t)LESSER(job->rows - top, 1 << job->chunk_shift);
        tile.columns = (uint32_t)LESSER(start_of(table, job->last) - left, GPU_TILE_COLUMNS);
        tile.inverse = inverse_of(tile.columns);
        int64_t index = job->first;
        for (uint32_t i = LOCAL_ID; i < tile.columns; i += GROUP_SIZE) {
            const int64_t high = i == LOCAL_ID ? job->last : index + GROUP_SIZE;
            index = find_piece(table, index, LESSER(high, job->last - 1), 0, 0, left + i);
            const int64_t start = start_of(table, index), stop = start_of(table, index + 1);
            const uint64_t place = place_of(table, index);
            strip mine = {0, 0, stop - start, (uint32_t)GREATER(start - left, 0), 0, 0, 0};
            mine.width = (uint32_t)LESSER(stop - left, tile.columns) - mine.first;
            mine.inverse = inverse_of(mine.width);
            mine.whole = POINTER(char, whole) +
                         bytes_of(offset_of(table, index) + top * job->pitch + left + i - start,
                                  WHOLE_FORMAT);
            if (dtype_at(place)) {
                mine.piece = ADDRESS_OF(place) +
                             bytes_of(top * mine.pitch + left + mine.first - start, WHOLE_FORMAT);
            }
            strips[i] = mine;
        }
        BARRIER();
        move_tile(job, strips, tile, staged);
        BARRIER();
    }
}
