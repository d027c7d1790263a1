/* Picks one of Tenon's own kernels for a matrix product, and launches it. They take whatever gemm.c
 * does not give to a library: gemm_tiles.cl (tiles in local memory), gemm_dots.cl (thin and tiny
 * matrices) and, on OpenCL CPUs, gemm_panels.cl (packed copies and vector registers).
 *
 * Where the result is too small to occupy the device, a long depth is cut into segments, whose sums
 * a second kernel adds in order. The cuts depend on the shapes and the device only, so a result has
 * the same bits every time. */
#include "core/dtype.h"
#include "gpu/kernels/gemm/gemm_job.h"
#include "gpu/plans/gemm.h"
#include "gpu/runtime/launch.h"
#include "gpu/runtime/memory.h"
#include "plan/simplify.h"

#include <string.h>

enum {
    /* With no more rows or columns than this, a tile would be mostly padding. */
    THIN = 4,
    /* Likewise for a matrix of no more elements than this. */
    TINY = 64,
    /* From this depth on, a warp shares a dot product; from the next, a whole group may. */
    WARP = 32,
    WARP_DEPTH = 64,
    GROUP_DEPTH = 4096,
    /* The panels of as many matrices of a batch are made at once as fit in a shared CPU cache. */
    PANEL_BYTES = 8 << 20,
    /* Segments give each multiprocessor this many groups. They are a multiple of SEGMENT_STEP deep,
     * which keeps their loads aligned, and no shallower than pays for the second launch. */
    GROUPS_PER_UNIT = 4,
    SEGMENT_STEP = 256,
    SHALLOWEST_SEGMENT = 1024,
    SUMS_GROUP_SIZE = 64
};

typedef struct {
    const gpu_kernel *kernel;
    int64_t tasks, tasks_in_group; /* of one matrix; that one group does at a time */
    int64_t panel_bytes;           /* for each step of the depth; 0 for kernels without panels */
} method;

/* Integers of either sign wrap alike, and so share their kernels. */
static tn_dtype kernel_dtype(tn_dtype dtype) {
    switch (dtype) {
    case TN_INT8: return TN_UINT8;
    case TN_INT16: return TN_UINT16;
    case TN_INT32: return TN_UINT32;
    case TN_INT64: return TN_UINT64;
    default: return dtype;
    }
}

static int64_t part_bytes(tn_dtype dtype) {
    return core_max(core_item_size(core_real_dtype(dtype)), 4);
}

static int64_t parts_of(tn_dtype dtype) { return core_is_complex(dtype) ? 2 : 1; }

void gpu_gemm_specialize(gpu_text *text, uint64_t key, const gpu_limits *limits) {
    (void)limits;
    const tn_dtype dtype = (tn_dtype)(key & 0xff);
    const char *suffix = scalar_suffix(dtype);
    const bool has_long_parts = part_bytes(dtype) == 8;
    gpu_print(text, "#define SHAPE %d\n#define PART_BYTES %d\n", (int)(key >> 8),
              has_long_parts ? 8 : 4);
    gpu_print(text, "#define SCALAR_WITH_%s\n#define STORED scalar_%s\n", suffix, suffix);
    gpu_print(text, "#include \"scalar/%s.h\"\n", core_is_half(dtype) ? "scalar" : "types");
    if (core_is_floating(dtype)) {
        gpu_print(text, "#define PART %s\n#define PART_FROM_BITS %s_FROM_BITS\n",
                  has_long_parts ? "double" : "float", has_long_parts ? "DOUBLE" : "FLOAT");
        if (core_is_half(dtype))
            gpu_print(text, "#define GEMM_HALF %s\n", suffix);
        else
            gpu_print(text, "#define GEMM_%s\n", core_is_complex(dtype) ? "COMPLEX" : "REAL");
        return;
    }
    /* OpenCL names its vectors after `uint` and `ulong`. */
    gpu_print(text, "#ifdef GPU_CUDA\n#define PART %s\n#else\n#define PART %s\n#endif\n",
              has_long_parts ? "uint64_t" : "uint32_t", has_long_parts ? "ulong" : "uint");
    gpu_print(text, "#define PART_FROM_BITS(bits) ((PART)(bits))\n");
    if (dtype == TN_BOOL) gpu_print(text, "#define GEMM_BOOL\n");
}

