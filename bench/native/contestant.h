/* What a contestant in C or C++ exports. compare/worker.py holds the other side. */
#ifndef TENON_BENCH_CONTESTANT_H
#define TENON_BENCH_CONTESTANT_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A row-major input, seen as a matrix. */
typedef struct {
    void *data;
    int64_t rows, columns;
} compare_input;

typedef struct {
    const char *operation, *dtype;
    const compare_input *inputs;
    size_t count;
    void *out; /* memory for the result, in the rows that make no new array; else NULL */
    int64_t threads, repeats;
    void *result; /* receives the last result, unless it is NULL */
    size_t result_bytes;
} compare_job;

/* The seconds that the repeats took, without the set-up. Negative on failure. */
__attribute__((visibility("default"))) double compare_run(const compare_job *job);
__attribute__((visibility("default"))) const char *compare_version(void);

static inline double compare_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifdef __cplusplus
}
#endif

#endif
