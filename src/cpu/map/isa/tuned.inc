/* The tuned loops for the real dtype SCALAR_S and its complex dtype. */
#define TUNED_FN(name) SCALAR_JOIN(name##_, SCALAR_S)
#define TUNED_VECTOR TUNED_FN(simd)
#define TUNED_COMPLEX SCALAR_TYPE(TUNED_COMPLEX_S)

/* With one test for NaN. Of the definition's two, the compiler makes a tangle of masks. */
CORE_INLINE SCALAR_T TUNED_FN(clip)(SCALAR_T x, SCALAR_T low, SCALAR_T high) {
    const SCALAR_T raised = x > low ? x : low, within = raised < high ? raised : high;
    const TUNED_UNSIGNED nan = 0 - (TUNED_UNSIGNED)__builtin_isunordered(x, low);
    return SCALAR_FN(from_bits)((SCALAR_FN(bits)(within) & ~nan) |
                                (SCALAR_FN(bits)(x + low) & nan));
}

MAP_DEFINE_ELEMENT(TUNED_FN(clip_element),
                   TUNED_FN(clip)(MAP_AT(SCALAR_T, a), MAP_AT(SCALAR_T, b), MAP_AT(SCALAR_T, c)))

static void TUNED_FN(clip_loop)(void *out, const void *const *inputs, int64_t count,
                                unsigned constants) {
    const map_sizes sizes = {sizeof(SCALAR_T), MAP_SIZES_TERNARY(SCALAR_T), false};
    map_run(TUNED_FN(clip_element), sizes, false, out, inputs[0], inputs[1], inputs[2], NULL, count,
            constants);
}

/* The same four products and two sums as the scalar definition, without parting the pairs. */
CORE_INLINE TUNED_VECTOR TUNED_FN(multiply_pairs)(TUNED_VECTOR a, TUNED_VECTOR b) {
    const simd_u8 real_signs = (simd_u8)(simd_minus_plus(TUNED_VECTOR) * 0);
    const TUNED_VECTOR im =
        (TUNED_VECTOR)((simd_u8)simd_real_parts(simd_swap_pairs(a)) ^ real_signs);
    return simd_real_parts(a) * b + im * simd_swap_pairs(b);
}

static void TUNED_FN(multiply_pairs_loop)(void *out, const void *a, const void *b, int64_t count,
                                          core_constant constant) {
    const int lanes = SIMD_LANES(TUNED_COMPLEX);
    TUNED_COMPLEX *result = out;
    const TUNED_COMPLEX *x = a, *y = b;
    const int64_t x_moves = constant & 1 ? 0 : -1, y_moves = constant & 2 ? 0 : -1;
    simd_u8 copies[2];
    if (!x_moves) x = (const TUNED_COMPLEX *)map_repeat(&copies[0], a, sizeof *x, lanes);
    if (!y_moves) y = (const TUNED_COMPLEX *)map_repeat(&copies[1], b, sizeof *y, lanes);
    int64_t i = 0;
    for (; i + lanes <= count; i += lanes) {
        simd_store(result + i,
                   TUNED_FN(multiply_pairs)(simd_load(TUNED_VECTOR, x + (i & x_moves)),
                                            simd_load(TUNED_VECTOR, y + (i & y_moves))));
    }
    for (; i < count; i++)
        result[i] = SCALAR_CALL(multiply, TUNED_COMPLEX_S)(x[i & x_moves], y[i & y_moves]);
}

static core_map_loop *TUNED_FN(general_power);

/* The products of the scalar definition, in its order, for a positive exponent. */
CORE_INLINE TUNED_VECTOR TUNED_FN(power_of_pairs)(TUNED_VECTOR z, int bits) {
    const simd_u8 zero = (simd_u8)((TUNED_VECTOR)((simd_u8)z | (simd_u8)simd_swap_pairs(z)) == 0);
    for (; (bits & 1) == 0; bits >>= 1) z = TUNED_FN(multiply_pairs)(z, z);
    TUNED_VECTOR result = z;
    for (bits >>= 1; bits != 0; bits >>= 1) {
        z = TUNED_FN(multiply_pairs)(z, z);
        if (bits & 1) result = TUNED_FN(multiply_pairs)(result, z);
    }
    return (TUNED_VECTOR)((simd_u8)result & ~zero);
}

static void TUNED_FN(power_of_pairs_loop)(void *out, const void *a, const void *b, int64_t count,
                                          core_constant constant) {
    const int lanes = SIMD_LANES(TUNED_COMPLEX);
    TUNED_COMPLEX *result = out;
    const TUNED_COMPLEX *x = a, y = *(const TUNED_COMPLEX *)b;
    int64_t i = 0;
    if (constant == CORE_CONSTANT_B && y.im == 0 && y.re >= 1 && y.re < 100 &&
        y.re == (SCALAR_T)(int)y.re) {
        for (; y.re == 2 && i + lanes <= count; i += lanes)
            simd_store(result + i, TUNED_FN(power_of_pairs)(simd_load(TUNED_VECTOR, x + i), 2));
        for (; i + lanes <= count; i += lanes)
            simd_store(result + i,
                       TUNED_FN(power_of_pairs)(simd_load(TUNED_VECTOR, x + i), (int)y.re));
    }
    if (i < count) TUNED_FN(general_power)(result + i, x + i, b, count - i, constant);
}

