/* Launches a lane for each of the smallest matrices (kernels/linalg/threads.cl), on the routines
 * and the workspace that the CPU has too. */
#include "gpu/plans/linalg.h"
#include "plan/workspace.h"

#include <inttypes.h>
#include <string.h>

/* The greatest extent of a matrix or a right side, by whether the routine iterates and whether it
 * is complex. Unrolled, a routine grows with the cube. Up to these it has no spills for sm_90, and
 * NVRTC takes under a second. */
static const int most_extents[2][2] = {{6, 4}, {4, 3}};

enum {
    /* Of a general kernel's workspace, which is enough for those extents. */
    MOST_NUMBERS = 96,
    /* Groups that are small still fill a multiprocessor whose lanes have many registers. */
    LANES = 64
};

static const struct {
    const char *file, *function;
} routines[] = {
    [PLAN_SOLVE] = {"lu", "solve"},
    [PLAN_INVERSE] = {"lu", "inverse"},
    [PLAN_DET] = {"det", "det"},
    [PLAN_SLOGDET] = {"det", "slogdet"},
    [PLAN_CHOLESKY] = {"cholesky", "cholesky"},
    [PLAN_TRIANGULAR] = {"triangular", "triangular"},
    [PLAN_QR] = {"qr", "qr"},
    [PLAN_EIGH] = {"eigh", "eigh"},
    [PLAN_SVD] = {"svd", "svd"},
};

/* A general kernel has only the first three members. */
typedef union {
    struct {
        uint64_t routine : 4, dtype : 4, index64 : 1, specialised : 1;
        uint64_t m : 4, n : 4, k : 4, upper : 1, unit : 1, full : 1;
        uint64_t outputs : PLAN_LINALG_OUTPUTS; /* a bit for each that is present */
        uint64_t packings : 2 * GPU_PLACES;
    };
    uint64_t bits;
} kernel_key;

static bool has_k(const plan_linalg *plan) {
    return plan->routine == PLAN_SOLVE || plan->routine == PLAN_TRIANGULAR ||
           plan->routine == PLAN_QR;
}

static bool iterates(const plan_linalg *plan) {
    return plan->routine == PLAN_EIGH || plan->routine == PLAN_SVD;
}

bool gpu_linalg_suits_threads(const plan_linalg *plan) {
    if (plan->routine >= CORE_COUNT(routines) || plan->factored) return false;
    const int64_t extent = core_max(core_max(plan->m, plan->n), has_k(plan) ? plan->k : 0);
    if (extent > most_extents[iterates(plan)][core_is_complex(plan->dtype)]) return false;
    plan_workspace workspace;
    plan_lay_out(&workspace, plan, 1);
    return workspace.size <= MOST_NUMBERS;
}

static void add_place(gpu_linalg_launch *launch, const plan_linalg *plan, const plan_place *x) {
    _Static_assert((int)PLAN_REALS == GPU_REALS && (int)PLAN_PIVOTS == GPU_PIVOTS, "same contents");
    const bool in_rows = x->row_step != 1;
    const gpu_place place = {.offset = x->offset,
                             .pitch = in_rows ? x->row_step : x->column_step,
                             .rows = (int32_t)(in_rows ? x->rows : x->columns),
                             .columns = (int32_t)(in_rows ? x->columns : x->rows),
                             .content = (uint8_t)x->content};
    gpu_linalg_place(launch, plan, x->operand, place, in_rows ? x->row_stride : x->column_stride,
                     in_rows ? x->column_stride : x->row_stride);
}

static void describe(gpu_linalg_launch *launch, const plan_linalg *plan) {
    plan_workspace workspace;
    plan_lay_out(&workspace, plan, 1);
    gpu_linalg_begin(launch, plan);
    gpu_linalg_set_layout(launch, &workspace.layout, workspace.size);
    for (int i = 0; i < workspace.input_count; i++) add_place(launch, plan, &workspace.inputs[i]);
    for (int i = 0; i < workspace.output_count; i++) add_place(launch, plan, &workspace.outputs[i]);
}

