/* The Cholesky factor, in the place of the layout's a, in columns. Each column takes in all those
 * to its left. What lies above the diagonal reaches nothing on it or below. */
#ifndef TENON_SCALAR_LINALG_CHOLESKY_INC
#define TENON_SCALAR_LINALG_CHOLESKY_INC

LINALG_ROUTINE linalg_mask linalg_cholesky(linalg_pointer w, const linalg_layout *s) {
    linalg_pointer a = LINALG_FROM(w, s->a);
    const linalg_int n = s->n, pitch = s->a_pitch;
    linalg_mask failed = LINALG_NEVER;
    LINALG_FOR (j, 0, n) {
        const linalg_int done = j & (LINALG_BLOCK - 1);
        linalg_pointer corner = LINALG_FROM(a, j * pitch + j), row = LINALG_FROM(a, j);
        linalg_pointer near = LINALG_FROM(corner, -done * pitch);
        if (done > 0)
            linalg_combine(corner, n - j, near, pitch, 1, near, pitch, done);
        else if (j > 0)
            linalg_combine_all(corner, pitch, linalg_fewer(LINALG_BLOCK, n - j), n - j, row, 1,
                               pitch, 1, row, pitch, j);
        const linalg_real pivot = LINALG_REAL_AT(corner, 0), root = linalg_sqrt(pivot);
        failed |= linalg_not(linalg_less(LINALG_ZERO, pivot));
        LINALG_AT(corner, 0) = linalg_from_real(root);
        if (j + 1 < n) linalg_scale(LINALG_FROM(corner, 1), n - j - 1, LINALG_ONE / root);
        linalg_clear(LINALG_FROM(a, j * pitch), j);
    }
    return failed;
}

#endif
