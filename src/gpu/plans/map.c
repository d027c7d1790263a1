/* Launching a map: in runs along the innermost axis, or in tiles where layouts disagree.
 *
 * On a GPU a run is one pack: as many elements as make 16 bytes, of which a lane has several in
 * flight. A tile is a square that passes through local memory, for inputs that run along another
 * axis than the output. */
#include "gpu/plans/plans.h"
#include "gpu/plans/shape.h"

#include <string.h>

enum {
    /* The elements of a CPU's task: enough to hide the cost of locating it. */
    CPU_RUN = 2048,
    /* The fewest elements for which a CPU starts another group. */
    CPU_GRAIN = 16384,
    /* A multiprocessor needs about 32 bytes in flight for each lane to saturate memory. */
    BYTES_IN_FLIGHT = 32,
    MOST_BATCH = 4,
    /* Local memory for tiles: six groups fit into 100 KiB. */
    TILE_BYTES = 17 * 1024,
    LARGEST_TILE_SHIFT = 6,
    SMALLEST_TILE_SHIFT = 4,
    /* Along a shorter axis, the cache does what a tile would. */
    SHORTEST_TILED = 8,
    MOST_UNROLLED_RANK = 3
};

typedef union {
    uint64_t bits;
    struct {
        uint64_t family : 2, op : 7; /* op is 0 in a family */
        uint64_t dtype : 4, index64 : 1, has_float64 : 1;
        /* The rest is 0 for a general kernel. */
        uint64_t dtypes : 20, accesses : 20;
        uint64_t rank : 2;  /* 0 if the job says */
        uint64_t shift : 3; /* of a pack's elements, or of a tile's side */
    };
} map_key;

static int nibble(uint32_t word, int index) { return (int)(word >> 4 * index & 15); }

static int64_t widest_item(uint32_t dtypes, uint32_t accesses, bool only_tiled) {
    int64_t widest = 1;
    for (int i = 0; i < GPU_OPERANDS && nibble(dtypes, i); i++) {
        const int access = nibble(accesses, i);
        if (only_tiled ? access == GPU_TILED : access < GPU_CONSTANT)
            widest = core_max(widest, core_item_size(nibble(dtypes, i)));
    }
    return widest;
}

static int count_tiled(uint32_t accesses) {
    int count = 0;
    for (int i = 1; i < GPU_OPERANDS; i++) count += nibble(accesses, i) == GPU_TILED;
    return count;
}

static int tile_words(map_key key) {
    return (int)core_divide_up(widest_item(key.dtypes, key.accesses, true), 4);
}

static int batch_of(map_key key, const gpu_limits *limits) {
    if (!key.dtypes || limits->cpu_like) return 0;
    const int64_t bytes = widest_item(key.dtypes, key.accesses, false) << key.shift;
    return (int)core_min(BYTES_IN_FLIGHT / bytes, MOST_BATCH);
}

/* The operations that share a general kernel, so that a program which uses many waits for few
 * compiles. No family may take NVRTC a second, so the library functions of real dtypes make two,
 * and those of complex dtypes are alone. */
typedef enum { ALONE, ARITHMETIC, FUNCTIONS, TRIGONOMETRY } family;

static bool is_trigonometric(scalar_op op) {
    return op == SCALAR_OP_SIN || op == SCALAR_OP_COS || op == SCALAR_OP_TAN ||
           op == SCALAR_OP_ASIN || op == SCALAR_OP_ACOS || op == SCALAR_OP_ATAN ||
           op == SCALAR_OP_ATAN2 || op == SCALAR_OP_ASINH || op == SCALAR_OP_ACOSH ||
           op == SCALAR_OP_ATANH;
}

static family family_of(scalar_op op, tn_dtype dtype) {
    const scalar_row *row = &scalar_table[op];
    if (!core_is(dtype, row->kinds) || core_is_half(dtype) || row->form >= SCALAR_SELECT)
        return ALONE;
    const bool is_function = row->lift == SCALAR_WIDEN && row->form != SCALAR_TEST;
    if (!is_function || !core_is_floating(dtype)) return ARITHMETIC;
    if (core_is_complex(dtype)) return ALONE;
    return is_trigonometric(op) ? TRIGONOMETRY : FUNCTIONS;
}

static void print_call(gpu_text *text, scalar_op op, tn_dtype dtype) {
    gpu_print(text, "scalar_%s_%s(%.*s)", scalar_table[op].name, scalar_suffix(dtype),
              3 * scalar_input_count(op) - 2, "a, b, c, d");
}

