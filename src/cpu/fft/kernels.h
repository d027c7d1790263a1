/* The kernels of Fourier transforms.
 *
 * Nearly all of them do one thing to as many independent transforms as a vector has lanes, so they
 * move nothing between lanes. They work in a buffer of aligned vectors. A *slot* is one vector, and
 * a *point* is two in a row: the real parts, then the imaginary parts. Tables of factors hold reals
 * of the kernel's precision, with complex numbers as pairs. */
#ifndef TENON_CPU_FFT_KERNELS_H
#define TENON_CPU_FFT_KERNELS_H

#include "cpu/runtime/machine.h"

enum {
    FFT_MAX_LANES = 16,
    FFT_MAX_UNROLLED = 16, /* the largest radix that may have kernels of its own */
    /* A prime radix takes about as many operations for each point as it has legs. Beyond this one a
     * convolution is cheaper. */
    FFT_MAX_RADIX = 61,
    /* The processor does not foresee steps as long as a column's. A hint this many steps ahead
     * covers the latency of memory, and still fits the ways of one set of the second cache. */
    FFT_STEPS_AHEAD = 12
};

/* Of a slot or a point, in bytes from the start of the buffer. */
typedef uint32_t fft_place;

/* A block has `radix` legs, `pitch` bytes apart, of `span` points each. Butterfly j is the forward
 * transform of point j of every leg, in place. */
typedef struct {
    int radix;
    int64_t span, pitch;
    const void *twiddles; /* for each butterfly, those of legs 1 and up */
    const void *roots;    /* the radix's own roots of unity, if it is not unrolled */
} fft_pass;

/* Twiddles follow the butterflies on the way from natural to digit-reversed order, and precede them
 * on the way back. A pass with a span of 1 has none, and its legs have no gaps. */
typedef enum {
    FFT_TWIDDLE_AFTER,
    FFT_TWIDDLE_BEFORE,
    FFT_NO_TWIDDLE,
    FFT_TWIDDLINGS
} fft_twiddling;

/* The blocks follow one another. */
typedef void fft_pass_kernel(char *work, const fft_pass *pass, int64_t blocks);

/* What is done to each item of a list, and the places and factors that an item takes from it. */
typedef enum {
    FFT_CLEAR,  /* a slot becomes 0 */
    FFT_SCALE,  /* a slot is multiplied by a real */
    FFT_ROTATE, /* a point is multiplied by a complex number */
    FFT_CROSS,  /* two slots become their sum and their difference */
    /* Two points u and v, and a complex t: with s = g (u + conj v) and d = t (u - conj v), they
     * become s + d and conj(s - d). The real g precedes the first item's factors. */
    FFT_UNTANGLE,
    FFT_MIX, /* four slots are multiplied by a real matrix, given by rows */
    FFT_LIST_KINDS
} fft_list_kind;

typedef struct {
    fft_list_kind kind;
    int64_t count;
    fft_place *places;
    void *factors;
} fft_list;

/* Rows in an array, one for each lane. Real number j of each row belongs to slot places[j]. */
typedef struct {
    char *data;
    const int64_t *offsets; /* of each lane's row, in bytes; spare lanes repeat the last row */
    int rows;
    int parts;     /* the reals in an element: 1 or 2 */
    int64_t step;  /* between elements, in bytes */
    int64_t reals; /* in each row */
    const fft_place *places;
    int64_t ahead; /* what lies so many bytes beyond each element is wanted soon; a hint */
} fft_group;

typedef enum {
    /* Each row is contiguous. If it is shorter than a vector, a load clears the slots of the places
     * that follow, up to a vector's worth, and a store reads them. */
    FFT_ROWS,
    FFT_COLUMNS, /* the rows lie side by side from `data` on, and offsets are not used */
    FFT_SCATTERED,
    FFT_LAYOUTS
} fft_layout;

/* From the first half of a split transform to the second (split.h). For each k below `count`, a
 * multiple of the lanes, the slots from[2 k] and from[2 k + 1] are multiplied by point k of `fine`,
 * and by number k of `coarse` unless that is NULL. Their lane i becomes lane k % lanes of the slots
 * to[2 i] and to[2 i + 1] in buffer k / lanes. */
typedef struct {
    char *buffers;
    int64_t pitch; /* between them, in bytes */
    const fft_place *from, *to;
    const char *fine, *coarse;
    int64_t count;
} fft_handover;

typedef struct {
    int lanes, real_bytes;
    /* By radix. Entry 0 serves any odd radix that has none. */
    fft_pass_kernel *passes[FFT_MAX_UNROLLED + 1][FFT_TWIDDLINGS];
    void (*lists[FFT_LIST_KINDS])(char *work, const fft_list *list);
    /* Multiplies each of a run of points by its complex factor. */
    void (*multiply)(char *work, const void *factors, int64_t count);
    void (*load[FFT_LAYOUTS])(char *work, const fft_group *group);
    void (*store[FFT_LAYOUTS])(const char *work, const fft_group *group, double scale);
    void (*hand_over)(const char *work, const fft_handover *handover);

    /* These two work along one contiguous complex row. out is x or is disjoint from it. */

    /* out[i] = scale * factors[i] * x[i], or its conjugate's. */
    void (*multiply_row)(void *out, const void *x, const void *factors, int64_t count,
                         bool conjugate, double scale);
    /* FFT_UNTANGLE on elements k and m - k with t = factors[k], for `count` values of k from
     * `first` on, which lie between 1 and m / 2. */
    void (*untangle_row)(void *out, const void *x, const void *factors, double g, int64_t m,
                         int64_t first, int64_t count);
} fft_kernels;

CPU_ISA_DECLARE(fft_kernels, cpu_fft_f32);
CPU_ISA_DECLARE(fft_kernels, cpu_fft_f64);

static inline int64_t fft_slot_bytes(const fft_kernels *kernels) {
    return (int64_t)kernels->lanes * kernels->real_bytes;
}
static inline int64_t fft_point_bytes(const fft_kernels *kernels) {
    return 2 * fft_slot_bytes(kernels);
}
static inline bool fft_is_unrolled(const fft_kernels *kernels, int radix) {
    return radix <= FFT_MAX_UNROLLED && kernels->passes[radix][0];
}

#endif
