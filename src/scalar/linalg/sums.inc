/* The inner loops that sum along a line, from its first number to its last. */
#ifndef TENON_SCALAR_LINALG_SUMS_INC
#define TENON_SCALAR_LINALG_SUMS_INC

/* v^H y */
LINALG_FUNCTION linalg_number linalg_dot_in_order(linalg_pointer v, linalg_pointer y,
                                                  linalg_int length) {
    linalg_number sum = linalg_from_real(LINALG_ZERO);
    LINALG_FOR (i, 0, length)
        sum = linalg_add_product(sum, linalg_conj(LINALG_AT(v, i)), LINALG_AT(y, i));
    return sum;
}

/* sums[j] = v^H y[j], for four lines, which share v and hide each other's latency. */
LINALG_FUNCTION void linalg_four_dots(linalg_number *sums, linalg_pointer v, linalg_pointer y,
                                      linalg_int pitch, linalg_int length) {
    linalg_number s0 = linalg_from_real(LINALG_ZERO), s1 = s0, s2 = s0, s3 = s0;
    LINALG_FOR (i, 0, length) {
        const linalg_number x = linalg_conj(LINALG_AT(v, i));
        s0 = linalg_add_product(s0, x, LINALG_AT(y, i));
        s1 = linalg_add_product(s1, x, LINALG_AT(y, pitch + i));
        s2 = linalg_add_product(s2, x, LINALG_AT(y, 2 * pitch + i));
        s3 = linalg_add_product(s3, x, LINALG_AT(y, 3 * pitch + i));
    }
    sums[0] = s0, sums[1] = s1, sums[2] = s2, sums[3] = s3;
}

/* For each of `count` lines: y -= (tau v^H y) v. */
LINALG_ROUTINE void linalg_reflect_in_order(linalg_pointer y, linalg_int pitch, linalg_int count,
                                            linalg_int length, linalg_pointer v,
                                            linalg_number tau) {
    const linalg_number minus = linalg_negative(tau);
    LINALG_FOR (four, 0, count >> 2) {
        linalg_pointer y0 = LINALG_FROM(y, 4 * four * pitch), y1 = LINALG_FROM(y0, pitch);
        linalg_pointer y2 = LINALG_FROM(y1, pitch), y3 = LINALG_FROM(y2, pitch);
        linalg_number sums[4];
        linalg_four_dots(sums, v, y0, pitch, length);
        const linalg_number w0 = linalg_product(minus, sums[0]);
        const linalg_number w1 = linalg_product(minus, sums[1]);
        const linalg_number w2 = linalg_product(minus, sums[2]);
        const linalg_number w3 = linalg_product(minus, sums[3]);
        LINALG_FOR (i, 0, length) {
            const linalg_number x = LINALG_AT(v, i);
            LINALG_AT(y0, i) = linalg_add_product(LINALG_AT(y0, i), w0, x);
            LINALG_AT(y1, i) = linalg_add_product(LINALG_AT(y1, i), w1, x);
            LINALG_AT(y2, i) = linalg_add_product(LINALG_AT(y2, i), w2, x);
            LINALG_AT(y3, i) = linalg_add_product(LINALG_AT(y3, i), w3, x);
        }
    }
    LINALG_FOR (j, count & ~3, count) {
        linalg_pointer line = LINALG_FROM(y, j * pitch);
        const linalg_number weight = linalg_product(minus, linalg_dot_in_order(v, line, length));
        LINALG_FOR (i, 0, length)
            LINALG_AT(line, i) = linalg_add_product(LINALG_AT(line, i), weight, LINALG_AT(v, i));
    }
}

#endif
