/* QR by reflectors. All matrices lie in columns. List 0 gets each tau, and list 1 R's diagonal. */
#ifndef TENON_SCALAR_LINALG_QR_INC
#define TENON_SCALAR_LINALG_QR_INC

#include "scalar/linalg/householder.inc"

LINALG_FUNCTION void linalg_triangulate(linalg_pointer w, const linalg_layout *s) {
    LINALG_FOR (j, 0, linalg_fewer(s->m, s->n))
        linalg_reduce_column(LINALG_FROM(w, s->a + j * s->a_pitch + j), s->a_pitch, s->n - j - 1,
                             s->m - j, LINALG_FROM(linalg_list(w, s, 0), j),
                             LINALG_FROM(linalg_list(w, s, 1), j));
}

/* R takes the place of a, and with `vectors` b becomes Q. */
LINALG_ROUTINE linalg_mask linalg_qr(linalg_pointer w, const linalg_layout *s) {
    linalg_pointer a = LINALG_FROM(w, s->a), q = LINALG_FROM(w, s->b);
    const linalg_int p = linalg_fewer(s->m, s->n);
    linalg_triangulate(w, s);
    if (s->vectors) {
        linalg_set_identity(q, s->b_pitch, s->k, s->m);
        linalg_apply_reflectors(q, s->b_pitch, s->k, s->m, 1, a, s->a_pitch, linalg_list(w, s, 0),
                                p);
    }
    LINALG_FOR (j, 0, p) {
        linalg_pointer corner = LINALG_FROM(a, j * s->a_pitch + j);
        LINALG_AT(corner, 0) = LINALG_AT(linalg_list(w, s, 1), j);
        linalg_clear(LINALG_FROM(corner, 1), s->k - j - 1);
    }
    return LINALG_NEVER;
}

/* V takes the place of a, b becomes R, and c becomes T. Column j of T is -tau T V^H v. */
LINALG_ROUTINE linalg_mask linalg_reflectors(linalg_pointer w, const linalg_layout *s) {
    linalg_pointer dots = linalg_list(w, s, 2);
    const linalg_int m = s->m, n = s->n;
    linalg_triangulate(w, s);
    LINALG_FOR (j, 0, n) {
        linalg_pointer v = LINALG_FROM(w, s->a + j * s->a_pitch);
        linalg_pointer r = LINALG_FROM(w, s->b + j * s->b_pitch);
        linalg_pointer t = LINALG_FROM(w, s->c + j * s->c_pitch);
        const linalg_number tau = LINALG_AT(linalg_list(w, s, 0), j);
        LINALG_FOR (i, 0, j) {
            LINALG_AT(r, i) = LINALG_AT(v, i);
            LINALG_AT(dots, i) =
                linalg_product(tau, linalg_dot(LINALG_FROM(w, s->a + i * s->a_pitch + j),
                                               LINALG_FROM(v, j), m - j));
        }
        LINALG_AT(r, j) = LINALG_AT(linalg_list(w, s, 1), j);
        linalg_clear(LINALG_FROM(r, j + 1), m - j - 1);
        linalg_clear(v, j);
        linalg_clear(t, n);
        linalg_combine_all(t, 0, 1, j, dots, 0, 1, 0, LINALG_FROM(w, s->c), s->c_pitch, j);
        LINALG_AT(t, j) = tau;
    }
    return LINALG_NEVER;
}

#endif
