/* Block copies between many arrays and one, in one launch.
 *
 * The cuts that jobs.h describes give piece i the tickets from i + (start >> chunk_shift) on: one,
 * and one more for each multiple of the chunk that it reaches. So a long piece is shared out, short
 * ones are not crowded into one team, and one table serves for any chunk. A task is a ticket in a
 * band of rows, and its team finds the piece by one short binary search. BLOCKS is 0 if all pieces
 * are plain. */
#include "gpu/kernels/pieces/piece_table.h"

#include "gpu/kernels/pieces/rectangle.h"

/* A rectangle as the table has it, with distances in elements. */
typedef struct {
    int64_t offset, pitch, step;
} placement;

/* A crossed block is shared out in patches of this many rows and columns, so that both sides move
 * whole sectors. */
#define PATCH_ROWS 32
#define PATCH_COLUMNS 16

/* 64-bit division is slow on GPUs. */
FUNCTION uint64_t divide(uint64_t a, uint64_t b) {
    return (a | b) >> 32 ? a / b : (uint32_t)a / (uint32_t)b;
}

/* The longest rectangle of a block that starts at a position and has at most `count` elements. */
FUNCTION void cut_block(piece_table table, int64_t block, uint64_t position, uint32_t count,
                        rectangle *area, placement *piece, placement *whole) {
    const int64_t rank = word_at(table, block + 2), extents = block + 3;
    piece->offset = piece->pitch = whole->pitch = 0;
    whole->offset = word_at(table, block);
    area->rows = 1;
    int whole_rows = 0;
    for (int64_t axis = rank - 1; axis >= 0; axis--) {
        const uint64_t extent = word_at(table, extents + axis);
        const int64_t piece_stride = word_at(table, extents + rank + axis);
        const int64_t whole_stride = word_at(table, extents + 2 * rank + axis);
        const uint64_t outer = axis > 0 ? divide(position, extent) : 0;
        const int64_t coordinate = position - outer * extent;
        const uint32_t room = (uint32_t)LESSER(extent - coordinate, count);
        piece->offset += coordinate * piece_stride;
        whole->offset += coordinate * whole_stride;
        position = outer;
        if (axis == rank - 1) {
            area->columns = room;
            whole_rows = room == extent;
            piece->step = piece_stride;
            whole->step = whole_stride;
        } else if (axis == rank - 2) {
            if (whole_rows) area->rows = LESSER(room, count / area->columns);
            piece->pitch = piece_stride;
            whole->pitch = whole_stride;
        }
    }
}

/* In a crossed block, positions count through strips of PATCH_ROWS rows, column by column. A patch
 * belongs to whoever has its first position. These are the patches for up to `count` positions. */
typedef struct {
    uint64_t corner; /* as a position of cut_block's */
    uint32_t rows, columns, positions;
} patches;

FUNCTION patches find_patches(piece_table table, int64_t block, uint64_t position, uint32_t count) {
    const int64_t rank = word_at(table, block + 2);
    const uint64_t height = word_at(table, block + 1 + rank),
                   width = word_at(table, block + 2 + rank);
    const uint64_t line = divide(position, width), row = line - divide(line, height) * height;
    const uint64_t strip = (line - row % PATCH_ROWS) * width, skipped = position - strip;
    patches found;
    found.rows = (uint32_t)LESSER(height - (row - row % PATCH_ROWS), PATCH_ROWS);
    found.positions = (uint32_t)LESSER(found.rows * width - skipped, count);
    const uint64_t size = found.rows * PATCH_COLUMNS;
    const uint64_t left = divide(skipped + size - 1, size) * PATCH_COLUMNS;
    const uint64_t right = divide(skipped + found.positions + size - 1, size) * PATCH_COLUMNS;
    found.corner = strip + left;
    found.columns = (uint32_t)(LESSER(right, width) - LESSER(left, width));
    return found;
}

/* Whether a block is made of many rectangles that are each too small for the team. */
FUNCTION int has_small_rectangles(piece_table table, int64_t block, uint32_t lanes) {
    const int64_t rank = word_at(table, block + 2);
    return rank > 2 && word_at(table, block + 1 + rank) * word_at(table, block + 2 + rank) < lanes;
}

FUNCTION side side_of(GLOBAL char *base, placement where, uint32_t format) {
    const side result = {base + bytes_of(where.offset, format), bytes_of(where.pitch, format),
                         bytes_of(where.step, format)};
    return result;
}

