/* The elements of a matrix, real or complex, on top of linalg_real; and the workspace. */
#ifndef TENON_SCALAR_LINALG_NUMBER_H
#define TENON_SCALAR_LINALG_NUMBER_H

/* What stands before a function that is too long to be worth inlining for its own sake. */
#ifndef LINALG_ROUTINE
#define LINALG_ROUTINE LINALG_FUNCTION
#endif

/* The columns that are factored, or the rows that are solved for, between two updates of the rest.
 * Each element goes through the same operations whatever it is. */
#ifndef LINALG_BLOCK
#define LINALG_BLOCK 8
#endif

#if LINALG_COMPLEX
typedef struct {
    linalg_real re, im;
} linalg_number;

LINALG_FUNCTION linalg_number linalg_make(linalg_real re, linalg_real im) {
    const linalg_number z = {re, im};
    return z;
}

LINALG_FUNCTION linalg_real linalg_re(linalg_number z) { return z.re; }
LINALG_FUNCTION linalg_real linalg_im(linalg_number z) { return z.im; }

/* Not fused, so that z times its conjugate is exactly real. */
LINALG_FUNCTION linalg_number linalg_product(linalg_number a, linalg_number b) {
    return linalg_make(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* c + a b */
LINALG_FUNCTION linalg_number linalg_add_product(linalg_number c, linalg_number a,
                                                 linalg_number b) {
    return linalg_make(linalg_fma(-a.im, b.im, linalg_fma(a.re, b.re, c.re)),
                       linalg_fma(a.im, b.re, linalg_fma(a.re, b.im, c.im)));
}

LINALG_FUNCTION linalg_real linalg_square(linalg_number z) { return z.re * z.re + z.im * z.im; }

/* Within a factor of 1.5 of the modulus, and never out of range. */
LINALG_FUNCTION linalg_real linalg_size(linalg_number z) {
    return linalg_max(linalg_abs(z.re), linalg_abs(z.im));
}
#else
typedef linalg_real linalg_number;

LINALG_FUNCTION linalg_number linalg_make(linalg_real re, linalg_real im) {
    (void)im;
    return re;
}

LINALG_FUNCTION linalg_real linalg_re(linalg_number z) { return z; }
LINALG_FUNCTION linalg_real linalg_im(linalg_number z) {
    (void)z;
    return LINALG_ZERO;
}

LINALG_FUNCTION linalg_number linalg_product(linalg_number a, linalg_number b) { return a * b; }

LINALG_FUNCTION linalg_number linalg_add_product(linalg_number c, linalg_number a,
                                                 linalg_number b) {
    return linalg_fma(a, b, c);
}

LINALG_FUNCTION linalg_real linalg_square(linalg_number z) { return z * z; }
LINALG_FUNCTION linalg_real linalg_size(linalg_number z) { return linalg_abs(z); }
#endif

LINALG_FUNCTION linalg_number linalg_from_real(linalg_real x) {
    return linalg_make(x, LINALG_ZERO);
}

LINALG_FUNCTION linalg_number linalg_conj(linalg_number z) {
    return linalg_make(linalg_re(z), -linalg_im(z));
}

LINALG_FUNCTION linalg_number linalg_negative(linalg_number z) {
    return linalg_make(-linalg_re(z), -linalg_im(z));
}

LINALG_FUNCTION linalg_number linalg_times(linalg_number z, linalg_real x) {
    return linalg_make(linalg_re(z) * x, linalg_im(z) * x);
}

LINALG_FUNCTION linalg_number linalg_over(linalg_number z, linalg_real x) {
    return linalg_make(linalg_re(z) / x, linalg_im(z) / x);
}

/* The same number, but that a zero is positive. */
LINALG_FUNCTION linalg_number linalg_unsigned_zero(linalg_number z) {
    return linalg_make(linalg_re(z) + LINALG_ZERO, linalg_im(z) + LINALG_ZERO);
}

LINALG_FUNCTION linalg_mask linalg_is_zero(linalg_number z) {
    return linalg_equal(linalg_re(z), LINALG_ZERO) & linalg_equal(linalg_im(z), LINALG_ZERO);
}

LINALG_FUNCTION linalg_number linalg_pick(linalg_mask mask, linalg_number a, linalg_number b) {
    return linalg_make(linalg_choose(mask, linalg_re(a), linalg_re(b)),
                       linalg_choose(mask, linalg_im(a), linalg_im(b)));
}

/* x, which is not negative, with the sign of another. */
LINALG_FUNCTION linalg_real linalg_with_sign(linalg_real x, linalg_real of) {
    const linalg_scalar_word sign = (linalg_scalar_word)1 << (LINALG_BITS - 1);
    return linalg_from_bits(linalg_bits(x) | (linalg_bits(of) & sign));
}

/* The power of two at or below a size, kept between LINALG_LEAST and LINALG_MOST. */
LINALG_FUNCTION linalg_real linalg_unit_of(linalg_real size) {
    const linalg_real kept = linalg_min(linalg_max(size, LINALG_LEAST), LINALG_MOST);
    return linalg_from_bits(linalg_bits(kept) & LINALG_EXPONENT_FIELD(2 * LINALG_BIAS + 1));
}

LINALG_FUNCTION linalg_real linalg_invert_unit(linalg_real unit) {
    return linalg_from_bits(LINALG_EXPONENT_FIELD(2 * LINALG_BIAS) - linalg_bits(unit));
}

typedef LINALG_SPACE linalg_number *linalg_pointer;

/* Number i after p, and its address. A real or an index is kept as a number's real part. */
#define LINALG_AT(p, i) (*LINALG_FROM(p, i))
#define LINALG_FROM(p, i) ((p) + (linalg_int)(i)*LINALG_STEP)
#define LINALG_REAL_AT(p, i) linalg_re(LINALG_AT(p, i))

/* i from `first` up to, but without, `end`. */
#define LINALG_FOR(i, first, end) LINALG_UNROLL for (linalg_int i = (first); i < (end); i++)

LINALG_FUNCTION linalg_pointer linalg_list(linalg_pointer w, const linalg_layout *s,
                                           linalg_int list) {
    return LINALG_FROM(w, s->lists + list * s->list_pitch);
}

LINALG_FUNCTION linalg_int linalg_fewer(linalg_int a, linalg_int b) { return a < b ? a : b; }

#endif
