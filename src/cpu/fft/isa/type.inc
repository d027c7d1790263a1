/* The kernels of one precision. The includer defines the types real, vector and indices, EACH_PAIR
 * for such vectors, and the name TABLE. */

enum { LANES = SIMD_LANES(real) };

typedef struct {
    vector re, im;
} point;

#define SLOT(work, place) (*(vector *)((work) + (place)))

CORE_INLINE vector splat(double value) { return simd_splat(vector, (real)value); }
CORE_INLINE point splat_complex(const real *z) {
    return (point){simd_splat(vector, z[0]), simd_splat(vector, z[1])};
}

/* By parts, or a compiler may copy a point through the stack. */
CORE_INLINE point read_point(const char *at) {
    return (point){((const vector *)at)[0], ((const vector *)at)[1]};
}
CORE_INLINE void write_point(char *at, point a) {
    ((vector *)at)[0] = a.re;
    ((vector *)at)[1] = a.im;
}

CORE_INLINE point add(point a, point b) { return (point){a.re + b.re, a.im + b.im}; }
CORE_INLINE point subtract(point a, point b) { return (point){a.re - b.re, a.im - b.im}; }
/* a + i b and a - i b. */
CORE_INLINE point add_i(point a, point b) { return (point){a.re - b.im, a.im + b.re}; }
CORE_INLINE point subtract_i(point a, point b) { return (point){a.re + b.im, a.im - b.re}; }
CORE_INLINE point scaled(point a, vector factor) { return (point){a.re * factor, a.im * factor}; }
CORE_INLINE point add_scaled(point a, point b, vector factor) {
    return (point){simd_fma(b.re, factor, a.re), simd_fma(b.im, factor, a.im)};
}
CORE_INLINE point times(point a, point b) {
    return (point){simd_fma(-a.im, b.im, a.re * b.re), simd_fma(a.im, b.re, a.re * b.im)};
}

#include "cpu/fft/isa/butterflies.inc"
#include "cpu/fft/isa/lists.inc"
#include "cpu/fft/isa/moves.inc"
#include "cpu/fft/isa/row.inc"

#define PASSES_OF(name)                                                                            \
    { name##_after, name##_before, name##_plain }

const fft_kernels TABLE = {
    .lanes = LANES,
    .real_bytes = sizeof(real),
    .passes =
        {
            [0] = {any_radix_after, any_radix_before, any_radix_before},
            [2] = PASSES_OF(radix_2),
            [3] = PASSES_OF(radix_3),
            [4] = PASSES_OF(radix_4),
            [5] = PASSES_OF(radix_5),
#if SIMD_FUSES
            [7] = PASSES_OF(radix_7),
            [8] = PASSES_OF(radix_8),

            [9] = PASSES_OF(radix_9),
            [16] = PASSES_OF(radix_16),
#endif
        },
    .lists = {clear_list, scale_list, rotate_list, cross_list, untangle_list, mix_list},
    .multiply = multiply,
    .load = {load_rows, load_columns, load_scattered},
    .store = {store_rows, store_columns, store_scattered},
    .hand_over = hand_over,
    .multiply_row = multiply_row,
    .untangle_row = untangle_row,
};