FUNCTION void copy_ticket(piece_table table, int64_t index, int64_t ticket, int64_t first_row,
                          GLOBAL char *data, GLOBAL char *whole, uint32_t lane, uint32_t lanes) {
    const gpu_pieces_job *job = table.job;
    const uint64_t place = place_of(table, index);
    const int64_t start = start_of(table, index), end = start_of(table, index + 1);
    const int64_t cut = (ticket - index) << job->chunk_shift, offset = offset_of(table, index);
    const int64_t column = GREATER(cut, start) - start;
    rectangle area;
    area.dtype = dtype_at(place);
    area.fill = job->fill;
    area.rows = (uint32_t)LESSER(job->rows - first_row, job->band_rows);
    area.columns = (uint32_t)(LESSER(cut + (1 << job->chunk_shift), end) - start - column);
    placement in_piece = {first_row * (end - start) + column, end - start, 1};
    placement in_whole = {offset + first_row * job->pitch + column, job->pitch, 1};

    /* A block gives the ticket as many consecutive elements as its rectangle would have. */
    const int is_block = BLOCKS && (place >> GPU_PLACE_BLOCK & 1);
    area.crossed = BLOCKS && GROUP_SIZE > 1 && (place >> GPU_PLACE_CROSSED & 1);
    int64_t position = column * job->rows + first_row * area.columns;
    int64_t stop = position + area.rows * area.columns;
    if (is_block) {
        stop = LESSER(stop, word_at(table, offset + 1));
        if (GROUP_SIZE > 1 && has_small_rectangles(table, offset, lanes)) {
            const uint32_t share = (area.rows * area.columns + lanes - 1) >> job->team_shift;
            position += lane * share;
            stop = LESSER(stop, position + share);
            lane = 0;
            lanes = 1;
        }
    }
    while (position < stop) {
        if (is_block) {
            const uint32_t count = (uint32_t)(stop - position);
            patches mine = {(uint64_t)position, 0, 0, 0};
            if (area.crossed) mine = find_patches(table, offset, position, count);
            cut_block(table, offset, mine.corner, count, &area, &in_piece, &in_whole);
            if (area.crossed) {
                area.rows = mine.rows;
                area.columns = mine.columns;
            }
            position += area.crossed ? mine.positions : area.rows * area.columns;
            if (area.columns == 0) continue;
        }
        const side piece_side = side_of(data, in_piece, PIECE_FORMAT(&area));
        const side whole_side = side_of(whole, in_whole, WHOLE_FORMAT);
        area.to = job->split ? piece_side : whole_side;
        area.from = job->split ? whole_side : piece_side;
        copy_rectangle(&area, lane, lanes);
        if (!is_block) break;
    }
}

KERNEL pieces(PIECES_PARAMETERS) {
    const gpu_pieces_job *job = &launch.job;
    DECLARE_TABLE;
    const uint32_t shift = job->chunk_shift, team_shift = GROUP_SIZE > 1 ? job->team_shift : 0;
    const uint32_t lanes = 1u << team_shift, teams = GROUP_SIZE >> team_shift;
    const int64_t first_chunk = start_of(table, job->first) >> shift;
    const int64_t last_chunk = start_of(table, job->last) >> shift;
    const index_type end = end_of_tasks(&job->tasks), band_tasks = (index_type)job->band_tasks;
    index_type task = first_task(&job->tasks) + (LOCAL_ID >> team_shift);
    index_type band = task / band_tasks, within = task - band * band_tasks;
    int64_t index = -1;
    for (; task < end; task += teams, within += teams) {
        for (; within >= band_tasks; within -= band_tasks, band++) index = -1;
        const int64_t ticket = job->first + first_chunk + within;
        /* Each piece has a ticket, so this one is at most `teams` past the one before. */
        const int64_t low = index >= 0 ? index : GREATER(job->first, ticket - last_chunk);
        const int64_t high = index >= 0 ? index + teams : ticket - first_chunk;
        index = find_piece(table, low, LESSER(high, job->last - 1), 1, shift, ticket);
        copy_ticket(table, index, ticket, (int64_t)band * job->band_rows,
                    ADDRESS_OF(place_of(table, index)), POINTER(char, whole),
                    LOCAL_ID & (lanes - 1), lanes);
    }
}
