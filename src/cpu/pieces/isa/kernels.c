/* Copies and fills of many short runs. A run is covered by moves of one constant width, of which
 * the last overlaps its predecessor instead of passing the end. The width is chosen once for all
 * the rows of a piece, since a branch on a random length costs more than the copy.
 *
 * A join along an inner axis goes tile by tile: a few rows of some neighbouring pieces. A piece
 * whose row is a single move of up to 8 bytes is a strand. Joining strands is a transposition, and
 * to weave them is to do that for eight at a time, in registers where they are wide enough. */
#include "cpu/pieces/kernels.h"

#include "core/dtype.h"
#include "cpu/simd/simd.h"
#include "cpu/simd/transpose.h"

enum {
    VECTOR = CPU_VECTOR_BYTES,
    /* Runs of up to four of these use no wider move. One of 64 bytes straddles two cache lines
     * unless it is aligned, and such runs took up to a fifth longer. */
    SHORT_MOVE = VECTOR < 32 ? VECTOR : 32,
    /* From here on, the C library's string instructions beat a loop of vector moves. */
    LIBRARY_BYTES = 8192,
    /* Shorter runs gain from streaming stores only if they consist of whole cache lines. */
    STREAM_BYTES = 1024,
    /* A tile is so many neighbouring pieces that a row of it fills several lines of the whole, and
     * so few rows that those lines stay cached from one piece to the next at any pitch. */
    TILE_PIECES = 8,
    TILE_MOST_PIECES = 64,
    TILE_ROW_BYTES = 512,
    TILE_ROWS = 8,
    /* Rows that lie close together cannot evict each other, and are taken this many bytes at once.
     */
    TILE_BYTES = 16384,
    /* Pieces of one move a row are woven: as many as there are registers for their addresses, over
     * enough rows to use a cache line of each. */
    STRANDS = 8,
    WOVEN_ROWS = 16,
    /* Enough pieces of one row to cover a miss of the address translation and the last cache. */
    PIECES_AHEAD = 24
};

/* The runs of one piece. A fill reads the start of the job's pattern for every move. */
typedef struct {
    char *to;
    const char *from;
    int64_t to_pitch, from_pitch, rows, bytes;
} runs;

CORE_INLINE void move(char *to, const char *from, int64_t at, size_t width, bool fill) {
    from += fill ? 0 : at;
    if (width == VECTOR) {
        simd_store(to + at, simd_load(simd_u8, from));
    } else {
        memcpy(to + at, from, width);
    }
}

/* `moves` is from 1 to 4, and half of them, rounded down, are counted from the end. */
CORE_INLINE void move_short(runs r, size_t width, int moves, bool fill) {
    const int64_t step = (int64_t)width;
    do {
        move(r.to, r.from, 0, width, fill);
        if (moves >= 3) move(r.to, r.from, step, width, fill);
        if (moves == 4) move(r.to, r.from, r.bytes - 2 * step, width, fill);
        if (moves >= 2) move(r.to, r.from, r.bytes - step, width, fill);
        r.to += r.to_pitch;
        r.from += r.from_pitch;
    } while (--r.rows);
}

CORE_INLINE int64_t aligned_start(const char *to, int64_t alignment) {
    return (int64_t)(-(uintptr_t)to & (uintptr_t)(alignment - 1));
}

CORE_INLINE void move_vectors(char *to, const char *from, int64_t bytes, bool fill) {
    move(to, from, 0, VECTOR, fill);
    int64_t at = aligned_start(to + 1, VECTOR) + 1;
    /* A fill must stay in step with its pattern, whatever the alignment of its elements. */
    if (fill) at &= -(int64_t)CORE_MAX_ITEM_SIZE;
    for (; at < bytes - 4 * VECTOR; at += 4 * VECTOR) {
        for (int64_t i = 0; i < 4; i++) move(to, from, at + i * VECTOR, VECTOR, fill);
    }
    for (int64_t i = 4; i > 0; i--) move(to, from, bytes - i * VECTOR, VECTOR, fill);
}

/* Only whole lines are streamed: a line that is written both ways goes to memory twice. */
static void stream(char *to, const char *from, int64_t bytes) {
    const int64_t head = aligned_start(to, CORE_CACHE_LINE);
    if (head) memcpy(to, from, (size_t)head);
    int64_t at = head;
    for (; at + CORE_CACHE_LINE <= bytes; at += CORE_CACHE_LINE) {
        for (int64_t i = at; i < at + CORE_CACHE_LINE; i += VECTOR)
            simd_stream(to + i, simd_load(simd_u8, from + i));
    }
    if (at < bytes) memcpy(to + at, from + at, (size_t)(bytes - at));
}

