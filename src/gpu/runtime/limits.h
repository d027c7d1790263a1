/* A GPU as the code that runs plans sees it: its limits, and what its addresses stand for. */
#ifndef TENON_GPU_RUNTIME_LIMITS_H
#define TENON_GPU_RUNTIME_LIMITS_H

#include "core/device.h"

typedef struct {
    int compute_units; /* multiprocessors, or the cores of a CPU */
    int group_size;    /* the most work-items in a group: a power of two */
    int local_bytes;   /* of LOCAL_ARRAYs in one kernel */
    /* Of all of one launch's arguments: at least 1024. Count 16 for a gpu_pointer, 8 for a
     * gpu_buffer, and a value's size rounded up to 16. */
    int argument_bytes;
    int vector_bytes; /* of a CPU's vector registers; 16 on a GPU */
    int architecture; /* CUDA's compute capability, such as 90; 0 on OpenCL */
    /* A group is a loop on one core: local memory and barriers only cost, and a work-item should
     * take a long contiguous run. TENON_TEST=gpu-shapes makes it false everywhere. */
    bool cpu_like;
    /* TENON_TEST=wide-indices: small jobs take the paths of huge ones. */
    bool stressed;
} gpu_limits;

/* Nothing here changes once the device has been listed or adopted. */
typedef struct {
    tn_device base;
    gpu_limits limits;
} gpu_device;

/* The device's limits, with the group size of the plan that the thread is running (fitting.h). The
 * pointer is good until that plan returns. */
const gpu_limits *gpu_limits_of(const tn_device *device);

/* On CUDA an address is the device pointer. On OpenCL its high bits number a buffer, from 1, and
 * its low bits are a byte offset in that buffer. Most arrays share a few large buffers. */
enum { GPU_OFFSET_BITS = 40 };

/* The bits of an address that are its offset: all of them on CUDA, which has the one buffer 0. */
static inline uint64_t gpu_offset_mask(const tn_device *device) {
    return device->family == CORE_CUDA ? UINT64_MAX : (UINT64_C(1) << GPU_OFFSET_BITS) - 1;
}

static inline uint64_t gpu_offset_of(const tn_device *device, const char *address) {
    return (uintptr_t)address & gpu_offset_mask(device);
}

/* Equal for two addresses exactly when one gpu_buffer argument reaches both. */
static inline uint32_t gpu_buffer_of(const tn_device *device, const char *address) {
    return (uint32_t)(((uintptr_t)address & ~gpu_offset_mask(device)) >> GPU_OFFSET_BITS);
}

#endif
