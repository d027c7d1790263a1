/* The estimates. Costs are in vector operations, and were fitted to timings of each method. */
#include "cpu/fft/choose.h"

#include <math.h>

enum {
    /* For each point: a product with a table, a move between a buffer and columns, and the sorting
     * of an odd real row's results. */
    PRODUCT_COST = 6,
    COLUMN_COST = 5,
    SCALAR_COST = 2,
    CALL_COST = 30, /* of a kernel or a step between kernels */
    /* A block beyond the first size leaves the first cache, and beyond the other the second. A pass
     * over it then costs so much more for each point. */
    NEAR_BYTES = 1 << 15,
    NEAR_MISS_COST = 4,
    FAR_BYTES = 1 << 19,
    FAR_MISS_COST = 8,
    /* A lone row in a lane costs as much as a vector's worth of rows. These are some 10 and 30
     * microseconds, and about what scalar code takes for such rows. */
    HIGH_LONE_COST = 50000,
    MOST_LONE_COST = 120000
};

/* A few rows are far faster one at a time, so that way may cost many rows this much more: up to
 * HIGH_LONE_COST, and beyond it. Waiting for memory hides most of that in a large batch. */
static const double ALLOWANCE = 1.33, HIGH_ALLOWANCE = 2;
/* The share of an inner pass that pruning leaves, for the common radices. */
static const double PRUNED_SHARE = 0.6;
/* The moves of a partial vector are slower, by this share of its group's cost. */
static const double PARTIAL_PENALTY = 0.2;

static double radix_cost(const fft_kernels *kernels, int radix) {
    static const uint8_t per_point[] = {
        [2] = 7, [3] = 8, [4] = 8, [5] = 10, [7] = 12, [8] = 11, [9] = 13, [16] = 14};
    return fft_is_unrolled(kernels, radix) ? per_point[radix] : 12 + 1.5 * radix;
}

/* Appends as few radices for prime^power as the kernels allow, and as nearly equal. */
static int add_powers(const fft_kernels *kernels, int *radices, int count, int prime, int power) {
    int most = 1;
    for (int radix = prime * prime; fft_is_unrolled(kernels, radix); radix *= prime) most++;
    for (int passes = (power + most - 1) / most; passes > 0; passes--) {
        radices[count] = 1;
        for (int taken = power / passes; taken > 0; taken--, power--) radices[count] *= prime;
        count++;
    }
    return count;
}

/* The last pass has no twiddles, so it gets the largest power of two. */
int fft_radices(const fft_kernels *kernels, int64_t n, int radices[FFT_MAX_PASSES]) {
    const int twos = __builtin_ctzll((uint64_t)n);
    int count = 0;
    n >>= twos;
    for (int prime = 3; prime <= FFT_MAX_RADIX && n > 1; prime += 2) {
        int power = 0;
        for (; n % prime == 0; n /= prime) power++;
        count = add_powers(kernels, radices, count, prime, power);
    }
    return n > 1 ? -1 : add_powers(kernels, radices, count, 2, twos);
}

static double passes_cost(const fft_kernels *kernels, int64_t n, bool real) {
    int radices[FFT_MAX_PASSES];
    const int count = fft_radices(kernels, n, radices);
    if (count < 0) return INFINITY;
    double cost = 0;
    int64_t block = n * fft_point_bytes(kernels);
    for (int i = 0; i < count; block /= radices[i++]) {
        const int misses =
            NEAR_MISS_COST * (block > NEAR_BYTES) + FAR_MISS_COST * (block > FAR_BYTES);
        cost += (radix_cost(kernels, radices[i]) + misses) * (real && i > 0 ? PRUNED_SHARE : 1);
    }
    return cost * (double)n + count * CALL_COST;
}

static double transposition_cost(const fft_kernels *kernels) {
    return 10 + 2 * __builtin_ctz((unsigned)kernels->lanes);
}

/* A convolution never beats the passes of such a length, and its own spectrum must not need
 * another. */
static bool is_smooth(int64_t n) {
    for (int prime = 2; prime <= 7; prime++)
        while (n % prime == 0) n /= prime;
    return n == 1;
}

static bool is_odd_prime(int64_t n) {
    for (int64_t divisor = 3; divisor * divisor <= n; divisor += 2)
        if (n % divisor == 0) return false;
    return n % 2 == 1 && n > 1;
}

static void consider(fft_choice *best, fft_method method, int64_t length, double cost) {
    if (cost < best->cost) *best = (fft_choice){method, length, cost};
}

typedef double length_cost(const fft_kernels *kernels, int64_t length);

/* Tries `unit` times each small odd number, doubled until it suffices. One of those lies within an
 * eighth above any length. */
static void consider_chirps(fft_choice *best, const fft_kernels *kernels, plan_fft_kind kind,
                            int64_t n, int64_t unit, length_cost *cost_of, double product_cost) {
    static const int odd[] = {1, 3, 5, 7, 9, 15, 25, 27, 45};
    const int64_t ends = fft_inputs(kind, n) + fft_outputs(kind, n);
    for (size_t i = 0; i < CORE_COUNT(odd); i++) {
        int64_t length = odd[i] * unit;
        while (length < ends - 1) length *= 2;
        consider(best, FFT_CHIRP, length,
                 2 * cost_of(kernels, length) + product_cost * (double)(length + ends) +
                     4 * CALL_COST);
    }
}

