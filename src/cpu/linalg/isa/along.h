/* The inner loops of scalar/linalg/lines.inc for one matrix, with vectors along its lines.
 *
 * A loop covers its stretch of a line with aligned vectors, and puts back what the first and the
 * last held outside it. So no access spans two cache lines, none needs a mask that only some
 * processors have, and a load can take its value from a store that is still under way. The lines of
 * one call are a whole number of vectors apart, unless they have one number each. */
#ifndef TENON_CPU_LINALG_ISA_ALONG_H
#define TENON_CPU_LINALG_ISA_ALONG_H

#include "cpu/linalg/isa/dialect.h"

#define LINALG_INDEXED 1
#include "scalar/linalg/single.h"

#include "scalar/linalg/sums.inc"

enum {
    UNIT = LANES / PARTS, /* numbers in a vector */
    /* The sums of a tile, and a row of it, leave a few registers for the factors. */
    TILE_LINES = 4,
    TILE_VECTORS = SIMD_REGISTERS / 8,
    /* A dot product adds up this many numbers apart, before they join the rest. */
    DOT_STRETCH = 64 * UNIT
};

/* Vectors start at `first`, which is not positive, and every UNIT numbers up to `last`. */
typedef struct {
    int64_t first, last;
    vector_bits head, tail; /* the lanes of those two that lie within the stretch */
} cover;

/* For a positive length. */
CORE_INLINE cover cover_of(linalg_pointer x, int64_t length) {
    const int64_t size = sizeof *x, before = (int64_t)((uintptr_t)x % CPU_VECTOR_BYTES) / size;
    const int64_t last = ((before + length - 1) & -UNIT) - before;
    return (cover){-before, last, (vector_bits)lanes_last((UNIT - before) * size),
                   ~(vector_bits)lanes_last((last + UNIT - length) * size)};
}

CORE_INLINE vector_bits lanes_within(const cover *c, int64_t at) {
    vector_bits lanes = ~(vector_bits){0};
    if (at == c->first) lanes = c->head;
    if (at == c->last) lanes &= c->tail;
    return lanes;
}

CORE_INLINE vector load(linalg_pointer x) { return simd_load(vector, x); }
CORE_INLINE vector only(vector_bits mask, vector v) { return (vector)(mask & (vector_bits)v); }

CORE_INLINE void store_where(vector_bits mask, linalg_pointer x, vector v) {
    simd_store(x, lanes_select(mask, v, load(x)));
}

