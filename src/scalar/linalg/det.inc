/* Determinants, as the product of the pivots with its exponent kept apart. The result is in list 1,
 * and the logarithm in list 2. With `factored`, a is only U's diagonal. */
#ifndef TENON_SCALAR_LINALG_DET_INC
#define TENON_SCALAR_LINALG_DET_INC

#include "scalar/linalg/lu.inc"

/* A whole number that is added to this lies in the low bits of the sum. */
#define LINALG_SHIFTER LINALG_POWER(LINALG_FRACTION_BITS)

LINALG_FUNCTION linalg_real linalg_exponent_of(linalg_real unit) {
    const linalg_word biased = linalg_bits(unit) >> LINALG_FRACTION_BITS;
    return linalg_from_bits(linalg_bits(LINALG_SHIFTER) | biased) -
           (LINALG_SHIFTER + LINALG_REAL(LINALG_BIAS));
}

/* The power of two that is nearest to having this exponent. */
LINALG_FUNCTION linalg_real linalg_unit_near(linalg_real exponent) {
    const linalg_real kept =
        linalg_min(linalg_max(exponent, LINALG_REAL(1 - LINALG_BIAS)), LINALG_REAL(LINALG_BIAS));
    const linalg_real biased = kept + (LINALG_SHIFTER + LINALG_REAL(LINALG_BIAS));
    return linalg_from_bits(linalg_bits(biased) << LINALG_FRACTION_BITS);
}

/* z, brought near 1 by a power of two whose exponent is added to *exponent. */
LINALG_FUNCTION linalg_number linalg_fraction(linalg_number z, linalg_real *exponent) {
    const linalg_real unit = linalg_unit_of(linalg_size(z));
    *exponent += linalg_exponent_of(unit);
    return linalg_times(z, linalg_invert_unit(unit));
}

/* The power of two that moves a matrix away from either end of the range, so that elimination has
 * room to grow and to cancel. It moves no further down than that, to keep its small elements. */
LINALG_FUNCTION linalg_real linalg_room_factor(linalg_real largest) {
    const linalg_mask high = linalg_less(LINALG_POWER(LINALG_BIAS - 12), largest);
    const linalg_mask low = linalg_less(largest, LINALG_SMALL);
    return linalg_choose(high, LINALG_POWER(-12), linalg_choose(low, LINALG_BOOST, LINALG_ONE));
}

/* Scales a by that, and returns the exponent that the determinant has lost. */
LINALG_FUNCTION linalg_real linalg_make_room(linalg_pointer w, const linalg_layout *s) {
    const linalg_int n = s->n;
    linalg_real largest = LINALG_ZERO;
    LINALG_FOR (j, 0, n)
        largest = linalg_max(linalg_largest(LINALG_FROM(w, s->a + j * s->a_pitch), n), largest);
    const linalg_real factor = linalg_room_factor(largest);
    if (!linalg_any(linalg_not(linalg_equal(factor, LINALG_ONE)))) return LINALG_ZERO;
    LINALG_FOR (j, 0, n) linalg_scale(LINALG_FROM(w, s->a + j * s->a_pitch), n, factor);
    return LINALG_ZERO - LINALG_REAL(n) * linalg_exponent_of(factor);
}

/* Leaves the determinant as list 1 times 2 to the power of list 2. */
LINALG_ROUTINE void linalg_multiply_pivots(linalg_pointer w, const linalg_layout *s) {
    linalg_real exponent = LINALG_ZERO;
    if (!s->factored) {
        exponent = linalg_make_room(w, s);
        linalg_factor(w, s, 0);
    }
    const linalg_int step = s->factored ? 1 : s->a_pitch + 1;
    linalg_number product = linalg_from_real(LINALG_ONE);
    LINALG_FOR (j, 0, s->n) {
        const linalg_number pivot = linalg_fraction(LINALG_AT(w, s->a + j * step), &exponent);
        const linalg_mask stayed =
            linalg_equal(LINALG_REAL_AT(linalg_list(w, s, 0), j), LINALG_REAL(j));
        product = linalg_product(product, linalg_pick(stayed, pivot, linalg_negative(pivot)));
        /* Four fractions stay in range, even those of subnormal pivots. */
        if ((j & 3) == 3 || j == s->n - 1) product = linalg_fraction(product, &exponent);
    }
    LINALG_AT(linalg_list(w, s, 1), 0) = linalg_unsigned_zero(product);
    LINALG_AT(linalg_list(w, s, 2), 0) = linalg_from_real(exponent);
}

LINALG_ROUTINE linalg_mask linalg_det(linalg_pointer w, const linalg_layout *s) {
    linalg_multiply_pivots(w, s);
    linalg_pointer result = linalg_list(w, s, 1);
    const linalg_real exponent = LINALG_REAL_AT(linalg_list(w, s, 2), 0);
    /* In two steps, of which only the second rounds a result that is in range. */
    const linalg_real most = linalg_unit_near(exponent);
    const linalg_real rest = linalg_unit_near(exponent - linalg_exponent_of(most));
    LINALG_AT(result, 0) = linalg_times(linalg_times(LINALG_AT(result, 0), rest), most);
    return LINALG_NEVER;
}

LINALG_ROUTINE linalg_mask linalg_slogdet(linalg_pointer w, const linalg_layout *s) {
    linalg_multiply_pivots(w, s);
    linalg_pointer sign = linalg_list(w, s, 1), logarithm = linalg_list(w, s, 2);
    const linalg_number z = LINALG_AT(sign, 0);
#if LINALG_COMPLEX
    const linalg_real modulus = linalg_sqrt(linalg_square(z));
    const linalg_number direction = linalg_over(z, modulus);
#else
    const linalg_real modulus = linalg_abs(z);
    const linalg_number direction = linalg_with_sign(LINALG_ONE, z);
#endif
    LINALG_AT(sign, 0) = linalg_pick(linalg_less(LINALG_ZERO, modulus), direction, z);
    /* A determinant just below 1 must not be the difference of two logarithms. */
    const linalg_mask halve = linalg_less(LINALG_REAL(1.5f), modulus);
    const linalg_real fraction = linalg_choose(halve, modulus * LINALG_REAL(0.5f), modulus);
    const linalg_real exponent =
        LINALG_REAL_AT(logarithm, 0) + linalg_choose(halve, LINALG_ONE, LINALG_ZERO);
    LINALG_AT(logarithm, 0) =
        linalg_from_real(linalg_fma(exponent, LINALG_LN_2, linalg_log(fraction)));
    return LINALG_NEVER;
}

#endif
