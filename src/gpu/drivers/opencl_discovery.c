/* Finds OpenCL's devices, reads their limits, and makes or adopts contexts. */
#include "gpu/drivers/opencl.h"
#include "os/libraries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 256,
    MOST_ITEM_AXES = 16,
    /* A GPU's stated limit holds only for kernels with few registers; this one, for most. */
    GPU_GROUP_SIZE = 256,
    CPU_GROUP_SIZE = 1024,
    /* As on CUDA. */
    ARGUMENT_BYTES = 4096
};

typedef gpu_opencl_api api;
api gpu_cl;

static cl_device_id devices[MOST_DEVICES];
static size_t device_count;

void gpu_opencl_explain(int code, char *words, size_t size) {
#define ROW(name, value) {value, #name},
    static const struct {
        int code;
        const char *name;
    } errors[] = {GPU_OPENCL_ERRORS(ROW)};
#undef ROW
    snprintf(words, size, "error %d", code);
    for (size_t i = 0; i < CORE_COUNT(errors); i++) {
        if (errors[i].code == code) snprintf(words, size, "%s", errors[i].name);
    }
}

gpu_outcome gpu_opencl_print(gpu_text *text, cl_device_id device, cl_uint name) {
    gpu_outcome outcome = GPU_DONE;
    size_t bytes = 0;
    if (THEN(outcome, clGetDeviceInfo, device, name, 0, NULL, &bytes).status) return outcome;
    char *value = calloc(1, bytes + 1);
    if (!value) return GPU_NO_HOST_MEMORY;
    THEN(outcome, clGetDeviceInfo, device, name, bytes, value, NULL);
    gpu_print(text, "%s", value);
    free(value);
    return text->failed ? GPU_NO_HOST_MEMORY : outcome;
}

static bool says(cl_device_id device, cl_uint name, const char *words) {
    gpu_text text = {0};
    gpu_opencl_print(&text, device, name);
    const bool found = text.data && strstr(text.data, words);
    free(text.data);
    return found;
}

/* Why the kernels cannot run on a device, or NULL. */
static const char *shortcoming(cl_device_id device) {
    gpu_outcome outcome = GPU_DONE;
    cl_uint available = 0, compiler = 0, little = 0;
    THEN_READ(outcome, available, clGetDeviceInfo, device, CL_DEVICE_AVAILABLE);
    THEN_READ(outcome, compiler, clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE);
    THEN_READ(outcome, little, clGetDeviceInfo, device, CL_DEVICE_ENDIAN_LITTLE);
    if (outcome.status || !available) return "is not available";
    if (!compiler) return "has no compiler";
    if (!little) return "is big-endian";
    if (says(device, CL_DEVICE_VERSION, "OpenCL 1.0") ||
        says(device, CL_DEVICE_VERSION, "OpenCL 1.1") ||
        says(device, CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1")) {
        return "predates OpenCL 1.2";
    }
    if (says(device, CL_DEVICE_PROFILE, "EMBEDDED") &&
        !says(device, CL_DEVICE_EXTENSIONS, "cles_khr_int64")) {
        return "has no 64-bit integers";
    }
    return NULL;
}

/* Returns why a device was left out, if one was. */
static const char *list_platform(cl_platform_id platform) {
    cl_device_id found[MOST_DEVICES];
    cl_uint count = 0;
    const cl_bitfield kinds = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    if (gpu_cl.clGetDeviceIDs(platform, kinds, MOST_DEVICES, found, &count)) return NULL;
    const char *reason = NULL;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES && device_count < MOST_DEVICES; i++) {
        const char *why = shortcoming(found[i]);
        if (why) {
            reason = why;
        } else {
            devices[device_count++] = found[i];
        }
    }
    return reason;
}

size_t gpu_opencl_start(char detail[GPU_DETAIL_BYTES]) {
    static const core_symbol symbols[] = {GPU_OPENCL_FUNCTIONS(GPU_DECLARE_SYMBOL)};
    static const char *const files[] = {OS_OPENCL_FILES, NULL};
    const core_library library = {"opencl", files, .symbols = symbols,
                                  .symbol_count = CORE_COUNT(symbols)};
    if (!core_library_load(&library, &gpu_cl, detail)) return 0;
    char *end = detail + strlen(detail);
    const size_t room = GPU_DETAIL_BYTES - strlen(detail);

    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = gpu_cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code != CL_SUCCESS) {
        char words[64];
        gpu_opencl_explain(code, words, sizeof words);
        snprintf(end, room, ": no platform is installed (%s)", words);
        return 0;
    }
    const char *reason = NULL;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        const char *why = list_platform(platforms[i]);
        if (why) reason = why;
    }
    snprintf(end, room, "%s%s%s", device_count ? "" : ", with no usable device",
             reason ? "; left out a device that " : "", reason ? reason : "");
    return device_count;
}

