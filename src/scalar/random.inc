/* Random values of the real dtype SCALAR_S, each a function of its counter and the seed alone. */

/* The leading bits of two words, as many as the dtype holds, as a fraction in [0, 1). */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(fraction)(scalar_u32 first, scalar_u32 second) {
#if SCALAR_BITS == 32
    (void)second;
    return (SCALAR_T)(scalar_i32)(first >> 8) * (SCALAR_EPSILON / 2);
#else
    /* In two exact halves, since few vector units convert 64-bit integers. */
    const SCALAR_T high = (SCALAR_T)(scalar_i32)(first >> 1);
    const SCALAR_T low = (SCALAR_T)(scalar_i32)((first & 1) << 21 | second >> 11);
    return (high * (1 << 22) + low) * (SCALAR_EPSILON / 2);
#endif
}

/* Only additions and multiplications, so that every device gives the same bits. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(uniform)(scalar_i64 counter, scalar_i64 seed, SCALAR_T low,
                                            SCALAR_T high) {
    const scalar_philox_block bits = scalar_random_bits(counter, seed);
    const SCALAR_T part = SCALAR_FN(fraction)(bits.x, bits.y), width = high - low;
    const SCALAR_T value =
        SCALAR_FN(isinf)(width) ? low * (1 - part) + high * part : low + width * part;
    const SCALAR_T last = SCALAR_FN(nextafter)(high, low);
    return value < high ? value : last;
}

/* Box and Muller's transform takes the logarithm of one fraction and the cosine of an angle. */
SCALAR_FUNCTION SCALAR_T SCALAR_FN(normal_fraction)(scalar_philox_block bits) {
#if SCALAR_BITS == 32
    /* 31 bits, which reach 6.6 deviations where 24 would stop at 5.8. */
    return ((SCALAR_T)(scalar_i32)(bits.x >> 1) + 0.5f) * (SCALAR_EPSILON / 256);
#else
    return 1 - SCALAR_FN(fraction)(bits.x, bits.y);
#endif
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(normal_angle)(scalar_philox_block bits) {
    return SCALAR_FN(fraction)(bits.z, bits.w) * (4 * SCALAR_HALF_PI);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(normal_finish)(SCALAR_T logarithm, SCALAR_T cosine,
                                                  SCALAR_T mean, SCALAR_T deviation) {
    return mean + deviation * (SCALAR_FN(sqrt)(-2 * logarithm) * cosine);
}
SCALAR_FUNCTION SCALAR_T SCALAR_FN(normal)(scalar_i64 counter, scalar_i64 seed, SCALAR_T mean,
                                           SCALAR_T deviation) {
    const scalar_philox_block bits = scalar_random_bits(counter, seed);
    return SCALAR_FN(normal_finish)(SCALAR_FN(log)(SCALAR_FN(normal_fraction)(bits)),
                                    SCALAR_FN(cos)(SCALAR_FN(normal_angle)(bits)), mean, deviation);
}
