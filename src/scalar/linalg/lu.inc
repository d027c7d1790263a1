/* LU with partial pivoting, and the solutions that come from it. The matrix is the layout's a, in
 * columns, and list 0 gets the pivots. */
#ifndef TENON_SCALAR_LINALG_LU_INC
#define TENON_SCALAR_LINALG_LU_INC

#include "scalar/linalg/exchange.inc"
#include "scalar/linalg/triangular.inc"

/* Brings the columns from `end` on up to date with the block of columns from `first` to there. */
LINALG_FUNCTION void linalg_eliminate_block(linalg_pointer a, const linalg_layout *s,
                                            linalg_int first, linalg_int end) {
    const linalg_int pitch = s->a_pitch, count = s->n - end;
    linalg_pointer right = LINALG_FROM(a, end * pitch);
    LINALG_FOR (j, first, end - 1)
        linalg_update(LINALG_FROM(right, j + 1), pitch, count, end - j - 1, LINALG_FROM(right, j),
                      pitch, 0, LINALG_FROM(a, j * pitch + j + 1));
    linalg_combine_all(LINALG_FROM(right, end), pitch, count, s->m - end, LINALG_FROM(right, first),
                       pitch, 1, 0, LINALG_FROM(a, first * pitch + end), pitch, end - first);
}

/* Without `lower`, only U and the pivots are right in the end. */
LINALG_ROUTINE linalg_mask linalg_factor(linalg_pointer w, const linalg_layout *s, int lower) {
    linalg_pointer a = LINALG_FROM(w, s->a), pivots = linalg_list(w, s, 0);
    const linalg_int m = s->m, n = s->n, pitch = s->a_pitch;
    linalg_mask failed = LINALG_NEVER;
    LINALG_FOR (j, 0, n) {
        const linalg_int first = j & ~(LINALG_BLOCK - 1), left = lower ? 0 : first;
        const linalg_int end = linalg_fewer(first + LINALG_BLOCK, n);
        linalg_pointer corner = LINALG_FROM(a, j * pitch + j), below = LINALG_FROM(corner, 1);
        const linalg_real which = linalg_find_largest(corner, m - j);
        LINALG_AT(pivots, j) = linalg_from_real(which + LINALG_REAL(j));
        linalg_exchange(LINALG_FROM(a, left * pitch + j), 1, m - j, pitch, n - left, which);

        const linalg_number pivot = LINALG_AT(corner, 0);
        const linalg_mask zero = linalg_is_zero(pivot);
        failed |= zero;
        linalg_divide_by_pivot(below, m - j - 1,
                               linalg_pick(zero, linalg_from_real(LINALG_ONE), pivot));
        if (j + 1 < end)
            linalg_update(LINALG_FROM(below, pitch), pitch, end - j - 1, m - j - 1,
                          LINALG_FROM(corner, pitch), pitch, 0, below);
        else if (end < n)
            linalg_eliminate_block(a, s, first, end);
    }
    return failed;
}

LINALG_ROUTINE linalg_mask linalg_lu(linalg_pointer w, const linalg_layout *s) {
    return linalg_factor(w, s, 1);
}

/* Applies the pivots' exchanges to n lines. */
LINALG_FUNCTION void linalg_permute(linalg_pointer w, const linalg_layout *s, linalg_pointer x,
                                    linalg_int pitch, linalg_int length) {
    LINALG_FOR (j, 0, s->n - 1)
        linalg_exchange(LINALG_FROM(x, j * pitch), pitch, s->n - j, 1, length,
                        LINALG_REAL_AT(linalg_list(w, s, 0), j) - LINALG_REAL(j));
}

LINALG_ROUTINE linalg_mask linalg_solve(linalg_pointer w, const linalg_layout *s) {
    const linalg_mask failed = linalg_factor(w, s, 1);
    linalg_permute(w, s, LINALG_FROM(w, s->b), s->b_pitch, s->k);
    linalg_substitute(w, s, 0, 1);
    linalg_substitute(w, s, 1, 0);
    return failed;
}

/* The right side is the identity with its rows exchanged. List 1 follows where its ones go. */
LINALG_ROUTINE linalg_mask linalg_inverse(linalg_pointer w, const linalg_layout *s) {
    const linalg_mask failed = linalg_factor(w, s, 1);
    linalg_pointer ones = linalg_list(w, s, 1);
    const linalg_int n = s->n;
    LINALG_FOR (i, 0, n) LINALG_AT(ones, i) = linalg_from_real(LINALG_REAL(i));
    linalg_permute(w, s, ones, 1, 1);
    LINALG_FOR (i, 0, n) {
        linalg_pointer row = LINALG_FROM(w, s->b + i * s->b_pitch);
#if LINALG_INDEXED
        linalg_clear(row, n);
        LINALG_AT(row, LINALG_REAL_AT(ones, i)) = linalg_from_real(LINALG_ONE);
#else
        linalg_real distance = LINALG_REAL_AT(ones, i);
        LINALG_FOR (j, 0, n) {
            const linalg_mask here = linalg_equal(distance, LINALG_ZERO);
            LINALG_AT(row, j) = linalg_from_real(linalg_choose(here, LINALG_ONE, LINALG_ZERO));
            distance -= LINALG_ONE;
        }
#endif
    }
    linalg_substitute(w, s, 0, 1);
    linalg_substitute(w, s, 1, 0);
    return failed;
}

#endif
