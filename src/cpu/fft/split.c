/* Makes and runs a split transform. Each of its halves is a set of independent tasks. */
#include "cpu/fft/split.h"

#include "cpu/runtime/threads.h"

enum {
    /* A table of all the twiddles saves a product, while it leaves the first cache room. */
    MOST_WHOLE_BYTES = 1 << 14,
    /* While a row of up to this many bytes is transformed, the one after it is fetched. */
    LONGEST_FORESEEN = 1 << 16
};

static void make_twiddles(fft_maker *maker, fft_split *split, bool inverse) {
    const int64_t lanes = maker->kernels->lanes, count = split->handover.count;
    const int64_t fine_bytes = count * fft_point_bytes(maker->kernels);
    const bool whole = split->down_groups * fine_bytes <= MOST_WHOLE_BYTES;
    const int64_t fine_groups = whole ? split->down_groups : 1;
    const fft_roots roots = fft_make_roots(maker, split->height * split->width, inverse);
    void *fine = fft_keep(maker, fine_groups, (size_t)fine_bytes);
    for (int64_t column = 0; column < core_min(fine_groups * lanes, split->width); column++) {
        for (int64_t k = 0; k < split->kept; k++) {
            const fft_complex root = fft_root(&roots, k * column);
            const int64_t at = 2 * (column / lanes * count + k) * lanes + column % lanes;
            fft_set_real(maker, fine, at, root.re);
            fft_set_real(maker, fine, at + lanes, root.im);
        }
    }
    split->handover.fine = fine;
    split->fine_pitch = whole ? fine_bytes : 0;
    if (whole) return;

    void *coarse = fft_keep_reals(maker, 2 * count * split->down_groups);
    for (int64_t group = 0; group < split->down_groups; group++)
        for (int64_t k = 0; k < split->kept; k++)
            fft_set_complex(maker, coarse, 2 * (group * count + k),
                            fft_root(&roots, k * group * lanes));
    split->handover.coarse = coarse;
    split->coarse_pitch = fine_bytes / lanes;
}

static fft_group columns_of(const fft_kernels *kernels, int64_t height, int64_t width, int parts,
                            const fft_place *places) {
    const int64_t step = width * parts * kernels->real_bytes, bytes = height * step;
    return (fft_group){.parts = parts,
                       .step = step,
                       .reals = height * parts,
                       .places = places,
                       .ahead = bytes <= LONGEST_FORESEEN ? bytes : FFT_STEPS_AHEAD * step};
}

void fft_make_split(fft_maker *maker, fft_split *split, int64_t n, int64_t height, bool real,
                    bool inverse) {
    const fft_kernels *kernels = maker->kernels;
    const plan_fft_kind kind = real ? PLAN_FFT_FROM_REAL : PLAN_FFT_COMPLEX;
    const int64_t width = n / height, kept = fft_outputs(kind, height);
    const fft_lanes *down = fft_make_lanes(maker, kind, height, inverse);
    const fft_lanes *along =
        width == height && !real ? down : fft_make_lanes(maker, PLAN_FFT_COMPLEX, width, inverse);
    *split = (fft_split){.kernels = kernels,
                         .height = height,
                         .width = width,
                         .kept = kept,
                         .down = down,
                         .along = along,
                         .down_groups = core_divide_up(width, kernels->lanes),
                         .along_groups = core_divide_up(kept, kernels->lanes),
                         .in = columns_of(kernels, height, width, real ? 1 : 2, down->in),
                         .out = columns_of(kernels, width, kept, 2, along->out),
                         .handover = {.pitch = along->bytes,
                                      .from = down->out,
                                      .to = along->in,
                                      .count = core_round_up(kept, kernels->lanes)}};
    make_twiddles(maker, split, inverse);
}

typedef struct {
    const fft_split *split;
    char *out;
    const char *x;
    double scale;
    char *scratch; /* the buffers of the second half, then each thread's for the first */
} job;

CORE_INLINE fft_group group_at(const fft_split *split, fft_group group, const char *matrix,
                               int64_t width, int64_t index) {
    const int lanes = split->kernels->lanes;
    group.data = (char *)matrix + index * group.parts * fft_slot_bytes(split->kernels);
    group.rows = (int)core_min(lanes, width - index * lanes);
    return group;
}

static inline void transform_down(void *context, int64_t index, int worker) {
    const job *work = context;
    const fft_split *split = work->split;
    char *own = work->scratch + fft_split_scratch(split, worker);
    const fft_group columns = group_at(split, split->in, work->x, split->width, index);
    split->kernels->load[FFT_COLUMNS](own, &columns);
    fft_run_lanes(split->down, own);
    fft_handover handover = split->handover;
    handover.buffers = work->scratch;
    handover.to += 2 * index * split->kernels->lanes;
    handover.fine += index * split->fine_pitch;
    if (handover.coarse) handover.coarse += index * split->coarse_pitch;
    split->kernels->hand_over(own, &handover);
}

static inline void transform_along(void *context, int64_t index, int worker) {
    (void)worker;
    const job *work = context;
    const fft_split *split = work->split;
    char *buffer = work->scratch + index * split->along->bytes;
    fft_run_lanes(split->along, buffer);
    const fft_group columns = group_at(split, split->out, work->out, split->kept, index);
    split->kernels->store[FFT_COLUMNS](buffer, &columns, work->scale);
}

void fft_run_split(const fft_split *split, char *out, const char *x, double scale, char *scratch,
                   int threads) {
    job work = {split, out, x, scale, scratch};
    if (threads > 1) {
        cpu_share(threads, split->down_groups, transform_down, &work);
        cpu_share(threads, split->along_groups, transform_along, &work);
        return;
    }
    for (int64_t i = 0; i < split->down_groups; i++) transform_down(&work, i, 0);
    for (int64_t i = 0; i < split->along_groups; i++) transform_along(&work, i, 0);
}
