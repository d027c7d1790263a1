/* A stage for each radix: stage_2, stage_3 and so on. MOST_PRIME is the largest that is needed. */

/* The cosine and sine of k / radix of a turn, for k from 1 on. */
// clang-format off
TABLE real circle[] = {
    REAL(-0.50000000000000000000), REAL(0.86602540378443864676), /* 3 */
    REAL(0.30901699437494742410), REAL(0.95105651629515357212), /* 5 */
    REAL(-0.80901699437494742410), REAL(0.58778525229247312917),
    REAL(0.62348980185873353053), REAL(0.78183148246802980871), /* 7 */
    REAL(-0.22252093395631440429), REAL(0.97492791218182360702),
    REAL(-0.90096886790241912624), REAL(0.43388373911755812048),
    REAL(0.84125353283118116886), REAL(0.54064081745559758211), /* 11 */
    REAL(0.41541501300188642553), REAL(0.90963199535451837141),
    REAL(-0.14231483827328514044), REAL(0.98982144188093273238),
    REAL(-0.65486073394528506406), REAL(0.75574957435425828377),
    REAL(-0.95949297361449738989), REAL(0.28173255684142969771),
    REAL(0.88545602565320989590), REAL(0.46472317204376854566), /* 13 */
    REAL(0.56806474673115580251), REAL(0.82298386589365639458),
    REAL(0.12053668025532305335), REAL(0.99270887409805399280),
    REAL(-0.35460488704253562597), REAL(0.93501624268541482344),
    REAL(-0.74851074817110109863), REAL(0.66312265824079520238),
    REAL(-0.97094181742605202716), REAL(0.23931566428755776715),
    REAL(0.92387953251128675613), REAL(0.38268343236508977173), /* 16 */
    REAL(0.70710678118654752440), REAL(0.70710678118654752440),
    REAL(0.38268343236508977173), REAL(0.92387953251128675613),
};
// clang-format on
#define CIRCLE_OF(r) (r == 3 ? 0 : r == 5 ? 1 : r == 7 ? 3 : r == 11 ? 6 : r == 13 ? 11 : 17)
#define COSINE(radix, k) circle[2 * (CIRCLE_OF(radix) + (k)-1)]
#define SINE(radix, k) circle[2 * (CIRCLE_OF(radix) + (k)-1) + 1]

/* z, turned clockwise by k sixteenths, for k below 8. */
FUNCTION point turned(point z, int k) {
    const point quarter = k < 4 ? z : over_i(z);
    return k % 4 ? times(quarter, make_point(COSINE(16, k % 4), -SINE(16, k % 4))) : quarter;
}

#define PASTE(a, b) a##b
#define NAMED(prefix, radix) PASTE(prefix, radix)

#define RADIX 2
#include "gpu/kernels/fft/stage.inc"
#define RADIX 4
#include "gpu/kernels/fft/stage.inc"
#define RADIX 8
#include "gpu/kernels/fft/stage.inc"
#if !DOUBLE
#define RADIX 16
#include "gpu/kernels/fft/stage.inc"
#endif
#if MOST_PRIME >= 5
#define RADIX 3
#include "gpu/kernels/fft/stage.inc"
#define RADIX 5
#include "gpu/kernels/fft/stage.inc"
#endif
#if MOST_PRIME >= 13
#define RADIX 7
#include "gpu/kernels/fft/stage.inc"
#define RADIX 11
#include "gpu/kernels/fft/stage.inc"
#define RADIX 13
#include "gpu/kernels/fft/stage.inc"
#endif
