/* Sharing out tasks, and bringing index spaces and dtypes into the form that kernels take. */
#include "gpu/plans/shape.h"

#include "gpu/runtime/memory.h"

#include <string.h>

enum {
    /* Enough for a CPU's cores to even out, and few enough that starting them costs nothing. */
    GROUPS_PER_CORE = 8,
    STRESSED_GROUPS = 3,
    MOST_POINTERS = GPU_OPERANDS + 1
};

tn_dtype gpu_storage_dtype(tn_dtype dtype) {
    return core_is_complex(dtype) ? dtype : TN_UINT8 + (tn_dtype)gpu_format(dtype);
}

int64_t gpu_share_tasks(gpu_tasks *tasks, const gpu_limits *limits, int64_t count, int64_t grain) {
    int64_t most = limits->cpu_like ? limits->compute_units * GROUPS_PER_CORE : GPU_MAX_GROUPS;
    if (limits->stressed) most = STRESSED_GROUPS;
    tasks->count = count;
    tasks->share = grain;
    if (count <= grain) return 1;
    if (count > most * grain) tasks->share = core_round_up(core_divide_up(count, most), grain);
    return core_divide_up(count, tasks->share);
}

void gpu_axes_append(gpu_axes *list, const plan_space *space, const int64_t *const *strides) {
    if (space->ndim == 0) list->axes[list->rank++] = (gpu_axis){.extent = 1};
    for (int from = space->ndim - 1; from >= 0; from--) {
        gpu_axis *axis = &list->axes[list->rank++];
        *axis = (gpu_axis){.extent = space->shape[from]};
        for (int i = 0; i < GPU_OPERANDS; i++) axis->strides[i] = strides[i] ? strides[i][from] : 0;
    }
}

int64_t gpu_axes_size(const gpu_axes *list, int first, int count) {
    int64_t size = 1;
    for (int i = first; i < first + count; i++) size *= list->axes[i].extent;
    return size;
}

int64_t gpu_axes_reach(const gpu_axes *list) {
    int64_t reach = gpu_axes_size(list, 0, list->rank);
    if (reach > INT32_MAX) return INT64_MAX;
    for (int operand = 0; operand < GPU_OPERANDS; operand++) {
        int64_t sum = 0;
        for (int i = 0; i < list->rank; i++) {
            const int64_t stride = list->axes[i].strides[operand];
            if (stride > INT32_MAX || stride < -INT32_MAX) return INT64_MAX;
            sum += (list->axes[i].extent - 1) * core_abs(stride);
        }
        reach = core_max(reach, sum);
    }
    return reach;
}

gpu_line gpu_axes_cut(gpu_axes *list, int axis, int64_t run) {
    gpu_axis *cut = &list->axes[axis];
    gpu_line line = {.length = cut->extent};
    memcpy(line.steps, cut->strides, sizeof line.steps);
    if (run == 1) return line;
    cut->extent = core_divide_up(cut->extent, run);
    for (int i = 0; i < GPU_OPERANDS; i++)
        cut->strides[i] = (int64_t)((uint64_t)line.steps[i] * run);
    return line;
}

uint32_t gpu_axes_access(const gpu_axes *list, int axis, int operand, const plan_view *view,
                         int pack, const gpu_limits *limits) {
    const int64_t step = list->axes[axis].strides[operand], size = core_item_size(view->dtype);
    if (step != 1) return step == 0 ? GPU_REPEATED : GPU_STRIDED;
    if (limits->cpu_like || pack * size > GPU_PACK_BYTES) return GPU_ADJACENT;
    uint64_t spread = (uintptr_t)view->data;
    for (int i = 0; i < list->rank; i++) {
        if (i != axis) spread |= (uint64_t)list->axes[i].strides[operand] * size;
    }
    return spread & (pack * size - 1) ? GPU_ADJACENT : GPU_PACKED;
}

/* Granlund and Montgomery's multiplier for division by a constant. */
static void invert_extent(gpu_axis *axis) {
    if (axis->extent > INT32_MAX) return;
    const uint64_t extent = axis->extent;
    axis->shift = gpu_shift_above(axis->extent);
    axis->multiplier = (uint32_t)((((UINT64_C(1) << axis->shift) - extent) << 32) / extent + 1);
}

static void copy_chunk(void *context, char *chunk, size_t offset, size_t bytes) {
    memcpy(chunk, (const char *)context + offset, bytes);
}

tn_status gpu_launch_over(tn_device *device, const gpu_kernel *kernel, int64_t groups, int count,
                          const char *const *pointers, gpu_axes *list, gpu_space *space,
                          gpu_argument job) {
    for (int i = 0; i < list->rank - 1; i++) invert_extent(&list->axes[i]);
    memcpy(space->near, list->axes, core_min(list->rank, GPU_NEAR_AXES) * sizeof(gpu_axis));
    core_memory far = {0};
    tn_status status = TN_OK;
    if (list->rank > GPU_NEAR_AXES) {
        const size_t bytes = list->rank * sizeof(gpu_axis);
        status = gpu_allocate(device, bytes, &far);
        if (status) return status;
        status = gpu_upload(device, far.address, bytes, copy_chunk, list->axes);
    }
    gpu_argument arguments[MOST_POINTERS + 2];
    for (int i = 0; i < count; i++) arguments[i] = gpu_pointer(pointers[i]);
    arguments[count] = gpu_pointer(far.address);
    arguments[count + 1] = job;
    if (!status) status = gpu_launch(device, kernel, groups, count + 2, arguments);
    if (far.address) gpu_free(device, &far);
    return status;
}

void gpu_print_dtypes(gpu_text *text, uint32_t dtypes) {
    unsigned long long formats = 0;
    for (tn_dtype dtype = TN_BOOL; dtype < CORE_DTYPE_COUNT; dtype++) {
        formats |= (unsigned long long)gpu_format(dtype) << 4 * dtype;
        if (dtypes >> dtype & 1) gpu_print(text, "#define SCALAR_WITH_%s\n", scalar_suffix(dtype));
    }
    gpu_print(text, "#define FORMATS ((uint64_t)%#llx)\n#define EACH_DTYPE(X, extra)", formats);
    for (tn_dtype dtype = TN_BOOL; dtype < CORE_DTYPE_COUNT; dtype++) {
        if (dtypes >> dtype & 1) gpu_print(text, " X(%d, %s, extra)", dtype, scalar_suffix(dtype));
    }
    gpu_print(text, "\n");
}

uint32_t gpu_all_dtypes(bool has_float64) {
    const uint32_t all = (1U << CORE_DTYPE_COUNT) - 1;
    return has_float64 ? all : all & ~(1U << TN_FLOAT64 | 1U << TN_COMPLEX128);
}

uint32_t gpu_dtypes_in(uint32_t nibbles) {
    uint32_t dtypes = 0;
    for (; nibbles; nibbles >>= 4) dtypes |= 1U << (nibbles & 15);
    return dtypes;
}
