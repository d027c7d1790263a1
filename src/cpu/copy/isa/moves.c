/* Copies, fills and strided moves by the size of the element. */
#include "cpu/copy/moves.h"

#include "cpu/simd/splat.h"
#include "cpu/simd/transpose.h"

enum {
    VECTOR = CPU_VECTOR_BYTES,
    /* From here on the C library's choice of method repays the call and its tests. */
    LIBRARY_BYTES = 4096
};

/* From `width` to twice as many bytes, as two moves that may overlap. */
CORE_INLINE void move_ends(char *to, const char *from, int64_t bytes, int width) {
    char first[16], last[16];
    memcpy(first, from, width);
    memcpy(last, from + bytes - width, width);
    memcpy(to, first, width);
    memcpy(to + bytes - width, last, width);
}

CORE_INLINE void move_vector(char *to, const char *from, int64_t offset) {
    simd_store(to + offset, simd_load(simd_u8, from + offset));
}

/* bytes is a multiple of size. */
CORE_INLINE void move_bytes(char *to, const char *from, int64_t bytes, int size) {
    if (CORE_LIKELY(bytes >= VECTOR)) {
        if (CORE_UNLIKELY(bytes >= LIBRARY_BYTES)) {
            memmove(to, from, bytes);
            return;
        }
        int64_t done = 0;
        for (; done + 4 * VECTOR <= bytes; done += 4 * VECTOR) {
            for (int i = 0; i < 4; i++) move_vector(to, from, done + i * VECTOR);
        }
        if (done == bytes) return;
        for (int i = 0; i < 3 && done + (i + 1) * VECTOR < bytes; i++)
            move_vector(to, from, done + i * VECTOR);
        move_vector(to, from, bytes - VECTOR);
    } else if (VECTOR > 32 && bytes > 32) {
        move_ends(to, from, 32, 16);
        move_ends(to + bytes - 32, from + bytes - 32, 32, 16);
    } else if (size == 16 || bytes >= 16) {
        move_ends(to, from, bytes, 16);
    } else if (size == 8 || bytes >= 8) {
        move_ends(to, from, bytes, 8);
    } else if (size == 4 || bytes >= 4) {
        move_ends(to, from, bytes, 4);
    } else if (size == 2 || bytes >= 2) {
        move_ends(to, from, bytes, 2);
    } else {
        *to = *from;
    }
}

CORE_INLINE void fill(char *to, const char *element, int64_t bytes, int size) {
    const simd_u8 vector = splat_element(element, size);
#pragma GCC unroll 4
    for (int64_t done = 0; done < bytes - VECTOR; done += VECTOR) simd_store(to + done, vector);
    simd_store(to + bytes - VECTOR, vector);
}

CORE_INLINE void spread(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                        int64_t rows, int64_t bytes, int size) {
    for (int64_t row = 0; row < rows; row++, to += to_pitch, from += from_pitch) {
        if (size == VECTOR || bytes >= VECTOR) {
            fill(to, from, bytes, size);
        } else {
            const simd_u8 vector = splat_element(from, size);
            move_bytes(to, (const char *)&vector, bytes, size);
        }
    }
}

/* With a constant stride, which the compiler turns into shuffles. */
CORE_INLINE void pick(char *restrict to, const char *restrict from, int stride, int64_t count,
                      int size) {
    for (int64_t i = 0; i < count; i++) memcpy(to + i * size, from + i * stride * size, size);
}

CORE_INLINE void move_strided(char *to, int64_t to_step, const char *from, int64_t from_step,
                              int64_t count, int size) {
    if (to_step == size && count * size >= VECTOR) {
        if (from_step == 0) {
            fill(to, from, count * size, size);
            return;
        }
        if (size < 16 && from_step == -size) {
            pick(to, from, -1, count, size);
            return;
        }
        if (size < 8 && from_step == 2 * size) {
            pick(to, from, 2, count, size);
            return;
        }
    }
    int64_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (int k = 0; k < 4; k++)
            memcpy(to + (i + k) * to_step, from + (i + k) * from_step, size);
    }
    for (; i < count; i++) memcpy(to + i * to_step, from + i * from_step, size);
}

#define DEFINE_MOVES(size)                                                                         \
    static void copy_##size(void *out, const void *a, const void *b, int64_t count,                \
                            core_constant constant) {                                              \
        (void)b, (void)constant;                                                                   \
        move_bytes(out, a, count *(size), size);                                                   \
    }                                                                                              \
    static void strided_##size(char *to, int64_t to_step, const char *from, int64_t from_step,     \
                               int64_t count) {                                                    \
        move_strided(to, to_step, from, from_step, count, size);                                   \
    }                                                                                              \
    static void spread_##size(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,    \
                              int64_t rows, int64_t length) {                                      \
        spread(to, to_pitch, from, from_pitch, rows, length *(size), size);                        \
    }                                                                                              \
    static void transpose_##size(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, \
                                 int64_t rows, int64_t length) {                                   \
        transpose_plane(to, to_pitch, from, from_pitch, rows, length, size);                       \
    }
DEFINE_MOVES(1)
DEFINE_MOVES(2)
DEFINE_MOVES(4)
DEFINE_MOVES(8)
DEFINE_MOVES(16)

static void move_rows(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                      int64_t rows, int64_t bytes) {
    for (int64_t row = 0; row < rows; row++)
        move_bytes(to + row * to_pitch, from + row * from_pitch, bytes, 1);
}

/* Only whole cache lines are streamed: a part of one would cost a read after all. */
static void stream_rows(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                        int64_t rows, int64_t bytes) {
    for (int64_t row = 0; row < rows; row++) {
        char *target = to + row * to_pitch;
        const char *source = from + row * from_pitch;
        int64_t done = core_min((int64_t)(-(uintptr_t)target % CORE_CACHE_LINE), bytes);
        if (done > 0) move_bytes(target, source, done, 1);
        for (; done + CORE_CACHE_LINE <= bytes; done += CORE_CACHE_LINE) {
            for (int i = 0; i < CORE_CACHE_LINE; i += VECTOR)
                simd_stream(target + done + i, simd_load(simd_u8, source + done + i));
        }
        if (done < bytes) move_bytes(target + done, source + done, bytes - done, 1);
    }
}

static void count_up(uint64_t *to, uint64_t first, uint64_t step, int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++, first += step) to[i] = first;
}

static void settle(void) { simd_stream_fence(); }

const cpu_move_kernels CPU_ISA_NAME(cpu_move_table) = {
    .copy = {copy_1, copy_2, copy_4, copy_8, copy_16},
    .strided = {strided_1, strided_2, strided_4, strided_8, strided_16},
    .transpose = {transpose_1, transpose_2, transpose_4, transpose_8, transpose_16},
    .spread = {spread_1, spread_2, spread_4, spread_8, spread_16},
    .rows = move_rows,
    .stream = stream_rows,
    .settle = settle,
    .count = count_up,
};