static const gpu_source dots_source = {"gpu/kernels/gemm/gemm_dots.cl", "gemm_dots",
                                       gpu_gemm_specialize};
static const gpu_source tiles_source = {"gpu/kernels/gemm/gemm_tiles.cl", "gemm_tiles",
                                        gpu_gemm_specialize};
static const gpu_source sums_source = {"gpu/kernels/gemm/gemm_sums.cl", "gemm_sums",
                                       gpu_gemm_specialize};
static const gpu_source panels_source = {"gpu/kernels/gemm/gemm_panels.cl", "gemm_panels",
                                         gpu_gemm_specialize};

const gpu_kernel *gpu_gemm_kernel(tn_device *device, const gpu_source *source, tn_dtype dtype,
                                  int64_t shape, int64_t group_size) {
    const uint64_t key = (uint64_t)shape << 8 | (uint64_t)kernel_dtype(dtype);
    return gpu_kernel_get(device, source, key, (int)group_size);
}

/* Whether neighbouring work-items read neighbouring elements if they share a dot product. */
static bool runs_along_depth(const plan_gemm *plan) {
    return core_abs(plan->m >= plan->n ? plan->a.column_stride : plan->b.row_stride) <= 1;
}

/* The size of batch for which the order of summation is chosen. */
static int64_t matrices_of(const plan_gemm *plan) {
    return plan->as_if_alone ? 1 : plan->batch.size;
}

static method by_dots(tn_device *device, const plan_gemm *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int64_t group_size = core_min(limits->group_size, limits->cpu_like ? 16 : 256);
    const int64_t elements = matrices_of(plan) * plan->m * plan->n;
    const bool few = elements < limits->compute_units * group_size;
    int64_t lanes = 1;
    if (!limits->cpu_like && plan->k >= WARP_DEPTH && (few || runs_along_depth(plan)))
        lanes = few && plan->k >= GROUP_DEPTH ? group_size : core_min(WARP, group_size);
    return (method){.kernel = gpu_gemm_kernel(device, &dots_source, plan->dtype, lanes, group_size),
                    .tasks = plan->m * plan->n,
                    .tasks_in_group = group_size / lanes};
}

/* The largest tile that is not half padding and leaves no multiprocessor idle. */
static method by_tiles(tn_device *device, const plan_gemm *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int64_t side = limits->group_size >= 256 ? 16 : 8;
    int64_t shape = part_bytes(plan->dtype) * parts_of(plan->dtype) == 4 ? 8 : 4, tiles = 0;
    /* The tile changes the order of summation only through the segments. */
    const int64_t matrices =
        plan->k < 2 * SHALLOWEST_SEGMENT ? plan->batch.size : matrices_of(plan);
    for (;; shape /= 2) {
        tiles = core_divide_up(plan->m, side * shape) * core_divide_up(plan->n, side * shape);
        const bool filled = 2 * core_min(plan->m, plan->n) > side * shape;
        if (shape == 2 || (filled && tiles * matrices >= limits->compute_units)) break;
    }
    return (method){.kernel =
                        gpu_gemm_kernel(device, &tiles_source, plan->dtype, shape, side * side),
                    .tasks = tiles,
                    .tasks_in_group = 1};
}

static method by_panels(tn_device *device, const plan_gemm *plan) {
    const int64_t parts = parts_of(plan->dtype), bytes = part_bytes(plan->dtype);
    const int64_t lanes = core_min(core_max(gpu_limits_of(device)->vector_bytes, 16), 64) / bytes;
    const int64_t a_lines = GEMM_SUM_ROWS / parts, b_lines = GEMM_VECTORS * lanes / parts;
    const int64_t lines = core_round_up(plan->m, a_lines) + core_round_up(plan->n, b_lines);
    return (method){.kernel = gpu_gemm_kernel(device, &panels_source, plan->dtype, lanes, 1),
                    .tasks = core_divide_up(plan->m, GEMM_PANELS_DOWN * a_lines) *
                             core_divide_up(plan->n, GEMM_PANELS_ACROSS * b_lines),
                    .tasks_in_group = 1,
                    .panel_bytes = lines * parts * bytes};
}

