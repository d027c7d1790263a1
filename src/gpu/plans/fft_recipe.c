/* The passes and stages for a length, and the table that they read.
 *
 * A length with no prime factor above 13 is transformed as it is. Any other becomes Bluestein's
 * convolution with a chirp, of a length that is. */
#include "gpu/plans/fft.h"

enum { MOST_STAGES = 16, TABLE_ALIGNMENT = 64 };

static const int primes[] = {13, 11, 7, 5, 3, 2};

static bool is_smooth(int64_t length) {
    for (size_t i = 0; i < CORE_COUNT(primes); i++) {
        while (length % primes[i] == 0) length /= primes[i];
    }
    return length == 1;
}

/* A power of two times 1, 3 or 5, which wastes at most a third and has one slow stage at most. */
static int64_t convolution_length(int64_t points) {
    int64_t best = INT64_MAX;
    for (int64_t odd = 1; odd <= 5; odd += 2)
        best = core_min(best, odd << gpu_shift_above(core_divide_up(2 * points - 1, odd)));
    return best;
}

/* Returns their number. The powers of two come last, where the strides are short, since those are
 * the strides that the tile's gaps suit. */
static int find_radices(int *radices, int64_t length, const gpu_fft_tile *tile) {
    int count = 0;
    for (size_t i = 0; primes[i] > 2; i++) {
        for (; length % primes[i] == 0; length /= primes[i]) radices[count++] = primes[i];
    }
    for (; length > 1; length /= radices[count++])
        radices[count] = (int)core_min(length, 1 << tile->bank_shift);
    return count;
}

/* Deals the length's factors out evenly, and returns the longest pass's length. */
static int64_t deal_factors(gpu_fft_recipe *recipe) {
    gpu_fft_lines *passes = recipe->passes;
    for (int p = 0; p < recipe->pass_count; p++) passes[p].length = 1;
    int64_t rest = recipe->length, longest = 1;
    for (size_t i = 0; i < CORE_COUNT(primes); i++) {
        for (; rest % primes[i] == 0; rest /= primes[i]) {
            gpu_fft_lines *shortest = passes;
            for (int p = 1; p < recipe->pass_count; p++) {
                if (passes[p].length < shortest->length) shortest = &passes[p];
            }
            shortest->length *= primes[i];
            longest = core_max(longest, shortest->length);
        }
    }
    return longest;
}

static int64_t twiddle_count(int64_t radix, int64_t stride) {
    return (radix - 1) * core_round_up(stride, GPU_FFT_TWIDDLE_RUN);
}

static uint64_t reserve(gpu_fft_recipe *recipe, int64_t count, size_t size) {
    const uint64_t offset = recipe->bytes;
    recipe->bytes += core_round_up(count * (int64_t)size, TABLE_ALIGNMENT);
    return offset;
}

/* For the powers from 0 to `last`. A long sequence has two tables of about the root of that. */
static gpu_fft_roots reserve_roots(gpu_fft_recipe *recipe, int64_t last, size_t size) {
    gpu_fft_roots roots = {.shift = recipe->pass_count > 1 ? gpu_shift_above(last) / 2 : 0};
    roots.coarse = reserve(recipe, (last >> roots.shift) + 1, size);
    roots.fine = reserve(recipe, INT64_C(1) << roots.shift, size);
    return roots;
}

void gpu_fft_find_recipe(gpu_fft_recipe *recipe, const gpu_limits *limits) {
    const gpu_fft_tile tile = gpu_fft_tile_of(limits, recipe->is_double);
    const int64_t points = recipe->points;
    recipe->length = is_smooth(points) ? points : convolution_length(points);
    recipe->pass_count = 1;
    /* One of several passes reads across its lines, so a tile must hold a sector's worth. */
    for (int64_t lines = 1; gpu_fft_pitch(&tile, deal_factors(recipe)) * lines > tile.slots;
         lines = GPU_FFT_SECTOR_BYTES / tile.point_bytes) {
        recipe->pass_count++;
    }

    for (int p = 0; p < recipe->pass_count; p++) {
        gpu_fft_lines *pass = &recipe->passes[p];
        int radices[MOST_STAGES] = {2};
        pass->stage_count = find_radices(radices, pass->length, &tile);
        pass->most_prime = radices[0] % 2 ? radices[0] : 2;
        pass->stages = reserve(recipe, 2 * pass->stage_count + 1, sizeof(gpu_fft_stage));
        pass->slots = reserve(recipe, pass->length, sizeof(uint16_t));
        int64_t twiddles = 0, stride = pass->length;
        for (int s = 0; s < pass->stage_count; s++)
            twiddles += twiddle_count(radices[s], stride /= radices[s]);
        pass->twiddles = reserve(recipe, twiddles, tile.point_bytes);
    }
    if (recipe->pass_count > 1)
        recipe->roots = reserve_roots(recipe, recipe->length - 1, tile.point_bytes);
    if (recipe->folded) recipe->fold_roots = reserve_roots(recipe, points, tile.point_bytes);
    if (recipe->length > points) {
        recipe->chirp = reserve(recipe, points, tile.point_bytes);
        recipe->filter = reserve(recipe, recipe->length, tile.point_bytes);
    }
}

