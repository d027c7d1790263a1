/* Transforms of a row in each lane.
 *
 * The rows are loaded into a buffer, a few steps work on it in place, and the results are stored.
 * No step reorders points: the load and the store follow tables of places, and those take up the
 * reversal of digits, Rader's permutations, and the reversal of indices that makes an inverse. */
#ifndef TENON_CPU_FFT_LANES_H
#define TENON_CPU_FFT_LANES_H

#include "cpu/fft/choose.h"
#include "cpu/fft/tables.h"

/* Both ways are the forward transform: down from natural to digit-reversed order, or up from that
 * to natural order. A convolution goes down, multiplies and comes up. */
enum {
    FFT_DOWN = 1,
    FFT_MULTIPLY = 2,
    FFT_UP = 4,
    /* With one of the two ways and odd radices: the natural side is real, so each block has a
     * conjugate twin. Only points whose first digit other than 0 is in the lower half count. */
    FFT_PRUNED = 8
};

typedef struct {
    int sweep; /* the flags above, or 0 for the list */
    fft_list list;
} fft_step;

enum {
    FFT_MAX_STEPS = 8,
    /* Every first cache holds a block of this size. The legs of a larger first pass may have gaps.
     */
    FFT_BLOCK_BYTES = 1 << 15
};

typedef struct {
    const fft_kernels *kernels;
    int64_t bytes; /* of the buffer */
    /* The slot of each real number in a row. A point's worth of harmless places follows. */
    fft_place *in, *out;
    int64_t in_reals, out_reals;
    double gain; /* the results are still to be multiplied by it */
    int step_count, pass_count;
    fft_step steps[FFT_MAX_STEPS];
    fft_pass passes[FFT_MAX_PASSES];
    fft_pass_kernel *down[FFT_MAX_PASSES], *up[FFT_MAX_PASSES];
    /* For FFT_MULTIPLY: a factor for each point of the buffer, and a list that follows on the first
     * block, which may be empty. */
    void *spectrum;
    fft_list origin;
} fft_lanes;

/* n is at most FFT_MAX_LANE_LENGTH. */
const fft_lanes *fft_make_lanes(fft_maker *maker, plan_fft_kind kind, int64_t n, bool inverse);

/* The steps between the load and the store. */
void fft_run_lanes(const fft_lanes *lanes, char *work);

#endif
