/* Transforms in lanes whose length has a large prime factor, as cyclic convolutions. The way back
 * from the spectrum is a forward transform too, so point r of a convolution ends at index -r. */
#include "cpu/fft/builder.h"

static void add_convolution(fft_builder *builder, const fft_complex *spectrum) {
    fft_lanes *lanes = builder->lanes;
    lanes->spectrum = fft_keep_reals(builder->maker, lanes->bytes / builder->slot);
    for (int64_t k = 0; k < builder->length; k++)
        fft_set_complex(builder->maker, lanes->spectrum, builder->reversed[k] / builder->slot,
                        spectrum[k]);
    fft_add_sweep(builder, FFT_DOWN | FFT_MULTIPLY | FFT_UP);
}

static void add_rotation(fft_builder *builder, const fft_place *points, const fft_complex *factors,
                         int64_t count) {
    fft_list *list = fft_add_list(builder, FFT_ROTATE, count);
    for (int64_t j = 0; j < count; j++) {
        list->places[j] = points[j];
        fft_set_complex(builder->maker, list->factors, 2 * j, factors[j]);
    }
}

fft_ends fft_add_chirp(fft_builder *builder, int64_t n, bool inverse, int64_t inputs,
                       int64_t outputs, int64_t length) {
    const fft_chirp tables = fft_make_chirp(builder->maker, n, inverse, inputs, outputs, length);
    fft_add_passes(builder, length);
    const fft_ends ends = {builder->natural, fft_borrow_places(builder, outputs)};
    for (int64_t k = 0; k < outputs; k++) ends.out[k] = ends.in[fft_mirror(k, length)];

    /* A real transform has cleared all that its inputs leave. */
    if (inputs == outputs) {
        fft_list *padding = fft_add_list(builder, FFT_CLEAR, 2 * (length - inputs));
        for (int64_t j = 0; j < padding->count; j++)
            padding->places[j] = ends.in[inputs + j / 2] + j % 2 * builder->slot;
    }
    add_rotation(builder, ends.in, tables.chirp, inputs);
    add_convolution(builder, tables.spectrum);
    add_rotation(builder, ends.out, tables.chirp, outputs);
    return ends;
}

/* The n - 1 powers of a generator g modulo the prime n, which are all the indices but 0. */
static const int32_t *powers_of_generator(fft_maker *maker, int64_t n) {
    int32_t *powers = fft_borrow(maker, n - 1, sizeof *powers);
    for (int64_t g = 2;; g++) {
        int64_t count = 0, power = 1;
        do {
            powers[count++] = (int32_t)power;
            power = power * g % n;
        } while (power != 1);
        if (count == n - 1) return powers;
    }
}

/* Rader's algorithm: point g^-r of the transform is x[0] plus point r of the convolution of x[g^q]
 * with b[q] = w^(g^-q). This gives b's spectrum, or that of the sum of its two parts. */
static fft_complex *rader_spectrum(fft_maker *maker, const int32_t *powers, int64_t n, bool real) {
    const fft_roots roots = fft_make_roots(maker, n, false);
    fft_complex *b = fft_borrow(maker, n - 1, sizeof *b);
    for (int64_t q = 0; q < n - 1; q++) {
        const fft_complex w = fft_root(&roots, powers[fft_mirror(q, n - 1)]);
        b[q] = real ? (fft_complex){w.re + w.im, 0} : w;
    }
    fft_spectrum(maker, b, n - 1);
    /* All the roots together sum to 0. */
    b[0] = (fft_complex){-1 / (double)(n - 1), 0};
    return b;
}

static void set_mix(const fft_builder *builder, fft_list *list, int64_t item, fft_place u,
                    fft_place v, const double matrix[4][4]) {
    for (int i = 0; i < 4; i++)
        list->places[4 * item + i] = (i < 2 ? u : v) + i % 2 * builder->slot;
    for (int i = 0; i < 16; i++)
        fft_set_real(builder->maker, list->factors, 16 * item + i, matrix[i / 4][i % 4]);
}

fft_ends fft_add_rader(fft_builder *builder, int64_t n) {
    const int32_t *powers = powers_of_generator(builder->maker, n);
    fft_complex *spectrum = rader_spectrum(builder->maker, powers, n, false);
    const double mean = spectrum[0].re;
    spectrum[0].re = 1;
    fft_add_passes(builder, n - 1);
    add_convolution(builder, spectrum);

    /* Point 0 of the spectrum is the sum of the other inputs, and adds to every output. */
    fft_place *points = fft_borrow_places(builder, n);
    points[0] = fft_add_point(builder);
    builder->lanes->origin = fft_new_list(builder, FFT_MIX, 1);
    set_mix(builder, &builder->lanes->origin, 0, 0, points[0],
            (const double[4][4]){{mean, 0, 1, 0}, {0, mean, 0, 1}, {1, 0, 1, 0}, {0, 1, 0, 1}});
    for (int64_t q = 0; q < n - 1; q++) points[powers[q]] = builder->natural[q];
    return (fft_ends){points, points};
}

