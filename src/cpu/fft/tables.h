/* Making the tables of a transform: their memory, roots of unity, and the spectra of convolutions.
 * Every value is computed in double precision or better, and rounded as it is stored. */
#ifndef TENON_CPU_FFT_TABLES_H
#define TENON_CPU_FFT_TABLES_H

#include "cpu/fft/kernels.h"

#include <setjmp.h>

/* Blocks of memory that are freed together. Start from {0}. */
typedef struct {
    struct fft_block *blocks;
    int64_t bytes;
} fft_heap;

void fft_heap_free(fft_heap *heap);

/* Whatever takes a maker and finds no memory records the failure and jumps to `escape`. */
typedef struct {
    const fft_kernels *kernels;
    fft_heap kept, temporary;
    jmp_buf escape;
} fft_maker;

/* Zeroed and aligned to a cache line: for as long as the tables, or only while they are made. */
void *fft_keep(fft_maker *maker, int64_t count, size_t size);
void *fft_borrow(fft_maker *maker, int64_t count, size_t size);

typedef struct {
    double re, im;
} fft_complex;

static inline void *fft_keep_reals(fft_maker *maker, int64_t count) {
    return fft_keep(maker, count, (size_t)maker->kernels->real_bytes);
}

static inline void fft_set_real(const fft_maker *maker, void *table, int64_t at, double value) {
    if (maker->kernels->real_bytes == sizeof(float)) {
        ((float *)table)[at] = (float)value;
    } else {
        ((double *)table)[at] = value;
    }
}

/* `at` counts reals. */
static inline void fft_set_complex(const fft_maker *maker, void *table, int64_t at, fft_complex z) {
    fft_set_real(maker, table, at, z.re);
    fft_set_real(maker, table, at + 1, z.im);
}

/* The n-th roots of unity. Those of a large n are products from two tables of about its square
 * root, and err by about an ulp of a double. */
typedef struct {
    int shift;
    double sign;
    fft_complex *coarse, *fine; /* the latter less 1 */
} fft_roots;

fft_roots fft_make_roots(fft_maker *maker, int64_t n, bool inverse);
/* exp(-2 pi i k / n), or the inverse's conjugate of it, for 0 <= k < n. */
fft_complex fft_root(const fft_roots *roots, int64_t k);

/* The t of FFT_UNTANGLE for point k of a real transform, whose roots these are. */
fft_complex fft_untangling_factor(const fft_roots *roots, int64_t k, bool to_real);

/* Replaces n numbers by their forward transform divided by n. */
void fft_spectrum(fft_maker *maker, fft_complex *values, int64_t n);

/* Bluestein's algorithm. With c[j] = exp(-pi i j^2 / n), point k of a transform is c[k] times point
 * k of the convolution of x c with conj c, and that may be made cyclic at any length that is at
 * least inputs + outputs - 1. */
typedef struct {
    const fft_complex *chirp;    /* n of them */
    const fft_complex *spectrum; /* of conj c, by fft_spectrum */
} fft_chirp;

fft_chirp fft_make_chirp(fft_maker *maker, int64_t n, bool inverse, int64_t inputs, int64_t outputs,
                         int64_t length);

#endif
