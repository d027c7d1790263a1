/* The roots of unity, for every back end's twiddle factors. */
#include "plan/fft.h"

#include <math.h>

void plan_fft_root(double root[2], int64_t k, int64_t n) {
    /* The angle is a whole number of quarter turns and at most an eighth of a turn, either way. */
    const int64_t quarters = (8 * k + n) / (2 * n);
    const long double angle = 1.57079632679489661923132169163975144L * (4 * k - quarters * n) / n;
    const double cosine = (double)cosl(angle), sine = (double)sinl(angle);
    const double turned[] = {cosine, 0 - sine, 0 - cosine, sine};
    root[0] = turned[quarters % 4];
    root[1] = turned[(quarters + 1) % 4];
}
