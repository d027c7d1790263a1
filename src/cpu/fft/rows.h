/* Transforms of one row at a time, of any kind and with any steps, by way of a split transform.
 *
 * A length that does not split well is a convolution (tables.h) over one that does. A real row of
 * even length is a complex one of half as many points. One of odd length is split as it is. */
#ifndef TENON_CPU_FFT_ROWS_H
#define TENON_CPU_FFT_ROWS_H

#include "cpu/fft/split.h"

typedef struct {
    const fft_kernels *kernels;
    plan_fft_kind kind;
    int64_t n;
    /* The transform inside: its points, and how many of them it reads and writes. */
    int64_t points, inputs, outputs;
    fft_split split;
    const void *chirp, *spectrum; /* NULL, or a convolution's; the spectrum is conjugated */
    const void *untangling;       /* NULL, or the factors of a transform that is halved */
} fft_row;

const fft_row *fft_make_row(fft_maker *maker, plan_fft_kind kind, int64_t n, bool inverse);

/* The bytes of scratch memory for one of the plan's rows on this many threads. */
int64_t fft_row_scratch(const fft_row *row, const plan_fft *plan, int threads);
/* Transforms the plan's row at x into that at out. */
void fft_run_row(const fft_row *row, const plan_fft *plan, char *out, const char *x, char *scratch,
                 int threads);

#endif
