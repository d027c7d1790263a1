/* Every argument and result in OpenCL's API is an integer or a pointer, which 64-bit Linux passes
 * alike. So one function of ten words forwards them all. For one thread at a time. */
#include "failing_opencl.h"

#include "gpu/drivers/opencl_api.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

typedef intptr_t word;
#define WORDS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j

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

/* A function that returns no code has a last argument for it. */
static word forward(const char *name, bool returns_code, int count, const word *w) {
    if (countdown >= 0 && countdown-- == 0) failed_call = name;
    const bool fails = failed_call && (failure_lasts || countdown == -1);
    if (failed_call) countdown = -2;
    const bool releases = strstr(name, "Release") || strstr(name, "Unmap");
    word result = 0;
    if (!fails || releases) {
        word (*real)(WORDS);
        *(void **)&real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL), name);
        result = real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9]);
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
