/* Transposition in registers. Each 16-byte lane of a register is loaded from a row of its own, so
 * that no shuffle has to cross lanes. Registers are at most 32 bytes: wider ones would save few
 * shuffles, and read more rows at once than a cache set has ways. */
#ifndef TENON_CPU_SIMD_TRANSPOSE_H
#define TENON_CPU_SIMD_TRANSPOSE_H

#include "cpu/simd/shuffle.h"

#define TRANSPOSE_BYTES (CPU_VECTOR_BYTES > 16 ? 32 : 16)
typedef uint8_t transpose_u8 __attribute__((vector_size(TRANSPOSE_BYTES)));
typedef uint16_t transpose_u16 __attribute__((vector_size(TRANSPOSE_BYTES)));
typedef uint32_t transpose_u32 __attribute__((vector_size(TRANSPOSE_BYTES)));
typedef uint64_t transpose_u64 __attribute__((vector_size(TRANSPOSE_BYTES)));
typedef uint8_t transpose_unaligned __attribute__((vector_size(TRANSPOSE_BYTES), aligned(1)));

#define TRANSPOSE_SHUFFLE(type, ...)                                                               \
    (transpose_u8) simd_shuffle(type, (type)a, (type)b, __VA_ARGS__)

/* Indices that take elements from i on in turns from a and b, which have n elements each. */
#define TRANSPOSE_ZIP_2(n, i) (i), (n) + (i)
#define TRANSPOSE_ZIP_4(n, i) TRANSPOSE_ZIP_2(n, i), TRANSPOSE_ZIP_2(n, (i) + 1)
#define TRANSPOSE_ZIP_8(n, i) TRANSPOSE_ZIP_4(n, i), TRANSPOSE_ZIP_4(n, (i) + 2)
#define TRANSPOSE_ZIP_16(n, i) TRANSPOSE_ZIP_8(n, i), TRANSPOSE_ZIP_8(n, (i) + 4)
#if TRANSPOSE_BYTES == 32
#define TRANSPOSE_ZIP(k, i) TRANSPOSE_ZIP_##k(2 * (k), i), TRANSPOSE_ZIP_##k(2 * (k), (k) + (i))
#else
#define TRANSPOSE_ZIP(k, i) TRANSPOSE_ZIP_##k(k, i)
#endif
#define TRANSPOSE_HALF(type, k)                                                                    \
    (upper ? TRANSPOSE_SHUFFLE(type, TRANSPOSE_ZIP(k, (k) / 2))                                    \
           : TRANSPOSE_SHUFFLE(type, TRANSPOSE_ZIP(k, 0)))

/* Interleaves the lower or upper halves of each lane. */
CORE_INLINE transpose_u8 transpose_zip(transpose_u8 a, transpose_u8 b, bool upper, int size) {
    switch (size) {
    case 1: return TRANSPOSE_HALF(transpose_u8, 16);
    case 2: return TRANSPOSE_HALF(transpose_u16, 8);
    case 4: return TRANSPOSE_HALF(transpose_u32, 4);
    default: return TRANSPOSE_HALF(transpose_u64, 2);
    }
}

CORE_INLINE transpose_u8 transpose_load(const char *from, const char *upper) {
#if TRANSPOSE_BYTES == 32
    return (transpose_u8)_mm256_loadu2_m128i((const __m128i *)upper, (const __m128i *)from);
#else
    (void)upper;
    return *(const transpose_unaligned *)from;
#endif
}

/* Transposes each lane of 16 / size registers. */
CORE_INLINE void transpose_lanes(transpose_u8 *rows, int size) {
    const int count = 16 / size;
    transpose_u8 zipped[16];
#pragma GCC unroll 4
    for (int stage = 1; stage < count; stage *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < count; i++)
            zipped[i] = transpose_zip(rows[i / 2], rows[(i + count) / 2], i % 2, size);
#pragma GCC unroll 16
        for (int i = 0; i < count; i++) rows[i] = zipped[i];
    }
}

/* Reads 16 bytes from each of a register's worth of rows, and writes 16 / size registers. */
CORE_INLINE void transpose_block(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                 int size) {
    const int count = 16 / size, upper = TRANSPOSE_BYTES > 16 ? count : 0;
    transpose_u8 rows[16];
#pragma GCC unroll 16
    for (int i = 0; i < count; i++)
        rows[i] = transpose_load(from + i * from_pitch, from + (i + upper) * from_pitch);
    transpose_lanes(rows, size);
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) *(transpose_unaligned *)(to + i * to_pitch) = rows[i];
}

/* The last block along each axis overlaps the one before it. */
CORE_INLINE void transpose_plane(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                 int64_t rows, int64_t length, int size) {
    const int height = 16 / size, width = TRANSPOSE_BYTES / size;
    for (int64_t next = 0; next < length; next += width) {
        const int64_t column = core_min(next, length - width);
        for (int64_t below = 0; below < rows; below += height) {
            const int64_t row = core_min(below, rows - height);
            transpose_block(to + row * to_pitch + column * size, to_pitch,
                            from + column * from_pitch + row * size, from_pitch, size);
        }
    }
}

#endif
