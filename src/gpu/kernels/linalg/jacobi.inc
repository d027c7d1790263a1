/* A group's eigenvalues and singular values, by two-sided Jacobi rotations. A QR iteration makes
 * one rotation at a time; here a round makes one for each of n / 2 disjoint pairs of indices, and
 * the rounds of a sweep meet every pair, as in a tournament.
 *
 * A pair's rotations L and R make its 2 by 2 block diagonal: a becomes L^H a R. For eigenvalues L
 * is R. With `vectors`, c gathers the R, and for singular values b gathers the L. List 0 gets the
 * sorted values, list 1 the column that each came from, and from list 2 on lie the pairs' records.
 */
#include "gpu/kernels/linalg/reflectors.inc"

/* Five to ten are usual. */
#define MOST_SWEEPS 60

/* A record has R and L, each in rows, and then a number that is 0 if both are the identity. */
enum { RIGHT = 0, LEFT = 4, ACTIVE = 8 };

FUNCTION linalg_pointer record_of(linalg_pointer w, const linalg_layout *s, linalg_int pair) {
    return linalg_list(w, s, 2) + pair * GPU_PAIR_NUMBERS;
}

FUNCTION int is_active(linalg_pointer record) { return linalg_re(record[ACTIVE]) != 0; }

/* A sweep has this many rounds, and as many indices stand in a circle. */
FUNCTION linalg_int rounds_of(linalg_int n) { return (n - 1) | 1; }

/* In a round, its own index meets the one outside the circle, or itself if n is odd. The others
 * meet their mirror images. */
FUNCTION void find_pair(linalg_int n, linalg_int round, linalg_int pair, linalg_int *p,
                        linalg_int *q) {
    const linalg_int circle = rounds_of(n), ahead = round + pair, behind = round - pair;
    const linalg_int one = ahead < circle ? ahead : ahead - circle;
    const linalg_int other = pair == 0 && circle < n ? circle
                             : behind < 0            ? behind + circle
                                                     : behind;
    *p = LESSER(one, other), *q = GREATER(one, other);
}

/* a b + c d */
FUNCTION linalg_number two_products(linalg_number a, linalg_number b, linalg_number c,
                                    linalg_number d) {
    return linalg_add_product(linalg_product(a, b), c, d);
}

/* (x, y) = (x, y) M, and the column (x, y) = M^H (x, y), for the 2 by 2 matrix at m. */
FUNCTION void turn_row(linalg_number *x, linalg_number *y, linalg_pointer m) {
    const linalg_number first = two_products(*y, m[2], *x, m[0]);
    *y = two_products(*x, m[1], *y, m[3]);
    *x = first;
}

FUNCTION void turn_column(linalg_number *x, linalg_number *y, linalg_pointer m) {
    const linalg_number first = two_products(*y, linalg_conj(m[2]), *x, linalg_conj(m[0]));
    *y = two_products(*x, linalg_conj(m[1]), *y, linalg_conj(m[3]));
    *x = first;
}

FUNCTION void turn_in_place(linalg_pointer x, linalg_pointer y, linalg_pointer m) {
    linalg_number first = *x, second = *y;
    turn_row(&first, &second, m);
    *x = first, *y = second;
}

/* Puts at r the least rotation that makes [[top, off], [conj(off), bottom]] diagonal, and returns
 * how much then moves from top to bottom. */
FUNCTION linalg_real diagonalise(linalg_pointer r, linalg_real top, linalg_number off,
                                 linalg_real bottom) {
    const linalg_real gap = (bottom - top) * LINALG_REAL(0.5f), square = linalg_square(off);
    const linalg_real root = linalg_sqrt(linalg_fma(gap, gap, square));
    const linalg_real inverse =
        root > LINALG_FLOOR ? LINALG_ONE / (gap + linalg_with_sign(root, gap)) : LINALG_ZERO;
    const linalg_number tangent = linalg_times(off, inverse);
    /* Beside 1, a small angle's square would be rounded away, always to the same side. */
    const linalg_real squared = linalg_square(tangent), secant = linalg_sqrt(LINALG_ONE + squared);
    const linalg_real cosine = LINALG_ONE - squared / (secant + squared + LINALG_ONE);
    r[0] = r[3] = linalg_from_real(cosine);
    r[1] = linalg_times(tangent, cosine);
    r[2] = linalg_times(linalg_conj(tangent), -cosine);
    return square * inverse;
}