static method choose(tn_device *device, const plan_gemm *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int64_t narrow = core_min(plan->m, plan->n);
    if (plan->m * plan->n <= TINY) return by_dots(device, plan);
    if (limits->cpu_like && device->family == CORE_OPENCL)
        return narrow == 1 && runs_along_depth(plan) ? by_dots(device, plan)
                                                     : by_panels(device, plan);
    return narrow <= THIN || limits->group_size < 64 ? by_dots(device, plan)
                                                     : by_tiles(device, plan);
}

static int64_t segment_depth_for(const plan_gemm *plan, const method *how,
                                 const gpu_limits *limits) {
    const int64_t groups = core_divide_up(matrices_of(plan) * how->tasks, how->tasks_in_group);
    if (2 * groups > GROUPS_PER_UNIT * limits->compute_units || plan->k < 2 * SHALLOWEST_SEGMENT)
        return plan->k;
    const int64_t segments = GROUPS_PER_UNIT * limits->compute_units * how->tasks_in_group /
                             (matrices_of(plan) * how->tasks);
    return core_round_up(core_max(core_divide_up(plan->k, segments), SHALLOWEST_SEGMENT),
                         SEGMENT_STEP);
}

static gemm_strides strides_of(const plan_matrix *x, int ndim, int axes) {
    if (!x->data) return (gemm_strides){0};
    gemm_strides strides = {.row = x->row_stride, .column = x->column_stride};
    for (int axis = 0; axis < axes; axis++) strides.batch[axis] = x->strides[ndim - 1 - axis];
    return strides;
}

static void split_factor(uint64_t *bits, const scalar_value *factor, tn_dtype dtype) {
    const size_t bytes = (size_t)core_item_size(core_real_dtype(core_compute_dtype(dtype)));
    for (int64_t i = 0; i < parts_of(dtype); i++)
        memcpy(&bits[i], factor->bytes + i * bytes, bytes);
}

static gemm_job job_for(const plan_gemm *plan) {
    const int ndim = plan->batch.ndim, axes = (int)core_min(ndim, GEMM_AXES);
    gemm_job job = {.a = strides_of(&plan->a, ndim, axes),
                    .b = strides_of(&plan->b, ndim, axes),
                    .c = strides_of(&plan->c, ndim, axes),
                    .out = strides_of(&plan->out, ndim, axes),
                    .m = plan->m,
                    .n = plan->n,
                    .k = plan->k,
                    .segments = 1,
                    .segment_depth = plan->k,
                    .count = 1,
                    .axes = axes,
                    .has_c = plan->c.data != NULL,
                    .conjugate_a = plan->a.conjugate,
                    .conjugate_b = plan->b.conjugate};
    for (int axis = 0; axis < axes; axis++) {
        job.shape[axis] = plan->batch.shape[ndim - 1 - axis];
        job.count *= job.shape[axis];
    }
    split_factor(job.alpha, &plan->alpha, plan->dtype);
    split_factor(job.beta, &plan->beta, plan->dtype);
    return job;
}

static gpu_argument matrix_at(const plan_gemm *plan, const plan_matrix *x, int64_t position) {
    if (!x->data) return gpu_pointer(NULL);
    const int64_t offset = plan_offset(&plan->batch, x->strides, position);
    return gpu_pointer(x->data + offset * core_item_size(plan->dtype));
}

/* A product that is ready to be launched. */
typedef struct {
    const plan_gemm *plan;
    method how;
    gemm_job whole, cut;           /* without segments and with them */
    int64_t at_once;               /* how many of cut's matrices one launch takes */
    const gpu_kernel *sums_kernel; /* NULL for one segment */
    core_memory panels, sums;
} product;

