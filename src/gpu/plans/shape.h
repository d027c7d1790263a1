/* What the plans share in shaping a launch: groups, tasks, index spaces and accesses.
 *
 * This folder shapes launches and ../kernels holds their text; both compile kernels/common/jobs.h.
 * A group is the work-items that share local memory, and a lane is one of them. One text has two
 * shapes: on a GPU a group has 256 lanes, and on an OpenCL CPU only one, whose loops are vectorised
 * like C.
 *
 * Compiling a kernel takes far longer than running a small job. So a small job takes a general
 * kernel, which reads dtypes, layouts and the operation from the job, and a large one a specialised
 * copy of the same text with constants. Indices have 32 bits, and are divided by multiplying,
 * unless an offset needs 64. */
#ifndef TENON_GPU_PLANS_SHAPE_H
#define TENON_GPU_PLANS_SHAPE_H

#include "core/dtype.h"
#include "gpu/kernels/common/jobs.h"
#include "gpu/runtime/launch.h"
#include "plan/plan.h"

/* The widest access that a GPU's lane makes. */
enum { GPU_PACK_BYTES = 16 };

/* For a positive number: the log2 of the powers of two below and above it. */
static inline int gpu_shift_below(int64_t number) { return 63 - __builtin_clzll(number); }
static inline int gpu_shift_above(int64_t number) {
    return number > 1 ? gpu_shift_below(number - 1) + 1 : 0;
}

/* A CPU's group is one work-item, whose loops the compiler treats like any C. On a GPU, 256 lanes
 * let a multiprocessor hold several groups, which hide each other's barriers. */
static inline int gpu_group_size(const gpu_limits *limits) {
    return limits->cpu_like ? 1 : (int)core_min(limits->group_size, 256);
}

/* Whether a job of so many elements deserves a specialised kernel. Below these sizes a general one
 * takes about as long as the launch and the wait. */
static inline bool gpu_is_large(const gpu_limits *limits, int64_t elements) {
    return elements >= (limits->cpu_like ? 1 << 15 : 1 << 12);
}

/* Whether indices that reach this far need 64 bits. */
static inline bool gpu_needs_index64(const gpu_limits *limits, int64_t reach) {
    return reach > INT32_MAX || limits->stressed;
}

/* The format in which kernels load and store a dtype. */
static inline uint32_t gpu_format(tn_dtype dtype) {
    return gpu_shift_below(core_item_size(dtype)) + (core_is_complex(dtype) ? GPU_HALVES : 0);
}

/* One dtype for all that have the same format, for kernels that only move bits. */
tn_dtype gpu_storage_dtype(tn_dtype dtype);

/* Shares out `count` tasks, a multiple of `grain` to each group, and returns how many groups. */
int64_t gpu_share_tasks(gpu_tasks *tasks, const gpu_limits *limits, int64_t count, int64_t grain);

/* An index space on its way into a job, innermost axis first. A reduction has two in one list. */
typedef struct {
    int rank;
    gpu_axis axes[2 * PLAN_MAX_DIMS + 2];
} gpu_axes;

/* Appends a space's axes, or one of extent 1 if it has none. strides has GPU_OPERANDS lists, and
 * NULL stands for zeros. */
void gpu_axes_append(gpu_axes *list, const plan_space *space, const int64_t *const *strides);
/* The greatest position or offset in the space, or INT64_MAX. */
int64_t gpu_axes_reach(const gpu_axes *list);
/* The product of the extents of `count` axes. */
int64_t gpu_axes_size(const gpu_axes *list, int first, int count);
/* Makes an axis count runs of `run` elements; the last may be short. Returns it as it was. */
gpu_line gpu_axes_cut(gpu_axes *list, int axis, int64_t run);
/* How an operand's packs of `pack` elements along an axis, not yet cut, can be reached. */
uint32_t gpu_axes_access(const gpu_axes *list, int axis, int operand, const plan_view *view,
                         int pack, const gpu_limits *limits);

/* Launches a kernel whose parameters are `count` pointers, the far axes and a job. It first puts
 * the list into `space`, which is the job's. */
tn_status gpu_launch_over(tn_device *device, const gpu_kernel *kernel, int64_t groups, int count,
                          const char *const *pointers, gpu_axes *list, gpu_space *space,
                          gpu_argument job);

/* Prints what kernels/common/casts.h needs. Bit d of `dtypes` stands for dtype d. */
void gpu_print_dtypes(gpu_text *text, uint32_t dtypes);
/* The set of all of a device's dtypes. */
uint32_t gpu_all_dtypes(bool has_float64);
/* The set of the dtypes in a word that has four bits for each operand. */
uint32_t gpu_dtypes_in(uint32_t nibbles);

#endif
