/* The operations that only choose among elements, for any dtype SCALAR_S. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(copy)(SCALAR_T x) { return x; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(where)(scalar_b8 a, SCALAR_T b, SCALAR_T c) { return a ? b : c; }
SCALAR_FUNCTION SCALAR_T SCALAR_FN(keep)(scalar_i64 a, SCALAR_T b) {
    return a >= 0 ? b : SCALAR_FN(from_i32)(0);
}
