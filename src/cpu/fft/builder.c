/* Makes the steps and tables of a transform in lanes. */
#include "cpu/fft/builder.h"

/* Legs that lie a multiple of this far apart crowd into a few sets of the first cache. */
enum { CROWDED_PITCH = 1024 };

fft_place fft_add_point(fft_builder *builder) {
    const fft_place place = (fft_place)builder->lanes->bytes;
    builder->lanes->bytes += fft_point_bytes(builder->lanes->kernels);
    return place;
}

void fft_add_sweep(fft_builder *builder, int flags) {
    builder->lanes->steps[builder->lanes->step_count++].sweep = flags;
}

fft_list fft_new_list(fft_builder *builder, fft_list_kind kind, int64_t count) {
    static const struct {
        int places, factors;
    } each[] = {[FFT_CLEAR] = {1, 0}, [FFT_SCALE] = {1, 1},    [FFT_ROTATE] = {1, 2},
                [FFT_CROSS] = {2, 0}, [FFT_UNTANGLE] = {2, 2}, [FFT_MIX] = {4, 16}};
    return (fft_list){kind, count,
                      fft_keep(builder->maker, count * each[kind].places, sizeof(fft_place)),
                      fft_keep_reals(builder->maker, count * each[kind].factors + 1)};
}

fft_list *fft_add_list(fft_builder *builder, fft_list_kind kind, int64_t count) {
    fft_list *list = &builder->lanes->steps[builder->lanes->step_count++].list;
    *list = fft_new_list(builder, kind, count);
    return list;
}

/* `stride` is how many blocks the pass has. */
static void make_twiddles(fft_builder *builder, fft_pass *pass, const fft_roots *roots,
                          int64_t stride) {
    fft_maker *maker = builder->maker;
    void *twiddles = fft_keep_reals(maker, 2 * pass->span * (pass->radix - 1));
    for (int64_t j = 0, at = 0; j < pass->span; j++)
        for (int leg = 1; leg < pass->radix; leg++, at += 2)
            fft_set_complex(maker, twiddles, at, fft_root(roots, j * leg * stride));
    pass->twiddles = twiddles;
    if (fft_is_unrolled(maker->kernels, pass->radix)) return;
    void *own = fft_keep_reals(maker, 2 * (int64_t)pass->radix);
    for (int64_t k = 0; k < pass->radix; k++)
        fft_set_complex(maker, own, 2 * k, fft_root(roots, k * pass->span * stride));
    pass->roots = own;
}

void fft_add_passes(fft_builder *builder, int64_t length) {
    fft_lanes *lanes = builder->lanes;
    const fft_kernels *kernels = lanes->kernels;
    const int64_t point = fft_point_bytes(kernels);
    const fft_roots roots = fft_make_roots(builder->maker, length, false);
    int radices[FFT_MAX_PASSES];
    lanes->pass_count = fft_radices(kernels, length, radices);
    lanes->bytes = point;
    builder->length = length;
    builder->natural = fft_borrow_places(builder, length);
    builder->reversed = fft_borrow_places(builder, length);

    int64_t stride = 1;
    for (int level = 0; level < lanes->pass_count; stride *= radices[level++]) {
        fft_pass *pass = &lanes->passes[level];
        pass->radix = radices[level];
        pass->span = length / stride / pass->radix;
        pass->pitch = pass->span * point;
        if (level == 0) {
            if (length * point > FFT_BLOCK_BYTES && pass->pitch % CROWDED_PITCH == 0)
                pass->pitch += point;
            lanes->bytes = pass->radix * pass->pitch;
            for (int64_t j = 0; j < length; j++)
                builder->natural[j] =
                    (fft_place)(j / pass->span * pass->pitch + j % pass->span * point);
        }
        for (int64_t k = stride; k < stride * pass->radix; k++)
            builder->reversed[k] = builder->reversed[k - stride] + (fft_place)pass->pitch;
        make_twiddles(builder, pass, &roots, stride);
        fft_pass_kernel *const *own =
            kernels->passes[fft_is_unrolled(kernels, pass->radix) ? pass->radix : 0];
        lanes->down[level] = own[pass->span > 1 ? FFT_TWIDDLE_AFTER : FFT_NO_TWIDDLE];
        lanes->up[level] = own[pass->span > 1 ? FFT_TWIDDLE_BEFORE : FFT_NO_TWIDDLE];
    }
}

