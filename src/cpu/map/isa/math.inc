/* The loops on SLEEF for the real dtype SCALAR_S, of MATH_DIGITS bits. Up to MATH_EXP_LIMIT an
 * exponential is finite, and up to MATH_ROOT_LIMIT a square. */
#define MATH_FN(name) SCALAR_JOIN(name##_, SCALAR_S)
#define MATH_LANES ((int)(MATH_BYTES / sizeof(SCALAR_T)))
#define MATH_VECTOR MATH_FN(vector)
#define MATH_MASK MATH_FN(mask)

typedef SCALAR_T MATH_VECTOR __attribute__((vector_size(MATH_BYTES)));
typedef MATH_INTEGER MATH_MASK __attribute__((vector_size(MATH_BYTES)));
typedef SCALAR_T MATH_FN(unaligned) __attribute__((vector_size(MATH_BYTES), aligned(1)));

/* The last elements take the same path as the others, in a vector that is padded with ones. */
CORE_INLINE MATH_VECTOR MATH_FN(load)(const SCALAR_T *x, int64_t left) {
    if (CORE_LIKELY(left >= MATH_LANES)) return *(const MATH_FN(unaligned) *)x;
    MATH_VECTOR padded = simd_splat(MATH_VECTOR, (SCALAR_T)1);
    simd_copy_short((char *)&padded, (const char *)x, left * sizeof *x, sizeof *x);
    return padded;
}

CORE_INLINE void MATH_FN(store)(SCALAR_T *out, MATH_VECTOR result, int64_t left) {
    if (CORE_LIKELY(left >= MATH_LANES)) {
        *(MATH_FN(unaligned) *)out = result;
    } else {
        const MATH_VECTOR copy = result;
        simd_copy_short((char *)out, (const char *)&copy, left * sizeof *out, sizeof *out);
    }
}

CORE_INLINE MATH_VECTOR MATH_FN(select)(MATH_MASK which, MATH_VECTOR a, MATH_VECTOR b) {
    return (MATH_VECTOR)((which & (MATH_MASK)a) | (~which & (MATH_MASK)b));
}

CORE_INLINE bool MATH_FN(any)(MATH_MASK mask) {
#if MATH_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif MATH_BYTES == 32
    return _mm256_movemask_epi8((__m256i)mask) != 0;
#else
    return (((simd_u64)mask)[0] | ((simd_u64)mask)[1]) != 0;
#endif
}

static CORE_NOINLINE void MATH_FN(unary)(SCALAR_T *out, const SCALAR_T *x, int64_t count,
                                         MATH_VECTOR (*function)(MATH_VECTOR)) {
    for (int64_t i = 0; i < count; i += MATH_LANES)
        MATH_FN(store)(out + i, function(MATH_FN(load)(x + i, count - i)), count - i);
}

static CORE_NOINLINE void MATH_FN(binary)(SCALAR_T *out, const SCALAR_T *a, const SCALAR_T *b,
                                          int64_t count, unsigned constants,
                                          MATH_VECTOR (*function)(MATH_VECTOR, MATH_VECTOR)) {
    for (int64_t i = 0; i < count; i += MATH_LANES) {
        const MATH_VECTOR x =
            constants & 1 ? simd_splat(MATH_VECTOR, *a) : MATH_FN(load)(a + i, count - i);
        const MATH_VECTOR y =
            constants & 2 ? simd_splat(MATH_VECTOR, *b) : MATH_FN(load)(b + i, count - i);
        MATH_FN(store)(out + i, function(x, y), count - i);
    }
}

/* SLEEF overflows early in some functions; there the scalar definition takes over. */
static CORE_COLD MATH_VECTOR MATH_FN(mend)(MATH_VECTOR result, MATH_VECTOR x, MATH_MASK beyond,
                                           SCALAR_T (*definition)(SCALAR_T)) {
    for (int lane = 0; lane < MATH_LANES; lane++) {
        if (beyond[lane]) result[lane] = definition(x[lane]);
    }
    return result;
}

