/* The float32 erf, for exponentials.c. Each polynomial is the minimax one in ulps of the result,
 * with its coefficients rounded one at a time, and is listed from the highest. */

/* From just below this on, erf rounds to 1. */
#define ERF_IS_ONE 3.9374F

#ifdef SIMD_AVX512
/* Column n is a quartic about n / 8. */
static const float erf_quartics[5][32] __attribute__((aligned(CPU_VECTOR_BYTES))) = {
    {0.0216166f,     0.067218035f,  0.1258584f,    0.16321732f,   0.18463275f,    0.17798664f,
     0.15739372f,    0.11916892f,   0.06583622f,   0.02343324f,   -0.0023091135f, -0.032342024f,
     -0.0367249f,    -0.045281783f, -0.04064013f,  -0.056082077f, -0.023714162f,  -0.020163726f,
     -0.010034013f,  -0.027474113f, -0.023153137f, -0.016596833f, 0.00141261f,    -0.0058013937f,
     -0.012918072f,  0.0006392751f, 0.005577484f,  0.014044384f,  0.014486034f,   -0.0015378151f,
     -0.0028795667f, -0.00956132f},
    {-0.37735644f,  -0.35825557f,  -0.30878943f,  -0.23474447f,  -0.14645399f,   -0.055760097f,
     0.026665859f,  0.09274357f,   0.13815646f,   0.16227415f,   0.16739996f,    0.15784581f,
     0.138722f,     0.11483552f,   0.090170726f,  0.0674636f,    0.048249748f,   0.03306345f,
     0.021746216f,  0.0137470905f, 0.008362148f,  0.0048987833f, 0.00276589f,    0.0015059296f,
     0.0007911439f, 0.0004011646f, 0.0001968042f, 9.322073e-05f, 4.2616935e-05f, 1.8823821e-05f,
     8.041543e-06f, 3.3207284e-06f},
    {2.1894637e-05f,  -0.13885546f,    -0.26499972f,   -0.3676172f,    -0.43940037f,
     -0.47719532f,    -0.48222983f,    -0.45918372f,   -0.4150909f,    -0.35803634f,
     -0.2956692f,     -0.23423539f,    -0.17842765f,   -0.13078478f,   -0.09238605f,
     -0.062842965f,   -0.041377436f,   -0.026249921f,  -0.016106885f,  -0.009458373f,
     -0.005388217f,   -0.002968988f,   -0.0016308747f, -0.0008188961f, -0.0003712373f,
     -0.00020712556f, -0.00011780867f, -9.849064e-05f, -7.578597e-05f, -2.1435428e-06f,
     7.895716e-06f,   3.8537484e-05f},
    {1.1283791f,     1.1108849f,     1.0600138f,     0.9803528f,     0.8787826f,    0.76349956f,
     0.64293104f,    0.52474505f,    0.4151075f,     0.31827396f,    0.23652112f,   0.17035978f,
     0.11893029f,    0.08047226f,    0.052774996f,   0.03354583f,    0.020666985f,  0.01234082f,
     0.007142319f,   0.004006478f,   0.0021782843f,  0.0011478751f,  0.0005862772f, 0.0002902283f,
     0.00013925298f, 6.4758686e-05f, 2.9188714e-05f, 1.2751434e-05f, 5.39927e-06f,  2.2158536e-06f,
     8.813971e-07f,  4.998065e-07f},
    {0.0f,       0.1403162f,  0.2763264f,  0.4041169f,  0.5204999f,  0.6232409f,  0.71115565f,
     0.7840751f, 0.8427008f,  0.8883882f,  0.92290014f, 0.94817007f, 0.96610516f, 0.97844374f,
     0.9866717f, 0.99199003f, 0.9953223f,  0.997346f,   0.9985373f,  0.99921703f, 0.999593f,
     0.9997946f, 0.9998994f,  0.99995214f, 0.9999779f,  0.9999901f,  0.9999957f,  0.9999982f,
     0.9999993f, 0.9999997f,  0.9999999f,  0.99999994f}};

CORE_INLINE simd_f32 erf_of_magnitude(simd_f32 a) {
    /* Adding this rounds to eighths, and leaves their number in the last bits. */
    const simd_f32 shifted = a + 0x1p20f;
    const simd_f32 offset = a - (shifted - 0x1p20f);
    simd_f32 value = look_up(erf_quartics[0], (simd_u32)shifted);
#pragma GCC unroll 4
    for (int row = 1; row < 5; row++)
        value = simd_fma(value, offset, look_up(erf_quartics[row], (simd_u32)shifted));
    return value;
}
#else
/* Below 1, erf(a) is a + a near(a^2). From there on it is 1 - far(a - 1)^4, which needs neither an
 * exponential nor a quotient. */
static const float erf_near[] = {7.806903e-05f, -0.0007997853f, 0.005187162f, -0.026853347f,
                                 0.11283579f,   -0.37612626f,   0.12837917f};
static const float erf_far[] = {-1.9165402e-05f, -1.8140647e-05f, 0.0014346316f,
                                -0.005633326f,   -0.003630283f,   0.05077486f,
                                0.0043298895f,   -0.4154857f,     0.6297695f};

CORE_INLINE simd_f32 erf_of_magnitude(simd_f32 a) {
    const simd_f32 small =
        simd_fma(simd_polynomial_f32(erf_near, CORE_COUNT(erf_near), a * a), a, a);
    const simd_f32 far = simd_polynomial_f32(erf_far, CORE_COUNT(erf_far), a - 1),
                   square = far * far;
    return lanes_select(a < 1, small, simd_fma(-square, square, simd_splat(simd_f32, 1.0f)));
}
#endif

CORE_INLINE simd_f32 erf_f32(simd_f32 x) {
    const simd_u32 sign = (simd_u32)x & 0x80000000;
    const simd_f32 a =
        lanes_lesser(simd_splat(simd_f32, ERF_IS_ONE), (simd_f32)((simd_u32)x ^ sign));
    return (simd_f32)((simd_u32)erf_of_magnitude(a) | sign);
}

static void erf_loop_f32(void *out, const void *a, const void *b, int64_t count,
                         core_constant constant) {
    (void)b, (void)constant;
    run_f32(erf_f32, out, a, count);
}
