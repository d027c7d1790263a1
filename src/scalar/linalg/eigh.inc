/* The Hermitian eigenproblem: reflectors make a real and tridiagonal, and implicit QR with
 * Wilkinson's shift makes that diagonal. With `vectors`, b gets the eigenvectors. Both lie in
 * columns. List 2 holds each tau, and list 3 is scratch. */
#ifndef TENON_SCALAR_LINALG_EIGH_INC
#define TENON_SCALAR_LINALG_EIGH_INC

#include "scalar/linalg/iteration.inc"

LINALG_FUNCTION void linalg_mirror(linalg_pointer a, linalg_int pitch, linalg_int n) {
    LINALG_FOR (j, 0, n) {
        LINALG_FOR (i, 0, j) LINALG_AT(a, j * pitch + i) = linalg_conj(LINALG_AT(a, i * pitch + j));
        LINALG_AT(a, j * pitch + j) = linalg_from_real(LINALG_REAL_AT(a, j * pitch + j));
    }
}

/* H^H A H is A - v u^H - u v^H, where p = tau A v and u = p - tau (p^H v) v / 2. */
LINALG_FUNCTION void linalg_tridiagonalise(linalg_pointer w, const linalg_layout *s) {
    linalg_pointer d = linalg_list(w, s, 0), e = linalg_list(w, s, 1);
    linalg_pointer taus = linalg_list(w, s, 2);
    const linalg_int n = s->n, pitch = s->a_pitch;
    LINALG_FOR (j, 0, n) {
        const linalg_int length = n - j - 1, v_offset = s->a + j * pitch + j + 1;
        const linalg_int v_to_u = s->lists + 3 * s->list_pitch + j + 1 - v_offset;
        LINALG_AT(d, j) = linalg_from_real(LINALG_REAL_AT(w, v_offset - 1));
        if (length == 0) continue;
        linalg_pointer v = LINALG_FROM(w, v_offset), rest = LINALG_FROM(v, pitch);
        linalg_make_reflector(v, length, LINALG_FROM(taus, j), LINALG_FROM(e, j));
        if (length == 1) continue;
        const linalg_number tau = LINALG_AT(taus, j);
        linalg_pointer u = LINALG_FROM(v, v_to_u);
        linalg_clear(u, length);
        linalg_combine_all(u, 0, 1, length, v, 0, 1, 0, rest, pitch, length);
        linalg_multiply(u, length, linalg_negative(tau));
        linalg_pointer factor = LINALG_FROM(d, j + 1);
        LINALG_AT(factor, 0) =
            linalg_times(linalg_product(tau, linalg_dot(u, v, length)), LINALG_REAL(0.5f));
        linalg_update(u, 0, 1, length, factor, 0, 0, v);
        linalg_combine_all(rest, pitch, length, length, u, 1, -v_to_u, 1, v, v_to_u, 2);
    }
}

/* Rows `first` to `last` of a tridiagonal matrix, or none if they are the same. */
typedef struct {
    linalg_real first, last;
    linalg_real top, above, corner, beside; /* d[first], d[last - 1], d[last] and e[last - 1] */
} linalg_block;

/* Drops each e that is negligible or NaN, and finds the last block that remains. */
LINALG_FUNCTION linalg_block linalg_find_block(linalg_pointer d, linalg_pointer e, linalg_int n,
                                               linalg_real least) {
    const linalg_real tolerance = LINALG_REAL(0.25f) * LINALG_EPSILON * LINALG_EPSILON;
    linalg_real first = LINALG_ZERO, last = LINALG_ZERO, index = LINALG_ZERO;
    linalg_real top = LINALG_ZERO, above = LINALG_ZERO, corner = LINALG_ZERO, beside = LINALG_ONE;
    linalg_mask joined = LINALG_NEVER;
    LINALG_FOR (i, 0, n - 1) {
        const linalg_real upper = LINALG_REAL_AT(d, i), lower = LINALG_REAL_AT(d, i + 1);
        const linalg_real x = LINALG_REAL_AT(e, i);
        const linalg_mask kept =
            linalg_less(linalg_max(linalg_abs(upper * lower), least * least / tolerance),
                        x * x * (LINALG_ONE / tolerance));
        const linalg_mask starts = kept & linalg_not(joined);
        LINALG_AT(e, i) = linalg_from_real(linalg_choose(kept, x, LINALG_ZERO));
        first = linalg_choose(starts, index, first), top = linalg_choose(starts, upper, top);
        index += LINALG_ONE;
        last = linalg_choose(kept, index, last), beside = linalg_choose(kept, x, beside);
        above = linalg_choose(kept, upper, above), corner = linalg_choose(kept, lower, corner);
        joined = kept;
    }
    const linalg_block block = {first, last, top, above, corner, beside};
    return block;
}

