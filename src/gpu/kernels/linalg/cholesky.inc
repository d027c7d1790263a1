/* A group's Cholesky factor, in the place of a's lower triangle. */

FUNCTION int group_cholesky(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                            uint32_t variant) {
    const linalg_int n = s->n;
    int indefinite = 0;
    linalg_int j = 0;
    do {
        const linalg_real pivot = linalg_re(A(j, j)), root = linalg_sqrt(pivot);
        indefinite |= !(pivot > 0);
        FOR_SHARE (i, j + 1, n) A(i, j) = linalg_over(A(i, j), root);
        STEP_BARRIER();
        if (LANE == 0) A(j, j) = linalg_from_real(root);
        FOR_RECTANGLE (i, j + 1, n, column, j + 1, n) {
            if (column > i) break;
            A(i, column) = subtract_product(A(i, column), A(i, j), linalg_conj(A(column, j)));
        }
        STEP_BARRIER();
    } while (++j < n);
    return indefinite;
}
