/* What a pass of a Fourier transform is told. The host and the kernel both compile this file.
 *
 * A row stands for a sequence of complex points. A pass transforms lines: all of a sequence, or
 * evenly spaced points of a long one. */
#ifndef TENON_GPU_KERNELS_FFT_FFT_JOB_H
#define TENON_GPU_KERNELS_FFT_FFT_JOB_H

#include "gpu/kernels/common/jobs.h"

/* How a row in memory holds the sequence. */
enum {
    GPU_FFT_COMPLEX,
    GPU_FFT_REAL,
    GPU_FFT_PAIRS,   /* two reals are one point */
    GPU_FFT_HALF,    /* only the first half of a Hermitian sequence of odd length */
    GPU_FFT_FOLDED,  /* the half spectrum of reals, where the sequence is that of their pairs */
    GPU_FFT_UNFOLDED /* the reverse, which is only read */
};

/* What a result is multiplied by. */
enum { GPU_FFT_BY_ONE, GPU_FFT_BY_ROOT, GPU_FFT_BY_FILTER, GPU_FFT_BY_CHIRP };

/* The nibbles of a pass's form, and its flags. */
enum { GPU_FFT_SOURCE, GPU_FFT_SINK, GPU_FFT_FACTOR };
enum {
    GPU_FFT_CHIRPED = 1 << 12,   /* the input is multiplied by the chirp, and padded */
    GPU_FFT_PARTED = 1 << 13,    /* a sequence has several lines */
    GPU_FFT_SCRAMBLED = 1 << 14, /* the stages leave the results out of order */
    GPU_FFT_SHORT = 1 << 15      /* x's rows end early */
};

/* The operands of the space of lines: the offsets of a line's rows, the indices in the sequence of
 * its first input and result, and the power of the root that its result 1 is multiplied by. */
enum { GPU_FFT_X, GPU_FFT_OUT, GPU_FFT_FROM, GPU_FFT_TO, GPU_FFT_POWER };

enum { GPU_FFT_MOST_LINES = 256 };

/* Where a line's point lies in local memory, whose banks hold 2^shift points. The gaps spread
 * points that are any power of two apart over the banks. */
#define GPU_FFT_SLOT(i, shift)                                                                     \
    ((i) + ((i) >> (shift)) + ((i) >> 2 * (shift)) + ((shift) < 4 ? (i) >> 3 * (shift) : 0))

/* Where a stage has the twiddle of point k of the butterfly that starts at `phase`. Neighbouring
 * butterflies have neighbouring twiddles, and those of one butterfly are a constant apart. */
enum { GPU_FFT_TWIDDLE_RUN = 16 };
#define GPU_FFT_TWIDDLE(radix, phase, k)                                                           \
    (((phase) / GPU_FFT_TWIDDLE_RUN * ((radix)-1) + (k)-1) * GPU_FFT_TWIDDLE_RUN +                 \
     (phase) % GPU_FFT_TWIDDLE_RUN)

/* Within a tile, i / value is the high half of 2 i * inverse. */
typedef struct {
    uint32_t value, inverse;
} gpu_fft_divisor;

/* `count` butterflies in each line, whose points are `stride` apart. A radix of 1 stands for the
 * product with the filter. */
typedef struct {
    gpu_fft_divisor count, stride;
    uint32_t radix, transposed;
    uint64_t twiddles;
} gpu_fft_stage;

/* Root k is coarse[k >> shift] * (1 + fine[the other bits of k]), or with no shift coarse[k]. */
typedef struct {
    uint64_t coarse, fine;
    uint32_t shift, padding;
} gpu_fft_roots;

/* A task is a tile of `lines` lines. Each uint64_t but `scale` is a byte offset in the table. */
typedef struct {
    gpu_tasks tasks;
    int64_t line_count;
    int64_t x_step, out_step;   /* in a row */
    int64_t from_step, to_step; /* of a line, in the sequence */
    int64_t points;             /* of the sequence, before any padding */
    int64_t given, kept;        /* how many elements x's row has, and how many results are stored */
    uint64_t scale;             /* its bits */
    uint64_t stages, slots, chirp, filter;
    gpu_fft_roots roots, fold_roots;
    gpu_fft_divisor lines, length, results;
    uint32_t form, rank, pitch, stage_count;
    uint32_t conjugate_x, conjugate_out;
    /* Whether neighbouring lanes take neighbouring lines, and not neighbouring points of one. */
    uint32_t load_across, work_across, store_across, padding;
    gpu_space space;
} gpu_fft_job;

#endif