static double complex_passes_cost(const fft_kernels *kernels, int64_t n) {
    return passes_cost(kernels, n, false);
}

fft_choice fft_choose_for_lanes(const fft_kernels *kernels, plan_fft_kind kind, int64_t n) {
    if (n > FFT_MAX_LANE_LENGTH) return (fft_choice){FFT_DIRECT, n, INFINITY};
    const bool real = kind != PLAN_FFT_COMPLEX;
    fft_choice best = {FFT_DIRECT, n, passes_cost(kernels, n, real)};
    if (is_smooth(n)) return best;
    if (is_odd_prime(n)) {
        const int64_t length = real ? n / 2 : n - 1;
        consider(&best, FFT_RADER, length,
                 2 * passes_cost(kernels, length, false) + PRODUCT_COST * (double)n +
                     2 * CALL_COST);
    }
    consider_chirps(&best, kernels, kind, n, 1, complex_passes_cost, PRODUCT_COST);
    return best;
}

/* Of `rows` transforms in lanes, with `moves` for each point that they make. */
static double groups_cost(const fft_kernels *kernels, int64_t rows, plan_fft_kind kind, int64_t n,
                          double moves) {
    const double each = fft_choose_for_lanes(kernels, kind, n).cost +
                        moves * (double)core_round_up(fft_outputs(kind, n), kernels->lanes) +
                        3 * CALL_COST;
    const double partial = rows % kernels->lanes > 0 ? PARTIAL_PENALTY : 0;
    return each * ((double)core_divide_up(rows, kernels->lanes) + partial);
}

static void consider_split(fft_choice *best, const fft_kernels *kernels, plan_fft_kind kind,
                           int64_t height, int64_t width) {
    const double first_moves = COLUMN_COST + PRODUCT_COST + transposition_cost(kernels);
    consider(
        best, FFT_SPLIT, height,
        groups_cost(kernels, width, kind, height, first_moves) +
            groups_cost(kernels, fft_outputs(kind, height), PLAN_FFT_COMPLEX, width, COLUMN_COST));
}

/* The shorter side goes first, as that half also keeps a table of twiddles in the cache. But a real
 * row's height is halved before it has to fill the lanes. */
fft_choice fft_choose_split(const fft_kernels *kernels, int64_t n, bool real) {
    const plan_fft_kind kind = real ? PLAN_FFT_FROM_REAL : PLAN_FFT_COMPLEX;
    fft_choice best = {FFT_SPLIT, 1, INFINITY};
    for (int64_t side = core_min((int64_t)sqrt((double)n), FFT_MAX_LANE_LENGTH);
         side > 1 && n / side <= FFT_MAX_LANE_LENGTH; side--) {
        if (n % side != 0) continue;
        consider_split(&best, kernels, kind, side, n / side);
        if (real) consider_split(&best, kernels, kind, n / side, side);
    }
    return best;
}

static double split_cost(const fft_kernels *kernels, int64_t n) {
    return fft_choose_split(kernels, n, false).cost;
}

/* Of a product for each point, when the lanes lie along a row and have to be sorted first. */
static double row_product_cost(const fft_kernels *kernels) {
    return 3.0 * PRODUCT_COST / kernels->lanes;
}

fft_choice fft_choose_for_row(const fft_kernels *kernels, plan_fft_kind kind, int64_t n) {
    fft_choice best = fft_choose_split(kernels, n, kind != PLAN_FFT_COMPLEX);
    if (!is_smooth(n))
        consider_chirps(&best, kernels, kind, n, (int64_t)kernels->lanes * kernels->lanes,
                        split_cost, row_product_cost(kernels));
    return best;
}

bool fft_prefers_lanes(const fft_kernels *kernels, plan_fft_kind kind, int64_t n) {
    const bool halved = fft_is_halved(kind, n);
    if (halved) kind = PLAN_FFT_COMPLEX, n /= 2;
    const bool odd_real = kind != PLAN_FFT_COMPLEX;
    double in_lanes = fft_choose_for_lanes(kernels, kind, n).cost;
    if (in_lanes > MOST_LONE_COST) return false;
    in_lanes +=
        ((odd_real ? 1 : 2) * transposition_cost(kernels) + halved * PRODUCT_COST) * (double)n;
    double by_row = fft_choose_for_row(kernels, kind, n).cost;
    if (halved) by_row += row_product_cost(kernels) * (double)n / 2 + 4 * CALL_COST;
    if (odd_real) by_row += SCALAR_COST * (double)n;
    const double allowance = in_lanes > HIGH_LONE_COST ? HIGH_ALLOWANCE : ALLOWANCE;
    return by_row > allowance * in_lanes / kernels->lanes;
}
