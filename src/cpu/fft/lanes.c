/* Runs the steps of a transform in lanes. Passes go depth first, so whatever the length, all but
 * the outermost work on a block that the first cache holds. */
#include "cpu/fft/lanes.h"

/* Each pass from `level` on, over all of that level's blocks that follow one another from `start`.
 */
static void sweep_near(const fft_lanes *lanes, char *work, int64_t start, int level, int64_t blocks,
                       int flags) {
    char *at = work + start;
    const int first = level;
    int64_t counts[FFT_MAX_PASSES];
    for (; level < lanes->pass_count; blocks *= lanes->passes[level++].radix) {
        counts[level] = blocks;
        if (flags & FFT_DOWN) lanes->down[level](at, &lanes->passes[level], blocks);
    }
    if (flags & FFT_MULTIPLY) {
        const fft_kernels *kernels = lanes->kernels;
        kernels->multiply(at, (const char *)lanes->spectrum + start / kernels->lanes, blocks);
        if (start == 0) kernels->lists[lanes->origin.kind](work, &lanes->origin);
    }
    while (flags & FFT_UP && level-- > first)
        lanes->up[level](at, &lanes->passes[level], counts[level]);
}

/* The same for one block of any size. */
static CORE_NOINLINE void sweep(const fft_lanes *lanes, char *work, int64_t start, int level,
                                int flags) {
    const fft_pass *pass = &lanes->passes[level];
    if (level == lanes->pass_count || pass->radix * pass->pitch <= FFT_BLOCK_BYTES) {
        sweep_near(lanes, work, start, level, 1, flags);
        return;
    }
    if (flags & FFT_DOWN) lanes->down[level](work + start, pass, 1);
    for (int leg = 0; leg < pass->radix; leg++)
        sweep(lanes, work, start + leg * pass->pitch, level + 1, flags);
    if (flags & FFT_UP) lanes->up[level](work + start, pass, 1);
}

static CORE_NOINLINE void sweep_pruned(const fft_lanes *lanes, char *work, int level, int flags) {
    if (level == lanes->pass_count) return;
    const fft_pass *pass = &lanes->passes[level];
    if (flags & FFT_DOWN) lanes->down[level](work, pass, 1);
    sweep_pruned(lanes, work, level + 1, flags);
    if (pass->radix / 2 * pass->pitch <= FFT_BLOCK_BYTES) {
        sweep_near(lanes, work, pass->pitch, level + 1, pass->radix / 2, flags);
    } else {
        for (int leg = 1; leg <= pass->radix / 2; leg++)
            sweep(lanes, work, leg * pass->pitch, level + 1, flags);
    }
    if (flags & FFT_UP) lanes->up[level](work, pass, 1);
}

void fft_run_lanes(const fft_lanes *lanes, char *work) {
    for (const fft_step *step = lanes->steps; step < lanes->steps + lanes->step_count; step++) {
        if (step->sweep & FFT_PRUNED) {
            sweep_pruned(lanes, work, 0, step->sweep);
        } else if (step->sweep) {
            sweep(lanes, work, 0, 0, step->sweep);
        } else {
            lanes->kernels->lists[step->list.kind](work, &step->list);
        }
    }
}
