/* Householder reflectors H = I - tau v v^H, with LAPACK's conventions: v starts with 1, and H^H
 * turns the line that it was made from into a real beta and zeros. */
#ifndef TENON_SCALAR_LINALG_HOUSEHOLDER_INC
#define TENON_SCALAR_LINALG_HOUSEHOLDER_INC

/* Turns x into v, and sets *tau and *beta. H is the identity if x is such a line already. */
LINALG_ROUTINE void linalg_make_reflector(linalg_pointer x, linalg_int length, linalg_pointer tau,
                                          linalg_pointer beta) {
    const linalg_number zero = linalg_from_real(LINALG_ZERO), one = linalg_from_real(LINALG_ONE);
    linalg_number alpha = LINALG_AT(x, 0);
    LINALG_AT(x, 0) = one;
    if (!LINALG_COMPLEX && length == 1) {
        LINALG_AT(tau, 0) = zero, LINALG_AT(beta, 0) = alpha;
        return;
    }
    linalg_pointer tail = LINALG_FROM(x, 1);
    linalg_real rest = linalg_re(linalg_dot(tail, tail, length - 1)), unit = LINALG_ONE;
    linalg_mask identity = LINALG_NEVER;
    const linalg_mask unsafe = linalg_not(linalg_less(LINALG_SMALL, rest) &
                                          linalg_less(rest + linalg_square(alpha), LINALG_LARGE));
    if (linalg_any(unsafe)) {
        const linalg_real largest = linalg_largest(tail, length - 1);
        identity =
            linalg_equal(largest + rest, LINALG_ZERO) & linalg_equal(linalg_im(alpha), LINALG_ZERO);
        unit = linalg_choose(unsafe, linalg_unit_of(linalg_max(linalg_size(alpha), largest)), unit);
        alpha = linalg_times(alpha, linalg_invert_unit(unit));
        linalg_scale(tail, length - 1, linalg_invert_unit(unit));
        rest = linalg_re(linalg_dot(tail, tail, length - 1));
    }
    const linalg_real norm =
        linalg_with_sign(linalg_sqrt(rest + linalg_square(alpha)), linalg_re(alpha));
    const linalg_number head = linalg_make(linalg_re(alpha) + norm, linalg_im(alpha));
#if LINALG_COMPLEX
    const linalg_number inverse = linalg_over(linalg_conj(head), linalg_square(head));
#else
    const linalg_number inverse = LINALG_ONE / head;
#endif
    linalg_multiply(tail, length - 1, linalg_pick(identity, zero, inverse));
    LINALG_AT(tau, 0) = linalg_pick(identity, zero, linalg_over(head, norm));
    LINALG_AT(beta, 0) = linalg_from_real(linalg_choose(identity, linalg_re(alpha), -norm) * unit);
}

/* Makes a reflector of the column at `corner`, and applies H^H to `count` columns on its right. */
LINALG_FUNCTION void linalg_reduce_column(linalg_pointer corner, linalg_int pitch, linalg_int count,
                                          linalg_int length, linalg_pointer tau,
                                          linalg_pointer beta) {
    linalg_make_reflector(corner, length, tau, beta);
    if (count > 0 && (LINALG_COMPLEX || length > 1))
        linalg_reflect(LINALG_FROM(corner, pitch), pitch, count, length, corner,
                       linalg_conj(LINALG_AT(tau, 0)));
}

LINALG_ROUTINE void linalg_set_identity(linalg_pointer q, linalg_int pitch, linalg_int columns,
                                        linalg_int rows) {
    LINALG_FOR (j, 0, columns) {
        linalg_clear(LINALG_FROM(q, j * pitch), rows);
        LINALG_AT(q, j * pitch + j) = linalg_from_real(LINALG_ONE);
    }
}

/* q = H[0] ... H[count - 1] q, where reflector j lies in line j of v, from its number j on. If q is
 * still the identity, its columns before j are out of that one's reach. */
LINALG_FUNCTION void linalg_apply_reflectors(linalg_pointer q, linalg_int pitch, linalg_int columns,
                                             linalg_int rows, int is_identity, linalg_pointer v,
                                             linalg_int v_pitch, linalg_pointer taus,
                                             linalg_int count) {
    LINALG_FOR (turn, 0, count) {
        const linalg_int j = count - 1 - turn, first = is_identity ? j : 0;
        if (LINALG_COMPLEX || rows - j > 1)
            linalg_reflect(LINALG_FROM(q, first * pitch + j), pitch, columns - first, rows - j,
                           LINALG_FROM(v, j * v_pitch + j), LINALG_AT(taus, j));
    }
}

#endif