/* z over its modulus, or 1 if it is too small to have a direction. */
FUNCTION linalg_number direction_of(linalg_number z) {
    const linalg_real size = linalg_size(z);
    const linalg_number scaled = linalg_times(z, linalg_invert_unit(linalg_unit_of(size)));
    return linalg_pick(size < LINALG_LEAST, linalg_from_real(LINALG_ONE),
                       linalg_over(scaled, linalg_sqrt(linalg_square(scaled))));
}

/* Puts at l the unitary Q for which Q^H M is Hermitian, where M is [[a, b], [c, d]]. It is a
 * multiple of M + u adjugate(M)^H, where u is the direction of M's determinant. */
FUNCTION void find_polar_factor(linalg_pointer l, linalg_number a, linalg_number b, linalg_number c,
                                linalg_number d) {
    const linalg_number u = direction_of(subtract_product(linalg_product(a, d), b, c));
    const linalg_number x = linalg_add_product(a, u, linalg_conj(d));
    const linalg_number y = subtract_product(b, u, linalg_conj(c));
    const linalg_real norm = linalg_sqrt(linalg_square(x) + linalg_square(y));
    const linalg_number first = linalg_over(x, norm), second = linalg_over(y, norm);
    l[0] = first;
    l[1] = second;
    l[2] = linalg_negative(linalg_product(u, linalg_conj(second)));
    l[3] = linalg_product(u, linalg_conj(first));
}

/* Fills a pair's record, and makes its block diagonal. The diagonal is real throughout. What is off
 * it is left if it is small beside its two neighbours there, or very small beside the matrix. */
FUNCTION void settle_pair(linalg_pointer w, const linalg_layout *s, int hermitian,
                          linalg_pointer record, linalg_int p, linalg_int q) {
    linalg_number a = A(p, p), b = A(p, q), c = A(q, p), d = A(q, q);
    const linalg_real off = linalg_max(linalg_size(b), linalg_size(c));
    const linalg_real tolerance = LINALG_REAL(0.25f) * LINALG_EPSILON * LINALG_EPSILON;
    const int active = p != q && off > tolerance &&
                       off * off > tolerance * linalg_abs(linalg_re(a) * linalg_re(d));
    record[ACTIVE] = linalg_from_real(LINALG_REAL(active));
    if (!active) {
        LINALG_FOR (i, 0, 4) record[RIGHT + i] = record[LEFT + i] = identity_at(i >> 1, i & 1);
        return;
    }
    const linalg_pointer l = record + LEFT, r = record + RIGHT;
    if (!hermitian) {
        find_polar_factor(l, a, b, c, d);
        turn_column(&a, &c, l);
        turn_column(&b, &d, l);
    }
    const linalg_real moved = diagonalise(r, linalg_re(a), b, linalg_re(d));
    if (!hermitian) {
        turn_in_place(l, l + 1, r);
        turn_in_place(l + 2, l + 3, r);
    }
    A(p, p) = linalg_from_real(linalg_re(a) - moved);
    A(q, q) = linalg_from_real(linalg_re(d) + moved);
    A(p, q) = A(q, p) = ZERO;
}

/* Rotates the block in the rows of one pair and the columns of another. */
FUNCTION void turn_block(linalg_pointer w, const linalg_layout *s, int hermitian, linalg_int round,
                         linalg_int row_pair, linalg_int column_pair) {
    const linalg_pointer rows = record_of(w, s, row_pair), columns = record_of(w, s, column_pair);
    if (!is_active(rows) && !is_active(columns)) return;
    linalg_int i, j, p, q;
    find_pair(s->n, round, row_pair, &i, &j);
    find_pair(s->n, round, column_pair, &p, &q);
    linalg_number a = A(i, p), b = A(i, q), c = A(j, p), d = A(j, q);
    turn_row(&a, &b, columns + RIGHT);
    turn_row(&c, &d, columns + RIGHT);
    turn_column(&a, &c, rows + (hermitian ? RIGHT : LEFT));
    turn_column(&b, &d, rows + (hermitian ? RIGHT : LEFT));
    A(i, p) = a, A(i, q) = b, A(j, p) = c, A(j, q) = d;
    if (!hermitian) return;
    A(p, i) = linalg_conj(a), A(q, i) = linalg_conj(b);
    A(p, j) = linalg_conj(c), A(q, j) = linalg_conj(d);
}

/* The rows of b follow those of c. */
FUNCTION void turn_vectors(linalg_pointer w, const linalg_layout *s, int hermitian,
                           linalg_int round) {
    const linalg_int n = s->n;
    FOR_RECTANGLE (i, 0, hermitian ? n : n + s->m, pair, 0, (n + 1) >> 1) {
        const linalg_pointer record = record_of(w, s, pair);
        if (!is_active(record)) continue;
        linalg_int p, q;
        find_pair(n, round, pair, &p, &q);
        const linalg_pointer row = i < n ? &C(i, 0) : &B(i - n, 0);
        turn_in_place(row + p, row + q, record + (i < n ? RIGHT : LEFT));
    }
}

