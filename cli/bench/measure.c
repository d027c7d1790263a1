/* Timing, test data and checks for the workloads. */
#include "bench/bench.h"

#include <math.h>
#include <stdlib.h>

/* A batch outlasts the clock's resolution and a thread's waking many times over. */
static const double quick_batch_seconds = 0.0004, full_batch_seconds = 0.001;
/* Work that takes this long varies little, so further batches are left out. */
static const double quick_enough_seconds = 0.03, full_enough_seconds = 0.3;
enum { QUICK_BATCHES = 3, FULL_BATCHES = 7 };

tn_status bench_finish(tn_device *device, tn_status status) {
    return status ? status : tn_synchronize(device);
}

static double time_batch(const bench *b, bench_work *work, void *context, int64_t repeats) {
    double start = cli_now();
    return bench_finish(b->device, work(context, repeats)) ? NAN : cli_now() - start;
}

static int compare_seconds(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_time(const bench *b, bench_work *work, void *context) {
    return isnan(time_batch(b, work, context, 1)) ? NAN : bench_time_warm(b, work, context);
}

double bench_time_warm(const bench *b, bench_work *work, void *context) {
    double least = b->quick ? quick_batch_seconds : full_batch_seconds;
    double enough = b->quick ? quick_enough_seconds : full_enough_seconds;
    double seconds[FULL_BATCHES], spent = 0;
    size_t count = 0, batches = b->quick ? QUICK_BATCHES : FULL_BATCHES;
    for (int64_t repeats = 1; count < batches && spent < enough;) {
        double batch = time_batch(b, work, context, repeats);
        if (isnan(batch)) return NAN;
        if (batch < least / 2) {
            repeats = (int64_t)((double)repeats * fmin(least / batch, 100));
            continue;
        }
        seconds[count++] = batch / (double)repeats;
        spent += batch;
    }
    qsort(seconds, count, sizeof *seconds, compare_seconds);
    return seconds[(count - 1) / 2];
}

int64_t bench_random(bench *b, int64_t most) {
    b->random = b->random * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(b->random >> 33) % most + 1;
}

void *bench_allocate(bench *b, size_t count, size_t size) {
    void *block = calloc(count, size);
    if (!block) snprintf(b->fault, sizeof b->fault, "out of memory for %zu bytes", count * size);
    return block;
}

void bench_release_all(tn_array **arrays, size_t count) {
    for (size_t i = 0; arrays && i < count; i++) tn_release(arrays[i]);
    free(arrays);
}

bool bench_check(bench *b, bool right, const char *operation) {
    if (!right) snprintf(b->fault, sizeof b->fault, "%s gave a wrong result", operation);
    return right;
}
