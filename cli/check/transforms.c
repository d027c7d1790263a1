/* The family of Fourier transforms. The shapes' extents are mostly prime, and so are convolved; the
 * other cases choose a length. */
#include "check/check.h"

static tn_array *rows(const check_inputs *in) {
    return tn_fft_fft(in->x, TN_DEFAULT_LENGTH, 1, TN_FFT_BACKWARD);
}

static tn_array *columns(const check_inputs *in) { return tn_fft_ifft(in->x, 64, 0, TN_FFT_ORTHO); }

static tn_array *frames(const check_inputs *in) {
    return tn_fft_rfft(in->x, 400, 1, TN_FFT_BACKWARD);
}

/* Half of its length is 7 times 11 times 13. */
static tn_array *from_half(const check_inputs *in) {
    return tn_fft_irfft(in->x, 2002, 1, TN_FFT_BACKWARD);
}

/* The largest takes three passes, and one more to unfold. */
static tn_array *flat(const check_inputs *in) {
    int64_t n = 2;
    while (n < in->rows * in->columns) n *= 2;
    return tn_fft_rfft(KEEP(tn_reshape(in->x, TN_DIMS(-1))), n, 0, TN_FFT_BACKWARD);
}

static const check_case transforms[] = {{"fft of rows", rows, F32 | C128, 32},
                                        {"ifft of 64 in columns", columns, C64, 32},
                                        {"rfft of 400", frames, F32, 32},
                                        {"irfft of 2,002", from_half, C64, 32},
                                        {"rfft of all", flat, F32, 32}};

const check_family check_transforms = CHECK_FAMILY("fft", transforms);
