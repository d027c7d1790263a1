/* Exchanges two rows or columns, of which a matrix's values decide the second. */
#ifndef TENON_SCALAR_LINALG_EXCHANGE_INC
#define TENON_SCALAR_LINALG_EXCHANGE_INC

/* Of `count` items that lie `pitch` apart, item 0 changes places with item `which`. An item has
 * `length` numbers that lie `step` apart. */
LINALG_FUNCTION void linalg_exchange_plainly(linalg_pointer x, linalg_int pitch, linalg_int count,
                                             linalg_int step, linalg_int length,
                                             linalg_real which) {
#if LINALG_INDEXED
    (void)count;
    linalg_pointer y = LINALG_FROM(x, (linalg_int)which * pitch);
    LINALG_FOR (i, 0, length) {
        const linalg_number kept = LINALG_AT(x, i * step);
        LINALG_AT(x, i * step) = LINALG_AT(y, i * step);
        LINALG_AT(y, i * step) = kept;
    }
#else
    linalg_real index = LINALG_ZERO;
    LINALG_FOR (item, 1, count) {
        index += LINALG_ONE;
        const linalg_mask here = linalg_equal(which, index);
        linalg_pointer y = LINALG_FROM(x, item * pitch);
        LINALG_FOR (i, 0, length) {
            const linalg_number first = LINALG_AT(x, i * step), other = LINALG_AT(y, i * step);
            LINALG_AT(x, i * step) = linalg_pick(here, other, first);
            LINALG_AT(y, i * step) = linalg_pick(here, first, other);
        }
    }
#endif
}

/* A back end may have a quicker way. */
#ifndef linalg_exchange
#define linalg_exchange linalg_exchange_plainly
#endif

#endif
