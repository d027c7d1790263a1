/* Choosing among the ways to transform a length, by estimates of their vector operations. The
 * estimates depend on the length, the kind and the kernels alone, never on a batch or a setting. */
#ifndef TENON_CPU_FFT_CHOOSE_H
#define TENON_CPU_FFT_CHOOSE_H

#include "cpu/fft/kernels.h"
#include "plan/fft.h"

enum {
    /* With a convolution's padding, a buffer for this many points still has 32-bit places. */
    FFT_MAX_LANE_LENGTH = 1 << 21,
    FFT_MAX_PASSES = 24
};

/* The points of a row that a kind of transform reads and writes. */
static inline int64_t fft_inputs(plan_fft_kind kind, int64_t n) {
    return kind == PLAN_FFT_TO_REAL ? n / 2 + 1 : n;
}
static inline int64_t fft_outputs(plan_fft_kind kind, int64_t n) {
    return kind == PLAN_FFT_FROM_REAL ? n / 2 + 1 : n;
}

/* Whether it is a complex transform of n / 2 points, which are pairs of reals, and FFT_UNTANGLE. */
static inline bool fft_is_halved(plan_fft_kind kind, int64_t n) {
    return kind != PLAN_FFT_COMPLEX && n % 2 == 0;
}

/* Lists radices whose product is n, outermost first, and returns how many; -1 if there are none. */
int fft_radices(const fft_kernels *kernels, int64_t n, int radices[FFT_MAX_PASSES]);

typedef enum {
    FFT_DIRECT, /* passes over the n points */
    FFT_RADER,  /* a prime n: a convolution over n - 1 points, or over half as many if it is real */
    FFT_CHIRP,  /* Bluestein's convolution, over a longer length that suits the passes */
    FFT_SPLIT   /* transforms of `length` points down the columns of a matrix, then along it */
} fft_method;

typedef struct {
    fft_method method;
    int64_t length; /* of the passes or the convolution, or as above */
    double cost;    /* infinite if there is no way */
} fft_choice;

/* Neither of these takes a transform that is halved. */

/* For a row in each lane. Any method but FFT_SPLIT. */
fft_choice fft_choose_for_lanes(const fft_kernels *kernels, plan_fft_kind kind, int64_t n);
/* For one row in all the lanes: FFT_SPLIT, or FFT_CHIRP over a length that is split. */
fft_choice fft_choose_for_row(const fft_kernels *kernels, plan_fft_kind kind, int64_t n);
/* The first of those alone. */
fft_choice fft_choose_split(const fft_kernels *kernels, int64_t n, bool real);

/* Whether rows that do not lie side by side should each take a lane, however few they are. */
bool fft_prefers_lanes(const fft_kernels *kernels, plan_fft_kind kind, int64_t n);

#endif