/* Defines <name>_loop_<suffix>. SLEEF serves from `least` to `greatest`. */
#define MATH_UNARY(name, least, greatest)                                                          \
    static MATH_VECTOR MATH_FN(name##_vector)(MATH_VECTOR x) {                                     \
        if (isinf(greatest)) return MATH_SLEEF(name, u10)(x);                                      \
        const MATH_VECTOR result = MATH_SLEEF(name, u10)(x);                                       \
        const MATH_MASK beyond = (MATH_MASK)((x < (least)) | (x > (greatest)));                    \
        return MATH_FN(any)(beyond) ? MATH_FN(mend)(result, x, beyond, SCALAR_FN(name)) : result;  \
    }                                                                                              \
    static void MATH_FN(name##_loop)(void *out, const void *a, const void *b, int64_t count,       \
                                     core_constant constant) {                                     \
        (void)b, (void)constant;                                                                   \
        MATH_FN(unary)(out, a, count, MATH_FN(name##_vector));                                     \
    }
#define MATH_BINARY(name, function)                                                                \
    static void MATH_FN(name##_loop)(void *out, const void *a, const void *b, int64_t count,       \
                                     core_constant constant) {                                     \
        MATH_FN(binary)(out, a, b, count, constant, function);                                     \
    }

MATH_UNARY(acos, -INFINITY, INFINITY)
MATH_UNARY(acosh, -INFINITY, MATH_ROOT_LIMIT)
MATH_UNARY(asin, -INFINITY, INFINITY)
MATH_UNARY(asinh, -MATH_ROOT_LIMIT, MATH_ROOT_LIMIT)
MATH_UNARY(atanh, -INFINITY, INFINITY)
MATH_UNARY(cos, -INFINITY, INFINITY)
MATH_UNARY(cosh, -MATH_EXP_LIMIT, MATH_EXP_LIMIT)
#if MATH_DIGITS > 24
MATH_UNARY(erf, -INFINITY, INFINITY)
#endif
MATH_UNARY(sin, -INFINITY, INFINITY)
MATH_UNARY(sinh, -MATH_EXP_LIMIT, MATH_EXP_LIMIT)
MATH_UNARY(tan, -INFINITY, INFINITY)

static MATH_VECTOR MATH_FN(logaddexp_vector)(MATH_VECTOR a, MATH_VECTOR b) {
    const MATH_MASK first = (MATH_MASK)(a > b);
    /* Equal infinities have no difference. A NaN makes the difference NaN. */
    const MATH_VECTOR difference = MATH_FN(select)((MATH_MASK)(a == b), (MATH_VECTOR){0},
                                                   MATH_FN(select)(first, b - a, a - b));
    return MATH_FN(select)(first, a, b) + MATH_SLEEF(log1p, u10)(MATH_SLEEF(exp, u10)(difference));
}

static MATH_VECTOR MATH_FN(hypot_vector)(MATH_VECTOR a, MATH_VECTOR b) {
    return MATH_SLEEF(hypot, u05)(a, b);
}

MATH_BINARY(hypot, MATH_FN(hypot_vector))
MATH_BINARY(logaddexp, MATH_FN(logaddexp_vector))

/* Where products are fused, elementary.c has these. */
#if !SIMD_FUSES
MATH_UNARY(atan, -INFINITY, INFINITY)
MATH_UNARY(expm1, -INFINITY, MATH_EXP_LIMIT)
MATH_UNARY(log, -INFINITY, INFINITY)
MATH_UNARY(log10, -INFINITY, INFINITY)
MATH_UNARY(log2, -INFINITY, INFINITY)

static MATH_VECTOR MATH_FN(pow_vector)(MATH_VECTOR a, MATH_VECTOR b) {
    const MATH_MASK halves = (MATH_MASK)(b == (SCALAR_T)0.5);
    MATH_VECTOR roots = a;
    if (MATH_FN(any)(halves)) {
#pragma GCC unroll 1
        for (int lane = 0; lane < MATH_LANES; lane++) roots[lane] = SCALAR_FN(half_power)(a[lane]);
        if (!MATH_FN(any)(~halves)) return roots;
    }
    MATH_VECTOR result = MATH_SLEEF(pow, u10)(a, b);
    /* This one too overflows early. */
    if (CORE_UNLIKELY(MATH_FN(any)((MATH_MASK)(result * 0 != 0)))) {
        for (int lane = 0; lane < MATH_LANES; lane++) {
            if (isinf(result[lane])) result[lane] = SCALAR_FN(pow)(a[lane], b[lane]);
        }
    }
    return MATH_FN(select)((MATH_MASK)(b == 2), a * a, MATH_FN(select)(halves, roots, result));
}

/* It overflows early, and loses the least subnormal numbers. */
static MATH_VECTOR MATH_FN(log1p_vector)(MATH_VECTOR x) {
    const MATH_VECTOR result =
        MATH_FN(select)((MATH_MASK)(1 + 4 * x == 1), x, MATH_SLEEF(log1p, u10)(x));
    const MATH_MASK beyond = (MATH_MASK)(x > MATH_ROOT_LIMIT);
    return MATH_FN(any)(beyond) ? MATH_FN(mend)(result, x, beyond, SCALAR_FN(log1p)) : result;
}

static void MATH_FN(log1p_loop)(void *out, const void *a, const void *b, int64_t count,
                                core_constant constant) {
    (void)b, (void)constant;
    MATH_FN(unary)(out, a, count, MATH_FN(log1p_vector));
}

static MATH_VECTOR MATH_FN(atan2_vector)(MATH_VECTOR a, MATH_VECTOR b) {
    return MATH_SLEEF(atan2, u10)(a, b);
}

MATH_BINARY(atan2, MATH_FN(atan2_vector))
MATH_BINARY(pow, MATH_FN(pow_vector))
#endif

static void MATH_FN(enter)(void) {
#define MATH_ENTER(id, name) cpu_maps.binary[SCALAR_OP_##id][MATH_DTYPE] = MATH_FN(name##_loop)
    MATH_ENTER(ACOS, acos);
    MATH_ENTER(ACOSH, acosh);
    MATH_ENTER(ASIN, asin);
    MATH_ENTER(ASINH, asinh);
    MATH_ENTER(ATANH, atanh);
    MATH_ENTER(COS, cos);
    MATH_ENTER(COSH, cosh);
#if MATH_DIGITS > 24
    MATH_ENTER(ERF, erf);
#endif
    MATH_ENTER(HYPOT, hypot);
    MATH_ENTER(LOGADDEXP, logaddexp);
    MATH_ENTER(SIN, sin);
    MATH_ENTER(SINH, sinh);
    MATH_ENTER(TAN, tan);
#if !SIMD_FUSES
    MATH_ENTER(ATAN, atan);
    MATH_ENTER(ATAN2, atan2);
    MATH_ENTER(EXPM1, expm1);
    MATH_ENTER(LOG, log);
    MATH_ENTER(LOG10, log10);
    MATH_ENTER(LOG1P, log1p);
    MATH_ENTER(LOG2, log2);
    MATH_ENTER(POW, pow);
#endif
}

#undef MATH_ENTER
#undef MATH_BINARY
#undef MATH_UNARY
#undef MATH_MASK
#undef MATH_VECTOR
#undef MATH_LANES
#undef MATH_FN
#undef MATH_ROOT_LIMIT
#undef MATH_EXP_LIMIT
#undef MATH_SLEEF
#undef MATH_INTEGER
#undef MATH_DIGITS
#undef MATH_DTYPE
#undef SCALAR_S
