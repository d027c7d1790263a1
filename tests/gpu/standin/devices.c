/* The stand-in's devices and contexts, and failing calls on demand. */
#include "internal.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 4, MOST_CONTEXTS = 64, STACK_DEPTH = 8, CUDA_ERROR_NO_DEVICE = 100 };

standin_census standin_totals;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool initialised;
static struct CUctx_st contexts[MOST_CONTEXTS]; /* the primary ones first */
static int context_count = MOST_DEVICES;
static _Thread_local CUcontext stack[STACK_DEPTH];
static _Thread_local int depth;

static _Thread_local unsigned capture_mode;
static bool capturing;
static const char *spoiler;

static struct {
    long countdown;
    CUresult code;
    bool lasting;
    const char *call;
} failure = {.countdown = -1};

void standin_abort(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("stand-in CUDA: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    abort();
}

int standin_setting(const char *variable, int otherwise) {
    const char *value = getenv(variable);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

CUcontext standin_current(void) { return depth ? stack[depth - 1] : NULL; }

static bool spoils_capture(const char *function) {
    static const char *const unsafe[] = {
        "cuMemAlloc_v2",  "cuMemFree_v2",     "cuMemHostAlloc",
        "cuMemFreeHost",  "cuEventQuery",     "cuEventSynchronize",
        "cuModuleUnload", "cuModuleLoadData", "cuStreamSynchronize"};
    for (size_t i = 0; i < sizeof unsafe / sizeof unsafe[0]; i++) {
        if (strcmp(function, unsafe[i]) == 0) return capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    }
    return strcmp(function, "cuCtxRecordEvent") == 0;
}

void standin_begin_capture(void) {
    capturing = true;
    spoiler = NULL;
}

const char *standin_end_capture(void) {
    capturing = false;
    return spoiler;
}

CUresult standin_begin(const char *function, bool needs_context) {
    pthread_mutex_lock(&lock);
    standin_totals.calls++;
    if (!initialised && strncmp(function, "cu", 2) == 0 && strcmp(function, "cuInit") != 0) {
        standin_abort("%s before cuInit", function);
    }
    if (needs_context && (!standin_current() || standin_current()->references == 0)) {
        standin_abort("%s without a current context", function);
    }
    if (capturing && spoils_capture(function)) {
        if (!spoiler) spoiler = function;
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    if (failure.call && failure.lasting) return failure.code;
    if (failure.countdown < 0 || failure.countdown-- > 0) return CUDA_SUCCESS;
    failure.call = function;
    return failure.code;
}

void standin_end(const CUresult *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

void standin_fail_after(long calls, CUresult code, bool lasting) {
    pthread_mutex_lock(&lock);
    failure.countdown = calls;
    failure.code = code;
    failure.lasting = lasting;
    failure.call = NULL;
    pthread_mutex_unlock(&lock);
}

const char *standin_failed_call(void) { return failure.call; }

standin_census standin_count(void) {
    pthread_mutex_lock(&lock);
    const standin_census totals = standin_totals;
    pthread_mutex_unlock(&lock);
    return totals;
}

static CUresult describe(CUresult code, const char **words, bool name) {
    static const struct {
        CUresult code;
        const char *name, *meaning;
    } errors[] = {
        {CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
        {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
        {CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "no device"},
        {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS", "illegal address"},
        {CUDA_ERROR_UNKNOWN, "CUDA_ERROR_UNKNOWN", "unknown error"},
    };
    *words = NULL;
    for (size_t i = 0; i < sizeof errors / sizeof errors[0]; i++) {
        if (errors[i].code == code) *words = name ? errors[i].name : errors[i].meaning;
    }
    return *words ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult code, const char **name) { return describe(code, name, true); }
CUresult cuGetErrorString(CUresult code, const char **words) {
    return describe(code, words, false);
}

/* ---- Devices */

static int device_count(void) { return standin_setting("STANDIN_DEVICES", 1); }

CUresult cuInit(unsigned flags) {
    CALL(false);
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    initialised = device_count() > 0;
    return initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
    CALL(false);
    *version = standin_setting("STANDIN_DRIVER", 13000);
    return CUDA_SUCCESS;
}

CUresult cuGetExportTable(const void **table, const void *id) {
    (void)id;
    *table = NULL;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count) {
    CALL(false);
    *count = device_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    CALL(false);
    if (ordinal < 0 || ordinal >= device_count() || ordinal >= MOST_DEVICES) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    CALL(false);
    snprintf(name, (size_t)size, "Stand-in %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    CALL(false);
    (void)device;
    *bytes = (size_t)standin_setting("STANDIN_GIB", 4) << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, unsigned attribute, CUdevice device) {
    CALL(false);
    (void)device;
    const int architecture = standin_setting("STANDIN_ARCHITECTURE", 90);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = 1024; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *value = 48 << 10; break;
    /* Few, and odd, so that small jobs loop over the grid and divide unevenly. */
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *value = standin_setting("STANDIN_UNITS", 3);
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = architecture / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = architecture % 10; break;
    default: standin_abort("unknown device attribute %u", attribute);
    }
    return CUDA_SUCCESS;
}

/* ---- Contexts */

CUcontext standin_context_new(CUdevice device) {
    if (context_count == MOST_CONTEXTS) standin_abort("too many contexts");
    contexts[context_count] = (struct CUctx_st){device, 1};
    return &contexts[context_count++];
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    CALL(false);
    *context = &contexts[device];
    contexts[device].device = device;
    contexts[device].references++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    RELEASE(false);
    if (contexts[device].references-- == 0) standin_abort("a primary context was not retained");
    return due;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    CALL(false);
    *context = standin_current();
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    CALL(false);
    if (depth) depth--;
    if (context) stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    CALL(true);
    *device = standin_current()->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    CALL(true);
    if (flags || peer->device == standin_current()->device)
        standin_abort("a GPU is not its own peer");
    standin_totals.peers++;
    return CUDA_SUCCESS;
}

/* It is never failed: it only swaps a variable of the thread. */
CUresult cuThreadExchangeStreamCaptureMode(unsigned *mode) {
    const unsigned previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    CALL(false);
    if (!context || depth == STACK_DEPTH) standin_abort("a NULL context, or pushes without pops");
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    RELEASE(true);
    *context = stack[--depth];
    return due;
}