/* Prints a choice among a family, whose results all become the dtype, and returns its inputs. */
static int print_family(gpu_text *text, map_key key) {
    const char *suffix = scalar_suffix(key.dtype);
    int inputs = 1;
    for (scalar_op op = 0; op < SCALAR_OP_COUNT; op++) {
        if (family_of(op, key.dtype) != key.family) continue;
        gpu_print(text, "job->op == %d ? SCALAR_CAST(%s, %s, ", op, suffix,
                  scalar_suffix(scalar_result_dtype(op, key.dtype)));
        print_call(text, op, key.dtype);
        gpu_print(text, ") : ");
        inputs = (int)core_max(inputs, scalar_input_count(op));
    }
    gpu_print(text, "a");
    return inputs;
}

static void specialize_body(gpu_text *text, map_key key) {
    const scalar_op op = key.family ? SCALAR_OP_COPY : key.op;
    const tn_dtype result = scalar_result_dtype(op, key.dtype);
    int inputs = scalar_input_count(op);
    gpu_print(text, "#define BODY ");
    if (key.family)
        inputs = print_family(text, key);
    else
        print_call(text, op, key.dtype);
    gpu_print(text, "\n#define INDEX64 %d\n#define INPUTS %d\n#define RESULT %s\n", key.index64,
              inputs, scalar_suffix(result));
    uint32_t dtypes = key.dtypes ? gpu_dtypes_in(key.dtypes) : gpu_all_dtypes(key.has_float64);
    for (int i = 0; i < inputs; i++) {
        const tn_dtype dtype = scalar_input_dtype(op, key.dtype, i);
        gpu_print(text, "#define INPUT_%c %s\n", 'A' + i, scalar_suffix(dtype));
        dtypes |= 1U << dtype;
    }
    gpu_print_dtypes(text, dtypes | 1U << result | 1U << key.dtype);
    if (key.dtypes)
        gpu_print(text, "#define DTYPES %#x\n#define ACCESSES %#x\n", key.dtypes, key.accesses);
    else
        gpu_print(text, "#define DTYPES job->dtypes\n#define ACCESSES job->accesses\n");
    if (key.rank)
        gpu_print(text, "#define RANK %d\n", key.rank);
    else
        gpu_print(text, "#define RANK job->rank\n");
}

static void specialize_runs(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    const map_key key = {bits};
    specialize_body(text, key);
    gpu_print(text, "#define PACK %d\n#define BATCH %d\n", 1 << key.shift, batch_of(key, limits));
}

static void specialize_tiles(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    const map_key key = {bits};
    specialize_body(text, key);
    gpu_print(text, "#define TILE %d\n#define TILED %d\n#define WORDS %d\n#define BATCH %d\n",
              1 << key.shift, count_tiled(key.accesses), tile_words(key),
              limits->cpu_like ? 1 : MOST_BATCH);
}

static const gpu_source runs = {"gpu/kernels/map/map.cl", "map", specialize_runs};
static const gpu_source tiles = {"gpu/kernels/map/map_tiles.cl", "map_tiles", specialize_tiles};

typedef struct {
    const gpu_limits *limits;
    const plan_view *views[GPU_OPERANDS]; /* NULL where there is no memory */
    map_key key;
    gpu_axes list;
    gpu_map_job job;
} map_launch;

static void describe(map_launch *launch, const plan_map *plan) {
    /* All copies of one element size are one kernel. */
    const bool moves = plan->op == SCALAR_OP_COPY && plan->out.dtype == plan->dtype &&
                       plan->inputs[0].view.dtype == plan->dtype &&
                       plan->inputs[0].source != PLAN_INDEX;
    const tn_dtype dtype = moves ? gpu_storage_dtype(plan->dtype) : plan->dtype;
    const int64_t *strides[GPU_OPERANDS] = {plan->out.strides};
    gpu_map_job *job = &launch->job;
    launch->key.op = job->op = plan->op;
    launch->key.dtype = dtype;
    launch->views[0] = &plan->out;
    job->dtypes = moves ? dtype : plan->out.dtype;
    for (int i = 0; i < plan->input_count; i++) {
        const plan_input *input = &plan->inputs[i];
        uint32_t given = moves ? dtype : input->view.dtype, access = GPU_STRIDED;
        if (input->source == PLAN_MEMORY) {
            launch->views[i + 1] = &input->view;
        } else {
            const bool counted = input->source == PLAN_INDEX;
            given = counted ? TN_INT64 : scalar_input_dtype(plan->op, dtype, i);
            access = counted ? GPU_COUNTED : GPU_CONSTANT;
            memcpy(&job->values[i], &input->value, core_item_size((tn_dtype)given));
        }
        if (access != GPU_CONSTANT) strides[i + 1] = input->view.strides;
        job->dtypes |= given << 4 * (i + 1);
        job->accesses |= access << 4 * (i + 1);
    }
    gpu_axes_append(&launch->list, &plan->space, strides);
    job->rank = launch->list.rank;
}

static uint32_t accesses_for(const map_launch *launch, int pack) {
    uint32_t accesses = launch->job.accesses;
    for (int i = 0; i < GPU_OPERANDS; i++) {
        if (!launch->views[i] || nibble(accesses, i) != GPU_STRIDED) continue;
        accesses |= gpu_axes_access(&launch->list, 0, i, launch->views[i], pack, launch->limits)
                    << 4 * i;
    }
    return accesses;
}