/* Point k of an inverse is point -k of the forward transform. */
static fft_place *directed(fft_builder *builder, fft_place *places, int64_t n, bool inverse) {
    if (!inverse) return places;
    fft_place *mirrored = fft_borrow_places(builder, n);
    for (int64_t k = 0; k < n; k++) mirrored[k] = places[fft_mirror(k, n)];
    return mirrored;
}

static fft_ends add_complex(fft_builder *builder, int64_t n, bool inverse) {
    const fft_choice choice = fft_choose_for_lanes(builder->lanes->kernels, PLAN_FFT_COMPLEX, n);
    if (choice.method == FFT_CHIRP) return fft_add_chirp(builder, n, inverse, n, n, choice.length);
    fft_ends ends;
    if (choice.method == FFT_RADER) {
        ends = fft_add_rader(builder, n);
    } else {
        fft_add_passes(builder, n);
        fft_add_sweep(builder, FFT_DOWN);
        ends = (fft_ends){builder->natural, builder->reversed};
    }
    return (fft_ends){ends.in, directed(builder, ends.out, n, inverse)};
}

static void list_both_parts(const fft_builder *builder, fft_place *slots, const fft_place *points,
                            int64_t count) {
    for (int64_t j = 0; j < 2 * count; j++) slots[j] = points[j / 2] + j % 2 * builder->slot;
}

/* The even reals are the real parts of a complex row of m points, and the odd ones the imaginary
 * parts. The two real points of the half row, 0 and m, share the place of the first. */
static void add_halved(fft_builder *builder, bool to_real, int64_t m, bool inverse) {
    fft_lanes *lanes = builder->lanes;
    fft_ends ends = {NULL, NULL};
    if (!to_real) ends = add_complex(builder, m, inverse);
    fft_list *cross = fft_add_list(builder, FFT_CROSS, 1);
    fft_list *untangle = fft_add_list(builder, FFT_UNTANGLE, m / 2);
    if (to_real) ends = add_complex(builder, m, inverse);

    const fft_place *points = to_real ? ends.in : ends.out;
    const fft_roots roots = fft_make_roots(builder->maker, 2 * m, inverse);
    list_both_parts(builder, cross->places, points, 1);
    fft_set_real(builder->maker, untangle->factors, 0, to_real ? 1 : 0.5);
    for (int64_t k = 1; k <= m / 2; k++) {
        untangle->places[2 * k - 2] = points[k];
        untangle->places[2 * k - 1] = points[m - k];
        fft_set_complex(builder->maker, untangle->factors, 2 * k - 1,
                        fft_untangling_factor(&roots, k, to_real));
    }

    list_both_parts(builder, lanes->in, ends.in, m);
    list_both_parts(builder, lanes->out, ends.out, m);
    fft_place *half = to_real ? lanes->in : lanes->out;
    half[2 * m] = half[1];
    half[1] = half[2 * m + 1] = fft_add_point(builder);
    if (!to_real) fft_add_list(builder, FFT_CLEAR, 1)->places[0] = half[1];
}

/* Whether FFT_PRUNED has point k. If not, it has -k. */
static bool survives_pruning(const fft_lanes *lanes, int64_t k) {
    for (const fft_pass *pass = lanes->passes; k > 0; k /= pass++->radix)
        if (k % pass->radix != 0) return k % pass->radix <= pass->radix / 2;
    return true;
}

/* Adds pruned passes, with the conjugations of the half row's points that stand in for their
 * mirror images. */
static fft_ends add_pruned(fft_builder *builder, bool to_real, int64_t n, bool inverse) {
    fft_add_passes(builder, n);
    if (!to_real) fft_add_sweep(builder, FFT_DOWN | FFT_PRUNED);
    fft_list *signs = fft_add_list(builder, FFT_SCALE, n / 2);
    if (to_real) fft_add_sweep(builder, FFT_UP | FFT_PRUNED);
    fft_place *half = fft_borrow_places(builder, n / 2 + 1);
    signs->count = 0;
    for (int64_t k = 1; k <= n / 2; k++) {
        const bool survives = survives_pruning(builder->lanes, k);
        half[k] = builder->reversed[survives ? k : n - k];
        if (survives) continue;
        signs->places[signs->count] = half[k] + builder->slot;
        fft_set_real(builder->maker, signs->factors, signs->count++, -1);
    }
    fft_place *full = directed(builder, builder->natural, n, inverse);
    return to_real ? (fft_ends){half, full} : (fft_ends){full, half};
}

