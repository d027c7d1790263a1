/* Transforms of one row at a time, with all the lanes and, if it is long, all the threads.
 *
 * A *split* transform reads its row as a matrix. It transforms the columns, a vector's worth at a
 * time, multiplies by twiddles and transposes into buffers for the transforms along the matrix's
 * rows, whose results are again columns of the output. So a row of any length crosses memory twice.
 * A length that does not split well is a convolution (tables.h) over one that does. */
#ifndef TENON_CPU_FFT_ROWS_H
#define TENON_CPU_FFT_ROWS_H

#include "cpu/fft/lanes.h"

typedef struct {
    int64_t height, width;
    const fft_lanes *down, *along; /* of `height` and of `width` points */
    /* The twiddle of point k of column c + lane, where c starts a group of columns, is the product
     * of the lane of fine's point k and of the group's coarse factor k. Both count k up to a
     * multiple of the lanes. */
    const void *fine, *coarse;
} fft_split;

typedef struct {
    const fft_kernels *kernels;
    plan_fft_kind kind;
    int64_t n;
    /* The complex transform inside: its points, and how many of them it reads and writes. */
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
