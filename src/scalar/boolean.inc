/* The operations on bool. Any byte but 0 is read as true; what is computed is 0 or 1. */
SCALAR_FUNCTION scalar_i32 scalar_widen_b8(scalar_b8 x) { return x != 0; }
SCALAR_FUNCTION scalar_b8 scalar_from_i32_b8(scalar_i32 x) { return x != 0; }
SCALAR_FUNCTION scalar_b8 scalar_from_i64_b8(scalar_i64 x) { return x != 0; }
SCALAR_FUNCTION scalar_b8 scalar_from_u64_b8(scalar_u64 x) { return x != 0; }
SCALAR_FUNCTION scalar_b8 scalar_from_f32_b8(scalar_f32 x) { return x != 0; }
SCALAR_FUNCTION scalar_b8 scalar_from_c64_b8(scalar_c64 x) { return (x.re != 0) | (x.im != 0); }
#if SCALAR_HAS_DOUBLE
SCALAR_FUNCTION scalar_b8 scalar_from_f64_b8(scalar_f64 x) { return x != 0; }
SCALAR_FUNCTION scalar_b8 scalar_from_c128_b8(scalar_c128 x) { return (x.re != 0) | (x.im != 0); }
#endif

SCALAR_FUNCTION scalar_b8 scalar_abs_b8(scalar_b8 x) { return x != 0; }
SCALAR_FUNCTION scalar_b8 scalar_logical_not_b8(scalar_b8 x) { return x == 0; }
SCALAR_FUNCTION scalar_b8 scalar_bitwise_invert_b8(scalar_b8 x) { return x == 0; }
SCALAR_FUNCTION scalar_b8 scalar_imag_b8(scalar_b8 x) {
    (void)x;
    return 0;
}

/* An operation that is one of C's operators on the two truth values. */
#define SCALAR_ON_TRUTHS(name, operator)                                                           \
    SCALAR_FUNCTION scalar_b8 scalar_##name##_b8(scalar_b8 a, scalar_b8 b) {                       \
        return (a != 0) operator(b != 0);                                                          \
    }
SCALAR_ON_TRUTHS(add, |)
SCALAR_ON_TRUTHS(bitwise_and, &)
SCALAR_ON_TRUTHS(bitwise_or, |)
SCALAR_ON_TRUTHS(bitwise_xor, ^)
SCALAR_ON_TRUTHS(equal, ==)
SCALAR_ON_TRUTHS(greater, >)
SCALAR_ON_TRUTHS(greater_equal, >=)
SCALAR_ON_TRUTHS(less, <)
SCALAR_ON_TRUTHS(less_equal, <=)
SCALAR_ON_TRUTHS(logical_and, &)
SCALAR_ON_TRUTHS(logical_or, |)
SCALAR_ON_TRUTHS(logical_xor, ^)
SCALAR_ON_TRUTHS(maximum, |)
SCALAR_ON_TRUTHS(minimum, &)
SCALAR_ON_TRUTHS(multiply, &)
SCALAR_ON_TRUTHS(not_equal, ^)
#undef SCALAR_ON_TRUTHS

SCALAR_FUNCTION scalar_b8 scalar_clip_b8(scalar_b8 a, scalar_b8 b, scalar_b8 c) {
    return scalar_minimum_b8(scalar_maximum_b8(a, b), c);
}

#include "scalar/select.inc"
#undef SCALAR_S