/* ---- The table */

static void put_point(char *list, int64_t index, const gpu_fft_tile *tile, double x, double y) {
    if (tile->point_bytes == 2 * sizeof(double)) {
        ((double *)list)[2 * index] = x;
        ((double *)list)[2 * index + 1] = y;
    } else {
        ((float *)list)[2 * index] = (float)x;
        ((float *)list)[2 * index + 1] = (float)y;
    }
}

static void put_root(char *list, int64_t index, const gpu_fft_tile *tile, int64_t k, int64_t n) {
    double root[2];
    plan_fft_root(root, k, n);
    put_point(list, index, tile, root[0], root[1]);
}

/* The stages are followed by those that complete a convolution. */
static void fill_pass(char *table, const gpu_fft_lines *pass, const gpu_fft_tile *tile) {
    int radices[MOST_STAGES];
    const int count = find_radices(radices, pass->length, tile);
    gpu_fft_stage *stages = (gpu_fft_stage *)(table + pass->stages);
    uint64_t twiddles = pass->twiddles;
    int64_t stride = pass->length;
    for (int s = 0; s < count; s++) {
        const int64_t radix = radices[s];
        stride /= radix;
        stages[s] = (gpu_fft_stage){.count = gpu_fft_divisor_of(pass->length / radix),
                                    .stride = gpu_fft_divisor_of(stride),
                                    .radix = radix,
                                    .twiddles = twiddles};
        stages[2 * count - s] = stages[s];
        stages[2 * count - s].transposed = 1;
        for (int64_t phase = 0; phase < stride; phase++) {
            for (int64_t k = 1; k < radix; k++)
                put_root(table + twiddles, GPU_FFT_TWIDDLE(radix, phase, k), tile, k * phase,
                         radix * stride);
        }
        twiddles += twiddle_count(radix, stride) * tile->point_bytes;
    }
    stages[count].radix = 1;

    for (int64_t k = 0; k < pass->length; k++) {
        int64_t reversed = 0, rest = k;
        for (int s = 0; s < count; rest /= radices[s++])
            reversed = reversed * radices[s] + rest % radices[s];
        ((uint16_t *)(table + pass->slots))[k] = (uint16_t)GPU_FFT_SLOT(reversed, tile->bank_shift);
    }
}

static void fill_roots(char *table, gpu_fft_roots roots, const gpu_fft_tile *tile, int64_t last,
                       int64_t n) {
    for (int64_t k = 0; k <= last >> roots.shift; k++)
        put_root(table + roots.coarse, k, tile, k << roots.shift, n);
    for (int64_t k = 0; k < INT64_C(1) << roots.shift; k++) {
        /* The cosine less 1 is minus twice the square of the half angle's sine. */
        double root[2], half[2];
        plan_fft_root(root, k, n);
        plan_fft_root(half, k, 2 * n);
        put_point(table + roots.fine, k, tile, -2 * half[1] * half[1], root[1]);
    }
}

/* The chirp is exp(-pi i j^2 / points). The filter is its conjugate, for j of both signs. */
static void fill_chirp(char *table, const gpu_fft_recipe *recipe, const gpu_fft_tile *tile) {
    const int64_t period = 2 * recipe->points;
    for (int64_t j = 0, square = 0; j < recipe->points; j++) {
        double root[2];
        plan_fft_root(root, square, period);
        put_point(table + recipe->chirp, j, tile, root[0], root[1]);
        put_point(table + recipe->filter, j, tile, root[0], -root[1]);
        if (j) put_point(table + recipe->filter, recipe->length - j, tile, root[0], -root[1]);
        square = (square + 2 * j + 1) % period;
    }
}

void gpu_fft_fill_table(char *table, const gpu_fft_recipe *recipe, const gpu_limits *limits) {
    const gpu_fft_tile tile = gpu_fft_tile_of(limits, recipe->is_double);
    for (int p = 0; p < recipe->pass_count; p++) fill_pass(table, &recipe->passes[p], &tile);
    if (recipe->pass_count > 1)
        fill_roots(table, recipe->roots, &tile, recipe->length - 1, recipe->length);
    if (recipe->folded)
        fill_roots(table, recipe->fold_roots, &tile, recipe->points, 2 * recipe->points);
    if (recipe->length > recipe->points) fill_chirp(table, recipe, &tile);
}
