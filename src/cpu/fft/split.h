/* The transform of one contiguous row in all the lanes and, if it is long, on all the threads.
 *
 * The row is read as a matrix. Its columns are transformed, a vector's worth at a time, multiplied
 * by twiddles, and transposed into buffers for the transforms along the matrix's rows. Their
 * results are columns of the output. So a row of any length crosses memory twice. */
#ifndef TENON_CPU_FFT_SPLIT_H
#define TENON_CPU_FFT_SPLIT_H

#include "cpu/fft/lanes.h"

/* The output has `width` rows of `kept` points, and holds point k + height * j of the transform at
 * (j, k). kept is the height, or for a real input height / 2 + 1: the points that it leaves out are
 * conjugates of the others. */
typedef struct {
    const fft_kernels *kernels;
    int64_t height, width, kept;
    const fft_lanes *down, *along; /* of `height` and of `width` points */
    int64_t down_groups, along_groups;
    fft_group in, out; /* the first group of columns of each */
    /* The twiddles of the first group, and the bytes from each table to the next group's. The
     * twiddle of point k of column c + lane is that of the lane times that of c. In a short row,
     * each group has its own fine table instead, and there is no coarse one. */
    fft_handover handover;
    int64_t fine_pitch, coarse_pitch;
} fft_split;

void fft_make_split(fft_maker *maker, fft_split *split, int64_t n, int64_t height, bool real,
                    bool inverse);

static inline int64_t fft_split_scratch(const fft_split *split, int threads) {
    return split->along_groups * split->along->bytes + threads * split->down->bytes;
}

/* out may overlap x. */
void fft_run_split(const fft_split *split, char *out, const char *x, double scale, char *scratch,
                   int threads);

#endif