/* In stages, so that the logarithms and cosines come from their own loops. All inputs but the
 * counters are constant within a block. */
static void TUNED_FN(normal_loop)(void *out, const void *const *inputs, int64_t count,
                                  unsigned constants) {
    const int64_t most = constants == (2 | 4 | 8) ? MAP_STAGE : 1;
    SCALAR_T fractions[MAP_STAGE], angles[MAP_STAGE];
    for (int64_t done = 0; done < count; done += most) {
        const int64_t length = core_min(most, count - done);
        const int64_t *counters = (const int64_t *)inputs[0] + (constants & 1 ? 0 : done);
        const int64_t seed = ((const int64_t *)inputs[1])[constants & 2 ? 0 : done];
        const SCALAR_T mean = ((const SCALAR_T *)inputs[2])[constants & 4 ? 0 : done];
        const SCALAR_T deviation = ((const SCALAR_T *)inputs[3])[constants & 8 ? 0 : done];
        for (int64_t i = 0; i < length; i++) {
            const scalar_philox_block bits = scalar_random_bits(counters[i], seed);
            fractions[i] = SCALAR_FN(normal_fraction)(bits);
            angles[i] = SCALAR_FN(normal_angle)(bits);
        }
        cpu_maps.binary[SCALAR_OP_LOG][TUNED_DTYPE](fractions, fractions, NULL, length,
                                                    CORE_NO_CONSTANT);
        cpu_maps.binary[SCALAR_OP_COS][TUNED_DTYPE](angles, angles, NULL, length, CORE_NO_CONSTANT);
        for (int64_t i = 0; i < length; i++)
            ((SCALAR_T *)out)[done + i] =
                SCALAR_FN(normal_finish)(fractions[i], angles[i], mean, deviation);
    }
}

/* All of a stage's rests are guessed together, and the few that failed are then found singly. */
static void TUNED_FN(divide_in_stages)(SCALAR_T *out, const SCALAR_T *a, const SCALAR_T *b,
                                       int64_t count, unsigned constants, bool remainder) {
    SCALAR_T rests[MAP_STAGE], copies[2][MAP_STAGE];
    for (int64_t i = 0; constants && i < core_min(count, MAP_STAGE); i++)
        copies[0][i] = *a, copies[1][i] = *b;
    for (int64_t done = 0; done < count; done += MAP_STAGE) {
        const int length = (int)core_min(MAP_STAGE, count - done);
        const SCALAR_T *x = constants & 1 ? copies[0] : a + done,
                       *y = constants & 2 ? copies[1] : b + done;
        TUNED_UNSIGNED failures = 0;
        for (int i = 0; i < length; i++) {
            rests[i] = SCALAR_FN(guess_fmod)(x[i], y[i]);
            failures += rests[i] != rests[i];
        }
        for (int i = 0; failures && i < length; i++) {
            if (rests[i] != rests[i]) rests[i] = SCALAR_FN(fmod)(x[i], y[i]);
        }
        for (int i = 0; remainder && i < length; i++)
            out[done + i] = SCALAR_FN(floor_rest)(rests[i], y[i]);
        for (int i = 0; !remainder && i < length; i++)
            out[done + i] = SCALAR_FN(floor_quotient)(rests[i], x[i], y[i]);
    }
}

static void TUNED_FN(remainder_loop)(void *out, const void *a, const void *b, int64_t count,
                                     core_constant constant) {
    TUNED_FN(divide_in_stages)(out, a, b, count, constant, true);
}

static void TUNED_FN(floor_divide_loop)(void *out, const void *a, const void *b, int64_t count,
                                        core_constant constant) {
    TUNED_FN(divide_in_stages)(out, a, b, count, constant, false);
}

static void TUNED_FN(enter)(tn_dtype complex_dtype) {
    if (SCALAR_FUSES) {
        cpu_maps.binary[SCALAR_OP_REMAINDER][TUNED_DTYPE] = TUNED_FN(remainder_loop);
        cpu_maps.binary[SCALAR_OP_FLOOR_DIVIDE][TUNED_DTYPE] = TUNED_FN(floor_divide_loop);
    }
    cpu_maps.variadic[SCALAR_OP_CLIP][TUNED_DTYPE] = TUNED_FN(clip_loop);
    cpu_maps.variadic[SCALAR_OP_NORMAL][TUNED_DTYPE] = TUNED_FN(normal_loop);
    cpu_maps.binary[SCALAR_OP_MULTIPLY][complex_dtype] = TUNED_FN(multiply_pairs_loop);
    TUNED_FN(general_power) = cpu_maps.binary[SCALAR_OP_POW][complex_dtype];
    cpu_maps.binary[SCALAR_OP_POW][complex_dtype] = TUNED_FN(power_of_pairs_loop);
}

#undef TUNED_DTYPE
#undef TUNED_COMPLEX
#undef TUNED_VECTOR
#undef TUNED_FN
#undef TUNED_UNSIGNED
#undef TUNED_COMPLEX_S
#undef SCALAR_S
