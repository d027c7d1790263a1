/* What integers and reals share: C's own comparisons and conversions, for the dtype SCALAR_S. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_i32)(scalar_i32 x) { return (SCALAR_T)x; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_i64)(scalar_i64 x) { return (SCALAR_T)x; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_u64)(scalar_u64 x) { return (SCALAR_T)x; }

SCALAR_FUNCTION scalar_b8 SCALAR_FN(equal)(SCALAR_T a, SCALAR_T b) { return a == b; }
SCALAR_FUNCTION scalar_b8 SCALAR_FN(not_equal)(SCALAR_T a, SCALAR_T b) { return a != b; }
SCALAR_FUNCTION scalar_b8 SCALAR_FN(less)(SCALAR_T a, SCALAR_T b) { return a < b; }
SCALAR_FUNCTION scalar_b8 SCALAR_FN(less_equal)(SCALAR_T a, SCALAR_T b) { return a <= b; }
SCALAR_FUNCTION scalar_b8 SCALAR_FN(greater)(SCALAR_T a, SCALAR_T b) { return a > b; }
SCALAR_FUNCTION scalar_b8 SCALAR_FN(greater_equal)(SCALAR_T a, SCALAR_T b) { return a >= b; }

SCALAR_FUNCTION SCALAR_T SCALAR_FN(positive)(SCALAR_T x) { return x; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(imag)(SCALAR_T x) {
    (void)x;
    return 0;
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(square)(SCALAR_T x) { return SCALAR_FN(multiply)(x, x); }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(ramp)(SCALAR_T a, SCALAR_T b, SCALAR_T c) {
    return SCALAR_FN(add)(SCALAR_FN(multiply)(a, b), c);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(clip)(SCALAR_T a, SCALAR_T b, SCALAR_T c) {
    return SCALAR_FN(minimum)(SCALAR_FN(maximum)(a, b), c);
}

#include "scalar/real_part.inc"
#include "scalar/select.inc"
