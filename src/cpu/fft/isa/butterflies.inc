/* The passes of each radix. A butterfly reads each leg as late and writes it as early as it can,
 * since the larger ones fill the registers. */

typedef struct {
    char *at;
    int64_t pitch;
    const real *twiddles;
    fft_twiddling twiddling;
} legs;

CORE_INLINE point twiddled(legs io, int leg, point a, fft_twiddling when) {
    return leg > 0 && io.twiddling == when ? times(a, splat_complex(io.twiddles + 2 * (leg - 1)))
                                           : a;
}
CORE_INLINE point get(legs io, int leg) {
    return twiddled(io, leg, read_point(io.at + leg * io.pitch), FFT_TWIDDLE_BEFORE);
}
CORE_INLINE void put(legs io, int leg, point a) {
    write_point(io.at + leg * io.pitch, twiddled(io, leg, a, FFT_TWIDDLE_AFTER));
}

/* The cosine and the sine of j / n of a turn. */
#define COS_1_8 0.70710678118654752440
#define SIN_1_3 0.86602540378443864676
static const double turns_5[][2] = {{1, 0},
                                    {0.30901699437494742410, 0.95105651629515357212},
                                    {-0.80901699437494742410, 0.58778525229247312917}};
static const double turns_7[][2] = {{1, 0},
                                    {0.62348980185873353053, 0.78183148246802980871},
                                    {-0.22252093395631440429, 0.97492791218182360702},
                                    {-0.90096886790241912624, 0.43388373911755812048}};
static const double turns_9[][2] = {[1] = {0.76604444311897803520, 0.64278760968653932632},
                                    [2] = {0.17364817766693034885, 0.98480775301220805937},
                                    [4] = {-0.93969262078590838405, 0.34202014332566873304}};
static const double turns_16[][2] = {[1] = {0.92387953251128675613, 0.38268343236508977173},
                                     [2] = {COS_1_8, COS_1_8},
                                     [3] = {0.38268343236508977173, 0.92387953251128675613},
                                     [6] = {-COS_1_8, COS_1_8},
                                     [9] = {-0.92387953251128675613, -0.38268343236508977173}};

CORE_INLINE point turned_back(point a, const double turn[2]) {
    return times(a, (point){splat(turn[0]), splat(-turn[1])});
}

CORE_INLINE void transform_3(point y[3], point a, point b, point c) {
    const point sum = add(b, c), difference = subtract(b, c);
    const point middle = add_scaled(a, sum, splat(-0.5));
    const vector sine = splat(SIN_1_3);
    y[0] = add(a, sum);
    y[1] = (point){simd_fma(difference.im, sine, middle.re),
                   simd_fma(-difference.re, sine, middle.im)};
    y[2] = (point){simd_fma(-difference.im, sine, middle.re),
                   simd_fma(difference.re, sine, middle.im)};
}

CORE_INLINE void transform_4(point y[4], point a, point b, point c, point d) {
    const point even_sum = add(a, c), even_difference = subtract(a, c);
    const point odd_sum = add(b, d), odd_difference = subtract(b, d);
    y[0] = add(even_sum, odd_sum);
    y[2] = subtract(even_sum, odd_sum);
    y[1] = subtract_i(even_difference, odd_difference);
    y[3] = add_i(even_difference, odd_difference);
}

CORE_INLINE void put_each(legs io, const point *y, int count, int first, int step) {
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) put(io, first + i * step, y[i]);
}

CORE_INLINE void butterfly_2(legs io) {
    const point a = get(io, 0), b = get(io, 1);
    put(io, 0, add(a, b));
    put(io, 1, subtract(a, b));
}

CORE_INLINE void butterfly_3(legs io) {
    point y[3];
    transform_3(y, get(io, 0), get(io, 1), get(io, 2));
    put_each(io, y, 3, 0, 1);
}

CORE_INLINE void butterfly_4(legs io) {
    point y[4];
    transform_4(y, get(io, 0), get(io, 1), get(io, 2), get(io, 3));
    put_each(io, y, 4, 0, 1);
}

