/* The singular value decomposition of a matrix that is not wide: reflectors make a real and upper
 * bidiagonal, and implicit QR makes that diagonal. With `vectors`, b gets k columns of U, and c the
 * conjugate of V. All lie in columns. Lists 2 and 3 hold each tau of the left and of the right, the
 * n lists after them the right's reflectors, and the last is scratch for m numbers. */
#ifndef TENON_SCALAR_LINALG_SVD_INC
#define TENON_SCALAR_LINALG_SVD_INC

#include "scalar/linalg/iteration.inc"

/* A row is reduced by the conjugate of the reflector that it would have as a column. */
LINALG_FUNCTION void linalg_bidiagonalise(linalg_pointer w, const linalg_layout *s) {
    const linalg_int m = s->m, n = s->n, pitch = s->a_pitch;
    LINALG_FOR (j, 0, n) {
        const linalg_int count = n - j - 1, length = m - j - 1;
        linalg_pointer corner = LINALG_FROM(w, s->a + j * pitch + j);
        linalg_reduce_column(corner, pitch, count, m - j, LINALG_FROM(linalg_list(w, s, 2), j),
                             LINALG_FROM(linalg_list(w, s, 0), j));
        if (count == 0) continue;
        linalg_pointer v = LINALG_FROM(linalg_list(w, s, 4 + j), j + 1);
        linalg_pointer u = LINALG_FROM(linalg_list(w, s, 4 + n), j + 1);
        linalg_pointer tau = LINALG_FROM(linalg_list(w, s, 3), j);
        linalg_pointer rest = LINALG_FROM(corner, pitch + 1);
        LINALG_FOR (i, 0, count) LINALG_AT(v, i) = LINALG_AT(corner, (i + 1) * pitch);
        linalg_make_reflector(v, count, tau, LINALG_FROM(linalg_list(w, s, 1), j));
        if (!LINALG_COMPLEX && count == 1) continue;
        linalg_clear(u, length);
        linalg_combine_all(u, 0, 1, length, v, 0, 1, 1, rest, pitch, count);
        linalg_multiply(u, length, linalg_negative(linalg_conj(LINALG_AT(tau, 0))));
        linalg_update(rest, pitch, count, length, v, 1, 0, u);
    }
}

/* Rows `first` to `last` of a bidiagonal matrix, or none if they are the same. */
typedef struct {
    linalg_real first, last;
    linalg_real top, above, corner, beside; /* d[first], d[last - 1], d[last] and e[last - 1] */
    linalg_real least, most; /* the magnitudes of its least d and its largest number */
} linalg_chain;

/* Drops each e that is negligible or NaN, and finds the last block that remains. An e must be a few
 * roundings of its neighbours, or no shift could tell their singular values apart. */
LINALG_FUNCTION linalg_chain linalg_find_chain(linalg_pointer d, linalg_pointer e, linalg_int n,
                                               linalg_real limit) {
    linalg_real first = LINALG_ZERO, last = LINALG_ZERO, index = LINALG_ZERO;
    linalg_real top = LINALG_ONE, above = LINALG_ZERO, corner = LINALG_ZERO, beside = LINALG_ONE;
    linalg_real least = LINALG_ONE, most = LINALG_ONE;
    linalg_mask joined = LINALG_NEVER;
    LINALG_FOR (i, 0, n - 1) {
        const linalg_real x = LINALG_REAL_AT(e, i), size = linalg_abs(x);
        const linalg_real upper = linalg_abs(LINALG_REAL_AT(d, i));
        const linalg_real lower = linalg_abs(LINALG_REAL_AT(d, i + 1));
        const linalg_real lesser = linalg_min(upper, lower), greater = linalg_max(upper, lower);
        const linalg_real noise = LINALG_EPSILON * linalg_fma(LINALG_REAL(3), lesser, greater);
        const linalg_mask kept = linalg_less(linalg_max(limit, noise), size);
        const linalg_mask starts = kept & linalg_not(joined);
        LINALG_AT(e, i) = linalg_from_real(linalg_choose(kept, x, LINALG_ZERO));
        first = linalg_choose(starts, index, first);
        top = linalg_choose(starts, LINALG_REAL_AT(d, i), top);
        least = linalg_choose(starts, lesser, least), most = linalg_choose(starts, greater, most);
        least = linalg_choose(kept, linalg_min(lesser, least), least);
        most = linalg_choose(kept, linalg_max(linalg_max(size, greater), most), most);
        index += LINALG_ONE;
        last = linalg_choose(kept, index, last), beside = linalg_choose(kept, x, beside);
        above = linalg_choose(kept, upper, above), corner = linalg_choose(kept, lower, corner);
        joined = kept;
    }
    const linalg_chain chain = {first, last, top, above, corner, beside, least, most};
    return chain;
}

