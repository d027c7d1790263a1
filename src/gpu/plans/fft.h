/* What the parts of a GPU's Fourier transform share. fft_recipe.c finds the passes for a length and
 * fills their table, fft.c chains the passes, and fft_pass.c launches one. */
#ifndef TENON_GPU_PLANS_FFT_H
#define TENON_GPU_PLANS_FFT_H

#include "gpu/plans/shape.h"
#include "plan/fft.h"

#include "gpu/kernels/fft/fft_job.h"

/* A group's local memory, for one precision. */
typedef struct {
    int64_t point_bytes, slots;
    int bank_shift; /* the log2 of the points in a row of banks, and of the largest radix */
} gpu_fft_tile;

gpu_fft_tile gpu_fft_tile_of(const gpu_limits *limits, bool is_double);

/* The slots from one line to the next. It is odd, so that lines start in different banks. */
static inline int64_t gpu_fft_pitch(const gpu_fft_tile *tile, int64_t length) {
    return (GPU_FFT_SLOT(length - 1, tile->bank_shift) + 1) | 1;
}

static inline gpu_fft_divisor gpu_fft_divisor_of(int64_t value) {
    return (gpu_fft_divisor){(uint32_t)value, (uint32_t)core_divide_up(INT64_C(1) << 31, value)};
}

enum {
    /* What a GPU reads or writes at once. Lines that lie across rows come in as many bytes. */
    GPU_FFT_SECTOR_BYTES = 32,
    GPU_FFT_MOST_PASSES = 16
};

/* The lines of one pass. Here and below, a uint64_t is a byte offset in the table. */
typedef struct {
    int64_t length;
    int stage_count, most_prime;
    uint64_t stages, slots, twiddles;
} gpu_fft_lines;

/* How sequences of one length are transformed. */
typedef struct {
    bool is_double;
    bool folded;    /* a point is a pair of reals */
    int64_t points; /* of a sequence */
    int64_t length; /* the product of the passes' lengths: more than `points` for a convolution */
    int pass_count;
    gpu_fft_lines passes[GPU_FFT_MOST_PASSES];
    gpu_fft_roots roots, fold_roots;
    uint64_t chirp, filter, bytes;
} gpu_fft_recipe;

/* Completes a recipe that has its first three members. */
void gpu_fft_find_recipe(gpu_fft_recipe *recipe, const gpu_limits *limits);
/* Fills the table in zeroed host memory. The filter has yet to be transformed. */
void gpu_fft_fill_table(char *table, const gpu_fft_recipe *recipe, const gpu_limits *limits);

/* Rows over a batch. */
typedef struct {
    plan_view view;
    int64_t step;
} gpu_fft_rows;

/* The job has all but what follows from the shape of the launch. The lines of a sequence lie along
 * `parts`, innermost first. */
typedef struct {
    const plan_space *batch;
    const gpu_fft_rows *x, *out;
    const char *table;
    bool is_double;
    int most_prime;
    gpu_axis parts[2];
    gpu_fft_job job;
} gpu_fft_pass;

/* Gets the pass's kernel, and with `launching` queues it. */
tn_status gpu_fft_run_pass(tn_device *device, gpu_fft_pass *pass, bool launching);

#endif