/* For an odd radix, legs j and radix - j meet the same cosines and opposite sines. This gathers
 * their sums and differences, and writes leg 0. It returns that leg's input. */
CORE_INLINE point fold_legs(legs io, int radix, point *sums, point *differences) {
    const point first = get(io, 0);
    point total = first;
#pragma GCC unroll 3
    for (int j = 1; j <= radix / 2; j++) {
        const point a = get(io, j), b = get(io, radix - j);
        sums[j] = add(a, b);
        differences[j] = subtract(a, b);
        total = add(total, sums[j]);
    }
    put(io, 0, total);
    return first;
}

CORE_INLINE void butterfly_odd(legs io, int radix, const double turns[][2]) {
    point sums[4], differences[4];
    const point first = fold_legs(io, radix, sums, differences);
#pragma GCC unroll 3
    for (int k = 1; k <= radix / 2; k++) {
        point even = add_scaled(first, sums[1], splat(turns[k][0]));
        point odd = scaled(differences[1], splat(turns[k][1]));
#pragma GCC unroll 2
        for (int j = 2; j <= radix / 2; j++) {
            const int turn = j * k % radix, mirrored = turn > radix / 2;
            const double *root = turns[mirrored ? radix - turn : turn];
            even = add_scaled(even, sums[j], splat(root[0]));
            odd = add_scaled(
                odd, mirrored ? (point){-differences[j].re, -differences[j].im} : differences[j],
                splat(root[1]));
        }
        put(io, k, subtract_i(even, odd));
        put(io, radix - k, add_i(even, odd));
    }
}

CORE_INLINE void butterfly_5(legs io) { butterfly_odd(io, 5, turns_5); }
CORE_INLINE void butterfly_7(legs io) { butterfly_odd(io, 7, turns_7); }

CORE_INLINE void butterfly_8(legs io) {
    point even[4], odd[4];
    transform_4(even, get(io, 0), get(io, 2), get(io, 4), get(io, 6));
    transform_4(odd, get(io, 1), get(io, 3), get(io, 5), get(io, 7));
    put(io, 0, add(even[0], odd[0]));
    put(io, 4, subtract(even[0], odd[0]));
    put(io, 2, subtract_i(even[2], odd[2]));
    put(io, 6, add_i(even[2], odd[2]));
    const point one = subtract_i(odd[1], odd[1]), three = add_i(odd[3], odd[3]);
    put(io, 1, add_scaled(even[1], one, splat(COS_1_8)));
    put(io, 5, add_scaled(even[1], one, splat(-COS_1_8)));
    put(io, 3, add_scaled(even[3], three, splat(-COS_1_8)));
    put(io, 7, add_scaled(even[3], three, splat(COS_1_8)));
}

CORE_INLINE void butterfly_9(legs io) {
    point t[3][3], y[3];
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) transform_3(t[j], get(io, j), get(io, j + 3), get(io, j + 6));
    transform_3(y, t[0][0], t[1][0], t[2][0]);
    put_each(io, y, 3, 0, 3);
#pragma GCC unroll 2
    for (int k = 1; k < 3; k++) {
        transform_3(y, t[0][k], turned_back(t[1][k], turns_9[k]),
                    turned_back(t[2][k], turns_9[2 * k]));
        put_each(io, y, 3, k, 3);
    }
}

CORE_INLINE void butterfly_16(legs io) {
    point t[4][4], y[4];
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++)
        transform_4(t[j], get(io, j), get(io, j + 4), get(io, j + 8), get(io, j + 12));
    transform_4(y, t[0][0], t[1][0], t[2][0], t[3][0]);
    put_each(io, y, 4, 0, 4);
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++) {
        const point third =
            k == 2 ? (point){t[2][k].im, -t[2][k].re} : turned_back(t[2][k], turns_16[2 * k]);
        transform_4(y, t[0][k], turned_back(t[1][k], turns_16[k]), third,
                    turned_back(t[3][k], turns_16[3 * k]));
        put_each(io, y, 4, k, 4);
    }
}