/* Fills a list with the slots of the passes' points that no input takes. */
static void list_unused(fft_builder *builder, fft_list *unused) {
    const fft_lanes *lanes = builder->lanes;
    bool *taken = fft_borrow(builder->maker, lanes->bytes / builder->slot, sizeof(bool));
    for (int64_t j = 0; j < lanes->in_reals; j++) taken[lanes->in[j] / builder->slot] = true;
    *unused = fft_new_list(builder, FFT_CLEAR, 2 * builder->length);
    unused->count = 0;
    for (int64_t j = 0; j < 2 * builder->length; j++) {
        const fft_place slot = builder->natural[j / 2] + j % 2 * builder->slot;
        if (!taken[slot / builder->slot]) unused->places[unused->count++] = slot;
    }
}

/* A real row of odd length is a complex one with zeros for imaginary parts. On the way back, it is
 * twice the real part of the transform of the half row alone, if point 0 is halved first. */
static void add_odd(fft_builder *builder, plan_fft_kind kind, int64_t n, bool inverse) {
    fft_lanes *lanes = builder->lanes;
    const fft_choice choice = fft_choose_for_lanes(lanes->kernels, kind, n);
    if (choice.method == FFT_RADER) {
        fft_add_real_rader(builder, kind, n, inverse);
        return;
    }
    const bool to_real = kind == PLAN_FFT_TO_REAL;
    fft_list *unused = fft_add_list(builder, FFT_CLEAR, 0);
    fft_list *halve = to_real ? fft_add_list(builder, FFT_SCALE, 1) : NULL;
    const fft_ends ends = choice.method == FFT_CHIRP
                              ? fft_add_chirp(builder, n, inverse, fft_inputs(kind, n),
                                              fft_outputs(kind, n), choice.length)
                              : add_pruned(builder, to_real, n, inverse);
    fft_place *full = to_real ? lanes->out : lanes->in, *half = to_real ? lanes->in : lanes->out;
    for (int64_t j = 0; j < n; j++) full[j] = to_real ? ends.out[j] : ends.in[j];
    list_both_parts(builder, half, to_real ? ends.in : ends.out, n / 2 + 1);
    if (to_real) {
        half[1] = fft_add_point(builder);
        halve->places[0] = half[0];
        fft_set_real(builder->maker, halve->factors, 0, 0.5);
        lanes->gain = 2;
    } else {
        fft_add_list(builder, FFT_CLEAR, 1)->places[0] = half[1];
    }
    list_unused(builder, unused);
}

const fft_lanes *fft_make_lanes(fft_maker *maker, plan_fft_kind kind, int64_t n, bool inverse) {
    const fft_kernels *kernels = maker->kernels;
    fft_lanes *lanes = fft_keep(maker, 1, sizeof *lanes);
    const int spare = 2 * kernels->lanes;
    lanes->kernels = kernels;
    lanes->gain = 1;
    lanes->in_reals = fft_inputs(kind, n) * (kind == PLAN_FFT_FROM_REAL ? 1 : 2);
    lanes->out_reals = fft_outputs(kind, n) * (kind == PLAN_FFT_TO_REAL ? 1 : 2);
    lanes->in = fft_keep(maker, lanes->in_reals + spare, sizeof(fft_place));
    lanes->out = fft_keep(maker, lanes->out_reals + spare, sizeof(fft_place));

    fft_builder builder = {
        .maker = maker, .lanes = lanes, .slot = (fft_place)fft_slot_bytes(kernels)};
    if (kind == PLAN_FFT_COMPLEX) {
        const fft_ends ends = add_complex(&builder, n, inverse);
        list_both_parts(&builder, lanes->in, ends.in, n);
        list_both_parts(&builder, lanes->out, ends.out, n);
    } else if (fft_is_halved(kind, n)) {
        add_halved(&builder, kind == PLAN_FFT_TO_REAL, n / 2, inverse);
    } else {
        add_odd(&builder, kind, n, inverse);
    }
    /* The spare outputs are the buffer's first point, which always holds numbers. */
    const fft_place dump = fft_add_point(&builder);
    for (int i = 0; i < spare; i++) lanes->in[lanes->in_reals + i] = dump;
    return lanes;
}
