/* Complex arithmetic, and the sharing of a tile among lanes. DOUBLE chooses the precision. */
#include "gpu/kernels/common/bits.h"

#include "gpu/kernels/fft/fft_job.h"

#if DOUBLE
typedef double real;
#define REAL(literal) literal
#define REAL_FROM_BITS DOUBLE_FROM_BITS
#else
typedef float real;
#define REAL(literal) literal##f
#define REAL_FROM_BITS(bits) FLOAT_FROM_BITS((uint32_t)(bits))
#endif

#ifdef GPU_CUDA
typedef struct ALIGNED(2 * sizeof(real)) {
    real x, y;
} point;
#elif DOUBLE
typedef double2 point;
#else
typedef float2 point;
#endif

FUNCTION point make_point(real x, real y) {
    const point z = {x, y};
    return z;
}
FUNCTION point plus(point a, point b) { return make_point(a.x + b.x, a.y + b.y); }
FUNCTION point minus(point a, point b) { return make_point(a.x - b.x, a.y - b.y); }
FUNCTION point conjugate(point z) { return make_point(z.x, -z.y); }
FUNCTION point over_i(point z) { return make_point(z.y, -z.x); }
FUNCTION point times(point a, point b) {
    return make_point(fma(a.x, b.x, -(a.y * b.y)), fma(a.x, b.y, a.y * b.x));
}
FUNCTION point plus_scaled(point sum, real factor, point z) {
    return make_point(fma(factor, z.x, sum.x), fma(factor, z.y, sum.y));
}

#define IN_TABLE(type, offset) ((GLOBAL const type *)(table + (offset)))
#define SLOT(i) GPU_FFT_SLOT(i, BANK_SHIFT)

FUNCTION uint32_t quotient(uint32_t i, gpu_fft_divisor divisor) {
    return MULTIPLY_HIGH_32(2 * i, divisor.inverse);
}

/* Of a tile whose lines have `each` items, gives item i's line and returns its number there. */
FUNCTION uint32_t find_item(uint32_t *line, uint32_t i, gpu_fft_divisor lines, gpu_fft_divisor each,
                            uint32_t across) {
    const uint32_t major = MULTIPLY_HIGH_32(2 * i, across ? lines.inverse : each.inverse);
    const uint32_t minor = i - major * (across ? lines.value : each.value);
    *line = across ? minor : major;
    return across ? major : minor;
}
