/* The host's time for a small call on CUDA, beside a raw launch of an empty kernel on the same
 * stream. A thread has no current context until some library makes one so, and Tenon then pushes
 * and pops its own round each launch. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon.h>
#include <time.h>

/* A round is too short to fill the driver's queue, which would time the device instead. */
enum { CALLS = 200, ROUNDS = 200 };

static const char empty_kernel[] = ".version 7.0\n.target sm_52\n.address_size 64\n"
                                   ".visible .entry empty() { ret; }\n";

static tn_device *device;
static tn_array *x, *out;
static CUfunction function;
static CUstream stream;

static bool raw_launch(void) {
    return cuLaunchKernel(function, 1, 1, 1, 256, 1, 1, 0, stream, NULL, NULL) == CUDA_SUCCESS;
}

static bool add_into(void) { return tn_add_into(out, x, x) == TN_OK; }

static bool add(void) {
    tn_array *sum = tn_add(x, x);
    tn_release(sum);
    return sum != NULL;
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static _Noreturn void fail(void) {
    fprintf(stderr, "A call failed. %s\n", tn_error_message());
    exit(EXIT_FAILURE);
}

static double fastest(bool (*call)(void)) {
    double best = 1e300;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = microseconds();
        for (int i = 0; i < CALLS; i++) {
            if (!call()) fail();
        }
        const double each = (microseconds() - start) / CALLS;
        if (each < best) best = each;
        if (tn_synchronize(device) != TN_OK) fail();
    }
    return best;
}

int main(void) {
    device = tn_device_find("cuda");
    x = tn_ones(TN_DIMS(16), TN_FLOAT32, device);
    out = tn_copy(x, TN_ROW_MAJOR);
    stream = tn_device_queue(device);
    CUmodule module;
    if (!out || cuCtxSetCurrent(tn_device_context(device)) ||
        cuModuleLoadData(&module, empty_kernel) ||
        cuModuleGetFunction(&function, module, "empty")) {
        fail();
    }
    const double raw = fastest(raw_launch);
    printf("| call from C | host µs | over a raw launch (target: 0.5) |\n|---|--:|--:|\n");
    printf("| cuLaunchKernel, no arguments | %.2f | |\n", raw);
    for (int current = 1; current >= 0; current--) {
        if (!current && cuCtxSetCurrent(NULL)) fail();
        const char *context = current ? "context current" : "no context (the default)";
        const double into = fastest(add_into), fresh = fastest(add);
        printf("| tn_add_into, %s | %.2f | %.2f |\n", context, into, into - raw);
        printf("| tn_add and tn_release, %s | %.2f | %.2f |\n", context, fresh, fresh - raw);
    }
    return EXIT_SUCCESS;
}