/* The axis along which an input moves least, or 0 if it stands still along that one. */
static int fastest_axis(const gpu_axes *list, int operand) {
    int fastest = 0;
    for (int i = 1; i < list->rank; i++) {
        const int64_t stride = core_abs(list->axes[i].strides[operand]);
        if (stride != 0 && stride < core_abs(list->axes[fastest].strides[operand])) fastest = i;
    }
    return fastest;
}

/* If inputs run along another axis than the output, makes that axis the second and picks a tile. */
static bool choose_tiles(map_launch *launch) {
    gpu_axis *axes = launch->list.axes;
    if (axes[0].extent < SHORTEST_TILED) return false;
    int cross = 0;
    uint32_t tiled = 0;
    for (int i = 1; i < GPU_OPERANDS; i++) {
        const int axis = launch->views[i] ? fastest_axis(&launch->list, i) : 0;
        if (axis == 0 || axes[axis].extent < SHORTEST_TILED || (cross && axis != cross)) continue;
        cross = axis;
        tiled |= (uint32_t)GPU_TILED << 4 * i;
    }
    if (!cross) return false;
    const gpu_axis second = axes[1];
    axes[1] = axes[cross];
    axes[cross] = second;
    launch->job.accesses |= tiled;
    launch->key.accesses = accesses_for(launch, 1);
    const int64_t bytes = 4 * tile_words(launch->key) * count_tiled(tiled);
    int shift = LARGEST_TILE_SHIFT;
    while (shift > SMALLEST_TILE_SHIFT &&
           (bytes << 2 * shift > TILE_BYTES ||
            1 << shift > 2 * core_min(axes[0].extent, axes[1].extent)))
        shift--;
    launch->key.shift = shift;
    return true;
}

static void choose_packs(map_launch *launch) {
    const gpu_axes *list = &launch->list;
    int pack = GPU_PACK_BYTES / (int)widest_item(launch->job.dtypes, launch->job.accesses, false);
    if (launch->limits->cpu_like) pack = 1;
    /* Rows hold whole packs, and the output takes them whole. */
    while (pack > 1 && ((list->rank > 1 && list->axes[0].extent % pack != 0) ||
                        nibble(accesses_for(launch, pack), 0) != GPU_PACKED))
        pack /= 2;
    launch->key.accesses = accesses_for(launch, pack);
    launch->key.shift = gpu_shift_below(pack);
}

tn_status gpu_map(tn_device *device, const plan_map *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    const int group_size = gpu_group_size(limits);
    map_launch launch;
    gpu_map_job *job = &launch.job;
    gpu_axes *list = &launch.list;
    launch.limits = limits;
    memset(launch.views, 0, sizeof launch.views);
    memset(job, 0, sizeof *job);
    launch.key.bits = 0;
    list->rank = 0;
    describe(&launch, plan);
    launch.key.has_float64 = device->has_float64;
    launch.key.index64 = gpu_needs_index64(limits, gpu_axes_reach(list));

    bool tiled = false;
    if (gpu_is_large(limits, plan->space.size)) {
        launch.key.dtypes = job->dtypes;
        launch.key.rank = list->rank <= MOST_UNROLLED_RANK ? list->rank : 0;
        tiled = choose_tiles(&launch);
        if (!tiled) choose_packs(&launch);
    } else {
        launch.key.family = family_of(plan->op, launch.key.dtype);
        if (launch.key.family) launch.key.op = 0;
        /* A family may take more inputs than this operation. */
        job->accesses |= (uint32_t)(GPU_CONSTANT * 0x11111) << 4 * (plan->input_count + 1);
    }
    const gpu_kernel *kernel =
        gpu_kernel_get(device, tiled ? &tiles : &runs, launch.key.bits, group_size);
    if (!kernel) return core_failed();

    job->run = limits->cpu_like && !tiled ? CPU_RUN : 1 << launch.key.shift;
    job->inner = gpu_axes_cut(list, 0, job->run);
    if (tiled) job->cross = gpu_axes_cut(list, 1, job->run);
    const int64_t count = gpu_axes_size(list, 0, list->rank);
    int64_t grain = tiled ? 1 : group_size * core_max(batch_of(launch.key, limits), 1);
    if (limits->cpu_like) grain = core_divide_up(CPU_GRAIN, plan->space.size / count);
    const int64_t groups = gpu_share_tasks(&job->tasks, limits, count, grain);

    const char *pointers[GPU_OPERANDS];
    for (int i = 0; i < GPU_OPERANDS; i++)
        pointers[i] = launch.views[i] ? launch.views[i]->data : NULL;
    return gpu_launch_over(device, kernel, groups, GPU_OPERANDS, pointers, list, &job->space,
                           gpu_value(job, sizeof *job));
}
