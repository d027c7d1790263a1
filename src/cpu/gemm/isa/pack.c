/* Packs a block of a matrix into the panels that a register tile reads in order. Only the size of
 * an element matters here. */
#include "cpu/gemm/kernels.h"
#include "cpu/simd/shuffle.h"

/* Rows that are copied side by side: few enough for the prefetchers to follow each of them, and
 * enough that each panel gets a run of whole cache lines. */
enum { ROWS_AT_ONCE = 8 };

typedef uint32_t quad __attribute__((vector_size(16)));
typedef uint64_t pair __attribute__((vector_size(16)));

/* One matrix, with strides in bytes. */
typedef struct {
    char *to;
    const char *from;
    int64_t row, column, rows, columns, width;
} block;

/* For contiguous rows, of which a panel takes `bytes`. */
CORE_INLINE void copy_rows(block x, int64_t size, int64_t bytes) {
    const int64_t length = x.columns * size;
    for (int64_t top = 0; top < x.rows; top += ROWS_AT_ONCE) {
        const int64_t rows = core_min(ROWS_AT_ONCE, x.rows - top);
        const char *from = x.from + top * x.row;
        char *to = x.to + top * bytes;
        int64_t done = 0;
        for (; done + bytes <= length; done += bytes, to += x.rows * bytes) {
#pragma GCC unroll 1
            for (int64_t i = 0; i < rows; i++) {
                simd_prefetch(from + (i + ROWS_AT_ONCE) * x.row + done);
                int64_t at = 0;
#pragma GCC unroll 4
                for (; at + CPU_VECTOR_BYTES <= bytes; at += CPU_VECTOR_BYTES)
                    simd_store(to + i * bytes + at,
                               simd_load(simd_u8, from + i * x.row + done + at));
                simd_copy_short(to + i * bytes + at, from + i * x.row + done + at,
                                (size_t)(bytes - at), 1);
            }
        }
        for (int64_t i = 0; done < length && i < rows; i++)
            memcpy(to + i * bytes, from + i * x.row + done, (size_t)(length - done));
    }
}

/* Transposes a square of 16 bytes a side. */
CORE_INLINE void transpose_square(char *to, int64_t to_row, const char *from, int64_t from_column,
                                  int64_t size) {
    pair lines[4];
    for (int j = 0; j < 16 / size; j++) memcpy(&lines[j], from + j * from_column, 16);
    if (size == 4) {
        const quad a = (quad)lines[0], b = (quad)lines[1], c = (quad)lines[2], d = (quad)lines[3];
        lines[0] = (pair)simd_shuffle(quad, a, b, 0, 4, 1, 5);
        lines[1] = (pair)simd_shuffle(quad, c, d, 0, 4, 1, 5);
        lines[2] = (pair)simd_shuffle(quad, a, b, 2, 6, 3, 7);
        lines[3] = (pair)simd_shuffle(quad, c, d, 2, 6, 3, 7);
    }
    for (int i = 0; i < 16 / size; i += 2) {
        const pair low = simd_shuffle(pair, lines[i], lines[i + 1], 0, 2);
        const pair high = simd_shuffle(pair, lines[i], lines[i + 1], 1, 3);
        memcpy(to + i * to_row, &low, 16);
        memcpy(to + (i + 1) * to_row, &high, 16);
    }
}

/* For any strides. It goes down a few columns at a time, by squares where they are contiguous. */
CORE_INLINE void copy_columns(block x, int64_t size) {
    const int64_t side = size < 4 ? 1 : 16 / size, pitch = x.width * size;
    for (int64_t left = 0; left < x.columns; left += x.width) {
        const int64_t columns = core_min(x.width, x.columns - left);
        const char *from = x.from + left * x.column;
        char *to = x.to + left * x.rows * size;
        int64_t squared = 0;
        if (side > 1 && x.row == size && columns >= side) {
            squared = x.rows / side * side;
            for (int64_t next = 0; next < columns; next += side) {
                const int64_t j = core_min(next, columns - side);
#pragma GCC unroll 1
                for (int64_t i = 0; i < squared; i += side) {
                    const char *square = from + j * x.column + i * size;
                    simd_prefetch(square + (2 * side + i % (side * side) / side) * x.column);
                    transpose_square(to + i * pitch + j * size, pitch, square, x.column, size);
                }
            }
        }
        for (int64_t j = 0; squared < x.rows && j < columns; j++) {
#pragma GCC unroll 1
            for (int64_t i = squared; i < x.rows; i++)
                memcpy(to + i * pitch + j * size, from + j * x.column + i * x.row, (size_t)size);
        }
    }
}

static void pack(const cpu_gemm_packing *packing) {
    enum { B_PANEL_BYTES = SIMD_REGISTERS / 8 * CPU_VECTOR_BYTES };
    const int64_t size = packing->item_size, bytes = packing->width * size;
    block x = {packing->to,
               packing->from.data,
               packing->from.row * size,
               packing->from.column * size,
               packing->rows,
               packing->columns,
               packing->width};
    for (int64_t i = 0; i < packing->count; i++) {
        if (x.column == size) {
            /* The usual widths as constants: a panel of b, and those of a's 4- and 8-byte parts. */
            switch (bytes) {
            case B_PANEL_BYTES: copy_rows(x, size, B_PANEL_BYTES); break;
            case CPU_GEMM_MOST_ROWS * 4: copy_rows(x, size, CPU_GEMM_MOST_ROWS * 4L); break;
            case CPU_GEMM_MOST_ROWS * 8: copy_rows(x, size, CPU_GEMM_MOST_ROWS * 8L); break;
            default: copy_rows(x, size, bytes);
            }
        } else {
            switch (size) {
            case 1: copy_columns(x, 1); break;
            case 2: copy_columns(x, 2); break;
            case 4: copy_columns(x, 4); break;
            case 8: copy_columns(x, 8); break;
            default: copy_columns(x, 16);
            }
        }
        x.from += packing->from.next * size;
        x.to += packing->to_next * size;
    }
}

const cpu_gemm_packer CPU_ISA_NAME(cpu_gemm_packers) = {pack};