/* A real convolution over 2 m points with the spectrum c works on pairs of reals as m complex
 * points. Point k of their spectrum z becomes a z[k] + b conj z[m - k], which stands for the
 * untangling, the product and the tangling. This sets the two rows of that in a matrix whose
 * columns for z[k] start at `own`. */
static void set_real_product(double rows[2][4], int own, const fft_complex *c, int64_t k, int64_t m,
                             const fft_roots *roots) {
    const fft_complex w = fft_root(roots, k), sum = {c[k].re + c[k + m].re, c[k].im + c[k + m].im},
                      difference = {c[k].re - c[k + m].re, c[k].im - c[k + m].im};
    const fft_complex a = {sum.re + w.im * difference.re, sum.im + w.im * difference.im},
                      b = {-w.re * difference.im, w.re * difference.re};
    const int other = 2 - own;
    rows[0][own] = a.re, rows[0][own + 1] = -a.im, rows[0][other] = b.re, rows[0][other + 1] = b.im;
    rows[1][own] = a.im, rows[1][own + 1] = a.re, rows[1][other] = b.im, rows[1][other + 1] = -b.re;
}

/* Rader's algorithm for the Hartley transform, which is real: the sum of the two parts of the
 * Fourier transform's. Its points k and -k give those parts as their sum and difference, halved.
 * The other way round, it turns the parts' sum and difference into the real row. */
void fft_add_real_rader(fft_builder *builder, plan_fft_kind kind, int64_t n, bool inverse) {
    fft_lanes *lanes = builder->lanes;
    const bool to_real = kind == PLAN_FFT_TO_REAL;
    const int64_t m = n / 2;
    const double share = to_real ? 1 : 0.5;
    const int32_t *powers = powers_of_generator(builder->maker, n);
    fft_complex *c = rader_spectrum(builder->maker, powers, n, true);
    for (int64_t k = 0; k < 2 * m; k++) c[k] = (fft_complex){c[k].re * share, c[k].im * share};
    fft_add_passes(builder, m);
    const fft_place first = fft_add_point(builder);

    fft_add_list(builder, FFT_CLEAR, 1)->places[0] = first + builder->slot;
    fft_list *cross = to_real ? fft_add_list(builder, FFT_CROSS, m) : NULL;
    fft_add_sweep(builder, FFT_DOWN);
    fft_list *products = fft_add_list(builder, FFT_MIX, m / 2 + 1);
    fft_add_sweep(builder, FFT_UP);
    if (!to_real) cross = fft_add_list(builder, FFT_CROSS, m);

    const fft_roots roots = fft_make_roots(builder->maker, 2 * m, false);
    const double sum = c[0].re + c[m].re, difference = c[0].re - c[m].re;
    set_mix(builder, products, 0, 0, first,
            (const double[4][4]){
                {sum, difference, share, 0}, {difference, sum, share, 0}, {1, 1, 1, 0}, {0}});
    for (int64_t k = 1; k <= m / 2; k++) {
        double matrix[4][4];
        set_real_product(matrix, 0, c, k, m, &roots);
        set_real_product(matrix + 2, 2, c, m - k, m, &roots);
        set_mix(builder, products, k, builder->reversed[k], builder->reversed[m - k],
                (const double(*)[4])matrix);
    }

    /* The slots of the Hartley transform's inputs and outputs. */
    fft_place *in = fft_borrow_places(builder, n), *out = fft_borrow_places(builder, n);
    in[0] = out[0] = first;
    for (int64_t q = 0; q < 2 * m; q++) {
        const fft_place part = q % 2 * builder->slot;
        in[powers[q]] = builder->natural[q / 2] + part;
        out[powers[fft_mirror(q, 2 * m)]] = builder->natural[fft_mirror(q / 2, m)] + part;
    }
    fft_place *full = to_real ? lanes->out : lanes->in, *half = to_real ? lanes->in : lanes->out;
    for (int64_t j = 0; j < n; j++) full[j] = (to_real ? out : in)[inverse ? fft_mirror(j, n) : j];
    half[0] = first;
    half[1] = first + builder->slot;
    for (int64_t k = 1; k <= m; k++) {
        cross->places[2 * k - 2] = half[2 * k] = to_real ? in[n - k] : out[k];
        cross->places[2 * k - 1] = half[2 * k + 1] = to_real ? in[k] : out[n - k];
    }
}
