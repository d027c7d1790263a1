/* Makes the tables of a transform of one row at a time. */
#include "cpu/fft/rows.h"

#include "core/error.h"

#include <inttypes.h>
#include <math.h>

static void make_convolution(fft_maker *maker, fft_row *row, bool inverse, int64_t length) {
    const fft_chirp tables =
        fft_make_chirp(maker, row->points, inverse, row->inputs, row->outputs, length);
    void *chirp = fft_keep_reals(maker, 2 * row->points);
    for (int64_t j = 0; j < row->points; j++) fft_set_complex(maker, chirp, 2 * j, tables.chirp[j]);
    void *spectrum = fft_keep_reals(maker, 2 * length);
    for (int64_t k = 0; k < length; k++)
        fft_set_complex(maker, spectrum, 2 * k,
                        (fft_complex){tables.spectrum[k].re, -tables.spectrum[k].im});
    row->chirp = chirp;
    row->spectrum = spectrum;
    fft_make_split(maker, &row->split, length,
                   fft_choose_split(maker->kernels, length, false).length, false, false);
}

const fft_row *fft_make_row(fft_maker *maker, plan_fft_kind kind, int64_t n, bool inverse) {
    fft_row *row = fft_keep(maker, 1, sizeof *row);
    const bool halved = fft_is_halved(kind, n);
    const plan_fft_kind inner = halved ? PLAN_FFT_COMPLEX : kind;
    row->kernels = maker->kernels;
    row->kind = kind;
    row->n = n;
    row->points = halved ? n / 2 : n;
    row->inputs = fft_inputs(inner, row->points);
    row->outputs = fft_outputs(inner, row->points);

    const fft_choice choice = fft_choose_for_row(maker->kernels, inner, row->points);
    if (isinf(choice.cost)) {
        core_fail(TN_ERROR_MEMORY, "a transform of %" PRId64 " points is too long for any memory",
                  n);
        longjmp(maker->escape, 1);
    }
    if (choice.method == FFT_CHIRP) {
        make_convolution(maker, row, inverse, choice.length);
    } else {
        fft_make_split(maker, &row->split, row->points, choice.length, inner != PLAN_FFT_COMPLEX,
                       inverse);
    }
    if (!halved) return row;

    const fft_roots roots = fft_make_roots(maker, n, inverse);
    void *factors = fft_keep_reals(maker, 2 * (n / 4 + 1));
    for (int64_t k = 1; k <= n / 4; k++)
        fft_set_complex(maker, factors, 2 * k,
                        fft_untangling_factor(&roots, k, kind == PLAN_FFT_TO_REAL));
    row->untangling = factors;
    return row;
}
