/* What the QR iterations of eigh.inc and svd.inc share. They work on a real diagonal d, which is
 * list 0, and the numbers e beside it, which are list 1. A zero in e splits the problem. Each sweep
 * chases a bulge down a matrix's last block that is not split, and the end of that block converges.
 * Outside its block a matrix keeps its d and e, and its vectors are rotated by an angle of 0. */
#ifndef TENON_SCALAR_LINALG_ITERATION_INC
#define TENON_SCALAR_LINALG_ITERATION_INC

#include "scalar/linalg/exchange.inc"
#include "scalar/linalg/householder.inc"

/* Sweeps for each value: about two are usual, and LAPACK gives up at 30 too. After the first of
 * these counts, an e may be dropped for being small beside the matrix, not only its neighbours. */
#define LINALG_PATIENT_SWEEPS 10
#define LINALG_MOST_SWEEPS 30

/* Brings the largest part in a near 1, so that no square overflows. Returns the unit that it is
 * then in, and sets *failed if a is not finite. */
LINALG_ROUTINE linalg_real linalg_normalise(linalg_pointer w, const linalg_layout *s,
                                            linalg_mask *failed) {
    linalg_pointer a = LINALG_FROM(w, s->a);
    linalg_real largest = LINALG_ZERO, squares = LINALG_ZERO;
    LINALG_FOR (j, 0, s->n)
        largest = linalg_max(linalg_largest(LINALG_FROM(a, j * s->a_pitch), s->m), largest);
    const linalg_real unit = linalg_unit_of(largest);
    LINALG_FOR (j, 0, s->n) {
        linalg_pointer column = LINALG_FROM(a, j * s->a_pitch);
        linalg_scale(column, s->m, linalg_invert_unit(unit));
        squares += linalg_re(linalg_dot(column, column, s->m));
    }
    *failed = linalg_not(linalg_less(squares, LINALG_LARGE));
    return unit;
}

/* The size below which an e is dropped whatever its neighbours are. */
LINALG_FUNCTION linalg_real linalg_floor(linalg_int sweep, linalg_int n) {
    return sweep < LINALG_PATIENT_SWEEPS * n ? LINALG_FLOOR : LINALG_REAL(4) * LINALG_EPSILON;
}

/* The rotation that turns (f, g) into (r, 0); r is returned. Unless `active`, its angle is 0. */
LINALG_FUNCTION linalg_real linalg_make_rotation(linalg_mask active, linalg_real f, linalg_real g,
                                                 linalg_real *c, linalg_real *s) {
    linalg_real squares = linalg_choose(active, linalg_fma(f, f, g * g), LINALG_ONE);
    linalg_real unit = LINALG_ONE;
    const linalg_mask small = linalg_less(squares, LINALG_SMALL);
    if (linalg_any(small)) {
        const linalg_real boost = linalg_choose(small, LINALG_BOOST, LINALG_ONE);
        f *= boost, g *= boost, unit = linalg_invert_unit(boost);
        squares = linalg_choose(small, linalg_fma(f, f, g * g), squares);
        active &= linalg_not(linalg_equal(squares, LINALG_ZERO));
    }
    const linalg_real r = linalg_sqrt(squares), inverse = LINALG_ONE / r;
    *c = linalg_choose(active, f * inverse, LINALG_ONE);
    *s = linalg_choose(active, g * inverse, LINALG_ZERO);
    return r * unit;
}

LINALG_FUNCTION void linalg_set_where(linalg_mask active, linalg_pointer list, linalg_int i,
                                      linalg_real x) {
    LINALG_AT(list, i) = linalg_from_real(linalg_choose(active, x, LINALG_REAL_AT(list, i)));
}

/* A rotation by 0 may change the sign of a zero, and must leave no trace. */
LINALG_ROUTINE void linalg_unsign_zeros(linalg_pointer x, linalg_int pitch, linalg_int columns,
                                        linalg_int rows) {
    LINALG_FOR (j, 0, columns)
        LINALG_FOR (i, 0, rows)
            LINALG_AT(x, j * pitch + i) = linalg_unsigned_zero(LINALG_AT(x, j * pitch + i));
}

/* Sorts d, with the first n columns of b and of c if there are that many `matrices`. It ascends if
 * `direction` is 1, and descends if it is -1. */
LINALG_ROUTINE void linalg_sort(linalg_pointer w, const linalg_layout *s, int matrices,
                                linalg_real direction) {
    linalg_pointer d = linalg_list(w, s, 0);
    const linalg_int n = s->n;
    LINALG_FOR (j, 0, n - 1) {
        linalg_real least = direction * LINALG_REAL_AT(d, j);
        linalg_real which = LINALG_ZERO, index = LINALG_ZERO;
        LINALG_FOR (i, j + 1, n) {
            const linalg_real key = direction * LINALG_REAL_AT(d, i);
            index += LINALG_ONE;
            which = linalg_choose(linalg_less(key, least), index, which);
            least = linalg_min(key, least);
        }
        linalg_exchange(LINALG_FROM(d, j), 1, n - j, 1, 1, which);
        if (matrices > 0)
            linalg_exchange(LINALG_FROM(w, s->b + j * s->b_pitch), s->b_pitch, n - j, 1, n, which);
        if (matrices > 1)
            linalg_exchange(LINALG_FROM(w, s->c + j * s->c_pitch), s->c_pitch, n - j, 1, n, which);
    }
}

#endif