/* Makes a's first n rows diagonal, and returns whether that failed. It ends with a barrier. */
FUNCTION int iterate(linalg_pointer w, const linalg_layout *s, int hermitian) {
    const linalg_int n = s->n, pairs = (n + 1) >> 1, rounds = rounds_of(n);
    FOR_RECTANGLE (i, 0, s->vectors ? n : 0, j, 0, n) C(i, j) = identity_at(i, j);
    linalg_int round = 0, quiet = 0, left = MOST_SWEEPS * rounds;
    do {
        FOR_SHARE (pair, 0, pairs) {
            linalg_int p, q;
            find_pair(n, round, pair, &p, &q);
            settle_pair(w, s, hermitian, record_of(w, s, pair), p, q);
        }
        STEP_BARRIER();
        int active = 0;
        LINALG_FOR (pair, 0, pairs) active |= is_active(record_of(w, s, pair));
        FOR_RECTANGLE (one, 0, active ? pairs : 0, other, 0, pairs) {
            if (hermitian ? other < one : other != one)
                turn_block(w, s, hermitian, round, one, other);
        }
        if (active && s->vectors) turn_vectors(w, s, hermitian, round);
        STEP_BARRIER();
        quiet = active ? 0 : quiet + 1;
        round = round + 1 < rounds ? round + 1 : 0;
    } while (quiet < rounds && --left > 0);
    return quiet < rounds;
}

/* Brings a's greatest element near 1 and returns the unit that it is then in. If one is not finite,
 * the unit is infinite and a becomes 0. It ends with a barrier. */
FUNCTION linalg_real normalise(linalg_pointer w, const linalg_layout *s, notes_pointer notes) {
    const linalg_real greatest = greatest_element(w, s, notes, INFINITY);
    const linalg_real unit = linalg_unit_of(greatest), scale = linalg_invert_unit(unit);
    const int is_finite = greatest < INFINITY;
    FOR_RECTANGLE (i, 0, s->m, j, 0, s->n)
        A(i, j) = linalg_pick(is_finite, linalg_times(A(i, j), scale), ZERO);
    STEP_BARRIER();
    return is_finite ? unit : greatest;
}

FUNCTION linalg_real sort_key(linalg_number z, int hermitian) {
    return hermitian ? linalg_re(z) : -linalg_abs(linalg_re(z));
}

/* Each value finds its place by counting those that come before it. */
FUNCTION void sort_values(linalg_pointer w, const linalg_layout *s, int hermitian,
                          linalg_real unit) {
    FOR_SHARE (i, 0, s->n) {
        const linalg_real key = sort_key(A(i, i), hermitian);
        linalg_int place = 0;
        LINALG_FOR (j, 0, s->n) {
            const linalg_real other = sort_key(A(j, j), hermitian);
            place += other < key || (other == key && j < i);
        }
        linalg_list(w, s, 0)[place] = linalg_from_real((hermitian ? key : -key) * unit);
        linalg_list(w, s, 1)[place] = linalg_from_real(LINALG_REAL(i));
    }
}

FUNCTION int group_eigh(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                        uint32_t variant) {
    FOR_RECTANGLE (i, 0, s->n, j, 0, s->n) {
        if (i < j) A(i, j) = linalg_conj(A(j, i));
        if (i == j) A(i, j) = linalg_from_real(linalg_re(A(i, j)));
    }
    STEP_BARRIER();
    const linalg_real unit = normalise(w, s, notes);
    const int failed = iterate(w, s, 1);
    sort_values(w, s, 1, unit);
    return failed || unit == INFINITY;
}

/* m >= n. The rotations act on the R of a's QR, and so U is orthonormal whatever the rank is. */
FUNCTION int group_svd(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                       uint32_t variant) {
    const linalg_real unit = normalise(w, s, notes);
    triangulate(w, s, notes, 0);
    FOR_RECTANGLE (i, 0, s->n, j, 0, s->n) {
        if (i > j) A(i, j) = ZERO;
    }
    STEP_BARRIER();
    const int failed = iterate(w, s, 0);
    sort_values(w, s, 0, unit);
    FOR_RECTANGLE (i, 0, s->vectors ? s->n : 0, j, 0, s->n) {
        if (linalg_re(A(j, j)) < 0) C(i, j) = linalg_negative(C(i, j));
    }
    return failed || unit == INFINITY;
}
