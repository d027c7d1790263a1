/* Casts from complex numbers to a dtype SCALAR_S that takes their real part. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_c64)(scalar_c64 x) { return SCALAR_FN(from_f32)(x.re); }
#if SCALAR_HAS_DOUBLE
SCALAR_FUNCTION SCALAR_T SCALAR_FN(from_c128)(scalar_c128 x) { return SCALAR_FN(from_f64)(x.re); }
#endif