static gpu_outcome read_limits(cl_device_id device, bool cpu, gpu_limits *limits) {
    gpu_outcome outcome = GPU_DONE;
    cl_uint units = 0, floats = 0;
    cl_ulong local_bytes = 0;
    size_t group = 0, items[MOST_ITEM_AXES] = {0}, argument_bytes = 0;
    THEN_READ(outcome, units, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
    THEN_READ(outcome, floats, clGetDeviceInfo, device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    THEN_READ(outcome, local_bytes, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    THEN_READ(outcome, group, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    THEN_READ(outcome, items, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    THEN_READ(outcome, argument_bytes, clGetDeviceInfo, device, CL_DEVICE_MAX_PARAMETER_SIZE);
    size_t group_size = cpu ? CPU_GROUP_SIZE : GPU_GROUP_SIZE;
    while (group_size > 1 && (group_size > group || group_size > items[0])) group_size /= 2;
    *limits = (gpu_limits){
        .compute_units = (int)core_max(units, 1),
        .group_size = (int)group_size,
        .local_bytes = (int)core_min((int64_t)local_bytes, INT32_MAX),
        .argument_bytes = (int)core_min((int64_t)argument_bytes, ARGUMENT_BYTES),
        .vector_bytes = cpu && floats > 4 ? 4 * (int)floats : 16,
        .cpu_like = cpu,
    };
    return outcome;
}

gpu_outcome gpu_opencl_probe(gpu_link *link) {
    tn_device *base = &link->device.base;
    if (!link->hardware) link->hardware = devices[base->ordinal];
    cl_device_id device = link->hardware;
    gpu_outcome outcome = GPU_DONE;
    cl_bitfield kind = 0, floats = 0, doubles = 0;
    cl_ulong memory = 0, largest = 0;
    THEN_READ(outcome, kind, clGetDeviceInfo, device, CL_DEVICE_TYPE);
    THEN_READ(outcome, memory, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE);
    THEN_READ(outcome, largest, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    THEN_READ(outcome, floats, clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG);
    /* Some drivers refuse the question where the answer is none. */
    gpu_cl.clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    base->has_float64 = doubles != 0;
    base->accelerator = !(kind & CL_DEVICE_TYPE_CPU);
    base->memory_bytes = (int64_t)memory;
    link->largest_buffer = (size_t)core_min((int64_t)largest, (int64_t)gpu_offset_mask(base));
    /* A simulator claims to be of every kind. */
    const bool cpu = (kind & CL_DEVICE_TYPE_CPU) && !(kind & CL_DEVICE_TYPE_GPU);
    if (!outcome.status) outcome = read_limits(device, cpu, &link->device.limits);

    gpu_text words = {0};
    if (!outcome.status) outcome = gpu_opencl_print(&words, device, CL_DEVICE_NAME);
    gpu_print(&words, ", ");
    if (!outcome.status) outcome = gpu_opencl_print(&words, device, CL_DEVICE_VERSION);
    if (!outcome.status) {
        const char *division =
            floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? "" : ", inexact division";
        const char *subnormals = floats & CL_FP_DENORM ? "" : ", no subnormals";
        const size_t room = sizeof base->description - 1 - strlen(division) - strlen(subnormals);
        snprintf(base->description, sizeof base->description, "%.*s%s%s", (int)room, words.data,
                 division, subnormals);
    }
    free(words.data);
    return outcome;
}

gpu_outcome gpu_opencl_open(gpu_link *link) {
    cl_device_id device = link->hardware;
    cl_platform_id platform = NULL;
    gpu_outcome outcome = GPU_DONE;
    THEN_READ(outcome, platform, clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    THEN_MAKE(outcome, link->native.context, clCreateContext, properties, 1, &device, NULL, NULL);
    if (outcome.status) return outcome;
    THEN_MAKE(outcome, link->native.queue, clCreateCommandQueue, link->native.context, device, 0);
    if (outcome.status) gpu_cl.clReleaseContext(link->native.context);
    return outcome;
}

/* A sub-device has the ordinal of the device that it is part of. */
static gpu_outcome find_ordinal(cl_device_id device, int *ordinal) {
    gpu_outcome outcome = GPU_DONE;
    while (device && !outcome.status) {
        for (*ordinal = 0; (size_t)*ordinal < device_count; ++*ordinal) {
            if (devices[*ordinal] == device) return GPU_DONE;
        }
        cl_device_id parent = NULL;
        THEN_READ(outcome, parent, clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE);
        device = parent;
    }
    return gpu_refusal("the queue's device is not one that Tenon can use");
}

gpu_outcome gpu_opencl_adopt(gpu_link *link) {
    cl_command_queue queue = link->native.queue;
    if (!link->native.context || !queue) return gpu_refusal("one of them is NULL");
    gpu_outcome outcome = GPU_DONE;
    cl_context owner = NULL;
    cl_bitfield properties = 0;
    THEN_READ(outcome, owner, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    THEN_READ(outcome, link->hardware, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    THEN_READ(outcome, properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    if (outcome.status) return outcome;
    if (owner != link->native.context) return gpu_refusal("the queue is of another context");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        return gpu_refusal("the queue runs out of order, and must be in-order");
    }
    outcome = find_ordinal(link->hardware, &link->device.base.ordinal);
    if (THEN(outcome, clRetainContext, owner).status) return outcome;
    if (THEN(outcome, clRetainCommandQueue, queue).status) gpu_cl.clReleaseContext(owner);
    return outcome;
}

void gpu_opencl_abandon(gpu_link *link) {
    for (int i = 0; i < GPU_FOLLOWERS; i++) {
        if (link->followers[i]) gpu_cl.clReleaseCommandQueue(link->followers[i]);
    }
    gpu_cl.clReleaseCommandQueue(link->native.queue);
    gpu_cl.clReleaseContext(link->native.context);
}
