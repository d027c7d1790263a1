/* The inner loops of the routines. Each runs along lines, and treats their numbers alike and apart,
 * so that a back end may put vectors along a line instead (cpu/linalg/isa/along.h) and get the same
 * bits. Any count may be 0. */
#ifndef TENON_SCALAR_LINALG_LINES_INC
#define TENON_SCALAR_LINALG_LINES_INC

#include "scalar/linalg/sums.inc"

#define linalg_dot linalg_dot_in_order
#define linalg_reflect linalg_reflect_in_order

LINALG_FUNCTION void linalg_clear(linalg_pointer x, linalg_int length) {
    LINALG_FOR (i, 0, length) LINALG_AT(x, i) = linalg_from_real(LINALG_ZERO);
}

LINALG_FUNCTION void linalg_scale(linalg_pointer x, linalg_int length, linalg_real factor) {
    LINALG_FOR (i, 0, length) LINALG_AT(x, i) = linalg_times(LINALG_AT(x, i), factor);
}

LINALG_FUNCTION void linalg_multiply(linalg_pointer x, linalg_int length, linalg_number factor) {
    LINALG_FOR (i, 0, length) LINALG_AT(x, i) = linalg_product(factor, LINALG_AT(x, i));
}

LINALG_FUNCTION void linalg_divide(linalg_pointer x, linalg_int length, linalg_real divisor) {
    LINALG_FOR (i, 0, length) LINALG_AT(x, i) = linalg_over(LINALG_AT(x, i), divisor);
}

/* x, y = c x + s y, c y - s x */
LINALG_FUNCTION void linalg_rotate(linalg_pointer x, linalg_pointer y, linalg_int length,
                                   linalg_real c, linalg_real s) {
    LINALG_FOR (i, 0, length) {
        const linalg_number p = LINALG_AT(x, i), q = LINALG_AT(y, i);
        LINALG_AT(x, i) = linalg_make(linalg_fma(c, linalg_re(p), s * linalg_re(q)),
                                      linalg_fma(c, linalg_im(p), s * linalg_im(q)));
        LINALG_AT(y, i) = linalg_make(linalg_fma(-s, linalg_re(p), c * linalg_re(q)),
                                      linalg_fma(-s, linalg_im(p), c * linalg_im(q)));
    }
}

/* The greatest magnitude of a real or imaginary part that is not NaN, or 0. */
LINALG_FUNCTION linalg_real linalg_largest(linalg_pointer x, linalg_int length) {
    linalg_real largest = LINALG_ZERO;
    LINALG_FOR (i, 0, length) {
        largest = linalg_max(linalg_abs(linalg_re(LINALG_AT(x, i))), largest);
        if (LINALG_COMPLEX) largest = linalg_max(linalg_abs(linalg_im(LINALG_AT(x, i))), largest);
    }
    return largest;
}

/* The index of the first number that has such a part, or 0 if it is 0. */
LINALG_FUNCTION linalg_real linalg_find_largest(linalg_pointer x, linalg_int length) {
    linalg_real largest = LINALG_ZERO, found = LINALG_ZERO, index = LINALG_ZERO;
    LINALG_FOR (i, 0, length) {
        const linalg_real before = largest;
        largest = linalg_max(linalg_abs(linalg_re(LINALG_AT(x, i))), largest);
        if (LINALG_COMPLEX) largest = linalg_max(linalg_abs(linalg_im(LINALG_AT(x, i))), largest);
        found = linalg_choose(linalg_less(before, largest), index, found);
        index += LINALG_ONE;
    }
    return found;
}

/* What a line is multiplied by before it is added. */
LINALG_FUNCTION linalg_number linalg_weight(linalg_number factor, int conjugate) {
    return linalg_negative(conjugate ? linalg_conj(factor) : factor);
}

/* For each of `count` lines j: y[j] -= f[j * f_pitch] x, or with `conjugate` that of f. */
LINALG_FUNCTION void linalg_update(linalg_pointer y, linalg_int pitch, linalg_int count,
                                   linalg_int length, linalg_pointer f, linalg_int f_pitch,
                                   int conjugate, linalg_pointer x) {
    LINALG_FOR (j, 0, count) {
        const linalg_number weight = linalg_weight(LINALG_AT(f, j * f_pitch), conjugate);
        linalg_pointer line = LINALG_FROM(y, j * pitch);
        LINALG_FOR (i, 0, length)
            LINALG_AT(line, i) = linalg_add_product(LINALG_AT(line, i), weight, LINALG_AT(x, i));
    }
}

/* For each of `depth` lines k in turn: y -= f[k * f_step] x[k]. Four sums at once share a factor,
 * and hide each other's latency. */
LINALG_FUNCTION void linalg_combine(linalg_pointer y, linalg_int length, linalg_pointer f,
                                    linalg_int f_step, int conjugate, linalg_pointer x,
                                    linalg_int x_pitch, linalg_int depth) {
    LINALG_FOR (four, 0, length >> 2) {
        linalg_pointer to = LINALG_FROM(y, 4 * four);
        linalg_number y0 = LINALG_AT(to, 0), y1 = LINALG_AT(to, 1);
        linalg_number y2 = LINALG_AT(to, 2), y3 = LINALG_AT(to, 3);
        LINALG_FOR (k, 0, depth) {
            const linalg_number weight = linalg_weight(LINALG_AT(f, k * f_step), conjugate);
            linalg_pointer from = LINALG_FROM(x, k * x_pitch + 4 * four);
            y0 = linalg_add_product(y0, weight, LINALG_AT(from, 0));
            y1 = linalg_add_product(y1, weight, LINALG_AT(from, 1));
            y2 = linalg_add_product(y2, weight, LINALG_AT(from, 2));
            y3 = linalg_add_product(y3, weight, LINALG_AT(from, 3));
        }
        LINALG_AT(to, 0) = y0, LINALG_AT(to, 1) = y1, LINALG_AT(to, 2) = y2, LINALG_AT(to, 3) = y3;
    }
    LINALG_FOR (i, length & ~3, length) {
        linalg_number sum = LINALG_AT(y, i);
        LINALG_FOR (k, 0, depth)
            sum = linalg_add_product(sum, linalg_weight(LINALG_AT(f, k * f_step), conjugate),
                                     LINALG_AT(x, k * x_pitch + i));
        LINALG_AT(y, i) = sum;
    }
}

/* linalg_combine on each of `count` lines j, with the factors from f[j * f_pitch] on. */
LINALG_ROUTINE void linalg_combine_all(linalg_pointer y, linalg_int pitch, linalg_int count,
                                       linalg_int length, linalg_pointer f, linalg_int f_pitch,
                                       linalg_int f_step, int conjugate, linalg_pointer x,
                                       linalg_int x_pitch, linalg_int depth) {
    LINALG_FOR (j, 0, count)
        linalg_combine(LINALG_FROM(y, j * pitch), length, LINALG_FROM(f, j * f_pitch), f_step,
                       conjugate, x, x_pitch, depth);
}

#endif
