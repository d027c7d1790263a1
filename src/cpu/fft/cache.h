/* The tables of the transforms that were used last, which all threads share. */
#ifndef TENON_CPU_FFT_CACHE_H
#define TENON_CPU_FFT_CACHE_H

#include "cpu/fft/rows.h"

/* Exactly one of the two is set. */
typedef struct {
    const fft_lanes *lanes;
    const fft_row *row;
} fft_recipe;

/* For the plan's kind, dtype, direction and length; with `in_lanes`, one in lanes. It lasts until
 * it is given back, even if the cache drops it. Records a failure and returns NULL without memory.
 */
const fft_recipe *fft_take_recipe(const plan_fft *plan, bool in_lanes);
void fft_give_recipe(const fft_recipe *recipe);

/* The CPU's `trim`: drops the least recently used until at most `keep` bytes stay. */
tn_status fft_trim_recipes(tn_device *device, int64_t keep);

#endif
