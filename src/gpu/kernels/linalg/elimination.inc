/* A group's LU with partial pivoting, and what follows from it. The right side b has k columns,
 * which continue the rows of a. List 0 gets the pivots. */
#include "scalar/linalg/det.inc"

/* Of these lanes, the one whose note has the greatest size, and then the first row. */
FUNCTION linalg_int winner_among(notes_pointer notes, linalg_int first, linalg_int end,
                                 linalg_int step) {
    linalg_int winner = first, row = notes->rows[first];
    linalg_real best = notes->sizes[first];
    FOR_EVERY (lane, first + step, end, step) {
        const linalg_real size = notes->sizes[lane];
        if (size > best || (size == best && notes->rows[lane] < row))
            best = size, row = notes->rows[lane], winner = lane;
    }
    return winner;
}

/* The first row from j on with the greatest element in column j, which goes to *pivot. It has a
 * barrier, after which it reads only the notes. */
FUNCTION linalg_int find_pivot(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                               linalg_int j, linalg_number *pivot) {
    linalg_real best = -LINALG_ONE;
    linalg_int row = j;
    FOR_SHARE (i, j, s->m) {
        const linalg_real size = size_of(A(i, j), LINALG_ZERO);
        if (size > best) best = size, row = i;
    }
    notes->numbers[LANE] = A(row, j);
    notes->sizes[LANE] = best;
    notes->rows[LANE] = (int32_t)row;
    STEP_BARRIER();
#if GATHERERS < GROUP_SIZE
    if (LANE < GATHERERS) {
        const linalg_int from = winner_among(notes, LANE, LESSER(s->m - j, GROUP_SIZE), GATHERERS);
        notes->numbers[LANE] = notes->numbers[from];
        notes->sizes[LANE] = notes->sizes[from];
        notes->rows[LANE] = notes->rows[from];
    }
    STEP_BARRIER();
#endif
    const linalg_int winner = winner_among(notes, 0, LESSER(s->m - j, GATHERERS), 1);
    *pivot = notes->numbers[winner];
    return notes->rows[winner];
}

/* Factors a, and leaves inverse(L) b in b. Returns whether a pivot was zero. */
FUNCTION int eliminate(linalg_pointer w, const linalg_layout *s, notes_pointer notes) {
    const linalg_int width = s->n + s->k;
    int singular = 0;
    linalg_int j = 0;
    do {
        linalg_number pivot;
        const linalg_int row = find_pivot(w, s, notes, j, &pivot);
        const int is_zero = linalg_is_zero(pivot);
        singular |= is_zero;
        if (LANE == 0) linalg_list(w, s, 0)[j] = linalg_from_real(LINALG_REAL(row));
        FOR_SHARE (column, 0, row == j ? 0 : width) {
            if (column == j) continue;
            const linalg_number kept = A(j, column);
            A(j, column) = A(row, column);
            A(row, column) = kept;
        }
        FOR_SHARE (i, j + 1, s->m) {
            if (i == row) A(i, j) = A(j, j), A(j, j) = pivot;
            if (!is_zero) linalg_divide_by_pivot(&A(i, j), 1, pivot);
        }
        STEP_BARRIER();
        FOR_RECTANGLE (i, j + 1, s->m, column, j + 1, width)
            A(i, column) = subtract_product(A(i, column), A(i, j), A(j, column));
        STEP_BARRIER();
    } while (++j < s->n);
    return singular;
}

/* b = inverse(a triangle of a) b, with a lane to each column. */
FUNCTION void substitute(linalg_pointer w, const linalg_layout *s) {
    const linalg_int n = s->n, start = s->upper ? n - 1 : 0, step = s->upper ? -1 : 1;
    FOR_SHARE (column, 0, s->k) {
        LINALG_FOR (turn, 0, n) {
            const linalg_int i = start + turn * step;
            linalg_number rest = B(i, column);
            LINALG_FOR (earlier, 0, turn) {
                const linalg_int j = start + earlier * step;
                rest = subtract_product(rest, A(i, j), B(j, column));
            }
            B(i, column) = rest;
            if (!s->unit) linalg_divide_by_pivot(&B(i, column), 1, A(i, i));
        }
    }
}

/* An LU alone is a system whose k is 0. */
FUNCTION int group_system(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                          uint32_t variant) {
    int singular = 0;
    if (variant == GPU_TRIANGULAR) {
        LINALG_FOR (i, 0, s->unit ? 0 : s->n) singular |= linalg_is_zero(A(i, i));
    } else {
        /* The search for the first pivot has a barrier before it reads b. */
        if (variant == GPU_INVERSE)
            FOR_RECTANGLE (i, 0, s->n, j, 0, s->n) B(i, j) = identity_at(i, j);
        singular = eliminate(w, s, notes);
    }
    substitute(w, s);
    return singular;
}

/* Scales a as linalg_make_room does, and factors it. The first n numbers of c become U's diagonal,
 * and the next n undo the scaling, as further pivots that change no places. */
FUNCTION void find_diagonal(linalg_pointer w, const linalg_layout *s, notes_pointer notes) {
    const linalg_int n = s->n;
    const linalg_real factor = linalg_room_factor(greatest_element(w, s, notes, LINALG_ZERO));
    FOR_RECTANGLE (i, 0, n, j, 0, n) A(i, j) = linalg_times(A(i, j), factor);
    STEP_BARRIER();
    eliminate(w, s, notes);
    FOR_SHARE (j, 0, n) {
        C(0, j) = A(j, j);
        C(0, n + j) = linalg_from_real(linalg_invert_unit(factor));
        linalg_list(w, s, 0)[n + j] = linalg_from_real(LINALG_REAL(n + j));
    }
    STEP_BARRIER();
}

/* With `factored`, c is U's diagonal already. The results lie where det.inc puts them. */
FUNCTION int group_determinant(linalg_pointer w, const linalg_layout *s, notes_pointer notes,
                               uint32_t variant) {
    if (!s->factored) find_diagonal(w, s, notes);
    if (LANE > 0) return 0;
    linalg_layout diagonal = {0};
    diagonal.n = s->factored ? s->n : 2 * s->n;
    diagonal.a = s->c;
    diagonal.lists = s->lists;
    diagonal.list_pitch = s->list_pitch;
    diagonal.factored = 1;
    return variant == GPU_SLOGDET ? linalg_slogdet(w, &diagonal) : linalg_det(w, &diagonal);
}
