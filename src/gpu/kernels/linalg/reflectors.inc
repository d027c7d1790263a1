/* A group's Householder QR, with the conventions of scalar/linalg/householder.inc. R takes the
 * place of a's upper triangle, and the reflectors, without their leading ones, lie below it. List 0
 * gets each tau. */

FUNCTION linalg_number sum_among(notes_pointer notes, linalg_int first, linalg_int end,
                                 linalg_int step) {
    linalg_number sum = ZERO;
    FOR_EVERY (lane, first, end, step) {
        const linalg_number term = notes->numbers[lane];
        sum = linalg_make(linalg_re(sum) + linalg_re(term), linalg_im(sum) + linalg_im(term));
    }
    return sum;
}

/* The sum of the terms that the first `lanes` lanes have. It has a barrier. */
FUNCTION linalg_real sum_of_all(notes_pointer notes, linalg_real term, linalg_int lanes) {
    notes->numbers[LANE] = linalg_from_real(term);
    STEP_BARRIER();
#if GATHERERS < GROUP_SIZE
    if (LANE < GATHERERS)
        notes->numbers[LANE] = sum_among(notes, LANE, LESSER(lanes, GROUP_SIZE), GATHERERS);
    STEP_BARRIER();
#endif
    return linalg_re(sum_among(notes, 0, LESSER(lanes, GATHERERS), 1));
}

/* Makes reflector j of a's column j, and returns its tau. It ends with a barrier. */
FUNCTION linalg_number make_reflector(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                                      linalg_int j) {
    const linalg_number given = A(j, j);
    const linalg_int length = s->m - j - 1;
    linalg_real size = LINALG_ZERO, squares = LINALG_ZERO;
    FOR_SHARE (i, j + 1, s->m) size = linalg_max(size_of(A(i, j), INFINITY), size);
    size = greatest_of_all(notes, size, length);
    const linalg_real unit = linalg_unit_of(linalg_max(linalg_size(given), size));
    const linalg_real scale = linalg_invert_unit(unit);

    FOR_SHARE (i, j + 1, s->m) squares += linalg_square(linalg_times(A(i, j), scale));
    squares = sum_of_all(notes, squares, length);
    const linalg_number alpha = linalg_times(given, scale);
    const linalg_real norm =
        linalg_with_sign(linalg_sqrt(squares + linalg_square(alpha)), linalg_re(alpha));
    const linalg_number head = linalg_make(linalg_re(alpha) + norm, linalg_im(alpha));
    const linalg_number inverse = linalg_over(linalg_conj(head), linalg_square(head));

    const int is_identity = size == 0 && linalg_im(given) == 0;
    const linalg_number tau = linalg_pick(is_identity, ZERO, linalg_over(head, norm));
    FOR_SHARE (i, j + 1, is_identity ? 0 : s->m)
        A(i, j) = linalg_product(linalg_times(A(i, j), scale), inverse);
    if (LANE == 0) {
        linalg_list(w, s, 0)[j] = tau;
        if (!is_identity) A(j, j) = linalg_from_real(-norm * unit);
    }
    STEP_BARRIER();
    return tau;
}

FUNCTION linalg_number reflector_at(linalg_pointer w, const linalg_layout *s, linalg_int i,
                                    linalg_int j) {
    return linalg_pick(i == j, linalg_from_real(LINALG_ONE), A(i, j));
}

/* The terms of v^H y for rows top, top + step and so on, where v is reflector j. */
FUNCTION linalg_number partial_dot(linalg_pointer w, const linalg_layout *s, linalg_int j,
                                   linalg_pointer y, linalg_int pitch, linalg_int top,
                                   linalg_int step) {
    linalg_number sum = ZERO;
    FOR_EVERY (i, top, s->m, step)
        sum = linalg_add_product(sum, linalg_conj(reflector_at(w, s, i, j)), y[i * pitch]);
    return sum;
}

/* y -= tau v (v^H y), for reflector j and each column y of x in [changed, right). For those in
 * [left, changed), row j of c gets y^H v instead. It ends with a barrier.
 *
 * Several lanes share a column if there are enough. A lane with more than one has them alone. */
FUNCTION void reflect(linalg_pointer w, const linalg_layout *s, notes_pointer notes, linalg_int j,
                      linalg_number tau, linalg_pointer x, linalg_int pitch, linalg_int left,
                      linalg_int changed, linalg_int right) {
    const int shift = across_shift(right - left);
    const linalg_int across = 1 << shift, down = GROUP_SIZE >> shift;
    const linalg_int top = j + (LANE >> shift), own = left + (LANE & (across - 1));
    if (own < right) notes->numbers[LANE] = partial_dot(w, s, j, x + own, pitch, top, down);
    STEP_BARRIER();
    FOR_EVERY (column, own, top < s->m ? right : 0, across) {
        const linalg_number dot =
            column == own ? sum_among(notes, own - left, LESSER(down, s->m - j) * across, across)
                          : partial_dot(w, s, j, x + column, pitch, j, 1);
        if (column < changed) {
            if (top == j) C(j, column) = linalg_conj(dot);
            continue;
        }
        const linalg_number weight = linalg_product(tau, dot);
        FOR_EVERY (i, top, s->m, down)
            x[i * pitch + column] =
                subtract_product(x[i * pitch + column], weight, reflector_at(w, s, i, j));
    }
    STEP_BARRIER();
}

/* With `vectors`, b becomes the first k columns of Q. With `overlaps`, C(j, i) becomes the product
 * of reflector i's adjoint and a later reflector j. It ends with a barrier. */
FUNCTION void triangulate(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                          int overlaps) {
    FOR_RECTANGLE (i, 0, s->vectors ? s->m : 0, column, 0, s->k)
        B(i, column) = identity_at(i, column);
    linalg_int j = 0;
    do {
        const linalg_number tau = make_reflector(w, s, notes, j);
        reflect(w, s, notes, j, linalg_conj(tau), &A(0, 0), s->a_pitch, overlaps ? 0 : j + 1, j + 1,
                s->n);
    } while (++j < LESSER(s->m, s->n));
    if (!s->vectors) return;
    do {
        j--;
        reflect(w, s, notes, j, linalg_list(w, s, 0)[j], &B(0, 0), s->b_pitch, j, j, s->k);
    } while (j > 0);
}

/* For a panel, T takes c's upper triangle. Its column j is -tau T V^H v, so each row follows from
 * itself and the overlaps. */
FUNCTION int group_qr(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                      uint32_t variant) {
    const int is_panel = variant == GPU_REFLECTORS;
    const linalg_pointer taus = linalg_list(w, s, 0);
    triangulate(w, s, notes, is_panel);
    FOR_SHARE (i, 0, is_panel ? s->n : 0) {
        C(i, i) = taus[i];
        LINALG_FOR (j, i + 1, s->n) {
            linalg_number sum = ZERO;
            LINALG_FOR (earlier, i, j) sum = subtract_product(sum, C(i, earlier), C(j, earlier));
            C(i, j) = linalg_product(taus[j], sum);
        }
    }
    return 0;
}