/* Makes radix_N_after, radix_N_before and radix_N_plain from butterfly_N. */
#define TWIDDLED_PASS(radix, name, twiddling)                                                      \
    static void name(char *work, const fft_pass *pass, int64_t blocks) {                           \
        const int64_t span = pass->span, pitch = pass->pitch;                                      \
        for (; blocks > 0; blocks--, work += (radix)*pitch) {                                      \
            legs io = {work, pitch, pass->twiddles, twiddling};                                    \
            for (int64_t j = 0; j < span; j++) {                                                   \
                butterfly_##radix(io);                                                             \
                io.at += sizeof(point);                                                            \
                io.twiddles += 2 * ((radix)-1);                                                    \
            }                                                                                      \
        }                                                                                          \
    }
#define PASSES(radix)                                                                              \
    TWIDDLED_PASS(radix, radix_##radix##_after, FFT_TWIDDLE_AFTER)                                 \
    TWIDDLED_PASS(radix, radix_##radix##_before, FFT_TWIDDLE_BEFORE)                               \
    static void radix_##radix##_plain(char *work, const fft_pass *pass, int64_t blocks) {          \
        (void)pass;                                                                                \
        for (; blocks > 0; blocks--, work += (radix) * sizeof(point))                              \
            butterfly_##radix((legs){work, sizeof(point), NULL, FFT_NO_TWIDDLE});                  \
    }

PASSES(2)
PASSES(3)
PASSES(4)
PASSES(5)
#if SIMD_FUSES
PASSES(7)
PASSES(8)

PASSES(9)
PASSES(16)
#endif

/* Two results at a time, which share their loads and hide each other's latency. Where their number
 * is odd, the last is made twice. */
static void butterfly_any(legs io, int radix, const real *roots) {
    point sums[FFT_MAX_RADIX / 2 + 1], differences[FFT_MAX_RADIX / 2 + 1];
    const point first = fold_legs(io, radix, sums, differences);
    for (int low = 1; low <= radix / 2; low += 2) {
        const int k[2] = {low, low < radix / 2 ? low + 1 : low};
        point even[2] = {first, first}, odd[2] = {{{0}, {0}}, {{0}, {0}}};
        int turn[2] = {0, 0};
        for (int j = 1; j <= radix / 2; j++) {
#pragma GCC unroll 2
            for (int i = 0; i < 2; i++) {
                turn[i] += k[i];
                turn[i] -= turn[i] >= radix ? radix : 0;
                const point root = splat_complex(roots + 2 * turn[i]);
                even[i] = add_scaled(even[i], sums[j], root.re);
                odd[i] = add_scaled(odd[i], differences[j], root.im);
            }
        }
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            put(io, k[i], add_i(even[i], odd[i]));
            put(io, radix - k[i], subtract_i(even[i], odd[i]));
        }
    }
}

static CORE_NOINLINE void any_radix(char *work, const fft_pass *pass, int64_t blocks,
                                    fft_twiddling twiddling) {
    for (; blocks > 0; blocks--, work += pass->radix * pass->pitch) {
        for (int64_t j = 0; j < pass->span; j++) {
            const legs io = {work + j * sizeof(point), pass->pitch,
                             (const real *)pass->twiddles + 2 * (pass->radix - 1) * j,
                             j > 0 ? twiddling : FFT_NO_TWIDDLE};
            butterfly_any(io, pass->radix, pass->roots);
        }
    }
}

static void any_radix_after(char *work, const fft_pass *pass, int64_t blocks) {
    any_radix(work, pass, blocks, FFT_TWIDDLE_AFTER);
}

static void any_radix_before(char *work, const fft_pass *pass, int64_t blocks) {
    any_radix(work, pass, blocks, FFT_TWIDDLE_BEFORE);
}
