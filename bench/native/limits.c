/* The machine's limits, on all threads: copying memory, and fused multiply-adds in registers. */
#include "contestant.h"

#include <string.h>

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

typedef float vector __attribute__((vector_size(VECTOR_BYTES)));

/* More independent sums than two units with a latency of five can hold, and a repeat's work. */
enum { CHAINS = 12, LANES = VECTOR_BYTES / sizeof(float), FLOPS = 96 << 20 };

static float multiply_add(float factor, int64_t steps) {
    vector sums[CHAINS], factors = (vector){0} + factor, total = {0};
    for (int chain = 0; chain < CHAINS; chain++) sums[chain] = factors + (float)chain;
    for (int64_t step = 0; step < steps; step++)
#pragma GCC unroll 12
        for (int chain = 0; chain < CHAINS; chain++) sums[chain] = sums[chain] * factors + factors;
    for (int chain = 0; chain < CHAINS; chain++) total += sums[chain];
    float result = 0;
    for (int lane = 0; lane < LANES; lane++) result += total[lane];
    return result;
}

/* "copy" copies the first input to the second. "fma" does FLOPS operations in each repeat. */
double compare_run(const compare_job *job) {
    float *from = job->inputs[0].data, *to = job->inputs[1].data;
    int64_t share = job->inputs[0].columns / job->threads;
    double start = compare_now();
#pragma omp parallel for num_threads(job->threads)
    for (int64_t thread = 0; thread < job->threads; thread++) {
        if (strcmp(job->operation, "fma") == 0)
            to[thread] =
                multiply_add(from[0], job->repeats * (FLOPS / (2 * CHAINS * LANES)) / job->threads);
        else
            for (int64_t i = 0; i < job->repeats; i++)
                memcpy(to + thread * share, from + thread * share, (size_t)share * sizeof(float));
    }
    return compare_now() - start;
}

const char *compare_version(void) { return __VERSION__; }
