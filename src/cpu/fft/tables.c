/* Memory and numbers for the tables of transforms. */
#include "cpu/fft/tables.h"

#include "core/error.h"
#include "core/pool.h"
#include "cpu/runtime/cpu.h"

#include <string.h>

/* A root takes about 0.1 microseconds, so up to this many delay a first call little. */
enum { MOST_DIRECT_ROOTS = 2048 };

typedef struct fft_block {
    _Alignas(CORE_CACHE_LINE) struct fft_block *next;
    size_t bytes;
} fft_block;

void fft_heap_free(fft_heap *heap) {
    while (heap->blocks) {
        fft_block *block = heap->blocks;
        heap->blocks = block->next;
        core_free(block, block->bytes);
    }
    heap->bytes = 0;
}

static void *take(fft_maker *maker, fft_heap *heap, int64_t count, size_t size) {
    const size_t bytes = sizeof(fft_block) + (size_t)count * size;
    fft_block *block = core_allocate(bytes);
    if (!block) longjmp(maker->escape, 1);
    *block = (fft_block){heap->blocks, bytes};
    heap->blocks = block;
    heap->bytes += (int64_t)bytes;
    return memset(block + 1, 0, bytes - sizeof(fft_block));
}

void *fft_keep(fft_maker *maker, int64_t count, size_t size) {
    return take(maker, &maker->kept, count, size);
}

void *fft_borrow(fft_maker *maker, int64_t count, size_t size) {
    return take(maker, &maker->temporary, count, size);
}

static fft_complex exact_root(int64_t k, int64_t n) {
    double root[2];
    plan_fft_root(root, k, n);
    return (fft_complex){root[0], root[1]};
}

fft_roots fft_make_roots(fft_maker *maker, int64_t n, bool inverse) {
    fft_roots roots = {.sign = inverse ? -1 : 1};
    while (n > MOST_DIRECT_ROOTS && n >> 2 * roots.shift > 1) roots.shift++;
    const int64_t fine_count = (int64_t)1 << roots.shift,
                  coarse_count = core_divide_up(n, fine_count);
    roots.coarse = fft_borrow(maker, coarse_count + fine_count, sizeof(fft_complex));
    roots.fine = roots.coarse + coarse_count;
    for (int64_t k = 0; k < coarse_count; k++) roots.coarse[k] = exact_root(k * fine_count, n);
    for (int64_t k = 1; k < fine_count; k++) {
        /* This form of cos - 1 does not cancel. */
        const fft_complex root = exact_root(k, n);
        roots.fine[k] = (fft_complex){-root.im * root.im / (1 + root.re), root.im};
    }
    return roots;
}

fft_complex fft_root(const fft_roots *roots, int64_t k) {
    const fft_complex a = roots->coarse[k >> roots->shift],
                      b = roots->fine[k & (((int64_t)1 << roots->shift) - 1)];
    return (fft_complex){a.re + (a.re * b.re - a.im * b.im),
                         roots->sign * (a.im + (a.re * b.im + a.im * b.re))};
}

/* i w on the way to a real row, and -i w / 2 on the way from one. */
fft_complex fft_untangling_factor(const fft_roots *roots, int64_t k, bool to_real) {
    const fft_complex w = fft_root(roots, k);
    return to_real ? (fft_complex){-w.im, w.re} : (fft_complex){w.im / 2, -w.re / 2};
}

void fft_spectrum(fft_maker *maker, fft_complex *values, int64_t n) {
    const plan_view row = {.data = (char *)values, .dtype = TN_COMPLEX128};
    const plan_fft plan = {.kind = PLAN_FFT_COMPLEX,
                           .dtype = TN_COMPLEX128,
                           .n = n,
                           .given = n,
                           .scale = 1,
                           .batch.size = 1,
                           .out = row,
                           .x = row,
                           .out_step = 1,
                           .x_step = 1};
    if (cpu_fft(&core_host, &plan)) longjmp(maker->escape, 1);
    for (int64_t k = 0; k < n; k++)
        values[k] = (fft_complex){values[k].re / (double)n, values[k].im / (double)n};
}

fft_chirp fft_make_chirp(fft_maker *maker, int64_t n, bool inverse, int64_t inputs, int64_t outputs,
                         int64_t length) {
    const fft_roots roots = fft_make_roots(maker, 2 * n, inverse);
    fft_complex *chirp = fft_borrow(maker, n, sizeof *chirp);
    fft_complex *spectrum = fft_borrow(maker, length, sizeof *spectrum);
    /* The square is kept modulo 2 n, so that the angle loses nothing. */
    for (int64_t j = 0, square = 0; j < n; j++) {
        chirp[j] = fft_root(&roots, square);
        square += 2 * j + 1;
        if (square >= 2 * n) square -= 2 * n;
        const fft_complex conjugate = {chirp[j].re, -chirp[j].im};
        if (j < outputs) spectrum[j] = conjugate;
        if (j > 0 && j < inputs) spectrum[length - j] = conjugate;
    }
    fft_spectrum(maker, spectrum, length);
    return (fft_chirp){chirp, spectrum};
}