LINALG_FUNCTION void linalg_rotate_pair(linalg_pointer x, linalg_int pitch, linalg_int n,
                                        linalg_int i, linalg_real c, linalg_real s) {
    linalg_rotate(LINALG_FROM(x, i * pitch), LINALG_FROM(x, (i + 1) * pitch), n, c, s);
}

/* Golub and Kahan's step, shifted by the lesser singular value of the last two rows. */
LINALG_FUNCTION void linalg_sweep_shifted(linalg_pointer w, const linalg_layout *s,
                                          linalg_chain chain, linalg_mask wanted) {
    linalg_pointer d = linalg_list(w, s, 0), e = linalg_list(w, s, 1);
    const linalg_real sum = chain.above + chain.corner, gap = chain.above - chain.corner;
    const linalg_real square = chain.beside * chain.beside;
    const linalg_real shift =
        (chain.above + chain.above) * (chain.corner / (linalg_sqrt(linalg_fma(sum, sum, square)) +
                                                       linalg_sqrt(linalg_fma(gap, gap, square))));
    const linalg_real size = linalg_abs(chain.top);
    const linalg_real start = (size - shift) * ((size + shift) / chain.top);
    linalg_real c = LINALG_ONE, sine = LINALG_ZERO, f = start, index = -LINALG_ONE;
    LINALG_FOR (i, 0, s->n - 1) {
        index += LINALG_ONE;
        const linalg_mask active =
            wanted & linalg_not(linalg_less(index, chain.first)) & linalg_less(index, chain.last);
        if (!linalg_any(active)) continue;
        const linalg_mask inside = linalg_less(chain.first, index);
        const linalg_real upper = LINALG_REAL_AT(d, i), lower = LINALG_REAL_AT(d, i + 1);
        const linalg_real x = LINALG_REAL_AT(e, i), b = c * x;
        linalg_real right_c, right_sine;
        linalg_real r =
            linalg_make_rotation(active, linalg_choose(inside, f, start),
                                 linalg_choose(inside, sine * x, x), &right_c, &right_sine);
        if (i > 0) linalg_set_where(active & inside, e, i - 1, r);
        r = linalg_make_rotation(active, linalg_fma(right_c, upper, right_sine * b),
                                 right_sine * lower, &c, &sine);
        const linalg_real beside = linalg_fma(right_c, b, -right_sine * upper);
        const linalg_real corner = right_c * lower;
        f = linalg_fma(c, beside, sine * corner);
        linalg_set_where(active, d, i, r);
        linalg_set_where(active, d, i + 1, linalg_fma(c, corner, -sine * beside));
        linalg_set_where(active, e, i, f);
        if (!s->vectors) continue;
        linalg_rotate_pair(LINALG_FROM(w, s->c), s->c_pitch, s->n, i, right_c, right_sine);
        linalg_rotate_pair(LINALG_FROM(w, s->b), s->b_pitch, s->n, i, c, sine);
    }
}

/* Demmel and Kahan's step without a shift. It subtracts nothing, and so moves a d that is zero or
 * tiny to the end, where a shifted step would lose its bulge there. */
