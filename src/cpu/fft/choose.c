/* The estimates. Costs are in vector operations, and were fitted to timings of each method. */
#include "cpu/fft/choose.h"

#include <math.h>

enum {
    /* For each point: a product with a table, and a move between a buffer and columns. */
    PRODUCT_COST = 6,
    COLUMN_COST = 5,
    CALL_COST = 60, /* of a kernel or a step between kernels */
    /* A buffer beyond the first size leaves the first cache, and beyond the other the second. */
    NEAR_BYTES = 1 << 15,
    FAR_BYTES = 1 << 19,
    /* A lone row in a lane costs as much as a vector's worth of rows. Up to this cost, which is
     * some 20 microseconds, that is about what a scalar transform takes. */
    MOST_LONE_COST = 120000
};

/* Splitting is also best for a few rows, so it may cost this much more for many. */
static const double SPLIT_ALLOWANCE = 1.2;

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

/* Those of a real row skip about half of the blocks below the first pass. */
static double passes_cost(const fft_kernels *kernels, int64_t n, bool real) {
    int radices[FFT_MAX_PASSES];
    const int count = fft_radices(kernels, n, radices);
    if (count < 0) return INFINITY;
    double cost = 0;
    int64_t block = n * fft_point_bytes(kernels);
    for (int i = 0; i < count; block /= radices[i++]) {
        const int misses = 4 * (block > NEAR_BYTES) + 8 * (block > FAR_BYTES);
        cost += (radix_cost(kernels, radices[i]) + misses) * (real && i > 0 ? 0.6 : 1);
    }
    return cost * (double)n + count * CALL_COST;
}

static double transposition_cost(const fft_kernels *kernels) {
    return 2 + 4 * __builtin_ctz((unsigned)kernels->lanes);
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
    /* A convolution never beats these, and its own spectrum must not need another. */
    int64_t rest = n;
    for (int prime = 2; prime <= FFT_MAX_UNROLLED; prime++)
        while (rest % prime == 0) rest /= prime;
    if (rest == 1) return best;
    if (is_odd_prime(n)) {
        const int64_t length = real ? n / 2 : n - 1;
        consider(&best, FFT_RADER, length,
                 2 * passes_cost(kernels, length, false) + PRODUCT_COST * (double)n +
                     2 * CALL_COST);
    }
    consider_chirps(&best, kernels, kind, n, 1, complex_passes_cost, PRODUCT_COST);
    return best;
}

/* Of `rows` transforms of n points, with `moves` for each point. */
static double groups_cost(const fft_kernels *kernels, int64_t rows, int64_t n, double moves) {
    const double each = fft_choose_for_lanes(kernels, PLAN_FFT_COMPLEX, n).cost +
                        moves * (double)core_round_up(n, kernels->lanes) + 3 * CALL_COST;
    /* A partial vector's moves are slower. */
    return each *
           ((double)core_divide_up(rows, kernels->lanes) + 0.2 * (rows % kernels->lanes > 0));
}

fft_choice fft_choose_split(const fft_kernels *kernels, int64_t n) {
    const double first_moves = COLUMN_COST + PRODUCT_COST + transposition_cost(kernels);
    fft_choice best = {FFT_SPLIT, 1, INFINITY};
    for (int64_t height = core_min((int64_t)sqrt((double)n), FFT_MAX_LANE_LENGTH);
         height > 1 && n / height <= FFT_MAX_LANE_LENGTH; height--) {
        if (n % height != 0) continue;
        consider(&best, FFT_SPLIT, height,
                 groups_cost(kernels, n / height, height, first_moves) +
                     groups_cost(kernels, height, n / height, COLUMN_COST));
    }
    return best;
}

static double split_cost(const fft_kernels *kernels, int64_t n) {
    return fft_choose_split(kernels, n).cost;
}

fft_choice fft_choose_for_row(const fft_kernels *kernels, plan_fft_kind kind, int64_t n) {
    fft_choice best = fft_choose_split(kernels, n);
    const int64_t square = (int64_t)kernels->lanes * kernels->lanes;
    /* No convolution beats full vectors of passes, or even half-full ones. */
    int64_t rest = n;
    for (int prime = 2; prime <= 7; prime++)
        while (rest % prime == 0) rest /= prime;
    if (rest > 1)
        consider_chirps(&best, kernels, kind, n, square, split_cost,
                        3.0 * PRODUCT_COST / kernels->lanes);
    return best;
}

bool fft_prefers_lanes(const fft_kernels *kernels, plan_fft_kind kind, int64_t n) {
    const bool halved = fft_is_halved(kind, n);
    if (halved) kind = PLAN_FFT_COMPLEX, n /= 2;
    const double points = kind == PLAN_FFT_COMPLEX ? (double)n : (double)n / 2;
    double in_lanes = fft_choose_for_lanes(kernels, kind, n).cost;
    if (in_lanes > MOST_LONE_COST) return false;
    in_lanes += (2 * transposition_cost(kernels) + halved * PRODUCT_COST) * points;
    double by_row = fft_choose_for_row(kernels, kind, n).cost;
    if (halved || kind != PLAN_FFT_COMPLEX)
        by_row += 3.0 * PRODUCT_COST * (double)n / kernels->lanes + 2 * CALL_COST;
    return by_row > SPLIT_ALLOWANCE * in_lanes / kernels->lanes;
}