/* The recurrence is that of EISPACK's imtql2. */
LINALG_FUNCTION void linalg_sweep_tridiagonal(linalg_pointer w, const linalg_layout *s,
                                              linalg_block block) {
    linalg_pointer d = linalg_list(w, s, 0), e = linalg_list(w, s, 1);
    const linalg_real gap = (block.above - block.corner) * LINALG_REAL(0.5f);
    const linalg_real square = block.beside * block.beside;
    const linalg_real root = linalg_with_sign(linalg_sqrt(linalg_fma(gap, gap, square)), gap);
    const linalg_real start = block.top - block.corner + square / (gap + root);
    linalg_real c = LINALG_ONE, sine = LINALG_ONE, g = start, index = -LINALG_ONE;
    LINALG_FOR (i, 0, s->n - 1) {
        index += LINALG_ONE;
        const linalg_mask active =
            linalg_not(linalg_less(index, block.first)) & linalg_less(index, block.last);
        if (!linalg_any(active)) continue;
        const linalg_mask inside = linalg_less(block.first, index);
        const linalg_real x = LINALG_REAL_AT(e, i), b = c * x;
        const linalg_real r = linalg_make_rotation(active, linalg_choose(inside, g, start),
                                                   linalg_choose(inside, sine * x, x), &c, &sine);
        if (i > 0) linalg_set_where(active & inside, e, i - 1, r);
        const linalg_real upper = LINALG_REAL_AT(d, i), lower = LINALG_REAL_AT(d, i + 1);
        const linalg_real t = linalg_fma(lower - upper, sine, (b + b) * c), moved = sine * t;
        g = linalg_fma(c, t, -b);
        linalg_set_where(active, d, i, upper + moved);
        linalg_set_where(active, d, i + 1, lower - moved);
        linalg_set_where(active, e, i, g);
        linalg_pointer column = LINALG_FROM(w, s->b + i * s->b_pitch);
        if (s->vectors) linalg_rotate(column, LINALG_FROM(column, s->b_pitch), s->n, c, sine);
    }
}

LINALG_ROUTINE linalg_mask linalg_eigh(linalg_pointer w, const linalg_layout *s) {
    linalg_pointer a = LINALG_FROM(w, s->a), q = LINALG_FROM(w, s->b);
    linalg_pointer d = linalg_list(w, s, 0), e = linalg_list(w, s, 1);
    const linalg_int n = s->n;
    linalg_mask failed = LINALG_NEVER;
    linalg_mirror(a, s->a_pitch, n);
    const linalg_real unit = linalg_normalise(w, s, &failed);
    linalg_tridiagonalise(w, s);
    if (s->vectors) {
        linalg_set_identity(q, s->b_pitch, n, n);
        linalg_apply_reflectors(LINALG_FROM(q, s->b_pitch + 1), s->b_pitch, n - 1, n - 1, 1,
                                LINALG_FROM(a, 1), s->a_pitch, linalg_list(w, s, 2), n - 1);
    }
    for (linalg_int sweep = 0;; sweep++) {
        const linalg_block block = linalg_find_block(d, e, n, linalg_floor(sweep, n));
        const linalg_mask busy = linalg_less(block.first, block.last) & linalg_not(failed);
        if (sweep == LINALG_MOST_SWEEPS * n || !linalg_any(busy)) {
            failed |= busy;
            break;
        }
        linalg_sweep_tridiagonal(w, s, block);
    }
    if (s->vectors) linalg_unsign_zeros(q, s->b_pitch, n, n);
    linalg_sort(w, s, s->vectors != 0, LINALG_ONE);
    linalg_scale(d, n, unit);
    return failed;
}

#endif