/* Runs a statement for each vector of a cover, where `at` is its start and `mask` its lanes. */
#define FOR_EACH_VECTOR(x, length, ...)                                                            \
    do {                                                                                           \
        if ((length) == 0) break;                                                                  \
        const cover whole = cover_of(x, length);                                                   \
        vector_bits edge = whole.head;                                                             \
        int64_t at = whole.first;                                                                  \
        for (; at < whole.last; at += UNIT, edge = ~(vector_bits){0}) {                            \
            const vector_bits mask = edge;                                                         \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        const vector_bits mask = edge & whole.tail;                                                \
        __VA_ARGS__;                                                                               \
    } while (0)

/* Each complex number times i. */
CORE_INLINE vector turned(vector v) { return simd_swap_pairs(v) * simd_minus_plus(vector); }

/* Folds the lanes into the first `parts`, by sums or by maxima. */
CORE_INLINE vector fold(vector v, bool greatest) {
    UNROLLED for (int bytes = CPU_VECTOR_BYTES / 2; bytes >= LINALG_BITS / 8; bytes /= 2) {
        const vector moved = (vector)simd_move_down((simd_u64)v, bytes);
        if (greatest)
            v = lanes_greater(v, moved);
        else
            v += moved;
    }
    return v;
}

LINALG_ROUTINE void linalg_clear(linalg_pointer x, int64_t length) {
    FOR_EACH_VECTOR(x, length, simd_store(x + at, only(~mask, load(x + at))));
}

LINALG_ROUTINE void linalg_scale(linalg_pointer x, int64_t length, linalg_real factor) {
    FOR_EACH_VECTOR(x, length, store_where(mask, x + at, load(x + at) * factor));
}

LINALG_ROUTINE void linalg_divide(linalg_pointer x, int64_t length, linalg_real divisor) {
    FOR_EACH_VECTOR(x, length, store_where(mask, x + at, load(x + at) / divisor));
}

LINALG_ROUTINE void linalg_multiply(linalg_pointer x, int64_t length, linalg_number factor) {
#if LINALG_COMPLEX
    FOR_EACH_VECTOR(
        x, length,
        store_where(mask, x + at, load(x + at) * factor.re + turned(load(x + at)) * factor.im));
#else
    linalg_scale(x, length, factor);
#endif
}

/* Both are the starts of lines, and have only zeros after them in their last vectors. */
LINALG_FUNCTION void linalg_rotate(linalg_pointer x, linalg_pointer y, int64_t length,
                                   linalg_real c, linalg_real s) {
    for (int64_t at = 0; at < length; at += UNIT) {
        const vector p = load(x + at), q = load(y + at);
        simd_store(x + at, simd_fma(vector_of(c), p, s * q));
        simd_store(y + at, simd_fma(vector_of(-s), p, c * q));
    }
}

LINALG_ROUTINE linalg_real linalg_largest(linalg_pointer x, int64_t length) {
    vector largest = {0};
    FOR_EACH_VECTOR(x, length,
                    largest = lanes_greater(only(mask, vector_abs(load(x + at))), largest));
    return fold(largest, true)[0];
}

LINALG_FUNCTION linalg_real linalg_find_largest(linalg_pointer x, int64_t length) {
    const int size = sizeof(linalg_scalar), bits = PARTS * size / FLAGS_BIT_BYTES(size);
    const vector largest = vector_of(linalg_largest(x, length));
    if (largest[0] == 0) return 0;
    uint64_t found = 0;
    FOR_EACH_VECTOR(x, length, {
        const vector sizes = only(mask, vector_abs(load(x + at)));
        found = flags_bits(flags_equal(sizes, largest), size);
        if (found) {
            const int64_t index = at + __builtin_ctzll(found) / bits;
            return (linalg_real)index;
        }
    });
    return 0;
}

/* The operands of linalg_combine_all. */
typedef struct {
    linalg_pointer y, f, x;
    int64_t pitch, f_pitch, f_step, x_pitch, depth;
    bool conjugate;
} combination;

CORE_INLINE void combine_tile(const combination *c, const cover *whole, int64_t line, int64_t at,
                              int lines, int vectors) {
    linalg_pointer y = c->y + line * c->pitch + at, f = c->f + line * c->f_pitch, x = c->x + at;
    const vector twist = simd_minus_plus(vector) * (linalg_scalar)(c->conjugate ? -1 : 1);
    vector sums[TILE_LINES][TILE_VECTORS];
    UNROLLED for (int j = 0; j < lines; j++) {
        UNROLLED for (int i = 0; i < vectors; i++) sums[j][i] = load(y + j * c->pitch + i * UNIT);
    }
    for (int64_t k = c->depth; k > 0; k--, f += c->f_step, x += c->x_pitch) {
        vector row[TILE_VECTORS];
        UNROLLED for (int i = 0; i < vectors; i++) row[i] = load(x + i * UNIT);
        UNROLLED for (int part = 0; part < PARTS; part++) {
            UNROLLED for (int j = 0; j < lines; j++) {
                const vector factor = vector_of(((linalg_scalar *)(f + j * c->f_pitch))[part]);
                UNROLLED for (int i = 0; i < vectors; i++) sums[j][i] =
                    simd_fma(-factor, row[i], sums[j][i]);
            }
            UNROLLED for (int i = 0; i < vectors; i++) row[i] = simd_swap_pairs(row[i]) * twist;
        }
    }
    const vector_bits head = lanes_within(whole, at);
    const vector_bits tail = lanes_within(whole, at + (vectors - 1) * UNIT);
    UNROLLED for (int j = 0; j < lines; j++) {
        UNROLLED for (int i = 0; i < vectors; i++) {
            linalg_pointer to = y + j * c->pitch + i * UNIT;
            if (i == 0 || i == vectors - 1)
                store_where(i ? tail : head, to, sums[j][i]);
            else
                simd_store(to, sums[j][i]);
        }
    }
}

CORE_INLINE void combine_lines(const combination *c, const cover *whole, int64_t line, int lines) {
    int64_t at = whole->first;
    for (; at + (TILE_VECTORS - 1) * UNIT <= whole->last; at += TILE_VECTORS * UNIT)
        combine_tile(c, whole, line, at, lines, TILE_VECTORS);
    if (TILE_VECTORS > 2 && at < whole->last) {
        combine_tile(c, whole, line, at, lines, 2);
        at += 2 * UNIT;
    }
    if (at <= whole->last) combine_tile(c, whole, line, at, lines, 1);
}

static CORE_NOINLINE void linalg_combine(linalg_pointer y, int64_t length, linalg_pointer f,
                                         int64_t f_step, int conjugate, linalg_pointer x,
                                         int64_t x_pitch, int64_t depth) {
    if (length == 0) return;
    const combination c = {y, f, x, 0, 0, f_step, x_pitch, depth, conjugate};
    const cover whole = cover_of(y, length);
    combine_lines(&c, &whole, 0, 1);
}

static CORE_NOINLINE void combine_tiles(const combination *operands, int64_t count,
                                        int64_t length) {
    const combination c = *operands;
    const cover whole = cover_of(c.y, length);
    for (int64_t line = 0; line + TILE_LINES <= count; line += TILE_LINES)
        combine_lines(&c, &whole, line, TILE_LINES);
}

LINALG_FUNCTION void linalg_combine_all(linalg_pointer y, int64_t pitch, int64_t count,
                                        int64_t length, linalg_pointer f, int64_t f_pitch,
                                        int64_t f_step, int conjugate, linalg_pointer x,
                                        int64_t x_pitch, int64_t depth) {
    if (count >= TILE_LINES && length > 0)
        combine_tiles(&(combination){y, f, x, pitch, f_pitch, f_step, x_pitch, depth, conjugate},
                      count, length);
    for (int64_t j = count & -TILE_LINES; j < count; j++)
        linalg_combine(y + j * pitch, length, f + j * f_pitch, f_step, conjugate, x, x_pitch,
                       depth);
}

CORE_INLINE void update_vector(linalg_pointer y, int64_t pitch, int64_t count, linalg_pointer f,
                               int64_t f_pitch, int conjugate, vector x, vector_bits mask) {
    for (; count > 0; count--, y += pitch, f += f_pitch) {
        vector sum = simd_fma(-vector_of(linalg_re(*f)), x, load(y));
        if (LINALG_COMPLEX)
            sum = simd_fma(-vector_of(linalg_im(*f)),
                           turned(x) * (linalg_scalar)(conjugate ? -1 : 1), sum);
        store_where(mask, y, sum);
    }
}

LINALG_ROUTINE void linalg_update(linalg_pointer y, int64_t pitch, int64_t count, int64_t length,
                                  linalg_pointer f, int64_t f_pitch, int conjugate,
                                  linalg_pointer x) {
    if (length > TILE_VECTORS * UNIT)
        linalg_combine_all(y, pitch, count, length, f, f_pitch, 0, conjugate, x, 0, 1);
    else
        FOR_EACH_VECTOR(
            y, length,
            update_vector(y + at, pitch, count, f, f_pitch, conjugate, load(x + at), mask));
}

/* sums[j] = v^H y[j], in an order that only the layout decides. */
CORE_INLINE void long_dots(linalg_number *sums, linalg_pointer v, linalg_pointer y, int64_t pitch,
                           int lines, int64_t length) {
    UNROLLED for (int j = 0; j < lines; j++) sums[j] = linalg_from_real(0);
    for (; length > 0; length -= DOT_STRETCH, v += DOT_STRETCH, y += DOT_STRETCH) {
        vector re[TILE_LINES] = {{0}}, im[TILE_LINES] = {{0}};
        FOR_EACH_VECTOR(y, core_min(length, DOT_STRETCH), {
            const vector x = only(mask, load(v + at));
            UNROLLED for (int j = 0; j < lines; j++) {
                const vector other = only(mask, load(y + j * pitch + at));
                re[j] = simd_fma(x, other, re[j]);
                if (LINALG_COMPLEX) im[j] = simd_fma(turned(x), other, im[j]);
            }
        });
        UNROLLED for (int j = 0; j < lines; j++) sums[j] = linalg_make(
            linalg_re(sums[j]) + fold(re[j], false)[0], linalg_im(sums[j]) + fold(im[j], false)[0]);
    }
}

LINALG_ROUTINE linalg_number linalg_dot(linalg_pointer v, linalg_pointer y, int64_t length) {
    if (length <= CPU_LINALG_MOST_ACROSS) return linalg_dot_in_order(v, y, length);
    linalg_number sum;
    long_dots(&sum, v, y, 0, 1, length);
    return sum;
}

/* A few lines at a time, which are still in the L1 cache when they are updated. */
LINALG_ROUTINE void linalg_reflect(linalg_pointer y, int64_t pitch, int64_t count, int64_t length,
                                   linalg_pointer v, linalg_number tau) {
    for (; count > 0; count -= TILE_LINES, y += TILE_LINES * pitch) {
        const int64_t lines = core_min(count, TILE_LINES);
        linalg_number sums[TILE_LINES];
        if (lines < TILE_LINES)
            for (int64_t j = 0; j < lines; j++) sums[j] = linalg_dot(v, y + j * pitch, length);
        else if (length <= CPU_LINALG_MOST_ACROSS)
            linalg_four_dots(sums, v, y, pitch, length);
        else
            long_dots(sums, v, y, pitch, TILE_LINES, length);
        for (int64_t j = 0; j < lines; j++)
            sums[j] = linalg_negative(linalg_product(linalg_negative(tau), sums[j]));
        linalg_update(y, pitch, lines, length, sums, 1, 0, v);
    }
}

#endif
