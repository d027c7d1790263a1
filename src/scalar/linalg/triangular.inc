/* Triangular systems. The triangle is the layout's a, in columns; the right side is b, in rows. */
#ifndef TENON_SCALAR_LINALG_TRIANGULAR_INC
#define TENON_SCALAR_LINALG_TRIANGULAR_INC

/* A true division: a number over itself is exactly 1, so that equal rows cancel to a zero pivot,
 * and a subnormal pivot has no inverse to overflow. */
LINALG_FUNCTION void linalg_divide_by_pivot(linalg_pointer x, linalg_int length,
                                            linalg_number pivot) {
#if LINALG_COMPLEX
    const linalg_real factor = linalg_invert_unit(linalg_unit_of(linalg_size(pivot)));
    const linalg_number scaled = linalg_times(pivot, factor);
    linalg_scale(x, length, factor);
    linalg_multiply(x, length, linalg_conj(scaled));
    linalg_divide(x, length, linalg_square(scaled));
#else
    linalg_divide(x, length, pivot);
#endif
}

/* A right side of one column is one line, and each unknown is taken out of the rest of it. */
LINALG_FUNCTION void linalg_substitute_list(linalg_pointer w, const linalg_layout *s, int upper,
                                            int unit) {
    linalg_pointer x = LINALG_FROM(w, s->b);
    const linalg_int n = s->n;
    LINALG_FOR (turn, 0, n) {
        const linalg_int j = upper ? n - 1 - turn : turn, rest = upper ? 0 : j + 1;
        linalg_pointer column = LINALG_FROM(w, s->a + j * s->a_pitch);
        if (!unit) linalg_divide_by_pivot(LINALG_FROM(x, j), 1, LINALG_AT(column, j));
        linalg_update(LINALG_FROM(x, rest), 0, 1, n - 1 - turn, LINALG_FROM(x, j), 0, 0,
                      LINALG_FROM(column, rest));
    }
}

/* b = inverse(a) b. An upper triangle is a lower one that is read from its last row and column. */
LINALG_ROUTINE void linalg_substitute(linalg_pointer w, const linalg_layout *s, int upper,
                                      int unit) {
    if (s->k == 1) {
        linalg_substitute_list(w, s, upper, unit);
        return;
    }
    const linalg_int n = s->n, k = s->k, last = upper ? n - 1 : 0, down = upper ? -1 : 1;
    const linalg_int across = down * s->a_pitch, pitch = down * s->b_pitch;
    linalg_pointer a = LINALG_FROM(w, s->a + last * (s->a_pitch + 1));
    linalg_pointer x = LINALG_FROM(w, s->b + last * s->b_pitch);
    LINALG_FOR (i, 0, n) {
        const linalg_int done = i & (LINALG_BLOCK - 1), first = i - done;
        linalg_pointer row = LINALG_FROM(x, i * pitch);
        if (done > 0)
            linalg_combine(row, k, LINALG_FROM(a, i * down + first * across), across, 0,
                           LINALG_FROM(x, first * pitch), pitch, done);
        else if (i > 0)
            linalg_combine_all(row, pitch, linalg_fewer(LINALG_BLOCK, n - i), k,
                               LINALG_FROM(a, i * down), down, across, 0, x, pitch, i);
        if (!unit) linalg_divide_by_pivot(row, k, LINALG_AT(a, i * (down + across)));
    }
}

LINALG_ROUTINE linalg_mask linalg_triangular(linalg_pointer w, const linalg_layout *s) {
    linalg_mask failed = LINALG_NEVER;
    if (!s->unit)
        LINALG_FOR (i, 0, s->n) failed |= linalg_is_zero(LINALG_AT(w, s->a + i * (s->a_pitch + 1)));
    linalg_substitute(w, s, s->upper != 0, s->unit != 0);
    return failed;
}

#endif
