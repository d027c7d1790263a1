/* What the files that make an fft_lanes share. */
#ifndef TENON_CPU_FFT_BUILDER_H
#define TENON_CPU_FFT_BUILDER_H

#include "cpu/fft/lanes.h"

typedef struct {
    fft_maker *maker;
    fft_lanes *lanes;
    fft_place slot; /* the bytes of one, and so the way from a real part to its imaginary part */
    /* Set by fft_add_passes: their length, and the point of each index at their two ends. */
    int64_t length;
    fft_place *natural, *reversed;
} fft_builder;

/* The points of a complex transform's inputs and of its outputs. */
typedef struct {
    fft_place *in, *out;
} fft_ends;

/* The index that undoes j: -j modulo n. */
static inline int64_t fft_mirror(int64_t j, int64_t n) { return j > 0 ? n - j : 0; }

static inline fft_place *fft_borrow_places(fft_builder *builder, int64_t count) {
    return fft_borrow(builder->maker, count, sizeof(fft_place));
}

/* Lays out the buffer for passes over this length, and makes their tables. It adds no step. */
void fft_add_passes(fft_builder *builder, int64_t length);
/* Another point, at the buffer's end. */
fft_place fft_add_point(fft_builder *builder);
void fft_add_sweep(fft_builder *builder, int flags);
/* The caller fills the places and the factors, and may lower the count. */
fft_list fft_new_list(fft_builder *builder, fft_list_kind kind, int64_t count);
/* Makes such a list the next step. */
fft_list *fft_add_list(fft_builder *builder, fft_list_kind kind, int64_t count);

/* These add the passes and the steps of a method (convolutions.c). */

/* Only the first inputs may be other than zero, and only the first outputs are made. */
fft_ends fft_add_chirp(fft_builder *builder, int64_t n, bool inverse, int64_t inputs,
                       int64_t outputs, int64_t length);
/* A forward transform. */
fft_ends fft_add_rader(fft_builder *builder, int64_t n);
/* A whole real transform: it also fills the tables of the load and the store. */
void fft_add_real_rader(fft_builder *builder, plan_fft_kind kind, int64_t n, bool inverse);

#endif