/* `origin` is the position in the batch from which a job's own axes count. */
static tn_status multiply(tn_device *device, const product *work, int64_t origin) {
    const plan_gemm *plan = work->plan;
    const char *panels = work->panels.address;
    gemm_job job = work->cut;
    const gpu_argument arguments[] = {work->sums_kernel ? gpu_pointer(work->sums.address)
                                                        : matrix_at(plan, &plan->out, origin),
                                      matrix_at(plan, &plan->a, origin),
                                      matrix_at(plan, &plan->b, origin),
                                      matrix_at(plan, &plan->c, origin),
                                      gpu_value(&job, sizeof job),
                                      gpu_pointer(panels)};
    tn_status status = TN_OK;
    for (; job.first < work->cut.count && status == TN_OK; job.first += job.count) {
        job.count = core_min(work->at_once, work->cut.count - job.first);
        for (job.packing = panels != NULL; job.packing >= 0 && status == TN_OK; job.packing--) {
            const int64_t tasks =
                job.packing ? core_divide_up(job.segment_depth, GEMM_PACK_DEPTH) : work->how.tasks;
            const int64_t groups = core_divide_up(job.count * tasks, work->how.tasks_in_group);
            status = gpu_launch(device, work->how.kernel, core_min(groups, GPU_MAX_GROUPS),
                                CORE_COUNT(arguments) - (panels == NULL), arguments);
        }
    }
    return status;
}

static int sums_group_size(const tn_device *device) {
    return (int)core_min(gpu_limits_of(device)->group_size, SUMS_GROUP_SIZE);
}

static tn_status add_segments(tn_device *device, const product *work, int64_t origin) {
    const plan_gemm *plan = work->plan;
    const gpu_argument arguments[] = {matrix_at(plan, &plan->out, origin),
                                      gpu_pointer(NULL),
                                      gpu_pointer(NULL),
                                      matrix_at(plan, &plan->c, origin),
                                      gpu_value(&work->whole, sizeof work->whole),
                                      gpu_pointer(work->sums.address),
                                      gpu_value(&work->cut.segments, sizeof work->cut.segments)};
    const int64_t groups =
        core_divide_up(work->whole.count * plan->m * plan->n, sums_group_size(device));
    return gpu_launch(device, work->sums_kernel, groups, CORE_COUNT(arguments), arguments);
}

static tn_status prepare(tn_device *device, product *work) {
    const plan_gemm *plan = work->plan;
    gemm_job *cut = &work->cut;
    *cut = work->whole = job_for(plan);
    cut->segment_depth = segment_depth_for(plan, &work->how, gpu_limits_of(device));
    cut->segments = core_divide_up(plan->k, cut->segment_depth);
    work->at_once = cut->count *= cut->segments;
    if (cut->segments > 1) {
        work->sums_kernel =
            gpu_gemm_kernel(device, &sums_source, plan->dtype, 1, sums_group_size(device));
        const int64_t value_bytes = part_bytes(plan->dtype) * parts_of(plan->dtype);
        if (!work->sums_kernel ||
            gpu_allocate(device, (size_t)(cut->count * plan->m * plan->n * value_bytes),
                         &work->sums))
            return core_failed();
    }
    if (work->how.panel_bytes == 0) return TN_OK;
    /* Broadcast operands can be longer than any memory; asking for too much is then the error. */
    int64_t bytes = 0;
    if (__builtin_mul_overflow(work->how.panel_bytes, cut->segment_depth, &bytes))
        bytes = INT64_MAX;
    /* The segments of one product take no more room than its whole depth would. */
    work->at_once = core_min(cut->count, core_max(PANEL_BYTES / bytes, cut->segments));
    if (__builtin_mul_overflow(work->at_once, bytes, &bytes)) bytes = INT64_MAX;
    return gpu_allocate(device, (size_t)bytes, &work->panels);
}

tn_status gpu_gemm_builtin(tn_device *device, const plan_gemm *plan) {
    product work = {.plan = plan, .how = choose(device, plan)};
    if (!work.how.kernel) return core_failed();
    tn_status status = prepare(device, &work);
    for (int64_t done = 0; done < plan->batch.size && status == TN_OK; done += work.whole.count) {
        status = multiply(device, &work, done);
        if (status == TN_OK && work.sums_kernel) status = add_segments(device, &work, done);
    }
    gpu_free(device, &work.panels);
    gpu_free(device, &work.sums);
    return status;
}