/* Runs of more than two short moves. */
CORE_INLINE void move_long_runs(const cpu_pieces_job *job, runs r, bool fill) {
    if (r.bytes > 4 * VECTOR) {
        do {
            if (!fill && job->stream &&
                (r.bytes >= STREAM_BYTES ||
                 ((uintptr_t)r.to | (uintptr_t)r.bytes) % CORE_CACHE_LINE == 0)) {
                stream(r.to, r.from, r.bytes);
            } else if (!fill && r.bytes >= LIBRARY_BYTES) {
                memcpy(r.to, r.from, (size_t)r.bytes);
            } else {
                move_vectors(r.to, r.from, r.bytes, fill);
            }
            r.to += r.to_pitch;
            r.from += r.from_pitch;
        } while (--r.rows);
    } else if (VECTOR > 32 && r.bytes > 3 * VECTOR) {
        move_short(r, VECTOR, 4, fill);
    } else if (VECTOR > 32 && r.bytes > 2 * VECTOR) {
        move_short(r, VECTOR, 3, fill);
    } else {
        move_short(r, SHORT_MOVE, 4, fill);
    }
}

CORE_INLINE void move_runs(const cpu_pieces_job *job, runs r, bool fill) {
    if (r.bytes > 2 * SHORT_MOVE) {
        move_long_runs(job, r, fill);
    } else if (r.bytes >= SHORT_MOVE) {
        move_short(r, SHORT_MOVE, 2, fill);
    } else if (VECTOR > 16 && r.bytes >= 16) {
        move_short(r, 16, 2, fill);
    } else if (r.bytes >= 8) {
        move_short(r, 8, 2, fill);
    } else if (r.bytes == 4) {
        move_short(r, 4, 1, fill);
    } else if (r.bytes > 4) {
        move_short(r, 4, 2, fill);
    } else if (r.bytes > 1) {
        move_short(r, 2, 2, fill);
    } else {
        move_short(r, 1, 1, fill);
    }
}

static void block(const cpu_pieces_job *job, char *to, int64_t to_pitch, const char *from,
                  int64_t from_pitch, int64_t rows, int64_t bytes) {
    if (from) {
        move_runs(job, (runs){to, from, to_pitch, from_pitch, rows, bytes}, false);
    } else {
        move_runs(job, (runs){to, job->pattern, to_pitch, 0, rows, bytes}, true);
    }
}

/* `whole` is the start of the first row, and `pitch` is in bytes. */
CORE_INLINE void move_piece(const cpu_pieces_job *job, plan_piece piece, char *whole, int64_t pitch,
                            int64_t size, int64_t row, int64_t rows, bool split) {
    const int64_t bytes = piece.length * size;
    char *place = whole + piece.offset * size;
    if (split) {
        move_runs(job, (runs){piece.data + row * bytes, place, bytes, pitch, rows, bytes}, false);
    } else if (piece.data) {
        move_runs(job, (runs){place, piece.data + row * bytes, pitch, bytes, rows, bytes}, false);
    } else {
        block(job, place, pitch, NULL, 0, rows, bytes);
    }
}

CORE_INLINE void move_row(const cpu_pieces_job *job, const plan_piece *pieces, int64_t count,
                          bool split) {
    char *whole = job->plan->whole;
    const int64_t size = job->item_size;
    for (int64_t i = 0; i < count; i++) {
        if (i + PIECES_AHEAD < count) {
            const uintptr_t next = (uintptr_t)pieces[i + PIECES_AHEAD].data;
            const uintptr_t first = next ? next : (uintptr_t)whole; /* an unmapped hint is slow */
            simd_prefetch((const void *)first);
            simd_prefetch((const void *)(first + CORE_CACHE_LINE));
        }
        move_piece(job, pieces[i], whole, 0, size, 0, 1, split);
    }
}

/* Transposes a register's worth of rows, from `row` on, of strands 4 or 8 bytes wide. */
CORE_INLINE void weave_block(char *const *strands, char *place, int64_t pitch, int64_t row,
                             int width, bool split) {
    const int count = 16 / width, side = TRANSPOSE_BYTES / width, upper = side - count;
    transpose_u8 lines[4];
#pragma GCC unroll 8
    for (int block = 0; block < STRANDS / count; block++) {
        const int strand = split ? block * count : block / (side / count) * side;
        const int64_t at = row + (split ? 0 : block % (side / count) * count);
        char *corner = place + at * pitch + strand * width;
#pragma GCC unroll 4
        for (int i = 0; i < count; i++) {
            lines[i] = split ? transpose_load(corner + i * pitch, corner + (i + upper) * pitch)
                             : transpose_load(strands[strand + i] + at * width,
                                              strands[strand + i + upper] + at * width);
        }
        transpose_lanes(lines, width);
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            *(transpose_unaligned *)(split ? strands[strand + i] + at * width
                                           : corner + i * pitch) = lines[i];
    }
}