LINALG_FUNCTION void linalg_sweep_unshifted(linalg_pointer w, const linalg_layout *s,
                                            linalg_chain chain, linalg_mask wanted) {
    linalg_pointer d = linalg_list(w, s, 0), e = linalg_list(w, s, 1);
    linalg_real c = LINALG_ONE, sine = LINALG_ZERO, right_c = LINALG_ONE, right_sine;
    linalg_real index = -LINALG_ONE;
    LINALG_FOR (i, 0, s->n - 1) {
        index += LINALG_ONE;
        const linalg_mask active =
            wanted & linalg_not(linalg_less(index, chain.first)) & linalg_less(index, chain.last);
        if (!linalg_any(active)) continue;
        const linalg_real lower = LINALG_REAL_AT(d, i + 1);
        linalg_real r = linalg_make_rotation(active, LINALG_REAL_AT(d, i) * right_c,
                                             LINALG_REAL_AT(e, i), &right_c, &right_sine);
        if (i > 0) linalg_set_where(active & linalg_less(chain.first, index), e, i - 1, sine * r);
        r = linalg_make_rotation(active, c * r, lower * right_sine, &c, &sine);
        linalg_set_where(active, d, i, r);
        const linalg_mask ends = active & linalg_equal(index + LINALG_ONE, chain.last);
        linalg_set_where(ends, d, i + 1, lower * right_c * c);
        linalg_set_where(ends, e, i, lower * right_c * sine);
        if (!s->vectors) continue;
        linalg_rotate_pair(LINALG_FROM(w, s->c), s->c_pitch, s->n, i, right_c, right_sine);
        linalg_rotate_pair(LINALG_FROM(w, s->b), s->b_pitch, s->n, i, c, sine);
    }
}

/* Returns whether it gave up. */
LINALG_FUNCTION linalg_mask linalg_diagonalise(linalg_pointer w, const linalg_layout *s,
                                               linalg_mask failed) {
    for (linalg_int sweep = 0;; sweep++) {
        const linalg_chain chain = linalg_find_chain(linalg_list(w, s, 0), linalg_list(w, s, 1),
                                                     s->n, linalg_floor(sweep, s->n));
        const linalg_mask busy = linalg_less(chain.first, chain.last) & linalg_not(failed);
        if (sweep == LINALG_MOST_SWEEPS * s->n || !linalg_any(busy)) return busy;
        const linalg_mask regular = linalg_less(LINALG_EPSILON * chain.most, chain.least);
        const linalg_mask singular = busy & linalg_not(regular);
        if (linalg_any(busy & regular)) linalg_sweep_shifted(w, s, chain, busy & regular);
        if (linalg_any(singular)) linalg_sweep_unshifted(w, s, chain, singular);
    }
}

/* The left's reflectors are applied last, so that a tall U is rotated in its first n rows only. */
LINALG_ROUTINE linalg_mask linalg_svd(linalg_pointer w, const linalg_layout *s) {
    linalg_pointer u = LINALG_FROM(w, s->b), v = LINALG_FROM(w, s->c);
    linalg_pointer d = linalg_list(w, s, 0);
    const linalg_int n = s->n;
    linalg_mask failed = LINALG_NEVER;
    const linalg_real unit = linalg_normalise(w, s, &failed);
    linalg_bidiagonalise(w, s);
    if (s->vectors) {
        linalg_set_identity(u, s->b_pitch, s->k, s->m);
        linalg_set_identity(v, s->c_pitch, n, n);
        linalg_apply_reflectors(LINALG_FROM(v, s->c_pitch + 1), s->c_pitch, n - 1, n - 1, 1,
                                LINALG_FROM(linalg_list(w, s, 4), 1), s->list_pitch,
                                linalg_list(w, s, 3), n - 1);
    }
    failed |= linalg_diagonalise(w, s, failed);
    LINALG_FOR (j, 0, n) {
        const linalg_real value = LINALG_REAL_AT(d, j);
        LINALG_AT(d, j) = linalg_from_real(linalg_abs(value));
        if (s->vectors)
            linalg_scale(LINALG_FROM(v, j * s->c_pitch), n, linalg_with_sign(LINALG_ONE, value));
    }
    linalg_sort(w, s, s->vectors ? 2 : 0, -LINALG_ONE);
    linalg_scale(d, n, unit);
    if (s->vectors) {
        linalg_unsign_zeros(u, s->b_pitch, n, s->m);
        linalg_unsign_zeros(v, s->c_pitch, n, n);
        linalg_apply_reflectors(u, s->b_pitch, s->k, s->m, 0, LINALG_FROM(w, s->a), s->a_pitch,
                                linalg_list(w, s, 2), n);
    }
    return failed;
}

#endif
