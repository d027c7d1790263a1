/* Finding and launching kernels. Every function may be called from any thread, and records its
 * failure.
 *
 * A kernel's text is kernels/common/prelude.h, then what its `specialize` prints, then its file. In
 * all of it, a line `#include "gpu/kernels/..."` or `#include "scalar/..."` is replaced by that
 * file, which the library holds. One text has one entry point.
 *
 *     static void specialize(gpu_text *text, uint64_t key, const gpu_limits *limits) {
 *         gpu_print(text, "#define T %s\n", key ? "double" : "float");
 *     }
 *     static const gpu_source source = {"gpu/kernels/map/scale.cl", "scale", specialize};
 *
 *     const gpu_kernel *kernel = gpu_kernel_get(device, &source, dtype == TN_FLOAT64, 256);
 *     if (!kernel) return core_failed();
 *     const gpu_argument arguments[] = {gpu_pointer(x), gpu_value(&job, sizeof job)};
 *     return gpu_launch(device, kernel, groups, CORE_COUNT(arguments), arguments);
 */
#ifndef TENON_GPU_RUNTIME_LAUNCH_H
#define TENON_GPU_RUNTIME_LAUNCH_H

#include "core/error.h"
#include "gpu/runtime/limits.h"

/* Text that grows. Running out of memory is remembered, and reported by whoever owns the text. */
typedef struct gpu_text gpu_text;

CORE_PRINTF(2) void gpu_print(gpu_text *text, const char *format, ...);

/* A family of kernels. It has static storage, since its address is part of the lookup. */
typedef struct {
    const char *file;  /* from src/ on */
    const char *entry; /* the KERNEL's name */
    /* Prints the #defines and #includes that `key` stands for, and depends on nothing but its
     * arguments. It runs only the first time that a device meets a key. May be NULL. */
    void (*specialize)(gpu_text *text, uint64_t key, const gpu_limits *limits);
} gpu_source;

typedef struct gpu_kernel gpu_kernel;

/* The kernel for groups of exactly group_size work-items, which its text sees as GROUP_SIZE. It
 * lives as long as the device. After the first time this is one probe of a table, with no lock. A
 * plan of several launches gets all its kernels first, so that a failure has written nothing. */
const gpu_kernel *gpu_kernel_get(tn_device *device, const gpu_source *source, uint64_t key,
                                 int group_size);

/* For a family whose `specialize` is NULL and whose kernels no key can name: the one that has
 * `definitions` before its file. It lives until it is dropped, and then until a family of
 * hundreds needs its place. Queued launches may outlast the hold. */
const gpu_kernel *gpu_kernel_hold(tn_device *device, const gpu_source *source,
                                  const char *definitions, int group_size);
void gpu_kernel_drop(const gpu_kernel *kernel);

typedef enum { GPU_VALUE, GPU_POINTER, GPU_BUFFER } gpu_argument_kind;

typedef struct {
    gpu_argument_kind kind;
    uint32_t bytes;
    const void *data;
} gpu_argument;

/* For a number, or a VALUE_PARAMETER: a struct, which may hold a short table. It is copied during
 * the launch. A struct has no bool and no pointer, and states its padding. */
static inline gpu_argument gpu_value(const void *value, size_t bytes) {
    return (gpu_argument){GPU_VALUE, (uint32_t)bytes, value};
}

/* For a POINTER_PARAMETER. The address may be NULL if the kernel does not follow it. */
static inline gpu_argument gpu_pointer(const char *address) {
    return (gpu_argument){GPU_POINTER, 0, address};
}

/* For a BUFFER_PARAMETER: the buffer that holds an address, or none for NULL. The kernel reaches
 * the address as BUFFER_AT(buffer, offset), given its gpu_offset_of. On CUDA, BUFFER_AT ignores the
 * buffer, so a kernel there need not take any. */
static inline gpu_argument gpu_buffer(const char *address) {
    return (gpu_argument){GPU_BUFFER, 0, address};
}

enum {
    GPU_MAX_ARGUMENTS = 96,
    /* Times any group size this is below 2^32, which every driver takes. */
    GPU_MAX_GROUPS = (1 << 22) - 1
};

/* Queues 1 to GPU_MAX_GROUPS groups on one axis, and counts the launch. */
tn_status gpu_launch(tn_device *device, const gpu_kernel *kernel, int64_t groups, size_t count,
                     const gpu_argument *arguments);

#endif