/* Prints the layout and the places of any plan that has this key. */
static void print_constants(gpu_text *text, kernel_key key) {
    static char present;
    plan_linalg plan = {.routine = key.routine,
                        .dtype = key.dtype,
                        .m = key.m,
                        .n = key.n,
                        .k = key.k,
                        .upper = key.upper,
                        .unit = key.unit,
                        .full = key.full};
    plan.a.data = plan.b.data = &present;
    for (int i = 0; i < PLAN_LINALG_OUTPUTS; i++)
        plan.out[i].data = key.outputs >> i & 1 ? &present : NULL;
    gpu_linalg_launch launch;
    describe(&launch, &plan);
    gpu_print(text, "#define WORKSPACE_SIZE %" PRId64 "\n#define LAYOUT {", launch.job.size);
    for (int i = 0; i < GPU_LAYOUT_WORDS; i++)
        gpu_print(text, "%" PRId64 ", ", launch.job.layout[i]);
    gpu_print(text, "}\n#define PLACES {");
    for (int slot = 0; slot < GPU_PLACES; slot++) {
        const gpu_place *x = &launch.job.places[slot];
        gpu_print(text, "{%" PRId64 ", %" PRId64 ", %d, %d, %d, %d, %d}, ", x->offset, x->pitch,
                  x->rows, x->columns, x->use, x->content, (int)(key.packings >> 2 * slot & 3));
    }
    gpu_print(text, "}\n");
}

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const kernel_key key = {.bits = bits};
    gpu_linalg_print_types(text, key.dtype, key.index64);
    gpu_print(text, "#define SPECIALISED %d\n#define LINALG_INDEXED %d\n#define LINALG_SPACE\n",
              (int)key.specialised, !key.specialised);
    gpu_print(text, "#define LINALG_UNROLL _Pragma(\"unroll%s\")\n", key.specialised ? "" : " 1");
    if (key.specialised)
        print_constants(text, key);
    else
        gpu_print(text, "#define WORKSPACE_SIZE %d\n", MOST_NUMBERS);
    gpu_print(text, "#include \"gpu/kernels/linalg/operands.h\"\n");
    gpu_print(text, "#include \"scalar/linalg/%s.inc\"\n#define ROUTINE linalg_%s\n",
              routines[key.routine].file, routines[key.routine].function);
}

static const gpu_source source = {"gpu/kernels/linalg/threads.cl", "linalg_threads", specialize};

static uint32_t packing_of(const gpu_linalg_launch *launch, int slot, int64_t bytes) {
    const gpu_place *x = &launch->job.places[slot];
    uint64_t spread = (uintptr_t)launch->pointers[slot] | (uint64_t)(bytes * x->rows * x->columns);
    for (int i = 0; i < launch->axes.rank; i++) spread |= launch->axes.axes[i].strides[slot];
    if (x->use == GPU_ABSENT || x->content != GPU_NUMBERS || spread % GPU_PACK_BYTES)
        return GPU_UNPACKED;
    /* Along an extent of 1 the stride is 0. */
    const int64_t down = launch->job.row_strides[slot], along = launch->job.column_strides[slot];
    if ((x->columns == 1 || along == bytes) && (x->rows == 1 || down == bytes * x->columns))
        return GPU_PACKED_ROWS;
    return down == bytes && along == bytes * x->rows ? GPU_PACKED_COLUMNS : GPU_UNPACKED;
}

static kernel_key key_for(const gpu_linalg_launch *launch, const plan_linalg *plan,
                          const gpu_limits *limits) {
    kernel_key key = {.bits = 0};
    key.routine = plan->routine;
    key.dtype = plan->dtype;
    key.index64 = gpu_needs_index64(limits, gpu_axes_reach(&launch->axes));
    if (!gpu_is_large(limits, plan->batch.size * plan->m * plan->n)) return key;
    key.specialised = true;
    key.m = plan->m, key.n = plan->n, key.k = has_k(plan) ? plan->k : 0;
    key.upper = plan->upper, key.unit = plan->unit, key.full = plan->full;
    for (int i = 0; i < PLAN_LINALG_OUTPUTS; i++) key.outputs |= (plan->out[i].data != NULL) << i;
    for (int slot = 0; slot < GPU_PLACES; slot++)
        key.packings |= packing_of(launch, slot, core_item_size(plan->dtype)) << 2 * slot;
    return key;
}

tn_status gpu_linalg_by_threads(tn_device *device, const plan_linalg *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    gpu_linalg_launch launch;
    describe(&launch, plan);
    const int lanes = (int)core_min(limits->group_size, LANES);
    const gpu_kernel *kernel =
        gpu_kernel_get(device, &source, key_for(&launch, plan, limits).bits, lanes);
    if (!kernel) return core_failed();
    const int64_t groups = gpu_share_tasks(&launch.job.tasks, limits, plan->batch.size, lanes);
    return gpu_launch_over(device, kernel, groups, GPU_OPERANDS, launch.pointers, &launch.axes,
                           &launch.job.space, gpu_value(&launch.job, sizeof launch.job));
}
