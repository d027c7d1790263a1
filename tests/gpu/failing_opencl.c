/* Every argument and result in OpenCL's API is an integer or a pointer, which 64-bit Linux passes
 * alike. So one function of ten words forwards them all. For one thread at a time. */
#include "failing_opencl.h"

#include "gpu/drivers/declare.h"
#include "gpu/drivers/opencl_api.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef intptr_t word;
#define WORDS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j

GPU_OPENCL_CONSTANTS(GPU_DECLARE_CONSTANT)
GPU_OPENCL_ERRORS(GPU_DECLARE_CONSTANT)
enum { CL_KERNEL_FUNCTION_NAME = 0x1190, MOST_LIMITS = 32 };

static struct {
    const char *kernel;
    size_t largest;
} limits[MOST_LIMITS];
static int limit_count;
static size_t last_group;

static long countdown = -1, references;
static int failure_code;
static bool failure_lasts;
static const char *failed_call;

void opencl_fail_after(long calls, int code, bool lasting) {
    countdown = calls;
    failure_code = code;
    failure_lasts = lasting;
    failed_call = NULL;
}

const char *opencl_failed_call(void) { return failed_call; }
long opencl_live_references(void) { return references; }

void opencl_limit_groups(const char *kernel, size_t largest) {
    if (limit_count == MOST_LIMITS) abort();
    limits[limit_count].kernel = kernel;
    limits[limit_count++].largest = largest;
}

size_t opencl_last_group(void) { return last_group; }

static word call_loader(const char *name, const word *w) {
    word (*real)(WORDS);
    *(void **)&real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL), name);
    return real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9]);
}

static size_t largest_group(word kernel) {
    char name[64] = "";
    if (limit_count == 0) return SIZE_MAX;
    call_loader("clGetKernelInfo",
                (word[10]){kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, (word)name});
    for (int i = limit_count - 1; i >= 0; i--) {
        if (strcmp(name, limits[i].kernel) == 0) return limits[i].largest;
    }
    return SIZE_MAX;
}

/* The loader's answer, as a lesser device would give it. */
static word call_device(const char *name, const word *w) {
    const bool plain = getenv("OPENCL_PLAIN_FLOATS") != NULL;
    if (plain && strcmp(name, "clBuildProgram") == 0) {
        char options[256];
        snprintf(options, sizeof options, "%s -cl-denorms-are-zero", (const char *)w[3]);
        if (strstr(options, "correctly-rounded")) return CL_INVALID_BUILD_OPTIONS;
        return call_loader(name, (word[10]){w[0], w[1], w[2], (word)options, w[4], w[5]});
    }
    if (strcmp(name, "clEnqueueNDRangeKernel") == 0) {
        last_group = *(const size_t *)w[5];
        if (last_group > largest_group(w[1])) return CL_INVALID_WORK_GROUP_SIZE;
    }
    const word result = call_loader(name, w);
    if (strcmp(name, "clGetKernelWorkGroupInfo") == 0 && largest_group(w[0]) < *(size_t *)w[4]) {
        *(size_t *)w[4] = largest_group(w[0]);
    }
    if (plain && strcmp(name, "clGetDeviceInfo") == 0 &&
        (uint32_t)w[1] == CL_DEVICE_SINGLE_FP_CONFIG) {
        *(uint64_t *)w[3] &= ~(uint64_t)(CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    }
    return result;
}

/* A function that returns no code has a last argument for it. */
static word forward(const char *name, bool returns_code, int count, const word *w) {
    if (countdown >= 0 && countdown-- == 0) failed_call = name;
    const bool fails = failed_call && (failure_lasts || countdown == -1);
    if (failed_call) countdown = -2;
    const bool releases = strstr(name, "Release") || strstr(name, "Unmap");
    word result = 0;
    if (!fails || releases) {
        result = call_device(name, w);
        const bool passed = returns_code ? (int32_t)result == 0 : result != 0;
        references +=
            passed && (strstr(name, "Create") || strstr(name, "Retain") || strstr(name, "Marker"));
        references -= passed && strstr(name, "Release");
    }
    if (!fails) return result;
    if (returns_code) return failure_code;
    *(int32_t *)w[count - 1] = failure_code;
    return 0;
}

#define ELEVENTH(a, b, c, d, e, f, g, h, i, j, k, ...) k
#define COUNT(...) ELEVENTH(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define FORWARD(result, name, parameters)                                                          \
    __attribute__((visibility("default"))) word name(WORDS);                                       \
    word name(WORDS) {                                                                             \
        return forward(#name, strcmp(#result, "cl_int") == 0, COUNT parameters,                    \
                       (const word[]){a, b, c, d, e, f, g, h, i, j});                              \
    }

GPU_OPENCL_FUNCTIONS(FORWARD)