/* Rows [first, end) of STRANDS adjoining pieces of `width` bytes, a row at a time. They are more
 * streams than the processor follows by itself, so each asks for its next rows. */
CORE_INLINE void weave(const plan_piece *pieces, char *place, int64_t pitch, int64_t first,
                       int64_t end, int64_t width, bool split) {
    char *strands[STRANDS];
    for (int i = 0; i < STRANDS; i++) {
        strands[i] = pieces[i].data;
        for (int64_t at = 0; at < WOVEN_ROWS * width; at += CORE_CACHE_LINE)
            simd_prefetch((const void *)((uintptr_t)strands[i] + (uintptr_t)(end * width + at)));
    }
    const int64_t side = TRANSPOSE_BYTES / width;
    /* Prefetching the whole's next rows only slowed these blocks. */
    for (; width >= 4 && first + side <= end; first += side)
        weave_block(strands, place, pitch, first, (int)width, split);
    for (int64_t row = first; row < end; row++) {
        char *line = place + row * pitch;
        simd_prefetch((const void *)((uintptr_t)line + (uintptr_t)(WOVEN_ROWS * pitch)));
        for (int i = 0; i < STRANDS; i++) {
            char *own = strands[i] + row * width, *other = line + i * width;
            memcpy(split ? own : other, split ? other : own, (size_t)width);
        }
    }
}

CORE_INLINE void weave_all(const cpu_pieces_job *job, const plan_piece *pieces, int64_t count,
                           int64_t first_row, int64_t end_row, int64_t width) {
    const plan_pieces *plan = job->plan;
    const int64_t pitch = plan->pitch * job->item_size;
    for (int64_t row = first_row; row < end_row; row += WOVEN_ROWS) {
        const int64_t end = core_min(row + WOVEN_ROWS, end_row);
        for (int64_t i = 0; i < count; i += STRANDS) {
            char *place = plan->whole + pieces[i].offset * job->item_size;
            if (plan->split) {
                weave(pieces + i, place, pitch, row, end, width, true);
            } else {
                weave(pieces + i, place, pitch, row, end, width, false);
            }
        }
    }
}

/* A stack along the innermost axis is a transposition, in which a piece's row is a single move.
 * Takes the leading pieces that are like that, if they are enough, and returns their number. */
static int64_t move_strands(const cpu_pieces_job *job, const plan_piece *pieces, int64_t count,
                            int64_t first_row, int64_t end_row) {
    const int64_t length = pieces->length, width = length * job->item_size;
    if (width > 8 || (width & (width - 1))) return 0;
    int64_t alike = 0;
    while (alike < core_min(count, TILE_MOST_PIECES) && pieces[alike].data &&
           pieces[alike].length == length &&
           pieces[alike].offset == pieces->offset + alike * length)
        alike++;
    alike -= alike % STRANDS;
    if (alike == 0) return 0;
    switch (width) {
    case 1: weave_all(job, pieces, alike, first_row, end_row, 1); break;
    case 2: weave_all(job, pieces, alike, first_row, end_row, 2); break;
    case 4: weave_all(job, pieces, alike, first_row, end_row, 4); break;
    default: weave_all(job, pieces, alike, first_row, end_row, 8); break;
    }
    return alike;
}

/* Prefetching here, of either side, only slowed the copy. */
static void move_tiles(const cpu_pieces_job *job, const plan_piece *pieces, int64_t count,
                       int64_t first_row, int64_t end_row) {
    const bool split = job->plan->split;
    const int64_t size = job->item_size, pitch = job->plan->pitch * size;
    const int64_t height = core_max(TILE_ROWS, TILE_BYTES / core_max(core_abs(pitch), 1));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        end += move_strands(job, pieces + first, count - first, first_row, end_row);
        if (end > first) continue;
        int64_t width = 0;
        while (end < core_min(count, first + TILE_MOST_PIECES) &&
               (end < first + TILE_PIECES || width < TILE_ROW_BYTES))
            width += pieces[end++].length * size;
        for (int64_t row = first_row; row < end_row; row += height) {
            char *whole = job->plan->whole + row * pitch;
            const int64_t rows = core_min(height, end_row - row);
            for (int64_t i = first; i < end; i++)
                move_piece(job, pieces[i], whole, pitch, size, row, rows, split);
        }
    }
}

static void plain(const cpu_pieces_job *job, const plan_piece *pieces, int64_t count, int64_t row,
                  int64_t rows) {
    if (job->plan->rows > 1) {
        move_tiles(job, pieces, count, row, row + rows);
    } else if (job->plan->split) {
        move_row(job, pieces, count, true);
    } else {
        move_row(job, pieces, count, false);
    }
}

static void finish(void) { simd_stream_fence(); }

const cpu_pieces_kernels CPU_ISA_NAME(cpu_pieces_kernels) = {plain, block, finish};
